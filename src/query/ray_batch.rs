//! Many rays at once.

use glam::Vec3Swizzles;
use rayon::prelude::*;

use super::{Hit, Ray};
use crate::source::Lifetime;
use crate::terrain::Terrain;

/// Rays in one rayon job: enough to hide the cost of handing it over.
const JOB: usize = 16;
/// Fewer long rays than this seldom share enough to pay for a cache.
const WORTH_SHARING: usize = 16;
/// A ray is long if it runs more cells than this along x and z together.
const LONG: f64 = 8.0;
/// The cache of one batch: bytes to start with, for each long ray, and at most.
const BASE_BYTES: usize = 256 << 10;
const BYTES_PER_RAY: usize = 512;
const MAX_BYTES: usize = 32 << 20;

impl Terrain {
    /// [`cast_ray`](Self::cast_ray) for each ray, on the calling thread.
    ///
    /// Rays that cross the same cells, as those of a lidar do, share the regenerated ground. Unless the
    /// terrain has a [cache](Self::with_cache), that takes up to 32 MB until the call returns.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn cast_rays(&self, rays: &[Ray], out: &mut [Option<Hit>]) {
        let batch = RayBatch::new(self, rays, out.len());
        out.iter_mut().zip(rays).for_each(|(out, ray)| *out = batch.terrain_for(ray).cast_ray(ray));
    }

    /// [`cast_rays`](Self::cast_rays) on rayon's threads.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn par_cast_rays(&self, rays: &[Ray], out: &mut [Option<Hit>]) {
        RayBatch::new(self, rays, out.len()).in_parallel(rays, out, Terrain::cast_ray);
    }

    /// [`blocks_ray`](Self::blocks_ray) for each ray, on rayon's threads. They share ground as in
    /// [`cast_rays`](Self::cast_rays).
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn par_blocks_rays(&self, rays: &[Ray], out: &mut [bool]) {
        let batch = RayBatch::new(self, rays, out.len());
        batch.in_parallel(rays, out, |shared, ray| self.plainly_crosses(ray) || shared.cast_ray(ray).is_some());
    }
}

struct RayBatch<'a> {
    terrain: &'a Terrain,
    /// The same with a cache, if that may pay.
    shared: Option<Terrain>,
}

impl<'a> RayBatch<'a> {
    fn new(terrain: &'a Terrain, rays: &[Ray], answers: usize) -> Self {
        assert_eq!(rays.len(), answers, "`rays` and `out` differ in length");
        let long = if terrain.source.remembers() { 0 } else { rays.iter().filter(|ray| is_long(terrain, ray)).count() };
        let bytes = long.saturating_mul(BYTES_PER_RAY).min(MAX_BYTES - BASE_BYTES) + BASE_BYTES;
        Self { terrain, shared: (long >= WORTH_SHARING).then(|| terrain.with_cache_for(Lifetime::OneBatch, bytes)) }
    }

    /// A short ray costs too little to repay a tile.
    fn terrain_for(&self, ray: &Ray) -> &Terrain {
        self.shared.as_ref().filter(|_| is_long(self.terrain, ray)).unwrap_or(self.terrain)
    }

    fn in_parallel<T: Send>(&self, rays: &[Ray], out: &mut [T], answer: impl Fn(&Terrain, &Ray) -> T + Sync) {
        out.par_iter_mut().zip(rays).with_min_len(JOB).for_each(|(out, ray)| *out = answer(self.terrain_for(ray), ray));
    }
}

fn is_long(terrain: &Terrain, ray: &Ray) -> bool {
    (ray.direction.xz().abs() / terrain.cell_size()).element_sum() * ray.max_distance > LONG
}
