//! Turns `--world`, `--seed` and `--at` into a terrain and a place.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use everground::glam::DVec2;
use everground::{Recipe, Terrain};

use crate::cli::WorldOptions;

const DEFAULT_SEED: u64 = 1;

pub struct World {
    pub terrain: Terrain,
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
        let path = &options.world;
        let name = path.to_string_lossy();
        let looks_like_a_file = path.is_file() || name.contains(['.', '/', '\\']);
        let (recipe, recipe_file) = match Recipe::preset(&name, DEFAULT_SEED) {
            Err(_) if looks_like_a_file => (read_recipe(path)?, Some(path.clone())),
            preset => (preset?, None),
        };
        let recipe = options.seeded(recipe);
        let terrain = Terrain::from_recipe(&recipe).with_context(|| name.to_string())?;
        if let Some(at) = options.at {
            let [min, max] = terrain.extent();
            let ends = format!("x goes from {} to {} and z from {} to {}", min.x, max.x, min.y, max.y);
            ensure!(at.clamp(min, max) == at, "--at {:?},{:?} is off the ground: {ends}", at.x, at.y);
        }
        Ok(Self { terrain, recipe, recipe_file, options: options.clone() })
    }

    pub fn set_recipe(&mut self, recipe: Recipe) -> Result<()> {
        self.terrain = Terrain::from_recipe(&recipe)?;
        self.recipe = recipe;
        Ok(())
    }

    /// `--at`, or else the middle of the ground.
    pub fn centre(&self) -> DVec2 {
        let [min, max] = self.terrain.extent();
        self.options.at.unwrap_or((min + max) / 2.0)
    }
}

pub fn read_recipe(path: &Path) -> Result<Recipe> {
    let read = || -> Result<Recipe> {
        let mut bytes = Vec::new();
        // More than any recipe may have, and little enough to read from an endless pipe.
        std::fs::File::open(path)?.take(1 << 23).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).parse()?)
    };
    read().with_context(|| path.display().to_string())
}
