//! Moving shapes: scene casts, and Rapier's continuous collision detection.

use glam::DVec3;
use rapier3d_f64::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d_f64::parry::math::Pose;
use rapier3d_f64::parry::query::{
    self, DefaultQueryDispatcher, NonlinearRigidMotion, QueryDispatcher, RayCast, ShapeCastHit, ShapeCastOptions,
    ShapeCastStatus, Unsupported,
};
use rapier3d_f64::parry::shape::{Ball, Shape, Triangle};

use super::TerrainShape;
use super::advancement::{Advancement, TOUCHING};
use super::core_ball::Core;
use super::parts::for_each_part;
use super::plane::{Plane, is_wide};
use super::search::{check_shape, least};
use super::solids::Obstacle;
use crate::grid;
use crate::query::Ray;

/// Metres within which Rapier has contacts by default, less a margin.
const IN_CONTACT: f64 = 0.015;

/// A shape on its way. Its points count from `origin`.
#[derive(Clone, Copy)]
struct Mover<'a> {
    shape: &'a dyn Shape,
    origin: DVec3,
    /// At time 0.
    pose: Pose,
    /// It holds the shape however that turns.
    bounds: Aabb,
    velocity: DVec3,
    /// Metres from the shape that count as a hit.
    margin: f64,
    /// No point of it goes in a direction faster than this says.
    speed_along: &'a dyn Fn(DVec3) -> f64,
}

impl Mover<'_> {
    /// The earliest time at which it could hit anything in a box, by the plane between them.
    fn soonest(&self, ground: Aabb) -> f64 {
        let plane = Plane::facing(self.shape, &self.pose, ground.center());
        let gap = plane.gap_to_box(ground) - self.margin - TOUCHING;
        if gap > 0.0 { gap / (self.speed_along)(plane.normal).max(f64::MIN_POSITIVE) } else { 0.0 }
    }
}

/// The earliest hit among the triangles and solids that a shape meets as it moves for `duration`.
/// What the tests take and give counts from its origin.
fn earliest(
    ground: &TerrainShape,
    mover: Mover<'_>,
    duration: f64,
    test_solid: impl Fn(&Obstacle) -> Option<ShapeCastHit>,
    test: impl Fn(&Triangle) -> Option<ShapeCastHit>,
) -> Option<ShapeCastHit> {
    let terrain = ground.terrain();
    let Mover { origin, bounds, velocity, .. } = mover;
    if !velocity.is_finite() {
        return None;
    }
    let duration = duration.min(Ray::MAX_DISTANCE / velocity.length()).min(f64::MAX);
    let swept = bounds.merged(&bounds.translated(velocity * duration));
    let path = query::Ray::new(DVec3::ZERO, velocity);
    let is_wide = is_wide(terrain, bounds);
    let bound = |ground: Aabb| {
        let time =
            Aabb::new(ground.mins - bounds.maxs, ground.maxs - bounds.mins).cast_local_ray(&path, duration, true)?;
        Some(if is_wide { time.max(mover.soonest(ground)) } else { time })
    };
    let timed = |triangle: &Triangle| test(triangle).map(|hit| (hit.time_of_impact, hit));
    let mut first = least(terrain, origin, swept, duration, bound, timed);
    ground.sweep_obstacles(
        origin,
        bounds,
        velocity,
        first.map_or(duration, |(_, hit)| hit.time_of_impact),
        |obstacle| {
            let is_earlier =
                |hit: &ShapeCastHit| first.is_none_or(|(_, first)| hit.time_of_impact < first.time_of_impact);
            let hit = test_solid(&obstacle).filter(is_earlier)?;
            first = Some((obstacle.subshape, hit));
            Some(hit.time_of_impact)
        },
    );
    let (subshape1, hit) = first?;
    Some(ShapeCastHit { witness1: hit.witness1 + origin, subshape1, ..hit })
}

pub(super) fn linear(
    ground: &TerrainShape,
    pose: &Pose,
    velocity: DVec3,
    shape: &dyn Shape,
    options: ShapeCastOptions,
) -> Result<Option<ShapeCastHit>, Unsupported> {
    let turned = Pose::from_parts(DVec3::ZERO, pose.rotation);
    let margin = options.target_distance.max(0.0);
    let bounds = shape.compute_aabb(&turned).loosened(margin);
    check_shape(ground.terrain(), pose.translation, bounds, shape)?;
    let test = |part: &dyn Shape| DefaultQueryDispatcher.cast_shapes(&turned, velocity, part, shape, options).ok()?;
    let test_solid = |obstacle: &Obstacle| cast_at(obstacle, &turned, velocity, shape, options);
    let speed_along = &|direction| velocity.dot(direction);
    let mover = Mover { shape, origin: pose.translation, pose: turned, bounds, velocity, margin, speed_along };
    Ok(earliest(ground, mover, options.max_time_of_impact, test_solid, |triangle| test(triangle)))
}

