//! The way by road to the destination: what is left of it, and its next turn.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::hud::{Tone, distance};
use crate::{Cruise, Error, Terrain};

// Lengths are in metres.
/// Further than this from its route, it looks for another, and again whenever the user has gone as far.
const ASTRAY: f64 = 120.0;
/// Further than this from its route, the cruise first makes for that across country.
const OFF_ROAD: f64 = 25.0;
/// A turn is measured between the ways that are so far before and after a junction.
const JUNCTION: f64 = 130.0;
/// Radians of turning that still count as straight on.
const STRAIGHT_ON: f64 = 0.45;
/// The most points of the route that the map is given.
const MAP_POINTS: usize = 300;

pub struct Satnav {
    name: String,
    /// The middle of the right-hand lane.
    lane: Vec<DVec3>,
    /// From each of its points to its end.
    remaining: Vec<f64>,
    /// The index of the point at each junction, and what to do there.
    turns: Vec<(usize, &'static str)>,
    /// The index of the point that the user is nearest to.
    reached: usize,
    /// Where the user was when it was planned, and the terrain's edits then.
    planned_at: DVec2,
    edits_hash: u64,
}

impl Satnav {
    pub fn new(terrain: &Terrain, from: DVec2, to: DVec2, name: String) -> Result<Self, Error> {
        let lane = Cruise::lane_along(terrain, &terrain.road_route(from, to)?);
        let mut remaining = vec![0.0; lane.len()];
        (1..lane.len()).rev().for_each(|k| remaining[k - 1] = remaining[k] + lane[k].distance(lane[k - 1]));
        let [min, max] = lane.iter().fold([from; 2], |[min, max], point| [min.min(point.xz()), max.max(point.xz())]);
        let turn = |junction: DVec3| {
            let index = nearest(&lane, junction.xz());
            let way_at = |metres: f64| {
                let leg =
                    remaining.partition_point(|&left| left > remaining[index] - metres).min(lane.len().checked_sub(2)?);
                (lane[leg + 1] - lane[leg]).xz().try_normalize()
            };
            let angle = way_at(-JUNCTION)?.angle_to(way_at(JUNCTION)?);
            let words =
                ["left", "straight on", "right"][usize::from(angle > -STRAIGHT_ON) + usize::from(angle > STRAIGHT_ON)];
            (lane[index].distance(junction) < 0.8 * JUNCTION).then_some((index, words))
        };
        // A route that is too long to list its junctions still has its distance.
        let mut turns: Vec<_> =
            terrain.junctions_in(min - JUNCTION, max + JUNCTION).into_iter().flatten().filter_map(turn).collect();
        turns.sort();
        Ok(Self { name, lane, remaining, turns, reached: 0, planned_at: from, edits_hash: terrain.edits_hash() })
    }

    pub fn end(&self) -> DVec3 {
        self.lane[self.lane.len() - 1]
    }

    /// Says whether it has had to take another route. It fails if there is none any more.
    pub fn follow(&mut self, terrain: &Terrain, place: DVec2) -> Result<bool, Error> {
        let first = self.reached.saturating_sub(8);
        self.reached = first + nearest(&self.lane[first..self.lane.len().min(first + 60)], place);
        let is_astray = [self.lane[self.reached].xz(), self.planned_at].iter().all(|at| at.distance(place) > ASTRAY);
        let is_stale = is_astray || self.edits_hash != terrain.edits_hash();
        if is_stale {
            *self = Self::new(terrain, place, self.end().xz(), self.name.clone())?;
        }
        Ok(is_stale)
    }

    /// Where a cruise at a place goes next, and the lane to there unless that is across country.
    pub fn way_from(&self, place: DVec2) -> (DVec2, &[DVec3]) {
        let nearest = self.lane[self.reached].xz();
        if nearest.distance(place) > OFF_ROAD { (nearest, &[]) } else { (self.end().xz(), &self.lane) }
    }

    /// The name and the metres that are left.
    pub fn summary(&self) -> String {
        format!("{} {}", self.name, distance(self.remaining[self.reached]))
    }

    /// For the dashboard.
    pub fn lines(&self) -> impl Iterator<Item = (String, Tone)> {
        let next = self.turns.iter().find(|(index, _)| *index >= self.reached);
        let turn = next.map(|&(index, words)| {
            format!("{words} in {}", distance(self.remaining[self.reached] - self.remaining[index]))
        });
        [(self.summary(), Tone::Destination)].into_iter().chain(turn.map(|turn| (turn, Tone::Plain)))
    }

    /// What is left of it, with more points where it is near.
    pub fn line_on_map(&self) -> Vec<DVec2> {
        let (near, far) = self.lane[self.reached..].split_at(MAP_POINTS.min(self.lane.len() - self.reached));
        let points = near.iter().step_by(3).chain(far.iter().step_by(far.len() / MAP_POINTS + 1));
        points.chain(self.lane.last()).map(|point| point.xz()).collect()
    }
}

fn nearest(points: &[DVec3], place: DVec2) -> usize {
    let gap = |index: &usize| points[*index].xz().distance_squared(place);
    (0..points.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or_default()
}

#[cfg(test)]
#[test]
fn it_calls_the_turns_of_a_laid_network_and_finds_another_way_for_one_who_strays() {
    let road = |points: &[[f64; 2]]| {
        crate::Edit::road(&Vec::from_iter(points.iter().map(|&[x, z]| DVec3::new(x, 0.0, z))), 7.0)
    };
    let roads = [road(&[[0.0, 0.0], [2e3, 0.0]]), road(&[[1e3, -1e3], [1e3, 1e3]])];
    let terrain = Terrain::from_recipe(&Default::default()).unwrap().with_edits(&roads).unwrap();
    let said = |satnav: &Satnav| Vec::from_iter(satnav.lines().map(|(line, _)| line));
    let mut satnav = Satnav::new(&terrain, DVec2::new(-100.0, 0.0), DVec2::new(1e3, 600.0), "South".into()).unwrap();
    // The right-hand lane cuts the corner by a metre.
    assert_eq!(said(&satnav), ["South 1.6 km", "right in 999 m"]);
    assert!(!satnav.follow(&terrain, DVec2::X * 50.0).unwrap() && satnav.follow(&terrain, DVec2::X * 1500.0).unwrap());
    assert!(said(&satnav)[0] == "South 1.1 km" && said(&satnav)[1].starts_with("left in"), "{:?}", said(&satnav));
    assert!(satnav.way_from(DVec2::new(1500.0, 90.0)).1.is_empty() && !satnav.way_from(DVec2::X * 1500.0).1.is_empty());
    let cut = terrain
        .edited(&crate::Edit::hole(crate::Area::rectangle(DVec2::new(1e3, 302.0), DVec2::new(20.0, 0.5))))
        .unwrap();
    assert!(satnav.follow(&cut, DVec2::X * 1500.0).is_err());
}
