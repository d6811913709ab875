//! Play, cameras, input and the HUD, for a window or a web page. It is not public API.
//!
//! It opens no file, reads no clock and waits for nothing. Its host does those, on [`Request`]. The host also draws
//! the [`Readout`] and the panels' [`Control`]s, with widgets of its own.

#![allow(missing_docs)]

mod building;
mod chase;
mod convoy;
mod driver;
mod editor;
mod flyer;
mod form;
mod governor;
mod history;
mod hud;
mod input;
mod marks;
mod minimap;
mod options;
mod pedals;
mod play;
mod rally;
mod satnav;
mod sketch;
mod still;
mod tool_panel;
mod tools;
mod traffic;
mod trails;
mod upscaler;
mod viewpoint;
mod world;

use glam::{DVec2, UVec2, Vec3Swizzles};
use winit::keyboard::KeyCode;

pub use self::chase::Mount;
use self::editor::Editor;
use self::form::Form;
pub use self::form::{Control, Entry};
pub use self::governor::Governor;
use self::history::History;
pub use self::hud::{Bearing, Readout, Tone};
use self::hud::{Hud, Row};
pub use self::input::{Command, Input};
use self::minimap::Minimap;
pub use self::minimap::{MapPicture, MapView};
pub use self::options::ViewOptions;
pub use self::pedals::Pedals;
pub use self::play::{Mode, Play};
use self::sketch::Sketch;
pub use self::still::{after_a_drive, landscape};
use self::tools::Tools;
use self::upscaler::Upscaler;
pub use self::viewpoint::Viewpoint;
pub use self::world::World;
pub use crate::chunk::Pace;
use crate::error::Error;
use crate::rally::Run;
use crate::recipe::Recipe;
use crate::render::{Gpu, Quality, Renderer, Scene};

/// After a stall, the world moves on by no more than this many seconds.
const LONGEST_FRAME: f64 = 0.5;
/// Low quality draws no more than 640 × 360.
const LOW_PIXELS: f64 = 230_400.0;
/// In seconds.
const WELCOME_TIME: f64 = 12.0;
const HOURS_PER_SECOND: f64 = 1.5;

const KEYS: &[(&str, &str)] = &[
    ("M, click", "map, choose a village or a place"),
    ("1  2  3", "wireframe, levels, queried quad"),
    ("B, Ctrl+Z Y S", "build, undo, redo, save"),
    ("G  [  ]", "change the world, time of day"),
    ("P  I  H", "screenshot, statistics, keys"),
];

/// What the viewer asks of its host.
pub enum Request {
    /// Log what the HUD says.
    Log(String),
    SaveScreenshot,
    /// Answer with [`Viewer::note_saved`].
    SaveRecipe,
    /// It is the best of its stage.
    SaveRun(Box<Run>),
    /// Read a height map beside the recipe, and answer with [`Viewer::set_stamp`].
    OpenMap(String),
    /// The world has changed, or has been saved.
    Changed,
    /// The user has had the chance to save.
    Quit,
}

#[derive(Clone, Copy, PartialEq)]
enum Panel {
    Build,
    World,
}

/// One frame after another: input, motion, streaming, drawing.
pub struct Viewer {
    pub input: Input,
    pub world: World,
    pub play: Play,
    pub scene: Scene,
    pub renderer: Renderer,
    /// A host with no threads sets it before each frame.
    pub pace: Pace,
    /// For the host to take.
    pub requests: Vec<Request>,
    gpu: Gpu,
    format: wgpu::TextureFormat,
    quality: Quality,
    hud: Hud,
    minimap: Minimap,
    sketch: Sketch,
    open_panel: Option<Panel>,
    editor: Editor,
    tools: Tools,
    history: History,
    last_cursor: DVec2,
    /// The world's recipe when it was last opened or saved, and a line about it for the panel.
    pub saved: Recipe,
    status: String,
    is_asking_to_quit: bool,
    upscaler: Upscaler,
    /// Smoothed, in seconds.
    frame_time: f64,
}

