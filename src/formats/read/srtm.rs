//! SRTM tiles: one degree of big-endian metres, named by the south-west sample.

use std::io::Read;
use std::path::Path;

use glam::DVec2;

use super::crs::{Axes, Crs, Ellipsoid};
use super::identity::{Identity, Parameters};
use super::input::{Input, Outcome};
use super::raster::{Facts, Raster, Transform, Values};

/// In the EPSG Dataset.
const WGS_84: u32 = 4326;
const VOID: f64 = i16::MIN as f64;
/// The columns and rows of the 1″ tiles beyond 50°, which have half the columns.
const NARROW_TILE: (u64, u64) = (1801, 3601);

pub(super) fn read(input: &mut Input) -> Outcome<Raster> {
    let length = input.length;
    let side = (input.length / 2).isqrt();
    let Some((columns, rows)) = [(side, side), NARROW_TILE].into_iter().find(|size| size.0 * size.1 * 2 == length)
    else {
        return Err(format!("it is truncated or no SRTM tile: {length} bytes are no square of 16-bit samples").into());
    };
    let mut raster = Raster::reserve(columns, rows, Values::Lengths { top: None }, |_| true)?;
    let mut row = vec![0; raster.columns * 2];
    for _ in 0..rows {
        input.file.read_exact(&mut row)?;
        raster.samples.extend(row.as_chunks().0.iter().map(|&bytes| f32::from(i16::from_be_bytes(bytes))));
    }
    let south_west = south_west(input.path).unwrap_or_else(|| {
        input.note_cell_size("assuming a tile at the equator, since its name is not like N44W072");
        DVec2::ZERO
    });
    let step = DVec2::new(1.0, -1.0) / (DVec2::new(columns as f64, rows as f64) - 1.0);
    let transform = Some(Transform { first: south_west + DVec2::Y, step });
    let radius = Some(Ellipsoid::WGS_84.equatorial_radius);
    let identity = Identity { code: Some(WGS_84), parameters: Some(Parameters::new([])), radius };
    let crs = Crs { identity, ..Crs::of(Axes::DEGREES).with_heights_in_metres() };
    Ok(Raster { facts: Facts { transform, crs, no_data: Some(VOID), ..Facts::default() }, ..raster })
}

/// Finds the likes of `N44W072` anywhere in the file's name, and gives the longitude and latitude.
fn south_west(path: &Path) -> Option<DVec2> {
    let degrees = |text: &[u8], [positive, negative]: [u8; 2]| {
        let whole = text[1..].iter().try_fold(0, |whole, &digit| Some(whole * 10 + char::from(digit).to_digit(10)?))?;
        [(positive, 1.0), (negative, -1.0)].iter().find(|side| side.0 == text[0]).map(|side| side.1 * f64::from(whole))
    };
    let name = path.file_name()?.as_encoded_bytes().to_ascii_uppercase();
    name.windows(7).find_map(|name| Some(DVec2::new(degrees(&name[3..], *b"EW")?, degrees(&name[..3], *b"NS")?)))
}
