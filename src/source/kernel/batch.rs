//! The layout for many points: one to a lane, in a few vectors of the CPU's own width.
//!
//! Neighbours nearly always lie in one cell of an octave's lattice. They then share its hashes and
//! gradients, and 32 bits are enough for their places in it.

use std::ops::Range;

use fearless_simd::prelude::*;
use glam::{DVec2, I64Vec2};

use super::dual::Dual;
use super::lanes::Real;
use super::layout::{Each, Layout, VECTORS, Warp, per_metre};
use super::noise::{FRACTION_UNIT, Gradients, LatticePoint, Profile};
use super::octave::{ONE, Octave, Octaves};
use super::stripes::{Stripes, Wave};

/// The most points in a batch, on the widest CPU.
pub const MAX_LANES: usize = 16 * VECTORS;
/// Vertices within this many cells of the first are checked for a shared lattice cell.
const NEAR: i64 = 1 << 10;

pub struct Batch<S: Simd> {
    simd: S,
    /// Lanes from here on are not read.
    count: usize,
    /// The vertex that the points count from.
    pub base: I64Vec2,
    /// Their x and z in cells, each in two halves.
    offsets: Each<[[S::u64s; 2]; 2]>,
    spacing: Spacing,
}

#[derive(Clone, Copy)]
enum Spacing {
    Scattered,
    /// The least and the greatest offset.
    Near([I64Vec2; 2]),
    /// The offsets are ignored. Points are at `start + lane * step`, in fixed-point cells.
    Line {
        start: I64Vec2,
        step: I64Vec2,
    },
}

/// Where a batch lies on one octave's lattice.
struct Located<V: Real> {
    points: Each<LatticePoint<V>>,
    in_one_cell: bool,
}

impl<S: Simd> Batch<S> {
    pub const LANES: usize = S::f32s::LEN * VECTORS;

    /// From 1 to [`Self::LANES`] vertices.
    #[cfg_attr(optimised, inline(always))]
    pub fn new(simd: S, vertices: &[I64Vec2]) -> Self {
        let (base, zero, pairs) = (vertices[0], S::u64s::splat(simd, 0), S::u64s::LEN / 2);
        let mut batch =
            Self { simd, count: vertices.len(), base, offsets: [[[zero; 2]; 2]; _], spacing: Spacing::Scattered };
        let (mut padded, whole) = ([base; 16], vertices.len() / S::f32s::LEN);
        let rest = &vertices[whole * S::f32s::LEN..];
        padded[..rest.len()].copy_from_slice(rest);

        // x and z take turns in the lanes.
        let first = S::i64s::from_fn(simd, |lane| base[lane % 2]);
        let (mut least, mut greatest) = (first, first);
        for k in batch.vectors() {
            let vertices = if k < whole { &vertices[k * S::f32s::LEN..] } else { &padded };
            for half in 0..2 {
                let numbers: &[i64] = bytemuck::cast_slice(&vertices[2 * half * pairs..][..2 * pairs]);
                let (a, b) = numbers.split_at(S::i64s::LEN);
                let (a, b) = (S::i64s::from_slice(simd, a), S::i64s::from_slice(simd, b));
                (least, greatest) = (least.min(a.min(b)), greatest.max(a.max(b)));
                let (x, z) = (a - first).cast_unsigned().deinterleave((b - first).cast_unsigned());
                (batch.offsets[k][0][half], batch.offsets[k][1][half]) = (x, z);
            }
        }
        let (least, greatest) = (least - first, greatest - first);
        if (least.simd_gt(-NEAR) & greatest.simd_lt(NEAR)).all_true() {
            let mut ends = [I64Vec2::ZERO; 2];
            for pair in 0..pairs {
                ends[0] = ends[0].min(I64Vec2::new(least[2 * pair], least[2 * pair + 1]));
                ends[1] = ends[1].max(I64Vec2::new(greatest[2 * pair], greatest[2 * pair + 1]));
            }
            batch.spacing = Spacing::Near(ends);
        }
        batch
    }

