//! A ray's way through the squares whose trunks and boulders are remembered.

use std::sync::Arc;

use glam::{DVec2, I64Vec2, Vec3Swizzles};

use super::Ray;
use crate::scenery::{Prop, Sighting, Solids};
use crate::terrain::Terrain;

/// Squares that the memory lacks are searched this many at a time. A hit there spares looking further.
const GATHERED: usize = 5;
/// Metres from the origin, past which a square's index would round.
const FAR: f64 = 1e15;
/// A ray with less of its direction along an axis does not move that way. The reciprocal could be infinite.
const STILL: f64 = 1e-100;

/// Is given a prop, and may lower the limit.
type Visit<'a> = &'a mut dyn FnMut(Prop, &mut f64);

impl Terrain {
    /// Passes `visit` each remembered solid that a ray may touch between two distances, and before `limit`. The parts
    /// that the memory cannot answer for go to `search`.
    pub(super) fn recall_solids_along(
        &self,
        ray: &Ray,
        [mut from, to]: [f64; 2],
        limit: &mut f64,
        visit: Visit<'_>,
        search: impl Fn([f64; 2], &mut f64, Visit<'_>),
    ) {
        let scenery = &*self.scenery;
        let [start, end] = [from, to].map(|distance| ray.point_at(distance).xz());
        if !scenery.solids.has_room() || start.abs().max_element() > FAR {
            return search([from, to], limit, visit);
        }
        let along = ray.direction.xz();
        let mut square = (start / Solids::SIDE).floor().as_i64vec2();
        let step = along.signum().as_i64vec2();
        let pace = along.recip();
        let has_edits = self.may_have_changed_props([start.min(end) - Solids::SIDE, start.max(end) + Solids::SIDE]);
        let (mut unknown_from, mut unknown) = (from, 0);
        loop {
            let corner = square.as_dvec2() * Solids::SIDE;
            let origin = ray.origin.xz() - corner;
            let exits = (step.max(I64Vec2::ZERO).as_dvec2() * Solids::SIDE - origin) * pace;
            let exits = DVec2::select(along.abs().cmplt(DVec2::splat(STILL)), DVec2::INFINITY, exits);
            let exit = exits.min_element().clamp(from, to);
            let heights = [from, exit].map(|distance| ray.origin.y + ray.direction.y * distance);
            let is_natural = !has_edits || !self.may_have_changed_props([corner, corner + Solids::SIDE]);
            let sighting = Sighting { origin, along, heights };
            if is_natural && scenery.recall_solids(square, sighting, &mut |prop| visit(prop, limit)) {
                if std::mem::take(&mut unknown) > 0 {
                    search([unknown_from, from], limit, visit);
                }
            } else {
                if is_natural && scenery.solids.wants(square) {
                    self.remember_solids(square);
                }
                unknown_from = if unknown == 0 { from } else { unknown_from };
                unknown += 1;
            }
            let is_last = exit >= to.min(*limit);
            if unknown == GATHERED || (is_last && unknown > 0) {
                unknown = 0;
                search([unknown_from, exit], limit, visit);
            }
            if is_last {
                return;
            }
            from = exit;
            square += if exits.y < exits.x { step.with_x(0) } else { step.with_y(0) };
        }
    }

    /// Whether an edit may have added or changed a solid that reaches into a rectangle.
    fn may_have_changed_props(&self, [min, max]: [DVec2; 2]) -> bool {
        self.edits_hash() != 0 && {
            let widest = self.scenery.widest_solid() + 1.0;
            let around = [min - widest, max + widest];
            self.has_changed_land(around) || self.scenery.prop_edits.within(around).next().is_some()
        }
    }

    /// Other versions of the terrain share the memory, so it holds the props that this one has felled too.
    #[cold]
    fn remember_solids(&self, square: I64Vec2) {
        let mut unfelled = self.clone();
        Arc::make_mut(&mut unfelled.scenery).prop_edits = Default::default();
        let centre = (square.as_dvec2() + 0.5) * Solids::SIDE;
        let around = unfelled.solid_props_along([centre; 2], 0.72 * Solids::SIDE, |scatter| !scatter.is_graded());
        self.scenery.remember_solids(square, around.filter(|prop| Solids::reaches_into(square, prop)));
    }
}
