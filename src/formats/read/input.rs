//! What every reader starts from and ends with: the open file, the defaults and the notes.

use std::path::Path;

use glam::DVec2;

use super::{Import, ImportOptions};
use crate::formats::files::{Contents, Files};
use crate::formats::scale::Scale;
use crate::source::HeightField;

/// A fault gets the file's name once, on the way out.
pub(super) type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// The most bytes that one byte of a deflate stream can stand for.
pub(super) const DEFLATE_RATIO: u64 = 1032;
/// In metres.
const DEFAULT_CELL_SIZE: f64 = 1.0;
/// In metres.
const DEFAULT_HEIGHTS: [f64; 2] = [0.0, 100.0];

/// Where a raster lies, in metres along x and z.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// The north-west sample.
    pub origin: DVec2,
    pub cell_size: DVec2,
}

/// Heights in metres, from the north-west corner.
pub(super) struct Raster {
    pub samples: Vec<f32>,
    pub columns: usize,
    pub rows: usize,
    pub place: Option<Place>,
}

impl Raster {
    /// Reserves address space only: memory is taken as samples arrive. `claim_fits` says whether the
    /// file has enough bytes for a raster of this size.
    pub fn reserve(columns: u64, rows: u64, claim_fits: impl FnOnce(u64) -> bool) -> Outcome<Self> {
        let count = HeightField::check_size(columns, rows)?;
        if !claim_fits(count as u64) {
            return Err(format!("it is truncated or damaged: it is too short for {columns} × {rows} samples").into());
        }
        Ok(Self { samples: reserve(count)?, columns: columns as usize, rows: rows as usize, place: None })
    }

    /// Lengthens the samples with holes, for pieces that arrive out of order.
    pub fn grow_to_rows(&mut self, rows: usize) {
        self.samples.resize(self.samples.len().max(rows * self.columns), f32::NAN);
    }

    /// Takes the place from the scale file, if there is one.
    pub fn place_by(&mut self, scale: Option<&Scale>) -> Outcome<()> {
        let Some(scale) = scale else { return Ok(()) };
        let (columns, rows) = (self.columns, self.rows);
        if (scale.columns as usize, scale.rows as usize) != (columns, rows) {
            let stated = format!("{} × {}", scale.columns, scale.rows);
            return Err(format!("it is {columns} × {rows}, but the .scale file beside it says {stated}").into());
        }
        self.place = Some(Place { origin: scale.origin.into(), cell_size: scale.cell_size.into() });
        Ok(())
    }
}

/// An empty vector with room for `count` items, or an error in place of an abort.
pub(super) fn reserve<T>(count: usize) -> Outcome<Vec<T>> {
    let mut items = Vec::new();
    let megabytes = count.saturating_mul(size_of::<T>()) / 1_000_000;
    items.try_reserve_exact(count).map_err(|_| format!("it needs {megabytes} MB of memory, which is not available"))?;
    Ok(items)
}

/// Turns 16-bit levels into metres.
pub(super) struct Levels {
    heights: [f64; 2],
    hole: Option<u16>,
}

impl Levels {
    pub fn height(&self, level: u16) -> f32 {
        if Some(level) == self.hole { f32::NAN } else { between(self.heights, f64::from(level) / 65535.0) }
    }
}

pub(super) fn between([low, high]: [f64; 2], share: f64) -> f32 {
    (low + share * (high - low)) as f32
}

pub(super) struct Input<'a> {
    pub path: &'a Path,
    pub options: &'a ImportOptions,
    pub files: Files<'a>,
    pub file: Box<dyn Contents + 'a>,
    /// In bytes.
    pub length: u64,
    pub notes: Vec<String>,
}

impl<'a> Input<'a> {
    pub fn open(files: Files<'a>, path: &'a Path, options: &'a ImportOptions) -> Outcome<Self> {
        match files.open(path)? {
            (_, 0) => Err("it is empty".into()),
            (file, length) => Ok(Self { path, options, files, file, length, notes: Vec::new() }),
        }
    }

    pub fn scale(&self) -> Outcome<Option<Scale>> {
        Ok(Scale::beside(self.files, self.path)?)
    }

    /// Notes a guess at the cell size, unless the option has settled it.
    pub fn note_cell_size(&mut self, guess: impl std::fmt::Display) {
        if self.options.cell_size.is_none() {
            self.notes.push(format!("{guess}; option `cell_size` sets the distance between samples"));
        }
    }

    pub fn levels(&mut self, scale: Option<&Scale>) -> Levels {
        let heights = self.options.heights.or(scale.and_then(|scale| scale.heights)).unwrap_or_else(|| {
            let [low, high] = DEFAULT_HEIGHTS;
            self.notes
                .push(format!("assuming that the levels span {low} to {high} m; option `heights` sets the range"));
            DEFAULT_HEIGHTS
        });
        Levels { heights, hole: scale.and_then(|scale| scale.hole_level) }
    }

    /// Floats are metres, but many tools write them from 0 to 1.
    pub fn scale_floats(&mut self, raster: &mut Raster) {
        if let Some(heights) = self.options.heights {
            raster.samples.iter_mut().for_each(|sample| *sample = between(heights, f64::from(*sample)));
        } else if raster.place.is_none() {
            let is_unit = !raster.samples.iter().any(|sample| sample.abs() > 1.0);
            let doubt = if is_unit { ", though none is above 1" } else { "" };
            self.notes
                .push(format!("assuming that the values are metres{doubt}; option `heights` sets those of 0 and 1"));
        }
    }

    pub fn finish(mut self, raster: Raster) -> Outcome<Import> {
        let Raster { samples, columns, rows, place } = raster;
        let place = place.unwrap_or_else(|| {
            self.note_cell_size(format_args!("assuming cells of {DEFAULT_CELL_SIZE} m"));
            Place { origin: DVec2::ZERO, cell_size: DVec2::splat(DEFAULT_CELL_SIZE) }
        });
        let cells = DVec2::new(columns as f64, rows as f64) - 1.0;
        let width = self.options.cell_size.unwrap_or(place.cell_size) * cells;
        Ok(Import { field: HeightField::new(samples, columns, rows, place.origin, width)?, notes: self.notes })
    }
}
