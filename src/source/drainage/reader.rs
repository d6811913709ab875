//! What one query holds while it runs: a district, a block of its control points, and the lines around some vertices.
//! Each comes from the memory, or else is regenerated. All lie on the stack.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::{I64Vec2, Vec2};

use super::channels::{FINEST, TILE_SHIFT, Tile};
use super::cuts::{self, KNOWN};
use super::district::{District, Land, PLANNED};
use super::lines::{Piece, Tracer};
use super::memory::SharedBlock;
use super::{BATCH, Drained, SPAN_SHIFT};
use crate::grid::{Cells, cells_between};
use crate::source::kernel::Exposure;
use crate::source::tiered::Patch;

/// A block is a cell of the finest grid of channels, and 2 to this power spans wide.
pub const BLOCK_SHIFT: u32 = FINEST - SPAN_SHIFT;
/// The points that its spans read, along a side.
const SIDE: usize = (1 << BLOCK_SHIFT) + 3;
/// Lines are remembered by squares of 2 to this power metres.
pub const SQUARE_SHIFT: u32 = 6;
/// More pieces than the busiest junction brings to one square.
const MAX_PIECES: usize = 176;

/// Of one that is made for some of its spans, only what those read means anything.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Block {
    /// A bit for each span that a river or a road may shape.
    cut: [u32; 2],
    points: [f32; SIDE * SIDE],
    /// The heights that those take the ground towards. Low is above high if it knows of no line.
    pub levels: [f32; 2],
    /// At the corners of the planned cell that it lies in.
    exposures: [Exposure; 4],
}

/// The control points that a span reads, and whether a line may shape it.
#[derive(Clone, Copy)]
pub struct Span {
    pub patch: Patch,
    pub is_cut: bool,
}

/// The place of a span's first point, and its bit.
#[inline(always)]
fn places_of(span: I64Vec2) -> (usize, usize) {
    let within = (span & ((1 << BLOCK_SHIFT) - 1)).as_usizevec2();
    (within.y * SIDE + within.x, within.y << BLOCK_SHIFT | within.x)
}

impl Block {
    #[inline(always)]
    pub fn span(&self, span: I64Vec2) -> Span {
        let (first, bit) = places_of(span);
        let patch = crate::inner_loop::each([0, 1, 2, 3], |row| {
            *self.points[first + row * SIDE..].first_chunk().expect("it is inside")
        });
        Span { patch, is_cut: self.cut[bit / 32] >> (bit % 32) & 1 == 1 }
    }

    /// The same for one in the memory.
    #[inline(always)]
    pub fn shared_span(words: &SharedBlock, span: I64Vec2) -> Span {
        let (first, bit) = places_of(span);
        let patch =
            crate::inner_loop::each([0, 1, 2, 3], |row| words.get(offset_of!(Self, points) + 4 * (first + row * SIDE)));
        Span { patch, is_cut: words.get::<u32>(offset_of!(Self, cut) + bit / 32 * 4) >> (bit % 32) & 1 == 1 }
    }
}

/// The pieces that are known within `radius` of a place. They count from the middle of its square.
#[derive(Zeroable)]
struct Lines {
    count: usize,
    pieces: [Piece; MAX_PIECES],
}

impl Lines {
    #[inline]
    fn push(&mut self, piece: &Piece) {
        self.pieces[self.count.min(MAX_PIECES - 1)] = *piece;
        self.count = (self.count + 1).min(MAX_PIECES);
    }
}

pub struct Reader<'a> {
    drained: &'a Drained,
    land: Option<Land>,
    /// A planned district. That is enough for all but heights.
    outline: Option<(I64Vec2, District)>,
    /// With the spans that it has.
    block: Option<(Cells, Block)>,
    lines: Option<Lines>,
    /// Whether it takes only a few points from each of many districts.
    pub is_passing: bool,
}

