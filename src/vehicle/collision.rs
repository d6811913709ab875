//! How buggies hit each other.
//!
//! Each is its rounded outline. A pair has one contact, on the axis that keeps them apart for longest (Gottschalk, Lin and
//! Manocha, 1996, lists the fifteen axes of two boxes). A contact acts before it touches, so no speed carries one through the other.
//! Every impulse only slows a closing or a sliding, so none adds energy.

use glam::{DMat3, DVec3};

use super::body::Body;
use super::neighbours::Neighbours;
use super::obstacles::{FRICTION, OUTLINE};
use super::solver::{MAX_CORRECTION, SLOP};
use super::{Buggy, STEP};

/// Metres between centres of mass within which two outlines can touch, and can do so after a step at the greatest speed.
const TOUCHING: f64 = 4.3;
const REACH: f64 = 8.0;
/// A blow passes along a row of about this many buggies in one step.
const PASSES: usize = 8;

struct Contact {
    pair: [usize; 2],
    /// From each centre of mass to one point.
    arms: [DVec3; 2],
    /// The unit direction in which the first is pushed.
    normal: DVec3,
    /// Metres left before they touch. Negative is overlap.
    gap: f64,
}

impl Buggy {
    /// Makes buggies hit each other. Call it once before each round of [`step`](Self::step)s; a [`Fleet`](crate::Fleet) does.
    ///
    /// It keeps momentum and adds no energy, and they do not bounce. The same buggies in the same order give the same bits.
    ///
    /// ```
    /// use everground::{Buggy, Controls, Recipe, Terrain, glam::DVec3};
    ///
    /// let plain = Terrain::from_recipe(&Recipe::default())?;
    /// let mut buggies = [Buggy::spawn(&plain, 0.0, 0.0)?, Buggy::spawn(&plain, 0.0, -20.0)?];
    /// buggies[0].set_velocity(DVec3::NEG_Z * 40.0);
    /// for _ in 0..120 {
    ///     Buggy::collide(&mut buggies);
    ///     buggies.iter_mut().for_each(|buggy| buggy.step(&plain, Controls::default()));
    /// }
    /// assert!(buggies[1].position().z < buggies[0].position().z);
    /// # Ok::<(), everground::Error>(())
    /// ```
    pub fn collide<'a>(buggies: impl IntoIterator<Item = &'a mut Buggy>) {
        collide(&mut Vec::from_iter(buggies));
    }
}

fn collide(buggies: &mut [&mut Buggy]) {
    let neighbours = Neighbours::new(buggies.iter().map(|buggy| buggy.place()), REACH);
    let mut contacts = Vec::new();
    for (first, buggy) in buggies.iter().enumerate() {
        let others = neighbours.around(buggy.place()).filter(|&second| second > first);
        contacts
            .extend(others.filter_map(|second| Contact::between([first, second], &buggy.body, &buggies[second].body)));
    }
    for contact in std::iter::repeat_n(&contacts, PASSES).flatten() {
        contact.solve(buggies);
    }
    for contact in &contacts {
        contact.separate(buggies);
    }
}

impl Contact {
    fn between(pair: [usize; 2], first: &Body, second: &Body) -> Option<Self> {
        let offset = first.position - second.position;
        let motion = (first.velocity - second.velocity) * STEP;
        if offset.length() > TOUCHING + motion.length() {
            return None;
        }
        let axes = [first.axes(), second.axes()];
        let (normal, gap) = parting_axis(axes, offset, motion);
        // From between the centres of mass, so that a square blow turns neither.
        let nearest = |own: DMat3, point: DVec3| own * OUTLINE.nearest(own.transpose() * point);
        let mut points = [offset / 2.0; 2];
        for _ in 0..3 {
            points[0] = nearest(axes[0], points[1] - offset) + offset;
            points[1] = nearest(axes[1], points[0]);
        }
        let point = points[0].midpoint(points[1]);
        Some(Self { pair, arms: [point - offset, point], normal, gap })
    }

    /// The pair's bodies, each with the inverse of its mass.
    fn bodies<'a>(&self, buggies: &'a mut [&mut Buggy]) -> [(&'a mut Body, f64); 2] {
        let pair = buggies.get_disjoint_mut(self.pair).expect("a pair is two buggies");
        pair.map(|buggy| (&mut buggy.body, 1.0 / buggy.settings.mass))
    }

    fn solve(&self, buggies: &mut [&mut Buggy]) {
        let [(first, first_lightness), (second, second_lightness)] = self.bodies(buggies);
        let [first_arm, second_arm] = self.arms;
        let relative = first.velocity_at(first_arm) - second.velocity_at(second_arm);
        let closing = -relative.dot(self.normal) - self.gap.max(0.0) / STEP;
        if closing <= 0.0 {
            return;
        }
        // Changes the speed between them along a direction, with an impulse of no more than `most`.
        let mut push = |direction: DVec3, speed: f64, most: f64| {
            let response = Body::response(first_arm, direction) * first_lightness
                + Body::response(second_arm, direction) * second_lightness;
            let impulse = (speed / response).min(most);
            first.push(first_arm, direction * impulse * first_lightness);
            second.push(second_arm, -direction * impulse * second_lightness);
            (impulse, first.velocity_at(first_arm) - second.velocity_at(second_arm))
        };
        let (blow, relative) = push(self.normal, closing, f64::INFINITY);
        let (direction, sliding) = (-relative.reject_from_normalized(self.normal)).normalize_and_length();
        push(direction, sliding, FRICTION * blow);
    }

    /// Removes overlap by moving them, since a velocity would add energy.
    fn separate(&self, buggies: &mut [&mut Buggy]) {
        let [(first, first_lightness), (second, second_lightness)] = self.bodies(buggies);
        let apart =
            self.normal * (-0.5 * (self.gap + SLOP)).clamp(0.0, MAX_CORRECTION) / (first_lightness + second_lightness);
        for (body, lightness) in [(first, first_lightness), (second, -second_lightness)] {
            body.position += apart * lightness;
            body.limit_speeds();
        }
    }
}

/// The unit direction from the second outline to the first, and the gap along that.
/// The first lies at `offset` from the second, and one step adds `motion` to that.
fn parting_axis(axes: [DMat3; 2], offset: DVec3, motion: DVec3) -> (DVec3, f64) {
    let (middle, half_size) = (OUTLINE.min.midpoint(OUTLINE.max), (OUTLINE.max - OUTLINE.min) / 2.0);
    let between = offset + axes[0] * middle - axes[1] * middle;
    let [first, second] = axes.map(|axes| [axes.x_axis, axes.y_axis, axes.z_axis]);
    let edges = first.into_iter().flat_map(|own| second.map(|other| own.cross(other)));
    let edges = edges.filter(|across| across.length_squared() > 0.01).map(DVec3::normalize);
    let gaps = first.into_iter().chain(second).chain(edges).map(|axis| {
        let normal = if axis.dot(between) < 0.0 { -axis } else { axis };
        let [own, other] = axes.map(|axes| (axes.transpose() * normal).abs().dot(half_size) + OUTLINE.rounding);
        (normal, normal.dot(between) - own - other)
    });
    // The steps until the gap closes. Of overlaps the least wins, and sideways is better than onto the roof.
    let merit = |&(normal, gap): &(DVec3, f64)| match gap > 0.0 {
        true => gap / (-motion.dot(normal)).max(1e-3),
        false => gap * (1.0 + 2.0 * normal.y * normal.y),
    };
    gaps.max_by(|a, b| merit(a).total_cmp(&merit(b))).expect("there are axes")
}
