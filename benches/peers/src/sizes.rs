//! The height under a scattered point as the world grows, until each stored peer runs out of memory.

use std::fs;

use anyhow::{Context, Result};
use everground::Terrain;
use everground::glam::DVec2;
use parry3d::shape::{HeightField, TriMesh};

use crate::embree::{Embree, EmbreeGrid};
use crate::heat::Heat;
use crate::names::*;
use crate::support::Scene;
use crate::support::array::PlainArray;
use crate::support::height::HeightPeer;
use crate::support::obvhs::Obvhs;
use crate::support::parry::Parry;
use crate::table::Table;

/// The share of the free memory that one peer and its scene may take.
const MEMORY_SHARE: f64 = 0.9;
/// Embree counts a grid's side in 15 bits.
const LARGEST_GRID: usize = 32_767;

/// It gives a peer's time and its peak bytes.
type Trial = fn(&'static str, &Scene, &[DVec2]) -> (f64, u64);

/// The columns are the vertices along a side.
pub fn measure() -> Result<Table> {
    let mut peers: Vec<(&str, Trial)> = vec![
        (EVERGROUND, singly::<Terrain>),
        (CACHED, with_cache),
        (ARRAY, singly::<PlainArray>),
        (PARRY_FIELD, singly::<Parry<HeightField>>),
        (EMBREE_GRID, singly::<EmbreeGrid>),
        (EMBREE, singly::<Embree>),
        (OBVHS, singly::<Obvhs>),
        (PARRY_MESH, singly::<Parry<TriMesh>>),
    ];
    let (mut table, mut side, budget) = (Table::default(), 129, free_bytes()? * MEMORY_SHARE);
    while peers.iter().any(|(name, _)| !name.starts_with(EVERGROUND)) {
        eprintln!("{side}²");
        let scene = Scene::new(LANDFORMS[0], side);
        let ([(_, points), _], mut times) = (scene.point_sets(), Vec::new());
        side = 2 * side - 1;
        peers.retain(|&(name, trial)| {
            let (time, peak_bytes) = trial(name, &scene, &points);
            times.push((name, time));
            let next_bytes = 4 * (peak_bytes + size_of_val(&scene.heights[..]) as u64);
            (next_bytes as f64) < budget && (name != EMBREE_GRID || side <= LARGEST_GRID)
        });
        table.set_times(&format!("{}²", scene.side), &times);
    }
    Ok(table)
}

fn singly<P: HeightPeer>(name: &'static str, scene: &Scene, points: &[DVec2]) -> (f64, u64) {
    let (peer, cost) = P::build_with_cost(scene);
    let mut entrant = Heat::new(scene, 1024);
    entrant.heights(name, &peer, points);
    (entrant.race.run()[0].1, cost.peak_bytes)
}

fn with_cache(name: &'static str, scene: &Scene, points: &[DVec2]) -> (f64, u64) {
    let cached = scene.terrain.with_cache(CACHE_BYTES);
    let mut entrant = Heat::new(scene, 1024);
    entrant.heights(name, &cached, points);
    (entrant.race.run()[0].1, 0)
}

fn free_bytes() -> Result<f64> {
    let info = fs::read_to_string("/proc/meminfo")?;
    let line =
        info.lines().find_map(|line| line.strip_prefix("MemAvailable:")).context("no MemAvailable in /proc/meminfo")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0)
}
