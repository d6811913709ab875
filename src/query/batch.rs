//! Many heights at once.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use glam::DVec2;
use rayon::prelude::*;

use super::cluster::{Cluster, RUN};
use crate::grid::lanes::Spots;
use crate::terrain::Terrain;

/// Points in one rayon job: enough to hide the cost of handing it over.
const JOB: usize = 4096;

impl Terrain {
    /// Writes the [`height`](Self::height) of each (x, z) point, or NaN where there is none.
    ///
    /// It runs on the calling thread. Neighbours in the slice that are close on the ground, as in
    /// a scan, share their vertices.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn heights(&self, points: &[DVec2], out: &mut [f64]) {
        assert_eq!(points.len(), out.len(), "`points` and `out` differ in length");
        self.heights_at_level(Level::new(), points, out);
    }

    /// [`heights`](Self::heights) on rayon's threads.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn par_heights(&self, points: &[DVec2], out: &mut [f64]) {
        assert_eq!(points.len(), out.len(), "`points` and `out` differ in length");
        points.par_chunks(JOB).zip(out.par_chunks_mut(JOB)).for_each(|(points, out)| self.heights(points, out));
    }

    pub(crate) fn heights_at_level(&self, level: Level, points: &[DVec2], out: &mut [f64]) {
        dispatch!(level, simd => self.heights_in_lanes(simd, points, out));
    }

    #[cfg_attr(optimised, inline(always))]
    fn heights_in_lanes<S: Simd>(&self, simd: S, points: &[DVec2], out: &mut [f64]) {
        let mut room = None;
        for (points, out) in points.chunks(RUN).zip(out.chunks_mut(RUN)) {
            let cluster = Cluster::around(simd, self, points, &mut room);
            for (points, out) in points.chunks(16).zip(out.chunks_mut(16)) {
                let padded;
                let sixteen = if points.len() == 16 {
                    points
                } else {
                    padded = pad(points);
                    &padded
                };
                let spots = [Spots::locate(simd, &self.grid, sixteen), Spots::locate(simd, &self.grid, &sixteen[8..])];
                let [a, b, c] = match &cluster {
                    Some(cluster) => cluster.triangles(simd, &spots),
                    None => self.source.triangles(simd, &spots, points.len()),
                };
                let (a, b, c) = (a.widen(), b.widen(), c.widen());
                let heights = [spots[0].interpolate([a.0, b.0, c.0]), spots[1].interpolate([a.1, b.1, c.1])];
                store(heights, out);
                // A NaN may yet be the rim of a hole, or the far border.
                if (heights[0] + heights[1]).is_nan().any_true() {
                    self.ask_again_for_nan(points, out);
                }
            }
        }
    }

    #[cold]
    fn ask_again_for_nan(&self, points: &[DVec2], out: &mut [f64]) {
        for (point, out) in points.iter().zip(out).filter(|(_, out)| out.is_nan()) {
            *out = self.height(point.x, point.y).unwrap_or(f64::NAN);
        }
    }
}

/// Repeats the last point.
#[inline(never)]
fn pad(points: &[DVec2]) -> [DVec2; 16] {
    std::array::from_fn(|k| points[k.min(points.len() - 1)])
}

/// Stores as many as there is room for.
#[cfg_attr(optimised, inline(always))]
fn store<S: Simd>([low, high]: [f64x8<S>; 2], out: &mut [f64]) {
    if out.len() == 16 {
        low.store_slice(&mut out[..8]);
        high.store_slice(&mut out[8..]);
    } else {
        out.copy_from_slice(&[*low, *high].as_flattened()[..out.len()]);
    }
}
