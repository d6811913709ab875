//! [`Slab`]s for ever larger squares, from tiles of 16² cells up to 4,096², and the ways to read them.
//!
//! A node holds the slabs of 4 × 4 squares of one level. Together they are the square of the next level
//! that has the node's index.

use glam::I64Vec2;

use super::ray::{Crossing, Span, Track};
use super::slab::{Slab, union};
use crate::grid::{Cells, cells_between};
use crate::inner_loop::each;

pub const LEVELS: u32 = 5;
/// A tile, the square of level 0, is 2 to this power cells wide.
pub const TILE_SHIFT: u32 = 4;
/// The vertices along its side.
pub const TILE_SIDE: usize = (1 << TILE_SHIFT) + 1;
/// The same for a node, in squares.
pub const NODE_SHIFT: u32 = 2;
/// A span with fewer grid lines than this reads its heights sooner than a slab.
pub const WORTH_SKIPPING: u32 = 6;

pub type TileHeights = [[f32; TILE_SIDE]; TILE_SIDE];

/// The squares of a level are 2 to this power cells wide.
pub fn shift(level: u32) -> u32 {
    TILE_SHIFT + NODE_SHIFT * level
}

/// The vertex in the middle of a square.
pub fn centre(level: u32, square: I64Vec2) -> I64Vec2 {
    (square * 2 + 1) << (shift(level) - 1)
}

/// A square's place among its node's slabs.
#[inline]
pub fn place(square: I64Vec2) -> usize {
    ((square.y & 3) * 4 + (square.x & 3)) as usize
}

/// The squares of a node, in that order.
pub fn squares_of(node: I64Vec2) -> [I64Vec2; 16] {
    std::array::from_fn(|place| (node << NODE_SHIFT) + I64Vec2::new(place as i64 % 4, place as i64 / 4))
}

/// A part of a ray that the slabs do not prove clear.
pub enum Part {
    /// Over this tile.
    TileHeights(I64Vec2, Span),
    /// Over tiles that have no slab.
    Unknown(Span),
}

/// It may lack any node or slab, but a node's ancestors lead to it.
pub trait SlabTree {
    type Node<'a>: Copy
    where
        Self: 'a;

    fn node(&self, level: u32, index: I64Vec2) -> Option<Self::Node<'_>>;

    fn slab(node: Self::Node<'_>, square: I64Vec2) -> Option<Slab>;

    fn slab_of(&self, level: u32, square: I64Vec2) -> Option<Slab> {
        Self::slab(self.node(level, square >> NODE_SHIFT)?, square)
    }

    /// [`Source::range`](super::Source::range), unless a slab is lacking.
    fn slab_range(&self, cells: Cells) -> Option<[f64; 2]> {
        // The smallest squares of which 3 × 3 are enough.
        let level = (0..LEVELS).find(|&level| cells.size().max_element() <= 2 << shift(level))?;
        let shift = shift(level);
        let mut all = union([].into_iter());
        for square in cells_between(cells.first >> shift, cells.last >> shift) {
            let slab = self.slab_of(level, square)?;
            let corner = square << shift;
            if !slab.is_empty() {
                let [first, last] =
                    each([cells.first, cells.last + 1], |vertex| vertex.clamp(corner, corner + (1 << shift)));
                all = union([all, slab.range(first - centre(level, square), last - centre(level, square))].into_iter());
            }
        }
        Some(all)
    }

    /// Passes the parts of a span to `visit`, in order, until it finds a crossing.
    #[cfg_attr(optimised, inline(always))]
    fn traverse(
        &self,
        track: &Track<'_>,
        span: Span,
        mut visit: impl FnMut(Part) -> Option<Crossing>,
    ) -> Option<Crossing> {
        // It starts at squares of which the span crosses one or two, and which have no node.
        let lines = track.lines_in(span) as u32;
        let top = if lines < WORTH_SKIPPING {
            0
        } else {
            (lines.ilog2().saturating_sub(TILE_SHIFT + 1) / NODE_SHIFT + 1).min(LEVELS)
        };
        let mut level = top;
        let mut node = None;
        let mut squares = track.squares(shift(top), span);
        // Where it goes on at each level above this one.
        let mut stack = [const { None }; LEVELS as usize];
        loop {
            let Some(passage) = squares.next() else {
                (node, squares) = stack.get_mut(level as usize)?.take()?;
                level += 1;
                continue;
            };
            let slab = node.and_then(|node| Self::slab(node, passage.square));
            let side = squares.side();
            let part = match slab {
                Some(slab) => slab.clip(track, &passage, side),
                None => Some(passage.span),
            };
            let Some(span) = part.filter(|_| passage.has_length()) else { continue };
            let part = if level == 0 {
                if slab.is_some() || top == 0 { Part::TileHeights(passage.square, span) } else { Part::Unknown(span) }
            } else if let below @ Some(_) = self.node(level - 1, passage.square) {
                level -= 1;
                stack[level as usize] = Some((node, squares));
                node = below;
                squares = track.squares(shift(level), span);
                continue;
            } else {
                Part::Unknown(span)
            };
            if let crossing @ Some(_) = visit(part) {
                return crossing;
            }
        }
    }
}
