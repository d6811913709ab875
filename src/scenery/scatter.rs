//! Which candidates of a scatter rule become trees and boulders.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DQuat, DVec2, DVec3, I64Vec2, Vec3Swizzles};

use super::paint::Painted;
use super::{Cover, Placed, Scenery};
use crate::random::Random;
use crate::recipe::{BiomeSet, Bulk, PropId, PropKind, Recipe, ScatterGrid, ScatterRule, Site, TALLEST};
use crate::solid::Solid;
use crate::source::Survey;

/// Woods thin out over this many metres below their highest ground.
const TREE_LINE_DEPTH: f32 = 160.0;
/// Places that are within this many metres are the same. An edit's text rounds them.
const SAME_PLACE: f64 = 1e-3;
/// The same for a prop whose id matches too, so that a place may be typed to a tenth of a metre.
const ROUGHLY_SAME_PLACE: f64 = 0.075;
/// Metres that a trunk reaches below its foot, so that nothing passes under it on a slope.
const ROOT_DEPTH: f64 = 1.0;

/// Metres from a road's edge within which nothing stands.
const ROADSIDE: f32 = 3.5;
/// A rule is left out of a square this many metres wide if the middle has none of its biomes.
const BIOME_SQUARE: f64 = 256.0;
/// The same for a rule that keeps to shores, if the middle is near none.
const SHORE_SQUARE: f64 = 32.0;

/// A scatter rule as its recipe has placed it, or one band of one, with that band's size and spacing.
pub(crate) struct Scatter {
    pub rule: ScatterRule,
    biomes: BiomeSet,
    pub grid: ScatterGrid,
}

impl Scatter {
    pub fn all(recipe: &Recipe) -> Arc<[Self]> {
        let rules = recipe.briefest_settings().scatter;
        let grids = recipe.scatter_grids();
        let scatter = |grid: &ScatterGrid| {
            let own = &rules[grids.iter().position(|first| first.rule_id == grid.rule_id).expect("it is among them")];
            let size = grid.band.map_or(own.size, |band| band.tallest / TALLEST);
            let rule = ScatterRule { size, spacing: grid.spacing, ..own.clone() };
            Self { biomes: recipe.biome_set(&rule.biomes), rule, grid: grid.clone() }
        };
        grids.iter().map(scatter).collect()
    }

    /// Whether it is a band of a power law.
    pub fn is_graded(&self) -> bool {
        self.grid.band.is_some()
    }

    /// Metres that no prop's height exceeds.
    pub fn tallest(&self) -> f64 {
        self.rule.size * TALLEST
    }

    /// The same for its radius.
    pub fn widest(&self) -> f64 {
        self.tallest() * self.rule.kind.girth()
    }

    /// The same for the way from its foot to any part that is solid.
    pub fn furthest(&self) -> f64 {
        match self.rule.kind.traits().solid {
            Bulk::Trunk(_) => self.tallest().max(ROOT_DEPTH) + self.widest(),
            _ => self.widest(),
        }
    }

    /// The prop of a square whose candidate is known to grow, on ground of this height.
    pub fn prop_in(&self, square: I64Vec2, ground: f64) -> Prop {
        let (place, mut random) = self.grid.candidate(square);
        // Its luck comes first.
        random.between(0.0, 1.0);
        self.prop_at(DVec3::new(place.x, ground, place.y), random)
    }

    fn prop_at(&self, position: DVec3, mut random: Random) -> Prop {
        let Self { rule, grid, .. } = self;
        let chance = random.between(0.0, 1.0);
        Prop {
            id: grid.id_at(position.xz()),
            kind: rule.kind,
            position,
            height: grid
                .band
                .map_or_else(|| rule.size * (rule.kind.traits().height)(chance), |band| band.height(chance)),
            turn: random.between(0.0, TAU),
            variety: random.between(0.0, 1.0),
        }
    }
}

/// The ground at a candidate's place.
pub(crate) struct Footing {
    pub position: DVec3,
    pub normal: DVec3,
    pub survey: Survey,
    pub painted: Option<Painted>,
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
    /// How far it rises above its foot, in metres. A rock stays within that, and is a little lower.
    pub height: f64,
    /// How far it is turned about the vertical, in radians.
    pub turn: f64,
    /// A number from 0 to 1 of its own, for choosing a model or a tint.
    pub variety: f64,
}

impl Prop {
    /// The radius of what is solid, in metres: an upright trunk, or for a boulder or a rock a ball around its
    /// foot. A shrub has none.
    pub fn radius(&self) -> f64 {
        self.height * self.kind.girth()
    }

