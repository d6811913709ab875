//! The main valleys. They run along the edges of a jittered lattice of triangles.
//!
//! Each node on land drains along one edge to a lower neighbour, or has none and is a lake. Roads follow those rivers,
//! and take the cheapest of the other edges across the divides: the Urquhart graph, which joins all that can be joined.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};
use glam::{I64Vec2, Vec2, Vec2Swizzles};

use super::Shape;
use super::chance::Chances;
use super::control::{Control, step};
use super::profile::{self, Profile};
use super::valley::{Junction, River, Valley, WIDEST};
use crate::inner_loop::{rounded, set_bits};
use crate::source::kernel::lanes::{Real, select};
use crate::source::kernel::scalar::Scalar;

// Lengths are in metres.
/// Between neighbouring nodes, and between their rows.
pub const SPACING: i64 = 9000;
pub const ROW: i64 = 7794;
/// A node is moved this far at most, so no two edges meet at under 28°.
pub const JITTER: f32 = 0.22 * SPACING as f32;
/// No part of a valley is further than this from its first node.
pub const LONGEST: i64 = 14_000;
/// The lowest node that a road goes to.
const DRY: f32 = 3.0;
/// From a node to its junction.
const JUNCTION_OFFSET: f32 = 130.0;
/// The nodes along a side. That leaves four rings round the valleys that lie within 12 km of the middle.
const SIDE: usize = 18;
const NODES: usize = SIDE * SIDE;
/// The node of the cell that a plan is made around.
const MIDDLE: usize = (SIDE / 2 - 1) * (SIDE + 1);
/// Rivers stop gathering width when they have so many reaches above them.
const REACHES: u8 = 3;

/// The ways from a node are 0 to 5, clockwise from the east. Each `u8` has a bit for each.
pub struct Plan<'a> {
    shape: &'a Shape,
    first_row: i64,
    places: [I64Vec2; NODES],
    chances: [Chances; NODES],
    controls: [Control; NODES],
    /// The floors, and the places from the first, as lanes read them.
    floors: Nodes,
    x: Nodes,
    z: Nodes,
    outflow: [u8; NODES],
    inflows: [u8; NODES],
    /// The roads that follow no river.
    crossings: [u8; NODES],
}

/// A value for each node. The sixteen inner nodes of a row are taken together.
type Nodes = [f32; NODES + 2];

#[cfg_attr(optimised, inline(always))]
fn lanes<S: Simd>(simd: S, values: &Nodes, first: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &values[first..first + 16])
}

/// The first inner node of each inner row.
fn rows() -> impl Iterator<Item = usize> {
    (1..SIDE - 1).map(|row| row * SIDE + 1)
}

fn ways(bits: u8) -> impl Iterator<Item = usize> {
    set_bits(bits.into())
}

/// The nodes that are so many rings in from the border.
fn inner_nodes(rings: usize) -> impl Iterator<Item = usize> {
    (rings..SIDE - rings).flat_map(move |row| row * SIDE + rings..(row + 1) * SIDE - rings)
}

/// The place of a cell's node, and its chances.
#[inline(always)]
pub fn node_at(key: u64, cell: I64Vec2) -> (I64Vec2, Chances) {
    let chances = Chances::of(key, cell);
    let jitter = Vec2::new(chances.signed(0), chances.signed(1));
    // It takes the square to a disc.
    let jitter = jitter * (1.0 - 0.293 * jitter.yx() * jitter.yx()) * (JITTER / 1.02);
    let stagger = (cell.y & 1) * SPACING / 2 - SPACING / 4;
    (I64Vec2::new(cell.x * SPACING + stagger, cell.y * ROW) + rounded(jitter.as_dvec2()).1, chances)
}

impl<'a> Plan<'a> {
    pub fn around(shape: &'a Shape, centre: I64Vec2) -> Self {
        let first = centre.div_euclid(I64Vec2::new(SPACING, ROW)) - (SIDE as i64 / 2 - 1);
        let mut plan = Self {
            shape,
            first_row: first.y,
            places: [I64Vec2::ZERO; _],
            chances: [Chances::default(); _],
            controls: [Control::default(); _],
            floors: [0.0; _],
            x: [0.0; _],
            z: [0.0; _],
            outflow: [0; _],
            inflows: [0; _],
            crossings: [0; _],
        };
        for node in 0..NODES {
            let cell = first + I64Vec2::new((node % SIDE) as i64, (node / SIDE) as i64);
            (plan.places[node], plan.chances[node]) = node_at(shape.keys[0], cell);
        }
        shape.ranges.sample(&plan.places, &mut plan.controls);
        for node in 0..NODES {
            plan.floors[node] = plan.controls[node].floor;
            [plan.x[node], plan.z[node]] = (plan.places[node] - plan.places[0]).as_ivec2().as_vec2().to_array();
        }
        dispatch!(shape.level, simd => {
            plan.drain(simd);
            if shape.roads.is_some() {
                plan.cross_divides(simd);
            }
        });
        plan
    }

