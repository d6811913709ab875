//! When a moving, turning shape first touches a triangle or a solid.
//!
//! It is conservative advancement (Mirtich, "Impulse-based Dynamic Simulation of Rigid Body Systems",
//! 1996). Parry's own nonlinear cast can report a touch well short of the triangle.

use glam::DVec3;
use rapier3d_f64::parry::query::details::closest_points_support_map_support_map;
use rapier3d_f64::parry::query::{ClosestPoints, NonlinearRigidMotion, ShapeCastHit, ShapeCastStatus};
use rapier3d_f64::parry::shape::{SupportMap, Triangle};

use super::solids::Obstacle;

/// Metres that count as touching. Rapier makes contacts from a hundred times as far.
pub(super) const TOUCHING: f64 = 2e-4;

pub(super) struct Advancement<'a> {
    pub shape: &'a dyn SupportMap,
    pub motion: NonlinearRigidMotion,
    /// Metres from the centre of the turn to the shape's furthest point, or more.
    pub arm: f64,
    /// In seconds.
    pub duration: f64,
    /// Metres. A shape that starts closer than this touches from the start.
    pub head_start: f64,
    /// A shape that spins close to a triangle takes many.
    pub max_steps: usize,
}

impl Advancement<'_> {
    /// If the steps run out, the hit is as far as they came, and its status says so.
    pub fn first_touch(&self, triangle: &Triangle) -> Option<ShapeCastHit> {
        self.advance(triangle, triangle.a, triangle.scaled_normal().normalize())
    }

    pub fn first_touch_of_solid(&self, solid: &Obstacle) -> Option<ShapeCastHit> {
        let to_own = solid.pose.rotation.inverse();
        let start = solid.pose.inv_mul(&self.motion.start);
        let motion = NonlinearRigidMotion {
            start,
            linvel: to_own * self.motion.linvel,
            angvel: to_own * self.motion.angvel,
            ..self.motion
        };
        let shape = solid.shape().as_support_map()?;
        let hit = Self { motion, ..*self }.advance(shape, shape.local_support_point(DVec3::Y), DVec3::Y)?;
        Some(solid.placed_hit(hit))
    }

    /// The obstacle lies under the plane through `top` whose normal is `face`.
    fn advance(&self, obstacle: &(impl SupportMap + ?Sized), top: DVec3, face: DVec3) -> Option<ShapeCastHit> {
        let mut time = 0.0;
        for step in 1.. {
            let pose = self.motion.position_at_time(time);
            // The plane's gap is cheap and exact, and serves while the shape is wholly above it.
            let lowest = self.shape.support_point_toward(&pose, -face);
            let mut gap = (lowest - top).dot(face);
            let mut normal = face;
            let mut points = [lowest - face * gap, lowest];
            let touching = if step == 1 { self.head_start.max(TOUCHING) } else { TOUCHING };
            if gap <= touching
                && let ClosestPoints::WithinMargin(on_ground, on_shape) =
                    closest_points_support_map_support_map(&pose, obstacle, self.shape, f64::MAX)
            {
                points = [on_ground, pose * on_shape];
                gap = points[0].distance(points[1]);
                normal = (points[1] - points[0]).normalize_or(face);
            }
            if gap <= touching || step == self.max_steps {
                let status = match (gap <= touching, step) {
                    (true, 1) => ShapeCastStatus::PenetratingOrWithinTargetDist,
                    (true, _) => ShapeCastStatus::Converged,
                    (false, _) => ShapeCastStatus::OutOfIterations,
                };
                let witness2 = pose.inverse_transform_point(points[1]);
                let normal2 = pose.rotation.inverse() * -normal;
                let [witness1, normal1] = [points[0], normal];
                return Some(ShapeCastHit {
                    time_of_impact: time,
                    witness1,
                    witness2,
                    normal1,
                    normal2,
                    status,
                    subshape1: 0,
                    subshape2: 0,
                });
            }
            let closing = self.closing_speed(normal);
            time += (gap - TOUCHING / 2.0) / closing;
            if closing <= 0.0 || time > self.duration {
                break;
            }
        }
        None
    }

    /// No point of the shape moves against `normal` faster than this.
    pub fn closing_speed(&self, normal: DVec3) -> f64 {
        self.motion.angvel.cross(normal).length() * self.arm - self.motion.linvel.dot(normal)
    }
}
