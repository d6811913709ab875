//! What is remembered of drained land: districts, blocks of control points, and the lines in a square.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, Zeroable};
use glam::I64Vec2;

use super::channels::Tile;
use super::district::District;
use super::lines::Piece;
use super::reader::Block;
use crate::source::Store;

/// The most pieces that are kept for a square. One with more is traced each time.
pub const KEPT_PIECES: usize = 44;
const PIECE_WORDS: usize = size_of::<Piece>() / 4;

/// The bits of some plain data.
#[derive(Zeroable)]
pub struct Words<const COUNT: usize>([AtomicU32; COUNT]);

impl<const COUNT: usize> Words<COUNT> {
    /// What lies so many bytes in.
    #[inline(always)]
    pub fn get<T: Pod>(&self, offset: usize) -> T {
        let mut value = T::zeroed();
        self.read(offset, bytemuck::bytes_of_mut(&mut value));
        value
    }

    #[inline(always)]
    fn read(&self, offset: usize, bytes: &mut [u8]) {
        let words = &self.0[offset / 4..][..bytes.len() / 4];
        bytes
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(words)
            .for_each(|(bytes, word)| *bytes = word.load(Relaxed).to_ne_bytes());
    }

    fn write(&self, offset: usize, bytes: &[u8]) {
        let words = &self.0[offset / 4..];
        bytes.as_chunks().0.iter().zip(words).for_each(|(bytes, word)| word.store(u32::from_ne_bytes(*bytes), Relaxed));
    }
}

pub type SharedBlock = Words<{ size_of::<Block>() / 4 }>;

pub struct Memory {
    districts: Option<Store<Words<{ size_of::<District>() / 4 }>>>,
    pub blocks: Option<Store<SharedBlock>>,
    /// A count, and then the pieces.
    lines: Option<Store<Words<{ 1 + KEPT_PIECES * PIECE_WORDS }>>>,
}

/// Indices take 33 bits at most.
fn key_of(tile: Tile) -> I64Vec2 {
    tile.index.with_x(tile.index.x + (i64::from(tile.shift) << 36))
}

impl Memory {
    pub fn new(bytes: usize) -> Self {
        let part = bytes / 16;
        Self { districts: Store::new(6 * part, 1), blocks: Store::new(6 * part, 5), lines: Store::new(4 * part, 1) }
    }

    pub fn read_district(&self, tile: Tile, district: &mut District) -> bool {
        let read = |words: &Words<_>| {
            let fixed = District::FIXED_BYTES;
            words.read(0, &mut bytemuck::bytes_of_mut(district)[..fixed]);
            let end = district.bytes();
            words.read(fixed, &mut bytemuck::bytes_of_mut(district)[fixed..end]);
        };
        self.districts.as_ref().and_then(|store| store.peek(key_of(tile), read)).is_some()
    }

    /// No part of a district can be made for less than the whole, so it is kept at the first visit.
    pub fn keep_district(&self, tile: Tile, district: &District) {
        let bytes = &bytemuck::bytes_of(district)[..district.bytes()];
        self.districts.iter().for_each(|store| store.keep(key_of(tile), |words| words.write(0, bytes)));
    }

    pub fn read_block(&self, index: I64Vec2, block: &mut Block) -> bool {
        let read = |words: &SharedBlock| words.read(0, bytemuck::bytes_of_mut(block));
        self.blocks.as_ref().and_then(|store| store.read(index, read)).is_some()
    }

    pub fn wants_block(&self, index: I64Vec2) -> bool {
        self.blocks.as_ref().is_some_and(|store| store.wants(index))
    }

    pub fn keep_block(&self, index: I64Vec2, block: &Block) {
        self.blocks.iter().for_each(|store| store.keep(index, |words| words.write(0, bytemuck::bytes_of(block))));
    }

    /// Passes on a square's pieces. If it then says that it lacks the square, they meant nothing.
    #[inline]
    pub fn read_lines(&self, square: I64Vec2, mut visit: impl FnMut(&Piece)) -> bool {
        let read = |words: &Words<_>| {
            for index in 0..(words.get::<u32>(0) as usize).min(KEPT_PIECES) {
                visit(&words.get(4 + index * size_of::<Piece>()));
            }
        };
        self.lines.as_ref().and_then(|store| store.read(square, read)).is_some()
    }

    pub fn wants_lines(&self, square: I64Vec2) -> bool {
        self.lines.as_ref().is_some_and(|store| store.wants(square))
    }

    pub fn keep_lines(&self, square: I64Vec2, pieces: &[Piece]) {
        let write = |words: &Words<_>| {
            words.write(0, &(pieces.len() as u32).to_ne_bytes());
            words.write(4, bytemuck::cast_slice(pieces));
        };
        self.lines.iter().filter(|_| pieces.len() <= KEPT_PIECES).for_each(|store| store.keep(square, write));
    }
}
