//! Reading height maps.

mod ascii_grid;
mod earth;
mod exr;
mod geo_keys;
mod geotiff;
mod input;
mod png;
mod raw;
mod srtm;
mod words;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use glam::{DVec2, UVec2};

use self::input::{Input, Outcome};
use super::Format;
use super::files::Files;
use crate::error::Error;
use crate::settings::choices;
use crate::source::HeightField;

choices! {
    /// The order of a number's bytes in a RAW file.
    pub enum ByteOrder {
        /// The low byte first, which Unity calls Windows.
        Little = "little",
        /// The high byte first, which Unity calls Mac.
        Big = "big",
    }
}

choices! {
    /// How a PNG's pixels stand for heights.
    pub enum Encoding {
        /// Brighter is higher.
        Grey = "grey",
        /// Mapbox's Terrain-RGB.
        TerrainRgb = "terrain-rgb",
        /// Mapzen's Terrarium.
        Terrarium = "terrarium",
    }
}

/// What a file may not say. Whatever is set here wins over the file.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The distance between samples along x and z, in metres.
    pub cell_size: Option<DVec2>,
    /// The heights of the lowest and the highest level, in metres. In a raster of
    /// floats they are the heights of 0 and 1.
    pub heights: Option<[f64; 2]>,
    /// The columns and rows of a RAW file.
    pub raw_size: Option<UVec2>,
    /// The byte order of a RAW file.
    pub byte_order: Option<ByteOrder>,
    /// How a PNG holds heights.
    pub encoding: Option<Encoding>,
}

/// A height map that was read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Import {
    /// Its samples.
    pub field: HeightField,
    /// Each default or guess that was used, and the option that settles it. Show them to the user.
    pub notes: Vec<String>,
}

impl HeightField {
    /// Reads a height map in the [format](crate::Format) that its extension stands for.
    pub fn read(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Import, Error> {
        read(Files::OnDisk, path.as_ref(), options)
    }

    /// Like [`read`](Self::read), from files in memory. Each has its name and its contents. The first is
    /// the height map, and the others are those that stand beside it, such as its `.scale` or `.prj`.
    pub fn read_bytes(files: &[(&str, &[u8])], options: &ImportOptions) -> Result<Import, Error> {
        let &(name, _) = files.first().ok_or_else(|| Error::out_of_range("the number of files", 0, "at least 1"))?;
        read(Files::InMemory(files), Path::new(name), options)
    }
}

fn read(files: Files<'_>, path: &Path, options: &ImportOptions) -> Result<Import, Error> {
    // The decoders are other crates, and a damaged file must not take the caller down with them.
    let outcome = catch_unwind(AssertUnwindSafe(|| import(files, path, options)))
        .unwrap_or_else(|_| Err("it is damaged: its decoder panicked".into()));
    outcome.map_err(|fault| match fault.downcast::<Error>() {
        Ok(error) if matches!(*error, Error::File { .. }) => *error,
        Ok(error) => Error::file(path, error),
        Err(fault) => Error::file(path, fault),
    })
}

fn import(files: Files<'_>, path: &Path, options: &ImportOptions) -> Outcome<Import> {
    let (read, applicable): (fn(&mut Input) -> _, &[&str]) = match Format::of(path) {
        Some(Format::Png) => (png::read, &["heights", "encoding"]),
        Some(Format::Raw16) => (raw::read_levels, &["heights", "raw_size", "byte_order"]),
        Some(Format::Raw32) => (raw::read_floats, &["heights", "raw_size", "byte_order"]),
        Some(Format::Exr) => (exr::read, &["heights"]),
        Some(Format::GeoTiff) => (geotiff::read, &["heights"]),
        Some(Format::AsciiGrid) => (ascii_grid::read, &[]),
        Some(Format::Srtm) => (srtm::read, &[]),
        Some(Format::Gltf | Format::Obj) | None => {
            return Err("a height map must end in .tif, .tiff, .hgt, .asc, .png, .raw, .r16, .r32 or .exr".into());
        }
    };
    options.check(applicable)?;
    let mut input = Input::open(files, path, options)?;
    let raster = read(&mut input)?;
    input.finish(raster)
}

impl ImportOptions {
    /// Refuses a senseless value, and an option that is not among those that are `applicable`.
    fn check(&self, applicable: &[&str]) -> Outcome<()> {
        let given = [
            ("heights", self.heights.is_some()),
            ("raw_size", self.raw_size.is_some()),
            ("byte_order", self.byte_order.is_some()),
            ("encoding", self.encoding.is_some()),
        ];
        if let Some((name, _)) = given.iter().find(|(name, is_set)| *is_set && !applicable.contains(name)) {
            return Err(format!("option `{name}` does not apply to this format").into());
        }
        if let Some(size) = self.cell_size.filter(|size| !size.is_finite() || size.min_element() <= 0.0) {
            return Err(Error::out_of_range("option `cell_size`", size.to_array(), "finite and above 0").into());
        }
        match self.heights {
            Some([low, high]) if !(low.is_finite() && high.is_finite() && low <= high) => {
                Err(Error::out_of_range("option `heights`", [low, high], "finite, with the lower one first").into())
            }
            _ => Ok(()),
        }
    }
}
