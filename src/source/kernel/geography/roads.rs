//! The line of a road: bends along an edge of the lattice, and arcs from edge to edge at a node.
//!
//! ```text
//!      ╲                   ╲   ╱                 ╭──╮
//!       ╲                   ╲─╱                  │  │
//!        │  a bend           V   a junction       ╲╱   a loop, at the sea or a lake
//!        │                   │                    │
//! ```

use super::lattice::ROW;
use super::plan::{Plan, WAYS, chance, in_frame, place_of};
use crate::source::kernel::dual::Dual;
use crate::source::kernel::lanes::{Real, select};

/// Metres from the middle of a road within which it shapes the ground.
pub const VERGE_WIDTH: f32 = 32.0;

// Lengths are in edges.
/// Roads are this (x, y) from the lattice, halfway between two of its ways. So they run beside rivers, and
/// cross them at 60°.
pub const OFFSET: [f32; 2] = [0.1 * ROW, 0.05];
/// Turns take this much of each end of an edge. A loop starts nearer to its node, and so keeps clear of rivers.
pub const TRIM: f32 = 0.03;
pub const LOOP_TRIM: f32 = 0.0115;
/// Each wave's least number of periods, and its amplitude.
const BENDS: [[f32; 2]; 2] = [[3.7, 0.009], [7.2, 0.0015]];
/// Bends fade out over this much of each end.
const CALM: f32 = 0.17;
/// No edge's road is felt further than this from it, and no node's further than this from it.
const EDGE_REACH: f32 = 0.045;
const NODE_REACH: f32 = 0.08;
/// In metres.
const NO_MIDDLE: f32 = 0.5;

/// A sixth of a circle that joins two edges, or the other five sixths.
pub struct Arc {
    pub centre: [f32; 2],
    /// From the centre to the node.
    pub way: [f32; 2],
    pub radius: f32,
    pub is_loop: bool,
    /// Whether it is one of three.
    pub forks: bool,
}

/// How far to the left of its edge a road runs.
#[cfg_attr(optimised, inline(always))]
pub fn course<V: Real>(plan: &Plan, node: usize, way: usize, along: Dual<V>) -> Dual<V> {
    let hash = plan.hashes[node % 64].rotate_left(way as u32 + 1);
    let mut bends = Dual::level(along.value.constant(0.0));
    for (key, [periods, amplitude]) in (0..).zip(BENDS) {
        let wave = along.scaled(periods * (1.0 + 0.4 * chance(hash, 2 * key))).raised(chance(hash, 2 * key + 1)).wave();
        bends = bends.plus(wave.scaled(amplitude));
    }
    let gone = along.raised(-TRIM);
    let left_to_go = along.scaled(-1.0).raised(1.0 - TRIM);
    bends.times(gone.scaled(1.0 / CALM).smoothstep().times(left_to_go.scaled(1.0 / CALM).smoothstep()))
}

/// The way of a corner's road, if it has only one. That runs straight on to its loop.
#[inline(always)]
pub fn dead_end(plan: &Plan, node: usize) -> Option<usize> {
    let mut ways = plan.roads_from(node).into_iter().filter_map(|(way, is_there)| is_there.then_some(way));
    ways.next().filter(|_| ways.next().is_none())
}

/// The arcs at a corner of the plan's cell.
#[inline(always)]
pub fn arcs(plan: &Plan, node: usize) -> impl Iterator<Item = Arc> {
    let roads = plan.roads_from(node);
    let [x, y] = place_of(node);
    let count = roads.iter().filter(|(_, is_there)| *is_there).count();
    let span = 2.0 * if count == 1 { LOOP_TRIM } else { TRIM };
    // Each arc lies opposite a way, and joins the other two.
    roads.into_iter().filter(move |&(_, is_there)| count % 2 == 1 || (count == 2 && !is_there)).map(
        move |(way, is_there)| {
            let way = WAYS[way];
            Arc {
                centre: [x - span * way[0], y - span * way[1]],
                way,
                radius: span * ROW,
                is_loop: count == 1 && is_there,
                forks: count != 2,
            }
        },
    )
}

/// Brings `nearest` in to the road along an edge. `squared` is the square of the distance to that.
#[cfg_attr(optimised, inline(always))]
pub fn lay_edge<V: Real>(plan: &Plan, node: usize, way: usize, point: [Dual<V>; 2], squared: V, nearest: &mut V) {
    let near = squared.rsub(EDGE_REACH * EDGE_REACH);
    if near.is_anywhere_positive() {
        let [along, left] = in_frame(point, place_of(node), WAYS[way]);
        let past = along.value - along.value.within(TRIM, 1.0 - TRIM);
        lay(in_metres(left.plus(course(plan, node, way, along).scaled(-1.0)), past), near, nearest);
    }
}

/// The same for the arcs at a corner.
#[cfg_attr(optimised, inline(always))]
pub fn lay_junction<V: Real>(plan: &Plan, node: usize, point: [Dual<V>; 2], nearest: &mut V) {
    let [x, y] = in_frame(point, place_of(node), WAYS[0]);
    let near = (x.value * x.value + y.value * y.value).rsub(NODE_REACH * NODE_REACH);
    if near.is_anywhere_positive() {
        if let Some(way) = dead_end(plan, node) {
            let [along, left] = in_frame(point, place_of(node), WAYS[way]);
            lay(in_metres(left, along.value - along.value.within(LOOP_TRIM, TRIM)), near, nearest);
        }
        for arc in arcs(plan, node) {
            let [ahead, left] = in_frame(point, arc.centre, arc.way);
            let squared = ahead.times(ahead).plus(left.times(left));
            let radius = (squared.value + 1e-12).sqrt();
            let outside = left.value.abs() * ROW - ahead.value * 0.5;
            let past = if arc.is_loop { -outside } else { outside }.at_least(0.0);
            let aside = squared.through(radius - arc.radius, radius.constant(0.5) / radius);
            // Three arcs cannot agree on their sides, so they have neither a side nor a middle.
            let metres = in_metres(aside, past);
            lay(if arc.forks { metres.abs().at_least(NO_MIDDLE) } else { metres }, near, nearest);
        }
    }
}

/// The signed distance of a point that is `aside` from a piece's line and `past` its ends.
#[cfg_attr(optimised, inline(always))]
fn in_metres<V: Real>(aside: Dual<V>, past: V) -> V {
    // The warp stretches the lattice, and the slope tells by how much.
    let metres = (aside.value * aside.value + past * past).sqrt() / (aside.steepness() + 1e-12);
    select(aside.value, metres, -metres)
}

/// Keeps the nearer, in the lanes that are `near` the piece.
#[cfg_attr(optimised, inline(always))]
fn lay<V: Real>(metres: V, near: V, nearest: &mut V) {
    *nearest = select((nearest.abs() - metres.abs()).min(near), metres, *nearest);
}
