//! A few buggies that cruise on the roads round the user. They come and go out of sight.

use glam::Vec3Swizzles;

use crate::random::Random;
use crate::vehicle::{RoadWalk, bearing, compass};
use crate::{Buggy, BuggySettings, Cruise, Fleet, Terrain};

/// Seconds between tries to add one.
const INTERVAL: [f64; 2] = [3.0, 14.0];
/// Metres from the user: of a road that is to have traffic, of where one may appear, and of where it goes.
const BY_ROAD: f64 = 400.0;
const NEAREST: f64 = 450.0;
const FURTHEST: f64 = 1200.0;
/// Steps along the road to where one appears, of about 9 m each.
const STEPS_AWAY: usize = 80;
/// The share that appear ahead of the user. Each drives towards them.
const AHEAD: f64 = 0.75;
const TOP_SPEEDS: [f64; 2] = [17.0, 26.0];
/// Metres that one needs from any other.
const ROOM: f64 = 40.0;

/// They are the last of a fleet.
pub struct Traffic {
    /// The index in the fleet of the first.
    first: usize,
    most: usize,
    /// Each one's, to choose its colour by.
    pub numbers: Vec<usize>,
    /// Seconds until the next try.
    wait: f64,
    random: Random,
}

impl Traffic {
    pub fn behind(fleet: &Fleet, most: u32) -> Self {
        Self { first: fleet.len(), most: most as usize, numbers: Vec::new(), wait: 0.0, random: Random::new(1) }
    }

    /// `is_allowed` is false while the roads are closed.
    pub fn advance(&mut self, terrain: &Terrain, fleet: &mut Fleet, user: &Buggy, seconds: f64, is_allowed: bool) {
        let is_gone = |buggy: &Buggy| !is_allowed || buggy.position().distance(user.position()) > FURTHEST;
        while let Some(index) = fleet.buggies()[self.first..].iter().position(is_gone) {
            fleet.remove(self.first + index);
            self.numbers.remove(index);
        }
        self.wait -= seconds;
        if self.wait > 0.0 || self.numbers.len() >= self.most || !is_allowed {
            return;
        }
        self.wait = self.random.between(INTERVAL[0], INTERVAL[1]) * (6.0 / self.most as f64).min(1.0);
        let has_room =
            |new: &Buggy| fleet.buggies().iter().all(|other| other.position().distance(new.position()) > ROOM);
        if let Some(buggy) = self.newcomer(terrain, user).filter(has_room) {
            fleet.push_cruising(buggy, Cruise::new());
            self.numbers.push(self.random.between(0.0, 60.0) as usize);
        }
    }

    fn newcomer(&mut self, terrain: &Terrain, user: &Buggy) -> Option<Buggy> {
        let place = user.position().xz();
        let way = compass(user.heading()) * (AHEAD - self.random.between(0.0, 1.0)).signum();
        let start = RoadWalk::join(terrain, place, way, BY_ROAD)?;
        let mut walk = std::iter::successors(Some(start), |walk| walk.next(terrain)).nth(STEPS_AWAY)?;
        walk.direction = -walk.direction;
        let lane = Some(walk.lane(terrain).xz()).filter(|lane| lane.distance(place) > NEAREST)?;
        let settings =
            BuggySettings { top_speed: self.random.between(TOP_SPEEDS[0], TOP_SPEEDS[1]), ..Default::default() };
        Buggy::spawn_with(terrain, lane.x, lane.y, bearing(walk.direction), settings).ok()
    }
}
