//! Finds the world that an address names, and keeps each world's edits in the store.

use anyhow::{Context, Result, ensure};
use everground::glam::DVec2;
use everground::viewer::{Refinement, World, scenery_for};
use everground::{Edit, ImportOptions, Recipe, Terrain};

use crate::Host;
use crate::address::WorldName;
use crate::files::is_recipe;

/// What the site knows of the world on show.
pub struct Identity {
    name: WorldName,
    /// As the address has it.
    pub written: String,
    /// Where its edits are stored. Those of a file go by its contents, so a changed file brings its own.
    key: String,
    settings: Recipe,
}

fn is_preset(name: &str) -> bool {
    Recipe::PRESETS.contains(&name)
}

pub fn open(host: &Host, name: WorldName, at: Option<DVec2>) -> Result<(World, Identity)> {
    let (file, mut sampled) = (&*name.name, None);
    let mut recipe = match &name.recipe {
        _ if !file.contains('.') && !host.has_file(file) => Recipe::preset(file, 1)?,
        Some(shared) if is_recipe(file) && !host.has_file(file) => shared.clone(),
        _ if is_recipe(file) => host.text(file)?.parse().context(file.to_owned())?,
        _ => {
            let mut options = ImportOptions::default();
            (options.cell_size, options.heights) = (name.cell_size.map(DVec2::splat), name.heights.map(Into::into));
            scenery_for(sampled.insert(Terrain::from_field(host.height_map(file, &options)?)), 1)?
        }
    };
    ensure!(
        sampled.is_some() || (name.heights, name.refine) == (None, None),
        "`heights` and `refine` are for height maps"
    );
    let mut edits = std::mem::take(&mut recipe.edits);
    host.add_maps(&mut edits).context(file.to_owned())?;
    let contents = match &sampled {
        Some(sampled) => sampled.revision(),
        None if host.has_file(file) => {
            Terrain::from_recipe(&recipe)?.with_edits(&edits).context(file.to_owned())?.revision()
        }
        None => 0,
    };

    recipe = name.recipe.clone().unwrap_or(recipe);
    (recipe.seed, recipe.edits) = (name.seed.unwrap_or(recipe.seed), edits);
    recipe.cell_size = name.cell_size.filter(|_| sampled.is_none()).unwrap_or(recipe.cell_size);
    let refinement = name.refine.map(|cell_size| Refinement { cell_size, roughness: 1.0 });
    let mut world = World::new(recipe.clone(), sampled.clone(), refinement, at)?;
    let [min, max] = world.terrain.extent();
    let ends = format!("x goes from {} to {} and z from {} to {}", min.x, max.x, min.y, max.y);
    ensure!(world.centre().clamp(min, max) == world.centre(), "`at` is off the ground: {ends}");

    let key = format!("edits/{file}/{contents:016x}");
    let mut identity = Identity { name, written: String::new(), key, settings: world.settings() };
    identity.rename(&world);
    identity.restore(host, |edits| {
        recipe.edits = edits;
        World::new(recipe, sampled, refinement, at).map(|edited| world = edited)
    });
    Ok((world, identity))
}

impl Identity {
    fn rename(&mut self, world: &World) {
        let (name, seed) = (&mut self.name, self.settings.seed);
        let plain = match &world.sampled {
            Some(sampled) => scenery_for(sampled, seed).ok(),
            None => Recipe::preset(&name.name, seed).ok(),
        };
        (name.seed, name.recipe) = (Some(seed), Some(self.settings.clone()).filter(|own| Some(own) != plain.as_ref()));
        name.cell_size = name.cell_size.filter(|_| world.sampled.is_some());
        if is_preset(&name.name) {
            self.key = format!("edits/{}/{seed}", name.name);
        }
        self.written = name.to_string();
    }

    /// Follows the world panel. It says whether that has made it another world, which has edits of its own.
    pub fn follow(&mut self, world: &World) -> bool {
        let (settings, key) = (world.settings(), self.key.clone());
        if settings != self.settings {
            let is_it = |name: &&&str| Recipe::preset(name, settings.seed).is_ok_and(|preset| preset == settings);
            if let Some(&preset) = Recipe::PRESETS.iter().find(is_it).filter(|_| world.sampled.is_none()) {
                self.name.name = preset.into();
            }
            self.settings = settings;
            self.rename(world);
        }
        key != self.key
    }

    pub fn save(&self, host: &Host, edits: &[Edit]) {
        host.write(&self.key, &edits.iter().map(|edit| format!("{edit}\n")).collect::<String>());
    }

    /// Gives its stored edits, if it has any, to `apply`. Those that no longer fit go to the user, so none is lost.
    pub fn restore(&self, host: &Host, apply: impl FnOnce(Vec<Edit>) -> Result<(), everground::Error>) {
        let Some(bytes) = host.read(&self.key) else { return };
        let text = String::from_utf8_lossy(&bytes);
        let restore = || -> Result<()> {
            let mut edits: Vec<Edit> = text.lines().map(str::parse).collect::<Result<_, _>>()?;
            host.add_maps(&mut edits)?;
            Ok(apply(edits)?)
        };
        if let Err(error) = restore() {
            host.tell(&format!("Your edits of this world no longer fit it, and are downloaded instead: {error:#}"));
            host.download("everground-edits.txt", &text);
        }
    }
}
