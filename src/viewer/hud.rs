//! The figures and key help over the picture.

use egui::{Align2, Color32, Context, RichText, Ui};

/// In seconds.
const NOTICE_TIME: f64 = 5.0;

/// A label and what goes beside it.
pub type Row = (&'static str, String);

#[derive(Default)]
pub struct Hud {
    pub hidden: bool,
    /// A message, and the seconds that it has left.
    notice: Option<(String, f64)>,
}

impl Hud {
    pub fn notify(&mut self, message: String) {
        self.notice = Some((message, NOTICE_TIME));
    }

    pub fn age(&mut self, seconds: f64) {
        self.notice =
            self.notice.take().map(|(message, left)| (message, left - seconds)).filter(|notice| notice.1 > 0.0);
    }

    /// Shows a fault for as long as it lasts.
    pub fn show_error(context: &Context, error: &str) {
        let text =
            RichText::new(format!("Keeping the last good world.\n{error}")).color(Color32::from_rgb(255, 150, 130));
        card(context, "error", Align2::CENTER_CENTER, |ui| drop(ui.label(text.size(15.0))));
    }

    pub fn show(&self, context: &Context, figures: &[Row], keys: &[(&str, &str)], speed: Option<f64>) {
        if let Some((message, _)) = &self.notice {
            card(context, "notice", Align2::CENTER_TOP, |ui| {
                drop(ui.label(RichText::new(message).color(Color32::WHITE)))
            });
        }
        if !self.hidden {
            table(context, "figures", Align2::LEFT_TOP, figures.iter().map(|(label, value)| (*label, value.as_str())));
            table(context, "keys", Align2::LEFT_BOTTOM, keys.iter().copied());
            if let Some(speed) = speed {
                let text = RichText::new(format!("{speed:3.0} km/h")).monospace().size(30.0).color(Color32::WHITE);
                card(context, "speed", Align2::RIGHT_BOTTOM, |ui| drop(ui.add(egui::Label::new(text).extend())));
            }
        }
    }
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
                ui.label(RichText::new(label).size(12.0).color(Color32::from_rgb(255, 214, 140)));
                ui.label(RichText::new(value).size(12.0).color(Color32::WHITE));
                ui.end_row();
            }
        });
    });
}
