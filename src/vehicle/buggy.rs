//! The buggy's state and its step.

use glam::{DMat3, DQuat, DVec2, DVec3, Vec3Swizzles};

use super::body::Body;
use super::ground::{Below, FOOTPRINT_SIDE, Footprint, GroundSampler, cells_around};
use super::nearby::{GATHER_RADIUS, Nearby};
use super::obstacles;
use super::solver::Solver;
use super::wheel::{Footing, Wheel};
use super::{BuggyPose, BuggySettings, Controls, GRAVITY, STEP, TyreContact, WheelPose, bearing, handling, hull};
use crate::terrain::Terrain;

/// Steps between regenerations of the whole footprint and the props, which is how a move to another terrain is noticed.
const FOOTPRINT_STEPS: u16 = 120;
/// Steps between look-ups of a tyre's surface.
const SURFACE_STEPS: u16 = 8;
/// Steps between notes of a safe place. It divides no other period, to spread the work.
const SAFE_STEPS: u16 = 181;
/// Steps at rest and overturned before a buggy is stranded: 2 s.
const STRANDED_STEPS: u8 = 240;
/// The steps in which a metre of clearance is counted.
const METRE: i16 = 1024;
/// The clearance where there is no ground.
const NO_GROUND: i16 = -1;

/// A four-wheel-drive buggy with long-travel suspension.
///
/// It is plain data: a copy is a snapshot, and so are its [bytes](Self::to_bytes). The same controls then give the same bits on any
/// platform. It remembers the 64 heights and the solids around it for up to a second, so call
/// [`recover`](Self::recover) when you move it to another terrain. It notices [edits](Terrain::edited) at once.
///
/// ```
/// use everground::{Buggy, Controls, Terrain};
///
/// let terrain = Terrain::new(1);
/// let start = Buggy::find_start(&terrain, 0.0, 0.0).expect("dry land");
/// let mut buggy = Buggy::spawn(&terrain, start.x, start.y)?;
/// for _ in 0..120 {
///     buggy.step(&terrain, Controls { throttle: 1.0, ..Default::default() });
/// }
/// assert!(buggy.distance() > 1.0);
/// # Ok::<(), everground::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Buggy {
    pub(super) body: Body,
    pub(super) settings: BuggySettings,
    pub(super) wheels: [Wheel; 4],
    footprint: Footprint,
    nearby: Nearby,
    /// The terrain's edits when those two were filled.
    edits_hash: u64,
    /// The steering wheel from -1 to 1, and the front wheels' angle in radians.
    pub(super) steering: f64,
    pub(super) steer_angle: f32,
    /// How far the centre of mass was above the ground after the last step, rounded down to a part of a [`METRE`].
    /// It stops at one metre, which leaves the springs room to hang.
    pub(super) clearance: i16,
    /// The last two places where it stood well, the older first. The newer may be on a brink.
    pub(super) safe_places: [DVec2; 2],
    pub(super) overturned_steps: u8,
    /// Its steps, less whole [periods](Self::PERIOD).
    pub(super) phase: u16,
    pub(super) distance: f64,
    pub(super) queries: u64,
}

impl Buggy {
    /// The seconds that one [`step`](Self::step) simulates.
    pub const STEP: f64 = STEP;
    /// Steps after which all that it does from time to time comes round again.
    pub(super) const PERIOD: u16 = FOOTPRINT_STEPS * SAFE_STEPS;

    pub(super) fn new(body: Body, settings: BuggySettings) -> Self {
        Self {
            body,
            settings,
            wheels: Wheel::all(),
            footprint: Footprint::EMPTY,
            nearby: Nearby::EMPTY,
            edits_hash: 0,
            steering: 0.0,
            steer_angle: 0.0,
            clearance: NO_GROUND,
            safe_places: [body.position.xz(); 2],
            overturned_steps: 0,
            phase: 0,
            distance: 0.0,
            queries: 0,
        }
    }

