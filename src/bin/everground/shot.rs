//! `everground shot`.

use anyhow::Result;
use everground::{Gpu, Quality, Renderer, wgpu};

use crate::cli::ShotOptions;
use crate::output::{Destination, say};
use crate::viewpoint::Viewpoint;
use crate::world::World;

pub fn run(gpu: &Gpu, world: &World, options: &ShotOptions) -> Result<()> {
    let destination = Destination::new(options.output.as_deref(), "shot", "png")?;
    let (view, format) = (&options.view, wgpu::TextureFormat::Rgba8Unorm);
    let viewpoint = Viewpoint::choose(world, view);
    let scene = viewpoint.scene(view);
    let quality = view.quality.unwrap_or(Quality::High);
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, format, quality, world.terrain.clone())?;
    renderer.finish(scene.camera.position);
    let picture = renderer.capture(&scene, view.size)?;
    let path = destination.write_png(picture.size, &picture.pixels)?;
    say(format_args!("Wrote {} ({})", path.display(), viewpoint.flags(&world.terrain)))
}
