//! The height under a point on `fbm`, for every peer, and what each one stores.

use everground::Terrain;
use everground::glam::DVec2;
use parry3d::shape::{HeightField, TriMesh};

use crate::embree::{Embree, EmbreeGrid};
use crate::fastnoise::FastNoise;
use crate::names::*;
use crate::race::Race;
use crate::support::array::PlainArray;
use crate::support::height::{HeightPeer, check};
use crate::support::noise_crate::NoiseCrate;
use crate::support::obvhs::Obvhs;
use crate::support::parry::{Parry, ParryCell};
use crate::support::{Peer, Scene};
use crate::table::{Table, in_units};

/// Points in one call.
const BATCH: usize = 1024;

/// A race for the heights under some points, which checks each entrant's answers.
pub struct HeightRace<'a> {
    pub race: Race<'a>,
    scene: &'a Scene,
    points: &'a [DVec2],
    misses: Vec<(&'static str, usize)>,
}

impl<'a> HeightRace<'a> {
    pub fn new(scene: &'a Scene, points: &'a [DVec2]) -> Self {
        Self { race: Race::default(), scene, points, misses: Vec::new() }
    }

    pub fn singly<P: HeightPeer>(&mut self, name: &'static str, peer: &'a P) {
        self.in_batches(name, peer, P::one_by_one);
    }

    pub fn in_batches<P: HeightPeer>(
        &mut self,
        name: &'static str,
        peer: &'a P,
        ask: impl Fn(&P, &[DVec2], &mut [f64]) + 'a,
    ) {
        self.misses.push((name, check(peer, self.scene, self.points, &ask)));
        self.race.enter_queries(name, self.points, BATCH, move |points, out| ask(peer, points, out));
    }
}

/// The times, and the memory.
pub fn measure() -> (Table, Table) {
    let (mut times, mut stored, mut misses) = (Table::default(), Table::default(), Vec::new());
    for scene in &Scene::SIDES.map(|side| Scene::new("fbm", side)) {
        let terrain: Terrain = build(EVERGROUND, scene, &mut stored);
        let array: PlainArray = build(ARRAY, scene, &mut stored);
        let field: Parry<HeightField> = build(PARRY_FIELD, scene, &mut stored);
        let grid: EmbreeGrid = build(EMBREE_GRID, scene, &mut stored);
        let embree: Embree = build(EMBREE, scene, &mut stored);
        let obvhs: Obvhs = build(OBVHS, scene, &mut stored);
        let mesh: Parry<TriMesh> = build(PARRY_MESH, scene, &mut stored);
        let (cells, fast_noise, noise) = (ParryCell::build(scene), FastNoise::build(scene), NoiseCrate::new());
        for (pattern, points) in &scene.point_sets() {
            let mut entrants = HeightRace::new(scene, points);
            entrants.singly(HEIGHT, &terrain);
            entrants.in_batches(HEIGHTS, &terrain, Terrain::heights);
            entrants.singly(ARRAY, &array);
            entrants.in_batches(FAST_NOISE, &fast_noise, FastNoise::heights);
            entrants.singly(NOISE_CRATE, &noise);
            entrants.singly(PARRY_CELL, &cells);
            entrants.singly(PARRY_FIELD, &field);
            entrants.singly(EMBREE, &embree);
            entrants.in_batches(EMBREE_PACKETS, &embree, Embree::heights_in_packets);
            entrants.singly(EMBREE_GRID, &grid);
            entrants.singly(OBVHS, &obvhs);
            entrants.singly(PARRY_MESH, &mesh);
            if *pattern == "scattered" {
                misses = entrants.misses;
            }
            times.set_times(&format!("{}² {pattern}", scene.side), &entrants.race.run());
        }
    }
    misses.into_iter().for_each(|(name, count)| times.set_count(name, "Misses", count));
    (times, stored)
}

fn build<P: Peer>(name: &str, scene: &Scene, stored: &mut Table) -> P {
    let (peer, cost) = P::build_with_cost(scene);
    let (bytes, micros) = (cost.bytes as f64, cost.time.as_secs_f64() * 1e6);
    stored.set_as(name, &format!("{}² memory", scene.side), bytes, in_units(bytes, &["B", "kB", "MB", "GB"]));
    stored.set_as(name, &format!("{}² build", scene.side), micros, in_units(micros, &["µs", "ms", "s"]));
    peer
}
