//! PNG: grey levels, or heights coded as colours.

use std::io::{Read, Seek};

use glam::DVec2;
use png::{BitDepth, ColorType, Decoder, Transformations};

use super::Encoding;
use super::input::{DEFLATE_RATIO, Input, Levels, Outcome, Place, Raster, reserve};

const SIGNATURE: [u8; 8] = *b"\x89PNG\r\n\x1a\n";
/// In metres. Coded tiles hold real heights, which cells of 1 m would turn into needles.
const DEFAULT_TILE_CELL_SIZE: f64 = 30.0;

/// How a pixel stands for a height.
enum Coding {
    /// Unless the user asked for grey, a coloured pixel is more likely a code than a brightness.
    Grey {
        levels: Levels,
        allows_colour: bool,
    },
    TerrainRgb,
    Terrarium,
}

pub(super) fn read(input: &mut Input) -> Outcome<Raster> {
    let packed_bytes = packed_bytes(input)?;
    let scale = input.scale()?;
    let coding = match input.options.encoding {
        Some(Encoding::TerrainRgb) => Coding::TerrainRgb,
        Some(Encoding::Terrarium) => Coding::Terrarium,
        grey => Coding::Grey { levels: input.levels(scale.as_ref()), allows_colour: grey.is_some() },
    };
    let is_coded = !matches!(coding, Coding::Grey { .. });
    if is_coded && input.options.heights.is_some() {
        return Err("option `heights` does not apply to a colour encoding, which holds metres".into());
    }

    let mut decoder = Decoder::new(&mut input.file);
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info()?;
    let (pixel_bits, is_interlaced) = (header.bits_per_pixel() as u64, header.interlaced);
    let claim_fits = |count| count * pixel_bits / 8 <= packed_bytes.saturating_mul(DEFLATE_RATIO);
    let mut raster = Raster::reserve(header.width.into(), header.height.into(), claim_fits)?;
    raster.place_by(scale.as_ref())?;

    let mut reader = decoder.read_info()?;
    let (colour, depth) = reader.output_color_type();
    if is_coded && (colour.samples() < 3 || depth != BitDepth::Eight) {
        return Err("this encoding needs 8-bit colour pixels, and these are not; set option `encoding` to grey".into());
    }
    if is_interlaced {
        let length = reader.output_buffer_size().ok_or("it is too large")?;
        let mut pixels = reserve(length)?;
        pixels.resize(length, 0);
        reader.next_frame(&mut pixels)?;
        coding.decode(&pixels, colour, depth, &mut raster.samples)?;
    } else {
        while let Some(row) = reader.next_row()? {
            coding.decode(row.data(), colour, depth, &mut raster.samples)?;
        }
    }

    if is_coded && raster.place.is_none() {
        input.note_cell_size(format_args!("assuming cells of {DEFAULT_TILE_CELL_SIZE} m, whatever the tile's zoom"));
        raster.place = Some(Place { origin: DVec2::ZERO, cell_size: DVec2::splat(DEFAULT_TILE_CELL_SIZE) });
    }
    Ok(raster)
}

/// The length of the compressed pixels. Walking the chunks finds a truncated file without inflating it.
fn packed_bytes(input: &mut Input) -> Outcome<u64> {
    let mut head = [0; 8];
    if input.file.read_exact(&mut head).is_err() || head != SIGNATURE {
        return Err("it is not a PNG".into());
    }
    let mut total = 0;
    while &head[4..] != b"IEND" {
        input.file.read_exact(&mut head).map_err(|_| "it is truncated: the PNG has no end")?;
        let length = u32::from_be_bytes([head[0], head[1], head[2], head[3]]);
        if &head[4..] == b"IDAT" {
            total += u64::from(length);
        }
        // A checksum of 4 bytes follows the data.
        input.file.seek_relative(i64::from(length) + 4)?;
    }
    input.file.rewind()?;
    Ok(total)
}

impl Coding {
    fn decode(&self, pixels: &[u8], colour: ColorType, depth: BitDepth, samples: &mut Vec<f32>) -> Outcome<()> {
        let (channels, bytes) = (colour.samples(), if depth == BitDepth::Sixteen { 2 } else { 1 });
        let has_alpha = matches!(colour, ColorType::GrayscaleAlpha | ColorType::Rgba);
        for pixel in pixels.chunks_exact(channels * bytes) {
            // An 8-bit level repeats its byte, so that 255 becomes 65,535.
            let level = |channel: usize| u16::from_be_bytes([pixel[channel * bytes], pixel[(channel + 1) * bytes - 1]]);
            let code = || f64::from(u32::from_be_bytes([0, pixel[0], pixel[1], pixel[2]]));
            samples.push(match self {
                _ if has_alpha && level(channels - 1) == 0 => f32::NAN,
                Self::TerrainRgb => (code() / 10.0 - 10_000.0) as f32,
                Self::Terrarium => (code() / 256.0 - 32_768.0) as f32,
                Self::Grey { levels, .. } if channels < 3 => levels.height(level(0)),
                Self::Grey { levels, allows_colour } => {
                    if !allows_colour && (level(0) != level(1) || level(0) != level(2)) {
                        return Err("it is in colour; set option `encoding` to terrain-rgb, terrarium or grey".into());
                    }
                    levels.height(((0..3).map(|channel| u32::from(level(channel))).sum::<u32>() / 3) as u16)
                }
            });
        }
        Ok(())
    }
}
