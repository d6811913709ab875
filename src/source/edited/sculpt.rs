//! What each kind of edit does to a vertex's height. Saved worlds depend on its last bits.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use glam::DVec2;

use super::effect::Effect;
use super::ribbon::{Among, Foot, all_pieces};
use super::stamp::Stamp;
use super::stroke::Stroke;
use super::zone::{Form, Rectangle, Zone, circle_around};
use crate::error::Error;
use crate::grid::Grid;
use crate::recipe::Edit;
use crate::recipe::edit::Action;
use crate::source::range_of;
use crate::source::spline::smoothstep;

/// A crater's rim over its depth.
const RIM: f64 = 1.0 / 6.0;
/// A road's bank takes its height from what is up to this share of its gap further than the nearest point.
const BANK_SPREAD: f64 = 0.5;

/// The tree holds copies, since a pointer would be one more miss of the cache.
#[derive(Clone)]
pub(crate) struct Sculpt {
    zone: Zone,
    /// It acts in full up to this many metres outside its area, and fades from there to the zone's reach.
    margin: f64,
    tool: Tool,
}

#[derive(Clone)]
enum Tool {
    Raise(f64),
    Crater { radius: f64, depth: f64 },
    Flatten { height: f64, slope: DVec2 },
    Road,
    Hole,
    Stamp(Arc<Stamp>),
}

/// Out of reach even the sign of a zero stays, so it cannot matter whether a query comes here.
#[inline]
fn moved(before: f32, metres: f64) -> f32 {
    if metres == 0.0 { before } else { (f64::from(before) + metres) as f32 }
}

/// A share of the way to `target`. All of the way fills a hole too.
#[inline]
fn towards(before: f32, target: f64, weight: f64) -> f32 {
    if weight == 1.0 { target as f32 } else { moved(before, (target - f64::from(before)) * weight) }
}

impl Sculpt {
    /// `None` for an edit that moves no ground.
    pub fn of(edit: &Edit, area: &Zone, grid: &Grid) -> Result<Option<Self>, Error> {
        // So that every triangle that reaches into the area is flat.
        let diagonal = grid.cell_size.length();
        let (tool, margin) = match (&edit.action, &area.form) {
            (&Action::Raise { height, .. }, _) => (Tool::Raise(height), 0.0),
            (&Action::Lower { depth, .. }, _) => (Tool::Raise(-depth), 0.0),
            (&Action::Crater { radius, depth, .. }, _) => (Tool::Crater { radius, depth }, 0.0),
            (&Action::Flatten { height, .. }, _) => (Tool::Flatten { height, slope: edit.slope() }, diagonal),
            (Action::Road { .. }, _) => (Tool::Road, diagonal),
            (Action::Hole(_), _) => (Tool::Hole, 0.0),
            (Action::Stamp(stamp), &Form::Box { half_size, east }) => {
                let map = stamp.map()?.clone();
                let feather = edit.blend();
                let scale = edit.scale().y;
                let tool = Tool::Stamp(Arc::new(Stamp { map, half_size, east, feather, scale, lift: stamp.lift }));
                return Ok(Some(Self { zone: area.clone(), margin: 0.0, tool }));
            }
            _ => return Ok(None),
        };
        Ok(Some(Self { zone: area.reaching(margin + edit.blend()), margin, tool }))
    }

    pub fn makes_holes(&self) -> bool {
        matches!(self.tool, Tool::Hole)
    }

    #[inline]
    fn weight(&self, gap: f64) -> f64 {
        match gap {
            _ if gap <= self.margin => 1.0,
            _ if gap >= self.zone.reach => 0.0,
            _ => smoothstep((self.zone.reach - gap) / (self.zone.reach - self.margin)),
        }
    }

    /// A road that crosses itself is laid a section at a time, so that the later part wins.
    fn lay_road(&self, offset: DVec2, before: f32) -> f32 {
        let Form::Path { ribbon, half_width } = &self.zone.form else { return before };
        if ribbon.sections.is_empty() {
            let foot = ribbon.nearest(all_pieces, offset, half_width + self.zone.reach);
            return foot.map_or(before, |foot| self.lay_bed(offset, before, foot, all_pieces));
        }
        ribbon.sections.iter().fold(before, |before, section| {
            // Where two sections meet, the one that has the nearest point acts alone.
            let foot = ribbon.nearest(section.context(), offset, half_width + self.zone.reach);
            let foot = foot.filter(|foot| section.pieces.contains(&foot.piece));
            foot.map_or(before, |foot| self.lay_bed(offset, before, foot, section.context()))
        })
    }

