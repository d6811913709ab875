//! Solids, props and structures.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use everground::glam::DVec3;
use everground::{Prop, Solid, SolidShape, Structure, Terrain};

use crate::errors::{Outcome, eg_status};
use crate::kinds::{eg_prop_kind, eg_structure_kind, eg_surface_kind};
use crate::pointers::{EG_NAME_SIZE, answer, list, name, text, text_out};
use crate::terrain::{eg_terrain, ground};
use crate::vectors::{eg_quaternion, eg_vec2, eg_vec3};

#[repr(C)]
pub enum eg_solid_shape {
    /// It has a `radius`.
    EG_SOLID_BALL,
    /// All within `radius` of a line along y, whose length is `size.y`.
    EG_SOLID_CAPSULE,
    /// Its whole sides are `size`.
    EG_SOLID_BOX,
    /// The convex hull of `eg_rock_corners`, multiplied by `scale`.
    EG_SOLID_ROCK,
}

/// A part of a prop or a structure that stops things. Make its shape about zero, turn it, and move it to its centre.
/// What its shape does not use is 0.
#[repr(C)]
pub struct eg_solid {
    pub shape: eg_solid_shape,
    /// What a tyre or a foot finds on it.
    pub surface: eg_surface_kind,
    pub centre: eg_vec3,
    pub quaternion: eg_quaternion,
    pub size: eg_vec3,
    pub scale: eg_vec3,
    pub radius: f64,
}

/// A tree, a bush, a boulder or a rock. To draw it, multiply its mesh by `scale`, turn it, and move it to its position.
#[repr(C)]
pub struct eg_prop {
    /// Its lasting name. An edit of the kind "remove_prop" takes it.
    pub id: [c_char; EG_NAME_SIZE],
    pub kind: eg_prop_kind,
    /// The sRGB levels to multiply its mesh's colours by.
    pub tint: [u8; 3],
    /// Its foot, on the ground.
    pub position: eg_vec3,
    pub height: f64,
    /// That of its trunk, or of a boulder's ball.
    pub radius: f64,
    /// Anticlockwise, seen from above.
    pub turn: f64,
    /// By `turn`, and a rock is tipped over too.
    pub quaternion: eg_quaternion,
    pub scale: eg_vec3,
    /// From 0 to 1, for choosing a model.
    pub variety: f64,
}

/// A block, a bridge, a building, a field or a signpost.
#[repr(C)]
pub struct eg_structure {
    /// Its lasting name. An edit of the kind "demolish" takes it.
    pub id: [c_char; EG_NAME_SIZE],
    pub kind: eg_structure_kind,
    /// The middle of a block, the first point of a bridge, and for the others the middle of their floor.
    pub position: eg_vec3,
    /// Its whole sides before it is turned. A bridge's are its length, 0 and its width.
    pub size: eg_vec3,
    /// Anticlockwise, seen from above.
    pub turn: f64,
}

impl From<Solid> for eg_solid {
    fn from(solid: Solid) -> Self {
        use eg_solid_shape::*;
        let (shape, size, scale, radius) = match solid.shape() {
            SolidShape::Ball { radius } => (EG_SOLID_BALL, DVec3::ZERO, DVec3::ZERO, radius),
            SolidShape::Capsule { radius, length } => (EG_SOLID_CAPSULE, DVec3::Y * length, DVec3::ZERO, radius),
            SolidShape::Box { size } => (EG_SOLID_BOX, size, DVec3::ZERO, 0.0),
            SolidShape::Rock { scale } => (EG_SOLID_ROCK, DVec3::ZERO, scale, 0.0),
        };
        Self {
            shape,
            surface: solid.surface().into(),
            centre: solid.centre().into(),
            quaternion: solid.rotation().into(),
            size: size.into(),
            scale: scale.into(),
            radius,
        }
    }
}

impl eg_prop {
    pub fn new(ground: &Terrain, prop: &Prop) -> Self {
        Self {
            id: name(prop.id),
            kind: prop.kind.into(),
            tint: ground.prop_tint(prop),
            position: prop.position.into(),
            height: prop.height,
            radius: prop.radius(),
            turn: prop.turn,
            quaternion: prop.rotation().into(),
            scale: prop.scale().into(),
            variety: prop.variety,
        }
    }
}

impl eg_structure {
    pub fn new(&Structure { id, kind, position, size, turn, .. }: &Structure) -> Self {
        Self { id: name(id), kind: kind.into(), position: position.into(), size: size.into(), turn }
    }
}

