//! Drained land as a [`Source`]: the spline through its control points, its detail, and the cuts of its lines.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x4, f32x16};
use glam::{DVec2, I64Vec2, Vec2};

use super::channels::TILE_SHIFT;
use super::control::SEA_BED;
use super::cuts::Nearest;
use super::detail::CRAGGINESS;
use super::district::around_points;
use super::memory::Memory;
use super::reader::{BLOCK_SHIFT, Block, Reader, SQUARE_SHIFT, Span, middle_of};
use super::{BATCH, Drained, NEAR_FLOOR, SPAN_SHIFT};
use crate::grid::lanes::PairedSpot;
use crate::grid::{CORNERS, Cells, Grid};
use crate::source::cache::{Budget, cached};
use crate::source::kernel::lanes::Real;
use crate::source::ray::{self, Crossing, MARGIN, Observer, Track};
use crate::source::slab::{Slab, union};
use crate::source::tiered::{Rows, patch_range};
use crate::source::{GridSlice, HeightField, MAX_QUERY_CELLS, Source, points};

/// A range of up to so many spans comes from their control points, and one of so many districts from their channels.
const FEW_SPANS: f64 = 150.0;
const FEW_DISTRICTS: f64 = 25.0;

/// Up to a batch of vertices, on their way to heights.
struct Parts {
    spline: [f32; BATCH],
    cragginess: [f32; BATCH],
    /// A bit for each that a line may shape.
    cut: u64,
}

impl Span {
    #[inline(always)]
    fn is_smooth(&self) -> bool {
        let [_, north, south, _] = &self.patch;
        (north[1].to_bits() | north[2].to_bits() | south[1].to_bits() | south[2].to_bits()) & CRAGGINESS == 0
    }

    /// At a `share` of the way across it. It is exact, so neighbours agree on their border.
    #[cfg_attr(optimised, inline(always))]
    fn cragginess<V: Real>(&self, [x, z]: [V; 2]) -> V {
        let [a, b, c, d] = self.corner_cragginess();
        (x * (b - a) + a).mix(x * (d - c) + c, z)
    }

    #[inline(always)]
    fn corner_cragginess(&self) -> [f32; 4] {
        let [_, north, south, _] = &self.patch;
        crate::inner_loop::each([north[1], north[2], south[1], south[2]], |point| (point.to_bits() & CRAGGINESS) as f32)
    }
}

impl Drained {
    #[inline(always)]
    pub(super) fn known_span(&self, span: I64Vec2) -> Option<Span> {
        self.memory.blocks.as_ref()?.read(
            span >> BLOCK_SHIFT,
            #[inline(always)]
            |words| Block::shared_span(words, span),
        )
    }

    #[cold]
    #[inline(never)]
    fn regenerate_corners(&self, cell: I64Vec2) -> [f32; 4] {
        let reader = &mut Reader::new(self);
        let span = reader.block(Cells::one(cell >> self.shift)).span(cell >> self.shift);
        let (mut heights, noise) =
            dispatch!(self.shape.level, simd => self.uncut_corners(simd, &span, Rows::new(simd, span.patch), cell));
        if span.is_cut {
            self.cut(reader, &CORNERS.map(|corner| cell + corner), 0b1111, &noise, &mut heights);
        }
        heights
    }

    #[inline(always)]
    fn within(&self, vertex: I64Vec2) -> I64Vec2 {
        vertex & ((1 << self.shift) - 1)
    }

    /// The heights of a cell's corners before any cut, and their noise. `rows` are those of its `span`.
    #[cfg_attr(optimised, inline(always))]
    fn uncut_corners<S: Simd>(&self, simd: S, span: &Span, rows: Rows<S>, cell: I64Vec2) -> ([f32; 4], [f32; 4]) {
        let within = self.within(cell);
        let spline = f32x4::load_array(simd, self.shape.basis.corners(rows, within));
        let noise = self.shape.detail.noise.plain_corners(simd, cell).expect("it is plain");
        if span.is_smooth() {
            return (*(spline + noise + 0.0), *noise);
        }
        let x = (f32x4::load_array(simd, [0.0, 1.0, 0.0, 1.0]) + within.x as i32 as f32) * self.per_span;
        let z = (f32x4::load_array(simd, [0.0, 0.0, 1.0, 1.0]) + within.y as i32 as f32) * self.per_span;
        (*self.shape.detail.added_to(spline, span.cragginess([x, z]), noise), *noise)
    }

