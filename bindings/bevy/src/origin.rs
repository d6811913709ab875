//! Where Bevy's `f32` space lies in the terrain's `f64` one.

use bevy::prelude::*;
use everground::glam::{DVec2, DVec3};

use crate::GroundSystems;

/// The origin moves in steps of this many metres, which `f32` takes off a nearby position exactly.
const STEP: f32 = 1024.0;

/// The terrain's x and z at Bevy's (0, 0, 0), in metres. Heights are never shifted.
///
/// Setting it keeps every `Transform` as it is, and so takes everything to another place of the terrain.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub struct Origin {
    /// Eastwards.
    pub x: f64,
    /// Southwards.
    pub z: f64,
}

impl Origin {
    /// A point of Bevy's as one of the terrain's.
    pub fn to_terrain(self, point: Vec3) -> DVec3 {
        to_library(point) + DVec3::new(self.x, 0.0, self.z)
    }

    /// A point of the terrain's as one of Bevy's.
    pub fn to_bevy(self, point: DVec3) -> Vec3 {
        from_library(point - DVec3::new(self.x, 0.0, self.z))
    }

    /// The terrain's (x, z) under a point of Bevy's, as edits take it.
    pub fn place(self, point: Vec3) -> DVec2 {
        DVec2::new(self.x + f64::from(point.x), self.z + f64::from(point.z))
    }
}

/// Bevy has a glam of its own.
pub(crate) fn to_library(vector: Vec3) -> DVec3 {
    vector.as_dvec3().to_array().into()
}

pub(crate) fn from_library(vector: DVec3) -> Vec3 {
    vector.as_vec3().to_array().into()
}

/// Keeps the [`Origin`] within about a kilometre of this entity, by moving every entity that has no parent.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(Transform)]
pub struct FloatingOrigin;

/// A message that the origin has followed its entity. Subtract this from any position that you keep yourself.
#[derive(Message, Clone, Copy, Debug)]
pub struct OriginShifted(pub Vec3);

/// One of the plug-in's own entities, which stays at this point of the terrain.
#[derive(Component)]
pub(crate) struct Anchored(pub DVec3);

#[cfg(any(feature = "avian", feature = "render"))]
impl Anchored {
    pub fn at(point: DVec3, origin: Origin) -> (Self, Transform) {
        (Self(point), Transform::from_translation(origin.to_bevy(point)))
    }
}

pub(crate) fn plugin(app: &mut App) {
    let systems = (follow, place_anchored.run_if(resource_changed::<Origin>)).chain();
    app.init_resource::<Origin>().add_message::<OriginShifted>();
    app.add_systems(PostUpdate, systems.in_set(GroundSystems::Shift));
}

pub(crate) fn follow(
    leader: Single<Entity, With<FloatingOrigin>>,
    mut transforms: ParamSet<(TransformHelper, Query<&mut Transform, (Without<ChildOf>, Without<Anchored>)>)>,
    mut origin: ResMut<Origin>,
    mut shifted: MessageWriter<OriginShifted>,
) {
    let Ok(position) = transforms.p0().compute_global_transform(*leader) else { return };
    let position = position.translation().with_y(0.0);
    if !position.is_finite() || position.abs().max_element() < STEP {
        return;
    }
    let shift = (position / STEP).round() * STEP;
    transforms.p1().iter_mut().for_each(|mut transform| transform.translation -= shift);
    (origin.x, origin.z) = origin.place(shift).into();
    shifted.write(OriginShifted(shift));
}

fn place_anchored(origin: Res<Origin>, mut anchored: Query<(&Anchored, &mut Transform)>) {
    for (Anchored(point), mut transform) in &mut anchored {
        transform.translation = origin.to_bevy(*point);
    }
}
