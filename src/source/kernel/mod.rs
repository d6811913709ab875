//! The SIMD kernel: a recipe's vertex heights, with the same bits on every path and CPU.

mod bounds;
mod evaluate;
mod lanes;
mod layout;
mod line;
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
mod wide;

use fearless_simd::{Level, Simd, SimdBase, dispatch, f32x4, f32x16};
use glam::{DVec2, I64Vec2};

use self::layout::{Corners, Layout, Sixteen};
use self::line::Line;
use self::octave::{Octave, Octaves};
use self::steps::{Action, Step};
use super::{GridSlice, Spread, Strays, range_of};
use crate::grid::lanes::{PairedSpot, Spots};
use crate::grid::{CORNERS, Cells, Grid};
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

    /// The height at a point, or NaN off the ground and on its far border.
    ///
    /// All of it runs at the kernel's SIMD level: baseline x86-64 has not even a `floor`.
    #[inline(never)]
    pub fn height(&self, grid: &Grid, x: f64, z: f64) -> f64 {
        dispatch!(self.level, simd => {
            let Some(spot) = PairedSpot::locate(simd, grid, DVec2::new(x, z)) else { return f64::NAN };
            spot.interpolate(self.corners_in(simd, spot.cell, Some(spot.half.unused_corner())))
        })
    }

    /// The heights of a cell's corners. That of the `unused` corner means nothing.
    ///
    /// Out of line: inlined, the baseline copy of the kernel makes every query spill its registers.
    #[inline(never)]
    pub fn corners(&self, cell: I64Vec2, unused: Option<usize>) -> [f32; 4] {
        dispatch!(self.level, simd => *self.corners_in(simd, cell, unused))
    }

    #[cfg_attr(optimised, inline(always))]
    fn corners_in<S: Simd>(&self, simd: S, cell: I64Vec2, unused: Option<usize>) -> f32x4<S> {
        match &self.plain {
            Some(octaves) => evaluate::plain_heights(&Corners { simd, cell, unused }, octaves),
            None => self.layered_corners(simd, cell.x, cell.y, unused),
        }
    }

    #[inline(never)]
    fn layered_corners<S: Simd>(&self, simd: S, i: i64, j: i64, unused: Option<usize>) -> f32x4<S> {
        simd.vectorize(
            #[inline(always)]
            || evaluate::heights(&Corners { simd, cell: I64Vec2::new(i, j), unused }, &self.steps),
        )
    }

    /// The heights of any vertices.
    pub fn vertices(&self, vertices: &[I64Vec2], out: &mut [f32]) {
        dispatch!(self.level, simd => {
            for (vertices, out) in vertices.chunks(16).zip(out.chunks_mut(16)) {
                let heights = self.sixteen(simd, &Sixteen::new(simd, vertices));
                match <&mut [f32; 16]>::try_from(&mut *out) {
                    Ok(whole) => *whole = *heights,
                    Err(_) => out.copy_from_slice(&heights.as_slice()[..out.len()]),
                }
            }
        });
    }

    /// The heights of the vertices of sixteen triangles, in the order of [`Spots::vertices`].
    #[cfg_attr(optimised, inline(always))]
    pub fn triangles<S: Simd>(&self, simd: S, spots: &[Spots<S>; 2]) -> [f32x16<S>; 3] {
        if let Some(octaves) = self.separable() {
            return separable::triangles(simd, octaves, spots);
        }
        let (low, high, mut heights) = (spots[0].vertices(), spots[1].vertices(), [f32x16::splat(simd, 0.0); 3]);
        for k in 0..3 {
            heights[k] = self.sixteen(simd, &Sixteen::from_lanes(simd, low[k], high[k]));
        }
        heights
    }

    /// The smooth function under the ground's vertices, at sixteen points that are `step` cells
    /// apart. The first is `start` cells from the vertex `base`.
    pub fn along_line(&self, base: I64Vec2, start: DVec2, step: DVec2) -> [f32; 16] {
        dispatch!(self.level, simd => *self.heights(&Line::new(simd, base, start, step)))
    }

    /// Out of line, so that its callers share one copy of the layers.
    #[inline(never)]
    fn sixteen<S: Simd>(&self, simd: S, vertices: &Sixteen<S>) -> f32x16<S> {
        simd.vectorize(
            #[inline(always)]
            || self.heights(vertices),
        )
    }

    fn separable(&self) -> Option<&[Octave]> {
        self.plain
            .as_ref()
            .filter(|octaves| octaves.groups.iter().all(|group| group.b.is_none()))
            .map(|octaves| &octaves.list[..])
    }

    #[cfg_attr(optimised, inline(always))]
    fn heights<L: Layout>(&self, layout: &L) -> L::V {
        match &self.plain {
            Some(octaves) => evaluate::plain_heights(layout, octaves),
            None => evaluate::heights(layout, &self.steps),
        }
    }

    pub fn fill(&self, grid: GridSlice<'_>) {
        match self.separable() {
            // Setting up the shared terms pays only on a grid of some size.
            Some(octaves) if grid.out.len() > 64 => {
                dispatch!(self.level, simd => separable::fill(simd, octaves, grid));
            }
            _ => grid.fill_with(|vertices, out| self.vertices(vertices, out)),
        }
    }
}