    #[cfg_attr(optimised, inline(always))]
    fn corners_in<S: Simd>(&self, simd: S, cell: I64Vec2) -> f32x4<S> {
        let Some(span) = self.known_span(cell >> self.shift) else {
            return f32x4::load_array(simd, self.regenerate_corners(cell));
        };
        let (heights, noise) = self.uncut_corners(simd, &span, Rows::new(simd, span.patch), cell);
        f32x4::load_array(simd, if span.is_cut { self.cut_cell(cell, noise, heights) } else { heights })
    }

    #[inline(never)]
    fn cut_cell(&self, cell: I64Vec2, noise: [f32; 4], mut heights: [f32; 4]) -> [f32; 4] {
        self.cut(&mut Reader::new(self), &CORNERS.map(|corner| cell + corner), 0b1111, &noise, &mut heights);
        heights
    }

    /// Passes on the lines that are nearest to those of some vertices that have a bit in `wanted`, four at a time, with
    /// their indices.
    #[cfg_attr(optimised, inline(always))]
    pub(super) fn each_nearest<S: Simd>(
        &self,
        simd: S,
        reader: &mut Reader<'_>,
        vertices: &[I64Vec2],
        mut wanted: u64,
        mut visit: impl FnMut(&[usize], Nearest<'_, S>),
    ) {
        let shift = self.shift + SQUARE_SHIFT - SPAN_SHIFT;
        while wanted != 0 {
            let square = vertices[wanted.trailing_zeros() as usize] >> shift;
            let middle = self.shape.vertex_at(middle_of(square));
            let offset = |index: usize| (vertices[index] - middle).as_ivec2().as_vec2() * self.grid.cell_size.x as f32;
            let (mut indices, mut count, mut ends) = ([0; BATCH], 0, [Vec2::MAX, Vec2::MIN]);
            for index in crate::inner_loop::set_bits(wanted) {
                // A square has the vertices of its far sides too, so one cell needs only one.
                if (vertices[index] - middle).abs().max_element() <= 1 << (shift - 1) {
                    (indices[count], count, wanted) = (index, count + 1, wanted ^ 1 << index);
                    ends = [ends[0].min(offset(index)), ends[1].max(offset(index))];
                }
            }
            let pieces = reader.lines(square, (ends[0] + ends[1]) / 2.0, ends[0].distance(ends[1]) / 2.0);
            for four in indices[..if pieces.is_empty() { 0 } else { count }].chunks(4) {
                let (mut x, mut z) = ([0.0; 4], [0.0; 4]);
                for lane in 0..4 {
                    [x[lane], z[lane]] = offset(four[lane.min(four.len() - 1)]).to_array();
                }
                visit(four, Nearest::among(pieces, f32x4::load_array(simd, x), f32x4::load_array(simd, z)));
            }
        }
    }

    #[inline(never)]
    fn cut(&self, reader: &mut Reader<'_>, vertices: &[I64Vec2], wanted: u64, noise: &[f32], heights: &mut [f32]) {
        dispatch!(self.shape.level, simd => self.each_nearest(simd, reader, vertices, wanted, #[inline(always)] |indices, nearest| {
            let (mut ground, mut own_noise) = ([0.0; 4], [0.0; 4]);
            for (lane, &index) in indices.iter().enumerate() {
                (ground[lane], own_noise[lane]) = (heights[index], noise[index]);
            }
            let cut = nearest.cut(&self.shape, f32x4::load_array(simd, ground), f32x4::load_array(simd, own_noise));
            for (lane, &index) in indices.iter().enumerate() {
                heights[index] = cut[lane];
            }
        }));
    }

