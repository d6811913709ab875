//! A sampled field on a finer grid: Catmull-Rom splines through its samples, and noise on top.

use std::sync::Arc;

use glam::I64Vec2;

use super::{Kernel, Source};
use crate::grid::{CORNERS, Cells, Grid};
use crate::recipe::{Layer, NoiseLayer, Recipe};

/// The splines leave the range of their 4 × 4 samples by at most this share of it: (1.25² - 1) / 2.
const OVERSHOOT: f64 = 0.29;
/// At roughness 1, the largest bumps are this share of a coarse cell high.
const BUMP_HEIGHT: f64 = 0.01;

pub struct Refined {
    pub coarse: Arc<Source>,
    grid: Grid,
    /// Fine cells to a coarse one.
    pub factor: I64Vec2,
    /// It counts in fine cells.
    detail: Kernel,
    largest_bump: f64,
}

impl Refined {
    /// `grid` is the coarse source's.
    pub fn new(coarse: Arc<Source>, grid: Grid, factor: I64Vec2, roughness: f64, seed: u64) -> Self {
        let wavelength = 1.3 * factor.min_element() as f64;
        let layer = NoiseLayer {
            amplitude: roughness * BUMP_HEIGHT * grid.cell_size.min_element(),
            wavelength,
            // Down to about four fine cells.
            octaves: (wavelength as u32 / 2).max(2).ilog2(),
            gain: 0.42,
            ..NoiseLayer::default()
        };
        let detail = Kernel::new(&Recipe { seed, layers: vec![Layer::Noise(layer)], ..Recipe::default() });
        Self { largest_bump: detail.spread(0.0).magnitude(), coarse, grid, factor, detail }
    }

    #[inline(never)]
    pub fn corners(&self, cell: I64Vec2) -> [f32; 4] {
        let mut heights = [0.0; 4];
        self.vertices(&CORNERS.map(|corner| cell + corner), &mut heights);
        heights
    }

    pub fn vertices(&self, vertices: &[I64Vec2], out: &mut [f32]) {
        self.detail.vertices(vertices, out);
        let (mut loaded, mut samples) = (I64Vec2::MIN, [[0.0; 4]; 4]);
        for (&vertex, out) in vertices.iter().zip(out) {
            let cell = (vertex / self.factor).min(self.grid.last_cell());
            if cell != loaded {
                (loaded, samples) = (cell, self.samples_around(cell));
            }
            let share = (vertex - cell * self.factor).as_dvec2() / self.factor.as_dvec2();
            *out += spline(samples.map(|row| spline(row, share.x)), share.y) as f32;
        }
    }

    /// NaN for a hole, and off the field.
    fn samples_around(&self, cell: I64Vec2) -> [[f64; 4]; 4] {
        let sample = |vertex: I64Vec2| match &*self.coarse {
            Source::Field(field, _) if self.grid.has_vertex(vertex) => field.height(vertex).into(),
            _ => f64::NAN,
        };
        [-1, 0, 1, 2].map(|z| [-1, 0, 1, 2].map(|x| sample(cell + I64Vec2::new(x, z))))
    }

    pub fn range(&self, cells: Cells) -> [f64; 2] {
        let first = (cells.first / self.factor - 1).max(I64Vec2::ZERO);
        let [low, high] =
            self.coarse.range(Cells { first, last: (cells.last / self.factor + 1).min(self.grid.last_cell()) });
        let rounding = 1e-6 * low.abs().max(high.abs());
        let slack = if low <= high { OVERSHOOT * (high - low) + self.largest_bump + rounding } else { 0.0 };
        [low - slack, high + slack]
    }
}

/// The curve from `b` to `c`. Where an outer sample is missing, the line through the two runs on.
fn spline([a, b, c, d]: [f64; 4], share: f64) -> f64 {
    // Exactly on a sample, a hole beside it must not count.
    if share == 0.0 || share == 1.0 {
        return if share == 0.0 { b } else { c };
    }
    let slope = |before: f64, after: f64| if (after - before).is_nan() { c - b } else { (after - before) / 2.0 };
    let (start, end, rise) = (slope(a, c), slope(b, d), c - b);
    b + share * (start + share * (3.0 * rise - 2.0 * start - end + share * (start + end - 2.0 * rise)))
}
