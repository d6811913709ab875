//! Distances between points, segments, boxes and triangles. The methods are the usual ones, as in
//! Ericson, "Real-Time Collision Detection" (2005), chapter 5.

use glam::DVec3;

/// The distances between which a ray from the origin is inside a box.
pub(crate) fn slab(min: DVec3, max: DVec3, direction: DVec3, length: f64) -> Option<[f64; 2]> {
    let mut enters = 0.0_f64;
    let mut leaves = length;
    for axis in 0..3 {
        if direction[axis] != 0.0 {
            let (a, b) = (min[axis] / direction[axis], max[axis] / direction[axis]);
            enters = enters.max(a.min(b));
            leaves = leaves.min(a.max(b));
        } else if min[axis] > 0.0 || max[axis] < 0.0 {
            return None;
        }
    }
    (enters <= leaves).then_some([enters, leaves])
}

/// A point of a triangle, and the face, edge or vertex that it lies inside.
#[derive(Clone, Copy)]
pub(crate) struct Feature {
    pub point: DVec3,
    /// A bit for each of the triangle's vertices that the feature has.
    pub vertices: u8,
}

impl Feature {
    pub const FACE: u8 = 0b111;

    /// The point `share` of the way along the edge from vertex `edge` to the next.
    pub fn on_edge(triangle: &[DVec3; 3], edge: usize, share: f64) -> Self {
        let next = (edge + 1) % 3;
        let vertices = u8::from(share < 1.0) << edge | u8::from(share > 0.0) << next;
        Self { point: triangle[edge] * (1.0 - share) + triangle[next] * share, vertices }
    }
}

/// The share of the way from `start` to `start + along` that is nearest to the origin.
pub(crate) fn nearest_share(start: DVec3, along: DVec3) -> f64 {
    let length_squared = along.length_squared();
    if length_squared > 0.0 { (-start.dot(along) / length_squared).clamp(0.0, 1.0) } else { 0.0 }
}

/// The triangle's normal, not scaled to unit length.
pub(crate) fn area_normal([a, b, c]: &[DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

/// Whether `point` is outside each edge, seen along `normal`.
pub(crate) fn outside_edges(triangle: &[DVec3; 3], normal: DVec3, point: DVec3) -> [bool; 3] {
    [0, 1, 2].map(|edge| (triangle[(edge + 1) % 3] - triangle[edge]).cross(point - triangle[edge]).dot(normal) < 0.0)
}

/// The point of a triangle that is nearest to the origin.
pub(crate) fn nearest_to_origin(triangle: &[DVec3; 3]) -> Feature {
    let normal = area_normal(triangle);
    let outside = outside_edges(triangle, normal, DVec3::ZERO);
    let on_edge = |edge: usize| {
        Feature::on_edge(triangle, edge, nearest_share(triangle[edge], triangle[(edge + 1) % 3] - triangle[edge]))
    };
    let edges = (0..3).filter(|&edge| outside[edge]).map(on_edge);
    edges.min_by(|a, b| a.point.length_squared().total_cmp(&b.point.length_squared())).unwrap_or_else(|| Feature {
        point: normal * (triangle[0].dot(normal) / normal.length_squared()),
        vertices: Feature::FACE,
    })
}

/// The shares along two segments at which they are nearest: the one from the origin to `axis`, and
/// the one from `start` to `start + along`.
pub(crate) fn nearest_shares(axis: DVec3, start: DVec3, along: DVec3) -> [f64; 2] {
    let both = axis.cross(along);
    let unclamped = start.cross(along).dot(both) / both.length_squared();
    // Parallel segments are as near in the middle as anywhere.
    let on_axis = if unclamped.is_finite() { unclamped.clamp(0.0, 1.0) } else { 0.5 };
    let on_other = nearest_share(start - axis * on_axis, along);
    [nearest_share(-(start + along * on_other), axis), on_other]
}

/// A sphere that starts at the origin.
pub(crate) struct Sweep {
    /// It has unit length.
    pub direction: DVec3,
    pub radius: f64,
}

impl Sweep {
    /// How far the sphere goes before it touches a point. With the part along an edge taken out of
    /// `direction` and `point`, it does the same for the edge's line.
    pub fn reach(&self, direction: DVec3, point: DVec3) -> Option<f64> {
        let speed = direction.length_squared();
        let closing = direction.dot(point);
        // From the nearest approach, which does not cancel on a long sweep as the usual formula does.
        let nearest = closing / speed;
        let room = self.radius * self.radius - (point - direction * nearest).length_squared();
        (closing > 0.0 && room >= 0.0).then(|| nearest - (room / speed).sqrt()).filter(|distance| *distance >= 0.0)
    }

    /// The distance and the point of the first touch, for a sphere that starts clear.
    pub fn touch(&self, triangle: &[DVec3; 3], normal: DVec3) -> Option<(f64, DVec3)> {
        let facing = normal * -triangle[0].dot(normal).signum();
        let distance = (triangle[0].dot(facing) + self.radius) / self.direction.dot(facing);
        let point = self.direction * distance - facing * self.radius;
        if self.direction.dot(facing) < 0.0 && distance >= 0.0 && outside_edges(triangle, normal, point) == [false; 3] {
            return Some((distance, point));
        }
        let edges = (0..3).filter_map(|edge| {
            let start = triangle[edge];
            let along = triangle[(edge + 1) % 3] - triangle[edge];
            let distance = self.reach(self.direction.reject_from(along), start.reject_from(along))?;
            let share = (self.direction * distance - start).dot(along) / along.length_squared();
            (0.0..=1.0).contains(&share).then_some((distance, start + along * share))
        });
        let vertices = triangle.iter().filter_map(|&vertex| Some((self.reach(self.direction, vertex)?, vertex)));
        edges.chain(vertices).min_by(|a, b| a.0.total_cmp(&b.0))
    }
}
