//! Turns `--world` and the flags beside it into a terrain and a place.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use everground::viewer::{Refinement, World, scenery_for};
use everground::{Format, HeightField, Import, ImportOptions, Recipe, Terrain};

use crate::cli::{HeightMapOptions, WorldOptions, with_flags};
use crate::output::warn;
use crate::recipe_file::{Overrides, RecipeFile};

const DEFAULT_SEED: u64 = 1;

pub struct Opened {
    pub world: World,
    pub recipe_file: Option<RecipeFile>,
    /// All that it was read from.
    pub files: Vec<PathBuf>,
    pub has_stamps: bool,
}

impl Opened {
    pub fn new(options: &WorldOptions) -> Result<Self> {
        let (path, map) = (&options.world[0], &options.height_map);
        let is_preset = Recipe::preset(&path.to_string_lossy(), DEFAULT_SEED).is_ok();
        let is_map = options.world.len() > 1 || (!is_preset && (path.is_dir() || Format::of_file(path).is_some()));
        let import = is_map.then(|| read_height_map(options)).transpose()?;
        let (sampled, files) = import.map(|import| (Terrain::from_field(import.field), import.files)).unzip();
        let has_map_flags = *map != HeightMapOptions::default();
        ensure!(
            sampled.is_some() || !has_map_flags,
            "{} is not a height map, so the flags for one do not apply",
            path.display()
        );
        let cell_size = options.cell_size.filter(|_| sampled.is_none());
        ensure!(
            cell_size.is_none_or(|size| size.x == size.y),
            "a recipe's cells are square, so --cell-size takes one number"
        );
        let overrides = Overrides { seed: options.seed, cell_size: cell_size.map(|size| size.x) };
        let (recipe, read) = match (&sampled, &map.scenery) {
            (None, _) => find_recipe(path, overrides)?,
            (Some(_), Some(scenery)) => find_recipe(scenery, overrides)?,
            (Some(terrain), None) => (scenery_for(terrain, options.seed.unwrap_or(DEFAULT_SEED))?, None),
        };
        let (recipe_file, recipe_files) = read.unzip();
        let has_stamps = recipe_files.as_ref().is_some_and(|files: &Vec<_>| files.len() > 1);
        let refinement = map.refine.map(|cell_size| Refinement { cell_size, roughness: map.roughness.unwrap_or(1.0) });
        let world = World::new(recipe, sampled, refinement, options.at).with_context(|| path.display().to_string())?;
        let files = files.into_iter().chain(recipe_files).flatten().collect();
        Ok(Self { world, recipe_file, files, has_stamps })
    }

    /// Refuses an `--at` that there is nothing to show at.
    pub fn check_place(&self) -> Result<()> {
        let (at, [min, max]) = (self.world.centre(), self.world.terrain.extent());
        let ends = format!("x goes from {} to {} and z from {} to {}", min.x, max.x, min.y, max.y);
        ensure!(at.clamp(min, max) == at, "--at {:?},{:?} is off the ground: {ends}", at.x, at.y);
        Ok(())
    }
}

fn read_height_map(WorldOptions { world: paths, cell_size, height_map: flags, .. }: &WorldOptions) -> Result<Import> {
    let mut options = ImportOptions::default();
    (options.cell_size, options.heights) = (*cell_size, flags.heights.map(Into::into));
    (options.raw_size, options.byte_order, options.encoding) = (flags.raw_size, flags.byte_order, flags.encoding);
    (options.map_unit, options.height_unit, options.no_data) = (flags.map_unit, flags.height_unit, flags.no_data);
    let import = HeightField::read_tiles(paths, &options).map_err(|error| anyhow!(with_flags(error)))?;
    import.notes.iter().for_each(|note| warn(format_args!("note: {}", with_flags(note))));
    Ok(import)
}

/// A recipe's file, and all that were read for it.
type Read = (RecipeFile, Vec<PathBuf>);

/// A preset or a recipe file.
fn find_recipe(path: &Path, overrides: Overrides) -> Result<(Recipe, Option<Read>)> {
    let name = path.to_string_lossy();
    match Recipe::preset(&name, DEFAULT_SEED) {
        Err(_) if path.is_file() || name.contains(['.', '/', '\\']) => {
            let file = RecipeFile::new(path, overrides);
            file.read().map(|(recipe, files)| (recipe, Some((file, files))))
        }
        preset => Ok((overrides.applied_to(preset?), None)),
    }
}
