//! Overlap, distance and the deepest contact of a shape that stands still.

use glam::{DVec3, Vec3Swizzles};
use rapier3d_f64::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d_f64::parry::math::Pose;
use rapier3d_f64::parry::query::{Contact, DefaultQueryDispatcher, QueryDispatcher, ShapeIntersection, Unsupported};
use rapier3d_f64::parry::shape::Shape;

use super::TerrainShape;
use super::parts::for_each_part;
use super::plane::{Plane, is_wide};
use super::search::{check_shape, least, least_gap};

pub(super) fn intersection(
    ground: &TerrainShape,
    pose: &Pose,
    shape: &dyn Shape,
) -> Result<ShapeIntersection, Unsupported> {
    let terrain = ground.terrain();
    let turned = Pose::from_parts(DVec3::ZERO, pose.rotation);
    let bounds = shape.compute_aabb(&turned);
    check_shape(terrain, pose.translation, bounds, shape)?;
    let is_wide = is_wide(terrain, bounds);
    let is_clear = |ground: Aabb| is_wide && Plane::facing(shape, &turned, ground.center()).gap_to_box(ground) > 0.0;
    let bound = |ground: Aabb| (ground.intersects(&bounds) && !is_clear(ground)).then_some(0.0);
    let test = |piece: &dyn Shape, pose: &Pose| match DefaultQueryDispatcher.intersection_test(pose, piece, shape) {
        Ok(found) => found.intersecting.then_some(found),
        Err(Unsupported) => contact_of(piece, pose, shape, 0.0)
            .map(|Contact { subshape2, .. }| ShapeIntersection { subshape2, ..true.into() }),
    };
    // A cost below every bound ends the search.
    let found = least(terrain, pose.translation, bounds, 0.0, bound, |triangle| Some((-1.0, test(triangle, &turned)?)))
        .or_else(|| {
            ground.obstacles(pose.translation, bounds).find_map(|obstacle| {
                Some((obstacle.subshape, test(obstacle.shape(), &obstacle.pose.inv_mul(&turned))?))
            })
        });
    Ok(found.map_or(false.into(), |(subshape1, found)| ShapeIntersection { subshape1, ..found }))
}

/// The deepest contact, or else the nearest within `reach` metres.
pub(super) fn contact(
    ground: &TerrainShape,
    pose: &Pose,
    shape: &dyn Shape,
    mut reach: f64,
) -> Result<Option<Contact>, Unsupported> {
    let terrain = ground.terrain();
    let origin = pose.translation;
    let turned = Pose::from_parts(DVec3::ZERO, pose.rotation);
    let bounds = shape.compute_aabb(&turned);
    check_shape(terrain, origin, bounds, shape)?;
    // The ground nearest to the centre limits a search that could otherwise be endless.
    let radius = bounds.half_extents().length();
    if reach > radius {
        match terrain.closest_point(origin + bounds.center(), reach + radius).map_err(|_| Unsupported)? {
            Some(nearest) => reach = reach.min(nearest.distance + radius),
            None if ground.has_props => {}
            None => return Ok(None),
        }
    }
    let test = |piece: &dyn Shape| contact_of(piece, &turned, shape, reach).map(|contact| (contact.dist, contact));
    let region = bounds.loosened(reach.max(0.0));
    let is_wide = is_wide(terrain, bounds);
    let bound = |ground: Aabb| {
        let by_plane = is_wide.then(|| Plane::facing(shape, &turned, ground.center()).gap_to_box(ground));
        Some(least_gap(ground, bounds).max(by_plane.unwrap_or(f64::MIN)))
    };
    let on_ground = least(terrain, origin, region, reach, bound, |triangle| test(triangle));
    let limit = on_ground.map_or(reach, |(_, contact)| contact.dist);
    let area = [region.mins.xz(), region.maxs.xz()];
    let on_solid = ground.nearest_obstacle(origin, bounds, area, limit, |obstacle| {
        let contact = contact_of(obstacle.shape(), &obstacle.pose.inv_mul(&turned), shape, reach)?;
        Some((contact.dist, obstacle.placed_contact(contact)))
    });
    let nearest = on_solid.or(on_ground);
    Ok(nearest.map(|(subshape1, contact)| Contact { point1: contact.point1 + origin, subshape1, ..contact }))
}

/// Between a triangle or a solid and any shape. Parry's own `contact` takes no voxels.
fn contact_of(piece: &dyn Shape, pose: &Pose, shape: &dyn Shape, reach: f64) -> Option<Contact> {
    if shape.as_halfspace().is_some() {
        // With the half-space second, parry 0.31 takes the pose the wrong way round.
        return DefaultQueryDispatcher.contact(&pose.inverse(), shape, piece, reach).ok()?.map(Contact::flipped);
    }
    DefaultQueryDispatcher.contact(pose, piece, shape, reach).unwrap_or_else(|Unsupported| {
        let near = piece.compute_aabb(&pose.inverse()).loosened(reach.max(0.0));
        let mut deepest: Option<Contact> = None;
        for_each_part(
            shape,
            |bounds| bounds.intersects(&near),
            |part| {
                if let Ok(Some(mut contact)) =
                    DefaultQueryDispatcher.contact(&part.placed(pose), piece, part.shape, reach)
                    && deepest.is_none_or(|deepest| contact.dist < deepest.dist)
                {
                    contact.transform_by_mut(&Pose::IDENTITY, &part.placed(&Pose::IDENTITY));
                    deepest = Some(Contact { subshape2: part.id, ..contact });
                }
            },
        );
        deepest
    })
}
