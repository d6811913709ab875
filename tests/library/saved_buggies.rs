//! Buggies and their drivers as bytes, against the ones that were never saved.

use everground::glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use everground::{Area, Autopilot, Buggy, BuggySettings, Controls, Cruise, Edit, Terrain};
use rand::Rng;
use rand::rngs::SmallRng;

use crate::common::{assert_mentions, from_formula, from_toml, fuzzing_rounds, preset, random};

/// Trees and boulders so close together that a buggy often touches several, on ground with a grip of its own.
const THICKET: &str = r#"
[[layer]]
kind = "noise"
amplitude = 6
wavelength = 60

[[material]]
name = "ice"
replaces = "grass"
grip = 0.6

[[scatter]]
kind = "conifer"
spacing = 5

[[scatter]]
kind = "boulder"
spacing = 6
"#;

fn plain() -> Terrain {
    from_formula(1.0, |_, _| 100.0)
}

fn any_controls(random: &mut SmallRng) -> Controls {
    let (brake, handbrake) = (f64::from(random.gen_bool(0.05)), f64::from(random.gen_bool(0.1)));
    Controls { throttle: random.gen_range(-0.5..1.5), steer: random.gen_range(-1.0..1.0), brake, handbrake }
}

/// Every setting is changed, to a number with all its digits.
fn any_settings(random: &mut SmallRng) -> BuggySettings {
    let mut own = BuggySettings::default();
    let BuggySettings { mass, power, pull, top_speed, reverse_speed, braking, grip, steering_lock, .. } = &mut own;
    [mass, power, pull, top_speed, reverse_speed, braking, grip, steering_lock]
        .into_iter()
        .for_each(|it| *it *= random.gen_range(0.8..1.0));
    let BuggySettings { steering_time, wheel_radius, sag, damping, anti_roll, air_drag, assist, .. } = &mut own;
    [steering_time, wheel_radius, sag, damping, anti_roll, air_drag, assist]
        .into_iter()
        .for_each(|it| *it *= random.gen_range(0.8..1.0));
    own
}

fn drive(buggy: &mut Buggy, terrain: &Terrain, controls: Controls) {
    buggy.step(terrain, controls);
    if buggy.is_stranded() || buggy.is_lost(terrain) {
        buggy.recover(terrain);
    }
}

/// All that can be asked of it, by its bits.
fn seen(buggy: &Buggy) -> String {
    let motion = (buggy.pose(), buggy.velocity(), buggy.angular_velocity());
    format!("{motion:?} {:?}", (buggy.distance(), buggy.queries(), buggy.is_stranded(), buggy.settings()))
}

#[test]
fn a_buggy_saved_at_a_thousand_moments_goes_on_to_the_bit() {
    let mainland = preset("mainland", 1);
    let village = mainland.nearest_village(0.0, 0.0, f64::INFINITY).unwrap().centre.xz();
    let thicket = from_toml(THICKET);
    let worlds = [
        (thicket.clone(), DVec2::ZERO),
        (thicket, DVec2::splat(1e11)),
        (preset("alpine", 2), DVec2::ZERO),
        (mainland, village),
    ];
    let (mut random, mut in_the_air, mut against_solids) = (random(1), 0, 0);
    for (index, (mut terrain, near)) in worlds.into_iter().enumerate() {
        let settings = if index == 1 { any_settings(&mut random) } else { BuggySettings::default() };
        let mut buggy = Buggy::spawn_with(&terrain, near.x, near.y, 1.0, settings).unwrap();
        for _ in 0..250 {
            if random.gen_bool(0.1) {
                let blow = DVec3::from([(); 3].map(|()| random.gen_range(-4e3..6e3)));
                buggy.apply_impulse(blow, buggy.position() + DVec3::X * 0.4).unwrap();
            }
            let bytes = buggy.to_bytes();
            let mut restored = Buggy::from_bytes(&bytes).unwrap();
            assert!(bytes.len() < 400 && seen(&restored) == seen(&buggy) && restored == buggy);
            in_the_air += usize::from(buggy.tyre_contacts() == [None; 4]);
            let around = (0..32).map(|way| DVec2::from_angle(f64::from(way) / 5.1).extend(0.0).xzy());
            let rays = around.map(|way| everground::Ray::new(buggy.position() + DVec3::Y * 0.3, way, 1.9).unwrap());
            against_solids += usize::from(
                rays.into_iter()
                    .any(|ray| terrain.cast_ray_with_props(&ray).is_some() && terrain.cast_ray(&ray).is_none()),
            );
            // The ground may change between the saving and the next step.
            if random.gen_bool(0.1) {
                let mound = Edit::raise(Area::disc(buggy.position().xz(), 6.0), random.gen_range(-1.0..2.0));
                terrain = terrain.edited(&mound).unwrap();
            }
            let controls = any_controls(&mut random);
            for _ in 0..random.gen_range(1..200) {
                drive(&mut buggy, &terrain, controls);
                drive(&mut restored, &terrain, controls);
            }
            assert_eq!((seen(&restored), restored.tyre_contacts()), (seen(&buggy), buggy.tyre_contacts()));
        }
    }
    println!("{in_the_air} in the air, and {against_solids} against solids");
    assert!(in_the_air > 30 && against_solids > 100);
}

