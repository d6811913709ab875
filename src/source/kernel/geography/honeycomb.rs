//! What the rivers and roads make of a vertex: its valley's floor, and how far it is from them.

use glam::{DVec2, I64Vec2};

use super::land::{BANK_WIDTH, Land};
use super::lattice::{Lattice, LatticePoints, ROW};
use super::plan::{CORNER_NODES, CORNERS, Plan, Planner, WAYS, place_of};
use super::rivers::{self, Reach};
use super::roads;
use crate::inner_loop::set_bits;
use crate::random::Random;
use crate::recipe::{Recipe, Rivers, Roads};
use crate::source::Interval;
use crate::source::kernel::dual::{Dual, smoothstep};
use crate::source::kernel::gate::Ramp;
use crate::source::kernel::lanes::Real;
use crate::source::kernel::layout::{Each, Layout};

// Lengths are in edges of the lattice.
/// A river or a road is felt this far off. One that touches no corner of a cell is further from it.
const REACH: f32 = 0.75;
/// Distances are blunted over this, which bounds their curvature.
const BLUNTING: f32 = 0.04;
/// Bounds on the first and second derivatives of a blended distance. A test searches for them.
pub(super) const DISTANCE_SLOPE: f64 = 2.05;
pub(super) const DISTANCE_CURVATURE: f64 = 42.0;
/// A bound on the floor's slope, in the greatest steps between nodes. The same test searches for it.
pub(super) const FLOOR_SLOPE: f64 = 4.6;
/// The floor is level within this share of the way from a node, and follows an edge alone that near to it.
const LEVEL: f32 = 0.1;
/// The land swells between rivers, and roads cross that as passes: its slope, and the distance over which it sets in.
const SWELL: [f32; 2] = [0.043, 0.12];
/// The elevations in metres over which the swell fades in.
const UPLANDS: [f64; 2] = [0.0, 190.0];

#[derive(Clone)]
pub struct Honeycomb {
    pub cell_size: f64,
    pub sea_level: f64,
    pub rivers: Rivers,
    pub roads: Option<Roads>,
    pub(super) lattice: Lattice,
    pub(super) planner: Planner,
}

/// A smooth least of some distances. It is about the least of them where that is small, and levels off at [`REACH`].
#[derive(Clone, Copy)]
pub(super) struct Nearness<V> {
    total: V,
    /// The total's fall along x and y, times a quarter of the square of [`REACH`].
    fall: [V; 2],
}

impl<V: Real> Nearness<V> {
    #[cfg_attr(optimised, inline(always))]
    pub fn none(zero: V) -> Self {
        Self { total: zero, fall: [zero; 2] }
    }

    /// Counts something that is the (x, y) `offset` away and is felt out to `reach`. Returns the square of the distance.
    #[cfg_attr(optimised, inline(always))]
    fn add(&mut self, offset: [V; 2], reach: f32) -> V {
        let squared = offset[0] * offset[0] + offset[1] * offset[1];
        let ratio = squared.constant(REACH * REACH) / (squared + BLUNTING * BLUNTING);
        let nearness = (ratio - REACH * REACH / (reach * reach)).at_least(0.0);
        let rate = nearness * (ratio * ratio);
        self.total = self.total + nearness * nearness;
        self.fall = [self.fall[0] + rate * offset[0], self.fall[1] + rate * offset[1]];
        squared
    }

