//! Where a vertex lies on each octave's lattice.
//!
//! Lattice coordinates are 32.32 fixed point, and wrap: `u = i·a + j·b + u₀`, `v = j·a − i·b + v₀`.
//! Integers keep the fraction as exact at 10¹² m as at the origin. An octave repeats after 2³²
//! wavelengths, and no two octaves repeat together.

use std::f64::consts::TAU;

use glam::I64Vec2;

use super::noise::{SCALE, noise_interval};
use super::trigonometry::{hypotenuse, sine_and_cosine};
use super::wide::WideArray;
use crate::grid::CORNERS;
use crate::random::Random;
use crate::source::Interval;

/// One cell in fixed point.
pub const ONE: f64 = (1u64 << 32) as f64;

#[derive(Clone, Copy, Debug, Default)]
pub struct Octave {
    pub a: u64,
    pub b: u64,
    pub start: [u64; 2],
    /// `a` and `b` in lattice cells per metre.
    pub per_metre: [f32; 2],
    /// Its length, and its unit direction.
    pub frequency: f32,
    pub turn: [f32; 2],
    pub amplitude: f32,
    /// Takes raw noise to that amplitude.
    pub scale: f32,
}

impl Octave {
    fn new(random: &mut Random, cell_size: f64, wavelength: f64, amplitude: f64, rotate: bool) -> Self {
        // The detuning keeps the lattices from lining up with each other and with the grid.
        let per_cell = ONE * cell_size / (wavelength * random.between(0.98, 1.02));
        let angle = random.between(0.0, TAU);
        let (sin, cos) = if rotate { sine_and_cosine(angle) } else { (0.0, 1.0) };
        // An odd step visits every fixed-point value before it repeats.
        let (a, b) = ((per_cell * cos) as i64 | 1, (per_cell * sin) as i64);
        let per_metre = [a, b].map(|step| step as f64 / ONE / cell_size);
        let frequency = hypotenuse(per_metre[0], per_metre[1]);
        Self {
            a: a as u64,
            b: b as u64,
            start: [random.bits(), random.bits()],
            per_metre: per_metre.map(|step| step as f32),
            frequency: frequency as f32,
            turn: per_metre.map(|step| (step / frequency) as f32),
            amplitude: amplitude as f32,
            scale: amplitude as f32 * SCALE,
        }
    }

    /// The fixed-point lattice coordinates of a vertex.
    #[cfg_attr(optimised, inline(always))]
    pub fn coordinates(&self, vertex: I64Vec2) -> [u64; 2] {
        let (i, j) = (vertex.x as u64, vertex.y as u64);
        [
            i.wrapping_mul(self.a).wrapping_add(j.wrapping_mul(self.b)).wrapping_add(self.start[0]),
            j.wrapping_mul(self.a).wrapping_sub(i.wrapping_mul(self.b)).wrapping_add(self.start[1]),
        ]
    }

    /// Whether one lattice cell holds a small rectangle. Its corners count in cells from a vertex
    /// inside it, whose coordinates are `[u, v]`.
    #[cfg_attr(optimised, inline(always))]
    pub fn has_in_one_cell(&self, [u, v]: [u64; 2], [least, greatest]: [I64Vec2; 2]) -> bool {
        let a = self.a as i64;
        let b = self.b as i64;
        let twice_centre = least + greatest;
        let size = greatest - least;
        // Doubled, so that the centre is whole.
        let fits = |start: u64, [along_x, along_z]: [i64; 2]| {
            let centre = 2 * i64::from(start as u32) + twice_centre.x * along_x + twice_centre.y * along_z;
            let reach = size.x * along_x.abs() + size.y * along_z.abs();
            (centre - reach >= 0) & (centre + reach < 2 << 32)
        };
        fits(u, [a, b]) & fits(v, [-b, a])
    }

    /// How far those coordinates move over a fixed-point number of cells.
    #[cfg_attr(optimised, inline(always))]
    pub fn offset(&self, cells: I64Vec2) -> [u64; 2] {
        let times = |cells: i64, step: u64| i128::from(cells) * i128::from(step as i64);
        let (mut u, mut v) = (times(cells.x, self.a), times(cells.y, self.a));
        if self.b != 0 {
            (u, v) = (u + times(cells.y, self.b), v - times(cells.x, self.b));
        }
        [(u >> 32) as u64, (v >> 32) as u64]
    }
}

