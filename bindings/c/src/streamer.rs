//! The chunks and props around a moving eye.

use std::collections::HashMap;
use std::mem::MaybeUninit;

use everground::{ChunkKey, Prop, PropTileKey, StreamChanges, StreamSettings, Streamer, Structure};

use crate::chunks::eg_chunk;
use crate::errors::{Outcome, count, eg_status, free, number, object, status};
use crate::pointers::{answer, given, list};
use crate::scenery::{eg_prop, eg_structure};
use crate::terrain::{eg_terrain, ground};
use crate::vectors::eg_vec3;

/// Keeps the ground around a moving eye ready, on other threads, and says what to draw. Each frame:
///
/// 1. Call `eg_streamer_update`.
/// 2. Free your meshes of `eg_streamer_dropped`. Then upload an `eg_streamer_chunk` for each of `eg_streamer_loaded`.
/// 3. Draw each of `eg_streamer_patches`, and morph its heights in the vertex shader. That closes the cracks.
pub struct eg_streamer {
    inner: Streamer,
    changes: StreamChanges,
    /// C knows a tile of props by a number. Empty tiles get none.
    numbers: HashMap<PropTileKey, u64>,
    tiles: HashMap<u64, PropTileKey>,
    tiles_so_far: u64,
    dropped_props: Vec<u64>,
    loaded_props: Vec<u64>,
}

// The header lets threads share these, and C cannot check that.
const _: () = {
    const fn is_shared<T: Send + Sync>() {}
    is_shared::<(eg_terrain, eg_streamer, eg_chunk, crate::meshes::eg_mesh)>();
};

/// How much ground a streamer keeps ready. Start from `eg_stream_settings_default`.
#[repr(C)]
pub struct eg_stream_settings {
    /// How far each level reaches, in its own chunk widths, from 2 to 16. Default: 4.
    pub detail: f64,
    /// From 1 m to 1,000 km. Default: 24 km.
    pub view_distance: f64,
    /// The most bytes that chunks may take. `detail` is lowered until they fit. Default: 256 MB.
    pub memory_budget: usize,
    /// How far props are kept, in their own heights, up to 400. Default: 0, for no props or structures.
    pub prop_reach: f64,
}

/// The name of a chunk. Chunk (0, 0) starts at vertex (0, 0).
#[repr(C)]
pub struct eg_chunk_key {
    pub i: i64,
    pub j: i64,
    /// 0 is full detail, and each level doubles the size of the quads.
    pub level: u8,
}

/// A quarter of a chunk, to draw.
#[repr(C)]
pub struct eg_chunk_patch {
    pub key: eg_chunk_key,
    /// An index into the `quarters` of that chunk's layout.
    pub quarter: u8,
    /// Heights blend linearly into their `coarse_height` between these distances, from `eg_streamer_focus` to a
    /// vertex's (x, 0, z).
    pub morph: [f64; 2],
}

impl From<&ChunkKey> for eg_chunk_key {
    fn from(key: &ChunkKey) -> Self {
        Self { i: key.index.x, j: key.index.y, level: key.level }
    }
}

impl eg_streamer {
    fn record(&mut self, changes: StreamChanges) {
        self.dropped_props = changes.dropped_props.iter().filter_map(|key| self.numbers.remove(key)).collect();
        self.dropped_props.iter().for_each(|number| _ = self.tiles.remove(number));
        self.loaded_props.clear();
        for &key in &changes.loaded_props {
            if self.contents(key).is_some_and(|(props, structures)| props.len() + structures.len() > 0) {
                self.tiles_so_far += 1;
                self.numbers.insert(key, self.tiles_so_far);
                self.tiles.insert(self.tiles_so_far, key);
                self.loaded_props.push(self.tiles_so_far);
            }
        }
        self.changes = changes;
    }

    fn contents(&self, key: PropTileKey) -> Option<(&[Prop], &[Structure])> {
        self.inner.props(key).zip(self.inner.structures(key))
    }