    #[inline(always)]
    fn neighbour(&self, node: usize, way: usize) -> usize {
        let stagger = (self.first_row as usize).wrapping_add(node / SIDE) & 1;
        let row = SIDE as isize;
        let steps = [[1, row, row - 1, -1, -row - 1, -row], [1, row + 1, row, -1, -row, -row + 1]];
        node.wrapping_add_signed(steps[stagger][way % 6])
    }

    fn run(&self, node: usize, way: usize) -> Vec2 {
        let next = self.neighbour(node, way);
        Vec2::new(self.x[next] - self.x[node], self.z[next] - self.z[node])
    }

    fn floor(&self, node: usize) -> f32 {
        self.controls[node].floor
    }

    /// The lengths of the edges that leave a row by one way, and how far they fall.
    #[cfg_attr(optimised, inline(always))]
    fn edges<S: Simd>(&self, simd: S, first: usize, way: usize) -> [f32x16<S>; 2] {
        let next = self.neighbour(first, way);
        let east = lanes(simd, &self.x, next) - lanes(simd, &self.x, first);
        let south = lanes(simd, &self.z, next) - lanes(simd, &self.z, first);
        [Real::sqrt(east * east + south * south), lanes(simd, &self.floors, first) - lanes(simd, &self.floors, next)]
    }

    #[cfg_attr(optimised, inline(always))]
    fn drain<S: Simd>(&mut self, simd: S) {
        // Some nodes draw water more than others, or on an even slope the rivers would all run side by side.
        let mut draws = [0.0; NODES + 2];
        draws.iter_mut().zip(&self.chances).for_each(|(draw, chances)| *draw = 0.25 + chances.get(2) * chances.get(2));
        for first in rows() {
            let (mut best, mut best_way) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
            for way in 0..6 {
                let [length, fall] = self.edges(simd, first, way);
                let pull = fall * lanes(simd, &draws, self.neighbour(first, way)) / length;
                (best, best_way) = (best.max(pull), select(pull - best, best.constant(way as f32), best_way));
            }
            let (is_drained, best_way) = (Real::min(best, lanes(simd, &self.floors, first)), best_way.to_signed());
            for lane in 0..16 {
                let (way, bit) = (best_way[lane] as usize % 6, u8::from(is_drained[lane] > 0.0));
                self.outflow[first + lane] = bit << way;
                self.inflows[self.neighbour(first, way) + lane] |= bit << ((way + 3) % 6);
            }
        }
    }

    fn rivers(&self, node: usize) -> u8 {
        self.outflow[node] | self.inflows[node]
    }

    fn is_lake(&self, node: usize) -> bool {
        self.outflow[node] == 0 && self.floor(node) > 0.0
    }

    /// Whether a road can come to a node.
    #[inline(always)]
    fn is_open(&self, node: usize) -> bool {
        (self.floor(node) >= DRY) & (self.outflow[node] != 0)
    }

