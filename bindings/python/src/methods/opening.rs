//! Making a `Terrain`, and another from it.

use std::path::{Path, PathBuf};

use everground::glam::{DVec2, UVec2};
use everground::{ByteOrder, Encoding, HeightField, ImportOptions, MapUnit, NoData, Recipe};
use numpy::PyReadonlyArray2;
use numpy::prelude::*;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::{Terrain, whole};
use crate::arguments::{self, OneOrTwo};
use crate::axes::Up;
use crate::edits::{self, GivenEdit};
use crate::errors::{exception, warn};
use crate::files::{self, Noted, Overrides};
use crate::threads::task;
use crate::world::World;
use crate::{Object, from_python};

/// Fewer edits than this take less time than handing them to a thread.
const QUICK_EDITS: usize = 16;

impl Terrain {
    fn noted(py: Python<'_>, (world, notes): Noted) -> PyResult<Self> {
        warn(py, &notes).map(|()| Self(world))
    }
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
}
