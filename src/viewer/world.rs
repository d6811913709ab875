//! A terrain, with what it was made from.

use glam::DVec2;

use crate::error::Error;
use crate::recipe::{Edit, PropKind, Recipe};
use crate::terrain::Terrain;

pub struct World {
    pub terrain: Terrain,
    /// It has the same edits as the terrain.
    pub recipe: Recipe,
    unedited: Terrain,
    /// A height map as it was read. The recipe then only dresses it.
    pub sampled: Option<Terrain>,
    refinement: Option<Refinement>,
    /// The (x, z) that the user asked for.
    pub place: Option<DVec2>,
}

/// The arguments of [`Terrain::refined`].
#[derive(Clone, Copy)]
pub struct Refinement {
    pub cell_size: f64,
    pub roughness: f64,
}

impl World {
    pub fn new(
        mut recipe: Recipe,
        sampled: Option<Terrain>,
        refinement: Option<Refinement>,
        place: Option<DVec2>,
    ) -> Result<Self, Error> {
        let edits = std::mem::take(&mut recipe.edits);
        let unedited = match (&sampled, refinement) {
            (None, _) => Terrain::from_recipe(&recipe)?,
            (Some(sampled), None) => sampled.with_scenery(&recipe)?,
            (Some(sampled), Some(Refinement { cell_size, roughness })) => {
                sampled.refined(cell_size, roughness, recipe.seed)?.with_scenery(&recipe)?
            }
        };
        Ok(Self {
            terrain: unedited.with_edits(&edits)?,
            unedited,
            recipe: Recipe { edits, ..recipe },
            sampled,
            refinement,
            place,
        })
    }

    pub(super) fn with_recipe(&self, recipe: Recipe) -> Result<Self, Error> {
        Self::new(recipe, self.sampled.clone(), self.refinement, self.place)
    }

    pub(super) fn add_edits(&mut self, edits: &[Edit]) -> Result<(), Error> {
        self.terrain = match edits {
            [edit] => self.terrain.edited(edit),
            _ => self.terrain.with_edits(edits),
        }?;
        self.recipe.edits.extend_from_slice(edits);
        Ok(())
    }

    /// Takes back all but the first `count` edits, and returns them. `then` is the terrain with that many, if it was kept.
    pub(super) fn keep_edits(&mut self, count: usize, then: Option<Terrain>) -> Result<Vec<Edit>, Error> {
        self.terrain = then.map_or_else(|| self.unedited.with_edits(&self.recipe.edits[..count]), Ok)?;
        Ok(self.recipe.edits.split_off(count))
    }

    /// Its recipe but for the edits, of which there may be millions.
    pub fn settings(&self) -> Recipe {
        self.recipe.without_edits()
    }

    /// The place, or else the middle of the ground.
    pub fn centre(&self) -> DVec2 {
        let [min, max] = self.terrain.extent();
        self.place.unwrap_or((min + max) / 2.0)
    }
}

/// The default preset's woods, with its lines moved to suit a height map's mountains.
pub fn scenery_for(terrain: &Terrain, seed: u64) -> Result<Recipe, Error> {
    let mut recipe = Recipe::preset(Recipe::PRESETS[0], seed)?;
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
