//! A driver that heads for a target and looks a few seconds ahead.

use std::f64::consts::PI;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::confinement::Confinement;
use super::detour::Detour;
use super::dodge::dodge;
use super::manoeuvre::Manoeuvre;
use super::pursuit::Pursuit;
use super::scout::Scout;
use super::{Buggy, Controls, bearing, compass, wrapped};
use crate::terrain::Terrain;

/// Steps between looks at the ground ahead: a quarter of a second.
const LOOK_STEPS: u32 = 30;
/// The same along a route.
const PURSUIT_STEPS: u32 = 10;
/// The courses that it weighs, in radians from its heading. The first is replaced by the direct one.
const TURNS: [f64; 10] = [0.0, 0.0, -0.3, 0.3, -0.7, 0.7, -1.3, 1.3, -2.2, 2.2];
/// Where it samples each course, as shares of the distance that it looks.
const SAMPLES: [f64; 4] = [0.15, 0.35, 0.62, 1.0];
/// Metres per second on good ground.
const CRUISE: f64 = 26.0;
/// Metres from the ground to the centre of mass.
const RIDE_HEIGHT: f64 = 0.57;
/// Metres from the target at which it stops.
const ARRIVED: f64 = 6.0;
/// Steps at a standstill before it backs out, and steps of backing out.
const STUCK_STEPS: u32 = 180;
const BACKING_STEPS: u32 = 220;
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
        self.drive(terrain, buggy, &[])
    }

    /// [`controls`](Self::controls) that follow a [route](Terrain::find_route) or a road's points. Its end
    /// becomes the target. With a route to another end, it starts again from the nearest point.
    pub fn controls_along(&mut self, terrain: &Terrain, buggy: &Buggy, route: &[DVec3]) -> Controls {
        if let Some(end) = route.last().map(|end| end.xz()).filter(|&end| end != self.target) {
            self.set_target(end);
            self.pursuit = Pursuit::default();
        }
        self.drive(terrain, buggy, route)
    }

    fn drive(&mut self, terrain: &Terrain, buggy: &Buggy, route: &[DVec3]) -> Controls {
        let remaining = self.target.distance(buggy.place());
        if remaining < ARRIVED || !remaining.is_finite() {
            self.steps_to_look = 0;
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
                self.look(terrain, buggy, [heading, wanted], (14.0 + 2.0 * speed.abs()).min(remaining));
            }
            let (course, pace) = dodge(
                terrain,
                buggy.position(),
                [heading, self.course, self.swerve],
                speed.max(0.0),
                remaining,
                self.pursuit.ahead(route),
            );
            self.swerve = course - self.course;
            self.course = course;
            self.pace = self.pace.min(pace);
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
        if self.stuck_steps > STUCK_STEPS {
            self.stuck_steps = 0;
            self.backing_steps = BACKING_STEPS;
        }

        // Slow enough for the turn, and to stop at the target with 4 m/s².
        let for_turn = (CRUISE / (1.0 + 2.5 * turn * turn)).max(5.0);
        // On a steep slope, or in a swerve, it slides wide of where it aims.
        let for_slope = CRUISE * (((buggy.rotation() * DVec3::Y).y - 0.82) / 0.15).clamp(0.4, 1.0);
        let for_turn = for_turn.min(if self.swerve == 0.0 { for_slope } else { 0.7 * for_slope });
        let shortfall = self.pace.min(for_turn).min((8.0 * (remaining - ARRIVED) + 4.0).sqrt()) - speed;
        Controls {
            throttle: (0.6 * shortfall).clamp(0.0, 1.0),
            steer: (if route.is_empty() { 2.5 } else { 5.0 } * turn + 0.35 * buggy.angular_velocity().y)
                .clamp(-1.0, 1.0),
            // Locked wheels would not steer.
            brake: (-0.3 * (shortfall + 1.0)).clamp(0.0, if self.swerve == 0.0 { 1.0 } else { 0.6 }),
            handbrake: 0.0,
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

    /// Chooses the course and the pace from the ground within `range` metres.
    fn look(&mut self, terrain: &Terrain, buggy: &Buggy, [heading, wanted]: [f64; 2], range: f64) {
        let mut courses = TURNS.map(|turn| heading + turn);
        courses[0] = wanted;
        let points = courses.map(compass).map(|way| SAMPLES.map(|share| buggy.place() + way * (share * range)));
        let mut heights = [[0.0; SAMPLES.len()]; TURNS.len()];
        terrain.heights(points.as_flattened(), heights.as_flattened_mut());
        let here = buggy.position().y - RIDE_HEIGHT;
        if terrain.built_solids_around(buggy.place(), range).next().is_some() {
            // A deck or a floor is ground too, unless it is well overhead.
            for (place, height) in points.as_flattened().iter().zip(heights.as_flattened_mut()) {
                let above = place.extend(here + 1.0 + 0.1 * place.distance(buggy.place())).xzy();
                *height = terrain
                    .floor_below(above)
                    .filter(|floor| floor.structure.is_some())
                    .map_or(*height, |floor| floor.point.y);
            }
        }
        let hazards: [f64; TURNS.len()] =
            std::array::from_fn(|k| hazard(here, heights[k], points[k].map(|at| terrain.water_surface(at)), range));

        let cost = |k: usize| {
            // Changing its mind has a price, or it would dither in front of an obstacle.
            hazards[k] + wrapped(courses[k] - wanted).abs() + 0.45 * wrapped(courses[k] - heading).abs()
        };
        let costs: [f64; TURNS.len()] = std::array::from_fn(cost);
        let best = (0..TURNS.len()).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(0);
        self.course = courses[best];
        // It must be able to take what is straight ahead too, since it cannot turn at once.
        let careful = CRUISE / (1.0 + hazards[best].max(0.5 * hazards[1]));
        // Where care has got it nowhere, a run-up may.
        self.pace = careful.max(if self.detour_looks > 0 { 11.0 } else { 5.0 });
    }
}

/// How bad a course is, in radians of detour that would be worth avoiding it.
fn hazard(here: f64, heights: [f64; SAMPLES.len()], water: [Option<f64>; SAMPLES.len()], range: f64) -> f64 {
    let mut total = 0.0;
    let mut last_share = 0.0;
    let mut last_height = here;
    let mut last_slope = None;
    for ((share, height), water) in SAMPLES.into_iter().zip(heights).zip(water) {
        if height.is_nan() {
            return total + 40.0 * (1.5 - share);
        }
        let slope = (height - last_height) / ((share - last_share) * range);
        let steep = (slope.abs() - 0.3).clamp(0.0, 2.0);
        let rough = last_slope.map_or(0.0, |last: f64| ((slope - last).abs() - 0.08).clamp(0.0, 2.0));
        let depth = water.map_or(0.0, |level| (level - height - 0.3).max(0.0));
        total += 10.0 * steep * steep + 1.5 * rough + 2.0 * depth.min(1.0) + 0.5 * depth;
        last_share = share;
        last_height = height;
        last_slope = Some(slope);
    }
    total
}
