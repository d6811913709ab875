//! Rays and sphere contacts: regenerated, beside the ways to store the ground. See docs/benchmarks.md.

#[path = "support/short_runs.rs"]
mod short_runs;
mod support;

use std::cell::LazyCell;
use std::hint::black_box;

use criterion::Criterion;
use everground::Terrain;
use parry3d::shape::{HeightField, TriMesh};

use support::obvhs::Obvhs;
use support::parry::Parry;
use support::rays::{self, ContactPeer, Field, RayPeer, RaySet};
use support::{Peer, Scene};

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

fn main() {
    let mut criterion = short_runs::criterion();
    peers(&mut criterion);
    criterion.final_summary();
}