#[test]
fn drivers_that_are_saved_go_on_to_the_bit() {
    let (mainland, mut random) = (preset("mainland", 1), random(2));
    let start = mainland.road_starts(0.0, 0.0, 1, 1.0).unwrap()[0].point;
    // A yard with one gate, which the autopilot has to search for.
    let is_wall = |x: f64, z: f64| (60.0..80.0).contains(&x.hypot(z)) && (z < 0.0 || x.abs() > 30.0);
    let walled = from_formula(1.0, move |x, z| if is_wall(x, z) { 130.0 } else { 100.0 });
    let mut sizes = Vec::new();
    for (terrain, start) in [(mainland, start.xz() + 30.0), (walled, DVec2::ZERO)] {
        let mut buggies = [Buggy::spawn(&terrain, start.x, start.y).unwrap(); 2];
        let (mut autopilot, mut cruise) = (Autopilot::new(start - DVec2::Y * 600.0), Cruise::new());
        for _ in 0..300 {
            let bytes = [autopilot.to_bytes(), cruise.to_bytes()];
            sizes.push(bytes.each_ref().map(Vec::len));
            let mut restored = (Autopilot::from_bytes(&bytes[0]).unwrap(), Cruise::from_bytes(&bytes[1]).unwrap());
            assert_eq!(format!("{restored:?}"), format!("{:?}", (autopilot, cruise)));
            for _ in 0..random.gen_range(1..60) {
                let controls = [autopilot.controls(&terrain, &buggies[0]), cruise.controls(&terrain, &buggies[1])];
                assert_eq!(
                    [restored.0.controls(&terrain, &buggies[0]), restored.1.controls(&terrain, &buggies[1])],
                    controls
                );
                buggies.iter_mut().zip(controls).for_each(|(buggy, controls)| drive(buggy, &terrain, controls));
            }
        }
    }
    let most = |which: usize| sizes.iter().map(|sizes| sizes[which]).max().unwrap();
    assert!(
        sizes[0][0] < 250 && sizes[0][1] < 700 && (3000..4000).contains(&most(0)) && most(1) < 4500,
        "{:?} {}",
        sizes[0],
        most(0)
    );
}

/// The checksum is made to fit, as a client that means harm would.
fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - 4);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

#[test]
fn bad_bytes_are_an_error_that_says_why() {
    let bytes = Buggy::spawn(&plain(), 0.0, 0.0).unwrap().to_bytes();
    for index in 0..bytes.len() {
        assert!(Buggy::from_bytes(&bytes[..index]).is_err());
        let flipped =
            |bit: u8| Vec::from_iter((0..).zip(&bytes).map(|(at, byte)| byte ^ (u8::from(at == index) << bit)));
        assert!((0..8).all(|bit| Buggy::from_bytes(&flipped(bit)).is_err()));
    }
    let with = |at: usize, part: &[u8]| sealed([&bytes[..at], part, &bytes[at + part.len()..]].concat());
    let cases = [
        (vec![], "only 0"),
        (bytes[..100].to_vec(), "cut short"),
        (sealed(bytes[..100].to_vec()), "too few"),
        (sealed([&bytes[..], &[0]].concat()), "too many"),
        (Cruise::new().to_bytes(), "something else"),
        (with(1, &[4]), "version 4"),
        (with(2, &f64::NAN.to_le_bytes()), "the position is NaN"),
        (with(26, &[0; 32]), "the rotation"),
    ];
    for (bytes, cause) in cases {
        assert_mentions(Buggy::from_bytes(&bytes).unwrap_err(), &["not the bytes of a buggy", cause]);
    }
    assert_mentions(Autopilot::from_bytes(&bytes).unwrap_err(), &["an autopilot"]);
}