    fn tile(&self, number: u64) -> Outcome<(&[Prop], &[Structure])> {
        let found = self.tiles.get(&number).and_then(|&key| self.contents(key));
        found.ok_or_else(|| format!("tile {number} is not loaded").into())
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn eg_stream_settings_default() -> eg_stream_settings {
    let StreamSettings { detail, view_distance, memory_budget, prop_reach, .. } = StreamSettings::default();
    eg_stream_settings { detail, view_distance, memory_budget, prop_reach }
}

/// It generates nothing until the first update.
#[unsafe(no_mangle)]
pub extern "C" fn eg_streamer_new(
    terrain: Option<&eg_terrain>,
    settings: eg_stream_settings,
) -> Option<Box<eg_streamer>> {
    object(|| {
        let mut own = StreamSettings::default();
        own.detail = settings.detail;
        own.view_distance = settings.view_distance;
        own.memory_budget = settings.memory_budget;
        own.prop_reach = settings.prop_reach;
        Ok(eg_streamer {
            inner: Streamer::new(ground(terrain)?.clone(), own)?,
            changes: StreamChanges::default(),
            numbers: HashMap::new(),
            tiles: HashMap::new(),
            tiles_so_far: 0,
            dropped_props: Vec::new(),
            loaded_props: Vec::new(),
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn eg_streamer_free(streamer: Option<Box<eg_streamer>>) {
    free(streamer);
}

/// Moves the eye, `seconds` after the last update. It waits only for the few coarsest chunks, at the start or after a
/// jump, and for those that edits have changed. While a chunk is late, its parent is drawn.
#[unsafe(no_mangle)]
pub extern "C" fn eg_streamer_update(streamer: Option<&mut eg_streamer>, eye: eg_vec3, seconds: f64) -> eg_status {
    status(|| {
        let streamer = given("streamer", streamer)?;
        let changes = streamer.inner.update(eye.finite("eye")?, seconds);
        streamer.record(changes);
        Ok(true)
    })
}

/// An update that waits until the whole view is at full detail. What is drawn then depends on nothing but `eye`.
#[unsafe(no_mangle)]
pub extern "C" fn eg_streamer_finish(streamer: Option<&mut eg_streamer>, eye: eg_vec3) -> eg_status {
    status(|| {
        let streamer = given("streamer", streamer)?;
        let changes = streamer.inner.finish(eye.finite("eye")?);
        streamer.record(changes);
        Ok(true)
    })
}

/// Streams another terrain from the next update on. After edits, made or undone, only what they touch is replaced: that
/// update lists it as both dropped and loaded.
#[unsafe(no_mangle)]
pub extern "C" fn eg_streamer_set_terrain(
    streamer: Option<&mut eg_streamer>,
    terrain: Option<&eg_terrain>,
) -> eg_status {
    status(|| {
        given("streamer", streamer)?.inner.set_terrain(ground(terrain)?.clone())?;
        Ok(true)
    })
}

/// The chunks that the last update let go.
#[unsafe(no_mangle)]
pub extern "C" fn eg_streamer_dropped(streamer: Option<&eg_streamer>, out: *mut eg_chunk_key, capacity: usize) -> i64 {
    list(out, capacity, || Ok(given("streamer", streamer)?.changes.dropped.iter().map(Into::into)))
}

/// The chunks that the last update brought.
#[unsafe(no_mangle)]
pub extern "C" fn eg_streamer_loaded(streamer: Option<&eg_streamer>, out: *mut eg_chunk_key, capacity: usize) -> i64 {
    list(out, capacity, || Ok(given("streamer", streamer)?.changes.loaded.iter().map(Into::into)))
}

/// Makes the mesh of a loaded chunk, on the calling thread. It regenerates no ground.
#[unsafe(no_mangle)]
pub extern "C" fn eg_streamer_chunk(streamer: Option<&eg_streamer>, key: eg_chunk_key) -> Option<Box<eg_chunk>> {
    object(|| {
        let eg_chunk_key { i, j, level } = key;
        let found = given("streamer", streamer)?.inner.chunk(ChunkKey::new(level, [i, j].into()));
        Ok(eg_chunk::new(found.ok_or_else(|| format!("chunk ({i}, {j}) of level {level} is not loaded"))?))
    })
}

/// What to draw. Together they cover the view once.
#[unsafe(no_mangle)]
pub extern "C" fn eg_streamer_patches(
    streamer: Option<&eg_streamer>,
    out: *mut eg_chunk_patch,
    capacity: usize,
) -> i64 {
    list(out, capacity, || {
        Ok(given("streamer", streamer)?.inner.patches().iter().map(|patch| eg_chunk_patch {
            key: (&patch.key).into(),
            quarter: (2 * patch.quarter.y + patch.quarter.x) as u8,
            morph: patch.morph,
        }))
    })
}

/// The point that morph distances are measured from.
#[unsafe(no_mangle)]
pub extern "C" fn eg_streamer_focus(
    streamer: Option<&eg_streamer>,
    out: Option<&mut MaybeUninit<eg_vec3>>,
) -> eg_status {
    answer(out, || Ok(Some(given("streamer", streamer)?.inner.focus().into())))
}

/// How many chunks the view still lacks.
#[unsafe(no_mangle)]
pub extern "C" fn eg_streamer_missing(streamer: Option<&eg_streamer>) -> i64 {
    count(|| Ok(given("streamer", streamer)?.inner.missing()))
}

/// The height of the patches as they are drawn. While chunks load it can be above the ground, so keep the camera over
/// it.
#[unsafe(no_mangle)]
pub extern "C" fn eg_streamer_drawn_height(streamer: Option<&eg_streamer>, x: f64, z: f64) -> f64 {
    number(|| Ok(given("streamer", streamer)?.inner.drawn_height(x, z)))
}

/// The tiles of props and structures that the last update let go. No tile's number is used again.
#[unsafe(no_mangle)]
pub extern "C" fn eg_streamer_dropped_props(streamer: Option<&eg_streamer>, out: *mut u64, capacity: usize) -> i64 {
    list(out, capacity, || Ok(given("streamer", streamer)?.dropped_props.iter().copied()))
}

/// The tiles that the last update brought. There are none unless the settings have a `prop_reach`.
#[unsafe(no_mangle)]
pub extern "C" fn eg_streamer_loaded_props(streamer: Option<&eg_streamer>, out: *mut u64, capacity: usize) -> i64 {
    list(out, capacity, || Ok(given("streamer", streamer)?.loaded_props.iter().copied()))
}

/// The props of a loaded tile.
#[unsafe(no_mangle)]
pub extern "C" fn eg_streamer_props(
    streamer: Option<&eg_streamer>,
    tile: u64,
    out: *mut eg_prop,
    capacity: usize,
) -> i64 {
    list(out, capacity, || {
        let streamer = given("streamer", streamer)?;
        Ok(streamer.tile(tile)?.0.iter().map(|prop| eg_prop::new(streamer.inner.terrain(), prop)))
    })
}

/// The structures of a loaded tile.
#[unsafe(no_mangle)]
pub extern "C" fn eg_streamer_structures(
    streamer: Option<&eg_streamer>,
    tile: u64,
    out: *mut eg_structure,
    capacity: usize,
) -> i64 {
    list(out, capacity, || Ok(given("streamer", streamer)?.tile(tile)?.1.iter().map(eg_structure::new)))
}
