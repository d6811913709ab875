//! A planned way round what has held the autopilot up, kept as plain data.

use glam::{DVec2, Vec2};

use super::bytes::{Codec, FARTHEST};
use super::scout::Scout;
use crate::error::Error;

const WAYPOINTS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Detour {
    origin: DVec2,
    /// From the origin. Those before `count` are still to come, the next of them last.
    waypoints: [Vec2; WAYPOINTS],
    count: u8,
    /// Metres within which one is reached. A coarse route can put it on ground that is out of reach.
    tolerance: f64,
}

impl Detour {
    pub const NONE: Self = Self { origin: DVec2::ZERO, waypoints: [Vec2::ZERO; _], count: 0, tolerance: 0.0 };

    /// What a scout that has finished has found.
    pub fn new(scout: &Scout, target: DVec2) -> Self {
        let way = scout.way_back(target);
        let mut detour =
            Self { origin: way.clone().next().unwrap_or_default(), tolerance: 1.5 * scout.spacing, ..Self::NONE };
        for point in way.clone().step_by(way.count().div_ceil(WAYPOINTS).max(1)) {
            detour.waypoints[usize::from(detour.count)] = (point - detour.origin).as_vec2();
            detour.count += 1;
        }
        detour
    }

    pub fn code(&mut self, codec: &mut Codec<'_>) -> Result<(), Error> {
        codec.up_to("a detour's end", &mut self.origin, 2.0 * FARTHEST)?;
        codec.any(&mut self.tolerance)?;
        codec.within("the number of waypoints", &mut self.count, 0..=WAYPOINTS as u8)?;
        let mut parts = self.waypoints[..self.count.into()].iter_mut().flat_map(|point| point.as_mut());
        parts.try_for_each(|part| codec.within("a waypoint", part, -1e6..=1e6))
    }

    pub fn next(&self) -> Option<DVec2> {
        Some(self.origin + self.waypoints[..self.count.into()].last()?.as_dvec2())
    }

    /// Moves on if a buggy at `place` has reached the next waypoint, and says whether it has.
    pub fn advance(&mut self, place: DVec2) -> bool {
        let has_reached = self.next().is_some_and(|next| next.distance(place) < self.tolerance);
        if has_reached {
            self.count -= 1;
            // As it is after its bytes have been read.
            self.waypoints[usize::from(self.count)] = Vec2::ZERO;
        }
        has_reached
    }
}
