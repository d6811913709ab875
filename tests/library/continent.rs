//! What the tests of rivers, roads and biomes share.

use std::panic::AssertUnwindSafe;

use everground::Terrain;
use everground::glam::{DVec2, Vec3Swizzles};
use rayon::prelude::*;

use crate::common::preset;

/// Runs `visit` on 20 seeds of `continent`, at a road near the origin and near 1e11 m.
/// `EVERGROUND_SEEDS` asks for more.
pub fn on_many_continents<T: Send>(visit: impl Fn(&Terrain, DVec2) -> T + Sync) -> Vec<T> {
    let seeds = std::env::var("EVERGROUND_SEEDS").map_or(20, |count| count.parse().unwrap());
    let places = (0..seeds).flat_map(|seed| [DVec2::ZERO, DVec2::new(1e11, -1e11)].map(|place| (seed, place)));
    let visit = |(seed, place)| {
        let terrain = preset("continent", seed);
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
