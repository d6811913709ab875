//! What a renderer needs to draw a buggy.

use glam::{DQuat, DVec3};

use super::wrapped;

/// Where a buggy's parts are.
///
/// The chassis frame has its origin at the centre of mass, with -Z forward, +Y up and +X right.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BuggyPose {
    /// The centre of mass, in metres.
    pub position: DVec3,
    /// From the chassis frame to the world.
    pub rotation: DQuat,
    /// Front left, front right, rear left and rear right.
    pub wheels: [WheelPose; 4],
    /// The wheels' radius in metres.
    pub wheel_radius: f64,
}

/// Where one wheel is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WheelPose {
    /// The hub in the chassis frame, in metres.
    pub centre: DVec3,
    /// Radians turned to the right.
    pub steer: f64,
    /// Radians rolled forwards. It wraps round at ±π.
    pub spin: f64,
}

impl BuggyPose {
    /// The pose `share` (0 to 1) of the way to `next`, for drawing between two steps.
    pub fn lerp(&self, next: &Self, share: f64) -> Self {
        let wheel = |k: usize| {
            let (from, to) = (self.wheels[k], next.wheels[k]);
            WheelPose {
                centre: from.centre + (to.centre - from.centre) * share,
                steer: from.steer + (to.steer - from.steer) * share,
                spin: wrapped(from.spin + wrapped(to.spin - from.spin) * share),
            }
        };
        Self {
            position: self.position + (next.position - self.position) * share,
            rotation: self.rotation.lerp(next.rotation, share),
            wheels: std::array::from_fn(wheel),
            wheel_radius: self.wheel_radius,
        }
    }
}
