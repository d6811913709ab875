//! The squares of cells that the tree's nodes stand for.

use glam::{DVec2, I64Vec2, U16Vec2};

use crate::grid::{Cells, Grid, cells_between};

/// A square of level 0 has 2 to this power cells along a side. Each level has 4 × 4 of the one below.
const TILE_SHIFT: u32 = 4;
/// The vertices along a side of level 0.
pub(super) const TILE_SIDE: usize = (1 << TILE_SHIFT) + 1;
/// It is added to cells, and puts the origin near the middle of a square of every level. On a
/// border, two edits beside the origin would share no square but the largest.
const BIAS: i64 = 0x0666_6666_6666_6660;

#[derive(Clone, Copy)]
pub(super) struct Square {
    pub level: u32,
    index: I64Vec2,
}

fn shift(level: u32) -> u32 {
    TILE_SHIFT + 2 * level
}

impl Square {
    #[inline]
    pub fn around(cell: I64Vec2, level: u32) -> Self {
        Self { level, index: (cell + BIAS) >> shift(level) }
    }

    #[inline]
    pub fn side(self) -> i64 {
        1 << shift(self.level)
    }

    #[inline]
    pub fn cells(self) -> Cells {
        let first = (self.index << shift(self.level)) - BIAS;
        Cells { first, last: first + (self.side() - 1) }
    }

    /// Where a cell, or the nearest that it has, lies in it. Large squares lose the low bits.
    #[inline]
    pub fn position_of(self, cell: I64Vec2) -> U16Vec2 {
        let Cells { first, last } = self.cells();
        ((cell.clamp(first, last) - first) >> shift(self.level).saturating_sub(u16::BITS)).as_u16vec2()
    }

    /// Where the vertices of one of level 0 are, in the order of its values.
    pub fn places(self, grid: &Grid) -> [DVec2; TILE_SIDE * TILE_SIDE] {
        let first = self.cells().first;
        std::array::from_fn(|place| {
            grid.position(first + I64Vec2::new((place % TILE_SIDE) as i64, (place / TILE_SIDE) as i64))
        })
    }

    pub fn parent(self) -> Self {
        Self { level: self.level + 1, index: self.index >> 2 }
    }

    /// Its index among its parent's children.
    #[inline]
    pub fn place(self) -> usize {
        ((self.index.y & 3) << 2 | self.index.x & 3) as usize
    }

    /// The children that have some of these cells.
    pub fn children_over(self, cells: Cells) -> impl Iterator<Item = Self> {
        let level = self.level - 1;
        let corner = move |cell| Self::around(cell, level).index;
        let indices = cells.overlap(self.cells()).map(|cells| cells_between(corner(cells.first), corner(cells.last)));
        indices.into_iter().flatten().map(move |index| Self { level, index })
    }
}

/// Which of a square's 16 × 16 parts have been touched, row by row.
#[derive(Clone, Copy, Default)]
pub(super) struct Mask([u16; 16]);

impl Mask {
    pub const FULL: Self = Self([u16::MAX; 16]);

    fn part_of(cell: I64Vec2, level: u32) -> I64Vec2 {
        (cell + BIAS) >> (shift(level) - 4) & 15
    }

    /// For a cell of the square, which is of this level.
    #[inline(always)]
    pub fn has(&self, cell: I64Vec2, level: u32) -> bool {
        let part = Self::part_of(cell, level);
        self.0[part.y as usize] >> part.x & 1 == 1
    }

    /// Marks the parts that have some of `cells`, unless their own cells are proven `untouched`.
    pub fn mark(&mut self, square: Square, cells: Cells, untouched: impl Fn(Cells) -> bool) {
        let Some(cells) = cells.overlap(square.cells()) else { return };
        let side = square.side() / 16;
        let corner = square.cells().first;
        for part in cells_between(Self::part_of(cells.first, square.level), Self::part_of(cells.last, square.level)) {
            let first = corner + part * side;
            let row = &mut self.0[part.y as usize];
            if *row >> part.x & 1 == 0 && !untouched(Cells { first, last: first + (side - 1) }) {
                *row |= 1 << part.x;
            }
        }
    }
}

/// A vertex's index among the values of the tile that has `cell`.
#[inline]
pub(super) fn place_in_tile(cell: I64Vec2, vertex: I64Vec2) -> usize {
    let at = vertex - (cell >> TILE_SHIFT << TILE_SHIFT);
    at.y as usize * TILE_SIDE + at.x as usize
}
