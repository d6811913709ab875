//! The ground between the finest channels: the least, over those nearby, of a channel's height plus a slope times the
//! distance. Spurs and ridges appear where two meet.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16};
use glam::{IVec2, Vec2};

use super::channels::{Channels, FINEST, SIDE, Window, step_of};
use crate::source::kernel::Base;
use crate::source::kernel::lanes::Real;

// Lengths are in metres.
const CELL: f32 = (1 << FINEST) as f32;
/// The half width of a channel's rounded bed.
const BED: f32 = 14.0;
/// A link counts out to this far from its cell's middle, so the nearest 4 × 4 hold all that do.
const REACH: f32 = 2.0 * CELL;
/// No place that it counts at is further from it.
const FURTHEST: f32 = REACH + 0.71 * CELL;

/// The links of a window, each from its node to the next.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub struct Hillslopes {
    /// From the middle of its cell.
    x: Window,
    z: Window,
    height: Window,
    run_x: Window,
    run_z: Window,
    rise: Window,
    /// Of the ground on each side.
    slope: Window,
    /// Of the land around it.
    tilt_x: Window,
    tilt_z: Window,
}

impl Hillslopes {
    pub fn set(&mut self, channels: &Channels) {
        for row in 1..SIDE - 1 {
            for column in 1..SIDE - 1 {
                let step = step_of(channels.way[row][column]);
                let [next_column, next_row] =
                    [column as i32 + step.x, row as i32 + step.y].map(|line| line as usize % SIDE);
                let run = |places: &Window, step: i32| {
                    (places[next_row][next_column] + step as f32 - places[row][column]) * CELL
                };
                let heights = &channels.height;
                self.x[row][column] = (channels.x[row][column] - 0.5) * CELL;
                self.z[row][column] = (channels.z[row][column] - 0.5) * CELL;
                self.run_x[row][column] = run(&channels.x, step.x);
                self.run_z[row][column] = run(&channels.z, step.y);
                self.rise[row][column] = heights[next_row][next_column] - heights[row][column];
                self.tilt_x[row][column] = (heights[row][column + 1] - heights[row][column - 1]) * (0.6 * 0.5 / CELL);
                self.tilt_z[row][column] = (heights[row + 1][column] - heights[row - 1][column]) * (0.6 * 0.5 / CELL);
                self.slope[row][column] =
                    0.003 + 0.3 * channels.uplift[row][column] * channels.uplift[row][column].min(1.0);
            }
        }
        self.height = channels.height;
    }

    /// Heights that the ground of the window's inner cells is within.
    pub fn range(&self) -> [f32; 2] {
        let mut range = [f32::MAX, f32::MIN];
        for row in 1..SIDE - 1 {
            for column in 1..SIDE - 1 {
                let (height, slope) = (self.height[row][column], self.slope[row][column]);
                let tilt = self.tilt_x[row][column].abs() + self.tilt_z[row][column].abs();
                range = [range[0].min(height - tilt * FURTHEST), range[1].max(height + (slope + tilt) * FURTHEST)];
            }
        }
        range
    }

    /// The ground at `offset` from the middle of the window's cell `cell`, up to a cell east and south of that.
    #[cfg_attr(optimised, inline(always))]
    pub fn ground<S: Simd>(&self, simd: S, cell: IVec2, offset: Vec2) -> Base {
        let first = (cell.x as usize - 1, cell.y as usize - 1);
        let east = f32x16::from_fn(simd, |lane| (1.0 - (lane % 4) as f32) * CELL) + offset.x;
        let south = f32x16::from_fn(simd, |lane| (1.0 - (lane / 4) as f32) * CELL) + offset.y;
        let (x, z) = (east - square(simd, &self.x, first), south - square(simd, &self.z, first));
        let (run_x, run_z) = (square(simd, &self.run_x, first), square(simd, &self.run_z, first));
        let (rise, slope) = (square(simd, &self.rise, first), square(simd, &self.slope, first));
        let per_run = x.constant(1.0) / (run_x * run_x + run_z * run_z + 1.0);
        let share = ((x * run_x + z * run_z) * per_run).within(0.0, 1.0);
        let (x, z) = (x - run_x * share, z - run_z * share);
        let distance = Real::sqrt(x * x + z * z + BED * BED);
        let (tilt_x, tilt_z) = (square(simd, &self.tilt_x, first), square(simd, &self.tilt_z, first));
        let heights =
            square(simd, &self.height, first) + rise * share + tilt_x * x + tilt_z * z + (distance - BED) * slope;

        // The nearest links count most, and then the lowest of those, which sharpens the ridges of steep land.
        let window = ((east * east + south * south) * (1.0 / (REACH * REACH))).rsub(1.0).at_least(0.0);
        let nearness = window / (distance * distance + 900.0);
        let weights = nearness * nearness;
        let mean = sum(weights * heights) / sum(weights);
        let lowness = (heights.rsub(mean) * (1.0 / 30.0) + 1.0).within(0.05, 2.0);
        let weights = weights * (lowness * lowness) * (lowness * lowness);
        let (outwards, per_weight) = (slope / distance, 1.0 / sum(weights));
        Base {
            height: mean + sum(weights * (heights - mean)) * per_weight,
            slopes: [
                sum(weights * (outwards * x + tilt_x * 1.6)) * per_weight,
                sum(weights * (outwards * z + tilt_z * 1.6)) * per_weight,
            ],
        }
    }
}

/// 4 × 4 cells, row by row.
#[cfg_attr(optimised, inline(always))]
fn square<S: Simd>(simd: S, window: &Window, (column, row): (usize, usize)) -> f32x16<S> {
    let (column, row) = (column.min(SIDE - 4), row.min(SIDE - 4));
    let north = f32x4::from_slice(simd, &window[row][column..column + 4])
        .combine(f32x4::from_slice(simd, &window[row + 1][column..column + 4]));
    let south = f32x4::from_slice(simd, &window[row + 2][column..column + 4])
        .combine(f32x4::from_slice(simd, &window[row + 3][column..column + 4]));
    north.combine(south)
}

/// In one order on every processor.
#[cfg_attr(optimised, inline(always))]
fn sum<S: Simd>(values: f32x16<S>) -> f32 {
    let (low, high) = values.split();
    let (low, high) = (low + high).split();
    let four = low + high;
    (four[0] + four[2]) + (four[1] + four[3])
}
