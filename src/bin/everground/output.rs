//! Writes files whole or not at all.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use everground::glam::UVec2;

/// Where a file goes: to the path that the user gave, or to a new name in the current folder.
pub struct Destination<'a> {
    given: Option<&'a Path>,
    name: &'a str,
    extension: &'a str,
}

impl<'a> Destination<'a> {
    /// It refuses a path that cannot work, before any time is spent on what goes there.
    pub fn new(given: Option<&'a Path>, name: &'a str, extension: &'a str) -> Result<Self> {
        if let Some(path) = given {
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
            ensure!(folder.is_none_or(Path::is_dir), "cannot write {}: its folder does not exist", path.display());
            let fits = path.extension().is_none_or(|given| given.eq_ignore_ascii_case(extension));
            ensure!(fits, "cannot write {}: this command writes .{extension} files", path.display());
        }
        Ok(Self { given, name, extension })
    }

    pub fn write(&self, contents: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<PathBuf> {
        let numbered = |number: u32| match number {
            1 => PathBuf::from(format!("everground-{}.{}", self.name, self.extension)),
            _ => PathBuf::from(format!("everground-{}-{number}.{}", self.name, self.extension)),
        };
        let unused = || (1..).map(numbered).find(|path| path.symlink_metadata().is_err()).expect("numbers do not end");
        let path = self.given.map_or_else(unused, Path::to_path_buf);
        write_file(&path, contents)?;
        Ok(path)
    }

    pub fn write_png(&self, size: UVec2, pixels: &[[u8; 3]]) -> Result<PathBuf> {
        self.write(|out| {
            let mut encoder = png::Encoder::new(out, size.x, size.y);
            encoder.set_color(png::ColorType::Rgb);
            encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
            let mut writer = encoder.write_header()?;
            writer.write_image_data(pixels.as_flattened())?;
            Ok(writer.finish()?)
        })
    }
}

fn write_buffered(out: impl Write, contents: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::new(out);
    contents(&mut out)?;
    Ok(out.flush()?)
}

fn write_file(path: &Path, contents: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let cannot = || format!("cannot write {}", path.display());
    // Renaming over a device or a pipe, such as /dev/stdout, would replace it.
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return write_buffered(std::fs::File::create(path).with_context(cannot)?, contents);
    }
    let mut file = atomic_write_file::AtomicWriteFile::open(path).with_context(cannot)?;
    write_buffered(&mut file, contents)?;
    file.commit().with_context(cannot)
}

/// Writes to a file if one is given, and to standard output if not.
pub fn write_or_print(path: Option<&Path>, contents: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let Some(path) = path else { return write_buffered(io::stdout().lock(), contents) };
    write_file(path, contents)?;
    say(format_args!("Wrote {}", path.display()))
}

/// `println!`, but a closed pipe is an error and not a panic.
pub fn say(line: impl std::fmt::Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{line}")?)
}

/// Whether whoever was reading the output has had enough, as `head` does.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>()).any(|io| io.kind() == ErrorKind::BrokenPipe)
}
