//! Small height maps, written without the library's own writers.

use std::io::{Cursor, Write};
use std::path::PathBuf;

use everground::{HeightField, Import, ImportOptions};
use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage};
use image::{ExtendedColorType, ImageFormat};
use png::{BitDepth, ColorType};
use tiff::encoder::{Compression, TiffEncoder, colortype::Gray32Float};
use tiff::tags::Tag;

/// 3 × 3 heights, highest in the north-west.
pub const MARKED: [f32; 9] = [90.0, 1.0, 2.5, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
pub const GRID: &str =
    "ncols 3\nnrows 3\nxllcorner 1000\nyllcorner 2000\ncellsize 10\nNODATA_value -1\n90 1 2.5\n3 4 5\n6 7 8\n";
/// The GeoTIFF keys of a map in metres whose pixels are areas.
pub const PROJECTED: &[(u16, u16)] = &[(1024, 1), (1025, 1), (3076, 9001)];

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        // Overwriting makes some file systems flush to disk, which would slow the fuzzing.
        std::fs::remove_file(&path).ok();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub fn read_with(&self, name: &str, bytes: impl AsRef<[u8]>, options: &ImportOptions) -> Result<Import, String> {
        HeightField::read(self.write(name, bytes), options).map_err(|error| error.to_string())
    }

    #[track_caller]
    pub fn read(&self, name: &str, bytes: impl AsRef<[u8]>) -> Import {
        self.read_with(name, bytes, &ImportOptions::default()).unwrap()
    }

    #[track_caller]
    pub fn refusal(&self, name: &str, bytes: impl AsRef<[u8]>) -> String {
        self.read_with(name, bytes, &ImportOptions::default()).expect_err(name)
    }
}

/// [`MARKED`] in every format.
pub fn marked() -> Vec<(&'static str, Vec<u8>)> {
    let levels = MARKED.map(|height| (height as u16).to_be_bytes()).concat();
    let place = [
        (Tag::ModelPixelScaleTag, &[10.0, 10.0, 0.0][..]),
        (Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, 1000.0, 2030.0, 0.0][..]),
    ];
    vec![
        ("grid.asc", GRID.into()),
        ("N44W072.hgt", levels.clone()),
        ("levels.r16", levels.clone()),
        ("floats.r32", MARKED.map(f32::to_le_bytes).concat()),
        ("deep.png", png_bytes([3, 3], ColorType::Grayscale, BitDepth::Sixteen, &levels)),
        ("rgb.png", png_bytes([3, 3], ColorType::Rgb, BitDepth::Eight, &MARKED.map(|grey| [grey as u8; 3]).concat())),
        ("map.tif", tiff_bytes(&MARKED, PROJECTED, &place, Some("-9999"))),
        ("lines.exr", exr_bytes(Encoding::SMALL_LOSSLESS)),
        ("tiles.exr", exr_bytes(Encoding::FAST_LOSSLESS)),
        ("grey.bmp", picture_bytes(ImageFormat::Bmp)),
        ("grey.jpg", picture_bytes(ImageFormat::Jpeg)),
        ("grey.tga", picture_bytes(ImageFormat::Tga)),
        ("N44W072.hgt.zip", zip_bytes(&[("N44W072.hgt", &levels)])),
        ("grid.asc.gz", gzip_bytes(GRID.as_bytes())),
    ]
}

pub fn png_bytes([columns, rows]: [u32; 2], colour: ColorType, depth: BitDepth, pixels: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, columns, rows);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
    bytes
}

pub fn tiff_bytes(heights: &[f32], keys: &[(u16, u16)], tags: &[(Tag, &[f64])], no_data: Option<&str>) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap().with_compression(Compression::Lzw);
    let mut image = encoder.new_image::<Gray32Float>(3, 3).unwrap();
    image.rows_per_strip(2).unwrap();
    let mut directory = vec![1, 1, 0, keys.len() as u16];
    directory.extend(keys.iter().flat_map(|&(key, value)| [key, 0, 1, value]));
    image.encoder().write_tag(Tag::GeoKeyDirectoryTag, &directory[..]).unwrap();
    for &(tag, numbers) in tags {
        image.encoder().write_tag(tag, numbers).unwrap();
    }
    if let Some(text) = no_data {
        image.encoder().write_tag(Tag::GdalNodata, text).unwrap();
    }
    image.write_data(heights).unwrap();
    bytes.into_inner()
}

pub fn exr_bytes(encoding: Encoding) -> Vec<u8> {
    let pixel = |Vec2(column, row): Vec2<usize>| (MARKED[row * 3 + column],);
    let channels = SpecificChannels::build().with_channel("Y").with_pixel_fn(pixel);
    let mut bytes = Cursor::new(Vec::new());
    Image::from_encoded_channels((3, 3), encoding, channels).write().non_parallel().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

fn picture_bytes(format: ImageFormat) -> Vec<u8> {
    // Far enough apart for JPEG to keep their order.
    let (mut bytes, levels) = (Cursor::new(Vec::new()), MARKED.map(|height| (height * 20.0) as u8));
    image::write_buffer_with_format(&mut bytes, &levels, 3, 3, ExtendedColorType::L8, format).unwrap();
    bytes.into_inner()
}

pub fn zip_bytes(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn gzip_bytes(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
