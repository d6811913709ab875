//! A terrain with what Python adds to it, and its pickle.

use std::path::PathBuf;
use std::sync::Arc;

use everground::glam::DVec2;
use everground::{Edit, Georeference, HeightField, HeightMap, Recipe, Terrain};
use numpy::prelude::*;
use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::Object;
use crate::axes::Up;
use crate::errors::exception;

/// A stamp's file name, and its height map.
type Map = (String, Arc<HeightField>);

#[derive(Clone)]
pub struct World {
    pub terrain: Terrain,
    pub up: Up,
    /// One of each, however often it was read.
    maps: Vec<Map>,
    /// 0 stands for the default memory, as it does in pickles. One byte remembers nothing.
    cache_bytes: usize,
    /// The files that it was read from, which no export may replace.
    pub inputs: Vec<PathBuf>,
}

/// Samples, origin and width.
type FieldState<A> = (A, [f64; 2], [f64; 2]);
/// Up, the recipe, its edits, the samples, the refinement, the stamps' maps and the cache's bytes. Pickles are stored
/// data, so a later release adds to it only by a further argument of `_restore`.
pub type State<A> =
    (String, String, Vec<String>, Option<FieldState<A>>, Option<(f64, f64, u64)>, Vec<(String, FieldState<A>)>, usize);

impl World {
    /// The terrain has no edits.
    pub fn new(terrain: Terrain, up: Up) -> Self {
        Self { terrain, up, maps: Vec::new(), cache_bytes: 0, inputs: Vec::new() }
    }

    pub fn edited(&self, mut edits: Vec<Edit>) -> PyResult<Self> {
        let mut world = self.clone();
        for edit in &mut edits {
            let Some((name, map)) = edit.map() else { continue };
            match with_known_map(edit, name, &world.maps) {
                Some(sharing) => *edit = sharing,
                None => world.maps.push((name.into(), map.clone())),
            }
        }
        world.terrain = self.terrain.with_edits(&edits).map_err(|error| self.up.exception(error))?;
        Ok(world)
    }

    pub fn with_cache(&self, bytes: usize) -> Self {
        Self { terrain: self.terrain.with_cache(bytes), cache_bytes: bytes.max(1), ..self.clone() }
    }

    pub fn state<'py>(&self, py: Python<'py>) -> PyResult<State<Object<'py>>> {
        let state_of = |field: &HeightField| -> PyResult<_> {
            let samples = PyArray1::from_slice(py, field.samples()).reshape([field.rows(), field.columns()])?;
            Ok((samples.into_any(), field.origin().into(), field.width().into()))
        };
        let mut recipe = self.terrain.recipe().expect("Python makes no ground without one");
        let edits = std::mem::take(&mut recipe.edits);
        let ground = recipe.height_map.take();
        Ok((
            self.up.name().into(),
            recipe.to_string(),
            edits.iter().map(Edit::to_string).collect(),
            ground.as_ref().and_then(|map| map.samples.as_deref()).map(state_of).transpose()?,
            ground.and_then(|map| Some((map.refine?, map.roughness, map.seed.unwrap_or(recipe.seed)))),
            self.maps.iter().map(|(name, map)| Ok((name.clone(), state_of(map)?))).collect::<PyResult<_>>()?,
            self.cache_bytes,
        ))
    }

    pub fn restore(state: State<PyReadonlyArray2<'_, f32>>, on_map: Option<Georeference>) -> PyResult<Self> {
        let (up, recipe, edits, field, refinement, maps, cache_bytes) = state;
        let field_of = |(samples, origin, width): FieldState<PyReadonlyArray2<'_, f32>>| {
            let (rows, columns) = samples.as_array().dim();
            let samples = samples.as_array().iter().copied().collect();
            let field = HeightField::new(samples, columns, rows, DVec2::from(origin), DVec2::from(width));
            field.map_err(exception)
        };
        let mut recipe: Recipe = recipe.parse().map_err(exception)?;
        if let Some(field) = field {
            let map = recipe.height_map.insert(HeightMap::new(Vec::new(), Default::default()));
            map.samples = Some(field_of(field)?.with_georeference(on_map).into());
            if let Some((cell_size, roughness, seed)) = refinement {
                map.refine = Some(cell_size);
                map.roughness = roughness;
                map.seed = Some(seed);
            }
        }
        let maps: Vec<_> =
            maps.into_iter().map(|(name, map)| Ok((name, field_of(map)?.into()))).collect::<PyResult<_>>()?;
        let edit_of = |line: &String| {
            let edit: Edit = line.parse().map_err(exception)?;
            let Some(name) = edit.missing_map() else { return Ok(edit) };
            with_known_map(&edit, name, &maps).ok_or_else(|| PyValueError::new_err("the pickle lacks a stamp's map"))
        };
        let edits = edits.iter().map(edit_of).collect::<PyResult<_>>()?;
        let world = Self::new(Terrain::from_recipe(&recipe).map_err(exception)?, Up::named(&up)?);
        if cache_bytes == 0 { world } else { world.with_cache(cache_bytes) }.edited(edits)
    }
}

/// One name may stand for several maps, if its file has changed between stamps.
fn with_known_map(stamp: &Edit, name: &str, maps: &[Map]) -> Option<Edit> {
    maps.iter().filter(|(own, _)| own == name).find_map(|(_, map)| stamp.with_map(map.clone()).ok())
}
