//! The kernel for one vertex, in plain scalar code. Every SIMD path must agree with it to the bit.

use std::ops::{Add, Div, Mul, Neg, Range, Sub};

use glam::{DVec2, I64Vec2};

use super::dual::Dual;
use super::lanes::{Real, Words};
use super::layout::{Each, Layout, Warp, per_metre};
use super::noise::*;
use super::octave::{Octave, Octaves};
use super::stripes::{Stripes, Wave};

/// The whole of a plain noise layer, sharing no arithmetic with the SIMD code.
pub fn plain_height(octaves: &[Octave], vertex: I64Vec2) -> f32 {
    let fade = |t: f32| t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    let mix = |from: f32, to: f32, share: f32| from + share * (to - from);
    let mut height = 0.0;
    for octave in octaves {
        let LatticePoint { cell: [Word(column), Word(row)], fraction: [Scalar(u), Scalar(v)] } =
            Vertex(vertex).locate(octave, None);
        let gradient = |right: u32, down: u32| {
            let column = column.wrapping_add(right).wrapping_mul(HASH_U);
            let row = row.wrapping_add(down).wrapping_mul(HASH_V);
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

impl Vertex {
    pub fn locate(&self, octave: &Octave, warp: Option<&Warp<Scalar>>) -> LatticePoint<Scalar> {
        let fixed = octave.coordinates(self.0);
        let point = LatticePoint {
            cell: fixed.map(|fixed| Word((fixed >> 32) as u32)),
            fraction: fixed.map(|fixed| Scalar((fixed as u32 >> 8) as f32 * FRACTION_UNIT)),
        };
        warp.map_or(point, |warp| point.moved(warp.map(|shift| shift[0].value), per_metre(self, octave)))
    }
}

impl Layout for Vertex {
    type V = Scalar;

    fn constant(&self, value: f32) -> Scalar {
        Scalar(value)
    }

    fn vectors(&self) -> Range<usize> {
        0..1
    }

    fn noise<const SLOPES: bool>(
        &self,
        octaves: &Octaves,
        warp: Option<&Warp<Scalar>>,
        profile: Profile,
        mut visit: impl FnMut(usize, &Octave, Dual<Scalar>),
    ) {
        for octave in &octaves.list {
            let raw = gradient_noise(self.locate(octave, warp), per_metre(self, octave));
            visit(0, octave, profile.apply(raw, Scalar(octave.scale)));
        }
    }

    fn waves(
        &self,
        octave: &Octave,
        warp: Option<&Warp<Scalar>>,
        stripes: &Each<Stripes<Scalar>>,
        waves: &mut Each<Wave<Scalar>>,
    ) {
        let point = self.locate(octave, warp);
        waves[0] = Wave::blended(point.fraction, &Gradients::around(point.cell), stripes[0]);
    }

    fn each_position(&self, value: impl Fn(DVec2) -> f32) -> Each<Scalar> {
        [Scalar(value(self.0.as_dvec2())); _]
    }
}

#[derive(Clone, Copy)]
pub struct Scalar(pub f32);

#[derive(Clone, Copy)]
pub struct Word(u32);

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Scalar {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        impl $operator<f32> for Scalar {
            type Output = Self;

            fn $method(self, other: f32) -> Self {
                Self(self.0.$method(other))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Scalar {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Real for Scalar {
    type Words = Word;

    fn constant(self, value: f32) -> Self {
        Self(value)
    }
    fn magnitude(self) -> Self {
        Self(self.0.abs())
    }
    fn root(self) -> Self {
        Self(self.0.sqrt())
    }
    fn round_down(self) -> Self {
        Self(self.0.floor())
    }
    fn round_to_even(self) -> Self {
        Self(self.0.round_ties_even())
    }
    fn lesser(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }
    fn at_least(self, limit: f32) -> Self {
        Self(self.0.max(limit))
    }
    /// So that no layer is skipped, and the paths that skip some are compared with one that does not.
    fn is_anywhere_positive(self) -> bool {
        true
    }
    fn from_signed(word: Word) -> Self {
        Self(word.0 as i32 as f32)
    }
    fn to_signed(self) -> Word {
        Word(self.0 as i32 as u32)
    }
}

impl Words for Word {
    fn plus(self, other: Self) -> Self {
        self.offset(other.0)
    }
    fn offset(self, amount: u32) -> Self {
        Self(self.0.wrapping_add(amount))
    }
    fn times(self, factor: u32) -> Self {
        Self(self.0.wrapping_mul(factor))
    }
    fn xor(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
    fn shifted_up(self, places: u32) -> Self {
        Self(self.0 << places)
    }
}
