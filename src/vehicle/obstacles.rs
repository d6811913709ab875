//! How a buggy touches solids.
//!
//! A contact is added before it touches, with its gap, so no speed carries the buggy through.

use glam::{BVec3, DMat3, DVec3, Vec3Swizzles};

use super::body::Body;
use super::ground::GroundSampler;
use super::hull;
use super::nearby::InReach;
use super::solver::{Contact, Solver};
use super::tread::{LEAST_FACING, Tread, TyreTravel};
use super::wheel::Wheel;
use crate::grid::{Half, TriangleId};
use crate::solid::{Solid, SolidShape, Touch};

/// What a trunk, a box or another buggy meets: the whole buggy, so that none can slip between a wheel and the chassis.
pub(super) const OUTLINE: RoundedBox =
    RoundedBox { min: DVec3::new(-0.65, 0.0, -1.3), max: DVec3::new(0.65, 0.6, 1.2), rounding: 0.5 };
/// What a boulder meets, besides the wheels.
const CHASSIS: RoundedBox =
    RoundedBox { min: DVec3::new(-0.4, 0.0, -1.55), max: DVec3::new(0.4, 0.9, 1.4), rounding: 0.2 };
/// Metres from the centre of mass up to the lower corners of the outline, as a box meets them. That leaves the floor its clearance.
const SILL: f64 = 0.3;
/// Low, so that a glancing blow slides off.
pub(super) const FRICTION: f64 = 0.2;
/// The suspension takes a boulder of up to this many wheel radii. A larger one hits the wheel.
const ROLLABLE: f64 = 1.3;

/// The points within `rounding` metres of a box in the chassis frame.
pub(super) struct RoundedBox {
    pub min: DVec3,
    pub max: DVec3,
    pub rounding: f64,
}

impl RoundedBox {
    pub fn nearest(&self, point: DVec3) -> DVec3 {
        point.clamp(self.min, self.max)
    }

    /// The contact of a ball at `centre`, which is relative to the centre of mass.
    fn contact(&self, axes: &DMat3, centre: DVec3, radius: f64) -> Contact {
        let core = *axes * self.nearest(axes.transpose() * centre);
        let apart = (core - centre).length();
        // A buggy that was put down on top of it leaves sideways.
        let normal = if apart > 1e-6 { (core - centre) / apart } else { (-centre).with_y(0.0).normalize_or(DVec3::X) };
        Contact { arm: core - normal * self.rounding, normal, gap: apart - self.rounding - radius, friction: FRICTION }
    }
}

/// The contacts of everything but the wheels.
pub(super) fn add_contacts(solids: InReach<'_>, body: &Body, axes: &DMat3, solver: &mut Solver) {
    solids.for_each(|solid| {
        let solid = solid.counted_from(body.position);
        let mut add = |contact: Contact| {
            if contact.gap < hull::reach(body) {
                solver.add_contact(contact);
            }
        };
        match solid.shape() {
            SolidShape::Ball { radius } => add(CHASSIS.contact(axes, solid.origin, radius)),
            SolidShape::Capsule { .. } => add(trunk_contact(&solid, axes)),
            SolidShape::Box { .. } | SolidShape::Rock { .. } => box_contacts(&solid, axes, add),
        }
    });
}

/// The outline's corners, which bear on a face, and its point that is nearest, which an edge or a post meets.
fn box_contacts(solid: &Solid, axes: &DMat3, mut add: impl FnMut(Contact)) {
    let [min, max] = [OUTLINE.min.with_y(SILL), OUTLINE.max];
    let mut nearest = DVec3::Y * SILL;
    for _ in 0..6 {
        nearest = (axes.transpose() * solid.touch(*axes * nearest).point).clamp(min, max);
    }
    let corners = (0..8).map(|bits| DVec3::select(BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), max, min));
    for centre in corners.chain([nearest]).map(|point| *axes * point) {
        let Touch { normal, distance, .. } = solid.touch(centre);
        add(Contact {
            arm: centre - normal * OUTLINE.rounding,
            normal,
            gap: distance - OUTLINE.rounding,
            friction: FRICTION,
        });
    }
}

