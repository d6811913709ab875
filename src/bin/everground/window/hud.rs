//! Draws the viewer's readout with egui.

use egui::PointerButton::Primary;
use egui::{Align2, Color32, Context, FontId, Pos2, Rect, RichText, Sense, Shape, Stroke, TextureHandle, Ui, Vec2};
use everground::viewer::{Bearing, Command, MapView, Readout, Tone, Viewer};

use super::panel;

/// For the small map and the large: its share of the window's shorter side.
const MAP_SHARES: [f32; 2] = [0.24, 0.8];
/// Points between a card and the window's edge, and inside a card.
const MARGIN: f32 = 10.0;
const PADDING: i8 = 8;

#[derive(Default)]
pub struct Hud {
    map: Option<TextureHandle>,
}

fn colour(tone: Tone) -> Color32 {
    match tone {
        Tone::Plain => Color32::WHITE,
        Tone::Accent => Color32::from_rgb(255, 196, 90),
        Tone::Destination => Color32::from_rgb(255, 90, 140),
        Tone::Good => Color32::LIGHT_GREEN,
        Tone::Bad => Color32::LIGHT_RED,
    }
}

impl Hud {
    pub fn show(&mut self, context: &Context, viewer: &mut Viewer) {
        let Readout { notice, error, statistics, keys, dashboard, compass, goal, map } = viewer.readout();
        let keys = if keys.is_empty() { vec![("H", "keys")] } else { [keys, vec![("Esc", "quit")]].concat() };
        let table = show_table(context, statistics.iter().map(|(label, value)| (*label, value.as_str())).chain(keys));
        show_compass(context, &compass, goal, table.right());
        show_dashboard(context, &dashboard);
        if let Some(notice) = notice {
            // Between the small map and the dashboard.
            let room = context.content_rect().width() - 2.0 * (MAP_SHARES[0] * shorter_side(context)).max(170.0) - 60.0;
            show_text(context, "notice", Align2::CENTER_BOTTOM, RichText::new(notice).color(Color32::WHITE), room);
        }
        self.show_map(context, viewer, &map);
        panel::show(context, viewer);
        if viewer.is_asking_to_quit() {
            viewer.input.commands.extend(ask_before_quitting(context));
        }
        if let Some(error) = error {
            let text = RichText::new(format!("Keeping the last good world.\n{error}")).color(colour(Tone::Bad));
            show_text(context, "error", Align2::CENTER_CENTER, text.size(15.0), 480.0);
        }
    }

    fn show_map(&mut self, context: &Context, viewer: &mut Viewer, map: &MapView) {
        if let Some(picture) = viewer.take_map_picture() {
            let image = egui::ColorImage::from_rgba_unmultiplied(picture.size, picture.pixels.as_flattened());
            self.map = Some(context.load_texture("map", image, egui::TextureOptions::LINEAR));
        }
        let points = shorter_side(context) * MAP_SHARES[usize::from(map.is_large)];
        let place = if map.is_large { Align2::CENTER_CENTER } else { Align2::LEFT_BOTTOM };
        let area = egui::Area::new(egui::Id::unique("map")).anchor(place, place.to_sign() * -MARGIN).fade_in(false);
        area.show(context, |ui| {
            let (response, painter) = ui.allocate_painter(Vec2::splat(points), Sense::click_and_drag());
            let frame = response.rect;
            let on_screen = |[across, down]: [f64; 2]| frame.center() + egui::vec2(across as f32, down as f32) * points;
            painter.rect_filled(frame, 0.0, Color32::from_black_alpha(130));
            if let Some(texture) = &self.map {
                let [min, max] = map.picture.map(on_screen);
                let whole = Rect { min: Pos2::ZERO, max: Pos2::new(1.0, 1.0) };
                painter.image(texture.id(), Rect { min, max }, whole, Color32::WHITE);
            }
            let outline = Stroke::new(1.0, Color32::BLACK);
            let route = map.route.iter().copied().map(on_screen).collect();
            painter.line(route, Stroke::new(2.5, colour(map.goals.first().map_or(Tone::Plain, |goal| goal.1))));
            for (at, name) in &map.villages {
                painter.circle(on_screen(*at), 3.0, Color32::WHITE, outline);
                let label = painter.layout_no_wrap(name.clone(), FontId::proportional(11.0), Color32::WHITE);
                let place = Align2::CENTER_BOTTOM.anchor_size(on_screen(*at) - Vec2::Y * 5.0, label.size());
                painter.rect_filled(place.expand2(Vec2::X * 2.0), 2.0, Color32::from_black_alpha(130));
                painter.galley(place.min, label, Color32::WHITE);
            }
            for &(at, tone) in &map.goals {
                painter.circle(frame.shrink(5.0).clamp(on_screen(at)), 4.0, colour(tone), outline);
            }
            let corner = |turn: f32, length| frame.center() + Vec2::angled(map.heading as f32 + turn).rot90() * length;
            let arrow = vec![corner(0.0, 8.0), corner(2.5, 7.0), corner(-2.5, 7.0)];
            painter.add(Shape::convex_polygon(arrow, Color32::WHITE, outline));
            painter.rect_stroke(frame, 0.0, Stroke::new(1.5, Color32::from_black_alpha(150)), egui::StrokeKind::Inside);
            if map.is_large {
                let hint = match &map.pen {
                    Some(pen) => format!("Drag to draw {pen}. Ctrl+Z takes that back."),
                    None => "Click a village or a place to go to. Right-click to jump there.".into(),
                };
                let band = Rect { min: frame.left_bottom() - egui::vec2(0.0, 20.0), ..frame };
                painter.rect_filled(band, 0.0, Color32::from_black_alpha(150));
                painter.text(band.center(), Align2::CENTER_CENTER, hint, FontId::proportional(12.0), Color32::WHITE);
                for &at in &map.line {
                    painter.circle_filled(
                        on_screen(at),
                        map.line_width as f32 * points / 2.0,
                        Color32::from_white_alpha(40),
                    );
                }
                ui.scope_builder(egui::UiBuilder::new().max_rect(frame.shrink(6.0)), |ui| {
                    ui.horizontal_wrapped(|ui| {
                        for pen in &map.pens {
                            let is_chosen = pen == map.pen.as_ref().unwrap_or(&map.pens[0]);
                            if ui.add(egui::Button::new(pen).selected(is_chosen)).clicked() {
                                viewer.choose_pen(pen);
                            }
                        }
                    });
                });
            }
            let is_clicked = response.clicked() || response.secondary_clicked();
            let Some(offset) = response.interact_pointer_pos().map(|pointer| (pointer - frame.center()) / points)
            else {
                return;
            };
            let on_map = [offset.x.into(), offset.y.into()];
            let is_primary = response.clicked() || response.dragged_by(Primary) || response.drag_stopped_by(Primary);
            if map.is_large && map.pen.is_some() && is_primary {
                viewer.draw_on_map(on_map, is_clicked || response.drag_stopped());
            } else if is_clicked {
                viewer.click_map(on_map, response.secondary_clicked());
            }
        });
    }
}

