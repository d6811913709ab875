//! Crops. A field's middle is at the origin, and its rows run along z.

use glam::{Vec2, Vec3, vec3};

use super::{Paint, Shape};
use crate::random::Random;

/// The heights of the ground that a field is laid on, along x and along z.
pub const FIELD_SAMPLES: [usize; 2] = [4, 5];

/// Each crop's sRGB colour, the metres from one row to the next, the share of that which it covers, and its height.
const CROPS: [([u8; 3], f32, f32, f32); 6] = [
    ([146, 124, 66], 6.0, 0.93, 0.7),
    ([130, 122, 72], 4.5, 0.92, 0.55),
    ([140, 136, 48], 6.0, 0.94, 0.8),
    ([72, 98, 44], 1.5, 0.7, 0.35),
    ([62, 96, 42], 2.25, 0.4, 1.1),
    ([80, 66, 48], 1.5, 0.75, 0.16),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// In metres.
    pub size: Vec2,
    /// Row by row.
    pub heights: [[f32; FIELD_SAMPLES[0]]; FIELD_SAMPLES[1]],
    pub seed: u64,
}

impl Field {
    /// The places of its samples, row by row.
    pub fn samples(size: Vec2) -> impl Iterator<Item = Vec2> {
        let [columns, rows] = FIELD_SAMPLES;
        let share = |index: usize, count: usize| index as f32 / (count - 1) as f32 - 0.5;
        (0..columns * rows).map(move |k| size * Vec2::new(share(k % columns, columns), share(k / columns, rows)))
    }

    pub fn shape(&self) -> Shape {
        let mut random = Random::new(self.seed);
        let (colour, spacing, cover, height) = random.choose(&CROPS);
        let count = (self.size.x / spacing).round();
        let spacing = self.size.x / count;
        let mut shape = Shape::default();
        for middle in (0..count as u32).map(|row| (row as f32 + 0.5) * spacing - self.size.x / 2.0) {
            let shade = random.between(0.94, 1.05) as f32;
            let paint = Paint { leafy: 110, ..Paint::new(colour.map(|level| (f32::from(level) * shade) as u8), 0) };
            let outline = |line: usize| {
                let z = (line as f32 / (FIELD_SAMPLES[1] - 1) as f32 - 0.5) * self.size.y;
                let at = |across: f32, up: f32| -> Vec3 {
                    let column = ((middle + across) / self.size.x + 0.5) * (FIELD_SAMPLES[0] - 1) as f32;
                    let first = (column as usize).min(FIELD_SAMPLES[0] - 2);
                    let [west, east] = [first, first + 1].map(|column| self.heights[line][column]);
                    vec3(middle + across, west + (east - west) * (column - first as f32) + up, z)
                };
                let half = cover * spacing / 2.0;
                [at(-half, -0.5), at(0.25 - half, height), at(half - 0.25, height), at(half, -0.5)]
            };
            shape.loft(&std::array::from_fn::<_, { FIELD_SAMPLES[1] }, _>(outline), paint);
        }
        shape
    }
}
