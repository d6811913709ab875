//! What a raster cannot say about itself, kept in a small file beside it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::files::Files;
use crate::error::Error;

/// Lengths are metres, and pairs are x and z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Scale {
    pub version: u32,
    pub columns: u32,
    pub rows: u32,
    /// The north-west sample.
    pub origin: [f64; 2],
    pub cell_size: [f64; 2],
    /// The heights of levels 0 and 65,535. A raster of floats has none.
    pub heights: Option<[f64; 2]>,
    /// The level that stands for a hole.
    pub hole_level: Option<u16>,
}

impl Scale {
    pub const VERSION: u32 = 1;

    /// `land.png` has `land.png.scale`.
    pub fn path(raster: &Path) -> PathBuf {
        raster.with_added_extension("scale")
    }

    pub fn beside(files: Files<'_>, raster: &Path) -> Result<Option<Self>, Error> {
        let path = Self::path(raster);
        let Some(text) = files.text(&path)? else { return Ok(None) };
        let table: toml::Table = text.parse().map_err(|error| Error::file(&path, error))?;
        if table.get("version").and_then(toml::Value::as_integer) > Some(Self::VERSION.into()) {
            return Err(Error::file(&path, "it was written by a newer everground; upgrade to read it"));
        }
        table.try_into().map(Some).map_err(|error| Error::file(&path, error))
    }

    pub fn text(&self) -> String {
        let keys = toml::to_string(self).expect("numbers always serialise");
        format!("# The scale of the raster beside this file, in metres. everground reads it with the raster.\n{keys}")
    }
}
