//! GeoTIFF: the one band of the first image, in strips or tiles.

use std::io::{Read, Seek};

use tiff::ColorType;
use tiff::decoder::{ChunkType, Decoder, Limits};
use tiff::tags::Tag;

use super::geo_keys::GeoKeys;
use super::input::{DEFLATE_RATIO, Input, Outcome, Raster, reserve};

/// The decoder holds a whole row of a tile, and aborts if it cannot have it.
const MAX_TILE_COLUMNS: u32 = 1 << 20;
const WHITE_IS_ZERO: u16 = 0;

/// How a value is stored.
struct Storage {
    bytes: usize,
    value: fn(&[u8]) -> f64,
    is_float: bool,
    /// The value that the upper of the option `heights` stands for, where the option applies.
    top_level: Option<f64>,
}

/// The strips or tiles, row by row.
struct Chunks {
    columns: usize,
    rows: usize,
    /// In the file, in bytes. GDAL leaves out a chunk that has no data, with a length of 0.
    lengths: Vec<u64>,
}

pub(super) fn read(input: &mut Input) -> Outcome<Raster> {
    let unreadable = |error| format!("it is truncated, damaged or no TIFF: {error}");
    let mut limits = Limits::default();
    // Chunks are streamed, so their length costs no memory.
    limits.intermediate_buffer_size = usize::MAX;
    let mut decoder = Decoder::new(&mut input.file).map_err(unreadable)?.with_limits(limits);
    let (columns, rows) = decoder.dimensions()?;
    crate::HeightField::check_size(columns.into(), rows.into())?;
    let storage = Storage::of(&mut decoder)?;
    let chunks = Chunks::checked(&mut decoder, &storage, input.length)?;
    let keys = GeoKeys::read(&mut decoder)?;
    let [offset, scale] = match (input.options.heights, storage.top_level) {
        (Some([low, high]), Some(top)) => [low, (high - low) / top],
        (Some(_), None) => return Err("option `heights` does not apply to signed or 32-bit integers".into()),
        (None, _) => keys.offset_and_scale(&mut input.notes)?,
    };
    if input.options.heights.is_none() && !keys.is_placed() && storage.top_level.is_some() {
        input.notes.push("assuming that the values are metres; option `heights` sets the range of the levels".into());
    }
    // The no-data value is text, with more or fewer digits than a float has.
    let is_hole = |value: f64| {
        keys.no_data.is_some_and(|hole| value == hole || (storage.is_float && value as f32 == hole as f32))
    };
    let height = |value| if is_hole(value) { f32::NAN } else { (offset + value * scale) as f32 };

    let mut raster = Raster::reserve(columns.into(), rows.into(), |_| true)?;
    let across = raster.columns.div_ceil(chunks.columns);
    let mut buffer = reserve(chunks.columns.min(raster.columns) * chunks.rows.min(raster.rows) * storage.bytes)?;
    for index in (0..chunks.lengths.len()).filter(|&index| chunks.lengths[index] > 0) {
        let (left, top) = (index % across * chunks.columns, index / across * chunks.rows);
        let (width, depth) = (chunks.columns.min(raster.columns - left), chunks.rows.min(raster.rows - top));
        buffer.resize(width * depth * storage.bytes, 0);
        decoder.read_chunk_bytes(index as u32, &mut buffer).map_err(unreadable)?;
        raster.grow_to_rows(top + depth);
        for (row, values) in (top..).zip(buffer.chunks_exact(width * storage.bytes)) {
            let samples = &mut raster.samples[row * raster.columns + left..];
            for (sample, bytes) in samples.iter_mut().zip(values.chunks_exact(storage.bytes)) {
                *sample = height((storage.value)(bytes));
            }
        }
    }
    raster.grow_to_rows(raster.rows);
    keys.place(&mut raster, input)?;
    Ok(raster)
}

