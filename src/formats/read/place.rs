//! Where a raster lies: on its own map, and then in the world's metres.

use glam::DVec2;

use super::crs::{Axes, Ellipsoid};
use super::input::{Input, Outcome};
use super::raster::{Raster, Transform, Values};

/// In metres.
const DEFAULT_CELL_SIZE: f64 = 1.0;
/// In metres. Coded tiles hold real heights, which cells of 1 m would turn into needles.
const DEFAULT_TILE_CELL_SIZE: f64 = 30.0;
/// A cell below this, which is a little over 1′, is more likely in degrees than in metres.
const LARGEST_DEGREE_CELL: f64 = 0.02;

#[derive(Clone, Copy)]
pub(super) struct Place {
    /// The easting and northing of the north-west sample, and the positive steps between samples.
    pub north_west: DVec2,
    pub step: DVec2,
    pub axes: Axes,
    /// Whether the file says where it is.
    pub is_known: bool,
}

impl Place {
    /// The x and z of the north-west sample, and the size of a cell, in metres.
    pub fn in_metres(self, rows: usize) -> Outcome<[DVec2; 2]> {
        match self.axes {
            // Subtracted from 0 so that a northing of 0 does not print as -0.
            Axes::Projected(metres) => {
                Ok([DVec2::new(self.north_west.x, 0.0 - self.north_west.y) * metres, self.step * metres])
            }
            Axes::Geographic(degrees, ellipsoid) => {
                let latitude = (self.north_west.y - self.step.y * (rows - 1) as f64 / 2.0) * degrees;
                if !(-90.0..=90.0).contains(&latitude) {
                    let cure = "if it is not, set option `map_unit`";
                    return Err(format!("it is in degrees, but its middle latitude is {latitude}; {cure}").into());
                }
                Ok([DVec2::ZERO, self.step * degrees * ellipsoid.metres_per_degree(latitude)])
            }
        }
    }
}

/// It also turns the raster so that it starts in the north-west.
pub(super) fn find(input: &mut Input, raster: &mut Raster) -> Outcome<Place> {
    let Some(Transform { first, step }) = raster.facts.transform else { return nowhere(input, raster.values) };
    let last = first + step * (DVec2::new(raster.columns as f64, raster.rows as f64) - 1.0);
    let (is_south_first, is_east_first) = (step.y > 0.0, step.x < 0.0);
    // Reversing all the samples mirrors both axes.
    if is_south_first {
        raster.samples.reverse();
    }
    if is_south_first != is_east_first {
        raster.samples.chunks_mut(raster.columns).for_each(<[f32]>::reverse);
    }
    let (south_west, north_east, step, crs) = (first.min(last), first.max(last), step.abs(), raster.facts.crs);
    let axes = match (input.options.map_unit.map(Axes::in_unit), crs.axes) {
        // The option does not say which planet.
        (Some(Axes::Geographic(..)), Some(Axes::Geographic(_, ellipsoid))) => Axes::Geographic(1.0, ellipsoid),
        (Some(axes), _) | (None, Some(axes)) => axes,
        (None, None) => {
            let is_degrees = looks_like_degrees(south_west, north_east, step);
            if input.options.cell_size.is_none() {
                let (cell, unit) = (step.x, if is_degrees { "degrees" } else { "metres" });
                input.notes.push(format!(
                    "assuming that cells of {cell} are in {unit}, since it names no unit; option `map_unit` sets it"
                ));
            }
            if is_degrees { Axes::Geographic(1.0, Ellipsoid::WGS_84) } else { Axes::Projected(1.0) }
        }
    };
    if crs.is_mercator {
        input.note_cell_size("keeping Mercator's metres, which are stretched by 1 / cos(latitude)");
    }
    Ok(Place { north_west: DVec2::new(south_west.x, north_east.y), step, axes, is_known: true })
}

fn nowhere(input: &mut Input, values: Values) -> Outcome<Place> {
    if input.options.map_unit.is_some() {
        return Err("it has no coordinates for option `map_unit` to apply to; set option `cell_size`, in metres".into());
    }
    let (cell, doubt) = match values {
        Values::Decoded => (DEFAULT_TILE_CELL_SIZE, ", whatever the tile's zoom"),
        _ => (DEFAULT_CELL_SIZE, ""),
    };
    input.note_cell_size(format_args!("assuming cells of {cell} m{doubt}"));
    Ok(Place { north_west: DVec2::ZERO, step: DVec2::splat(cell), axes: Axes::Projected(1.0), is_known: false })
}

/// A fine grid about (0, 0) is a local one in metres: on the globe that is open sea.
fn looks_like_degrees(south_west: DVec2, north_east: DVec2, step: DVec2) -> bool {
    let is_on_globe = south_west.abs().max(north_east.abs()).cmple(DVec2::new(360.0, 90.0) + step / 2.0).all();
    let is_local = south_west.cmple(step).all() && north_east.cmpge(-step).all();
    let is_whole_globe = south_west.y < -45.0 && (north_east.x - south_west.x - 360.0).abs() <= 1.01 * step.x;
    is_on_globe && (is_whole_globe || (step.max_element() < LARGEST_DEGREE_CELL && !is_local))
}
