//! Whether a straight leg of a route can be travelled, and what it costs.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::RouteSettings;
use crate::grid::CORNERS;
use crate::terrain::Terrain;

/// A metre at the steepest grade costs this many more metres.
const CLIMB_COST: f64 = 0.6;
/// A metre of cut or fill at a point costs this many metres.
const CUT_COST: f64 = 2.0;
/// Water and holes are looked for in every cell, but at most this often between two points.
const MAX_PROBES: f64 = 32.0;

/// Metres from the ground up to a deck, below which a route cannot pass under it.
const HEADROOM: f64 = 4.5;
/// In metres: the radius of a ball that must pass the structures, and how far its middle is above the way.
const BERTH: [f64; 2] = [1.1, 1.6];

pub(crate) struct Legs<'a> {
    pub terrain: &'a Terrain,
    pub settings: &'a RouteSettings,
    /// Metres of cut or fill that may even out a leg. With none, the ground itself must keep to the grade.
    earthworks: f64,
    /// How many heights it has asked for.
    pub samples: usize,
    /// Kept for their memory.
    places: Vec<DVec2>,
    heights: Vec<f64>,
}

impl<'a> Legs<'a> {
    pub fn new(terrain: &'a Terrain, settings: &'a RouteSettings, earthworks: f64) -> Self {
        Self { terrain, settings, earthworks, samples: 0, places: Vec::new(), heights: Vec::new() }
    }

    /// A hole is not.
    pub fn is_dry(&self, point: DVec3) -> bool {
        let lowest =
            self.terrain.water_surface(point.xz()).map_or(f64::MIN, |level| level - self.settings.wading_depth);
        point.y >= lowest
    }

    /// In metres of level ground, unless it is too steep. No leg between the same ends costs less.
    pub fn even_cost(&self, from: DVec3, to: DVec3) -> Option<f64> {
        let run = from.xz().distance(to.xz());
        let steepness = (to.y - from.y).abs() / (self.settings.max_grade * run).max(f64::MIN_POSITIVE);
        (steepness <= 1.0).then_some(run * (1.0 + CLIMB_COST * steepness * steepness))
    }

    /// The ground at `places`.
    pub fn ground(&mut self, places: impl Iterator<Item = DVec2>) -> impl Iterator<Item = DVec3> + Clone {
        self.places.clear();
        self.places.extend(places);
        self.samples += self.places.len();
        self.heights.resize(self.places.len(), 0.0);
        self.terrain.heights(&self.places, &mut self.heights);
        // A route goes over a bridge where the ground under that is wet, missing or close.
        for index in 0..if self.earthworks == 0.0 && self.terrain.has_structures() { self.places.len() } else { 0 } {
            let ground = self.places[index].extend(self.heights[index]).xzy();
            let deck = self.terrain.deck_height(ground.xz());
            if let Some(deck) =
                deck.filter(|&deck| !self.is_dry(ground) || (0.0..HEADROOM).contains(&(deck - ground.y)))
            {
                self.heights[index] = deck;
            }
        }
        self.sampled()
    }

    fn sampled(&self) -> impl Iterator<Item = DVec3> + Clone + use<'_> {
        self.places.iter().zip(&self.heights).map(|(place, &height)| DVec3::new(place.x, height, place.y))
    }

    fn count(&self, from: DVec3, to: DVec3) -> f64 {
        (from.xz().distance(to.xz()) / self.settings.spacing - 1e-9).ceil().max(1.0)
    }

    /// The route's points after `from`, up to `to`.
    pub fn points(&mut self, from: DVec3, to: DVec3) -> impl Iterator<Item = DVec3> + Clone {
        self.ground(spread(from.xz(), to.xz(), self.count(from, to)))
    }

    /// In metres of level ground, unless it is too steep, wet or broken.
    pub fn cost(&mut self, from: DVec3, to: DVec3) -> Option<f64> {
        drop(self.points(from, to));
        let cost = if self.earthworks > 0.0 {
            let share = 1.0 / self.count(from, to);
            let cuts = (1..)
                .zip(self.sampled())
                .map(|(step, point)| (point.y - from.lerp(to, f64::from(step) * share).y).abs());
            let cuts = cuts.map(|cut| (cut <= self.earthworks).then_some(CUT_COST * cut));
            cuts.chain([self.even_cost(from, to)]).sum::<Option<f64>>()?
        } else {
            let starts = [from].into_iter().chain(self.sampled());
            starts.zip(self.sampled()).map(|(from, to)| self.even_cost(from, to)).sum::<Option<f64>>()?
        };
        (!self.is_walled(from, to) && self.is_unbroken(from, to)).then_some(cost)
    }

    pub fn is_in_structure(&self, point: DVec3) -> bool {
        let mut solids = self.terrain.built_solids_around(point.xz(), BERTH[0]);
        solids.any(|(solid, ..)| solid.distance(point + DVec3::Y * BERTH[1]) <= BERTH[0])
    }

    /// Whether a structure stands in the way of one who follows the points that have just been sampled.
    fn is_walled(&self, from: DVec3, to: DVec3) -> bool {
        let (middle, reach) = (from.midpoint(to).xz(), from.xz().distance(to.xz()) / 2.0 + BERTH[0]);
        self.terrain.built_solids_around(middle, reach).any(|(solid, ..)| {
            [from].into_iter().chain(self.sampled()).zip(self.sampled()).any(|(from, to)| {
                let (way, length) = (to - from).normalize_and_length();
                solid.sweep(from + DVec3::Y * BERTH[1], way, BERTH[0]).is_some_and(|distance| distance <= length)
            })
        })
    }

    fn is_unbroken(&mut self, from: DVec3, to: DVec3) -> bool {
        let grid = self.terrain.grid;
        let length = from.xz().distance(to.xz());
        let count = (length / grid.cell_size.min_element()).ceil().clamp(1.0, MAX_PROBES * self.count(from, to));
        let probes = spread(from.xz(), to.xz(), count);
        // Water is looked for only where a cliff could lead down to it.
        let is_high = self.sampled().all(|point| self.is_dry(point - DVec3::Y * 2.0 * self.settings.spacing));
        if !is_high {
            drop(self.ground(probes.clone()));
            if !self.sampled().all(|point| self.is_dry(point)) {
                return false;
            }
        }
        // A square around each probe, so that the leg cannot cut a hole's corner.
        let around = |probe: DVec2| {
            CORNERS.map(|corner| (probe + (corner.as_dvec2() - 0.5) * grid.cell_size).clamp(grid.min, grid.max))
        };
        !self.terrain.source.may_have_holes() || self.ground(probes.flat_map(around)).all(|point| !point.y.is_nan())
    }
}

/// `count` evenly spaced places after `from`. The last is exactly `to`.
fn spread(from: DVec2, to: DVec2, count: f64) -> impl Iterator<Item = DVec2> + Clone {
    (0..count as u32).rev().map(move |left| to + (from - to) * (f64::from(left) / count))
}
