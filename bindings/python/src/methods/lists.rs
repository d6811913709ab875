//! What is in a rectangle.

use everground::glam::DVec2;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::Terrain;
use crate::axes::Up;
use crate::threads::task;
use crate::world::World;
use crate::{Object, arguments, from_python};

/// In one list.
const MAX_PROPS: usize = 1 << 22;

impl Terrain {
    /// The least and the greatest corner of the rectangle between any two, on the library's axes. NaN stays, to be refused.
    fn rectangle(&self, a: [f64; 2], b: [f64; 2]) -> [DVec2; 2] {
        let [a, b] = [a, b].map(DVec2::from);
        self.0.up.rectangle([DVec2::select(a.cmpgt(b), b, a), DVec2::select(a.cmpgt(b), a, b)])
    }
}

#[pymethods]
impl Terrain {
    /// The parts of the roads that lie in a rectangle.
    fn roads_in<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = arguments::min)] min: [f64; 2],
        #[pyo3(from_py_with = arguments::max)] max: [f64; 2],
    ) -> PyResult<Vec<Object<'py>>> {
        self.0.roads_in(py, self.rectangle(min, max))
    }

    /// (N, 3): a point of road at each place in a rectangle where three or more roads meet.
    fn junctions_in<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = arguments::min)] min: [f64; 2],
        #[pyo3(from_py_with = arguments::max)] max: [f64; 2],
    ) -> PyResult<Object<'py>> {
        self.0.junctions_in(py, self.rectangle(min, max))
    }

    /// The villages whose centres are in a rectangle.
    fn villages_in<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = arguments::min)] min: [f64; 2],
        #[pyo3(from_py_with = arguments::max)] max: [f64; 2],
    ) -> PyResult<Vec<Object<'py>>> {
        self.0.villages_in(py, self.rectangle(min, max))
    }

    /// The blocks, bridges, buildings, fields and signposts that reach into a rectangle.
    fn structures_in<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = arguments::min)] min: [f64; 2],
        #[pyo3(from_py_with = arguments::max)] max: [f64; 2],
    ) -> PyResult<Vec<Object<'py>>> {
        self.0.structures_in(py, self.rectangle(min, max))
    }

    /// The solids of all props and structures that reach into a rectangle.
    fn solids_in<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = arguments::min)] min: [f64; 2],
        #[pyo3(from_py_with = arguments::max)] max: [f64; 2],
    ) -> PyResult<Vec<Object<'py>>> {
        self.0.solids_in(py, self.rectangle(min, max))
    }

    /// The craters of the recipe's layers whose centres are in a rectangle, the widest first.
    #[pyo3(signature = (min, max, min_radius = 0.0))]
    fn craters_in<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = arguments::min)] min: [f64; 2],
        #[pyo3(from_py_with = arguments::max)] max: [f64; 2],
        #[pyo3(from_py_with = arguments::min_radius)] min_radius: f64,
    ) -> PyResult<Object<'py>> {
        self.0.craters_in(py, self.rectangle(min, max), min_radius)
    }

    /// The trees, bushes and boulders whose feet are in a rectangle, up to but not on its greater sides.
    fn props_in<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = arguments::min)] min: [f64; 2],
        #[pyo3(from_py_with = arguments::max)] max: [f64; 2],
    ) -> PyResult<Vec<Object<'py>>> {
        let World { terrain, up, .. } = self.0.clone();
        let [min, max] = self.rectangle(min, max);
        // Mirrored, the open side of the rectangle is the other one.
        let is_mirrored = up == Up::Z && !min.is_nan() && !max.is_nan();
        let [min, max] = [min, max].map(|corner| if is_mirrored { corner.with_y(corner.y.next_up()) } else { corner });
        let props = task(py, move |interrupt| {
            let props = terrain.props_in(min, max).map_err(|error| up.exception(error))?.inspect(|_| interrupt.check());
            Ok(props.take(MAX_PROPS + 1).collect::<Vec<_>>())
        })?;
        if props.len() > MAX_PROPS {
            return Err(PyValueError::new_err(format!("the rectangle has over {MAX_PROPS} props; take a smaller one")));
        }
        let class = from_python!(py, "everground._results", "Prop");
        let convert = |prop: &everground::Prop| {
            py.check_signals()?;
            let name = self.0.terrain.prop_name(prop);
            let position = <(_, _, _)>::from(up.outward(prop.position));
            let id = prop.id.to_string();
            let kind = prop.kind.name();
            class.call1((id, kind, name, position, prop.height, prop.radius(), prop.turn, prop.variety))
        };
        props.iter().map(convert).collect()
    }
}