fn shorter_side(context: &Context) -> f32 {
    context.content_rect().size().min_elem()
}

/// It wraps at `width`, and not at the width of the text before it, as a label would.
fn show_text(context: &Context, name: &str, place: Align2, text: RichText, width: f32) {
    card(context, name, place, Vec2::ZERO, |ui| {
        let wrapping = Some(egui::TextWrapMode::Wrap);
        ui.label(egui::WidgetText::from(text).into_galley(ui, wrapping, width.max(200.0), egui::TextStyle::Body));
    });
}

fn show_dashboard(context: &Context, lines: &[(String, Tone)]) {
    let Some((speed, others)) = lines.split_last() else { return };
    card(context, "dashboard", Align2::RIGHT_BOTTOM, Vec2::ZERO, |ui| {
        for ((text, tone), size) in others.iter().map(|line| (line, 15.0)).chain([(speed, 26.0)]) {
            ui.add(egui::Label::new(RichText::new(text).monospace().size(size).color(colour(*tone))).extend());
        }
    });
}

/// A strip of the points ahead, with the `goal` under its bearing. It keeps to the right of `clear_of`.
fn show_compass(context: &Context, points: &[Bearing], goal: Option<Bearing>, clear_of: f32) {
    let screen = context.content_rect();
    let width = (0.3 * screen.width()).min(300.0);
    let shift = (clear_of + MARGIN + f32::from(PADDING) + width / 2.0 - screen.center().x).max(0.0);
    card(context, "compass", Align2::CENTER_TOP, Vec2::X * shift, |ui| {
        let (frame, _) =
            ui.allocate_exact_size(egui::vec2(width, if goal.is_some() { 28.0 } else { 14.0 }), Sense::hover());
        let write = |across: f64, down: f32, text: &str, colour: Color32| {
            let at = frame.center_top() + egui::vec2(across as f32 * (width / 2.0 - 8.0), down);
            ui.painter().text(at, Align2::CENTER_CENTER, text, FontId::proportional(12.0), colour);
        };
        for Bearing { across, text, tone } in points {
            write(*across, 7.0, text, colour(*tone).gamma_multiply((1.15 - across * across).min(1.0) as f32));
        }
        goal.inspect(|goal| write(goal.across.clamp(-0.85, 0.85), 22.0, &goal.text, colour(goal.tone)));
    });
}

/// A translucent box at one side of the window. The mouse goes through it.
fn card(context: &Context, name: &str, place: Align2, shift: Vec2, contents: impl FnOnce(&mut Ui)) -> Rect {
    let frame = egui::Frame::new().fill(Color32::from_black_alpha(130)).corner_radius(6).inner_margin(PADDING);
    let area = egui::Area::new(egui::Id::unique(name)).anchor(place, shift - place.to_sign() * MARGIN);
    area.interactable(false).fade_in(false).show(context, |ui| frame.show(ui, contents)).response.rect
}

fn show_table<'a>(context: &Context, rows: impl Iterator<Item = (&'a str, &'a str)>) -> Rect {
    card(context, "keys", Align2::LEFT_TOP, Vec2::ZERO, |ui| {
        egui::Grid::new("keys").spacing([12.0, 1.0]).min_row_height(0.0).show(ui, |ui| {
            for (label, value) in rows {
                ui.label(RichText::new(label).size(12.0).color(colour(Tone::Accent)));
                ui.label(RichText::new(value).size(12.0).color(Color32::WHITE));
                ui.end_row();
            }
        });
    })
}

fn ask_before_quitting(context: &Context) -> Option<Command> {
    let answers = [
        ("Save and quit (Enter)", Command::Confirm),
        ("Go back (Esc)", Command::Cancel),
        ("Quit without saving", Command::Discard),
    ];
    let question = egui::Modal::new(egui::Id::unique("unsaved")).show(context, |ui| {
        ui.heading("This world has unsaved changes");
        ui.horizontal_wrapped(|ui| answers.into_iter().filter(|(label, _)| ui.button(*label).clicked()).last()).inner
    });
    question.inner.map(|(_, command)| command)
}
