//! Places, points and turns.

use bytemuck::{Pod, Zeroable};
use everground::glam::{DQuat, DVec2, DVec3};

use crate::errors::Outcome;

/// A place or a direction on the map.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct eg_vec2 {
    pub x: f64,
    pub z: f64,
}

/// A point or a direction in space.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct eg_vec3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

/// A turn from a thing's own axes to the world's. Its length is 1.
#[repr(C)]
pub struct eg_quaternion {
    pub x: f64,
    pub y: f64,
    pub z: f64,
    pub w: f64,
}

impl From<eg_vec2> for DVec2 {
    fn from(eg_vec2 { x, z }: eg_vec2) -> Self {
        Self::new(x, z)
    }
}

impl From<DVec2> for eg_vec2 {
    fn from(DVec2 { x, y: z }: DVec2) -> Self {
        Self { x, z }
    }
}

impl From<eg_vec3> for DVec3 {
    fn from(eg_vec3 { x, y, z }: eg_vec3) -> Self {
        Self::new(x, y, z)
    }
}

impl From<DVec3> for eg_vec3 {
    fn from(DVec3 { x, y, z }: DVec3) -> Self {
        Self { x, y, z }
    }
}

impl From<DQuat> for eg_quaternion {
    fn from(DQuat { x, y, z, w }: DQuat) -> Self {
        Self { x, y, z, w }
    }
}

impl eg_vec3 {
    /// For the calls in which the library would take any other point for one with no answer.
    pub fn finite(self, name: &str) -> Outcome<DVec3> {
        let point = DVec3::from(self);
        if point.is_finite() { Ok(point) } else { Err(format!("`{name}` is {point}, but must be finite").into()) }
    }
}
