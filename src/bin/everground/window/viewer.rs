//! One frame after another: input, motion, streaming, drawing.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use everground::{Quality, Renderer, Scene};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::KeyCode;

use super::editor::Editor;
use super::hud::{Hud, Row};
use super::input::Input;
use super::play::{Mode, Play};
use super::screen::Screen;
use super::upscaler::Upscaler;
use crate::cli::WindowOptions;
use crate::output::Destination;
use crate::world::World;

/// After a stall, the world moves on by no more than this many seconds.
const LONGEST_FRAME: f64 = 0.5;
const HOURS_PER_SECOND: f64 = 1.5;

const KEYS: &[(&str, &str)] = &[
    ("Click", "pick a triangle, send the fleet"),
    ("1  2  3", "wireframe, levels, queried quad"),
    ("G  [  ]", "change the world, time of day"),
    ("P  H  Esc", "screenshot, hide this, quit"),
];

pub struct Viewer {
    pub input: Input,
    world: World,
    play: Play,
    scene: Scene,
    hud: Hud,
    editor: Editor,
    renderer: Renderer,
    upscaler: Option<Upscaler>,
    screen: Screen,
    last_frame: Instant,
    /// Smoothed, in seconds.
    frame_time: f64,
}

impl Viewer {
    pub fn open(
        event_loop: &ActiveEventLoop,
        world: World,
        mode: Mode,
        WindowOptions { view: options, buggy }: &WindowOptions,
    ) -> Result<Self> {
        let play = Play::new(&world, mode, options, buggy)?;
        let screen = Screen::open(event_loop, options.size)?;
        let (gpu, view) = (&screen.gpu, play.viewpoint());
        let quality = options.quality.unwrap_or(Quality::for_adapter(&gpu.adapter));
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue, screen.format(), quality, world.terrain.clone())?;
        renderer.finish(view.position);
        eprintln!("Drawing with {} at {quality} quality", gpu.adapter.get_info().name);
        Ok(Self {
            input: Input::default(),
            play,
            scene: view.scene(options),
            hud: Hud::default(),
            upscaler: (quality == Quality::Low).then(|| Upscaler::new(gpu, screen.format())),
            editor: Editor::new(&world),
            last_frame: Instant::now(),
            frame_time: 0.0,
            world,
            renderer,
            screen,
        })
    }

    /// The flags that lead back to this view.
    pub fn place(&self) -> String {
        self.play.viewpoint().flags(&self.world.terrain)
    }

    pub fn handle(&mut self, event_loop: &ActiveEventLoop, event: &WindowEvent) -> Result<()> {
        let taken = self.screen.offer(event);
        self.input.handle(event, taken);
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => {
                self.apply_edits()?;
                self.advance();
                self.obey_keys(event_loop);
                self.input.end_frame();
                self.draw()?;
                self.screen.window.request_redraw();
            }
            _ => {}
        }
        Ok(())
    }

    fn apply_edits(&mut self) -> Result<()> {
        if self.editor.apply(&mut self.world, |message| self.hud.notify(message)) {
            self.play.resettle(self.renderer.streamer().terrain(), &self.world.terrain);
            self.renderer.set_terrain(self.world.terrain.clone())?;
        }
        if let Some(saved) = self.editor.save(&self.world) {
            self.hud.report(saved);
        }
        Ok(())
    }

    fn advance(&mut self) {
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        self.frame_time += (elapsed - self.frame_time) * (elapsed * 3.0).min(1.0);
        let (seconds, terrain, scene) = (elapsed.min(LONGEST_FRAME), &self.world.terrain, &mut self.scene);
        self.screen.hold_cursor(self.input.is_looking());
        self.play.advance(terrain, &self.input, seconds, scene);
        scene.seconds += seconds;
        let hours = self.input.axis(&[KeyCode::BracketLeft], &[KeyCode::BracketRight]) * HOURS_PER_SECOND * seconds;
        scene.hour = (scene.hour + hours).rem_euclid(24.0);
        self.renderer.update(scene.camera.position, seconds);
    }

    fn obey_keys(&mut self, event_loop: &ActiveEventLoop) {
        for key in std::mem::take(&mut self.input.pressed) {
            match key {
                KeyCode::Digit1 => self.scene.wireframe ^= true,
                KeyCode::Digit2 => self.scene.level_colours ^= true,
                KeyCode::KeyG => self.editor.open ^= true,
                KeyCode::KeyH => self.hud.hidden ^= true,
                KeyCode::KeyP | KeyCode::F12 => {
                    let saved = self.screenshot();
                    self.hud.report(saved);
                }
                KeyCode::Escape => event_loop.exit(),
                _ => {
                    if let Err(error) = self.play.press(&self.world.terrain, key, &self.scene) {
                        self.hud.notify(format!("{error:#}"));
                    }
                }
            }
        }
        let click = self.input.click.take();
        if let Some(message) =
            click.and_then(|pixel| self.play.pick(&self.world.terrain, &self.scene, pixel, self.screen.size()))
        {
            self.hud.notify(message);
        }
    }

    fn screenshot(&mut self) -> Result<PathBuf> {
        let picture = self.renderer.capture(&self.scene, self.screen.size())?;
        Destination::new(None, "shot", "png")?.write_png(picture.size, &picture.pixels)
    }

    fn draw(&mut self) -> Result<()> {
        let Some(frame) = self.screen.next_frame()? else {
            // Nothing waits for the display now, and a hidden window should not spin.
            std::thread::sleep(std::time::Duration::from_millis(30));
            return Ok(());
        };
        let (target, mut draw) =
            (frame.texture.create_view(&Default::default()), |view: &_| self.renderer.draw(&self.scene, view));
        match &mut self.upscaler {
            Some(upscaler) => upscaler.draw(&self.screen.gpu, &target, draw),
            None => draw(&target),
        }
        let (figures, keys) = (self.figures(), [self.play.keys(), KEYS].concat());
        self.screen.present(frame, |context| {
            self.hud.show(context, &figures, &keys, self.play.speed());
            self.editor.show(context, &mut self.scene.hour);
            self.editor.error.iter().for_each(|error| Hud::show_error(context, error));
        });
        Ok(())
    }

    fn figures(&self) -> Vec<Row> {
        let (mut rows, streamer) = (self.play.figures(&self.world.terrain), self.renderer.streamer());
        rows.extend([
            ("Frame", format!("{:.1} ms", self.frame_time * 1e3)),
            ("Chunks", format!("{}, and {} loading", streamer.loaded(), streamer.missing())),
            ("Memory", format!("{:.0} MB", streamer.memory() as f64 / 1e6)),
        ]);
        rows
    }
}
