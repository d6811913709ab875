//! Flies at 300 m/s in real time with no graphics adapter, and times the plug-in's systems. See docs/benchmarks.md.
//!
//! Options: `--world PRESET`, `--altitude METRES` and `--seconds N`.

use std::time::{Duration, Instant};

use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::settings::WgpuSettings;
use bevy::winit::WinitPlugin;
use bevy_everground::GroundSystems;
use bevy_everground::prelude::*;
use cpu_time::ThreadTime;

const SPEED: f32 = 300.0;
const FRAME: Duration = Duration::from_micros(16_667);
/// Frames for the first view to load.
const WARM_UP: usize = 300;

/// The wall clock also counts the time in which a worker has this thread's core.
struct Stopwatch {
    start: (Instant, ThreadTime),
    wall: Duration,
    processor: Duration,
}

impl Stopwatch {
    fn started() -> Self {
        Self { start: (Instant::now(), ThreadTime::now()), wall: Duration::ZERO, processor: Duration::ZERO }
    }
}

/// Resident megabytes, on Linux.
fn memory() -> Option<u64> {
    Some(std::fs::read_to_string("/proc/self/statm").ok()?.split(' ').nth(1)?.parse::<u64>().ok()? * 4096 / 1_000_000)
}

fn main() -> Result {
    let arguments: Vec<_> = std::env::args().collect();
    let option = |name: &str| arguments.windows(2).find(|pair| pair[0] == name).map(|pair| pair[1].as_str());
    let ground = Ground::preset(option("--world").unwrap_or("highlands"), 1)?;
    let altitude: f32 = option("--altitude").unwrap_or("100").parse()?;
    let frames = 60 * option("--seconds").unwrap_or("100").parse::<usize>()?.max(1);

    let render = RenderPlugin { render_creation: WgpuSettings { backends: None, ..default() }.into(), ..default() };
    let mut app = App::new();
    app.add_plugins((DefaultPlugins.set(render).disable::<WinitPlugin>().disable::<LogPlugin>(), EvergroundPlugin));
    // On one thread the span between these two holds the plug-in's systems and their commands, and at worst some of Bevy's.
    let start = |mut watch: NonSendMut<Stopwatch>| *watch = Stopwatch::started();
    let stop = |mut watch: NonSendMut<Stopwatch>| {
        (watch.wall, watch.processor) = (watch.start.0.elapsed(), watch.start.1.elapsed())
    };
    let stop = stop.after(GroundSystems::Stream).before(TransformSystems::Propagate);
    app.insert_non_send(Stopwatch::started());
    app.add_systems(PostUpdate, (start.before(GroundSystems::Edit), stop));
    app.edit_schedule(PostUpdate, |schedule| {
        _ = schedule.set_executor(bevy::ecs::schedule::SingleThreadedExecutor::new())
    });
    app.finish();
    app.cleanup();
    app.world_mut().spawn(ground.clone());
    let viewer = app.world_mut().spawn((GroundViewer::default(), FloatingOrigin)).id();

    let (mut times, mut entities, mut megabytes) = (Vec::new(), Vec::new(), Vec::new());
    for frame in 0..WARM_UP + frames {
        let (began, origin) = (Instant::now(), *app.world().resource::<Origin>());
        let eye = &mut app.world_mut().get_mut::<Transform>(viewer).ok_or("the viewer is gone")?.translation;
        *eye += vec3(0.8, 0.0, 0.6) * if frame < WARM_UP { 0.0 } else { SPEED * FRAME.as_secs_f32() };
        let place = origin.place(*eye);
        eye.y = ground.height(place.x, place.y).unwrap_or(0.0).max(ground.sea_level().unwrap_or(f64::MIN)) as f32
            + altitude;
        app.update();
        if frame >= WARM_UP {
            let watch = app.world().non_send::<Stopwatch>();
            times.push([watch.processor, watch.wall]);
            entities.push(app.world().entities().count_spawned());
            megabytes.extend((times.len() % (frames / 10) == 0).then(memory).flatten());
        }
        std::thread::sleep(FRAME.saturating_sub(began.elapsed()));
    }
    for (index, clock) in ["processor time", "wall-clock time"].into_iter().enumerate() {
        times.sort_by_key(|both| both[index]);
        let [median, high, slowest] = [frames / 2, frames * 99 / 100, frames - 1].map(|rank| times[rank][index]);
        println!("the plug-in's {clock}: median {median:.2?}, 99th percentile {high:.2?}, slowest {slowest:.2?}");
    }
    let peaks: Vec<_> = entities.chunks(frames / 10).filter_map(|tenth| tenth.iter().max()).collect();
    println!("most entities in each tenth of the flight: {peaks:?}\nresident MB after each tenth: {megabytes:?}");
    Ok(())
}
