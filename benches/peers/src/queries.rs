//! Every kind of query on one world, for everground and the peers that store it.

use std::cell::RefCell;

use everground::{Ray, Terrain};
use parry3d::shape::{HeightField, TriMesh};

use crate::embree::{Embree, EmbreeGrid};
use crate::heat::Heat;
use crate::names::*;
use crate::support::array::PlainArray;
use crate::support::obvhs::Obvhs;
use crate::support::parry::{Parry, ParryCell};
use crate::support::rays::{self, Field, LIDAR_RAYS, RayPeer};
use crate::support::{Peer, Scene};
use crate::table::{Table, in_units};

/// The peers that are slower than Embree or the array on nearly everything.
struct OtherPeers {
    cells: ParryCell,
    field: Parry<HeightField>,
    mesh: Parry<TriMesh>,
    grid: EmbreeGrid,
    obvhs: Obvhs,
}

/// The times, and what each entrant stores and gets wrong. Only the default world has the other peers.
pub fn measure(preset: &'static str) -> (Table, Table) {
    let (scene, mut times, mut costs) = (&Scene::new(preset, 2049), Table::default(), Table::default());
    let terrain: Terrain = build(EVERGROUND, scene, &mut costs);
    let stored: Field = build(FIELD, scene, &mut costs);
    let array: PlainArray = build(ARRAY, scene, &mut costs);
    let embree: Embree = build(EMBREE, scene, &mut costs);
    let others = (preset == LANDFORMS[0]).then(|| OtherPeers {
        grid: build(EMBREE_GRID, scene, &mut costs),
        obvhs: build(OBVHS, scene, &mut costs),
        mesh: build(PARRY_MESH, scene, &mut costs),
        field: build(PARRY_FIELD, scene, &mut costs),
        cells: ParryCell::build(scene),
    });
    let mut record = |work: &str, heat: Heat| {
        for (name, count) in heat.wrong {
            costs.set_count(name, "Other answers", count + costs.find(name, "Other answers").unwrap_or(0.0) as usize);
        }
        times.set_times(work, &heat.race.run());
    };

    // Each kind of query warms a cache of its own.
    for (work, (_, points)) in [SCATTERED, PATH].into_iter().zip(&scene.point_sets()) {
        let cached = terrain.with_cache(CACHE_BYTES);
        let mut heat = Heat::new(scene, 1024);
        heat.heights(EVERGROUND, &terrain, points);
        heat.heights(CACHED, &cached, points);
        heat.heights(FIELD, &stored, points);
        heat.heights(ARRAY, &array, points);
        heat.heights(EMBREE, &embree, points);
        if let Some(others) = &others {
            heat.heights_by(EMBREE_PACKETS, &embree, points, Embree::heights_in_packets);
            heat.heights(EMBREE_GRID, &others.grid, points);
            heat.heights(OBVHS, &others.obvhs, points);
            heat.heights(PARRY_MESH, &others.mesh, points);
            heat.heights(PARRY_FIELD, &others.field, points);
            heat.heights(PARRY_CELL, &others.cells, points);
        }
        record(work, heat);
    }
    for set in &rays::ray_sets(scene) {
        let (cached, is_lidar) = (terrain.with_cache(CACHE_BYTES), set.name == LIDAR);
        (0..2).for_each(|_| _ = set.check(&cached, Terrain::one_by_one));
        let mut heat = Heat::new(scene, if is_lidar { set.rays.len() } else { 32 });
        heat.rays(EVERGROUND, &terrain, set);
        heat.rays(CACHED, &cached, set);
        heat.rays(FIELD, &stored, set);
        heat.rays(EMBREE, &embree, set);
        if is_lidar {
            heat.rays_by(BATCHED, &terrain, set, sweep_by_sweep());
            heat.rays_by(EMBREE_PACKETS, &embree, set, Embree::cast_in_packets::<true>);
        }
        if let Some(others) = &others {
            if !is_lidar {
                heat.rays_by(EMBREE_PACKETS, &embree, set, Embree::cast_in_packets::<false>);
            }
            heat.rays(EMBREE_GRID, &others.grid, set);
            heat.rays(OBVHS, &others.obvhs, set);
            heat.rays(PARRY_MESH, &others.mesh, set);
            heat.rays(PARRY_FIELD, &others.field, set);
        }
        record(set.name, heat);
    }
    let (centres, cached) = (rays::spheres(scene), terrain.with_cache(CACHE_BYTES));
    let mut heat = Heat::new(scene, 32);
    heat.spheres(EVERGROUND, &terrain, &centres);
    heat.spheres(CACHED, &cached, &centres);
    heat.spheres(FIELD, &stored, &centres);
    if let Some(others) = &others {
        heat.spheres(PARRY_MESH, &others.mesh, &centres);
        heat.spheres(PARRY_FIELD, &others.field, &centres);
    }
    record(SPHERE, heat);
    for table in [&mut times, &mut costs] {
        table.rows.sort_by_key(|row| !row.starts_with(EVERGROUND));
    }
    (times, costs)
}

/// One call of `cast_rays` for each sweep of the lidar.
fn sweep_by_sweep() -> impl Fn(&Terrain, &[Ray], &mut [Option<f64>]) {
    let hits = RefCell::new(vec![None; LIDAR_RAYS]);
    move |terrain, rays, out| {
        for (rays, out) in rays.chunks(LIDAR_RAYS).zip(out.chunks_mut(LIDAR_RAYS)) {
            terrain.cast_rays(rays, &mut hits.borrow_mut());
            out.iter_mut().zip(&*hits.borrow()).for_each(|(out, hit)| *out = hit.map(|hit| hit.distance));
        }
    }
}

fn build<P: Peer>(name: &str, scene: &Scene, costs: &mut Table) -> P {
    let (peer, cost) = P::build_with_cost(scene);
    let (bytes, micros) = (cost.bytes as f64, cost.time.as_secs_f64() * 1e6);
    costs.set_as(name, "Memory", bytes, in_units(bytes, &["B", "kB", "MB", "GB"]));
    costs.set_as(name, "Build", micros, in_units(micros, &["µs", "ms", "s"]));
    peer
}
