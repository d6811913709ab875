//! Exports and maps.

use std::path::PathBuf;

use everground::ExportOptions;
use everground::glam::UVec2;
use numpy::PyArray1;
use numpy::prelude::*;
use pyo3::prelude::*;

use super::{Terrain, whole};
use crate::arguments::{self, OneOrTwo};
use crate::axes::Up;
use crate::threads::task;
use crate::{Object, files, from_python};

#[pymethods]
impl Terrain {
    /// Writes a rectangle in the format that the path's extension stands for.
    #[pyo3(signature = (
        path, min, max, *, step = 1, tile = None, heights = None, at_origin = false, colours = false,
        splat_maps = false, props = false, no_overlap = false
    ))]
    fn export<'py>(
        &self,
        py: Python<'py>,
        path: PathBuf,
        #[pyo3(from_py_with = arguments::min)] min: [f64; 2],
        #[pyo3(from_py_with = arguments::max)] max: [f64; 2],
        #[pyo3(from_py_with = arguments::step)] step: i128,
        #[pyo3(from_py_with = arguments::tile)] tile: Option<i128>,
        #[pyo3(from_py_with = arguments::heights)] heights: Option<[f64; 2]>,
        at_origin: bool,
        colours: bool,
        splat_maps: bool,
        props: bool,
        no_overlap: bool,
    ) -> PyResult<Object<'py>> {
        let terrain = self.0.terrain.clone();
        let [min, max] = self.0.up.rectangle([min.into(), max.into()]);
        let mut options = ExportOptions::new(min, max);
        options.step = whole("step", step)?;
        options.tile = tile.map(|tile| whole("tile", tile)).transpose()?;
        options.heights = heights;
        options.at_origin = at_origin;
        options.z_up = self.0.up == Up::Z;
        options.colours = colours;
        options.splat_maps = splat_maps;
        options.props = props;
        options.no_overlap = no_overlap;
        options.protected = self.0.inputs.clone();
        let export = task(py, move |interrupt| Ok(terrain.export(path, &options, |_| interrupt.check())))?;
        let export = export.map_err(|error| self.0.up.exception(error))?;
        from_python!(py, "everground._results", "Export").call1((export.files, export.notes))
    }

    /// A shaded map with north at the top, which shows in a notebook. It is width metres wide, and size pixels.
    #[pyo3(signature = (centre = None, width = None, size = OneOrTwo([600; 2])))]
    #[pyo3(text_signature = "($self, centre=None, width=None, size=(600, 600))")]
    fn relief_map<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = arguments::centre)] centre: Option<[f64; 2]>,
        #[pyo3(from_py_with = arguments::width)] width: Option<f64>,
        #[pyo3(from_py_with = arguments::size)] size: OneOrTwo<i128>,
    ) -> PyResult<Object<'py>> {
        let terrain = self.0.terrain.clone();
        let [min, max] = self.0.terrain.extent();
        let size = UVec2::new(whole("the width in pixels", size.0[0])?, whole("the height in pixels", size.0[1])?);
        let centre = centre.map_or((min + max) / 2.0, |centre| self.0.up.place(centre));
        let spacing = width.unwrap_or_else(|| terrain.default_map_width(size)) / f64::from(size.x);
        let up = self.0.up;
        let (png, pixels) = task(py, move |_| {
            let pixels = terrain.relief_map(centre, spacing, size).map_err(|error| up.exception(error))?;
            Ok((files::png(&pixels, size.into())?, pixels))
        })?;
        let pixels = PyArray1::from_vec(py, pixels.into_flattened()).reshape([size.y as usize, size.x as usize, 3])?;
        let half = size.as_dvec2() * spacing / 2.0;
        let centre = self.0.up.place(centre);
        let south = self.0.up.place([0.0, half.y]).y;
        let extent = (centre.x - half.x, centre.x + half.x, centre.y + south, centre.y - south);
        from_python!(py, "everground._results", "ReliefMap").call1((pixels, extent, png))
    }
}
