//! Roads and villages.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use crate::errors::eg_status;
use crate::pointers::{EG_NAME_SIZE, answer, list, name};
use crate::terrain::{eg_terrain, ground};
use crate::vectors::{eg_vec2, eg_vec3};

/// A point on the centre line of a road, or of a bridge's deck.
#[repr(C)]
pub struct eg_road_point {
    pub point: eg_vec3,
    /// Its length is 1. Roads run both ways, so its sign means nothing.
    pub direction: eg_vec2,
}

#[repr(C)]
pub struct eg_village {
    pub name: [c_char; EG_NAME_SIZE],
    /// On its road.
    pub centre: eg_vec3,
}

/// The nearest point of road, if one is within `max_distance` on the map.
#[unsafe(no_mangle)]
pub extern "C" fn eg_nearest_road(
    terrain: Option<&eg_terrain>,
    x: f64,
    z: f64,
    max_distance: f64,
    out: Option<&mut MaybeUninit<eg_road_point>>,
) -> eg_status {
    answer(out, || {
        let found = ground(terrain)?.nearest_road(x, z, distance(max_distance)?);
        Ok(found.map(|road| eg_road_point { point: road.point.into(), direction: road.direction.into() }))
    })
}

/// The nearest village, if one is within `max_distance` on the map. It looks at most 256 km out.
#[unsafe(no_mangle)]
pub extern "C" fn eg_nearest_village(
    terrain: Option<&eg_terrain>,
    x: f64,
    z: f64,
    max_distance: f64,
    out: Option<&mut MaybeUninit<eg_village>>,
) -> eg_status {
    answer(out, || {
        let found = ground(terrain)?.nearest_village(x, z, distance(max_distance)?);
        Ok(found.map(|village| eg_village { name: name(village.name), centre: village.centre.into() }))
    })
}

/// The shortest way by road between the roads that are nearest to two places, as points on their surface at most 20 m
/// apart. It fails if there is none. Each end must be within 20 km of a road, and within 500 km of the other.
#[unsafe(no_mangle)]
pub extern "C" fn eg_road_route(
    terrain: Option<&eg_terrain>,
    from: eg_vec2,
    to: eg_vec2,
    out: *mut eg_vec3,
    capacity: usize,
) -> i64 {
    list(out, capacity, || Ok(ground(terrain)?.road_route(from.into(), to.into())?.into_iter().map(Into::into)))
}

fn distance(metres: f64) -> Result<f64, String> {
    if metres >= 0.0 { Ok(metres) } else { Err(format!("`max_distance` is {metres}, but must be 0 or more")) }
}
