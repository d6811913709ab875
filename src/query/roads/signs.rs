//! What a signpost says.

use glam::Vec3Swizzles;

use super::graph::{Graph, Search};
use crate::scenery::{Design, Structure, Village};
use crate::shapes::signs::{SIGN_LETTERS, SIGN_LINES};
use crate::terrain::Terrain;

// Lengths are in metres.
/// No sign names a village that is further off by road.
const FURTHEST: f64 = 60e3;
/// A junction's mouths are within this of each other.
const JUNCTION: f64 = 150.0;

/// One line of a signpost.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Direction {
    /// The nearest that the road leads to.
    pub village: Village,
    /// Metres by road.
    pub distance: f64,
    /// How far one who reads the sign must turn, in radians to the right.
    pub turn: f64,
}

impl Terrain {
    /// What a signpost says: for each other road of its junction, the nearest village within 60 km. They go from left to right.
    /// Other structures say nothing.
    pub fn directions(&self, signpost: &Structure) -> Vec<Direction> {
        let Design::Signpost { mouth } = signpost.design else { return Vec::new() };
        let crossroads = self.scenery.sites_near([mouth.xz(); 2]).find_map(|node| self.scenery.crossroads(node));
        let mut arms = crossroads.map(|crossroads| crossroads.mouths).unwrap_or_default();
        arms.retain(|&(other, _)| other != mouth);
        let mut graph = Graph::new(self, mouth.xz(), FURTHEST, &[mouth]);
        let mut search = Search::new(None, FURTHEST);
        let mut directions = Vec::new();
        while let Some(node) = search.next(&mut graph).filter(|_| !arms.is_empty()) {
            let place = graph.point(node).xz();
            if !graph.is_mouth(node) || place.distance(mouth.xz()) < JUNCTION {
                continue;
            }
            let mut way_back =
                std::iter::successors(Some(node), |&node| search.previous(node)).map(|node| graph.point(node).xz());
            let exit = way_back.find(|place| {
                place.distance(mouth.xz()) < JUNCTION && arms.iter().any(|arm| arm.0.xz().distance(*place) < 1.0)
            });
            let Some(arm) = exit.and_then(|exit| arms.iter().position(|arm| arm.0.xz().distance(exit) < 1.0)) else {
                continue;
            };
            if let Some(village) = self.villages_near([place; 2]).next() {
                let (ahead, way) = (-signpost.front(), arms.swap_remove(arm).1);
                let distance = search.distance(node) + place.distance(village.centre.xz());
                directions.push(Direction {
                    village,
                    distance,
                    turn: libm::atan2(ahead.perp_dot(way), ahead.dot(way)),
                });
            }
        }
        directions.sort_by(|a, b| a.turn.total_cmp(&b.turn));
        directions
    }

    pub(crate) fn sign_lines(&self, signpost: &Structure) -> Vec<String> {
        let line = |Direction { village, distance, turn }: Direction| {
            let arrow = ['<', '^', '>'][usize::from(turn > -0.45) + usize::from(turn > 0.45)];
            format!("{arrow} {:width$} {:3.0}", village.name.to_uppercase(), distance / 1e3, width = SIGN_LETTERS - 6)
        };
        self.directions(signpost).into_iter().take(SIGN_LINES).map(line).collect()
    }
}
