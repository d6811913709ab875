//! NumPy's `.npy`, version 1.0: `float32` rows and columns.

use std::io::{self, Seek, SeekFrom, Write};

use super::bands::Sampler;
use super::region::Region;

/// The magic string, the version, the header's length and the header, which is padded to align the data.
const HEAD_BYTES: usize = 128;

pub(super) fn write(out: &mut (impl Write + Seek), sampler: &mut Sampler, region: &Region) -> io::Result<()> {
    let header =
        format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", region.rows, region.columns);
    let length = HEAD_BYTES - 10;
    out.write_all(b"\x93NUMPY\x01\x00")?;
    out.write_all(&(length as u16).to_le_bytes())?;
    writeln!(out, "{header:0$}", length - 1)?;
    sampler.pass(region, |band| {
        // With Z up, rows run north along +Y, against the order of the bands.
        let (mut rows, mut first): (Vec<_>, _) = (band.rows.clone().collect(), band.rows.start);
        if region.z_up {
            rows.reverse();
            first = region.rows - band.rows.end;
        }
        out.seek(SeekFrom::Start(HEAD_BYTES as u64 + 4 * first as u64 * region.columns as u64))?;
        rows.into_iter().try_for_each(|row| {
            out.write_all(band.row(row).iter().map(|height| height.to_le_bytes()).collect::<Vec<_>>().as_flattened())
        })
    })
}
