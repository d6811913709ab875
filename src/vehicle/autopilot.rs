//! A driver that heads for a target and looks a few seconds ahead.

use std::f64::consts::PI;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::bytes::{Codec, Saved};
use super::confinement::Confinement;
use super::detour::Detour;
use super::dodge::dodge;
use super::lookout::{RIDE_HEIGHT, look};
use super::manoeuvre::Manoeuvre;
use super::pursuit::Pursuit;
use super::scout::Scout;
use super::traffic::{SIGHT, Traffic};
use super::{Buggy, Controls, bearing, compass, wrapped};
use crate::error::Error;
use crate::terrain::Terrain;

/// Steps between looks at the ground ahead: a quarter of a second.
const LOOK_STEPS: u32 = 30;
/// The same along a route.
const PURSUIT_STEPS: u32 = 10;
/// Metres per second on good ground.
const CRUISE: f64 = 26.0;
/// Metres from the target at which it stops.
const ARRIVED: f64 = 6.0;
/// It stops this many metres further off, times the square root of the number of buggies that are nearer.
const PARKING: f64 = 4.5;
/// Steps at a standstill before it backs out, the same behind another buggy, and steps of backing out.
const STUCK_STEPS: u32 = 180;
const WAITING_STEPS: u32 = 480;
const BACKING_STEPS: u32 = 220;
/// Metres per second under which it queues behind another buggy, and does not go round at once.
const QUEUING: f64 = 5.0;
/// Looks that bring it no nearer before it tries going round: 15 s.
const PATIENCE: u32 = 60;
/// It is trapped in a pit after this many steps (30 s) within this many metres of one place.
const PIT_STEPS: u32 = 3600;
const PIT_RADIUS: f64 = 15.0;
/// The same for a basin, in which there is room to drive round: 5 minutes.
pub(super) const BASIN_STEPS: u32 = 36_000;
pub(super) const BASIN_RADIUS: f64 = 400.0;

/// Drives a [`Buggy`] towards a target, round solids, steep ground, holes and deep water.
///
/// It sees some tens of metres ahead. If a range or a shore holds it up, it searches for a route round
/// that, a little at each step.
/// Like the buggy it is plain data, and deterministic.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Autopilot {
    target: DVec2,
    /// The chosen heading in radians, and the speed that its ground allows in metres per second.
    course: f64,
    pace: f64,
    /// How far it has turned from its wanted course to miss a solid, in radians.
    swerve: f64,
    /// The speed that other buggies allow, and the metres from the target at which they make it stop.
    pace_in_traffic: f64,
    stops_at: f64,
    steps_to_look: u32,
    stuck_steps: u32,
    backing_steps: u32,
    /// The nearest that it has been to the target in metres, and the looks since then.
    nearest: f64,
    fruitless_looks: u32,
    detours: u32,
    detour_looks: u32,
    detour: Detour,
    scout: Option<Scout>,
    pit: Confinement,
    basin: Confinement,
    pursuit: Pursuit,
    manoeuvre: Option<Manoeuvre>,
}

impl Autopilot {
    /// `target` is (x, z) in metres. With one that is not finite, the buggy stays parked.
    pub fn new(target: DVec2) -> Self {
        Self {
            target,
            course: 0.0,
            pace: 0.0,
            swerve: 0.0,
            pace_in_traffic: f64::INFINITY,
            stops_at: ARRIVED,
            steps_to_look: 0,
            stuck_steps: 0,
            backing_steps: 0,
            nearest: f64::INFINITY,
            fruitless_looks: 0,
            detours: 0,
            detour_looks: 0,
            detour: Detour::NONE,
            scout: None,
            pit: Confinement::default(),
            basin: Confinement::default(),
            pursuit: Pursuit::default(),
            manoeuvre: None,
        }
    }

    /// The (x, z) that it drives to, in metres.
    pub fn target(&self) -> DVec2 {
        self.target
    }

