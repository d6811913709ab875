//! The props around a streamer's eye.

use std::cmp::Ordering;
use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::scheduler::Pace;
use super::tiles::{TileKey, Tiles};
use crate::recipe::ScatterRule;
use crate::scenery::{Prop, Structure};
use crate::terrain::Terrain;

/// The name of a square of one scatter rule's props, of those that edits have placed, or of structures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PropTileKey(TileKey);

pub(super) struct PropTiles {
    tiles: Tiles<(Vec<Prop>, Vec<Structure>)>,
    /// [`StreamSettings::prop_reach`](super::StreamSettings::prop_reach).
    heights: f64,
    /// Of an earlier terrain.
    dropped: Vec<TileKey>,
}

/// One for each rule, one for placed props, and one for structures.
fn reaches(terrain: &Terrain, heights: f64) -> Vec<f64> {
    let scattered = terrain.scenery.scatter.iter().map(|scatter| scatter.rule.reach(heights));
    scattered.chain([1.0, 2.0].map(|times| times * ScatterRule::default().reach(heights))).collect()
}

fn maker(terrain: Terrain) -> impl Fn(usize, [DVec2; 2]) -> (Vec<Prop>, Vec<Structure>) {
    move |layer, [min, max]| match layer.cmp(&terrain.scenery.scatter.len()) {
        Ordering::Less => (terrain.props_of(layer, min, max).collect(), Vec::new()),
        Ordering::Equal => (terrain.placed_props(min, max).collect(), Vec::new()),
        Ordering::Greater => (Vec::new(), terrain.structures_placed_in([min, max]).map(Arc::unwrap_or_clone).collect()),
    }
}

impl PropTiles {
    pub fn new(terrain: &Terrain, heights: f64) -> Self {
        Self { tiles: Tiles::new(reaches(terrain, heights), maker(terrain.clone())), heights, dropped: Vec::new() }
    }

    pub fn set_terrain(&mut self, terrain: &Terrain, old: &Terrain) {
        if let Some(changes) = terrain.changes_from(old) {
            let is_stale = |layer, corners| match layer > terrain.scenery.scatter.len() {
                true => terrain.may_change_structures(&changes, corners),
                false => terrain.is_near_any(&changes, corners),
            };
            return self.tiles.remake(reaches(terrain, self.heights), maker(terrain.clone()), is_stale);
        }
        self.dropped.extend(self.tiles.scheduler.loaded.keys());
        self.tiles = Self::new(terrain, self.heights).tiles;
    }

    /// Returns the keys that were dropped, and those that were loaded.
    pub fn update(&mut self, eye: DVec3, clearance: f64, pace: Pace) -> [Vec<PropTileKey>; 2] {
        let [mut dropped, loaded] = self.tiles.update(eye, clearance, pace);
        dropped.append(&mut self.dropped);
        [dropped, loaded].map(|keys| keys.into_iter().map(PropTileKey).collect())
    }

    pub fn get(&self, key: PropTileKey) -> Option<&(Vec<Prop>, Vec<Structure>)> {
        self.tiles.scheduler.loaded.get(&key.0)
    }
}