/// It counts from the centre of mass.
fn trunk_contact(trunk: &Solid, axes: &DMat3) -> Contact {
    let foot = trunk.origin;
    let to_chassis = axes.transpose();
    let [bottom, top] = trunk.core.map(|end| foot.y + end.y);
    // Bisect for the height of the axis that is nearest. Along a flat side every height is, and the
    // bias then picks that of the centre of mass, so that the blow does not flip the buggy.
    let (mut low, mut high) = (-3.0, 3.0);
    for _ in 0..14 {
        let middle = (low + high) / 2.0;
        let point = to_chassis * foot.with_y(middle);
        let receding = (point - OUTLINE.nearest(point)).dot(to_chassis.y_axis) + 0.05 * middle > 0.0;
        (low, high) = if receding { (low, middle) } else { (middle, high) };
    }
    let mut contact = OUTLINE.contact(axes, foot.with_y(low.max(bottom).min(top)), trunk.radius);
    if low < top {
        contact.normal = contact.normal.with_y(0.0).normalize_or(contact.normal);
    }
    contact
}

/// The highest of a tyre's rests: on the ground, and on boulders and boxes, to which it is a ball.
pub(super) fn highest_tread(
    solids: InReach<'_>,
    sweep: &TyreTravel,
    ground: &GroundSampler<'_>,
    mut best: Option<Tread>,
) -> Option<Tread> {
    let up = sweep.axes.y_axis;
    let highest = sweep.reach + sweep.radius;
    solids.for_each(|solid| {
        let solid = solid.counted_from(sweep.hub);
        let (lift, normal, offset) = match solid.shape() {
            SolidShape::Capsule { .. } => return,
            SolidShape::Ball { radius } => {
                let (centre, apart) = (solid.origin, radius + sweep.radius);
                let rise = (apart * apart - centre.reject_from_normalized(up).length_squared()).max(0.0).sqrt();
                let lift = centre.dot(up) + rise;
                let normal = (up * lift - centre) / apart;
                (lift, normal, centre + normal * radius)
            }
            SolidShape::Box { .. } | SolidShape::Rock { .. } => {
                let Some(drop) = solid.sweep(up * highest, -up, sweep.radius) else { return };
                let touch = solid.touch(up * (highest - drop));
                (highest - drop, touch.normal, touch.point)
            }
        };
        let is_reachable = lift > best.map_or(-sweep.reach, |best| best.lift) && lift < highest;
        if is_reachable && normal.dot(up) > LEAST_FACING {
            let triangle = TriangleId::new(ground.terrain.grid.nearest_cell((sweep.hub + offset).xz()), Half::BOTH[0]);
            let triangle = ground.terrain.grid.locate((sweep.hub + offset).xz()).map_or(triangle, |spot| spot.id);
            best = Some(Tread { lift, offset, normal, triangle, on_solid: Some(solid.surface) });
        }
    });
    best
}

/// The contacts of a wheel with the boulders and boxes that it cannot roll onto.
pub(super) fn add_wheel(solids: InReach<'_>, body: &Body, wheel: &Wheel, radius: f64, solver: &mut Solver) {
    solids.for_each(|solid| {
        let solid = solid.counted_from(body.position);
        let hub = body.rotation * wheel.centre;
        let (normal, reach, gap, rolls) = match solid.shape() {
            SolidShape::Capsule { .. } => return,
            SolidShape::Ball { radius: own } => {
                let away = hub - solid.origin;
                let rolls = wheel.on_solid.is_some() || own < ROLLABLE * radius;
                (away.normalize_or(DVec3::Y), radius, away.length() - radius - own, rolls)
            }
            SolidShape::Box { .. } | SolidShape::Rock { .. } => {
                // A wall beside the wheel meets its side, and not the ball round it.
                let Touch { normal, distance, .. } = solid.touch(hub);
                let sideways = normal.dot(body.rotation * DVec3::X).abs();
                let reach = radius * (1.0 - sideways * sideways).max(0.0).sqrt() + hull::HALF_TYRE_WIDTH * sideways;
                (normal, reach, distance - reach, true)
            }
        };
        if gap < hull::reach(body) && !(rolls && normal.dot(body.rotation * DVec3::Y) > LEAST_FACING) {
            solver.add_contact(Contact { arm: hub - normal * reach, normal, gap, friction: FRICTION });
        }
    });
}
