//! Which candidates of a scatter rule become trees and boulders.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DVec2, DVec3, I64Vec2};

use super::{Cover, Placed, Scenery};
use crate::random::Random;
use crate::recipe::{BiomeSet, Origin, PropId, PropKind, Recipe, ScatterRule, Site, Solid};
use crate::source::Survey;

/// Woods thin out over this many metres below their highest ground.
const TREE_LINE_DEPTH: f32 = 160.0;
/// Candidates keep this share of the spacing from their square's sides, and so from each other.
const INSET: f64 = 0.1;
/// Metres that a trunk reaches below its foot, so that nothing passes under it on a slope.
const ROOT_DEPTH: f64 = 1.0;

/// Metres from a road's edge within which nothing stands.
const ROADSIDE: f32 = 3.5;
/// A rule is left out of a square this many metres wide if the middle has none of its biomes.
const BIOME_SQUARE: f64 = 256.0;

/// A scatter rule as its recipe has placed it.
pub(crate) struct Scatter {
    pub rule: ScatterRule,
    biomes: BiomeSet,
    /// That of its grid of candidates.
    pub random: Random,
}

impl Scatter {
    pub fn all(recipe: &Recipe, random: &Random) -> Arc<[Self]> {
        let mut turns = 0..;
        let scatter = |rule: &ScatterRule| Self {
            rule: rule.clone(),
            biomes: recipe.biome_set(&rule.biomes),
            random: match rule.seed {
                Some(seed) => random.branch_text("own").branch(seed),
                None => random.branch(turns.next().unwrap_or_default()),
            },
        };
        recipe.scatter.iter().map(scatter).collect()
    }
}

/// A tree, bush or boulder.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prop {
    /// Its lasting name.
    pub id: PropId,
    /// What it is.
    pub kind: PropKind,
    /// Its foot. `y` is exactly [`Terrain::height`](crate::Terrain::height) there.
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

    /// What is solid lies within its radius of an upright line. These are the line's ends, the lower first.
    pub(crate) fn axis(&self) -> [DVec3; 2] {
        let ends =
            if self.kind.traits().solid == Solid::Ball { [0.0; 2] } else { [-ROOT_DEPTH, self.height - self.radius()] };
        ends.map(|height| self.position + DVec3::Y * height)
    }
}

impl Placed {
    /// `ground` is the height at its place.
    pub fn on(self, ground: f64) -> Prop {
        let Self { kind, place, height, turn } = self;
        let variety = Random::new((place.x + 0.0).to_bits()).branch((place.y + 0.0).to_bits()).between(0.0, 1.0);
        Prop { id: PropId::placed(place), kind, position: DVec3::new(place.x, ground, place.y), height, turn, variety }
    }
}

impl ScatterRule {
    /// The share of candidates that the pattern of stands lets through.
    fn thickness(&self, stands: f32) -> f32 {
        let stands = if self.kind.traits().is_tree { stands } else { -stands };
        // The pattern is roughly normal, and this is roughly its quantile.
        let edge = 0.5 - self.cover as f32;
        let cube = edge * edge * edge;
        let threshold = edge * 0.8 + edge * cube * cube * 400.0;
        ((stands - threshold) * 7.0 + 0.5).clamp(self.strays as f32, 1.0)
    }

    /// The share that the ground lets through.
    fn fitness(&self, site: Site, cover: Cover) -> f32 {
        let lowest = [self.min_height, site.water].into_iter().flatten().fold(f64::MIN, f64::max);
        if f64::from(site.height) < lowest || cover.surface().traits().soil < self.kind.traits().needs {
            return 0.0;
        }
        let headroom = self.max_height.map_or(1.0, |highest| (highest as f32 - site.height) / TREE_LINE_DEPTH);
        let steep_enough =
            self.min_slope.map_or(1.0, |gentlest| ((site.slope - gentlest as f32) / 4.0).clamp(0.0, 1.0));
        headroom.clamp(0.0, 1.0) * ((self.max_slope as f32 - site.slope) / 4.0).clamp(0.0, 1.0) * steep_enough
    }
}

