//! Samples one after another, with no header.

use std::io::{self, Write};

use super::bands::Sampler;
use super::region::Region;

pub(super) fn write<const BYTES: usize>(
    out: &mut impl Write,
    sampler: &mut Sampler,
    region: &Region,
    encode: impl Fn(f32) -> [u8; BYTES] + Sync,
) -> io::Result<()> {
    sampler.pass(region, |band| {
        band.write_rows(out, |row, bytes| {
            *bytes = band.row(row).iter().map(|&height| encode(height)).collect::<Vec<_>>().into_flattened();
            Ok(())
        })?;
        Ok(())
    })
}
