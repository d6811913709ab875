//! The terrain's queries in Bevy's types and space.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use everground::glam::{DVec2, DVec3};
use everground::{Contact, Error, Hit, Impact, Prop, Ray, StructureId, Surface, Terrain, Village};

use crate::origin::{from_library, to_library};
use crate::{Ground, Origin};

/// Asks the ground anywhere, whether or not it is drawn there. With no [`Ground`], nothing is found.
///
/// A query that can be past [a limit](Terrain::MAX_QUERY_CELLS) gives a `Result`, which a system can pass on with `?`.
#[derive(SystemParam)]
pub struct GroundQuery<'w, 's> {
    grounds: Query<'w, 's, &'static Ground>,
    origin: Res<'w, Origin>,
}

/// A point of the ground, or of a solid.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroundHit {
    /// Metres along the ray, or from the point that was asked about.
    pub distance: f32,
    /// The point that was met.
    pub point: Vec3,
    /// Out of what was met.
    pub normal: Dir3,
    /// The prop, if it was one. Its own position is the terrain's.
    pub prop: Option<Prop>,
    /// The [structure](Terrain::structure), if it was one.
    pub structure: Option<StructureId>,
}

/// Where a shape touches the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroundContact {
    /// The point, on the ground.
    pub point: Vec3,
    /// The way that takes the shape out of the ground.
    pub normal: Dir3,
    /// How far it must move that way to only touch, in metres.
    pub depth: f32,
}

fn direction(unit: DVec3) -> Dir3 {
    Dir3::new(from_library(unit)).unwrap_or(Dir3::Y)
}

/// A ray has no limit to be past. It is refused only if it is no ray, and so meets nothing.
fn logged(ray: Result<Ray, Error>) -> Option<Ray> {
    ray.inspect_err(|error| error!("a ray was not cast: {error}")).ok()
}

impl GroundQuery<'_, '_> {
    /// For all its other queries, which are in the terrain's own space.
    pub fn terrain(&self) -> Option<&Terrain> {
        self.grounds.single().ok().map(|ground| &ground.0)
    }

    /// See [`Origin::place`].
    pub fn place(&self, point: Vec3) -> DVec2 {
        self.origin.place(point)
    }

    fn under<T>(&self, point: Vec3, query: fn(&Terrain, f64, f64) -> Option<T>) -> Option<T> {
        let place = self.place(point);
        query(self.terrain()?, place.x, place.y)
    }

    /// The height of the ground under or over a point.
    pub fn height(&self, point: Vec3) -> Option<f32> {
        self.under(point, Terrain::height).map(|height| height as f32)
    }

    /// The upward normal of the triangle there.
    pub fn normal(&self, point: Vec3) -> Option<Dir3> {
        self.under(point, Terrain::normal).map(direction)
    }

    /// What the ground is made of there.
    pub fn surface(&self, point: Vec3) -> Option<Surface> {
        self.under(point, Terrain::surface)
    }

    /// The height of the sea, lake or river there. `None` on dry ground.
    pub fn water_level(&self, point: Vec3) -> Option<f32> {
        self.under(point, Terrain::water_level).map(|level| level as f32)
    }

    /// Where a ray first meets the ground. One with a NaN or a negative length is logged as an error.
    pub fn cast_ray(&self, ray: Ray3d, max_distance: f32) -> Option<GroundHit> {
        self.terrain()?.cast_ray(&logged(self.ray(ray, max_distance))?).map(|hit| self.hit(hit))
    }

    /// The same, but solids stop it too.
    pub fn cast_ray_with_props(&self, ray: Ray3d, max_distance: f32) -> Option<GroundHit> {
        self.terrain()?.cast_ray_with_props(&logged(self.ray(ray, max_distance))?).map(|impact| self.impact(impact))
    }

    /// The first surface at or straight below a point, of the ground or of a solid.
    pub fn floor_below(&self, point: Vec3) -> Option<GroundHit> {
        self.terrain()?.floor_below(self.origin.to_terrain(point)).map(|impact| self.impact(impact))
    }