impl Storage {
    fn of(decoder: &mut Decoder<impl Read + Seek>) -> Outcome<Self> {
        let is_inverted = decoder.find_tag_unsigned(Tag::PhotometricInterpretation)? == Some(WHITE_IS_ZERO);
        let (Ok(ColorType::Gray(bits)), false) = (decoder.colortype(), is_inverted) else {
            let cure = "gdal_translate -b 1 -co PHOTOMETRIC=MINISBLACK";
            return Err(format!("it must have one band of heights, with no colours; `{cure}` extracts one").into());
        };
        macro_rules! stored {
            ($number:ty, $top_level:expr) => {
                (|bytes| <$number>::from_ne_bytes(std::array::from_fn(|index| bytes[index])) as f64, $top_level)
            };
        }
        // 1 is unsigned, 2 is signed and 3 is floating point.
        let formats = decoder.find_tag_unsigned_vec::<u16>(Tag::SampleFormat)?.unwrap_or_default();
        let format = formats.first().copied().unwrap_or(1);
        let (value, top_level): (fn(&[u8]) -> f64, _) = match (format, bits) {
            (1, 8) => stored!(u8, Some(255.0)),
            (1, 16) => stored!(u16, Some(65535.0)),
            (1, 32) => stored!(u32, None),
            (1, 64) => stored!(u64, None),
            (2, 8) => stored!(i8, None),
            (2, 16) => stored!(i16, None),
            (2, 32) => stored!(i32, None),
            (2, 64) => stored!(i64, None),
            (3, 16) => (|bytes| exr::prelude::f16::from_ne_bytes([bytes[0], bytes[1]]).to_f64(), Some(1.0)),
            (3, 32) => stored!(f32, Some(1.0)),
            (3, 64) => stored!(f64, Some(1.0)),
            _ => {
                let cure = "convert it with `gdal_translate -ot Float32`";
                return Err(format!("its {bits}-bit samples of format {format} are not supported; {cure}").into());
            }
        };
        Ok(Self { bytes: usize::from(bits / 8), value, is_float: format == 3, top_level })
    }
}

impl Chunks {
    /// Every chunk must lie inside the file, and be long enough for its samples.
    fn checked(decoder: &mut Decoder<impl Read + Seek>, storage: &Storage, file_length: u64) -> Outcome<Self> {
        let best_ratio = match decoder.find_tag_unsigned::<u16>(Tag::Compression)?.unwrap_or(1) {
            1 => 1,
            // LZW: no code stands for more than its table of 4,096.
            5 => 4096,
            8 | 32946 => DEFLATE_RATIO,
            // PackBits.
            32773 => 64,
            code => {
                let cure = "convert it with `gdal_translate -co COMPRESS=DEFLATE`";
                return Err(format!("its compression {code} is not LZW, deflate or PackBits; {cure}").into());
            }
        };
        let (columns, rows) = decoder.chunk_dimensions();
        let (offsets, lengths) = match decoder.get_chunk_type() {
            ChunkType::Strip => (Tag::StripOffsets, Tag::StripByteCounts),
            ChunkType::Tile if columns <= MAX_TILE_COLUMNS => (Tag::TileOffsets, Tag::TileByteCounts),
            ChunkType::Tile => return Err(format!("it is damaged: its tiles are {columns} samples wide").into()),
        };
        let (offsets, lengths) = (decoder.get_tag_u64_vec(offsets)?, decoder.get_tag_u64_vec(lengths)?);
        let mut total = 0u64;
        for (index, (&offset, &length)) in (0..).zip(offsets.iter().zip(&lengths)) {
            total = total.saturating_add(length);
            if offset.saturating_add(length).max(total) > file_length {
                return Err("it is truncated: its samples reach past the end of the file".into());
            }
            let needed = u64::from(columns) * u64::from(decoder.chunk_data_dimensions(index).1) * storage.bytes as u64;
            if (offset, length) != (0, 0) && needed > length.saturating_mul(best_ratio) {
                return Err(format!("it is damaged: {length} bytes are too short for a chunk of {needed}").into());
            }
        }
        if total == 0 {
            return Err("it holds no samples".into());
        }
        Ok(Self { columns: columns as usize, rows: rows as usize, lengths })
    }
}
