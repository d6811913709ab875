//! The `everground` program.

mod cli;
mod export;
mod flag_values;
mod info;
mod journal;
mod map;
mod output;
mod query;
mod recipe_file;
mod recipe_merge;
mod runs;
mod shot;
mod signals;
mod table;
mod window;
mod world;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Parser;
use everground::Gpu;

use crate::cli::{Cli, Command, MapOptions, ShotOptions, WindowOptions};
use crate::output::{Destination, warn};
use crate::window::Start;
use crate::world::Opened;

/// What it opens with no arguments at all: a road with a fine view.
const WELCOME: &str = "--world mainland --seed 1 --at -20519,169455";

fn main() -> ExitCode {
    let _ = signals::clean_up_on_signal();
    let cli = if std::env::args_os().len() > 1 {
        Cli::parse()
    } else {
        warn(format_args!("Opening {WELCOME}"));
        Cli::parse_from(["everground"].into_iter().chain(WELCOME.split(' ')))
    };
    match run(cli) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            warn(format_args!("error: {error:#}"));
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
    if !matches!(cli.command, None | Some(Command::Drive(_) | Command::Fly(_) | Command::Rally(_))) {
        journal::waiting_in(opened.folder()).iter().for_each(warn);
    }
    let world = &opened.world;
    let inputs = &opened.files;
    match cli.command {
        None => show_somehow(opened),
        Some(Command::Drive(options)) => window::run(window::connect()?, opened, Start::Driving, options),
        Some(Command::Fly(options)) => window::run(window::connect()?, opened, Start::Flying, options),
        Some(Command::Rally(options)) => {
            let ghost = options.ghost.as_deref().map(runs::read).transpose()?;
            let key = ghost.as_ref().map_or(options.key(world.place), |ghost| ghost.key);
            let opened = match &ghost {
                Some(ghost) => runs::world_of(ghost, opened)?,
                None => opened,
            };
            window::run(window::connect()?, opened, Start::Racing(key, ghost.map(Box::new)), options.window)
        }
        Some(Command::Replay { file }) => runs::replay(&file, opened),
        Some(Command::Shot(options)) => shot::run(&Gpu::headless()?, &opened, &options),
        Some(Command::Map(options)) => map::run(&opened, &options),
        Some(Command::Query(options)) => {
            let inputs = [&inputs[..], &Vec::from_iter(query::input(world, &options).map(Into::into))].concat();
            query::run(world, &options, &Destination::new(options.output.as_deref(), &inputs)?)
        }
        Some(Command::Export(options)) => export::run(&opened, &options),
        Some(Command::Info(options)) => info::run(&opened, &cli.world.world[0], &options),
        Some(Command::Recipe(options)) => {
            if let Some(path) = options.output.as_ref().filter(|path| path.is_file() && path.as_os_str() != "-") {
                bail!("{} exists and may hold your edits; remove it or choose another name", path.display());
            }
            let mut recipe = world.recipe.clone();
            recipe.move_folder(
                opened.folder(),
                options.output.as_deref().and_then(Path::parent).unwrap_or(Path::new("")),
            );
            Destination::new(options.output.as_deref(), inputs)?.write_text(|out| Ok(write!(out, "{recipe}")?))
        }
    }
}

/// A window if there is a display, else a picture if there is an adapter, else a map.
fn show_somehow(opened: Opened) -> Result<()> {
    let gpu = match Gpu::headless() {
        Ok(gpu) => gpu,
        Err(error) => {
            warn(format_args!("{error}\nMaking a map instead, which needs none."));
            return map::run(&opened, &MapOptions::parse_from(["map"]));
        }
    };
    match window::connect() {
        Ok(display) => {
            drop(gpu);
            window::run(display, opened, Start::Driving, WindowOptions::parse_from(["drive"]))
        }
        Err(error) => {
            warn(format_args!("{error}\nMaking a picture instead."));
            // From higher up, the village of the welcome would lie under the picture.
            let flags: &[_] = if std::env::args_os().len() > 1 { &["shot"] } else { &["shot", "--altitude", "30"] };
            shot::run(&gpu, &opened, &ShotOptions::parse_from(flags))
        }
    }
}
