//! The roads as a graph, which grows as a search spreads over it.
//!
//! Most of a recipe's roads are just one link between their two ends, measured along a coarse line. Those that a stop, a laid
//! road or an edit comes near are *fine*: they have a node every few metres. Nodes are linked wherever two roads touch.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};

use super::Road;
use crate::grid::cells_between;
use crate::scenery::LaidRoad;
use crate::source::Course;
use crate::source::edited::{Rectangle, rectangle_around};
use crate::terrain::Terrain;

// Lengths are in metres.
/// The most between the points of a fine line.
const STEP: f64 = 8.0;
/// No road strays further from its coarse line.
const STRAY: f64 = 300.0;
/// Ends are one place within this, and roads meet only within this in height.
const SAME_PLACE: f64 = 1.5;
/// The furthest that two roads' points are linked over.
const LONGEST_JOIN: f64 = 18.0;
/// Nodes are filed by squares of the first side, and roads are loaded by squares of the second.
const SQUARES: [f64; 2] = [64.0, 1000.0];

type NodeId = usize;

struct Node {
    point: DVec3,
    /// The first node of its road.
    road: NodeId,
    width: f64,
    /// A laid road and a stop join whatever they touch. The recipe's roads join each other only by their ends.
    is_laid: bool,
    is_end: bool,
    links: Vec<Link>,
}

#[derive(Clone, Copy)]
struct Link {
    to: NodeId,
    length: f64,
    /// The index of the course that it stands for, unless it is straight.
    course: Option<usize>,
}

pub struct Graph<'a> {
    terrain: &'a Terrain,
    nodes: Vec<Node>,
    courses: Vec<Course>,
    filed: HashMap<I64Vec2, Vec<NodeId>>,
    /// Round the stops and the laid roads.
    fine_areas: Vec<Rectangle>,
    pub is_all_fine: bool,
    loaded: HashSet<I64Vec2>,
    seen: HashSet<I64Vec2>,
    /// A point at each of the recipe's forks so far, and each where a laid road meets the side of another.
    pub forks: Vec<DVec3>,
    pub joins: Vec<DVec3>,
}

fn square_of(place: DVec2, side: f64) -> I64Vec2 {
    (place / side).floor().as_i64vec2()
}

fn meets([min, max]: Rectangle, other: Rectangle) -> bool {
    (min.cmple(other[1]) & max.cmpge(other[0])).all()
}

/// The rectangle that a road with this coarse line lies in.
fn extent_of(line: &[DVec3]) -> Rectangle {
    let [min, max] = line.iter().map(|point| [point.xz(); 2]).reduce(rectangle_around).unwrap_or_default();
    [min - STRAY, max + STRAY]
}

/// In the lines of these two, a height is NaN where an edit has cut the road.
impl Terrain {
    fn fine_line(&self, course: &Course) -> Vec<DVec3> {
        let line = self.scenery.network().map(|network| network.points_of(course, true)).unwrap_or_default();
        let steps = line.windows(2).flat_map(|leg| {
            let count = (leg[0].xz().distance(leg[1].xz()) / (0.98 * STEP)).ceil().max(1.0);
            (1..=count as u32).map(move |step| leg[0].lerp(leg[1], f64::from(step) / count))
        });
        let mut points: Vec<_> = line.first().copied().into_iter().chain(steps).collect();
        if points.iter().any(|point| point.y.is_nan()) {
            let mut heights = vec![0.0; points.len()];
            self.heights(&Vec::from_iter(points.iter().map(|point| point.xz())), &mut heights);
            points.iter_mut().zip(heights).for_each(|(point, height)| point.y = height);
        }
        if self.edits_hash() != 0 {
            points.iter_mut().for_each(|point| point.y = self.through_road_height(point.xz()).unwrap_or(f64::NAN));
            self.mark_cuts(&mut points, |point| self.has_road_at(point.xz()));
        }
        points
    }

    /// A hole can be narrower than a leg is long.
    fn mark_cuts(&self, points: &mut [DVec3], exists: impl Fn(DVec3) -> bool) {
        for index in (1..points.len()).rev() {
            let [from, to] = [points[index - 1], points[index]];
            let count = (from.xz().distance(to.xz()) / self.cell_size().min_element().max(0.25)).ceil();
            let mut between = (1..count as u32).map(|step| from.lerp(to, f64::from(step) / count));
            if self.has_changed_land([from.min(to).xz(), from.max(to).xz()])
                && !(from.y + to.y).is_nan()
                && !between.all(&exists)
            {
                points[index].y = f64::NAN;
            }
        }
    }

    fn laid_line(&self, road: &LaidRoad) -> Road {
        let (ribbon, width) = road.zone.path().expect("a road is a path");
        let last = ribbon.joints.len() - 1;
        let point = |joint: usize| {
            let point = ribbon.joints[joint] + road.zone.centre.extend(0.0).xzy();
            point.with_y(self.laid_road_height(road, point).unwrap_or(f64::NAN))
        };
        let mut points: Vec<_> = (0..last).step_by(2).chain([last]).map(point).collect();
        if road.bridge.is_none() && self.source.may_have_holes() {
            self.mark_cuts(&mut points, |point| self.height(point.x, point.z).is_some());
        }
        Road { points, width }
    }
}

