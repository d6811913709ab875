//! The ground as one step sees it.

use glam::{DVec3, I64Vec2, Vec3Swizzles};

use crate::grid::Cells;
use crate::source::{HeightWindow, solid};
use crate::terrain::Terrain;

/// The vertices along a side of a [`Footprint`]: enough for the whole buggy on cells of 0.75 m.
const SIDE: i64 = 8;

/// The heights of the vertices around a buggy.
pub(super) type Footprint = HeightWindow<[f32; (SIDE * SIDE) as usize]>;

/// The cells of the footprint around a position.
pub(super) fn cells_around(terrain: &Terrain, position: DVec3) -> Cells {
    let cell = terrain.grid.nearest_cell(position.xz());
    Cells { first: cell - (SIDE / 2 - 1), last: cell + (SIDE / 2 - 1) }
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
