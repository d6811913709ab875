//! Draws trees, boulders and grass, in square tiles.
//!
//! A tile's instances stay on the GPU, and are drawn with the coarsest mesh. The few that are near
//! hide themselves there, and are placed afresh each frame with a finer one.

use std::collections::HashMap;

use glam::{DVec2, DVec3, Quat, Vec3, Vec3Swizzles};

use super::Quality;
use super::camera::Projection;
use super::context::Context;
use super::models::{Batch, Instance, MeshId, Meshes, Placed};
use super::shapes::plants::{Detail, grow, tuft};
use crate::chunk::{TileKey, Tiles};
use crate::recipe::{PropKind, ScatterRule, Solid, Surface, TALLEST, Tint};
use crate::scenery::Prop;
use crate::terrain::Terrain;

/// Near meshes for each kind.
const VARIANTS: usize = 3;
const TUFT_SPACING: f64 = 0.42;
const TUFT_HEIGHT: f64 = 0.3;

pub(super) struct PropMeshes {
    /// For each kind: the near variants, then the middle and the far mesh.
    kinds: Vec<[MeshId; VARIANTS + 2]>,
    tuft: MeshId,
}

impl PropMeshes {
    pub fn new(meshes: &mut Meshes) -> Self {
        let detail = |index: usize| [Detail::Near, Detail::Middle, Detail::Far][(index + 1).saturating_sub(VARIANTS)];
        let mut kind =
            |&kind| std::array::from_fn(|index| meshes.add(grow(kind, detail(index), (index % VARIANTS) as u64)));
        Self { kinds: PropKind::ALL.iter().map(&mut kind).collect(), tuft: meshes.add(tuft()) }
    }
}

/// The props of one rule, the placed ones of one kind, or the grass.
#[derive(Clone, Copy)]
struct Layer {
    /// The grass has neither, and placed props have no rule.
    kind: Option<PropKind>,
    rule: Option<usize>,
    /// Metres: the greatest height, how far they are drawn, and how far with finer meshes.
    tallest: f64,
    reach: f64,
    detailed_to: f64,
}

#[derive(Clone, Copy)]
struct Standing {
    instance: Instance,
    position: DVec3,
    variant: usize,
}

struct Tile {
    props: Vec<Standing>,
    /// The box around the feet.
    min: DVec3,
    max: DVec3,
}

pub(super) struct Props {
    terrain: Terrain,
    layers: Vec<Layer>,
    tiles: Tiles<Tile>,
    /// For each tile that is not empty.
    buffers: HashMap<TileKey, wgpu::Buffer>,
}

impl Tile {
    fn new(props: Vec<Standing>) -> Self {
        let feet = props.iter().map(|prop| prop.position);
        Self { min: feet.clone().fold(DVec3::MAX, DVec3::min), max: feet.fold(DVec3::MIN, DVec3::max), props }
    }
}

impl Layer {
    fn grow(&self, terrain: &Terrain, [min, max]: [DVec2; 2]) -> Vec<Standing> {
        let stand = |position, turn: f64, scale: Vec3, tint, variety: f64| {
            let mut instance = Instance::new(position, Quat::from_rotation_y(turn as f32), scale, tint);
            // They go one by one, so that a wood has no front where it ends.
            instance.shown =
                [self.detailed_to, self.reach * (0.65 + 0.35 * (variety * 16.0).fract())].map(|metres| metres as f32);
            Standing { instance, position, variant: (variety * 300.0) as usize % VARIANTS }
        };
        let Some(kind) = self.kind else {
            let tufts = terrain.candidates(terrain.scenery.random.branch(u64::MAX), TUFT_SPACING, min, max).filter_map(
                |(place, mut random)| {
                    let (position, normal) = terrain.point_and_normal(place)?;
                    let [turn, height, variety] =
                        [(0.0, 6.3), (0.5, 1.0), (0.0, 1.0)].map(|(low, high)| random.between(low, high));
                    let mut tuft = stand(
                        position,
                        turn,
                        Vec3::new(1.0, height as f32, 1.0) * TUFT_HEIGHT as f32,
                        [255; 3],
                        variety,
                    );
                    tuft.instance.make_grass(normal.as_vec3());
                    (terrain.scenery.surface(position, normal) == Surface::Grass).then_some(tuft)
                },
            );
            return tufts.collect();
        };
        let width = |prop: &Prop| {
            if prop.kind.traits().solid == Solid::Ball {
                1.0
            } else {
                0.85 + 0.35 * (prop.variety * 64.0).fract() as f32
            }
        };
        let scale = |prop: &Prop| Vec3::new(width(prop), 1.0, width(prop)) * prop.height as f32;
        let props: Box<dyn Iterator<Item = Prop>> = match self.rule {
            Some(rule) => Box::new(terrain.props_of(rule, min, max)),
            None => Box::new(terrain.placed_props(min, max).filter(|prop| prop.kind == kind)),
        };
        props.map(|prop| stand(prop.position, prop.turn, scale(&prop), tint(terrain, &prop), prop.variety)).collect()
    }
}

