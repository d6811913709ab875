//! Apps with no window, whose every update is one step of physics.

use std::time::Duration;

use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::settings::WgpuSettings;
use bevy::time::TimeUpdateStrategy;
use bevy::winit::WinitPlugin;
use bevy_everground::prelude::*;

pub const FAR: Origin = Origin { x: 1e9, z: -1e9 };

pub fn finished(mut app: App) -> App {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Time::<Fixed>::default().timestep()));
    app.finish();
    app.cleanup();
    app
}

/// As on a server.
pub fn server() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, EvergroundPlugin));
    app
}

/// With meshes and materials, but no graphics adapter.
pub fn client() -> App {
    let render = RenderPlugin { render_creation: WgpuSettings { backends: None, ..default() }.into(), ..default() };
    let mut app = App::new();
    app.add_plugins((DefaultPlugins.set(render).disable::<WinitPlugin>().disable::<LogPlugin>(), EvergroundPlugin));
    app
}

/// Other threads do the work that it waits for.
pub fn update_until(app: &mut App, mut is_done: impl FnMut(&mut World) -> bool) {
    for _ in 0..30_000 {
        app.update();
        if is_done(app.world_mut()) {
            return;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    panic!("it never happened");
}

pub fn ask<T: 'static>(app: &mut App, question: impl Fn(GroundQuery) -> T + Send + Sync + 'static) -> T {
    bevy::ecs::system::RunSystemOnce::run_system_once(app.world_mut(), move |ground: GroundQuery| question(ground))
        .unwrap()
}

pub fn all<C: Component + Clone>(world: &mut World) -> Vec<(Entity, C)> {
    world.query::<(Entity, &C)>().iter(world).map(|(entity, component)| (entity, component.clone())).collect()
}
