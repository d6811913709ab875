//! OpenEXR, with heights in metres in one channel of 32-bit floats.

use std::io::{self, Seek, Write};

use exr::block::writer::ChunksWriter;
use exr::block::{BlockIndex, UncompressedBlock};
use exr::meta::BlockDescription;
use exr::meta::attribute::{ChannelDescription, LineOrder, SampleType};
use exr::meta::header::Header;
use exr::prelude::{Compression, Vec2};
use rayon::prelude::*;

use super::bands::{BLOCK_ROWS, Sampler};
use super::region::Region;

pub(super) fn write(out: &mut (impl Write + Seek), sampler: &mut Sampler, region: &Region) -> io::Result<()> {
    // Y is the format's name for the channel of a grey picture.
    let channels = vec![ChannelDescription::new("Y", SampleType::F32, true)];
    let mut header = Header::new("height".into(), (region.columns, region.rows), channels.into()).with_encoding(
        Compression::ZIP16,
        BlockDescription::ScanLines,
        LineOrder::Increasing,
    );
    // Some programs put a layer's name before its channel's, and then find no Y.
    header.own_attributes.layer_name = None;
    let written = exr::block::write(out, vec![header].into(), true, |meta, file| {
        sampler.pass(region, |band| {
            let blocks = band.rows.clone().into_par_iter().step_by(BLOCK_ROWS).map(|first| {
                let rows = first..band.rows.end.min(first + BLOCK_ROWS);
                let pixel_size = Vec2(region.columns, rows.len());
                let index = BlockIndex { layer: 0, pixel_position: Vec2(0, first), pixel_size, level: Vec2(0, 0) };
                let data = rows.map(|row| bytemuck::cast_slice(band.row(row))).collect::<Vec<&[u8]>>().concat();
                Ok((first / BLOCK_ROWS, UncompressedBlock { index, data }.compress_to_chunk(&meta.headers)?))
            });
            let blocks: Vec<_> = blocks.collect::<exr::error::Result<_>>()?;
            blocks.into_iter().try_for_each(|(index, chunk)| file.write_chunk(index, chunk))
        })
    });
    written.map_err(io::Error::other)
}
