//! A terrain, with what it was made from.

use glam::DVec2;

use crate::error::Error;
use crate::recipe::Recipe;
use crate::terrain::Terrain;

pub struct World {
    pub terrain: Terrain,
    pub recipe: Recipe,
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
        recipe: Recipe,
        sampled: Option<Terrain>,
        refinement: Option<Refinement>,
        place: Option<DVec2>,
    ) -> Result<Self, Error> {
        let terrain = match (&sampled, refinement) {
            (None, _) => Terrain::from_recipe(&recipe)?,
            (Some(sampled), None) => sampled.with_scenery(&recipe)?,
            (Some(sampled), Some(Refinement { cell_size, roughness })) => {
                sampled.refined(cell_size, roughness, recipe.seed)?.with_scenery(&recipe)?
            }
        };
        Ok(Self { terrain, recipe, sampled, refinement, place })
    }

    pub(super) fn with_recipe(&self, recipe: Recipe) -> Result<Self, Error> {
        Self::new(recipe, self.sampled.clone(), self.refinement, self.place)
    }

    /// The place, or else the middle of the ground.
    pub fn centre(&self) -> DVec2 {
        let [min, max] = self.terrain.extent();
        self.place.unwrap_or((min + max) / 2.0)
    }
}
