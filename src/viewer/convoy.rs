//! The user's buggy, the fleet and the traffic, stepped at a fixed rate and shown between steps.

use std::f64::consts::PI;

use super::traffic::Traffic;
use super::viewpoint::is_dry;
use crate::{Autopilot, Buggy, BuggyPose, BuggySettings, Controls, Error, Fleet, PaintedBuggy, Terrain};
use glam::{DVec2, DVec3, Vec3Swizzles};

const OWN_COLOUR: [u8; 3] = [226, 74, 22];
const FLEET_COLOURS: [[u8; 3]; 6] =
    [[30, 110, 210], [240, 200, 40], [40, 160, 110], [225, 225, 220], [150, 70, 190], [30, 175, 200]];
/// Metres between neighbours where the fleet starts.
const FLEET_SPACING: f64 = 9.0;

pub struct Convoy {
    pub buggy: Buggy,
    /// Those that follow the user, and then the traffic.
    pub fleet: Fleet,
    traffic: Traffic,
    /// The user then drives alone, as a replay does.
    pub is_in_rally: bool,
    /// Where the fleet was sent. Until it is, it follows the user.
    pub destination: Option<DVec3>,
    /// The poses one step ago: the user's, then the fleet's.
    before: Vec<BuggyPose>,
    /// Seconds that have passed since the last step.
    ahead: f64,
}

/// A buggy at the best start near a point.
pub fn buggy_near(terrain: &Terrain, at: DVec2, heading: f64) -> Result<Buggy, Error> {
    buggy_standing(terrain, None, at, heading)
}

/// A buggy at that very point if it can stand there, and else as near as it can.
pub fn buggy_at(terrain: &Terrain, at: DVec2, heading: f64) -> Result<Buggy, Error> {
    buggy_standing(terrain, Buggy::find_footing(terrain, at), at, heading)
}

fn buggy_standing(terrain: &Terrain, found: Option<DVec2>, at: DVec2, heading: f64) -> Result<Buggy, Error> {
    let start = found.or_else(|| Buggy::find_start(terrain, at.x, at.y)).unwrap_or(at);
    Buggy::spawn_with(terrain, start.x, start.y, heading, BuggySettings::default())
}

/// One step, and back on its wheels if it cannot go on.
pub fn drive(terrain: &Terrain, buggy: &mut Buggy, controls: Controls) {
    buggy.step(terrain, controls);
    if buggy.is_lost(terrain) || buggy.is_stranded() {
        buggy.recover(terrain);
    }
}

impl Convoy {
    /// The fleet stands in a spiral round the buggy, wherever that is dry and not built on.
    pub fn new(terrain: &Terrain, buggy: Buggy, [fleet_size, traffic]: [u32; 2]) -> Self {
        let centre = buggy.position().xz();
        let golden_angle = PI * (3.0 - 5_f64.sqrt());
        let place = |k: u32| {
            centre + DVec2::from_angle(f64::from(k) * golden_angle) * FLEET_SPACING * (f64::from(k) / PI).sqrt()
        };
        let dry = |at: &DVec2| is_dry(terrain, *at) && terrain.built_solids_around(*at, 2.5).next().is_none();
        // On a small field the spiral runs out of ground, and starts again.
        let places = (4..4 + 8 * fleet_size).map(place).filter(dry).chain([centre]).cycle();
        let spawn =
            |at: DVec2| Buggy::spawn_with(terrain, at.x, at.y, buggy.heading(), *buggy.settings()).unwrap_or(buggy);
        let mut fleet = Fleet::new();
        places.take(fleet_size as usize).for_each(|at| fleet.push(spawn(at), Autopilot::new(centre)));
        let traffic = Traffic::behind(&fleet, traffic);
        Self { buggy, fleet, traffic, is_in_rally: false, destination: None, before: Vec::new(), ahead: 0.0 }
    }

    pub fn buggies(&self) -> impl Iterator<Item = &Buggy> {
        std::iter::once(&self.buggy).chain(self.fleet.buggies())
    }

    /// `step` moves the user's buggy on by one step, among the others.
    pub fn advance(&mut self, terrain: &Terrain, seconds: f64, mut step: impl FnMut(&mut Buggy, &[Buggy])) {
        self.traffic.advance(terrain, &mut self.fleet, &self.buggy, seconds, !self.is_in_rally);
        self.fleet.send_to(self.destination.unwrap_or(self.buggy.position()).xz());
        self.ahead += seconds;
        while self.ahead >= Buggy::STEP {
            self.ahead -= Buggy::STEP;
            if self.ahead < Buggy::STEP {
                self.before = self.buggies().map(Buggy::pose).collect();
            }
            self.fleet
                .step_among(terrain, if self.is_in_rally { &mut [] } else { std::slice::from_mut(&mut self.buggy) });
            step(&mut self.buggy, self.fleet.buggies());
        }
    }

