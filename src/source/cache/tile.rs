//! A tile of heights that threads share.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::I64Vec2;

use crate::grid::TriangleId;
use crate::inner_loop::each;
use crate::source::slab_tree::{TILE_SHIFT, TILE_SIDE, TileHeights};

/// The bits of a [`TileHeights`]'s heights.
#[derive(bytemuck::Zeroable)]
pub struct SharedTile([AtomicU32; TILE_SIDE * TILE_SIDE]);

impl SharedTile {
    pub fn set(&self, heights: &TileHeights) {
        self.0.iter().zip(heights.as_flattened()).for_each(|(bits, height)| bits.store(height.to_bits(), Relaxed));
    }

    /// From a vertex to the end of its row. It counts from the tile's first.
    #[inline(always)]
    pub fn row_from(&self, vertex: I64Vec2) -> impl Iterator<Item = f32> {
        let row = &self.0[vertex.y as usize * TILE_SIDE..][vertex.x as usize..TILE_SIDE];
        row.iter().map(|bits| f32::from_bits(bits.load(Relaxed)))
    }

    /// The heights of the vertices of one of the tile's triangles.
    #[inline(always)]
    pub fn triangle(&self, id: TriangleId) -> [f32; 3] {
        self.heights_at(id.half.places(Self::place(id.cell), TILE_SIDE))
    }

    #[inline(always)]
    pub fn corners(&self, cell: I64Vec2) -> [f32; 4] {
        let first = Self::place(cell);
        self.heights_at([first, first + 1, first + TILE_SIDE, first + TILE_SIDE + 1])
    }

    /// The index of a cell's first vertex.
    #[inline(always)]
    fn place(cell: I64Vec2) -> usize {
        let within = cell & ((1 << TILE_SHIFT) - 1);
        within.y as usize * TILE_SIDE + within.x as usize
    }

    #[inline(always)]
    fn heights_at<const N: usize>(&self, places: [usize; N]) -> [f32; N] {
        each(places, |place| f32::from_bits(self.0[place].load(Relaxed)))
    }
}
