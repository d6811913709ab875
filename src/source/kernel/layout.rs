//! The two ways to fill sixteen lanes: with four octaves of one cell's corners, or with one octave
//! of sixteen vertices.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16, i64x8, u32x8, u32x16, u64x4};
use glam::{DVec2, I64Vec2};

use super::lanes::{Real, Sloped};
use super::noise::{FRACTION_UNIT, LatticePoint, Profile, gradient_noise};
use super::octave::{Octave, OctaveGroup, Octaves};
use super::stripes::{Stripes, Wave};
use super::wide::{Wide, WideArray, lattice_point};
use crate::grid::CORNERS;

/// Some vertices that are evaluated together, one to a lane of `V`.
pub trait Layout {
    type V: Real;

    fn constant(&self, value: f32) -> Self::V;

    /// Where the vertices lie on an octave's lattice.
    fn locate(&self, octave: &Octave) -> LatticePoint<Self::V>;

    /// Calls a scalar function with the position, in cells, of each vertex that is wanted.
    fn each_position(&self, value: impl Fn(DVec2) -> f32) -> Self::V;

    /// Passes each octave's noise to `visit`, in order, at the vertices moved by `warp` metres.
    #[cfg_attr(optimised, inline(always))]
    fn noise(
        &self,
        octaves: &Octaves,
        warp: Option<[Self::V; 2]>,
        profile: Profile,
        mut visit: impl FnMut(&Octave, Sloped<Self::V>),
    ) {
        for octave in &octaves.list {
            let per_metre = self.per_metre(octave);
            let mut point = self.locate(octave);
            if let Some(warp) = warp {
                point = point.moved(warp, per_metre);
            }
            visit(octave, profile.apply(gradient_noise(point, per_metre), self.constant(octave.scale)));
        }
    }

    /// The octaves' noise times their amplitudes, added in order.
    #[cfg_attr(optimised, inline(always))]
    fn sum(&self, octaves: &Octaves, warp: Option<[Self::V; 2]>) -> Sloped<Self::V> {
        let mut total = Sloped::level(self.constant(0.0));
        self.noise(
            octaves,
            warp,
            Profile::Plain,
            #[inline(always)]
            |_, noise| total = total.plus(noise),
        );
        total
    }

    /// The sum of [`Wave::from_corner`] over the four corners of each point's lattice cell.
    #[cfg_attr(optimised, inline(always))]
    fn blend_corners(&self, point: LatticePoint<Self::V>, stripes: Stripes<Self::V>) -> Wave<Self::V> {
        let (near, far) = (self.constant(0.0), self.constant(1.0));
        let left = Wave::from_corner(point, [near, near], stripes).plus(Wave::from_corner(point, [near, far], stripes));
        left.plus(Wave::from_corner(point, [far, near], stripes).plus(Wave::from_corner(point, [far, far], stripes)))
    }

    #[cfg_attr(optimised, inline(always))]
    fn per_metre(&self, octave: &Octave) -> [Self::V; 2] {
        [self.constant(octave.per_metre[0]), self.constant(octave.per_metre[1])]
    }
}

/// The corners of one cell.
pub struct Corners<S: Simd> {
    pub simd: S,
    pub cell: I64Vec2,
    /// A corner that nobody will read. Its lane costs nothing, but scalar work on it is skipped.
    pub unused: Option<usize>,
}

impl<S: Simd> Corners<S> {
    #[cfg_attr(optimised, inline(always))]
    fn locate_group(&self, group: &OctaveGroup) -> LatticePoint<f32x16<S>> {
        let (i, j, a) = (self.cell.x as u64, self.cell.y as u64, u64x4::load_array(self.simd, group.a));
        let (mut u, mut v) = (a * i, a * j);
        if let Some(b) = group.b {
            let b = u64x4::load_array(self.simd, b);
            (u, v) = (u + b * j, v - b * i);
        }
        let (u, v) = (Wide::fourfold(self.simd, *u), Wide::fourfold(self.simd, *v));
        lattice_point(u + group.start[0].load(self.simd), v + group.start[1].load(self.simd))
    }

    #[cfg_attr(optimised, inline(always))]
    fn group_noise(&self, group: &OctaveGroup, warp: Option<[f32x4<S>; 2]>) -> Sloped<f32x16<S>> {
        let per_metre =
            [f32x16::load_array(self.simd, group.per_metre[0]), f32x16::load_array(self.simd, group.per_metre[1])];
        let mut point = self.locate_group(group);
        if let Some([x, z]) = warp {
            point = point.moved([f32x16::block_splat(x), f32x16::block_splat(z)], per_metre);
        }
        gradient_noise(point, per_metre)
    }
}

#[cfg_attr(optimised, inline(always))]
fn quarters<S: Simd>(lanes: f32x16<S>) -> [f32x4<S>; 4] {
    let (low, high) = lanes.split();
    let ((first, second), (third, fourth)) = (low.split(), high.split());
    [first, second, third, fourth]
}

#[cfg_attr(optimised, inline(always))]
fn add_quarters<S: Simd>(lanes: f32x16<S>) -> f32x4<S> {
    let (low, high) = lanes.split();
    let (left, right) = (low + high).split();
    left + right
}

impl<S: Simd> Layout for Corners<S> {
    type V = f32x4<S>;

    #[cfg_attr(optimised, inline(always))]
    fn constant(&self, value: f32) -> f32x4<S> {
        f32x4::splat(self.simd, value)
    }

