//! The craters of a recipe's layers.

use glam::{DVec2, DVec3};

use super::structures::check_rectangle;
use crate::error::{Error, check_range};
use crate::source::CraterField;
use crate::terrain::Terrain;

/// Cells of the layers' lattices in one list. Each holds up to one crater.
const MAX_CANDIDATES: f64 = (1 << 22) as f64;

/// One bowl of a [layer of craters](crate::Layer::Craters). Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crater {
    /// Its middle, on the ground.
    pub centre: DVec3,
    /// Out to the crest of its rim. A warp bends the rim about that.
    pub radius: f64,
    /// How far it lowers the ground at its middle. Its rim rises by up to a quarter of that.
    pub depth: f64,
}

impl Terrain {
    /// The craters of the recipe's layers that have at least `min_radius`, and whose centres are in the (x, z) rectangle from
    /// `min` up to, but not including, `max`. The widest come first. Edits add none to the list, and only a hole takes one away.
    ///
    /// ```
    /// use everground::{Terrain, glam::DVec2};
    ///
    /// let moon = Terrain::preset("lunar", 1)?;
    /// let craters = moon.craters_in(DVec2::splat(-500.0), DVec2::splat(500.0), 10.0)?;
    /// println!("the widest of {} lies at {}", craters.len(), craters[0].centre);
    /// # Ok::<(), everground::Error>(())
    /// ```
    pub fn craters_in(&self, min: DVec2, max: DVec2, min_radius: f64) -> Result<Vec<Crater>, Error> {
        check_rectangle([min, max], f64::INFINITY)?;
        check_range("min_radius", min_radius, 0.0..=f64::INFINITY)?;
        let Some(recipe) = &self.layered_by else { return Ok(Vec::new()) };
        let rectangle = [min, max].map(|corner| corner.clamp(self.grid.min, self.grid.max));
        let fields = CraterField::all(recipe, min_radius)?;
        let candidates: f64 = fields.iter().map(|field| field.candidates_in(rectangle)).sum();
        if candidates > MAX_CANDIDATES {
            let allowed = format!("at most {MAX_CANDIDATES}; take a smaller rectangle or a greater min_radius");
            return Err(Error::out_of_range("the number of places for craters", candidates.round(), allowed));
        }
        let bowls = fields.iter().flat_map(|field| field.bowls_in(rectangle));
        let on_ground = bowls.filter(|bowl| bowl.radius >= min_radius).filter_map(|bowl| {
            let DVec2 { x, y: z } = bowl.centre;
            Some(Crater { centre: DVec3::new(x, self.height(x, z)?, z), radius: bowl.radius, depth: bowl.depth })
        });
        let mut craters: Vec<_> = on_ground.collect();
        craters.sort_by(|a, b| b.radius.total_cmp(&a.radius));
        Ok(craters)
    }
}
