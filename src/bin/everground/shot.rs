//! `everground shot`.

use anyhow::Result;
use everground::viewer::{self, Mount, World};
use everground::{Gpu, Quality, Renderer, wgpu};

use crate::cli::{ShotOptions, flags_for};
use crate::output::{Destination, say};

pub fn run(gpu: &Gpu, world: &World, options: &ShotOptions) -> Result<()> {
    let destination = Destination::new(options.output.as_deref(), "shot", "png")?;
    let (view, format) = (&options.view, wgpu::TextureFormat::Rgba8Unorm);
    let with_buggy = options.buggy.fleet > 0 || options.buggy.camera != Mount::Chase;
    let (viewpoint, scene) = match options.drive.or(with_buggy.then_some(0.0)) {
        Some(seconds) => viewer::after_a_drive(world, &view.with(&options.buggy), seconds)?,
        None => viewer::landscape(world, &view.with(&options.buggy)),
    };
    let quality = view.quality.unwrap_or(Quality::High);
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, format, quality, world.terrain.clone())?;
    renderer.finish(scene.camera.position);
    let picture = renderer.capture(&scene, view.size)?;
    let path = destination.write_png(picture.size, &picture.pixels)?;
    say(format_args!("Wrote {} ({})", path.display(), flags_for(&viewpoint, &world.terrain)))
}
