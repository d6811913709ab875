//! Draws trees, boulders and undergrowth, in square tiles.
//!
//! A tile's instances stay on the GPU, and are drawn with the coarsest mesh. The few that are near
//! hide themselves there, and are placed afresh each frame with a finer one. Two meshes share a band
//! of distance, in which one grows out from inside the other and the other shrinks into it, so none pops.

use std::collections::HashMap;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use super::Quality;
use super::camera::Projection;
use super::context::Context;
use super::models::{Batch, Instance, MeshId, Meshes, Placed};
use super::shapes::plants::grow;
use super::sprites::Sprite;
use super::undergrowth::Undergrowth;
use crate::chunk::{Pace, TileKey, Tiles};
use crate::recipe::{Bulk, PropKind, ScatterRule, TALLEST};
use crate::scenery::Prop;
use crate::shapes::PropDetail;
use crate::terrain::Terrain;

/// Near meshes for each kind.
const VARIANTS: usize = 3;
/// That band reaches this share of the distance to each side. `models.wgsl` has it too.
const HANDOVER: f64 = 0.12;
/// Metres within which the ground is darker at a prop's foot.
const SHADED_TO: f64 = 70.0;

pub(super) struct PropMeshes {
    /// For each kind: the near variants, then the middle and the far mesh.
    kinds: Vec<[MeshId; VARIANTS + 2]>,
    undergrowth: [MeshId; Undergrowth::ALL.len()],
}

impl PropMeshes {
    pub fn new(meshes: &mut Meshes, quality: Quality) -> Self {
        let detail = |index: usize| {
            [PropDetail::Near, PropDetail::Middle, PropDetail::Far][(index + 1).saturating_sub(VARIANTS)]
        };
        let mut kind = |&kind| {
            std::array::from_fn(|index| {
                meshes.add(grow(kind, detail(index), (index % VARIANTS) as u64, quality.samples() > 1))
            })
        };
        Self {
            kinds: PropKind::ALL.iter().map(&mut kind).collect(),
            undergrowth: Undergrowth::ALL.map(|kind| meshes.add(kind.shape())),
        }
    }
}

#[derive(Clone, Copy)]
enum Contents {
    /// Those of the rule at an index, or else the placed ones.
    Props(PropKind, Option<usize>),
    Undergrowth(Undergrowth),
}

#[derive(Clone, Copy)]
struct Layer {
    contents: Contents,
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

struct StandingProps {
    props: Vec<Standing>,
    /// The box around the feet.
    min: DVec3,
    max: DVec3,
}

pub(super) struct Props {
    terrain: Terrain,
    layers: Vec<Layer>,
    tiles: Tiles<StandingProps>,
    /// For each tile that is not empty.
    buffers: HashMap<TileKey, wgpu::Buffer>,
}

impl StandingProps {
    fn new(props: Vec<Standing>) -> Self {
        let feet = props.iter().map(|prop| prop.position);
        Self { min: feet.clone().fold(DVec3::MAX, DVec3::min), max: feet.fold(DVec3::MIN, DVec3::max), props }
    }
}

impl Layer {
    fn grow(&self, terrain: &Terrain, [min, max]: [DVec2; 2]) -> Vec<Standing> {
        let stand = |(mut instance, position, variety): (Instance, DVec3, f64)| {
            // They go one by one, so that a wood has no front where it ends.
            instance.shown =
                [self.detailed_to, self.reach * (0.65 + 0.35 * (variety * 16.0).fract())].map(|metres| metres as f32);
            Standing { instance, position, variant: (variety * 300.0) as usize % VARIANTS }
        };
        let (kind, rule) = match self.contents {
            Contents::Props(kind, rule) => (kind, rule),
            Contents::Undergrowth(kind) => return kind.grow(terrain, [min, max]).into_iter().map(stand).collect(),
        };
        let width = |prop: &Prop| {
            if matches!(prop.kind.traits().solid, Bulk::Ball | Bulk::Rock) {
                1.0
            } else {
                0.85 + 0.35 * (prop.variety * 64.0).fract() as f32
            }
        };
        let scale = |prop: &Prop| Vec3::new(width(prop), 1.0, width(prop)) * prop.scale().as_vec3();
        let props: Box<dyn Iterator<Item = Prop>> = match rule {
            Some(rule) => Box::new(terrain.props_of(rule, min, max)),
            None => Box::new(terrain.placed_props(min, max).filter(|prop| prop.kind == kind)),
        };
        let instance =
            |prop: &Prop| Instance::new(prop.position, prop.rotation().as_quat(), scale(prop), terrain.prop_tint(prop));
        props.map(|prop| stand((instance(&prop), prop.position, prop.variety))).collect()
    }
}

fn layers(terrain: &Terrain, quality: Quality) -> Vec<Layer> {
    let layer = |index, rule: &ScatterRule| {
        let reach = rule.reach(quality.prop_reach());
        let detailed_to = ((quality.model_detail() + 36.0) * rule.size.sqrt() * 0.62).min(0.25 * reach);
        Layer { contents: Contents::Props(rule.kind, index), tallest: rule.size * TALLEST, reach, detailed_to }
    };
    let placed = PropKind::ALL.iter().zip(terrain.scenery.prop_edits.tallest).map(|(&kind, tallest)| {
        let typical = layer(None, &ScatterRule { kind, ..Default::default() });
        Layer { tallest, reach: if tallest > 0.0 { typical.reach } else { 0.0 }, ..typical }
    });
    let undergrowth = Undergrowth::ALL.into_iter().filter_map(|kind| {
        let reach = kind.reach(terrain, quality)?;
        Some(Layer { contents: Contents::Undergrowth(kind), tallest: Undergrowth::TALLEST, reach, detailed_to: 0.0 })
    });
    let scattered =
        terrain.scenery.scatter.iter().enumerate().map(|(index, scatter)| layer(Some(index), &scatter.rule));
    scattered.chain(placed).chain(undergrowth).collect()
}

fn maker(terrain: &Terrain, layers: &[Layer]) -> impl Fn(usize, [DVec2; 2]) -> StandingProps + use<> {
    let terrain = terrain.clone();
    let layers = layers.to_vec();
    move |layer, corners| StandingProps::new(layers[layer].grow(&terrain, corners))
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
        let is_stale = |_, corners| terrain.is_near_any(&changes, corners);
        self.tiles.remake(layers.iter().map(|layer| layer.reach).collect(), maker(terrain, &layers), is_stale);
        self.terrain = terrain.clone();
        self.layers = layers;
    }

