//! Buggies that hit each other, and drivers that keep them from it.

use everground::glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use everground::{Autopilot, Buggy, BuggySettings, Controls, Cruise, Fleet, Terrain};
use parry3d_f64::math::{Pose, Rotation, Vector};
use parry3d_f64::shape::Cuboid;
use rand::Rng;

use crate::common::{from_formula, preset, random};

fn plain() -> Terrain {
    from_formula(1.0, |_, _| 100.0)
}

fn towards(heading: f64) -> DVec3 {
    DVec3::new(heading.sin(), 0.0, -heading.cos())
}

fn spawn(terrain: &Terrain, place: DVec2, heading: f64, mass: f64) -> Buggy {
    let mut settings = BuggySettings::default();
    settings.mass = mass;
    Buggy::spawn_with(terrain, place.x, place.y, heading, settings).unwrap()
}

/// Metres between two outlines, by parry: boxes of 1.3 × 0.6 × 2.5 m, rounded by 0.5 m. It is -1 for any deeper overlap.
fn gap(first: &Buggy, second: &Buggy) -> f64 {
    let pose = |buggy: &Buggy| {
        let middle = buggy.position() - first.position() + buggy.rotation() * DVec3::new(0.0, 0.3, -0.05);
        Pose::from_parts(Vector::from_array(middle.to_array()), Rotation::from_array(buggy.rotation().to_array()))
    };
    let core = Cuboid::new(Vector::new(0.65, 0.3, 1.25));
    parry3d_f64::query::distance(&pose(first), &core, &pose(second), &core).unwrap().distance - 1.0
}

fn least_gap(buggies: &[Buggy]) -> f64 {
    let pairs = (0..buggies.len()).flat_map(|first| (0..first).map(move |second| [&buggies[first], &buggies[second]]));
    let near = pairs.filter(|[first, second]| first.position().distance(second.position()) < 8.0);
    near.map(|[first, second]| gap(first, second)).fold(f64::INFINITY, f64::min)
}

fn energy(buggies: &[Buggy]) -> f64 {
    let each = |buggy: &Buggy| buggy.velocity().length_squared() + 0.9 * buggy.angular_velocity().length_squared();
    buggies.iter().map(|buggy| buggy.settings().mass * each(buggy) / 2.0).sum()
}

fn momentum(buggies: &[Buggy]) -> DVec3 {
    buggies.iter().map(|buggy| buggy.settings().mass * buggy.velocity()).sum()
}

#[test]
fn a_heap_at_any_angles_keeps_its_momentum_and_gains_no_energy() {
    let (terrain, mut random, mut blows) = (plain(), random(1), 0);
    let kinds = [100.0, 800.0, 10_000.0].map(|mass| spawn(&terrain, DVec2::ZERO, 0.0, mass));
    for round in 0..2000 {
        let mut vector = |reach: f64| DVec3::from([(); 3].map(|()| random.gen_range(-reach..reach)));
        let mut buggies = Vec::from_iter((0..2 + round % 5).map(|index| kinds[(index + round / 5) % 3]));
        for buggy in &mut buggies {
            buggy.set_pose(vector(3.0) + [0.0, 1e11][round % 2], DQuat::from_scaled_axis(vector(3.0))).unwrap();
            buggy.set_velocity(vector(25.0));
            buggy.set_angular_velocity(vector(3.0));
        }
        let before = buggies.clone();
        Buggy::collide(&mut buggies);
        assert!(
            energy(&buggies) <= energy(&before) * (1.0 + 1e-12)
                && momentum(&buggies).distance(momentum(&before)) < 1e-6
        );
        blows += usize::from(energy(&buggies) < energy(&before));
    }
    assert!(blows > 1000, "{blows}");
}

