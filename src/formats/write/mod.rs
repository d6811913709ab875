//! Writing height maps and meshes.

mod ascii;
mod bands;
mod exr;
mod geotiff;
mod gltf;
mod leftovers;
mod levels;
mod mesh;
mod mjcf;
mod notes;
mod npy;
mod obj;
mod png;
mod raw;
mod region;
mod scenery;
mod target;

use std::path::{Path, PathBuf};

use glam::DVec2;

use self::bands::Sampler;
use self::levels::Levels;
use self::region::Region;
use self::scenery::Companion;
pub(super) use self::scenery::is_splat_map;
use self::target::{Output, Target};
use super::Format;
use super::scale::Scale;
use super::staging::{self, Staging};
use crate::error::Error;
use crate::note::{Note, note};
use crate::terrain::Terrain;

/// What to export.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExportOptions {
    /// The least (x, z) of the region, in metres. It is rounded out to a vertex.
    pub min: DVec2,
    /// The greatest (x, z). What is off the ground is left out.
    pub max: DVec2,
    /// Every how many vertices a sample is taken. Default: 1, which loses nothing.
    pub step: u32,
    /// Splits the region into files with this many samples along a side, which share their edges.
    pub tile: Option<u32>,
    /// Makes the tiles of a height map share no edge, as Unreal needs. The region must be a whole number of them.
    pub no_overlap: bool,
    /// The heights of the lowest and the highest 16-bit level. Default: the region's own.
    pub heights: Option<[f64; 2]>,
    /// Puts the region's north-west sample at (0, 0), where `f32` is finest.
    pub at_origin: bool,
    /// Turns a mesh so that (X, Y, Z) is (x, −z, y), and has the rows of a `.npy` run north. A MuJoCo model always
    /// has Z up, and other height maps always start in the north. Notes and errors then give places as X and Y too.
    pub z_up: bool,
    /// Gives the vertices of a `.glb` the colours of the ground.
    pub colours: bool,
    /// Also writes each material's share of each sample, to `NAME.splat0.png` and `NAME.splat1.png`.
    pub splat_maps: bool,
    /// Also lists the trees, bushes and boulders, in `NAME.props.csv`.
    pub props: bool,
    /// Files that it must not replace by any path, such as [those that the ground came from](crate::Import::files).
    pub protected: Vec<PathBuf>,
}

impl ExportOptions {
    /// Every vertex from `min` to `max`, in one file.
    pub fn new(min: DVec2, max: DVec2) -> Self {
        Self {
            min,
            max,
            step: 1,
            tile: None,
            no_overlap: false,
            heights: None,
            at_origin: false,
            z_up: false,
            colours: false,
            splat_maps: false,
            props: false,
            protected: Vec::new(),
        }
    }
}

/// What an export wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Export {
    /// Every file.
    pub files: Vec<PathBuf>,
    /// What each file holds, after [`Terrain::export_bytes`]. It is empty for files on the disk.
    pub contents: Vec<Vec<u8>>,
    /// The scale to type into an engine, and whatever the format could not keep.
    pub notes: Vec<String>,
    /// The same, for a host that has names of its own for the options.
    pub notes_in_parts: Vec<Note>,
}

impl Terrain {
    /// Writes a region in the [format](crate::Format) that the path's extension stands for, or as `.npy` for NumPy
    /// or `.xml` for MuJoCo.
    ///
    /// It runs on rayon's threads, and tells `progress` the share that is done, from 0 to 1. The files
    /// appear together, once all are whole, so a failure leaves what was there. It writes through a
    /// symbolic link, and into a pipe.
    pub fn export(
        &self,
        path: impl AsRef<Path>,
        options: &ExportOptions,
        progress: impl Fn(f64) + Sync,
    ) -> Result<Export, Error> {
        self.export_to(Target::Disk(Staging::default()), path.as_ref(), options, &progress)
    }

    /// Like [`export`](Self::export), into [`Export::contents`]. No file is touched.
    pub fn export_bytes(&self, name: &str, options: &ExportOptions) -> Result<Export, Error> {
        self.export_to(Target::Memory(Vec::new()), Path::new(name), options, &|_| ())
    }

