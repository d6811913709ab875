//! The project's speed targets, judged on the other tables.

use std::fmt::Write;

use crate::names::*;
use crate::presets::{BATCH, GRID, SCAN, SINGLE};
use crate::table::{Table, rounded};
use crate::threads::POOLS;

pub fn judge(heights: &Table, presets: &Table, rays: &Table, threads: &Table) -> String {
    let mut text =
        String::from("| Work | ns | Beside | ns | Times as fast | Target | |\n|---|--:|---|--:|--:|--:|---|\n");
    let mut row = |work: &str, ours: f64, peer: &str, theirs: f64, target: Option<f64>| {
        let ratio = theirs / ours;
        let verdict = target.map_or("", |target| if ratio >= target { "met" } else { "**missed**" });
        let target = target.map_or(String::new(), |target| format!("{target}×"));
        let [ours, theirs, ratio] = [ours, theirs, ratio].map(rounded);
        writeln!(text, "| {work} | {ours} | {peer} | {theirs} | {ratio}× | {target} | {verdict} |").unwrap();
    };
    let scattered = |name| heights.get(name, "2049² scattered");
    for (work, ours, targets) in [(SINGLE, HEIGHT, [15.0, 45.0]), (BATCH, HEIGHTS, [25.0, 80.0])] {
        for (peer, target) in [EMBREE, PARRY_MESH].into_iter().zip(targets) {
            row(work, scattered(ours), peer, scattered(peer), Some(target));
        }
    }
    let fbm = |work| presets.get("`fbm`", work);
    row("Scans of 17 × 11 points", fbm(SCAN), "scattered `heights`", fbm(BATCH), Some(3.0));
    row(GRID, fbm(GRID), FAST_NOISE, presets.get(FAST_NOISE, GRID), Some(3.0));
    let landforms = [("`highlands`", [3.0, 10.0])].into_iter();
    let landforms = landforms.chain(["`alpine`", "`dunes`", "`canyons`", "`islands`"].map(|name| (name, [1.0, 4.0])));
    for (preset, targets) in landforms {
        for (peer, target) in [EMBREE, PARRY_MESH].into_iter().zip(targets) {
            row(
                &format!("`height` on {preset}"),
                presets.get(preset, SINGLE),
                peer,
                presets.get(preset, peer),
                Some(target),
            );
        }
    }
    for (peer, target) in [(PARRY_MESH, Some(2.0)), (EMBREE, None)] {
        row("Slanted rays", rays.get(EVERGROUND, "Slanted ray"), peer, rays.get(peer, "Slanted ray"), target);
    }
    for work in &threads.rows {
        let [one, two] = POOLS.map(|pool| threads.get(work, pool));
        row(&format!("{work}, two threads"), two, "one thread", one, Some(1.8));
    }
    text
}
