//! Overlap, distance and the deepest contact of a shape that stands still.

use glam::DVec3;
use rapier3d_f64::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d_f64::parry::math::Pose;
use rapier3d_f64::parry::query::{Contact, DefaultQueryDispatcher, QueryDispatcher, ShapeIntersection};
use rapier3d_f64::parry::shape::{Shape, Triangle};

use super::search::{is_small, least};
use crate::terrain::Terrain;

pub(super) fn intersection(terrain: &Terrain, pose: &Pose, shape: &dyn Shape) -> ShapeIntersection {
    let turned = Pose::from_parts(DVec3::ZERO, pose.rotation);
    let bounds = shape.compute_aabb(&turned);
    let bound = |ground: Aabb| (is_small(terrain, bounds) && ground.intersects(&bounds)).then_some(0.0);
    // A cost below every bound ends the search.
    let test = |triangle: &Triangle| {
        let found = DefaultQueryDispatcher.intersection_test(&turned, triangle, shape).ok()?;
        found.intersecting.then_some((-1.0, found))
    };
    let found = least(terrain, pose.translation, bounds, 0.0, bound, test);
    found.map_or(false.into(), |(subshape1, found)| ShapeIntersection { subshape1, ..found })
}

/// The deepest contact, or else the nearest within `reach` metres.
pub(super) fn contact(terrain: &Terrain, pose: &Pose, shape: &dyn Shape, reach: f64) -> Option<Contact> {
    let (origin, turned) = (pose.translation, Pose::from_parts(DVec3::ZERO, pose.rotation));
    let bounds = Some(shape.compute_aabb(&turned)).filter(|&bounds| is_small(terrain, bounds))?;
    // The ground nearest to the centre limits a search that could otherwise be endless.
    let radius = bounds.half_extents().length();
    let reach = match reach > radius {
        true => reach.min(terrain.closest_point(origin + bounds.center(), reach + radius)?.distance + radius),
        false => reach,
    };
    let bound = |ground: Aabb| {
        let gap = (ground.mins - bounds.maxs).max(bounds.mins - ground.maxs).max(DVec3::ZERO).length();
        // Where the boxes overlap, a contact can have any depth.
        Some(if gap > 0.0 { gap } else { f64::MIN })
    };
    let test = |triangle: &Triangle| {
        let contact = DefaultQueryDispatcher.contact(&turned, triangle, shape, reach).ok()??;
        Some((contact.dist, contact))
    };
    let (subshape1, contact) = least(terrain, origin, bounds.loosened(reach.max(0.0)), reach, bound, test)?;
    Some(Contact { point1: contact.point1 + origin, subshape1, ..contact })
}
