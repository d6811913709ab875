//! A buggy that finds its ground by regenerating it. See docs/vehicle.md.
//!
//! Every number here is the same on every platform: `f64` arithmetic, `libm` for the rest, and no
//! fused multiply-add. glam's trigonometry calls the platform's, so it is not used.

mod autopilot;
mod body;
mod buggy;
mod bytes;
mod collision;
mod confinement;
mod controls;
mod cruise;
mod detour;
mod dodge;
mod fleet;
mod ground;
mod handling;
mod hull;
mod lookout;
mod manoeuvre;
mod nearby;
mod neighbours;
mod obstacles;
mod pose;
mod pursuit;
mod scout;
mod settings;
mod solver;
mod start;
mod state;
mod traffic;
mod tread;
mod wheel;

pub use self::autopilot::Autopilot;
pub use self::buggy::Buggy;
pub use self::controls::Controls;
pub use self::cruise::Cruise;
pub(crate) use self::cruise::RoadWalk;
pub use self::fleet::Fleet;
pub use self::pose::{BuggyPose, WheelPose};
pub use self::settings::BuggySettings;
pub use self::wheel::TyreContact;

/// Seconds.
const STEP: f64 = 1.0 / 120.0;
/// Metres per second squared.
const GRAVITY: f64 = 9.81;

/// The same angle, from -π to π.
fn wrapped(angle: f64) -> f64 {
    if angle.abs() <= std::f64::consts::PI { angle } else { libm::remainder(angle, std::f64::consts::TAU) }
}

/// The unit (x, z) of a heading in radians clockwise from north.
pub(crate) fn compass(heading: f64) -> glam::DVec2 {
    let (sine, cosine) = libm::sincos(heading);
    glam::DVec2::new(sine, -cosine)
}

/// The reverse of [`compass`], for a direction of any length.
pub(crate) fn bearing(direction: glam::DVec2) -> f64 {
    libm::atan2(direction.x, -direction.y)
}
