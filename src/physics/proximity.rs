//! Overlap, distance and the deepest contact of a shape that stands still.

use glam::DVec3;
use rapier3d_f64::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d_f64::parry::math::Pose;
use rapier3d_f64::parry::query::{Contact, DefaultQueryDispatcher, QueryDispatcher, ShapeIntersection};
use rapier3d_f64::parry::shape::Shape;

use super::TerrainShape;
use super::search::{is_small, least};

pub(super) fn intersection(ground: &TerrainShape, pose: &Pose, shape: &dyn Shape) -> ShapeIntersection {
    let (terrain, turned) = (ground.terrain(), Pose::from_parts(DVec3::ZERO, pose.rotation));
    let bounds = shape.compute_aabb(&turned);
    let bound = |ground: Aabb| (is_small(terrain, bounds) && ground.intersects(&bounds)).then_some(0.0);
    // A cost below every bound ends the search.
    let test = |part: &dyn Shape| {
        DefaultQueryDispatcher.intersection_test(&turned, part, shape).ok().filter(|found| found.intersecting)
    };
    let found =
        least(terrain, pose.translation, bounds, 0.0, bound, |triangle| Some((-1.0, test(triangle)?))).or_else(|| {
            ground
                .obstacles(pose.translation, bounds)
                .find_map(|obstacle| Some((obstacle.subshape, test(&obstacle.capsule)?)))
        });
    found.map_or(false.into(), |(subshape1, found)| ShapeIntersection { subshape1, ..found })
}

/// The deepest contact, or else the nearest within `reach` metres.
pub(super) fn contact(ground: &TerrainShape, pose: &Pose, shape: &dyn Shape, reach: f64) -> Option<Contact> {
    let (terrain, origin, turned) = (ground.terrain(), pose.translation, Pose::from_parts(DVec3::ZERO, pose.rotation));
    let bounds = Some(shape.compute_aabb(&turned)).filter(|&bounds| is_small(terrain, bounds))?;
    // The ground nearest to the centre limits a search that could otherwise be endless.
    let radius = bounds.half_extents().length();
    let reach = match reach > radius {
        true => {
            let nearest =
                terrain.closest_point(origin + bounds.center(), reach + radius).map(|hit| hit.distance + radius);
            reach.min(nearest.or(ground.has_props.then_some(reach))?)
        }
        false => reach,
    };
    let bound = |ground: Aabb| {
        let gap = (ground.mins - bounds.maxs).max(bounds.mins - ground.maxs).max(DVec3::ZERO).length();
        // Where the boxes overlap, a contact can have any depth.
        Some(if gap > 0.0 { gap } else { f64::MIN })
    };
    let test = |part: &dyn Shape| DefaultQueryDispatcher.contact(&turned, part, shape, reach).ok()?;
    let region = bounds.loosened(reach.max(0.0));
    let on_ground =
        least(terrain, origin, region, reach, bound, |triangle| test(triangle).map(|contact| (contact.dist, contact)));
    let on_props =
        ground.obstacles(origin, region).filter_map(|obstacle| Some((obstacle.subshape, test(&obstacle.capsule)?)));
    let (subshape1, contact) = on_props.chain(on_ground).min_by(|a, b| a.1.dist.total_cmp(&b.1.dist))?;
    Some(Contact { point1: contact.point1 + origin, subshape1, ..contact })
}
