//! obvhs's compressed wide BVH, set up as in that crate's `cornell_box_cwbvh` example.

use std::time::Duration;

use everground::glam::DVec2;
use obvhs::BvhBuildParams;
use obvhs::cwbvh::CwBvh;
use obvhs::cwbvh::builder::build_cwbvh_from_tris;
use obvhs::ray::{Ray, RayHit};
use obvhs::triangle::Triangle;

use super::height::HeightPeer;
use super::{Peer, Scene};

pub struct Obvhs {
    bvh: CwBvh,
    /// In the order of the tree's leaves, which saves a look-up for each test.
    triangles: Vec<Triangle>,
    ceiling: f32,
}

impl Obvhs {
    /// The distance to the first hit.
    #[inline]
    pub fn cast(&self, ray: Ray) -> Option<f32> {
        let mut hit = RayHit::none();
        self.bvh.ray_traverse(ray, &mut hit, |ray, id| self.triangles[id].intersect(ray)).then_some(hit.t)
    }
}

impl Peer for Obvhs {
    const NAME: &str = "obvhs";

    fn build(scene: &Scene) -> Self {
        let vertices: Vec<_> = scene.vertices().collect();
        let triangle = |indices: [u32; 3]| {
            let [v0, v1, v2] = indices.map(|index| vertices[index as usize].into());
            Triangle { v0, v1, v2 }
        };
        let triangles: Vec<_> = scene.triangles().map(triangle).collect();
        let mut bvh = build_cwbvh_from_tris(&triangles, BvhBuildParams::medium_build(), &mut Duration::default());
        let triangles = std::mem::take(&mut bvh.primitive_indices).iter().map(|&id| triangles[id as usize]).collect();
        bvh.nodes.shrink_to_fit();
        Self { bvh, triangles, ceiling: scene.ceiling() }
    }
}

impl HeightPeer for Obvhs {
    #[inline]
    fn height(&self, point: DVec2) -> Option<f64> {
        let ray = Ray::new_inf([point.x as f32, self.ceiling, point.y as f32].into(), [0.0, -1.0, 0.0].into());
        Some((self.ceiling - self.cast(ray)?).into())
    }
}
