//! The ground around a point, for engines that take only their own height fields.

use glam::{DVec2, DVec3};

use crate::error::{Error, check_range};
use crate::field::HeightField;
use crate::source::range_of;
use crate::terrain::Terrain;

/// A rectangle of heights in a frame at its own centre, so that `f32` holds it anywhere.
///
/// Its surface is the terrain's if each cell is split from its (+x, −z) to its (−x, +z) corner.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HeightPatch {
    /// Where to place it, in metres. Subtract your floating origin from it in `f64`.
    pub centre: DVec3,
    /// The metres from its first to its last vertex, along x and z.
    pub width: DVec2,
    /// The vertices along x.
    pub columns: usize,
    /// The vertices along z.
    pub rows: usize,
    /// Metres above `centre`, without rounding, row by row from the least x and z. Holes are NaN.
    pub heights: Vec<f32>,
}

impl Terrain {
    /// The whole cells that cover the ground within `reach` metres of (x, z), along each axis.
    /// What is off the ground is left out.
    pub fn patch_around(&self, x: f64, z: f64, reach: f64) -> Result<HeightPatch, Error> {
        check_range("the patch's reach", reach, 0.0..=f64::MAX)?;
        let cells = self.cells_covering(DVec2::new(x, z) - reach, DVec2::new(x, z) + reach)?;
        let size = (cells.size() + 1).as_u64vec2();
        let mut heights = HeightField::allocate(size)?;
        self.fill_grid(cells.first, size.x as usize, &mut heights);
        // A whole number between 0 and every height comes off each without rounding.
        let [low, high] = range_of(heights.iter().copied());
        let base = if low <= high { 0.0_f64.clamp(low, high).trunc() } else { 0.0 };
        heights.iter_mut().for_each(|height| *height -= base as f32);
        let width = cells.size().as_dvec2() * self.cell_size();
        let middle = self.grid.position(cells.first) + width / 2.0;
        let centre = DVec3::new(middle.x, base, middle.y);
        Ok(HeightPatch { centre, width, columns: size.x as usize, rows: size.y as usize, heights })
    }
}
