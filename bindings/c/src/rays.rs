//! Rays, sweeps and nearest points.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use bytemuck::{Pod, Zeroable};
use everground::glam::{DVec3, I64Vec2};
use everground::{Error, Half, Hit, Impact, Ray, Terrain, TriangleId};

use crate::errors::{Outcome, eg_status, status};
use crate::kinds::eg_surface_kind;
use crate::pointers::{EG_NAME_SIZE, answer, items, name, room};
use crate::regions::eg_triangle_id;
use crate::terrain::{eg_terrain, ground};
use crate::vectors::eg_vec3;

/// Rays that are converted at a time, which bounds a batch's memory.
const BLOCK: usize = 1 << 14;

/// A straight path.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct eg_ray {
    pub origin: eg_vec3,
    /// It may have any length but zero.
    pub direction: eg_vec3,
    /// More than 10,000 km, even infinity, is cut to that. A ray that stays near the ground so far can take seconds.
    pub max_distance: f64,
}

/// A point of the ground that a query has found.
#[repr(C)]
pub struct eg_hit {
    /// Along the ray, or from the point that was asked about.
    pub distance: f64,
    pub point: eg_vec3,
    /// The triangle's upward unit normal, from whichever side it was met. For a sweep it points to the sphere's centre.
    pub normal: eg_vec3,
    pub triangle: eg_triangle_id,
}

/// What a ray or a sphere met first: a prop, a structure, or else the ground.
#[repr(C)]
pub struct eg_impact {
    /// Along the ray. It is 0 for a start inside a solid.
    pub distance: f64,
    pub point: eg_vec3,
    /// Out of a solid, or as in an `eg_hit`.
    pub normal: eg_vec3,
    /// What the ground or the solid is made of there. A trunk has none.
    pub surface: eg_surface_kind,
    /// The id of the prop, or "".
    pub prop: [c_char; EG_NAME_SIZE],
    /// The id of the structure, or "".
    pub structure: [c_char; EG_NAME_SIZE],
}

impl eg_ray {
    fn checked(self) -> Result<Ray, Error> {
        Ray::capped(self.origin.into(), self.direction.into(), self.max_distance)
    }
}

impl From<Hit> for eg_hit {
    fn from(Hit { distance, point, normal, triangle, .. }: Hit) -> Self {
        Self { distance, point: point.into(), normal: normal.into(), triangle: triangle.into() }
    }
}

impl eg_hit {
    fn miss() -> Self {
        let triangle = TriangleId::new(I64Vec2::ZERO, Half::NorthWest).into();
        Self { distance: f64::INFINITY, point: DVec3::NAN.into(), normal: DVec3::NAN.into(), triangle }
    }
}

impl eg_impact {
    fn new(ground: &Terrain, impact: Impact) -> Self {
        Self {
            distance: impact.distance,
            point: impact.point.into(),
            normal: impact.normal.into(),
            surface: ground.surface_hit(&impact).into(),
            prop: impact.prop.map_or([0; _], |prop| name(prop.id)),
            structure: impact.structure.map_or([0; _], name),
        }
    }

    fn miss() -> Self {
        let eg_hit { distance, point, normal, .. } = eg_hit::miss();
        Self { distance, point, normal, surface: eg_surface_kind::EG_SURFACE_NONE, prop: [0; _], structure: [0; _] }
    }
}

/// Where a ray first meets the ground, from above or from below. No ray leaks between triangles.
#[unsafe(no_mangle)]
pub extern "C" fn eg_cast_ray(
    terrain: Option<&eg_terrain>,
    ray: eg_ray,
    out: Option<&mut MaybeUninit<eg_hit>>,
) -> eg_status {
    answer(out, || Ok(ground(terrain)?.cast_ray(&ray.checked()?).map(Into::into)))
}

/// The same, but trunks, boulders and structures stop it too. Leaves, shrubs and crops do not.
#[unsafe(no_mangle)]
pub extern "C" fn eg_cast_ray_with_props(
    terrain: Option<&eg_terrain>,
    ray: eg_ray,
    out: Option<&mut MaybeUninit<eg_impact>>,
) -> eg_status {
    impact(terrain, out, |ground| Ok(ground.cast_ray_with_props(&ray.checked()?)))
}

