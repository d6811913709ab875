//! Recipes and height maps from the disk, and pictures as PNG.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use everground::{Edit, Format, HeightField, ImportOptions, Recipe};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::axes::Up;
use crate::errors::{about, unreadable};
use crate::world::{Origin, World};

/// A world, and the guesses that were made in reading it.
pub type Noted = (World, Vec<String>);

/// The settings that win over a recipe's own.
#[derive(Clone, Copy)]
pub struct Overrides {
    pub seed: Option<u64>,
    pub cell_size: Option<f64>,
}

/// Its stamps' maps are in `folder`.
pub fn of_recipe(mut recipe: Recipe, overrides: Overrides, folder: &Path, up: Up) -> PyResult<Noted> {
    recipe.seed = overrides.seed.unwrap_or(recipe.seed);
    recipe.cell_size = overrides.cell_size.unwrap_or(recipe.cell_size);
    let edits = std::mem::take(&mut recipe.edits);
    edited(&World::new(Origin { recipe, sampled: None, refinement: None }, up)?, edits, folder)
}

pub fn edited(world: &World, edits: Vec<Edit>, folder: &Path) -> PyResult<Noted> {
    let (mut read, mut notes) = (HashMap::new(), Vec::new());
    let world = world.edited(edits, |_, name| {
        if !read.contains_key(name) {
            // A recipe from Windows has backslashes.
            let import = HeightField::read(folder.join(name.replace('\\', "/")), &ImportOptions::default());
            let import = import.map_err(unreadable)?;
            notes.extend(import.notes.iter().map(|note| format!("{name}: {note}")));
            read.insert(name.to_string(), Arc::new(import.field));
        }
        Ok(read[name].clone())
    })?;
    Ok((world, notes))
}

pub fn open(path: &Path, seed: Option<u64>, options: &ImportOptions, up: Up) -> PyResult<Noted> {
    let refuse = |why: &str| Err(PyValueError::new_err(format!("{}: {why}", path.display())));
    if path.is_dir() || Format::of_file(path).is_some() {
        if seed.is_some() {
            return refuse("it is a height map, which has no seed");
        }
        let import = HeightField::read(path, options).map_err(unreadable)?;
        return Ok((World::new(Origin::of_field(import.field), up)?, import.notes));
    }
    let text =
        read_text(path).map_err(|error| std::io::Error::new(error.kind(), format!("{}: {error}", path.display())))?;
    let Some(text) = text else { return refuse("it is neither a recipe (.toml) nor a known kind of height map") };
    let mut others = options.clone();
    let cell_size = others.cell_size.take();
    if others != ImportOptions::default() || cell_size.is_some_and(|size| size.x != size.y) {
        return refuse("it is a recipe, which takes only a seed and one cell_size");
    }
    let (recipe, cell_size) =
        (text.parse().map_err(|error| about(path.display(), error))?, cell_size.map(|size| size.x));
    of_recipe(recipe, Overrides { seed, cell_size }, path.parent().unwrap_or(path), up)
}

/// `None` if it is not meant as a recipe.
fn read_text(path: &Path) -> std::io::Result<Option<String>> {
    let (file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
    let is_named_so = path.to_string_lossy().to_lowercase().contains(".toml");
    if !is_named_so || file.metadata()?.len() > Recipe::MAX_BYTES as u64 {
        return Ok(None);
    }
    encoding_rs_io::DecodeReaderBytes::new(file).take(Recipe::MAX_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(Some(String::from_utf8_lossy(&bytes).into()))
}

pub fn png(pixels: &[[u8; 3]], [width, height]: [u32; 2]) -> PyResult<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels.as_flattened()));
    written.map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
    Ok(bytes)
}