    #[cfg_attr(optimised, inline(always))]
    fn locate(&self, octave: &Octave) -> LatticePoint<f32x4<S>> {
        let [u, v] = octave.coordinates(self.cell);
        let (a, b) = (octave.a, octave.b);
        let u: u32x8<S> = (u64x4::load_array(self.simd, [0, a, b, a.wrapping_add(b)]) + u).bitcast();
        let v: u32x8<S> = (u64x4::load_array(self.simd, [0, b.wrapping_neg(), a, a.wrapping_sub(b)]) + v).bitcast();
        let ((cell_u, cell_v), (low_u, low_v)) = (u.unzip_high(v).split(), (u.unzip_low(v) >> 8).split());
        LatticePoint {
            cell: [cell_u, cell_v],
            fraction: [f32x4::from_signed(low_u) * FRACTION_UNIT, f32x4::from_signed(low_v) * FRACTION_UNIT],
        }
    }

    /// The lanes hold the four lattice corners of the four vertices.
    #[cfg_attr(optimised, inline(always))]
    fn blend_corners(&self, point: LatticePoint<f32x4<S>>, stripes: Stripes<f32x4<S>>) -> Wave<f32x4<S>> {
        let ([cell_u, cell_v], [u, v]) = (point.cell, point.fraction);
        let point = LatticePoint {
            cell: [u32x16::block_splat(cell_u), u32x16::block_splat(cell_v)],
            fraction: [f32x16::block_splat(u), f32x16::block_splat(v)],
        };
        let corner = [
            f32x16::load_array(self.simd, from_fn(|lane| (lane / 4 % 2) as f32)),
            f32x16::load_array(self.simd, from_fn(|lane| (lane / 8) as f32)),
        ];
        let across = [f32x16::block_splat(stripes.across[0]), f32x16::block_splat(stripes.across[1])];
        let waves = Wave::from_corner(point, corner, Stripes { across, periods: f32x16::block_splat(stripes.periods) });
        Wave { crest: add_quarters(waves.crest), flank: add_quarters(waves.flank) }
    }

    #[cfg_attr(optimised, inline(always))]
    fn each_position(&self, value: impl Fn(DVec2) -> f32) -> f32x4<S> {
        let lane =
            |corner| if self.unused == Some(corner) { 0.0 } else { value((self.cell + CORNERS[corner]).as_dvec2()) };
        f32x4::load_array(self.simd, from_fn(lane))
    }

    #[cfg_attr(optimised, inline(always))]
    fn noise(
        &self,
        octaves: &Octaves,
        warp: Option<[f32x4<S>; 2]>,
        profile: Profile,
        mut visit: impl FnMut(&Octave, Sloped<f32x4<S>>),
    ) {
        for group in &octaves.groups {
            let noise = profile.apply(self.group_noise(group, warp), f32x16::load_array(self.simd, group.scale));
            let (value, dx, dz) = (quarters(noise.value), quarters(noise.dx), quarters(noise.dz));
            for k in 0..4 {
                if k < group.count {
                    visit(&group.octaves[k], Sloped { value: value[k], dx: dx[k], dz: dz[k] });
                }
            }
        }
    }
}

/// Any sixteen vertices.
pub struct Sixteen<S: Simd> {
    simd: S,
    i: Wide<S>,
    j: Wide<S>,
    /// Lanes from here on are not read.
    count: usize,
}

impl<S: Simd> Sixteen<S> {
    #[cfg_attr(optimised, inline(always))]
    pub fn new(simd: S, vertices: &[I64Vec2]) -> Self {
        let (mut i, mut j) = ([0; 16], [0; 16]);
        for (lane, vertex) in vertices.iter().enumerate().take(16) {
            (i[lane], j[lane]) = (vertex.x as u64, vertex.y as u64);
        }
        let (i, j) = (WideArray::from_fn(|lane| i[lane]), WideArray::from_fn(|lane| j[lane]));
        Self { simd, i: i.load(simd), j: j.load(simd), count: vertices.len() }
    }

    /// Two sets of eight x and z indices.
    #[cfg_attr(optimised, inline(always))]
    pub fn from_lanes(simd: S, low: [i64x8<S>; 2], high: [i64x8<S>; 2]) -> Self {
        Self { simd, i: Wide::from_halves(low[0], high[0]), j: Wide::from_halves(low[1], high[1]), count: 16 }
    }
}

impl<S: Simd> Layout for Sixteen<S> {
    type V = f32x16<S>;

    #[cfg_attr(optimised, inline(always))]
    fn constant(&self, value: f32) -> f32x16<S> {
        f32x16::splat(self.simd, value)
    }

    #[cfg_attr(optimised, inline(always))]
    fn locate(&self, octave: &Octave) -> LatticePoint<f32x16<S>> {
        let (&Octave { a, b, start: [u, v], .. }, i, j) = (octave, self.i, self.j);
        let (along_u, along_v) = if b == 0 {
            (i * a, j * a)
        } else {
            // A rotation is a complex product, which takes three real ones.
            let shared = (i + j) * a;
            (shared + j * b.wrapping_sub(a), shared - i * a.wrapping_add(b))
        };
        lattice_point(along_u + u, along_v + v)
    }

    #[cfg_attr(optimised, inline(always))]
    fn each_position(&self, value: impl Fn(DVec2) -> f32) -> f32x16<S> {
        let vertex = |lane: usize| I64Vec2::new(self.i.get(lane) as i64, self.j.get(lane) as i64);
        f32x16::load_array(
            self.simd,
            from_fn(|lane| if lane < self.count { value(vertex(lane).as_dvec2()) } else { 0.0 }),
        )
    }
}
