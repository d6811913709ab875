//! Follows a ray from cell to cell.
//!
//! The ray's height above the ground is worked out once at each edge that it crosses, and carried
//! into the next triangle. A hit is a change of sign, so no ray can slip between two triangles.

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};

use super::{Crossing, MARGIN};
use crate::grid::{CORNERS, Half, Spot, TriangleId, floor};
use crate::source::{Source, solid};

/// Cells whose corners fill sixteen SIMD lanes: four for the first, and two for each of the rest.
pub(super) const RUN: usize = 7;
/// Up to this many cells are cheaper one by one, since a hit may spare the rest.
pub(super) const FEW: usize = 3;

pub(crate) struct Walker<'a> {
    source: &'a dyn Source,
    origin: DVec3,
    pub direction: DVec3,
    /// Positions count in cells from this vertex, which keeps them small.
    pub base: I64Vec2,
    pub start: DVec2,
    pub cells_per_metre: DVec2,
    /// How far the ray has been followed, and its height above the ground there (NaN over a hole).
    reached: f64,
    pub gap: f64,
}

/// The part of the ray over one cell.
#[derive(Clone, Copy, Default)]
struct Passage {
    /// From `base`.
    cell: I64Vec2,
    /// Where the cell's corners are among the run's vertices.
    corners: [usize; 4],
    leaves_at: f64,
}

impl<'a> Walker<'a> {
    /// The ray comes within 10⁷ m of the ground.
    pub fn new(source: &'a dyn Source, origin: DVec3, direction: DVec3) -> Self {
        let grid = source.grid();
        let mut position = grid.in_cells(origin.xz());
        // Division may round a start on the far border past it.
        position = DVec2::select(origin.xz().cmple(grid.max), position.min(grid.last_vertex.as_dvec2()), position);
        let base = position.as_i64vec2();
        let cells_per_metre = direction.xz() / grid.cell_size;
        Self {
            source,
            origin,
            direction,
            base,
            start: position - base.as_dvec2(),
            cells_per_metre,
            reached: f64::NAN,
            gap: f64::NAN,
        }
    }

    pub fn position(&self, distance: f64) -> DVec2 {
        self.start + self.cells_per_metre * distance
    }

    pub fn height(&self, distance: f64) -> f64 {
        self.origin.y + self.direction.y * distance
    }

    /// The nearest cell of the ground to a position.
    pub fn cell_at(&self, position: DVec2) -> I64Vec2 {
        let grid = self.source.grid();
        (self.base + I64Vec2::new(floor(position.x), floor(position.y))).clamp(grid.first_vertex, grid.last_cell())
    }

    /// The first crossing between two distances along the ray.
    pub fn walk(&mut self, from: f64, to: f64) -> Option<Crossing> {
        if from != self.reached {
            (self.reached, self.gap) = (from, f64::NAN);
        }
        let forwards = self.cells_per_metre.cmpge(DVec2::ZERO);
        let (step, far_side) = (I64Vec2::from(forwards) * 2 - 1, I64Vec2::from(forwards));
        let metres_per_cell = self.cells_per_metre.recip();
        let mut cell = self.cell_at(self.position(from)) - self.base;
        loop {
            let (mut vertices, mut heights, mut run) = ([I64Vec2::ZERO; 16], [0.0; 16], [Passage::default(); RUN]);
            vertices[..4].copy_from_slice(&CORNERS.map(|corner| self.base + cell + corner));
            let (mut corners, mut count, mut ended) = ([0, 1, 2, 3], 0, false);
            while count < RUN && !ended {
                // 0 × ∞, for a ray along a grid line, is NaN, which `min` passes over.
                let exits = (((cell + far_side).as_dvec2() - self.start) * metres_per_cell)
                    .to_array()
                    .map(|exit| exit.min(f64::MAX));
                let axis = usize::from(exits[1] < exits[0]);
                run[count] = Passage { cell, corners, leaves_at: exits[axis].min(to) };
                count += 1;
                cell += [I64Vec2::X, I64Vec2::Y][axis] * step;
                ended = exits[axis] >= to || !self.source.grid().has_cell(self.base + cell);
                if count < RUN {
                    // The two corners in front become the two behind.
                    let front = (far_side[axis] as usize) << axis;
                    for (new, corner) in [front, front | 2 >> axis].into_iter().enumerate() {
                        corners[corner ^ 1 << axis] = std::mem::replace(&mut corners[corner], 2 * count + 2 + new);
                        vertices[corners[corner]] = self.base + cell + CORNERS[corner];
                    }
                }
            }
            let (source, batched) = (self.source, count > FEW);
            if batched {
                source.vertices(&vertices[..2 * count + 2], &mut heights[..2 * count + 2]);
            }
            let hit = run[..count].iter().enumerate().find_map(|(k, passage)| {
                let corners = if batched {
                    passage.corners.map(|corner| heights[corner])
                } else {
                    source.corners(self.base + passage.cell, None)
                };
                // The last cell is always crossed in full, which leaves a gap for the caller.
                let last = ended && k + 1 == count;
                if !last && self.pass_over(passage, corners) { None } else { self.cross_cell(passage, corners) }
            });
            if hit.is_some() || ended {
                return hit;
            }
        }
    }

