//! Routes, roads, villages, solids and craters, in the user's axes.

use std::f64::consts::FRAC_PI_2;

use everground::glam::{DVec2, DVec3};
use everground::{Error, Solid, SolidShape, Structure, Terrain, Village};
use numpy::PyArray1;
use numpy::prelude::*;
use pyo3::prelude::*;

use crate::threads::task;
use crate::world::World;
use crate::{Object, from_python};

type Triple = (f64, f64, f64);

impl World {
    /// On another thread, since it may take a while.
    fn ask<T: Send + 'static>(
        &self,
        py: Python<'_>,
        query: impl FnOnce(&Terrain) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let (terrain, up) = (self.terrain.clone(), self.up);
        task(py, move |_| query(&terrain).map_err(|error| up.exception(error)))
    }

    fn points<'py>(&self, py: Python<'py>, points: impl IntoIterator<Item = DVec3>) -> PyResult<Object<'py>> {
        let numbers: Vec<_> = points.into_iter().flat_map(|point| self.up.outward(point)).collect();
        let count = numbers.len() / 3;
        Ok(PyArray1::from_vec(py, numbers).reshape([count, 3])?.into_any())
    }

    fn triple(&self, vector: DVec3) -> Triple {
        self.up.outward(vector).into()
    }

    fn sides(&self, size: DVec3) -> Triple {
        self.up.outward(size).map(f64::abs).into()
    }

    /// What a `search` finds between two places.
    pub fn route<'py>(
        &self,
        py: Python<'py>,
        ends: [[f64; 2]; 2],
        search: impl FnOnce(&Terrain, DVec2, DVec2) -> Result<Vec<DVec3>, Error> + Send + 'static,
    ) -> PyResult<Object<'py>> {
        let [start, goal] = ends.map(|end| self.up.place(end));
        self.points(py, self.ask(py, move |terrain| search(terrain, start, goal))?)
    }

    pub fn craters_in<'py>(&self, py: Python<'py>, [min, max]: [DVec2; 2], min_radius: f64) -> PyResult<Object<'py>> {
        let craters = self.ask(py, move |terrain| terrain.craters_in(min, max, min_radius))?;
        let centres = self.points(py, craters.iter().map(|crater| crater.centre))?;
        let radii = PyArray1::from_iter(py, craters.iter().map(|crater| crater.radius));
        let depths = PyArray1::from_iter(py, craters.iter().map(|crater| crater.depth));
        from_python!(py, "everground._results", "Craters").call1((centres, radii, depths))
    }

    pub fn roads_in<'py>(&self, py: Python<'py>, [min, max]: [DVec2; 2]) -> PyResult<Vec<Object<'py>>> {
        let class = from_python!(py, "everground._results", "Road");
        let roads = self.ask(py, move |terrain| terrain.roads_in(min, max))?;
        roads.into_iter().map(|road| class.call1((self.points(py, road.points)?, road.width))).collect()
    }

    pub fn junctions_in<'py>(&self, py: Python<'py>, [min, max]: [DVec2; 2]) -> PyResult<Object<'py>> {
        self.points(py, self.ask(py, move |terrain| terrain.junctions_in(min, max))?)
    }

    pub fn road_starts<'py>(
        &self,
        py: Python<'py>,
        centre: [f64; 2],
        count: usize,
        spacing: f64,
    ) -> PyResult<Object<'py>> {
        let centre = self.up.place(centre);
        let starts = self.ask(py, move |terrain| terrain.road_starts(centre.x, centre.y, count, spacing))?;
        let yaws = PyArray1::from_iter(py, starts.iter().map(|start| FRAC_PI_2 - start.heading));
        let points = self.points(py, starts.iter().map(|start| start.point))?;
        from_python!(py, "everground._results", "RoadStarts").call1((points, yaws))
    }

    fn village<'py>(&self, py: Python<'py>, village: Village) -> PyResult<Object<'py>> {
        from_python!(py, "everground._results", "Village").call1((village.name, self.triple(village.centre)))
    }

    pub fn nearest_village<'py>(&self, py: Python<'py>, place: [f64; 2], reach: f64) -> PyResult<Option<Object<'py>>> {
        let place = self.up.place(place);
        let village = self.ask(py, move |terrain| Ok(terrain.nearest_village(place.x, place.y, reach)))?;
        village.map(|village| self.village(py, village)).transpose()
    }

    pub fn villages_in<'py>(&self, py: Python<'py>, [min, max]: [DVec2; 2]) -> PyResult<Vec<Object<'py>>> {
        let villages = self.ask(py, move |terrain| terrain.villages_in(min, max))?;
        villages.into_iter().map(|village| self.village(py, village)).collect()
    }

    fn solid<'py>(&self, py: Python<'py>, solid: &Solid) -> PyResult<Object<'py>> {
        let (size, radius) = match solid.shape() {
            SolidShape::Ball { radius } => (DVec3::ZERO, radius),
            SolidShape::Capsule { radius, length } => (DVec3::Y * length, radius),
            SolidShape::Box { size } => (size, 0.0),
            SolidShape::Rock { scale } => (2.0 * scale, 0.0),
        };
        let corners = matches!(solid.shape(), SolidShape::Rock { .. })
            .then(|| self.points(py, SolidShape::ROCK.map(|corner| corner * size / 2.0)))
            .transpose()?;
        let (x, y, z) = self.triple(solid.rotation().xyz());
        let quaternion = (solid.rotation().w, x, y, z);
        let fields =
            (self.triple(solid.centre()), quaternion, self.sides(size), radius, solid.surface().name(), corners);
        from_python!(py, "everground._results", "Solid").call1(fields)
    }

    pub fn solids_in<'py>(&self, py: Python<'py>, [min, max]: [DVec2; 2]) -> PyResult<Vec<Object<'py>>> {
        let solids = self.ask(py, move |terrain| terrain.solids_in(min, max))?;
        solids.iter().map(|solid| py.check_signals().and_then(|()| self.solid(py, solid))).collect()
    }

    pub fn structures_in<'py>(&self, py: Python<'py>, [min, max]: [DVec2; 2]) -> PyResult<Vec<Object<'py>>> {
        let convert = |own: &Structure| {
            py.check_signals()?;
            let solids = own.solids().iter().map(|solid| self.solid(py, solid)).collect::<PyResult<Vec<_>>>()?;
            let fields = (
                own.id.to_string(),
                own.kind.name(),
                own.name(),
                self.triple(own.position),
                self.sides(own.size),
                own.turn,
                solids,
            );
            from_python!(py, "everground._results", "Structure").call1(fields)
        };
        self.ask(py, move |terrain| terrain.structures_in(min, max))?.iter().map(convert).collect()
    }
}
