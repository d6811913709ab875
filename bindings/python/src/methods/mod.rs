//! The class `Terrain`: its arguments, and what they become. This file has its properties and its pickle.

#![allow(clippy::too_many_arguments, reason = "they are Python's keywords")]

mod lists;
mod opening;
mod output;
mod places;
mod routes;
mod sensors;

use everground::Edit;
use numpy::PyReadonlyArray2;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::Object;
use crate::maps::{self, MapState};
use crate::world::{State, World};

/// Ground that answers queries by regenerating what lies under them. It is immutable.
#[pyclass(frozen, module = "everground")]
pub struct Terrain(pub World);

/// A whole number that may not be negative.
fn whole<T: TryFrom<i128>>(name: &str, value: i128) -> PyResult<T> {
    let most = u64::MAX >> (64 - 8 * size_of::<T>());
    T::try_from(value).map_err(|_| PyValueError::new_err(format!("{name} is {value}, but must be from 0 to {most}")))
}

#[pymethods]
impl Terrain {
    /// "y" or "z".
    #[getter]
    fn up(&self) -> &'static str {
        self.0.up.name()
    }

    /// Metres between vertices along the map's two axes.
    #[getter]
    fn cell_size(&self) -> (f64, f64) {
        self.0.terrain.cell_size().into()
    }

    /// The least and the greatest place of the ground.
    #[getter]
    fn extent(&self) -> ((f64, f64), (f64, f64)) {
        self.0.up.rectangle(self.0.terrain.extent()).map(Into::into).into()
    }

    /// Whether it goes on for 2**40 cells each way.
    #[getter]
    fn is_endless(&self) -> bool {
        self.0.terrain.is_endless()
    }

    /// Heights that no ground is outside of. They are proven, and so wider than what you will meet.
    #[getter]
    fn height_range(&self) -> (f64, f64) {
        self.0.terrain.height_range().into_inner()
    }

    /// The height of the sea, if there is one.
    #[getter]
    fn sea_level(&self) -> Option<f64> {
        self.0.terrain.sea_level()
    }

    /// The coordinate system of the map that it was read from, as pyproj takes it, if the map has a code or well-known text.
    #[getter]
    fn crs(&self) -> Option<&str> {
        self.0.terrain.georeference()?.crs.as_deref()
    }

    /// A hash of the world's content, the same on every machine and in every language.
    #[getter]
    fn revision(&self, py: Python<'_>) -> u64 {
        py.detach(|| self.0.terrain.revision())
    }

    /// Its recipe and edits as TOML, which has Y up. Sampled ground has none.
    #[getter]
    fn recipe(&self) -> Option<String> {
        self.0.terrain.recipe().filter(|recipe| recipe.height_map.is_none()).map(|recipe| recipe.to_string())
    }

    /// Its edits as lines of text, the oldest first. They have Y up, and any terrain's edited takes them.
    #[getter]
    fn edits(&self) -> Vec<String> {
        self.0.terrain.edits().iter().map(Edit::to_string).collect()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, Object<'py>)> {
        let arguments = (self.0.state(py)?, self.0.terrain.georeference().map(maps::state_of));
        Ok((py.get_type::<Self>().getattr("_restore")?, arguments.into_pyobject(py)?.into_any()))
    }

    #[staticmethod]
    #[pyo3(signature = (state, on_map = None))]
    fn _restore(state: State<PyReadonlyArray2<'_, f32>>, on_map: Option<MapState>) -> PyResult<Self> {
        World::restore(state, on_map.map(maps::restore)).map(Self)
    }

    fn __repr__(&self) -> String {
        let terrain = &self.0.terrain;
        let [min, max] = self.0.terrain.extent();
        let size = max - min;
        let cell = terrain.cell_size().x;
        let reach = if terrain.is_endless() { "endless".into() } else { format!("{} x {} m", size.x, size.y) };
        format!("<everground.Terrain: {reach}, {cell} m cells, {} up>", self.0.up.name())
    }
}
