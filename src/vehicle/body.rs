//! The chassis as a rigid body.

use glam::{DMat3, DQuat, DVec3};

use super::bytes::{Codec, FARTHEST};
use super::{STEP, compass};
use crate::error::Error;

/// The moment of inertia per kilogram, in square metres. It is the same about every axis, so a
/// tumble has no gyroscopic term that could gain energy.
const INERTIA: f64 = 0.9;
/// Metres and radians per second. They keep one step's motion smaller than the buggy.
const MAX_SPEED: f64 = 150.0;
const MAX_SPIN: f64 = 15.0;

/// Impulses are per kilogram, so they are in metres per second. An arm reaches from the centre of
/// mass, along the world's axes, and so is as exact far from the origin as near it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Body {
    pub position: DVec3,
    pub rotation: DQuat,
    pub velocity: DVec3,
    pub spin: DVec3,
}

impl Body {
    pub fn at_rest(position: DVec3, up: DVec3, heading: f64) -> Self {
        let ahead = compass(heading);
        let back = -DVec3::new(ahead.x, -(ahead.x * up.x + ahead.y * up.z) / up.y, ahead.y).normalize();
        let rotation = DQuat::from_mat3(&DMat3::from_cols(up.cross(back), up, back)).normalize();
        Self { position, rotation, velocity: DVec3::ZERO, spin: DVec3::ZERO }
    }

    /// Right, up and back.
    pub fn axes(&self) -> DMat3 {
        DMat3::from_quat(self.rotation)
    }

    pub fn velocity_at(&self, arm: DVec3) -> DVec3 {
        self.velocity + self.spin.cross(arm)
    }

    pub fn push(&mut self, arm: DVec3, impulse: DVec3) {
        self.velocity += impulse;
        self.spin += arm.cross(impulse) * (1.0 / INERTIA);
    }

    /// How much a unit impulse at `arm` changes the speed there, along a unit direction.
    pub fn response(arm: DVec3, direction: DVec3) -> f64 {
        1.0 + arm.cross(direction).length_squared() * (1.0 / INERTIA)
    }

    pub fn limit_speeds(&mut self) {
        self.velocity = self.velocity.clamp_length_max(MAX_SPEED);
        self.spin = self.spin.clamp_length_max(MAX_SPIN);
    }

    pub fn is_rotation(rotation: DQuat) -> bool {
        (rotation.length_squared() - 1.0).abs() < 1e-12
    }

    pub fn code(&mut self, codec: &mut Codec<'_>) -> Result<(), Error> {
        codec.up_to("the position", &mut self.position, 2.0 * FARTHEST)?;
        codec.any(&mut self.rotation)?;
        codec.up_to("the velocity", &mut self.velocity, MAX_SPEED + 1.0)?;
        codec.up_to("the spin", &mut self.spin, MAX_SPIN + 1.0)?;
        let refusal = || Error::out_of_range("the rotation", self.rotation.to_array(), "of length 1");
        codec.check(|| Self::is_rotation(self.rotation).then_some(()).ok_or_else(refusal))
    }

    pub fn advance(&mut self) {
        self.limit_speeds();
        self.position += self.velocity * STEP;
        let turn = self.spin * (STEP / 2.0);
        self.rotation = (DQuat::from_xyzw(turn.x, turn.y, turn.z, 1.0) * self.rotation).normalize();
    }
}
