//! Rectangles of vertex heights.

use glam::I64Vec2;
use rayon::prelude::*;

use crate::source::GridSlice;
use crate::terrain::Terrain;

/// The fewest vertices in one rayon job: enough to hide the cost of handing it over.
const JOB: usize = 4096;

impl Terrain {
    /// Writes vertex heights row by row, `columns` to a row, starting at vertex `first`.
    ///
    /// A hole, or a vertex off the ground, is NaN.
    ///
    /// # Panics
    /// If `out` is not a whole number of rows.
    pub fn fill_grid(&self, first: I64Vec2, columns: usize, out: &mut [f32]) {
        assert_whole_rows(columns, out);
        self.fill_spaced(first, 1, columns, out);
    }

    /// [`fill_grid`](Self::fill_grid) on rayon's threads.
    ///
    /// # Panics
    /// If `out` is not a whole number of rows.
    pub fn par_fill_grid(&self, first: I64Vec2, columns: usize, out: &mut [f32]) {
        assert_whole_rows(columns, out);
        if out.is_empty() {
            return;
        }
        // Tall bands share the most work down their columns, but every thread needs some.
        let rows = (out.len() / columns).div_ceil(rayon::current_num_threads()).min(64).max(JOB.div_ceil(columns));
        out.par_chunks_mut(rows * columns).enumerate().for_each(|(band, out)| {
            self.fill_spaced(first.saturating_add(I64Vec2::new(0, (band * rows) as i64)), 1, columns, out);
        });
    }

    /// Like [`fill_grid`](Self::fill_grid), for vertices that are `step` cells apart.
    pub(crate) fn fill_spaced(&self, first: I64Vec2, step: i64, columns: usize, out: &mut [f32]) {
        self.source.fill_anywhere(GridSlice::new(first, step, columns, out));
    }
}

fn assert_whole_rows(columns: usize, out: &[f32]) {
    assert!(out.len().is_multiple_of(columns), "{} heights are not whole rows of {columns}", out.len());
}
