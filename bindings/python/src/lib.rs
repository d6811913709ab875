//! The extension module of the Python package. Its types are in `python/everground/_native.pyi`.

mod arguments;
mod arrays;
mod axes;
mod built;
mod edits;
mod errors;
mod files;
mod labels;
mod maps;
mod methods;
mod points;
mod rays;
mod rotations;
mod scans;
mod threads;
mod windows;
mod world;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use everground::{Obstacle, Recipe, Surface};
    use pyo3::prelude::*;
    use pyo3::types::PyTuple;

    #[pymodule_export]
    use crate::{methods::Terrain, threads::set_threads, windows::Rings};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        let py = module.py();
        module.add("__version__", env!("CARGO_PKG_VERSION"))?;
        module.add("PRESETS", PyTuple::new(py, Recipe::PRESETS)?)?;
        module.add("SURFACES", PyTuple::new(py, Surface::ALL.iter().map(|surface| surface.name()))?)?;
        module.add("KINDS", PyTuple::new(py, crate::labels::kinds())?)?;
        module.add("OBSTACLES", PyTuple::new(py, Obstacle::ALL.iter().map(|obstacle| obstacle.name()))?)
    }
}

/// A name in one of the package's own modules, which is looked up once.
macro_rules! from_python {
    ($py:expr, $module:literal, $name:literal) => {{
        static FOUND: pyo3::sync::PyOnceLock<pyo3::Py<pyo3::PyAny>> = pyo3::sync::PyOnceLock::new();
        FOUND.import($py, $module, $name)?
    }};
}
use from_python;

type Object<'py> = Bound<'py, PyAny>;
