//! The one polyhedron that every rock is made from, stretched and turned in a way of its own.
//!
//! Rays, physics engines and pictures all read this table, so they agree.

use glam::{DVec3, dvec3};

use crate::geometry::{Sweep, area_normal, nearest_to_origin};

/// All within the unit ball, and all on their convex hull.
#[rustfmt::skip]
pub const CORNERS: [DVec3; 20] = [
    dvec3(0.25, 0.79, -0.13), dvec3(-0.13, 0.88, 0.04), dvec3(-0.14, 0.64, -0.55), dvec3(0.35, 0.56, 0.72),
    dvec3(-0.73, 0.6, 0.24), dvec3(0.71, 0.46, -0.36), dvec3(-0.17, 0.44, 0.65), dvec3(-0.25, -0.17, -0.75),
    dvec3(0.8, 0.39, 0.23), dvec3(-0.84, -0.05, 0.16), dvec3(0.1, -0.01, -0.81), dvec3(0.08, 0.14, 0.97),
    dvec3(-0.85, -0.14, -0.42), dvec3(0.69, -0.25, -0.51), dvec3(-0.78, -0.2, 0.54), dvec3(-0.24, -0.53, -0.78),
    dvec3(0.74, -0.47, 0.39), dvec3(-0.68, -0.52, -0.09), dvec3(0.48, -0.65, -0.29), dvec3(0.16, -0.83, 0.12),
];
/// Anticlockwise from outside.
#[rustfmt::skip]
pub const FACES: [[u32; 3]; 36] = [
    [19, 11, 14], [16, 11, 19], [3, 16, 8], [11, 16, 3], [0, 3, 8], [1, 3, 0], [17, 14, 12], [19, 14, 17], [12, 15, 17],
    [17, 15, 19], [12, 14, 9], [4, 14, 11], [4, 3, 1], [4, 9, 14], [12, 9, 4], [5, 0, 8], [7, 15, 12], [10, 15, 7],
    [13, 15, 10], [10, 5, 13], [8, 16, 13], [13, 5, 8], [1, 0, 2], [2, 5, 10], [0, 5, 2], [12, 4, 2], [2, 4, 1],
    [2, 7, 12], [10, 7, 2], [11, 3, 6], [6, 4, 11], [3, 4, 6], [19, 15, 18], [15, 13, 18], [18, 16, 19], [18, 13, 16],
];

/// The polyhedron about the origin, stretched by this along each axis.
#[derive(Clone, Copy)]
pub struct Rock(pub DVec3);

impl Rock {
    pub fn corners(self) -> [DVec3; 20] {
        CORNERS.map(|corner| corner * self.0)
    }

    /// They count from a point.
    pub fn faces(self, origin: DVec3) -> impl Iterator<Item = [DVec3; 3]> {
        let corners = self.corners().map(|corner| corner - origin);
        FACES.iter().map(move |face| face.map(|index| corners[index as usize]))
    }

    /// The way out from a point, and the metres to the surface, which are negative inside. Within `on_surface` metres
    /// of it, the way is a face's normal.
    pub fn way_out(self, point: DVec3, on_surface: f64) -> (DVec3, f64) {
        let planes = self.faces(point).map(|face| {
            let normal = area_normal(&face).normalize();
            (normal, -normal.dot(face[0]))
        });
        let furthest = planes.max_by(|a, b| a.1.total_cmp(&b.1)).expect("it has faces");
        if furthest.1 <= on_surface {
            return furthest;
        }
        let ways = self.faces(point).map(|face| -nearest_to_origin(&face).point);
        ways.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
            .expect("it has faces")
            .normalize_and_length()
    }

    /// As `Solid::sweep`.
    pub fn sweep(self, start: DVec3, direction: DVec3, radius: f64) -> Option<f64> {
        let reach = self.0.max_element() + radius;
        if start.reject_from_normalized(direction).length_squared() > reach * reach {
            return None;
        }
        if radius > 0.0 {
            if self.way_out(start, 0.0).1 <= radius * (1.0 + 1e-9) {
                return Some(0.0);
            }
            let sweep = Sweep { direction, radius };
            let touches = self.faces(start).filter_map(|face| sweep.touch(&face, area_normal(&face).normalize()));
            return touches.map(|(distance, _)| distance).reduce(f64::min);
        }
        // From the nearest approach, so that the faces stay exact far from the start.
        let nearest = -start.dot(direction);
        let (mut enters, mut leaves) = (-nearest, f64::INFINITY);
        for face in self.faces(start + direction * nearest) {
            let normal = area_normal(&face);
            let (gap, rate) = (normal.dot(face[0]), normal.dot(direction));
            match rate {
                0.0 if gap < 0.0 => return None,
                0.0 => {}
                ..0.0 => enters = enters.max(gap / rate),
                _ => leaves = leaves.min(gap / rate),
            }
        }
        (enters <= leaves).then_some(nearest + enters)
    }
}
