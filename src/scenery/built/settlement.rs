//! All that stands round one junction. It comes from the land before any edit, and from nothing further off.

use std::sync::Arc;

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};

use super::plot::Plot;
use super::{Bridge, Design, Sites, Structure};
use crate::random::Random;
use crate::recipe::{Builder, Roads, StructureId, Surface};
use crate::scenery::{Painted, Scenery};
use crate::shapes::signs;
use crate::source::{Budget, Crossroads, Drained, Geography, Source};

// Lengths are in metres.
/// A deck lies so far above the road that it carries on: enough to be the floor there, too little to jolt a wheel.
const DECK_LIP: f64 = 0.004;
/// Between the road and each parapet.
const FOOTWAY: f64 = 1.0;
/// Bridges and houses stand along the roads that are within this of the node.
const ROADS: f32 = 590.0;
/// Nothing is built nearer to a river's edge, where its bank is steep.
pub(super) const RIVERSIDE: f64 = 15.0;
/// All but a share of the trees are felled this near to a house, and this near to the middle of a village.
const GLADE: [f64; 2] = [45.0, 170.0];
const SPARED: f64 = 0.14;

#[derive(Default)]
pub(crate) struct Settlement {
    pub node: I64Vec2,
    pub structures: Vec<Arc<Structure>>,
    /// The plots count from here.
    origin: DVec2,
    /// The middle of its village.
    green: Option<DVec2>,
    pub(super) houses: Vec<Plot>,
    pub(super) lanes: Vec<Plot>,
    pub(super) fields: Vec<Plot>,
}

/// The land round a junction. Places count from its node.
pub(super) struct Surveyor<'a> {
    geography: &'a Geography,
    ground: &'a Drained,
    origin: DVec2,
    node: I64Vec2,
    pub roads: &'a Roads,
}

/// In metres.
pub(super) struct Spot {
    pub height: f64,
    /// From the edge of the nearest river, and of the nearest road. The first is 0 in the sea.
    pub shore: f64,
    pub roadside: f64,
}

impl Surveyor<'_> {
    pub fn spot(&self, place: DVec2) -> Spot {
        let at = self.origin + place;
        let (height, survey) = (self.ground.height(at.x, at.y), self.geography.survey(at));
        let shore = if height > self.ground.sea_level() + 1.0 { survey.shore.into() } else { 0.0 };
        Spot { height, shore, roadside: f64::from(survey.road) - self.roads.width / 2.0 }
    }

    pub fn point(&self, place: DVec2, height: f64) -> DVec3 {
        (self.origin + place).extend(height).xzy()
    }

    /// For what stands at a place.
    pub fn id(&self, place: DVec2) -> StructureId {
        let [x, z] = (place * 10.0).round().as_i64vec2().as_u64vec2().to_array();
        StructureId(Builder::Site(self.node, (Random::new(x).branch(z).bits() % 1_000_000_000) as u32))
    }

    fn bridges(&self, sites: &Sites, lines: &[Vec<DVec3>], deck_colour: [u8; 3]) -> Vec<Structure> {
        let mut decks = Vec::new();
        for line in lines {
            let shores: Vec<_> = line.iter().map(|point| self.spot(point.xz()).shore).collect();
            // Between two points the water can be nearer than at either.
            let needs_deck = |&leg: &usize| {
                let slack = line[leg].distance(line[leg + 1]) / 2.0;
                shores[leg].midpoint(shores[leg + 1]) - slack < self.ground.deck_reach()
            };
            let legs: Vec<_> = (0..line.len() - 1).filter(needs_deck).collect();
            decks.extend(legs.chunk_by(|a, b| a + 1 == *b).map(|run| &line[run[0]..=run[run.len() - 1] + 1]));
        }
        let build = |points: &[DVec3]| {
            let bridge = Bridge {
                points,
                origin: self.point(DVec2::ZERO, DECK_LIP),
                width: self.roads.width + 2.0 * FOOTWAY,
                surface: self.roads.surface,
                deck_colour,
                settings: &sites.bridges,
                ground: &|place| Some(self.spot(place).height),
                is_free: &|place| self.spot(place).roadside > 0.5 * FOOTWAY,
            };
            bridge.build(self.id(points[0].midpoint(points[points.len() - 1]).xz()))
        };
        decks.into_iter().map(build).collect()
    }

    /// It stands on the right of those who come in by an arm, at the first place that is clear of the water.
    fn signpost(&self, (mouth, way): (DVec3, DVec2)) -> Option<(Plot, Structure)> {
        let beside = |along: u8| {
            let on_arm = mouth.xz() - self.origin + way * (12.0 + 9.0 * f64::from(along));
            let mut across = (-20..=20).map(|metres| on_arm + way.perp() * f64::from(metres));
            let place = across.find(|&place| self.spot(place).roadside < 3.4)?;
            let spot = self.spot(place);
            (spot.roadside > 2.3 && spot.shore > RIVERSIDE + 8.0).then_some((place, spot.height))
        };
        let (centre, height) = (0..16).find_map(beside)?;
        let plot = Plot { centre, east: -way.perp(), half_size: DVec2::new(2.0, 1.0) };
        let (pose, size) = ((self.point(centre, height), plot.east), DVec3::new(3.4, 3.0, 0.2));
        Some((plot, Structure::new(self.id(centre), pose, size, signs::sign_solids(), Design::Signpost { mouth })))
    }
}

