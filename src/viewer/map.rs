//! Shaded relief, with north at the top.

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use rayon::prelude::*;

use crate::recipe::{Surface, Texture};
use crate::terrain::Terrain;

const NO_GROUND: [u8; 3] = [28, 30, 36];
/// Rows that are shaded together, from one set of heights.
const BAND: usize = 32;

/// sRGB pixels, row by row, that are `spacing` metres apart.
pub fn relief_map(terrain: &Terrain, centre: DVec2, spacing: f64, size: UVec2) -> Vec<[u8; 3]> {
    let first = centre - (size.as_dvec2() - 1.0) / 2.0 * spacing;

    let mut pixels = vec![NO_GROUND; size.x as usize * size.y as usize];
    pixels.par_chunks_mut(BAND * size.x as usize).enumerate().for_each(|(band, pixels)| {
        shade_band(terrain, first + DVec2::Y * (band * BAND) as f64 * spacing, spacing, size, pixels);
    });
    pixels
}

fn shade_band(terrain: &Terrain, first: DVec2, spacing: f64, size: UVec2, pixels: &mut [[u8; 3]]) {
    // One more all round, for the slopes.
    let (columns, rows) = (size.x as usize + 2, pixels.len() / size.x as usize + 2);
    let point = |k: usize| first + (DVec2::new((k % columns) as f64, (k / columns) as f64) - 1.0) * spacing;
    let points: Vec<_> = (0..columns * rows).map(point).collect();
    let mut heights = vec![0.0; points.len()];
    terrain.heights(&points, &mut heights);

    for (index, pixel) in pixels.iter_mut().enumerate() {
        let k = (index / size.x as usize + 1) * columns + index % size.x as usize + 1;
        let Some(surface) = terrain.surface(points[k].x, points[k].y) else { continue };
        let [west, east, north, south] = [k - 1, k + 1, k - columns, k + columns]
            .map(|other| if heights[other].is_nan() { heights[k] } else { heights[other] });
        let normal = DVec3::new(west - east, 2.0 * spacing, north - south).normalize();
        *pixel = colour(terrain, surface, DVec3::new(points[k].x, heights[k], points[k].y), normal)
            .to_array()
            .map(|level| level as u8);
    }
}

fn colour(terrain: &Terrain, surface: Surface, point: DVec3, normal: DVec3) -> DVec3 {
    let (rules, material) = (terrain.surface_rules(), surface.material());
    let above_water = point.y - terrain.scenery.water_surface(point.xz()).unwrap_or(0.0);
    let rgb = |colour: [u8; 3]| DVec3::from(colour.map(f64::from));
    let own = rgb((material.colour)(rules));
    let paint = match material.texture {
        Texture::Waves => return (own * 1.5).lerp(DVec3::new(105.0, 175.0, 190.0), (above_water / 25.0).exp()),
        Texture::Turf => own.lerp(rgb(rules.dry_colour), (above_water / 700.0).clamp(0.0, 1.0)) * 1.15,
        Texture::Grains | Texture::Powder => own * 0.9,
        Texture::Stone | Texture::Packed => own,
    };
    // Light from the north-west, or hills would read as hollows. Shade is bluer than sunlight.
    let sun = normal.dot(DVec3::new(-1.0, 1.2, -1.0).normalize()).max(0.0);
    paint * (DVec3::new(0.36, 0.4, 0.5) * (0.5 + 0.5 * normal.y) + DVec3::new(1.12, 1.06, 0.94) * sun)
}
