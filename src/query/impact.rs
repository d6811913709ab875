//! Rays and sweeps that solids stop too.

use glam::{DVec3, Vec3Swizzles};

use super::{Hit, Ray};
use crate::error::Error;
use crate::grid::TriangleId;
use crate::recipe::{StructureId, Surface};
use crate::scenery::{Prop, Structure};
use crate::solid::Solid;
use crate::terrain::Terrain;

/// Props are gathered along this many metres of a path at a time, as seen from above.
const STRETCH: f64 = 24.0;
/// Over more than so many stretches, it first asks whether the path is above them all.
const FEW_STRETCHES: f64 = 4.0;
/// A ray is followed through the memory's squares for up to so many at a time.
const MANY_STRETCHES: f64 = 40.0;

/// What a ray or a sphere met first: the ground, a prop or a structure. Exactly one of `triangle`, `prop` and `structure` is set.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// Metres along the ray. It is 0 for a start inside a solid.
    pub distance: f64,
    /// The point that was touched.
    pub point: DVec3,
    /// The unit normal there: out of a solid, or as in a [`Hit`].
    pub normal: DVec3,
    /// The triangle, if it was the ground.
    pub triangle: Option<TriangleId>,
    /// The prop, if it was one.
    pub prop: Option<Prop>,
    /// The [structure](Terrain::structure), if it was one.
    pub structure: Option<StructureId>,
    /// That of the solid, if it was one.
    surface: Option<Surface>,
}

impl Impact {
    pub(crate) fn on_ground(Hit { distance, point, normal, triangle }: Hit) -> Self {
        Self { distance, point, normal, triangle: Some(triangle), prop: None, structure: None, surface: None }
    }

    /// Where a sphere along a ray first touches a solid, if that is within `limit` metres. It does not say whose that is.
    fn on_solid(solid: &Solid, ray: &Ray, radius: f64, limit: f64) -> Option<Self> {
        let solid = solid.counted_from(ray.origin);
        let distance = solid.sweep(DVec3::ZERO, ray.direction, radius).filter(|&distance| distance <= limit)?;
        let centre = ray.direction * distance;
        let touch = solid.touch(centre);
        let point = ray.origin + if radius == 0.0 { centre } else { touch.point };
        let surface = Some(solid.surface);
        Some(Self { distance, point, normal: touch.normal, triangle: None, prop: None, structure: None, surface })
    }
}

impl Terrain {
    /// [`cast_ray`](Self::cast_ray) for a bullet, which trunks, boulders and structures stop too. Leaves, shrubs and crops do not.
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

    /// [`sweep_sphere`](Self::sweep_sphere), which solids stop too.
    pub fn sweep_sphere_with_props(&self, ray: &Ray, radius: f64) -> Result<Option<Impact>, Error> {
        Ok(self.first_impact(ray, radius, self.sweep_sphere(ray, radius)?))
    }

    /// The first surface at or straight below a point, of the ground or of a solid: what a foot or a wheel there would come down on.
    /// From inside a solid it is the point itself. From under the ground, only solids count.
    ///
    /// ```
    /// use everground::{Edit, Terrain, glam::DVec3};
    ///
    /// let terrain = Terrain::new(1).edited(&Edit::block(DVec3::Y * 3000.0, DVec3::splat(10.0)))?;
    /// assert_eq!(terrain.floor_below(DVec3::Y * 3020.0).unwrap().point.y, 3005.0);
    /// assert_eq!(terrain.floor_below(DVec3::Y * 2990.0).map(|floor| floor.point.y), terrain.height(0.0, 0.0));
    /// # Ok::<(), everground::Error>(())
    /// ```
    pub fn floor_below(&self, point: DVec3) -> Option<Impact> {
        self.cast_ray_with_props(&Ray::new(point, DVec3::NEG_Y, Ray::MAX_DISTANCE).ok()?)
    }

    /// What an impact was on: the ground's [surface](Self::surface) there, or the solid's. A trunk has none.
    pub fn surface_hit(&self, impact: &Impact) -> Option<Surface> {
        let is_trunk = impact.prop.is_some_and(|prop| prop.kind.traits().is_tree);
        impact.surface.or_else(|| self.surface(impact.point.x, impact.point.z)).filter(|_| !is_trunk)
    }

    pub(super) fn first_impact(&self, ray: &Ray, radius: f64, ground: Option<Hit>) -> Option<Impact> {
        let mut first = ground.map(Impact::on_ground);
        let mut limit = ground.map_or(ray.max_distance, |hit| hit.distance);
        // The order of the visits depends on what is remembered, so it must not settle a tie.
        let rank =
            |impact: &Impact| impact.prop.map(|prop| [impact.distance, prop.position.x, prop.position.z, prop.height]);
        let mut visit = |prop: Prop, limit: &mut f64| {
            if let Some(impact) = prop.solid().and_then(|solid| Impact::on_solid(&solid, ray, radius, *limit))
                && let impact = (Impact { prop: Some(prop), ..impact })
                && first.as_ref().and_then(rank).is_none_or(|best| rank(&impact) < Some(best))
            {
                first = Some(impact);
                *limit = impact.distance;
            }
        };
        if let Some(path) = Path::new(self, ray, radius) {
            path.search([0.0, limit], radius == 0.0, &mut limit, &mut visit);
            self.visit_graded_along((ray, radius), &mut limit, &mut visit);
        }
        if self.has_structures() {
            self.visit_structures_along(
                (ray, radius),
                [0.0, limit],
                &mut limit,
                &mut |structure: &Structure, limit| {
                    for solid in structure.solids() {
                        if let Some(impact) = Impact::on_solid(solid, ray, radius, *limit) {
                            first = Some(Impact { structure: Some(structure.id), ..impact });
                            *limit = impact.distance;
                        }
                    }
                },
            );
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
            self.visit_graded_along((ray, radius), limit, visit);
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
                .solid_props_along([start.xz(), end.xz()], self.radius, |scatter| !scatter.is_graded())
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
