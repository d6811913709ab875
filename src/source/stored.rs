//! Finite ground that is read from a field's samples.

use std::sync::OnceLock;

use glam::{DVec2, I64Vec2};

use super::pyramid::Pyramid;
use super::ray::{self, Crossing, Walker};
use super::{GridSlice, HeightField, Source, points};
use crate::grid::{CORNERS, Cells, Grid};
use crate::random::Random;

pub struct Stored {
    field: HeightField,
    pyramid: Pyramid,
    revision: OnceLock<u64>,
}

impl Stored {
    pub fn new(field: HeightField) -> Self {
        Self { pyramid: Pyramid::new(&field), field, revision: OnceLock::new() }
    }
}

impl Source for Stored {
    fn grid(&self) -> &Grid {
        &self.field.grid
    }

    #[inline]
    fn corners(&self, cell: I64Vec2, _: Option<usize>) -> [f32; 4] {
        CORNERS.map(|corner| self.field.height(cell + corner))
    }

    fn vertices(&self, vertices: &[I64Vec2], out: &mut [f32]) {
        out.iter_mut().zip(vertices).for_each(|(out, &vertex)| *out = self.field.height(vertex));
    }

    fn fill(&self, GridSlice { first, step, columns, stride, out }: GridSlice<'_>) {
        for (row, out) in (0..).zip(out.chunks_mut(stride)) {
            let samples =
                &self.field.samples()[(first.y + row * step) as usize * self.field.columns() + first.x as usize..];
            out[..columns]
                .iter_mut()
                .zip(samples.iter().step_by(step as usize))
                .for_each(|(out, sample)| *out = *sample);
        }
    }

    fn height(&self, x: f64, z: f64) -> f64 {
        points::height(self, x, z)
    }

    fn heights(&self, points: &[DVec2], out: &mut [f64]) {
        points::in_batches(self, points, out);
    }

    fn range(&self, cells: Cells) -> [f64; 2] {
        self.pyramid.range(cells).map(f64::from)
    }

    fn steepest_rise(&self) -> DVec2 {
        self.field.steepest_rise()
    }

    fn cast(&self, walker: &mut Walker<'_>, from: f64, to: f64) -> Option<Crossing> {
        ray::by_ranges(walker, self, from, to)
    }

    fn may_have_holes(&self) -> bool {
        true
    }

    fn height_near(&self, cell: I64Vec2) -> f32 {
        self.pyramid.height_near(cell)
    }

    /// The field's own size bounds the work.
    fn max_query_cells(&self) -> u64 {
        u64::MAX
    }

    fn field(&self) -> Option<&HeightField> {
        Some(&self.field)
    }

    fn revision(&self) -> u64 {
        let start = || self.field.grid.hash_into(Random::new(0).branch_text("field"));
        *self.revision.get_or_init(|| start().branch_heights(self.field.samples()).bits())
    }
}