#[test]
fn none_passes_through_another_at_80_metres_a_second_and_more() {
    let (terrain, mut random, mut deepest) = (plain(), random(2), 0.0_f64);
    for round in 0..300 {
        let centre = DVec2::splat([0.0, 1e11][round % 2]);
        let heading = random.gen_range(0.0..6.3);
        // Head on, or from any side.
        let other = heading + std::f64::consts::PI + if round % 3 == 0 { 0.0 } else { random.gen_range(-2.0..2.0) };
        let speed = if round % 10 == 0 { 75.0 } else { 40.0 / ((other - heading) / 2.0).sin().abs() };
        let mut buggies = [heading, other].map(|heading| {
            let aside = DVec2::new(random.gen_range(-0.5..0.5), random.gen_range(-0.5..0.5));
            let mut buggy = spawn(
                &terrain,
                centre + aside - towards(heading).xz() * 12.0,
                heading,
                random.gen_range(400.0..2000.0),
            );
            buggy.set_velocity(towards(heading) * speed);
            buggy
        });
        let (before, mut nearest) = (energy(&buggies), f64::MAX);
        for _ in 0..90 {
            Buggy::collide(&mut buggies);
            buggies.iter_mut().for_each(|buggy| buggy.step(&terrain, Controls::default()));
            nearest = nearest.min(gap(&buggies[0], &buggies[1]));
        }
        deepest = deepest.min(nearest);
        assert!((-0.35..0.35).contains(&nearest) && energy(&buggies) < 0.9 * before, "round {round}: {nearest} m");
    }
    println!("the deepest overlap is {deepest:.2} m");
}

#[test]
fn two_that_meet_squarely_stop_and_two_that_just_miss_feel_nothing() {
    let terrain = plain();
    for (aside, phase) in
        [0.0, 2.35].into_iter().flat_map(|aside| (0..10).map(move |phase| (aside, f64::from(phase) * 0.07)))
    {
        let mut buggies = [(DVec2::Y * (10.0 + phase), 0.0), (DVec2::new(aside, -10.0), std::f64::consts::PI)].map(
            |(place, heading)| {
                let mut buggy = spawn(&terrain, place, heading, 800.0);
                buggy.set_velocity(towards(heading) * 40.0);
                buggy
            },
        );
        let mut alone = buggies[0];
        for _ in 0..120 {
            Buggy::collide(&mut buggies);
            buggies.iter_mut().chain([&mut alone]).for_each(|buggy| buggy.step(&terrain, Controls::default()));
        }
        let has_stopped =
            buggies.iter().all(|buggy| buggy.velocity().length() < 0.5 && (buggy.rotation() * DVec3::Y).y > 0.99);
        assert!(
            if aside == 0.0 { has_stopped && buggies[0].position().z > 1.6 } else { buggies[0] == alone },
            "{aside}, {phase}"
        );
    }
}

#[test]
fn buggies_that_start_in_one_place_come_apart_on_their_wheels() {
    let terrain = plain();
    let mut buggies = [Buggy::spawn(&terrain, 0.0, 0.0).unwrap(); 6];
    for _ in 0..600 {
        Buggy::collide(&mut buggies);
        buggies.iter_mut().for_each(|buggy| buggy.step(&terrain, Controls::default()));
        assert!(buggies.iter().all(|buggy| buggy.velocity().length() < 0.5 && buggy.position().y < 101.0));
    }
    assert!(least_gap(&buggies) > -0.02);
}

/// Returns the share of its steps in which any two touch.
fn run(fleet: &mut Fleet, terrain: &Terrain, seconds: u32) -> f64 {
    let touches = |_: &u32| {
        fleet.step(terrain);
        least_gap(fleet.buggies()) < 0.02
    };
    (0..120 * seconds).filter(touches).count() as f64 / f64::from(120 * seconds)
}

fn fleet_of(terrain: &Terrain, journeys: impl IntoIterator<Item = [DVec2; 2]>) -> Fleet {
    let mut fleet = Fleet::new();
    for [from, to] in journeys {
        fleet.push(spawn(terrain, from, (to.x - from.x).atan2(from.y - to.y), 800.0), Autopilot::new(to));
    }
    fleet
}

