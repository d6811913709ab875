//! A user's own `noise` graph as a source of heights.

use std::ops::RangeInclusive;

use glam::I64Vec2;
use noise::NoiseFn;

use crate::grid::CORNERS;

pub struct Function {
    pub graph: Box<dyn NoiseFn<f64, 2> + Send + Sync>,
    pub cell_size: f64,
    pub heights: RangeInclusive<f32>,
}

impl Function {
    /// NaN, which is a hole, stays NaN.
    pub fn height(&self, vertex: I64Vec2) -> f32 {
        let height = self.graph.get((vertex.as_dvec2() * self.cell_size).to_array()) as f32;
        height.clamp(*self.heights.start(), *self.heights.end())
    }

    /// The graph is not asked for the `unused` corner.
    #[inline(never)]
    pub fn corners(&self, cell: I64Vec2, unused: Option<usize>) -> [f32; 4] {
        std::array::from_fn(|k| if unused == Some(k) { 0.0 } else { self.height(cell + CORNERS[k]) })
    }
}
