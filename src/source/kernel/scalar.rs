//! The kernel for one vertex, in plain scalar code. Every SIMD path must agree with it to the bit.

use glam::{DVec2, I64Vec2};

use super::lanes::{Bits, Real};
use super::layout::Layout;
use super::noise::{FRACTION_UNIT, GRADIENT_SHIFT, HASH_MIX, HASH_U, HASH_V, LatticePoint, SCALE};
use super::octave::Octave;

/// The whole of a plain noise layer, sharing no arithmetic with the SIMD code.
pub fn plain_height(octaves: &[Octave], vertex: I64Vec2) -> f32 {
    let fade = |t: f32| t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    let mix = |from: f32, to: f32, share: f32| from + share * (to - from);
    let mut height = 0.0;
    for octave in octaves {
        let LatticePoint { cell, fraction: [u, v] } = Vertex(vertex).locate(octave);
        let gradient = |right: u32, down: u32| {
            let column = cell[0].wrapping_add(right).wrapping_mul(HASH_U);
            let row = cell[1].wrapping_add(down).wrapping_mul(HASH_V);
            let hash = (column ^ row).wrapping_mul(HASH_MIX);
            (hash as i32 as f32, (hash << GRADIENT_SHIFT) as i32 as f32)
        };
        let row = |down: u32| {
            let (left, right) = (gradient(0, down), gradient(1, down));
            mix(left.0 * u, right.0 * (u - 1.0), fade(u)) + mix(left.1, right.1, fade(u)) * (v - down as f32)
        };
        height += mix(row(0), row(1), fade(v)) * (SCALE * octave.amplitude);
    }
    height
}

/// One vertex, through which the other layers run without SIMD.
pub struct Vertex(pub I64Vec2);

impl Layout for Vertex {
    type V = f32;

    fn constant(&self, value: f32) -> f32 {
        value
    }

    fn locate(&self, octave: &Octave) -> LatticePoint<f32> {
        let fixed = octave.coordinates(self.0);
        LatticePoint {
            cell: fixed.map(|fixed| (fixed >> 32) as u32),
            fraction: fixed.map(|fixed| (fixed as u32 >> 8) as f32 * FRACTION_UNIT),
        }
    }

    fn each_position(&self, value: impl Fn(DVec2) -> f32) -> f32 {
        value(self.0.as_dvec2())
    }
}

impl Real for f32 {
    type Bits = u32;

    fn constant(self, value: f32) -> f32 {
        value
    }
    fn magnitude(self) -> f32 {
        self.abs()
    }
    fn root(self) -> f32 {
        self.sqrt()
    }
    fn round_down(self) -> f32 {
        self.floor()
    }
    fn round_to_even(self) -> f32 {
        self.round_ties_even()
    }
    fn at_most(self, limit: f32) -> f32 {
        self.min(limit)
    }
    fn at_least(self, limit: f32) -> f32 {
        self.max(limit)
    }
    fn from_signed(bits: u32) -> f32 {
        bits as i32 as f32
    }
    fn to_signed(self) -> u32 {
        self as i32 as u32
    }
}

impl Bits for u32 {
    fn plus(self, other: u32) -> u32 {
        self.wrapping_add(other)
    }
    fn offset(self, amount: u32) -> u32 {
        self.wrapping_add(amount)
    }
    fn times(self, factor: u32) -> u32 {
        self.wrapping_mul(factor)
    }
    fn xor(self, other: u32) -> u32 {
        self ^ other
    }
    fn shifted_up(self, places: u32) -> u32 {
        self << places
    }
}
