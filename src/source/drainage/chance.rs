//! Hashes of a lattice's cells.

use glam::I64Vec2;

use crate::random::mix;
use crate::source::kernel::lanes::{Real, Words};

/// Eight numbers from 0 to 1.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Chances([u8; 8]);

impl Chances {
    #[inline]
    pub fn of(key: u64, cell: I64Vec2) -> Self {
        let spread =
            (cell.x as u64).wrapping_mul(0xC13F_A9A9_02A6_328F) ^ (cell.y as u64).wrapping_mul(0x91E1_0DA5_C79E_7B1D);
        Self::mixed(key.wrapping_add(spread))
    }

    /// Eight others for each `key`.
    #[inline]
    pub fn branch(self, key: usize) -> Self {
        Self::mixed(u64::from_le_bytes(self.0).wrapping_add(key as u64))
    }

    #[inline]
    fn mixed(bits: u64) -> Self {
        Self(mix(bits).to_le_bytes())
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> f32 {
        (f32::from(self.0[index]) + 0.5) * (1.0 / 256.0)
    }

    /// From -1 to 1.
    #[inline(always)]
    pub fn signed(self, index: usize) -> f32 {
        2.0 * self.get(index) - 1.0
    }
}

/// A number for a cell, which [`in_lanes`] mixes.
#[inline(always)]
pub fn name_of(cell: I64Vec2) -> u32 {
    (cell.x as u32).wrapping_mul(0x9E37_79B1).wrapping_add((cell.y as u32).wrapping_mul(0x85EB_CA77))
}

/// Four numbers from 0 to 1 for each lane's cell. The mixer is Wellons's `lowbias32`.
#[cfg_attr(optimised, inline(always))]
pub fn in_lanes<V: Real>(key: u32, names: V::Words) -> [V; 4] {
    let mut bits = names.offset(key);
    bits = bits.xor(bits.shifted_down(16)).times(0x7FEB_352D);
    bits = bits.xor(bits.shifted_down(15)).times(0x846C_A68B);
    bits = bits.xor(bits.shifted_down(16));
    let mut chances = [V::from_signed(bits); 4];
    for (byte, chance) in (0..).zip(&mut chances) {
        *chance = (V::from_signed(bits.shifted_up(8 * byte).shifted_down(24)) + 0.5) * (1.0 / 256.0);
    }
    chances
}
