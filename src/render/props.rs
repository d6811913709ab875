//! Streams and draws trees, boulders and grass, in square tiles.
//!
//! A tile's instances stay on the GPU, and are drawn with the coarsest mesh. The few that are near
//! hide themselves there, and are placed afresh each frame with a finer one.

use std::collections::{HashMap, HashSet};
use std::sync::mpsc::{Receiver, Sender, channel};

use glam::{DVec2, DVec3, I64Vec2, Quat, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::Quality;
use super::camera::Projection;
use super::context::Context;
use super::models::{Batch, Instance, MeshId, Meshes, Placed};
use super::shapes::plants::{Detail, grow, tuft};
use crate::grid::cells_between;
use crate::recipe::{PropKind, ScatterRule};
use crate::scenery::{Prop, Surface};
use crate::terrain::Terrain;

/// Near meshes for each kind.
const VARIANTS: usize = 3;
/// A layer reaches this many of its tiles from the eye.
const TILES: f64 = 6.0;
/// Few jobs at a time, so that none is stale by the time it runs.
const MAX_JOBS: usize = 24;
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

type TileKey = (usize, I64Vec2);

#[derive(Clone, Copy)]
struct Standing {
    instance: Instance,
    position: DVec3,
    variant: usize,
}

struct Tile {
    props: Vec<Standing>,
    buffer: Option<wgpu::Buffer>,
    /// The box around the feet.
    min: DVec3,
    max: DVec3,
}

pub(super) struct Props {
    terrain: Terrain,
    layers: Vec<Layer>,
    tiles: HashMap<TileKey, Tile>,
    started: HashSet<TileKey>,
    sender: Sender<(TileKey, Vec<Standing>)>,
    finished: Receiver<(TileKey, Vec<Standing>)>,
}

impl Layer {
    fn corner(&self, index: I64Vec2) -> DVec2 {
        index.as_dvec2() * (self.reach / TILES)
    }

    fn distance(&self, index: I64Vec2, eye: DVec2) -> f64 {
        eye.clamp(self.corner(index), self.corner(index + 1)).distance(eye)
    }

    fn grow(&self, terrain: &Terrain, index: I64Vec2) -> Vec<Standing> {
        let (min, max) = (self.corner(index), self.corner(index + 1));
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
                (terrain.surface_at(position, normal) == Surface::Grass).then_some(tuft)
            });
            return tufts.collect();
        };
        let width = |prop: &Prop| {
            if prop.kind == PropKind::Boulder { 1.0 } else { 0.85 + 0.35 * (prop.variety * 64.0).fract() as f32 }
        };
        let scale = |prop: &Prop| Vec3::new(width(prop), 1.0, width(prop)) * prop.height as f32;
        let props = terrain.props_of(rule, min, max);
        props.map(|prop| stand(prop.position, prop.turn, scale(&prop), tint(terrain, &prop), prop.variety)).collect()
    }
}

fn tint(terrain: &Terrain, prop: &Prop) -> [u8; 3] {
    let (rules, variety) = (terrain.surface_rules(), prop.variety as f32);
    let colour = |levels: [u8; 3]| Vec3::from(levels.map(f32::from));
    let tint = match prop.kind {
        PropKind::Boulder => colour(rules.rock_colour) * (0.95 + 0.25 * variety),
        // Bushes are as parched as the grass around them.
        PropKind::Shrub => {
            colour(rules.grass_colour).lerp(colour(rules.dry_colour), 0.5 * variety) * Vec3::new(2.4, 2.05, 4.0)
        }
        _ => Vec3::new(185.0, 215.0, 235.0).lerp(Vec3::new(255.0, 250.0, 215.0), variety * variety),
    };
    tint.to_array().map(|level| level as u8)
}

impl Props {
    pub fn new(terrain: &Terrain, quality: Quality) -> Self {
        let layer = |(index, rule): (usize, &ScatterRule)| {
            // As far as one is a pixel or two, unless there would be too many.
            let reach = quality.prop_reach() * rule.size.min(1.4 * rule.spacing);
            let detailed_to = ((quality.model_detail() + 45.0) * rule.size.sqrt() * 0.62).min(0.25 * reach);
            Layer { rule: Some((index, rule.kind)), tallest: rule.size * ScatterRule::TALLEST, reach, detailed_to }
        };
        let grass =
            quality.grass_reach().map(|reach| Layer { rule: None, tallest: TUFT_HEIGHT, reach, detailed_to: 0.0 });
        let layers = terrain.scenery.scatter.iter().enumerate().map(layer).chain(grass).collect();
        let (sender, finished) = channel();
        Self { terrain: terrain.clone(), layers, tiles: HashMap::new(), started: HashSet::new(), sender, finished }
    }

