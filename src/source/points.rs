//! Heights at points, for any source, by way of its vertices.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use glam::{DVec2, I64Vec2};

use super::Source;
use crate::grid::lanes::{Spots, interpolate_points};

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
    points.iter().zip(out).for_each(|(point, out)| *out = source.height(point.x, point.y));
}

/// [`Source::heights`] for a source that is quicker with many vertices at once.
pub fn in_batches(source: &dyn Source, points: &[DVec2], out: &mut [f64]) {
    let grid = source.grid();
    let whole = points.len() / 16 * 16;
    dispatch!(Level::new(), simd => {
        interpolate_points(simd, grid, &points[..whole], out, #[inline(always)] |spots| triangles(simd, source, spots));
    });
    // The rest would leave most lanes idle.
    let points = &points[whole..];
    let out = &mut out[whole..];
    if points.is_empty() {
        return;
    }
    let mut vertices = [[grid.first_vertex; 3]; 16];
    let mut heights = [[0.0; 3]; 16];
    let mut spots = [None; 16];
    for ((&point, spot), vertices) in points.iter().zip(&mut spots).zip(&mut vertices) {
        *spot = grid.locate(point).inspect(|spot| *vertices = spot.id.vertices());
    }
    source.vertices(vertices[..points.len()].as_flattened(), heights[..points.len()].as_flattened_mut());
    for ((out, spot), heights) in out.iter_mut().zip(spots).zip(heights) {
        *out = spot.map_or(f64::NAN, |spot| spot.id.half.interpolate(heights, spot.fraction));
    }
}

/// [`Source::heights`] for a source in two tiers, whose spans are 2 to the power of `shift` cells wide.
///
/// A batch takes its points' first vertices, then their second and third, so scattered points would load each span thrice.
pub fn in_batches_if_close(source: &impl Source, shift: u32, points: &[DVec2], out: &mut [f64]) {
    let half_span = source.grid().cell_size.x * f64::from(1 << shift) / 2.0;
    for (points, out) in points.chunks(64).zip(out.chunks_mut(64)) {
        match points.windows(2).take(3).any(|pair| (pair[0] - pair[1]).abs().max_element() < half_span) {
            true => in_batches(source, points, out),
            false => one_by_one(source, points, out),
        }
    }
}

/// The heights of the vertices of sixteen triangles, in the order of [`Spots::vertices`].
#[cfg_attr(optimised, inline(always))]
fn triangles<S: Simd>(simd: S, source: &dyn Source, spots: &[Spots<S>; 2]) -> [f32x16<S>; 3] {
    let mut vertices = [[[[0_i64; 8]; 2]; 2]; 3];
    let mut heights = [[0.0; 16]; 3];
    for half in 0..2 {
        for (vertices, [x, z]) in vertices.iter_mut().zip(spots[half].vertices()) {
            vertices[half] = [*x.zip_low(z), *x.zip_high(z)];
        }
    }
    source.vertices(bytemuck::cast_slice::<_, I64Vec2>(&vertices), heights.as_flattened_mut());
    [f32x16::load_array(simd, heights[0]), f32x16::load_array(simd, heights[1]), f32x16::load_array(simd, heights[2])]
}
