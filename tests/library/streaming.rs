//! What a streamer draws is whole and watertight at every moment, within its memory budget.

use std::collections::{HashMap, HashSet};

use everground::glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use everground::{Chunk, ChunkKey, ChunkMesh, ChunkPatch, Edit, StreamChanges, StreamSettings, Streamer};

use crate::common::edits::Site;
use crate::common::*;

/// Metres. The terrain has 1 m cells, so these tests count cells and metres alike.
const VIEW: f64 = 2500.0;
/// The quads along a patch's side.
const SIDE: i64 = Chunk::QUADS as i64 / 2;

fn settings(detail: f64) -> StreamSettings {
    let mut settings = StreamSettings::default();
    (settings.detail, settings.view_distance) = (detail, VIEW);
    settings
}

/// An engine's side of streaming: it knows only the meshes that it was told to load.
struct Engine {
    streamer: Streamer,
    meshes: HashMap<ChunkKey, ChunkMesh>,
}

impl Engine {
    fn new(settings: StreamSettings) -> Self {
        // Rough at every scale, so that any crack is wide.
        let terrain =
            from_toml("[[layer]]\nkind = 'noise'\namplitude = 30\nwavelength = 3\noctaves = 1\nrotate = false");
        Self { streamer: Streamer::new(terrain, settings).unwrap(), meshes: HashMap::new() }
    }

    fn step(&mut self, advance: impl FnOnce(&mut Streamer) -> StreamChanges) {
        let changes = advance(&mut self.streamer);
        for key in changes.dropped {
            assert!(self.meshes.remove(&key).is_some(), "{key:?} was dropped but never loaded");
        }
        for key in changes.loaded {
            let mesh = self.streamer.chunk(key).unwrap().mesh();
            assert!(self.meshes.insert(key, mesh).is_none(), "{key:?} was loaded twice");
        }
        assert_eq!(self.meshes.len(), self.streamer.loaded());
        assert!(self.streamer.loaded() <= self.streamer.capacity());
    }

    /// A patch's height, as drawn, at a grid vertex on one of its edges.
    fn edge_height(&self, patch: &ChunkPatch, vertex: I64Vec2) -> f64 {
        let mesh = &self.meshes[&patch.key];
        let morphed = |at: DVec2| {
            let index = at.y as usize * mesh.columns + at.x as usize;
            let [x, own, z] = mesh.positions[index].map(f64::from);
            let distance = (mesh.origin - self.streamer.focus() + DVec3::new(x, 0.0, z)).length();
            let share = ((distance - patch.morph[0]) / (patch.morph[1] - patch.morph[0])).clamp(0.0, 1.0);
            own + share * (f64::from(mesh.coarse_heights[index]) - own)
        };
        let at = (vertex.as_dvec2() - mesh.origin.xz()) / f64::from(1 << patch.key.level);
        let (before, after) = (morphed(at.floor()), morphed(at.ceil()));
        before + (at - at.floor()).element_sum() * (after - before)
    }

    fn assert_whole_and_watertight(&self) {
        let patches = self.streamer.patches();
        let square = |patch: &ChunkPatch| (patch.key.level, patch.key.index * 2 + patch.quarter);
        let squares: HashMap<_, _> = patches.iter().map(|patch| (square(patch), patch)).collect();
        assert_eq!(squares.len(), patches.len(), "a patch is drawn twice");
        let top = patches.iter().map(|patch| patch.key.level).max().unwrap();
        let covering = |cell: I64Vec2| {
            let squares = &squares;
            (0..=top).filter_map(move |level| squares.get(&(level, cell.div_euclid(I64Vec2::splat(SIDE << level)))))
        };

        let eye = self.streamer.focus().xz();
        for point in [100.0, 600.0, VIEW].into_iter().flat_map(|reach| scattered(eye, reach, 1000)) {
            if point.distance(eye) < VIEW && point.abs().max_element() < EDGE as f64 {
                assert_eq!(covering(point.floor().as_i64vec2()).count(), 1, "patches over {point}");
            }
        }
        for (&(level, index), patch) in &squares {
            let (first, width) = (index * (SIDE << level), SIDE << level);
            assert_eq!(covering(first).count(), 1, "{patch:?} overlaps another");
            assert!(level == top || self.meshes.contains_key(&patch.key.parent()), "{patch:?} has no parent");
            for (along, across) in [(I64Vec2::X, I64Vec2::Y), (I64Vec2::Y, I64Vec2::X)] {
                for (edge, outside) in [(0, -1), (width, width)] {
                    let neighbour = covering(first + across * outside).next();
                    // A finer neighbour makes the comparison from its side.
                    let Some(neighbour) = neighbour.filter(|neighbour| neighbour.key.level >= level) else { continue };
                    for vertex in (0..=SIDE).map(|k| first + across * edge + along * (k << level)) {
                        let gap = self.edge_height(patch, vertex) - self.edge_height(neighbour, vertex);
                        assert!(gap.abs() < 1e-3, "a crack of {gap} m at {vertex}:\n{patch:?}\n{neighbour:?}");
                    }
                }
            }
        }
    }
}

