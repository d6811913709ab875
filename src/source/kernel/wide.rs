//! Sixteen lanes of 64 bits, for vertex indices and fixed-point lattice coordinates.

use std::ops::{Add, Mul};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i64x8, u32x16, u64x8};

use super::lanes::Real;
use super::noise::{FRACTION_UNIT, LatticePoint};

/// Arithmetic on it wraps. The first vector holds lanes 0, 1, 4, 5… and the second 2, 3, 6, 7…, so
/// that narrowing them moves nothing between 128-bit blocks, which is slow on AVX2.
#[derive(Clone, Copy)]
pub struct Wide<S: Simd>([u64x8<S>; 2]);

/// Sixteen values in the order of [`Wide`].
#[derive(Clone, Copy, Debug)]
pub struct WideArray([[u64; 8]; 2]);

impl WideArray {
    #[cfg_attr(optimised, inline(always))]
    pub fn from_fn(value: impl Fn(usize) -> u64) -> Self {
        Self([from_fn(|k| value(lane(0, k))), from_fn(|k| value(lane(1, k)))])
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn load<S: Simd>(&self, simd: S) -> Wide<S> {
        Wide([u64x8::load_array(simd, self.0[0]), u64x8::load_array(simd, self.0[1])])
    }
}

/// `std::array::from_fn` stays a call here, where this becomes a shuffle.
#[cfg_attr(optimised, inline(always))]
fn from_fn<T: Copy + Default, const N: usize>(value: impl Fn(usize) -> T) -> [T; N] {
    let mut array = [T::default(); N];
    for (k, place) in array.iter_mut().enumerate() {
        *place = value(k);
    }
    array
}

/// The lane that element `k` of a vector holds.
#[cfg_attr(optimised, inline(always))]
fn lane(vector: usize, k: usize) -> usize {
    k / 2 * 4 + vector * 2 + k % 2
}

impl<S: Simd> Wide<S> {
    /// Lanes 0 to 7, and 8 to 15.
    #[cfg_attr(optimised, inline(always))]
    pub fn from_halves(low: i64x8<S>, high: i64x8<S>) -> Self {
        WideArray::from_fn(|lane| if lane < 8 { low[lane] } else { high[lane - 8] } as u64).load(low.simd)
    }

    /// Each value in four lanes.
    #[cfg_attr(optimised, inline(always))]
    pub fn fourfold(simd: S, values: [u64; 4]) -> Self {
        WideArray::from_fn(|lane| values[lane / 4]).load(simd)
    }

    /// `first + lane * step`.
    #[cfg_attr(optimised, inline(always))]
    pub fn spaced(simd: S, first: u64, step: u64) -> Self {
        let pairs = u64x8::load_array(simd, from_fn(|k| lane(0, k) as u64)) * step + first;
        Self([pairs, pairs + step.wrapping_mul(2)])
    }

    /// Fixed-point coordinates as cells and fractions.
    #[cfg_attr(optimised, inline(always))]
    pub fn split(self) -> (u32x16<S>, f32x16<S>) {
        (self.words(1), f32x16::from_signed(self.words(0) >> 8) * FRACTION_UNIT)
    }

    /// The low (0) or high (1) 32 bits of each lane.
    #[cfg_attr(optimised, inline(always))]
    fn words(self, which: usize) -> u32x16<S> {
        let vectors: [u32x16<S>; 2] = [self.0[0].bitcast(), self.0[1].bitcast()];
        u32x16::load_array(self.0[0].simd, from_fn(|lane| vectors[lane / 2 % 2][lane / 4 * 4 + lane % 2 * 2 + which]))
    }
}

#[cfg_attr(optimised, inline(always))]
pub fn lattice_point<S: Simd>(u: Wide<S>, v: Wide<S>) -> LatticePoint<f32x16<S>> {
    let (u, v) = (u.split(), v.split());
    LatticePoint { cell: [u.0, v.0], fraction: [u.1, v.1] }
}

macro_rules! operator {
    ($operator:ident, $method:ident, $other:ty, $pair:expr) => {
        impl<S: Simd> $operator<$other> for Wide<S> {
            type Output = Self;

            #[cfg_attr(optimised, inline(always))]
            fn $method(self, other: $other) -> Self {
                let [first, second] = $pair(other);
                Self([self.0[0].$method(first), self.0[1].$method(second)])
            }
        }
    };
}
operator!(Add, add, Self, |other: Self| other.0);
operator!(Add, add, u64, |other| [other; 2]);
operator!(Mul, mul, u64, |other| [other; 2]);