    /// Sixteen points that are `step` cells apart. The first is `start` cells from the vertex `base`.
    /// They need not be vertices, so they sample the smooth function that the triangles are cut from.
    #[cfg_attr(optimised, inline(always))]
    pub fn line(simd: S, base: I64Vec2, start: DVec2, step: DVec2) -> Self {
        let whole = start.as_i64vec2();
        let (start, step) = (((start - whole.as_dvec2()) * ONE).as_i64vec2(), (step * ONE).as_i64vec2());
        let offsets = [[[S::u64s::splat(simd, 0); 2]; 2]; _];
        Self { simd, count: 16, base: base + whole, offsets, spacing: Spacing::Line { start, step } }
    }

    /// Writes as many lanes as `out` has room for.
    #[cfg_attr(optimised, inline(always))]
    pub fn store(&self, values: &Each<S::f32s>, out: &mut [f32]) {
        for (vector, out) in values.iter().zip(out.chunks_mut(S::f32s::LEN)) {
            match out.len() == S::f32s::LEN {
                true => vector.store_slice(out),
                false => out.copy_from_slice(&vector.as_slice()[..out.len()]),
            }
        }
    }

    #[cfg_attr(optimised, inline(always))]
    fn locate(&self, octave: &Octave, warp: Option<&Warp<S::f32s>>) -> Located<S::f32s> {
        let (simd, [u, v], &Octave { a, b, .. }) = (self.simd, octave.coordinates(self.base), octave);
        let cell = [S::u32s::splat(simd, (u >> 32) as u32), S::u32s::splat(simd, (v >> 32) as u32)];
        let mut points = [LatticePoint { cell, fraction: [self.constant(0.0); 2] }; _];
        let mut in_one_cell = false;
        match self.spacing {
            Spacing::Near(ends) if octave.has_in_one_cell([u, v], ends) => {
                in_one_cell = true;
                for k in self.vectors() {
                    let [i, j] = self.offsets[k];
                    let (i, j) = (low_words::<S>(i), low_words::<S>(j));
                    let (along_u, along_v) = (i * a as u32 + j * b as u32, j * a as u32 - i * b as u32);
                    points[k].fraction = [fraction::<S>(along_u + u as u32), fraction::<S>(along_v + v as u32)];
                }
            }
            Spacing::Line { start, step } => {
                let (start, step) = (octave.offset(start), octave.offset(step));
                let (u, v) = (u.wrapping_add(start[0]), v.wrapping_add(start[1]));
                let mut lanes = S::u64s::from_fn(simd, |lane| lane as u64);
                for k in self.vectors() {
                    let later = lanes + S::u64s::LEN as u64;
                    let along_u = [lanes * step[0] + u, later * step[0] + u];
                    points[k] = lattice_point::<S>(along_u, [lanes * step[1] + v, later * step[1] + v]);
                    lanes = later + S::u64s::LEN as u64;
                }
            }
            _ => {
                for k in self.vectors() {
                    let [mut along_u, mut along_v] = self.offsets[k];
                    for half in 0..2 {
                        // A rotation is a complex product, which takes three real ones.
                        let (i, j) = (along_u[half], along_v[half]);
                        let shared = (i + j) * a;
                        along_u[half] = shared + j * b.wrapping_sub(a) + u;
                        along_v[half] = shared - i * a.wrapping_add(b) + v;
                    }
                    points[k] = lattice_point::<S>(along_u, along_v);
                }
            }
        }
        if let Some(warp) = warp {
            let per_metre = per_metre(self, octave);
            for k in self.vectors() {
                points[k] = points[k].moved([warp[k][0].value, warp[k][1].value], per_metre);
            }
            if in_one_cell {
                let (u, v, mut differences) = (points[0].cell[0][0], points[0].cell[1][0], S::u32s::splat(simd, 0));
                for k in self.vectors() {
                    differences |= (points[k].cell[0] ^ u) | (points[k].cell[1] ^ v);
                }
                in_one_cell = differences.simd_eq(0).all_true();
            }
        }
        Located { points, in_one_cell }
    }

    /// Passes each vector's index, its place in its lattice cells and their gradients to `visit`.
    #[cfg_attr(optimised, inline(always))]
    fn each_cell(
        &self,
        octave: &Octave,
        warp: Option<&Warp<S::f32s>>,
        mut visit: impl FnMut(usize, [S::f32s; 2], &Gradients<S::f32s>),
    ) {
        let Located { points, in_one_cell } = self.locate(octave, warp);
        let mut gradients = Gradients::around(points[0].cell);
        for k in self.vectors() {
            if k > 0 && !in_one_cell {
                gradients = Gradients::around(points[k].cell);
            }
            visit(k, points[k].fraction, &gradients);
        }
    }

