//! Trees and rocks. A far tile is one mesh of all its props, and a near one has an entity for each.

use std::sync::{Arc, LazyLock};

use bevy::camera::primitives::Aabb;
use bevy::mesh::Indices;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use everground::glam::DVec3;
use everground::{Prop, PropDetail, PropKind, PropMesh, PropTileKey, Terrain};

use super::meshes::{bounds, triangle_mesh};
use super::{Stream, advance, linear};
use crate::origin::{Anchored, from_library};
use crate::{GroundSystems, Origin};

/// Within so many of their heights, a tile's props are entities, and a prop has its finest mesh.
const ENTITIES_WITHIN: f64 = 11.0;
const FINEST_WITHIN: f64 = 8.0;
/// Small props count as this many metres high for that.
const LEAST_HEIGHT: f64 = 4.0;
/// A near tile stays so until it is this many times as far.
const HYSTERESIS: f64 = 1.3;
/// Entities that are spawned in one frame, or despawned, but for those of an edit.
const BUDGET: usize = 100;
const VARIANTS: u64 = 3;

/// Your own scenes for props, by [`Terrain::prop_name`]. Each is 1 high, with its foot at its origin.
///
/// One for a [structure's name](everground::Structure::name) is scaled to that structure's size, and shows at any distance.
#[derive(Resource, Clone, Debug)]
pub struct PropScenes {
    /// The scenes.
    pub by_name: std::collections::HashMap<String, Handle<WorldAsset>>,
    /// They show within so many of their heights, and the plug-in's coarse meshes stand in beyond. Default: 20.
    pub reach: f64,
}

impl Default for PropScenes {
    fn default() -> Self {
        Self { by_name: default(), reach: 20.0 }
    }
}

struct PropTile {
    props: Arc<[Prop]>,
    /// The box round their feet, and the greatest height.
    feet: [DVec3; 2],
    tallest: f64,
    building: Option<Task<(Mesh, Aabb)>>,
    far: Option<Entity>,
    /// Those of the first props, and whether each has its finest mesh. They are hidden until all are there.
    near: Vec<(Entity, bool)>,
    is_near: bool,
}

#[derive(Resource, Default)]
struct Props {
    tiles: HashMap<PropTileKey, PropTile>,
    meshes: HashMap<(PropKind, PropDetail, u64), Handle<Mesh>>,
    materials: HashMap<[u8; 3], Handle<StandardMaterial>>,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Props>().init_resource::<PropScenes>();
    app.add_systems(PostUpdate, show.after(advance).in_set(GroundSystems::Stream));
}

fn pose(prop: &Prop, translation: Vec3) -> Transform {
    let rotation = Quat::from_array(prop.rotation().as_quat().to_array());
    Transform { translation, rotation, scale: from_library(prop.scale()) }
}

/// All props as one mesh, which counts from the first one's foot.
fn merged(terrain: &Terrain, props: &[Prop]) -> (Mesh, Aabb) {
    static FAR: LazyLock<HashMap<PropKind, PropMesh>> =
        LazyLock::new(|| PropKind::ALL.iter().map(|&kind| (kind, kind.mesh(PropDetail::Far, 0))).collect());
    let mut positions = Vec::new();
    let mut normals = Vec::new();
    let mut colours = Vec::new();
    let mut indices = Vec::new();
    for prop in props {
        let mesh = &FAR[&prop.kind];
        let pose = pose(prop, from_library(prop.position - props[0].position));
        let tint = Vec4::from(linear(terrain.prop_tint(prop)));
        indices.extend(mesh.indices.iter().map(|index| index + positions.len() as u32));
        positions.extend(mesh.positions.iter().map(|&point| pose.transform_point(point.into()).to_array()));
        normals.extend(
            mesh.normals
                .iter()
                .map(|&normal| (pose.rotation * (Vec3::from(normal) / pose.scale).normalize()).to_array()),
        );
        colours.extend(mesh.colours.iter().map(|&colour| (Vec4::from(linear(colour)) * tint).to_array()));
    }
    let bounds = bounds(positions.iter().copied());
    (triangle_mesh(positions, normals, colours, Indices::U32(indices)), bounds)
}

impl PropTile {
    fn new(terrain: &Terrain, props: &[Prop]) -> Self {
        let terrain = terrain.clone();
        let shared = Arc::<[Prop]>::from(props);
        let feet = props.iter().map(|prop| prop.position);
        Self {
            props: shared.clone(),
            feet: [feet.clone().fold(DVec3::MAX, DVec3::min), feet.fold(DVec3::MIN, DVec3::max)],
            tallest: props.iter().map(|prop| prop.height).fold(LEAST_HEIGHT, f64::max),
            building: Some(AsyncComputeTaskPool::get().spawn(async move { merged(&terrain, &shared) })),
            far: None,
            near: Vec::new(),
            is_near: false,
        }
    }

    fn despawn(&self, commands: &mut Commands) {
        let entities = self.near.iter().map(|&(entity, _)| entity).chain(self.far);
        entities.for_each(|entity| commands.entity(entity).try_despawn());
    }

