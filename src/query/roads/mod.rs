//! The roads as a whole: routes, lines, junctions and starting places.

mod graph;
mod nearest;
mod signs;

use glam::{DVec2, DVec3, Vec3Swizzles};

use self::graph::{Graph, Search};
pub use self::nearest::RoadPoint;
pub use self::signs::Direction;
use super::structures::check_rectangle;
use crate::error::{Error, check_range};
use crate::terrain::Terrain;

// Lengths are in metres.
/// How far the ends of a route may be from a road, and from each other.
const MAX_WALK: f64 = 20e3;
const MAX_JOURNEY: f64 = 500e3;
/// A route is at most so many times as long as the straight line, and this much more.
const MAX_DETOUR: [f64; 2] = [3.0, 120e3];
/// Of a rectangle that roads or junctions are listed in.
const MAX_SIDE: f64 = 200e3;
/// Where laid roads meet others within this of one place, that is one junction.
const JUNCTION_SIZE: f64 = 40.0;
/// From the middle of a road to that of a lane, in widths of the road.
pub(crate) const LANE_OFFSET: f64 = 0.21;

/// A stretch of road.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Road {
    /// On the middle of its surface, at most 8 m apart.
    pub points: Vec<DVec3>,
    /// In metres.
    pub width: f64,
}

/// A place to put a vehicle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RoadStart {
    /// On the surface of the right-hand lane.
    pub point: DVec3,
    /// Along that lane, in radians clockwise from north (-Z).
    pub heading: f64,
}

impl Terrain {
    /// The shortest way by road from the road that is nearest to one (x, z), to that which is nearest to another. Its points lie on the
    /// middle of the roads' surface, over bridges too, and are at most 20 m apart. Roads and bridges that edits have laid
    /// count, and join others where they touch.
    ///
    /// Each end must be within 20 km of a road, and within 500 km of the other. A way that is over 3 times as long as the straight
    /// line, and 120 km more, is not looked for.
    ///
    /// ```
    /// use everground::{Terrain, glam::DVec2};
    ///
    /// let terrain = Terrain::preset("continent", 1)?;
    /// let route = terrain.road_route(DVec2::ZERO, DVec2::new(9000.0, -4000.0))?;
    /// assert!(route.windows(2).all(|leg| leg[0].distance(leg[1]) <= 20.0));
    /// # Ok::<(), everground::Error>(())
    /// ```
    pub fn road_route(&self, from: DVec2, to: DVec2) -> Result<Vec<DVec3>, Error> {
        let start = self.road_near("start", from)?;
        check_range("the metres from the route's start to its goal", from.distance(to), 0.0..=MAX_JOURNEY)?;
        let goal = self.road_near("goal", to)?;
        let limit = MAX_DETOUR[0] * start.distance(goal) + MAX_DETOUR[1];
        let mut graph = Graph::new(self, start.xz(), limit, &[start, goal]);
        let mut search = Search::new(Some(goal.xz()), limit);
        while let Some(node) = search.next(&mut graph) {
            if node == Graph::SECOND_STOP {
                return Ok(search.route_to(&graph, node));
            }
        }
        let message = format!("no roads of under {:.0} km lead from its start to its goal", limit / 1e3);
        Err(Error::NoRoute { message })
    }

    fn road_near(&self, name: &str, place: DVec2) -> Result<DVec3, Error> {
        let message = || match self.grid.locate(place) {
            Some(_) => format!("its {name} has no road within {} km", MAX_WALK / 1e3),
            None => format!("its {name} is not on the ground"),
        };
        let road = self.nearest_road(place.x, place.y, MAX_WALK);
        road.map(|road| road.point).ok_or_else(|| Error::NoRoute { message: message() })
    }

    /// The parts of the roads that lie in the (x, z) rectangle from `min` to `max`, whose sides are at most 200 km long.
    /// Each ends where the recipe's roads join, or just past the rectangle.
    pub fn roads_in(&self, min: DVec2, max: DVec2) -> Result<Vec<Road>, Error> {
        check_rectangle([min, max], MAX_SIDE)?;
        let is_inside = |point: &DVec3| (point.xz().cmpge(min - 4.0) & point.xz().cmple(max + 4.0)).all();
        let mut roads = Vec::new();
        for Road { points, width } in Graph::whole_roads(self, [min, max]) {
            let parts = points.chunk_by(|a, b| (is_inside(a) || is_inside(b)) && !(a.y + b.y).is_nan());
            roads.extend(parts.filter(|part| part.len() > 1).map(|part| Road { points: part.to_vec(), width }));
        }
        Ok(roads)
    }

    /// A point of road at each place in the (x, z) rectangle from `min` to `max` where three or more roads meet. Its
    /// sides are at most 200 km long.
    pub fn junctions_in(&self, min: DVec2, max: DVec2) -> Result<Vec<DVec3>, Error> {
        check_rectangle([min, max], MAX_SIDE)?;
        let mut graph = Graph::new(self, min.midpoint(max), min.distance(max) / 2.0 + JUNCTION_SIZE, &[]);
        graph.load(min.midpoint(max), (max - min).max_element() / 2.0);
        let mut junctions = std::mem::take(&mut graph.forks);
        for &join in &graph.joins {
            if junctions.iter().rev().all(|other| other.distance(join) > JUNCTION_SIZE) {
                junctions.push(join);
            }
        }
        junctions.retain(|point| (point.xz().cmpge(min) & point.xz().cmple(max)).all());
        Ok(junctions)
    }

    /// Up to `count` places on the roads that lead from the one nearest to (x, z), at least `spacing` metres apart. The nearest
    /// by road comes first, and all head away from it. There are fewer if the roads end, or run for over 100 km.
    pub fn road_starts(&self, x: f64, z: f64, count: usize, spacing: f64) -> Result<Vec<RoadStart>, Error> {
        check_range("the number of starting places", count, 0..=4096)?;
        check_range("their spacing", spacing, 1.0..=1e4)?;
        let first = self.road_near("start", DVec2::new(x, z))?;
        let mut graph = Graph::new(self, first.xz(), 1e5, &[first]);
        graph.is_all_fine = true;
        let mut search = Search::new(None, 1e5);
        let mut starts: Vec<RoadStart> = Vec::new();
        while let Some(node) = search.next(&mut graph).filter(|_| starts.len() < count) {
            let Some((middle, way, width)) = graph.lane_at(node, search.previous(node)) else { continue };
            let place = middle.xz() + way.perp() * LANE_OFFSET * width;
            if starts.iter().rev().all(|other| other.point.xz().distance(place) >= spacing) {
                let floor = self
                    .floor_below(place.extend(middle.y + 1.0).xzy())
                    .filter(|floor| (0.5..1.5).contains(&floor.distance));
                starts.extend(floor.map(|floor| RoadStart { point: floor.point, heading: libm::atan2(way.x, -way.y) }));
            }
        }
        Ok(starts)
    }
}
