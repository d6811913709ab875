//! Where an export goes: to the disk, or into memory.

use std::io::{self, BufWriter, Cursor, Seek, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::error::Error;

pub(super) trait Output: Write + Seek {}

impl<T: Write + Seek> Output for T {}

pub(super) struct Target {
    pub files: Vec<PathBuf>,
    /// `None` on the disk.
    pub contents: Option<Vec<Vec<u8>>>,
}

impl Target {
    pub fn write(&mut self, path: &Path, write: impl FnOnce(&mut dyn Output) -> io::Result<()>) -> Result<(), Error> {
        let written = match &mut self.contents {
            Some(contents) => write(&mut Cursor::new(contents.push_mut(Vec::new()))),
            None if path.is_dir() => Err(io::Error::other("it is a folder")),
            None => AtomicWriteFile::open(path).and_then(|file| {
                let mut out = BufWriter::with_capacity(1 << 20, file);
                write(&mut out)?;
                out.into_inner()?.commit()
            }),
        };
        written.map(|()| self.files.push(path.into())).map_err(|error| Error::file(path, error))
    }
}
