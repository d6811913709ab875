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
const SLOP: f64 = 0.003;
const MAX_CORRECTION: f64 = 0.1;

/// A point of the buggy that touches something fixed, or may within this step.
#[derive(Clone, Copy, Default)]
pub(super) struct Touch {
    pub arm: DVec3,
    /// The unit direction in which the buggy is pushed.
    pub normal: DVec3,
    /// Metres left before it touches. Negative is overlap.
    pub gap: f64,
    pub friction: f64,
}

#[derive(Clone, Copy)]
struct Contact {
    touch: Touch,
    pressed: f64,
    rubbed: DVec3,
}

/// A tyre's friction. Impulses and speeds are (along, across) the tyre, in metres per second.
#[derive(Clone, Copy)]
pub(super) struct Grip {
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
    contacts: [Option<Contact>; MAX_CONTACTS],
    count: usize,
    pub grips: [Option<Grip>; 4],
}

impl Solver {
    pub fn new() -> Self {
        Self { contacts: [None; MAX_CONTACTS], count: 0, grips: [None; 4] }
    }

    /// When there is no room, the contact with the widest gap is dropped.
    pub fn add_contact(&mut self, touch: Touch) {
        let contact = Contact { touch, pressed: 0.0, rubbed: DVec3::ZERO };
        if self.count < MAX_CONTACTS {
            self.contacts[self.count] = Some(contact);
            self.count += 1;
        } else if let Some(widest) =
            self.contacts.iter_mut().flatten().max_by(|a, b| a.touch.gap.total_cmp(&b.touch.gap))
            && widest.touch.gap > touch.gap
        {
            *widest = contact;
        }
    }

    /// Changes the body's velocities, and says whether any contact pressed on it.
    pub fn solve(&mut self, body: &mut Body) -> bool {
        for grip in self.grips.iter().flatten() {
            body.push(grip.arm, grip.along * grip.impulse.x + grip.across * grip.impulse.y);
        }
        let mut pressed = false;
        for pass in 0..CONTACT_PASSES {
            if pass >= TYRE_PASSES && !pressed {
                break;
            }
            self.grips.iter_mut().flatten().for_each(|grip| grip.solve(body));
            for contact in self.contacts[..self.count].iter_mut().flatten() {
                contact.solve(body);
                pressed |= contact.pressed > 0.0;
            }
        }
        pressed
    }

    /// The move that takes the body out of what it overlaps. As a velocity it would add energy.
    pub fn correction(&self) -> DVec3 {
        let escape = |moved: DVec3, Contact { touch, .. }: &Contact| {
            moved + touch.normal * (-0.5 * (touch.gap + SLOP) - moved.dot(touch.normal)).max(0.0)
        };
        self.contacts[..self.count].iter().flatten().fold(DVec3::ZERO, escape).clamp_length_max(MAX_CORRECTION)
    }
}

impl Contact {
    fn solve(&mut self, body: &mut Body) {
        let Touch { arm, normal, gap, friction } = self.touch;
        let closing = -body.velocity_at(arm).dot(normal) - gap.max(0.0) * (1.0 / STEP);
        if closing <= 0.0 && self.pressed == 0.0 {
            return;
        }
        let pressed = (self.pressed + closing / Body::response(arm, normal)).max(0.0);
        body.push(arm, normal * (pressed - self.pressed));
        self.pressed = pressed;

        // The response across the arm is the greatest, so dividing by it never overshoots.
        let sliding = body.velocity_at(arm).reject_from_normalized(normal);
        let response = Body::response(DVec3::X * arm.length(), DVec3::Y);
        let rubbed = (self.rubbed - sliding / response).clamp_length_max(friction * pressed);
        body.push(arm, rubbed - self.rubbed);
        self.rubbed = rubbed;
    }
}

impl Grip {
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
