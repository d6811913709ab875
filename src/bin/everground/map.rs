//! `everground map`.

use anyhow::Result;
use everground::viewer::{World, relief_map};

use crate::cli::MapOptions;
use crate::output::{Destination, say};

const ENDLESS_WIDTH: f64 = 24_000.0;

pub fn run(world: &World, options: &MapOptions) -> Result<()> {
    let destination = Destination::new(options.output.as_deref(), "map", "png")?;
    let (terrain, size, [min, max]) = (&world.terrain, options.size, world.terrain.extent());
    let whole = ((max - min) / size.as_dvec2()).max_element() * f64::from(size.x);
    let width = options.width.unwrap_or(if terrain.is_endless() { ENDLESS_WIDTH } else { whole });
    let spacing = width / f64::from(size.x);
    let pixels = relief_map(terrain, world.centre(), spacing, size);
    let path = destination.write_png(size, &pixels)?;
    say(format_args!("Wrote {} ({width:.0} m across, {spacing:.3} m to a pixel)", path.display()))
}
