//! Checks and times "the height under a point" for any peer.

use std::cell::LazyCell;
use std::hint::black_box;

use criterion::Criterion;
use everground::Terrain;
use everground::glam::{DVec2, I64Vec2};

use super::{Peer, Scene, common};

pub trait HeightPeer: Peer {
    /// The largest error allowed, in metres. Most peers work in `f32`.
    const TOLERANCE: f64 = 2e-3;

    fn height(&self, point: DVec2) -> Option<f64>;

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

/// Times one query per iteration. A peer that the command line filters out is never built.
pub fn bench<P: HeightPeer>(criterion: &mut Criterion, scene: &Scene) {
    let peer = LazyCell::new(|| P::build_and_report(scene));
    for (pattern, points) in scene.point_sets() {
        let checked = LazyCell::new(|| check(&*peer, scene, &points));
        // It runs on from sample to sample, so that no sample finds the last one's cells in cache.
        let mut upcoming = points.iter().cycle();
        criterion.bench_function(&format!("height/{}/{pattern}/{}", scene.side, P::NAME), |bencher| {
            let (peer, ()) = (black_box(&*peer), *checked);
            bencher.iter(|| peer.height(*upcoming.next().unwrap()));
        });
    }
}

/// A wrong height is fatal. Rays in `f32` can slip between triangles, so a few misses are only reported.
fn check<P: HeightPeer>(peer: &P, scene: &Scene, points: &[DVec2]) {
    let mut misses = 0;
    for &point in points {
        let expected = common::surface_height(point, |vertex| peer.true_vertex_height(scene, vertex));
        match peer.height(point) {
            Some(found) => {
                assert!((found - expected).abs() <= P::TOLERANCE, "{}: {found}, not {expected}, at {point}", P::NAME);
            }
            None => misses += 1,
        }
    }
    if misses > 0 {
        println!("\n{} finds no ground under {misses} of {} points", P::NAME, points.len());
    }
    assert!(misses < points.len() / 1000, "{} is not set up right", P::NAME);
}
