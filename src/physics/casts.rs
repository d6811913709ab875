//! Moving shapes: scene casts, and Rapier's continuous collision detection.

use glam::DVec3;
use rapier3d_f64::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d_f64::parry::math::Pose;
use rapier3d_f64::parry::query::{
    self, DefaultQueryDispatcher, NonlinearRigidMotion, QueryDispatcher, RayCast, ShapeCastHit, ShapeCastOptions,
    ShapeCastStatus,
};
use rapier3d_f64::parry::shape::{Shape, Triangle};

use super::advancement::Advancement;
use super::core_ball::Core;
use super::search::{is_small, least};
use crate::query::Ray;
use crate::terrain::Terrain;

/// Metres within which Rapier has contacts by default, less a margin.
const IN_CONTACT: f64 = 0.015;

/// The earliest hit of `test` among the triangles that `bounds` meets as it moves for `duration`.
/// `bounds` and what `test` takes and gives count from `origin`.
fn earliest(
    terrain: &Terrain,
    origin: DVec3,
    bounds: Aabb,
    velocity: DVec3,
    duration: f64,
    test: impl Fn(&Triangle) -> Option<ShapeCastHit>,
) -> Option<ShapeCastHit> {
    if !is_small(terrain, bounds) || !velocity.is_finite() {
        return None;
    }
    let duration = duration.min(Ray::MAX_DISTANCE / velocity.length()).min(f64::MAX);
    let swept = bounds.merged(&bounds.translated(velocity * duration));
    let path = query::Ray::new(DVec3::ZERO, velocity);
    let bound = |ground: Aabb| {
        Aabb::new(ground.mins - bounds.maxs, ground.maxs - bounds.mins).cast_local_ray(&path, duration, true)
    };
    let timed = |triangle: &Triangle| test(triangle).map(|hit| (hit.time_of_impact, hit));
    let (subshape1, hit) = least(terrain, origin, swept, duration, bound, timed)?;
    Some(ShapeCastHit { witness1: hit.witness1 + origin, subshape1, ..hit })
}

pub(super) fn linear(
    terrain: &Terrain,
    pose: &Pose,
    velocity: DVec3,
    shape: &dyn Shape,
    options: ShapeCastOptions,
) -> Option<ShapeCastHit> {
    let turned = Pose::from_parts(DVec3::ZERO, pose.rotation);
    let bounds = shape.compute_aabb(&turned).loosened(options.target_distance.max(0.0));
    earliest(terrain, pose.translation, bounds, velocity, options.max_time_of_impact, |triangle| {
        DefaultQueryDispatcher.cast_shapes(&turned, velocity, triangle, shape, options).ok()?
    })
}

/// A shape's motion through the terrain's frame, from time 0.
#[derive(Clone, Copy)]
pub(super) struct Flight {
    pub motion: NonlinearRigidMotion,
    /// In seconds.
    pub duration: f64,
    pub stop_at_penetration: bool,
}

pub(super) fn nonlinear(terrain: &Terrain, flight: Flight, shape: &dyn Shape) -> Option<ShapeCastHit> {
    let Some(composite) = shape.as_composite_shape() else { return convex(terrain, flight, shape) };
    let mut first: Option<ShapeCastHit> = None;
    for id in composite.bvh().leaves(|_| true) {
        composite.map_part_at(id, &mut |within, part, _| {
            let within = within.copied().unwrap_or(Pose::IDENTITY);
            let local_center = within.inverse_transform_point(flight.motion.local_center);
            let motion = NonlinearRigidMotion { start: flight.motion.start * within, local_center, ..flight.motion };
            let hit = convex(terrain, Flight { motion, ..flight }, part);
            if let Some(hit) = hit.filter(|hit| first.is_none_or(|first| hit.time_of_impact < first.time_of_impact)) {
                first = Some(ShapeCastHit { subshape2: id, ..hit.swapped().transform1_by(&within).swapped() });
            }
        });
    }
    first
}

fn convex(terrain: &Terrain, flight: Flight, shape: &dyn Shape) -> Option<ShapeCastHit> {
    let Flight { motion, duration, stop_at_penetration } = flight;
    let origin = motion.start.translation;
    let motion = NonlinearRigidMotion { start: Pose::from_parts(DVec3::ZERO, motion.start.rotation), ..motion };
    let sphere = shape.compute_local_bounding_sphere();
    let arm = sphere.center.distance(motion.local_center) + sphere.radius;
    let swing = arm * (motion.angvel.length() * duration).min(2.0);
    let bounds = shape.compute_aabb(&motion.start).loosened(swing);

    // A ball that turns about its own centre stays as it is.
    let arm = if shape.as_ball().is_some() { arm - sphere.radius } else { arm };
    let (head_start, max_steps) = if stop_at_penetration { (0.0, 1000) } else { (IN_CONTACT, 30) };
    let advancement = Advancement { shape: shape.as_support_map()?, motion, arm, duration, head_start, max_steps };
    if stop_at_penetration {
        return earliest(terrain, origin, bounds, motion.linvel, duration, |triangle| {
            advancement.first_touch(triangle)
        });
    }

    // An endless cast has no last pose.
    let duration = duration.min(Ray::MAX_DISTANCE / motion.linvel.length()).min(1e9);
    let Core { centre, radius } = Core::of(shape);
    let (from, to) = (motion.start * centre, motion.position_at_time(duration) * centre);
    earliest(terrain, origin, bounds, motion.linvel, duration, |triangle| {
        let normal = triangle.scaled_normal().normalize();
        let [before, after] = [from, to].map(|centre| (centre - triangle.a).dot(normal));
        // Contacts handle what only grazes a triangle. Stopping for it would jolt a sliding body.
        if before <= 0.0 || (before - after < radius && after > radius.min(before / 2.0)) {
            return None;
        }
        // Rapier stops the body at a hit but keeps its speed, so there must be a contact to take that away,
        // and none yet. What already touches is stopped by its core.
        let touch = advancement.first_touch(triangle).filter(|hit| hit.status == ShapeCastStatus::Converged);
        let by_core = Core { centre: from, radius }.sweep(triangle, to - from).map(|hit| {
            let normal2 = motion.start.rotation.inverse() * -hit.normal;
            ShapeCastHit {
                time_of_impact: hit.distance / from.distance(to) * duration,
                witness1: hit.point,
                witness2: centre + normal2 * radius,
                normal1: hit.normal,
                normal2,
                status: ShapeCastStatus::Converged,
                subshape1: 0,
                subshape2: 0,
            }
        });
        [touch, by_core].into_iter().flatten().min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact))
    })
}
