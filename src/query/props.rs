//! Where trees and boulders stand.
//!
//! Each rule has a square grid, and each square one candidate whose place and luck come from a hash
//! of the square. So a prop never depends on the box that was asked for.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use crate::error::{Error, Place, check_range};
use crate::geometry::nearest_share;
use crate::grid::Cells;
use crate::random::Random;
use crate::recipe::{Origin, PropId, ScatterGrid, Surface, Tint};
use crate::scenery::{Footing, Placed, Prop, Scatter};
use crate::solid::Solid;
use crate::terrain::Terrain;

/// Metres. Tyres roll over a band of props that are no taller, and there are too many of those to try.
const PEBBLE: f64 = 0.14;

impl Terrain {
    /// The trees, bushes and boulders whose feet are in the (x, z) rectangle from `min` up to, but
    /// not including, `max`. Rectangles that tile the ground give each prop once.
    ///
    /// A rectangle with over [`MAX_QUERY_CELLS`](Self::MAX_QUERY_CELLS) candidates is refused.
    pub fn props_in(&self, min: DVec2, max: DVec2) -> Result<impl Iterator<Item = Prop> + use<'_>, Error> {
        self.check_candidates(min, max)?;
        let rules = 0..self.scenery.scatter.len();
        Ok(rules.flat_map(move |rule| self.props_of(rule, min, max)).chain(self.placed_props(min, max)))
    }

    fn check_candidates(&self, min: DVec2, max: DVec2) -> Result<(), Error> {
        if min.is_nan() || max.is_nan() {
            return Err(Error::misplaced("the rectangle", Place::Rectangle([min, max]), "free of NaN", None));
        }
        let rules = &self.scenery.scatter;
        let candidates: f64 = rules.iter().map(|scatter| self.squares(scatter.rule.spacing, min, max).count()).sum();
        check_range("the number of candidates in the rectangle", candidates, 0.0..=Self::MAX_QUERY_CELLS as f64)
    }

    /// The solids of all props and structures whose [bounds](Solid::bounds) meet the (x, z) rectangle from `min` to `max`: what
    /// a physics engine needs beside the ground. It has the limits of [`props_in`](Self::props_in) and
    /// [`structures_in`](Self::structures_in).
    pub fn solids_in(&self, min: DVec2, max: DVec2) -> Result<Vec<Solid>, Error> {
        let structures = self.structures_in(min, max)?;
        self.check_candidates(min, max)?;
        let rules = self.scenery.scatter.iter().map(Scatter::widest).enumerate().filter(|&(_, widest)| widest > 0.0);
        let scattered = rules.flat_map(|(index, widest)| self.props_of(index, min - 2.0 * widest, max + 2.0 * widest));
        // A tipped rock's bounds reach past its radius.
        let room = 2.0 * self.scenery.prop_edits.widest();
        let of_props = scattered.chain(self.placed_props(min - room, max + room)).filter_map(|prop| prop.solid());
        let meets = |[low, high]: [DVec3; 2]| (low.xz().cmple(max) & high.xz().cmpge(min)).all();
        let built = structures.iter().flat_map(|structure| structure.solids()).copied();
        Ok(of_props.chain(built).filter(|solid| meets(solid.bounds())).collect())
    }

    /// The prop with this id, if it stands on this terrain.
    pub fn prop(&self, id: PropId) -> Option<Prop> {
        match id.origin {
            Origin::Scattered(..) => {
                let (index, square) = self.scenery.square_of(id)?;
                self.grow(index, std::iter::once(self.scenery.scatter[index].grid.candidate(square))).next()
            }
            Origin::Placed(bits) => {
                self.stand(self.scenery.prop_edits.within([bits.map(f64::from_bits).into(); 2])).next()
            }
        }
    }

    /// What a prop is: the `name` of its scatter rule, or else that of its kind.
    pub fn prop_name(&self, prop: &Prop) -> &str {
        let index = match prop.id.origin {
            Origin::Scattered(..) => self.scenery.square_of(prop.id).map(|(index, _)| index),
            Origin::Placed(_) => {
                let placed = self.scenery.prop_edits.within([prop.position.xz(); 2]).next();
                placed.and_then(|placed| placed.rule).map(usize::from)
            }
        };
        let name = index.map(|index| self.scenery.scatter[index].rule.name.as_str());
        name.filter(|name| !name.is_empty()).unwrap_or(prop.kind.name())
    }

    /// The sRGB colour to multiply a prop's [mesh](crate::PropKind::mesh) by. Rocks and bushes match their biome.
    pub fn prop_tint(&self, prop: &Prop) -> [u8; 3] {
        let scenery = &self.scenery;
        let variety = prop.variety as f32;
        let palette = || scenery.countries.palette(&scenery.natural_survey(prop.position.xz()));
        let tint = match prop.kind.traits().tint {
            Tint::Rock => palette().of(Surface::Rock) * (0.95 + 0.25 * variety),
            // Bushes are as parched as the grass around them.
            Tint::Grass => {
                let palette = palette();
                palette.of(Surface::Grass).lerp(palette.dry(), 0.5 * variety) * Vec3::new(2.4, 2.05, 4.0)
            }
            Tint::Foliage => Vec3::new(185.0, 215.0, 235.0).lerp(Vec3::new(255.0, 250.0, 215.0), variety * variety),
        };
        tint.to_array().map(|level| level as u8)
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
        grid: ScatterGrid,
        min: DVec2,
        max: DVec2,
    ) -> impl Iterator<Item = (DVec2, Random)> + use<> {
        let candidates = self.squares(grid.spacing, min, max).iter().map(move |square| grid.candidate(square));
        candidates.filter(move |(place, _)| (place.cmpge(min) & place.cmplt(max)).all())
    }

    /// The props of one rule.
    pub(crate) fn props_of(&self, index: usize, min: DVec2, max: DVec2) -> impl Iterator<Item = Prop> + use<'_> {
        self.grow(index, self.candidates(self.scenery.scatter[index].grid.clone(), min, max))
    }

    /// The props that edits have placed.
    pub(crate) fn placed_props(&self, min: DVec2, max: DVec2) -> impl Iterator<Item = Prop> + use<'_> {
        self.stand(self.scenery.prop_edits.within([min, max]).filter(move |placed| placed.place.cmplt(max).all()))
    }

    /// Every trunk and boulder that reaches within `radius` metres of an (x, z), and a few beyond.
    #[cfg(feature = "rapier")]
    pub(crate) fn solid_props_around(&self, centre: DVec2, radius: f64) -> impl Iterator<Item = Prop> + use<'_> {
        self.solid_props_along([centre; 2], radius, |_| true)
    }

    /// The same for all solids that are in a vehicle's way, those of structures too.
    pub(crate) fn solids_around(&self, centre: DVec2, radius: f64) -> impl Iterator<Item = Solid> + use<'_> {
        let built = self.built_solids_around(centre, radius).map(|(solid, ..)| solid);
        let props = self.solid_props_along([centre; 2], radius, |scatter| scatter.tallest() > PEBBLE);
        props.filter_map(|prop| prop.solid()).chain(built)
    }

    /// The trunks and boulders by a short line: those that were placed, and those of the rules that are `wanted`.
    pub(crate) fn solid_props_along(
        &self,
        [from, to]: [DVec2; 2],
        radius: f64,
        wanted: fn(&Scatter) -> bool,
    ) -> impl Iterator<Item = Prop> + use<'_> {
        let min = from.min(to);
        let max = from.max(to);
        let along = (to - from).extend(0.0);
        let is_within = move |place: DVec2, reach: f64| {
            let start: DVec3 = (from - place).extend(0.0);
            (start + along * nearest_share(start, along)).length_squared() < reach * reach
        };
        let rules = self
            .scenery
            .scatter
            .iter()
            .enumerate()
            .filter(move |(_, scatter)| scatter.widest() > 0.0 && wanted(scatter));
        let scattered = rules.flat_map(move |(index, scatter)| {
            let reach = radius + scatter.widest();
            let candidates = self.candidates(scatter.grid.clone(), min - reach, max + reach);
            self.grow(index, candidates.filter(move |&(place, _)| is_within(place, reach)))
        });
        let edits = &self.scenery.prop_edits;
        let reach = radius + self.scenery.prop_edits.widest();
        let placed = edits.within([min - reach, max + reach]).filter(move |placed| {
            placed.kind.girth() > 0.0 && is_within(placed.place, radius + placed.height * placed.kind.girth())
        });
        scattered.chain(self.stand(placed))
    }

    /// No prop is taller, and no solid part wider than twice this, in metres.
    pub(crate) fn tallest_prop(&self) -> f64 {
        let scattered = self.scenery.scatter.iter().map(Scatter::tallest);
        scattered.chain(self.scenery.prop_edits.tallest).fold(0.0, f64::max)
    }

    /// The candidates that become props.
    pub(super) fn grow(
        &self,
        rule: usize,
        candidates: impl Iterator<Item = (DVec2, Random)>,
    ) -> impl Iterator<Item = Prop> {
        let mut is_in_biome = self.scenery.biome_filter(rule);
        let mut settlement = None;
        candidates.filter(move |&(place, _)| is_in_biome(place)).filter_map(move |(place, random)| {
            let painted =
                || Some(Footing { painted: self.scenery.painted(place, &mut settlement), ..self.bare_footing(place)? });
            let prop = self.scenery.grow(rule, place, random.clone(), painted)?;
            // An edit can take a prop away, but makes none: a candidate must also suit the land as it was.
            let Some(natural) = self.natural_land([place; 2]) else { return Some(prop) };
            self.scenery.grow(rule, place, random, || natural.bare_footing(place)).and(Some(prop))
        })
    }

    fn bare_footing(&self, place: DVec2) -> Option<Footing> {
        let (position, normal) = self.point_and_normal(place)?;
        Some(Footing { position, normal, survey: self.survey(place), painted: None })
    }

    /// Those that have ground to stand on.
    fn stand(&self, placed: impl Iterator<Item = Placed>) -> impl Iterator<Item = Prop> {
        placed.filter_map(|placed| Some(placed.on(self.height(placed.place.x, placed.place.y)?)))
    }
}
