//! Points that lie close together, as those of a scan do, and share their vertices.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8, u8x64, u32x16};
use glam::{DVec2, I64Vec2};

use crate::grid::lanes::{Spots, lane_bytes};
use crate::source::GridSlice;
use crate::terrain::Terrain;

/// The most points in a cluster.
pub(super) const RUN: usize = 256;
/// The most vertices under one. It is a power of two.
const VERTICES: usize = 2 * RUN;

/// The vertex heights of a rectangle that holds some points.
pub(super) struct Cluster<'a> {
    first: I64Vec2,
    columns: usize,
    count: usize,
    heights: &'a [f32; VERTICES],
}

impl<'a> Cluster<'a> {
    /// Regenerates the points' bounding box into `room`, if it has fewer vertices than their triangles do.
    #[cfg_attr(optimised, inline(always))]
    pub fn around<S: Simd>(
        simd: S,
        terrain: &Terrain,
        points: &[DVec2],
        room: &'a mut Option<[f32; VERTICES]>,
    ) -> Option<Self> {
        let (grid, most) = (&terrain.grid, 2 * points.len());
        // Scattered points nearly always fail on their ends alone.
        let ends = (grid.in_cells(points[0]) - grid.in_cells(points[points.len() - 1])).abs();
        if points.len() < 4 || (ends + 1.0).element_product() > most as f64 {
            return None;
        }
        let [min, max] = bounding_box(simd, points)?;
        let first = grid.nearest_cell(min);
        let size = grid.nearest_cell(max) - first + 2;
        if size.x.saturating_mul(size.y) > most as i64 {
            return None;
        }
        let (columns, count, heights) =
            (size.x as usize, size.element_product() as usize, room.get_or_insert([0.0; _]));
        terrain.source.fill(GridSlice::new(first, 1, columns, &mut heights[..count]));
        Some(Self { first, columns, count, heights })
    }

    /// The heights of the vertices of sixteen triangles, in the order of [`Spots::vertices`].
    #[cfg_attr(optimised, inline(always))]
    pub fn triangles<S: Simd>(&self, simd: S, [low, high]: &[Spots<S>; 2]) -> [f32x16<S>; 3] {
        let (low, high, mut heights) = (low.vertices(), high.vertices(), [f32x16::splat(simd, 0.0); 3]);
        for k in 0..3 {
            let mut along = [u32x16::splat(simd, 0); 2];
            for axis in 0..2 {
                let indices: u32x16<S> =
                    low[k][axis].bitcast::<u32x16<S>>().unzip_low(high[k][axis].bitcast::<u32x16<S>>());
                along[axis] = indices - self.first[axis] as u32;
            }
            // A point off the ground may have any place here, since its height is not used.
            let places = along[1] * self.columns as u32 + along[0];
            heights[k] = if self.count <= 16 {
                f32x16::from_slice(simd, &self.heights[..16]).swizzle_dyn(lane_bytes(places).bitcast::<u8x64<S>>())
            } else {
                f32x16::from_fn(simd, |lane| self.heights[places[lane] as usize % VERTICES])
            };
        }
        heights
    }
}

/// The least and the greatest x and z of at least four points. `None` if one is NaN.
#[cfg_attr(optimised, inline(always))]
fn bounding_box<S: Simd>(simd: S, points: &[DVec2]) -> Option<[DVec2; 2]> {
    let last = f64x8::from_slice(simd, bytemuck::cast_slice(&points[points.len() - 4..]));
    let (mut min, mut max, mut sum) = (last, last, last);
    for four in points.as_chunks::<4>().0 {
        let four = f64x8::from_slice(simd, bytemuck::cast_slice(four));
        (min, max, sum) = (min.min(four), max.max(four), sum + four);
    }
    let [min, max]: [[DVec2; 4]; 2] = bytemuck::cast([*min, *max]);
    let corners = [min.into_iter().reduce(DVec2::min)?, max.into_iter().reduce(DVec2::max)?];
    sum.is_nan().all_false().then_some(corners)
}