    /// Changes the target. It may be called every step, to follow something.
    pub fn set_target(&mut self, target: DVec2) {
        if target != self.target {
            self.target = target;
            self.nearest = f64::INFINITY;
            self.detours = 0;
            self.detour_looks = 0;
            self.detour = Detour::NONE;
            self.scout = None;
        }
    }

    /// Whether it has just given up: after 30 s within 15 m of one place, or after 5 minutes within 400 m of one
    /// with its target further off than that. The next call of [`controls`](Self::controls) tries afresh, so
    /// [relocate](Buggy::relocate) the buggy first.
    pub fn is_trapped(&self) -> bool {
        self.pit.steps >= PIT_STEPS || self.basin.steps >= BASIN_STEPS
    }

    /// The controls for the buggy's next step. Call it once for each step.
    pub fn controls(&mut self, terrain: &Terrain, buggy: &Buggy) -> Controls {
        self.controls_along(terrain, buggy, &[])
    }

    /// [`controls`](Self::controls) that follow a [route](Terrain::find_route) or a road's points. Its end
    /// becomes the target. With a route to another end, it starts again from the nearest point.
    pub fn controls_along(&mut self, terrain: &Terrain, buggy: &Buggy, route: &[DVec3]) -> Controls {
        self.controls_among(terrain, buggy, route, &[])
    }