#[test]
fn two_autopilots_whose_ways_cross_at_any_angle_arrive_without_touching() {
    let (terrain, mut failures) = (plain(), Vec::new());
    for degrees in (15..=180).step_by(15) {
        for lead in [0.0, 3.0, -8.0] {
            let journeys = [(0.0, 150.0), (f64::from(degrees), 150.0 + lead)].map(|(degrees, metres): (f64, f64)| {
                [metres, -150.0].map(|metres| DVec2::from_angle(degrees.to_radians()) * metres)
            });
            let mut fleet = fleet_of(&terrain, journeys);
            let touching = run(&mut fleet, &terrain, 35);
            if touching > 0.0
                || fleet
                    .buggies()
                    .iter()
                    .zip(journeys)
                    .any(|(buggy, [_, to])| buggy.position().xz().distance(to) > 11.0)
            {
                failures.push((degrees, lead, touching));
            }
        }
    }
    assert_eq!(failures, []);
}

#[test]
fn a_fleet_parks_round_its_target_with_the_same_bits_on_any_threads() {
    let terrain = plain();
    let fleet = fleet_of(
        &terrain,
        (0..80).map(|k| [DVec2::from_angle(f64::from(k) * 2.4) * (120.0 + 3.0 * f64::from(k)), DVec2::ZERO]),
    );
    let [(one, touching), (many, _)] = [1, 5].map(|threads| {
        let (mut fleet, pool) = (fleet.clone(), rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
        let touching = pool.install(|| run(&mut fleet, &terrain, 45));
        (fleet, touching)
    });
    let furthest = one.buggies().iter().map(|buggy| buggy.position().xz().length()).fold(0.0, f64::max);
    println!("some two touch in {touching:.4} of the steps, and all are within {furthest:.0} m");
    assert!(one == many && touching < 0.01 && furthest < 50.0 && energy(one.buggies()) < 1.0);
}

#[test]
fn a_fleet_and_a_buggy_of_ones_own_hit_each_other() {
    let terrain = plain();
    let mut fleet = fleet_of(&terrain, [[DVec2::ZERO; 2]]);
    let mut own = [spawn(&terrain, DVec2::Y * 20.0, 0.0, 800.0)];
    for _ in 0..360 {
        fleet.step_among(&terrain, &mut own);
        own[0].step(&terrain, Controls { throttle: 1.0, ..Controls::default() });
        assert!(gap(&own[0], &fleet.buggies()[0]) > -0.1);
    }
    assert!(fleet.remove(0).unwrap().position().z < -1.0 && fleet.remove(0).is_none());
}

#[test]
fn cruises_follow_a_slow_one_pass_one_that_stands_and_meet_others_without_touching() {
    for (name, seed) in [("mainland", 1), ("continent", 2)] {
        let terrain = preset(name, seed);
        let (mut fleet, mut random) = (Fleet::new(), random(seed));
        for (index, start) in terrain.road_starts(0.0, 0.0, 16, 70.0).unwrap().into_iter().enumerate() {
            let mut settings = BuggySettings::default();
            settings.top_speed = random.gen_range(9.0..30.0);
            // Every other one goes the other way, in the other lane.
            let (turn, across) = if index % 2 == 0 { (0.0, 0.0) } else { (std::f64::consts::PI, 3.0) };
            let place = start.point.xz() - towards(start.heading).xz().perp() * across;
            let buggy = Buggy::spawn_with(&terrain, place.x, place.y, start.heading + turn, settings).unwrap();
            if index == 6 {
                fleet.push(buggy, Autopilot::new(place))
            } else {
                fleet.push_cruising(buggy, Cruise::new())
            }
        }
        let touching = run(&mut fleet, &terrain, 120);
        let distances = Vec::from_iter(fleet.buggies().iter().map(|buggy| buggy.distance().round()));
        assert!(
            touching == 0.0 && distances.iter().filter(|&&metres| metres < 700.0).count() == 1,
            "{name}: {touching}, {distances:?}"
        );
    }
}
