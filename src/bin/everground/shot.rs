//! `everground shot`.

use anyhow::Result;
use everground::glam::{DVec3, Vec3Swizzles};
use everground::{Autopilot, Gpu, Quality, Renderer, Scene, wgpu};

use crate::chase::{Chase, Mount};
use crate::cli::ShotOptions;
use crate::marks;
use crate::output::{Destination, say};
use crate::rally::{Rally, buggy_near, towards};
use crate::viewpoint::Viewpoint;
use crate::world::World;

pub fn run(gpu: &Gpu, world: &World, options: &ShotOptions) -> Result<()> {
    let destination = Destination::new(options.output.as_deref(), "shot", "png")?;
    let (view, format) = (&options.view, wgpu::TextureFormat::Rgba8Unorm);
    let with_buggy = options.buggy.fleet > 0 || options.buggy.camera != Mount::Chase;
    let (viewpoint, scene) = match options.drive.or(with_buggy.then_some(0.0)) {
        Some(seconds) => after_a_drive(world, options, seconds)?,
        None => {
            let viewpoint = Viewpoint::choose(world, view);
            let mut scene = viewpoint.scene(view);
            scene.marks.extend(marks::under_point(&world.terrain, viewpoint.position).filter(|_| view.queries));
            (viewpoint, scene)
        }
    };
    let quality = view.quality.unwrap_or(Quality::High);
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, format, quality, world.terrain.clone())?;
    renderer.finish(scene.camera.position);
    let picture = renderer.capture(&scene, view.size)?;
    let path = destination.write_png(picture.size, &picture.pixels)?;
    say(format_args!("Wrote {} ({})", path.display(), viewpoint.flags(&world.terrain)))
}

/// Where the drive started, and how it ends.
fn after_a_drive(world: &World, options: &ShotOptions, seconds: f64) -> Result<(Viewpoint, Scene)> {
    const FRAME: f64 = 0.05;
    let (terrain, start) = (&world.terrain, Viewpoint::for_driving(world, &options.view));
    let mut rally = Rally::new(terrain, buggy_near(terrain, start.position.xz(), start.heading)?, options.buggy.fleet);
    let target = start.position.xz() + towards(start.heading) * 1e6;
    rally.destination = Some(DVec3::new(target.x, 0.0, target.y));
    let (mut autopilot, mut chase) = (Autopilot::new(target), Chase::new(options.buggy.camera, start.heading));
    for _ in 0..(seconds / FRAME).round() as u32 {
        rally.advance(terrain, FRAME, |buggy| autopilot.controls(terrain, buggy));
        chase.follow(&rally.buggy.pose(), rally.buggy.velocity(), FRAME);
    }
    let mut scene = start.scene(&options.view);
    scene.buggies.extend(rally.painted());
    scene.camera = chase.camera(terrain, &scene.buggies[0].pose);
    scene.marks.extend(marks::under_tyres(terrain, &rally.buggy).filter(|_| options.view.queries));
    Ok((start, scene))
}
