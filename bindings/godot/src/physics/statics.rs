//! Pieces of ground and solids, as static bodies of the physics server.

use everground::glam::{DVec2, DVec3, Vec3Swizzles};
use everground::{Solid, SolidShape, Terrain};
use godot::classes::physics_server_3d::{BodyMode, BodyParameter, BodyState};
use godot::classes::{PhysicsMaterial, PhysicsServer3D};
use godot::prelude::*;

use crate::origin::{Origin, from_library};

/// How the land meets bodies.
#[derive(Clone, Copy, PartialEq)]
pub struct Manner {
    pub layer: u32,
    friction: f32,
    bounce: f32,
}

impl Manner {
    pub fn new(layer: u32, material: Option<&Gd<PhysicsMaterial>>) -> Self {
        // The server takes a negative number for a rough or an absorbent material.
        let signed = |value: f32, is_negative: bool| if is_negative { -value } else { value };
        let friction = material.map_or(1.0, |own| signed(own.get_friction(), own.is_rough()));
        Self { layer, friction, bounce: material.map_or(0.0, |own| signed(own.get_bounce(), own.is_absorbent())) }
    }
}

/// What all static bodies of a terrain share.
#[derive(Clone, Copy)]
pub struct Setting {
    pub space: Rid,
    /// The node that a collision reports.
    pub owner: InstanceId,
    pub origin: Origin,
    pub manner: Manner,
}

/// It is freed when it is dropped.
pub struct Static {
    body: Rid,
    shape: Rid,
    centre: DVec3,
    basis: Basis,
}

impl Static {
    /// The triangles of the cells between two corners, unless there are none. They are exact on both engines, on cells
    /// of any shape, where Jolt rounds a height map's.
    pub fn ground(terrain: &Terrain, [min, max]: [DVec2; 2], setting: &Setting) -> Option<Self> {
        // Neighbouring cells touch the corners themselves.
        let inset = terrain.cell_size() / 4.0;
        let [low, high] = [(min + inset).extend(f64::NEG_INFINITY).xzy(), (max - inset).extend(f64::INFINITY).xzy()];
        let triangles: Vec<_> = terrain.triangles_in(low, high).ok()?.map(|triangle| triangle.vertices).collect();
        let centre = min.midpoint(max).extend(triangles.first()?[0].y.round()).xzy();
        // Godot's faces are clockwise.
        let faces: PackedVector3Array =
            triangles.iter().flat_map(|&[a, b, c]| [a, c, b]).map(|point| from_library(point - centre)).collect();
        let data = vdict! { "faces" => &faces, "backface_collision" => false };
        let shape = PhysicsServer3D::singleton().concave_polygon_shape_create();
        Some(Self::new((shape, data.to_variant()), centre, Basis::IDENTITY, setting))
    }

    pub fn solid(solid: &Solid, setting: &Setting) -> Self {
        let mut server = PhysicsServer3D::singleton();
        let shape = match solid.shape() {
            SolidShape::Ball { radius } => (server.sphere_shape_create(), radius.to_variant()),
            SolidShape::Capsule { radius, length } => {
                let data = vdict! { "radius" => radius, "height" => length + 2.0 * radius };
                (server.capsule_shape_create(), data.to_variant())
            }
            SolidShape::Box { size } => (server.box_shape_create(), from_library(size / 2.0).to_variant()),
            SolidShape::Rock { scale } => {
                let corners = PackedVector3Array::from(SolidShape::ROCK.map(|corner| from_library(corner * scale)));
                (server.convex_polygon_shape_create(), corners.to_variant())
            }
        };
        let [x, y, z, w] = solid.rotation().as_quat().normalize().to_array();
        Self::new(shape, solid.centre(), Basis::from_quaternion(Quaternion::new(x, y, z, w)), setting)
    }

    fn new((shape, data): (Rid, Variant), centre: DVec3, basis: Basis, setting: &Setting) -> Self {
        let mut server = PhysicsServer3D::singleton();
        let body = server.body_create();
        server.shape_set_data(shape, &data);
        server.body_set_mode(body, BodyMode::STATIC);
        server.body_add_shape(body, shape);
        server.body_attach_object_instance_id(body, setting.owner.to_i64().cast_unsigned());
        server.body_set_collision_layer(body, setting.manner.layer);
        server.body_set_collision_mask(body, 0);
        server.body_set_param(body, BodyParameter::FRICTION, &setting.manner.friction.to_variant());
        server.body_set_param(body, BodyParameter::BOUNCE, &setting.manner.bounce.to_variant());
        let own = Self { body, shape, centre, basis };
        own.place(setting.origin);
        server.body_set_space(body, setting.space);
        own
    }

    pub fn place(&self, origin: Origin) {
        let transform = Transform3D::new(self.basis, origin.to_scene(self.centre));
        PhysicsServer3D::singleton().body_set_state(self.body, BodyState::TRANSFORM, &transform.to_variant());
    }
}

impl Drop for Static {
    fn drop(&mut self) {
        [self.body, self.shape].into_iter().for_each(|rid| PhysicsServer3D::singleton().free_rid(rid));
    }
}
