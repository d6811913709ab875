//! Where files are read from: the disk, or bytes that the caller holds.

use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read, Seek};
use std::path::Path;

use crate::error::Error;

/// More than any file that stands beside a raster needs.
const MAX_SIDECAR_BYTES: u64 = 1 << 16;

pub(super) trait Contents: BufRead + Seek {}

impl<T: BufRead + Seek> Contents for T {}

#[derive(Clone, Copy)]
pub(super) enum Files<'a> {
    OnDisk,
    /// Names and contents.
    InMemory(&'a [(&'a str, &'a [u8])]),
}

impl<'a> Files<'a> {
    /// A file, and its length in bytes.
    pub fn open(self, path: &Path) -> io::Result<(Box<dyn Contents + 'a>, u64)> {
        match self {
            Self::OnDisk => {
                // Asked before opening, which would wait for ever on a pipe.
                let metadata = std::fs::metadata(path)?;
                if !metadata.is_file() {
                    return Err(io::Error::other("it is not an ordinary file"));
                }
                Ok((Box::new(BufReader::with_capacity(1 << 16, std::fs::File::open(path)?)), metadata.len()))
            }
            Self::InMemory(files) => {
                let &(_, bytes) = files.iter().find(|file| Path::new(file.0) == path).ok_or(ErrorKind::NotFound)?;
                Ok((Box::new(Cursor::new(bytes)), bytes.len() as u64))
            }
        }
    }

    /// The text of a small file, if it exists.
    pub fn sidecar(self, path: &Path) -> Result<Option<String>, Error> {
        let mut text = String::new();
        match self.open(path).and_then(|(file, _)| file.take(MAX_SIDECAR_BYTES).read_to_string(&mut text)) {
            Ok(_) => Ok(Some(text)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::file(path, error)),
        }
    }
}
