//! A sampled field on a finer grid: Catmull-Rom splines through its samples, and noise on top.

use std::sync::Arc;

use glam::{DVec2, I64Vec2};

use super::cache::{Budget, cached};
use super::ray::{self, Crossing, Observer, Span, Track};
use super::slab::Slab;
use super::spline::{self, OVERSHOOT};
use super::{Drained, GridSlice, HeightField, HeightWindow, Kernel, MAX_QUERY_CELLS, Source, points};
use crate::grid::{CORNERS, Cells, Grid};
use crate::random::Random;
use crate::recipe::{Layer, NoiseLayer, Recipe};

/// At roughness 1, the largest bumps are this share of a coarse cell high.
const BUMP_HEIGHT: f64 = 0.01;

pub struct Refined {
    coarse: Arc<dyn Source>,
    grid: Grid,
    /// Fine cells to a coarse one.
    factor: I64Vec2,
    /// It counts in fine cells.
    detail: Kernel,
    largest_bump: f64,
    seed: u64,
}

impl Refined {
    /// `grid` has `factor` times the cells of the coarse source's.
    pub fn new(coarse: Arc<dyn Source>, grid: Grid, factor: I64Vec2, roughness: f64, seed: u64) -> Self {
        let wavelength = 1.3 * factor.min_element() as f64;
        let layer = NoiseLayer {
            amplitude: roughness * BUMP_HEIGHT * coarse.grid().cell_size.min_element(),
            wavelength,
            // Down to about four fine cells.
            octaves: (wavelength as u32 / 2).max(2).ilog2(),
            gain: 0.42,
            ..NoiseLayer::default()
        };
        let detail = Kernel::new(&Recipe { seed, layers: vec![Layer::Noise(layer)], ..Recipe::default() });
        Self { largest_bump: detail.interval(0.0).max_abs(), coarse, grid, factor, detail, seed }
    }

    /// NaN for a hole, and off the field.
    fn samples_around(&self, cell: I64Vec2) -> [[f64; 4]; 4] {
        let window = HeightWindow::<[f32; 16]>::over(&*self.coarse, Cells { first: cell - 1, last: cell + 1 });
        bytemuck::cast(window.storage().map(f64::from))
    }
}

impl Source for Refined {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn corners(&self, cell: I64Vec2, _: Option<usize>) -> [f32; 4] {
        let mut heights = [0.0; 4];
        self.vertices(&CORNERS.map(|corner| cell + corner), &mut heights);
        heights
    }

    fn vertices(&self, vertices: &[I64Vec2], out: &mut [f32]) {
        self.detail.vertices(vertices, out);
        let mut loaded = I64Vec2::MIN;
        let mut samples = [[0.0; 4]; 4];
        for (&vertex, out) in vertices.iter().zip(out) {
            let cell = (vertex / self.factor).min(self.coarse.grid().last_cell());
            if cell != loaded {
                loaded = cell;
                samples = self.samples_around(cell);
            }
            let share = (vertex - cell * self.factor).as_dvec2() / self.factor.as_dvec2();
            *out += spline::surface(samples, share) as f32;
        }
    }

    fn fill(&self, grid: GridSlice<'_>) {
        grid.fill_past([0, 0], &mut |vertices, out| self.vertices(vertices, out));
    }

    fn height(&self, x: f64, z: f64) -> f64 {
        points::height(self, x, z)
    }

    fn heights(&self, points: &[DVec2], out: &mut [f64]) {
        points::in_batches(self, points, out);
    }

    fn range(&self, cells: Cells) -> [f64; 2] {
        let first = (cells.first / self.factor - 1).max(I64Vec2::ZERO);
        let [low, high] = self
            .coarse
            .range(Cells { first, last: (cells.last / self.factor + 1).min(self.coarse.grid().last_cell()) });
        let rounding = 1e-6 * low.abs().max(high.abs());
        let slack = if low <= high { OVERSHOOT * (high - low) + self.largest_bump + rounding } else { 0.0 };
        [low - slack, high + slack]
    }

    fn steepest_rise(&self) -> DVec2 {
        <dyn Source>::whole_rise(self)
    }

    fn cast(&self, track: &Track<'_>, span: Span, observer: Observer<'_>) -> Option<Crossing> {
        ray::by_ranges(track, self, span, observer)
    }

    fn walk(&self, track: &Track<'_>, span: Span) -> Option<Crossing> {
        ray::walk(track, self, span, &mut |_| ())
    }

    fn may_have_holes(&self) -> bool {
        self.coarse.may_have_holes()
    }

    fn height_near(&self, cell: I64Vec2) -> f32 {
        self.coarse.height_near(cell / self.factor)
    }

    fn max_query_cells(&self) -> u64 {
        MAX_QUERY_CELLS
    }

    fn field(&self) -> Option<&HeightField> {
        None
    }

    fn drained(&self) -> Option<&Drained> {
        None
    }

    fn revision(&self) -> u64 {
        let hash = self.grid.hash_into(Random::new(self.coarse.revision()).branch_text("refined"));
        hash.branch(self.seed).branch(self.largest_bump.to_bits()).bits()
    }

    fn known_slab(&self, _: I64Vec2) -> Option<Slab> {
        None
    }

    fn with_memory(self: Arc<Self>, budget: Budget) -> Arc<dyn Source> {
        cached(self, budget)
    }
}
