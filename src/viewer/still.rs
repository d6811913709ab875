//! Scenes for a single picture.

use glam::{DVec3, Vec3Swizzles};

use super::chase::Chase;
use super::convoy::{Convoy, buggy_near, drive};
use super::trails::Trails;
use super::viewpoint::{ON_ROAD, towards};
use super::{ViewOptions, Viewpoint, World, marks};
use crate::{Autopilot, Cruise, Error, Scene};

pub fn landscape(world: &World, options: &ViewOptions) -> (Viewpoint, Scene) {
    let viewpoint = Viewpoint::choose(world, options);
    let mut scene = viewpoint.scene(options);
    scene.marks.extend(marks::under_point(&world.terrain, viewpoint.position).filter(|_| options.queries));
    (viewpoint, scene)
}

/// Where the drive started, and how it ends.
pub fn after_a_drive(world: &World, options: &ViewOptions, seconds: f64) -> Result<(Viewpoint, Scene), Error> {
    const FRAME: f64 = 0.05;
    let terrain = &world.terrain;
    let start = Viewpoint::for_driving(world, options);
    let mut convoy = Convoy::new(
        terrain,
        buggy_near(terrain, start.position.xz(), start.heading)?,
        [options.fleet, options.traffic],
    );
    let target = start.position.xz() + towards(start.heading) * 1e6;
    convoy.destination = Some(DVec3::new(target.x, 0.0, target.y));
    let mut autopilot = Autopilot::new(target);
    let mut chase = Chase::new(options.camera, start.heading);
    let on_road = terrain.nearest_road(start.position.x, start.position.z, ON_ROAD);
    let mut cruise = on_road.map(|_| Cruise::new());
    let mut trails = Trails::default();
    for _ in 0..(seconds / FRAME).round() as u32 {
        convoy.advance(terrain, FRAME, |buggy, others| {
            let controls = match &mut cruise {
                Some(cruise) => cruise.controls_among(terrain, buggy, others),
                None => autopilot.controls_among(terrain, buggy, &[], others),
            };
            drive(terrain, buggy, controls);
        });
        trails.advance(terrain, &convoy, FRAME);
        chase.follow(&convoy.buggy.pose(), convoy.buggy.velocity(), FRAME);
    }
    let mut scene = start.scene(options);
    scene.buggies.extend(convoy.painted());
    scene.camera = chase.camera(terrain, &scene.buggies[0].pose);
    trails.show(&mut scene);
    scene.marks.extend(marks::under_tyres(terrain, &convoy.buggy).filter(|_| options.queries));
    Ok((start, scene))
}
