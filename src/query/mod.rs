//! Questions about the ground, as methods of [`Terrain`](crate::Terrain).

mod bake;
mod batch;
mod closest;
mod cluster;
mod contact;
mod course;
mod craters;
mod fill;
mod graded;
mod height;
mod impact;
mod lift;
mod patch;
mod posed;
mod props;
mod ray;
mod ray_batch;
mod region;
mod relief;
mod roads;
mod route;
mod search;
mod solids;
mod structures;
mod surface;
mod sweep;

use glam::DVec3;

pub use self::contact::Contact;
pub use self::course::CourseTile;
pub use self::craters::Crater;
pub use self::impact::Impact;
pub use self::patch::HeightPatch;
pub use self::posed::PosedTerrain;
pub use self::ray::Ray;
pub(crate) use self::roads::LANE_OFFSET;
pub use self::roads::{Direction, Road, RoadPoint, RoadStart};
pub(crate) use self::route::Legs;
pub use self::route::RouteSettings;
#[cfg(feature = "rapier")]
pub(crate) use self::search::{Goal, Search};
use crate::grid::TriangleId;

/// A point of the ground that a query found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Metres along the ray, or from the point that was asked about. It is never negative.
    pub distance: f64,
    /// The point, on the ground.
    pub point: DVec3,
    /// The triangle's upward unit normal, from whichever side it was met. For a sweep it points
    /// from `point` to the sphere's centre.
    pub normal: DVec3,
    /// The triangle.
    pub triangle: TriangleId,
}
