//! Turns `--world` and the flags beside it into a terrain and a place.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use everground::glam::DVec2;
use everground::{Format, HeightField, ImportOptions, PropKind, Recipe, Terrain};

use crate::cli::{HeightMapOptions, WorldOptions};

const DEFAULT_SEED: u64 = 1;

pub struct World {
    pub terrain: Terrain,
    /// A height map as it was read. The recipe then only dresses it.
    pub sampled: Option<Terrain>,
    pub recipe: Recipe,
    pub recipe_file: Option<PathBuf>,
    pub options: WorldOptions,
}

impl WorldOptions {
    /// `--seed` wins over a recipe's own.
    pub fn seeded(&self, mut recipe: Recipe) -> Recipe {
        recipe.seed = self.seed.unwrap_or(recipe.seed);
        recipe
    }
}

impl World {
    pub fn open(options: &WorldOptions) -> Result<Self> {
        let (path, map) = (&options.world, &options.height_map);
        let sampled = Format::of(path).map(|_| read_height_map(path, map)).transpose()?;
        let has_map_flags = *map != HeightMapOptions::default();
        ensure!(
            sampled.is_some() || !has_map_flags,
            "{} is not a height map, so the flags for one do not apply",
            path.display()
        );
        let (recipe, recipe_file) = match (&sampled, &map.scenery) {
            (None, _) => find_recipe(path)?,
            (Some(_), Some(scenery)) => find_recipe(scenery)?,
            (Some(terrain), None) => (scenery_for(terrain)?, None),
        };
        let recipe = options.seeded(recipe);
        let terrain = build(&recipe, sampled.as_ref(), map).with_context(|| path.display().to_string())?;
        Ok(Self { terrain, sampled, recipe, recipe_file, options: options.clone() })
    }

    /// Refuses an `--at` that there is nothing to show at.
    pub fn check_place(&self) -> Result<()> {
        let (at, [min, max]) = (self.centre(), self.terrain.extent());
        let ends = format!("x goes from {} to {} and z from {} to {}", min.x, max.x, min.y, max.y);
        ensure!(at.clamp(min, max) == at, "--at {:?},{:?} is off the ground: {ends}", at.x, at.y);
        Ok(())
    }

    pub fn set_recipe(&mut self, recipe: Recipe) -> Result<()> {
        self.terrain = build(&recipe, self.sampled.as_ref(), &self.options.height_map)?;
        self.recipe = recipe;
        Ok(())
    }

    /// `--at`, or else the middle of the ground.
    pub fn centre(&self) -> DVec2 {
        let [min, max] = self.terrain.extent();
        self.options.at.unwrap_or((min + max) / 2.0)
    }
}

fn build(recipe: &Recipe, sampled: Option<&Terrain>, map: &HeightMapOptions) -> Result<Terrain, everground::Error> {
    match (sampled, map.refine) {
        (None, _) => Terrain::from_recipe(recipe),
        (Some(sampled), None) => sampled.with_scenery(recipe),
        (Some(sampled), Some(cell)) => {
            sampled.refined(cell, map.roughness.unwrap_or(1.0), recipe.seed)?.with_scenery(recipe)
        }
    }
}

fn read_height_map(path: &Path, flags: &HeightMapOptions) -> Result<Terrain> {
    let mut options = ImportOptions::default();
    (options.cell_size, options.heights) = (flags.cell_size, flags.heights.map(Into::into));
    (options.raw_size, options.byte_order, options.encoding) = (flags.raw_size, flags.byte_order, flags.encoding);
    let import = HeightField::read(path, &options)?;
    import.notes.iter().for_each(|note| eprintln!("note: {note}"));
    Ok(Terrain::from_field(import.field))
}

/// The default preset's woods, with its lines moved to suit a height map's mountains.
fn scenery_for(terrain: &Terrain) -> Result<Recipe> {
    let mut recipe = Recipe::preset(Recipe::PRESETS[0], DEFAULT_SEED)?;
    let [low, high] =
        [*terrain.height_range().start(), *terrain.height_range().end()].map(|height| height.clamp(-9e4, 9e4));
    let line = |share: f64| (high - low > 900.0).then_some((low + share * (high - low)).round());
    recipe.layers.clear();
    (recipe.surface.sea_level, recipe.surface.sand_line) = (None, None);
    (recipe.surface.rock_line, recipe.surface.snow_line) = (line(0.8), line(0.75).filter(|_| high > 2500.0));
    for rule in &mut recipe.scatter {
        rule.cover = rule.cover.max(if rule.kind == PropKind::Conifer { 0.6 } else { 0.0 });
        let highest = if rule.kind == PropKind::Broadleaf { 0.4 } else { 0.72 };
        (rule.min_height, rule.max_height) = (None, rule.max_height.and(line(highest)));
    }
    Ok(recipe)
}

/// A preset or a recipe file, and the file if it is one.
fn find_recipe(path: &Path) -> Result<(Recipe, Option<PathBuf>)> {
    let name = path.to_string_lossy();
    match Recipe::preset(&name, DEFAULT_SEED) {
        Err(_) if path.is_file() || name.contains(['.', '/', '\\']) => Ok((read_recipe(path)?, Some(path.into()))),
        preset => Ok((preset?, None)),
    }
}

pub fn read_recipe(path: &Path) -> Result<Recipe> {
    let read = || -> Result<Recipe> {
        let mut bytes = Vec::new();
        // More than any recipe may have, and little enough to read from an endless pipe.
        encoding_rs_io::DecodeReaderBytes::new(std::fs::File::open(path)?).take(1 << 23).read_to_end(&mut bytes)?;
        ensure!(
            !bytes.contains(&0),
            "this is no recipe, and height maps end in .tif, .hgt, .asc, .png, .raw, .r16, .r32 or .exr"
        );
        Ok(String::from_utf8_lossy(&bytes).parse()?)
    };
    read().with_context(|| path.display().to_string())
}