fn cast_at(
    obstacle: &Obstacle,
    pose: &Pose,
    velocity: DVec3,
    shape: &dyn Shape,
    options: ShapeCastOptions,
) -> Option<ShapeCastHit> {
    let (pose, velocity) = (obstacle.pose.inv_mul(pose), obstacle.pose.rotation.inverse() * velocity);
    let hit = DefaultQueryDispatcher.cast_shapes(&pose, velocity, obstacle.shape(), shape, options);
    Some(obstacle.placed_hit(hit.ok()??))
}

/// The metres that a shape falls onto a triangle, from `raised` metres above its pose in the terrain's frame.
pub(super) fn fall_onto(triangle: &grid::Triangle, raised: f64, pose: &Pose, shape: &dyn Shape) -> Option<f64> {
    let triangle = Triangle::from(triangle.vertices.map(|vertex| vertex - pose.translation - DVec3::Y * raised));
    let turned = Pose::from_parts(DVec3::ZERO, pose.rotation);
    let hit = DefaultQueryDispatcher.cast_shapes(&turned, DVec3::NEG_Y, &triangle, shape, ShapeCastOptions::default());
    Some(hit.ok()??.time_of_impact)
}

/// A shape's motion through the terrain's frame, from time 0.
#[derive(Clone, Copy)]
pub(super) struct Flight {
    pub motion: NonlinearRigidMotion,
    /// In seconds.
    pub duration: f64,
    pub stop_at_penetration: bool,
}

pub(super) fn nonlinear(
    ground: &TerrainShape,
    flight: Flight,
    shape: &dyn Shape,
) -> Result<Option<ShapeCastHit>, Unsupported> {
    check_shape(ground.terrain(), DVec3::ZERO, shape.compute_aabb(&flight.motion.start), shape)?;
    if shape.as_support_map().is_some() {
        return Ok(convex(ground, flight, shape));
    }
    let mut first: Result<Option<ShapeCastHit>, _> = Ok(None);
    for_each_part(
        shape,
        |_| true,
        |part| {
            let Ok(earlier) = first else { return };
            if part.shape.as_support_map().is_none() {
                first = Err(Unsupported);
                return;
            }
            let within = part.placed(&Pose::IDENTITY);
            let local_center = within.inverse_transform_point(flight.motion.local_center);
            let motion = NonlinearRigidMotion { start: flight.motion.start * within, local_center, ..flight.motion };
            let hit = convex(ground, Flight { motion, ..flight }, part.shape);
            if let Some(hit) =
                hit.filter(|hit| earlier.is_none_or(|earlier| hit.time_of_impact < earlier.time_of_impact))
            {
                first = Ok(Some(ShapeCastHit { subshape2: part.id, ..hit.swapped().transform1_by(&within).swapped() }));
            }
        },
    );
    first
}

fn convex(ground: &TerrainShape, flight: Flight, shape: &dyn Shape) -> Option<ShapeCastHit> {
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
    let speed_along = &|direction: DVec3| advancement.closing_speed(-direction);
    let mover = Mover { shape, origin, pose: motion.start, bounds, velocity: motion.linvel, margin: 0.0, speed_along };
    if stop_at_penetration {
        let test_solid = |solid: &Obstacle| advancement.first_touch_of_solid(solid);
        return earliest(ground, mover, duration, test_solid, |triangle| advancement.first_touch(triangle));
    }

    // An endless cast has no last pose.
    let duration = duration.min(Ray::MAX_DISTANCE / motion.linvel.length()).min(1e9);
    let Core { centre, radius } = Core::of(shape);
    let (from, to) = (motion.start * centre, motion.position_at_time(duration) * centre);
    // A solid has an inside, so a shape that has sunk into one is pushed out again. Only its core must not pass.
    let test_solid = |solid: &Obstacle| {
        let is_clean = |hit: &ShapeCastHit| hit.status == ShapeCastStatus::Converged && hit.time_of_impact > 0.0;
        advancement.first_touch_of_solid(solid).filter(is_clean).or_else(|| {
            let options = ShapeCastOptions::with_max_time_of_impact(duration);
            let start = Pose::from_translation(from);
            let velocity = (to - from) / duration;
            cast_at(solid, &start, velocity, &Ball::new(radius), options).filter(is_clean)
        })
    };
    earliest(ground, mover, duration, test_solid, |triangle| {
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
