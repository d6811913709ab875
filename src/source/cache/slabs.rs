//! The slabs of the tiles that have been filled, and of each larger square that those complete.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use glam::I64Vec2;

use super::table::{Entry, Table};
use crate::grid::Cells;
use crate::source::slab::Slab;
use crate::source::slab_tree::{LEVELS, NODE_SHIFT, SlabTree, place, shift, squares_of};

/// The bits of a node's slabs. Each is set once, and lacking until its second word is not 0.
#[derive(bytemuck::Zeroable)]
pub struct SharedNode([[AtomicU64; 2]; 16]);

impl SharedNode {
    #[inline(always)]
    fn get(&self, square: I64Vec2) -> Option<Slab> {
        let [first, second] = &self.0[place(square)];
        let second = second.load(Acquire);
        (second != 0).then(|| bytemuck::cast([first.load(Relaxed), second]))
    }

    fn set(&self, square: I64Vec2, slab: Slab) {
        let (words, [first, second]): (_, [u64; 2]) = (&self.0[place(square)], bytemuck::cast(slab));
        words[0].store(first, Relaxed);
        words[1].store(second, Release);
    }
}

pub struct Slabs(pub Table<SharedNode>);

impl Slabs {
    pub fn keep(&self, tile: I64Vec2, slab: Slab, ground: Cells) {
        let mut square = tile;
        let mut slab = Some(slab);
        // Each level gets its node, which leads rays down to the tile.
        for level in 0..LEVELS {
            let index = square >> NODE_SHIFT;
            let shift = shift(level);
            let node = self.0.find_or_insert(node_key(level, index), |node| {
                for square in squares_of(index) {
                    let on_ground = (square.cmpge(ground.first >> shift) & square.cmple(ground.last >> shift)).all();
                    node.set(square, if on_ground { bytemuck::Zeroable::zeroed() } else { Slab::EMPTY });
                }
            });
            slab = slab.zip(node).and_then(|(slab, node)| {
                let parts = node.extend(|node| {
                    if node.get(square).is_none() {
                        node.set(square, slab);
                    }
                    squares_of(index).map(|square| node.get(square))
                })?;
                let whole = || Slab::around_slabs(&parts.map(|part| part.unwrap_or(slab)), 1 << shift);
                parts.iter().all(Option::is_some).then(whole)
            });
            square = index;
        }
    }
}

/// Indices take 35 bits at most.
#[inline(always)]
pub fn node_key(level: u32, index: I64Vec2) -> I64Vec2 {
    index.with_x(index.x + (i64::from(level) << 36))
}

impl SlabTree for Slabs {
    type Node<'a> = Entry<'a, SharedNode>;

    #[inline(always)]
    fn node(&self, level: u32, index: I64Vec2) -> Option<Self::Node<'_>> {
        self.0.find(node_key(level, index))
    }

    #[inline(always)]
    fn slab(node: Self::Node<'_>, square: I64Vec2) -> Option<Slab> {
        node.read(|node| node.get(square))?
    }
}
