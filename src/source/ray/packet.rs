//! Eight rays that walk their tiles side by side, one to a SIMD lane.
//!
//! It only proves how far each stays above the ground, so `f32` is enough, with a margin for its rounding. A cell is
//! bounded by the plane through three of its corners, raised to clear the fourth.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};
use glam::{DVec2, I64Vec2};

use super::{MARGIN, Span, Track};
use crate::source::slab::Slab;
use crate::source::slab_tree::{TILE_SHIFT, TILE_SIDE, TileHeights};

pub const LANES: usize = 8;
/// Of a tile, in cells.
pub const SIDE: f64 = (1 << TILE_SHIFT) as f64;
/// Cells by which a lane may misplace its ray, with room to spare. Each passage is tested that much too far, so that the
/// exact walk starts inside the next cell.
const DRIFT: f32 = 1e-4;
/// The relative error of a height in a lane.
const ROUNDING: f64 = 2e-6;
/// It stands for infinity, and keeps NaN out of the distances.
const FAR: f32 = 1e30;

pub struct Tile {
    pub slab: Slab,
    /// A lane that is this many metres above a cell's plane is clear of the ground.
    margin: f32,
    heights: TileHeights,
}

impl Tile {
    pub fn new(heights: TileHeights) -> Self {
        let slab = Slab::around(&heights);
        let [low, high] = slab.range(I64Vec2::splat(-SIDE as i64 / 2), I64Vec2::splat(SIDE as i64 / 2));
        let margin = MARGIN + ROUNDING * low.abs().max(high.abs()) + 4.0 * f64::from(DRIFT) * slab.steepest_rise();
        Self { slab, margin: margin as f32, heights }
    }

    #[inline(always)]
    pub fn corners(&self, cell: I64Vec2) -> [f32; 4] {
        let within = cell & ((1 << TILE_SHIFT) - 1);
        self.corners_at(within.y as usize * TILE_SIDE + within.x as usize)
    }

    #[inline(always)]
    fn corners_at(&self, place: usize) -> [f32; 4] {
        let heights = &self.heights.as_flattened()[place.min(TILE_SIDE * (TILE_SIDE - 1) - 2)..];
        [heights[0], heights[1], heights[TILE_SIDE], heights[TILE_SIDE + 1]]
    }
}

/// A ray's way through one tile's slab.
pub struct Leg<'a> {
    pub number: usize,
    pub track: &'a Track<'a>,
    pub tile: &'a Tile,
    /// Cells from the tile's centre to the ray's origin.
    pub origin: DVec2,
    pub inside: Span,
    /// What is left of the ray after the tile.
    pub rest: Span,
}

/// The rays along x or along z. Places are in cells from their tiles' first vertices.
struct Axis<S: Simd> {
    start: f32x8<S>,
    velocity: f32x8<S>,
    /// Metres to a cell, and the step to the next cell. Both are negative for a ray that runs backwards.
    pace: f32x8<S>,
    step: f32x8<S>,
    /// From a cell's first side to the one that the ray leaves by, and the last cell of the tile that it meets.
    far_side: f32x8<S>,
    last: f32x8<S>,
    cell: f32x8<S>,
}

impl<S: Simd> Axis<S> {
    #[cfg_attr(optimised, inline(always))]
    fn new(start: f32x8<S>, velocity: f32x8<S>) -> Self {
        let one = f32x8::splat(start.simd, 1.0);
        let step = one.copysign(velocity);
        let far_side = step.max(0.0);
        let pace = (one / velocity).max(-FAR).min(FAR);
        let highest = SIDE as f32 - 1.0;
        Self {
            start,
            velocity,
            pace,
            step,
            far_side,
            last: far_side * highest,
            cell: start.floor().max(0.0).min(highest),
        }
    }

    /// The metres at which it leaves its cell. Rounding must not take it out of the tile.
    #[cfg_attr(optimised, inline(always))]
    fn exit(&self) -> f32x8<S> {
        self.cell
            .simd_eq(self.last)
            .select(f32x8::splat(self.cell.simd, FAR), (self.cell + self.far_side - self.start) * self.pace)
    }
}

/// For each of up to [`LANES`] legs, the metres from its start for which it is above the ground.
#[cfg_attr(optimised, inline(always))]
pub fn clear_metres<S: Simd>(simd: S, legs: &[Leg<'_>]) -> [f32; LANES] {
    let mut tiles = [legs[0].tile; LANES];
    let mut numbers = [[0.0; LANES]; 7];
    for lane in 0..LANES {
        let Leg { track, tile, origin, inside, .. } = legs[lane.min(legs.len() - 1)];
        let velocity = track.velocity();
        let start = origin + SIDE / 2.0 + velocity * inside.from;
        let height = track.height(inside.from) - f64::from(tile.margin);
        let own = [start.x, start.y, velocity.x, velocity.y, height, track.climb, inside.to - inside.from];
        numbers.iter_mut().zip(own).for_each(|(lanes, number)| lanes[lane] = number as f32);
        tiles[lane] = tile;
    }
    let zero = f32x8::splat(simd, 0.0);
    let mut vectors = [zero; 7];
    vectors.iter_mut().zip(numbers).for_each(|(vector, lanes)| *vector = f32x8::load_array(simd, lanes));
    let [start_x, start_z, velocity_x, velocity_z, height, climb, length] = vectors;
    let (mut x, mut z) = (Axis::new(start_x, velocity_x), Axis::new(start_z, velocity_z));
    let overshoot = x.pace.abs().min(z.pace.abs()).min(length) * DRIFT;

    let mut from = zero;
    let mut clear = zero;
    let mut is_walking = zero.simd_eq(zero);
    while is_walking.any_true() {
        let places = i32x8::truncate_from(z.cell * TILE_SIDE as f32 + x.cell);
        let mut corners = [[0.0; LANES]; 4];
        for lane in 0..LANES {
            let own = tiles[lane].corners_at(places[lane] as usize);
            corners.iter_mut().zip(own).for_each(|(lanes, corner)| lanes[lane] = corner);
        }
        let first = f32x8::load_array(simd, corners[0]);
        let rise_x = f32x8::load_array(simd, corners[1]) - first;
        let rise_z = f32x8::load_array(simd, corners[2]) - first;
        let fold = f32x8::load_array(simd, corners[3]) - first - rise_x - rise_z;
        // A hole makes it NaN, which is not clear.
        let raised = (fold + fold.abs()) * 0.5;
        let gap = height - first - raised - rise_x * (x.start - x.cell) - rise_z * (z.start - z.cell);
        let closing = rise_x * x.velocity + rise_z * z.velocity - climb;

        let (exit_x, exit_z) = (x.exit(), z.exit());
        let to = exit_x.min(exit_z).min(length);
        is_walking &= gap.simd_gt(closing * from) & gap.simd_gt(closing * (to + overshoot));
        clear = is_walking.select(to + overshoot, clear);
        is_walking &= to.simd_lt(length);
        let along_z = exit_z.simd_lt(exit_x);
        x.cell += (is_walking & !along_z).select(x.step, zero);
        z.cell += (is_walking & along_z).select(z.step, zero);
        from = to;
    }
    *clear
}
