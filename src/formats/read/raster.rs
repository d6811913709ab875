//! A file's values as it stores them, and what it says about them.

use glam::DVec2;

use super::crs::Crs;
use super::georeference::Statement;
use super::input::{Outcome, reserve};
use crate::field::HeightField;
use crate::formats::scale::Scale;

pub(super) struct Raster {
    /// In the file's order. NaN is a hole.
    pub samples: Vec<f32>,
    pub columns: usize,
    pub rows: usize,
    pub values: Values,
    pub facts: Facts,
    /// An export's scale file, which leaves nothing to guess.
    pub scale: Option<Scale>,
}

/// What the samples are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Values {
    /// Shares of a range of heights, from 0 to `top`.
    Levels { top: f64 },
    /// Lengths. The option `heights` can make them levels, if they have a `top`.
    Lengths { top: Option<f64> },
    /// Metres from a map tile's colours.
    Decoded,
}

/// What a file or one of its sidecars states.
#[derive(Clone, Default)]
pub(super) struct Facts {
    pub transform: Option<Transform>,
    pub crs: Crs,
    /// What that was read from.
    pub statement: Option<Statement>,
    pub no_data: Option<f64>,
    /// A length is the offset, and the value times the scale.
    pub offset: Option<f64>,
    pub scale: Option<f64>,
    /// The name of that length's unit.
    pub unit: Option<String>,
}

impl Facts {
    /// These, and where they are silent, the others.
    pub fn or(self, other: Self) -> Self {
        Self {
            transform: self.transform.or(other.transform),
            crs: self.crs.or(other.crs),
            statement: if self.crs.axes.is_some() { self.statement } else { other.statement },
            no_data: self.no_data.or(other.no_data),
            offset: self.offset.or(other.offset),
            scale: self.scale.or(other.scale),
            unit: self.unit.or(other.unit),
        }
    }
}

/// The easting and northing of the first sample, and their change with each column and row.
#[derive(Clone, Copy)]
pub(super) struct Transform {
    pub first: DVec2,
    pub step: DVec2,
}

impl Transform {
    /// `shear` is the easting's change with each row, and the northing's with each column.
    pub fn unrotated(first: DVec2, step: DVec2, shear: DVec2) -> Outcome<Self> {
        if shear.abs().cmpgt(1e-9 * step.abs()).any() {
            return Err("its grid is rotated; turn it north up with gdalwarp".into());
        }
        Ok(Self { first, step })
    }

    /// If `first` was the outer corner of the first sample's pixel, the same with it at the centre.
    pub fn centred(self) -> Self {
        Self { first: self.first + self.step * 0.5, ..self }
    }
}

impl Raster {
    /// Reserves address space only: memory is taken as samples arrive. `claim_fits` says whether the
    /// file has enough bytes for a raster of this size.
    pub fn reserve(columns: u64, rows: u64, values: Values, claim_fits: impl FnOnce(u64) -> bool) -> Outcome<Self> {
        let count = Self::check_size(columns, rows)?;
        if !claim_fits(count as u64) {
            return Err(format!("it is truncated or damaged: it is too short for {columns} × {rows} samples").into());
        }
        let (columns, rows) = (columns as usize, rows as usize);
        Ok(Self { samples: reserve(count)?, columns, rows, values, facts: Facts::default(), scale: None })
    }

    /// The number of samples. A tile at a survey's edge may be one sample wide.
    pub fn check_size(columns: u64, rows: u64) -> Outcome<usize> {
        let [across, down] = [columns, rows].map(|side| if side == 1 { 2 } else { side });
        HeightField::check_size(across, down)?;
        Ok((columns * rows) as usize)
    }

    /// Lengthens the samples with holes, for pieces that arrive out of order.
    pub fn grow_to_rows(&mut self, rows: usize) {
        self.samples.resize(self.samples.len().max(rows * self.columns), f32::NAN);
    }

    /// Takes a scale file, if there is one and it fits.
    pub fn scale_by(&mut self, scale: Option<Scale>) -> Outcome<()> {
        let (columns, rows) = (self.columns, self.rows);
        if let Some(scale) = scale.filter(|scale| (scale.columns as usize, scale.rows as usize) != (columns, rows)) {
            let stated = format!("{} × {}", scale.columns, scale.rows);
            return Err(format!("it is {columns} × {rows}, but the .scale file beside it says {stated}").into());
        }
        self.scale = scale;
        Ok(())
    }
}

/// How a binary file stores a number.
#[derive(Clone, Copy)]
pub(super) struct SampleType {
    pub bytes: usize,
    /// From bytes in this machine's order.
    pub read: fn(&[u8]) -> f32,
    pub values: Values,
}

impl SampleType {
    pub const UNSIGNED: u16 = 1;
    pub const SIGNED: u16 = 2;
    pub const FLOAT: u16 = 3;

    /// The formats have TIFF's numbers.
    pub fn new(format: u16, bytes: usize) -> Outcome<Self> {
        macro_rules! stored {
            ($number:ty, $top:expr) => {
                (|bytes| <$number>::from_ne_bytes(std::array::from_fn(|index| bytes[index])) as f32, $top)
            };
        }
        let (read, top): (fn(&[u8]) -> f32, _) = match (format, bytes) {
            (Self::UNSIGNED, 1) => stored!(u8, Some(255.0)),
            (Self::UNSIGNED, 2) => stored!(u16, Some(65535.0)),
            (Self::UNSIGNED, 4) => stored!(u32, None),
            (Self::UNSIGNED, 8) => stored!(u64, None),
            (Self::SIGNED, 1) => stored!(i8, None),
            (Self::SIGNED, 2) => stored!(i16, None),
            (Self::SIGNED, 4) => stored!(i32, None),
            (Self::SIGNED, 8) => stored!(i64, None),
            (Self::FLOAT, 4) => stored!(f32, Some(1.0)),
            (Self::FLOAT, 8) => stored!(f64, Some(1.0)),
            _ => return Err("its type of sample is not supported; convert it with `gdal_translate -ot Float32`".into()),
        };
        Ok(Self { bytes, read, values: Values::Lengths { top } })
    }
}
