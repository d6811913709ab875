//! GeoTIFF of 32-bit floats, on a local plane in metres.

use std::io::{self, Seek, Write};

use tiff::TiffResult;
use tiff::encoder::colortype::Gray32Float;
use tiff::encoder::{TiffEncoder, TiffKind};
use tiff::tags::Tag;

use super::bands::Sampler;
use super::region::{Region, easting_northing};

/// A classic TIFF's offsets have 32 bits. This leaves room for the tables of strips.
const MAX_CLASSIC_BYTES: u64 = u32::MAX as u64 - (1 << 22);

/// No model type is named, because the ground is nowhere on Earth.
const GEO_KEYS: [[u16; 4]; 3] = [
    // Version 1, revision 1.0, two keys.
    [1, 1, 0, 2],
    // GTRasterTypeGeoKey: a pixel is an area.
    [1025, 0, 1, 1],
    // ProjLinearUnitsGeoKey: metres.
    [3076, 0, 1, 9001],
];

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
    let spacing = region.spacing();
    // The tie point is the first pixel's outer corner, and the sample is at its centre.
    let corner = easting_northing(region.origin() - spacing / 2.0);
    let tags = image.encoder();
    tags.write_tag(Tag::ModelPixelScaleTag, &[spacing.x, spacing.y, 0.0][..])?;
    tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, corner.x, corner.y, 0.0][..])?;
    tags.write_tag(Tag::GeoKeyDirectoryTag, GEO_KEYS.as_flattened())?;
    tags.write_tag(Tag::GdalNodata, "nan")?;
    sampler.pass(region, |band| band.rows.clone().try_for_each(|row| image.write_strip(band.row(row))))?;
    image.finish()
}
