//! Steps 2,000 buggies, scattered over 10,000 km, on one core, and one on fine cells. See docs/benchmarks.md.

#[path = "../tests/common/mod.rs"]
mod common;

use std::error::Error;
use std::time::Instant;

use everground::glam::DVec2;
use everground::{Autopilot, Buggy, Fleet, Recipe, Terrain};

const BUGGIES: usize = 2000;
/// Metres from the middle of the square to its sides.
const REACH: f64 = 5e6;
/// Simulated seconds in a lap. The first lap only brings the buggies up to speed.
const LAP: f64 = 4.0;
const LAPS: usize = 4;
/// Steps that one entrant takes before the other has its turn.
const TURN: usize = 30;

fn main() -> Result<(), Box<dyn Error>> {
    println!("{} bytes for each buggy and its autopilot", size_of::<Buggy>() + size_of::<Autopilot>());
    race("highlands", Terrain::new(1))?;
    race("highlands in two tiers", Terrain::from_recipe(&common::in_two_tiers("highlands", 1))?)?;
    for preset in &Recipe::PRESETS[..5] {
        let [coarse, fine] = [step_time(preset, 1.0)?, step_time(preset, 0.05)?];
        println!("{preset}: a step takes {coarse:.2} µs on 1 m cells, and {:.1} times that on 5 cm", fine / coarse);
    }
    Ok(())
}

/// A fleet on the default terrain and one with nothing remembered, which take turns.
fn race(name: &str, default: Terrain) -> Result<(), Box<dyn Error>> {
    let (plain, mut fleet) = (default.with_cache(0), Fleet::new());
    for near in common::scattered(DVec2::ZERO, REACH, BUGGIES) {
        let start = Buggy::find_start(&plain, near.x, near.y).unwrap_or(near);
        fleet.push(Buggy::spawn(&plain, start.x, start.y)?, Autopilot::new(DVec2::ZERO));
    }
    let one_core = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let mut entrants = [(default, fleet.clone()), (plain, fleet)];
    let (steps, mut bytes) = ((LAP / Buggy::STEP).round(), 0);
    for lap in 0..LAPS {
        let mut seconds = [0.0; 2];
        for _ in 0..steps as usize / TURN {
            for ((terrain, fleet), seconds) in entrants.iter_mut().zip(&mut seconds) {
                let start = Instant::now();
                let drive = || (0..TURN).for_each(|_| fleet.step(terrain));
                bytes += one_core.install(|| allocation_counter::measure(drive)).bytes_current;
                *seconds += start.elapsed().as_secs_f64();
            }
        }
        assert!(entrants[0].1.buggies() == entrants[1].1.buggies());
        let speed = entrants[0].1.buggies().iter().map(|buggy| buggy.velocity().length()).sum::<f64>() / BUGGIES as f64;
        let [default, plain] = seconds.map(|seconds| seconds * 1e6 / (steps * BUGGIES as f64));
        println!(
            "{name}, lap {lap}, {:.0} km/h: {default:.2} µs a step and {:.1} MB, or {plain:.2} µs with nothing remembered",
            speed * 3.6,
            bytes as f64 / 1e6,
        );
    }
    Ok(())
}

/// Microseconds for one buggy's step, without its autopilot, over a minute's drive.
fn step_time(preset: &str, cell_size: f64) -> Result<f64, Box<dyn Error>> {
    let mut recipe = Recipe::preset(preset, 1)?;
    recipe.cell_size = cell_size;
    let terrain = Terrain::from_recipe(&recipe)?;
    let start = Buggy::find_start(&terrain, 0.0, 0.0).unwrap_or_default();
    let (mut buggy, mut autopilot) = (Buggy::spawn(&terrain, start.x, start.y)?, Autopilot::new(DVec2::splat(1e5)));
    let (steps, mut seconds) = ((60.0 / Buggy::STEP) as usize, 0.0);
    for _ in 0..steps {
        let controls = autopilot.controls(&terrain, &buggy);
        let began = Instant::now();
        buggy.step(&terrain, controls);
        seconds += began.elapsed().as_secs_f64();
    }
    Ok(seconds * 1e6 / steps as f64)
}
