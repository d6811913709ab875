//! A small ball at the centre of each convex shape, which never enters the ground.
//!
//! A fast or thin shape can sink too far for its own contacts to tell which way is out. So casts stop
//! its core, and the core has a contact of its own, which takes away the speed that Rapier leaves.

use glam::DVec3;
use rapier3d_f64::parry::query::PointQuery;
use rapier3d_f64::parry::shape::{Shape, Triangle, TypedShape};

use crate::geometry::Sweep;
use crate::grid::{Half, TriangleId};
use crate::query::{Goal, Hit};

/// Its radius, as a share of the shape's thickness.
const SHARE: f64 = 0.25;
/// Metres under a triangle from which a core is still pushed back up, beyond its reach.
const RESCUE_DEPTH: f64 = 0.03;
/// From more metres under solid ground a core goes straight up, so that it comes out over where it was put.
const DEEP: f64 = 1.0;

#[derive(Clone, Copy)]
pub(super) struct Core {
    pub centre: DVec3,
    pub radius: f64,
}

impl Core {
    /// In the shape's own frame.
    pub fn of(shape: &dyn Shape) -> Self {
        let bounds = shape.compute_local_aabb();
        let mean = |points: &[DVec3]| points.iter().sum::<DVec3>() / points.len() as f64;
        let centre = match shape.as_typed_shape() {
            TypedShape::ConvexPolyhedron(hull) => mean(hull.points()),
            TypedShape::RoundConvexPolyhedron(hull) => mean(hull.inner_shape.points()),
            TypedShape::Triangle(triangle) => triangle.center(),
            TypedShape::RoundTriangle(triangle) => triangle.inner_shape.center(),
            _ => bounds.center(),
        };
        // Parry takes the radius of a disc or a flat cone for its thickness.
        Self { centre, radius: SHARE * shape.ccd_thickness().min(bounds.half_extents().min_element()) }
    }

    /// Metres that Rapier lets a shape move in a step without a cast, if that could take this core
    /// into the ground before the shape has a contact. Otherwise 0.
    pub fn unswept_reach(self, shape: &dyn Shape) -> f64 {
        Some(shape.ccd_thickness() / 2.0).filter(|&reach| reach > self.radius / SHARE - self.radius).unwrap_or(0.0)
    }

    /// Metres from a triangle's plane up to the core, if it is over the triangle and within `reach` of it.
    pub fn gap(self, triangle: &Triangle, normal: DVec3, reach: f64) -> Option<f64> {
        let height = (self.centre - triangle.a).dot(normal);
        let is_near = (-RESCUE_DEPTH - reach..self.radius + reach).contains(&height);
        let is_over = || triangle.distance_to_local_point(self.centre - normal * height, true) <= self.radius + 1e-3;
        (is_near && is_over()).then_some(height - self.radius)
    }

    /// The way out of solid ground and the gap along it, if the core is too deep under its triangle for [`gap`](Self::gap).
    pub fn way_out(self, triangle: &Triangle, normal: DVec3, reach: f64) -> Option<(DVec3, f64)> {
        let depth = (triangle.a - self.centre).dot(normal);
        let way = if depth < DEEP { normal } else { DVec3::Y };
        (depth > RESCUE_DEPTH + reach).then_some((way, -depth.min(DEEP) - self.radius))
    }

    /// Where it meets a triangle that its centre is above, if it goes on along `path`. A core that is
    /// close already shrinks, since Rapier ignores a hit at time 0.
    pub fn sweep(self, triangle: &Triangle, path: DVec3) -> Option<Hit> {
        let radius = self.radius.min(triangle.distance_to_local_point(self.centre, true) / 2.0);
        let vertices = triangle.vertices().map(|vertex| vertex - self.centre);
        let sweep = Sweep { direction: path.try_normalize()?, radius };
        let hit = sweep.test(TriangleId::new(Default::default(), Half::NorthWest), &vertices)?;
        (hit.distance <= path.length()).then_some(Hit { point: hit.point + self.centre, ..hit })
    }
}