    fn export_to(
        &self,
        mut target: Target,
        path: &Path,
        options: &ExportOptions,
        progress: &dyn Fn(f64),
    ) -> Result<Export, Error> {
        let writer = Writer::of(path)?;
        if options.no_overlap && (options.tile.is_none() || writer.is_mesh() || writer == Writer::Mjcf) {
            return Err(Error::file_noting(path, note!("", no_overlap, " is only for a height map with ", tile, "")));
        }
        let region =
            Region::covering(self, options).map_err(|error| if options.z_up { error.with_z_up() } else { error })?;
        let tiles = region.tiles(path, options)?;
        if writer.is_mesh() || writer == Writer::Mjcf {
            mesh::check_size(&tiles[0].1, options.colours)?;
        }
        if options.colours && writer != Writer::Gltf {
            let fault = note!("only a .glb takes ", colours, "; for a height map, use ", splat_maps, "");
            return Err(Error::file_noting(path, fault));
        }
        let companions = Companion::wanted(self, options);
        if options.props {
            // Too many are refused before anything is written.
            drop(self.props_in(tiles[0].1.origin(), tiles[0].1.origin() + tiles[0].1.width())?);
        }
        options.heights.map(Levels::check).transpose()?;
        let is_on_disk = matches!(target, Target::Disk(_));
        // A pipe has no place beside it.
        let has_scale = |path: &Path| writer.needs_scale() && !(is_on_disk && staging::is_stream(path));
        let names = |(path, _): &(PathBuf, _)| {
            let own = std::iter::once(path.clone()).chain(has_scale(path).then(|| Scale::path(path)));
            own.chain(companions.iter().map(|companion| companion.path(path))).collect::<Vec<_>>()
        };
        let files: Vec<_> = tiles.iter().flat_map(names).collect();
        files.iter().filter(|_| is_on_disk).try_for_each(|file| staging::check(file, &options.protected))?;
        let rasters: Vec<_> = tiles.iter().map(|(path, _)| path.as_path()).collect();
        let left_over = if is_on_disk { leftovers::check(path, writer, options, &rasters, &files)? } else { None };

        let in_tiles: u64 = tiles.iter().map(|(_, tile)| tile.count()).sum();
        let passes = 1 + u64::from(writer.is_mesh() || writer == Writer::Mjcf) + 2 * u64::from(options.splat_maps);
        let work = in_tiles * passes + region.count() * u64::from(writer.has_levels());
        let mut sampler = Sampler::new(self, work, progress);
        let levels = writer.has_levels().then(|| Levels::fit(sampler.survey(&region), options.heights)).transpose()?;

        for (path, tile) in &tiles {
            target.write(path, |out| write_tile(out, writer, tile, levels, options, &mut sampler))?;
            for companion in &companions {
                target.write(&companion.path(path), |mut out| {
                    companion.write(&mut out, &mut sampler, tile, &region, options)
                })?;
            }
            if has_scale(path) {
                target.write(&Scale::path(path), |out| out.write_all(scale_of(tile, levels).text().as_bytes()))?;
            }
        }
        // A local plane has one key, for its unit.
        let has_system = self.georeference().is_some_and(|map| map.keys.entries.len() > 1);
        let is_on_map = has_system && writer == Writer::GeoTiff && region.keeps_its_place();
        let mut notes = notes::describe(writer, options, &region, &tiles, sampler.seen(), levels, is_on_map);
        notes.extend(companions.iter().map(|companion| companion.note()).chain(left_over).map(Note::from));
        let texts = notes.iter().map(Note::to_string).collect();
        Ok(Export { files, contents: target.finish()?, notes: texts, notes_in_parts: notes })
    }
}

/// The formats that can be written.
#[derive(Clone, Copy, PartialEq)]
enum Writer {
    Png,
    Raw16,
    Raw32,
    Exr,
    GeoTiff,
    AsciiGrid,
    Gltf,
    Obj,
    Npy,
    Mjcf,
}

impl Writer {
    fn of(path: &Path) -> Result<Self, Error> {
        let ends_in = |extension: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
        Ok(match Format::of(path) {
            Some(Format::Png) => Self::Png,
            Some(Format::Raw16) if !ends_in("r8") => Self::Raw16,
            Some(Format::Raw32) => Self::Raw32,
            Some(Format::Exr) => Self::Exr,
            Some(Format::GeoTiff) => Self::GeoTiff,
            Some(Format::AsciiGrid) => Self::AsciiGrid,
            Some(Format::Gltf) => Self::Gltf,
            Some(Format::Obj) => Self::Obj,
            None if ends_in("npy") => Self::Npy,
            None if ends_in("xml") || ends_in("mjcf") => Self::Mjcf,
            _ => {
                let known = ".png, .r16, .raw, .r32, .exr, .tif, .tiff, .asc, .npy, .glb, .obj, .xml or .mjcf";
                return Err(Error::file(path, format_args!("an export's name must end in {known}")));
            }
        })
    }

    fn has_levels(self) -> bool {
        matches!(self, Self::Png | Self::Raw16)
    }

    fn needs_scale(self) -> bool {
        matches!(self, Self::Png | Self::Raw16 | Self::Raw32 | Self::Exr)
    }

    fn is_mesh(self) -> bool {
        matches!(self, Self::Gltf | Self::Obj)
    }
}

/// Writes one raster or mesh.
fn write_tile(
    mut out: &mut dyn Output,
    writer: Writer,
    tile: &Region,
    levels: Option<Levels>,
    options: &ExportOptions,
    sampler: &mut Sampler,
) -> std::io::Result<()> {
    let fitted = || levels.expect("16-bit formats have levels");
    match writer {
        Writer::Png => png::write(&mut out, sampler, tile, fitted()),
        Writer::Raw16 => raw::write(&mut out, sampler, tile, {
            let levels = fitted();
            move |height| levels.of(height).to_le_bytes()
        }),
        Writer::Raw32 => raw::write(&mut out, sampler, tile, f32::to_le_bytes),
        Writer::Exr => exr::write(&mut out, sampler, tile),
        Writer::GeoTiff => geotiff::write(&mut out, sampler, tile),
        Writer::AsciiGrid => ascii::write(&mut out, sampler, tile),
        Writer::Gltf => gltf::write(&mut out, sampler, tile, options.colours),
        Writer::Obj => obj::write(&mut out, sampler, tile),
        Writer::Npy => npy::write(&mut out, sampler, tile),
        Writer::Mjcf => mjcf::write(&mut out, sampler, tile),
    }
}

fn scale_of(tile: &Region, levels: Option<Levels>) -> Scale {
    Scale {
        version: Scale::VERSION,
        columns: tile.columns as u32,
        rows: tile.rows as u32,
        origin: tile.origin().to_array(),
        cell_size: tile.spacing().to_array(),
        heights: levels.map(|levels| [levels.low, levels.high]),
        hole_level: levels.and_then(Levels::hole),
    }
}
