//! The native side of `benches/peers.js`: `native_heights PRESET POINTS HEIGHTS`. The files hold raw `f64`s.
//! It prints the milliseconds of the second of two runs.

use std::time::Instant;

use everground::Terrain;
use everground::glam::DVec2;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, preset, input, output] = &Vec::from_iter(std::env::args())[..] else {
        return Err("three arguments".into());
    };
    let terrain = Terrain::preset(preset, 1)?;
    let numbers = Vec::from_iter(std::fs::read(input)?.as_chunks().0.iter().copied().map(f64::from_le_bytes));
    let points = Vec::from_iter(numbers.as_chunks().0.iter().copied().map(DVec2::from));
    let mut heights = vec![0.0; points.len()];
    terrain.heights(&points, &mut heights);
    let start = Instant::now();
    terrain.heights(&points, &mut heights);
    println!("{}", start.elapsed().as_secs_f64() * 1e3);
    Ok(std::fs::write(output, Vec::from_iter(heights.into_iter().flat_map(f64::to_le_bytes)))?)
}