#[test]
fn a_finished_view_is_covered_once_with_no_crack() {
    for detail in [2.0, 4.0] {
        let mut engine = Engine::new(settings(detail));
        for (far, altitude) in
            [(0.0, 0.0), (77.7, 150.0), (300.0, 3000.0), (1e7, 40.0), (1e11, 9.0), (EDGE as f64, 0.0)]
        {
            engine.step(|streamer| streamer.finish(DVec3::new(far, altitude, -far)));
            assert_eq!(engine.streamer.missing(), 0);
            engine.assert_whole_and_watertight();
        }
    }
}

#[test]
fn a_view_that_is_still_loading_is_covered_once_with_no_crack() {
    for detail in [2.0, 4.0] {
        let (mut engine, mut eye) = (Engine::new(settings(detail)), DVec3::new(5.0, 20.0, -9.0));
        // Each leap outruns the look-ahead, so chunks are late however fast the workers are.
        for leap in [0.0, 60.0, 130.0, 300.0, 700.0, 1e9] {
            eye += DVec3::new(0.8, 0.0, -0.6) * leap;
            for frame in 0..8 {
                engine.step(|streamer| streamer.update(eye, 0.04));
                assert!(frame > 0 || engine.streamer.missing() > 0);
                engine.assert_whole_and_watertight();
                eye.x += 3.0;
            }
            engine.step(|streamer| streamer.finish(eye));
        }
    }
}

#[test]
fn updates_alone_reach_the_finished_view_whatever_came_before() {
    let eye = DVec3::new(40.0, 10.0, 70.0);
    let (mut fresh, mut travelled) = (Engine::new(settings(2.0)).streamer, Engine::new(settings(2.0)).streamer);
    fresh.finish(eye);
    assert!(fresh.patches().iter().any(|patch| patch.key == fresh.terrain().chunk_key(eye.x, eye.z).unwrap()));

    travelled.update(eye + 900.0, 1.0);
    let arrived = (0..60_000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(1));
        travelled.update(eye, 1.0);
        travelled.missing() == 0
    });
    assert!(arrived, "the workers have stopped");
    assert_eq!(travelled.patches(), fresh.patches());
}

#[test]
fn the_memory_budget_holds_on_a_long_flight() {
    let mut settings = settings(8.0);
    settings.memory_budget = 50_000_000;
    let mut streamer = Engine::new(settings).streamer;
    let mut seen = HashSet::new();
    for leg in 0..60 {
        let eye = DVec3::new(0.6, 0.0, 0.8) * f64::from(leg) * 110.0;
        seen.extend(if leg % 4 == 0 { streamer.finish(eye) } else { streamer.update(eye, 0.3) }.loaded);
        assert!(streamer.memory() <= settings.memory_budget && streamer.loaded() <= streamer.capacity());
    }
    assert!(seen.len() > 2 * streamer.capacity(), "the flight is too short to need any dropping");
}

#[test]
fn impossible_settings_are_refused_by_name() {
    let (mut blind, mut poor) = (settings(4.0), settings(4.0));
    (blind.view_distance, poor.memory_budget) = (f64::NAN, 1000);
    for (settings, name) in [(settings(1.0), "detail"), (blind, "view_distance"), (poor, "memory_budget")] {
        let message = Streamer::new(preset("fbm", 1), settings).unwrap_err().to_string();
        assert!(message.contains(name), "{message}");
    }
}

