//! What the user has chosen about a view.

use super::Mount;

/// What is left open is chosen to suit the world.
#[derive(Clone, Copy)]
pub struct ViewOptions {
    /// Degrees clockwise from north, and up from level.
    pub heading: Option<f64>,
    pub pitch: Option<f64>,
    /// Metres above the ground or the water.
    pub altitude: Option<f64>,
    pub hour: f64,
    pub wireframe: bool,
    pub level_colours: bool,
    /// Highlights what queries regenerate.
    pub queries: bool,
    /// The number of buggies on autopilot.
    pub fleet: u32,
    /// The most that cruise on the roads near the user.
    pub traffic: u32,
    pub camera: Mount,
}

impl ViewOptions {
    pub const LIGHT_TRAFFIC: u32 = 6;
}
