//! Streams a 100 km flight at 300 m/s, without a GPU. See docs/benchmarks.md.
//!
//! `cargo bench --bench flight -- [--speed-up N] [--world PRESET]`
//!
//! There are 60 updates to a simulated second, and the main thread sleeps between them. A speed-up
//! of N leaves the workers 1/N of the real time, so it only makes their task harder.

use std::error::Error;
use std::time::{Duration, Instant};

use everground::glam::{DVec2, DVec3};
use everground::{Recipe, StreamSettings, Streamer, Terrain};

/// Metres, metres per second, metres above the ground, and seconds.
const LENGTH: f64 = 100_000.0;
const SPEED: f64 = 300.0;
const ALTITUDE: f64 = 100.0;
const FRAME: f64 = 1.0 / 60.0;

struct Frame {
    update: Duration,
    memory: usize,
    missing: usize,
}

fn eye(terrain: &Terrain, travelled: f64) -> DVec3 {
    let at = DVec2::new(0.8, 0.6) * travelled;
    DVec3::new(at.x, terrain.height(at.x, at.y).unwrap_or(0.0) + ALTITUDE, at.y)
}

fn fly(streamer: &mut Streamer, speed_up: f64) -> Vec<Frame> {
    let take_off = Instant::now();
    let frame = |number: u32| {
        let seconds = f64::from(number) * FRAME;
        std::thread::sleep(Duration::from_secs_f64(seconds / speed_up).saturating_sub(take_off.elapsed()));
        let eye = eye(streamer.terrain(), seconds * SPEED);
        let start = Instant::now();
        streamer.update(eye, FRAME);
        Frame { update: start.elapsed(), memory: streamer.memory(), missing: streamer.missing() }
    };
    (1..=(LENGTH / SPEED / FRAME).round() as u32).map(frame).collect()
}

fn report(frames: &[Frame]) {
    let mut times: Vec<_> = frames.iter().map(|frame| frame.update).collect();
    times.sort_unstable();
    let [median, slow, slowest] = [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
    println!("update: median {median:.2?}, 99th percentile {slow:.2?}, slowest {slowest:.2?}");

    let peak = |leg: &[Frame]| leg.iter().map(|frame| frame.memory).max().unwrap_or(0) as f64 / 1e6;
    let peaks: Vec<_> = frames.chunks(frames.len().div_ceil(10)).map(peak).collect();
    println!("peak chunk memory in each tenth of the flight: {peaks:.1?} MB");

    let late = frames.iter().filter(|frame| frame.missing > 0).count();
    println!("updates with a chunk late, so that its parent is drawn: {late} of {}", frames.len());
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` runs this program too, but without `--bench`.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let option = |name: &str| arguments.iter().skip_while(|argument| *argument != name).nth(1).map(String::as_str);
    let speed_up = option("--speed-up").unwrap_or("4").parse().ok().filter(|factor| (0.01..=1e3).contains(factor));
    let speed_up: f64 = speed_up.ok_or("--speed-up must be a number from 0.01 to 1000")?;
    let world = option("--world").unwrap_or(Recipe::PRESETS[0]);
    println!("{world}, {} threads, {speed_up}× real time", rayon::current_num_threads());

    let start = Instant::now();
    let mut streamer = Streamer::new(Terrain::preset(world, 1)?, StreamSettings::default())?;
    streamer.finish(eye(streamer.terrain(), 0.0));
    println!("first whole view: {} chunks in {:.0?}", streamer.loaded(), start.elapsed());
    report(&fly(&mut streamer, speed_up));
    Ok(())
}
