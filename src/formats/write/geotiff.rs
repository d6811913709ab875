//! GeoTIFF of 32-bit floats, where the terrain's own map lies, or else on a local plane in metres.

use std::io::{self, Seek, Write};

use glam::DVec2;
use tiff::TiffResult;
use tiff::encoder::colortype::Gray32Float;
use tiff::encoder::{TiffEncoder, TiffKind};
use tiff::tags::Tag;

use super::bands::Sampler;
use super::region::{Region, easting_northing};
use crate::field::GeoKeys;
use crate::formats::read::geo_keys::{GDAL_METADATA, IN_METRES, PIXEL_IS_AREA};

/// A classic TIFF's offsets have 32 bits. This leaves room for the tables of strips.
const MAX_CLASSIC_BYTES: u64 = u32::MAX as u64 - (1 << 22);

/// GDAL would take heights to be in the unit of the map.
const HEIGHTS_IN_METRES: &str =
    r#"<GDALMetadata><Item name="UNITTYPE" sample="0" role="unittype">m</Item></GDALMetadata>"#;

pub(super) fn write(out: &mut (impl Write + Seek), sampler: &mut Sampler, region: &Region) -> io::Result<()> {
    let written = if 4 * region.count() > MAX_CLASSIC_BYTES {
        TiffEncoder::new_big(out).and_then(|file| write_image(file, sampler, region))
    } else {
        TiffEncoder::new(out).and_then(|file| write_image(file, sampler, region))
    };
    written.map_err(io::Error::other)
}

fn write_image(
    mut file: TiffEncoder<impl Write + Seek, impl TiffKind>,
    sampler: &mut Sampler,
    region: &Region,
) -> TiffResult<()> {
    let mut image = file.new_image::<Gray32Float>(region.columns as u32, region.rows as u32)?;
    image.rows_per_strip(1)?;
    // No model type is named, because this ground is nowhere on Earth.
    let local = GeoKeys { entries: vec![IN_METRES], ..GeoKeys::default() };
    let map = sampler.terrain.georeference().filter(|_| region.keeps_its_place());
    let keys = map.map_or(&local, |map| &map.keys);
    let spacing = region.spacing() * map.map_or(DVec2::ONE, |map| map.scale.abs());
    // The tie point is the first pixel's outer corner, and the sample is at its centre.
    let first = map.map_or(easting_northing(region.origin()), |map| map.to_map(region.origin()));
    let corner = first + spacing * DVec2::new(-0.5, 0.5);
    let mut directory = [&keys.entries[..], &[PIXEL_IS_AREA]].concat();
    directory.sort_unstable();
    // Version 1, revision 1.0, and the number of keys.
    directory.insert(0, [1, 1, 0, directory.len() as u16]);
    let tags = image.encoder();
    tags.write_tag(Tag::ModelPixelScaleTag, &[spacing.x, spacing.y, 0.0][..])?;
    tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, corner.x, corner.y, 0.0][..])?;
    tags.write_tag(Tag::GeoKeyDirectoryTag, directory.as_flattened())?;
    if !keys.numbers.is_empty() {
        tags.write_tag(Tag::GeoDoubleParamsTag, &keys.numbers[..])?;
    }
    if !keys.texts.is_empty() {
        tags.write_tag(Tag::GeoAsciiParamsTag, &keys.texts[..])?;
    }
    if *keys != local {
        tags.write_tag(Tag::Unknown(GDAL_METADATA), HEIGHTS_IN_METRES)?;
    }
    tags.write_tag(Tag::GdalNodata, "nan")?;
    sampler.pass(region, |band| band.rows.clone().try_for_each(|row| image.write_strip(band.row(row))))?;
    image.finish()
}
