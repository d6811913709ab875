//! Ways by road and across country.

use everground::RouteSettings;
use pyo3::prelude::*;

use super::{Terrain, whole};
use crate::{Object, arguments};

fn route_settings([max_grade, spacing, wading_depth]: [f64; 3], max_places: i128) -> PyResult<RouteSettings> {
    let mut settings = RouteSettings::default();
    settings.max_grade = max_grade;
    settings.spacing = spacing;
    settings.wading_depth = wading_depth;
    settings.max_places = whole("max_places", max_places)?;
    Ok(settings)
}

#[pymethods]
impl Terrain {
    /// (N, 3): the shortest way by road between the roads that are nearest to two places, at most 20 m apart.
    fn road_route<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = arguments::start)] start: [f64; 2],
        #[pyo3(from_py_with = arguments::goal)] goal: [f64; 2],
    ) -> PyResult<Object<'py>> {
        self.0.route(py, [start, goal], everground::Terrain::road_route)
    }

    /// (N, 3): a way across country within a grade, round water, holes and structures. Trunks and boulders do not count.
    #[pyo3(signature = (start, goal, *, max_grade = 0.2, spacing = 8.0, wading_depth = 0.0, max_places = 200_000))]
    fn find_route<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = arguments::start)] start: [f64; 2],
        #[pyo3(from_py_with = arguments::goal)] goal: [f64; 2],
        #[pyo3(from_py_with = arguments::max_grade)] max_grade: f64,
        #[pyo3(from_py_with = arguments::spacing)] spacing: f64,
        #[pyo3(from_py_with = arguments::wading_depth)] wading_depth: f64,
        #[pyo3(from_py_with = arguments::max_places)] max_places: i128,
    ) -> PyResult<Object<'py>> {
        let settings = route_settings([max_grade, spacing, wading_depth], max_places)?;
        self.0.route(py, [start, goal], move |terrain, start, goal| terrain.find_route(start, goal, &settings))
    }

    /// (N, 3): the points for an Edit("road") between two places, with round bends, cuts and fills.
    #[pyo3(signature = (start, goal, *, max_grade = 0.2, spacing = 8.0, wading_depth = 0.0, max_places = 200_000))]
    fn plan_road<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = arguments::start)] start: [f64; 2],
        #[pyo3(from_py_with = arguments::goal)] goal: [f64; 2],
        #[pyo3(from_py_with = arguments::max_grade)] max_grade: f64,
        #[pyo3(from_py_with = arguments::spacing)] spacing: f64,
        #[pyo3(from_py_with = arguments::wading_depth)] wading_depth: f64,
        #[pyo3(from_py_with = arguments::max_places)] max_places: i128,
    ) -> PyResult<Object<'py>> {
        let settings = route_settings([max_grade, spacing, wading_depth], max_places)?;
        self.0.route(py, [start, goal], move |terrain, start, goal| terrain.plan_road(start, goal, &settings))
    }

    /// Up to count places in the right-hand lanes near a place, at least spacing apart.
    fn road_starts<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = arguments::centre)] centre: [f64; 2],
        #[pyo3(from_py_with = arguments::count)] count: i128,
        #[pyo3(from_py_with = arguments::spacing)] spacing: f64,
    ) -> PyResult<Object<'py>> {
        self.0.road_starts(py, centre, whole("count", count)?, spacing)
    }
}
