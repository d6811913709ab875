//! The `everground` program.

mod cli;
mod export;
mod info;
mod map;
mod output;
mod query;
mod recipe_file;
mod shot;
mod table;
mod window;
mod world;

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Parser;
use everground::Gpu;
use everground::viewer::Mode;

use crate::cli::{Cli, Command, MapOptions, ShotOptions, WindowOptions};
use crate::world::Opened;

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> Result<()> {
    let opened = Opened::new(&cli.world)?;
    // To a query, a place with no ground is an answer.
    if !matches!(cli.command, Some(Command::Query(_))) {
        opened.check_place()?;
    }
    let world = &opened.world;
    match cli.command {
        None => show_somehow(opened),
        Some(Command::Drive(options)) => window::run(window::connect()?, opened, Mode::Driving, options),
        Some(Command::Fly(options)) => window::run(window::connect()?, opened, Mode::Flying, options),
        Some(Command::Shot(options)) => shot::run(&Gpu::headless()?, world, &options),
        Some(Command::Map(options)) => map::run(world, &options),
        Some(Command::Query(options)) => query::run(world, &options),
        Some(Command::Export(options)) => export::run(world, &options),
        Some(Command::Info(options)) => info::run(world, &cli.world.world, &options),
        Some(Command::Recipe(options)) => {
            if let Some(path) = options.output.as_ref().filter(|path| path.is_file()) {
                bail!("{} exists and may hold your edits; remove it or choose another name", path.display());
            }
            output::write_or_print(options.output.as_deref(), |out| Ok(write!(out, "{}", world.recipe)?))
        }
    }
}

/// A window if there is a display, else a picture if there is an adapter, else a map.
fn show_somehow(opened: Opened) -> Result<()> {
    let gpu = match Gpu::headless() {
        Ok(gpu) => gpu,
        Err(error) => {
            eprintln!("{error}\nMaking a map instead, which needs none.");
            return map::run(&opened.world, &MapOptions::parse_from(["map"]));
        }
    };
    match window::connect() {
        Ok(display) => {
            drop(gpu);
            window::run(display, opened, Mode::Driving, WindowOptions::parse_from(["drive"]))
        }
        Err(error) => {
            eprintln!("{error}\nMaking a picture instead.");
            shot::run(&gpu, &opened.world, &ShotOptions::parse_from(["shot"]))
        }
    }
}