impl<'a> Graph<'a> {
    /// The stops are the first nodes.
    pub const SECOND_STOP: NodeId = 1;

    /// It has the laid roads within `reach` of a place, and the `stops`, which are points of road.
    pub fn new(terrain: &'a Terrain, centre: DVec2, reach: f64, stops: &[DVec3]) -> Self {
        let mut graph = Self {
            terrain,
            nodes: Vec::new(),
            courses: Vec::new(),
            filed: HashMap::new(),
            fine_areas: stops.iter().map(|stop| [stop.xz(); 2]).collect(),
            is_all_fine: false,
            loaded: HashSet::new(),
            seen: HashSet::new(),
            forks: Vec::new(),
            joins: Vec::new(),
        };
        stops.iter().for_each(|&stop| graph.add_fine(&Road { points: vec![stop], width: 0.0 }, true));
        for road in
            terrain.scenery.laid_roads.iter().filter(|road| road.zone.may_meet([centre - reach, centre + reach]))
        {
            graph.fine_areas.push(road.zone.bounds);
            graph.add_fine(&terrain.laid_line(road), true);
        }
        graph
    }

    /// Every road that may meet a rectangle.
    pub fn whole_roads(terrain: &Terrain, rectangle @ [min, max]: Rectangle) -> Vec<Road> {
        let laid = terrain.scenery.laid_roads.iter().filter(|road| road.zone.may_meet(rectangle));
        let mut roads: Vec<_> = laid.map(|road| terrain.laid_line(road)).collect();
        if let (Some(network), Some(own)) = (terrain.scenery.network(), terrain.scenery.roads()) {
            let centre = min.midpoint(max).clamp(terrain.grid.min, terrain.grid.max);
            network.each_course(centre, (max - min).max_element() / 2.0, &mut HashSet::new(), |course| {
                if meets(extent_of(&network.points_of(&course, false)), rectangle) {
                    roads.push(Road { points: terrain.fine_line(&course), width: own.width });
                }
            });
        }
        roads
    }

    /// Adds the recipe's roads within `reach` of a place, and more.
    pub fn load(&mut self, centre: DVec2, reach: f64) {
        let terrain = self.terrain;
        let (Some(network), Some(roads)) = (terrain.scenery.network(), terrain.scenery.roads()) else { return };
        let mut seen = std::mem::take(&mut self.seen);
        network.each_course(centre.clamp(terrain.grid.min, terrain.grid.max), reach, &mut seen, |course| {
            let line = network.points_of(&course, false);
            let extent = extent_of(&line);
            if course.marks_fork() {
                let line = terrain.fine_line(&course);
                self.forks.extend(Some(line[line.len() / 2]).filter(|middle| middle.is_finite()));
            }
            if self.is_all_fine
                || self.fine_areas.iter().any(|&area| meets(area, extent))
                || terrain.may_have_cut_roads(extent)
            {
                return self.add_fine(&Road { points: terrain.fine_line(&course), width: roads.width }, false);
            }
            let road = self.nodes.len();
            let ends = [line[0], line[line.len() - 1]].map(|end| self.add_node(end, road, roads.width, [false, true]));
            let length = line.windows(2).map(|leg| leg[0].xz().distance(leg[1].xz())).sum();
            self.link(ends, length, Some(self.courses.len()));
            self.courses.push(course);
        });
        self.seen = seen;
    }

    fn add_fine(&mut self, Road { points, width }: &Road, is_laid: bool) {
        let road = self.nodes.len();
        let mut last = None;
        for (index, &point) in points.iter().enumerate() {
            let is_end = index == 0 || index == points.len() - 1;
            let node = (!point.y.is_nan()).then(|| self.add_node(point, road, *width, [is_laid, is_end]));
            if let Some(ends) = last.zip(node) {
                self.link(ends.into(), points[index - 1].xz().distance(point.xz()), None);
            }
            last = node;
        }
    }

    fn add_node(&mut self, point: DVec3, road: NodeId, width: f64, [is_laid, is_end]: [bool; 2]) -> NodeId {
        let id = self.nodes.len();
        self.nodes.push(Node { point, road, width, is_laid, is_end, links: Vec::new() });
        let [first, last] = [-LONGEST_JOIN, LONGEST_JOIN].map(|side| square_of(point.xz() + side, SQUARES[0]));
        let near = cells_between(first, last).filter_map(|square| self.filed.get(&square)).flatten();
        for other in near.copied().filter(|&other| self.touch(id, other)).collect::<Vec<_>>() {
            // A little dearer than the road itself, so that a route keeps to the middle of one for as long as it can.
            self.link([id, other], 1.5 * point.xz().distance(self.nodes[other].point.xz()), None);
            let is_midway = |node: NodeId| {
                let beside = |step: isize| self.nodes.get(node.wrapping_add_signed(step));
                !self.nodes[node].is_end
                    && [-4, 4]
                        .into_iter()
                        .all(|step| beside(step).is_some_and(|beside| beside.road == self.nodes[node].road))
            };
            if width * self.nodes[other].width > 0.0
                && (is_laid || self.nodes[other].is_laid)
                && (!is_laid || is_midway(other))
            {
                self.joins.push(point);
            }
        }
        self.filed.entry(square_of(point.xz(), SQUARES[0])).or_default().push(id);
        id
    }

