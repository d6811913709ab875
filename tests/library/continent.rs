//! What the tests of rivers, roads and biomes share.

use std::panic::AssertUnwindSafe;

use everground::glam::{DVec2, Vec3Swizzles};
use everground::{Area, Recipe, Region, Terrain};
use rand::Rng;
use rayon::prelude::*;

use crate::common::{preset, random};

pub fn on_many_continents<T: Send>(visit: impl Fn(&Terrain, DVec2) -> T + Sync) -> Vec<T> {
    on_many(|seed, _| preset("continent", seed), visit)
}

/// The same for `mainland`. Far from the origin, it has random regions around the place.
pub fn on_many_mainlands<T: Send>(visit: impl Fn(&Terrain, DVec2) -> T + Sync) -> Vec<T> {
    let world = |seed, place: DVec2| {
        let mut recipe = Recipe::preset("mainland", seed).unwrap();
        recipe.regions = random_regions(seed, place, if place == DVec2::ZERO { 0 } else { 5 });
        Terrain::from_recipe(&recipe).unwrap()
    };
    on_many(world, visit)
}

/// Ranges, seas and deserts of every shape, within 40 km of a place.
pub fn random_regions(seed: u64, place: DVec2, count: usize) -> Vec<Region> {
    let mut random = random(seed);
    let region = |index: usize| {
        let [from, to, size] = [(); 3].map(|()| DVec2::new(random.gen_range(-4e4..4e4), random.gen_range(-4e4..4e4)));
        let size = size.abs() / 2.0 + 500.0;
        let area = match random.gen_range(0..3) {
            0 => Area::disc(place + from, size.x),
            1 => Area::rectangle(place + from, size),
            _ => Area::path(&[place + from, place + to], size.x),
        };
        let region = match index % 5 {
            1 => Region::sea(area),
            3 => Region::biome(area, "desert"),
            _ => Region::range(area, random.gen_range(0.0..4000.0)),
        };
        if random.gen_bool(0.5) { region.with_blend(random.gen_range(1.0..2e4)) } else { region }
    };
    (0..count).map(region).collect()
}

/// Runs `visit` on 20 seeds of a `world`, at a road near the origin and near 1e11 m. `EVERGROUND_SEEDS` asks for more.
fn on_many<T: Send>(
    world: impl Fn(u64, DVec2) -> Terrain + Sync,
    visit: impl Fn(&Terrain, DVec2) -> T + Sync,
) -> Vec<T> {
    let seeds = std::env::var("EVERGROUND_SEEDS").map_or(20, |count| count.parse().unwrap());
    let places = (0..seeds).flat_map(|seed| [DVec2::ZERO, DVec2::new(1e11, -1e11)].map(|place| (seed, place)));
    let visit = |(seed, place)| {
        let terrain = world(seed, place);
        std::panic::catch_unwind(AssertUnwindSafe(|| visit(&terrain, road_near(&terrain, place))))
            .unwrap_or_else(|_| panic!("on seed {seed}"))
    };
    places.collect::<Vec<_>>().into_par_iter().map(visit).collect()
}

pub fn road_near(terrain: &Terrain, place: DVec2) -> DVec2 {
    terrain.nearest_road(place.x, place.y, f64::INFINITY).unwrap().point.xz()
}

pub fn height(terrain: &Terrain, at: DVec2) -> f64 {
    terrain.height(at.x, at.y).unwrap()
}

pub fn level(terrain: &Terrain, at: DVec2) -> Option<f64> {
    terrain.water_level(at.x, at.y)
}

/// `None` on land and in still water.
pub fn current(terrain: &Terrain, at: DVec2) -> Option<DVec2> {
    terrain.water_flow(at.x, at.y).filter(|&flow| flow != DVec2::ZERO)
}

/// The deepest point of the first river that a line meets within 30 km.
pub fn river_along(terrain: &Terrain, from: DVec2, way: DVec2) -> Option<DVec2> {
    let line = |from: DVec2, step: f64| (0..10_000).map(move |k| from + way * step * f64::from(k));
    let bank = line(from, 3.0).find(|&at| current(terrain, at).is_some())?;
    let across = line(bank, 0.5).take_while(|&at| current(terrain, at).is_some());
    across.min_by(|&a, &b| height(terrain, a).total_cmp(&height(terrain, b)))
}
