//! Which vertices are exported, and into which files.

use std::ops::Sub;
use std::path::{Path, PathBuf};

use glam::{DVec2, I64Vec2};

use super::{ExportOptions, Writer};
use crate::error::{Error, check_range};
use crate::field::HeightField;
use crate::grid::Grid;
use crate::terrain::Terrain;

/// Samples along a side of a region. It bounds the memory of a band.
const MAX_SIDE: i64 = 131_073;
const MAX_TILES: usize = 16_384;

/// A rectangle of at least 2 × 2 samples, all on the ground.
#[derive(Clone, Copy)]
pub(super) struct Region {
    grid: Grid,
    /// The vertex that is put at (0, 0), unless the region keeps its place.
    anchor: Option<I64Vec2>,
    /// The vertex of the north-west sample.
    pub first: I64Vec2,
    /// Cells between samples.
    pub step: i64,
    pub columns: usize,
    pub rows: usize,
    pub z_up: bool,
}

impl Region {
    pub fn covering(terrain: &Terrain, options: &ExportOptions) -> Result<Self, Error> {
        let cells = terrain.cells_covering(options.min, options.max)?;
        let step = i64::from(options.step);
        if !(1..=cells.size().min_element()).contains(&step) {
            let allowed = format!("from 1 to {}, the cells across the region", cells.size().min_element());
            return Err(Error::out_of_range("the step", step, allowed));
        }
        let size = cells.size() / step + 1;
        if size.max_element() > MAX_SIDE {
            let allowed = format!("at most {MAX_SIDE} samples along a side; take a smaller region or a larger step");
            return Err(Error::out_of_range("the export's size", format_args!("{} × {}", size.x, size.y), allowed));
        }
        // Cells past the last whole step are left out, and with Z up the steps go north.
        let first = cells.first + I64Vec2::new(0, if options.z_up { cells.size().y % step } else { 0 });
        Ok(Self {
            grid: terrain.grid,
            anchor: options.at_origin.then_some(first),
            first,
            step,
            columns: size.x as usize,
            rows: size.y as usize,
            z_up: options.z_up,
        })
    }

    /// Each file and its samples, row by row. The first is the largest, and the last the smallest.
    pub fn tiles(&self, path: &Path, options: &ExportOptions) -> Result<Vec<(PathBuf, Region)>, Error> {
        let tiles = match options.tile {
            Some(side) => self.split(path, side, usize::from(!options.no_overlap))?,
            None => vec![(path.into(), *self)],
        };
        let Region { columns, rows, .. } = tiles[0].1;
        // Whatever is written can be read back.
        if tiles[0].1.count() > HeightField::MAX_SAMPLES as u64 {
            let allowed = "at most 32,769² samples in a file; split it into tiles, or take a larger step";
            return Err(Error::out_of_range("the export's size", format_args!("{columns} × {rows}"), allowed));
        }
        Ok(tiles)
    }

    /// Neighbours share `overlap` rows or columns.
    fn split(&self, path: &Path, side: u32, overlap: usize) -> Result<Vec<(PathBuf, Region)>, Error> {
        check_range("the tile size", side, 2..=MAX_SIDE as u32)?;
        let side = side as usize;
        if overlap == 0 && !(self.columns.is_multiple_of(side) && self.rows.is_multiple_of(side)) {
            let size = format_args!("{} × {}", self.columns, self.rows);
            let allowed = format!("a multiple of {side} each way, for tiles that do not overlap");
            return Err(Error::out_of_range("the export's size", size, allowed));
        }
        let stride = side - overlap;
        let [across, down] = [self.columns, self.rows].map(|samples| (samples - overlap).div_ceil(stride));
        if across.saturating_mul(down) > MAX_TILES {
            let allowed = format!("at most {MAX_TILES} in all; take larger tiles");
            return Err(Error::out_of_range("the number of tiles", format_args!("{across} × {down}"), allowed));
        }
        // Tiles follow one another as the rows in them do.
        let runs_north = self.z_up && Writer::of(path)? == Writer::Npy;
        let tile = |i: usize, j: usize| {
            let mut name = path.file_stem().unwrap_or_default().to_owned();
            name.push(format!("_x{i}_y{j}."));
            name.push(path.extension().unwrap_or_default());
            let [columns, rows] = [self.columns - i * stride, self.rows - j * stride].map(|left| left.min(side));
            let first = self.vertex(i * stride, if runs_north { self.rows - j * stride - rows } else { j * stride });
            (path.with_file_name(name), Region { first, columns, rows, ..*self })
        };
        Ok((0..across * down).map(|index| tile(index % across, index / across)).collect())
    }

    pub fn keeps_its_place(&self) -> bool {
        self.anchor.is_none()
    }

    pub fn count(&self) -> u64 {
        self.columns as u64 * self.rows as u64
    }

    pub fn vertex(&self, column: usize, row: usize) -> I64Vec2 {
        self.first + I64Vec2::new(column as i64, row as i64) * self.step
    }

    /// The x and z of a sample, in metres.
    pub fn position(&self, column: usize, row: usize) -> DVec2 {
        let vertex = self.vertex(column, row);
        self.anchor
            .map_or_else(|| self.grid.position(vertex), |anchor| (vertex - anchor).as_dvec2() * self.grid.cell_size)
    }

    /// An (x, y, z) along the file's axes.
    pub fn turned<T: Default + Sub<Output = T>>(&self, [x, y, z]: [T; 3]) -> [T; 3] {
        if self.z_up { [x, T::default() - z, y] } else { [x, y, z] }
    }

    pub fn origin(&self) -> DVec2 {
        self.position(0, 0)
    }

    /// Metres between samples.
    pub fn spacing(&self) -> DVec2 {
        self.grid.cell_size * self.step as f64
    }

    /// Metres from the first sample to the last.
    pub fn width(&self) -> DVec2 {
        self.spacing() * DVec2::new((self.columns - 1) as f64, (self.rows - 1) as f64)
    }
}

/// A place on a map is east and north. Subtracting from 0 keeps "-0" out of the files.
pub(super) fn easting_northing(position: DVec2) -> DVec2 {
    DVec2::new(position.x, 0.0 - position.y)
}