/// The solids of all props and structures whose bounds meet a rectangle: what a physics engine needs beside the ground.
/// Its sides are at most 100 km long.
#[unsafe(no_mangle)]
pub extern "C" fn eg_solids_in(
    terrain: Option<&eg_terrain>,
    min: eg_vec2,
    max: eg_vec2,
    out: *mut eg_solid,
    capacity: usize,
) -> i64 {
    list(out, capacity, || Ok(ground(terrain)?.solids_in(min.into(), max.into())?.into_iter().map(Into::into)))
}

/// The corners of every `EG_SOLID_ROCK`, before it is scaled.
#[unsafe(no_mangle)]
pub extern "C" fn eg_rock_corners(out: *mut eg_vec3, capacity: usize) -> i64 {
    list(out, capacity, || Ok(SolidShape::ROCK.map(Into::into)))
}

/// The props whose feet are from `min` up to, but not including, `max`. Rectangles that tile the map give each once.
#[unsafe(no_mangle)]
pub extern "C" fn eg_props_in(
    terrain: Option<&eg_terrain>,
    min: eg_vec2,
    max: eg_vec2,
    out: *mut eg_prop,
    capacity: usize,
) -> i64 {
    list(out, capacity, || {
        let ground = ground(terrain)?;
        Ok(ground.props_in(min.into(), max.into())?.map(|prop| eg_prop::new(ground, &prop)))
    })
}

/// The prop with this id, if it stands on this terrain.
#[unsafe(no_mangle)]
pub extern "C" fn eg_terrain_prop(
    terrain: Option<&eg_terrain>,
    id: *const c_char,
    out: Option<&mut MaybeUninit<eg_prop>>,
) -> eg_status {
    answer(out, || {
        let ground = ground(terrain)?;
        Ok(prop(ground, id)?.map(|prop| eg_prop::new(ground, &prop)))
    })
}

/// The `name` of its rule in the recipe, or else that of its kind.
#[unsafe(no_mangle)]
pub extern "C" fn eg_prop_name(
    terrain: Option<&eg_terrain>,
    id: *const c_char,
    out: *mut c_char,
    capacity: usize,
) -> i64 {
    text_out(out, capacity, || {
        let ground = ground(terrain)?;
        Ok(prop(ground, id)?.map(|prop| ground.prop_name(&prop)))
    })
}

/// The structures whose bounds meet a rectangle. Its sides are at most 100 km long.
#[unsafe(no_mangle)]
pub extern "C" fn eg_structures_in(
    terrain: Option<&eg_terrain>,
    min: eg_vec2,
    max: eg_vec2,
    out: *mut eg_structure,
    capacity: usize,
) -> i64 {
    list(out, capacity, || {
        Ok(ground(terrain)?.structures_in(min.into(), max.into())?.into_iter().map(|own| eg_structure::new(&own)))
    })
}

/// The structure with this id, if it stands on this terrain.
#[unsafe(no_mangle)]
pub extern "C" fn eg_terrain_structure(
    terrain: Option<&eg_terrain>,
    id: *const c_char,
    out: Option<&mut MaybeUninit<eg_structure>>,
) -> eg_status {
    answer(out, || Ok(structure(ground(terrain)?, id)?.as_ref().map(eg_structure::new)))
}

/// The kind of your own that its edit or its rule names, or else the name of its kind.
#[unsafe(no_mangle)]
pub extern "C" fn eg_structure_name(
    terrain: Option<&eg_terrain>,
    id: *const c_char,
    out: *mut c_char,
    capacity: usize,
) -> i64 {
    text_out(out, capacity, || Ok(structure(ground(terrain)?, id)?.map(|own| own.name().to_owned())))
}

/// What is solid of one structure. They may overlap.
#[unsafe(no_mangle)]
pub extern "C" fn eg_structure_solids(
    terrain: Option<&eg_terrain>,
    id: *const c_char,
    out: *mut eg_solid,
    capacity: usize,
) -> i64 {
    list(out, capacity, || {
        let solids = structure(ground(terrain)?, id)?.map_or(Vec::new(), |own| own.solids().to_vec());
        Ok(solids.into_iter().map(Into::into))
    })
}

fn prop(ground: &Terrain, id: *const c_char) -> Outcome<Option<Prop>> {
    Ok(ground.prop(text("id", id)?.parse()?))
}

pub fn structure(ground: &Terrain, id: *const c_char) -> Outcome<Option<Structure>> {
    Ok(ground.structure(text("id", id)?.parse()?))
}
