//! The kernel for one cell.

use fearless_simd::{Simd, dispatch, f32x4};
use glam::{DVec2, I64Vec2};

use super::corners::Corners;
use super::dual::Dual;
use super::layout::Each;
use super::program::Program;
use super::{Base, Kernel, in_lanes, plain_heights};
use crate::grid::Grid;
use crate::grid::lanes::PairedSpot;

impl Kernel {
    /// The height at a point, or NaN off the ground and on its far border.
    ///
    /// All of it runs at the kernel's SIMD level: baseline x86-64 has not even a `floor`.
    #[inline(never)]
    pub fn height(&self, grid: &Grid, x: f64, z: f64) -> f64 {
        dispatch!(self.level, simd => {
            let Some(spot) = PairedSpot::locate(simd, grid, DVec2::new(x, z)) else { return f64::NAN };
            spot.interpolate(self.corners_in(simd, spot.cell, Some(spot.half.unused_corner())))
        })
    }

    /// The heights of a cell's corners. That of the `unused` corner means nothing.
    ///
    /// Out of line: inlined, the baseline copy of the kernel makes every query spill its registers.
    #[inline(never)]
    pub fn corners(&self, cell: I64Vec2, unused: Option<usize>) -> [f32; 4] {
        dispatch!(self.level, simd => *self.corners_in(simd, cell, unused))
    }

    /// The same for a fine tier that is not plain.
    #[cfg_attr(optimised, inline(always))]
    pub fn corners_on<S: Simd>(&self, simd: S, bases: &[Base; 4], cell: I64Vec2, unused: Option<usize>) -> f32x4<S> {
        layered_corners(simd, &self.program, cell.x, cell.y, unused, Some(&[in_lanes(simd, 4, |lane| bases[lane]); _]))
    }

    /// The same, unless it does more than add noise.
    #[cfg_attr(optimised, inline(always))]
    pub fn plain_corners<S: Simd>(&self, simd: S, cell: I64Vec2) -> Option<f32x4<S>> {
        Some(plain_heights(&Corners { simd, cell, unused: None }, self.plain.as_ref()?)[0])
    }

    #[cfg_attr(optimised, inline(always))]
    fn corners_in<S: Simd>(&self, simd: S, cell: I64Vec2, unused: Option<usize>) -> f32x4<S> {
        match self.plain_corners(simd, cell) {
            Some(heights) => heights,
            None => layered_corners(simd, &self.program, cell.x, cell.y, unused, None),
        }
    }
}

#[inline(never)]
fn layered_corners<S: Simd>(
    simd: S,
    program: &Program,
    i: i64,
    j: i64,
    unused: Option<usize>,
    base: Option<&Each<Dual<f32x4<S>>>>,
) -> f32x4<S> {
    simd.vectorize(
        #[inline(always)]
        || program.heights(&Corners { simd, cell: I64Vec2::new(i, j), unused }, base, None)[0],
    )
}
