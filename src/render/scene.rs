//! What a frame shows besides the terrain.

use super::{Camera, Sprite};
use crate::grid::Triangle;
use crate::vehicle::BuggyPose;

/// Everything that can change from one frame to the next.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scene {
    /// The point of view.
    pub camera: Camera,
    /// The time of day in hours. The sun rises at 6 and sets at 18. Default: 15.5.
    pub hour: f64,
    /// The clock that moves clouds and waves, in seconds.
    pub seconds: f64,
    /// Draws the mesh's edges.
    pub wireframe: bool,
    /// Tints each level of detail.
    pub level_colours: bool,
    /// Triangles to highlight.
    pub marks: Vec<Mark>,
    /// Buggies to draw. At night the first one's headlights are on.
    pub buggies: Vec<PaintedBuggy>,
    pub(crate) sprites: Vec<Sprite>,
}

impl Scene {
    /// The plain terrain on an afternoon.
    pub fn new(camera: Camera) -> Self {
        Self {
            camera,
            hour: 15.5,
            seconds: 0.0,
            wireframe: false,
            level_colours: false,
            marks: Vec::new(),
            buggies: Vec::new(),
            sprites: Vec::new(),
        }
    }
}

/// A highlighted triangle.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Mark {
    /// Which triangle.
    pub triangle: Triangle,
    /// Its sRGB colour, and the opacity of its face. The outline is always opaque.
    pub colour: [u8; 4],
}

impl Mark {
    /// Highlights `triangle` in `colour`.
    pub fn new(triangle: Triangle, colour: [u8; 4]) -> Self {
        Self { triangle, colour }
    }
}

/// A buggy as it is drawn.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PaintedBuggy {
    /// Where it and its wheels are.
    pub pose: BuggyPose,
    /// The sRGB colour of its body.
    pub colour: [u8; 3],
    /// A ghost is pale, and can be seen through.
    pub(crate) is_ghost: bool,
}

impl PaintedBuggy {
    /// A buggy in `pose`, painted in `colour`.
    pub fn new(pose: BuggyPose, colour: [u8; 3]) -> Self {
        Self { pose, colour, is_ghost: false }
    }
}
