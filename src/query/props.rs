//! Where trees and boulders stand.
//!
//! Each rule has a square grid, and each square one candidate whose place and luck come from a hash
//! of the square. So a prop never depends on the box that was asked for.

use glam::DVec2;

use crate::error::{Error, check_range};
use crate::grid::Cells;
use crate::random::Random;
use crate::recipe::{ScatterRule, TALLEST};
use crate::scenery::Prop;
use crate::terrain::Terrain;

/// Candidates keep this share of the spacing from their square's sides, and so from each other.
const INSET: f64 = 0.1;

impl Terrain {
    /// The trees, bushes and boulders whose feet are in the (x, z) rectangle from `min` up to, but
    /// not including, `max`. Rectangles that tile the ground give each prop once.
    ///
    /// A rectangle with over [`MAX_QUERY_CELLS`](Self::MAX_QUERY_CELLS) candidates is refused.
    pub fn props_in(&self, min: DVec2, max: DVec2) -> Result<impl Iterator<Item = Prop> + use<'_>, Error> {
        if min.is_nan() || max.is_nan() {
            return Err(Error::out_of_range("the rectangle", [min.to_array(), max.to_array()], "free of NaN"));
        }
        let rules = &self.scenery.scatter;
        let candidates: f64 = rules.iter().map(|rule| self.squares(rule.spacing, min, max).count()).sum();
        check_range("the number of candidates in the rectangle", candidates, 0.0..=Self::MAX_QUERY_CELLS as f64)?;
        Ok((0..rules.len()).flat_map(move |rule| self.props_of(rule, min, max)))
    }

    /// The squares of a grid that meet both a rectangle and the ground.
    fn squares(&self, spacing: f64, min: DVec2, max: DVec2) -> Cells {
        // The insets keep candidates far from where rounding could put a corner in the wrong square.
        let square = |corner: DVec2| (corner.clamp(self.grid.min, self.grid.max) / spacing).floor().as_i64vec2();
        Cells { first: square(min), last: square(max).max(square(min) - 1) }
    }

    /// One point in each square of a grid, for those in a rectangle, with the rest of its randomness.
    pub(crate) fn candidates(
        &self,
        key: u64,
        spacing: f64,
        min: DVec2,
        max: DVec2,
    ) -> impl Iterator<Item = (DVec2, Random)> + use<> {
        let grid = self.scenery.random.branch(key);
        self.squares(spacing, min, max).iter().filter_map(move |square| {
            let mut random = grid.branch(square.x as u64).branch(square.y as u64);
            let place =
                (square.as_dvec2() + DVec2::from([(); 2].map(|()| random.between(INSET, 1.0 - INSET)))) * spacing;
            (place.cmpge(min) & place.cmplt(max)).all().then_some((place, random))
        })
    }

    /// The props of one rule.
    pub(crate) fn props_of(&self, index: usize, min: DVec2, max: DVec2) -> impl Iterator<Item = Prop> + use<'_> {
        let rule = &self.scenery.scatter[index];
        self.grow(rule, self.candidates(index as u64, rule.spacing, min, max))
    }

    /// Every trunk and boulder that reaches within `radius` metres of an (x, z), and a few beyond.
    pub(crate) fn solid_props_around(&self, centre: DVec2, radius: f64) -> impl Iterator<Item = Prop> + use<'_> {
        let rules = self.scenery.scatter.iter().enumerate().filter(|(_, rule)| rule.kind.girth() > 0.0);
        rules.flat_map(move |(index, rule)| {
            let reach = radius + rule.size * TALLEST * rule.kind.girth();
            let candidates = self.candidates(index as u64, rule.spacing, centre - reach, centre + reach);
            self.grow(rule, candidates.filter(move |(place, _)| place.distance_squared(centre) < reach * reach))
        })
    }

    /// The candidates that become props.
    fn grow(
        &self,
        rule: &ScatterRule,
        candidates: impl Iterator<Item = (DVec2, Random)>,
    ) -> impl Iterator<Item = Prop> {
        candidates
            .filter_map(move |(place, random)| self.scenery.grow(rule, place, random, || self.point_and_normal(place)))
    }
}