impl Settlement {
    /// No part of it is further from its node along either axis, in metres.
    pub const REACH: f64 = 800.0;

    /// Its lanes, houses and fields are lost in samples that are more metres apart.
    pub const GRAIN: f64 = 32.0;

    pub(super) fn new(scenery: &Scenery, sites: &Sites, drained: &Drained, node: I64Vec2) -> Self {
        let (Some(crossroads), Some(geography), Some(roads)) =
            (drained.crossroads(node), &scenery.geography, drained.roads())
        else {
            return Self { node, ..Self::default() };
        };
        // It asks about some thousand places, which is too many to make each afresh.
        let scratch = (!sites.has_memory()).then(|| Arc::new(drained.clone()).with_memory(Budget::DEFAULT));
        let ground = scratch.as_ref().and_then(|scratch| scratch.drained()).unwrap_or(drained);
        let origin = crossroads.node.as_dvec2();
        let surveyor = Surveyor { geography: &geography.on(ground), ground, origin, node, roads };
        let mut settlement = Self { node, origin, ..Self::default() };
        settlement.lay_out(scenery, sites, &crossroads, &surveyor);
        settlement
    }

    fn lay_out(&mut self, scenery: &Scenery, sites: &Sites, crossroads: &Crossroads, surveyor: &Surveyor<'_>) {
        let lines = surveyor.ground.roads_around(crossroads.node, ROADS);
        if surveyor.ground.has_bridges() {
            let palette = scenery.countries.palette(&surveyor.geography.survey(self.origin));
            let colour = palette.of(surveyor.roads.surface).to_array().map(|level| level as u8);
            self.structures.extend(surveyor.bridges(sites, &lines, colour).into_iter().map(Arc::new));
        }
        if crossroads.mouths.len() > 2 && !sites.rules.is_empty() {
            for (plot, sign) in crossroads.mouths.iter().filter_map(|&arm| surveyor.signpost(arm)) {
                self.houses.push(plot);
                self.structures.push(sign.into());
            }
        }
        if let Some((village, rule)) = scenery.village_at((sites, surveyor.ground), self.node, crossroads) {
            let focus = *self.green.insert(village.centre.xz() - self.origin);
            self.lay_village(surveyor, rule, &lines, focus, sites.random_at(self.node).branch_text("layout"));
        }
    }

    /// What its lanes, yards and fields make of the ground at a place.
    pub fn painted(&self, place: DVec2) -> Option<Painted> {
        let at = place - self.origin;
        let nearest = |plots: &[Plot]| plots.iter().map(|plot| plot.gap(at)).fold(f64::MAX, f64::min);
        let [house, lane, field] = [&self.houses, &self.lanes, &self.fields].map(|plots| nearest(plots));
        let bare = (house - 0.6).min(lane).min(field - 1.0);
        if house > GLADE[0] && bare > 4.0 && self.green.is_none_or(|green| green.distance(at) > GLADE[1]) {
            return None;
        }
        let patch = (place / 11.0).floor().as_i64vec2();
        let is_spared = bare > 4.0 && Random::new(patch.x as u64).branch(patch.y as u64).between(0.0, 1.0) < SPARED;
        let depth = |gap: f64| (0.5 - gap / 4.0).clamp(0.0, 1.0) as f32;
        let depths = [(Surface::Dirt, depth(bare)), (Surface::Gravel, depth(lane))];
        Some(Painted::laying(depths, if is_spared { 0.5 } else { 1.0 }))
    }
}
