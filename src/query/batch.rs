//! Many heights at once.

use glam::{DVec2, I64Vec2};
use rayon::prelude::*;

use crate::grid::{CORNERS, Half, Spot, TriangleId};
use crate::source::{GridSlice, solid};
use crate::terrain::Terrain;

/// Points that are located, regenerated and interpolated together.
const RUN: usize = 256;
/// Points or vertices in one rayon job: enough to hide the cost of handing it over.
const JOB: usize = 4096;

impl Terrain {
    /// Writes the [`height`](Self::height) of each (x, z) point, or NaN where there is none.
    ///
    /// It runs on the calling thread. Neighbours in the slice that are close on the ground, as in
    /// a scan, share their vertices.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn heights(&self, points: &[DVec2], out: &mut [f64]) {
        assert_eq!(points.len(), out.len(), "`points` and `out` differ in length");
        for (points, out) in points.chunks(RUN).zip(out.chunks_mut(RUN)) {
            if !self.clustered_heights(points, out) {
                self.scattered_heights(points, out);
            }
        }
    }

    /// [`heights`](Self::heights) on rayon's threads.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn par_heights(&self, points: &[DVec2], out: &mut [f64]) {
        assert_eq!(points.len(), out.len(), "`points` and `out` differ in length");
        points.par_chunks(JOB).zip(out.par_chunks_mut(JOB)).for_each(|(points, out)| self.heights(points, out));
    }

    /// Regenerates the points' bounding box, if that takes fewer vertices than their triangles do.
    fn clustered_heights(&self, points: &[DVec2], out: &mut [f64]) -> bool {
        let most = 2 * points.len();
        let (mut min, mut max) = (points[0], points[0]);
        for points in points.chunks(16) {
            (min, max) = points.iter().fold((min, max), |(min, max), &point| (min.min(point), max.max(point)));
            if ((max - min) / self.grid.cell_size + 1.0).element_product() > most as f64 {
                return false;
            }
        }
        let first = self.grid.nearest_cell(min);
        let size = (self.grid.nearest_cell(max) - first + 2).clamp(I64Vec2::ZERO, I64Vec2::splat(most as i64));
        let (columns, count) = (size.x as usize, size.element_product() as usize);
        if count == 0 || count > most {
            return false;
        }
        let mut patch = [0.0; 2 * RUN];
        self.source.fill(GridSlice::new(first, 1, columns, &mut patch[..count]));
        for (&point, out) in points.iter().zip(out) {
            let height = self.grid.locate(point).and_then(|Spot { id, fraction }| {
                // A NaN among the points can hide others from the bounding box.
                let cell = id.cell - first;
                if cell.min_element() < 0 || (cell + 1).cmpge(size).any() {
                    return None;
                }
                let corners =
                    CORNERS.map(|corner| patch[(cell + corner).y as usize * columns + (cell + corner).x as usize]);
                Some(id.half.interpolate(solid(id.half, corners)?, fraction))
            });
            *out = height.unwrap_or_else(|| self.height_or_nan(point));
        }
        true
    }

    fn scattered_heights(&self, points: &[DVec2], out: &mut [f64]) {
        const LANES: usize = 16;
        let nowhere = Spot { id: TriangleId::new(self.grid.first_vertex, Half::NorthWest), fraction: DVec2::NAN };
        let (mut spots, mut vertices, mut heights) = ([nowhere; LANES], [[I64Vec2::ZERO; 3]; LANES], [[0.0; 3]; LANES]);
        for (points, out) in points.chunks(LANES).zip(out.chunks_mut(LANES)) {
            for (k, &point) in points.iter().enumerate() {
                spots[k] = self.grid.locate(point).unwrap_or(nowhere);
                vertices[k] = spots[k].id.vertices();
            }
            self.source.vertices(vertices[..points.len()].as_flattened(), heights[..points.len()].as_flattened_mut());
            for (k, out) in out.iter_mut().enumerate() {
                let height = spots[k].id.half.interpolate(heights[k], spots[k].fraction);
                *out = if height.is_nan() { self.height_or_nan(points[k]) } else { height };
            }
        }
    }

    #[cold]
    fn height_or_nan(&self, point: DVec2) -> f64 {
        self.height(point.x, point.y).unwrap_or(f64::NAN)
    }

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
        let Some(rows) = out.len().checked_div(columns) else { return };
        // The part of one axis that is on the ground.
        let on_ground = |axis: usize, count: usize| {
            let samples_before = |vertex: i64| {
                let ahead = vertex.saturating_sub(first[axis]).max(0) as u64;
                ahead.div_ceil(step as u64).min(count as u64) as usize
            };
            samples_before(self.grid.first_vertex[axis])..samples_before(self.grid.last_vertex[axis] + 1)
        };
        let (across, down) = (on_ground(0, columns), on_ground(1, rows));
        if across.len() < columns || down.len() < rows {
            out.fill(f32::NAN);
        }
        if across.is_empty() || down.is_empty() {
            return;
        }
        self.source.fill(GridSlice {
            first: first + I64Vec2::new(across.start as i64, down.start as i64) * step,
            step,
            columns: across.len(),
            stride: columns,
            out: &mut out[down.start * columns + across.start..(down.end - 1) * columns + across.end],
        });
    }
}

fn assert_whole_rows(columns: usize, out: &[f32]) {
    assert!(out.len().is_multiple_of(columns), "{} heights are not whole rows of {columns}", out.len());
}