    fn touch(&self, new: NodeId, old: NodeId) -> bool {
        let [first, second] = [&self.nodes[new], &self.nodes[old]];
        let apart = first.point.xz().distance(second.point.xz());
        if !first.is_laid && !second.is_laid {
            return first.is_end && second.is_end && apart < SAME_PLACE;
        }
        // A laid road may loop back to itself.
        let is_neighbour = first.road == second.road && new - old < 16;
        let reach = first.width.midpoint(second.width).clamp(0.6 * STEP, LONGEST_JOIN);
        !is_neighbour && apart < reach && (first.point.y - second.point.y).abs() < SAME_PLACE
    }

    fn link(&mut self, [from, to]: [NodeId; 2], length: f64, course: Option<usize>) {
        self.nodes[from].links.push(Link { to, length, course });
        self.nodes[to].links.push(Link { to: from, length, course });
    }

    pub fn point(&self, node: NodeId) -> DVec3 {
        self.nodes[node].point
    }

    /// Whether a road of the recipe's ends there.
    pub fn is_mouth(&self, node: NodeId) -> bool {
        self.nodes[node].is_end && !self.nodes[node].is_laid
    }

    /// The point, the unit way and the width of a road, for one who has come along that road to a node.
    pub fn lane_at(&self, node: NodeId, previous: Option<NodeId>) -> Option<(DVec3, DVec2, f64)> {
        let [own, before] = [node, previous?].map(|node| &self.nodes[node]);
        let way = (own.point - before.point).xz().try_normalize().filter(|_| own.road == before.road)?;
        Some((own.point, way, own.width))
    }
}

/// A* from the first stop, or with no goal Dijkstra's algorithm.
pub struct Search {
    goal: Option<DVec2>,
    /// The longest way that is followed.
    limit: f64,
    /// By the bits of their estimates, which are never negative.
    open: BinaryHeap<Reverse<(u64, NodeId)>>,
    visits: Vec<Visit>,
}

#[derive(Clone, Copy)]
struct Visit {
    distance: f64,
    /// Back to the node before.
    way_back: Option<Link>,
    is_settled: bool,
}

const UNVISITED: Visit = Visit { distance: f64::INFINITY, way_back: None, is_settled: false };

impl Search {
    pub fn new(goal: Option<DVec2>, limit: f64) -> Self {
        Self { goal, limit, open: [Reverse((0, 0))].into(), visits: vec![Visit { distance: 0.0, ..UNVISITED }] }
    }

    /// The next node whose shortest way is known.
    pub fn next(&mut self, graph: &mut Graph<'_>) -> Option<NodeId> {
        let node = std::iter::from_fn(|| self.open.pop())
            .map(|Reverse((_, node))| node)
            .find(|&node| !std::mem::replace(&mut self.visits[node].is_settled, true))?;
        let square = square_of(graph.point(node).xz(), SQUARES[1]);
        if graph.loaded.insert(square) {
            graph.load((square.as_dvec2() + 0.5) * SQUARES[1], SQUARES[1] / 2.0 + LONGEST_JOIN);
        }
        self.visits.resize(graph.nodes.len(), UNVISITED);
        for &link in &graph.nodes[node].links {
            let distance = self.visits[node].distance + link.length;
            let estimate = distance + self.goal.map_or(0.0, |goal| goal.distance(graph.point(link.to).xz()));
            if distance < self.visits[link.to].distance && estimate <= self.limit && !self.visits[link.to].is_settled {
                self.visits[link.to] = Visit { distance, way_back: Some(Link { to: node, ..link }), is_settled: false };
                self.open.push(Reverse((estimate.to_bits(), link.to)));
            }
        }
        Some(node)
    }

    pub fn previous(&self, node: NodeId) -> Option<NodeId> {
        self.visits[node].way_back.map(|link| link.to)
    }

    /// In metres.
    pub fn distance(&self, node: NodeId) -> f64 {
        self.visits[node].distance
    }

    pub fn route_to(&self, graph: &Graph<'_>, mut node: NodeId) -> Vec<DVec3> {
        let mut route = vec![graph.point(node)];
        while let Some(Link { to, course, .. }) = self.visits[node].way_back {
            let mut line =
                course.map_or_else(|| vec![graph.point(to)], |course| graph.terrain.fine_line(&graph.courses[course]));
            // A course's first end is the first of its two nodes.
            if to < node {
                line.reverse();
            }
            route.extend(line);
            node = to;
        }
        // A coarse road's end has no height of its own, and is in its line too.
        route.retain(|point| !point.y.is_nan());
        let goal = route[0];
        route.reverse();
        route.dedup_by(|next, kept| next.xz().distance(kept.xz()) < 0.5);
        *route.last_mut().expect("it has its start") = goal;
        route
    }
}
