//! Blocks, bridges, buildings, fields and signposts. Each is an entity.

use bevy::mesh::Indices;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use everground::{PropMesh, PropTileKey, Structure, StructureId, StructureKind};

use super::meshes::{bounds, triangle_mesh};
use super::{PropScenes, Stream, advance, linear};
use crate::origin::{Anchored, from_library};
use crate::{GroundSystems, Origin};

/// Entities that are spawned in one frame, but for those of an edit.
const BUDGET: usize = 8;

/// Marks the entity that shows a [structure](everground::Terrain::structure).
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct GroundStructure(pub StructureId);

/// The entities of each tile's first structures.
#[derive(Resource, Default)]
struct Shown(HashMap<PropTileKey, Vec<Entity>>);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Shown>().add_systems(PostUpdate, show.after(advance).in_set(GroundSystems::Stream));
}

fn show(
    mut commands: Commands,
    (stream, origin, scenes): (Res<Stream>, Res<Origin>, Res<PropScenes>),
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    mut material: Local<Option<Handle<StandardMaterial>>>,
    mut shown: ResMut<Shown>,
) {
    let changes = &stream.changes;
    shown.0.retain(|key, entities| {
        let is_gone = stream.is_new || changes.dropped_props.contains(key);
        entities
            .extract_if(.., |_| is_gone || scenes.is_changed())
            .for_each(|entity| commands.entity(entity).try_despawn());
        !is_gone
    });
    let Some(streamer) = &stream.streamer else { return };
    let structures_of = |key: PropTileKey| streamer.structures(key).unwrap_or_default();
    shown.0.extend(
        changes.loaded_props.iter().filter(|&&key| !structures_of(key).is_empty()).map(|&key| (key, Vec::new())),
    );

    let mut spawn = |structure: &Structure| {
        let common = (GroundStructure(structure.id), Anchored(structure.position));
        let place = Transform::from_translation(origin.to_bevy(structure.position));
        if let Some(scene) = scenes.by_name.get(structure.name()) {
            let scale = if structure.kind == StructureKind::Bridge { Vec3::ONE } else { from_library(structure.size) };
            let place = place.with_rotation(Quat::from_rotation_y(structure.turn as f32)).with_scale(scale);
            return commands.spawn((common, place, WorldAssetRoot(scene.clone()))).id();
        }
        let PropMesh { positions, normals, colours, indices, .. } = streamer.terrain().structure_mesh(structure);
        let bounds = bounds(positions.iter().copied());
        let mesh = triangle_mesh(positions, normals, colours.into_iter().map(linear).collect(), Indices::U32(indices));
        let plain = || StandardMaterial { perceptual_roughness: 1.0, reflectance: 0.1, cull_mode: None, ..default() };
        let material = MeshMaterial3d(material.get_or_insert_with(|| materials.add(plain())).clone());
        commands.spawn((common, place, Mesh3d(meshes.add(mesh)), bounds, material)).id()
    };
    let mut budget = BUDGET;
    for (key, entities) in &mut shown.0 {
        // An edit must not make its neighbours blink.
        let most = if changes.dropped_props.contains(key) { usize::MAX } else { budget };
        let before = entities.len();
        entities.extend(structures_of(*key).iter().skip(before).take(most).map(&mut spawn));
        budget = budget.saturating_sub(entities.len() - before);
    }
}