    /// Takes in finished tiles, drops far ones, and returns the missing ones, the most urgent first.
    fn missing(&mut self, context: &Context, eye: DVec3) -> Vec<TileKey> {
        while let Ok((key, props)) = self.finished.try_recv() {
            self.started.remove(&key);
            self.insert(context, key, props);
        }
        let (across, clearance) = (eye.xz(), self.terrain.height(eye.x, eye.z).map_or(0.0, |ground| eye.y - ground));
        let share = |&(layer, index): &TileKey| self.layers[layer].distance(index, across) / self.layers[layer].reach;
        self.tiles.retain(|key, _| share(key) < 1.2);
        // No slope beside the eye can bring small things into reach from far below.
        let layers = self.layers.iter().enumerate().filter(|(_, layer)| clearance < 2.0 * layer.reach);
        let near = layers.flat_map(|(number, layer)| {
            let (middle, reach) = (
                (across * TILES / layer.reach).floor().clamp(DVec2::splat(-1e18), DVec2::splat(1e18)).as_i64vec2(),
                TILES as i64 + 1,
            );
            cells_between(middle - reach, middle + reach).map(move |index| (number, index))
        });
        let mut missing: Vec<_> = near.filter(|key| share(key) < 1.05 && !self.tiles.contains_key(key)).collect();
        missing.sort_by(|a, b| share(a).total_cmp(&share(b)));
        missing
    }

    fn insert(&mut self, context: &Context, key: TileKey, props: Vec<Standing>) {
        let instances: Vec<_> = props.iter().map(|prop| prop.instance).collect();
        let buffer = (!props.is_empty()).then(|| context.filled_buffer(&instances, wgpu::BufferUsages::VERTEX));
        let (min, max) = props
            .iter()
            .fold((DVec3::MAX, DVec3::MIN), |(min, max), prop| (min.min(prop.position), max.max(prop.position)));
        self.tiles.insert(key, Tile { props, buffer, min, max });
    }

    pub fn update(&mut self, context: &Context, eye: DVec3) {
        for key in self.missing(context, eye) {
            if self.started.len() < MAX_JOBS && self.started.insert(key) {
                let (layer, terrain, sender) = (self.layers[key.0], self.terrain.clone(), self.sender.clone());
                // Sending fails only when the renderer has moved on to another terrain.
                rayon::spawn_fifo(move || drop(sender.send((key, layer.grow(&terrain, key.1)))));
            }
        }
    }

    pub fn finish(&mut self, context: &Context, eye: DVec3) {
        let (missing, layers, terrain) = (self.missing(context, eye), &self.layers, &self.terrain);
        let grown: Vec<_> = missing.into_par_iter().map(|key| (key, layers[key.0].grow(terrain, key.1))).collect();
        grown.into_iter().for_each(|(key, props)| self.insert(context, key, props));
    }

    /// The tiles with something in them within `reach` of the eye, in a fixed order.
    fn tiles_within(&self, eye: DVec3, reach: impl Fn(&Layer) -> f64) -> impl Iterator<Item = (&Layer, &Tile)> {
        let is_near = |(key, tile): &(&TileKey, &Tile)| {
            !tile.props.is_empty() && eye.clamp(tile.min, tile.max).distance(eye) < reach(&self.layers[key.0])
        };
        let mut tiles: Vec<_> = self.tiles.iter().filter(is_near).collect();
        tiles.sort_by_key(|((layer, index), tile)| (tile.min.distance(eye) as u64, *layer, index.x, index.y));
        tiles.into_iter().map(|(key, tile)| (&self.layers[key.0], tile))
    }

    /// Adds the near props to the frame.
    pub fn place(&self, meshes: &PropMeshes, eye: DVec3, placed: &mut Vec<Placed>) {
        for (layer, tile) in self.tiles_within(eye, |layer| layer.detailed_to) {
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
        let batch = |(layer, tile): (&Layer, &Tile)| {
            let mesh = layer.rule.map(|(_, kind)| meshes.kinds[kind as usize][VARIANTS + 1]);
            let mesh =
                mesh.or((resolution == 0.0).then_some(meshes.tuft)).filter(|_| layer.tallest > 3.0 * resolution)?;
            let seen = projection
                .may_see((tile.min + tile.max) / 2.0 - eye, (tile.max - tile.min) / 2.0 + 1.5 * layer.tallest);
            seen.then(|| Batch { mesh, instances: 0..tile.props.len() as u32, buffer: tile.buffer.clone() })
        };
        self.tiles_within(eye, |layer| layer.reach).filter_map(batch).collect()
    }
}
