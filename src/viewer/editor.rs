//! The panel that changes the world while it is shown.

use std::ops::RangeInclusive;

use egui::{Context, DragValue, Slider, Ui};

use crate::recipe::Recipe;
use crate::settings::{Field, Settings, Value};

pub struct Editor {
    pub open: bool,
    /// What the panel shows. It differs from the world's recipe until it is applied, or if it is bad.
    pub draft: Recipe,
    pub edited: bool,
    pub save: bool,
    /// Why the last recipe was refused.
    pub error: Option<String>,
}

impl Editor {
    pub fn new(recipe: &Recipe) -> Self {
        Self { open: false, draft: recipe.clone(), edited: false, save: false, error: None }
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
                    section(ui, format!("{number}. {}", layer.kind()), layer);
                }
                section(ui, "surface".into(), &mut self.draft.surface);
                for (number, rule) in (1..).zip(&mut self.draft.scatter) {
                    section(ui, format!("scatter {number}"), rule);
                }
            });
        });
        self.open = open;
        self.edited |= self.draft != before;
    }
}

fn section(ui: &mut Ui, title: String, settings: &mut dyn Settings) {
    ui.collapsing(&title, |ui| {
        egui::Grid::new(&title).num_columns(2).show(ui, |ui| {
            for Field { about, value } in settings.fields() {
                ui.label(about.name.replace('_', " ")).on_hover_text(about.doc);
                ui.horizontal(|ui| control(ui, about.name, value, about.range.unwrap_or(0.0..=0.0)));
                ui.end_row();
            }
        });
    });
}

fn control(ui: &mut Ui, name: &str, value: Value<'_>, range: RangeInclusive<f64>) {
    let slider = |ui: &mut Ui, number: &mut f64| {
        let slider = Slider::new(number, range.clone()).clamping(egui::SliderClamping::Edits);
        ui.add(slider.logarithmic(range.end() - range.start() > 900.0).smallest_positive(0.1));
    };
    let pair = |ui: &mut Ui, pair: &mut [f64; 2]| {
        let speed = (range.end() / 1000.0).min(1.0);
        pair.iter_mut().for_each(|number| drop(ui.add(DragValue::new(number).range(range.clone()).speed(speed))));
    };
    match value {
        Value::Number(number) => slider(ui, number),
        Value::OptionalNumber(number) => optional(ui, number, 0.0, slider),
        Value::Count(count) => drop(ui.add(Slider::new(count, *range.start() as u32..=*range.end() as u32))),
        Value::Flag(flag) => drop(ui.checkbox(flag, "")),
        Value::Ramp(ends) => optional(ui, ends, [0.0, (range.end() / 10.0).min(100.0)], pair),
        Value::Points(points) => {
            ui.vertical(|ui| points.iter_mut().for_each(|point| drop(ui.horizontal(|ui| pair(ui, point)))));
        }
        Value::Colour(colour) => drop(ui.color_edit_button_srgb(colour)),
        Value::Choice(choice) => {
            egui::ComboBox::from_id_salt(name).selected_text(choice.chosen()).show_ui(ui, |ui| {
                for (index, &option) in choice.names().iter().enumerate() {
                    if ui.selectable_label(option == choice.chosen(), option).clicked() {
                        choice.choose(index);
                    }
                }
            });
        }
    }
}

/// A box that turns a setting on, at `first`, and off.
fn optional<T>(ui: &mut Ui, value: &mut Option<T>, first: T, edit: impl FnOnce(&mut Ui, &mut T)) {
    let mut is_on = value.is_some();
    ui.checkbox(&mut is_on, "");
    if is_on { edit(ui, value.get_or_insert(first)) } else { *value = None }
}
