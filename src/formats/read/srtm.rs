//! SRTM tiles: one degree of big-endian metres, named by the south-west sample.

use std::io::Read;
use std::path::Path;

use glam::DVec2;

use super::earth::Unit;
use super::input::{Input, Outcome, Raster};

const VOID: i16 = i16::MIN;
/// The columns and rows of the 1″ tiles beyond 50°, which have half the columns.
const NARROW_TILE: (u64, u64) = (1801, 3601);

pub(super) fn read(input: &mut Input) -> Outcome<Raster> {
    let (length, side) = (input.length, (input.length / 2).isqrt());
    let Some((columns, rows)) = [(side, side), NARROW_TILE].into_iter().find(|size| size.0 * size.1 * 2 == length)
    else {
        return Err(format!("it is truncated or no SRTM tile: {length} bytes are no square of 16-bit samples").into());
    };
    let mut raster = Raster::reserve(columns, rows, |_| true)?;
    let mut row = vec![0; raster.columns * 2];
    for _ in 0..rows {
        input.file.read_exact(&mut row)?;
        let heights = row.as_chunks().0.iter().map(|&bytes| i16::from_be_bytes(bytes));
        raster.samples.extend(heights.map(|height| if height == VOID { f32::NAN } else { height.into() }));
    }
    let south = southern_latitude(input.path).unwrap_or_else(|| {
        input.note_cell_size("assuming a tile at the equator, since its name is not like N44W072");
        0.0
    });
    let step = 1.0 / (DVec2::new(columns as f64, rows as f64) - 1.0);
    raster.place = Some(Unit::Degree.place(DVec2::new(0.0, south + 1.0), step, raster.rows)?);
    Ok(raster)
}

/// Finds the likes of `N44W072` anywhere in the file's name.
fn southern_latitude(path: &Path) -> Option<f64> {
    path.file_name()?.as_encoded_bytes().to_ascii_uppercase().windows(5).find_map(|name| match *name {
        [side @ (b'N' | b'S'), tens @ b'0'..=b'9', ones @ b'0'..=b'9', b'E' | b'W', b'0'..=b'1'] => {
            let degrees = f64::from((tens - b'0') * 10 + (ones - b'0'));
            Some(if side == b'N' { degrees } else { -degrees })
        }
        _ => None,
    })
}
