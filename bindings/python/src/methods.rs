//! The class `Terrain`: its arguments, and what they become.

#![allow(clippy::too_many_arguments, reason = "they are Python's keywords")]

use std::path::{Path, PathBuf};

use everground::glam::{DVec2, DVec3, UVec2};
use everground::{
    ByteOrder, Edit, Encoding, ExportOptions, HeightField, ImportOptions, MapUnit, NoData, Recipe, RouteSettings,
};
use numpy::prelude::*;
use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arguments::{self, OneOrTwo};
use crate::arrays::Vectors;
use crate::axes::Up;
use crate::edits::{self, GivenEdit};
use crate::errors::{exception, warn};
use crate::files::{self, Noted, Overrides};
use crate::maps::{self, MapState};
use crate::points::{OTHERS, SEARCHES};
use crate::rays::{HitParts, Reach, Sensors};
use crate::threads::task;
use crate::world::{State, World};
use crate::{Object, from_python};

/// In one list.
const MAX_PROPS: usize = 1 << 22;
/// Fewer edits than this take less time than handing them to a thread.
const QUICK_EDITS: usize = 16;

/// Ground that answers queries by regenerating what lies under them. It is immutable.
#[pyclass(frozen, module = "everground")]
pub struct Terrain(pub World);

impl Terrain {
    fn noted(py: Python<'_>, (world, notes): Noted) -> PyResult<Self> {
        warn(py, &notes).map(|()| Self(world))
    }

    fn ask<'a, T>(&'a self, x: f64, y: f64, query: fn(&'a everground::Terrain, f64, f64) -> T) -> T {
        let place = self.0.up.place([x, y]);
        query(&self.0.terrain, place.x, place.y)
    }

    fn hits<'py>(this: &Bound<'py, Self>, (arrays, solids): HitParts<'py>) -> PyResult<Object<'py>> {
        from_python!(this.py(), "everground._hits", "new_hits").call1((arrays, solids, this))
    }

    fn vector(&self, vector: Option<DVec3>) -> [f64; 3] {
        self.0.up.outward(vector.unwrap_or(DVec3::NAN))
    }
}

/// A whole number that may not be negative.
fn whole<T: TryFrom<i128>>(name: &str, value: i128) -> PyResult<T> {
    let most = u64::MAX >> (64 - 8 * size_of::<T>());
    T::try_from(value).map_err(|_| PyValueError::new_err(format!("{name} is {value}, but must be from 0 to {most}")))
}

fn seed_of(seed: Option<i128>) -> PyResult<Option<u64>> {
    seed.map(|seed| whole("seed", seed)).transpose()
}

/// A cell's size: one number for both axes, or one for each.
fn one_or_two(value: &Object<'_>) -> PyResult<DVec2> {
    arguments::cell_size(value).map(|OneOrTwo::<f64>(sizes)| sizes.into())
}

fn choice<T: Copy + ToString>(name: &str, value: Option<&str>, all: &[T]) -> PyResult<Option<T>> {
    let names: Vec<_> = all.iter().map(T::to_string).collect();
    let find = |value: &str| match names.iter().position(|own| own.eq_ignore_ascii_case(value)) {
        Some(index) => Ok(all[index]),
        None => Err(PyValueError::new_err(format!("{name} is {value:?}, but must be one of {}", names.join(", ")))),
    };
    value.map(find).transpose()
}

/// The least and the greatest corner of the rectangle between any two. NaN stays, to be refused.
fn in_order([a, b]: [DVec2; 2]) -> [DVec2; 2] {
    [DVec2::select(a.cmpgt(b), b, a), DVec2::select(a.cmpgt(b), a, b)]
}