    /// Seconds by which the picture is behind the last step.
    pub fn lag(&self) -> f64 {
        Buggy::STEP - self.ahead
    }

    /// Sets the buggy on its wheels. If it already stands still on them, it may be in a pit. From there,
    /// and from under water, it goes to the nearest good start.
    pub fn rescue(&mut self, terrain: &Terrain) {
        let at = self.buggy.position().xz();
        let buggy = &mut self.buggy;
        let standing = buggy.velocity().length() < 1.0 && (buggy.rotation() * DVec3::Y).y > 0.6;
        let is_submerged = terrain.water_level(at.x, at.y).is_some_and(|level| level > buggy.position().y - 1.0);
        if !((standing || is_submerged)
            && Buggy::find_start(terrain, at.x, at.y).is_some_and(|start| buggy.relocate(terrain, start)))
        {
            buggy.recover(terrain);
        }
    }

    /// Every buggy, the user's first, part of the way through the last step.
    pub fn painted(&self) -> impl Iterator<Item = PaintedBuggy> {
        let numbers = (0..self.fleet.len() - self.traffic.numbers.len()).chain(self.traffic.numbers.iter().copied());
        let colours =
            std::iter::once(OWN_COLOUR).chain(numbers.map(|number| FLEET_COLOURS[number % FLEET_COLOURS.len()]));
        self.buggies().zip(colours).enumerate().map(|(index, (buggy, colour))| {
            let now = buggy.pose();
            // A buggy that was put back has jumped, and must not be seen on the way.
            let before = self.before.get(index).filter(|before| before.position.distance(now.position) < 2.0);
            PaintedBuggy::new(before.map_or(now, |before| before.lerp(&now, self.ahead / Buggy::STEP)), colour)
        })
    }

    pub fn queries(&self) -> u64 {
        self.buggies().map(Buggy::queries).sum()
    }
}

#[cfg(test)]
#[test]
fn a_buggy_that_is_rescued_from_a_lake_is_put_on_the_shore() {
    let terrain = Terrain::new(1);
    let depth =
        |at: &DVec2| terrain.water_level(at.x, at.y).zip(terrain.height(at.x, at.y)).map(|(water, bed)| water - bed);
    let lake = (0..).map(|k| DVec2::X * 100.0 * f64::from(k)).find(|at| depth(at) > Some(27.0)).unwrap();
    let mut convoy = Convoy::new(&terrain, Buggy::spawn(&terrain, lake.x, lake.y).unwrap(), [0; 2]);
    convoy.advance(&terrain, 3.0, |buggy, _| drive(&terrain, buggy, Controls { throttle: 1.0, ..Controls::default() }));
    convoy.rescue(&terrain);
    assert_eq!(depth(&convoy.buggy.position().xz()), None);
}

#[cfg(test)]
#[test]
fn traffic_comes_by_on_the_road_without_touching_and_leaves_for_a_rally() {
    let terrain = Terrain::from_recipe(&crate::Recipe::preset("continent", 1).unwrap()).unwrap();
    let start = terrain.road_starts(0.0, 0.0, 1, 1.0).unwrap()[0];
    let mut convoy = Convoy::new(&terrain, buggy_at(&terrain, start.point.xz(), start.heading).unwrap(), [0, 6]);
    let (mut cruise, mut gaps) = (crate::Cruise::new(), Vec::new());
    convoy.advance(&terrain, 0.0, |_, _| ());
    for _ in 0..1200 {
        convoy.advance(&terrain, 0.1, |buggy, others| {
            drive(&terrain, buggy, cruise.controls_among(&terrain, buggy, others));
            gaps.extend(others.iter().map(|other| other.position().distance(buggy.position())));
        });
    }
    let nearest = gaps.into_iter().fold(f64::MAX, f64::min);
    assert!((2.4..4.0).contains(&nearest) && convoy.buggy.distance() > 1500.0, "{nearest} m");
    convoy.is_in_rally = true;
    convoy.advance(&terrain, 0.1, |_, others| assert!(others.is_empty()));
}
