//! The two tiling textures that give materials their detail, made at start-up.

use std::f32::consts::TAU;

use glam::{IVec2, Vec2, Vec4};
use rayon::prelude::*;

use crate::random::Random;

const SIDE: usize = DetailTexture::SIDE;

/// A tiling texture that our renderer gives materials their detail with, for an engine's own shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DetailTexture {
    /// Soft noise, its slope along x and y, and a finer noise.
    Soft,
    /// Broken stone: its shade, its slope along x and y, and -1 in its cracks.
    Stone,
}

impl DetailTexture {
    /// Texels along a side.
    pub const SIDE: usize = 512;

    /// Its RGBA and then that of each half-size copy, with -1 to 1 as bytes. Making it takes about a tenth of a second.
    pub fn mipmaps(self) -> Vec<u8> {
        mipmaps(if self == Self::Soft { soft_noise() } else { stone_noise() })
    }
}

/// Random values on a square that wraps round.
struct Lattice {
    side: i32,
    values: Vec<[Vec2; 3]>,
}

impl Lattice {
    /// Each point has a unit direction and two pairs of numbers from -1 to 1.
    fn new(seed: u64, side: i32) -> Self {
        let mut random = Random::new(seed).branch(side as u64);
        let mut next = || random.between(-1.0, 1.0) as f32;
        let point = |_| [Vec2::from_angle(next() * TAU), Vec2::new(next(), next()), Vec2::new(next(), next())];
        Self { side, values: (0..side * side).map(point).collect() }
    }

    fn get(&self, point: IVec2) -> [Vec2; 3] {
        let point = point.rem_euclid(IVec2::splat(self.side));
        self.values[(point.y * self.side + point.x) as usize]
    }

    /// Gradient noise at a place in the unit square.
    fn noise(&self, place: Vec2) -> f32 {
        let place = place * self.side as f32 + self.values[0][1];
        let cell = place.floor().as_ivec2();
        let within = place - place.floor();
        let share = within * within * (3.0 - 2.0 * within);
        let corner = |x, y| self.get(cell + IVec2::new(x, y))[0].dot(within - IVec2::new(x, y).as_vec2());
        let row = |y| corner(0, y) + (corner(1, y) - corner(0, y)) * share.x;
        row(0) + (row(1) - row(0)) * share.y
    }

    /// The Voronoi cell at a place, as its shade and tilt, and how far away its border is.
    fn facet(&self, place: Vec2) -> (f32, Vec2, f32) {
        let place = place * self.side as f32;
        let mut nearest = f32::MAX;
        let mut second = f32::MAX;
        let mut found = [Vec2::ZERO; 3];
        for neighbour in (0..9).map(|k| place.floor().as_ivec2() + IVec2::new(k % 3, k / 3) - 1) {
            let values = self.get(neighbour);
            let distance = place.distance(neighbour.as_vec2() + 0.5 + values[1] * 0.5);
            second = second.min(distance.max(nearest));
            if distance < nearest {
                nearest = distance;
                found = values;
            }
        }
        (found[0].x, found[2], second - nearest)
    }
}

fn lattices(seed: u64, sides: &[i32]) -> Vec<Lattice> {
    sides.iter().map(|&side| Lattice::new(seed, side)).collect()
}

fn fractal(lattices: &[Lattice], gain: f32, place: Vec2) -> f32 {
    lattices.iter().rev().fold(0.0, |finer, lattice| lattice.noise(place) + finer * gain)
}

fn paint<T: Send>(texel: impl Fn(Vec2) -> T + Sync) -> Vec<T> {
    (0..SIDE * SIDE)
        .into_par_iter()
        .map(|k| texel(Vec2::new((k % SIDE) as f32, (k / SIDE) as f32) / SIDE as f32))
        .collect()
}

fn soft_noise() -> Vec<Vec4> {
    let soft = lattices(1, &[5, 11, 23, 47, 97, 191]);
    let fine = lattices(2, &[13, 29, 59, 113, 223]);
    let values = paint(|place| [fractal(&soft, 0.55, place) * 1.05, fractal(&fine, 0.78, place) * 0.8]);
    let height = |x: usize, y: usize| values[y % SIDE * SIDE + x % SIDE].iter().sum::<f32>();
    let texel = |(k, &[soft, fine]): (usize, &[f32; 2])| {
        let (x, y) = (k % SIDE + SIDE, k / SIDE + SIDE);
        Vec4::new(soft, 1.5 * (height(x + 1, y) - height(x - 1, y)), 1.5 * (height(x, y + 1) - height(x, y - 1)), fine)
    };
    values.iter().enumerate().map(texel).collect()
}

fn stone_noise() -> Vec<Vec4> {
    let blocks = lattices(3, &[7, 17, 43, 101]);
    let grain = lattices(4, &[9, 31, 83, 211]);
    let bends = [5, 6].map(|seed| lattices(seed, &[6, 19, 61]));
    paint(|place| {
        let bend = Vec2::new(fractal(&bends[0], 0.4, place), fractal(&bends[1], 0.4, place));
        let grain = fractal(&grain, 0.8, place);
        let mut texel = Vec4::new(grain * 0.6, 0.0, 0.0, 1.0);
        for (lattice, weight) in blocks.iter().zip([0.36, 0.34, 0.28, 0.2]) {
            let (shade, tilt, to_border) = lattice.facet(place + bend * 0.035);
            // Cracks come and go along a border, or the stone would look paved.
            let crack = (1.0 - to_border * 260.0 / lattice.side as f32).max(0.0)
                * (0.25 + grain * 2.0 + shade * 0.4).clamp(0.0, 1.0);
            texel += Vec4::new(shade * 0.4, tilt.x, tilt.y, -crack * 2.4) * weight;
        }
        texel
    })
}

fn mipmaps(texels: Vec<Vec4>) -> Vec<u8> {
    let halve = |finer: &Vec<Vec4>| {
        let side = finer.len().isqrt();
        let mean = |k: usize| {
            let first = k / (side / 2) * 2 * side + k % (side / 2) * 2;
            [0, 1, side, side + 1].map(|offset| finer[first + offset]).iter().sum::<Vec4>() / 4.0
        };
        (side > 1).then(|| (0..finer.len() / 4).map(mean).collect())
    };
    let levels = std::iter::successors(Some(texels), halve);
    levels.flatten().flat_map(|texel| (texel * 127.5 + 128.0).to_array().map(|value| value as u8)).collect()
}