    /// The [shortest way by road](Terrain::road_route) between the roads that are nearest to two points.
    pub fn road_route(&self, from: Vec3, to: Vec3) -> Result<Vec<Vec3>, Error> {
        let route = self.ask(|terrain| terrain.road_route(self.place(from), self.place(to)))?;
        Ok(route.into_iter().map(|point| self.origin.to_bevy(point)).collect())
    }

    /// The name and the centre of the nearest village, if one is within `max_distance` metres.
    pub fn nearest_village(&self, point: Vec3, max_distance: f32) -> Option<(String, Vec3)> {
        let place = self.place(point);
        let Village { name, centre, .. } = self.terrain()?.nearest_village(place.x, place.y, max_distance.into())?;
        Some((name, self.origin.to_bevy(centre)))
    }

    /// Where a sphere first touches the ground, as its centre moves along a ray.
    pub fn sweep_sphere(&self, ray: Ray3d, max_distance: f32, radius: f32) -> Result<Option<GroundHit>, Error> {
        let hit = self.ask(|terrain| terrain.sweep_sphere(&self.ray(ray, max_distance)?, radius.into()))?;
        Ok(hit.map(|hit| self.hit(hit)))
    }

    /// The same, but solids stop it too.
    pub fn sweep_sphere_with_props(
        &self,
        ray: Ray3d,
        max_distance: f32,
        radius: f32,
    ) -> Result<Option<GroundHit>, Error> {
        let impact =
            self.ask(|terrain| terrain.sweep_sphere_with_props(&self.ray(ray, max_distance)?, radius.into()))?;
        Ok(impact.map(|impact| self.impact(impact)))
    }

    /// The nearest ground to a point, if any is within `max_distance` metres.
    pub fn closest_point(&self, point: Vec3, max_distance: f32) -> Result<Option<GroundHit>, Error> {
        let hit = self.ask(|terrain| terrain.closest_point(self.origin.to_terrain(point), max_distance.into()))?;
        Ok(hit.map(|hit| self.hit(hit)))
    }

    /// Where a sphere touches the ground.
    pub fn sphere_contacts(&self, centre: Vec3, radius: f32) -> Result<Vec<GroundContact>, Error> {
        self.capsule_contacts(centre, centre, radius)
    }

    /// Where a capsule around the line from `start` to `end` touches the ground.
    pub fn capsule_contacts(&self, start: Vec3, end: Vec3, radius: f32) -> Result<Vec<GroundContact>, Error> {
        let [start, end] = [start, end].map(|point| self.origin.to_terrain(point));
        let contacts = self.ask(|terrain| terrain.capsule_contacts(start, end, radius.into()))?;
        let convert = |Contact { point, normal, depth, .. }| GroundContact {
            point: self.origin.to_bevy(point),
            normal: direction(normal),
            depth: depth as f32,
        };
        Ok(contacts.into_iter().map(convert).collect())
    }

    fn ask<T: Default>(&self, query: impl FnOnce(&Terrain) -> Result<T, Error>) -> Result<T, Error> {
        self.terrain().map_or(Ok(T::default()), query)
    }

    /// `f32::MAX` is the usual way to say that it has no end.
    fn ray(&self, ray: Ray3d, max_distance: f32) -> Result<Ray, Error> {
        Ray::capped(self.origin.to_terrain(ray.origin), to_library(*ray.direction), max_distance.into())
    }

    fn hit(&self, Hit { distance, point, normal, .. }: Hit) -> GroundHit {
        GroundHit {
            distance: distance as f32,
            point: self.origin.to_bevy(point),
            normal: direction(normal),
            prop: None,
            structure: None,
        }
    }

    fn impact(&self, Impact { distance, point, normal, prop, structure, .. }: Impact) -> GroundHit {
        GroundHit {
            distance: distance as f32,
            point: self.origin.to_bevy(point),
            normal: direction(normal),
            prop,
            structure,
        }
    }
}
