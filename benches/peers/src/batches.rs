//! Each preset's batches of heights, scans and grids, beside the noise libraries.

use std::f64::consts::TAU;
use std::hint::black_box;

use everground::glam::{DVec2, I64Vec2};
use everground::{Layer, Recipe, Terrain};
use rand::Rng;

use crate::fastnoise::FastNoise;
use crate::heat::Heat;
use crate::race::Race;
use crate::support::height::{HeightPeer, check};
use crate::support::noise_crate::NoiseCrate;
use crate::support::{Peer, Scene, common};
use crate::table::Table;

/// Each entrant is named by its row, if that is not the preset's, a tab, and its column.
const SINGLE: &str = "\t`height`";
const BATCH: &str = "\t`heights`";
const SCAN: &str = "\t`heights`, scans";
const GRID: &str = "\t`fill_grid`";

/// Points along each side of a scan, and the metres between them.
const SCAN_SIZE: [usize; 2] = [17, 11];
const SCAN_SPACING: f64 = 0.1;
/// Vertices along a side in one call of `fill_grid`.
const GRID_SIDE: usize = 257;
/// The calls cover this many squares each way, since shut gates make some places cheaper.
const GRIDS: i64 = 4;
const GRID_FIRST: I64Vec2 = I64Vec2::splat(-896);

pub fn measure() -> Table {
    let mut table = Table::default();
    for preset in crate::names::raced_presets() {
        let scene = &Scene::new(preset, 2049);
        let (terrain, [(_, points), _], scans) = (&scene.terrain, scene.point_sets(), scans(scene));
        let (fast_noise, noise, rotated) = (FastNoise::build(scene), NoiseCrate::new(), rotated_fbm());

        let mut heat = Heat::new(scene, 1024);
        heat.heights(SINGLE, terrain, &points);
        heat.heights_by(BATCH, terrain, &points, Terrain::heights);
        let scan_size = SCAN_SIZE[0] * SCAN_SIZE[1];
        check(terrain, scene, &scans, |terrain, points, out| {
            points.chunks(scan_size).zip(out.chunks_mut(scan_size)).for_each(|(scan, out)| terrain.heights(scan, out));
        });
        heat.race.enter_queries(SCAN, &scans, scan_size, |scan, out| terrain.heights(scan, out));
        enter_terrain_grid(&mut heat.race, GRID, terrain);
        if preset == "fbm" {
            enter_terrain_grid(&mut heat.race, "`fbm`, rotated\t`fill_grid`", &rotated);
            heat.heights_by("FastNoise2\t`heights`", &fast_noise, &points, FastNoise::heights);
            let fill = |first, side, out: &mut [f32]| fast_noise.fill_grid(first, side, out);
            enter_grid(&mut heat.race, "FastNoise2\t`fill_grid`", fill, |vertex| fast_noise.vertex_value(vertex));
            heat.heights("`noise` crate\t`height`", &noise, &points);
            let fill = |first, side, out: &mut [f32]| noise.fill_grid(first, side, out);
            enter_grid(&mut heat.race, "`noise` crate\t`fill_grid`", fill, |vertex| {
                noise.true_vertex_height(scene, vertex)
            });
        }
        for (name, time) in heat.race.run() {
            match name.split_once('\t').unwrap() {
                ("", column) => table.set(&format!("`{preset}`"), column, time),
                (row, column) => table.set(row, column, time),
            }
        }
    }
    table
}

/// `fbm` with its eight octaves rotated, as a noise layer's are by default.
fn rotated_fbm() -> Terrain {
    let mut recipe = Recipe::preset("fbm", 1).unwrap();
    let [Layer::Noise(noise)] = &mut recipe.layers[..] else { unreachable!("it is one noise layer") };
    noise.rotate = true;
    Terrain::from_recipe(&recipe).unwrap()
}

fn enter_terrain_grid<'a>(race: &mut Race<'a>, name: &'static str, terrain: &'a Terrain) {
    let at_vertex = |vertex: I64Vec2| HeightPeer::height(terrain, vertex.as_dvec2()).unwrap() as f32;
    enter_grid(race, name, |first, side, out| terrain.fill_grid(first, side, out), at_vertex);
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
        for k in 0..GRIDS * GRIDS {
            fill(black_box(GRID_FIRST + I64Vec2::new(k % GRIDS, k / GRIDS) * 512), GRID_SIDE, black_box(&mut out));
        }
        out.len() * (GRIDS * GRIDS) as usize
    });
}