/// Four octaves, laid out for sixteen lanes: lane `4 * octave + corner` of cell (0, 0).
#[derive(Clone, Debug)]
#[repr(align(64))]
pub struct OctaveGroup {
    pub start: [WideArray; 2],
    pub per_metre: [[f32; 16]; 2],
    pub scale: [f32; 16],
    /// Each octave's `a`, and its `b` unless none is rotated.
    pub a: [u64; 4],
    pub b: Option<[u64; 4]>,
    pub octaves: [Octave; 4],
    /// How many of `octaves` are in use.
    pub count: usize,
}

impl OctaveGroup {
    fn new(used: &[Octave]) -> Self {
        use std::array::from_fn;
        let octaves: [Octave; 4] = from_fn(|k| used.get(k).copied().unwrap_or_default());
        Self {
            start: from_fn(|axis| WideArray::from_fn(|lane| octaves[lane / 4].coordinates(CORNERS[lane % 4])[axis])),
            per_metre: from_fn(|axis| from_fn(|lane| octaves[lane / 4].per_metre[axis])),
            scale: from_fn(|lane| octaves[lane / 4].scale),
            a: octaves.map(|octave| octave.a),
            b: Some(octaves.map(|octave| octave.b)).filter(|b| *b != [0; 4]),
            octaves,
            count: used.len(),
        }
    }
}

/// How a layer's octaves follow from its first.
#[derive(Clone, Copy)]
pub struct Spectrum {
    pub amplitude: f64,
    pub wavelength: f64,
    pub octaves: u32,
    pub gain: f64,
    pub lacunarity: f64,
    pub rotate: bool,
}

impl Spectrum {
    pub fn new(amplitude: f64, wavelength: f64, octaves: u32) -> Self {
        Self { amplitude, wavelength, octaves, gain: 0.5, lacunarity: 2.0, rotate: true }
    }

    pub fn falling(self, gain: f64, lacunarity: f64) -> Self {
        Self { gain, lacunarity, ..self }
    }

    /// Octaves after the first are left out once they are shorter than a cell, where they would
    /// only alias.
    pub fn octaves(self, mut random: Random, cell_size: f64) -> Vec<Octave> {
        let next = |&(wavelength, amplitude): &(f64, f64)| {
            Some((wavelength / self.lacunarity, amplitude * self.gain)).filter(|next| next.0 >= cell_size)
        };
        std::iter::successors(Some((self.wavelength, self.amplitude)), next)
            .take(self.octaves as usize)
            .map(|(wavelength, amplitude)| Octave::new(&mut random, cell_size, wavelength, amplitude, self.rotate))
            .collect()
    }
}

/// A layer's octaves, in the forms that each layout reads.
#[derive(Clone, Debug)]
pub struct Octaves {
    pub list: Vec<Octave>,
    pub groups: Vec<OctaveGroup>,
}

impl Octaves {
    /// Those that are at least `wavelength` metres long, and the rest.
    pub fn split_at(&self, wavelength: f32) -> [Option<Self>; 2] {
        let parts = self.list.iter().partition(|octave| octave.frequency * wavelength <= 1.0);
        <[Vec<_>; 2]>::from(parts).map(|list| (!list.is_empty()).then(|| list.into()))
    }
}

impl From<Vec<Octave>> for Octaves {
    fn from(list: Vec<Octave>) -> Self {
        Self { groups: list.chunks(4).map(OctaveGroup::new).collect(), list }
    }
}

/// Bounds on the sum of some octaves, along a `path` in metres.
pub fn sum_interval<'a>(octaves: impl IntoIterator<Item = &'a Octave>, path: Interval) -> Interval {
    octaves.into_iter().fold(Interval::constant(0.0), |total, octave| {
        total.plus(noise_interval(path, octave.frequency.into()).scaled(octave.amplitude.into()))
    })
}