    /// Out of line, so that all layers share one copy of the heavy code.
    #[inline(never)]
    fn raw_noise<const SLOPES: bool>(
        &self,
        octave: &Octave,
        warp: Option<&Warp<S::f32s>>,
        out: &mut Each<Dual<S::f32s>>,
    ) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                let per_metre = per_metre(self, octave);
                self.each_cell(
                    octave,
                    warp,
                    #[inline(always)]
                    |k, fraction, gradients| out[k].set::<SLOPES>(gradients.noise(fraction, per_metre)),
                );
            },
        );
    }
}

#[cfg_attr(optimised, inline(always))]
fn low_words<S: Simd>([first, second]: [S::u64s; 2]) -> S::u32s {
    first.bitcast::<S::u32s>().unzip_low(second.bitcast::<S::u32s>())
}

#[cfg_attr(optimised, inline(always))]
fn high_words<S: Simd>([first, second]: [S::u64s; 2]) -> S::u32s {
    first.bitcast::<S::u32s>().unzip_high(second.bitcast::<S::u32s>())
}

#[cfg_attr(optimised, inline(always))]
fn fraction<S: Simd>(fixed_point: S::u32s) -> S::f32s {
    S::f32s::from_signed(fixed_point >> 8) * FRACTION_UNIT
}

#[cfg_attr(optimised, inline(always))]
fn lattice_point<S: Simd>(u: [S::u64s; 2], v: [S::u64s; 2]) -> LatticePoint<S::f32s> {
    LatticePoint {
        cell: [high_words::<S>(u), high_words::<S>(v)],
        fraction: [fraction::<S>(low_words::<S>(u)), fraction::<S>(low_words::<S>(v))],
    }
}

impl<S: Simd> Layout for Batch<S> {
    type V = S::f32s;

    #[cfg_attr(optimised, inline(always))]
    fn constant(&self, value: f32) -> S::f32s {
        S::f32s::splat(self.simd, value)
    }

    #[cfg_attr(optimised, inline(always))]
    fn vectors(&self) -> Range<usize> {
        0..self.count.div_ceil(S::f32s::LEN).clamp(1, VECTORS)
    }

    #[cfg_attr(optimised, inline(always))]
    fn noise<const SLOPES: bool>(
        &self,
        octaves: &Octaves,
        warp: Option<&Warp<S::f32s>>,
        profile: Profile,
        mut visit: impl FnMut(usize, &Octave, Dual<S::f32s>),
    ) {
        let mut raw = self.level(0.0);
        for octave in &octaves.list {
            self.raw_noise::<SLOPES>(octave, warp, &mut raw);
            for k in self.vectors() {
                visit(k, octave, profile.apply(raw[k], self.constant(octave.scale)));
            }
        }
    }

    #[inline(never)]
    fn waves(
        &self,
        octave: &Octave,
        warp: Option<&Warp<S::f32s>>,
        stripes: &Each<Stripes<S::f32s>>,
    ) -> Each<Wave<S::f32s>> {
        self.simd.vectorize(
            #[inline(always)]
            || {
                let mut waves = [Wave { crest: self.constant(0.0), flank: self.constant(0.0) }; _];
                self.each_cell(
                    octave,
                    warp,
                    #[inline(always)]
                    |k, fraction, gradients| waves[k] = Wave::blended(fraction, gradients, stripes[k]),
                );
                waves
            },
        )
    }

    #[inline(never)]
    fn each_position(&self, value: impl Fn(DVec2) -> f32) -> Each<S::f32s> {
        let mut values = [self.constant(0.0); _];
        for lane in 0..self.count {
            let (k, within) = (lane / S::f32s::LEN, lane % S::f32s::LEN);
            let offset = |halves: [S::u64s; 2]| halves[within / S::u64s::LEN][within % S::u64s::LEN] as i64;
            values[k][within] = value(match self.spacing {
                Spacing::Line { start, step } => self.base.as_dvec2() + (start + step * lane as i64).as_dvec2() / ONE,
                _ => (self.base + I64Vec2::from(self.offsets[k].map(offset))).as_dvec2(),
            });
        }
        values
    }
}