    /// `foot` is the nearest point `among` some of the road's pieces.
    fn lay_bed(&self, offset: DVec2, before: f32, foot: Foot, among: impl Among) -> f32 {
        let Form::Path { ribbon, half_width } = &self.zone.form else { return before };
        let gap = foot.distance - half_width;
        let spread = foot.distance + BANK_SPREAD * (gap - self.margin);
        let on_bank = (gap > self.margin).then(|| ribbon.mean_height(among, offset, spread));
        towards(before, on_bank.flatten().unwrap_or(foot.height), self.weight(gap))
    }

    /// `gaps` are the least and the greatest in the rectangle.
    fn effect_at(&self, rectangle: Rectangle, [least, greatest]: [f64; 2]) -> Effect {
        let (middle, radius) = circle_around(rectangle);
        let offset = middle - self.zone.centre;
        let is_full = greatest <= self.margin;
        let between = |a: f64, b: f64| [a.min(b), a.max(b)];
        let (targets, is_full) = match (&self.tool, &self.zone.form) {
            (Tool::Raise(height), _) => {
                return Effect::adding(between(height * self.weight(least), height * self.weight(greatest)));
            }
            (Tool::Crater { depth, .. }, _) => {
                return Effect::adding(between(if least < 0.0 { -depth } else { 0.0 }, depth * RIM));
            }
            (Tool::Flatten { height, slope }, _) => {
                let height = height + slope.dot(offset);
                let rise = slope.length() * radius;
                ([height - rise, height + rise], is_full)
            }
            (Tool::Road, Form::Path { ribbon, half_width }) => {
                // A later section's banks lie over the bed of an earlier one.
                let gap =
                    if ribbon.sections.is_empty() { greatest.clamp(0.0, self.zone.reach) } else { self.zone.reach };
                let reach = half_width + (1.0 + BANK_SPREAD) * gap;
                (ribbon.heights_near(offset, radius + reach), is_full)
            }
            (Tool::Stamp(stamp), _) => (stamp.targets_near(offset, radius), stamp.replaces_land_at(greatest)),
            _ => return Effect::adding([0.0; 2]),
        };
        if is_full { Effect::setting(targets) } else { Effect::setting(targets).or(Effect::NONE) }
    }
}

impl Stroke for Sculpt {
    type Value = f32;
    type Shared = [AtomicU32; 1];

    #[inline]
    fn zone(&self) -> &Zone {
        &self.zone
    }

    #[inline]
    fn apply(&self, place: DVec2, before: f32) -> f32 {
        let offset = place - self.zone.centre;
        let gap = || self.zone.gap(place, self.zone.reach);
        match &self.tool {
            Tool::Raise(rise) => moved(before, rise * self.weight(gap())),
            &Tool::Crater { radius, depth } => {
                let inside = 1.0 - offset.length_squared() / (radius * radius);
                let profile = if inside > 0.0 { RIM - (1.0 + RIM) * inside * inside } else { RIM * self.weight(gap()) };
                moved(before, depth * profile)
            }
            Tool::Hole if gap() <= 0.0 => f32::NAN,
            Tool::Hole => before,
            Tool::Flatten { height, slope } => towards(before, height + slope.dot(offset), self.weight(gap())),
            Tool::Road => self.lay_road(offset, before),
            Tool::Stamp(stamp) => {
                stamp.target(offset).map_or(before, |(target, weight)| towards(before, target, weight))
            }
        }
    }

    fn effect(&self) -> Effect {
        self.effect_at(self.zone.bounds, [f64::NEG_INFINITY, f64::INFINITY]).or(Effect::NONE)
    }

    fn effect_over(&self, rectangle: Rectangle) -> Effect {
        self.zone.gaps(rectangle).map_or(Effect::NONE, |gaps| self.effect_at(rectangle, gaps))
    }

    fn effect_of_baked(heights: &[f32]) -> Effect {
        Effect::setting(range_of(heights.iter().copied()))
    }
}
