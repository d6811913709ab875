//! FastNoise2: eight octaves of Perlin noise, with the wavelengths of the preset `fbm`.

use everground::glam::{DVec2, I64Vec2};
use fastnoise2::SafeNode;
use fastnoise2::generator::prelude::*;

use crate::support::height::HeightPeer;
use crate::support::{Peer, Scene};

/// A power of two, so that scaling a position by it is exact.
const FREQUENCY: f32 = 1.0 / 2048.0;
const SEED: i32 = 1;
/// Metres.
const AMPLITUDE: f32 = 320.0;
/// Points whose vertices go into one call.
const RUN: usize = 256;

/// Its gradients differ, so its ground is like `fbm` but not the same.
pub struct FastNoise(SafeNode);

impl FastNoise {
    /// It is left unscaled, which spares it a product for each vertex.
    pub fn fill_grid(&self, first: I64Vec2, columns: usize, out: &mut [f32]) {
        let (columns, rows) = (columns as i32, (out.len() / columns) as i32);
        self.0.gen_uniform_grid_2d(out, first.x as i32, first.y as i32, columns, rows, FREQUENCY, SEED);
    }

    pub fn vertex_value(&self, vertex: I64Vec2) -> f32 {
        self.0.gen_single_2d(vertex.x as f32 * FREQUENCY, vertex.y as f32 * FREQUENCY, SEED)
    }

    /// Regenerates the three vertices under each point, through its call for arrays of positions.
    pub fn heights(&self, points: &[DVec2], out: &mut [f64]) {
        let [mut xs, mut zs, mut values] = [[[0.0; 3]; RUN]; 3];
        let mut from_corner = [DVec2::ZERO; RUN];
        for (points, out) in points.chunks(RUN).zip(out.chunks_mut(RUN)) {
            for (k, &point) in points.iter().enumerate() {
                // `floor` is a library call on baseline x86-64.
                let cell = (point + 65536.0).as_ivec2().as_dvec2() - 65536.0;
                let half = f64::from(u8::from((point - cell).element_sum() > 1.0));
                let (corner, step) = ((cell + half).as_vec2() * FREQUENCY, (1.0 - 2.0 * half) as f32 * FREQUENCY);
                (xs[k], zs[k]) = ([corner.x, corner.x + step, corner.x], [corner.y, corner.y, corner.y + step]);
                from_corner[k] = (point - cell - half).abs();
            }
            let [xs, zs] = [&xs, &zs].map(|axis| axis[..points.len()].as_flattened());
            self.0.gen_position_array_2d(values[..points.len()].as_flattened_mut(), xs, zs, 0.0, 0.0, SEED);
            for ((out, values), share) in out.iter_mut().zip(values).zip(from_corner) {
                let [corner, along_x, along_z] = values.map(|value| f64::from(value * AMPLITUDE));
                *out = corner + share.x * (along_x - corner) + share.y * (along_z - corner);
            }
        }
    }
}

impl Peer for FastNoise {
    const NAME: &str = "fastnoise2";

    fn build(_: &Scene) -> Self {
        Self(perlin().fbm(0.5, 0.0, 8, 2.0).build().0)
    }
}

impl HeightPeer for FastNoise {
    fn height(&self, point: DVec2) -> Option<f64> {
        let mut out = [0.0];
        self.heights(&[point], &mut out);
        Some(out[0])
    }

    fn true_vertex_height(&self, _: &Scene, vertex: I64Vec2) -> f32 {
        self.vertex_value(vertex) * AMPLITUDE
    }
}
