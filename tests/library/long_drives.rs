//! Long drives over the presets. `EVERGROUND_DRIVE_KM=100` makes them full length.

use everground::glam::DVec2;
use everground::{Autopilot, Buggy, Controls, Fleet, Recipe, Terrain};
use rand::Rng;

use crate::common::{from_formula, presets, random, scattered};

const ORIGINS: [f64; 2] = [0.0, 1e11];
/// Joules per kilogram that compressed springs can give back: a 1.2 m rise.
const STORED_ENERGY: f64 = 12.0;

pub fn kilometres() -> f64 {
    std::env::var("EVERGROUND_DRIVE_KM").map_or(3.0, |text| text.parse().expect("EVERGROUND_DRIVE_KM is a number"))
}

fn spawn_near(terrain: &Terrain, near: DVec2) -> Buggy {
    let start = Buggy::find_start(terrain, near.x, near.y).unwrap();
    Buggy::spawn(terrain, start.x, start.y).unwrap()
}

/// Keys held for up to 2 s each, mostly forwards.
fn random_controls(seed: u64) -> impl Iterator<Item = Controls> {
    let mut random = random(seed);
    let held = move || {
        let controls = Controls {
            throttle: [1.0, 1.0, 1.0, 1.0, 0.0, -1.0][random.gen_range(0..6usize)],
            steer: [-1.0, 0.0, 0.0, 1.0][random.gen_range(0..4usize)],
            brake: random.gen_bool(0.1).into(),
            handbrake: random.gen_bool(0.1).into(),
        };
        std::iter::repeat_n(controls, random.gen_range(1..240))
    };
    std::iter::repeat_with(held).flatten()
}

/// Steps a buggy, and checks that it stays above the ground and gains only the engine's energy.
struct Audit {
    buggy: Buggy,
    /// Joules per kilogram above what the engine can explain, since the time that makes it greatest.
    surplus: f64,
    worst_surplus: f64,
    least_clearance: f64,
    recoveries: u32,
    seconds: f64,
}

impl Audit {
    fn new(buggy: Buggy) -> Self {
        Self { buggy, surplus: 0.0, worst_surplus: 0.0, least_clearance: f64::INFINITY, recoveries: 0, seconds: 0.0 }
    }

    fn energy(&self) -> f64 {
        let buggy = &self.buggy;
        (buggy.velocity().length_squared() + 0.9 * buggy.angular_velocity().length_squared()) / 2.0
            + 9.81 * buggy.position().y
    }

    fn step(&mut self, terrain: &Terrain, controls: Controls) {
        let (before, settings) = (self.energy(), *self.buggy.settings());
        self.buggy.step(terrain, controls);
        let power = settings.power.min(settings.pull * self.buggy.velocity().length());
        let work = controls.throttle.abs() * power / settings.mass * Buggy::STEP;
        self.surplus = (self.surplus + self.energy() - before - work).max(0.0);
        self.worst_surplus = self.worst_surplus.max(self.surplus);
        let position = self.buggy.position();
        let clearance = position.y - terrain.height(position.x, position.z).unwrap();
        self.least_clearance = self.least_clearance.min(clearance);
        self.seconds += Buggy::STEP;
        if self.buggy.is_stranded() {
            self.buggy.recover(terrain);
            self.recoveries += 1;
        }
    }

    fn check(&self, name: &str) {
        let Self { worst_surplus, least_clearance, recoveries, seconds, .. } = self;
        let (km, kmh) = (self.buggy.distance() / 1e3, self.buggy.distance() / seconds * 3.6);
        println!(
            "{name}: {km:.1} km at {kmh:.0} km/h, {recoveries} recoveries, \
             clearance {least_clearance:.3} m, surplus {worst_surplus:.1} J/kg"
        );
        assert!(*least_clearance > 0.1 && *worst_surplus < STORED_ENERGY, "{name}");
    }
}

#[test]
fn the_autopilot_stays_above_the_ground_and_gains_no_energy() {
    for (name, terrain) in presets(1) {
        let length = 1e3 * if name == Recipe::PRESETS[0] { kilometres() } else { kilometres() / 5.0 };
        for origin in ORIGINS {
            let mut audit = Audit::new(spawn_near(&terrain, DVec2::splat(origin)));
            let mut autopilot = Autopilot::new(DVec2::new(origin + 1e6, origin));
            while audit.buggy.distance() < length {
                let controls = autopilot.controls(&terrain, &audit.buggy);
                audit.step(&terrain, controls);
                if autopilot.is_trapped() {
                    let pit = audit.buggy.position();
                    audit.buggy.relocate(&terrain, Buggy::find_start(&terrain, pit.x, pit.z).unwrap());
                    audit.recoveries += 1;
                }
                assert!(audit.seconds < 120.0 + length, "{name}: stuck at {}", audit.buggy.position());
            }
            println!("{:.1} km nearer the target", (audit.buggy.position().x - origin) / 1e3);
            audit.check(&format!("autopilot on {name} at {origin:e} m"));
        }
    }
}

