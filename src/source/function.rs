//! A user's own `noise` graph as a source of heights.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{DVec2, I64Vec2};
use noise::NoiseFn;

use super::cache::{Budget, cached};
use super::ray::{self, Crossing, Observer, Span, Track};
use super::slab::Slab;
use super::{Drained, GridSlice, HeightField, MAX_QUERY_CELLS, Source, points};
use crate::grid::{CORNERS, Cells, Grid};
use crate::random::Random;

pub struct Function {
    pub graph: Box<dyn NoiseFn<f64, 2> + Send + Sync>,
    pub grid: Grid,
    pub heights: RangeInclusive<f32>,
}

impl Function {
    /// NaN, which is a hole, stays NaN.
    fn vertex(&self, vertex: I64Vec2) -> f32 {
        let height = self.graph.get((vertex.as_dvec2() * self.grid.cell_size).to_array()) as f32;
        height.clamp(*self.heights.start(), *self.heights.end())
    }
}

impl Source for Function {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The graph is not asked for the `unused` corner.
    fn corners(&self, cell: I64Vec2, unused: Option<usize>) -> [f32; 4] {
        std::array::from_fn(|k| if unused == Some(k) { 0.0 } else { self.vertex(cell + CORNERS[k]) })
    }

    fn vertices(&self, vertices: &[I64Vec2], out: &mut [f32]) {
        out.iter_mut().zip(vertices).for_each(|(out, &vertex)| *out = self.vertex(vertex));
    }

    fn fill(&self, grid: GridSlice<'_>) {
        grid.fill_past([0, 0], &mut |vertices, out| self.vertices(vertices, out));
    }

    fn height(&self, x: f64, z: f64) -> f64 {
        points::height(self, x, z)
    }

    fn heights(&self, points: &[DVec2], out: &mut [f64]) {
        points::one_by_one(self, points, out);
    }

    fn range(&self, _: Cells) -> [f64; 2] {
        [*self.heights.start(), *self.heights.end()].map(f64::from)
    }

    fn steepest_rise(&self) -> DVec2 {
        <dyn Source>::whole_rise(self)
    }

    fn cast(&self, track: &Track<'_>, span: Span, observer: Observer<'_>) -> Option<Crossing> {
        ray::walk(track, self, span, observer)
    }

    fn walk(&self, track: &Track<'_>, span: Span) -> Option<Crossing> {
        ray::walk(track, self, span, &mut |_| ())
    }

    fn may_have_holes(&self) -> bool {
        true
    }

    fn height_near(&self, _: I64Vec2) -> f32 {
        self.heights.start().midpoint(*self.heights.end())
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

    /// A function cannot be read, so its heights at some vertices stand for it.
    fn revision(&self) -> u64 {
        let mut random = Random::new(0).branch_text("function");
        let heights: [_; 256] = std::array::from_fn(|k| {
            let mut index = || random.bits() as i64 >> (63 - k / 12);
            self.vertex(I64Vec2::new(index(), index()))
        });
        let range = [*self.heights.start(), *self.heights.end()];
        self.grid.hash_into(random).branch_heights(&range).branch_heights(&heights).bits()
    }

    fn known_slab(&self, _: I64Vec2) -> Option<Slab> {
        None
    }

    fn with_memory(self: Arc<Self>, budget: Budget) -> Arc<dyn Source> {
        cached(self, budget)
    }
}
