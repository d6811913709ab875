//! Which way a triangle may push, given its neighbours. This is what prevents ghost bumps.
//!
//! Alone, a triangle pushes sideways from its edges and vertices. As part of the ground it may
//! lean a push only as far as the ground beyond falls away.

use glam::{DVec3, I64Vec2};
use rapier3d_f64::parry::query::details::NormalConstraints;

use crate::grid::TriangleId;

/// A push within this many radians of square to an edge comes from that edge, not from its end.
const SQUARE: f64 = 1e-3;

/// A triangle's upward unit normal, and the vertices around it. Missing ones are NaN.
pub(super) struct Surroundings {
    normal: DVec3,
    points: [DVec3; 12],
}

impl Surroundings {
    pub fn new(id: TriangleId, normal: DVec3, point: impl Fn(I64Vec2) -> DVec3) -> Self {
        Self { normal, points: id.neighbourhood().map(point) }
    }
}

impl NormalConstraints for Surroundings {
    fn project_local_normal_mut(&self, push: &mut DVec3) -> bool {
        let upright = push.dot(self.normal);
        let lean = *push - self.normal * upright;
        // The ground is one-sided: what rises from below passes through.
        if upright < -SQUARE {
            return false;
        }
        let mut order = [0, 1, 2];
        order.sort_by(|&a, &b| self.points[b].dot(lean).total_cmp(&self.points[a].dot(lean)));
        let [foremost, second, hindmost] = order;
        let edge = self.points[foremost] - self.points[second];
        let from_edge = edge.dot(lean).powi(2) <= SQUARE * SQUARE * edge.length_squared() * lean.length_squared();
        let beyond: &[usize] = if from_edge { &[3 + hindmost] } else { &TriangleId::RINGS[foremost] };

        let mut share = 1.0_f64;
        for offset in beyond.iter().map(|&index| self.points[index] - self.points[foremost]) {
            let ahead = offset.dot(lean);
            if ahead > 0.0 {
                share = share.min(upright.max(0.0) * (-offset.dot(self.normal)).max(0.0) / ahead);
            }
        }
        // Parry treats any changed normal as a corrected one, so rounding must not change it.
        if (1.0 - share) * lean.length() > 1e-9 {
            *push = (self.normal * upright.max(0.0) + lean * share).normalize_or(self.normal);
        }
        true
    }
}
