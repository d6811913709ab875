//! Every kind of query on one world, for everground and the peers that store it.

use std::cell::RefCell;

use everground::{Ray, Recipe, Terrain};
use parry3d::shape::{HeightField, TriMesh};

use crate::embree::{Embree, EmbreeGrid};
use crate::heat::Heat;
use crate::names::*;
use crate::support::array::PlainArray;
use crate::support::obvhs::Obvhs;
use crate::support::parry::{Parry, ParryCell};
use crate::support::rays::{self, Field, LIDAR_RAYS};
use crate::support::{Peer, Scene};
use crate::table::{BYTES, Table, in_units};

/// The entrants that only the opening world has.
struct OtherPeers {
    stored: Field,
    array: PlainArray,
    cells: ParryCell,
    field: Parry<HeightField>,
    mesh: Parry<TriMesh>,
    grid: EmbreeGrid,
    obvhs: Obvhs,
}

/// Passes over its queries that warm a terrain's memory.
const WARMING: usize = 5;

/// The times, and what each entrant stores and gets wrong. Embree is the only peer, unless it `has_all_peers`.
pub fn measure(recipe: Recipe, has_all_peers: bool) -> (Table, Table) {
    // With no memory drained land is too slow to race on many seeds.
    let has_cold = has_all_peers || recipe.drainage.is_none();
    let (scene, mut times, mut costs) = (&Scene::from_recipe(recipe, 2049), Table::default(), Table::default());
    build::<Terrain>(EVERGROUND, scene, &mut costs);
    let embree: Embree = build(EMBREE, scene, &mut costs);
    let others = has_all_peers.then(|| OtherPeers {
        stored: build(FIELD, scene, &mut costs),
        array: build(ARRAY, scene, &mut costs),
        grid: build(EMBREE_GRID, scene, &mut costs),
        obvhs: build(OBVHS, scene, &mut costs),
        mesh: build(PARRY_MESH, scene, &mut costs),
        field: build(PARRY_FIELD, scene, &mut costs),
        cells: ParryCell::build(scene),
    });
    let mut most_bytes = [0; 3];
    // Each kind of query warms memories of its own.
    let mut warmed = |pass: &dyn Fn(&Terrain)| {
        let default = Terrain::build(scene);
        let terrains =
            [(EVERGROUND, default.clone()), (COLD, default.with_cache(0)), (CACHED, default.with_cache(CACHE_BYTES))];
        for ((name, terrain), most) in terrains.iter().zip(&mut most_bytes) {
            let passes = if *name == COLD { 0 } else { WARMING };
            *most = allocation_counter::measure(|| (0..passes).for_each(|_| pass(terrain))).bytes_current.max(*most);
        }
        Vec::from_iter(terrains.into_iter().filter(|(name, _)| has_cold || *name != COLD))
    };
    let mut record = |work: &str, heat: Heat| {
        for (name, count) in heat.wrong {
            costs.set_count(name, "Other answers", count + costs.find(name, "Other answers").unwrap_or(0.0) as usize);
        }
        times.set_times(work, &heat.race.run());
    };

    for (work, (_, points)) in [SCATTERED, PATH].into_iter().zip(&scene.point_sets()) {
        let terrains = warmed(&|terrain| points.iter().for_each(|point| _ = terrain.height(point.x, point.y)));
        let mut heat = Heat::new(scene, 1024);
        terrains.iter().for_each(|(name, terrain)| heat.heights(name, terrain, asked_of(name, points)));
        heat.heights(EMBREE, &embree, points);
        if let Some(others) = &others {
            heat.heights(FIELD, &others.stored, points);
            heat.heights_by(EMBREE_PACKETS, &embree, points, Embree::heights_in_packets);
            heat.heights(EMBREE_GRID, &others.grid, points);
            heat.heights(OBVHS, &others.obvhs, points);
            heat.heights(PARRY_MESH, &others.mesh, points);
            heat.heights(PARRY_FIELD, &others.field, points);
            heat.heights(PARRY_CELL, &others.cells, points);
            heat.heights(ARRAY, &others.array, points);
        }
        record(work, heat);
    }
    let sets = rays::ray_sets(scene);
    for set in &sets {
        let terrains = warmed(&|terrain| set.rays.iter().for_each(|ray| _ = terrain.cast_ray(ray)));
        let mut heat = Heat::new(scene, if set.name == LIDAR { set.rays.len() } else { 32 });
        terrains.iter().for_each(|(name, terrain)| heat.rays(name, terrain, set));
        heat.rays(EMBREE, &embree, set);
        if let Some(others) = &others {
            heat.rays(FIELD, &others.stored, set);
            if set.name != LIDAR {
                heat.rays_by(EMBREE_PACKETS, &embree, set, Embree::cast_in_packets::<false>);
            }
            heat.rays(EMBREE_GRID, &others.grid, set);
            heat.rays(OBVHS, &others.obvhs, set);
            heat.rays(PARRY_MESH, &others.mesh, set);
            heat.rays(PARRY_FIELD, &others.field, set);
        }
        record(set.name, heat);
    }
    let [.., lidar] = &sets;
    let terrains = warmed(&|terrain| _ = lidar.check(terrain, sweep_by_sweep()));
    let mut heat = Heat::new(scene, lidar.rays.len());
    terrains.iter().for_each(|(name, terrain)| heat.rays_by(name, terrain, lidar, sweep_by_sweep()));
    heat.rays_by(EMBREE, &embree, lidar, Embree::cast_in_packets::<true>);
    record(LIDAR_BATCHED, heat);

    if let Some(others) = &others {
        let centres = rays::spheres(scene);
        let terrains = warmed(&|terrain| centres.iter().for_each(|&at| _ = terrain.sphere_contacts(at, rays::RADIUS)));
        let mut heat = Heat::new(scene, 32);
        terrains.iter().for_each(|(name, terrain)| heat.spheres(name, terrain, asked_of(name, &centres)));
        heat.spheres(FIELD, &others.stored, &centres);
        heat.spheres(PARRY_MESH, &others.mesh, &centres);
        heat.spheres(PARRY_FIELD, &others.field, &centres);
        record(SPHERE, heat);
    }
    let own = costs.find(EVERGROUND, "Memory").unwrap();
    for (name, bytes) in [EVERGROUND, COLD, CACHED].into_iter().zip(most_bytes.map(|bytes| own + bytes as f64)) {
        costs.set_as(name, "Memory", bytes, in_units(bytes, &BYTES));
    }
    for table in [&mut times, &mut costs] {
        table.rows.sort_by_key(|row| !row.starts_with(EVERGROUND));
    }
    (times, costs)
}

/// With no memory it makes no difference how many places there are, and a few spare minutes of checking.
fn asked_of<'a, T>(entrant: &str, places: &'a [T]) -> &'a [T] {
    if entrant == COLD { &places[..places.len() / 32] } else { places }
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
    costs.set_as(name, "Memory", bytes, in_units(bytes, &BYTES));
    costs.set_as(name, "Build", micros, in_units(micros, &["µs", "ms", "s"]));
    peer
}