#[test]
fn a_wild_eye_or_time_step_does_no_harm() {
    let mut engine = Engine::new(settings(2.0));
    for wild in [f64::NAN, f64::INFINITY, -1e300, 1e300] {
        for axis in DVec3::AXES {
            engine.step(|streamer| streamer.update(DVec3::select(axis.cmpgt(DVec3::ZERO), axis * wild, axis), 0.1));
        }
        engine.step(|streamer| streamer.update(DVec3::ZERO, wild));
        engine.assert_whole_and_watertight();
    }
}

#[test]
fn updates_reach_the_finished_view_with_no_other_thread() {
    // As on wasm32, a job that is spawned from here never runs.
    let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    alone.install(|| {
        let (mut engine, eye) = (Engine::new(settings(2.0)), DVec3::new(40.0, 10.0, 70.0));
        for _ in 0..200 {
            engine.step(|streamer| streamer.update(eye, 1.0));
        }
        assert_eq!(engine.streamer.missing(), 0);
        engine.assert_whole_and_watertight();
    });
}

#[test]
fn the_drawn_height_is_that_of_the_morphed_patches() {
    let mut engine = Engine::new(settings(2.0));
    assert_eq!(engine.streamer.drawn_height(3.0, 4.0), None);
    engine.step(|streamer| streamer.finish(DVec3::new(3.0, 5.0, 4.0)));
    let streamer = &engine.streamer;
    for DVec2 { x, y: z } in scattered(DVec2::ZERO, 40.0, 200) {
        assert!((streamer.drawn_height(x, z).unwrap() - streamer.terrain().height(x, z).unwrap()).abs() < 1e-9);
    }
    for patch in streamer.patches() {
        let first = (patch.key.index * 2 + patch.quarter) * (SIDE << patch.key.level);
        for vertex in [1, 17, 30].map(|cells| first + I64Vec2::new(cells, 3 << patch.key.level)) {
            let drawn = streamer.drawn_height(vertex.x as f64, vertex.y as f64).unwrap();
            assert!((drawn - engine.edge_height(patch, vertex)).abs() < 1e-3, "at {vertex} of {patch:?}");
        }
    }
}

#[test]
fn an_edit_or_its_undoing_replaces_only_what_it_touches_and_at_once() {
    let (mut engine, eye) = (Engine::new(settings(2.0)), DVec3::new(60.0, 40.0, 70.0));
    engine.step(|streamer| streamer.finish(eye));
    let (plain, patches) = (engine.streamer.terrain().clone(), engine.streamer.patches().to_vec());
    let site = Site { centre: DVec2::splat(64.0), reach: 90.0, largest: 30.0, has_holes: false };
    let crater = plain.edited(&Edit::crater(DVec2::new(30.0, 30.0), 5.0, 3.0)).unwrap();
    let others = [site.edited(&crater, 3, 1), site.edited(&crater, 9, 2), site.edited(&plain, 2, 3)];
    for (step, terrain) in [crater].into_iter().chain(others).chain([plain]).enumerate() {
        engine.streamer.set_terrain(terrain.clone()).unwrap();
        engine.step(|streamer| {
            let changes = streamer.update(eye, 0.0);
            assert!(step > 0 || changes.dropped.iter().filter(|key| key.level == 0).count() == 1);
            assert!(changes.dropped.len() < streamer.loaded() / 2);
            changes
        });
        assert_eq!(engine.streamer.patches(), patches);
        assert!(engine.meshes.iter().all(|(&key, mesh)| *mesh == terrain.chunk(key).unwrap().mesh()), "step {step}");
        engine.assert_whole_and_watertight();
    }
    engine.streamer.set_terrain(preset("fbm", 1)).unwrap();
    engine.step(|streamer| streamer.finish(eye));
    assert!(engine.meshes.iter().all(|(&key, mesh)| *mesh == engine.streamer.terrain().chunk(key).unwrap().mesh()));
}
