//! The parts of the buggy that are not meant to touch the ground.

use glam::{DMat3, DVec3};

use super::STEP;
use super::body::Body;
use super::ground::{Below, GroundSampler};
use super::solver::{Contact, Solver};
use super::wheel::Wheel;

/// In the chassis frame, in metres: the floor's corners and keel, then the roll cage's roof.
const POINTS: [DVec3; 11] = [
    DVec3::new(-0.6, -0.2, -1.75),
    DVec3::new(0.6, -0.2, -1.75),
    DVec3::new(-0.6, -0.2, 1.6),
    DVec3::new(0.6, -0.2, 1.6),
    DVec3::new(0.0, -0.2, -0.8),
    DVec3::new(0.0, -0.2, 0.0),
    DVec3::new(0.0, -0.2, 0.8),
    DVec3::new(-0.5, 1.1, -0.3),
    DVec3::new(0.5, 1.1, -0.3),
    DVec3::new(-0.5, 1.1, 0.65),
    DVec3::new(0.5, 1.1, 0.65),
];
/// Metres.
pub(super) const HALF_TYRE_WIDTH: f64 = 0.18;
/// Metres. A ball at the centre of mass that just fits inside the floor.
const CORE_RADIUS: f64 = 0.18;
/// A point this many metres deep went in through a wall, not through the triangle above it.
const DEEP: f64 = 0.25;
/// The skid plate slides, so that a hard landing keeps its speed. The cage digs in.
const FLOOR_FRICTION: f64 = 0.2;
const CAGE_FRICTION: f64 = 0.6;

pub(super) fn add_contacts(ground: &mut GroundSampler<'_>, body: &Body, axes: &DMat3, solver: &mut Solver) {
    let reach = reach(body);
    for point in POINTS {
        let friction = if point.y < 0.0 { FLOOR_FRICTION } else { CAGE_FRICTION };
        add_point(ground, body, *axes * point, reach, friction, solver);
    }
}

/// Holds the centre of mass off a sharp crest that has come up between the points.
pub(super) fn add_core(below: Below, body: &Body, solver: &mut Solver) {
    let normal = below.normal;
    let gap = below.gap() - CORE_RADIUS;
    // The plane of a steep face far below passes close by, though the face does not.
    if below.drop < 2.0 * CORE_RADIUS && gap < -body.velocity.dot(normal) * STEP + 0.01 {
        solver.add_contact(Contact { arm: -normal * CORE_RADIUS, normal, gap, friction: FLOOR_FRICTION });
    }
}

/// The contact of a wheel whose tread is not on the ground: its side, or its top.
pub(super) fn add_wheel(ground: &mut GroundSampler<'_>, body: &Body, wheel: &Wheel, radius: f64, solver: &mut Solver) {
    let hub = body.rotation * wheel.centre;
    let axle = body.rotation * DVec3::X;
    let reach = reach(body);
    let Some(below) = ground.within(body.position + hub, radius + HALF_TYRE_WIDTH + reach) else { return };
    // Shortened when the wheel lies nearly flat, so that the point does not race round the rim.
    let to_rim = (below.normal.reject_from_normalized(axle) * 4.0).clamp_length_max(1.0) * radius;
    let to_side = axle * HALF_TYRE_WIDTH.copysign(below.normal.dot(axle));
    add_point(ground, body, hub - to_rim - to_side, reach, FLOOR_FRICTION, solver);
}

/// Metres that a point of the hull can move in a step, with room for what the step's impulses add.
pub(super) fn reach(body: &Body) -> f64 {
    0.05 + (body.velocity.length() + 2.0 * body.spin.length()) * STEP
}

#[inline]
fn add_point(ground: &mut GroundSampler<'_>, body: &Body, arm: DVec3, reach: f64, friction: f64, solver: &mut Solver) {
    let Some(below) = ground.within(body.position + arm, reach) else { return };
    let mut contact = Contact { arm, normal: below.normal, gap: below.gap(), friction };
    if contact.gap < -DEEP {
        // Find the triangle where the line from the centre of mass goes in.
        let mut outside = 0.0;
        let mut inside = 1.0;
        for _ in 0..8 {
            let middle = (outside + inside) / 2.0;
            match ground.below(body.position + arm * middle).filter(|below| below.drop < 0.0) {
                Some(below) => (inside, contact.normal) = (middle, below.normal),
                None => outside = middle,
            }
        }
        contact.gap = (arm.dot(contact.normal) * (1.0 - inside)).min(0.0);
    }
    solver.add_contact(contact);
}
