//! The one kind of solid, for trunks, boulders, walls and decks.
//!
//! A solid is all that lies within a radius of a box. A ball's box is a point, a capsule's a line, and a block has no radius.
//! A rock is a polyhedron inside its box.

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};

use crate::recipe::Surface;
use crate::rock::Rock;

/// Metres within which a point counts as on a box, whatever its rounding.
const ON_SURFACE: f64 = 1e-9;

/// A ball, a capsule, a turned box or a rock that stops things: a part of a [`Prop`](crate::Prop) or a [`Structure`](crate::Structure).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Solid {
    pub(crate) origin: DVec3,
    pub(crate) rotation: DQuat,
    /// The least and the greatest corner of the box, in its own frame.
    pub(crate) core: [DVec3; 2],
    pub(crate) radius: f64,
    pub(crate) surface: Surface,
    /// Whether it is there to be driven on.
    pub(crate) is_deck: bool,
    pub(crate) is_rock: bool,
}

/// The form of a [`Solid`] about its centre, before it is turned. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum SolidShape {
    /// A boulder.
    Ball { radius: f64 },
    /// All within `radius` of a line of this `length` along y.
    Capsule { radius: f64, length: f64 },
    /// Its whole sides along x, y and z.
    Box { size: DVec3 },
    /// The convex hull of [`ROCK`](Self::ROCK), stretched by `scale`.
    Rock { scale: DVec3 },
}

impl SolidShape {
    /// The corners of every rock, within the unit ball.
    pub const ROCK: [DVec3; 20] = crate::rock::CORNERS;
}

/// The place on a solid's surface that is nearest to a point.
#[derive(Clone, Copy)]
pub(crate) struct Touch {
    pub point: DVec3,
    /// Out of the solid.
    pub normal: DVec3,
    /// It is negative inside.
    pub distance: f64,
}

impl Solid {
    /// All within `radius` of the vertical between two heights above a `foot`.
    pub(crate) const fn upright(foot: DVec3, [bottom, top]: [f64; 2], radius: f64) -> Self {
        let core = [DVec3::new(0.0, bottom, 0.0), DVec3::new(0.0, top, 0.0)];
        Self { radius, ..Self::block(foot, DQuat::IDENTITY, core) }
    }

    pub(crate) const fn block(origin: DVec3, rotation: DQuat, core: [DVec3; 2]) -> Self {
        Self { origin, rotation, core, radius: 0.0, surface: Surface::Rock, is_deck: false, is_rock: false }
    }

    pub(crate) fn rock(centre: DVec3, rotation: DQuat, scale: DVec3) -> Self {
        Self { is_rock: true, ..Self::block(centre, rotation, [-scale, scale]) }
    }

    /// Its middle.
    pub fn centre(&self) -> DVec3 {
        self.origin + self.rotation * self.core[0].midpoint(self.core[1])
    }

    /// From its own axes to the world's.
    pub fn rotation(&self) -> DQuat {
        self.rotation
    }

    /// Its form and size.
    pub fn shape(&self) -> SolidShape {
        let (size, radius) = (self.core[1] - self.core[0], self.radius);
        match (radius > 0.0, size.y > 0.0) {
            _ if self.is_rock => SolidShape::Rock { scale: self.core[1] },
            (false, _) => SolidShape::Box { size },
            (true, true) => SolidShape::Capsule { radius, length: size.y },
            (true, false) => SolidShape::Ball { radius },
        }
    }

    /// What a tyre or a foot finds on it.
    pub fn surface(&self) -> Surface {
        self.surface
    }

    /// The least and the greatest corner of a box round it, along the world's axes.
    pub fn bounds(&self) -> [DVec3; 2] {
        let half = (self.core[1] - self.core[0]) / 2.0;
        let along = |axis: DVec3| (self.rotation * (axis * half)).abs();
        let reach = along(DVec3::X) + along(DVec3::Y) + along(DVec3::Z) + self.radius;
        [self.centre() - reach, self.centre() + reach]
    }

    /// Metres from a point to it. It is negative inside.
    pub fn distance(&self, point: DVec3) -> f64 {
        self.touch(point).distance
    }

    /// The same solid where `origin` is at zero. Far from the world's origin, that keeps later sums exact.
    pub(crate) fn counted_from(self, origin: DVec3) -> Self {
        Self { origin: self.origin - origin, ..self }
    }

