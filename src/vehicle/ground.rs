//! The ground as one step sees it.

use glam::{DVec3, I64Vec2, Vec3Swizzles};

use crate::grid::CORNERS;
use crate::source::solid;
use crate::terrain::Terrain;

/// The vertices along a side of a [`Footprint`]: enough for the whole buggy on cells of 0.75 m.
const SIDE: i64 = 8;
const COUNT: usize = (SIDE * SIDE) as usize;

/// The heights of the vertices around a buggy. A vertex keeps its slot as the square slides, so
/// moving one cell regenerates one row, in one batch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Footprint {
    first: Option<I64Vec2>,
    /// As bits, so that a buggy beside a hole (NaN) equals its copy.
    heights: [u32; COUNT],
}

impl Footprint {
    pub const EMPTY: Self = Self { first: None, heights: [0; COUNT] };

    fn slot(vertex: I64Vec2) -> usize {
        ((vertex.y & (SIDE - 1)) * SIDE + (vertex.x & (SIDE - 1))) as usize
    }

    /// Whether it holds the square of `side` vertices that starts at `vertex`.
    fn holds(&self, vertex: I64Vec2, side: i64) -> bool {
        self.first.is_some_and(|first| (vertex.cmpge(first) & (vertex + side).cmple(first + SIDE)).all())
    }

    pub fn follow(&mut self, terrain: &Terrain, position: DVec3) {
        let first = terrain.grid.nearest_cell(position.xz()) - (SIDE / 2 - 1);
        if self.first == Some(first) {
            return;
        }
        let (mut missing, mut heights, mut count) = ([I64Vec2::ZERO; COUNT], [0.0; COUNT], 0);
        for vertex in (0..SIDE * SIDE).map(|k| first + I64Vec2::new(k % SIDE, k / SIDE)) {
            if !terrain.grid.has_vertex(vertex) {
                self.heights[Self::slot(vertex)] = f32::NAN.to_bits();
            } else if !self.holds(vertex, 1) {
                missing[count] = vertex;
                count += 1;
            }
        }
        terrain.source.vertices(&missing[..count], &mut heights[..count]);
        for (&vertex, height) in missing[..count].iter().zip(heights) {
            self.heights[Self::slot(vertex)] = height.to_bits();
        }
        self.first = Some(first);
    }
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
pub(super) struct Ground<'a> {
    pub terrain: &'a Terrain,
    pub footprint: &'a Footprint,
    pub queries: u64,
}

impl Ground<'_> {
    /// The heights of the corners of a cell that the grid has.
    #[inline]
    pub fn corners(&self, cell: I64Vec2) -> [f32; 4] {
        if !self.footprint.holds(cell, 2) {
            return self.terrain.source.corners(cell, None);
        }
        CORNERS.map(|corner| f32::from_bits(self.footprint.heights[Footprint::slot(cell + corner)]))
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
