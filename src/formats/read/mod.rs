//! Reading height maps.
//!
//! A reader gives a [`Raster`]: the values as stored, and what the file says about them. Its sidecars and
//! the options then have their say, and only then are tiles joined and degrees turned into metres.

mod archive;
mod ascii_grid;
mod aux_xml;
mod binary_grid;
mod crs;
mod epsg;
mod exr;
pub(super) mod geo_keys;
mod georeference;
mod geotiff;
mod heights;
mod identity;
mod input;
mod kind;
mod map_unit;
mod mosaic;
mod picture;
mod pixels;
mod place;
mod png;
mod raster;
mod raw;
mod sidecars;
mod srtm;
mod wkt;
mod words;

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

pub(super) use self::archive::{entries_of_zip, recipe_in_zip};
use self::input::{Input, Outcome};
pub(super) use self::kind::KNOWN;
use self::mosaic::{MapSheet, Mosaic};
pub(super) use self::sidecars::{misleading_sidecar, names as sidecar_names};
use super::Format;
use super::files::Files;
use crate::error::Error;
use crate::field::HeightField;
use crate::note::Note;
use crate::recipe::{ByteOrder, Encoding, ImportOptions, NoData};

/// A height map that was read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Import {
    /// Its samples.
    pub field: HeightField,
    /// Each default or guess that was used, and the option that settles it. Show them to the user.
    pub notes: Vec<String>,
    /// The same, for a host that has names of its own for the options.
    pub notes_in_parts: Vec<Note>,
    /// The files on the disk that it was read from, sidecars too.
    pub files: Vec<PathBuf>,
}

impl Import {
    pub(super) fn noting(self, notes: Vec<Note>) -> Self {
        Self { notes: notes.iter().map(Note::to_string).collect(), notes_in_parts: notes, ..self }
    }
}

impl HeightField {
    /// Reads a height map in any [format](crate::Format). A folder or an archive gives all the maps in
    /// it, joined as by [`read_tiles`](Self::read_tiles).
    pub fn read(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Import, Error> {
        Self::read_tiles(&[path], options)
    }

    /// Reads adjoining tiles of one survey as one map. They must say where they are, and share one coordinate
    /// system and one grid.
    /// What none of them covers is a hole.
    pub fn read_tiles(paths: &[impl AsRef<Path>], options: &ImportOptions) -> Result<Import, Error> {
        let opened = RefCell::new(Vec::new());
        let mut maps = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            match path.is_dir() {
                true => maps.extend(naming(path, || archive::maps_in_folder(Files::OnDisk(&opened), path))?),
                false => maps.push(path.into()),
            }
        }
        opened.take();
        let import = read_all(Files::OnDisk(&opened), &maps, options)?;
        let mut files = opened.take();
        files.sort();
        files.dedup();
        Ok(Import { files, ..import })
    }

    /// Like [`read`](Self::read), from files in memory. Each has its name and its contents. The first is
    /// the height map, and the others are those that stand beside it, such as its `.scale` or `.prj`.
    pub fn read_bytes(files: &[(&str, &[u8])], options: &ImportOptions) -> Result<Import, Error> {
        let files: Vec<_> = files.iter().map(|&(name, bytes)| (Path::new(name), bytes)).collect();
        read_all(Files::InMemory(&files, None), &Vec::from_iter(files.first().map(|file| file.0.into())), options)
    }
}

pub(super) fn read_all(files: Files<'_>, paths: &[PathBuf], options: &ImportOptions) -> Result<Import, Error> {
    let first = paths.first().ok_or_else(|| Error::out_of_range("the number of files", 0, "at least 1"))?;
    let mut mosaic = Mosaic::default();
    for path in paths {
        naming(path, || match kind::of(files, path, options)? {
            format @ (Format::Zip | Format::Gzip) => archive::each_map(files, path, format, |files, path| {
                Ok(naming(path, || mosaic.add(read_tile(files, path, options)?))?)
            }),
            _ => mosaic.add(read_tile(files, path, options)?),
        })?;
    }
    naming(first, || mosaic.finish(options))
}

/// Gives a fault the name of its file.
fn naming<T>(path: &Path, read: impl FnOnce() -> Outcome<T>) -> Result<T, Error> {
    // The decoders are other crates, and a damaged file must not take the caller down with them.
    let outcome =
        catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err("it is damaged: its decoder panicked".into()));
    outcome.map_err(|fault| match fault.downcast::<Error>() {
        Ok(error) if matches!(*error, Error::File { .. }) => *error,
        Ok(error) => Error::file(path, error),
        Err(fault) => {
            Error::file_noting(path, fault.downcast_ref().cloned().unwrap_or_else(|| fault.to_string().into()))
        }
    })
}

fn read_tile(files: Files<'_>, path: &Path, options: &ImportOptions) -> Outcome<MapSheet> {
    let (read, applicable): (fn(&mut Input) -> _, &[&str]) = match kind::of(files, path, options)? {
        Format::Png => (png::read, &["heights", "encoding"]),
        Format::Bmp => (picture::read_bmp, &["heights", "encoding"]),
        Format::Jpeg => (picture::read_jpeg, &["heights", "encoding"]),
        Format::Tga => (picture::read_tga, &["heights", "encoding"]),
        Format::Raw16 | Format::Raw32 => (raw::read, &["heights", "raw_size", "byte_order"]),
        Format::Exr => (exr::read, &["heights"]),
        Format::GeoTiff => (geotiff::read, &["heights"]),
        Format::BinaryGrid => (binary_grid::read, &["heights", "byte_order"]),
        Format::AsciiGrid => (ascii_grid::read, &[]),
        Format::Srtm => (srtm::read, &[]),
        Format::Zip | Format::Gzip => return Err("it is an archive inside an archive; unpack it first".into()),
        Format::Gltf | Format::Obj => return Err(format!("it is a mesh; {}", kind::KNOWN).into()),
    };
    options.check(applicable)?;
    let mut input = Input::open(files, path, options)?;
    let mut raster = read(&mut input)?;
    sidecars::consult(&mut input, &mut raster)?;
    let place = place::find(&mut input, &mut raster)?;
    heights::convert(&mut input, &mut raster, place)?;
    Ok(MapSheet {
        path: path.into(),
        samples: raster.samples,
        columns: raster.columns,
        rows: raster.rows,
        place,
        statement: raster.facts.statement,
        notes: input.notes,
    })
}