fn tint(terrain: &Terrain, prop: &Prop) -> [u8; 3] {
    let (scenery, variety) = (&terrain.scenery, prop.variety as f32);
    let palette = || scenery.regions.palette(&scenery.survey(prop.position.xz()));
    let tint = match prop.kind.traits().tint {
        Tint::Rock => palette().of(Surface::Rock) * (0.95 + 0.25 * variety),
        // Bushes are as parched as the grass around them.
        Tint::Grass => {
            let palette = palette();
            palette.of(Surface::Grass).lerp(palette.dry(), 0.5 * variety) * Vec3::new(2.4, 2.05, 4.0)
        }
        Tint::Foliage => Vec3::new(185.0, 215.0, 235.0).lerp(Vec3::new(255.0, 250.0, 215.0), variety * variety),
    };
    tint.to_array().map(|level| level as u8)
}

fn layers(terrain: &Terrain, quality: Quality) -> Vec<Layer> {
    let layer = |index, rule: &ScatterRule| {
        // As far as one is a pixel or two, unless there would be too many.
        let reach = quality.prop_reach() * rule.size.min(1.4 * rule.spacing);
        let detailed_to = ((quality.model_detail() + 45.0) * rule.size.sqrt() * 0.62).min(0.25 * reach);
        Layer { kind: Some(rule.kind), rule: index, tallest: rule.size * TALLEST, reach, detailed_to }
    };
    let placed = PropKind::ALL.iter().zip(terrain.scenery.prop_edits.tallest).map(|(&kind, tallest)| {
        let typical = layer(None, &ScatterRule { kind, ..Default::default() });
        Layer { tallest, reach: if tallest > 0.0 { typical.reach } else { 0.0 }, ..typical }
    });
    let grass = |reach| Layer { kind: None, rule: None, tallest: TUFT_HEIGHT, reach, detailed_to: 0.0 };
    let scattered =
        terrain.scenery.scatter.iter().enumerate().map(|(index, scatter)| layer(Some(index), &scatter.rule));
    scattered.chain(placed).chain(quality.grass_reach().map(grass)).collect()
}

fn maker(terrain: &Terrain, layers: &[Layer]) -> impl Fn(usize, [DVec2; 2]) -> Tile + use<> {
    let (terrain, layers) = (terrain.clone(), layers.to_vec());
    move |layer, corners| Tile::new(layers[layer].grow(&terrain, corners))
}

impl Props {
    pub fn new(terrain: &Terrain, quality: Quality) -> Self {
        let layers = layers(terrain, quality);
        let tiles = Tiles::new(layers.iter().map(|layer| layer.reach).collect(), maker(terrain, &layers));
        Self { terrain: terrain.clone(), layers, tiles, buffers: HashMap::new() }
    }