    /// Roads go beside every river that is gentle enough, for nothing. Another edge gets one unless it is the costliest
    /// of a triangle.
    #[cfg_attr(optimised, inline(always))]
    fn cross_divides<S: Simd>(&mut self, simd: S) {
        const NO_ROAD: f32 = f32::MAX;
        let mut is_open = [0.0; NODES + 2];
        (0..NODES).for_each(|node| is_open[node] = u8::from(self.is_open(node)).into());
        let mut costs = [[NO_ROAD; NODES + 2]; 3];
        for first in rows() {
            for (way, costs) in costs.iter_mut().enumerate() {
                let (next, [length, fall]) = (self.neighbour(first, way), self.edges(simd, first, way));
                let is_river = f32x16::from_fn(simd, |lane| f32::from(self.rivers(first + lane) >> way & 1));
                let most = select(is_river, profile::most_beside_river(length), profile::most_across_divide(length));
                let is_allowed =
                    Real::min(most - Real::abs(fall), lanes(simd, &is_open, first) * lanes(simd, &is_open, next));
                let across = length + (lanes(simd, &self.floors, first) + lanes(simd, &self.floors, next)) * 3.0;
                let cost = select(is_allowed, across * is_river.rsub(1.0), length.constant(NO_ROAD));
                cost.store_slice(&mut costs[first..first + 16]);
            }
        }
        for first in rows() {
            for way in 0..3 {
                let (next, cost) = (self.neighbour(first, way), lanes(simd, &costs[way], first));
                let mut sides = [cost; 4];
                for (side, (node, way)) in
                    sides.iter_mut().zip([(first, way + 1), (next, way + 2), (first, way + 5), (next, way + 4)])
                {
                    *side = lanes(
                        simd,
                        &costs[way % 3],
                        if way % 6 < 3 { node } else { self.neighbour(node, way).min(NODES - 14) },
                    );
                }
                let detour = Real::min(sides[0].max(sides[1]), sides[2].max(sides[3]));
                let is_kept = Real::min(Real::min(cost, cost.rsub(NO_ROAD)), detour - cost);
                for lane in set_bits(is_kept.simd_gt(0.0).to_bitmask()) {
                    // A range with every pass would be a row of blocks.
                    let uplift = self.controls[first + lane].uplift.min(self.controls[next + lane].uplift);
                    if self.chances[first + lane].get(3 + way) > 0.6 * step(2.0 * uplift - 0.3) {
                        self.crossings[first + lane] |= 1 << way;
                        self.crossings[next + lane] |= 8 << way;
                    }
                }
            }
        }
    }

    /// None goes up to a spring only to turn round.
    fn roads(&self, node: usize) -> u8 {
        let leads_on = |node: usize| self.inflows[node] | self.crossings[node] != 0;
        let has_road = |&way: &usize| {
            let next = self.neighbour(node, way);
            let most = profile::most_beside_river(Scalar(self.run(node, way).length())).0;
            (self.floor(node) - self.floor(next)).abs() < most
                && [node, next].iter().all(|&end| self.is_open(end) && leads_on(end))
        };
        let beside_rivers = ways(self.rivers(node)).filter(|_| self.shape.roads.is_some()).filter(has_road);
        beside_rivers.fold(self.crossings[node], |bits, way| bits | 1 << way)
    }

    /// The longest chain of reaches above a node, up to `most`.
    fn reaches_above(&self, node: usize, most: u8) -> u8 {
        let chains = ways(self.inflows[node]).take_while(|_| most > 0);
        chains.map(|way| 1 + self.reaches_above(self.neighbour(node, way), most - 1)).max().unwrap_or(0)
    }

    /// It never falls downstream: the reaches above only grow, and so does the nearness of the sea.
    fn half_width(&self, node: usize, reaches: u8) -> f32 {
        let lowness = (1.0 - self.floor(node) / 700.0).clamp(0.0, 1.0);
        let gathered = [0.0, 0.32, 0.62, 1.0][usize::from(reaches.min(REACHES))];
        (0.5 * self.shape.settings.river_width as f32 * gathered * (0.45 + 0.55 * lowness * lowness))
            .max(self.shape.brook)
    }

    /// The valleys that may shape the ground within `radius` of a place, and whose first nodes are `wanted`. Their rivers
    /// and roads are laid only within `laid` of it.
    pub fn valleys(
        &self,
        centre: I64Vec2,
        [radius, laid]: [f32; 2],
        wanted: impl Fn(I64Vec2) -> bool,
        mut visit: impl FnMut(Valley),
    ) {
        let is_near = |&node: &usize| (self.places[node] - centre).abs().max_element() < radius as i64 + LONGEST;
        for node in inner_nodes(2).filter(is_near).filter(|&node| wanted(self.places[node])) {
            let lake = self.is_lake(node).then(|| self.lake(node));
            let may_be_near = |&way: &usize| {
                let ends = [node, self.neighbour(node, way)].map(|end| self.places[end] - centre);
                ends[0].min(ends[1]).max(-ends[0].max(ends[1])).max_element() < (radius + WIDEST) as i64 + SPACING / 7
            };
            let edges = ways(self.outflow[node] | self.crossings[node] & 7)
                .filter(may_be_near)
                .map(|way| (self.valley(node, way), Some(way)));
            for (mut valley, way) in edges.chain(lake.map(|lake| (lake, None))) {
                if let Some(way) = way.filter(|_| valley.is_near(centre, laid)) {
                    self.lay(node, way, &mut valley);
                }
                if valley.is_near(centre, radius) {
                    visit(valley);
                }
            }
        }
    }

