//! Vertex heights and their bounds. A source answers for itself, and may wrap another.

mod cache;
mod chord_errors;
mod drainage;
pub(crate) mod edited;
mod envelopes;
mod function;
mod grid_slice;
mod interval;
mod kernel;
mod layered;
mod network;
mod points;
pub(crate) mod ray;
mod refined;
mod regions;
mod remains;
mod slab;
mod slab_tree;
mod spline;
mod stored;
mod tiered;
mod window;

use std::sync::Arc;

use glam::{DVec2, I64Vec2};

pub(crate) use self::cache::{Budget, Store};
pub(crate) use self::chord_errors::ChordErrors;
pub(crate) use self::drainage::{Crossroads, Drained};
pub(crate) use self::function::Function;
pub(crate) use self::grid_slice::GridSlice;
pub(crate) use self::interval::Interval;
#[cfg(test)]
pub(crate) use self::kernel::tests::simd_levels;
pub(crate) use self::kernel::{CraterField, Geography, Kernel, Survey, Tiling};
pub(crate) use self::layered::Layered;
pub(crate) use self::network::{Course, Line, Network};
use self::ray::{Crossing, Observer, Span, Track};
pub(crate) use self::refined::Refined;
pub(crate) use self::remains::nearest_remains;
use self::slab::Slab;
use self::slab_tree::{TILE_SHIFT, TILE_SIDE, TileHeights};
pub(crate) use self::stored::Stored;
pub(crate) use self::tiered::Tiered;
pub(crate) use self::window::HeightWindow;
use crate::field::HeightField;
use crate::grid::{Cells, Grid, Half, Spot, TriangleId};

/// Where heights come from. Callers ask only for vertices that its grid has; NaN is a hole.
///
/// No method has a default, so a new source chooses each path. `points` and `ray` have general ones.
pub(crate) trait Source: Send + Sync {
    fn grid(&self) -> &Grid;

    /// The heights of a cell's corners. That of the `unused` corner means nothing.
    fn corners(&self, cell: I64Vec2, unused: Option<usize>) -> [f32; 4];

    fn vertices(&self, vertices: &[I64Vec2], out: &mut [f32]);

    fn fill(&self, grid: GridSlice<'_>);

    /// The height at (x, z) in metres. It is NaN where there is no ground, and may be on a border of it.
    fn height(&self, x: f64, z: f64) -> f64;

    /// [`height`](Self::height) for each point.
    fn heights(&self, points: &[DVec2], out: &mut [f64]);

    /// Heights that the ground of some cells is proven to be within. Low is above high where there
    /// is none.
    fn range(&self, cells: Cells) -> [f64; 2];

    /// The most that neighbouring vertices differ, along x and along z.
    fn steepest_rise(&self) -> DVec2;

    /// A ray's first crossing, given that there is none before `span`. It walks whatever it cannot prove
    /// empty. The crossing may lie past the span, in its last cell.
    fn cast(&self, track: &Track<'_>, span: Span, observer: Observer<'_>) -> Option<Crossing>;

    /// The same for a span of which no bound will clear any more.
    fn walk(&self, track: &Track<'_>, span: Span) -> Option<Crossing>;

    /// Whether it may have holes, or an edge within reach.
    fn may_have_holes(&self) -> bool;

    /// A height for a cell that is a hole, so that a coarse mesh can span it.
    #[cfg_attr(not(feature = "render"), allow(dead_code))]
    fn height_near(&self, cell: I64Vec2) -> f32;

    /// The most cells that one query may cover. It keeps regeneration from running for minutes.
    fn max_query_cells(&self) -> u64;

    /// Its samples, if it is nothing but those.
    fn field(&self) -> Option<&HeightField>;

    /// The drained land that it is made from, with its memory, if it is made from any.
    fn drained(&self) -> Option<&Drained>;

    /// A hash of what decides its heights, the same on every machine.
    fn revision(&self) -> u64;

    /// That of any cell's tile, if it has one at hand.
    fn known_slab(&self, cell: I64Vec2) -> Option<Slab>;

    /// The same ground with a new memory, in place of any that it has.
    fn with_memory(self: Arc<Self>, budget: Budget) -> Arc<dyn Source>;
}

/// [`Source::max_query_cells`] for ground that is regenerated.
pub(crate) const MAX_QUERY_CELLS: u64 = 1 << 28;

impl dyn Source + '_ {
    /// The heights of a triangle's vertices, unless one is a hole or off the ground.
    #[inline]
    pub fn triangle(&self, id: TriangleId) -> Option<[f32; 3]> {
        self.grid().has_cell(id.cell).then(|| solid(id.half, self.corners(id.cell, Some(id.half.unused_corner()))))?
    }

    /// A triangle owns its border, so the very rim of a hole is ground.
    #[cold]
    pub fn beside_hole(&self, spot: Spot) -> Option<(Spot, [f32; 3])> {
        spot.sharers().find_map(|spot| Some((spot, self.triangle(spot.id)?)))
    }

    /// [`Source::fill`] for any vertices. Those off the ground are NaN.
    pub fn fill_anywhere(&self, grid: GridSlice<'_>) {
        if let Some(on_ground) = grid.clipped(self.grid()) {
            self.fill(on_ground);
        }
    }

    /// The heights of a tile's vertices.
    fn tile(&self, tile: I64Vec2) -> TileHeights {
        let mut heights = [[0.0; TILE_SIDE]; TILE_SIDE];
        self.fill_anywhere(GridSlice::new(tile << TILE_SHIFT, 1, TILE_SIDE, heights.as_flattened_mut()));
        heights
    }

    /// [`Source::steepest_rise`] where only the range of heights is known.
    fn whole_rise(&self) -> DVec2 {
        let [low, high] = self.range(self.grid().cells());
        DVec2::splat((high - low).max(0.0))
    }
}

/// The lowest and the highest. Holes are passed over; low is above high if there is nothing else.
#[inline]
pub(crate) fn range_of(heights: impl IntoIterator<Item = f32>) -> [f64; 2] {
    let empty = [f32::INFINITY, f32::NEG_INFINITY];
    let widen = |[low, high]: [f32; 2], height: f32| {
        [if height < low { height } else { low }, if height > high { height } else { high }]
    };
    let [low, high] = heights.into_iter().fold(empty, widen);
    [low.into(), high.into()]
}

/// The heights of one half of a cell, unless it touches a hole.
#[inline]
pub(crate) fn solid(half: Half, corners: [f32; 4]) -> Option<[f32; 3]> {
    let heights = half.pick(&corners);
    (!(heights[0] + heights[1] + heights[2]).is_nan()).then_some(heights)
}
