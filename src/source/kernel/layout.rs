//! How vertices are spread over SIMD lanes. Layers are written once, for any layout.

use std::ops::Range;

use glam::{DVec2, I64Vec2};

use super::dual::Dual;
use super::lanes::Real;
use super::noise::{LatticePoint, Profile};
use super::octave::{Octave, Octaves};
use super::stripes::{Stripes, Wave};

/// The most vectors that are evaluated together. They share work, and hide each other's latency.
pub const VECTORS: usize = 4;

/// One for each vector. Only those in [`Layout::vectors`] mean anything.
pub type Each<T> = [T; VECTORS];
/// How far each vertex is moved along x and z, in metres.
pub type Warp<V> = [Each<Dual<V>>; 2];

/// Vertices that lie close together, in cells from `base`.
pub struct Neighbours<V> {
    pub base: I64Vec2,
    pub offsets: Each<[V; 2]>,
    /// The least and the greatest offset.
    pub ends: [I64Vec2; 2],
}

/// Some vertices that are evaluated together, one to a lane of `V`.
pub trait Layout {
    type V: Real;
    const IS_ONE_CELL: bool = false;

    fn constant(&self, value: f32) -> Self::V;

    /// The indices of the vectors that are in use.
    fn vectors(&self) -> Range<usize>;

    /// Passes each vector's index and noise to `visit`, octave after octave.
    fn noise<const SLOPES: bool>(
        &self,
        octaves: &Octaves,
        warp: Option<&Warp<Self::V>>,
        profile: Profile,
        visit: impl FnMut(usize, &Octave, Dual<Self::V>),
    );

    /// [`Wave::blended`] on an octave's lattice.
    fn waves(
        &self,
        octave: &Octave,
        warp: Option<&Warp<Self::V>>,
        stripes: &Each<Stripes<Self::V>>,
        waves: &mut Each<Wave<Self::V>>,
    );

    /// Where vector `k` lies on an octave's lattice.
    fn lattice_point(&self, k: usize, octave: &Octave) -> LatticePoint<Self::V>;

    /// `None` if they are far apart, or are not vertices.
    fn neighbours(&self) -> Option<Neighbours<Self::V>>;

    /// Gives code that is out of line the CPU's features again.
    fn vectorize<T>(&self, work: impl FnOnce() -> T) -> T;

    /// Calls a scalar function with the position, in cells, of each vertex that is wanted.
    fn each_position(&self, value: impl Fn(DVec2) -> f32) -> Each<Self::V>;

    #[cfg_attr(optimised, inline(always))]
    fn level(&self, value: f32) -> Each<Dual<Self::V>> {
        [Dual::level(self.constant(value)); _]
    }

    /// Adds the octaves' noise times their amplitudes to one total, or to two by turns, in order.
    #[cfg_attr(optimised, inline(always))]
    fn add_octaves<const SLOPES: bool>(
        &self,
        octaves: &Octaves,
        warp: Option<&Warp<Self::V>>,
        totals: &mut [Each<Dual<Self::V>>],
    ) {
        self.noise::<SLOPES>(
            octaves,
            warp,
            Profile::Plain,
            #[inline(always)]
            |k, _, noise| {
                totals[0][k].add::<SLOPES>(noise);
                // The next comes to the front, which keeps both in registers. Two have an even number of octaves.
                if let [first, second] = totals {
                    std::mem::swap(&mut first[k], &mut second[k]);
                }
            },
        );
    }
}

#[cfg_attr(optimised, inline(always))]
pub fn per_metre<L: Layout>(layout: &L, octave: &Octave) -> [L::V; 2] {
    [layout.constant(octave.per_metre[0]), layout.constant(octave.per_metre[1])]
}