    /// For up to a batch of vertices.
    fn spline_at(&self, reader: &mut Reader<'_>, vertices: &[I64Vec2], parts: &mut Parts) {
        dispatch!(self.shape.level, simd => {
            let blank = Span { patch: Default::default(), is_cut: false };
            let (mut loaded, mut span, mut rows) = (I64Vec2::MIN, blank, Rows::new(simd, blank.patch));
            for (index, &vertex) in vertices.iter().enumerate() {
                if vertex >> self.shift != loaded {
                    loaded = vertex >> self.shift;
                    span = match reader.known_span(loaded) {
                        Some(span) => span,
                        None => reader.block(self.spans_near(&vertices[index..])).span(loaded),
                    };
                    rows = Rows::new(simd, span.patch);
                }
                let within = self.within(vertex);
                let [a, b, c, d] = span.corner_cragginess();
                let share = within.as_ivec2().as_vec2() * self.per_span;
                let (north, south) = (a + share.x * (b - a), c + share.x * (d - c));
                parts.spline[index] = self.shape.basis.height(rows, within);
                parts.cragginess[index] = north + share.y * (south - north);
                parts.cut |= u64::from(span.is_cut) << index;
            }
        });
    }

    /// The spans of those vertices that are in the first one's block.
    fn spans_near(&self, vertices: &[I64Vec2]) -> Cells {
        let first = Cells::one(vertices[0] >> self.shift);
        let spans = vertices.iter().map(|vertex| vertex >> self.shift);
        spans
            .filter(|span| span >> BLOCK_SHIFT == first.first >> BLOCK_SHIFT)
            .fold(first, |all, span| all.hull(Cells::one(span)))
    }

    /// The same for vertices that are control points, which the spline runs through.
    fn points_at(&self, reader: &mut Reader<'_>, vertices: &[I64Vec2], parts: &mut Parts) {
        let (mut places, mut clearances) = ([I64Vec2::ZERO; BATCH], [0.0; BATCH]);
        places.iter_mut().zip(vertices).for_each(|(place, &vertex)| *place = self.shape.place_of(vertex));
        let mut first = 0;
        for run in vertices.chunk_by(|a, b| a >> self.district_shift() == b >> self.district_shift()) {
            let own = first..first + run.len();
            let land = reader.land(run[0] >> self.district_shift());
            land.points(&self.shape, &places[own.clone()], &mut parts.spline[own.clone()], &mut clearances[own]);
            first += run.len();
        }
        for (index, &clearance) in clearances[..vertices.len()].iter().enumerate() {
            parts.cragginess[index] = (parts.spline[index].to_bits() & CRAGGINESS) as f32;
            parts.cut |= u64::from(clearance < NEAR_FLOOR) << index;
        }
    }

    /// For up to a batch of vertices, whose spline `first_tier` gives.
    fn batch<'a>(
        &self,
        reader: &mut Reader<'a>,
        first_tier: fn(&Self, &mut Reader<'a>, &[I64Vec2], &mut Parts),
        vertices: &[I64Vec2],
        out: &mut [f32],
    ) {
        let mut parts = Parts { spline: [0.0; _], cragginess: [0.0; _], cut: 0 };
        first_tier(self, reader, vertices, &mut parts);
        let mut noise = [0.0; BATCH];
        self.shape.detail.noise.vertices(vertices, &mut noise[..vertices.len()]);
        dispatch!(self.shape.level, simd => {
            for (first, out) in (0..BATCH).step_by(16).zip(out.chunks_mut(16)) {
                let spline = f32x16::from_slice(simd, &parts.spline[first..first + 16]);
                let cragginess = f32x16::from_slice(simd, &parts.cragginess[first..first + 16]);
                let heights = self.shape.detail.added_to(spline, cragginess, f32x16::from_slice(simd, &noise[first..first + 16]));
                out.copy_from_slice(&heights.as_slice()[..out.len()]);
            }
        });
        if parts.cut != 0 {
            self.cut(reader, vertices, parts.cut, &noise, out);
        }
    }

