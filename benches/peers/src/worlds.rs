//! The races on each world, side by side.

use std::hint::black_box;

use everground::glam::DVec2;
use everground::{Recipe, Terrain};

use crate::names::*;
use crate::race::Race;
use crate::support::{common, rays};
use crate::table::{Table, rounded};

/// The landforms' tables from `queries`.
pub type Worlds = [Table; LANDFORMS.len()];

pub fn ratios(worlds: &Worlds, tiered: &Worlds) -> Table {
    ratios_of(&[
        ("Default", worlds, EVERGROUND),
        ("Cold", worlds, COLD),
        ("Cache", worlds, CACHED),
        ("Two tiers", tiered, EVERGROUND),
    ])
}

/// For each column, how many times as fast as Embree an entrant is: the geometric mean over some worlds, and the worst.
pub fn ratios_of(columns: &[(&str, &[Table], &str)]) -> Table {
    let mut table = Table::default();
    for work in columns[0].1[0].columns.iter().filter(|work| *work != SPHERE) {
        for &(column, worlds, entrant) in columns {
            let ratio = |times: &Table| times.find(EMBREE, work).unwrap() / times.find(entrant, work).unwrap();
            let ratios: Vec<_> = worlds.iter().map(ratio).collect();
            let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
            let worst = ratios.into_iter().fold(f64::INFINITY, f64::min);
            table.set_as(work, column, mean, format!("{}× ({}×)", rounded(mean), rounded(worst)));
        }
    }
    table
}

/// The time with a memory over the time with none, for queries that never return to a place.
pub fn never_returning() -> Table {
    let mut table = Table::default();
    let recipe = |name| Recipe::preset(name, 1).unwrap();
    for (column, recipe, budget) in [
        ("`continent`", recipe("continent"), None),
        ("`highlands`", recipe("highlands"), None),
        ("The same in two tiers", common::in_two_tiers("highlands", 1), None),
        ("The same with a cache", recipe("highlands"), Some(CACHE_BYTES)),
        ("`fbm`", recipe("fbm"), None),
    ] {
        let default = Terrain::from_recipe(&recipe).unwrap();
        let (plain, terrain) =
            (default.with_cache(0), budget.map_or(default.clone(), |bytes| default.with_cache(bytes)));
        let mut record = |work: &str, ask: &dyn Fn(&Terrain, usize) -> usize| {
            let mut race = Race::default();
            for terrain in [&plain, &terrain] {
                let mut calls = 0..;
                race.enter(EVERGROUND, move || ask(terrain, calls.next().unwrap()));
            }
            let times = race.run();
            let ratio = times[1].1 / times[0].1;
            table.set_as(work, column, ratio, format!("{}×", rounded(ratio)));
        };
        let points = common::scattered(DVec2::ZERO, 1e6, 1024);
        let shift = |call: usize| DVec2::X * (2e6 * call as f64);
        record(SCATTERED, &|terrain, call| {
            points.iter().inspect(|point| _ = black_box(terrain.height(point.x + shift(call).x, point.y))).count()
        });
        let scan: Vec<_> = (0..17 * 11).map(|k| DVec2::new(f64::from(k % 17), f64::from(k / 17)) * 0.1).collect();
        record("Scan", &|terrain, call| {
            let scan_at = |&&at: &&DVec2| {
                let points: [_; 17 * 11] = std::array::from_fn(|k| scan[k] + at + shift(call));
                terrain.heights(&points, black_box(&mut [0.0; 17 * 11]));
            };
            points[..64].iter().inspect(scan_at).count()
        });
        // So many that the memory has forgotten each before it comes round again.
        for (work, rays) in rays::scattered_rays(&plain, 1e6, [1 << 20, 1 << 17, 1 << 17]) {
            record(work, &|terrain, call| {
                let rays = &rays[call * 32 % rays.len()..][..32];
                rays.iter().inspect(|ray| _ = black_box(terrain.cast_ray(ray))).count()
            });
        }
    }
    table
}
