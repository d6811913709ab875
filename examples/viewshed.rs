//! Draws what a watcher on a 15 m tower can see, with one line-of-sight test for each pixel.
//!
//! `cargo run --release --no-default-features --example viewshed` writes `viewshed.png`.

use std::error::Error;
use std::fs::File;

use everground::glam::DVec3;
use everground::{Ray, Terrain};

const PIXELS: u32 = 400;
const METRES_PER_PIXEL: f64 = 10.0;

fn main() -> Result<(), Box<dyn Error>> {
    let terrain = Terrain::preset("fbm", 3)?;
    let above = |x: f64, z: f64, rise: f64| DVec3::new(x, terrain.height(x, z).expect("endless ground") + rise, z);
    let tower = above(0.0, 0.0, 15.0);

    let metres = |pixel: u32| (f64::from(pixel) - f64::from(PIXELS / 2)) * METRES_PER_PIXEL;
    let heads: Vec<_> = (0..PIXELS * PIXELS).map(|k| above(metres(k % PIXELS), metres(k / PIXELS), 1.8)).collect();
    let rays = heads.iter().map(|&head| Ray::between(tower, head)).collect::<Result<Vec<_>, _>>()?;
    let mut hidden = vec![false; rays.len()];
    terrain.par_blocks_rays(&rays, &mut hidden);

    let colour = |(head, &hidden): (&DVec3, &bool)| {
        let light = terrain.normal(head.x, head.z).map_or(0.0, |normal| normal.dot(DVec3::new(-0.6, 0.53, -0.6)));
        let paint = if hidden { [95.0, 110.0, 140.0] } else { [255.0, 205.0, 90.0] };
        paint.map(|level| (level * (0.45 + 0.8 * light)) as u8)
    };
    let mut png = png::Encoder::new(File::create("viewshed.png")?, PIXELS, PIXELS);
    png.set_color(png::ColorType::Rgb);
    png.write_header()?.write_image_data(&heads.iter().zip(&hidden).flat_map(colour).collect::<Vec<_>>())?;

    let seen = hidden.iter().filter(|&&hidden| !hidden).count();
    println!("Wrote viewshed.png: {seen} of {} places can be seen", rays.len());
    Ok(())
}
