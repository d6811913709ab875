//! Trunks and boulders as parry's capsules.

use glam::{DVec3, Vec3Swizzles};
use rapier3d_f64::parry::bounding_volume::Aabb;
use rapier3d_f64::parry::shape::Capsule;

use super::{TerrainShape, subshape};
use crate::query::Ray;
use crate::scenery::Prop;

/// Metres: nothing further from a shape or a point is looked for.
const MAX_REACH: f64 = 500.0;

#[derive(Clone, Copy)]
pub(super) struct Obstacle {
    pub subshape: u32,
    /// A boulder's has no length.
    pub capsule: Capsule,
}

impl Obstacle {
    /// It counts from `origin`.
    fn of(prop: Prop, origin: DVec3) -> Self {
        let [foot, top] = prop.axis().map(|end| end - origin);
        Self { subshape: subshape::of_prop(prop.id), capsule: Capsule::new(foot, top, prop.radius()) }
    }
}

impl TerrainShape {
    /// Those that may meet a box. They and the box count from `origin`.
    pub(super) fn obstacles(&self, origin: DVec3, bounds: Aabb) -> impl Iterator<Item = Obstacle> + use<'_> {
        let (centre, radius) = ((origin + bounds.center()).xz(), bounds.half_extents().xz().length().min(MAX_REACH));
        let props = (self.has_props && centre.is_finite()).then(|| self.terrain().solid_props_around(centre, radius));
        props.into_iter().flatten().map(move |prop| Obstacle::of(prop, origin))
    }

    /// Passes `test` those that a box may meet as it moves for up to `duration`. `test` gives the time of a hit.
    pub(super) fn sweep_obstacles(
        &self,
        origin: DVec3,
        bounds: Aabb,
        velocity: DVec3,
        duration: f64,
        mut test: impl FnMut(Obstacle) -> Option<f64>,
    ) {
        let (speed, start) = (velocity.length(), origin + bounds.center());
        let mut length = (duration * speed).min(Ray::MAX_DISTANCE);
        let ray = Ray::new(start, velocity.normalize_or(DVec3::Y), length).ok().filter(|_| self.has_props);
        if let Some(ray) = ray {
            let radius = bounds.half_extents().length().min(MAX_REACH);
            self.terrain().visit_props_along(&ray, radius, &mut length, &mut |prop, length| {
                *length = test(Obstacle::of(prop, origin)).map_or(*length, |time| length.min(time * speed));
            });
        }
    }

    /// The prop behind the `subshape` of a ray hit, projection, shape cast or contact manifold, if it is one.
    /// `near` is a point within a metre of it, in the collider's own frame.
    pub fn prop(&self, subshape: u32, near: DVec3) -> Option<Prop> {
        self.terrain().solid_props_around(near.xz(), 1.0).find(|prop| subshape::of_prop(prop.id) == subshape)
    }
}
