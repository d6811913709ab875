//! Keeps the chunks around a moving eye ready.

use std::collections::HashMap;

use glam::{DVec2, DVec3, I64Vec2};

use super::detail::{KEEP, LOOK_AHEAD, Levels};
use super::props::PropTiles;
use super::scheduler::{Pace, Scheduler};
use super::{Chunk, ChunkKey, ChunkPatch, PropTileKey, StreamSettings};
use crate::error::Error;
use crate::grid::{Cells, Half, Spot, TriangleId};
use crate::scenery::{Prop, Structure};
use crate::terrain::Terrain;

/// It bounds the uploading that one update asks of a renderer.
const MAX_ARRIVALS: usize = 24;
/// Seconds for a level's range to grow from nothing to full. Sudden growth would pop.
const GROWTH_TIME: f64 = 0.5;

/// Keeps the chunks around a moving eye ready, and says which to draw.
///
/// Chunks are generated on rayon's threads, the soonest needed first. Jobs that the eye has left
/// behind are dropped. While a chunk is late its parent is drawn, so there is never a hole.
/// Where there are no threads, as on wasm32, each update generates a few chunks itself.
///
/// ```
/// use everground::{StreamSettings, Streamer, Terrain, glam::DVec3};
///
/// let mut streamer = Streamer::new(Terrain::new(1), StreamSettings::default())?;
/// let changes = streamer.update(DVec3::new(0.0, 900.0, 0.0), 1.0 / 60.0);
/// for key in changes.loaded {
///     let mesh = streamer.chunk(key).unwrap().mesh(); // upload it to your engine
/// }
/// assert!(!streamer.patches().is_empty());
/// # Ok::<(), everground::Error>(())
/// ```
pub struct Streamer {
    terrain: Terrain,
    settings: StreamSettings,
    levels: Levels,
    chunks: Scheduler<ChunkKey, Chunk>,
    props: PropTiles,
    /// The texels of chunks that edits have changed since the last update.
    outdated: HashMap<ChunkKey, Cells>,
    /// Each level's present range, in metres.
    ranges: Vec<f64>,
    focus: DVec3,
    patches: Vec<ChunkPatch>,
    missing: usize,
}

/// What one update of a [`Streamer`] did. Apply `dropped` first.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StreamChanges {
    /// Chunks that are gone.
    pub dropped: Vec<ChunkKey>,
    /// Chunks that are new. One that an edit has changed is in both lists.
    pub loaded: Vec<ChunkKey>,
    /// The same for tiles of [props](Streamer::props).
    pub dropped_props: Vec<PropTileKey>,
    /// Tiles of props that are new. Some are empty.
    pub loaded_props: Vec<PropTileKey>,
}

fn maker(terrain: Terrain) -> impl Fn(ChunkKey) -> Chunk {
    move |key| Chunk::new(&terrain, key)
}

impl Streamer {
    /// It generates nothing until the first update.
    pub fn new(terrain: Terrain, settings: StreamSettings) -> Result<Self, Error> {
        let levels = Levels::new(&terrain, settings)?;
        Ok(Self {
            chunks: Scheduler::new(maker(terrain.clone())),
            props: PropTiles::new(&terrain, settings.prop_reach),
            terrain,
            settings,
            outdated: HashMap::new(),
            ranges: vec![0.0; usize::from(levels.top) + 1],
            levels,
            focus: DVec3::ZERO,
            patches: Vec::new(),
            missing: 0,
        })
    }

    /// Moves the eye, `seconds` after the last update. Call it once a frame.
    ///
    /// It waits only for the few coarsest chunks, at the start or after a jump, and for those that
    /// [edits](Self::set_terrain) have changed.
    pub fn update(&mut self, eye: DVec3, seconds: f64) -> StreamChanges {
        self.advance(eye, seconds, Pace::Background)
    }

    /// Moves the eye and waits until the whole view is at full detail. What is drawn then depends
    /// on nothing but `eye`.
    pub fn finish(&mut self, eye: DVec3) -> StreamChanges {
        self.advance(eye, 0.0, Pace::Complete)
    }

