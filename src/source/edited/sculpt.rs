//! What each kind of edit does to a vertex's height. Saved worlds depend on its last bits for good.

use std::sync::Arc;

use glam::DVec2;

use super::effect::Effect;
use super::stamp::Stamp;
use super::tree::Stroke;
use super::zone::{Form, Rectangle, Zone, circle_around};
use crate::error::Error;
use crate::grid::Grid;
use crate::recipe::Edit;
use crate::recipe::edit::Action;
use crate::source::range_of;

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

/// From 0 to 1, level at both ends.
pub(super) fn ease(share: f64) -> f64 {
    share * share * (3.0 - 2.0 * share)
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
                let (map, feather, scale) = (stamp.map()?.clone(), edit.blend(), edit.scale().y);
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
            _ => ease((self.zone.reach - gap) / (self.zone.reach - self.margin)),
        }
    }

    /// The height that a road wants, and its weight.
    fn road_target(&self, offset: DVec2) -> Option<(f64, f64)> {
        let Form::Path { ribbon, half_width } = &self.zone.form else { return None };
        let (distance, height) = ribbon.nearest(offset, half_width + self.zone.reach)?;
        let gap = distance - half_width;
        let on_bank =
            (gap > self.margin).then(|| ribbon.mean_height(offset, distance + BANK_SPREAD * (gap - self.margin)));
        Some((on_bank.flatten().unwrap_or(height), self.weight(gap)))
    }

    /// `gaps` are the least and the greatest in the rectangle.
    fn effect_at(&self, rectangle: Rectangle, [least, greatest]: [f64; 2]) -> Effect {
        let (middle, radius) = circle_around(rectangle);
        let (offset, is_full) = (middle - self.zone.centre, greatest <= self.margin);
        let between = |a: f64, b: f64| [a.min(b), a.max(b)];
        let (targets, is_full) = match (&self.tool, &self.zone.form) {
            (Tool::Raise(height), _) => {
                return Effect::adding(between(height * self.weight(least), height * self.weight(greatest)));
            }
            (Tool::Crater { depth, .. }, _) => {
                return Effect::adding(between(if least < 0.0 { -depth } else { 0.0 }, depth * RIM));
            }
            (Tool::Flatten { height, slope }, _) => {
                let (height, rise) = (height + slope.dot(offset), slope.length() * radius);
                ([height - rise, height + rise], is_full)
            }
            (Tool::Road, Form::Path { ribbon, half_width }) => {
                let reach = half_width + (1.0 + BANK_SPREAD) * greatest.clamp(0.0, self.zone.reach);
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

    #[inline]
    fn zone(&self) -> &Zone {
        &self.zone
    }

    #[inline]
    fn apply(&self, place: DVec2, before: f32) -> f32 {
        let (offset, height) = (place - self.zone.centre, f64::from(before));
        let gap = || self.zone.gap(place, self.zone.reach);
        // Out of reach even the sign of a zero stays, so it cannot matter whether a query comes here.
        let moved = |metres: f64| if metres == 0.0 { before } else { (height + metres) as f32 };
        let target = match &self.tool {
            Tool::Raise(rise) => return moved(rise * self.weight(gap())),
            &Tool::Crater { radius, depth } => {
                let inside = 1.0 - offset.length_squared() / (radius * radius);
                let profile = if inside > 0.0 { RIM - (1.0 + RIM) * inside * inside } else { RIM * self.weight(gap()) };
                return moved(depth * profile);
            }
            Tool::Hole => return if gap() <= 0.0 { f32::NAN } else { before },
            Tool::Flatten { height, slope } => Some((height + slope.dot(offset), self.weight(gap()))),
            Tool::Road => self.road_target(offset),
            Tool::Stamp(stamp) => stamp.target(offset),
        };
        match target {
            // This fills holes too.
            Some((target, 1.0)) => target as f32,
            Some((target, weight)) => moved((target - height) * weight),
            None => before,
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