    /// Shows one of its two forms, and hides the other.
    fn show(&mut self, commands: &mut Commands, is_near: bool) {
        self.is_near = is_near;
        let forms = self.near.iter().map(|&(entity, _)| (entity, is_near)).chain(self.far.map(|far| (far, !is_near)));
        let visibility = |is_shown| if is_shown { Visibility::Inherited } else { Visibility::Hidden };
        commands.try_insert_batch(forms.map(|(entity, is_shown)| (entity, visibility(is_shown))).collect::<Vec<_>>());
    }
}

fn show(
    mut commands: Commands,
    (stream, origin, scenes): (Res<Stream>, Res<Origin>, Res<PropScenes>),
    (mut mesh_assets, mut material_assets): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    mut props: ResMut<Props>,
) {
    let Props { tiles, meshes, materials } = &mut *props;
    let changes = &stream.changes;
    if stream.is_new {
        tiles.drain().for_each(|(_, tile)| tile.despawn(&mut commands));
    }
    let Some(streamer) = &stream.streamer else { return };
    let terrain = streamer.terrain();
    let eye = stream.eye;
    let mut dropped: HashMap<_, _> = changes.dropped_props.iter().filter_map(|key| tiles.remove_entry(key)).collect();
    let mut edited = Vec::new();
    for &key in &changes.loaded_props {
        let Some(props) = streamer.props(key).filter(|props| !props.is_empty()) else { continue };
        edited.extend(dropped.contains_key(&key).then_some(key));
        tiles.insert(key, PropTile::new(terrain, props));
    }
    dropped.drain().for_each(|(_, tile)| tile.despawn(&mut commands));

    let mut material = |tint: [u8; 3]| {
        // Few enough to be drawn in batches.
        let [red, green, blue] = tint.map(|level| level | 7);
        let base_color = Color::srgb_u8(red, green, blue);
        let new = || StandardMaterial {
            base_color,
            perceptual_roughness: 1.0,
            reflectance: 0.1,
            cull_mode: None,
            ..default()
        };
        MeshMaterial3d(materials.entry([red, green, blue]).or_insert_with(|| material_assets.add(new())).clone())
    };
    let mut budget = BUDGET;
    for (key, tile) in tiles {
        // An edit must not make its trees blink.
        let is_urgent = edited.contains(key);
        let built = tile.building.as_mut().and_then(check_ready);
        if let Some((mesh, bounds)) = built.or_else(|| is_urgent.then(|| merged(terrain, &tile.props))) {
            let place = Anchored::at(tile.props[0].position, *origin);
            let mesh = Mesh3d(mesh_assets.add(mesh));
            tile.far = Some(commands.spawn((place, mesh, bounds, material([255; 3]))).id());
            tile.building = None;
            tile.show(&mut commands, tile.is_near);
        }

        let heights = eye.clamp(tile.feet[0], tile.feet[1]).distance(eye) / tile.tallest;
        let scene_of = |prop: &Prop| scenes.by_name.get(terrain.prop_name(prop));
        let has_scene = !scenes.by_name.is_empty()
            && heights < scenes.reach * HYSTERESIS
            && tile.props.iter().any(|prop| scene_of(prop).is_some());
        let reach =
            if has_scene { scenes.reach } else { ENTITIES_WITHIN } * if tile.is_near { HYSTERESIS } else { 1.0 };
        if heights >= reach || scenes.is_changed() {
            if tile.is_near {
                tile.show(&mut commands, false);
            }
            let count = if scenes.is_changed() { tile.near.len() } else { tile.near.len().min(budget) };
            tile.near.drain(tile.near.len() - count..).for_each(|(entity, _)| commands.entity(entity).try_despawn());
            budget = budget.saturating_sub(count);
            continue;
        }

        let is_finest = |prop: &Prop| prop.position.distance(eye) < FINEST_WITHIN * prop.height.max(LEAST_HEIGHT);
        let mut mesh = |prop: &Prop| {
            let detail = if is_finest(prop) { PropDetail::Near } else { PropDetail::Middle };
            let variant = (prop.variety * 300.0) as u64 % VARIANTS;
            let new = || {
                let PropMesh { positions, normals, colours, indices, .. } = prop.kind.mesh(detail, variant);
                mesh_assets.add(triangle_mesh(
                    positions,
                    normals,
                    colours.into_iter().map(linear).collect(),
                    Indices::U32(indices),
                ))
            };
            Mesh3d(meshes.entry((prop.kind, detail, variant)).or_insert_with(new).clone())
        };
        for (prop, (entity, had_finest)) in tile.props.iter().zip(&mut tile.near) {
            if is_finest(prop) != *had_finest && scene_of(prop).is_none() {
                *had_finest = !*had_finest;
                commands.entity(*entity).try_insert(mesh(prop));
            }
        }
        for prop in tile.props[tile.near.len()..].iter().take(if is_urgent { usize::MAX } else { budget }) {
            let place = (Anchored(prop.position), pose(prop, origin.to_bevy(prop.position)), Visibility::Hidden);
            let room = Aabb::from_min_max(Vec3::splat(-1.2), Vec3::splat(1.2));
            let entity = match scene_of(prop) {
                Some(scene) => commands.spawn((place, WorldAssetRoot(scene.clone()))),
                None => commands.spawn((place, mesh(prop), room, material(terrain.prop_tint(prop)))),
            };
            tile.near.push((entity.id(), is_finest(prop)));
            budget = budget.saturating_sub(1);
        }
        if !tile.is_near && tile.near.len() == tile.props.len() {
            tile.show(&mut commands, true);
        }
    }
}
