//! Flies and drives a fixed path with no window, and reports what each pass of a frame costs. See docs/benchmarks.md.
//!
//! Options: `--quality low|medium|high`, `--size WxH`, `--world PRESET` and `--frames N`.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use everground::glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use everground::{Buggy, Camera, Cruise, Gpu, PaintedBuggy, Quality, Renderer, Scene, Terrain, wgpu};

/// Seconds of the path from one frame to the next.
const FRAME: f64 = 1.0 / 60.0;
const WARM_UP: usize = 5;

fn clock() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

/// Each row's processor and GPU milliseconds, draw calls and thousands of triangles, for each frame.
type Rows = BTreeMap<&'static str, Vec<[f64; 4]>>;

fn run(
    renderer: &mut Renderer,
    target: &wgpu::TextureView,
    frames: usize,
    mut advance: impl FnMut(&mut Scene),
) -> Rows {
    let (mut scene, mut rows) = (Scene::new(Camera::new(DVec3::ZERO, 0.0, 0.0)), Rows::new());
    advance(&mut scene);
    renderer.finish(scene.camera.position);
    for frame in 0..WARM_UP + frames {
        advance(&mut scene);
        scene.seconds += FRAME;
        let start = clock();
        renderer.update(scene.camera.position, FRAME);
        let updated = clock();
        renderer.draw(&scene, target);
        let (drawn, costs) = (clock(), renderer.pass_costs());
        let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
        let mut sums = BTreeMap::from([("(streaming)", [milliseconds(updated - start), f64::NAN, f64::NAN, f64::NAN])]);
        sums.insert("whole frame", [milliseconds(drawn - start), milliseconds(clock() - drawn), 0.0, 0.0]);
        for cost in costs {
            let [draws, triangles] = [cost.draws.into(), cost.triangles as f64 / 1e3];
            let own = [milliseconds(cost.processor), cost.gpu.map_or(f64::NAN, milliseconds), draws, triangles];
            for (name, parts) in [(cost.name, own), ("whole frame", [0.0, 0.0, draws, triangles])] {
                sums.entry(name).or_default().iter_mut().zip(parts).for_each(|(sum, part)| *sum += part);
            }
        }
        sums.into_iter().filter(|_| frame >= WARM_UP).for_each(|(name, sum)| rows.entry(name).or_default().push(sum));
    }
    rows
}

fn report(path: &str, rows: Rows) {
    for (name, mut frames) in rows {
        let mut median = |column: usize, digits: usize| {
            frames.sort_by(|a, b| a[column].total_cmp(&b[column]));
            let median = frames[frames.len() / 2][column];
            if median.is_nan() { String::new() } else { format!("{median:.digits$}") }
        };
        println!("| {path} | {name} | {} | {} | {} | {} |", median(0, 2), median(1, 1), median(2, 0), median(3, 0));
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().collect();
    let option = |name: &str| arguments.windows(2).find(|pair| pair[0] == name).map(|pair| pair[1].as_str());
    let gpu = Gpu::headless()?;
    let quality = match option("--quality") {
        Some(name) => {
            *Quality::ALL.iter().find(|quality| quality.name() == name).ok_or("--quality is low, medium or high")?
        }
        None => Quality::for_adapter(&gpu.adapter),
    };
    let (width, height) = option("--size").unwrap_or("1920x1080").split_once('x').ok_or("--size is WxH")?;
    let (size, frames) = (UVec2::new(width.parse()?, height.parse()?), option("--frames").unwrap_or("120").parse()?);
    let world = option("--world").unwrap_or("mainland");
    let (terrain, format) = (Terrain::preset(world, 1)?, wgpu::TextureFormat::Rgba8Unorm);
    let target = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    let target = target.create_view(&Default::default());
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, format, quality, terrain.clone())?;
    renderer.start_profiling(clock);
    println!(
        "{world} at {quality}, {} × {}, on {}; medians of {frames} frames",
        size.x,
        size.y,
        gpu.adapter.get_info().name
    );
    println!(
        "| Path | Pass | Processor, ms | GPU, ms | Draw calls | Triangles, thousands |\n|---|---|--:|--:|--:|--:|"
    );

    let near = terrain.nearest_road(-3000.0, -800.0, 1e4).map_or(DVec2::ZERO, |road| road.point.xz());
    let start = Buggy::find_start(&terrain, near.x, near.y).ok_or("there is nowhere to start")?;
    let mut place = start;
    let fly = |scene: &mut Scene| {
        place.x += 100.0 * FRAME;
        let eye = DVec3::new(place.x, terrain.height(place.x, place.y).unwrap_or(0.0) + 150.0, place.y);
        scene.camera = Camera::new(eye, std::f64::consts::FRAC_PI_2, -0.15);
    };
    report("Flying", run(&mut renderer, &target, frames, fly));

    let (mut buggy, mut cruise) = (Buggy::spawn(&terrain, start.x, start.y)?, Cruise::new());
    let mut step = |buggy: &mut Buggy, seconds: f64| {
        for _ in 0..(seconds / Buggy::STEP).round() as u32 {
            let controls = cruise.controls(&terrain, buggy);
            buggy.step(&terrain, controls);
        }
    };
    step(&mut buggy, 10.0);
    let drive = |scene: &mut Scene| {
        step(&mut buggy, FRAME);
        let aim = buggy.position() + DVec3::Y * 1.4;
        scene.camera = Camera::looking_at(aim + buggy.rotation() * DVec3::new(0.0, 0.7, 7.0), aim);
        scene.buggies = vec![PaintedBuggy::new(buggy.pose(), [226, 74, 22])];
    };
    report("Driving", run(&mut renderer, &target, frames, drive));
    Ok(())
}
