//! A tunnel is a hole with blocks for its floor, its walls and its roof. This drives the buggy through one, and prints its edits.

use everground::glam::{DVec2, DVec3};
use everground::{Area, Autopilot, Buggy, BuggySettings, Edit, Error, Recipe, Surface, Terrain};

fn main() -> Result<(), Error> {
    // A ridge from north to south, 7 m high, and a tunnel of 44 m from west to east.
    let ridge = Edit::raise(Area::rectangle(DVec2::ZERO, DVec2::new(16.0, 200.0)), 7.0).with_blend(10.0);
    let block = |centre: [f64; 3], size: [f64; 3]| Edit::block(centre.into(), size.into());
    let edits = [
        ridge,
        Edit::hole(Area::rectangle(DVec2::ZERO, DVec2::new(38.0, 8.0))),
        block([0.0, -0.5, 0.0], [44.0, 1.0, 12.0]).with_material(Surface::Asphalt),
        block([0.0, 2.5, -5.0], [38.0, 5.0, 2.0]),
        block([0.0, 2.5, 5.0], [38.0, 5.0, 2.0]),
        block([0.0, 6.0, 0.0], [30.0, 2.1, 12.0]),
    ];
    let terrain = Terrain::from_recipe(&Recipe::default())?.with_edits(&edits)?;

    let mut buggy = Buggy::spawn_with(&terrain, -60.0, 0.0, 90_f64.to_radians(), BuggySettings::default())?;
    let route: Vec<_> = (-6..=6).map(|step| DVec3::X * 10.0 * f64::from(step)).collect();
    let mut autopilot = Autopilot::new(DVec2::NAN);
    for _ in 0..20 * 120 {
        let controls = autopilot.controls_along(&terrain, &buggy, &route);
        buggy.step(&terrain, controls);
        assert!(buggy.position().y.abs() < 1.0, "it has left the tunnel's floor");
    }
    assert!(buggy.position().x > 50.0, "it has not come out");
    edits.iter().for_each(|edit| println!("{edit}"));
    Ok(())
}

#[test]
fn the_buggy_gets_through() -> Result<(), Error> {
    main()
}
