//! Scenes for a single picture.

use glam::{DVec3, Vec3Swizzles};

use super::chase::Chase;
use super::rally::{Rally, buggy_near, towards};
use super::{ViewOptions, Viewpoint, World, marks};
use crate::{Autopilot, Error, Scene};

pub fn landscape(world: &World, options: &ViewOptions) -> (Viewpoint, Scene) {
    let viewpoint = Viewpoint::choose(world, options);
    let mut scene = viewpoint.scene(options);
    scene.marks.extend(marks::under_point(&world.terrain, viewpoint.position).filter(|_| options.queries));
    (viewpoint, scene)
}

/// Where the drive started, and how it ends.
pub fn after_a_drive(world: &World, options: &ViewOptions, seconds: f64) -> Result<(Viewpoint, Scene), Error> {
    const FRAME: f64 = 0.05;
    let (terrain, start) = (&world.terrain, Viewpoint::for_driving(world, options));
    let mut rally = Rally::new(terrain, buggy_near(terrain, start.position.xz(), start.heading)?, options.fleet);
    let target = start.position.xz() + towards(start.heading) * 1e6;
    rally.destination = Some(DVec3::new(target.x, 0.0, target.y));
    let (mut autopilot, mut chase) = (Autopilot::new(target), Chase::new(options.camera, start.heading));
    for _ in 0..(seconds / FRAME).round() as u32 {
        rally.advance(terrain, FRAME, |buggy| autopilot.controls(terrain, buggy));
        chase.follow(&rally.buggy.pose(), rally.buggy.velocity(), FRAME);
    }
    let mut scene = start.scene(options);
    scene.buggies.extend(rally.painted());
    scene.camera = chase.camera(terrain, &scene.buggies[0].pose);
    scene.marks.extend(marks::under_tyres(terrain, &rally.buggy).filter(|_| options.queries));
    Ok((start, scene))
}