    pub(crate) fn advance(&mut self, eye: DVec3, seconds: f64, pace: Pace) -> StreamChanges {
        if !eye.is_finite() {
            return StreamChanges::default();
        }
        // Half the height, because slopes beside the eye are nearer than the ground below it.
        let ground = self.terrain().height(eye.x, eye.z).unwrap_or(eye.y);
        self.focus = eye.with_y(0.5 * (eye.y - ground).max(0.0));

        let in_reach = |key: ChunkKey| self.levels.lead(key, self.focus) < KEEP * self.levels.width(key.level);
        let outdated = std::mem::take(&mut self.outdated);
        let renew = |key, chunk: &mut Chunk| chunk.sample(&self.terrain, outdated[&key]);
        let [dropped, mut loaded] = self.chunks.exchange(MAX_ARRIVALS, in_reach, renew);
        let mut missing = self.missing_chunks();
        let is_awaited = |key: &ChunkKey| pace.is_complete() || key.level == self.levels.top;
        let urgent = missing.extract_if(.., |(lead, key)| *lead < 0.0 && is_awaited(key));
        let urgent: Vec<_> = urgent.map(|(_, key)| key).collect();
        self.chunks.queue(missing.iter().map(|&(_, key)| key), pace);
        self.chunks.make_now(&urgent);
        loaded.extend(urgent);

        missing.retain(|(lead, _)| *lead < 0.0);
        self.missing = missing.len();
        self.adjust_ranges(&missing, if pace.is_complete() { GROWTH_TIME } else { seconds });
        self.levels.select(self.focus, &self.ranges, &mut self.patches);
        let [dropped_props, loaded_props] = self.props.update(eye, eye.y - ground, pace);
        StreamChanges { dropped, loaded, dropped_props, loaded_props }
    }

    /// Streams another terrain from the next update on.
    ///
    /// If the two differ only by [edits](Terrain::edited), made or undone, that update replaces the chunks
    /// that they touch, all at once, so nothing cracks or flashes. Otherwise every chunk is dropped, and
    /// there are no patches until then.
    pub fn set_terrain(&mut self, terrain: Terrain) -> Result<(), Error> {
        match terrain.changes_from(&self.terrain) {
            Some(mut changes) => {
                changes.retain(|change| !change.spares_ground);
                self.chunks.remake(maker(terrain.clone()), |key| {
                    let touched = changes.iter().filter_map(|change| key.texels_near(&terrain.grid, &change.zone));
                    let Some(texels) = touched.reduce(Cells::hull) else { return false };
                    self.outdated.entry(key).and_modify(|old| *old = old.hull(texels)).or_insert(texels);
                    true
                });
            }
            None => {
                self.levels = Levels::new(&terrain, self.settings)?;
                self.ranges.resize(usize::from(self.levels.top) + 1, 0.0);
                self.patches.clear();
                self.chunks.clear();
                self.chunks.remake(maker(terrain.clone()), |_| true);
            }
        }
        self.props.set_terrain(&terrain, &self.terrain);
        self.terrain = terrain;
        Ok(())
    }

    /// The chunks to make, each with its lead in metres, the most urgent last.
    fn missing_chunks(&self) -> Vec<(f64, ChunkKey)> {
        let wanted = (0..=self.levels.top).flat_map(|level| self.levels.near(level, self.focus, LOOK_AHEAD));
        let absent = wanted.filter(|key| !self.chunks.loaded.contains_key(key));
        let mut missing: Vec<_> = absent.map(|key| (self.levels.lead(key, self.focus), key)).collect();
        missing.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        missing
    }

