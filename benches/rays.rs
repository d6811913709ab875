//! Rays and sphere contacts: regenerated, beside the ways to store the ground. See docs/benchmarks.md.

#[path = "support/short_runs.rs"]
mod short_runs;
mod support;

use std::cell::LazyCell;
use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::Criterion;
use everground::glam::DVec2;
use everground::{Ray, Terrain};
use parry3d::shape::{HeightField, TriMesh};

use support::obvhs::Obvhs;
use support::parry::Parry;
use support::rays::{self, ContactPeer, Field, RayPeer, RaySet};
use support::{Peer, Scene, common};

/// Degrees below level. Steep rays end soon, so most of these are shallow.
const PICKING_PITCHES: [f64; 8] = [10.0, 7.0, 5.0, 3.0, 2.0, 1.0, 0.5, 0.0];

fn peers(criterion: &mut Criterion) {
    let scene = Scene::new("highlands", 2049);
    let sets = rays::ray_sets(&scene);
    rays_and_contacts::<Terrain>(criterion, &scene, &sets);
    rays_and_contacts::<Field>(criterion, &scene, &sets);
    rays_and_contacts::<Parry<HeightField>>(criterion, &scene, &sets);
    rays_and_contacts::<Parry<TriMesh>>(criterion, &scene, &sets);
    bench_rays(criterion, &scene, &sets, &LazyCell::new(|| Obvhs::build_and_report(&scene)));

    let terrain = &scene.terrain;
    for RaySet { name: pattern, rays, .. } in &sets {
        let checked = LazyCell::new(|| {
            assert!(rays.iter().all(|ray| terrain.blocks_ray(ray) == terrain.cast_ray(ray).is_some()));
        });
        let mut upcoming = rays.iter().cycle();
        criterion.bench_function(&format!("blocks_ray/{pattern}/everground"), |bencher| {
            LazyCell::force(&checked);
            bencher.iter(|| terrain.blocks_ray(upcoming.next().unwrap()));
        });
    }
}

fn rays_and_contacts<P: RayPeer + ContactPeer>(criterion: &mut Criterion, scene: &Scene, sets: &[RaySet]) {
    let peer = LazyCell::new(|| P::build_and_report(scene));
    bench_rays(criterion, scene, sets, &peer);

    let centres = rays::spheres(scene);
    let checked = LazyCell::new(|| println!("\n{} spheres differ", rays::check_contacts(&*peer, scene, &centres)));
    let mut upcoming = centres.iter().cycle();
    criterion.bench_function(&format!("sphere/{}/{}", scene.side, P::NAME), |bencher| {
        let (peer, ()) = (black_box(&*peer), *checked);
        bencher.iter(|| peer.deepest_contact(*upcoming.next().unwrap(), rays::RADIUS));
    });
}

/// Times one ray per iteration. A peer that the command line filters out is never built.
fn bench_rays<P: RayPeer>(
    criterion: &mut Criterion,
    scene: &Scene,
    sets: &[RaySet],
    peer: &LazyCell<P, impl FnOnce() -> P>,
) {
    for set in sets {
        let checked = LazyCell::new(|| println!("\n{} rays differ", set.check(&**peer, P::one_by_one)));
        let (pattern, mut upcoming) = (set.name, set.rays.iter().cycle());
        criterion.bench_function(&format!("ray/{}/{pattern}/{}", scene.side, P::NAME), |bencher| {
            let (peer, ()) = (black_box(&**peer), *checked);
            bencher.iter(|| peer.cast(upcoming.next().unwrap()));
        });
    }
}

/// Rays of 20 km on the default world, from eye level and from the air.
fn picking(criterion: &mut Criterion) {
    let terrain = Terrain::new(1).with_cache(0);
    for height in [2.0, 150.0] {
        let places = common::scattered(DVec2::ZERO, 50_000.0, 2048).into_iter().zip(PICKING_PITCHES.iter().cycle());
        // Headings one radian apart cover the compass evenly.
        let aim = |(k, (place, &pitch))| rays::aim(&terrain, place, height, DVec2::from_angle(k as f64), pitch, 2e4);
        let rays: Vec<_> = places.enumerate().map(aim).collect();
        let reported = LazyCell::new(|| report_spread(&terrain, &rays));
        let mut upcoming = rays.iter().cycle();
        criterion.bench_function(&format!("picking/{height}m"), |bencher| {
            LazyCell::force(&reported);
            bencher.iter(|| terrain.cast_ray(upcoming.next().unwrap()));
        });
    }
}

/// Criterion gives only the mean. Each ray's time is the best of three, which leaves out interruptions.
fn report_spread(terrain: &Terrain, rays: &[Ray]) {
    let mut times = vec![Duration::MAX; rays.len()];
    for _ in 0..3 {
        for (ray, best) in rays.iter().zip(&mut times) {
            let start = Instant::now();
            let hit = black_box(terrain.cast_ray(black_box(ray)));
            *best = start.elapsed().min(*best);
            if let Some(point) = hit.map(|hit| hit.point) {
                assert!(
                    (terrain.height(point.x, point.z).unwrap() - point.y).abs() < 1e-6,
                    "{ray:?} is off the ground"
                );
            }
        }
    }
    times.sort();
    let mean = times.iter().sum::<Duration>() / times.len() as u32;
    let [median, rare, worst] = [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
    let slow = times.iter().filter(|time| time.as_millis() >= 1).count();
    println!("\nmean {mean:.0?}, median {median:.0?}, 99th percentile {rare:.2?}, worst {worst:.2?}");
    println!("{slow} of {} rays take 1 ms or more", rays.len());
}

fn main() {
    let mut criterion = short_runs::criterion();
    peers(&mut criterion);
    picking(&mut criterion);
    criterion.final_summary();
}
