//! Rectangles of a world that is nothing but a course. Each tile is drawn once, however thin its part is.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use glam::I64Vec2;

use super::Tiling;
use crate::grid::cells_between;
use crate::source::GridSlice;

/// A vector holds two rows of this many vertices.
const COLUMNS: usize = 8;

impl Tiling {
    /// The grid's step is 1.
    pub fn fill(&self, level: Level, mut grid: GridSlice<'_>) {
        let last = grid.vertex(grid.columns - 1, grid.rows() - 1);
        dispatch!(level, simd => {
            for index in cells_between(self.index_of(grid.first), self.index_of(last)) {
                self.fill_tile(simd, index, last, &mut grid);
            }
        });
    }

    /// Fills the part of the grid that is in one tile.
    #[cfg_attr(optimised, inline(always))]
    fn fill_tile<S: Simd>(&self, simd: S, index: I64Vec2, last: I64Vec2, grid: &mut GridSlice<'_>) {
        let tile = self.tile(index);
        let first = grid.first.max(tile.middle - self.half);
        let size = (last.min(tile.middle + self.half - 1) - first + 1).as_usizevec2();
        let skipped = (first - grid.first).as_usizevec2();
        let stride = grid.stride;
        let out = &mut grid.out[skipped.y * stride + skipped.x..];
        let start = (first - tile.middle).as_vec2();
        let x = f32x16::from_fn(simd, |lane| (lane % COLUMNS) as f32) + start.x;
        let z = f32x16::from_fn(simd, |lane| (lane / COLUMNS) as f32) + start.y;
        for row in (0..size.y).step_by(2) {
            for column in (0..size.x).step_by(COLUMNS) {
                // Adding 0 turns -0 into 0, as the sum of a recipe's layers does.
                let heights = self.height(&tile.shape, [x + column as f32, z + row as f32]) + 0.0;
                for (row, heights) in (row..size.y).zip(heights.as_slice().as_chunks::<COLUMNS>().0) {
                    let out = &mut out[row * stride..][column..size.x];
                    match out.first_chunk_mut() {
                        Some(whole) => *whole = *heights,
                        None => out.copy_from_slice(&heights[..out.len()]),
                    }
                }
            }
        }
    }
}
