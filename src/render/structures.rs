//! Draws structures. Those of a square tile are one mesh.

use std::collections::HashMap;

use glam::{DVec2, DVec3, Quat, Vec3, Vec3Swizzles};

use super::Quality;
use super::camera::Projection;
use super::context::Context;
use super::models::{Instance, Look, OwnMesh};
use super::shapes::Shape;
use crate::chunk::{Pace, TileKey, Tiles};
use crate::terrain::Terrain;

/// Metres that a mesh may stand out from its structure's bounds.
const EAVES: f64 = 2.0;

struct Tile {
    /// It counts from the origin, and is taken when it is uploaded.
    shape: Shape,
    origin: DVec3,
    bounds: [DVec3; 2],
}

pub(super) struct Structures {
    terrain: Terrain,
    /// In metres.
    reach: f64,
    tiles: Tiles<Option<Tile>>,
    meshes: HashMap<TileKey, OwnMesh>,
}

fn maker(terrain: Terrain) -> impl Fn(usize, [DVec2; 2]) -> Option<Tile> {
    move |_, corners| {
        let mut tile = None;
        for structure in terrain.structures_placed_in(corners) {
            let new = || Tile { shape: Shape::default(), origin: structure.position, bounds: structure.bounds() };
            let Tile { shape, origin, bounds } = tile.get_or_insert_with(new);
            let own = structure.shape(&terrain.sign_lines(&structure));
            shape.append(own, Quat::IDENTITY, (structure.position - *origin).as_vec3());
            *bounds = [bounds[0].min(structure.bounds()[0]), bounds[1].max(structure.bounds()[1])];
        }
        tile
    }
}

impl Structures {
    pub fn new(terrain: &Terrain, quality: Quality) -> Self {
        let reach = (20.0 * quality.prop_reach()).max(2500.0);
        Self {
            terrain: terrain.clone(),
            reach,
            tiles: Tiles::new(vec![reach], maker(terrain.clone())),
            meshes: HashMap::new(),
        }
    }

    pub fn set_terrain(&mut self, terrain: &Terrain, quality: Quality) {
        let Some(changes) = terrain.changes_from(&self.terrain) else { return *self = Self::new(terrain, quality) };
        let is_stale = |_, corners| terrain.may_change_structures(&changes, corners);
        self.tiles.remake(vec![self.reach], maker(terrain.clone()), is_stale);
        self.terrain = terrain.clone();
    }

    pub fn update(&mut self, context: &Context, eye: DVec3, pace: Pace) {
        if !self.terrain.has_structures() && self.meshes.is_empty() {
            return;
        }
        let [dropped, loaded] = self.tiles.update(eye, 0.0, pace);
        dropped.iter().for_each(|key| drop(self.meshes.remove(key)));
        for key in loaded {
            if let Some(Some(tile)) = self.tiles.scheduler.loaded.get_mut(&key) {
                let mut instance = Instance::new(tile.origin, Quat::IDENTITY, Vec3::ONE, [255; 3]);
                instance.set_look(Look::Built);
                self.meshes.insert(key, OwnMesh::new(context, &std::mem::take(&mut tile.shape), instance));
            }
        }
    }

    /// Those in one view, in a fixed order.
    pub fn cull(&self, eye: DVec3, projection: &Projection) -> Vec<OwnMesh> {
        let is_seen = |key: &TileKey| {
            self.tiles.scheduler.loaded[key].as_ref().is_some_and(|&Tile { bounds: [min, max], .. }| {
                eye.xz().clamp(min.xz(), max.xz()).distance(eye.xz()) < self.reach
                    && projection.may_see(min.midpoint(max) - eye, (max - min) / 2.0 + EAVES)
            })
        };
        let mut seen: Vec<_> = self.meshes.iter().filter(|(key, _)| is_seen(key)).collect();
        seen.sort_by_key(|(key, _)| key.index.to_array());
        seen.into_iter().map(|(_, mesh)| mesh.clone()).collect()
    }
}
