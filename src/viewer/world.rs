//! A terrain, with what it was made from.

use glam::DVec2;

use crate::error::Error;
use crate::recipe::{Edit, Recipe};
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
