//! Impulses that keep the buggy out of things and make its tyres grip.
//!
//! Anything solid is a call to [`Solver::add_contact`]: the solver does not know about terrain.

use glam::{DVec2, DVec3};

use super::STEP;
use super::body::Body;

const MAX_CONTACTS: usize = 24;
/// Tyres start from their last impulses and so need few passes. Contacts start from nothing.
const TYRE_PASSES: usize = 2;
const CONTACT_PASSES: usize = 8;
/// Metres of overlap that are left alone, and the most that one step removes.
pub(super) const SLOP: f64 = 0.003;
pub(super) const MAX_CORRECTION: f64 = 0.1;

/// A point of the buggy that touches something fixed, or may within this step.
#[derive(Clone, Copy, Default)]
pub(super) struct Contact {
    pub arm: DVec3,
    /// The unit direction in which the buggy is pushed.
    pub normal: DVec3,
    /// Metres left before it touches. Negative is overlap.
    pub gap: f64,
    pub friction: f64,
}

#[derive(Clone, Copy)]
struct Constraint {
    contact: Contact,
    normal_impulse: f64,
    friction_impulse: DVec3,
}

/// A tyre's friction. Impulses and speeds are (along, across) the tyre, in metres per second.
#[derive(Clone, Copy)]
pub(super) struct TyreFriction {
    pub arm: DVec3,
    pub along: DVec3,
    pub across: DVec3,
    /// The engine's impulse.
    pub drive: f64,
    /// The most that the brakes and rolling drag can resist.
    pub drag: f64,
    /// The radius of the friction circle.
    pub limit: f64,
    /// The sideways slip that a unit of impulse costs. It is 0 at rest, where the tyre sticks.
    pub softness: f64,
    /// The first guess, and then the answer.
    pub impulse: DVec2,
}

pub(super) struct Solver {
    contacts: [Option<Constraint>; MAX_CONTACTS],
    count: usize,
    pub tyres: [Option<TyreFriction>; 4],
}

impl Solver {
    pub fn new() -> Self {
        Self { contacts: [None; MAX_CONTACTS], count: 0, tyres: [None; 4] }
    }

    /// When there is no room, the contact with the widest gap is dropped.
    pub fn add_contact(&mut self, contact: Contact) {
        let unsolved = Constraint { contact, normal_impulse: 0.0, friction_impulse: DVec3::ZERO };
        if self.count < MAX_CONTACTS {
            self.contacts[self.count] = Some(unsolved);
            self.count += 1;
        } else if let Some(widest) =
            self.contacts.iter_mut().flatten().max_by(|a, b| a.contact.gap.total_cmp(&b.contact.gap))
            && widest.contact.gap > contact.gap
        {
            *widest = unsolved;
        }
    }

    /// Changes the body's velocities, and says whether any contact pressed on it.
    pub fn solve(&mut self, body: &mut Body) -> bool {
        for tyre in self.tyres.iter().flatten() {
            body.push(tyre.arm, tyre.along * tyre.impulse.x + tyre.across * tyre.impulse.y);
        }
        let mut pressed = false;
        for pass in 0..CONTACT_PASSES {
            if pass >= TYRE_PASSES && !pressed {
                break;
            }
            self.tyres.iter_mut().flatten().for_each(|tyre| tyre.solve(body));
            for contact in self.contacts[..self.count].iter_mut().flatten() {
                contact.solve(body);
                pressed |= contact.normal_impulse > 0.0;
            }
        }
        pressed
    }

    /// The move that takes the body out of what it overlaps. As a velocity it would add energy.
    pub fn correction(&self) -> DVec3 {
        let escape = |moved: DVec3, Constraint { contact, .. }: &Constraint| {
            moved + contact.normal * (-0.5 * (contact.gap + SLOP) - moved.dot(contact.normal)).max(0.0)
        };
        self.contacts[..self.count].iter().flatten().fold(DVec3::ZERO, escape).clamp_length_max(MAX_CORRECTION)
    }
}

impl Constraint {
    fn solve(&mut self, body: &mut Body) {
        let Contact { arm, normal, gap, friction } = self.contact;
        let closing = -body.velocity_at(arm).dot(normal) - gap.max(0.0) * (1.0 / STEP);
        if closing <= 0.0 && self.normal_impulse == 0.0 {
            return;
        }
        let normal_impulse = (self.normal_impulse + closing / Body::response(arm, normal)).max(0.0);
        body.push(arm, normal * (normal_impulse - self.normal_impulse));
        self.normal_impulse = normal_impulse;

        // The response across the arm is the greatest, so dividing by it never overshoots.
        let sliding = body.velocity_at(arm).reject_from_normalized(normal);
        let response = Body::response(DVec3::X * arm.length(), DVec3::Y);
        let friction_impulse = (self.friction_impulse - sliding / response).clamp_length_max(friction * normal_impulse);
        body.push(arm, friction_impulse - self.friction_impulse);
        self.friction_impulse = friction_impulse;
    }
}

impl TyreFriction {
    fn solve(&mut self, body: &mut Body) {
        let velocity = body.velocity_at(self.arm);
        // One response for both directions, since each is solved without seeing the other.
        let response = Body::response(DVec3::X * self.arm.length(), DVec3::Y);
        let held = self.impulse.x - velocity.dot(self.along) / response;
        let along = held.max(self.drive - self.drag).min(self.drive + self.drag);
        let slip = velocity.dot(self.across) + self.softness * self.impulse.y;
        let across = self.impulse.y - slip / (response + self.softness);
        // Each is limited before the circle is, so that a fast slide leaves the engine a share.
        let wanted = DVec2::new(along, across).clamp(DVec2::splat(-self.limit), DVec2::splat(self.limit));
        let impulse = wanted.clamp_length_max(self.limit);
        let change = impulse - self.impulse;
        body.push(self.arm, self.along * change.x + self.across * change.y);
        self.impulse = impulse;
    }
}