/// In metres.
#[inline(always)]
pub fn middle_of(square: I64Vec2) -> I64Vec2 {
    (2 * square + 1) << (SQUARE_SHIFT - 1)
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub fn new(drained: &'a Drained) -> Self {
        Self { drained, land: None, outline: None, block: None, lines: None, is_passing: false }
    }

    pub fn land(&mut self, index: I64Vec2) -> &mut Land {
        land_in(&mut self.land, self.drained, index, self.is_passing)
    }

    /// The planned district that holds a place.
    pub fn outline(&mut self, place: I64Vec2) -> (Tile, &District) {
        outline_in(&mut self.outline, self.drained, place)
    }

    /// A span that it or the memory has at hand.
    #[inline(always)]
    pub fn known_span(&self, span: I64Vec2) -> Option<Span> {
        match &self.block {
            Some((spans, block)) if spans.contains(Cells::one(span)) => Some(block.span(span)),
            _ => self.drained.known_span(span),
        }
    }

    /// The whole of a block, if the memory has it.
    pub fn known_block(&mut self, index: I64Vec2) -> Option<&Block> {
        let (spans, block) = self.block.get_or_insert_with(|| (Cells::one(I64Vec2::MIN), Block::zeroed()));
        let is_known = self.drained.memory.read_block(index, block);
        *spans = if is_known { spans_of(index) } else { Cells::one(I64Vec2::MIN) };
        is_known.then_some(block)
    }

    /// The block that some spans lie in.
    #[inline(never)]
    pub fn block(&mut self, spans: Cells) -> &Block {
        let index = spans.first >> BLOCK_SHIFT;
        if !self.block.as_ref().is_some_and(|(held, _)| held.contains(spans)) && self.known_block(index).is_none() {
            self.regenerate(spans);
        }
        &self.block.as_ref().expect("it has been made").1
    }

    fn regenerate(&mut self, mut spans: Cells) {
        let Drained { shape, memory, .. } = self.drained;
        let index = spans.first >> BLOCK_SHIFT;
        let is_kept = memory.wants_block(index);
        if is_kept {
            spans = spans_of(index);
        }
        let land = land_in(&mut self.land, self.drained, index >> TILE_SHIFT, false);
        let (_, block) = self.block.insert((spans, Block::zeroed()));
        block.exposures = land.district.exposures(land.tile(), index << FINEST);

        let corner = index << BLOCK_SHIFT;
        let mut points = cells_between(spans.first - 1, spans.last + 2).peekable();
        let mut clearance = f32::MAX;
        while points.peek().is_some() {
            let (mut places, mut heights, mut clearances) = ([I64Vec2::ZERO; BATCH], [0.0; BATCH], [0.0; BATCH]);
            let count = places.iter_mut().zip(&mut points).map(|(place, point)| *place = point << SPAN_SHIFT).count();
            land.points(shape, &places[..count], &mut heights[..count], &mut clearances);
            for k in 0..count {
                let within = ((places[k] >> SPAN_SHIFT) - corner + 1).as_usizevec2();
                block.points[within.y * SIDE + within.x] = heights[k];
                clearance = clearance.min(clearances[k]);
            }
        }
        block.levels = [f32::MAX, f32::MIN];
        if clearance < super::NEAR_FLOOR {
            // Those of the whole block, so that its levels do not depend on which spans are made.
            let centre = (2 * index + 1) << (FINEST - 1);
            let radius = 0.71 * (1 << FINEST) as f32;
            let visit = &mut |piece: &Piece| {
                let (reach, [low, high]) = cuts::extent(shape, piece);
                block.levels =
                    [block.levels[0].min(low + shape.sea_level), block.levels[1].max(high + shape.sea_level)];
                for span in spans.iter() {
                    let middle = (((2 * span + 1) << (SPAN_SHIFT - 1)) - centre).as_ivec2().as_vec2();
                    let (_, bit) = places_of(span);
                    block.cut[bit / 32] |= u32::from(piece.gap_to(middle) < reach + 1.42 * HALF_SPAN) << (bit % 32);
                }
            };
            let mut tracer =
                Tracer { level: shape.level, centre, radii: KNOWN.map(|known| known + radius), coarseness: 0.0, visit };
            land.district.valleys().iter().for_each(|valley| tracer.trace(valley));
        }
        if is_kept {
            memory.keep_block(index, block);
        }
    }

    /// The exposures at a block's corners, if the memory has it, and whether it knows of any line.
    pub fn known_exposures(&self, index: I64Vec2) -> Option<([Exposure; 4], bool)> {
        self.drained.memory.blocks.as_ref()?.read(index, |words| {
            let [low, high]: [f32; 2] = words.get(offset_of!(Block, levels));
            (words.get(offset_of!(Block, exposures)), low <= high)
        })
    }

    /// The pieces that are known within `radius` of a place in a square. Both count from its middle.
    pub fn lines(&mut self, square: I64Vec2, place: Vec2, radius: f32) -> &[Piece] {
        let Drained { shape, memory, .. } = self.drained;
        let lines = self.lines.get_or_insert_with(Lines::zeroed);
        let is_known = |piece: &Piece| piece.gap_to(place) < KNOWN[usize::from(piece.is_water())] + radius + 0.01;
        lines.count = 0;
        if !memory.read_lines(square, |piece| {
            if is_known(piece) {
                lines.push(piece)
            }
        }) {
            lines.count = 0;
            let is_kept = memory.wants_lines(square);
            let district =
                match self.land.as_ref().filter(|land| land.index == square >> (FINEST + TILE_SHIFT - SQUARE_SHIFT)) {
                    Some(land) => &land.district,
                    None => outline_in(&mut self.outline, self.drained, middle_of(square)).1,
                };
            let (offset, radius) = match is_kept {
                true => (I64Vec2::ZERO, 0.71 * (1 << SQUARE_SHIFT) as f32),
                false => (place.as_i64vec2(), radius + 1.5),
            };
            let visit = &mut |piece: &Piece| {
                let mut piece = *piece;
                piece.ends.iter_mut().for_each(|end| end.at += offset.as_vec2());
                lines.push(&piece);
            };
            let (centre, radii) = (middle_of(square) + offset, KNOWN.map(|known| known + radius));
            let mut tracer = Tracer { level: shape.level, centre, radii, coarseness: 0.0, visit };
            district.valleys().iter().for_each(|valley| tracer.trace(valley));
            if is_kept {
                memory.keep_lines(square, &lines.pieces[..lines.count]);
            }
        }
        &lines.pieces[..lines.count]
    }
}

const HALF_SPAN: f32 = (1 << (SPAN_SHIFT - 1)) as f32;

fn spans_of(block: I64Vec2) -> Cells {
    Cells { first: block << BLOCK_SHIFT, last: ((block + 1) << BLOCK_SHIFT) - 1 }
}

#[inline(never)]
fn land_in<'a>(held: &'a mut Option<Land>, drained: &Drained, index: I64Vec2, is_passing: bool) -> &'a mut Land {
    let land = held.get_or_insert_with(Land::blank);
    if land.index != index {
        land.load(&drained.shape, &drained.memory, index, is_passing);
    }
    land
}

#[inline(never)]
fn outline_in<'a>(
    held: &'a mut Option<(I64Vec2, District)>,
    drained: &Drained,
    place: I64Vec2,
) -> (Tile, &'a District) {
    let tile = Tile { shift: PLANNED, index: place >> (PLANNED + TILE_SHIFT) };
    let (index, district) = held.get_or_insert_with(|| (I64Vec2::MIN, District::zeroed()));
    if std::mem::replace(index, tile.index) != tile.index {
        district.load(&drained.shape, &drained.memory, tile);
    }
    (tile, district)
}
