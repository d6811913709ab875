//! The kernel for many vertices.

use fearless_simd::{Simd, dispatch};
use glam::{DVec2, I64Vec2};

use super::batch::{Batch, MAX_LANES};
use super::dual::Dual;
use super::geography::Place;
use super::layout::{Each, Layout, VECTORS};
use super::octave::Octave;
use super::{Base, Kernel, Tiling, in_lanes, plain_heights, rotated, separable};
use crate::grid::Grid;
use crate::source::GridSlice;

/// Grids are filled in tiles this many vertices wide, which keeps a batch's vertices close together.
const TILE_COLUMNS: usize = 8;

impl Kernel {
    /// The heights of any vertices.
    pub fn vertices(&self, vertices: &[I64Vec2], out: &mut [f32]) {
        dispatch!(self.level, simd => {
            let mut batch = Batch::empty(simd);
            for (vertices, out) in vertices.chunks(lanes(simd)).zip(out.chunks_mut(lanes(simd))) {
                batch.load(vertices);
                evaluate(simd, self, &batch, None, None, out);
            }
        });
    }

    /// The same for a fine tier, with a base for each.
    pub fn vertices_on(&self, bases: &[Base], vertices: &[I64Vec2], out: &mut [f32]) {
        if self.is_plain() {
            self.vertices(vertices, out);
            return out.iter_mut().zip(bases).for_each(|(out, base)| *out += base.height);
        }
        dispatch!(self.level, simd => {
            let mut batch = Batch::empty(simd);
            let batches = vertices.chunks(lanes(simd)).zip(out.chunks_mut(lanes(simd)));
            for ((vertices, out), bases) in batches.zip(bases.chunks(lanes(simd))) {
                batch.load(vertices);
                let mut base = batch.level(0.0);
                for (vector, bases) in base.iter_mut().zip(bases[..vertices.len()].chunks(lanes(simd) / VECTORS)) {
                    *vector = in_lanes(simd, bases.len(), |lane| bases[lane]);
                }
                evaluate(simd, self, &batch, Some(&base), None, out);
            }
        });
    }

    /// The smooth function under the ground's vertices, at sixteen points that are `step` cells
    /// apart. The first is `start` cells from the vertex `base`.
    pub fn along_line(&self, base: I64Vec2, start: DVec2, step: DVec2) -> [f32; 16] {
        let mut heights = [0.0; 16];
        dispatch!(self.level, simd => evaluate(simd, self, &Batch::line(simd, base, start, step), None, None, &mut heights));
        heights
    }

    /// Writes the heights at some points, as [`Kernel::height`] gives them, if it has a way that
    /// beats asking for their vertices.
    pub fn try_heights(&self, grid: &Grid, points: &[DVec2], out: &mut [f64]) -> bool {
        if let Some(tiling) = self.lone_course() {
            tiling.heights(self.level, grid, points, out);
            return true;
        }
        // Below this, the vertices fit in fewer vectors.
        let octaves = self.separable().filter(|_| points.len() > 10);
        octaves.map(|octaves| separable::heights(self.level, octaves, grid, points, out)).is_some()
    }

    pub fn fill(&self, mut grid: GridSlice<'_>) {
        if let Some(tiling) = self.lone_course().filter(|_| grid.step == 1) {
            return tiling.fill(self.level, grid);
        }
        // Setting up the shared terms pays only on a grid of some size.
        if let Some(octaves) = self.separable().filter(|_| grid.out.len() > 64) {
            return separable::fill(self.level, octaves, grid);
        }
        let done = match &self.plain {
            Some(octaves) => rotated::fill_tiles(self.level, &octaves.list, &mut grid),
            None => dispatch!(self.level, simd => self.fill_tiles(simd, &mut grid)),
        };
        grid.fill_past(done, &mut |vertices, out| self.vertices(vertices, out));
    }

    /// Returns the columns and rows that whole tiles cover.
    #[cfg_attr(optimised, inline(always))]
    fn fill_tiles<S: Simd>(&self, simd: S, grid: &mut GridSlice<'_>) -> [usize; 2] {
        let tile_rows = lanes(simd) / TILE_COLUMNS;
        let (columns, rows) = (grid.columns / TILE_COLUMNS * TILE_COLUMNS, grid.rows() / tile_rows * tile_rows);
        if columns == 0 || rows == 0 {
            return [0, 0];
        }
        let first: [_; MAX_LANES] = std::array::from_fn(|lane| grid.vertex(lane % TILE_COLUMNS, lane / TILE_COLUMNS));
        let mut tile = Batch::empty(simd);
        let mut heights = [0.0; MAX_LANES];
        tile.load(&first[..lanes(simd)]);
        for row in (0..rows).step_by(tile_rows) {
            for column in (0..columns).step_by(TILE_COLUMNS) {
                tile.base = grid.vertex(column, row);
                evaluate(simd, self, &tile, None, None, &mut heights[..lanes(simd)]);
                for (row, heights) in (row..row + tile_rows).zip(heights.as_chunks::<TILE_COLUMNS>().0) {
                    grid.out[row * grid.stride + column..][..TILE_COLUMNS].copy_from_slice(heights);
                }
            }
        }
        [columns, rows]
    }

    /// The tiling of a recipe that is nothing but a course.
    fn lone_course(&self) -> Option<&Tiling> {
        self.tiling().filter(|_| self.program.steps.len() == 1 && self.program.geography.is_none())
    }

    fn separable(&self) -> Option<&[Octave]> {
        let unrotated = self.plain.as_ref().filter(|octaves| octaves.groups.iter().all(|group| group.b.is_none()));
        unrotated.map(|octaves| &octaves.list[..])
    }
}

fn lanes<S: Simd>(_: S) -> usize {
    Batch::<S>::LANES
}

/// Out of line, so that its callers share one copy of the layers.
#[inline(never)]
pub(super) fn evaluate<S: Simd>(
    simd: S,
    kernel: &Kernel,
    batch: &Batch<S>,
    base: Option<&Each<Dual<S::f32s>>>,
    place: Option<&Place<S::f32s>>,
    out: &mut [f32],
) {
    simd.vectorize(
        #[inline(always)]
        || {
            let heights = match &kernel.plain {
                Some(octaves) => plain_heights(batch, octaves),
                None => kernel.program.heights(batch, base, place),
            };
            batch.store(&heights, out);
        },
    );
}
