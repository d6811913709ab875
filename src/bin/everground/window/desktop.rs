//! The viewer's host on a desktop: the window, the clock and the files.

use std::time::{Duration, Instant};

use anyhow::Result;
use everground::Quality;
use everground::viewer::{Mode, Play, Request, Viewer};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;

use super::screen::Screen;
use crate::cli::WindowOptions;
use crate::output::{Destination, warn};
use crate::recipe_file::RecipeFile;
use crate::world::Opened;

pub struct Desktop {
    pub viewer: Viewer,
    recipe_file: Option<RecipeFile>,
    screen: Screen,
    last_frame: Instant,
}

impl Desktop {
    pub fn open(event_loop: &ActiveEventLoop, opened: Opened, mode: Mode, options: &WindowOptions) -> Result<Self> {
        let (Opened { world, recipe_file, .. }, view) = (opened, options.view.with(&options.buggy));
        let play = Play::new(&world, mode, &view)?;
        let screen = Screen::open(event_loop, options.view.size)?;
        let quality = options.view.quality.unwrap_or(Quality::for_adapter(&screen.gpu.adapter));
        let mut viewer = Viewer::new(&screen.gpu, screen.format(), quality, world, play, &view)?;
        viewer.renderer.finish(viewer.scene.camera.position);
        warn(format_args!("Drawing with {} at {quality} quality", screen.gpu.adapter.get_info().name));
        Ok(Self { viewer, recipe_file, screen, last_frame: Instant::now() })
    }

    pub fn handle(&mut self, event_loop: &ActiveEventLoop, event: &WindowEvent) -> Result<()> {
        let taken = self.screen.offer(event);
        self.viewer.input.handle(event, taken);
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => {
                self.reload();
                self.screen.hold_cursor(self.viewer.input.is_looking());
                let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
                self.viewer.advance(elapsed.as_secs_f64(), self.screen.size());
                while !self.viewer.requests.is_empty() {
                    std::mem::take(&mut self.viewer.requests)
                        .into_iter()
                        .for_each(|request| self.obey(event_loop, request));
                }
                self.draw()?;
                self.screen.window.request_redraw();
            }
            _ => {}
        }
        Ok(())
    }

    fn reload(&mut self) {
        if let Some(file) = &mut self.recipe_file
            && file.has_changed()
            && self.viewer.load(file.read().map_err(|error| format!("{error:#}")))
        {
            self.viewer.notify(format!("Reloaded {}", file.path.display()));
        }
    }

    fn obey(&mut self, event_loop: &ActiveEventLoop, request: Request) {
        let saved = match request {
            Request::Log(message) => return warn(message),
            Request::Quit => return event_loop.exit(),
            Request::SaveScreenshot => self.save_screenshot(),
            Request::SaveRecipe => self.save_recipe(),
        };
        self.viewer.notify(saved.map_or_else(|error| format!("{error:#}"), |file| format!("Wrote {file}")));
    }

    fn save_screenshot(&mut self) -> Result<Destination> {
        let picture = self.viewer.renderer.capture(&self.viewer.scene, self.screen.size())?;
        let file = Destination::unused("shot", "png");
        file.write_png(picture.size, &picture.pixels).map(|()| file)
    }

    fn save_recipe(&self) -> Result<Destination> {
        let file = Destination::unused("recipe", "toml");
        file.write(|out| Ok(write!(out, "{}", self.viewer.world.recipe)?)).map(|()| file)
    }

    fn draw(&mut self) -> Result<()> {
        let Some(frame) = self.screen.next_frame()? else {
            // Nothing waits for the display now, and a hidden window should not spin.
            std::thread::sleep(Duration::from_millis(30));
            return Ok(());
        };
        self.viewer.draw(&frame.texture.create_view(&Default::default()));
        self.screen.present(frame, |context| self.viewer.show_hud(context));
        Ok(())
    }
}