    pub fn update(&mut self, context: &Context, eye: DVec3, pace: Pace) {
        let clearance = self.terrain.height(eye.x, eye.z).map_or(0.0, |ground| eye.y - ground);
        let [dropped, loaded] = self.tiles.update(eye, clearance, pace);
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
    ) -> impl Iterator<Item = (&TileKey, &Layer, &StandingProps)> {
        let is_near = |(key, tile): &(&TileKey, &StandingProps)| {
            !tile.props.is_empty() && eye.clamp(tile.min, tile.max).distance(eye) < reach(&self.layers[key.layer])
        };
        let mut tiles: Vec<_> = self.tiles.scheduler.loaded.iter().filter(is_near).collect();
        tiles.sort_by_key(|(key, tile)| (tile.min.distance(eye) as u64, key.layer, key.index.to_array()));
        tiles.into_iter().map(|(key, tile)| (key, &self.layers[key.layer], tile))
    }

    /// Adds the near props to the frame, and the `shades` at their feet.
    pub fn place(&self, meshes: &PropMeshes, eye: DVec3, placed: &mut Vec<Placed>, shades: &mut Vec<Sprite>) {
        for (_, layer, tile) in self.tiles_within(eye, |layer| layer.detailed_to * (1.0 + HANDOVER)) {
            let Contents::Props(kind, _) = layer.contents else { continue };
            let meshes = meshes.kinds[kind as usize];
            let near_to = 0.25 * layer.detailed_to;
            for prop in &tile.props {
                let centre = prop.position - eye;
                let mut instance = prop.instance;
                let distance = centre.length();
                for (mesh, from, to) in
                    [(meshes[prop.variant], 0.0, near_to), (meshes[VARIANTS], near_to, layer.detailed_to)]
                {
                    if (from * (1.0 - HANDOVER)..to * (1.0 + HANDOVER)).contains(&distance) {
                        instance.shown = [from as f32, -to as f32];
                        placed.push(Placed { mesh, instance, centre, radius: 1.2 * layer.tallest });
                    }
                }
                let left = 1.0 - distance / SHADED_TO.min(near_to);
                if left > 0.0
                    && let Some((foot, normal)) = self.terrain.point_and_normal(prop.position.xz())
                {
                    let radius = instance.scale[1] * if kind.traits().is_tree { 0.14 } else { 1.7 };
                    let opacity = 0.55 * (3.0 * left as f32).min(1.0);
                    shades.push(Sprite::shade(foot, normal.as_vec3(), [Vec3::X * radius, Vec3::Z * radius], opacity));
                }
            }
        }
    }

    /// The tiles in one view whose props are well over `resolution` metres tall. Undergrowth casts no shadow.
    pub fn cull(&self, meshes: &PropMeshes, eye: DVec3, projection: &Projection, resolution: f64) -> Vec<Batch> {
        let batch = |(key, layer, tile): (&TileKey, &Layer, &StandingProps)| {
            let mesh = match layer.contents {
                Contents::Props(kind, _) => {
                    (layer.tallest > 3.0 * resolution).then(|| meshes.kinds[kind as usize][VARIANTS + 1])
                }
                Contents::Undergrowth(kind) => (resolution == 0.0).then(|| meshes.undergrowth[kind as usize]),
            }?;
            let seen = projection
                .may_see((tile.min + tile.max) / 2.0 - eye, (tile.max - tile.min) / 2.0 + 1.5 * layer.tallest);
            seen.then(|| Batch { mesh, instances: 0..tile.props.len() as u32, buffer: self.buffers.get(key).cloned() })
        };
        self.tiles_within(eye, |layer| layer.reach).filter_map(batch).collect()
    }
}
