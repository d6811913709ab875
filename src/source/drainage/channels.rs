//! The channels that branch from the main valleys, on ever finer grids.
//!
//! Each cell holds one node, which drains to a lower one in a neighbouring cell. So every channel falls to a main valley
//! or the sea, whatever the chances are. Halving the cells takes four steps, none of which looks past a neighbour:
//!
//! ```text
//!   ┌───────┬───────┐      ┌───┬───┬───┬───┐   1. Each link gains a node (o) on each side of the border that it crosses.
//!   │ ●     │       │      │ ●─┼─o │ + │ + │   2. The main valleys put a node in each cell that they pass through.
//!   │   ‾‾──┼──_    │  →   ├───┼───╲─│─┼─│─┤   3. Each cell that is still empty gains a spring (+), above the nodes
//!   │       │   ‾●  │      │ +─┼─+ │ o─┼─● │      around it by a slope that is steeper on each finer grid.
//!   └───────┴───────┘      └───┴───┴───┴───┘   4. A node that towers over a neighbour slumps, and drains to that.
//! ```
//!
//! After Gaillard et al., "Dendry: A Procedural Model for Dendritic Patterns" (2019), with a grid in place of its searches.

use bytemuck::{Pod, Zeroable};
use fearless_simd::dispatch;
use glam::{I64Vec2, IVec2};

use super::Shape;
use super::control::Control;
use super::draft::Draft;
use super::valley::Valley;
use crate::grid::{Cells, cells_between};

/// Cells are 2 to these powers metres wide on the coarsest grid and on the finest.
pub const COARSEST: u32 = 12;
pub const FINEST: u32 = 7;
/// A tile has 2 to this power cells along a side. Its window has a margin of half as many all round.
pub const TILE_SHIFT: u32 = 3;
pub const SIDE: usize = 2 << TILE_SHIFT;
const MARGIN: i64 = 1 << (TILE_SHIFT - 1);
/// A cell whose main valleys would be this many metres under the sea needs no channel.
const OFFSHORE: f32 = -25.0;
/// The way of a node that drains to none. The others are `3 × (z + 1) + (x + 1)`.
pub const OUTLET: u8 = 4;
/// Marks the way of a channel's head.
pub const SPRING: u8 = 16;

pub type Window<T = f32> = [[T; SIDE]; SIDE];

/// The nodes of a tile's window.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Channels {
    /// From 0 to 1 across its cell.
    pub x: Window,
    pub z: Window,
    pub height: Window,
    pub uplift: Window,
    pub way: Window<u8>,
}

/// A square of cells on one of the grids.
#[derive(Clone, Copy, PartialEq)]
pub struct Tile {
    /// Its cells are 2 to this power metres wide.
    pub shift: u32,
    pub index: I64Vec2,
}

impl Tile {
    pub fn parent(self) -> Self {
        Self { shift: self.shift + 1, index: self.index >> 1 }
    }

    /// The first cell of its window.
    pub fn first(self) -> I64Vec2 {
        (self.index << TILE_SHIFT) - MARGIN
    }

    /// The cell of its parent's window that holds the second cell before its own first.
    #[inline(always)]
    pub fn corner_in_parent(self) -> IVec2 {
        (((self.first() - 2) >> 1_u32) - self.parent().first()).as_ivec2()
    }

    /// In metres.
    pub fn centre(self) -> I64Vec2 {
        (self.first() + SIDE as i64 / 2) << self.shift
    }

    /// The cells of its window that are ever read.
    pub fn cells(self) -> Cells {
        Cells { first: self.first() + 1, last: self.first() + SIDE as i64 - 2 }
    }
}

/// The cells of the next coarser grid that some cells depend on.
pub fn sources_of(cells: Cells) -> Cells {
    Cells { first: ((cells.first - 1) >> 1_u32) - 1, last: ((cells.last + 1) >> 1_u32) + 1 }
}

#[inline(always)]
pub fn step_of(way: u8) -> IVec2 {
    const STEPS: [[i8; 2]; 16] = {
        let (mut steps, mut way) = ([[0; 2]; 16], 0);
        while way < 9 {
            steps[way] = [way as i8 % 3 - 1, way as i8 / 3 - 1];
            way += 1;
        }
        steps
    };
    let [x, z] = STEPS[usize::from(way % SPRING)];
    IVec2::new(x.into(), z.into())
}

/// Each finer cell takes nine sixteenths of its parent, and the rest from the three that are nearest.
#[inline(always)]
pub fn upsample(parent: &Window, tile: Tile, out: &mut Window) {
    let corner = tile.corner_in_parent().min(IVec2::splat(5));
    for (row, out) in out.iter_mut().enumerate() {
        let near = corner.y as usize + 1 + row / 2;
        let (near, far) = (&parent[near], &parent[near + 2 * (row % 2) - 1]);
        let blend: [f32; SIDE / 2 + 2] =
            std::array::from_fn(|k| 0.75 * near[corner.x as usize + k] + 0.25 * far[corner.x as usize + k]);
        for (k, pair) in out.as_chunks_mut::<2>().0.iter_mut().enumerate() {
            *pair = [0.75 * blend[k + 1] + 0.25 * blend[k], 0.75 * blend[k + 1] + 0.25 * blend[k + 2]];
        }
    }
}

impl Channels {
    /// For a tile of the coarsest grid. Only some `cells` of its window are made. It returns their [lee](Control::lee).
    pub fn start(&mut self, shape: &Shape, tile: Tile, cells: Cells, valleys: &[Valley]) -> Window {
        let around = cells_between(cells.first - 2, cells.last + 2);
        let mut places = [I64Vec2::ZERO; SIDE * SIDE];
        let mut controls = [Control::default(); SIDE * SIDE];
        let middle = |cell: I64Vec2| (2 * cell + 1) << (tile.shift - 1);
        let count = places.iter_mut().zip(around.clone()).map(|(place, cell)| *place = middle(cell)).count();
        shape.ranges.sample(&places[..count], &mut controls[..count]);
        let mut draft = Draft::new(tile, cells);
        let mut lee = Window::zeroed();
        for (cell, control) in around.zip(controls) {
            if control.floor < OFFSHORE {
                draft.add_sea(cell, control.floor);
            }
            let [column, row] = (cell - tile.first()).as_usizevec2().to_array();
            if column.max(row) < SIDE {
                (self.height[row][column], self.uplift[row][column]) = (control.floor, control.uplift);
                lee[row][column] = control.lee;
            }
        }
        draft.finish(shape, valleys, self);
        lee
    }

    /// The same for any other tile, from the window of its parent.
    pub fn refine(&mut self, shape: &Shape, tile: Tile, cells: Cells, parent: &Self, valleys: &[Valley]) {
        let mut draft = Draft::new(tile, cells);
        dispatch!(shape.level, simd => {
            draft.split_links(simd, shape, parent);
            upsample(&parent.uplift, tile, &mut self.uplift);
        });
        self.height = Zeroable::zeroed();
        draft.finish(shape, valleys, self);
    }
}
