//! What is written over the picture: the speed, the compass and the clock, and on request the keys and the statistics.

use std::f64::consts::{PI, TAU};

use egui::{Align2, Color32, Context, FontId, RichText, Ui};
use glam::{DVec2, Vec3Swizzles};

use super::rally::Standing;
use super::viewpoint::Viewpoint;

/// In seconds.
const NOTICE_TIME: f64 = 5.0;
/// The keys are shown for this long at the start.
const WELCOME_TIME: f64 = 12.0;
/// A view with a side of fewer points is a phone's, and lists the keys only when it is asked to.
const PHONE_SIDE: f32 = 440.0;
/// The compass shows this many radians to each side.
const COMPASS_REACH: f64 = 1.25;
pub const ACCENT: Color32 = Color32::from_rgb(255, 196, 90);
pub const DESTINATION: Color32 = Color32::from_rgb(255, 90, 140);

/// A label and what goes beside it.
pub type Row = (&'static str, String);

pub struct Hud {
    pub shows_statistics: bool,
    /// Seconds for which the keys are still shown.
    help_left: f64,
    /// A message, and the seconds that it has left.
    notice: Option<(String, f64)>,
}

impl Default for Hud {
    fn default() -> Self {
        Self { shows_statistics: false, help_left: WELCOME_TIME, notice: None }
    }
}

impl Hud {
    pub fn toggle_help(&mut self) {
        self.help_left = if self.help_left > 0.0 { 0.0 } else { f64::INFINITY };
    }

    pub fn notify(&mut self, message: String) {
        self.notice = Some((message, NOTICE_TIME));
    }

    pub fn age(&mut self, seconds: f64) {
        self.help_left -= seconds;
        self.notice =
            self.notice.take().map(|(message, left)| (message, left - seconds)).filter(|notice| notice.1 > 0.0);
    }

    /// Shows a fault for as long as it lasts.
    pub fn show_error(context: &Context, error: &str) {
        let text =
            RichText::new(format!("Keeping the last good world.\n{error}")).color(Color32::from_rgb(255, 150, 130));
        card(context, "error", Align2::CENTER_CENTER, |ui| drop(ui.label(text.size(15.0))));
    }

    pub fn show(&self, context: &Context, figures: impl FnOnce() -> Vec<Row>, keys: &[(&str, &str)]) {
        if let Some((message, _)) = &self.notice {
            card(context, "notice", Align2::CENTER_BOTTOM, |ui| {
                drop(ui.label(RichText::new(message).color(Color32::WHITE)))
            });
        }
        let figures = if self.shows_statistics { figures() } else { Vec::new() };
        let is_cramped = context.content_rect().size().min_elem() < PHONE_SIDE && self.help_left.is_finite();
        let keys = match self.help_left > 0.0 {
            _ if is_cramped => &[],
            true => keys,
            false => &[("H", "keys")],
        };
        let rows = figures.iter().map(|(label, value)| (*label, value.as_str())).chain(keys.iter().copied());
        if figures.len() + keys.len() > 0 {
            table(context, "keys", Align2::LEFT_TOP, rows);
        }
    }
}

/// `speed` is in km/h.
pub fn dashboard(context: &Context, speed: f64, is_cruising: bool, standing: Option<Standing>) {
    let line = |ui: &mut Ui, text: String, size: f32, colour| {
        ui.add(egui::Label::new(RichText::new(text).monospace().size(size).color(colour)).extend());
    };
    card(context, "dashboard", Align2::RIGHT_BOTTOM, |ui| {
        if let Some(Standing { time, passed, checkpoints, best, behind }) = standing {
            line(ui, format!("{time} {passed}/{checkpoints}"), 18.0, ACCENT);
            best.inspect(|best| line(ui, format!("best {best}"), 13.0, Color32::WHITE));
            let colour = if behind > Some(0.0) { Color32::LIGHT_RED } else { Color32::LIGHT_GREEN };
            behind.inspect(|seconds| line(ui, format!("{seconds:+.2} s"), 13.0, colour));
        }
        if is_cruising {
            line(ui, "cruise".into(), 13.0, ACCENT);
        }
        line(ui, format!("{speed:3.0} km/h"), 26.0, Color32::WHITE);
    });
}

/// A strip of the points ahead, with the distance to a `goal` under its bearing.
pub fn compass(context: &Context, view: Viewpoint, goal: Option<(DVec2, Color32)>) {
    let width = (0.3 * context.content_rect().width()).min(300.0);
    card(context, "compass", Align2::CENTER_TOP, |ui| {
        let (frame, _) =
            ui.allocate_exact_size(egui::vec2(width, if goal.is_some() { 28.0 } else { 14.0 }), egui::Sense::hover());
        let across = |bearing: f64| ((bearing - view.heading + PI).rem_euclid(TAU) - PI) / COMPASS_REACH;
        let write = |across: f64, down: f32, text: &str, colour: Color32| {
            let at = frame.center_top() + egui::vec2(across as f32 * (width / 2.0 - 8.0), down);
            ui.painter().text(at, Align2::CENTER_CENTER, text, FontId::proportional(12.0), colour);
        };
        for (step, across) in
            (0..24).map(|step| (step, across(step as f64 * TAU / 24.0))).filter(|(_, across)| across.abs() < 1.0)
        {
            let name = if step % 3 == 0 { ["N", "NE", "E", "SE", "S", "SW", "W", "NW"][step / 3] } else { "·" };
            write(across, 7.0, name, Color32::WHITE.gamma_multiply((1.15 - across * across).min(1.0) as f32));
        }
        if let Some((goal, colour)) = goal {
            let way = goal - view.position.xz();
            let text = if way.length() < 1e3 {
                format!("{:.0} m", way.length())
            } else {
                format!("{:.1} km", way.length() / 1e3)
            };
            write(across(way.x.atan2(-way.y)).clamp(-0.85, 0.85), 22.0, &text, colour);
        }
    });
}

/// A translucent box at one side of the window. The mouse goes through it.
pub fn card(context: &Context, name: &str, place: Align2, contents: impl FnOnce(&mut Ui)) {
    let frame = egui::Frame::new().fill(Color32::from_black_alpha(130)).corner_radius(6).inner_margin(8);
    let area = egui::Area::new(egui::Id::unique(name)).anchor(place, place.to_sign() * -10.0).interactable(false);
    area.fade_in(false).show(context, |ui| frame.show(ui, contents));
}

fn table<'a>(context: &Context, name: &str, place: Align2, rows: impl Iterator<Item = (&'a str, &'a str)>) {
    card(context, name, place, |ui| {
        egui::Grid::new(name).spacing([12.0, 1.0]).min_row_height(0.0).show(ui, |ui| {
            for (label, value) in rows {
                ui.label(RichText::new(label).size(12.0).color(ACCENT));
                ui.label(RichText::new(value).size(12.0).color(Color32::WHITE));
                ui.end_row();
            }
        });
    });
}
