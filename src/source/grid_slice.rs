//! A rectangle of vertices to be filled with heights.

use glam::I64Vec2;

use crate::grid::{Cells, Grid};

/// A rectangle of vertices `step` cells apart, and the buffer for their heights.
pub(crate) struct GridSlice<'a> {
    pub first: I64Vec2,
    pub step: i64,
    pub columns: usize,
    /// The distance between rows in `out`. The last row need not be padded to it.
    pub stride: usize,
    pub out: &'a mut [f32],
}

impl<'a> GridSlice<'a> {
    pub fn new(first: I64Vec2, step: i64, columns: usize, out: &'a mut [f32]) -> Self {
        Self { first, step, columns, stride: columns, out }
    }

    pub fn rows(&self) -> usize {
        self.out.len().div_ceil(self.stride)
    }

    #[inline]
    pub fn vertex(&self, column: usize, row: usize) -> I64Vec2 {
        self.first + I64Vec2::new(column as i64, row as i64) * self.step
    }

    /// The part that is on the ground, if any is. The rest is set to NaN.
    pub fn clipped(self, grid: &Grid) -> Option<Self> {
        if self.out.is_empty() {
            return None;
        }
        let &Self { first, step, columns, stride, .. } = &self;
        let rows = self.rows();
        if grid.has_vertex(first) && grid.has_vertex(self.vertex(columns - 1, rows - 1)) {
            return Some(self);
        }
        let on_ground = |axis: usize, count: usize| {
            let samples_before = |vertex: i64| {
                let ahead = vertex.saturating_sub(first[axis]).max(0) as u64;
                ahead.div_ceil(step as u64).min(count as u64) as usize
            };
            samples_before(grid.first_vertex[axis])..samples_before(grid.last_vertex[axis] + 1)
        };
        let (across, down) = (on_ground(0, columns), on_ground(1, rows));
        self.out.chunks_mut(stride).for_each(|row| row[..columns].fill(f32::NAN));
        if across.is_empty() || down.is_empty() {
            return None;
        }
        let first = self.vertex(across.start, down.start);
        let out = &mut self.out[down.start * stride + across.start..(down.end - 1) * stride + across.end];
        Some(Self { first, step, columns: across.len(), stride, out })
    }

    /// Passes on its part in each square of 2 to this power cells.
    pub fn by_squares(self, shift: u32, visit: &mut dyn FnMut(GridSlice<'_>)) {
        let Self { first, step, columns, stride, .. } = self;
        let runs = |first: i64, count: usize| {
            let end = move |start: usize| {
                let vertex = first + start as i64 * step;
                (start + (((vertex | ((1 << shift) - 1)) - vertex) / step) as usize + 1).min(count)
            };
            std::iter::successors(Some(0..end(0)), move |run| (run.end < count).then(|| run.end..end(run.end)))
        };
        for rows in runs(first.y, self.rows()) {
            for run in runs(first.x, columns) {
                let first = self.vertex(run.start, rows.start);
                let out = &mut self.out[rows.start * stride + run.start..(rows.end - 1) * stride + run.end];
                visit(GridSlice { first, step, columns: run.len(), stride, out });
            }
        }
    }

    /// Fills it in batches of 8 × 8, for a source whose neighbouring vertices share their work.
    pub fn fill_in_squares(self, heights: &mut dyn FnMut(&[I64Vec2], &mut [f32])) {
        let all = Cells { first: I64Vec2::ZERO, last: I64Vec2::new(self.columns as i64, self.rows() as i64) - 1 };
        for square in all.parts(3) {
            let [first, last] = [square.first, square.last].map(|at| at.y as usize * self.stride + at.x as usize);
            let (columns, out) = (square.size().x as usize, &mut self.out[first..=last]);
            let first = self.first + square.first * self.step;
            GridSlice { first, step: self.step, columns, stride: self.stride, out }.fill_past([0, 0], heights);
        }
    }

    /// Fills all but the first `done` columns of the first `done` rows, in batches that run on from
    /// row to row, so that no SIMD lane is idle.
    pub fn fill_past(self, done: [usize; 2], heights: &mut dyn FnMut(&[I64Vec2], &mut [f32])) {
        const BATCH: usize = 64;
        let mut vertices = [I64Vec2::ZERO; BATCH];
        let mut places = [0; BATCH];
        let mut batch = [0.0; BATCH];
        let mut count = 0;
        let rows = self.rows();
        for row in 0..rows {
            for column in if row < done[1] { done[0] } else { 0 }..self.columns {
                vertices[count] = self.vertex(column, row);
                places[count] = row * self.stride + column;
                count += 1;
                if count == BATCH {
                    heights(&vertices, &mut batch);
                    places.iter().zip(&batch).for_each(|(&place, &height)| self.out[place] = height);
                    count = 0;
                }
            }
        }
        if count > 0 {
            heights(&vertices[..count], &mut batch[..count]);
            places[..count].iter().zip(&batch).for_each(|(&place, &height)| self.out[place] = height);
        }
    }
}
