//! The height under a point: regenerated, beside the ways to store it. See docs/benchmarks.md.

#[path = "support/short_runs.rs"]
mod short_runs;
mod support;

use std::cell::LazyCell;
use std::hint::black_box;

use criterion::{Criterion, Throughput};
use everground::Terrain;
use everground::glam::{DVec2, I64Vec2};
use parry3d::shape::{HeightField, TriMesh};

use support::array::PlainArray;
use support::height::{HeightPeer, check};
use support::noise_crate::NoiseCrate;
use support::obvhs::Obvhs;
use support::parry::{Parry, ParryCell};
use support::{Scene, common};

/// The points in one call of `heights`.
const BATCH: usize = 1000;
/// The vertices along a side in one call of `fill_grid`.
const GRID_SIDE: usize = 257;

fn peers(criterion: &mut Criterion) {
    for scene in Scene::SIDES.map(|side| Scene::new("highlands", side)) {
        bench::<Terrain>(criterion, &scene);
        bench::<PlainArray>(criterion, &scene);
        bench::<ParryCell>(criterion, &scene);
        bench::<Parry<HeightField>>(criterion, &scene);
        bench::<NoiseCrate>(criterion, &scene);
        bench::<Obvhs>(criterion, &scene);
        bench::<Parry<TriMesh>>(criterion, &scene);
    }
}

/// Times one query per iteration. A peer that the command line filters out is never built.
fn bench<P: HeightPeer>(criterion: &mut Criterion, scene: &Scene) {
    let peer = LazyCell::new(|| P::build_and_report(scene));
    for (pattern, points) in scene.point_sets() {
        let checked = LazyCell::new(|| println!("\n{} misses", check(&*peer, scene, &points, P::one_by_one)));
        // It runs on from sample to sample, so that no sample finds the last one's cells in cache.
        let mut upcoming = points.iter().cycle();
        criterion.bench_function(&format!("height/{}/{pattern}/{}", scene.side, P::NAME), |bencher| {
            let (peer, ()) = (black_box(&*peer), *checked);
            bencher.iter(|| peer.height(*upcoming.next().unwrap()));
        });
    }
}

fn presets(criterion: &mut Criterion) {
    let points = common::scattered(DVec2::ZERO, 1024.0, 64 * BATCH);
    for (name, terrain) in common::presets(1) {
        let mut group = criterion.benchmark_group(format!("preset/{name}"));
        let mut upcoming = points.iter().cycle();
        group.bench_function("height", |bencher| {
            bencher.iter(|| upcoming.next().and_then(|point| terrain.height(point.x, point.y)));
        });

        let (mut batches, mut out) = (points.chunks(BATCH).cycle(), vec![0.0; BATCH]);
        group.throughput(Throughput::Elements(BATCH as u64)).bench_function("heights", |bencher| {
            bencher.iter(|| terrain.heights(batches.next().unwrap(), black_box(&mut out)));
        });
        group.finish();
        grid(criterion, &format!("preset/{name}"), |first, out| terrain.fill_grid(first, GRID_SIDE, out));
    }
    let peer = NoiseCrate::new();
    grid(criterion, "noise_crate", |first, out| peer.fill_grid(first, GRID_SIDE, out));
}

fn grid(criterion: &mut Criterion, name: &str, fill: impl Fn(I64Vec2, &mut [f32])) {
    let mut out = vec![0.0; GRID_SIDE * GRID_SIDE];
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(out.len() as u64)).bench_function("fill_grid", |bencher| {
        bencher.iter(|| fill(black_box(I64Vec2::splat(-128)), black_box(&mut out)));
    });
}

fn main() {
    let mut criterion = short_runs::criterion();
    peers(&mut criterion);
    presets(&mut criterion);
    criterion.final_summary();
}