    /// How to turn its [mesh](PropKind::mesh), once that is [scaled](Self::scale): by its `turn`, and a rock is tipped over too.
    pub fn rotation(&self) -> DQuat {
        let (sin, cos) = libm::sincos(self.turn / 2.0);
        let turn = DQuat::from_xyzw(0.0, sin, 0.0, cos);
        let mut random = Random::new(self.variety.to_bits());
        let tipped = || turn * DQuat::from_array([(); 4].map(|()| random.between(-1.0, 1.0))).normalize();
        (self.kind == PropKind::Rock).then(tipped).unwrap_or(turn)
    }

    /// What to multiply its mesh by: its height, and for a rock less along two axes.
    pub fn scale(&self) -> DVec3 {
        let mut random = Random::new(!self.variety.to_bits());
        let squashed = || DVec3::new(1.0, random.between(0.55, 0.85), random.between(0.7, 1.0));
        self.height * (self.kind == PropKind::Rock).then(squashed).unwrap_or(DVec3::ONE)
    }

    /// Its trunk, its ball or its rock. A shrub has none.
    pub fn solid(&self) -> Option<Solid> {
        let heights = match self.kind.traits().solid {
            Bulk::Nothing => return None,
            Bulk::Trunk(_) => [-ROOT_DEPTH, self.height - self.radius()],
            Bulk::Ball => [0.0; 2],
            Bulk::Rock => return Some(Solid::rock(self.position, self.rotation(), self.scale())),
        };
        Some(Solid::upright(self.position, heights, self.radius()))
    }
}

impl Placed {
    /// `ground` is the height at its place.
    pub fn on(self, ground: f64) -> Prop {
        let Self { kind, place, height, turn, .. } = self;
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

    /// The share that is near enough to water.
    fn by_water(&self, survey: &Survey) -> f32 {
        self.max_shore.map_or(1.0, |furthest| (3.0 - 3.0 * survey.shore / furthest.max(0.1) as f32).clamp(0.0, 1.0))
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

impl Scenery {
    /// The index of the rule or the band that an id belongs to, and the square that it names there.
    pub fn square_of(&self, id: PropId) -> Option<(usize, I64Vec2)> {
        self.scatter.iter().enumerate().find_map(|(index, scatter)| Some((index, scatter.grid.square_of(id)?)))
    }

    /// The id that a scattered prop now has, given where it stood. `None` if no rule has a candidate there.
    pub fn candidate_now(&self, id: PropId) -> Option<PropId> {
        let place = id.place?;
        let there = self.scatter.iter().filter_map(|Scatter { grid, .. }| {
            let (own_place, _) = grid.candidate(grid.square_at(place));
            let own = grid.id_at(own_place);
            (own_place.distance(place) <= if own == id { ROUGHLY_SAME_PLACE } else { SAME_PLACE }).then_some(own)
        });
        // Rules with one seed and spacing share their places.
        there.min_by_key(|&found| found != id)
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
            let share = biomes.share(survey) * rule.by_water(survey);
            let size = rule.size / rule.spacing;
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
        let scatter = self.scatter.get(index);
        let biomes = scatter.map(|scatter| scatter.biomes).unwrap_or_default();
        let is_by_water = scatter.is_some_and(|scatter| scatter.rule.max_shore.is_some());
        let side = if is_by_water { SHORE_SQUARE } else { BIOME_SQUARE };
        let suits =
            move |survey: Survey| biomes.share(&survey) > 0.0 && (!is_by_water || survey.shore < Survey::NOWHERE.shore);
        let mut last = None;
        move |place| {
            (biomes.is_everywhere() && !is_by_water) || {
                let middle = ((place / side).floor() + 0.5) * side;
                last.take_if(|(known, _)| *known != middle);
                last.get_or_insert_with(|| (middle, suits(self.natural_survey(middle)))).1
            }
        }
    }

    /// The prop that a candidate of the rule at `index` becomes, if any.
    pub fn grow(
        &self,
        index: usize,
        place: DVec2,
        mut random: Random,
        ground: impl FnOnce() -> Option<Footing>,
    ) -> Option<Prop> {
        let scatter @ Scatter { rule, biomes, grid } = &self.scatter[index];
        // The pattern is ten times cheaper than the ground, so it goes first.
        let luck = random.between(0.0, 1.0) as f32;
        let thickness = rule.thickness(self.stands.at(place));
        let Footing { position, normal, survey, painted } = (luck < thickness).then(ground)??;
        let site = self.site(position, normal, &survey);
        let thickness = thickness * biomes.share(&survey) * rule.by_water(&survey);
        let cover = self.cover(site, &survey);
        let id = grid.id_at(place);
        if painted.is_some_and(|painted| painted.cleared > 0.5) || self.prop_edits.is_removed(id) {
            return None;
        }
        let fitness = rule.fitness(site, painted.map_or(cover, |painted| painted.over(cover)));
        let prop = (luck < thickness * fitness).then(|| scatter.prop_at(position, random));
        prop.filter(|prop| f64::from(self.past_roadside(&survey)) > prop.radius())
    }
}
