//! `everground map`.

use anyhow::Result;
use everground::viewer::relief_map;

use crate::cli::MapOptions;
use crate::output::Destination;
use crate::world::Opened;

const ENDLESS_WIDTH: f64 = 24_000.0;

pub fn run(Opened { world, files, .. }: &Opened, options: &MapOptions) -> Result<()> {
    let destination = Destination::for_png(options.output.as_deref(), "map", files)?;
    let (terrain, size, [min, max]) = (&world.terrain, options.size, world.terrain.extent());
    let whole = ((max - min) / size.as_dvec2()).max_element() * f64::from(size.x);
    let width = options.width.unwrap_or(if terrain.is_endless() { ENDLESS_WIDTH } else { whole });
    let spacing = width / f64::from(size.x);
    let pixels = relief_map(terrain, world.centre(), spacing, size);
    destination.write_png(size, &pixels)?;
    destination.report(format_args!("Wrote {destination} ({width:.0} m across, {spacing:.3} m to a pixel)"))
}
