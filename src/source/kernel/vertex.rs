//! The kernel for one vertex, in plain scalar code. Every SIMD path must agree with it to the bit.

use std::ops::Range;

use glam::{DVec2, I64Vec2};

use super::dual::Dual;
use super::layout::{Each, Layout, Neighbours, Warp, per_metre};
use super::noise::*;
use super::octave::{Octave, Octaves};
use super::scalar::{Scalar, Word};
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

    fn lattice_point(&self, _: usize, octave: &Octave) -> LatticePoint<Scalar> {
        self.locate(octave, None)
    }

    fn neighbours(&self) -> Option<Neighbours<Scalar>> {
        None
    }

    fn vectorize<T>(&self, work: impl FnOnce() -> T) -> T {
        work()
    }

    fn each_position(&self, value: impl Fn(DVec2) -> f32) -> Each<Scalar> {
        [Scalar(value(self.0.as_dvec2())); _]
    }
}
