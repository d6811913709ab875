//! The control points of the coarse tier: remembered in blocks where they are asked for again, and else regenerated.
//!
//! A span is the square between four neighbouring points. It has the index of its first, and its spline reads 4 × 4.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use fearless_simd::Simd;
use glam::I64Vec2;

use super::basis::Rows;
use crate::grid::Cells;
use crate::source::{GridSlice, Kernel, Store};

/// A block is 2 to this power spans wide.
pub const BLOCK_SHIFT: u32 = 3;
/// The points that its spans read, along a side.
const SIDE: usize = (1 << BLOCK_SHIFT) + 3;
/// Filling a block takes as long as this many of its queries do without it.
const MISSES: u32 = 6;

/// The points that one span reads, row by row.
pub type Patch = [[f32; 4]; 4];

#[derive(bytemuck::Zeroable)]
struct SharedBlock([AtomicU32; SIDE * SIDE]);

/// The points that some spans of one block read. They lie where they do in the block, and the rest mean nothing.
pub struct Window([f32; SIDE * SIDE]);

impl Window {
    pub const BLANK: Self = Self([0.0; _]);

    #[inline(always)]
    pub fn patch(&self, span: I64Vec2) -> Patch {
        patch_from(span, |place| self.0[place])
    }
}

/// The place in its block of the first point that a span reads.
#[inline(always)]
fn first_place(span: I64Vec2) -> usize {
    let within = span & ((1 << BLOCK_SHIFT) - 1);
    within.y as usize * SIDE + within.x as usize
}

#[inline(always)]
fn patch_from(span: I64Vec2, point: impl Fn(usize) -> f32) -> Patch {
    let first = first_place(span);
    let mut patch = [[0.0; 4]; 4];
    for (row, points) in patch.iter_mut().enumerate() {
        for (column, out) in points.iter_mut().enumerate() {
            *out = point(first + row * SIDE + column);
        }
    }
    patch
}

#[derive(Clone, Copy)]
pub struct Lattice<'a> {
    pub kernel: &'a Kernel,
    /// Points are 2 to this power cells apart.
    pub shift: u32,
    pub memory: &'a Memory,
}

pub struct Memory(Option<Store<SharedBlock>>);

impl Memory {
    pub fn new(bytes: usize) -> Self {
        Self(Store::new(bytes, MISSES))
    }
}

impl Lattice<'_> {
    /// They go straight into vectors: by way of memory, each row would wait for its four stores.
    #[cfg_attr(optimised, inline(always))]
    pub fn known_rows<S: Simd>(self, simd: S, span: I64Vec2) -> Option<Rows<S>> {
        self.memory.0.as_ref()?.peek(
            span >> BLOCK_SHIFT,
            #[inline(always)]
            |block| Rows::new(simd, patch_from(span, |place| f32::from_bits(block.0[place].load(Relaxed)))),
        )
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn rows<S: Simd>(self, simd: S, span: I64Vec2) -> Rows<S> {
        match self.known_rows(simd, span) {
            Some(rows) => {
                self.note_hit();
                rows
            }
            None => Rows::new(simd, self.regenerate_patch(span)),
        }
    }

    /// For a query whose rows were all known.
    #[inline(always)]
    pub fn note_hit(self) {
        self.memory.0.iter().for_each(Store::note_hit);
    }

    #[cold]
    #[inline(never)]
    fn regenerate_patch(self, span: I64Vec2) -> Patch {
        let mut window = Window::BLANK;
        self.regenerate(Cells::one(span), &mut window);
        window.patch(span)
    }

    /// `spans` lie in one block.
    pub fn load(self, spans: Cells, window: &mut Window) {
        let places = first_place(spans.first)..first_place(spans.last) + 3 * SIDE + 4;
        let copy = |block: &SharedBlock| {
            let points = window.0[places.clone()].iter_mut().zip(&block.0[places]);
            points.for_each(|(point, bits)| *point = f32::from_bits(bits.load(Relaxed)));
        };
        if self.memory.0.as_ref().and_then(|store| store.read(spans.first >> BLOCK_SHIFT, copy)).is_none() {
            self.regenerate(spans, window);
        }
    }

    /// The same for spans that the memory lacks.
    pub fn regenerate(self, mut spans: Cells, window: &mut Window) {
        let block = spans.first >> BLOCK_SHIFT;
        let store = self.memory.0.as_ref().filter(|store| store.wants(block));
        if store.is_some() {
            spans = Cells { first: block << BLOCK_SHIFT, last: ((block + 1) << BLOCK_SHIFT) - 1 };
        }
        self.kernel.fill(GridSlice {
            first: (spans.first - 1) << self.shift,
            step: 1 << self.shift,
            columns: spans.size().x as usize + 3,
            stride: SIDE,
            out: &mut window.0[first_place(spans.first)..first_place(spans.last) + 3 * SIDE + 4],
        });
        if let Some(store) = store {
            store.keep(block, |block| {
                block.0.iter().zip(window.0).for_each(|(bits, point)| bits.store(point.to_bits(), Relaxed));
            });
        }
    }
}
