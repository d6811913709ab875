//! Changing the world while it is shown: by the panel, or by saving its recipe file.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use egui::{Context, Slider, Ui};
use everground::{Layer, Recipe};

use crate::output::Destination;
use crate::world::{World, read_recipe};

/// A changed file is read only once it has been left alone this long, so never half written.
const POLL: Duration = Duration::from_millis(250);

pub struct Editor {
    pub open: bool,
    /// What the panel shows. It differs from the world's recipe until it is applied, or if it is bad.
    draft: Recipe,
    edited: bool,
    save: bool,
    /// Why the draft or the file was refused.
    pub error: Option<String>,
    file: Option<Watched>,
}

struct Watched {
    path: PathBuf,
    /// The file's time and length when it was last read, and when it was last looked at.
    read: Option<(SystemTime, u64)>,
    seen: Option<(SystemTime, u64)>,
    looked: Instant,
}

impl Watched {
    fn stamp(&self) -> Option<(SystemTime, u64)> {
        let metadata = self.path.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    }

    fn has_changed(&mut self) -> bool {
        if self.looked.elapsed() < POLL {
            return false;
        }
        self.looked = Instant::now();
        let (now, before) = (self.stamp(), self.seen);
        self.seen = now;
        now == before && std::mem::replace(&mut self.read, now) != now
    }
}

impl Editor {
    pub fn new(world: &World) -> Self {
        let file = world.recipe_file.clone().map(|path| {
            let unread = Watched { path, read: None, seen: None, looked: Instant::now() };
            Watched { read: unread.stamp(), ..unread }
        });
        Self { open: false, draft: world.recipe.clone(), edited: false, save: false, error: None, file }
    }

    /// Applies any edit to `world`, and says whether it changed. A bad edit leaves it as it was.
    pub fn apply(&mut self, world: &mut World, mut notify: impl FnMut(String)) -> bool {
        let reload = self.file.as_mut().and_then(|file| file.has_changed().then_some(&file.path));
        let recipe = match reload {
            Some(path) => read_recipe(path).map(|recipe| world.options.seeded(recipe)),
            None if std::mem::take(&mut self.edited) => Ok(self.draft.clone()),
            None => return false,
        };
        self.error = recipe.and_then(|recipe| world.set_recipe(recipe)).err().map(|error| format!("{error:#}"));
        match (&self.error, reload) {
            (Some(error), _) => eprintln!("Keeping the last good world: {error}"),
            (None, Some(path)) => {
                self.draft = world.recipe.clone();
                notify(format!("Reloaded {}", path.display()));
            }
            (None, None) => {}
        }
        self.error.is_none()
    }

    /// Saves the world's recipe under a new name, if that was asked for.
    pub fn save(&mut self, world: &World) -> Option<Result<PathBuf>> {
        let write = || Destination::new(None, "recipe", "toml")?.write(|out| Ok(write!(out, "{}", world.recipe)?));
        std::mem::take(&mut self.save).then(write)
    }

    pub fn show(&mut self, context: &Context, hour: &mut f64) {
        let (before, mut open) = (self.draft.clone(), self.open);
        let window = egui::Window::new("World").open(&mut open).anchor(egui::Align2::RIGHT_TOP, [-10.0, 10.0]);
        window.resizable(false).collapsible(false).show(context, |ui| {
            ui.horizontal_wrapped(|ui| {
                let chosen = Recipe::PRESETS.iter().filter(|name| ui.button(**name).clicked()).last();
                if let Some(preset) = chosen.and_then(|name| Recipe::preset(name, self.draft.seed).ok()) {
                    self.draft = preset;
                }
            });
            ui.horizontal(|ui| {
                // As text, because egui's number fields hold only 53 bits.
                let mut seed = self.draft.seed.to_string();
                ui.label("Seed");
                ui.add(egui::TextEdit::singleline(&mut seed).desired_width(110.0));
                self.draft.seed = seed.parse().unwrap_or(if seed.is_empty() { 0 } else { self.draft.seed });
                self.draft.seed = self.draft.seed.wrapping_add(ui.button("Next").clicked().into());
                self.save |= ui.button("Save recipe").clicked();
            });
            ui.add(Slider::new(hour, 0.0..=24.0).text("hour"));
            egui::ScrollArea::vertical().max_height(context.content_rect().height() - 220.0).show(ui, |ui| {
                for (number, layer) in (1..).zip(&mut self.draft.layers) {
                    ui.collapsing(format!("{number}. {}", layer.kind()), |ui| sliders(ui, layer));
                }
                let surface = &mut self.draft.surface;
                ui.collapsing("surface", |ui| {
                    for (name, line) in [("sea level", &mut surface.sea_level), ("snow line", &mut surface.snow_line)] {
                        line.iter_mut().for_each(|line| slider(ui, name, line, -300.0..=3000.0));
                    }
                    slider(ui, "rock slope", &mut surface.rock_slope, 0.0..=90.0);
                    slider(ui, "clouds", &mut surface.clouds, 0.0..=1.0);
                });
            });
        });
        self.open = open;
        self.edited |= self.draft != before;
    }
}

/// The range is what is useful. A recipe's own value outside it is left alone.
fn slider(ui: &mut Ui, name: &str, value: &mut f64, range: std::ops::RangeInclusive<f64>) {
    let logarithmic = *range.start() > 0.0 && range.end() / range.start() > 100.0;
    ui.add(Slider::new(value, range).logarithmic(logarithmic).clamping(egui::SliderClamping::Edits).text(name));
}

fn sliders(ui: &mut Ui, layer: &mut Layer) {
    let (amplitude, wavelength, share) = match layer {
        Layer::Noise(layer) => (Some(&mut layer.amplitude), &mut layer.wavelength, Some(("gain", &mut layer.gain))),
        Layer::Ridges(layer) => (Some(&mut layer.amplitude), &mut layer.wavelength, Some(("gain", &mut layer.gain))),
        Layer::Erosion(layer) => (Some(&mut layer.amplitude), &mut layer.wavelength, Some(("gain", &mut layer.gain))),
        Layer::NoiseCrate(layer) => {
            (Some(&mut layer.amplitude), &mut layer.wavelength, Some(("gain", &mut layer.gain)))
        }
        Layer::Dunes(layer) => (Some(&mut layer.amplitude), &mut layer.wavelength, Some(("skew", &mut layer.skew))),
        Layer::Warp(layer) => (Some(&mut layer.amplitude), &mut layer.wavelength, None),
        Layer::Mask(layer) => (None, &mut layer.wavelength, Some(("gain", &mut layer.gain))),
        Layer::Terraces(layer) => {
            slider(ui, "step", &mut layer.step, 1.0..=500.0);
            return slider(ui, "strength", &mut layer.strength, 0.0..=1.0);
        }
        _ => return drop(ui.label("Edit this one in the saved recipe.")),
    };
    amplitude.into_iter().for_each(|amplitude| slider(ui, "amplitude", amplitude, 0.1..=2000.0));
    slider(ui, "wavelength", wavelength, 5.0..=50_000.0);
    share.into_iter().for_each(|(name, share)| slider(ui, name, share, 0.01..=1.0));
}
