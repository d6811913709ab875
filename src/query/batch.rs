//! Many heights at once.

use glam::DVec2;
use rayon::prelude::*;

use super::cluster::{self, RUN};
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
        for (points, out) in points.chunks(RUN).zip(out.chunks_mut(RUN)) {
            if !cluster::try_heights(fearless_simd::Level::new(), &*self.source, points, out) {
                self.source.heights(points, out);
            }
            // A NaN may yet be the rim of a hole, or the far border.
            if out.iter().fold(false, |any, height| any | height.is_nan()) {
                for (point, out) in points.iter().zip(out).filter(|(_, out)| out.is_nan()) {
                    *out = self.height(point.x, point.y).unwrap_or(f64::NAN);
                }
            }
        }
    }

    /// [`heights`](Self::heights) on rayon's threads.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn par_heights(&self, points: &[DVec2], out: &mut [f64]) {
        assert_eq!(points.len(), out.len(), "`points` and `out` differ in length");
        points.par_chunks(JOB).zip(out.par_chunks_mut(JOB)).for_each(|(points, out)| self.heights(points, out));
    }
}
