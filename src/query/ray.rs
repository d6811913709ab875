//! Rays.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Hit;
use super::region::check_area;
use crate::error::{Error, Place, check_point, check_range};
use crate::source::ray::{Crossing, Span, Track};
use crate::terrain::Terrain;

/// A straight path of limited length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    pub(super) origin: DVec3,
    pub(super) direction: DVec3,
    pub(super) max_distance: f64,
}

impl Ray {
    /// The longest ray, in metres.
    pub const MAX_DISTANCE: f64 = 1e7;

    /// `direction` may have any length but zero. `max_distance` is in metres.
    pub fn new(origin: DVec3, direction: DVec3, max_distance: f64) -> Result<Ray, Error> {
        check_point("the ray's origin", origin)?;
        check_range("the ray's max_distance", max_distance, 0.0..=Self::MAX_DISTANCE)?;
        // Scaled first, so that squaring neither overflows nor vanishes. Adding 0 removes -0.
        match (direction / direction.abs().max_element()).try_normalize() {
            Some(unit) => Ok(Self { origin, direction: unit + 0.0, max_distance }),
            None => {
                Err(Error::misplaced("the ray's direction", Place::InSpace(direction), "finite and not zero", None))
            }
        }
    }

    /// Like [`new`](Self::new), but a length past [`MAX_DISTANCE`](Self::MAX_DISTANCE), even infinity, is cut to that.
    pub fn capped(origin: DVec3, direction: DVec3, max_distance: f64) -> Result<Ray, Error> {
        // Unlike `min`, `clamp` keeps NaN, which is then refused.
        Self::new(origin, direction, max_distance.clamp(f64::NEG_INFINITY, Self::MAX_DISTANCE))
    }

    /// The ray from one point to another.
    pub fn between(from: DVec3, to: DVec3) -> Result<Ray, Error> {
        Self::new(from, if from == to { DVec3::NEG_Y } else { to - from }, from.distance(to))
    }

    /// Where it starts.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// Its unit direction.
    pub fn direction(&self) -> DVec3 {
        self.direction
    }

    /// Its length in metres.
    pub fn max_distance(&self) -> f64 {
        self.max_distance
    }

    /// The point `distance` metres along it.
    pub fn point_at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    #[inline(always)]
    pub(super) fn hit_at(&self, Crossing { distance, triangle, normal }: Crossing) -> Hit {
        Hit { distance, point: self.point_at(distance), normal, triangle }
    }
}

impl Terrain {
    /// Where a ray first meets the ground, from above or from below. Touching counts.
    ///
    /// No ray leaks between triangles or steps over ground. It takes no lock, and allocates
    /// only to add to the terrain's [memory](Self::with_cache).
    pub fn cast_ray(&self, ray: &Ray) -> Option<Hit> {
        if ray.direction.xz() == DVec2::ZERO {
            return self.cast_upright(ray);
        }
        let (track, span) = self.track(ray)?;
        if span.from == span.to {
            // It is over the ground in one point alone.
            let touch = self.plumb(ray.point_at(span.from)).filter(|hit| hit.distance == 0.0);
            return touch.map(|hit| Hit { distance: span.from, ..hit });
        }
        Some(ray.hit_at(track.first_crossing(span)?))
    }

    /// [`cast_ray`](Self::cast_ray) for rays from people whom you do not trust. It refuses at once a ray
    /// that passes over more than `max_cells` cells while it is within the [range of heights](Self::height_range).
    ///
    /// At worst, a cell costs two vertices: under 0.2 µs on the landform presets.
    pub fn try_cast_ray(&self, ray: &Ray, max_cells: u64) -> Result<Option<Hit>, Error> {
        self.check_cells_along(ray, 0.0, max_cells)?;
        Ok(self.cast_ray(ray))
    }

    /// Whether [`cast_ray`](Self::cast_ray) would hit: a test for line of sight. It is cheaper
    /// when a hill is plainly in the way.
    pub fn blocks_ray(&self, ray: &Ray) -> bool {
        self.plainly_crosses(ray) || self.cast_ray(ray).is_some()
    }

    /// Counts the cells that a ray passes over within `room` metres of the range of heights, give or take two.
    pub(super) fn check_cells_along(&self, ray: &Ray, room: f64, max_cells: u64) -> Result<(), Error> {
        let track = Track::new(&*self.source, &self.grid, ray.origin, ray.direction, ray.max_distance);
        let heights = [self.heights[0] - room, self.heights[1] + room];
        let lines = track.and_then(|track| Some(track.lines_in(track.clipped_to(heights)?)));
        check_area("the ray", lines.map_or(0.0, |lines| lines.floor() + 1.0), max_cells)
    }

    /// It meets the very triangle and height that `height` gives.
    fn cast_upright(&self, ray: &Ray) -> Option<Hit> {
        let in_reach = |hit: &Hit| (0.0..=ray.max_distance).contains(&((hit.point.y - ray.origin.y) * ray.direction.y));
        self.plumb(ray.origin).filter(in_reach)
    }

    /// A ray's track, and the part of it that is inside the box that holds all the ground.
    #[inline(always)]
    pub(super) fn track(&self, ray: &Ray) -> Option<(Track<'_>, Span)> {
        let track = Track::new(&*self.source, &self.grid, ray.origin, ray.direction, ray.max_distance)?;
        let span = track.within(self.heights)?;
        Some((track, span))
    }

    /// Whether a few heights show the ray on both sides of ground that has no holes.
    fn plainly_crosses(&self, ray: &Ray) -> bool {
        let long = ray.direction.xz().length() * ray.max_distance > 32.0 * self.cell_size().x;
        if !long
            || self.source.may_have_holes()
            || self.source.known_slab(self.grid.nearest_cell(ray.origin.xz())).is_some()
        {
            return false;
        }
        let Some((_, Span { from, to })) = self.track(ray) else { return false };
        let points = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| ray.point_at(from + (to - from) * share));
        let mut heights = [0.0; 5];
        self.heights(&points.map(DVec3::xz), &mut heights);
        // Far out, positions round, and on a cliff that moves the height by more than a millimetre.
        let gaps = points.iter().zip(heights).map(|(point, height)| (point.y - height) / self.cell_size().x);
        gaps.clone().any(|gap| gap > 0.1) && gaps.clone().any(|gap| gap < -0.1)
    }
}