impl Viewer {
    pub fn new(
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        quality: Quality,
        world: World,
        play: Play,
        options: &ViewOptions,
    ) -> Result<Self, Error> {
        Ok(Self {
            input: Input::default(),
            scene: play.viewpoint().scene(options),
            renderer: Renderer::new(&gpu.device, &gpu.queue, format, quality, world.terrain.clone())?,
            pace: Pace::Background,
            requests: Vec::new(),
            gpu: gpu.clone(),
            format,
            quality,
            hud: Hud::default(),
            minimap: Minimap::new(&world.terrain),
            sketch: Sketch::default(),
            open_panel: None,
            editor: Editor::new(world.settings()),
            tools: Tools::default(),
            history: History::default(),
            last_cursor: DVec2::ZERO,
            saved: world.recipe.clone(),
            status: format!("Edits: {}", world.recipe.edits.len()),
            is_asking_to_quit: false,
            upscaler: Upscaler::new(gpu, format, if quality == Quality::Low { LOW_PIXELS } else { f64::INFINITY }),
            frame_time: 0.0,
            world,
            play,
        })
    }

    /// Another `quality` streams the ground anew, and another number of pixels costs nothing.
    pub fn set_quality(&mut self, quality: Quality, max_pixels: f64) -> Result<(), Error> {
        if quality != self.quality {
            let Gpu { device, queue, .. } = &self.gpu;
            self.renderer = Renderer::new(device, queue, self.format, quality, self.world.terrain.clone())?;
            self.stream(0.0);
        }
        self.quality = quality;
        self.upscaler.max_pixels = max_pixels;
        Ok(())
    }

    /// Shows a message for a few seconds.
    pub fn notify(&mut self, message: String) {
        self.hud.notify(message.clone());
        self.requests.push(Request::Log(message));
    }

    /// Shows another world, and says whether it could. A bad one leaves the world as it was.
    fn show_world(&mut self, world: Result<World, String>) -> bool {
        let old = self.world.terrain.clone();
        let mut show = |world: World| self.renderer.set_terrain(world.terrain.clone()).map(|()| self.world = world);
        self.editor.error = world.and_then(|world| show(world).map_err(|error| error.to_string())).err();
        match &self.editor.error {
            Some(error) => self.requests.push(Request::Log(format!("Keeping the last good world: {error}"))),
            None => {
                if self.world.terrain.unmatched_edits() != old.unmatched_edits() {
                    self.world.terrain.note_on_edits().into_iter().for_each(|note| self.notify(note));
                }
                self.editor.draft = self.world.settings();
                self.minimap.is_wide = self.sketch.is_drawing(&self.editor.draft);
                self.history.forget_terrains();
                self.play.resettle(&old, &self.world.terrain);
            }
        }
        self.editor.error.is_none()
    }

    /// Moves on by `elapsed` seconds, in a window of `size` pixels.
    pub fn advance(&mut self, elapsed: f64, size: UVec2) {
        if std::mem::take(&mut self.editor.is_changed) {
            let recipe = Recipe { edits: self.world.recipe.edits.clone(), ..self.editor.draft.clone() };
            self.show_world(self.world.with_recipe(recipe).map_err(|error| error.to_string()));
            self.note_change();
        }
        self.frame_time += (elapsed - self.frame_time) * (elapsed * 3.0).min(1.0);
        self.hud.age(elapsed);

        let seconds = elapsed.min(LONGEST_FRAME);
        let scene = &mut self.scene;
        if let Some(notice) = self.play.advance(&self.world.terrain, &self.input, seconds, scene) {
            self.hud.notify(notice);
        }
        scene.seconds += seconds;
        let hours = self.input.axis(&[KeyCode::BracketLeft], &[KeyCode::BracketRight]) * HOURS_PER_SECOND * seconds;
        scene.hour = (scene.hour + hours).rem_euclid(24.0);

        self.use_tool(size);
        std::mem::take(&mut self.input.commands).into_iter().for_each(|command| self.obey(command));
        let click = self.input.click.take();
        if let Some(message) = click.and_then(|pixel| self.play.pick(&self.world.terrain, &self.scene, pixel, size)) {
            self.notify(message);
        }
        let has_new_terrain = self.minimap.follow(&self.world.terrain);
        if let Some((message, record)) = self.play.rally.news(&self.world, has_new_terrain) {
            self.notify(message);
            self.requests.extend(record.map(|run| Request::SaveRun(run.into())));
        }
        self.stream(seconds);
        self.minimap.update(self.play.viewpoint().position.xz(), self.pace);
        self.input.end_frame();
    }