    /// Moves past a cell if the ray stays above all its corners. The margin is far more than
    /// rounding, so the next cell finds the same sign with no gap carried into it.
    #[inline]
    fn pass_over(&mut self, passage: &Passage, corners: [f32; 4]) -> bool {
        let leaves_at = passage.leaves_at.max(self.reached);
        let lowest = self.height(if self.direction.y < 0.0 { leaves_at } else { self.reached }) - MARGIN;
        let clear = corners.iter().fold(true, |clear, &corner| clear & (f64::from(corner) < lowest));
        if clear {
            (self.reached, self.gap) = (leaves_at, f64::NAN);
        }
        clear
    }

    fn cross_cell(&mut self, passage: &Passage, corners: [f32; 4]) -> Option<Crossing> {
        let (enters_at, leaves_at) = (self.reached, passage.leaves_at.max(self.reached));
        let fraction = |distance| (self.position(distance) - passage.cell.as_dvec2()).clamp(DVec2::ZERO, DVec2::ONE);
        let (entry, exit, cell) = (fraction(enters_at), fraction(leaves_at), self.base + passage.cell);
        match Half::diagonal_between(entry, exit) {
            None => self.cross_triangle(cell, corners, [entry, exit], leaves_at),
            Some(share) => {
                let diagonal = entry + (exit - entry) * share;
                self.cross_triangle(cell, corners, [entry, diagonal], enters_at + (leaves_at - enters_at) * share)
                    .or_else(|| self.cross_triangle(cell, corners, [diagonal, exit], leaves_at))
            }
        }
    }

    #[inline]
    fn cross_triangle(
        &mut self,
        cell: I64Vec2,
        corners: [f32; 4],
        ends: [DVec2; 2],
        leaves_at: f64,
    ) -> Option<Crossing> {
        let (enters_at, carried) = (self.reached, self.gap);
        (self.reached, self.gap) = (leaves_at, f64::NAN);
        let middle = (ends[0] + ends[1]) / 2.0;
        let own = Spot { id: TriangleId::new(cell, Half::at(middle)), fraction: middle };
        let (Spot { id, fraction }, heights) = match solid(own.id.half, corners) {
            Some(heights) => (own, heights),
            None => self.source.beside_hole(own)?,
        };
        let gap = |distance, at: DVec2| self.height(distance) - id.half.interpolate(heights, at + (fraction - middle));
        let before = if carried.is_nan() { gap(enters_at, ends[0]) } else { carried };
        self.gap = gap(leaves_at, ends[1]);
        if before * self.gap > 0.0 {
            return None;
        }
        let share = if before == 0.0 { 0.0 } else { before / (before - self.gap) };
        let distance = enters_at + (leaves_at - enters_at) * share;
        Some(Crossing { distance, triangle: id, normal: self.source.grid().normal(id.half, heights) })
    }
}
