//! The SIMD kernel: a recipe's vertex heights, with the same bits on every path and CPU.

mod bounds;
mod evaluate;
mod lanes;
mod layout;
mod noise;
mod noise_crate;
mod octave;
#[cfg(test)]
mod scalar;
mod separable;
mod steps;
mod stripes;
#[cfg(test)]
mod tests;

use fearless_simd::{Level, SimdBase, dispatch};
use glam::I64Vec2;

use self::layout::{Corners, Layout, Sixteen};
use self::octave::Octaves;
use self::steps::{Action, Step};
use super::GridSlice;
use super::spread::Spread;
use crate::recipe::Recipe;

pub struct Kernel {
    level: Level,
    steps: Vec<Step>,
    /// The octaves of a recipe that is nothing but their sum. It skips the general machinery.
    plain: Option<Octaves>,
}

impl Kernel {
    /// `recipe` has been checked.
    pub fn new(recipe: &Recipe) -> Self {
        let steps = steps::compile(recipe);
        let plain = match &steps[..] {
            [Step { action: Action::Noise { octaves, damping: 0.0 }, mask: None, heights: None, .. }] => {
                Some(octaves.clone())
            }
            _ => None,
        };
        Self { level: Level::new(), steps, plain }
    }

    pub fn spread(&self, reach: f64) -> Spread {
        bounds::spread(&self.steps, reach)
    }

    /// The heights of a cell's corners. That of the `unused` corner means nothing.
    #[inline]
    pub fn corners(&self, cell: I64Vec2, unused: Option<usize>) -> [f32; 4] {
        match &self.plain {
            Some(octaves) => plain_corners(self.level, cell.x, cell.y, octaves),
            None => self.layered_corners(cell, unused),
        }
    }

    #[inline(never)]
    fn layered_corners(&self, cell: I64Vec2, unused: Option<usize>) -> [f32; 4] {
        dispatch!(self.level, simd => *evaluate::heights(&Corners { simd, cell, unused }, &self.steps))
    }

    /// The heights of any vertices.
    pub fn vertices(&self, vertices: &[I64Vec2], out: &mut [f32]) {
        dispatch!(self.level, simd => {
            for (vertices, out) in vertices.chunks(16).zip(out.chunks_mut(16)) {
                let heights = self.heights(&Sixteen::new(simd, vertices));
                match <&mut [f32; 16]>::try_from(&mut *out) {
                    Ok(whole) => *whole = *heights,
                    Err(_) => out.copy_from_slice(&heights.as_slice()[..out.len()]),
                }
            }
        });
    }

    #[inline(always)]
    fn heights<L: Layout>(&self, layout: &L) -> L::V {
        match &self.plain {
            Some(octaves) => evaluate::plain_heights(layout, octaves),
            None => evaluate::heights(layout, &self.steps),
        }
    }

    pub fn fill(&self, grid: GridSlice<'_>) {
        match &self.plain {
            Some(octaves) if octaves.list.iter().all(|octave| octave.b == 0) => {
                dispatch!(self.level, simd => separable::fill(simd, &octaves.list, grid));
            }
            _ => grid.fill_with(|vertices, out| self.vertices(vertices, out)),
        }
    }
}

/// Out of line, like `layered_corners`: inlined, the baseline copy of the kernel makes every query
/// spill its registers.
#[inline(never)]
fn plain_corners(level: Level, i: i64, j: i64, octaves: &Octaves) -> [f32; 4] {
    dispatch!(level, simd => *evaluate::plain_heights(&Corners { simd, cell: I64Vec2::new(i, j), unused: None }, octaves))
}
