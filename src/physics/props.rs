//! Trunks and boulders as parry's capsules.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rapier3d_f64::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d_f64::parry::shape::Capsule;

use super::search::least_gap;
use super::{TerrainShape, subshape};
use crate::query::Ray;
use crate::scenery::Prop;

/// Metres along the side of a square whose props are all tested in a search for the nearest.
const PLOT: f64 = 64.0;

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
        let centre = (origin + bounds.center()).xz();
        let radius = bounds.half_extents().xz().length();
        let props = (self.has_props && centre.is_finite()).then(|| self.terrain().solid_props_around(centre, radius));
        props.into_iter().flatten().map(move |prop| Obstacle::of(prop, origin))
    }

    /// The sub-shape id and answer of the one that is nearest to a shape in `bounds`, if it is within `limit` metres.
    ///
    /// `area` is the least and the greatest (x, z) to look at, and `test` gives a prop's distance and answer.
    /// All positions count from `origin`.
    pub(super) fn nearest_obstacle<T>(
        &self,
        origin: DVec3,
        bounds: Aabb,
        area: [DVec2; 2],
        mut limit: f64,
        test: impl Fn(&Capsule) -> Option<(f64, T)>,
    ) -> Option<(u32, T)> {
        if !self.has_props {
            return None;
        }
        let terrain = self.terrain();
        let mut best = None;
        // No part of a prop is further from its foot, its roots included.
        let room = terrain.tallest_prop() + 1.0;
        let [first, last] = terrain.extent();
        let mut areas = vec![[(origin.xz() + area[0] - room).max(first), (origin.xz() + area[1] + room).min(last)]];
        while let Some([min, max]) = areas.pop() {
            let Some(cells) = terrain.cells_under(min, max) else { continue };
            let [low, high] = terrain.repeatable_range(cells);
            let feet = Aabb::new(DVec3::new(min.x, low, min.y) - origin, DVec3::new(max.x, high, max.y) - origin);
            if low > high || least_gap(feet.loosened(room), bounds) > limit {
                continue;
            }
            let size = max - min;
            if size.max_element() > PLOT {
                let half = size * if size.x > size.y { DVec2::X } else { DVec2::Y } / 2.0;
                let halves = [[min, max - half], [min + half, max]];
                let first_is_nearer = (origin.xz() + bounds.center().xz() - min.midpoint(max)).dot(half) < 0.0;
                areas.extend(if first_is_nearer { [halves[1], halves[0]] } else { halves });
                continue;
            }
            for obstacle in self.obstacles(origin, feet) {
                if let Some((distance, answer)) = test(&obstacle.capsule).filter(|&(distance, _)| distance <= limit) {
                    limit = distance;
                    best = Some((obstacle.subshape, answer));
                }
            }
        }
        best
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
        let speed = velocity.length();
        let start = origin + bounds.center();
        let mut length = (duration * speed).min(Ray::MAX_DISTANCE);
        let ray = Ray::new(start, velocity.normalize_or(DVec3::Y), length).ok().filter(|_| self.has_props);
        if let Some(ray) = ray {
            let radius = bounds.half_extents().length();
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
