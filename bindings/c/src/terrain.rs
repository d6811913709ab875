//! Making a terrain, and what it says of itself.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use everground::glam::DVec2;
use everground::{Edit, Error, HeightField, Recipe, Terrain};

use crate::errors::{Outcome, count, eg_status, free, number, object};
use crate::pointers::{answer, given, items, text, text_out};
use crate::vectors::{eg_vec2, eg_vec3};

/// Ground that never changes. It remembers up to 16 MB of coarse facts, which make it quicker and change no answer.
pub struct eg_terrain(Terrain);

/// A box along the world's axes.
#[repr(C)]
pub struct eg_bounds {
    pub min: eg_vec3,
    pub max: eg_vec3,
}

pub fn ground(terrain: Option<&eg_terrain>) -> Outcome<&Terrain> {
    Ok(&given("terrain", terrain)?.0)
}

/// An endless world: "highlands", "alpine", "dunes", "canyons", "islands", "fbm", "classic", "continent", "course",
/// "lunar" or "mainland", which has rivers, roads and villages.
#[unsafe(no_mangle)]
pub extern "C" fn eg_terrain_preset(name: *const c_char, seed: u64) -> Option<Box<eg_terrain>> {
    object(|| Ok(eg_terrain(Terrain::preset(text("name", name)?, seed)?)))
}

/// From the text of a recipe, with its edits. It opens no file, so a recipe with height maps needs `eg_terrain_open`.
#[unsafe(no_mangle)]
pub extern "C" fn eg_terrain_from_recipe(recipe: *const c_char) -> Option<Box<eg_terrain>> {
    object(|| {
        let recipe: Recipe = text("recipe", recipe)?.parse()?;
        match recipe.map_files().first() {
            Some(file) => Err(format!("the recipe needs {file}, so save it and use eg_terrain_open").into()),
            None => Ok(eg_terrain(Terrain::from_recipe(&recipe)?)),
        }
    })
}

/// From a file: a recipe with the maps that it names, or a height map.
#[unsafe(no_mangle)]
pub extern "C" fn eg_terrain_open(path: *const c_char) -> Option<Box<eg_terrain>> {
    object(|| Ok(eg_terrain(Terrain::open(text("path", path)?)?)))
}

/// Finite ground from a copy of some samples: `heights[j * columns + i]` lies at `origin + (i, j) * cell_size`. NaN is
/// a hole.
#[unsafe(no_mangle)]
pub extern "C" fn eg_terrain_from_array(
    heights: *const f32,
    columns: usize,
    rows: usize,
    origin: eg_vec2,
    cell_size: eg_vec2,
) -> Option<Box<eg_terrain>> {
    object(|| {
        let most = HeightField::MAX_SAMPLES;
        let count = columns.checked_mul(rows).filter(|&count| count <= most);
        let count = count.ok_or_else(|| format!("{columns} columns by {rows} rows are more than {most} samples"))?;
        let heights = items("heights", heights, count)?;
        let mut samples = Vec::new();
        samples.try_reserve_exact(count)?;
        samples.extend_from_slice(heights);
        let width = (DVec2::new(columns as f64, rows as f64) - 1.0) * DVec2::from(cell_size);
        Ok(eg_terrain(Terrain::from_field(HeightField::new(samples, columns, rows, origin.into(), width)?)))
    })
}

/// A new terrain with more edits, one to a line, in the keys of a recipe's `[[edit]]`:
///
///     { kind = "crater", centre = [120, -40], radius = 6, depth = 2 }
///     { kind = "block", centre = [0, 90, 0], size = [4, 1, 4], turn = 30 }
///
/// An edit's `turn` is degrees clockwise. The old terrain stays as it is and shares its memory, so to undo is to keep
/// it.
#[unsafe(no_mangle)]
pub extern "C" fn eg_terrain_edited(terrain: Option<&eg_terrain>, edits: *const c_char) -> Option<Box<eg_terrain>> {
    object(|| {
        let ground = ground(terrain)?;
        let lines = (1..).zip(text("edits", edits)?.lines()).filter(|(_, line)| !line.trim().is_empty());
        let edits = lines.map(|(number, line)| edit(line).map_err(|message| format!("line {number}: {message}")));
        Ok(eg_terrain(ground.with_edits(&edits.collect::<Result<Vec<_>, _>>()?)?))
    })
}

