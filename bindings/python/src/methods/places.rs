//! What is at a place, or at each of many.

use everground::glam::{DVec2, DVec3};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::{Terrain, whole};
use crate::arrays::Vectors;
use crate::points::{OTHERS, SEARCHES};
use crate::{Object, arguments, from_python};

fn reach(max_distance: f64) -> PyResult<f64> {
    let refusal = || PyValueError::new_err(format!("max_distance is {max_distance}, but must be at least 0"));
    Some(max_distance).filter(|&metres| metres >= 0.0).ok_or_else(refusal)
}

impl Terrain {
    fn ask<'a, T>(&'a self, x: f64, y: f64, query: fn(&'a everground::Terrain, f64, f64) -> T) -> T {
        let place = self.0.up.place([x, y]);
        query(&self.0.terrain, place.x, place.y)
    }

    fn vector(&self, vector: Option<DVec3>) -> [f64; 3] {
        self.0.up.outward(vector.unwrap_or(DVec3::NAN))
    }
}

#[pymethods]
impl Terrain {
    /// The height at one place, or None where there is no ground.
    #[pyo3(signature = (x, y, /))]
    fn height(&self, x: f64, y: f64) -> Option<f64> {
        self.ask(x, y, everground::Terrain::height)
    }

    /// The name of the main biome at one place.
    #[pyo3(signature = (x, y, /))]
    fn biome(&self, x: f64, y: f64) -> Option<&str> {
        self.ask(x, y, everground::Terrain::biome)
    }

    /// The name of the recipe's own material at one place, or else that of its surface.
    #[pyo3(signature = (x, y, /))]
    fn material(&self, x: f64, y: f64) -> Option<&str> {
        self.ask(x, y, everground::Terrain::material)
    }

    /// (..., 2) -> (...). NaN where there is no ground.
    #[pyo3(signature = (points, *, out = None))]
    fn heights<'py>(&self, points: &Object<'py>, out: Option<&Object<'py>>) -> PyResult<Object<'py>> {
        self.0.heights(&Vectors::new("points", points)?, out)
    }

