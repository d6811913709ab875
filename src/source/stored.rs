//! Finite ground that is read from a field's samples.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use glam::{DVec2, I64Vec2};
use once_cell::race::OnceBox;

use super::cache::Budget;
use super::ray::{Crossing, Observer, Span, Track, walk_stored};
use super::slab::Slab;
use super::slab_tree::{LEVELS, NODE_SHIFT, Part, SlabTree, TILE_SHIFT, centre, place, shift, squares_of};
use super::{Drained, GridSlice, HeightField, Source, points, range_of};
use crate::grid::{Cells, Grid, Spot, cells_between};
use crate::inner_loop::each;
use crate::random::Random;

/// Up to this many cells each way, the samples' own range is worth reading.
const FEW_CELLS: i64 = 7;

pub struct Stored {
    field: Arc<HeightField>,
    level: Level,
    heights: [f64; 2],
    /// The nodes of each level, row by row. They add a sixtieth to the samples.
    nodes: [Vec<[Slab; 16]>; LEVELS as usize],
    revision: OnceBox<u64>,
}

impl Stored {
    pub fn new(field: Arc<HeightField>) -> Self {
        let heights = range_of(field.samples().iter().copied());
        let mut stored =
            Self { field, level: Level::new(), heights, nodes: Default::default(), revision: OnceBox::new() };
        for level in 0..LEVELS {
            let nodes = cells_between(I64Vec2::ZERO, stored.grid().last_cell() >> shift(level + 1));
            stored.nodes[level as usize] =
                nodes.map(|index| squares_of(index).map(|square| stored.fit(level, square))).collect();
        }
        stored
    }

    /// The level below is complete.
    fn fit(&self, level: u32, square: I64Vec2) -> Slab {
        if !self.grid().has_cell(square << shift(level)) {
            return Slab::EMPTY;
        }
        if level > 0 {
            return Slab::around_slabs(self.node_at(level - 1, square), 1 << shift(level - 1));
        }
        Slab::around(&<dyn Source>::tile(self, square))
    }

    #[inline]
    fn node_at(&self, level: u32, index: I64Vec2) -> &[Slab; 16] {
        let columns = (self.grid().last_cell().x >> (shift(level) + NODE_SHIFT)) + 1;
        &self.nodes[level as usize][(index.y * columns + index.x) as usize]
    }
}

impl SlabTree for Stored {
    type Node<'a> = &'a [Slab; 16];

    #[inline]
    fn node(&self, level: u32, index: I64Vec2) -> Option<&[Slab; 16]> {
        Some(self.node_at(level, index))
    }

    #[inline]
    fn slab(node: &[Slab; 16], square: I64Vec2) -> Option<Slab> {
        Some(node[place(square)])
    }
}

impl Source for Stored {
    fn grid(&self) -> &Grid {
        &self.field.grid
    }

    #[inline(always)]
    fn corners(&self, cell: I64Vec2, _: Option<usize>) -> [f32; 4] {
        let first = self.field.place(cell);
        let columns = self.field.columns();
        let (near, far) = (&self.field.samples()[first..][..2], &self.field.samples()[first + columns..][..2]);
        [near[0], near[1], far[0], far[1]]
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
        self.grid().locate(DVec2::new(x, z)).map_or(f64::NAN, |Spot { id, fraction }| {
            let places = id.half.places(self.field.place(id.cell), self.field.columns());
            id.half.interpolate(each(places, |place| self.field.samples()[place]), fraction)
        })
    }

    fn heights(&self, points: &[DVec2], out: &mut [f64]) {
        points::in_batches(self, points, out);
    }

    fn range(&self, cells: Cells) -> [f64; 2] {
        if cells.size().max_element() <= FEW_CELLS {
            return range_of(cells_between(cells.first, cells.last + 1).map(|vertex| self.field.height(vertex)));
        }
        let [low, high] = self.slab_range(cells).unwrap_or(self.heights);
        [low.max(self.heights[0]), high.min(self.heights[1])]
    }

    fn steepest_rise(&self) -> DVec2 {
        self.field.steepest_rise()
    }

    fn cast(&self, track: &Track<'_>, span: Span, _: Observer<'_>) -> Option<Crossing> {
        // Scalar code too gains from the wider instruction sets, which can select without a branch.
        dispatch!(self.level, _ => {
            self.traverse(track, span, #[inline(always)] |(Part::TileHeights(_, span) | Part::Unknown(span))| {
                walk_stored(track, span, #[inline(always)] |cell| self.corners(cell, None))
            })
        })
    }

    fn walk(&self, track: &Track<'_>, span: Span) -> Option<Crossing> {
        walk_stored(track, span, |cell| self.corners(cell, None))
    }

    fn may_have_holes(&self) -> bool {
        true
    }

    /// The middle of the smallest slab around the cell that has any ground.
    fn height_near(&self, cell: I64Vec2) -> f32 {
        let middle = |level| {
            let square = cell >> shift(level);
            let slab = self.slab_of(level, square).filter(|slab| !slab.is_empty())?;
            Some(slab.range_at(cell - centre(level, square)))
        };
        let whole = Some(self.heights).filter(|[low, high]| low <= high);
        (0..LEVELS).find_map(middle).or(whole).map_or(0.0, |[low, high]| low.midpoint(high) as f32)
    }

    /// The field's own size bounds the work.
    fn max_query_cells(&self) -> u64 {
        u64::MAX
    }

    fn field(&self) -> Option<&HeightField> {
        Some(&self.field)
    }

    fn drained(&self) -> Option<&Drained> {
        None
    }

    fn revision(&self) -> u64 {
        let start = || self.field.grid.hash_into(Random::new(0).branch_text("field"));
        *self.revision.get_or_init(|| start().branch_heights(self.field.samples()).bits().into())
    }

    fn known_slab(&self, cell: I64Vec2) -> Option<Slab> {
        self.grid().has_cell(cell).then(|| self.slab_of(0, cell >> TILE_SHIFT))?
    }

    /// It has all that a cache could hold.
    fn with_memory(self: Arc<Self>, _: Budget) -> Arc<dyn Source> {
        self
    }
}
