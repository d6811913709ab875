//! What a driver makes of the other buggies: whom to steer round, whom to follow, and whom to let by.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::nearby::{Nearest, Outlined};
use super::{Buggy, compass};

/// Metres that it sees.
pub(super) const SIGHT: f64 = 150.0;
/// Metres from its path within which another buggy's middle is in the way, and the same for one that is yet to cross that.
const LANE: f64 = 2.45;
const CROSSING: f64 = 3.4;
/// Metres between the points at which it tries its path, and that it stops short of one that is taken.
const SPACING: f64 = 1.2;
const SHORT: f64 = 3.5;
/// Metres per second squared of braking that it counts on.
const BRAKING: f64 = 3.5;
/// Seconds that it keeps behind another, that it foresees, and by which it may be wrong about when another passes.
const HEADWAY: f64 = 1.0;
const FORESIGHT: f64 = 4.0;
const DOUBT: f64 = 0.7;
/// Metres per second under which another is to be steered round, and under which it will cross no path.
const STANDING: f64 = 1.5;
const CREEPING: f64 = 0.2;

/// Another buggy, on the map.
#[derive(Clone, Copy)]
struct Other {
    place: DVec2,
    velocity: DVec2,
    /// The unit direction in which it goes, or else faces.
    way: DVec2,
}

impl Other {
    fn of(buggy: &Buggy) -> Self {
        let velocity = buggy.velocity().xz();
        let way = if velocity.length() > STANDING { velocity.normalize() } else { compass(buggy.heading()) };
        Self { place: buggy.place(), velocity, way }
    }
}

impl Outlined for Other {
    const NONE: Self = Self { place: DVec2::ZERO, velocity: DVec2::ZERO, way: DVec2::ZERO };

    fn gap(&self, place: DVec2) -> f64 {
        self.place.distance(place)
    }
}

pub(super) struct Traffic {
    own: Other,
    others: Nearest<Other, 24>,
    /// Whether it gives one that stands ahead of it, facing its way, the time to move off.
    pub is_patient: bool,
}

impl Traffic {
    /// The `buggy` itself may be among the `others`.
    pub fn around<'a>(buggy: &Buggy, others: impl IntoIterator<Item = &'a Buggy>) -> Self {
        let own = Other::of(buggy);
        // One on a bridge overhead is not in the way.
        let is_level = |offset: DVec3| offset.y.abs() < 2.5 + 0.4 * offset.xz().length();
        let is_seen = |offset: DVec3| offset != DVec3::ZERO && offset.length() < SIGHT && is_level(offset);
        let seen = others.into_iter().filter(|other| is_seen(other.position() - buggy.position())).map(Other::of);
        Self { own, others: Nearest::among(seen, own.place + own.velocity * HEADWAY, 0.0), is_patient: false }
    }

    /// The places to steer round: of those that stand, and where it would meet those that come at it.
    /// They are shifted so that, other things equal, it passes the first on their left and keeps right of the second.
    pub fn obstacles(&self, is_on_route: bool) -> impl Iterator<Item = DVec2> {
        let own = self.own;
        let right = own.way.perp() * 0.3;
        self.others.items().iter().filter_map(move |other| {
            let offset = other.place - own.place;
            if other.velocity.length() < STANDING {
                return (!self.is_patient || other.way.dot(own.way) < 0.7).then_some(other.place + right);
            }
            // On a road each has its own lane.
            let is_oncoming = !is_on_route && other.way.dot(own.way) < -0.7 && offset.dot(own.way) > 0.0;
            let seconds = offset.length() / (other.velocity - own.velocity).length().max(STANDING);
            is_oncoming.then(|| other.place + other.velocity * seconds.min(FORESIGHT) - right)
        })
    }

    /// For a buggy that faces along a `heading`.
    pub fn is_clear_behind(&self, heading: f64) -> bool {
        let behind = self.own.place - compass(heading) * (SHORT + 0.5 * self.own.velocity.length());
        self.others.items().iter().all(|other| other.gap(behind) > CROSSING)
    }

    /// The metres per second at which it could still stop, on a path that goes on from it through some `corners`.
    pub fn pace(&self, corners: impl Iterator<Item = DVec2>, is_on_route: bool) -> f64 {
        let speed = self.own.velocity.length().max(2.0 * STANDING);
        let range =
            if self.others.items().is_empty() { 0.0 } else { 2.0 * SHORT + speed * (HEADWAY + speed / BRAKING) };
        let (mut start, mut travelled, mut pace) = (self.own.place, 0.0, f64::INFINITY);
        for corner in corners {
            let (way, length) = (corner - start).normalize_and_length();
            let length = length.min(range.min(SIGHT) - travelled);
            for along in (1..=(length / SPACING).ceil() as u32).map(|step| (f64::from(step) * SPACING).min(length)) {
                let spot = Spot {
                    place: start + way * along,
                    way,
                    metres: travelled + along,
                    seconds: (travelled + along) / speed,
                };
                let paces = self.others.items().iter().filter_map(|other| self.pace_for(other, spot, is_on_route));
                pace = paces.fold(pace, f64::min);
            }
            (start, travelled) = (corner, travelled + length);
            if travelled >= range.min(SIGHT) - SPACING {
                break;
            }
        }
        pace
    }

    /// `None` if it need not stop for the `other` at that spot.
    fn pace_for(&self, other: &Other, spot: Spot, is_on_route: bool) -> Option<f64> {
        let offset = other.place - self.own.place;
        let onwards = other.velocity.dot(spot.way);
        let is_there = other.gap(spot.place) < LANE && (other.place - spot.place).dot(spot.way) > -spot.metres + 0.5;
        let will_cross = || {
            let seconds = ((spot.place - other.place).dot(other.velocity) / other.velocity.length_squared())
                .clamp((spot.seconds - DOUBT).max(0.0), spot.seconds + DOUBT);
            // The one that is further on goes first, or else the one on the right. So two never wait for each other.
            let lead = offset.dot(self.own.way + other.way) + 0.3_f64.copysign(self.own.way.perp_dot(offset));
            let is_in_other_lane = is_on_route && other.way.dot(spot.way) < -0.7;
            let meets = (other.place + other.velocity * seconds).distance(spot.place) < CROSSING;
            meets && lead > 0.0 && !is_in_other_lane
        };
        let is_moving = other.velocity.length() >= CREEPING;
        // It falls in behind one that comes in from beside it. One that comes at it needs half of the room.
        let metres = if is_there { spot.metres } else { offset.dot(self.own.way).clamp(0.0, spot.metres) };
        let room = (metres - SHORT) * if onwards < -STANDING { 0.5 } else { 1.0 };
        // The speed at which it can stop behind where the other would, after a delay (Gipps, 1981).
        let (delay, onwards) = (BRAKING * HEADWAY, onwards.max(0.0));
        (is_there || (is_moving && spot.seconds < FORESIGHT && will_cross()))
            .then(|| ((delay * delay + 2.0 * BRAKING * room + onwards * onwards).max(0.0).sqrt() - delay).max(0.0))
    }
}

/// A point of its path, with the unit direction there, and how far off it is.
#[derive(Clone, Copy)]
struct Spot {
    place: DVec2,
    way: DVec2,
    metres: f64,
    seconds: f64,
}