    /// Advances by [`STEP`](Self::STEP) seconds. It takes no lock, and allocates only to add to the terrain's
    /// [memory](Terrain::with_cache).
    pub fn step(&mut self, terrain: &Terrain, controls: Controls) {
        let controls = controls.clamped();
        self.phase = (self.phase + 1) % Self::PERIOD;
        let old_hash = std::mem::replace(&mut self.edits_hash, terrain.edits_hash());
        if self.phase.is_multiple_of(FOOTPRINT_STEPS)
            || (old_hash != self.edits_hash && self.is_near_edits_since(terrain, old_hash))
        {
            self.footprint = Footprint::EMPTY;
            self.nearby = Nearby::EMPTY;
        }
        let mut footprint = self.footprint;
        footprint.slide(&*terrain.source, cells_around(terrain, self.body.position));
        let mut ground = GroundSampler { terrain, footprint: &footprint, queries: 0 };

        let below = self.rise_with(&mut ground);
        let axes = self.body.axes();
        let start = self.body.position;
        let slide = handling::slide_angle(&self.body, &axes);
        self.steering = handling::turn_towards(self.steering, controls.steer, &self.settings);
        let steer_angle = handling::steer_angle(self.steering, slide, &self.body, &self.settings);
        self.steer_angle = steer_angle as f32;

        let mut solver = Solver::new();
        // The ground has no underside, so a buggy that got there through a hole falls on.
        let footings = match below {
            Some(below) if below.drop < 0.0 => {
                self.wheels.iter_mut().for_each(|wheel| wheel.contact = None);
                [None; 4]
            }
            _ => self.find_contacts(&mut ground, &axes, steer_angle, &mut solver),
        };
        if let Some(below) = below.filter(|below| below.drop >= 0.0) {
            hull::add_core(below, &self.body, &mut solver);
        }
        self.bear_on(&footings, &axes, controls, &mut solver);
        self.body.velocity.y -= GRAVITY * STEP;
        let survey = terrain.survey(start.xz());
        handling::drag(&mut self.body, terrain.scenery.water_in(&survey), survey.flow.as_dvec2(), &self.settings);
        let gripping = solver.tyres.iter().any(Option::is_some);
        if gripping {
            handling::catch_slide(&mut self.body, &axes, slide, controls, &self.settings);
        }
        if !solver.solve(&mut self.body) && !gripping {
            let landing = below.map_or(DVec3::Y, |below| below.normal);
            handling::level_in_air(&mut self.body, &axes, landing, self.steering, &self.settings);
        }
        for (wheel, tyre) in self.wheels.iter_mut().zip(&solver.tyres) {
            wheel.roll(tyre.as_ref(), &self.body, controls, &self.settings);
        }

        self.body.advance();
        self.body.position += solver.correction();
        let mut after = ground.below(self.body.position);
        // A spike between the hull's points can take the centre of mass into the ground. That move is undone.
        if let Some((_, inside)) = below.zip(after).filter(|(before, after)| before.drop >= 0.0 && after.drop < 0.0) {
            self.body.position = start;
            self.body.velocity = self.body.velocity.reject_from_normalized(inside.normal) * 0.5;
            after = below;
        }
        self.clearance = clearance_of(after);
        self.distance += (self.body.position - start).length();
        self.queries += ground.queries;
        self.footprint = footprint;
        self.take_notes(terrain, axes.y_axis);
    }

    #[cold]
    fn is_near_edits_since(&self, terrain: &Terrain, hash: u64) -> bool {
        let reach = 2.0 * GATHER_RADIUS + terrain.scenery.widest_solid() + FOOTPRINT_SIDE as f64 * terrain.cell_size();
        !terrain.is_unchanged_since(hash, [self.place() - reach, self.place() + reach])
    }

    /// Keeps its clearance if the ground has come up since the last step, as under an edit. Returns the ground below it.
    fn rise_with(&mut self, ground: &mut GroundSampler<'_>) -> Option<Below> {
        let below = ground.below(self.body.position)?;
        if self.clearance < 0 || clearance_of(Some(below)) >= self.clearance {
            return Some(below);
        }
        self.body.position.y += f64::from(self.clearance.max(1)) / f64::from(METRE) - below.drop;
        ground.below(self.body.position)
    }

    /// For a body that has been put somewhere between steps.
    pub(super) fn measure_clearance(&mut self, terrain: &Terrain) {
        let mut ground = GroundSampler { terrain, footprint: &self.footprint, queries: 0 };
        self.clearance = clearance_of(ground.below(self.body.position));
    }

    fn find_contacts(
        &mut self,
        ground: &mut GroundSampler<'_>,
        axes: &DMat3,
        steer_angle: f64,
        solver: &mut Solver,
    ) -> [Option<Footing>; 4] {
        let steer = libm::sincos(steer_angle);
        hull::add_contacts(ground, &self.body, axes, solver);
        let solids = self.nearby.follow(ground.terrain, &self.body);
        obstacles::add_contacts(solids, &self.body, axes, solver);
        // In a bowl, hanging wheels land on their outer rims, and would stand there with the treads just clear.
        let is_hanging = self.wheels.iter().all(|wheel| !wheel.is_down);
        let is_perched = is_hanging && axes.y_axis.y > 0.9 && self.body.velocity.length_squared() < 0.25;
        self.wheels.each_mut().map(|wheel| {
            let steer = if wheel.is_front() { steer } else { (0.0, 1.0) };
            let footing = wheel.reach_for(ground, solids, &self.body, axes, steer, &self.settings);
            obstacles::add_wheel(solids, &self.body, wheel, self.settings.wheel_radius, solver);
            match &footing {
                Some(footing) => footing.bump_stop(&self.body).into_iter().for_each(|stop| solver.add_contact(stop)),
                None if is_perched => {}
                None => hull::add_wheel(ground, &self.body, wheel, self.settings.wheel_radius, solver),
            }
            footing
        })
    }

