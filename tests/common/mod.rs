//! Scenes and oracles that the tests and the benchmarks share. It uses only the public API.

#![allow(dead_code, reason = "each program that includes this uses a part of it")]

pub mod edits;

use everground::glam::{DVec2, I64Vec2};
use everground::noise::NoiseFn;
use everground::{HeightField, Layer, Recipe, Terrain};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

/// Endless ground reaches this many cells from the origin.
pub const EDGE: i64 = 1 << 40;
/// Distances from the origin, in metres, at which everything must be equally exact.
pub const DISTANCES: [f64; 3] = [0.0, 1e7, 1e11];

pub fn random(seed: u64) -> SmallRng {
    SmallRng::seed_from_u64(seed)
}

/// `EVERGROUND_FUZZ_ROUNDS` asks for more.
pub fn fuzzing_rounds(usual: usize) -> usize {
    std::env::var("EVERGROUND_FUZZ_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

#[track_caller]
pub fn assert_mentions(error: everground::Error, parts: &[&str]) {
    let message = error.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}

pub fn preset(name: &str, seed: u64) -> Terrain {
    Terrain::preset(name, seed).unwrap()
}

/// A preset's recipe in two tiers, with control points 8 cells apart.
pub fn in_two_tiers(name: &str, seed: u64) -> Recipe {
    let mut recipe = Recipe::preset(name, seed).unwrap();
    recipe.lattice = Some(8);
    recipe
}

/// Each on its own cells, the first on fine and on coarse ones, and two in two tiers.
pub fn presets_on_many_cells(seed: u64) -> impl Iterator<Item = (&'static str, Terrain)> {
    let own = Recipe::PRESETS.iter().map(move |&name| (name, preset(name, seed)));
    let tiered = [("tiered canyons", "canyons"), ("tiered continent", "continent")]
        .map(|(name, preset)| (name, Terrain::from_recipe(&in_two_tiers(preset, seed)).unwrap()));
    own.chain(tiered).chain([("fine cells", 1.0 / 64.0), ("coarse cells", 8.0)].map(|(name, cell_size)| {
        let mut recipe = Recipe::preset(Recipe::PRESETS[0], seed).unwrap();
        recipe.cell_size = cell_size;
        (name, Terrain::from_recipe(&recipe).unwrap())
    }))
}

/// All on cells of 1 m, for tests that count in metres. The course grows with its cells, so that its obstacles stay.
pub fn presets(seed: u64) -> impl Iterator<Item = (&'static str, Terrain)> {
    Recipe::PRESETS.iter().map(move |&name| {
        let mut recipe = Recipe::preset(name, seed).unwrap();
        if let [Layer::Course(course)] = &mut recipe.layers[..] {
            (course.tile_size, course.gap_width, course.stone_gap, course.step_height) = (30.0, 3.0, 2.0, 1.0);
        }
        recipe.cell_size = 1.0;
        (name, Terrain::from_recipe(&recipe).unwrap())
    })
}

/// The terrain of a recipe's text, without its `version` line.
pub fn from_toml(text: &str) -> Terrain {
    Terrain::from_recipe(&format!("version = 1\n{text}").parse().unwrap()).unwrap()
}

/// Ground with the heights that `height(x, z)` gives at its vertices.
pub fn from_formula(cell_size: f64, height: impl Fn(f64, f64) -> f64 + Send + Sync + 'static) -> Terrain {
    struct Formula<F>(F);
    impl<F: Fn(f64, f64) -> f64> NoiseFn<f64, 2> for Formula<F> {
        fn get(&self, [x, z]: [f64; 2]) -> f64 {
            self.0(x, z)
        }
    }
    Terrain::from_noise(Formula(height), cell_size, -2e4..=2e4).unwrap()
}

/// Points spread evenly over the square that reaches `reach` metres from `centre`.
pub fn scattered(centre: DVec2, reach: f64, count: usize) -> Vec<DVec2> {
    let mut random = random(1);
    (0..count).map(|_| centre + DVec2::new(random.gen_range(-reach..reach), random.gen_range(-reach..reach))).collect()
}

/// Points at most half a metre apart, on a curve that winds through the same square.
pub fn path(centre: DVec2, reach: f64, count: usize) -> Vec<DVec2> {
    let point = |travelled: f64| centre + DVec2::new(travelled.sin(), (travelled * 0.73 + 1.0).sin()) * reach * 0.99;
    (0..count).map(|k| point(k as f64 * 0.4 / reach)).collect()
}

/// The heights of a square of `side` × `side` vertices, row by row.
pub fn vertex_heights(terrain: &Terrain, first: I64Vec2, side: usize) -> Vec<f32> {
    let mut heights = vec![0.0; side * side];
    terrain.fill_grid(first, side, &mut heights);
    heights
}

pub fn vertex_height(terrain: &Terrain, vertex: I64Vec2) -> f32 {
    vertex_heights(terrain, vertex, 1)[0]
}

/// The height at a position in cells, as a weighted mean of its triangle's vertices.
pub fn surface_height(position: DVec2, vertex_height: impl Fn(I64Vec2) -> f32) -> f64 {
    let (cell, DVec2 { x, y: z }) = (position.floor().as_i64vec2(), position - position.floor());
    let at = |right, down| f64::from(vertex_height(cell + I64Vec2::new(right, down)));
    if x + z <= 1.0 {
        (1.0 - x - z) * at(0, 0) + x * at(1, 0) + z * at(0, 1)
    } else {
        (x + z - 1.0) * at(1, 1) + (1.0 - z) * at(1, 0) + (1.0 - x) * at(0, 1)
    }
}

/// Pearson's coefficient.
pub fn correlation(first: &[f64], second: &[f64]) -> f64 {
    let centred = |values: &[f64]| {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        values.iter().map(|value| value - mean).collect::<Vec<_>>()
    };
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (first, second) = (centred(first), centred(second));
    dot(&first, &second) / (dot(&first, &first) * dot(&second, &second)).sqrt()
}

/// A field with `cell` metres between samples, starting at `origin`, from `height(column, row)`.
pub fn field(size: [usize; 2], origin: DVec2, cell: DVec2, mut height: impl FnMut(usize, usize) -> f32) -> Terrain {
    let [columns, rows] = size;
    let samples = (0..columns * rows).map(|k| height(k % columns, k / columns)).collect();
    let width = cell * DVec2::new(columns as f64 - 1.0, rows as f64 - 1.0);
    Terrain::from_field(HeightField::new(samples, columns, rows, origin, width).unwrap())
}

/// A square field of 1 m cells, starting at the origin.
pub fn unit_field(side: usize, height: impl FnMut(usize, usize) -> f32) -> Terrain {
    field([side; 2], DVec2::ZERO, DVec2::ONE, height)
}
