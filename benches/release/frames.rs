//! Milliseconds for a frame at `low`, with the release and with this tree. `run` builds it.

use std::time::Instant;

const ROUNDS: usize = 31;

/// A closure that draws the next frame of a path, `altitude` metres over a preset, and waits for it.
macro_rules! frames {
    ($library:ident, $preset:expr, $altitude:expr) => {{
        use $library::glam::{DVec3, UVec2};
        use $library::{Buggy, Camera, Gpu, PaintedBuggy, Quality, Recipe, Renderer, Scene, Terrain, wgpu};
        let (gpu, terrain) =
            (Gpu::headless().unwrap(), Terrain::from_recipe(&Recipe::preset($preset, 1).unwrap()).unwrap());
        let format = wgpu::TextureFormat::Rgba8Unorm;
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue, format, Quality::Low, terrain.clone()).unwrap();
        let start = Buggy::find_start(&terrain, 1671.0, 1671.0).unwrap();
        let eye = DVec3::new(start.x, terrain.height(start.x, start.y + 7.0).unwrap() + $altitude, start.y + 7.0);
        let mut scene = Scene::new(Camera::new(eye, 0.0, -0.12));
        scene.buggies.push(PaintedBuggy::new(Buggy::spawn(&terrain, start.x, start.y).unwrap().pose(), [226, 74, 22]));
        renderer.finish(eye);
        move || {
            scene.camera.position.z -= 0.05;
            renderer.update(scene.camera.position, 0.016);
            renderer.capture(&scene, UVec2::new(640, 360)).unwrap();
        }
    }};
}

fn main() {
    println!("| | Release | Today |\n|---|--:|--:|");
    for preset in ["highlands", "canyons", "islands"] {
        for (view, altitude) in [("driving", 2.5), ("flying", 150.0)] {
            let entrants: [&mut dyn FnMut(); 2] =
                [&mut frames!(release, preset, altitude), &mut frames!(today, preset, altitude)];
            let mut entrants = entrants.map(|frame| (frame, Vec::new()));
            for _ in 0..ROUNDS {
                for (frame, times) in &mut entrants {
                    let start = Instant::now();
                    frame();
                    times.push(start.elapsed());
                }
            }
            let [release, today] = entrants.map(|(_, mut times)| times.select_nth_unstable(ROUNDS / 2).1.as_millis());
            println!("| `{preset}`, {view} | {release} | {today} |");
        }
    }
}
