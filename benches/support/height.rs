//! "The height under a point" for any peer, and the check of its answers.

use everground::Terrain;
use everground::glam::{DVec2, I64Vec2};

use super::rays::Field;
use super::{Peer, Scene, common};

pub trait HeightPeer: Peer {
    /// The largest error allowed, in metres. Most peers work in `f32`.
    const TOLERANCE: f64 = 2e-3;

    fn height(&self, point: DVec2) -> Option<f64>;

    #[inline]
    fn one_by_one(&self, points: &[DVec2], out: &mut [f64]) {
        points.iter().zip(out).for_each(|(&point, out)| *out = self.height(point).unwrap_or(f64::NAN));
    }

    /// The vertex heights that its answers are checked against.
    fn true_vertex_height(&self, scene: &Scene, vertex: I64Vec2) -> f32 {
        scene.vertex_height(vertex)
    }
}

impl HeightPeer for Terrain {
    const TOLERANCE: f64 = 1e-9;

    #[inline]
    fn height(&self, point: DVec2) -> Option<f64> {
        Terrain::height(self, point.x, point.y)
    }
}

impl HeightPeer for Field {
    const TOLERANCE: f64 = 1e-9;

    #[inline]
    fn height(&self, point: DVec2) -> Option<f64> {
        self.0.height(point.x, point.y)
    }
}

/// Counts the points under which `ask` finds no ground: rays in `f32` can slip between triangles.
/// A wrong height is fatal.
pub fn check<P: HeightPeer>(
    peer: &P,
    scene: &Scene,
    points: &[DVec2],
    ask: impl Fn(&P, &[DVec2], &mut [f64]),
) -> usize {
    let mut heights = vec![0.0; points.len()];
    ask(peer, points, &mut heights);
    for (&point, found) in points.iter().zip(&heights).filter(|(_, found)| !found.is_nan()) {
        let expected = common::surface_height(point, |vertex| peer.true_vertex_height(scene, vertex));
        assert!((found - expected).abs() <= P::TOLERANCE, "{}: {found}, not {expected}, at {point}", P::NAME);
    }
    let misses = heights.iter().filter(|height| height.is_nan()).count();
    assert!(misses <= points.len() / 100, "{} misses {misses} points, so it is not set up right", P::NAME);
    misses
}
