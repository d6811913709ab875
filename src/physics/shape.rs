//! The terrain as a parry shape, with its ray and point queries.

use std::f64::consts::FRAC_PI_4;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rapier3d_f64::parry::bounding_volume::{Aabb, BoundingSphere, BoundingVolume};
use rapier3d_f64::parry::mass_properties::MassProperties;
use rapier3d_f64::parry::query::{self, PointProjection, PointQuery, RayCast, RayIntersection};
use rapier3d_f64::parry::shape::{FeatureId, Shape, ShapeType, TypedShape};

use super::subshape;
use crate::error::check_point;
use crate::grid::TriangleId;
use crate::query::{Hit, Impact, Ray};
use crate::terrain::Terrain;

/// Metres above the highest ground at which bodies start to get contacts: a step at Rapier's top speed.
const HEADROOM: f64 = 7.0;
/// Metres under the lowest solid ground from which a body is still pushed back up.
const BEDROCK: f64 = 1e7;

/// A whole terrain as a parry shape: a sheet of triangles with no mass.
///
/// Rays and points need nothing else. Other shapes meet it through a [`TerrainDispatcher`](crate::TerrainDispatcher).
#[derive(Clone, Debug)]
pub struct TerrainShape {
    pub(super) terrain: Terrain,
    pub(super) has_props: bool,
}

impl TerrainShape {
    /// The bare shape, for queries. A collider comes from [`Terrain::collider`], which checks its world.
    pub fn new(terrain: Terrain) -> Self {
        Self { terrain, has_props: false }
    }

    /// Parry takes no refusal. So where the ground is too far off to search all that could hold the nearest point,
    /// this searches as much as a query may, straight under `point`. It also gives the (x, z) that it looked as far as.
    fn nearest_ground(&self, point: DVec3, reach: f64) -> (Option<Hit>, DVec2) {
        match self.terrain.closest_point(point, reach) {
            Ok(hit) => (hit, DVec2::splat(hit.map_or(reach, |hit| hit.distance))),
            Err(_) => {
                let [min, max] = self.terrain.extent();
                let under = point.xz().clamp(min, max);
                let room = self.terrain.cell_size() * (Terrain::MAX_QUERY_CELLS.isqrt() / 2) as f64;
                let cells = self.terrain.cells_under(under - room, under + room);
                (cells.and_then(|cells| self.terrain.closest_among(cells, point, reach)), room)
            }
        }
    }

    /// The terrain that it stands for.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// The triangle behind the `subshape` of a ray hit, projection, shape cast or contact manifold.
    ///
    /// Those ids repeat every 16,384 cells, so `near` says which is meant: any point within 8,000
    /// cells of the hit, in the collider's own frame.
    pub fn triangle_id(&self, subshape: u32, near: DVec3) -> TriangleId {
        subshape::unwrap(subshape, self.terrain.grid.nearest_cell(near.xz()))
    }
}

impl Shape for TerrainShape {
    fn compute_local_aabb(&self) -> Aabb {
        let [min, max] = self.terrain.extent();
        let heights = self.terrain.height_range();
        let props = if self.has_props { self.terrain.tallest_on_ground() } else { 0.0 };
        let bottom = heights.start() - if self.terrain.is_solid() { BEDROCK } else { 0.0 };
        let ground = Aabb::new(DVec3::new(min.x, bottom, min.y), DVec3::new(max.x, heights.end() + HEADROOM, max.y));
        let built = self.terrain.scenery.structure_edits.bounds.filter(|_| self.has_props);
        built
            .iter()
            .fold(ground.loosened(props), |all, &[min, max]| all.merged(&Aabb::new(min, max).loosened(HEADROOM)))
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.compute_local_aabb().bounding_sphere()
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    /// A terrain has its own scale.
    fn scale_dyn(&self, scale: DVec3, _subdivisions: u32) -> Option<Box<dyn Shape>> {
        (scale == DVec3::ONE).then(|| self.clone_dyn())
    }

    fn mass_properties(&self, _density: f64) -> MassProperties {
        MassProperties::default()
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Custom(self)
    }

    fn ccd_thickness(&self) -> f64 {
        0.0
    }

    fn ccd_angular_thickness(&self) -> f64 {
        FRAC_PI_4
    }
}

impl RayCast for TerrainShape {
    fn cast_local_ray_and_get_normal(&self, ray: &query::Ray, max_time: f64, _solid: bool) -> Option<RayIntersection> {
        let speed = ray.dir.length();
        let path = Ray::new(ray.origin, ray.dir, (max_time * speed).min(Ray::MAX_DISTANCE)).ok()?;
        let hit = match self.has_props {
            true => self.terrain.cast_ray_with_props(&path),
            false => self.terrain.cast_ray(&path).map(Impact::on_ground),
        }?;
        // Parry's normals face the ray.
        let normal = if hit.normal.dot(ray.dir) > 0.0 { -hit.normal } else { hit.normal };
        let of_solid =
            hit.prop.map(|prop| subshape::of_prop(prop.id)).or(hit.structure.map(|id| subshape::of_structure(id, 0)));
        let id = hit.triangle.map(subshape::wrap).or(of_solid)?;
        Some(RayIntersection::new(hit.distance / speed, normal, FeatureId::Face(id)).with_subshape(id))
    }
}

impl PointQuery for TerrainShape {
    fn project_local_point_with_max_dist(&self, point: DVec3, solid: bool, reach: f64) -> Option<PointProjection> {
        // Nothing is near to a NaN, or within a negative distance.
        if check_point("the point", point).is_err() || reach.is_nan() || reach < 0.0 {
            return None;
        }
        let (hit, room) = self.nearest_ground(point, reach);
        let here = Aabb::new(DVec3::ZERO, DVec3::ZERO);
        let limit = hit.map_or(reach, |hit| hit.distance);
        let on_prop = self.nearest_obstacle(point, here, [-room, room], limit, |obstacle| {
            let found = obstacle.shape().project_point(&obstacle.pose, DVec3::ZERO, solid);
            Some((found.point.length(), PointProjection::new(found.is_inside, found.point + point)))
        });
        let on_ground = hit.map(|hit| (subshape::wrap(hit.triangle), PointProjection::new(false, hit.point)));
        on_prop.or(on_ground).map(|(id, projection)| projection.with_subshape(id))
    }

    fn project_local_point(&self, point: DVec3, solid: bool) -> PointProjection {
        // Parry needs an answer even where there is none. This one loses to every other shape.
        let nowhere = PointProjection::new(false, DVec3::splat(f64::MAX));
        self.project_local_point_with_max_dist(point, solid, f64::INFINITY).unwrap_or(nowhere)
    }

    fn project_local_point_and_get_feature(&self, point: DVec3) -> (PointProjection, FeatureId) {
        let projection = self.project_local_point(point, false);
        (projection, FeatureId::Face(projection.subshape))
    }

    fn contains_local_point(&self, point: DVec3) -> bool {
        self.obstacles(point, Aabb::new(DVec3::ZERO, DVec3::ZERO))
            .any(|obstacle| obstacle.shape().contains_point(&obstacle.pose, DVec3::ZERO))
    }
}