    /// The same for an edge from `start` on.
    #[cfg_attr(optimised, inline(always))]
    pub fn add_edge(&mut self, [x, y]: [Dual<V>; 2], origin: [f32; 2], way: [f32; 2], start: f32) -> V {
        let (x, y) = (x.value - origin[0], y.value - origin[1]);
        let along = (x * way[0] + y * way[1]).within(start, 1.0);
        self.add([x - along * way[0], y - along * way[1]], REACH)
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn distance(&self, [x, y]: [Dual<V>; 2]) -> Dual<V> {
        let per_total = self.total.constant(1.0) / (self.total + 1.0);
        let distance = per_total.sqrt().sqrt() * REACH;
        let rate = per_total * (1.0 / (REACH * REACH)) * distance;
        let (along_x, along_y) = (self.fall[0] * rate, self.fall[1] * rate);
        Dual { value: distance - BLUNTING, dx: along_x * x.dx + along_y * y.dx, dz: along_x * x.dz + along_y * y.dz }
    }
}

impl Honeycomb {
    /// `recipe` has been checked.
    pub fn new(recipe: &Recipe) -> Option<Self> {
        let rivers = recipe.rivers.clone()?;
        let random = Random::new(recipe.seed).branch_text("rivers");
        let planner = Planner::new(random.branch(0), &rivers, recipe.roads.is_some());
        // The lattice is laid so that the origin, where people start, is on land.
        let lattice = |attempt| Lattice::new(random.branch(attempt), rivers.spacing, recipe.cell_size);
        let is_ashore = |lattice: &Lattice| {
            let (cell, within) = lattice.plain_point(I64Vec2::ZERO, DVec2::ZERO);
            let mut plan = Plan::BLANK;
            planner.plan(lattice.warped_point(cell, within).0, &mut plan);
            CORNER_NODES.iter().all(|&node| f64::from(plan.heights[node]) > 0.1 * rivers.rise)
        };
        Some(Self {
            cell_size: recipe.cell_size,
            sea_level: recipe.surface.sea_level?,
            lattice: (1..100).map(lattice).find(is_ashore).unwrap_or_else(|| lattice(1)),
            planner,
            roads: recipe.roads.clone(),
            rivers,
        })
    }

    #[cfg(test)]
    pub fn set_level(&mut self, level: fearless_simd::Level) {
        self.planner.level = level;
    }

    /// Each lane is answered from its own cell's plan, so its bits do not depend on its neighbours.
    #[cfg_attr(optimised, inline(always))]
    pub(super) fn survey<L: Layout>(&self, layout: &L, flow: bool, lands: &mut Each<Land<L::V>>) {
        let mut spots: Each<_> = [self.lattice.locate(layout, 0); _];
        for k in layout.vectors().skip(1) {
            spots[k] = self.lattice.locate(layout, k);
        }
        let (mut pending, mut plan): (Each<_>, _) = ([layout.constant(1.0); _], Plan::BLANK);
        for first in layout.vectors() {
            while let Some(cell) = pending[first].first_positive(spots[first].cell) {
                self.planner.plan(cell, &mut plan);
                for k in first..layout.vectors().end {
                    let inside = pending[k].where_equal(spots[k].cell, cell);
                    if inside.is_anywhere_positive() {
                        lands[k] = Land::select(inside, self.land(&plan, spots[k], flow), lands[k]);
                        pending[k] = pending[k] - inside;
                    }
                }
            }
        }
    }

    #[cfg_attr(optimised, inline(always))]
    pub(super) fn land<V: Real>(
        &self,
        plan: &Plan,
        LatticePoints { within: [u, v], .. }: LatticePoints<V>,
        flow: bool,
    ) -> Land<V> {
        let zero = u.value.constant(0.0);
        let spacing = self.rivers.spacing as f32;
        let point = [u.combined(v, [1.0, 0.5]), v.scaled(ROW)];
        let mut land = Land::far_from_all(zero);
        let mut nearness = Nearness::none(zero);
        land.floor = floor(plan, u.value, v.value);
        land.elevation = elevation(plan, u.value, v.value);

        let mut current = rivers::Current::still(zero);
        for node in set_bits(plan.rivers) {
            let reach = Reach::new(plan, node);
            let squared = nearness.add_edge(point, place_of(node), WAYS[reach.way], reach.start);
            reach.carve(plan, &self.rivers, point, squared, &mut land, flow.then_some(&mut current));
        }
        for node in set_bits(plan.lakes & CORNERS) {
            let [x, y] = place_of(node);
            let offset = [point[0].value - x, point[1].value - y];
            let radius = rivers::lake_radius(plan, node);
            let distance = (offset[0] * offset[0] + offset[1] * offset[1] + 1e-12).sqrt();
            let outside = (distance - radius).at_least(0.0) / distance;
            nearness.add([offset[0] * outside, offset[1] * outside], 0.6);
            let shore = (distance - rivers::lake_outline(plan.hashes[node], offset, radius) * radius) * spacing;
            current.calm(shore);
            land.shore = land.shore.min(shore);
        }
        if flow {
            land.flow = current.flow(land.floor);
        }
        // A channel ends a little way out to sea.
        land.shore = (land.shore + (-land.floor - 3.0).at_least(0.0) * 12.0).at_most(BANK_WIDTH);
        let uplands = Ramp::new(UPLANDS).fade_in(Dual::level(land.elevation)).value;
        let from_water = nearness.distance(point).value.at_least(0.0);
        land.swell = from_water * from_water / (from_water + SWELL[1]) * uplands * (SWELL[0] * spacing);

        let beside = [point[0].raised(-roads::OFFSET[0]), point[1].raised(-roads::OFFSET[1])];
        for (node, way) in plan.roads_touching(CORNERS) {
            let squared = nearness.add_edge(beside, place_of(node), WAYS[way], 0.0);
            roads::lay_edge(plan, node, way, beside, squared, &mut land.road);
        }
        for node in CORNER_NODES {
            roads::lay_junction(plan, node, beside, &mut land.road);
        }
        land.valley = nearness.distance(point).scaled(spacing);
        land
    }

