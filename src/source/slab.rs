//! Two parallel, tilted planes that hold a square of ground between them.
//!
//! On a slope they are far closer together than its lowest and highest height.

use glam::{DVec2, I64Vec2, Vec2};

use super::ray::{MARGIN, Passage, Span, Track};
use crate::grid::CORNERS;

/// The relative error allowed for in `f32` arithmetic.
const ROUNDING: f64 = 1e-6;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Slab {
    /// Metres for a cell along x and z.
    slope: Vec2,
    /// Metres: the upper plane's height at the square's centre, and the way down to the lower, never 0.
    top: f32,
    thickness: f32,
}

impl Slab {
    /// For a square that is all hole.
    pub const EMPTY: Self = Self { slope: Vec2::ZERO, top: f32::NEG_INFINITY, thickness: 1.0 };

    /// For the vertices of a square. Holes are passed over.
    pub fn around<const SIDE: usize>(rows: &[[f32; SIDE]; SIDE]) -> Self {
        let rise = |k: usize| Vec2::new(rows[k][SIDE - 1] - rows[k][0], rows[SIDE - 1][k] - rows[0][k]);
        let slope = (0..SIDE).map(rise).sum::<Vec2>() / (SIDE * (SIDE - 1)) as f32;
        let slope = Vec2::select(slope.is_nan_mask(), Vec2::ZERO, slope);
        // Column by column, and with comparisons that pass over NaN, so that it vectorises.
        let mut lows = [f32::INFINITY; SIDE];
        let mut highs = [f32::NEG_INFINITY; SIDE];
        for (z, row) in rows.iter().enumerate() {
            for x in 0..SIDE {
                let height = row[x] - slope.y * z as f32;
                lows[x] = if height < lows[x] { height } else { lows[x] };
                highs[x] = if height > highs[x] { height } else { highs[x] };
            }
        }
        let ranges = (0..SIDE).map(|x| [lows[x], highs[x]].map(|height| f64::from(height - slope.x * x as f32)));
        Self::padded(slope, ranges, (SIDE - 1) as f64)
    }

    /// For 4 × 4 squares, row by row, that are `side` cells wide.
    pub fn around_slabs(parts: &[Slab; 16], side: i64) -> Self {
        let solid = || (0..).zip(parts).filter(|(_, part)| !part.is_empty());
        let slope = solid().map(|(_, part)| part.slope).sum::<Vec2>() / solid().count().max(1) as f32;
        let ranges = solid().flat_map(|(index, part)| {
            CORNERS.map(|corner| {
                let vertex = (I64Vec2::new(index % 4, index / 4) + corner) * side;
                part.range_at(corner * side - side / 2).map(|height| height - slope.as_dvec2().dot(vertex.as_dvec2()))
            })
        });
        Self::padded(slope, ranges, 4.0 * side as f64)
    }

    /// `ranges` are measured from a plane with this slope through the first vertex, at height 0.
    fn padded(slope: Vec2, ranges: impl Iterator<Item = [f64; 2]>, side: f64) -> Self {
        let [low, high] = union(ranges);
        if low > high {
            return Self::EMPTY;
        }
        let padding = MARGIN + ROUNDING * (low.abs() + high.abs() + side * f64::from(slope.abs().element_sum()));
        let top = high + padding + slope.as_dvec2().element_sum() * side / 2.0;
        Self { slope, top: top as f32, thickness: (high - low + 2.0 * padding) as f32 }
    }

    pub fn is_empty(&self) -> bool {
        self.top == f32::NEG_INFINITY
    }

    /// No two neighbouring vertices differ by more.
    pub fn steepest_rise(&self) -> f64 {
        f64::from(self.thickness + self.slope.abs().max_element())
    }

    /// The planes' heights at a vertex, which counts from the square's centre.
    pub fn range_at(&self, vertex: I64Vec2) -> [f64; 2] {
        let top = f64::from(self.top) + self.slope.as_dvec2().dot(vertex.as_dvec2());
        [top - f64::from(self.thickness), top]
    }

    /// The lowest and highest that they are between two such vertices.
    pub fn range(&self, first: I64Vec2, last: I64Vec2) -> [f64; 2] {
        let rises = self.slope.as_dvec2() * (last - first).as_dvec2();
        let [low, high] = self.range_at(first);
        [low + rises.min(DVec2::ZERO).element_sum(), high + rises.max(DVec2::ZERO).element_sum()]
    }

    /// The part of a passage that is between the planes, if any is. The square is `side` cells wide.
    #[inline(always)]
    pub fn clip(&self, track: &Track<'_>, passage: &Passage, side: f64) -> Option<Span> {
        let slope = self.slope.as_dvec2();
        let gap = track.origin_height - f64::from(self.top) - slope.dot(track.origin_in(passage, side));
        passage.span.where_between(gap, track.climb - slope.dot(track.velocity()), [-f64::from(self.thickness), 0.0])
    }
}

/// Low is above high if there are no ranges.
pub fn union(ranges: impl Iterator<Item = [f64; 2]>) -> [f64; 2] {
    ranges.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], range| [low.min(range[0]), high.max(range[1])])
}
