//! Catmull-Rom splines at the vertices of a span. Saved worlds depend on the order of these sums.
//!
//! A patch is blended along z, and then along x. It is done in `f64`, so that level points give level ground.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f64x4};
use glam::I64Vec2;

use super::lattice::Patch;

/// The most cells along a span.
const MAX_CELLS: usize = 32;

pub struct Basis {
    /// For each of the four points, its weight at each vertex. There is room to read four from the last.
    weights: [[f64; MAX_CELLS + 4]; 4],
    /// The same for the rise in a metre.
    slopes: [[f64; MAX_CELLS + 4]; 4],
}

/// A patch's rows.
#[derive(Clone, Copy)]
pub struct Rows<S: Simd>([f64x4<S>; 4]);

impl<S: Simd> Rows<S> {
    #[cfg_attr(optimised, inline(always))]
    pub fn new(simd: S, patch: Patch) -> Self {
        let mut rows = [f64x4::splat(simd, 0.0); 4];
        for (row, points) in rows.iter_mut().zip(patch) {
            let (low, high) = f32x4::load_array(simd, points).widen();
            *row = low.combine(high);
        }
        Self(rows)
    }

    #[cfg_attr(optimised, inline(always))]
    fn blended(self, table: &[[f64; MAX_CELLS + 4]; 4], row: usize) -> f64x4<S> {
        let [a, b, c, d] = self.0;
        a * table[0][row] + b * table[1][row] + c * table[2][row] + d * table[3][row]
    }
}

/// Its last bit would depend on the sign of a weight that is 0.
#[cfg_attr(optimised, inline(always))]
fn narrowed<S: Simd>(heights: f64x4<S>) -> [f32; 4] {
    [heights[0] as f32 + 0.0, heights[1] as f32 + 0.0, heights[2] as f32 + 0.0, heights[3] as f32 + 0.0]
}

#[inline(always)]
fn index(within: i64) -> usize {
    within as usize % MAX_CELLS
}

impl Basis {
    /// A span has `cells` along a side of `spacing` metres.
    pub fn new(cells: u32, spacing: f64) -> Self {
        let table = |at: &dyn Fn(f64) -> [f64; 4]| {
            std::array::from_fn(|point| std::array::from_fn(|vertex| at(vertex as f64 / f64::from(cells))[point]))
        };
        let weights = |t: f64| {
            [
                t * (t * (2.0 - t) - 1.0),
                t * t * (3.0 * t - 5.0) + 2.0,
                t * (t * (4.0 - 3.0 * t) + 1.0),
                t * t * (t - 1.0),
            ]
        };
        let slopes =
            |t: f64| [t * (4.0 - 3.0 * t) - 1.0, t * (9.0 * t - 10.0), t * (8.0 - 9.0 * t) + 1.0, t * (3.0 * t - 2.0)];
        Self {
            weights: table(&|t| weights(t).map(|weight| weight / 2.0)),
            slopes: table(&|t| slopes(t).map(|slope| slope / 2.0 / spacing)),
        }
    }

    /// The heights of four vertices of a row, from this one `within` the span.
    #[cfg_attr(optimised, inline(always))]
    pub fn four<S: Simd>(&self, line: f64x4<S>, column: i64) -> [f32; 4] {
        let mut terms = [line; 4];
        for (point, term) in terms.iter_mut().enumerate() {
            *term = f64x4::from_slice(line.simd, &self.weights[point][index(column)..][..4]) * line[point];
        }
        narrowed(terms[0] + terms[1] + terms[2] + terms[3])
    }

    /// The four points that the vertices of a row of the span are blended from.
    #[cfg_attr(optimised, inline(always))]
    pub fn line<S: Simd>(&self, rows: Rows<S>, row: i64) -> f64x4<S> {
        rows.blended(&self.weights, index(row))
    }

    /// The heights of the corners of a cell `within` the span.
    #[cfg_attr(optimised, inline(always))]
    pub fn corners<S: Simd>(&self, rows: Rows<S>, within: I64Vec2) -> [f32; 4] {
        let near = self.four(self.line(rows, within.y), within.x);
        let far = self.four(rows.blended(&self.weights, index(within.y) + 1), within.x);
        [near[0], near[1], far[0], far[1]]
    }

    /// The height of a vertex `within` the span.
    #[cfg_attr(optimised, inline(always))]
    pub fn height<S: Simd>(&self, rows: Rows<S>, within: I64Vec2) -> f32 {
        Self::along(self.line(rows, within.y), &self.weights, index(within.x))
    }

    /// Its slopes along x and z. It may be on the span's far sides.
    #[cfg_attr(optimised, inline(always))]
    pub fn slopes<S: Simd>(&self, rows: Rows<S>, within: I64Vec2) -> [f32; 2] {
        let (column, row) = (within.x as usize, within.y as usize);
        [
            Self::along(rows.blended(&self.weights, row), &self.slopes, column),
            Self::along(rows.blended(&self.slopes, row), &self.weights, column),
        ]
    }

    #[cfg_attr(optimised, inline(always))]
    fn along<S: Simd>(line: f64x4<S>, table: &[[f64; MAX_CELLS + 4]; 4], column: usize) -> f32 {
        let [a, b, c, d] = *line;
        (a * table[0][column] + b * table[1][column] + c * table[2][column] + d * table[3][column]) as f32 + 0.0
    }
}

/// Heights that a patch's span is within: those of its corners, and an eighth of how sharply its lines bend.
pub fn range(patch: Patch) -> [f64; 2] {
    let patch = patch.map(|row| row.map(f64::from));
    let bend = |[a, b, c, d]: [f64; 4]| (a - 2.0 * b + c).abs().max((b - 2.0 * c + d).abs()) / 8.0;
    let along_z = (0..4).map(|column| bend(patch.map(|row| row[column]))).fold(0.0, f64::max);
    // The weights along x come to 1.25 at most, whatever their signs.
    let stray = 1.25 * along_z + bend(patch[1]).max(bend(patch[2]));
    let corners = [patch[1][1], patch[1][2], patch[2][1], patch[2][2]];
    [corners.into_iter().fold(f64::MAX, f64::min) - stray, corners.into_iter().fold(f64::MIN, f64::max) + stray]
}