    /// Bounds on the valley, the floor, the swell and the elevation of a [`Land`].
    pub(super) fn intervals(&self, straight: Interval) -> [Interval; 4] {
        let spacing = self.rivers.spacing;
        let (heights, step) = self.planner.bounds();
        let path = Lattice::interval(straight, spacing);
        let of_heights =
            |slope: f64, curvature: f64| path.through(heights, slope * step, curvature * step).rounded(heights[1]);
        let floor = of_heights(FLOOR_SLOPE, f64::INFINITY);
        let elevation = of_heights(3.0, 42.0);
        let distance =
            path.through([-f64::from(BLUNTING), REACH.into()], DISTANCE_SLOPE, DISTANCE_CURVATURE).rounded(1.0);
        let swell = distance
            .through([0.0, REACH.into()], 1.0, 2.0 / f64::from(SWELL[1]))
            .times(Ramp::new(UPLANDS).interval(elevation));
        [distance.scaled(spacing), floor, swell.scaled(f64::from(SWELL[0]) * spacing), elevation]
    }
}

/// A blend of the heights of the triangle's nodes. Along an edge it runs one way, from one height to the other.
#[cfg_attr(optimised, inline(always))]
fn floor<V: Real>(plan: &Plan, u: V, v: V) -> V {
    let (rest_u, rest_v) = (u.rsub(1.0), v.rsub(1.0));
    let mut shares = [rest_u - v, u.min(rest_v), v.min(rest_u), u - rest_v];
    let mut weights = [u; 4];
    // Near an edge the far node's share goes to the other two, so that the floor is level across a river.
    let spare = shares[0].abs().min(shares[1].min(shares[2])).at_most(LEVEL / 1.5) * 0.5;
    for corner in 0..4 {
        shares[corner] = shares[corner] + spare;
        weights[corner] = smoothstep((shares[corner] - LEVEL) * (1.0 / (1.0 - 2.0 * LEVEL)));
    }
    for node in set_bits(plan.lakes & CORNERS) {
        let lake = CORNER_NODES.iter().position(|&corner| corner == node).unwrap_or(0);
        let ashore = smoothstep(shares[lake].rsub(rivers::LAKE_LEVEL) * 2.5);
        for (corner, weight) in weights.iter_mut().enumerate() {
            *weight = if corner == lake { *weight } else { *weight * ashore };
        }
    }
    let total = (weights[0] + weights[1]) + (weights[2] + weights[3]);
    let mut floor = u.constant(0.0);
    for corner in 0..4 {
        // A lone weight becomes exactly 1, so a lake is level to the bit.
        floor = floor + weights[corner] / total * plan.heights[CORNER_NODES[corner]];
    }
    floor
}

#[cfg_attr(optimised, inline(always))]
fn elevation<V: Real>(plan: &Plan, u: V, v: V) -> V {
    let [a, b, c, d] = CORNER_NODES.map(|node| plan.heights[node]);
    let along_u = smoothstep(u);
    (along_u * (b - a) + a).mix(along_u * (d - c) + c, smoothstep(v))
}
