//! RAW files: rows of 16-bit levels or 32-bit floats, with no header.

use std::io::{Read, Seek, SeekFrom};

use super::ByteOrder;
use super::input::{Input, Outcome};
use super::raster::{Raster, Values};
use crate::field::MAX_HEIGHT;
use crate::formats::scale::Scale;

/// The byte order is judged from this many stretches of the file, since any one may be flat sea.
const PROBES: u64 = 64;
const PROBE_SAMPLES: u64 = 1024;
/// Ground hardly ever has a smaller height than this, other than 0.
const LEAST_LIKELY_FLOAT: f32 = 1e-10;

pub(super) fn read_levels(input: &mut Input) -> Outcome<Raster> {
    let roughness = |a, b| u16::from_le_bytes(a).abs_diff(u16::from_le_bytes(b)).into();
    read(input, Values::Levels { top: 65535.0 }, roughness, |bytes| u16::from_le_bytes(bytes).into())
}

pub(super) fn read_floats(input: &mut Input) -> Outcome<Raster> {
    // Round floats in the wrong order are tiny and would look smooth, so odd values count against an order.
    let roughness = |bytes, _| {
        let size = f32::from_le_bytes(bytes).abs();
        u64::from(size != 0.0 && !size.is_nan() && !(LEAST_LIKELY_FLOAT..=MAX_HEIGHT).contains(&size))
    };
    read(input, Values::Lengths { top: Some(1.0) }, roughness, f32::from_le_bytes)
}

/// `roughness` of two neighbours and `value` take little-endian samples.
fn read<const BYTES: usize>(
    input: &mut Input,
    values: Values,
    roughness: impl Fn([u8; BYTES], [u8; BYTES]) -> u64,
    value: impl Fn([u8; BYTES]) -> f32,
) -> Outcome<Raster> {
    let scale = input.scale()?;
    let (columns, rows) = size(input, scale.as_ref(), BYTES as u64)?;
    let mut raster = Raster::reserve(columns, rows, values, |_| true)?;
    // The option wins over the size in the scale file.
    raster.scale = scale.map(|scale| Scale { columns: columns as u32, rows: rows as u32, ..scale });
    let order = match input.options.byte_order {
        Some(order) => order,
        None if scale.is_some() => ByteOrder::Little,
        None => smoother_order(input, roughness)?,
    };
    input.file.rewind()?;
    for _ in 0..columns * rows {
        let mut bytes = [0; BYTES];
        input.file.read_exact(&mut bytes)?;
        raster.samples.push(value(if order == ByteOrder::Big { reversed(bytes) } else { bytes }));
    }
    Ok(raster)
}

fn size(input: &mut Input, scale: Option<&Scale>, sample_bytes: u64) -> Outcome<(u64, u64)> {
    let length = input.length;
    let (columns, rows, source) = match (input.options.raw_size, scale) {
        (Some(size), _) => (size.x, size.y, "option `raw_size`"),
        (None, Some(scale)) => (scale.columns, scale.rows, "the .scale file beside it"),
        (None, None) => {
            let (side, bits) = ((length / sample_bytes).isqrt(), sample_bytes * 8);
            if side * side * sample_bytes != length {
                let fault = format!("its {length} bytes are no square of {bits}-bit samples");
                return Err(format!("{fault}; unless it is truncated, give its size with option `raw_size`").into());
            }
            input.notes.push(format!("assuming a square of {side} × {side} samples; option `raw_size` sets the size"));
            return Ok((side, side));
        }
    };
    let needed = u128::from(columns) * u128::from(rows) * u128::from(sample_bytes);
    if needed != length.into() {
        return Err(format!("it has {length} bytes, but {source} says {columns} × {rows}, which take {needed}").into());
    }
    Ok((columns.into(), rows.into()))
}

/// Ground read in the wrong order is noise. A tie goes to little-endian, which is the usual one.
fn smoother_order<const BYTES: usize>(
    input: &mut Input,
    roughness: impl Fn([u8; BYTES], [u8; BYTES]) -> u64,
) -> Outcome<ByteOrder> {
    let count = input.length / BYTES as u64;
    let (mut little, mut big, mut probe) = (0, 0, Vec::new());
    for start in (0..count).step_by((count / PROBES).max(PROBE_SAMPLES) as usize) {
        input.file.seek(SeekFrom::Start(start * BYTES as u64))?;
        probe.clear();
        input.file.by_ref().take(PROBE_SAMPLES * BYTES as u64).read_to_end(&mut probe)?;
        for pair in probe.as_chunks::<BYTES>().0.windows(2) {
            little += roughness(pair[0], pair[1]);
            big += roughness(reversed(pair[0]), reversed(pair[1]));
        }
    }
    let order = if big < little { ByteOrder::Big } else { ByteOrder::Little };
    let reason = if big == little { "the usual order" } else { "which gives the smoother ground" };
    input.notes.push(format!("assuming {order}-endian bytes, {reason}; option `byte_order` sets the order"));
    Ok(order)
}

fn reversed<const BYTES: usize>(mut bytes: [u8; BYTES]) -> [u8; BYTES] {
    bytes.reverse();
    bytes
}
