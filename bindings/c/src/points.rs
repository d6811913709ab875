//! What lies at a place on the map.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use everground::Terrain;
use everground::glam::DVec3;

use crate::errors::{eg_status, number, status};
use crate::kinds::eg_surface_kind;
use crate::pointers::{answer, items, room, text_out, zeroed};
use crate::terrain::{eg_terrain, ground};
use crate::vectors::{eg_vec2, eg_vec3};

/// The height of the triangle that is drawn at (x, z). There is none over a hole or off the ground.
#[unsafe(no_mangle)]
pub extern "C" fn eg_height(terrain: Option<&eg_terrain>, x: f64, z: f64) -> f64 {
    number(|| Ok(ground(terrain)?.height(x, z)))
}

/// Writes `count` heights, with NaN where there is no ground. Neighbours in the array that are close share the work.
#[unsafe(no_mangle)]
pub extern "C" fn eg_heights(
    terrain: Option<&eg_terrain>,
    places: *const eg_vec2,
    count: usize,
    out: *mut f64,
) -> eg_status {
    status(|| {
        ground(terrain)?.heights(bytemuck::cast_slice(items("places", places, count)?), zeroed(out, count)?);
        Ok(true)
    })
}

/// The upward unit normal of the triangle there.
#[unsafe(no_mangle)]
pub extern "C" fn eg_normal(
    terrain: Option<&eg_terrain>,
    x: f64,
    z: f64,
    out: Option<&mut MaybeUninit<eg_vec3>>,
) -> eg_status {
    answer(out, || Ok(ground(terrain)?.normal(x, z).map(Into::into)))
}

/// Writes `count` normals, which are NaN where there is no ground.
#[unsafe(no_mangle)]
pub extern "C" fn eg_normals(
    terrain: Option<&eg_terrain>,
    places: *const eg_vec2,
    count: usize,
    out: *mut eg_vec3,
) -> eg_status {
    at_each(terrain, places, count, out, |ground, x, z| ground.normal(x, z).unwrap_or(DVec3::NAN).into())
}

/// What the ground is made of.
#[unsafe(no_mangle)]
pub extern "C" fn eg_surface(
    terrain: Option<&eg_terrain>,
    x: f64,
    z: f64,
    out: Option<&mut MaybeUninit<eg_surface_kind>>,
) -> eg_status {
    answer(out, || Ok(ground(terrain)?.surface(x, z).map(Into::into)))
}

/// Writes `count` surfaces, with `EG_SURFACE_NONE` where there is no ground.
#[unsafe(no_mangle)]
pub extern "C" fn eg_surfaces(
    terrain: Option<&eg_terrain>,
    places: *const eg_vec2,
    count: usize,
    out: *mut eg_surface_kind,
) -> eg_status {
    at_each(terrain, places, count, out, |ground, x, z| ground.surface(x, z).into())
}

/// The name of the recipe's own material there, or else that of the surface, such as "grass".
#[unsafe(no_mangle)]
pub extern "C" fn eg_material(terrain: Option<&eg_terrain>, x: f64, z: f64, out: *mut c_char, capacity: usize) -> i64 {
    text_out(out, capacity, || Ok(ground(terrain)?.material(x, z)))
}

/// The name of the biome, in a world that has them.
#[unsafe(no_mangle)]
pub extern "C" fn eg_biome(terrain: Option<&eg_terrain>, x: f64, z: f64, out: *mut c_char, capacity: usize) -> i64 {
    text_out(out, capacity, || Ok(ground(terrain)?.biome(x, z)))
}

/// The height of the sea, lake or river there. Dry ground has none.
#[unsafe(no_mangle)]
pub extern "C" fn eg_water_level(terrain: Option<&eg_terrain>, x: f64, z: f64) -> f64 {
    number(|| Ok(ground(terrain)?.water_level(x, z)))
}

/// Writes `count` water levels, with NaN where there is none.
#[unsafe(no_mangle)]
pub extern "C" fn eg_water_levels(
    terrain: Option<&eg_terrain>,
    places: *const eg_vec2,
    count: usize,
    out: *mut f64,
) -> eg_status {
    at_each(terrain, places, count, out, |ground, x, z| ground.water_level(x, z).unwrap_or(f64::NAN))
}

/// Metres a second: downstream in a river, and zero in a lake or the sea. Dry ground has none.
#[unsafe(no_mangle)]
pub extern "C" fn eg_water_flow(
    terrain: Option<&eg_terrain>,
    x: f64,
    z: f64,
    out: Option<&mut MaybeUninit<eg_vec2>>,
) -> eg_status {
    answer(out, || Ok(ground(terrain)?.water_flow(x, z).map(Into::into)))
}

/// The body of a batch that has no work to share.
fn at_each<T>(
    terrain: Option<&eg_terrain>,
    places: *const eg_vec2,
    count: usize,
    out: *mut T,
    ask: impl Fn(&Terrain, f64, f64) -> T,
) -> eg_status {
    status(|| {
        let ground = ground(terrain)?;
        for (place, out) in items("places", places, count)?.iter().zip(room(out, count)?) {
            out.write(ask(ground, place.x, place.z));
        }
        Ok(true)
    })
}
