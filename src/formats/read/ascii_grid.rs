//! ESRI ASCII grids: a header of names and numbers, then the heights from the north-west.

use std::io::BufRead;

use glam::DVec2;

use super::earth::Unit;
use super::input::{Input, Outcome, Raster};
use super::words::Words;
use crate::error::suggest;

const KEYS: [&str; 10] =
    ["ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize", "dx", "dy", "nodata_value"];
/// The format's own default.
const DEFAULT_NO_DATA: f64 = -9999.0;
/// A cell below this, which is a little over 1′, is more likely in degrees than in metres.
const LARGEST_DEGREE_CELL: f64 = 0.02;

/// The values of [`KEYS`].
struct Header([Option<f64>; KEYS.len()]);

pub(super) fn read(input: &mut Input) -> Outcome<Raster> {
    let mut words = Words::new(&mut input.file)?;
    let header = Header::read(&mut words)?;
    let (columns, rows) = (header.require("ncols")?, header.require("nrows")?);
    let along = |key| header.get(key).map_or_else(|| header.require("cellsize"), Ok);
    let step = DVec2::new(along("dx")?, along("dy")?);
    let centre = |centre, corner, step: f64| match (header.get(centre), header.get(corner)) {
        (Some(_), Some(_)) => Err(format!("its header has both `{corner}` and `{centre}`").into()),
        (Some(centre), None) => Ok(centre),
        (None, _) => header.require(corner).map(|corner| corner + step / 2.0),
    };
    let south_west = DVec2::new(centre("xllcenter", "xllcorner", step.x)?, centre("yllcenter", "yllcorner", step.y)?);
    let north_east = south_west + step * (DVec2::new(columns, rows) - 1.0);

    // A sample takes at least a digit and a space.
    let mut raster = Raster::reserve(columns as u64, rows as u64, |count| count * 2 <= input.length)?;
    read_heights(&mut words, header.get("nodata_value"), &mut raster, &mut input.notes)?;

    let unit = match projection_unit(input) {
        Some(unit) => unit,
        None if looks_like_degrees(south_west, north_east, step) => {
            input.note_cell_size(format_args!("assuming that cells of {} are in degrees", step.x));
            Unit::Degree
        }
        None => Unit::Length(1.0),
    };
    if matches!(unit, Unit::Length(metres) if metres != 1.0) {
        input.notes.push("assuming heights in metres, though the .prj file gives the map another unit".into());
    }
    raster.place = Some(unit.place(DVec2::new(south_west.x, north_east.y), step, raster.rows)?);
    Ok(raster)
}

impl Header {
    /// Leaves `words` at the first height.
    fn read(words: &mut Words<impl BufRead>) -> Outcome<Self> {
        let mut header = Self([None; KEYS.len()]);
        words.advance()?;
        while !words.is_finished() && words.number().is_none() {
            let key = words.word().trim_end_matches(':').to_ascii_lowercase().replace("centre", "center");
            let Some(index) = KEYS.iter().position(|&known| known == key) else {
                if key.starts_with(|first: char| first.is_ascii_digit() || first == '-') {
                    break;
                }
                return Err(words.fault(format_args!("{key:?} is no key of the header; {}", suggest(&key, &KEYS))));
            };
            let line = words.line;
            words.advance()?;
            let (is_legal, allowed): (fn(&f64) -> bool, _) = match KEYS[index] {
                "ncols" | "nrows" => (|count| *count >= 0.0 && count.fract() == 0.0, "a whole number"),
                "cellsize" | "dx" | "dy" => (|size| size.is_finite() && *size > 0.0, "a number above 0"),
                "nodata_value" => (|_| true, "a number"),
                _ => (|place| place.is_finite(), "a number"),
            };
            let value = words.number().filter(|value| words.line == line && is_legal(value));
            let value = value.ok_or_else(|| format!("line {line}: `{key}` must be followed by {allowed}"))?;
            if header.0[index].replace(value).is_some() {
                return Err(words.fault(format_args!("`{key}` is given twice")));
            }
            words.advance()?;
            if words.line == line && words.number().is_some() {
                return Err(words.fault(format_args!("`{key}` takes one number")));
            }
        }
        Ok(header)
    }

