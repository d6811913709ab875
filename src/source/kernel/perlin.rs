//! Perlin noise with a permutation table and four diagonal gradients, as `noise` 0.9 seeds and computes it.

use std::f64::consts::SQRT_2;

use glam::DVec2;

/// It repeats after this many wavelengths.
pub const PERIOD: f64 = 256.0;

pub struct Perlin([u8; 256]);

impl Perlin {
    /// A Fisher-Yates shuffle, driven by Marsaglia's xorshift128.
    pub fn new(seed: u32) -> Self {
        let mut state = [1, seed, seed, seed];
        let mut draws = std::iter::repeat_with(|| {
            let [oldest, second, third, newest] = state;
            let mixed = oldest ^ (oldest << 11);
            state = [second, third, newest, newest ^ (newest >> 19) ^ mixed ^ (mixed >> 8)];
            u64::from(state[3])
        });
        let mut table = std::array::from_fn(|index| index as u8);
        for count in (2..=256_u32).rev() {
            // A product's high word is the choice. Its low word rejects the draws that would bias it.
            let is_fair = |product: &u64| (*product as u32) < count << count.leading_zeros();
            let product = draws.by_ref().map(|draw| draw * u64::from(count)).find(is_fair).unwrap_or_default();
            table.swap(count as usize - 1, (product >> 32) as usize);
        }
        Self(table)
    }

    /// From -1 to 1, at a `point` in wavelengths.
    pub fn at(&self, point: DVec2) -> f64 {
        let wrapped = point.map(|position| position - floor(position / PERIOD) * PERIOD);
        let cell = wrapped.as_ivec2();
        let DVec2 { x: u, y: v } = wrapped - cell.as_dvec2();
        let corner = |right: i32, down: i32| {
            let hash = self.0[usize::from(self.0[usize::from((cell.x + right) as u8)] ^ (cell.y + down) as u8)];
            let sign = |bit: u8| [1.0, -1.0][usize::from(hash >> bit & 1)];
            sign(0) * (u - f64::from(right)) + sign(1) * (v - f64::from(down))
        };
        let [across, down] = [u, v].map(|t| t * t * t * (t * (t * 6.0 - 15.0) + 10.0));
        let mix = |from: f64, to: f64, share: f64| to * share + from * (1.0 - share);
        let [left, right] = [0, 1].map(|right| mix(corner(right, 0), corner(right, 1), down));
        (mix(left, right, across) * (2.0 / SQRT_2)).clamp(-1.0, 1.0)
    }
}

/// `floor` itself is a library call on baseline x86-64. Doubles from 2⁵² up are whole.
fn floor(number: f64) -> f64 {
    if number.abs() < (1_u64 << 52) as f64 { crate::grid::floor(number) as f64 } else { number }
}
