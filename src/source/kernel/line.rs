//! Evenly spaced points on a line. They need not be vertices, so they sample the smooth function
//! that the ground's triangles are cut from. Rays use them to prove where there is no ground.

use std::array::from_fn;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use glam::{DVec2, I64Vec2};

use super::layout::Layout;
use super::noise::LatticePoint;
use super::octave::{ONE, Octave};
use super::wide::{Wide, lattice_point};

/// Sixteen points.
pub struct Line<S: Simd> {
    simd: S,
    base: I64Vec2,
    /// From `base` to the first point, and from each point to the next, in fixed-point cells.
    start: I64Vec2,
    step: I64Vec2,
}

impl<S: Simd> Line<S> {
    /// `start` counts from the vertex `base`. It and `step` are in cells.
    #[cfg_attr(optimised, inline(always))]
    pub fn new(simd: S, base: I64Vec2, start: DVec2, step: DVec2) -> Self {
        let whole = start.as_i64vec2();
        let (start, step) = (((start - whole.as_dvec2()) * ONE).as_i64vec2(), (step * ONE).as_i64vec2());
        Self { simd, base: base + whole, start, step }
    }
}

impl<S: Simd> Layout for Line<S> {
    type V = f32x16<S>;

    #[cfg_attr(optimised, inline(always))]
    fn constant(&self, value: f32) -> f32x16<S> {
        f32x16::splat(self.simd, value)
    }

    #[cfg_attr(optimised, inline(always))]
    fn locate(&self, octave: &Octave) -> LatticePoint<f32x16<S>> {
        let (base, start, step) = (octave.coordinates(self.base), octave.offset(self.start), octave.offset(self.step));
        let (u, v) = (base[0].wrapping_add(start[0]), base[1].wrapping_add(start[1]));
        lattice_point(Wide::spaced(self.simd, u, step[0]), Wide::spaced(self.simd, v, step[1]))
    }

    #[cfg_attr(optimised, inline(always))]
    fn each_position(&self, value: impl Fn(DVec2) -> f32) -> f32x16<S> {
        let position = |lane: usize| self.base.as_dvec2() + (self.start + self.step * lane as i64).as_dvec2() / ONE;
        f32x16::load_array(self.simd, from_fn(|lane| value(position(lane))))
    }
}