    /// Brings in the ground around the camera, `seconds` after it last did.
    pub fn stream(&mut self, seconds: f64) {
        self.renderer.advance(self.scene.camera.position, seconds, self.pace);
    }

    fn obey(&mut self, command: Command) {
        match (command, self.is_asking_to_quit) {
            (Command::Save, _) | (Command::Confirm, true) => self.requests.push(Request::SaveRecipe),
            (Command::Discard, _) => self.requests.push(Request::Quit),
            (Command::OpenMap, _) => self.requests.push(Request::OpenMap(self.tools.map_name.clone())),
            (Command::Screenshot, _) => self.requests.push(Request::SaveScreenshot),
            (Command::Wireframe, _) => self.scene.wireframe ^= true,
            (Command::Levels, _) => self.scene.level_colours ^= true,
            (Command::Statistics, _) => self.hud.shows_statistics ^= true,
            (Command::Help, _) => self.hud.toggle_help(),
            (Command::Map, _) => self.minimap.is_large ^= true,
            (Command::Build, _) => self.toggle(Panel::Build),
            (Command::World, _) => self.toggle(Panel::World),
            (Command::Cancel, true) => self.is_asking_to_quit = false,
            (Command::Cancel | Command::ClosePanel, _) if self.minimap.is_large => self.minimap.is_large = false,
            (Command::Cancel, _) if !self.tools.way.is_empty() => self.tools.way.clear(),
            (Command::Cancel, _) if self.open_panel.is_none() => self.ask_to_quit(),
            (Command::Cancel | Command::ClosePanel, _) => self.open_panel = None,
            (Command::Undo, _) if self.open_panel == Some(Panel::World) || self.minimap.is_sketched_on() => {
                self.editor.undo()
            }
            (Command::Confirm | Command::Undo | Command::Redo, _) => self.change_strokes(command),
            _ => {
                let outcome = self.play.obey(&self.world.terrain, command, &self.scene);
                if let Some(message) = outcome.unwrap_or_else(|error| Some(error.to_string())) {
                    self.notify(message);
                }
            }
        }
    }

    /// The panels and the large map share their room.
    fn toggle(&mut self, panel: Panel) {
        let was_hidden = std::mem::take(&mut self.minimap.is_large);
        self.open_panel = (was_hidden || self.open_panel != Some(panel)).then_some(panel);
    }

    /// Lists the keys for some seconds.
    pub fn welcome(&mut self) {
        self.hud.help_left = WELCOME_TIME;
    }

    pub fn draw(&mut self, target: &wgpu::TextureView) {
        self.upscaler.draw(&self.gpu, target, |view| self.renderer.draw(&self.scene, view));
    }

    pub fn readout(&self) -> Readout {
        let Self { play, hud, .. } = self;
        let view = play.viewpoint();
        let route: Vec<_> = play.rally.checkpoints_left().iter().map(|checkpoint| checkpoint.xz()).collect();
        let checkpoint = route.first().map(|&at| (at, Tone::Accent));
        let route = play.satnav.as_ref().map_or(route, satnav::Satnav::line_on_map);
        let goals: Vec<_> =
            checkpoint.into_iter().chain(play.destination().map(|at| (at, Tone::Destination))).collect();
        let dashboard = play.speed().map(|speed| hud::dashboard(speed, play.is_cruising(), play.rally.standing()));
        Readout {
            notice: hud.notice(),
            error: self.editor.error.clone(),
            statistics: if hud.shows_statistics { self.figures() } else { Vec::new() },
            keys: if hud.help_left > 0.0 { [play.keys(), KEYS].concat() } else { Vec::new() },
            dashboard: dashboard
                .map_or_else(Vec::new, |own| play.satnav.iter().flat_map(|satnav| satnav.lines()).chain(own).collect()),
            compass: hud::compass(view),
            goal: goals.first().map(|&goal| hud::goal(view, goal)),
            map: self.sketch.shown_on(self.minimap.view(view, &route, &goals), &self.editor.draft),
        }
    }