#[test]
fn mangled_bytes_with_a_true_sum_are_refused_or_drive_on() {
    let (terrain, mut random) = (preset("continent", 1), random(3));
    let road = terrain.nearest_road(0.0, 0.0, f64::INFINITY).unwrap().point;
    let mut buggy = Buggy::spawn_with(&terrain, road.x, road.z, 0.0, any_settings(&mut random)).unwrap();
    let mut cruise = Cruise::new();
    (0..300).for_each(|_| buggy.step(&terrain, cruise.controls(&terrain, &buggy)));
    let pit = from_formula(1.0, |x, z| if x.hypot(z) < 40.0 { 50.0 } else { 100.0 });
    let (mut caught, mut searching) = (Buggy::spawn(&pit, 0.0, 0.0).unwrap(), Autopilot::new(DVec2::X * 900.0));
    while searching.to_bytes().len() < 3000 {
        caught.step(&pit, searching.controls(&pit, &caught));
    }
    let (rounds, mut accepted) = (fuzzing_rounds(1500), [0; 3]);
    for _ in 0..rounds {
        let [own, cruising, searching] =
            [buggy.to_bytes(), cruise.to_bytes(), searching.to_bytes()].map(|mut bytes| {
                let is_long = bytes.len() > 3000;
                for _ in 0..random.gen_range(1..4) {
                    let end = if is_long && random.gen_bool(0.5) { 200 } else { bytes.len() - 12 };
                    let at = random.gen_range(2..end);
                    match random.gen_range(0..8) {
                        0 => bytes[at..at + 8].fill([0, 0x7f, 0xff][random.gen_range(0..3)]),
                        _ => bytes[at] = random.r#gen(),
                    }
                }
                sealed(bytes)
            });
        if let Ok(mut forged) = Buggy::from_bytes(&own) {
            accepted[0] += 1;
            (0..10).for_each(|_| drive(&mut forged, &terrain, any_controls(&mut random)));
            assert!(forged.position().is_finite() && forged.rotation().is_normalized());
        }
        if let Ok(mut forged) = Cruise::from_bytes(&cruising) {
            accepted[1] += 1;
            (0..12).for_each(|_| _ = forged.controls(&terrain, &buggy));
        }
        if let Ok(mut forged) = Autopilot::from_bytes(&searching) {
            accepted[2] += 1;
            (0..12).for_each(|_| _ = forged.controls(&pit, &caught));
        }
    }
    assert!(accepted.iter().all(|count| (rounds / 15..rounds * 29 / 30).contains(count)), "{accepted:?}");
}

#[test]
fn an_impulse_changes_speed_and_spin_by_the_formula() {
    let mut buggy = Buggy::spawn(&plain(), 1e9, 0.0).unwrap();
    buggy.apply_impulse(DVec3::Y * 1600.0, buggy.position() + DVec3::X * 0.5).unwrap();
    assert!(
        buggy.velocity().abs_diff_eq(DVec3::Y * 2.0, 1e-12)
            && buggy.angular_velocity().abs_diff_eq(DVec3::Z / 0.9, 1e-12)
    );
    buggy.apply_impulse(DVec3::splat(1e99), DVec3::NEG_X * 1e99).unwrap();
    assert!(
        (buggy.velocity().length() - 150.0).abs() < 1e-9 && (buggy.angular_velocity().length() - 15.0).abs() < 1e-9
    );
    assert_mentions(buggy.apply_impulse(DVec3::NAN, DVec3::ZERO).unwrap_err(), &["impulse"]);
    buggy.set_angular_velocity(DVec3::new(f64::NAN, 3.0, 0.0));
    assert_eq!(buggy.angular_velocity(), DVec3::Y * 3.0);
}

#[test]
fn a_buggy_that_is_set_to_a_pose_falls_or_rises_to_the_ground() {
    let (terrain, turn) = (plain(), DQuat::from_rotation_y(-1.0));
    for height in [105.0, 100.0, 60.0] {
        let mut buggy = Buggy::spawn(&terrain, 0.0, 0.0).unwrap();
        let rest = buggy.position().y;
        buggy.set_pose(DVec3::new(1e11, height, 7.0), turn * 3.0).unwrap();
        assert!(buggy.position().y == height && buggy.rotation().abs_diff_eq(turn, 1e-15));
        (0..600).for_each(|_| buggy.step(&terrain, Controls::default()));
        assert!(
            buggy.position().distance(DVec3::new(1e11, rest, 7.0)) < 0.3 && (buggy.heading() - 1.0).abs() < 0.05,
            "{height}"
        );
        assert_mentions(buggy.set_pose(DVec3::NAN, turn).unwrap_err(), &["position"]);
        assert_mentions(buggy.set_pose(DVec3::ZERO, turn * 0.0).unwrap_err(), &["rotation"]);
    }
}
