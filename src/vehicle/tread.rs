//! Where a tyre meets the ground as it is lowered along its suspension.
//!
//! The tyre is two circles, one at each shoulder. A circle's plane cuts the triangles into
//! segments, and the circle rests on whichever holds it highest. That is exact at any cell size.

use glam::{DMat3, DVec2, DVec3};

use super::ground::Ground;
use crate::grid::{CORNERS, Cells, Half, TriangleId};
use crate::source::solid;

/// Metres from the middle of the tread to a shoulder.
const SHOULDER: f64 = 0.14;
/// The least cosine between the suspension and ground that it can bear on. The hull takes the rest.
pub(super) const LEAST_FACING: f64 = 0.3;

/// The space through which a tyre can move.
pub(super) struct Sweep {
    /// The hub at the middle of its travel, in the world.
    pub hub: DVec3,
    /// The wheel's axle, its suspension's axis and its rolling direction.
    pub axes: DMat3,
    pub radius: f64,
    /// Metres that the hub can move each way.
    pub reach: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Tread {
    /// Metres up the suspension from [`Sweep::hub`] at which the tyre just touches.
    pub lift: f64,
    /// From [`Sweep::hub`] to the point of the ground.
    pub offset: DVec3,
    pub normal: DVec3,
    pub triangle: TriangleId,
}

impl Sweep {
    pub fn lower(&self, ground: &mut Ground<'_>) -> Option<Tread> {
        ground.queries += 1;
        let grid = &ground.terrain.grid;
        let (axle, up, ahead) = (self.axes.x_axis, self.axes.y_axis, self.axes.z_axis);
        let rim = (up * up + ahead * ahead).map(f64::sqrt) * self.radius;
        let extent = rim + up.abs() * self.reach + axle.abs() * SHOULDER;
        let (min, max) = (self.hub - extent, self.hub + extent);
        let first = grid.nearest_cell(DVec2::new(min.x, min.z));
        let cells = Cells { first, last: grid.nearest_cell(DVec2::new(max.x, max.z)) };

        // In the wheel's frame from here on.
        let to_wheel = self.axes.transpose();
        let (east, south) = (to_wheel.x_axis * grid.cell_size.x, to_wheel.z_axis * grid.cell_size.y);
        let origin = to_wheel * (grid.point(first, 0.0) - self.hub).with_y(0.0);
        let beside = SHOULDER + axle.y.abs() * extent.y + (east.x.abs() + south.x.abs()) / 2.0;
        let mut best: Option<(f64, DVec3, TriangleId, DVec3)> = None;
        for cell in cells.iter() {
            let from_first = (cell - first).as_dvec2();
            let corner = origin + east * from_first.x + south * from_first.y;
            if (corner.x + (east.x + south.x) / 2.0).abs() > beside {
                continue;
            }
            let heights = ground.corners(cell);
            let vertices: [DVec3; 4] = std::array::from_fn(|k| {
                let flat = corner + east * CORNERS[k].x as f64 + south * CORNERS[k].y as f64;
                flat + to_wheel.y_axis * (f64::from(heights[k]) - self.hub.y)
            });
            for half in Half::BOTH {
                let Some(heights) = solid(half, heights) else { continue };
                let triangle = half.corners().map(|k| vertices[k]);
                for side in [-SHOULDER, SHOULDER] {
                    let Some((lift, point)) = cut(&triangle, side).and_then(|ends| self.rest_on(ends)) else {
                        continue;
                    };
                    // Ground above the top of the travel is a wall or a ceiling, not something to roll on.
                    if lift > best.map_or(-self.reach, |best| best.0) && point.x < self.reach + self.radius {
                        let point = DVec3::new(side, point.x, point.y);
                        best = Some((lift, point, TriangleId::new(cell, half), grid.normal(half, heights)));
                    }
                }
            }
        }

        let (lift, point, triangle, face) = best?;
        // Towards the hub, with the face's camber: on a face this is the face's own normal.
        let camber = face.dot(axle);
        let in_plane = (1.0 - camber * camber).max(0.0).sqrt() / self.radius;
        let normal = DVec3::new(camber, (lift - point.y) * in_plane, -point.z * in_plane);
        let bears = normal.y > LEAST_FACING && face.dot(up) > 0.0;
        bears.then(|| Tread { lift, offset: self.axes * point, normal: self.axes * normal, triangle })
    }

    /// The hub's height when a circle rests on a segment, and where it touches. Points are (up, ahead).
    #[inline]
    fn rest_on(&self, [a, b]: [DVec2; 2]) -> Option<(f64, DVec2)> {
        let (rear, front) = if a.y < b.y { (a, b) } else { (b, a) };
        let (from, to, along) = (rear.y.max(-self.radius), front.y.min(self.radius), front - rear);
        if from >= to {
            return None;
        }
        let ahead = (self.radius * along.x / along.length()).max(from).min(to);
        let height = rear.x + along.x * (ahead - rear.y) / along.y;
        Some((height + (self.radius * self.radius - ahead * ahead).sqrt(), DVec2::new(height, ahead)))
    }
}

/// The (y, z) of the ends of the segment in which the plane x = `side` cuts a triangle.
#[inline]
fn cut(&[a, b, c]: &[DVec3; 3], side: f64) -> Option<[DVec2; 2]> {
    let (lone, others) = match [a.x > side, b.x > side, c.x > side] {
        [true, true, true] | [false, false, false] => return None,
        [true, false, false] | [false, true, true] => (a, [b, c]),
        [false, true, false] | [true, false, true] => (b, [a, c]),
        _ => (c, [a, b]),
    };
    Some(others.map(|other| {
        let point = lone + (other - lone) * ((side - lone.x) / (other.x - lone.x));
        DVec2::new(point.y, point.z)
    }))
}
