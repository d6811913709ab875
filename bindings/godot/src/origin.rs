//! Where the scene's `f32` space lies in the terrain's `f64` one.

use everground::glam::{DVec2, DVec3};
use godot::classes::physics_server_3d::BodyMode;
use godot::classes::{AnimatableBody3D, Joint3D, PhysicsBody3D, PhysicsServer3D, Viewport};
use godot::prelude::*;

use crate::node::EvergroundTerrain;

/// The origin moves in steps of this many metres, which `f32` takes off a nearby position exactly.
const STEP: f32 = 1024.0;

/// The terrain's x and z at the scene's (0, 0, 0). Heights are never shifted.
#[derive(Clone, Copy, PartialEq)]
pub struct Origin(pub DVec2);

impl Origin {
    pub fn place(self, place: Vector2) -> DVec2 {
        self.0 + DVec2::new(place.x.into(), place.y.into())
    }

    pub fn to_terrain(self, point: Vector3) -> DVec3 {
        to_library(point) + DVec3::new(self.0.x, 0.0, self.0.y)
    }

    pub fn to_scene(self, point: DVec3) -> Vector3 {
        from_library(point - DVec3::new(self.0.x, 0.0, self.0.y))
    }
}

pub fn to_library(vector: Vector3) -> DVec3 {
    DVec3::new(vector.x.into(), vector.y.into(), vector.z.into())
}

pub fn from_library(vector: DVec3) -> Vector3 {
    Vector3::from_array(vector.as_vec3().to_array())
}

/// How far the origin should move to stay near a point of the scene, if at all.
pub fn shift_towards(point: Vector3) -> Option<Vector3> {
    let shift = Vector3::new((point.x / STEP).round(), 0.0, (point.z / STEP).round()) * STEP;
    (point.is_finite() && point.x.abs().max(point.z.abs()) > STEP).then_some(shift)
}

/// Takes a shift off everything in a viewport's world. Returns the terrains there, which stay where they are.
///
/// So does a plain group at the origin, such as a scene's root. If it moved, its children's own positions would
/// stay large, and as coarse as ever.
pub fn shift_scene(viewport: &Gd<Viewport>, shift: Vector3) -> Vec<Gd<EvergroundTerrain>> {
    let (mut all, mut moving) = (Vec::new(), Vec::new());
    let mut open = vec![(viewport.clone().upcast::<Node>(), false)];
    while let Some((parent, carries)) = open.pop() {
        for child in parent.get_children().iter_shared() {
            if child.clone().try_cast::<Viewport>().is_ok_and(|own| own.find_world_3d() != viewport.find_world_3d()) {
                continue;
            }
            let Ok(node) = child.clone().try_cast::<Node3D>() else {
                open.push((child, false));
                continue;
            };
            let is_carried = carries && !node.is_set_as_top_level();
            let is_group = node.get_class() == "Node3D" || node.is_class("EvergroundTerrain");
            let stays = !is_carried && is_group && node.get_transform() == Transform3D::IDENTITY;
            moving.extend((!is_carried && !stays).then(|| node.clone()));
            open.push((child, !stays));
            all.push(node);
        }
    }
    // These take their places from the engine, and would spring back.
    let mut synced: Vec<_> =
        of_class::<AnimatableBody3D>(&all).filter(|body| body.is_sync_to_physics_enabled()).collect();
    synced.iter_mut().for_each(|body| body.set_sync_to_physics(false));
    for mut node in moving {
        let position = node.get_position();
        node.set_position(position - shift);
    }
    of_class(&all).for_each(teleport);
    synced.iter_mut().for_each(|body| body.set_sync_to_physics(true));
    // A joint to the world has a fixed anchor, which only making it again moves.
    for mut joint in
        of_class::<Joint3D>(&all).filter(|joint| joint.get_node_a().is_empty() || joint.get_node_b().is_empty())
    {
        let excludes = joint.get_exclude_nodes_from_collision();
        [!excludes, excludes].into_iter().for_each(|excludes| joint.set_exclude_nodes_from_collision(excludes));
    }
    viewport.clone().reset_physics_interpolation();
    of_class(&all).collect()
}

fn of_class<T: Inherits<Node3D>>(nodes: &[Gd<Node3D>]) -> impl Iterator<Item = Gd<T>> {
    nodes.iter().filter_map(|node| node.clone().try_cast().ok())
}

/// Takes a node's new place to the engine now. A kinematic body would otherwise sweep there, and fling what it touches.
pub fn teleport(mut body: Gd<PhysicsBody3D>) {
    let mut server = PhysicsServer3D::singleton();
    let is_kinematic = server.body_get_mode(body.get_rid()) == BodyMode::KINEMATIC;
    if is_kinematic {
        server.body_set_mode(body.get_rid(), BodyMode::STATIC);
    }
    body.force_update_transform();
    if is_kinematic {
        server.body_set_mode(body.get_rid(), BodyMode::KINEMATIC);
    }
}
