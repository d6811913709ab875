//! The ground as one step sees it.

use glam::{DVec3, I64Vec2, Vec3Swizzles};

use crate::grid::{CORNERS, Cells, cells_between};
use crate::inner_loop::each;
use crate::source::{HeightWindow, solid};
use crate::terrain::Terrain;

/// The vertices along a side of a [`Footprint`]: enough for the whole buggy on cells of 0.75 m.
pub(super) const FOOTPRINT_SIDE: i64 = 8;

/// Fine ground is regenerated in squares of this many vertices, with a bit of a word for each in a row.
const BLOCK: usize = u32::BITS as usize;
/// Vertices in one call of the source.
const BATCH: usize = 64;

/// The heights of the vertices around a buggy.
pub(super) type Footprint = HeightWindow<[f32; (FOOTPRINT_SIDE * FOOTPRINT_SIDE) as usize]>;

/// The cells of the footprint around a position.
pub(super) fn cells_around(terrain: &Terrain, position: DVec3) -> Cells {
    let cell = terrain.grid.nearest_cell(position.xz());
    Cells { first: cell - (FOOTPRINT_SIDE / 2 - 1), last: cell + (FOOTPRINT_SIDE / 2 - 1) }
}

/// The plane of the triangle under a point.
#[derive(Clone, Copy)]
pub(super) struct Below {
    /// Metres straight down to it. Negative under the ground.
    pub drop: f64,
    pub normal: DVec3,
}

impl Below {
    /// Metres to the plane, along its normal.
    pub fn gap(self) -> f64 {
        self.drop * self.normal.y
    }
}

/// A terrain, read through a footprint where that reaches and regenerated where it does not.
pub(super) struct GroundSampler<'a> {
    pub terrain: &'a Terrain,
    pub footprint: &'a Footprint,
    pub queries: u64,
}

impl GroundSampler<'_> {
    /// The heights of the corners of a cell that the grid has.
    #[inline]
    pub fn corners(&self, cell: I64Vec2) -> [f32; 4] {
        match self.footprint.holds(Cells::one(cell)) {
            true => self.footprint.corners(cell),
            false => self.terrain.source.corners(cell, None),
        }
    }

    /// Passes each of some cells that is `wanted` to `visit`, with its corners. Both count from the first cell.
    #[inline(always)]
    pub fn each_cell(&self, cells: Cells, wanted: impl Fn(I64Vec2) -> bool, mut visit: impl FnMut(I64Vec2, [f32; 4])) {
        let last = cells.last - cells.first;
        if self.footprint.holds(cells) {
            let offsets = cells_between(I64Vec2::ZERO, last).filter(|&offset| wanted(offset));
            return offsets.for_each(|offset| visit(offset, self.footprint.corners(cells.first + offset)));
        }
        let side = BLOCK as i64 - 1;
        for first in cells_between(I64Vec2::ZERO, last / side).map(|block| block * side) {
            let mut rows = [0; BLOCK];
            for at in cells_between(I64Vec2::ZERO, (last - first).min(I64Vec2::splat(side - 1))) {
                rows[at.y as usize] |= u32::from(wanted(first + at)) << at.x;
            }
            let heights = self.corners_of(cells.first + first, &rows);
            each_bit(&rows, |at| {
                visit(first + at, each(CORNERS, |corner| heights[(at + corner).y as usize][(at + corner).x as usize]));
            });
        }
    }

    /// Regenerates the corners of the cells whose bits are set, each once, in full batches.
    #[inline(never)]
    fn corners_of(&self, first: I64Vec2, cells: &[u32; BLOCK]) -> [[f32; BLOCK]; BLOCK] {
        let rows: [_; BLOCK] = std::array::from_fn(|row| cells[row] | cells[row.saturating_sub(1)]);
        let rows = rows.map(|cells| cells | cells << 1);
        let mut left: u32 = rows.iter().map(|row| row.count_ones()).sum();
        let mut heights = [[0.0; BLOCK]; BLOCK];
        let mut vertices = [first; BATCH];
        let mut count = 0;
        each_bit(&rows, |at| {
            vertices[count] = first + at;
            count += 1;
            left -= 1;
            if count == BATCH || left == 0 {
                let mut batch = [0.0; BATCH];
                self.terrain.source.vertices(&vertices[..count], &mut batch[..count]);
                for (vertex, height) in vertices[..count].iter().zip(batch) {
                    heights[(vertex.y - first.y) as usize][(vertex.x - first.x) as usize] = height;
                }
                count = 0;
            }
        });
        heights
    }

    /// The ground under a point, unless the point is more than `reach` metres from its plane.
    #[inline]
    pub fn within(&mut self, point: DVec3, reach: f64) -> Option<Below> {
        self.queries += 1;
        let grid = &self.terrain.grid;
        let spot = grid.locate(point.xz())?;
        let heights = solid(spot.id.half, self.corners(spot.id.cell))?;
        let drop = point.y - spot.id.half.interpolate(heights, spot.fraction);
        let slope = spot.id.half.rise(heights) / grid.cell_size;
        let near = drop <= 0.0 || drop * drop <= reach * reach * (1.0 + slope.length_squared());
        near.then(|| Below { drop, normal: grid.normal(spot.id.half, heights) })
    }

    pub fn below(&mut self, point: DVec3) -> Option<Below> {
        self.within(point, f64::INFINITY)
    }
}

/// Passes the column and row of each set bit to `visit`.
#[inline(always)]
fn each_bit(rows: &[u32; BLOCK], mut visit: impl FnMut(I64Vec2)) {
    for (row, mut bits) in (0..).zip(rows.iter().copied()) {
        while bits != 0 {
            visit(I64Vec2::new(bits.trailing_zeros().into(), row));
            bits &= bits - 1;
        }
    }
}
