//! Turns the ground a million kilometres out into a stock `f32` parry height field.

use everground::Terrain;
use parry3d::math::Vector;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::{HeightField, HeightFieldFlags};
use parry3d::utils::Array2;

fn main() -> Result<(), everground::Error> {
    let terrain = Terrain::new(1);
    let patch = terrain.patch_around(1e9, -1e9, 32.0)?;

    // Parry's rows run along z, and it splits cells as everground does.
    let heights = Array2::from_fn(patch.rows, patch.columns, |row, column| patch.heights[row * patch.columns + column]);
    let scale = Vector::new(patch.width.x as f32, 1.0, patch.width.y as f32);
    let field = HeightField::with_flags(heights, scale, HeightFieldFlags::FIX_INTERNAL_EDGES);

    let ceiling = field.root_aabb().maxs.y + 1.0;
    let mut worst = 0.0_f64;
    for k in 0..1000 {
        let (x, z) = (30.0 * (k as f32).sin(), 30.0 * (k as f32 * 0.37).cos());
        let ray = Ray::new(Vector::new(x, ceiling, z), Vector::NEG_Y);
        let theirs = ceiling - field.cast_local_ray(&ray, f32::MAX, true).expect("the ray is over the patch");
        let ours = terrain.height(patch.centre.x + f64::from(x), patch.centre.z + f64::from(z)).expect("it is endless");
        worst = worst.max((patch.centre.y + f64::from(theirs) - ours).abs());
    }
    println!(
        "{} × {} heights at {}: the surfaces differ by at most {worst:.1e} m",
        patch.columns, patch.rows, patch.centre
    );
    assert!(worst < 1e-3);
    Ok(())
}
