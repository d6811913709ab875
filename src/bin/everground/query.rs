//! `everground query`: the ground under each point of a table.

use std::collections::{HashMap, HashSet};
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use everground::Terrain;
use everground::glam::DVec2;
use everground::viewer::World;

use crate::cli::QueryOptions;
use crate::output::{Destination, warn};
use crate::table::{Table, is_number};

const COLUMNS: [&str; 8] = ["x", "z", "height", "normal_x", "normal_y", "normal_z", "surface", "triangle"];
/// Only a world with biomes, materials or rivers has these too.
const REGIONAL_COLUMNS: [&str; 3] = ["biome", "material", "water_level"];

/// The file that the table is read from, if it is not given by `--at`.
pub fn input<'a>(world: &World, options: &'a QueryOptions) -> Option<&'a Path> {
    let is_standard = options.input.as_ref().map_or(world.place.is_none(), |path| path.as_os_str() == "-");
    if is_standard { Some(Path::new("/dev/stdin")) } else { options.input.as_deref() }
}

pub fn run(world: &World, options: &QueryOptions, destination: &Destination) -> Result<()> {
    let file = options.input.as_ref().filter(|path| path.as_os_str() != "-");
    let name = file.map_or("standard input".into(), |path| path.display().to_string());
    let input: Box<dyn Read> = match (file, world.place) {
        (Some(path), _) => Box::new(std::fs::File::open(path).context(name.clone())?),
        (None, Some(at)) if options.input.is_none() => Box::new(std::io::Cursor::new(format!("{},{}", at.x, at.y))),
        (None, _) => Box::new(std::io::stdin()),
    };
    // Spreadsheets save "Unicode text" as UTF-16, with a mark that says so.
    let input = encoding_rs_io::DecodeReaderBytes::new(input);
    let mut table = Table::open(input, &options.table).with_context(|| name.clone())?;
    table.as_ref().and_then(Table::note).inspect(|note| warn(format_args!("note: {note}")));
    let keeps = options.table.keep_columns;
    let mut has_hinted = false;
    let recipe = &world.recipe;
    let is_regional = recipe.biomes.len() + recipe.materials.len() > 0 || recipe.has_rivers();
    let columns: Vec<_> = COLUMNS.into_iter().chain(REGIONAL_COLUMNS.into_iter().filter(|_| is_regional)).collect();
    destination.write_text(|out| {
        let mut out = Output(csv::Writer::from_writer(out));
        let names = table.as_ref().filter(|_| keeps).map(Table::other_names).unwrap_or_default();
        let names = distinct_names(&names, &columns);
        out.write_row(names.into_iter().map(Vec::from), columns.iter().map(|&name| name.into()))?;
        while let Some(table) = &mut table {
            // A program at the other end of a pipe may be waiting for what it has been answered.
            if table.is_drained() {
                out.0.flush()?;
            }
            let Some(row) = table.next_row().with_context(|| name.clone())? else { break };
            let has_ground = |z| world.terrain.height(row.point.x, z).is_some();
            if !has_hinted && !has_ground(row.point.y) && has_ground(-row.point.y) {
                has_hinted = true;
                warn(format_args!("note: z = {} is off the ground, and minus that is on it. z runs south; --north-column names a column that runs north", row.point.y));
            }
            let regional = is_regional.then(|| regional_answer(&world.terrain, row.point)).into_iter().flatten();
            out.write_row(row.others.into_iter().filter(|_| keeps), answer(&world.terrain, row.point).into_iter().chain(regional))?;
        }
        Ok(out.0.flush()?)
    })
}

/// Names for the columns that are carried through, which differ from the `answers` and from each other in any case.
fn distinct_names(names: &[String], answers: &[&str]) -> Vec<String> {
    let originals: HashSet<_> = names.iter().map(|name| name.to_lowercase()).collect();
    let mut taken: HashSet<_> = answers.iter().map(|name| name.to_string()).collect();
    let mut last_numbers = HashMap::new();
    let rename = |name: &String| {
        if taken.insert(name.to_lowercase()) {
            return name.clone();
        }
        let number = last_numbers.entry(name.to_lowercase()).or_insert(0);
        loop {
            *number += 1;
            let new = if *number == 1 { format!("input_{name}") } else { format!("input_{name}_{number}") };
            if !originals.contains(&new.to_lowercase()) && taken.insert(new.to_lowercase()) {
                return new;
            }
        }
    };
    names.iter().map(rename).collect()
}

struct Output<W: Write>(csv::Writer<W>);

impl<W: Write> Output<W> {
    fn write_row(
        &mut self,
        carried: impl Iterator<Item = Vec<u8>>,
        own: impl Iterator<Item = String>,
    ) -> std::io::Result<()> {
        let written = self.0.write_record(carried.map(as_text).chain(own.map(Vec::from)));
        written.map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => std::io::Error::other(format!("{other:?}")),
        })
    }
}

/// An apostrophe keeps a spreadsheet from running a cell as a formula.
fn as_text(mut cell: Vec<u8>) -> Vec<u8> {
    if matches!(cell[..], [b'=' | b'+' | b'-' | b'@', _, ..]) && !is_number(&String::from_utf8_lossy(&cell)) {
        cell.insert(0, b'\'');
    }
    cell
}

/// A cell for each of [`COLUMNS`].
fn answer(terrain: &Terrain, DVec2 { x, y: z }: DVec2) -> [String; 8] {
    let ground = || {
        // Adding 0 removes -0.
        let [east, up, south] = (terrain.normal(x, z)? + 0.0).to_array();
        let [x_text, z_text, height, east, up, south] =
            [x, z, terrain.height(x, z)?, east, up, south].map(|number| number.to_string());
        Some([
            x_text,
            z_text,
            height,
            east,
            up,
            south,
            terrain.surface(x, z)?.to_string(),
            terrain.triangle(x, z)?.id.to_string(),
        ])
    };
    ground().unwrap_or_else(|| {
        std::array::from_fn(|column| [x, z].get(column).map(|number| format!("{number:?}")).unwrap_or_default())
    })
}

fn regional_answer(terrain: &Terrain, DVec2 { x, y: z }: DVec2) -> [String; 3] {
    let level = terrain.water_level(x, z).map(|level| level.to_string());
    [terrain.biome(x, z), terrain.material(x, z), level.as_deref()].map(|cell| cell.unwrap_or_default().into())
}