    /// Applies the springs and dampers, and gives the solver the grip that their loads allow.
    fn bear_on(&mut self, footings: &[Option<Footing>; 4], axes: &DMat3, controls: Controls, solver: &mut Solver) {
        let before = self.body;
        let settings = &self.settings;
        let loads: [f64; 4] = std::array::from_fn(|k| {
            let other = self.wheels[k ^ 1].centre.y;
            footings[k].as_ref().map_or(0.0, |footing| self.wheels[k].load(footing, other, &before, settings))
        });
        let total = loads.iter().sum::<f64>();
        let drive = handling::drive(&before, axes, controls, settings);
        for (k, load) in loads.into_iter().enumerate() {
            let Some(footing) = footings[k].as_ref().filter(|_| load > 1e-9) else { continue };
            self.body.push(footing.arm, footing.normal() * load);
            solver.tyres[k] =
                Some(self.wheels[k].friction(footing, [load, load / total, drive], &before, controls, settings));
        }
    }

    /// Keeps up what changes slowly.
    fn take_notes(&mut self, terrain: &Terrain, up: DVec3) {
        if let Some(wheel) = self.wheels.get_mut(usize::from(self.phase % SURFACE_STEPS))
            && wheel.on_solid.is_none()
            && let Some(contact) = &mut wheel.contact
        {
            let survey = terrain.survey(contact.point.xz());
            wheel.surface = terrain.scenery.surface_in(contact.point, contact.normal, &survey);
            wheel.material = terrain.scenery.countries.gripping_material(&survey, wheel.surface);
            contact.surface = wheel.surface;
        }
        let tyres_down = self.wheels.iter().filter(|wheel| wheel.contact.is_some()).count();
        let still = self.body.velocity.length_squared() < 1.0 && self.body.spin.length_squared() < 1.0;
        let overturned = still && up.y < 0.5 && tyres_down < 4;
        self.overturned_steps = if overturned { self.overturned_steps.saturating_add(1) } else { 0 };

        let here = self.place();
        let due = self.phase.is_multiple_of(SAFE_STEPS) && here.distance_squared(self.safe_places[1]) > 25.0;
        if due && tyres_down == 4 && up.y > 0.85 {
            self.safe_places = [self.safe_places[1], here];
        }
    }

    /// The (x, z) of the centre of mass.
    pub(super) fn place(&self) -> DVec2 {
        self.body.position.xz()
    }

    /// The centre of mass, in metres.
    pub fn position(&self) -> DVec3 {
        self.body.position
    }

    /// Metres per second.
    pub fn velocity(&self) -> DVec3 {
        self.body.velocity
    }

    /// From the chassis frame (-Z forward, +Y up, +X right) to the world.
    pub fn rotation(&self) -> DQuat {
        self.body.rotation
    }

    /// Radians per second, about the world's axes.
    pub fn angular_velocity(&self) -> DVec3 {
        self.body.spin
    }

    /// Where the nose points, in radians clockwise from north (-Z), from -π to π.
    pub fn heading(&self) -> f64 {
        let ahead = self.body.rotation * DVec3::NEG_Z;
        bearing(ahead.xz())
    }

    /// What it was spawned with.
    pub fn settings(&self) -> &BuggySettings {
        &self.settings
    }

    /// The metres that it has travelled.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// How often its tyres and hull have asked for the ground.
    pub fn queries(&self) -> u64 {
        self.queries
    }

    /// Whether it has lain still on its side or roof for 2 s.
    pub fn is_stranded(&self) -> bool {
        self.overturned_steps >= STRANDED_STEPS
    }

    /// Whether it has fallen off the ground's edge or through a hole, and cannot land again.
    pub fn is_lost(&self, terrain: &Terrain) -> bool {
        self.body.position.y < terrain.height_range().start().min(terrain.structure_heights()[0]) - 10.0
            || self.clearance < -3 * METRE
    }

    /// Where each tyre met the ground as the last step began, in the order of [`BuggyPose::wheels`].
    pub fn tyre_contacts(&self) -> [Option<TyreContact>; 4] {
        self.wheels.map(|wheel| wheel.contact)
    }

    /// Where to draw it.
    pub fn pose(&self) -> BuggyPose {
        let wheels = self.wheels.map(|wheel| {
            let steer = if wheel.is_front() { self.steer_angle.into() } else { 0.0 };
            WheelPose { centre: wheel.centre, steer, spin: wheel.spin.into() }
        });
        let Body { position, rotation, .. } = self.body;
        BuggyPose { position, rotation, wheels, wheel_radius: self.settings.wheel_radius }
    }
}

fn clearance_of(below: Option<Below>) -> i16 {
    below.map_or(NO_GROUND, |below| ((below.drop * f64::from(METRE)).floor() as i16).min(METRE))
}
