//! Rays and sweeps that trunks and boulders stop too.

use glam::{DVec3, Vec3Swizzles};

use super::geometry::nearest_share;
use super::sweep::Sweep;
use super::{Hit, Ray};
use crate::error::Error;
use crate::grid::TriangleId;
use crate::scenery::Prop;
use crate::terrain::Terrain;

/// Props are gathered along this many metres of a path at a time, as seen from above.
const STRETCH: f64 = 24.0;
/// Over more than so many stretches, it first asks whether the path is above them all.
const FEW_STRETCHES: f64 = 4.0;
/// A ray is followed through the memory's squares for up to so many at a time.
const MANY_STRETCHES: f64 = 40.0;

/// What a ray or a sphere met first: the ground, or a prop. Exactly one of the last two fields is set.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// Metres along the ray. It is 0 for a start inside a trunk or a boulder.
    pub distance: f64,
    /// The point that was touched.
    pub point: DVec3,
    /// The unit normal there: out of a prop, or as in a [`Hit`].
    pub normal: DVec3,
    /// The triangle, if it was the ground.
    pub triangle: Option<TriangleId>,
    /// The prop, if it was one.
    pub prop: Option<Prop>,
}

impl Impact {
    pub(crate) fn on_ground(Hit { distance, point, normal, triangle }: Hit) -> Self {
        Self { distance, point, normal, triangle: Some(triangle), prop: None }
    }

    /// Where a sphere along a ray's whole line first touches a prop.
    fn on_prop(prop: Prop, ray: &Ray, radius: f64) -> Option<Self> {
        let [start, end] = prop.axis().map(|end| end - ray.origin);
        let along = end - start;
        let direction = ray.direction;
        let on_axis = |centre: DVec3| start + along * nearest_share(start - centre, along);
        let sweep = Sweep { direction, radius: radius + prop.radius() };
        let side = sweep.reach(direction.with_y(0.0), start.with_y(0.0));
        let side = side.filter(|distance| (start.y..=end.y).contains(&(direction.y * distance)));
        let inside = (on_axis(DVec3::ZERO).length() <= sweep.radius * (1.0 + 1e-9)).then_some(0.0);
        let ends = [start, end].map(|end| sweep.reach(direction, end));
        let distance = [inside, side].into_iter().chain(ends).flatten().reduce(f64::min)?;
        let centre = direction * distance;
        let nearest = on_axis(direction * distance);
        let normal = (centre - nearest).normalize_or(-direction);
        let point = ray.origin + if radius == 0.0 { centre } else { nearest + normal * prop.radius() };
        Some(Self { distance, point, normal, triangle: None, prop: Some(prop) })
    }
}

impl Terrain {
    /// [`cast_ray`](Self::cast_ray) for a bullet, which trunks and boulders stop too. Leaves and shrubs do not.
    pub fn cast_ray_with_props(&self, ray: &Ray) -> Option<Impact> {
        self.first_impact(ray, 0.0, self.cast_ray(ray))
    }

    /// [`cast_ray_with_props`](Self::cast_ray_with_props) with the limit of [`try_cast_ray`](Self::try_cast_ray).
    /// The range of heights is widened by the tallest prop.
    pub fn try_cast_ray_with_props(&self, ray: &Ray, max_cells: u64) -> Result<Option<Impact>, Error> {
        self.check_cells_along(ray, self.tallest_prop() + 1.0, max_cells)?;
        Ok(self.cast_ray_with_props(ray))
    }

    /// Whether [`cast_ray_with_props`](Self::cast_ray_with_props) would hit: a test for line of sight.
    pub fn blocks_ray_with_props(&self, ray: &Ray) -> bool {
        self.blocks_ray(ray) || self.first_impact(ray, 0.0, None).is_some()
    }

    /// [`sweep_sphere`](Self::sweep_sphere), which trunks and boulders stop too.
    pub fn sweep_sphere_with_props(&self, ray: &Ray, radius: f64) -> Result<Option<Impact>, Error> {
        Ok(self.first_impact(ray, radius, self.sweep_sphere(ray, radius)?))
    }

    pub(super) fn first_impact(&self, ray: &Ray, radius: f64, ground: Option<Hit>) -> Option<Impact> {
        let mut first = ground.map(Impact::on_ground);
        let mut limit = ground.map_or(ray.max_distance, |hit| hit.distance);
        // The order of the visits depends on what is remembered, so it must not settle a tie.
        let rank =
            |impact: &Impact| impact.prop.map(|prop| [impact.distance, prop.position.x, prop.position.z, prop.height]);
        let mut visit = |prop, limit: &mut f64| {
            if let Some(impact) = Impact::on_prop(prop, ray, radius).filter(|impact| impact.distance <= *limit)
                && first.as_ref().and_then(rank).is_none_or(|best| rank(&impact) < Some(best))
            {
                first = Some(impact);
                *limit = impact.distance;
            }
        };
        if let Some(path) = Path::new(self, ray, radius) {
            path.search([0.0, limit], radius == 0.0, &mut limit, &mut visit);
        }
        first
    }

    /// Passes `visit` each solid prop that a sphere may touch before it has gone `limit` metres along a ray,
    /// some more than once. `visit` may lower the limit.
    #[cfg(feature = "rapier")]
    pub(crate) fn visit_props_along(
        &self,
        ray: &Ray,
        radius: f64,
        limit: &mut f64,
        visit: &mut dyn FnMut(Prop, &mut f64),
    ) {
        if let Some(path) = Path::new(self, ray, radius) {
            path.search([0.0, *limit], false, limit, visit);
        }
    }
}

struct Path<'a> {
    terrain: &'a Terrain,
    ray: &'a Ray,
    radius: f64,
    /// Metres from the ray within which the foot of any prop that it touches lies, along each axis.
    room: f64,
}

impl<'a> Path<'a> {
    /// `None` on a terrain with no props.
    fn new(terrain: &'a Terrain, ray: &'a Ray, radius: f64) -> Option<Self> {
        let tallest = terrain.tallest_prop();
        (tallest > 0.0).then_some(Self { terrain, ray, radius, room: radius + tallest + 1.0 })
    }

    fn search(&self, [from, to]: [f64; 2], may_recall: bool, limit: &mut f64, visit: &mut dyn FnMut(Prop, &mut f64)) {
        if from > *limit {
            return;
        }
        let (start, end) = (self.ray.point_at(from), self.ray.point_at(to));
        let stretches = (to - from) * self.ray.direction.xz().length() / STRETCH.max(self.radius);
        if may_recall && stretches <= MANY_STRETCHES {
            return self.terrain.recall_solids_along(self.ray, [from, to], limit, visit, |part, limit, visit| {
                self.search(part, false, limit, visit);
            });
        }
        if stretches <= 1.0 {
            return self
                .terrain
                .solid_props_along(start.xz(), end.xz(), self.radius)
                .for_each(|prop| visit(prop, limit));
        }
        if stretches > FEW_STRETCHES {
            let (min, max) = (start.min(end) - self.room, start.max(end) + self.room);
            let heights = self.terrain.cells_under(min.xz(), max.xz()).map(|cells| self.terrain.source.range(cells));
            if heights.is_none_or(|[low, high]| min.y > high || max.y < low) {
                return;
            }
        }
        let middle = from.midpoint(to);
        self.search([from, middle], may_recall, limit, visit);
        self.search([middle, to], may_recall, limit, visit);
    }
}
