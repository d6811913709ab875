//! The way between a terrain and the map that it was read from.

use everground::glam::DVec2;
use everground::{GeoKeys, Georeference};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::Object;
use crate::arrays::Vectors;
use crate::points::HEIGHTS;
use crate::world::World;

/// The fields of a [`Georeference`] and of its keys, in a pickle.
pub type MapState = ([f64; 2], [f64; 2], Option<[f64; 2]>, Option<String>, Vec<[u16; 4]>, Vec<f64>, String);

pub fn state_of(map: &Georeference) -> MapState {
    let Georeference { offset, scale, longitudes, crs, keys: GeoKeys { entries, numbers, texts } } = map.clone();
    (offset.into(), scale.into(), longitudes, crs, entries, numbers, texts)
}

pub fn restore((offset, scale, longitudes, crs, entries, numbers, texts): MapState) -> Georeference {
    Georeference {
        offset: offset.into(),
        scale: scale.into(),
        longitudes,
        crs,
        keys: GeoKeys { entries, numbers, texts },
    }
}

impl World {
    fn map(&self) -> PyResult<&Georeference> {
        let why = "it was not read from a height map that says where it lies, or was given another cell_size";
        self.terrain.georeference().ok_or_else(|| PyValueError::new_err(format!("the terrain is on no map: {why}")))
    }

    pub fn to_map<'py>(&self, points: &Vectors<'py, 2>) -> PyResult<Object<'py>> {
        let map = self.map()?;
        self.each::<f64, _>(points, (&[2], HEIGHTS), None, |x, z| map.to_map(DVec2::new(x, z)))
    }

    pub fn places_of<'py>(&self, coordinates: &Vectors<'py, 2>) -> PyResult<Object<'py>> {
        let map = self.map()?;
        // `each` has turned them as it does places, which this undoes.
        let place = |x, z| self.up.place(map.from_map(self.up.place([x, z])));
        self.each::<f64, _>(coordinates, (&[2], HEIGHTS), None, place)
    }
}
