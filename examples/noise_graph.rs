//! Makes a terrain from a graph of the `noise` crate, and prints a map of it.

use everground::noise::{Add, Billow, MultiFractal, Perlin, RidgedMulti, ScaleBias};
use everground::{Error, Terrain};

fn main() -> Result<(), Error> {
    // The graph takes metres and gives metres.
    let mountains = ScaleBias::new(RidgedMulti::<Perlin>::new(1).set_frequency(1.0 / 4000.0)).set_scale(400.0);
    let hills = ScaleBias::new(Billow::<Perlin>::new(2).set_frequency(1.0 / 600.0)).set_scale(40.0);
    let terrain = Terrain::from_noise(Add::new(mountains, hills), 2.0, -450.0..=450.0)?;

    let shades = [' ', '.', ':', '-', '=', '+', '*', '#', '%', '@'];
    for row in 0..24 {
        let shade = |column: i32| match terrain.height(f64::from(column) * 100.0, f64::from(row) * 200.0) {
            Some(height) => shades[((height + 450.0) / 100.0) as usize],
            None => '?',
        };
        println!("{}", (0..78).map(shade).collect::<String>());
    }
    Ok(())
}
