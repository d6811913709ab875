//! A sphere moving along a ray.

use glam::{DVec3, Vec3Swizzles};

use super::region::check_area;
use super::search::{Goal, Search};
use super::{Hit, Ray};
use crate::error::Error;
use crate::geometry::{Sweep, area_normal, nearest_to_origin, slab};
use crate::grid::TriangleId;
use crate::terrain::Terrain;

impl Goal for Sweep {
    fn bound(&self, min: DVec3, max: DVec3) -> f64 {
        let room = self.radius * (1.0 + 1e-9) + 1e-9;
        slab(min - room, max + room, self.direction, f64::MAX).map_or(f64::INFINITY, |[enters, _]| enters)
    }

    fn test(&self, id: TriangleId, triangle: &[DVec3; 3]) -> Option<Hit> {
        let normal = area_normal(triangle).normalize();
        let nearest = nearest_to_origin(triangle).point;
        // The slack catches a start that rounding leaves neither touching nor clear.
        let touching = nearest.length() <= self.radius * (1.0 + 1e-9);
        let (distance, point) = if touching { (0.0, nearest) } else { self.touch(triangle, normal)? };
        Some(Hit { distance, point, normal: (self.direction * distance - point).normalize_or(normal), triangle: id })
    }
}

impl Terrain {
    /// Where a sphere whose centre moves along `ray` first touches the ground. It cannot tunnel.
    ///
    /// `distance` is how far the centre has moved. It is 0 if the sphere starts in or under the
    /// ground, and the hit is then its deepest [contact](Self::sphere_contacts).
    pub fn sweep_sphere(&self, ray: &Ray, radius: f64) -> Result<Option<Hit>, Error> {
        let width = 2.0 * radius / self.cell_size().x + 1.0;
        let length = ray.max_distance / self.cell_size().x;
        let cells = (width * (width + length * ray.direction.xz().length())).max(0.0);
        check_area("the sweep", cells.min(self.grid.cells().count()), self.source.max_query_cells())?;
        if let Some(contact) = self.sphere_contacts(ray.origin, radius)?.first() {
            return Ok(Some(Hit {
                distance: 0.0,
                point: contact.point,
                normal: contact.normal,
                triangle: contact.triangle,
            }));
        }
        let (start, end) = (ray.origin.xz(), ray.point_at(ray.max_distance).xz());
        let goal = Sweep { direction: ray.direction, radius };
        let search = Search { terrain: self, origin: ray.origin, goal, limit: ray.max_distance };
        Ok(self.cells_under(start.min(end) - radius, start.max(end) + radius).and_then(|cells| search.run(cells)))
    }
}
