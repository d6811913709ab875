//! `everground query`: the ground under each point of a table.

use std::io::{Read, Write};

use anyhow::{Context, Result};
use everground::Terrain;
use everground::glam::{DVec2, DVec3};
use everground::viewer::World;

use crate::cli::QueryOptions;
use crate::output::write_or_print;
use crate::table::Table;

pub fn run(world: &World, options: &QueryOptions) -> Result<()> {
    let file = options.input.as_ref().filter(|path| path.as_os_str() != "-");
    let name = file.map_or("standard input".into(), |path| path.display().to_string());
    let input: Box<dyn Read> = match (file, world.place) {
        (Some(path), _) => Box::new(std::fs::File::open(path).context(name.clone())?),
        (None, Some(at)) if options.input.is_none() => Box::new(std::io::Cursor::new(format!("{};{}", at.x, at.y))),
        (None, _) => Box::new(std::io::stdin()),
    };
    // Spreadsheets save "Unicode text" as UTF-16, with a mark that says so.
    let mut table = Table::new(encoding_rs_io::DecodeReaderBytes::new(input), options.decimal);
    write_or_print(options.output.as_deref(), |out| {
        writeln!(out, "x,z,height,normal_x,normal_y,normal_z,surface,triangle")?;
        while let Some(point) = table.next_point().with_context(|| name.clone())? {
            write_row(out, &world.terrain, point)?;
            // A program at the other end of a pipe may be waiting for this answer.
            if table.is_drained() {
                out.flush()?;
            }
        }
        Ok(())
    })
}

fn write_row(out: &mut dyn Write, terrain: &Terrain, DVec2 { x, y: z }: DVec2) -> std::io::Result<()> {
    let ground =
        || Some((terrain.height(x, z)?, terrain.normal(x, z)?, terrain.surface(x, z)?, terrain.triangle(x, z)?.id));
    let Some((height, normal, surface, triangle)) = ground() else { return writeln!(out, "{x:?},{z:?},,,,,,") };
    // Adding 0 removes -0.
    let DVec3 { x: east, y: up, z: south } = normal + 0.0;
    writeln!(out, "{x},{z},{height},{east},{up},{south},{surface},{triangle}")
}
