//! Finite ground from stored samples.

mod georeference;
mod pyramid;

use std::ops::RangeInclusive;

use glam::{DVec2, I64Vec2, U64Vec2};
use once_cell::race::OnceBox;

pub use self::georeference::{GeoKeys, Georeference};
use self::pyramid::Pyramid;
use crate::error::{Error, check_range};
use crate::grid::{Cells, Grid};
use crate::random::Random;

/// No ground is further from height 0, in metres.
pub(crate) const MAX_HEIGHT: f32 = 1e7;
/// The legal distances between samples, in metres.
const SPACINGS: RangeInclusive<f64> = 1e-6..=1e6;
/// How far a field's first sample may be from the world's origin, in metres.
const MAX_ORIGIN: f64 = 2e15;

/// A rectangle of height samples. [`Terrain::from_field`](crate::Terrain::from_field) makes it ground.
///
/// A NaN sample is a hole: every triangle that touches it is gone.
///
/// ```
/// use everground::{HeightField, Terrain, glam::DVec2};
///
/// let samples = (0..200).map(|index| index as f32).collect();
/// let field = HeightField::new(samples, 10, 20, DVec2::new(3000.0, 4000.0), DVec2::new(100.0, 200.0))?;
/// assert_eq!(Terrain::from_field(field).height(3100.0, 4200.0), Some(199.0));
/// # Ok::<(), everground::Error>(())
/// ```
#[derive(Clone)]
pub struct HeightField {
    samples: Vec<f32>,
    width: DVec2,
    pub(crate) grid: Grid,
    georeference: Option<Box<Georeference>>,
    /// Made when a stamp first needs them. No thread waits for them, so a fork is safe.
    fingerprint: OnceBox<u64>,
    pyramid: OnceBox<Pyramid>,
}

impl HeightField {
    /// The most samples that a field may have: 32,769², which take 4.3 GB.
    pub const MAX_SAMPLES: usize = 32_769 * 32_769;

    /// `samples[z * columns + x]` in metres, at least 2 × 2. The first is at (x, z) = `origin` and
    /// the last at `origin + width`, so cells need not be square.
    pub fn new(samples: Vec<f32>, columns: usize, rows: usize, origin: DVec2, width: DVec2) -> Result<Self, Error> {
        let count = Self::check_size(columns as u64, rows as u64)?;
        if samples.len() != count {
            return Err(Error::out_of_range(
                "the number of samples",
                samples.len(),
                format!("{columns} × {rows} = {count}"),
            ));
        }
        let grid = Grid::finite(origin, width, I64Vec2::new(columns as i64, rows as i64) - 1);
        for (axis, (coordinate, line)) in [("first", "row"), ("second", "column")].into_iter().enumerate() {
            check_range(format_args!("the origin's {coordinate} coordinate"), origin[axis], -MAX_ORIGIN..=MAX_ORIGIN)?;
            check_range(format_args!("the distance between a {line}'s samples"), grid.cell_size[axis], SPACINGS)?;
        }
        if let Some(index) = samples.iter().position(|sample| sample.abs() > MAX_HEIGHT) {
            let name = format!("the sample in column {}, row {}", index % columns, index / columns);
            return Err(Error::out_of_range(name, samples[index], format!("within ±{MAX_HEIGHT}, or NaN for a hole")));
        }
        Ok(Self { samples, width, grid, georeference: None, fingerprint: OnceBox::new(), pyramid: OnceBox::new() })
    }

    /// The number of samples in a field of a legal size.
    pub(crate) fn check_size(columns: u64, rows: u64) -> Result<usize, Error> {
        let most = Self::MAX_SAMPLES as u64;
        if columns.min(rows) < 2 || columns.saturating_mul(rows) > most {
            let allowed = format!("at least 2 × 2, and at most {most} samples (32,769²)");
            return Err(Error::out_of_range("the field's size", format_args!("{columns} × {rows}"), allowed));
        }
        Ok((columns * rows) as usize)
    }

    /// Room for the samples of a field of a legal size, or an error in place of an abort.
    pub(crate) fn allocate(size: U64Vec2) -> Result<Vec<f32>, Error> {
        let count = Self::check_size(size.x, size.y)?;
        bytemuck::allocation::try_zeroed_vec(count).map_err(|()| {
            let allowed = format!("smaller, since the {} MB that it takes are not available", count / 250_000);
            Error::out_of_range("the field's size", format_args!("{} × {}", size.x, size.y), allowed)
        })
    }

    /// The same field, which lies on a map like that.
    #[must_use]
    pub fn with_georeference(self, georeference: Option<Georeference>) -> Self {
        Self { georeference: georeference.map(Box::new), ..self }
    }

    /// Where it lies on the map that it was read from, if that says.
    pub fn georeference(&self) -> Option<&Georeference> {
        self.georeference.as_deref()
    }

    /// The heights, row by row.
    pub fn samples(&self) -> &[f32] {
        &self.samples
    }

    /// Gives the heights back.
    pub fn into_samples(self) -> Vec<f32> {
        self.samples
    }

    /// The samples along x.
    pub fn columns(&self) -> usize {
        self.grid.last_vertex.x as usize + 1
    }

    /// The samples along z.
    pub fn rows(&self) -> usize {
        self.grid.last_vertex.y as usize + 1
    }

    /// The x and z of the first sample, in metres.
    pub fn origin(&self) -> DVec2 {
        self.grid.origin
    }

    /// From the first sample to the last, in metres.
    pub fn width(&self) -> DVec2 {
        self.width
    }

    /// The distance between samples along x and z, in metres.
    pub fn cell_size(&self) -> DVec2 {
        self.grid.cell_size
    }

    #[inline]
    pub(crate) fn height(&self, vertex: I64Vec2) -> f32 {
        self.samples[self.place(vertex)]
    }

    /// A vertex's index among the samples.
    #[inline]
    pub(crate) fn place(&self, vertex: I64Vec2) -> usize {
        vertex.y as usize * self.columns() + vertex.x as usize
    }

    /// A hash of its samples and its width, wherever it lies.
    pub(crate) fn fingerprint(&self) -> u64 {
        let start = || Random::new(self.columns() as u64).branch(self.width.x.to_bits()).branch(self.width.y.to_bits());
        *self.fingerprint.get_or_init(|| start().branch_heights(&self.samples).bits().into())
    }

    /// Heights that a rectangle of its samples is within. Low is above high if they are all holes.
    pub(crate) fn range(&self, samples: Cells) -> [f64; 2] {
        self.pyramid().range(samples)
    }

    pub(crate) fn has_holes(&self) -> bool {
        self.pyramid().has_holes
    }

    fn pyramid(&self) -> &Pyramid {
        self.pyramid.get_or_init(|| Pyramid::new(self).into())
    }

    /// The largest step between neighbouring samples, along x and along z.
    pub(crate) fn steepest_rise(&self) -> DVec2 {
        let largest = |heights: &[f32], gap: usize| {
            heights.iter().zip(&heights[gap..]).map(|(&a, &b)| (f64::from(a) - f64::from(b)).abs()).fold(0.0, f64::max)
        };
        let along_x = self.samples.chunks(self.columns()).map(|row| largest(row, 1)).fold(0.0, f64::max);
        DVec2::new(along_x, largest(&self.samples, self.columns()))
    }
}

impl std::fmt::Debug for HeightField {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("HeightField");
        fields.field("columns", &self.columns()).field("rows", &self.rows());
        fields.field("origin", &self.origin()).field("width", &self.width).finish_non_exhaustive()
    }
}
