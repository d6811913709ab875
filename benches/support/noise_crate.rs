//! Regeneration the obvious way: the `noise` crate's `Fbm<Perlin>` at three vertices.

use everground::glam::{DVec2, I64Vec2};
use everground::noise::{Fbm, MultiFractal, NoiseFn, Perlin};

use super::height::HeightPeer;
use super::{Peer, Scene};

/// The octaves of the preset `fbm`. Its gradients differ, so its ground is alike but not the same.
pub struct NoiseCrate(Fbm<Perlin>);

impl NoiseCrate {
    pub fn new() -> Self {
        Self(Fbm::new(1).set_octaves(8).set_frequency(1.0 / 2048.0).set_lacunarity(2.0).set_persistence(0.5))
    }

    #[inline]
    pub fn vertex_height(&self, vertex: DVec2) -> f64 {
        self.0.get(vertex.to_array()) * 320.0
    }

    pub fn fill_grid(&self, first: I64Vec2, columns: usize, out: &mut [f32]) {
        for (z, row) in (first.y..).zip(out.chunks_mut(columns)) {
            for (x, height) in (first.x..).zip(row) {
                *height = self.vertex_height(DVec2::new(x as f64, z as f64)) as f32;
            }
        }
    }
}

impl Peer for NoiseCrate {
    const NAME: &str = "noise_crate";

    fn build(_: &Scene) -> Self {
        Self::new()
    }
}

impl HeightPeer for NoiseCrate {
    #[inline]
    fn height(&self, point: DVec2) -> Option<f64> {
        let (cell, fraction) = (point.floor(), point - point.floor());
        let half = f64::from(u8::from(fraction.x + fraction.y > 1.0));
        let [corner, along_x, along_z] = [[half, half], [1.0 - half, half], [half, 1.0 - half]]
            .map(|offset| self.vertex_height(cell + DVec2::from(offset)));
        let from_corner = (fraction - half).abs();
        Some(corner + from_corner.x * (along_x - corner) + from_corner.y * (along_z - corner))
    }

    fn true_vertex_height(&self, _: &Scene, vertex: I64Vec2) -> f32 {
        self.vertex_height(vertex.as_dvec2()) as f32
    }
}