fn reach(max_distance: f64) -> PyResult<f64> {
    let refusal = || PyValueError::new_err(format!("max_distance is {max_distance}, but must be at least 0"));
    Some(max_distance).filter(|&metres| metres >= 0.0).ok_or_else(refusal)
}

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
    /// One of PRESETS. Each seed gives an unrelated world of the same kind.
    #[staticmethod]
    #[pyo3(signature = (name, seed = 1, *, cell_size = None, up = "y"))]
    fn preset(
        name: &str,
        #[pyo3(from_py_with = arguments::seed)] seed: i128,
        #[pyo3(from_py_with = arguments::cell_size)] cell_size: Option<f64>,
        up: &str,
    ) -> PyResult<Self> {
        let recipe = Recipe::preset(name, whole("seed", seed)?).map_err(exception)?;
        Ok(Self(files::of_recipe(recipe, Overrides { seed: None, cell_size }, Path::new(""), Up::named(up)?)?.0))
    }

    /// The world that a recipe's TOML describes. It opens no file, so height maps and stamps need from_file.
    #[staticmethod]
    #[pyo3(signature = (text, *, seed = None, cell_size = None, up = "y"))]
    fn from_recipe(
        py: Python<'_>,
        text: String,
        #[pyo3(from_py_with = arguments::seed)] seed: Option<i128>,
        #[pyo3(from_py_with = arguments::cell_size)] cell_size: Option<f64>,
        up: &str,
    ) -> PyResult<Self> {
        let overrides = Overrides { seed: seed_of(seed)?, cell_size };
        let up = Up::named(up)?;
        let build = move |_: &_| {
            let recipe: Recipe = text.parse().map_err(exception)?;
            if let Some(name) = recipe.map_files().first() {
                return Err(PyValueError::new_err(format!("the recipe needs {name:?}, so open it with from_file")));
            }
            files::of_recipe(recipe, overrides, Path::new(""), up)
        };
        Self::noted(py, task(py, build)?)
    }

    /// Finite ground, where heights[j, i] lies at origin + (i, j) * cell_size. NaN is a hole.
    #[staticmethod]
    #[pyo3(signature = (heights, cell_size = None, origin = [0.0; 2], *, up = "y"))]
    #[pyo3(text_signature = "(heights, cell_size=1.0, origin=(0.0, 0.0), *, up='y')")]
    fn from_array(
        heights: &Object<'_>,
        cell_size: Option<&Object<'_>>,
        #[pyo3(from_py_with = arguments::origin)] origin: [f64; 2],
        up: &str,
    ) -> PyResult<Self> {
        let py = heights.py();
        let up = Up::named(up)?;
        let cell_size = cell_size.map_or(Ok(DVec2::ONE), one_or_two)?;
        let build = |up: Up| {
            let samples = from_python!(py, "everground._arrays", "samples_of");
            let samples: PyReadonlyArray2<f32> =
                samples.call1((heights, up == Up::Z, HeightField::MAX_SAMPLES))?.extract()?;
            let (rows, columns) = samples.as_array().dim();
            let samples = samples.to_vec()?;
            let width = cell_size * (DVec2::new(columns as f64, rows as f64) - 1.0);
            let [min, _] = up.rectangle([origin.into(), DVec2::from(origin) + width]);
            task(py, move |_| Ok(HeightField::new(samples, columns, rows, min, width)))
        };
        let field = match build(up)? {
            Ok(field) => field,
            // Unmirrored it has the same fault, and the message has the user's rows and origin.
            Err(error) => return Err(exception(build(Up::Y)?.err().unwrap_or(error))),
        };
        task(py, move |_| Ok(World::new(everground::Terrain::from_field(field), up))).map(Self)
    }

    /// A recipe (.toml) with its stamps, a height map, or a folder or archive of maps. Each guess is a warning.
    #[staticmethod]
    #[pyo3(signature = (
        path, *, up = "y", seed = None, cell_size = None, heights = None, raw_size = None, byte_order = None,
        encoding = None, map_unit = None, height_unit = None, no_data = None
    ))]
    fn from_file(
        py: Python<'_>,
        path: PathBuf,
        up: &str,
        #[pyo3(from_py_with = arguments::seed)] seed: Option<i128>,
        #[pyo3(from_py_with = arguments::cell_size)] cell_size: Option<OneOrTwo<f64>>,
        #[pyo3(from_py_with = arguments::heights)] heights: Option<[f64; 2]>,
        #[pyo3(from_py_with = arguments::raw_size)] raw_size: Option<[i128; 2]>,
        byte_order: Option<&str>,
        encoding: Option<&str>,
        map_unit: Option<&str>,
        height_unit: Option<&str>,
        no_data: Option<f64>,
    ) -> PyResult<Self> {
        let unit = |name, value: Option<&str>| match value.and_then(MapUnit::named) {
            None => choice(name, value, MapUnit::ALL),
            unit => Ok(unit),
        };
        let mut options = ImportOptions::default();
        options.cell_size = cell_size.map(|OneOrTwo(size)| size.into());
        options.heights = heights;
        if let Some([columns, rows]) = raw_size {
            options.raw_size = Some(UVec2::new(whole("raw_size", columns)?, whole("raw_size", rows)?));
        }
        options.byte_order = choice("byte_order", byte_order, ByteOrder::ALL)?;
        options.encoding = choice("encoding", encoding, Encoding::ALL)?;
        options.map_unit = unit("map_unit", map_unit)?;
        options.height_unit = unit("height_unit", height_unit)?;
        options.no_data = no_data.map(|value| if value.is_nan() { NoData::Off } else { NoData::Value(value) });
        let seed = seed_of(seed)?;
        let up = Up::named(up)?;
        Self::noted(py, task(py, move |_| files::open(&path, seed, &options, up))?)
    }

    /// Sampled ground on cells of about cell_size, smoothed, with noise added.
    #[pyo3(signature = (cell_size, roughness = 1.0, seed = 1))]
    fn refined(
        &self,
        #[pyo3(from_py_with = arguments::cell_size)] cell_size: f64,
        #[pyo3(from_py_with = arguments::roughness)] roughness: f64,
        #[pyo3(from_py_with = arguments::seed)] seed: i128,
    ) -> PyResult<Self> {
        if self.0.terrain.field().is_none() {
            return Err(PyValueError::new_err(
                "only a height map or an array can be refined: once, and before any edit",
            ));
        }
        let mut world = self.0.clone();
        world.terrain = world.terrain.refined(cell_size, roughness, whole("seed", seed)?).map_err(exception)?;
        Ok(Self(world))
    }

    /// The same terrain with a memory of so many bytes, which keeps heights too. With 0 it remembers nothing. No answer changes.
    fn with_cache(&self, #[pyo3(from_py_with = arguments::bytes)] bytes: i128) -> PyResult<Self> {
        Ok(Self(self.0.with_cache(whole("bytes", bytes)?)))
    }

    /// A new terrain with more edits. This one stays as it is.
    #[pyo3(signature = (*edits))]
    fn edited(&self, py: Python<'_>, edits: Vec<Object<'_>>) -> PyResult<Self> {
        let given = |mirrored: bool| -> PyResult<Vec<GivenEdit>> {
            let plain =
                from_python!(py, "everground._edits", "with_y_up").call1((&edits, self.0.up.name(), mirrored))?;
            plain.try_iter()?.map(|edit| GivenEdit::new(&edit?)).collect()
        };
        let mirrored = given(true)?;
        let world = self.0.clone();
        let is_quick = mirrored.len() < QUICK_EDITS;
        let apply = move || Ok(edits::checked(mirrored).map(|edits| files::edited(&world, edits)));
        match if is_quick { py.detach(apply) } else { task(py, move |_| apply()) }? {
            Ok(applied) => Self::noted(py, applied?),
            Err(error) => Err(edits::checked(given(false)?).err().unwrap_or(error)),
        }
    }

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

    /// (N, 2), (N,), (M, 2) -> (N, M): the heights under a level pattern at each place, turned anticlockwise by its yaw in radians.
    /// It takes a lidar's poses too. With props, it reads the solids that are below the sensor, which for a place is all of them.
    #[pyo3(signature = (places, yaws, pattern, *, props = false, out = None))]
    fn height_scan<'py>(
        &self,
        places: &Object<'py>,
        yaws: &Object<'py>,
        pattern: &Object<'py>,
        props: bool,
        out: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        self.0.height_scan([places, yaws], &Vectors::new("pattern", pattern)?, props, out)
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

    /// The parts of the roads that lie in a rectangle.
    fn roads_in<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = arguments::min)] min: [f64; 2],
        #[pyo3(from_py_with = arguments::max)] max: [f64; 2],
    ) -> PyResult<Vec<Object<'py>>> {
        self.0.roads_in(py, self.0.up.rectangle(in_order([min.into(), max.into()])))
    }

    /// (N, 3): a point of road at each place in a rectangle where three or more roads meet.
    fn junctions_in<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = arguments::min)] min: [f64; 2],
        #[pyo3(from_py_with = arguments::max)] max: [f64; 2],
    ) -> PyResult<Object<'py>> {
        self.0.junctions_in(py, self.0.up.rectangle(in_order([min.into(), max.into()])))
    }

    /// The villages whose centres are in a rectangle.
    fn villages_in<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = arguments::min)] min: [f64; 2],
        #[pyo3(from_py_with = arguments::max)] max: [f64; 2],
    ) -> PyResult<Vec<Object<'py>>> {
        self.0.villages_in(py, self.0.up.rectangle(in_order([min.into(), max.into()])))
    }

    /// The blocks, bridges, buildings, fields and signposts that reach into a rectangle.
    fn structures_in<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = arguments::min)] min: [f64; 2],
        #[pyo3(from_py_with = arguments::max)] max: [f64; 2],
    ) -> PyResult<Vec<Object<'py>>> {
        self.0.structures_in(py, self.0.up.rectangle(in_order([min.into(), max.into()])))
    }

    /// The solids of all props and structures that reach into a rectangle.
    fn solids_in<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = arguments::min)] min: [f64; 2],
        #[pyo3(from_py_with = arguments::max)] max: [f64; 2],
    ) -> PyResult<Vec<Object<'py>>> {
        self.0.solids_in(py, self.0.up.rectangle(in_order([min.into(), max.into()])))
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
        self.0.craters_in(py, self.0.up.rectangle(in_order([min.into(), max.into()])), min_radius)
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

    /// The trees, bushes and boulders whose feet are in a rectangle, up to but not on its greater sides.
    fn props_in<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = arguments::min)] min: [f64; 2],
        #[pyo3(from_py_with = arguments::max)] max: [f64; 2],
    ) -> PyResult<Vec<Object<'py>>> {
        let World { terrain, up, .. } = self.0.clone();
        let [min, max] = up.rectangle(in_order([min.into(), max.into()]));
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

    /// Where rays first meet the ground, or with props a solid. (..., 3) origins and directions broadcast.
    #[pyo3(signature = (origins, directions, max_distance = 1000.0, *, props = false, out = None))]
    fn cast_rays<'py>(
        this: &Bound<'py, Self>,
        origins: &Object<'py>,
        directions: &Object<'py>,
        #[pyo3(from_py_with = arguments::max_distance)] max_distance: f64,
        props: bool,
        out: Option<[Object<'py>; 3]>,
    ) -> PyResult<Object<'py>> {
        let rays = Vectors::pair(["origins", "directions"], [origins, directions])?;
        Self::hits(this, this.get().0.cast_rays(&rays, Reach::new(max_distance, props)?, out)?)
    }

    /// (N, 3), (N,) yaws or (N, 4) quaternions as (w, x, y, z), (M, 3) directions -> (N, M) distances. A miss is inf.
    /// Yaws may also be (N, 1), and one quaternion for all is (1, 4). A pose that is not finite gives NaN.
    #[pyo3(signature = (positions, rotations, pattern, max_distance = 100.0, *, props = false, out = None))]
    fn lidar<'py>(
        &self,
        positions: &Object<'py>,
        rotations: &Object<'py>,
        pattern: &Object<'py>,
        #[pyo3(from_py_with = arguments::max_distance)] max_distance: f64,
        props: bool,
        out: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        self.0.lidar(&Sensors::new([positions, rotations, pattern], self.0.up)?, Reach::new(max_distance, props)?, out)
    }

    /// Depth, normals and labels from pinhole cameras at a lidar's poses, which look along their first axis. size is the
    /// columns and rows, and fov the radians from top to bottom. With sun, a direction towards it, there are shadows.
    #[pyo3(signature = (
        positions, rotations, size = OneOrTwo([160, 120]), fov = 1.0, max_distance = 1000.0, *, sun = None, props = true
    ))]
    #[pyo3(
        text_signature = "($self, positions, rotations, size=(160, 120), fov=1.0, max_distance=1000.0, *, sun=None, props=True)"
    )]
    fn camera<'py>(
        this: &Bound<'py, Self>,
        positions: &Object<'py>,
        rotations: &Object<'py>,
        #[pyo3(from_py_with = arguments::size)] size: OneOrTwo<i64>,
        #[pyo3(from_py_with = arguments::fov)] fov: f64,
        #[pyo3(from_py_with = arguments::max_distance)] max_distance: f64,
        sun: Option<&Object<'py>>,
        props: bool,
    ) -> PyResult<Object<'py>> {
        let arguments = (this, (positions, rotations), <(_, _)>::from(size.0), fov, max_distance, sun, props);
        from_python!(this.py(), "everground._hits", "camera").call1(arguments)
    }

    fn _beams<'py>(
        this: &Bound<'py, Self>,
        positions: &Object<'py>,
        rotations: &Object<'py>,
        pattern: &Object<'py>,
        max_distance: f64,
        props: bool,
    ) -> PyResult<Object<'py>> {
        let world = &this.get().0;
        let sensors = Sensors::new([positions, rotations, pattern], world.up)?;
        Self::hits(this, world.beam_hits(&sensors, Reach::new(max_distance, props)?)?)
    }

    /// Whether the ground lies between two points. (..., 3) starts and ends broadcast.
    /// Where one is not finite, the answer is masked, or NaN in an out of floats.
    #[pyo3(signature = (starts, ends, *, props = false, out = None))]
    fn blocks_sight<'py>(
        &self,
        starts: &Object<'py>,
        ends: &Object<'py>,
        props: bool,
        out: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        self.0.blocks_sight(&Vectors::pair(["starts", "ends"], [starts, ends])?, props, out)
    }

    /// The nearest ground to (..., 3) points, within max_distance.
    #[pyo3(signature = (points, max_distance, *, out = None))]
    fn closest_points<'py>(
        this: &Bound<'py, Self>,
        points: &Object<'py>,
        #[pyo3(from_py_with = arguments::max_distance)] max_distance: f64,
        out: Option<[Object<'py>; 3]>,
    ) -> PyResult<Object<'py>> {
        Self::hits(this, this.get().0.closest_points(&Vectors::new("points", points)?, max_distance, out)?)
    }

    /// The first surface at or straight below (..., 3) points, of the ground or of a solid.
    #[pyo3(signature = (points, *, out = None))]
    fn floors_below<'py>(
        this: &Bound<'py, Self>,
        points: &Object<'py>,
        out: Option<[Object<'py>; 3]>,
    ) -> PyResult<Object<'py>> {
        Self::hits(this, this.get().0.floors_below(&Vectors::new("points", points)?, out)?)
    }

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
