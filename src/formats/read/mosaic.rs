//! Tiles of one survey, joined into one field.

use std::path::PathBuf;

use glam::{DVec2, I64Vec2};

use super::crs::Axes;
use super::input::{Outcome, reserve};
use super::place::Place;
use super::raster::Raster;
use super::{Import, ImportOptions};
use crate::field::HeightField;

/// How far a tile's sample may be from the first tile's grid, in cells.
const MISALIGNMENT: f64 = 0.05;
/// Tiles that cover less than one part in this many of the rectangle around them do not adjoin.
const SPARSEST: u64 = 16;

/// Heights in metres, from the north-west.
pub(super) struct Tile {
    pub path: PathBuf,
    pub samples: Vec<f32>,
    pub columns: usize,
    pub rows: usize,
    pub place: Place,
    pub notes: Vec<String>,
}

impl Tile {
    fn size(&self) -> I64Vec2 {
        I64Vec2::new(self.columns as i64, self.rows as i64)
    }

    /// The column and row at which another tile starts.
    fn offset_of(&self, other: &Tile) -> Outcome<I64Vec2> {
        let (own, others, name) = (self.place, other.place, self.path.display());
        if !own.is_known || !others.is_known {
            return Err(format!("it cannot be joined to {name}, since they do not both say where they are").into());
        }
        let same_unit = match (own.axes, others.axes) {
            (Axes::Projected(a), Axes::Projected(b)) | (Axes::Geographic(a, _), Axes::Geographic(b, _)) => {
                (a / b - 1.0).abs() < 1e-9
            }
            _ => false,
        };
        let drift = (others.step / own.step - 1.0).abs() * other.size().as_dvec2();
        let offset = (others.north_west - own.north_west) / own.step * DVec2::new(1.0, -1.0);
        let is_aligned = (drift + (offset - offset.round()).abs()).cmple(DVec2::splat(MISALIGNMENT)).all();
        if !(same_unit && is_aligned && offset.abs().max_element() < 1e12) {
            return Err(
                format!("its samples are not on the same grid as those of {name}; merge them with gdalwarp").into()
            );
        }
        Ok(offset.round().as_i64vec2())
    }
}

#[derive(Default)]
pub(super) struct Mosaic {
    /// Each with its first column and row, which count from the first tile's.
    tiles: Vec<(I64Vec2, Tile)>,
    /// The least column and row, and those past the greatest.
    min: I64Vec2,
    max: I64Vec2,
}

impl Mosaic {
    pub fn add(&mut self, tile: Tile) -> Outcome<()> {
        let offset = self.tiles.first().map_or(Ok(I64Vec2::ZERO), |(_, first)| first.offset_of(&tile))?;
        if let Some((_, twin)) =
            self.tiles.iter().find(|(start, other)| (*start, other.size()) == (offset, tile.size()))
        {
            return Err(format!(
                "it covers the same ground as {}; name only the one with the heights",
                twin.path.display()
            )
            .into());
        }
        (self.min, self.max) = (self.min.min(offset), self.max.max(offset + tile.size()));
        let size = (self.max - self.min).as_u64vec2();
        Raster::check_size(size.x, size.y)
            .map_err(|error| format!("it is too far from the other tiles, or they are too many: {error}"))?;
        self.tiles.push((offset, tile));
        Ok(())
    }

    /// There is at least one tile.
    pub fn finish(mut self, options: &ImportOptions) -> Outcome<Import> {
        let (mut place, size, mut notes) = (self.tiles[0].1.place, (self.max - self.min).as_usizevec2(), Vec::new());
        for note in self.tiles.iter_mut().flat_map(|(_, tile)| std::mem::take(&mut tile.notes)) {
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
        let samples = if self.tiles.len() == 1 {
            self.tiles.remove(0).1.samples
        } else {
            place.north_west += self.min.as_dvec2() * place.step * DVec2::new(1.0, -1.0);
            self.join(size.x, size.y)?
        };
        let [origin, cell_size] = place.in_metres(size.y)?;
        let width = options.cell_size.unwrap_or(cell_size) * (size - 1).as_dvec2();
        Ok(Import { field: HeightField::new(samples, size.x, size.y, origin, width)?, notes, files: Vec::new() })
    }

    /// Where tiles overlap, the first that has ground there wins.
    fn join(self, columns: usize, rows: usize) -> Outcome<Vec<f32>> {
        let covered: u64 = self.tiles.iter().map(|(_, tile)| tile.samples.len() as u64).sum();
        if covered * SPARSEST < (columns * rows) as u64 {
            return Err(
                format!("the tiles do not adjoin: their {covered} samples are spread over {columns} × {rows}").into()
            );
        }
        let mut samples = reserve(columns * rows)?;
        samples.resize(columns * rows, f32::NAN);
        for (offset, tile) in self.tiles {
            let start = (offset - self.min).as_usizevec2();
            for (row, heights) in samples.chunks_mut(columns).skip(start.y).zip(tile.samples.chunks(tile.columns)) {
                let holes = row[start.x..].iter_mut().zip(heights).filter(|(sample, _)| sample.is_nan());
                holes.for_each(|(sample, &height)| *sample = height);
            }
        }
        Ok(samples)
    }
}
