//! How a ray finds its first crossing. Sources skip what they can, and a walker does the rest.

mod skip;
mod walk;

use glam::DVec3;

pub(super) use self::skip::{by_chords, by_ranges};
pub(crate) use self::walk::Walker;
use crate::grid::TriangleId;

/// Metres of room around height bounds, so that rounding cannot put a crossing outside them.
pub(crate) const MARGIN: f64 = 1e-3;

/// Where a ray meets a triangle.
#[derive(Clone, Copy)]
pub(crate) struct Crossing {
    /// Metres along the ray.
    pub distance: f64,
    pub triangle: TriangleId,
    pub normal: DVec3,
}
