//! A picking backend: pointers hit the entity of the `Ground`.

use bevy::picking::backend::ray::RayMap;
use bevy::picking::backend::{HitData, PointerHits};
use bevy::picking::{PickingPlugin, PickingSystems};
use bevy::prelude::*;

use crate::{Ground, GroundQuery};

/// A pointer's ray goes this many cells: 30 km on the usual ones.
const REACH: f32 = 30_000.0;

pub(crate) fn plugin(app: &mut App) {
    if app.is_plugin_added::<PickingPlugin>() {
        app.add_systems(PreUpdate, pick.in_set(PickingSystems::Backend));
    }
}

fn pick(
    rays: Res<RayMap>,
    cameras: Query<(&Camera, &Projection)>,
    ground: Single<(Entity, &Ground, Option<&Pickable>)>,
    query: GroundQuery,
    mut hits: MessageWriter<PointerHits>,
) {
    let (entity, ground, pickable) = *ground;
    if pickable.is_some_and(|pickable| !pickable.is_hoverable && !pickable.should_block_lower) {
        return;
    }
    for (id, &ray) in rays.iter() {
        let Ok((camera, projection)) = cameras.get(id.camera) else { continue };
        // That leaves out a 2D camera, whose rays run from z = 1000 along −Z.
        let is_flat = matches!(projection, Projection::Orthographic(view) if view.near < 0.0);
        let reach = if is_flat { 0.0 } else { projection.far().min(REACH * ground.cell_size().x as f32) };
        if let Some(hit) = query.cast_ray_with_props(ray, reach) {
            let data = HitData::new(id.camera, hit.distance, Some(hit.point), Some(*hit.normal));
            hits.write(PointerHits::new(id.pointer, vec![(entity, data)], camera.order as f32));
        }
    }
}