    /// Turned about zero, and then moved to `position`.
    pub(crate) fn placed(self, position: DVec3, rotation: DQuat) -> Self {
        Self { origin: position + rotation * self.origin, rotation: rotation * self.rotation, ..self }
    }

    /// A rock counts, and its box then stands in for it on a map.
    pub(crate) fn is_box(&self) -> bool {
        self.radius == 0.0
    }

    /// Metres from a place to it on a map, or less where it is tilted.
    pub(crate) fn distance_on_map(&self, place: DVec2) -> f64 {
        let half = (self.core[1] - self.core[0]) / 2.0;
        let sides = DVec3::AXES.map(|axis| (self.rotation * (axis * half)).xz());
        let offset = place - self.centre().xz();
        let east = (self.rotation * DVec3::X).xz().normalize_or(DVec2::X);
        let outside =
            |way: DVec2| (offset.dot(way).abs() - sides.iter().map(|side| side.dot(way).abs()).sum::<f64>()).max(0.0);
        DVec2::new(outside(east), outside(east.perp())).length() - self.radius
    }

    pub(crate) fn touch(&self, point: DVec3) -> Touch {
        let [min, max] = self.core;
        let local = self.rotation.inverse() * (point - self.origin);
        let (mut normal, mut distance) = (local - local.clamp(min, max)).normalize_and_length();
        if self.is_rock {
            (normal, distance) = Rock(max).way_out(local, ON_SURFACE);
        } else if distance <= ON_SURFACE {
            // The way out is by the nearest face.
            let outside = (min - local).max(local - max);
            let axis = outside.max_position();
            normal = DVec3::AXES[axis] * 1_f64.copysign((local - min.midpoint(max))[axis]);
            distance = outside[axis];
        }
        let (normal, distance) = (self.rotation * normal, distance - self.radius);
        Touch { point: point - normal * distance, normal, distance }
    }

    /// The metres that a ball goes from `start` in a unit `direction` before it touches. It is 0 if it does already.
    ///
    /// The planes of the box's faces cut the path into up to seven parts. In each, the same faces are nearest, so the
    /// square of the distance to the box is one parabola.
    pub(crate) fn sweep(&self, start: DVec3, direction: DVec3, radius: f64) -> Option<f64> {
        let [min, max] = self.core;
        let to_local = self.rotation.inverse();
        let (start, direction) = (to_local * (start - self.origin), to_local * direction);
        if self.is_rock {
            return Rock(max).sweep(start, direction, radius);
        }
        let reach = radius + self.radius;
        if start.distance(start.clamp(min, max)) <= reach * (1.0 + 1e-9) {
            return Some(0.0);
        }
        let cuts = [(min - start) / direction, (max - start) / direction].map(|cuts| cuts.to_array());
        let mut from = 0.0;
        loop {
            let to = cuts.as_flattened().iter().filter(|&&cut| cut > from).fold(f64::INFINITY, |to, &cut| to.min(cut));
            let within = start + direction * if to.is_finite() { from.midpoint(to) } else { 2.0 * from + 1.0 };
            let is_outside = within.cmplt(min) | within.cmpgt(max);
            let offset = DVec3::select(is_outside, start - within.clamp(min, max), DVec3::ZERO);
            let closing = DVec3::select(is_outside, direction, DVec3::ZERO);
            let rate = closing.length_squared();
            // From the nearest approach, which stays exact far from the start.
            let nearest = if rate > 0.0 { -offset.dot(closing) / rate } else { from };
            let spare = reach * reach - (offset + closing * nearest).length_squared();
            if spare >= 0.0 {
                let half_chord = if rate > 0.0 { (spare / rate).sqrt() } else { 0.0 };
                if nearest + half_chord >= from && nearest - half_chord <= to {
                    return Some((nearest - half_chord).max(from));
                }
            }
            from = Some(to).filter(|to| to.is_finite())?;
        }
    }
}

/// A turn about the vertical that takes +x to a unit (x, z). It needs no sine, so it has the same bits everywhere.
pub(crate) fn turned_to(east: DVec2) -> DQuat {
    let half = if east.x >= 0.0 { [1.0 + east.x, -east.y] } else { [-east.y, 1.0 - east.x] };
    DQuat::from_xyzw(0.0, half[1], 0.0, half[0]).normalize()
}

/// A turn about z that lifts +x to this rise over run.
pub(crate) fn tilted_by(grade: f64) -> DQuat {
    DQuat::from_xyzw(0.0, 0.0, grade, 1.0 + (1.0 + grade * grade).sqrt()).normalize()
}