    /// A district is 2 to this power cells wide.
    fn district_shift(&self) -> u32 {
        self.shift + BLOCK_SHIFT + TILE_SHIFT
    }

    fn span_range(&self, block: &Block, span: I64Vec2) -> [f64; 2] {
        let span = block.span(span);
        let [low, high] = patch_range(span.patch);
        let detail = f64::from(self.shape.detail.most_at(span.corner_cragginess().into_iter().fold(0.0, f32::max)));
        let cuts = if span.is_cut { block.levels.map(f64::from) } else { [low, high] };
        [(low - detail).min(cuts[0]), (high + detail).max(cuts[1])]
    }

    /// Walks the parts of a passage over one block that its spans' ranges do not clear.
    fn cross_block(
        &self,
        reader: &mut Reader<'_>,
        track: &Track<'_>,
        passage: ray::Span,
        observer: Observer<'_>,
    ) -> Option<Crossing> {
        let spans = track.squares(self.shift, passage).map(|passage| Cells::one(passage.square)).reduce(Cells::hull)?;
        for passage in track.squares(self.shift, passage) {
            let [low, high] = self.span_range(reader.block(spans), passage.square);
            let part = passage.span.where_between(track.origin_height, track.climb, [low - MARGIN, high + MARGIN]);
            if let Some(part) = part.filter(|_| passage.has_length()) {
                let crossing = self.walk_with(reader, track, part);
                observer(part);
                if crossing.is_some() {
                    return crossing;
                }
            }
        }
        None
    }

    #[inline(never)]
    fn walk_with(&self, reader: &mut Reader<'_>, track: &Track<'_>, span: ray::Span) -> Option<Crossing> {
        dispatch!(self.shape.level, simd => {
            let blank = Span { patch: Default::default(), is_cut: false };
            let (mut loaded, mut own, mut rows, mut is_cut) = (I64Vec2::MIN, blank, Rows::new(simd, blank.patch), false);
            ray::walk_stored(track, span, #[inline(always)] |cell| {
                if cell >> self.shift != loaded {
                    loaded = cell >> self.shift;
                    own = match reader.known_span(loaded) {
                        Some(span) => span,
                        None => reader.block(Cells::one(loaded)).span(loaded),
                    };
                    (rows, is_cut) = (Rows::new(simd, own.patch), own.is_cut);
                }
                let (mut heights, noise) = self.uncut_corners(simd, &own, rows, cell);
                if is_cut {
                    self.cut(reader, &CORNERS.map(|corner| cell + corner), 0b1111, &noise, &mut heights);
                }
                heights
            })
        })
    }
}

impl Source for Drained {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn corners(&self, cell: I64Vec2, _: Option<usize>) -> [f32; 4] {
        dispatch!(self.shape.level, simd => *self.corners_in(simd, cell))
    }

    fn vertices(&self, vertices: &[I64Vec2], out: &mut [f32]) {
        let mut reader = Reader::new(self);
        let is_on_lattice = vertices.len() > 4 && vertices.iter().all(|&vertex| self.within(vertex) == I64Vec2::ZERO);
        reader.is_passing = is_on_lattice && vertices.len() > BATCH;
        for (vertices, out) in vertices.chunks(BATCH).zip(out.chunks_mut(BATCH)) {
            self.batch(&mut reader, if is_on_lattice { Self::points_at } else { Self::spline_at }, vertices, out);
        }
    }