    fn valley(&self, node: usize, way: usize) -> Valley {
        let next = self.neighbour(node, way);
        let (run, chances) = (self.run(node, way), self.chances[node].branch(way));
        let floors = [node, next].map(|end| self.floor(end));
        let uplift = 0.5 * (self.controls[node].uplift + self.controls[next].uplift);
        let profile = match self.outflow[node] >> way & 1 {
            1 => Profile::of_river(floors, run.length(), self.is_lake(next)),
            _ => Profile::of_pass(floors, run.length(), 6.0 + uplift * (450.0 + 300.0 * chances.get(0))),
        };
        // The tangent of half the angle to the nearest edge.
        let room = |end: usize, own: usize, turn: usize| {
            let (own, other) = (self.run(end, own), self.run(end, own + turn));
            own.perp_dot(other).abs() / ((own.length_squared() * other.length_squared()).sqrt() + own.dot(other))
        };
        let room = room(node, way, 1).min(room(node, way, 5)).min(room(next, way + 3, 1)).min(room(next, way + 3, 5));
        Valley::new(self.places[node], run, profile, uplift, room, chances)
    }

    /// It lies along the way that is nearest to draining it.
    fn lake(&self, node: usize) -> Valley {
        let lowest = (1..6).fold(0, |lowest, way| {
            if self.floor(self.neighbour(node, way)) < self.floor(self.neighbour(node, lowest)) { way } else { lowest }
        });
        Valley::lake(self.places[node], self.run(node, lowest).normalize(), self.controls[node], self.chances[node])
    }

    fn lay(&self, node: usize, way: usize, valley: &mut Valley) {
        let next = self.neighbour(node, way);
        if self.outflow[node] >> way & 1 == 1 {
            let reaches = self.reaches_above(node, REACHES);
            valley.lay_river(River {
                half_widths: [
                    self.half_width(node, reaches),
                    self.half_width(next, reaches + 1),
                    self.half_width(next, self.reaches_above(next, REACHES)),
                ],
                next_way: ways(self.outflow[next]).next().map_or(Vec2::ZERO, |way| self.run(next, way).normalize()),
                is_spring: (reaches == 0).into(),
                ..River::zeroed()
            });
        }
        if self.roads(node) >> way & 1 == 1 {
            valley.lay_road([self.junction(node, way), self.junction(next, (way + 3) % 6)]);
        }
    }

    /// As the road that leaves by `way` has it. It lies in the widest gap between the rivers.
    fn junction(&self, node: usize, way: usize) -> Junction {
        let after =
            |bits: u8, way: usize| (1..=6).map(|turn| (way + turn) % 6).find(|way| bits >> way & 1 == 1).unwrap_or(way);
        let unit = |way: usize| self.run(node, way).normalize();
        let mut widest = (f32::MIN, Vec2::ZERO);
        for river in ways(self.rivers(node)) {
            let [from, to] = [river, after(self.rivers(node), river)].map(unit);
            // A little to one side, so that no road heads straight for the confluence.
            let middle = (from - to).perp().try_normalize().unwrap_or(-from).rotate(Vec2::new(0.96, 0.28));
            widest = if -middle.dot(from) > widest.0 { (-middle.dot(from), middle) } else { widest };
        }
        let roads = self.roads(node);
        let arms = roads.count_ones() as u16;
        let next = after(roads, way);
        let across = after(roads, next);
        // Each pair of arms has one curve, but for those that face each other among six.
        let has_curves = [arms != 2 || next > way, arms > 4 || (arms == 4 && across > way)];
        Junction {
            offset: (widest.1 * JUNCTION_OFFSET).round(),
            next_ways: [0, 1].map(|turn| if has_curves[turn] { unit([next, across][turn]) } else { Vec2::ZERO }),
            arms,
            is_first_of_fork: (arms > 2 && next < way).into(),
            terrace: self.shape.terrace(),
        }
    }

    /// Its place, its floor, and whether rivers join there.
    pub fn middle_node(&self) -> (I64Vec2, f32, bool) {
        (self.places[MIDDLE], self.floor(MIDDLE), self.inflows[MIDDLE].count_ones() > 1)
    }

    /// For each road at that node: the junction's offset, and the road's way.
    pub fn middle_arms(&self) -> impl Iterator<Item = (Vec2, Vec2)> {
        ways(self.roads(MIDDLE)).map(|way| (self.junction(MIDDLE, way).offset, self.run(MIDDLE, way).normalize()))
    }
}
