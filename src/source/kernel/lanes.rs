//! The arithmetic that layers are written in, for any number of lanes.
//!
//! It has only operations that IEEE 754 fixes to the bit, and no fused multiply-add.

use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16, i32x4, i32x16, u32x4, u32x16};

/// Lanes of `f32`.
pub trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    type Bits: Bits;

    /// `value` in every lane. It takes `self` as proof that the CPU has these lanes.
    fn constant(self, value: f32) -> Self;
    fn magnitude(self) -> Self;
    fn root(self) -> Self;
    fn round_down(self) -> Self;
    fn round_to_even(self) -> Self;
    fn at_most(self, limit: f32) -> Self;
    fn at_least(self, limit: f32) -> Self;
    /// The bits read as `i32`, rounded to the nearest `f32`.
    fn from_signed(bits: Self::Bits) -> Self;
    /// A whole number within the range of `i32`, as its bits.
    fn to_signed(self) -> Self::Bits;

    #[cfg_attr(optimised, inline(always))]
    fn within(self, low: f32, high: f32) -> Self {
        self.at_least(low).at_most(high)
    }

    /// `value - self`.
    #[cfg_attr(optimised, inline(always))]
    fn taken_from(self, value: f32) -> Self {
        self.constant(value) - self
    }

    #[cfg_attr(optimised, inline(always))]
    fn mix(self, other: Self, share: Self) -> Self {
        self + share * (other - self)
    }
}

/// Lanes of `u32` that wrap.
pub trait Bits: Copy {
    fn plus(self, other: Self) -> Self;
    fn offset(self, amount: u32) -> Self;
    fn times(self, factor: u32) -> Self;
    fn xor(self, other: Self) -> Self;
    fn shifted_up(self, places: u32) -> Self;
}

macro_rules! simd_lanes {
    ($real:ident, $signed:ident, $bits:ident) => {
        impl<S: Simd> Real for $real<S> {
            type Bits = $bits<S>;

            #[cfg_attr(optimised, inline(always))]
            fn constant(self, value: f32) -> Self {
                Self::splat(self.simd, value)
            }
            #[cfg_attr(optimised, inline(always))]
            fn magnitude(self) -> Self {
                self.abs()
            }
            #[cfg_attr(optimised, inline(always))]
            fn root(self) -> Self {
                self.sqrt()
            }
            #[cfg_attr(optimised, inline(always))]
            fn round_down(self) -> Self {
                self.floor()
            }
            #[cfg_attr(optimised, inline(always))]
            fn round_to_even(self) -> Self {
                self.round_ties_even()
            }
            #[cfg_attr(optimised, inline(always))]
            fn at_most(self, limit: f32) -> Self {
                self.min(limit)
            }
            #[cfg_attr(optimised, inline(always))]
            fn at_least(self, limit: f32) -> Self {
                self.max(limit)
            }
            #[cfg_attr(optimised, inline(always))]
            fn from_signed(bits: $bits<S>) -> Self {
                Self::float_from(bits.bitcast::<$signed<S>>())
            }
            #[cfg_attr(optimised, inline(always))]
            fn to_signed(self) -> $bits<S> {
                $signed::truncate_from(self).bitcast()
            }
        }

        impl<S: Simd> Bits for $bits<S> {
            #[cfg_attr(optimised, inline(always))]
            fn plus(self, other: Self) -> Self {
                self + other
            }
            #[cfg_attr(optimised, inline(always))]
            fn offset(self, amount: u32) -> Self {
                self + amount
            }
            #[cfg_attr(optimised, inline(always))]
            fn times(self, factor: u32) -> Self {
                self * factor
            }
            #[cfg_attr(optimised, inline(always))]
            fn xor(self, other: Self) -> Self {
                self ^ other
            }
            #[cfg_attr(optimised, inline(always))]
            fn shifted_up(self, places: u32) -> Self {
                self << places
            }
        }
    };
}
simd_lanes!(f32x4, i32x4, u32x4);
simd_lanes!(f32x16, i32x16, u32x16);

/// A value and its slopes along x and z. The compiler drops slopes that nothing reads.
#[derive(Clone, Copy, Debug)]
pub struct Sloped<V> {
    pub value: V,
    pub dx: V,
    pub dz: V,
}

impl<V: Real> Sloped<V> {
    #[cfg_attr(optimised, inline(always))]
    pub fn level(value: V) -> Self {
        Self { value, dx: value.constant(0.0), dz: value.constant(0.0) }
    }

    /// The chain rule: a function of `self`, given its value and its derivative.
    #[cfg_attr(optimised, inline(always))]
    pub fn through(self, value: V, derivative: V) -> Self {
        Self { value, dx: self.dx * derivative, dz: self.dz * derivative }
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn plus(self, other: Self) -> Self {
        Self { value: self.value + other.value, dx: self.dx + other.dx, dz: self.dz + other.dz }
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn scaled(self, factor: f32) -> Self {
        Self { value: self.value * factor, dx: self.dx * factor, dz: self.dz * factor }
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn raised(self, amount: f32) -> Self {
        Self { value: self.value + amount, ..self }
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn times(self, other: Self) -> Self {
        Self {
            value: self.value * other.value,
            dx: self.dx * other.value + other.dx * self.value,
            dz: self.dz * other.value + other.dz * self.value,
        }
    }

    /// 0 up to 0, 1 from 1, and a cubic between.
    #[cfg_attr(optimised, inline(always))]
    pub fn smoothstep(self) -> Self {
        let t = self.value.within(0.0, 1.0);
        self.through(t * t * (t + t).taken_from(3.0), t * t.taken_from(1.0) * 6.0)
    }
}
