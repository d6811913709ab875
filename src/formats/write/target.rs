//! Where an export goes: to the disk, or into memory.

use std::io::{self, Cursor, Seek, Write};
use std::path::Path;

use crate::error::Error;
use crate::formats::staging::Staging;

pub(super) trait Output: Write + Seek {}

impl<T: Write + Seek> Output for T {}

pub(super) enum Target {
    Disk(Staging),
    Memory(Vec<Vec<u8>>),
}

impl Target {
    pub fn write(&mut self, path: &Path, write: impl FnOnce(&mut dyn Output) -> io::Result<()>) -> Result<(), Error> {
        let written = match self {
            Self::Disk(staging) => staging.write(path, |out| write(out)),
            Self::Memory(contents) => write(&mut Cursor::new(contents.push_mut(Vec::new()))),
        };
        written.map_err(|error| Error::file(path, error))
    }

    /// Returns the contents of the files that are in memory.
    pub fn finish(self) -> Result<Vec<Vec<u8>>, Error> {
        match self {
            Self::Disk(staging) => staging.commit().map(|()| Vec::new()),
            Self::Memory(contents) => Ok(contents),
        }
    }
}