#[test]
fn random_controls_stay_above_the_ground_and_gain_no_energy() {
    for seed in 0..20 {
        for (name, terrain) in presets(seed).filter(|&(name, _)| name == Recipe::PRESETS[0] || seed < 3) {
            for origin in ORIGINS {
                // Wherever this is, cliff or sea bed, but not inside a boulder.
                let mut buggy = Buggy::spawn(&terrain, origin, -origin).unwrap();
                let place = DVec2::new(origin, -origin);
                if terrain.props_in(place - 5.0, place + 5.0).unwrap().next().is_some() {
                    buggy.recover(&terrain);
                }
                let mut audit = Audit::new(buggy);
                let steps = (kilometres() * 1200.0) as usize;
                random_controls(seed).take(steps).for_each(|controls| audit.step(&terrain, controls));
                audit.check(&format!("random controls on {name} {seed} at {origin:e} m"));
            }
        }
    }
}

/// FNV-1a over the bits of the motion.
fn hash<'a>(buggies: impl IntoIterator<Item = &'a Buggy>) -> u64 {
    let numbers = buggies.into_iter().flat_map(|buggy| {
        let vectors = [buggy.position(), buggy.velocity(), buggy.angular_velocity()];
        vectors.into_iter().flat_map(|vector| vector.to_array()).chain(buggy.rotation().to_array())
    });
    let bytes = numbers.flat_map(|number| number.to_bits().to_le_bytes());
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

#[test]
fn a_fleet_has_the_same_hash_on_1_2_and_8_threads() {
    let (terrain, mut fleet) = (Terrain::new(2), Fleet::new());
    for place in scattered(DVec2::ZERO, 5e3, 256) {
        fleet.push(Buggy::spawn(&terrain, place.x, place.y).unwrap(), Autopilot::new(DVec2::ZERO));
    }
    let hashes = [1, 2, 8].map(|threads| {
        let (mut fleet, pool) = (fleet.clone(), rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
        pool.install(|| (0..360).for_each(|_| fleet.step(&terrain)));
        hash(fleet.buggies())
    });
    assert_eq!(hashes, [hashes[0]; 3]);
    assert_ne!(hashes[0], hash(fleet.buggies()));
}

fn replay(mut buggy: Buggy, terrain: &Terrain, recording: &[Controls]) -> Vec<Buggy> {
    let step = |&controls| {
        buggy.step(terrain, controls);
        buggy
    };
    recording.iter().map(step).collect()
}

#[test]
fn a_recorded_drive_is_the_same_after_a_restore() {
    let recording: Vec<_> = random_controls(7).take(2400).collect();
    for ((name, terrain), (_, made_again)) in presets(4).zip(presets(4)) {
        let states = replay(spawn_near(&terrain, DVec2::ZERO), &terrain, &recording);
        let restored = replay(states[1000], &made_again, &recording[1001..]);
        assert!(restored == states[1001..] && hash(&restored) == hash(&states[1001..]), "{name}");
    }
}

/// The ground and the controls use only exact arithmetic, so any platform must give this hash.
#[test]
fn a_recorded_drive_has_a_known_hash() {
    let terrain = from_formula(1.0, |x, z| 100.0 + ((x * 0.11) % 2.0).abs() * 0.3 + ((z * 0.07) % 3.0).abs() * 0.4);
    let controls = |step: u32| Controls {
        throttle: 1.0,
        steer: f64::from(step / 150 % 3) - 1.0,
        brake: 0.0,
        handbrake: (step % 700 > 620).into(),
    };
    let recording: Vec<_> = (0..3600).map(controls).collect();
    assert_eq!(hash(&replay(Buggy::spawn(&terrain, 0.0, 0.0).unwrap(), &terrain, &recording)), 408_958_627_574_260_737);
}

#[test]
fn a_step_allocates_nothing() {
    for (name, terrain) in presets(1) {
        let terrain = terrain.with_cache(0);
        let (mut buggy, mut autopilot) = (spawn_near(&terrain, DVec2::ZERO), Autopilot::new(DVec2::splat(1e4)));
        let allocations = allocation_counter::measure(|| {
            for _ in 0..600 {
                let controls = autopilot.controls(&terrain, &buggy);
                buggy.step(&terrain, controls);
            }
            buggy.recover(&terrain);
        });
        assert_eq!(allocations.count_total, 0, "{name}");
    }
}
