//! Each preset's point queries, scans and grids, beside trees over the same ground.

use std::f64::consts::TAU;
use std::hint::black_box;

use everground::glam::{DVec2, I64Vec2};
use everground::{Recipe, Terrain};
use parry3d::shape::TriMesh;
use rand::Rng;

use crate::embree::Embree;
use crate::fastnoise::FastNoise;
use crate::heights::HeightRace;
use crate::names::*;
use crate::race::Race;
use crate::support::height::{HeightPeer, check};
use crate::support::noise_crate::NoiseCrate;
use crate::support::parry::Parry;
use crate::support::{Peer, Scene, common};
use crate::table::Table;

pub const SINGLE: &str = "`height`";
pub const BATCH: &str = "`heights`";
pub const SCAN: &str = "`heights`, scans";
pub const GRID: &str = "`fill_grid`";

/// Points along each side of a scan, and the metres between them.
const SCAN_SIZE: [usize; 2] = [17, 11];
const SCAN_SPACING: f64 = 0.1;
/// Vertices along a side in one call of `fill_grid`.
const GRID_SIDE: usize = 257;
const GRID_FIRST: I64Vec2 = I64Vec2::splat(-128);

pub fn measure() -> Table {
    let mut table = Table::default();
    for preset in Recipe::PRESETS {
        let scene = &Scene::new(preset, 2049);
        let (terrain, [(_, points), _], scans) = (&scene.terrain, scene.point_sets(), scans(scene));
        let (embree, mesh) = (<Embree>::build(scene), Parry::<TriMesh>::build(scene));
        let (fast_noise, noise) = (FastNoise::build(scene), NoiseCrate::new());

        let mut entrants = HeightRace::new(scene, &points);
        entrants.singly(SINGLE, terrain);
        entrants.in_batches(BATCH, terrain, Terrain::heights);
        let scan_size = SCAN_SIZE[0] * SCAN_SIZE[1];
        check(terrain, scene, &scans, |terrain, points, out| {
            points.chunks(scan_size).zip(out.chunks_mut(scan_size)).for_each(|(scan, out)| terrain.heights(scan, out));
        });
        entrants.race.enter_queries(SCAN, &scans, scan_size, |scan, out| terrain.heights(scan, out));
        let at_vertex = |vertex: I64Vec2| HeightPeer::height(terrain, vertex.as_dvec2()).unwrap() as f32;
        enter_grid(&mut entrants.race, GRID, |first, side, out| terrain.fill_grid(first, side, out), at_vertex);
        entrants.singly(EMBREE, &embree);
        entrants.singly(PARRY_MESH, &mesh);
        if *preset == "fbm" {
            let fill = |first, side, out: &mut [f32]| fast_noise.fill_grid(first, side, out);
            enter_grid(&mut entrants.race, FAST_NOISE, fill, |vertex| fast_noise.vertex_value(vertex));
            let fill = |first, side, out: &mut [f32]| noise.fill_grid(first, side, out);
            enter_grid(&mut entrants.race, NOISE_CRATE, fill, |vertex| noise.true_vertex_height(scene, vertex));
        }
        for (name, time) in entrants.race.run() {
            match name {
                FAST_NOISE | NOISE_CRATE => table.set(name, GRID, time),
                _ => table.set(&format!("`{preset}`"), name, time),
            }
        }
    }
    table.rows.sort_by_key(|row| [FAST_NOISE, NOISE_CRATE].contains(&row.as_str()));
    table
}

/// The points of scans that are scattered over the scene, each with a heading of its own.
fn scans(scene: &Scene) -> Vec<DVec2> {
    let ([columns, rows], mut random) = (SCAN_SIZE, common::random(4));
    let scan = |corner: DVec2| {
        let heading = DVec2::from_angle(random.gen_range(0.0..TAU)) * SCAN_SPACING;
        (0..columns * rows)
            .map(move |k| corner + heading.rotate(DVec2::new((k % columns) as f64, (k / columns) as f64)))
    };
    common::scattered(DVec2::ZERO, scene.reach() - 3.0, 4096).into_iter().flat_map(scan).collect()
}

/// Checks a way to fill grids against the same noise taken vertex by vertex, and enters it.
fn enter_grid<'a>(
    race: &mut Race<'a>,
    name: &'static str,
    fill: impl Fn(I64Vec2, usize, &mut [f32]) + 'a,
    at_vertex: impl Fn(I64Vec2) -> f32,
) {
    let mut out = vec![0.0; GRID_SIDE * GRID_SIDE];
    fill(GRID_FIRST, GRID_SIDE, &mut out);
    assert!(out.iter().any(|&height| height != out[0]), "{name} is flat");
    for (k, found) in out.iter().enumerate() {
        let vertex = GRID_FIRST + I64Vec2::new((k % GRID_SIDE) as i64, (k / GRID_SIDE) as i64);
        assert!((found - at_vertex(vertex)).abs() < 1e-5, "{name} differs at {vertex}");
    }
    race.enter(name, move || {
        fill(black_box(GRID_FIRST), GRID_SIDE, black_box(&mut out));
        out.len()
    });
}
