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
use super::{GridSlice, Spread, Strays, range_of};
use crate::grid::{CORNERS, Cells};
use crate::recipe::Recipe;

pub struct Kernel {
    level: Level,
    steps: Vec<Step>,
    /// The octaves of a recipe that is nothing but their sum. It skips the general machinery.
    plain: Option<Octaves>,
    pub strays: Strays,
    heights: [f64; 2],
    ceiling: Option<Box<Kernel>>,
}

impl Kernel {
    /// `recipe` has been checked.
    pub fn new(recipe: &Recipe) -> Self {
        let ceiling =
            steps::ceiling(steps::compile(recipe)).map(|steps| Box::new(Self::from_steps(steps, recipe.cell_size)));
        Self { ceiling, ..Self::from_steps(steps::compile(recipe), recipe.cell_size) }
    }

    fn from_steps(steps: Vec<Step>, cell_size: f64) -> Self {
        let plain = match &steps[..] {
            [Step { action: Action::Noise { octaves, damping: 0.0 }, mask: None, heights: None, .. }] => {
                Some(octaves.clone())
            }
            _ => None,
        };
        let (strays, whole) =
            (Strays::new(cell_size, |reach| bounds::spread(&steps, reach)), bounds::spread(&steps, 0.0));
        Self { level: Level::new(), steps, plain, strays, heights: [whole.low, whole.high], ceiling: None }
    }

    /// A surface that is nowhere below the ground. Gullies and dunes have no useful bound on their
    /// slopes, so it has them filled in.
    pub fn ceiling(&self) -> &Kernel {
        self.ceiling.as_deref().unwrap_or(self)
    }

    /// Heights that the ground of some cells is proven to be within.
    pub fn range(&self, cells: Cells) -> [f64; 2] {
        // Every point of the rectangle is a blend of its corners.
        let (corners, mut heights) = (CORNERS.map(|corner| cells.first + corner * cells.size()), [0.0; 4]);
        self.vertices(&corners, &mut heights);
        let ([low, high], stray) = (range_of(heights), self.strays.over(cells.size().as_dvec2().length()));
        let ceiling = self.ceiling.as_ref().map_or(self.heights[1], |ceiling| ceiling.range(cells)[1]);
        [(low - stray).max(self.heights[0]), (high + stray).min(ceiling)]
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
            // Setting up the shared terms pays only on a grid of some size.
            Some(octaves) if grid.out.len() > 64 && octaves.list.iter().all(|octave| octave.b == 0) => {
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
