//! Vertex heights and their bounds.

mod field;
mod function;
mod kernel;
mod pyramid;
mod refined;
mod spread;
mod strays;

use std::array::from_fn;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use glam::{DVec2, I64Vec2};

pub use self::field::HeightField;
pub(crate) use self::function::Function;
pub(crate) use self::kernel::Kernel;
pub(crate) use self::pyramid::Pyramid;
pub(crate) use self::refined::Refined;
pub(crate) use self::spread::Spread;
pub(crate) use self::strays::Strays;
use crate::grid::lanes::Spots;
use crate::grid::{CORNERS, Cells, Grid, Half, TriangleId};

/// No ground is further from height 0, in metres.
pub(crate) const MAX_HEIGHT: f32 = 1e7;

/// Where heights come from. Callers ask only for vertices that the grid has; NaN is a hole.
pub(crate) enum Source {
    Recipe(Kernel),
    Function(Function),
    Field(HeightField, Pyramid),
    Refined(Refined),
}

impl Source {
    /// The heights of a cell's corners. That of the `unused` corner means nothing.
    #[inline]
    pub fn corners(&self, cell: I64Vec2, unused: Option<usize>) -> [f32; 4] {
        match self {
            Self::Recipe(kernel) => kernel.corners(cell, unused),
            Self::Function(function) => function.corners(cell, unused),
            Self::Field(field, _) => CORNERS.map(|corner| field.height(cell + corner)),
            Self::Refined(refined) => refined.corners(cell),
        }
    }

    /// The height at a point. It is NaN where there is no ground, and may be on a border of it.
    #[inline]
    pub fn height(&self, grid: &Grid, point: DVec2) -> f64 {
        match self {
            Self::Recipe(kernel) => kernel.height(grid, point.x, point.y),
            _ => self.scalar_height(grid, point).unwrap_or(f64::NAN),
        }
    }

    #[inline(never)]
    fn scalar_height(&self, grid: &Grid, point: DVec2) -> Option<f64> {
        let spot = grid.locate(point)?;
        Some(spot.id.half.interpolate(self.triangle(spot.id)?, spot.fraction))
    }

    /// The heights of a triangle's vertices, unless one is a hole.
    #[inline]
    pub fn triangle(&self, id: TriangleId) -> Option<[f32; 3]> {
        solid(id.half, self.corners(id.cell, Some(id.half.unused_corner())))
    }

    pub fn vertices(&self, vertices: &[I64Vec2], out: &mut [f32]) {
        match self {
            Self::Recipe(kernel) => kernel.vertices(vertices, out),
            Self::Function(function) => out.iter_mut().zip(vertices).for_each(|(out, &at)| *out = function.height(at)),
            Self::Field(field, _) => out.iter_mut().zip(vertices).for_each(|(out, &at)| *out = field.height(at)),
            Self::Refined(refined) => refined.vertices(vertices, out),
        }
    }

    /// The heights of each of the three vertices of up to sixteen triangles. Holes are left as NaN.
    #[cfg_attr(optimised, inline(always))]
    pub fn triangles<S: Simd>(&self, simd: S, spots: &[Spots<S>; 2], count: usize) -> [f32x16<S>; 3] {
        match self {
            // Below this, the vertices fit in fewer batches.
            Self::Recipe(kernel) if count > 10 => kernel.triangles(simd, spots),
            _ => {
                let (mut vertices, mut heights) = ([[I64Vec2::ZERO; 3]; 16], [[0.0; 3]; 16]);
                for (spots, vertices) in spots.iter().zip(vertices[..count].chunks_mut(8)) {
                    let indices = spots.vertices();
                    for (lane, vertices) in vertices.iter_mut().enumerate() {
                        *vertices = from_fn(|k| I64Vec2::new(indices[k][0][lane], indices[k][1][lane]));
                    }
                }
                self.vertices(vertices[..count].as_flattened(), heights[..count].as_flattened_mut());
                from_fn(|k| f32x16::load_array(simd, from_fn(|lane| heights[lane][k])))
            }
        }
    }