    fn get(&self, key: &str) -> Option<f64> {
        self.0[KEYS.iter().position(|&known| known == key)?]
    }

    fn require(&self, key: &str) -> Outcome<f64> {
        Ok(self.get(key).ok_or_else(|| format!("its header has no `{key}`"))?)
    }
}

fn read_heights(
    words: &mut Words<impl BufRead>,
    no_data: Option<f64>,
    raster: &mut Raster,
    notes: &mut Vec<String>,
) -> Outcome<()> {
    let (columns, rows) = (raster.columns, raster.rows);
    let hole = no_data.unwrap_or(DEFAULT_NO_DATA) as f32;
    let (mut has_holes, mut has_points, mut has_commas) = (false, false, false);
    let (mut count, mut whole_rows, mut first_odd_line) = (0, 0, None);
    while !words.is_finished() {
        let (line, count_before) = (words.line, count);
        while !words.is_finished() && words.line == line {
            let not_a_number = || format!("{:?} is not a number; heights are separated by spaces", words.word());
            let height = words.number().ok_or_else(|| words.fault(not_a_number()))? as f32;
            let is_hole = height == hole;
            has_holes |= is_hole;
            has_points |= !is_hole && words.contains(b'.');
            has_commas |= !is_hole && words.contains(b',');
            if has_points && has_commas {
                return Err(words.fault("decimal points and commas are mixed; remove any thousands separators"));
            }
            if !is_hole && height.abs() > crate::source::MAX_HEIGHT {
                return Err(words.fault(format_args!("{height:e} is no height; declare it as NODATA_value")));
            }
            if count < columns * rows {
                raster.samples.push(if is_hole { f32::NAN } else { height });
            }
            count += 1;
            words.advance()?;
        }
        if count - count_before == columns {
            whole_rows += 1;
        } else {
            first_odd_line.get_or_insert((line, count - count_before));
        }
    }
    if count != columns * rows {
        // Rows may wrap anywhere. But where most lines are whole rows, the first other line is the fault.
        if let Some((line, found)) = first_odd_line.filter(|_| whole_rows * 2 >= rows) {
            return Err(format!("line {line}: this row has {found} heights, but `ncols` is {columns}").into());
        }
        let cause = if count < columns * rows { "it is truncated" } else { "it is too long" };
        return Err(words.fault(format_args!("{cause}: it ends after {count} heights, not {columns} × {rows}")));
    }
    if has_commas {
        notes.push("reading commas as decimal marks, so that 1,250 is 1.25".into());
    }
    if has_holes && no_data.is_none() {
        notes.push(format!("assuming that {DEFAULT_NO_DATA} is a hole; NODATA_value in the header sets it"));
    }
    Ok(())
}

/// A fine grid about (0, 0) is a local one in metres: on the globe that is open sea.
fn looks_like_degrees(south_west: DVec2, north_east: DVec2, step: DVec2) -> bool {
    let is_on_globe = south_west.abs().max(north_east.abs()).cmple(DVec2::new(360.0, 90.0)).all();
    let is_local = south_west.cmple(step).all() && north_east.cmpge(-step).all();
    step.max_element() < LARGEST_DEGREE_CELL && is_on_globe && !is_local
}

/// The unit in the well-known text of the `.prj` file beside the grid.
fn projection_unit(input: &Input) -> Option<Unit> {
    let text = input.files.sidecar(&input.path.with_extension("prj")).ok()??.to_ascii_uppercase();
    let horizontal = text.split("VERT").next()?;
    if !horizontal.contains("PROJCS[") {
        return horizontal.contains("GEOGCS[").then_some(Unit::Degree);
    }
    let metres = horizontal.rsplit_once("UNIT[")?.1.split([',', ']']).nth(1)?;
    metres.trim().parse().ok().map(Unit::Length)
}