    fn fill(&self, grid: GridSlice<'_>) {
        let reader = &mut Reader::new(self);
        let is_on_lattice = self.within(grid.first | grid.step) == I64Vec2::ZERO;
        reader.is_passing = grid.step >> self.shift >= 4;
        // A tile at a time, so that each is made once.
        grid.by_squares(self.district_shift() + 1, &mut |parent| {
            parent.by_squares(self.district_shift(), &mut |district| {
                if is_on_lattice {
                    return district
                        .fill_past([0, 0], &mut |vertices, out| self.batch(reader, Self::points_at, vertices, out));
                }
                district.by_squares(self.shift + BLOCK_SHIFT, &mut |block| {
                    let last = block.vertex(block.columns - 1, block.rows() - 1);
                    reader.block(Cells { first: block.first, last }.coarsened(self.shift));
                    block.fill_in_squares(&mut |vertices, out| self.batch(reader, Self::spline_at, vertices, out));
                });
            });
        });
    }

    fn height(&self, x: f64, z: f64) -> f64 {
        dispatch!(self.shape.level, simd => {
            let Some(spot) = PairedSpot::locate(simd, &self.grid, DVec2::new(x, z)) else { return f64::NAN };
            spot.interpolate(self.corners_in(simd, spot.cell))
        })
    }

    fn heights(&self, points: &[DVec2], out: &mut [f64]) {
        points::in_batches_if_close(self, self.shift, points, out);
    }

    fn range(&self, cells: Cells) -> [f64; 2] {
        let (spans, districts) = (cells.coarsened(self.shift), cells.coarsened(self.district_shift()));
        let mut reader = Reader::new(self);
        let whole = around_points(&self.shape, [SEA_BED, self.shape.ceiling + 400.0]).map(f64::from);
        let [low, high] = if spans.count() <= FEW_SPANS {
            union(spans.parts(BLOCK_SHIFT).map(|spans| {
                let block = reader.block(spans);
                union(spans.iter().map(|span| self.span_range(block, span)))
            }))
        } else if districts.count() <= FEW_DISTRICTS {
            union(districts.iter().map(|index| reader.land(index).range(&self.shape).map(f64::from)))
        } else {
            whole
        };
        [low.max(whole[0]), high.min(whole[1])]
    }

    fn steepest_rise(&self) -> DVec2 {
        <dyn Source>::whole_rise(self)
    }

    fn cast(&self, track: &Track<'_>, span: ray::Span, observer: Observer<'_>) -> Option<Crossing> {
        let reader = &mut Reader::new(self);
        let mut district = (I64Vec2::MIN, [0.0; 2]);
        track.squares(self.shift + BLOCK_SHIFT, span).filter(|passage| passage.has_length()).find_map(|passage| {
            let index = passage.square >> TILE_SHIFT;
            if district.0 != index && reader.known_block(passage.square).is_none() {
                district = (index, reader.land(index).range(&self.shape).map(f64::from));
            }
            let part = match district.0 == index {
                true => passage.span.where_between(track.origin_height, track.climb, district.1)?,
                false => passage.span,
            };
            self.cross_block(reader, track, part, observer)
        })
    }

    fn walk(&self, track: &Track<'_>, span: ray::Span) -> Option<Crossing> {
        self.walk_with(&mut Reader::new(self), track, span)
    }

    fn may_have_holes(&self) -> bool {
        false
    }

    fn height_near(&self, cell: I64Vec2) -> f32 {
        self.corners(cell, None)[0]
    }

    fn max_query_cells(&self) -> u64 {
        MAX_QUERY_CELLS
    }

    fn field(&self) -> Option<&HeightField> {
        None
    }

    fn drained(&self) -> Option<&Drained> {
        Some(self)
    }

    fn revision(&self) -> u64 {
        self.shape.revision
    }

    fn known_slab(&self, _: I64Vec2) -> Option<Slab> {
        None
    }

    fn with_memory(self: Arc<Self>, budget: Budget) -> Arc<dyn Source> {
        let own = Self { memory: Arc::new(Memory::new(budget.controls + budget.slabs / 4)), ..Self::clone(&self) };
        cached(Arc::new(own), Budget { controls: 0, slabs: budget.slabs - budget.slabs / 4, ..budget })
    }
}
