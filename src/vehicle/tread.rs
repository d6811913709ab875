//! Where a tyre meets the ground as it is lowered along its suspension.
//!
//! The tyre is two circles, one at each shoulder. A circle's plane cuts the triangles into
//! segments, and the circle rests on whichever holds it highest. That is exact at any cell size.

use std::hint::select_unpredictable;

use glam::{DMat3, DVec3, I64Vec2, Vec3Swizzles};

use super::ground::GroundSampler;
use crate::grid::{CORNERS, Cells, Half, TriangleId};
use crate::inner_loop::{each, greater, lesser};
use crate::recipe::Surface;
use crate::source::solid;

/// Metres from the middle of the tread to a shoulder.
const SHOULDER: f64 = 0.14;
/// The least cosine between the suspension and ground that it can bear on. The hull takes the rest.
pub(super) const LEAST_FACING: f64 = 0.3;

/// The space through which a tyre can move.
pub(super) struct TyreTravel {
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
    /// What the solid that it rests on is made of.
    pub on_solid: Option<Surface>,
}

impl TyreTravel {
    pub fn lower(&self, ground: &mut GroundSampler<'_>) -> Option<Tread> {
        ground.queries += 1;
        let grid = &ground.terrain.grid;
        let axle = self.axes.x_axis;
        let up = self.axes.y_axis;
        let ahead = self.axes.z_axis;
        let rim = (up * up + ahead * ahead).map(f64::sqrt) * self.radius;
        let extent = rim + up.abs() * self.reach + axle.abs() * SHOULDER;
        let (min, max) = (self.hub - extent, self.hub + extent);
        let first = grid.nearest_cell(min.xz());
        let cells = Cells { first, last: grid.nearest_cell(max.xz()) };

        // In the wheel's frame from here on.
        let to_wheel = self.axes.transpose();
        let east = to_wheel.x_axis * grid.cell_size.x;
        let south = to_wheel.z_axis * grid.cell_size.y;
        let origin = to_wheel * (grid.point(first, 0.0) - self.hub).with_y(0.0);
        let flat = |offset: I64Vec2| origin + east * offset.x as f64 + south * offset.y as f64;
        // How far a cell's ground can be from its centre at the hub's height.
        let centre = (east + south) / 2.0;
        let slack = to_wheel.y_axis.abs() * extent.y + (east.abs() + south.abs()) / 2.0;
        let under_a_shoulder = |offset| {
            let centre = (flat(offset) + centre).abs();
            ((centre.x - SHOULDER).abs() <= slack.x) & (centre.z <= self.radius + slack.z)
        };
        let mut best = Rest { lift: -self.reach, point: DVec3::ZERO, triangle: None };
        ground.each_cell(cells, under_a_shoulder, |offset, heights| {
            let corner = flat(offset);
            let vertices = each([0, 1, 2, 3], |k| {
                let flat = corner + east * CORNERS[k].x as f64 + south * CORNERS[k].y as f64;
                flat + to_wheel.y_axis * (f64::from(heights[k]) - self.hub.y)
            });
            for half in Half::BOTH {
                let [a, b, c] = half.corners();
                self.try_triangle(
                    TriangleId::new(first + offset, half),
                    [vertices[a], vertices[b], vertices[c]],
                    &mut best,
                );
            }
        });

        let lift = best.lift;
        let point = best.point;
        let triangle = best.triangle?;
        let face = grid.normal(triangle.half, solid(triangle.half, ground.corners(triangle.cell))?);
        // Towards the hub, with the face's camber: on a face this is the face's own normal.
        let camber = face.dot(axle);
        let in_plane = (1.0 - camber * camber).max(0.0).sqrt() / self.radius;
        let normal = DVec3::new(camber, (lift - point.y) * in_plane, -point.z * in_plane);
        let bears = normal.y > LEAST_FACING && face.dot(up) > 0.0;
        bears.then(|| Tread { lift, offset: self.axes * point, normal: self.axes * normal, triangle, on_solid: None })
    }

    /// Keeps the triangle if it holds either shoulder higher than `best` does.
    #[inline(always)]
    fn try_triangle(&self, id: TriangleId, [a, b, c]: [DVec3; 3], best: &mut Rest) {
        let clear = |p: f64, q: f64, r: f64, reach: f64| {
            ((p > reach) & (q > reach) & (r > reach)) | ((p < -reach) & (q < -reach) & (r < -reach))
        };
        let hole = (a.y + b.y + c.y).is_nan();
        let between = (a.x.abs() < SHOULDER) & (b.x.abs() < SHOULDER) & (c.x.abs() < SHOULDER);
        if hole | between | clear(a.x, b.x, c.x, SHOULDER) | clear(a.z, b.z, c.z, self.radius) {
            return;
        }
        // From left to right, without a branch: the order is a coin toss.
        let vertices = [a, b, c];
        let least = usize::from(b.x < a.x);
        let (left, right) = (vertices[least], vertices[1 - least]);
        let (left, middle) = select_unpredictable(c.x < left.x, (c, left), (left, c));
        let (middle, right) = select_unpredictable(right.x < middle.x, (right, middle), (middle, right));
        // Every cut runs the same way, so the circle touches each at the same place on its rim.
        let normal = (b - a).cross(c - a);
        let tangent = self.radius * normal.z / (normal.y * normal.y + normal.z * normal.z).sqrt() * -normal.y.signum();

        for side in [-SHOULDER, SHOULDER] {
            // The segment in which the shoulder's plane cuts the triangle.
            let cut = |from: DVec3, to: DVec3| from + (to - from) * ((side - from.x) / (to.x - from.x));
            let long = cut(left, right);
            let short = cut(middle, select_unpredictable(side < middle.x, left, right));
            let (rear, front) = select_unpredictable(long.z < short.z, (long, short), (short, long));
            let (from, to) = (greater(rear.z, -self.radius), lesser(front.z, self.radius));
            let ahead = lesser(greater(tangent, from), to);
            let height = rear.y + (front.y - rear.y) * (ahead - rear.z) / (front.z - rear.z);
            let lift = height + (self.radius * self.radius - ahead * ahead).sqrt();
            // Ground above the top of the travel is a wall or a ceiling, not something to roll on.
            let meets = (left.x <= side) & (side < right.x) & (from < to) & (height < self.reach + self.radius);
            if meets & (lift > best.lift) {
                *best = Rest { lift, point: DVec3::new(side, height, ahead), triangle: Some(id) };
            }
        }
    }
}

/// The highest rest so far, in the wheel's frame.
struct Rest {
    lift: f64,
    point: DVec3,
    triangle: Option<TriangleId>,
}
