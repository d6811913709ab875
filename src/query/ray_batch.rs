//! Many rays at once.

use glam::{DVec2, Vec3Swizzles};
use rayon::prelude::*;

use super::{Hit, Impact, Ray};
use crate::source::ray::Fan;
use crate::terrain::Terrain;

/// Rays in one job: enough to hide the cost of handing it over, and for a fan to fill its packets.
const LONE_JOB: usize = 16;
const FAN_JOB: usize = 128;

/// Some rays that follow each other in a batch, and the ground that they share, if they are a fan.
type Run<'a> = (&'a [Ray], Option<Fan<'a>>);

impl Terrain {
    /// [`cast_ray`](Self::cast_ray) for each ray, on the calling thread.
    ///
    /// A run of rays that start close together, as those of a lidar or a camera do, is cast in packets. It shares
    /// the regenerated ground, which takes up to 1.2 MB until the run is done.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn cast_rays(&self, rays: &[Ray], out: &mut [Option<Hit>]) {
        self.in_turn(rays, out, Self::cast_ray, |_, hit| hit);
    }

    /// [`cast_rays`](Self::cast_rays) on rayon's threads.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn par_cast_rays(&self, rays: &[Ray], out: &mut [Option<Hit>]) {
        self.in_parallel(rays, out, Self::cast_ray, |_, hit| hit);
    }

    /// [`blocks_ray`](Self::blocks_ray) for each ray, as [`par_cast_rays`](Self::par_cast_rays) casts them.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn par_blocks_rays(&self, rays: &[Ray], out: &mut [bool]) {
        self.in_parallel(rays, out, Self::blocks_ray, |_, hit| hit.is_some());
    }

    /// [`cast_ray_with_props`](Self::cast_ray_with_props) for each ray, as [`cast_rays`](Self::cast_rays) casts them.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn cast_rays_with_props(&self, rays: &[Ray], out: &mut [Option<Impact>]) {
        self.in_turn(rays, out, Self::cast_ray_with_props, |ray, hit| self.first_impact(ray, 0.0, hit));
    }

    /// [`cast_rays_with_props`](Self::cast_rays_with_props) on rayon's threads.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn par_cast_rays_with_props(&self, rays: &[Ray], out: &mut [Option<Impact>]) {
        self.in_parallel(rays, out, Self::cast_ray_with_props, |ray, hit| self.first_impact(ray, 0.0, hit));
    }

    /// [`blocks_ray_with_props`](Self::blocks_ray_with_props) for each ray, on rayon's threads.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn par_blocks_rays_with_props(&self, rays: &[Ray], out: &mut [bool]) {
        let is_blocked = |ray: &Ray, hit: Option<Hit>| hit.is_some() || self.first_impact(ray, 0.0, None).is_some();
        self.in_parallel(rays, out, Self::blocks_ray_with_props, is_blocked);
    }

    /// An answer comes from `alone`, or in a fan `from_hit` on the ground.
    fn in_turn<T>(
        &self,
        rays: &[Ray],
        out: &mut [T],
        alone: impl Fn(&Self, &Ray) -> T,
        from_hit: impl Fn(&Ray, Option<Hit>) -> T,
    ) {
        for (run, out) in self.runs(rays, out) {
            match run {
                (rays, None) => out.iter_mut().zip(rays).for_each(|(out, ray)| *out = alone(self, ray)),
                (rays, Some(fan)) => {
                    let jobs = rays.chunks(FAN_JOB).zip(out.chunks_mut(FAN_JOB));
                    jobs.for_each(|(rays, out)| self.answer_fan(&fan, rays, out, &from_hit));
                }
            }
        }
    }

    fn in_parallel<T: Send>(
        &self,
        rays: &[Ray],
        out: &mut [T],
        alone: impl Fn(&Self, &Ray) -> T + Sync,
        from_hit: impl Fn(&Ray, Option<Hit>) -> T + Sync,
    ) {
        let runs: Vec<_> = self.runs(rays, out).collect();
        runs.into_par_iter().for_each(|(run, out)| match run {
            (rays, None) => {
                out.par_iter_mut().zip(rays).with_min_len(LONE_JOB).for_each(|(out, ray)| *out = alone(self, ray));
            }
            (rays, Some(fan)) => {
                let jobs = rays.par_chunks(FAN_JOB).zip(out.par_chunks_mut(FAN_JOB));
                jobs.for_each(|(rays, out)| self.answer_fan(&fan, rays, out, &from_hit));
            }
        });
    }

    /// Splits a batch into fans, and the stretches between them.
    fn runs<'a, T>(
        &'a self,
        mut rays: &'a [Ray],
        mut out: &'a mut [T],
    ) -> impl Iterator<Item = (Run<'a>, &'a mut [T])> {
        assert_eq!(rays.len(), out.len(), "`rays` and `out` differ in length");
        let spread = Fan::SPREAD * self.cell_size();
        let beside_first = move |rays: &[Ray]| {
            let is_beside = |origin: DVec2| (origin - rays[0].origin.xz()).abs().cmple(spread).all();
            rays.iter().take_while(|ray| is_beside(ray.origin.xz())).count()
        };
        std::iter::from_fn(move || {
            let centre = self.grid.nearest_cell(rays.first()?.origin.xz());
            let mut count = beside_first(rays);
            let fan = (count >= Fan::FEWEST_RAYS).then(|| Fan::new(&*self.source, centre, count));
            while fan.is_none()
                && let more @ 1..Fan::FEWEST_RAYS = beside_first(&rays[count..])
            {
                count += more;
            }
            Some(((rays.split_off(..count)?, fan), out.split_off_mut(..count)?))
        })
    }

    fn answer_fan<T>(&self, fan: &Fan<'_>, rays: &[Ray], out: &mut [T], from_hit: impl Fn(&Ray, Option<Hit>) -> T) {
        let mut hits = [None; FAN_JOB];
        self.cast_fan(fan, rays, &mut hits);
        out.iter_mut().zip(rays).zip(&hits).for_each(|((out, ray), &hit)| *out = from_hit(ray, hit));
    }

    fn cast_fan(&self, fan: &Fan<'_>, rays: &[Ray], hits: &mut [Option<Hit>]) {
        let mut tracks = Vec::with_capacity(rays.len());
        for (index, ray) in rays.iter().enumerate() {
            match self.track(ray) {
                Some((track, span)) if span.from < span.to && ray.direction.xz() != DVec2::ZERO => {
                    tracks.push((index, track, span));
                }
                _ => hits[index] = self.cast_ray(ray),
            }
        }
        fan.cast(&tracks, |index, crossing| hits[index] = Some(rays[index].hit_at(crossing)));
    }
}