    /// Grows each range at a steady pace, but keeps it short of its nearest missing chunk.
    fn adjust_ranges(&mut self, missing: &[(f64, ChunkKey)], seconds: f64) {
        let mut outer = f64::INFINITY;
        self.ranges[usize::from(self.levels.top)] = outer;
        for level in (0..self.levels.top).rev() {
            let range = &mut self.ranges[usize::from(level)];
            let grown = range.max(0.0) + self.levels.full_range(level) * (seconds / GROWTH_TIME).max(0.0);
            let own = missing.iter().filter(|(_, key)| key.level == level);
            let nearest = own.map(|&(_, key)| self.levels.distances(key, self.focus)[1]).fold(grown, f64::min);
            *range = nearest.min(self.levels.nested_range(level, outer));
            outer = *range;
        }
    }

    /// The terrain that it streams.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// What to draw. Each patch's chunk is loaded, and so is that chunk's parent, if it has one.
    pub fn patches(&self) -> &[ChunkPatch] {
        &self.patches
    }

    /// The point that morph distances are measured from: the eye's x and z, and as y a share of
    /// its height above the ground.
    pub fn focus(&self) -> DVec3 {
        self.focus
    }

    /// The height at (x, z) of the patches as they are drawn. While chunks are loading it can be
    /// far above the true ground, so keep your camera over it.
    pub fn drawn_height(&self, x: f64, z: f64) -> Option<f64> {
        let grid = &self.terrain().grid;
        let Spot { id, fraction } = grid.locate(DVec2::new(x, z))?;
        let covers = |patch: &&ChunkPatch| {
            id.cell.div_euclid(I64Vec2::splat(patch.key.cells() / 2)) == patch.key.index * 2 + patch.quarter
        };
        let ChunkPatch { key, morph: [start, end], .. } = *self.patches.iter().find(covers)?;
        let quads = ((id.cell - key.first_vertex()).as_dvec2() + fraction) / key.step() as f64;
        let quad = quads.as_i64vec2().min(I64Vec2::splat(Chunk::QUADS as i64 - 1));
        let fraction = quads - quad.as_dvec2();
        let chunk = &self.chunks.loaded[&key];
        let half = Half::at(fraction);
        let morphed = |vertex: I64Vec2| {
            let distance = grid.point(key.first_vertex() + vertex * key.step(), 0.0).distance(self.focus);
            let own = chunk.height(vertex);
            let morph = ((distance - start) / (end - start)).clamp(0.0, 1.0);
            own + (chunk.coarse_height(vertex) - own) * morph as f32
        };
        Some(half.interpolate(TriangleId::new(quad, half).vertices().map(morphed), fraction)).filter(|y| !y.is_nan())
    }

    /// How far the ground is drawn, in metres.
    pub fn view_distance(&self) -> f64 {
        self.levels.view_distance
    }

    /// A loaded chunk.
    pub fn chunk(&self, key: ChunkKey) -> Option<&Chunk> {
        self.chunks.loaded.get(&key)
    }

    /// The props of a loaded tile. There are tiles only if the settings have a [`prop_reach`](StreamSettings::prop_reach).
    pub fn props(&self, key: PropTileKey) -> Option<&[Prop]> {
        self.props.get(key).map(|(props, _)| &props[..])
    }

    /// The structures whose positions are in such a tile. They are kept twice as far out as placed props.
    pub fn structures(&self, key: PropTileKey) -> Option<&[Structure]> {
        self.props.get(key).map(|(_, structures)| &structures[..])
    }

    /// How many chunks are loaded.
    pub fn loaded(&self) -> usize {
        self.chunks.loaded.len()
    }

    /// How many chunks the view still lacks.
    pub fn missing(&self) -> usize {
        self.missing
    }

    /// The most chunks that are ever loaded at once.
    pub fn capacity(&self) -> usize {
        self.levels.capacity()
    }

    /// The bytes that the loaded chunks take.
    pub fn memory(&self) -> usize {
        self.chunks.loaded.values().map(Chunk::bytes).sum()
    }
}

impl std::fmt::Debug for Streamer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Streamer")
            .field("loaded", &self.loaded())
            .field("missing", &self.missing)
            .finish_non_exhaustive()
    }
}
