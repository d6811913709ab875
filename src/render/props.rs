//! Draws trees, boulders and grass, in square tiles.
//!
//! A tile's instances stay on the GPU, and are drawn with the coarsest mesh. The few that are near
//! hide themselves there, and are placed afresh each frame with a finer one.

use std::collections::HashMap;

use glam::{DVec2, DVec3, Quat, Vec3};

use super::Quality;
use super::camera::Projection;
use super::context::Context;
use super::models::{Batch, Instance, MeshId, Meshes, Placed};
use super::shapes::plants::{Detail, grow, tuft};
use crate::chunk::{TileKey, Tiles};
use crate::recipe::{PropKind, ScatterRule, Solid, TALLEST, Tint};
use crate::scenery::{Prop, Surface};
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

/// The props of one rule, or the grass.
#[derive(Clone, Copy)]
struct Layer {
    /// The rule's index and kind.
    rule: Option<(usize, PropKind)>,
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
        let Some((rule, _)) = self.rule else {
            let tufts = terrain.candidates(u64::MAX, TUFT_SPACING, min, max).filter_map(|(place, mut random)| {
                let (position, normal) = terrain.point_and_normal(place)?;
                let [turn, height, variety] =
                    [(0.0, 6.3), (0.5, 1.0), (0.0, 1.0)].map(|(low, high)| random.between(low, high));
                let mut tuft =
                    stand(position, turn, Vec3::new(1.0, height as f32, 1.0) * TUFT_HEIGHT as f32, [255; 3], variety);
                tuft.instance.make_grass(normal.as_vec3());
                (terrain.scenery.surface(position, normal) == Surface::Grass).then_some(tuft)
            });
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
        let props = terrain.props_of(rule, min, max);
        props.map(|prop| stand(prop.position, prop.turn, scale(&prop), tint(terrain, &prop), prop.variety)).collect()
    }
}

fn tint(terrain: &Terrain, prop: &Prop) -> [u8; 3] {
    let (rules, variety) = (terrain.surface_rules(), prop.variety as f32);
    let colour = |levels: [u8; 3]| Vec3::from(levels.map(f32::from));
    let tint = match prop.kind.traits().tint {
        Tint::Rock => colour(rules.rock_colour) * (0.95 + 0.25 * variety),
        // Bushes are as parched as the grass around them.
        Tint::Grass => {
            colour(rules.grass_colour).lerp(colour(rules.dry_colour), 0.5 * variety) * Vec3::new(2.4, 2.05, 4.0)
        }
        Tint::Foliage => Vec3::new(185.0, 215.0, 235.0).lerp(Vec3::new(255.0, 250.0, 215.0), variety * variety),
    };
    tint.to_array().map(|level| level as u8)
}

impl Props {
    pub fn new(terrain: &Terrain, quality: Quality) -> Self {
        let layer = |(index, rule): (usize, &ScatterRule)| {
            // As far as one is a pixel or two, unless there would be too many.
            let reach = quality.prop_reach() * rule.size.min(1.4 * rule.spacing);
            let detailed_to = ((quality.model_detail() + 45.0) * rule.size.sqrt() * 0.62).min(0.25 * reach);
            Layer { rule: Some((index, rule.kind)), tallest: rule.size * TALLEST, reach, detailed_to }
        };
        let grass =
            quality.grass_reach().map(|reach| Layer { rule: None, tallest: TUFT_HEIGHT, reach, detailed_to: 0.0 });
        let layers: Vec<_> = terrain.scenery.scatter.iter().enumerate().map(layer).chain(grass).collect();
        let reaches = layers.iter().map(|layer| layer.reach).collect();
        let grow = {
            let (layers, terrain) = (layers.clone(), terrain.clone());
            move |layer: usize, corners| Tile::new(layers[layer].grow(&terrain, corners))
        };
        Self { terrain: terrain.clone(), layers, tiles: Tiles::new(reaches, grow), buffers: HashMap::new() }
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
            let Some((_, kind)) = layer.rule else { continue };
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
            let mesh = layer.rule.map(|(_, kind)| meshes.kinds[kind as usize][VARIANTS + 1]);
            let mesh =
                mesh.or((resolution == 0.0).then_some(meshes.tuft)).filter(|_| layer.tallest > 3.0 * resolution)?;
            let seen = projection
                .may_see((tile.min + tile.max) / 2.0 - eye, (tile.max - tile.min) / 2.0 + 1.5 * layer.tallest);
            seen.then(|| Batch { mesh, instances: 0..tile.props.len() as u32, buffer: self.buffers.get(key).cloned() })
        };
        self.tiles_within(eye, |layer| layer.reach).filter_map(batch).collect()
    }
}
