//! Turns round between walls, to and fro, without touching one.

use glam::DVec2;

use super::bytes::Codec;
use super::wheel::WHEELBASE;
use super::{Buggy, Controls, compass};
use crate::error::Error;
use crate::solid::Solid;
use crate::terrain::Terrain;

/// Radians off its course at which it begins, and at which it has finished.
const TURNS: [f64; 2] = [1.3, 0.45];
/// Metres within which a wall matters, and that it keeps from one.
const NEAR: f64 = 14.0;
const ROOM: f64 = 0.3;
/// Metres per second, and per second squared.
const PACE: f64 = 1.8;
const BRAKING: f64 = 4.0;
/// The buggy's half width and half length, in metres.
const HALF_SIZE: DVec2 = DVec2::new(1.2, 1.85);

/// Steps at a standstill after which something else must be in the way, and steps after which it gives up: 40 s.
const STILL_STEPS: u32 = 150;
const MAX_STEPS: u32 = 4800;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Manoeuvre {
    /// 1 to turn right, and -1 to turn left.
    side: f64,
    /// 1 forwards, and -1 backwards.
    gear: f64,
    steps: u32,
    still_steps: u32,
}

fn walls_near<'a>(terrain: &'a Terrain, buggy: &Buggy, reach: f64) -> impl Iterator<Item = Solid> + use<'a> {
    let height = buggy.position().y;
    let solids = terrain.built_solids_around(buggy.place(), reach).map(|(solid, ..)| solid);
    solids
        .filter(move |solid| !solid.is_deck && solid.bounds()[0].y < height + 1.0 && solid.bounds()[1].y > height - 0.2)
}

impl Manoeuvre {
    pub fn code(&mut self, codec: &mut Codec<'_>) -> Result<(), Error> {
        codec.up_to("a manoeuvre's side", &mut self.side, 1.0)?;
        codec.up_to("a manoeuvre's gear", &mut self.gear, 1.0)?;
        codec.any(&mut self.steps)?;
        codec.within("a manoeuvre's standstill", &mut self.still_steps, 0..=STILL_STEPS)
    }

    /// The one to make now, for a buggy whose course is `turn` radians to its right.
    pub fn next(last: Option<Self>, terrain: &Terrain, buggy: &Buggy, turn: f64) -> Option<Self> {
        let is_due = turn.abs() > TURNS[usize::from(last.is_some())];
        let begun = || {
            walls_near(terrain, buggy, NEAR + 0.1 * buggy.velocity().length_squared()).next().map(|_| Self {
                side: turn.signum(),
                gear: 1.0,
                steps: 0,
                still_steps: 0,
            })
        };
        is_due.then(|| last.or_else(begun))?
    }

    /// `speed` is forwards. `None` once it has given up.
    pub fn controls(&mut self, terrain: &Terrain, buggy: &Buggy, speed: f64) -> Option<Controls> {
        self.steps = self.steps.saturating_add(1);
        self.still_steps = if speed.abs() < 0.1 { (self.still_steps + 1) % STILL_STEPS } else { 1 };
        self.gear *= if self.still_steps == 0 { -1.0 } else { 1.0 };
        (self.steps < MAX_STEPS).then(|| self.steer(terrain, buggy, speed))
    }

    fn steer(&mut self, terrain: &Terrain, buggy: &Buggy, speed: f64) -> Controls {
        let onwards = speed * self.gear;
        let stop = Controls { brake: 1.0, ..Controls::default() };
        if onwards > 1.5 * PACE {
            return stop;
        }
        let steer = self.side * self.gear;
        if onwards < -0.1 {
            return Controls { steer, ..stop };
        }
        if self.is_blocked(terrain, buggy, 0.25 + onwards * onwards / (2.0 * BRAKING)) {
            self.gear *= if onwards < 0.1 { -1.0 } else { 1.0 };
            return Controls { steer, ..stop };
        }
        Controls { throttle: self.gear * (0.5 * (PACE - onwards)).clamp(0.0, 0.6), steer, ..Controls::default() }
    }

    /// Whether so many more metres at full lock would bring it too near a wall, and nearer than it is.
    fn is_blocked(self, terrain: &Terrain, buggy: &Buggy, metres: f64) -> bool {
        let turned = self.side * metres * libm::tan(buggy.settings().steering_lock) / WHEELBASE;
        // It turns about its rear axle.
        let axle = buggy.place() - compass(buggy.heading()) * WHEELBASE / 2.0;
        let moved = axle + compass(buggy.heading() + turned / 2.0) * self.gear * metres;
        let room = |wall: &Solid, axle: DVec2, way: DVec2| {
            let outline = (-2..=2).flat_map(|along| {
                [-1.0, 0.0, 1.0].map(|across| DVec2::new(across, f64::from(along) / 2.0) * HALF_SIZE)
            });
            let points = outline.map(|offset| axle + way * (WHEELBASE / 2.0 + offset.y) + way.perp() * offset.x);
            points.map(|place| wall.distance_on_map(place)).fold(f64::MAX, f64::min)
        };
        walls_near(terrain, buggy, HALF_SIZE.length() + 2.0 * metres + ROOM).any(|wall| {
            let after = room(&wall, moved, compass(buggy.heading() + turned));
            after < ROOM && after <= room(&wall, axle, compass(buggy.heading()))
        })
    }
}
