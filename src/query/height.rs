//! The ground under one point.

use glam::{DVec2, DVec3};

use super::Hit;
use crate::grid::{Half, Quad, Spot, Triangle, TriangleId};
use crate::source::solid;
use crate::terrain::Terrain;

impl Terrain {
    /// The height of the drawn surface at (x, z). `None` over a hole or off the ground.
    ///
    /// It finds the cell, picks one of its two triangles with a half-space test, and regenerates
    /// that triangle's vertices. It takes no lock, and allocates only to add to the terrain's [memory](Self::with_cache).
    #[inline]
    pub fn height(&self, x: f64, z: f64) -> Option<f64> {
        let height = self.source.height(x, z);
        if height.is_nan() { self.height_on_border(x, z) } else { Some(height) }
    }

    /// The rim of a hole is ground, and so is the far border.
    #[cold]
    fn height_on_border(&self, x: f64, z: f64) -> Option<f64> {
        let (spot, heights) = self.under(x, z)?;
        Some(spot.id.half.interpolate(heights, spot.fraction))
    }

    /// The upward unit normal of the triangle at (x, z).
    pub fn normal(&self, x: f64, z: f64) -> Option<DVec3> {
        let (spot, heights) = self.under(x, z)?;
        Some(self.grid.normal(spot.id.half, heights))
    }

    /// The triangle at (x, z).
    pub fn triangle(&self, x: f64, z: f64) -> Option<Triangle> {
        let (spot, heights) = self.under(x, z)?;
        Some(self.grid.triangle(spot.id, heights))
    }

    /// The triangle with this id, unless it touches a hole or is off the ground.
    pub fn triangle_by_id(&self, id: TriangleId) -> Option<Triangle> {
        Some(self.grid.triangle(id, self.source.triangle(id)?))
    }

    /// A sampled field's number for a triangle: `2 * (z * (columns - 1) + x) + half`. Holes keep
    /// their numbers. `None` for endless ground, and outside the field.
    pub fn triangle_index(&self, id: TriangleId) -> Option<usize> {
        (!self.is_endless() && self.grid.has_cell(id.cell)).then(|| self.grid.triangle_index(id))
    }

    /// The reverse of [`triangle_index`](Self::triangle_index).
    pub fn triangle_id(&self, index: usize) -> Option<TriangleId> {
        (!self.is_endless()).then(|| self.grid.triangle_id(index)).filter(|id| self.grid.has_cell(id.cell))
    }

    /// The cell at (x, z), if either of its triangles exists.
    pub fn quad(&self, x: f64, z: f64) -> Option<Quad> {
        let spot = self.grid.locate(DVec2::new(x, z))?;
        let quad = |cell| self.grid.quad(cell, self.source.corners(cell, None));
        let own = quad(spot.id.cell);
        if Half::BOTH.iter().any(|&half| own.triangle(half).is_some()) {
            return Some(own);
        }
        Some(quad(self.source.beside_hole(spot)?.0.id.cell))
    }

    /// The height of the curved patch through the cell's four corners.
    ///
    /// It has no crease along the diagonal, but it is not the surface that is drawn and hit. Beside
    /// a hole, where a corner is missing, it is [`height`](Self::height).
    pub fn bilinear_height(&self, x: f64, z: f64) -> Option<f64> {
        let Spot { id, fraction } = self.grid.locate(DVec2::new(x, z))?;
        let [north_west, north_east, south_west, south_east] = self.source.corners(id.cell, None).map(f64::from);
        let north = north_west + fraction.x * (north_east - north_west);
        let south = south_west + fraction.x * (south_east - south_west);
        let height = north + fraction.y * (south - north);
        if height.is_nan() { self.height(x, z) } else { Some(height) }
    }

    /// The ground straight above or below a point, and how far away it is.
    #[inline]
    pub(crate) fn plumb(&self, from: DVec3) -> Option<Hit> {
        let (spot, heights) = self.under(from.x, from.z)?;
        let point = from.with_y(spot.id.half.interpolate(heights, spot.fraction));
        let normal = self.grid.normal(spot.id.half, heights);
        Some(Hit { distance: (point.y - from.y).abs(), point, normal, triangle: spot.id })
    }

    /// The triangle under a point, and its vertices' heights.
    #[inline]
    pub(crate) fn under(&self, x: f64, z: f64) -> Option<(Spot, [f32; 3])> {
        let spot = self.grid.locate(DVec2::new(x, z))?;
        match solid(spot.id.half, self.source.corners(spot.id.cell, Some(spot.id.half.unused_corner()))) {
            Some(heights) => Some((spot, heights)),
            None => self.source.beside_hole(spot),
        }
    }
}
