//! Heights at points, for any source, by way of its vertices.

use glam::{DVec2, I64Vec2};

use super::Source;

/// [`Source::height`] from a cell's corners.
#[inline]
pub fn height(source: &impl Source, x: f64, z: f64) -> f64 {
    source.grid().locate(DVec2::new(x, z)).map_or(f64::NAN, |spot| {
        let half = spot.id.half;
        half.interpolate(half.pick(&source.corners(spot.id.cell, Some(half.unused_corner()))), spot.fraction)
    })
}

/// [`Source::heights`] for a source that gains nothing from batches.
pub fn one_by_one(source: &impl Source, points: &[DVec2], out: &mut [f64]) {
    points.iter().zip(out).for_each(|(point, out)| *out = height(source, point.x, point.y));
}

/// [`Source::heights`] for a source that is quicker with many vertices at once.
pub fn in_batches(source: &dyn Source, points: &[DVec2], out: &mut [f64]) {
    /// Their vertices fill whole batches of the kernel.
    const POINTS: usize = 64;
    let grid = source.grid();
    let (mut vertices, mut heights, mut spots) = ([[I64Vec2::ZERO; 3]; POINTS], [[0.0; 3]; POINTS], [None; POINTS]);
    for (points, out) in points.chunks(POINTS).zip(out.chunks_mut(POINTS)) {
        for ((&point, spot), vertices) in points.iter().zip(&mut spots).zip(&mut vertices) {
            *spot = grid.locate(point);
            *vertices = spot.map_or([grid.first_vertex; 3], |spot| spot.id.vertices());
        }
        source.vertices(vertices[..points.len()].as_flattened(), heights[..points.len()].as_flattened_mut());
        for ((out, spot), &heights) in out.iter_mut().zip(&spots).zip(&heights) {
            *out = spot.map_or(f64::NAN, |spot| spot.id.half.interpolate(heights, spot.fraction));
        }
    }
}