    /// The map's picture, if it has changed.
    pub fn take_map_picture(&mut self) -> Option<MapPicture> {
        self.minimap.take_picture()
    }

    /// Makes a place in the [`MapView`] the destination, or jumps there.
    pub fn click_map(&mut self, on_map: [f64; 2], jumps: bool) {
        let terrain = &self.world.terrain;
        let at = self.minimap.place(self.play.viewpoint(), on_map);
        let village = self.minimap.village_near(at);
        let at = village.map_or(at, |village| village.centre.xz());
        let name = village.map(|village| village.name.clone());
        let message =
            if jumps { self.play.jump(terrain, at) } else { Ok(self.play.set_destination(terrain, at, name)) };
        self.minimap.is_large &= !jumps;
        self.notify(message.unwrap_or_else(|error| error.to_string()));
    }

    /// Chooses one of the [`MapView::pens`].
    pub fn choose_pen(&mut self, name: &str) {
        self.sketch.pen = name.into();
        self.minimap.is_wide = self.sketch.is_drawing(&self.editor.draft);
    }

    /// Drags the pen to a place in the [`MapView`]. Lifting it puts a region along its line.
    pub fn draw_on_map(&mut self, on_map: [f64; 2], lifts: bool) {
        let place = |on_map| self.minimap.place(self.play.viewpoint(), on_map);
        if let Some(region) =
            self.sketch.drag(on_map, lifts, place).filter(|_| self.sketch.is_drawing(&self.editor.draft))
        {
            self.editor.add_region(region);
            self.notify("The land follows. Undo takes the region back, and the World panel lists them all.".into());
        }
    }

    /// The open panel's title and controls.
    pub fn panel(&mut self) -> Option<(&'static str, Vec<Control>)> {
        let mut form = Form::default();
        self.fill(self.open_panel?, &mut form);
        Some((if self.open_panel? == Panel::Build { "Build" } else { "World" }, form.controls))
    }

    /// Takes what the user has entered in a panel. That may have closed since.
    pub fn enter(&mut self, entry: &Entry) {
        let mut form = Form::taking(entry);
        self.editor.is_preset_chosen = false;
        [Panel::Build, Panel::World].into_iter().for_each(|panel| self.fill(panel, &mut form));
        form.refusal.into_iter().for_each(|refusal| self.notify(refusal));
    }

    fn fill(&mut self, panel: Panel, form: &mut Form) {
        let command = match panel {
            Panel::Build => self.tools.fill(form, &self.status),
            Panel::World => self.editor.fill(form, &mut self.scene.hour),
        };
        self.input.commands.extend(command);
    }

    /// The settings that the last entry chose, if they give unrelated ground: a preset's, or those of another seed.
    /// For a host that opens those as worlds of their own: this one then stays as it is.
    pub fn take_other_world(&mut self) -> Option<Recipe> {
        let Editor { draft, is_preset_chosen, .. } = &self.editor;
        let is_reseeded = draft.seed != self.world.recipe.seed && draft.height_map.is_none();
        (*is_preset_chosen || is_reseeded)
            .then(|| std::mem::replace(&mut self.editor, Editor::new(self.world.settings())).draft)
    }

    /// Goes on with the panel, the brush and the switches that the user had in another world.
    pub fn inherit(&mut self, other: &Viewer) {
        self.open_panel = other.open_panel;
        self.tools.tool = other.tools.tool;
        self.tools.brush = other.tools.brush.clone();
        self.hud.shows_statistics = other.hud.shows_statistics;
        // A trigger may still be held.
        self.input.gamepad.pedals = other.input.gamepad.pedals;
    }

    fn figures(&self) -> Vec<Row> {
        let mut rows = self.play.figures(&self.world.terrain);
        let streamer = self.renderer.streamer();
        rows.extend([
            ("Frame", format!("{:.1} ms at {} quality", self.frame_time * 1e3, self.quality)),
            ("Chunks", format!("{}, and {} loading", streamer.loaded(), streamer.missing())),
            ("Memory", format!("{:.0} MB", streamer.memory() as f64 / 1e6)),
        ]);
        rows
    }
}