/// The one candidate in a square of a grid, with the rest of its randomness.
#[inline]
pub(crate) fn candidate(grid: &Random, spacing: f64, square: I64Vec2) -> (DVec2, Random) {
    let mut random = grid.branch(square.x as u64).branch(square.y as u64);
    ((square.as_dvec2() + DVec2::from([(); 2].map(|()| random.between(INSET, 1.0 - INSET)))) * spacing, random)
}

impl Scenery {
    /// The same for the rule at `index`, if there is one.
    pub fn candidate_of(&self, index: usize, square: I64Vec2) -> Option<(DVec2, Random)> {
        self.scatter.get(index).map(|scatter| candidate(&scatter.random, scatter.rule.spacing, square))
    }

    /// The rules for trees that have a share of any of some surveys.
    pub fn trees_in(&self, surveys: &[Survey]) -> Vec<&Scatter> {
        let is_there =
            |biomes: BiomeSet| biomes.is_everywhere() || surveys.iter().any(|survey| biomes.share(survey) > 0.0);
        self.scatter.iter().filter(|scatter| scatter.rule.kind.traits().is_tree && is_there(scatter.biomes)).collect()
    }

    /// The share of the ground that is under the crowns of some `trees`, from 0 to 1.
    pub fn canopy(&self, trees: &[&Scatter], site: Site, cover: Cover, stands: f32, survey: &Survey) -> f32 {
        let shade = |Scatter { rule, biomes, .. }: &&Scatter| {
            let (share, size) = (biomes.share(survey), rule.size / rule.spacing);
            let crowding = (0.7 * (size * size) as f32).min(1.0);
            crowding * rule.thickness(stands) * rule.fitness(site, cover) * share
        };
        trees.iter().map(shade).sum::<f32>().min(1.0) * (self.past_roadside(survey) / ROADSIDE + 1.0).clamp(0.0, 1.0)
    }

    /// In metres. It is negative on a road and beside it.
    fn past_roadside(&self, survey: &Survey) -> f32 {
        self.roads().map_or(f32::MAX, |roads| survey.road - roads.width as f32 / 2.0 - ROADSIDE)
    }

    /// A quick test of places for the rule at `index`. It remembers its last answer.
    pub fn biome_filter(&self, index: usize) -> impl FnMut(DVec2) -> bool {
        let (biomes, mut last) = (self.scatter.get(index).map(|scatter| scatter.biomes).unwrap_or_default(), None);
        move |place| {
            biomes.is_everywhere() || {
                let middle = ((place / BIOME_SQUARE).floor() + 0.5) * BIOME_SQUARE;
                last.take_if(|(known, _)| *known != middle);
                last.get_or_insert_with(|| (middle, biomes.share(&self.survey(middle)) > 0.0)).1
            }
        }
    }

    /// The prop that a candidate of the rule at `index` becomes, if any. `ground` gives the point and the normal at its place.
    pub fn grow(
        &self,
        index: usize,
        place: DVec2,
        mut random: Random,
        ground: impl FnOnce() -> Option<(DVec3, DVec3)>,
    ) -> Option<Prop> {
        let Scatter { rule, biomes, .. } = &self.scatter[index];
        // The pattern is ten times cheaper than the ground, so it goes first.
        let (luck, thickness) = (random.between(0.0, 1.0) as f32, rule.thickness(self.stands.at(place)));
        let (position, normal) = (luck < thickness).then(ground)??;
        let survey = self.survey(place);
        let (site, thickness) = (self.site(position, normal, &survey), thickness * biomes.share(&survey));
        let (cover, painted) = (self.cover(site, &survey), self.paint.at(place));
        let id = PropId(Origin::Scattered(index as u8, (place / rule.spacing).floor().as_i64vec2()));
        if painted.is_some_and(|painted| painted.cleared > 0.5) || self.prop_edits.is_removed(id) {
            return None;
        }
        let prop =
            (luck < thickness * rule.fitness(site, painted.map_or(cover, |painted| painted.over(cover)))).then(|| {
                Prop {
                    id,
                    kind: rule.kind,
                    position,
                    height: rule.size * (rule.kind.traits().height)(random.between(0.0, 1.0)),
                    turn: random.between(0.0, TAU),
                    variety: random.between(0.0, 1.0),
                }
            });
        prop.filter(|prop| f64::from(self.past_roadside(&survey)) > prop.radius())
    }
}
