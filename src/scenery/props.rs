//! Where trees and boulders stand.
//!
//! Each rule has a square grid, and each square one candidate whose place and luck come from a hash
//! of the square. So a prop never depends on the box that was asked for.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use super::surface::{Cover, Site};
use super::{Scenery, Surface};
use crate::error::{Error, check_range};
use crate::grid::Cells;
use crate::random::Random;
use crate::recipe::{PropKind, ScatterRule, SurfaceRules};
use crate::terrain::Terrain;

/// Candidates keep this share of the spacing from their square's sides, and so from each other.
const INSET: f64 = 0.1;
/// Woods thin out over this many metres below their highest ground.
const TREE_LINE_DEPTH: f32 = 160.0;

/// A tree, bush or boulder.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prop {
    /// What it is.
    pub kind: PropKind,
    /// Its foot. `y` is exactly [`Terrain::height`] there.
    pub position: DVec3,
    /// How far it rises above its foot, in metres.
    pub height: f64,
    /// How far it is turned about the vertical, in radians.
    pub turn: f64,
    /// A number from 0 to 1 of its own, for choosing a model or a tint.
    pub variety: f64,
}

impl Prop {
    /// The radius of what is solid, in metres: an upright trunk, or for a boulder a ball around its
    /// foot. A shrub has none.
    pub fn radius(&self) -> f64 {
        self.height * self.kind.girth()
    }
}

impl PropKind {
    /// The solid radius over the height.
    pub(crate) fn girth(self) -> f64 {
        match self {
            Self::Conifer | Self::Palm => 0.02,
            Self::Broadleaf => 0.032,
            Self::Shrub => 0.0,
            Self::Boulder => 1.0,
        }
    }

    fn is_tree(self) -> bool {
        matches!(self, Self::Conifer | Self::Broadleaf | Self::Palm)
    }

    fn stands_on(self, surface: Surface) -> bool {
        match self {
            Self::Conifer | Self::Broadleaf => surface == Surface::Grass,
            Self::Palm | Self::Shrub => matches!(surface, Surface::Grass | Surface::Sand),
            Self::Boulder => true,
        }
    }
}

impl ScatterRule {
    /// No prop is taller than this many times its rule's size.
    pub(crate) const TALLEST: f64 = 1.45;

    /// The share of candidates that the pattern of stands lets through.
    fn thickness(&self, stands: f32) -> f32 {
        let stands = if self.kind.is_tree() { stands } else { -stands };
        // The pattern is roughly normal, and this is roughly its quantile.
        let edge = 0.5 - self.cover as f32;
        let cube = edge * edge * edge;
        let threshold = edge * 0.8 + edge * cube * cube * 400.0;
        ((stands - threshold) * 7.0 + 0.5).clamp(self.strays as f32, 1.0)
    }

    /// The share that the ground lets through.
    fn fitness(&self, rules: &SurfaceRules, site: Site, cover: Cover) -> f32 {
        let lowest = [self.min_height, rules.sea_level].into_iter().flatten().fold(f64::MIN, f64::max);
        if f64::from(site.height) < lowest || !self.kind.stands_on(cover.surface()) {
            return 0.0;
        }
        let headroom = self.max_height.map_or(1.0, |highest| (highest as f32 - site.height) / TREE_LINE_DEPTH);
        headroom.clamp(0.0, 1.0) * ((self.max_slope as f32 - site.slope()) / 4.0).clamp(0.0, 1.0)
    }
}

impl Scenery {
    pub fn has_trees(&self) -> bool {
        self.scatter.iter().any(|rule| rule.kind.is_tree())
    }

    /// The share of the ground that is under crowns, from 0 to 1.
    pub fn canopy(&self, site: Site, cover: Cover, stands: f32) -> f32 {
        let shade = |rule: &ScatterRule| {
            let share = rule.size / rule.spacing;
            let crowding = (0.7 * (share * share) as f32).min(1.0);
            crowding * rule.thickness(stands) * rule.fitness(&self.rules, site, cover)
        };
        self.scatter.iter().filter(|rule| rule.kind.is_tree()).map(shade).sum::<f32>().min(1.0)
    }
}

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
            let reach = radius + rule.size * ScatterRule::TALLEST * rule.kind.girth();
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
        let scenery = &self.scenery;
        candidates.filter_map(move |(place, mut random)| {
            // The pattern is ten times cheaper than the ground, so it goes first.
            let (luck, thickness) = (random.between(0.0, 1.0) as f32, rule.thickness(scenery.stands.at(place)));
            let (position, normal) = (luck < thickness).then(|| self.point_and_normal(place))??;
            let site = scenery.site(position, normal);
            (luck < thickness * rule.fitness(&scenery.rules, site, scenery.rules.cover(site))).then(|| {
                // Most boulders are small.
                let size = random.between(0.0, 1.0);
                let size = if rule.kind == PropKind::Boulder {
                    0.3 + (ScatterRule::TALLEST - 0.3) * size * size * size
                } else {
                    0.6 + 0.75 * size
                };
                Prop {
                    kind: rule.kind,
                    position,
                    height: rule.size * size,
                    turn: random.between(0.0, TAU),
                    variety: random.between(0.0, 1.0),
                }
            })
        })
    }
}
