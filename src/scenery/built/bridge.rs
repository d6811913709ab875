//! A bridge as boxes.
//!
//! ```text
//!    ▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄  parapets
//!    ════════════════════════════  deck, a box for each leg
//!    ▚     ╲█╱      ╲█╱        ▞   piers, with struts
//!     ▚▄~~~~█~~~~~~~~█~~~~~~▄▞
//! ```

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Design, Structure};
use crate::recipe::{Bridges, StructureId, Surface};
use crate::solid::{Solid, tilted_by, turned_to};

// Lengths are in metres.
const DECK_THICKNESS: f64 = 0.7;
const PARAPET_HEIGHT: f64 = 0.95;
const PARAPET_THICKNESS: f64 = 0.4;
const PIER_THICKNESS: f64 = 1.3;
/// How far a pier goes into the ground.
const FOUNDATION: f64 = 2.5;
/// The most that a strut falls from the deck, and how thick it is.
const STRUT: [f64; 2] = [1.9, 0.55];

pub(crate) struct Bridge<'a> {
    /// On top of the deck. They count from `origin`, and no two neighbours are at one place.
    pub points: &'a [DVec3],
    pub origin: DVec3,
    /// Between the parapets.
    pub width: f64,
    pub surface: Surface,
    pub deck_colour: [u8; 3],
    pub settings: &'a Bridges,
    /// The height that a pier would stand on at a place, if one may stand there. Both count from the origin.
    pub ground: &'a dyn Fn(DVec2) -> Option<f64>,
    /// Whether a parapet there would be in no other road's way.
    pub is_free: &'a dyn Fn(DVec2) -> bool,
}

/// A box along a line, between two heights above that, which runs on past each end by its `overhang`.
fn beam([from, to]: [DVec3; 2], [bottom, top]: [f64; 2], width: f64, overhang: [f64; 2]) -> Solid {
    let (east, run) = (to - from).xz().normalize_and_length();
    let core =
        [DVec3::new(-overhang[0], bottom, -width / 2.0), DVec3::new(from.distance(to) + overhang[1], top, width / 2.0)];
    Solid::block(from, turned_to(east) * tilted_by((to.y - from.y) / run), core)
}

impl Bridge<'_> {
    pub fn build(&self, id: StructureId) -> Structure {
        let mut solids = self.deck_and_parapets();
        let length: f64 = self.legs().map(|[from, to]| from.xz().distance(to.xz())).sum();
        let spans = (length / self.settings.span).round().max(1.0);
        (0..=spans as u32)
            .for_each(|pier| self.add_pier(f64::from(pier) / spans * length, length / spans, length, &mut solids));
        let first = self.points[0];
        let solids = solids.into_iter().map(|solid| solid.counted_from(first)).collect();
        let design = Design::Boxes { colour: self.settings.colour, deck_colour: self.deck_colour };
        Structure::new(id, (self.origin + first, DVec2::X), DVec3::new(length, 0.0, self.width), solids, design)
    }

    fn legs(&self) -> impl Iterator<Item = [DVec3; 2]> {
        self.points.windows(2).map(|leg| [leg[0], leg[1]])
    }

    /// The unit way of a leg, or of the last.
    fn way(&self, leg: usize) -> DVec2 {
        let leg = leg.min(self.points.len() - 2);
        (self.points[leg + 1] - self.points[leg]).xz().normalize()
    }

    /// From a point to where the lines that are 1 m beside its two legs meet.
    fn mitre(&self, point: usize) -> DVec2 {
        let [before, after] = [self.way(point.saturating_sub(1)), self.way(point)];
        (before + after).perp() / (1.0 + before.dot(after))
    }

    fn deck_and_parapets(&self) -> Vec<Solid> {
        let mut solids = Vec::new();
        let aside = (self.width + PARAPET_THICKNESS) / 2.0;
        for (index, leg) in self.legs().enumerate() {
            let mitres = [index, index + 1].map(|point| self.mitre(point));
            // The legs overlap by just enough to fill the outside of a bend.
            let overhangs = |half_width: f64| mitres.map(|mitre| mitre.dot(self.way(index)).abs() * half_width);
            let deck = beam(leg, [-DECK_THICKNESS, 0.0], 2.0 * aside, overhangs(aside));
            solids.push(Solid { surface: self.surface, is_deck: true, ..deck });
            for side in [-aside, aside] {
                let ends = [0, 1].map(|end| leg[end] + (mitres[end] * side).extend(0.0).xzy());
                let is_free =
                    [0.0, 0.5, 1.0].into_iter().all(|share| (self.is_free)(ends[0].lerp(ends[1], share).xz()));
                // The inside of a tight bend has no room for one.
                if is_free && (ends[1] - ends[0]).xz().dot(self.way(index)) > 0.05 {
                    let heights = [-DECK_THICKNESS - 0.05, PARAPET_HEIGHT];
                    solids.push(beam(ends, heights, PARAPET_THICKNESS, overhangs(PARAPET_THICKNESS / 2.0)));
                }
            }
        }
        solids
    }

    /// The underside of the deck so far along it, and its way there.
    fn underside(&self, mut along: f64) -> (DVec3, DVec2) {
        for (index, [from, to]) in self.legs().enumerate() {
            let length = from.xz().distance(to.xz());
            if along <= length || index + 2 == self.points.len() {
                return (from.lerp(to, along / length) - DVec3::Y * DECK_THICKNESS, self.way(index));
            }
            along -= length;
        }
        unreachable!("it has a leg")
    }

    fn add_pier(&self, along: f64, span: f64, length: f64, solids: &mut Vec<Solid>) {
        let inset = PIER_THICKNESS.min(length) / 2.0;
        let along = along.clamp(inset, length - inset);
        let (top, way) = self.underside(along);
        let width = self.width + 2.0 * PARAPET_THICKNESS;
        let feet = [-0.5, 0.0, 0.5].map(|side| (self.ground)(top.xz() + way.perp() * side * width));
        let Some(lowest) = feet.into_iter().try_fold(top.y, |lowest, foot| Some(lowest.min(foot?))) else { return };
        let room = top.y - lowest;
        if room > 0.2 {
            let half = DVec3::new(inset, 0.0, width / 2.0 + 0.25);
            solids.push(Solid::block(top, turned_to(way), [(-half).with_y(-room - FOUNDATION), half]));
        }
        let [fall, thickness] = STRUT;
        let reach = (0.4 * span).min(5.0);
        for end in [along - reach, along + reach].into_iter().filter(|end| room > fall && (0.0..length).contains(end)) {
            let ends = [top - DVec3::Y * fall.min(reach), self.underside(end).0];
            solids.push(beam(ends, [0.0, thickness], width - 0.1, [0.0; 2]));
        }
    }
}