    /// [`controls_along`](Self::controls_along) a route, which may be empty, among `others`, which may include this buggy.
    ///
    /// It keeps a second behind one that it follows, lets by one that will cross first, and goes round one that stands.
    /// It stops short of a target that others have reached. It looks at them a few times a second, and sees 150 m.
    pub fn controls_among<'a>(
        &mut self,
        terrain: &Terrain,
        buggy: &Buggy,
        route: &[DVec3],
        others: impl IntoIterator<Item = &'a Buggy> + Clone,
    ) -> Controls {
        if self.steps_to_look == 0 {
            let target = route.last().map_or(self.target, |end| end.xz());
            let remaining = target.distance_squared(buggy.place());
            let is_nearer = |other: &&Buggy| {
                target.distance_squared(other.place()) < remaining && other.place().distance(buggy.place()) < SIGHT
            };
            self.stops_at = ARRIVED + PARKING * (others.clone().into_iter().filter(is_nearer).count() as f64).sqrt();
        }
        self.drive(terrain, buggy, route, &|| Traffic::around(buggy, others.clone()))
    }

    /// All of its state, in under 250 bytes, or under 4,000 with a way round something. A route is not part of that.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.write()
    }

    /// The autopilot that gave these [bytes](Self::to_bytes). Bytes that are damaged, or of something else, are an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Autopilot, Error> {
        Self::new(DVec2::NAN).read(bytes)
    }

    pub(super) fn drive(
        &mut self,
        terrain: &Terrain,
        buggy: &Buggy,
        route: &[DVec3],
        traffic: &dyn Fn() -> Traffic,
    ) -> Controls {
        if let Some(end) = route.last().map(|end| end.xz()).filter(|&end| end != self.target) {
            self.set_target(end);
            self.pursuit = Pursuit::default();
        }
        let remaining = self.target.distance(buggy.place());
        if remaining < self.stops_at || !remaining.is_finite() {
            // In a crowd, it looks again from time to time.
            self.steps_to_look =
                if self.stops_at > ARRIVED { (self.steps_to_look + LOOK_STEPS - 1) % LOOK_STEPS } else { 0 };
            (self.pit, self.basin) = Default::default();
            return Controls::PARKED;
        }
        if self.pit.steps >= PIT_STEPS {
            self.pit = Confinement::default();
        }
        // It may follow something round and round, or a winding route, and be in no trouble.
        if self.basin.steps >= BASIN_STEPS || remaining < BASIN_RADIUS || !route.is_empty() {
            self.basin = Confinement::default();
        }
        self.pit.note(buggy.place(), PIT_RADIUS);
        self.basin.note(buggy.place(), BASIN_RADIUS);

        if let Some(scout) = &mut self.scout
            && scout.step(terrain, self.target)
        {
            self.detour = Detour::new(scout, self.target);
            self.set_out();
        }

        let heading = buggy.heading();
        let speed = buggy.velocity().dot(buggy.rotation() * DVec3::NEG_Z);
        if self.steps_to_look == 0 {
            if let Some((aim, pace)) = self.pursuit.aim(route, buggy.place(), speed) {
                self.course = bearing(aim - buggy.place());
                self.pace = pace.min(CRUISE);
                self.steps_to_look = PURSUIT_STEPS;
            } else {
                self.steps_to_look = LOOK_STEPS;
                let wanted = self.wanted_course(buggy);
                let (course, hazard) =
                    look(terrain, buggy, [heading, wanted], (14.0 + 2.0 * speed.abs()).min(remaining));
                self.course = course;
                // Where care has got it nowhere, a run-up may.
                self.pace = (CRUISE / (1.0 + hazard)).max(if self.detour_looks > 0 { 11.0 } else { 5.0 });
            }
            let mut traffic = traffic();
            traffic.is_patient = speed < QUEUING && self.swerve == 0.0 && self.stuck_steps < STUCK_STEPS;
            let (course, pace) = dodge(
                terrain,
                buggy.position(),
                [heading, self.course, self.swerve],
                speed.max(0.0),
                remaining,
                self.pursuit.ahead(route),
                &traffic,
            );
            self.swerve = course - self.course;
            self.course = course;
            self.pace = self.pace.min(pace);
            self.mind(&traffic, buggy, self.pursuit.ahead(route));
        }
        self.steps_to_look -= 1;

        self.manoeuvre = Manoeuvre::next(self.manoeuvre, terrain, buggy, wrapped(self.course - self.swerve - heading));
        if let Some(controls) = self.manoeuvre.as_mut().and_then(|manoeuvre| manoeuvre.controls(terrain, buggy, speed))
        {
            return controls;
        }
        let turn = wrapped(self.course - heading);
        if self.backing_steps > 0 {
            self.backing_steps -= 1;
            let throttle = if speed > -4.0 { -1.0 } else { 0.0 };
            return Controls { throttle, steer: -turn.signum(), ..Controls::default() };
        }
        self.stuck_steps = if speed < 0.7 { self.stuck_steps + 1 } else { 0 };
        if self.stuck_steps > if self.pace_in_traffic < 1.5 { WAITING_STEPS } else { STUCK_STEPS } {
            self.stuck_steps = 0;
            self.backing_steps = BACKING_STEPS;
        }

        // Slow enough for the turn, and to stop at the target with 4 m/s².
        let for_turn = (CRUISE / (1.0 + 2.5 * turn * turn)).max(5.0);
        // On a steep slope, or in a swerve, it slides wide of where it aims.
        let for_slope = CRUISE * (((buggy.rotation() * DVec3::Y).y - 0.82) / 0.15).clamp(0.4, 1.0);
        let for_turn = for_turn.min(if self.swerve == 0.0 { for_slope } else { 0.7 * for_slope });
        let for_target = (8.0 * (remaining - self.stops_at) + 4.0).sqrt();
        let shortfall = self.pace.min(self.pace_in_traffic).min(for_turn).min(for_target) - speed;
        Controls {
            throttle: (0.6 * shortfall).clamp(0.0, 1.0),
            steer: (if route.is_empty() { 2.5 } else { 5.0 } * turn + 0.35 * buggy.angular_velocity().y)
                .clamp(-1.0, 1.0),
            // Locked wheels would not steer.
            brake: (-0.3 * (shortfall + 1.0)).clamp(0.0, if self.swerve == 0.0 { 1.0 } else { 0.6 }),
            handbrake: 0.0,
        }
    }

    /// Slows for the traffic on its way, which is the rest of its `route` unless it swerves.
    fn mind(&mut self, traffic: &Traffic, buggy: &Buggy, route: &[DVec3]) {
        self.pace_in_traffic = match route {
            [_, ahead @ ..] if self.swerve == 0.0 => traffic.pace(ahead.iter().map(|point| point.xz()), true),
            _ => traffic.pace([buggy.place() + compass(self.course) * SIGHT].into_iter(), false),
        };
        if self.backing_steps > 0 && !traffic.is_clear_behind(buggy.heading()) {
            self.backing_steps = 0;
        }
    }

    /// Straight for the target. While that gets no nearer, along a route, or failing that to alternate sides.
    fn wanted_course(&mut self, buggy: &Buggy) -> f64 {
        if self.detour.advance(buggy.place()) {
            self.nearest = f64::INFINITY;
        }
        let remaining = self.detour.next().unwrap_or(self.target).distance(buggy.place());
        if self.detour_looks > 0 {
            self.detour_looks -= 1;
        } else if remaining < self.nearest - 5.0 {
            self.nearest = remaining;
            self.fruitless_looks = 0;
        } else if self.fruitless_looks < PATIENCE {
            self.fruitless_looks += 1;
        } else if self.detours % 3 == 2 {
            // Two routes of different scales, and then a plain detour, in case neither can be followed.
            self.detour = Detour::NONE;
            self.set_out();
        } else if self.scout.is_none() {
            let from = buggy.position() - DVec3::Y * RIDE_HEIGHT;
            self.scout = Some(Scout::new(from, self.target, self.detours - self.detours / 3));
        }
        // From a right angle to straight back, never twice the same, so that it cannot loop.
        let away = PI * (0.5 + 0.5 * (f64::from(self.detours.saturating_sub(1)) * 0.381_966).fract());
        let side = if self.detours.is_multiple_of(2) { -away } else { away };
        bearing(self.detour.next().unwrap_or(self.target) - buggy.place())
            + if self.detour_looks > 0 { side } else { 0.0 }
    }

    /// Starts on its detour, or on a plain one if it has none.
    fn set_out(&mut self) {
        self.scout = None;
        self.detours = self.detours % 1000 + 1;
        self.detour_looks = if self.detour.next().is_some() { 0 } else { (self.detours % 8 + 1) * 30 };
        self.fruitless_looks = 0;
        self.nearest = f64::INFINITY;
    }
}