fn edit(line: &str) -> Result<Edit, String> {
    let edit: Edit = line.parse().map_err(|error| match error {
        // Its own line is always the first.
        Error::Syntax { message, .. } => message,
        other => other.to_string(),
    })?;
    match edit.missing_map() {
        Some(file) => Err(format!("the stamp needs {file}, so put it in a recipe and use eg_terrain_open")),
        None => Ok(edit),
    }
}

/// A new terrain with the same answers, and a memory of up to `bytes` that keeps heights too. With 0 it remembers
/// nothing.
#[unsafe(no_mangle)]
pub extern "C" fn eg_terrain_with_cache(terrain: Option<&eg_terrain>, bytes: usize) -> Option<Box<eg_terrain>> {
    object(|| Ok(eg_terrain(ground(terrain)?.with_cache(bytes))))
}

#[unsafe(no_mangle)]
pub extern "C" fn eg_terrain_free(terrain: Option<Box<eg_terrain>>) {
    free(terrain);
}

/// A hash of the world with its edits. Equal worlds have the same one, in every language and on every machine.
#[unsafe(no_mangle)]
pub extern "C" fn eg_revision(terrain: Option<&eg_terrain>, out: Option<&mut MaybeUninit<u64>>) -> eg_status {
    answer(out, || Ok(Some(ground(terrain)?.revision())))
}

/// Its recipe as commented TOML, with its edits. Ground from an array has none.
#[unsafe(no_mangle)]
pub extern "C" fn eg_recipe(terrain: Option<&eg_terrain>, out: *mut c_char, capacity: usize) -> i64 {
    let is_whole = |recipe: &Recipe| recipe.height_map.as_ref().is_none_or(|map| !map.files.is_empty());
    text_out(out, capacity, || Ok(ground(terrain)?.recipe().filter(is_whole).map(|recipe| recipe.to_string())))
}

/// Its edits as `eg_terrain_edited` takes them, the oldest first, and exact to the bit.
#[unsafe(no_mangle)]
pub extern "C" fn eg_edits(terrain: Option<&eg_terrain>, out: *mut c_char, capacity: usize) -> i64 {
    let line = |edit| format!("{edit}\n");
    text_out(out, capacity, || Ok(Some(String::from_iter(ground(terrain)?.edits().into_iter().map(line)))))
}

/// How many of its edits remove a prop or a structure from where the recipe no longer puts one. Those do nothing.
#[unsafe(no_mangle)]
pub extern "C" fn eg_unmatched_edits(terrain: Option<&eg_terrain>) -> i64 {
    count(|| Ok(ground(terrain)?.unmatched_edits()))
}

/// The metres between vertices.
#[unsafe(no_mangle)]
pub extern "C" fn eg_cell_size(terrain: Option<&eg_terrain>, out: Option<&mut MaybeUninit<eg_vec2>>) -> eg_status {
    answer(out, || Ok(Some(ground(terrain)?.cell_size().into())))
}

/// A box that no ground is outside of. A recipe's heights are bounds, and so wider than what you will meet.
#[unsafe(no_mangle)]
pub extern "C" fn eg_extent(terrain: Option<&eg_terrain>, out: Option<&mut MaybeUninit<eg_bounds>>) -> eg_status {
    answer(out, || {
        let ground = ground(terrain)?;
        let [min, max] = ground.extent();
        let (low, high) = ground.height_range().into_inner();
        let corner = |place: DVec2, y| eg_vec3 { x: place.x, y, z: place.y };
        Ok(Some(eg_bounds { min: corner(min, low), max: corner(max, high) }))
    })
}

/// The height of the sea, if there is one.
#[unsafe(no_mangle)]
pub extern "C" fn eg_sea_level(terrain: Option<&eg_terrain>) -> f64 {
    number(|| Ok(ground(terrain)?.sea_level()))
}
