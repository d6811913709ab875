//! The window, and its event loop.

mod editor;
mod flyer;
mod hud;
mod input;
mod pedals;
mod play;
mod screen;
mod upscaler;
mod viewer;

use anyhow::{Result, anyhow};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::WindowId;

pub use self::play::Mode;
use self::viewer::Viewer;
use crate::cli::WindowOptions;
use crate::world::World;

/// Connects to the desktop.
pub fn connect() -> Result<EventLoop<()>> {
    EventLoop::new().map_err(|error| {
        // winit puts its own source location in front of the cause.
        let cause = error.to_string();
        let cause =
            cause.strip_prefix("os error at ").and_then(|rest| rest.split_once(": ")).map_or(&*cause, |parts| parts.1);
        anyhow!(
            "there is no display to open a window on ({}); `everground shot` needs none",
            cause.trim_end_matches('.')
        )
    })
}

pub fn run(event_loop: EventLoop<()>, world: World, mode: Mode, options: WindowOptions) -> Result<()> {
    let mut app = App { start: Some((world, mode, options)), viewer: None, outcome: Ok(()) };
    event_loop.run_app(&mut app)?;
    app.outcome
}

struct App {
    start: Option<(World, Mode, WindowOptions)>,
    viewer: Option<Viewer>,
    outcome: Result<()>,
}

impl App {
    fn stop_on_error(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some((world, mode, options)) = self.start.take() {
            let outcome = Viewer::open(event_loop, world, mode, &options).map(|viewer| self.viewer = Some(viewer));
            self.stop_on_error(event_loop, outcome);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(viewer) = &mut self.viewer {
            let outcome = viewer.handle(event_loop, &event);
            self.stop_on_error(event_loop, outcome);
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(viewer), DeviceEvent::MouseMotion { delta }) = (&mut self.viewer, event) {
            viewer.input.mouse_moved(delta.into());
        }
    }

    /// The surface has to go while the display is still connected.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(viewer) = self.viewer.take().filter(|_| self.outcome.is_ok()) {
            self.outcome = crate::output::say(format_args!("To come back: {}", viewer.place()));
        }
    }
}