impl Saved for Autopilot {
    const NAME: &str = "an autopilot";
    const LETTER: u8 = b'A';

    fn code(&mut self, codec: &mut Codec<'_>) -> Result<(), Error> {
        codec.any(&mut self.target)?;
        [&mut self.course, &mut self.swerve]
            .into_iter()
            .try_for_each(|angle| codec.up_to("the course", angle, 100.0))?;
        for number in [&mut self.pace, &mut self.pace_in_traffic, &mut self.stops_at, &mut self.nearest] {
            codec.within("a speed or a distance", number, 0.0..=f64::INFINITY)?;
        }
        let Self { steps_to_look, stuck_steps, backing_steps, fruitless_looks, detours, detour_looks, .. } = self;
        for count in [steps_to_look, stuck_steps, backing_steps, fruitless_looks, detours, detour_looks] {
            codec.within("a count", count, 0..=1000)?;
        }
        self.detour.code(codec)?;
        let blank = || Scout::new(DVec3::ZERO, DVec2::ZERO, 0);
        codec.option(&mut self.scout, blank)?.map(|scout| scout.code(codec)).transpose()?;
        codec.option(&mut self.manoeuvre, Manoeuvre::default)?.map(|manoeuvre| manoeuvre.code(codec)).transpose()?;
        self.pit.code(codec)?;
        self.basin.code(codec)?;
        self.pursuit.code(codec)
    }
}
