//! What the user needs to know to load an export.

use std::path::PathBuf;

use super::bands::Survey;
use super::levels::Levels;
use super::region::{Region, easting_northing};
use super::{ExportOptions, Writer, ascii};
use crate::note::{Note, note};

/// Metres from the origin past which `f32` has steps of over a millimetre.
const FAR: f64 = 16_384.0;

pub(super) fn describe(
    writer: Writer,
    options: &ExportOptions,
    region: &Region,
    tiles: &[(PathBuf, Region)],
    survey: Survey,
    levels: Option<Levels>,
    is_on_map: bool,
) -> Vec<Note> {
    let first = &tiles[0].1;
    let [dx, dz] = region.spacing().to_array().map(number);
    let mut notes =
        vec![format!("{} samples, {dx} × {dz} m apart; {}", size(region), first_sample(writer, region)).into()];
    if tiles.len() > 1 {
        notes.extend(for_tiles(writer, options, tiles));
    }
    notes.push(match survey.range() {
        Some([low, high]) => note!("Heights from {low} to {high} m"),
        None => "The region has only holes".into(),
    });
    match levels {
        Some(levels) => notes.extend(for_levels(writer, first, levels).into_iter().map(Note::from)),
        None if is_on_map => notes.push("Values are metres, in the coordinate system of the map that was read".into()),
        None => notes.extend(for_floats(writer, first, survey).into_iter().map(Note::from)),
    }
    let cell = region.spacing();
    if matches!(writer, Writer::Raw16 | Writer::Exr) && (cell.x / cell.y - 1.0).abs() > 1e-3 {
        let ratio = number(cell.x / cell.y);
        notes.push(note!(
            "Warning: the cells are oblong, and Terrain3D has one spacing. With x's, its length is stretched {ratio} times"
        ));
    }
    let reach = region.origin().abs().max((region.origin() + region.width()).abs()).max_element() as f32;
    if writer.is_mesh() && region.origin().abs().max_element() > FAR {
        let step = number((reach.next_up() - reach).into());
        notes.push(note!(
            "This far out, an engine's f32 has steps of {step} m; ",
            at_origin,
            " puts the mesh at (0, 0)"
        ));
    }
    if options.z_up && !writer.is_mesh() && !matches!(writer, Writer::Npy | Writer::Mjcf) {
        notes.push("Z up changes nothing in this format: its first row is always the northern one".into());
    }
    if levels.is_none() && options.heights.is_some() {
        notes.push("The given height range is not used: this format holds metres".into());
    }
    notes
}

/// Where the sample that a file starts with is, in the user's axes.
fn first_sample(writer: Writer, region: &Region) -> String {
    if !region.z_up {
        let [x, z] = region.origin().to_array().map(number);
        return format!("the north-west one is at x {x}, z {z}");
    }
    let (corner, row) = if writer == Writer::Npy { ("south-west", region.rows - 1) } else { ("north-west", 0) };
    let [x, y] = easting_northing(region.position(0, row)).to_array().map(number);
    format!("the {corner} one is at X {x}, Y {y}")
}

fn for_tiles(writer: Writer, options: &ExportOptions, tiles: &[(PathBuf, Region)]) -> Vec<Note> {
    let [first, last] = [&tiles[0].1, &tiles[tiles.len() - 1].1].map(size);
    let edges = if options.no_overlap { "share no edge" } else { "share their edges" };
    let mut sizes = format!("{} tiles of {first} samples, which {edges}", tiles.len());
    if last != first {
        sizes += &format!("; the last is only {last}, and engines expect equal tiles");
    }
    let mut notes = vec![sizes.into()];
    if writer.has_levels() && !options.no_overlap {
        notes.push(note!("Unreal's tiled import would repeat the shared edges; for that, set ", no_overlap, ""));
    }
    notes
}

fn for_levels(writer: Writer, tile: &Region, levels: Levels) -> Vec<String> {
    let [low, high, span] = [levels.low, levels.high, levels.high - levels.low].map(number);
    let holes = if levels.hole().is_some() { "; level 0 is a hole, which engines show as a pit" } else { "" };
    let mut notes =
        vec![format!("Level 0 is {low} m and 65535 is {high} m, in steps of {} m{holes}", { number(levels.step()) })];
    if writer == Writer::Raw16 {
        let [width, length] = tile.width().to_array().map(number);
        let fits = tile.columns == tile.rows && (5..=12).any(|power| tile.columns == (1 << power) + 1);
        notes.push(if fits {
            format!(
                "Unity: Bit 16, resolution {}, byte order Windows, Flip Vertically, size X {width} Y {span} Z \
                 {length}, position Y {low}",
                tile.columns
            )
        } else {
            "Unity: takes only squares of 33, 65, 129, … 4097 samples".into()
        });
    }
    // Unreal counts centimetres. At a Z scale of 1 it has 128 levels to each, and 0 at level 32,768.
    let [x, y] = (tile.spacing() * 100.0).to_array().map(number);
    let [z, middle] = [levels.step() * 128.0, levels.low + levels.step() * 32_768.0].map(|m| number(m * 100.0));
    notes.push(format!("Unreal: scale X {x} Y {y} Z {z}, location Z {middle}"));
    notes.push(match writer {
        Writer::Raw16 => format!(
            "Godot (Terrain3D): size {}, range 0 to 1, scale {span}, height offset {low}, vertex spacing {}",
            size(tile),
            number(tile.spacing().x)
        ),
        _ => "Unity takes .raw, and Godot .exr".into(),
    });
    notes
}

fn for_floats(writer: Writer, tile: &Region, survey: Survey) -> Vec<String> {
    let mut notes = Vec::new();
    match writer {
        Writer::Exr | Writer::Raw32 => {
            let holes = if survey.holes { ", and a hole is NaN" } else { "" };
            notes.push(format!("Values are metres{holes}. Unity and Unreal take .raw and .r16"));
            if writer == Writer::Exr {
                let [x, z] = tile.spacing().to_array().map(number);
                notes.push(format!("Godot: height scale 1, offset 0, vertex spacing X {x} Z {z}"));
                if survey.holes {
                    notes.push("Terrain3D turns NaN into ground, so paint the holes again there".into());
                }
            }
        }
        Writer::Gltf | Writer::Obj => {
            let up = if tile.z_up { 'z' } else { 'y' };
            notes.push(format!("Metres with {up} up: import at scale 1, or 100 for centimetres"));
        }
        Writer::Npy => {
            let first = if tile.z_up { "southern" } else { "northern" };
            notes.push(format!("Values are float32 metres, a hole is NaN, and the first row is the {first} one"));
        }
        Writer::Mjcf => {
            let axes = if tile.z_up { "" } else { ": (X, Y, Z) is (x, -z, y)" };
            notes.push(format!("Z is up{axes}. <include> it in your model"));
            notes.extend(survey.holes.then(|| "MuJoCo has no holes, so they are as low as the lowest ground".into()));
        }
        _ if tile.z_up => notes.push("Values are metres; easting is X and northing is Y".into()),
        _ => notes.push("Values are metres; easting is x and northing is -z".into()),
    }
    if writer == Writer::AsciiGrid && !ascii::has_square_cells(tile) {
        notes.push("The cells are oblong, so the header has dx and dy, which GDAL reads and ArcGIS may not".into());
    }
    notes
}

fn size(region: &Region) -> String {
    format!("{} × {}", region.columns, region.rows)
}

/// To a micrometre, without trailing zeros.
fn number(value: f64) -> String {
    format!("{value:.6}").trim_end_matches('0').trim_end_matches('.').into()
}