    pub fn fill(&self, grid: GridSlice<'_>) {
        match self {
            Self::Recipe(kernel) => kernel.fill(grid),
            _ => grid.fill_with(|vertices, out| self.vertices(vertices, out)),
        }
    }

    /// Heights that the ground of some cells is proven to be within. Low is above high where there
    /// is none.
    pub fn range(&self, cells: Cells) -> [f64; 2] {
        match self {
            Self::Recipe(kernel) => kernel.range(cells),
            Self::Function(Function { heights, .. }) => [*heights.start(), *heights.end()].map(f64::from),
            Self::Field(_, pyramid) => pyramid.range(cells).map(f64::from),
            Self::Refined(refined) => refined.range(cells),
        }
    }

    /// The most that neighbouring vertices differ, along x and along z.
    pub fn steepest_rise(&self, grid: &Grid) -> DVec2 {
        match self {
            Self::Recipe(kernel) => DVec2::splat(kernel.spread(grid.cell_size.x).change),
            Self::Field(field, _) => field.steepest_rise(),
            Self::Function(_) | Self::Refined(_) => {
                let [low, high] = self.range(grid.cells());
                DVec2::splat((high - low).max(0.0))
            }
        }
    }

    /// A height for a cell that is a hole, so that a coarse mesh can span it.
    #[cfg(feature = "render")]
    pub fn height_near(&self, cell: I64Vec2) -> f32 {
        match self {
            Self::Field(_, pyramid) => pyramid.height_near(cell),
            Self::Refined(refined) => refined.coarse.height_near(cell / refined.factor),
            _ => (self.range(Cells { first: cell, last: cell }).iter().sum::<f64>() / 2.0) as f32,
        }
    }
}

/// The lowest and the highest. Holes are passed over; low is above high if there is nothing else.
pub(crate) fn range_of(heights: impl IntoIterator<Item = f32>) -> [f64; 2] {
    let empty = [f32::INFINITY, f32::NEG_INFINITY];
    heights.into_iter().fold(empty, |[low, high], height| [low.min(height), high.max(height)]).map(f64::from)
}

/// The heights of one half of a cell, unless it touches a hole.
#[inline]
pub(crate) fn solid(half: Half, corners: [f32; 4]) -> Option<[f32; 3]> {
    let heights = half.pick(&corners);
    (!(heights[0] + heights[1] + heights[2]).is_nan()).then_some(heights)
}

/// A rectangle of vertices `step` cells apart, and the buffer for their heights.
pub(crate) struct GridSlice<'a> {
    pub first: I64Vec2,
    pub step: i64,
    pub columns: usize,
    /// The distance between rows in `out`. The last row need not be padded to it.
    pub stride: usize,
    pub out: &'a mut [f32],
}

impl<'a> GridSlice<'a> {
    pub fn new(first: I64Vec2, step: i64, columns: usize, out: &'a mut [f32]) -> Self {
        Self { first, step, columns, stride: columns, out }
    }

    /// Fills the grid in batches that run on from row to row, so that no SIMD lane is idle.
    fn fill_with(self, heights: impl Fn(&[I64Vec2], &mut [f32])) {
        const BATCH: usize = 64;
        let (mut vertices, mut places, mut batch) = ([I64Vec2::ZERO; BATCH], [0; BATCH], [0.0; BATCH]);
        let (mut column, mut row) = (0, 0);
        while row * self.stride < self.out.len() {
            let mut count = 0;
            while count < BATCH && row * self.stride < self.out.len() {
                vertices[count] = self.first + I64Vec2::new(column as i64, row as i64) * self.step;
                places[count] = row * self.stride + column;
                count += 1;
                (column, row) = if column + 1 < self.columns { (column + 1, row) } else { (0, row + 1) };
            }
            heights(&vertices[..count], &mut batch[..count]);
            places[..count].iter().zip(batch).for_each(|(&place, height)| self.out[place] = height);
        }
    }
}
