//! The few heights under one body, kept from step to step.

use glam::I64Vec2;

use crate::grid::Cells;
use crate::source::range_of;
use crate::terrain::Terrain;

/// A rectangle of vertices. Holes and what is off the ground are NaN.
#[derive(Clone, Default)]
pub(super) struct Window {
    first: I64Vec2,
    size: I64Vec2,
    heights: Vec<f32>,
    /// The highest of them, in metres.
    pub top: f64,
}

impl Window {
    /// Regenerates the heights unless they already cover these cells and their neighbours.
    pub fn cover(&mut self, terrain: &Terrain, cells: Cells) {
        let (first, size) = (cells.first - 1, cells.size() + 3);
        if first.cmpge(self.first).all() && (first + size).cmple(self.first + self.size).all() {
            return;
        }
        (self.first, self.size) = (first, size);
        self.heights.resize(size.element_product() as usize, 0.0);
        terrain.fill_grid(first, size.x as usize, &mut self.heights);
        self.top = range_of(self.heights.iter().copied())[1];
    }

    pub fn height(&self, vertex: I64Vec2) -> f32 {
        let at = vertex - self.first;
        self.heights[(at.y * self.size.x + at.x) as usize]
    }
}