/// Writes `count` hits. A miss has an infinite distance, and NaN for its point and normal. A run of 128 or more rays
/// that start close together shares the ground, so keep each sensor's rays together.
#[unsafe(no_mangle)]
pub extern "C" fn eg_cast_rays(
    terrain: Option<&eg_terrain>,
    rays: *const eg_ray,
    count: usize,
    out: *mut eg_hit,
) -> eg_status {
    batch(terrain, rays, count, out, Terrain::cast_rays, |_, hit| hit.map_or_else(eg_hit::miss, Into::into))
}

/// The same, but solids stop them too.
#[unsafe(no_mangle)]
pub extern "C" fn eg_cast_rays_with_props(
    terrain: Option<&eg_terrain>,
    rays: *const eg_ray,
    count: usize,
    out: *mut eg_impact,
) -> eg_status {
    batch(terrain, rays, count, out, Terrain::cast_rays_with_props, |ground, found| {
        found.map_or_else(eg_impact::miss, |found| eg_impact::new(ground, found))
    })
}

/// Where a sphere whose centre moves along a ray first touches the ground. It cannot tunnel. The distance is how far
/// the centre has moved, and is 0 if the sphere starts in or under the ground.
#[unsafe(no_mangle)]
pub extern "C" fn eg_sweep_sphere(
    terrain: Option<&eg_terrain>,
    ray: eg_ray,
    radius: f64,
    out: Option<&mut MaybeUninit<eg_hit>>,
) -> eg_status {
    answer(out, || Ok(ground(terrain)?.sweep_sphere(&ray.checked()?, radius)?.map(Into::into)))
}

/// The same, but solids stop it too.
#[unsafe(no_mangle)]
pub extern "C" fn eg_sweep_sphere_with_props(
    terrain: Option<&eg_terrain>,
    ray: eg_ray,
    radius: f64,
    out: Option<&mut MaybeUninit<eg_impact>>,
) -> eg_status {
    impact(terrain, out, |ground| Ok(ground.sweep_sphere_with_props(&ray.checked()?, radius)?))
}

/// The first surface at or straight below a point, of the ground or of a solid: what a foot or a wheel would come down
/// on.
#[unsafe(no_mangle)]
pub extern "C" fn eg_floor_below(
    terrain: Option<&eg_terrain>,
    point: eg_vec3,
    out: Option<&mut MaybeUninit<eg_impact>>,
) -> eg_status {
    impact(terrain, out, |ground| Ok(ground.floor_below(point.finite("point")?)))
}

/// The nearest point of the ground, if one is within `max_distance`, which may be infinite. The ground is a sheet with
/// no inside, so compare with `eg_height` to tell above from below.
#[unsafe(no_mangle)]
pub extern "C" fn eg_closest_point(
    terrain: Option<&eg_terrain>,
    point: eg_vec3,
    max_distance: f64,
    out: Option<&mut MaybeUninit<eg_hit>>,
) -> eg_status {
    answer(out, || Ok(ground(terrain)?.closest_point(point.into(), max_distance)?.map(Into::into)))
}

fn impact(
    terrain: Option<&eg_terrain>,
    out: Option<&mut MaybeUninit<eg_impact>>,
    find: impl FnOnce(&Terrain) -> Outcome<Option<Impact>>,
) -> eg_status {
    answer(out, || {
        let ground = ground(terrain)?;
        Ok(find(ground)?.map(|found| eg_impact::new(ground, found)))
    })
}

fn batch<Found: Clone, T>(
    terrain: Option<&eg_terrain>,
    rays: *const eg_ray,
    count: usize,
    out: *mut T,
    cast: impl Fn(&Terrain, &[Ray], &mut [Option<Found>]),
    convert: impl Fn(&Terrain, Option<Found>) -> T,
) -> eg_status {
    status(|| {
        let ground = ground(terrain)?;
        let blocks = items("rays", rays, count)?.chunks(BLOCK).zip(room(out, count)?.chunks_mut(BLOCK));
        for (first, (rays, out)) in (0..).step_by(BLOCK).zip(blocks) {
            let check = |(ray, index): (&eg_ray, usize)| ray.checked().map_err(|error| format!("ray {index}: {error}"));
            let rays = rays.iter().zip(first..).map(check).collect::<Result<Vec<_>, _>>()?;
            let mut found = vec![None; rays.len()];
            cast(ground, &rays, &mut found);
            out.iter_mut().zip(found).for_each(|(out, found)| _ = out.write(convert(ground, found)));
        }
        Ok(true)
    })
}
