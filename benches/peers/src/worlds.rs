//! The races on each world, side by side.

use std::hint::black_box;

use everground::Terrain;

use crate::names::*;
use crate::race::Race;
use crate::support::{common, rays};
use crate::table::{Table, rounded};

/// A world's name, and its table from `queries`.
pub type World = (&'static str, Table);

/// Nanoseconds, with a row for each world and entrant.
pub fn times(worlds: &[World]) -> Table {
    let mut table = Table::default();
    for (preset, times) in worlds {
        for entrant in [EVERGROUND, CACHED, EMBREE] {
            let row =
                if entrant == EVERGROUND { format!("`{preset}`") } else { format!("`{preset}`, {}", short(entrant)) };
            for work in &times.columns {
                times.find(entrant, work).inspect(|&time| table.set(&row, work, time));
            }
        }
    }
    table
}

fn short(entrant: &str) -> &str {
    entrant.trim_start_matches("everground, ")
}

/// How many times as fast as a peer: the geometric mean over the worlds, and the worst.
pub fn ratios(worlds: &[World]) -> Table {
    let mut table = Table::default();
    let against_embree = worlds[0].1.columns.iter().filter(|work| *work != SPHERE).map(|work| (&work[..], EMBREE));
    for (work, peer) in against_embree.chain([(LIDAR, EMBREE_PACKETS), (PATH, ARRAY)]) {
        for (entrant, column) in
            [(EVERGROUND, "Nothing stored"), (BATCHED, "`cast_rays`"), (CACHED, "Cache"), (FIELD, "`from_field`")]
        {
            let ratio = |(_, times): &World| Some(times.find(peer, work)? / times.find(entrant, work)?);
            let Some(ratios) = worlds.iter().map(ratio).collect::<Option<Vec<_>>>() else { continue };
            let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
            let worst = ratios.into_iter().fold(f64::INFINITY, f64::min);
            table.set_as(
                &format!("{work}, beside {peer}"),
                column,
                mean,
                format!("{}× ({}×)", rounded(mean), rounded(worst)),
            );
        }
    }
    table
}

/// The time with a new cache over the time without, for rays that never return to a place.
pub fn never_returning(presets: &[&'static str]) -> Table {
    let mut table = Table::default();
    for preset in presets {
        let plain = common::preset(preset, 1);
        for (work, rays) in rays::scattered_rays(&plain, 1e9, [1 << 15, 1 << 10, 1 << 10]) {
            let cast_all = |terrain: &Terrain| rays.iter().map(|ray| terrain.cast_ray(ray)).collect::<Vec<_>>();
            assert!(cast_all(&plain) == cast_all(&plain.with_cache(CACHE_BYTES)));
            let mut race = Race::default();
            race.enter(EVERGROUND, || black_box(cast_all(&plain)).len());
            race.enter(CACHED, || black_box(cast_all(&plain.with_cache(CACHE_BYTES))).len());
            let times = race.run();
            let ratio = times[1].1 / times[0].1;
            table.set_as(work, &format!("`{preset}`"), ratio, format!("{}×", rounded(ratio)));
        }
    }
    table
}
