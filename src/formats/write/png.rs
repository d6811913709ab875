//! 16-bit grey PNG.

use std::io::{self, Write};

use png::{BitDepth, ColorType, Compression, Encoder};

use super::bands::Sampler;
use super::levels::Levels;
use super::raw;
use super::region::Region;

pub(super) fn write(out: &mut impl Write, sampler: &mut Sampler, region: &Region, levels: Levels) -> io::Result<()> {
    let mut encoder = Encoder::new(out, region.columns as u32, region.rows as u32);
    encoder.set_color(ColorType::Grayscale);
    encoder.set_depth(BitDepth::Sixteen);
    // Deflate runs on one thread, and the low bytes of heights hardly compress.
    encoder.set_compression(Compression::Fast);
    let mut file = encoder.write_header()?;
    let mut pixels = file.stream_writer_with_size(1 << 16)?;
    raw::write(&mut pixels, sampler, region, |height| levels.of(height).to_be_bytes())?;
    pixels.finish()?;
    Ok(file.finish()?)
}
