//! Questions about places on the map, in batches.

use bytemuck::Pod;
use everground::glam::{DVec2, I64Vec2};
use numpy::Element;
use pyo3::prelude::*;

use crate::Object;
use crate::arrays::{Answers, Vectors};
use crate::axes::Up;
use crate::threads::{job_size, run};
use crate::world::World;

/// The least and the most in a job: of heights, and of slower answers.
pub const HEIGHTS: [usize; 2] = [2048, 1 << 16];
pub const OTHERS: [usize; 2] = [256, 1 << 13];
pub const SEARCHES: [usize; 2] = [8, 64];
/// Points that are turned to the library's axes at a time. It is the size of the library's own runs.
const RUN: usize = 256;

impl World {
    /// An array of each place's `answer`, which has the shape `trailing`.
    pub fn each<'py, T: Element + Pod, A: Pod + Send>(
        &self,
        points: &Vectors<'py, 2>,
        (trailing, jobs): (&[usize], [usize; 2]),
        out: Option<&Object<'py>>,
        answer: impl Fn(f64, f64) -> A + Sync,
    ) -> PyResult<Object<'py>> {
        let mut answers = Answers::<T>::new(points.py(), points.shape(), trailing, out)?;
        let size = job_size(points.all().len(), jobs);
        run(points.py(), points.all().chunks(size).zip(answers.items().chunks_mut(size)), |(points, out)| {
            let places = points.iter().map(|&point| self.up.place(point));
            places.zip(out).for_each(|(place, out)| *out = answer(place.x, place.y));
            Ok(())
        })?;
        answers.finish()
    }

    pub fn heights<'py>(&self, points: &Vectors<'py, 2>, out: Option<&Object<'py>>) -> PyResult<Object<'py>> {
        let mut answers = Answers::<f64>::new(points.py(), points.shape(), &[], out)?;
        let size = job_size(points.all().len(), HEIGHTS);
        run(points.py(), points.all().chunks(size).zip(answers.all().chunks_mut(size)), |(points, out)| {
            self.heights_at(points, out, |point| self.up.place(point));
            Ok(())
        })?;
        answers.finish()
    }

    #[inline]
    pub fn heights_at(&self, points: &[[f64; 2]], out: &mut [f64], place: impl Fn([f64; 2]) -> DVec2) {
        let mut places = [DVec2::ZERO; RUN];
        for (points, out) in points.chunks(RUN).zip(out.chunks_mut(RUN)) {
            places.iter_mut().zip(points).for_each(|(own, &point)| *own = place(point));
            self.terrain.heights(&places[..points.len()], out);
        }
    }

    pub fn fill_grid<'py>(
        &self,
        py: Python<'py>,
        first: I64Vec2,
        [rows, columns]: [usize; 2],
        out: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        let mut answers = Answers::<f32>::new(py, &[rows, columns], &[], out)?;
        // The library's tiles are eight rows high.
        let band = job_size(rows, [1 << 14, 1 << 19].map(|heights| heights / columns.max(1))).next_multiple_of(8);
        run(py, answers.all().chunks_mut(band * columns.max(1)).enumerate(), |(job, out)| {
            let row = first.y.saturating_add((job * band) as i64);
            let count = out.len() / columns;
            if self.up == Up::Y {
                self.terrain.fill_grid(first.with_y(row), columns, out);
                return Ok(());
            }
            // A field's vertices count from its least corner along the user's axes too.
            let [min, max] = self.terrain.extent();
            let last = if self.terrain.is_endless() { 0.0 } else { (max.y - min.y) / self.terrain.cell_size().y };
            let north = (last.round() as i64).saturating_sub(row.saturating_add(count as i64 - 1));
            self.terrain.fill_grid(first.with_y(north), columns, out);
            out.reverse();
            out.chunks_mut(columns).for_each(<[f32]>::reverse);
            Ok(())
        })?;
        answers.finish()
    }
}
