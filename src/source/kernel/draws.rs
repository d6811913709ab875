//! Random numbers for the cells of a lattice, in lanes.

use super::lanes::{Real, Words};
use super::noise::{HASH_MIX, HASH_U, HASH_V};

/// A stream for each lane. The same cell and salt always give the same one.
pub struct Draws<V: Real>(V::Words);

impl<V: Real> Draws<V> {
    #[cfg_attr(optimised, inline(always))]
    pub fn at([u, v]: [V::Words; 2], salt: u32) -> Self {
        Self(u.times(HASH_U).offset(salt).xor(v.times(HASH_V)).times(HASH_MIX))
    }

    /// From -1 to 1.
    #[cfg_attr(optimised, inline(always))]
    pub fn signed(&mut self) -> V {
        self.0 = self.0.xor(self.0.shifted_down(15)).times(HASH_V).offset(HASH_U);
        V::from_signed(self.0) * (1.0 / (1u32 << 31) as f32)
    }

    /// From 0 to 1.
    #[cfg_attr(optimised, inline(always))]
    pub fn share(&mut self) -> V {
        self.signed() * 0.5 + 0.5
    }
}