    pub fn set_terrain(&mut self, terrain: &Terrain, quality: Quality) {
        let Some(changes) = terrain.changes_from(&self.terrain) else { return *self = Self::new(terrain, quality) };
        let mut layers = layers(terrain, quality);
        // An undone prop's layer stays, since its tiles are still there.
        layers.iter_mut().zip(&self.layers).for_each(|(new, old)| new.reach = new.reach.max(old.reach));
        // A prop stands on a triangle, whose vertices are up to a cell away.
        let cell = terrain.cell_size();
        let is_stale =
            |[min, max]: [DVec2; 2]| changes.iter().any(|change| change.zone.gaps([min - cell, max + cell]).is_some());
        self.tiles.remake(layers.iter().map(|layer| layer.reach).collect(), maker(terrain, &layers), is_stale);
        (self.terrain, self.layers) = (terrain.clone(), layers);
    }

    /// If it is to `wait`, no tile is missing afterwards.
    pub fn update(&mut self, context: &Context, eye: DVec3, wait: bool) {
        let clearance = self.terrain.height(eye.x, eye.z).map_or(0.0, |ground| eye.y - ground);
        let [dropped, loaded] = self.tiles.update(eye, clearance, wait);
        dropped.iter().for_each(|key| drop(self.buffers.remove(key)));
        for key in loaded {
            let instances: Vec<_> = self.tiles.scheduler.loaded[&key].props.iter().map(|prop| prop.instance).collect();
            if !instances.is_empty() {
                self.buffers.insert(key, context.filled_buffer(&instances, wgpu::BufferUsages::VERTEX));
            }
        }
    }

    /// The tiles with something in them within `reach` of the eye, in a fixed order.
    fn tiles_within(
        &self,
        eye: DVec3,
        reach: impl Fn(&Layer) -> f64,
    ) -> impl Iterator<Item = (&TileKey, &Layer, &Tile)> {
        let is_near = |(key, tile): &(&TileKey, &Tile)| {
            !tile.props.is_empty() && eye.clamp(tile.min, tile.max).distance(eye) < reach(&self.layers[key.layer])
        };
        let mut tiles: Vec<_> = self.tiles.scheduler.loaded.iter().filter(is_near).collect();
        tiles.sort_by_key(|(key, tile)| (tile.min.distance(eye) as u64, key.layer, key.index.to_array()));
        tiles.into_iter().map(|(key, tile)| (key, &self.layers[key.layer], tile))
    }

    /// Adds the near props to the frame.
    pub fn place(&self, meshes: &PropMeshes, eye: DVec3, placed: &mut Vec<Placed>) {
        for (_, layer, tile) in self.tiles_within(eye, |layer| layer.detailed_to) {
            let Some(kind) = layer.kind else { continue };
            // A little overlap, so that rounding cannot leave a prop with neither mesh.
            for prop in tile.props.iter().filter(|prop| prop.position.distance(eye) < layer.detailed_to + 0.01) {
                let (centre, mut instance) = (prop.position - eye, prop.instance);
                instance.shown[0] = 0.0;
                let mesh = meshes.kinds[kind as usize]
                    [if centre.length() < 0.25 * layer.detailed_to { prop.variant } else { VARIANTS }];
                placed.push(Placed { mesh, instance, centre, radius: 1.2 * layer.tallest });
            }
        }
    }

    /// The tiles in one view whose props are well over `resolution` metres tall. Grass casts no shadow.
    pub fn cull(&self, meshes: &PropMeshes, eye: DVec3, projection: &Projection, resolution: f64) -> Vec<Batch> {
        let batch = |(key, layer, tile): (&TileKey, &Layer, &Tile)| {
            let mesh = layer.kind.map(|kind| meshes.kinds[kind as usize][VARIANTS + 1]);
            let mesh =
                mesh.or((resolution == 0.0).then_some(meshes.tuft)).filter(|_| layer.tallest > 3.0 * resolution)?;
            let seen = projection
                .may_see((tile.min + tile.max) / 2.0 - eye, (tile.max - tile.min) / 2.0 + 1.5 * layer.tallest);
            seen.then(|| Batch { mesh, instances: 0..tile.props.len() as u32, buffer: self.buffers.get(key).cloned() })
        };
        self.tiles_within(eye, |layer| layer.reach).filter_map(batch).collect()
    }
}