    /// float32 vertex heights, where [j, i] is that of vertex first + (i, j). NaN where there is no ground.
    #[pyo3(signature = (first, shape, *, out = None))]
    fn fill_grid<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = arguments::first)] first: [i64; 2],
        #[pyo3(from_py_with = arguments::shape)] shape: [i128; 2],
        out: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        let shape = [whole("the number of rows", shape[0])?, whole("the number of columns", shape[1])?];
        self.0.fill_grid(py, first.into(), shape, out)
    }

    /// (..., 2) -> (..., 2): the map's own coordinates of places, as easting and northing, or longitude and latitude.
    fn to_map<'py>(&self, points: &Object<'py>) -> PyResult<Object<'py>> {
        self.0.to_map(&Vectors::new("points", points)?)
    }

    /// (..., 2) -> (..., 2): the places that have these of the map's own coordinates.
    #[pyo3(name = "from_map")]
    fn places_of<'py>(&self, coordinates: &Object<'py>) -> PyResult<Object<'py>> {
        self.0.places_of(&Vectors::new("coordinates", coordinates)?)
    }

    /// (..., 2) -> (..., 3): upward unit normals.
    #[pyo3(signature = (points, *, out = None))]
    fn normals<'py>(&self, points: &Object<'py>, out: Option<&Object<'py>>) -> PyResult<Object<'py>> {
        let normal = |x, z| self.vector(self.0.terrain.normal(x, z));
        self.0.each::<f64, _>(&Vectors::new("points", points)?, (&[3], OTHERS), out, normal)
    }

    /// (..., 2) -> (..., 3, 3): the vertices of the triangle under each place, anticlockwise from above.
    #[pyo3(signature = (points, *, out = None))]
    fn triangles<'py>(&self, points: &Object<'py>, out: Option<&Object<'py>>) -> PyResult<Object<'py>> {
        let vertices = |x, z| {
            let vertices = self.0.terrain.triangle(x, z).map_or([DVec3::NAN; 3], |triangle| triangle.vertices);
            vertices.map(|vertex| self.0.up.outward(vertex))
        };
        self.0.each::<f64, _>(&Vectors::new("points", points)?, (&[3, 3], OTHERS), out, vertices)
    }

    /// (..., 2) -> (...): indices into SURFACES, or -1 where there is no ground.
    #[pyo3(signature = (points, *, out = None))]
    fn surfaces<'py>(&self, points: &Object<'py>, out: Option<&Object<'py>>) -> PyResult<Object<'py>> {
        let index = |x, z| self.0.terrain.surface(x, z).map_or(-1, |surface| surface as i8);
        self.0.each::<i8, _>(&Vectors::new("points", points)?, (&[], OTHERS), out, index)
    }

    /// (..., 2) -> (...): the height of the sea, lake or river. NaN on dry ground.
    #[pyo3(signature = (points, *, out = None))]
    fn water_levels<'py>(&self, points: &Object<'py>, out: Option<&Object<'py>>) -> PyResult<Object<'py>> {
        let level = |x, z| self.0.terrain.water_level(x, z).unwrap_or(f64::NAN);
        self.0.each::<f64, _>(&Vectors::new("points", points)?, (&[], OTHERS), out, level)
    }

    /// (..., 2) -> (..., 2): metres a second downstream. Zero in still water, and NaN on dry ground.
    #[pyo3(signature = (points, *, out = None))]
    fn water_flows<'py>(&self, points: &Object<'py>, out: Option<&Object<'py>>) -> PyResult<Object<'py>> {
        let flow = |x, z| self.0.up.place(self.0.terrain.water_flow(x, z).unwrap_or(DVec2::NAN));
        self.0.each::<f64, _>(&Vectors::new("points", points)?, (&[2], OTHERS), out, flow)
    }

    /// The tile of the obstacle course that each place is in.
    fn course_tiles<'py>(&self, points: &Object<'py>) -> PyResult<Object<'py>> {
        let tile = |x, z| {
            let Some(tile) = self.0.terrain.course_tile(x, z) else { return [f64::NAN; 6] };
            let [a, b, c] = self.0.up.outward(tile.start);
            [(tile.obstacle as u8).into(), tile.difficulty, a, b, c, tile.size]
        };
        let table = self.0.each::<f64, _>(&Vectors::new("points", points)?, (&[6], OTHERS), None, tile)?;
        from_python!(points.py(), "everground._results", "course_tiles").call1((table,))
    }

    /// The nearest point of a road's centre line to each place, within max_distance.
    #[pyo3(signature = (points, max_distance = f64::INFINITY))]
    fn nearest_roads<'py>(
        &self,
        points: &Object<'py>,
        #[pyo3(from_py_with = arguments::max_distance)] max_distance: f64,
    ) -> PyResult<Object<'py>> {
        let max_distance = reach(max_distance)?;
        let road = |x, z| {
            let road = self.0.terrain.nearest_road(x, z, max_distance);
            let [a, b, c] = self.vector(road.map(|road| road.point));
            let way = self.0.up.place(road.map_or(DVec2::NAN, |road| road.direction));
            [a, b, c, way.x, way.y]
        };
        let table = self.0.each::<f64, _>(&Vectors::new("points", points)?, (&[5], SEARCHES), None, road)?;
        from_python!(points.py(), "everground._results", "road_points").call1((table,))
    }

    /// The nearest village to one place, or None if there is none within max_distance.
    #[pyo3(signature = (x, y, /, max_distance = f64::INFINITY))]
    fn nearest_village<'py>(
        &self,
        py: Python<'py>,
        x: f64,
        y: f64,
        #[pyo3(from_py_with = arguments::max_distance)] max_distance: f64,
    ) -> PyResult<Option<Object<'py>>> {
        self.0.nearest_village(py, [x, y], reach(max_distance)?)
    }
}
