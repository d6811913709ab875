//! A buggy among trunks and boulders, on level ground with one rule of scatter.

use everground::glam::{DVec2, DVec3, Vec3Swizzles};
use everground::{Area, Autopilot, Buggy, Controls, Edit, Prop, PropKind, Surface, Terrain};

use crate::common::{from_toml, scattered};

fn rule(kind: &str, spacing: f64, size: f64) -> String {
    format!("[[scatter]]\nkind = '{kind}'\nspacing = {spacing}\nsize = {size}\ncover = 1\n")
}

fn props_near(terrain: &Terrain, place: DVec2, reach: f64) -> impl Iterator<Item = Prop> {
    terrain.props_in(place - reach, place + reach).unwrap()
}

/// Metres from a place to the outline of the nearest prop, up to 20.
fn room(terrain: &Terrain, place: DVec2) -> f64 {
    props_near(terrain, place, 25.0).map(|prop| prop.position.xz().distance(place) - prop.radius()).fold(20.0, f64::min)
}

/// A world of lone props, and one of them of about a height.
fn lone(kind: &str, height: f64, out: f64) -> (Terrain, Prop) {
    let terrain = from_toml(&rule(kind, 600.0, height));
    let prop = props_near(&terrain, DVec2::splat(out), 9e3).find(|prop| (prop.height / height - 1.0).abs() < 0.05);
    (terrain, prop.unwrap())
}

/// Joules per kilogram.
fn energy(buggy: &Buggy) -> f64 {
    (buggy.velocity().length_squared() + 0.9 * buggy.angular_velocity().length_squared()) / 2.0
        + 9.81 * buggy.position().y
}

/// Coasts north at a prop from `aside` metres east of it, and checks that it gains no energy.
fn coast_at(terrain: &Terrain, prop: &Prop, aside: f64, speed: f64) -> Vec<Buggy> {
    let mut buggy = Buggy::spawn(terrain, prop.position.x + aside, prop.position.z + prop.radius() + 5.0).unwrap();
    buggy.set_velocity(DVec3::NEG_Z * speed);
    let mut least = energy(&buggy);
    let step = |_| {
        buggy.step(terrain, Controls::default());
        least = least.min(energy(&buggy));
        // Compressed springs give a little back.
        assert!(energy(&buggy) < least + 6.0, "{aside} m aside at {speed} m/s");
        buggy
    };
    (0..240).map(step).collect()
}

#[test]
fn trunks_and_large_boulders_are_solid_at_any_speed() {
    for (kind, height, out) in [("palm", 4.0, 0.0), ("broadleaf", 14.0, 1e11), ("boulder", 2.5, -1e11)] {
        let (terrain, prop) = lone(kind, height, out);
        for (speed, aside) in [6.0, 20.0, 42.0, 80.0].into_iter().flat_map(|v| [0.0, 0.4, 0.9].map(|x| (v, x))) {
            let states = coast_at(&terrain, &prop, aside, speed);
            for offset in states.iter().map(|state| state.position() - prop.position) {
                let axis = if kind == "boulder" { 0.0 } else { offset.y.min(prop.height) };
                let clear = offset.distance(DVec3::Y * axis) - prop.radius();
                assert!(clear > if kind == "boulder" { 0.1 } else { 0.4 }, "{kind}, {speed} m/s, {aside} m: {clear}");
            }
            if aside == 0.0 && speed < if kind == "boulder" { 10.0 } else { 50.0 } {
                assert!(states.iter().all(|state| state.position().z > prop.position.z), "{kind} at {speed} m/s");
            }
        }
    }
}

#[test]
fn it_passes_through_a_shrub_and_close_by_a_trunk() {
    for (kind, aside) in [("shrub", 0.0), ("conifer", 1.6)] {
        let (terrain, prop) = lone(kind, 10.0, 0.0);
        assert!(coast_at(&terrain, &prop, aside, 20.0)[60].velocity().z < -19.0, "{kind}");
    }
}

#[test]
fn tyres_roll_over_a_small_boulder() {
    let (terrain, prop) = lone("boulder", 0.3, 0.0);
    for speed in [7.0, 20.0] {
        let states = coast_at(&terrain, &prop, 0.98, speed);
        let contacts = states.iter().flat_map(Buggy::tyre_contacts).flatten();
        let on_top: Vec<_> = contacts.filter(|contact| contact.point.y > prop.position.y + 0.1).collect();
        assert!(!on_top.is_empty() && on_top.iter().all(|contact| contact.surface == Surface::Rock));
        assert!(on_top.iter().all(|contact| (contact.point.distance(prop.position) - prop.radius()).abs() < 1e-6));
        assert!(states[239].position().z < prop.position.z - 2.0 && (states[239].rotation() * DVec3::Y).y > 0.9);
    }
}

#[test]
fn among_crowded_props_a_step_allocates_nothing_and_replays() {
    let terrain = from_toml(&(rule("conifer", 4.0, 10.0) + &rule("boulder", 3.0, 0.3))).with_cache(0);
    let mut buggy = Buggy::spawn(&terrain, 0.0, 0.0).unwrap();
    let drive = |buggy: &mut Buggy| {
        let mut autopilot = Autopilot::new(DVec2::splat(500.0));
        for _ in 0..1200 {
            let controls = autopilot.controls(&terrain, buggy);
            buggy.step(&terrain, controls);
        }
    };
    assert_eq!(allocation_counter::measure(|| drive(&mut buggy)).count_total, 0);
    let mut copy = buggy;
    drive(&mut buggy);
    drive(&mut copy);
    assert_eq!(buggy, copy);
}

#[test]
fn starts_and_recoveries_keep_out_of_props() {
    let terrain = from_toml(&(rule("conifer", 9.0, 15.0) + &rule("boulder", 14.0, 2.0)));
    for foot in props_near(&terrain, DVec2::ZERO, 15.0).map(|prop| prop.position) {
        assert!(room(&terrain, Buggy::find_start(&terrain, foot.x, foot.z).unwrap()) > 2.4);
        let mut buggy = Buggy::spawn(&terrain, foot.x, foot.z).unwrap();
        buggy.recover(&terrain);
        assert!(room(&terrain, buggy.position().xz()) > 2.4 && buggy.position().distance(foot) < 20.0);
    }
}

#[test]
fn a_start_is_in_the_open_where_there_is_any() {
    let terrain = from_toml("[[scatter]]\nspacing = 10\ncover = 0.4\nstrays = 0");
    for near in scattered(DVec2::ZERO, 9e3, 30) {
        assert!(room(&terrain, Buggy::find_start(&terrain, near.x, near.y).unwrap()) > 14.0);
    }
}

#[test]
fn the_autopilot_steers_through_woods_and_boulder_fields() {
    for (kind, spacing, size) in [("conifer", 10.5, 16.0), ("broadleaf", 25.0, 12.0), ("boulder", 18.0, 1.9)] {
        let (terrain, mut blows, mut seconds) = (from_toml(&rule(kind, spacing, size)), 0, 0.0);
        for near in scattered(DVec2::ZERO, 9e3, 8) {
            let start = Buggy::find_start(&terrain, near.x, near.y).unwrap();
            let mut buggy = Buggy::spawn(&terrain, start.x, start.y).unwrap();
            let mut autopilot = Autopilot::new(start + DVec2::new(300.0, -400.0));
            while buggy.position().xz().distance(autopilot.target()) > 7.0 {
                let (before, controls) = (buggy.velocity(), autopilot.controls(&terrain, &buggy));
                buggy.step(&terrain, controls);
                // Tyres change the speed by a tenth of this in a step.
                blows += u32::from(buggy.velocity().distance(before) > 1.5);
                seconds += Buggy::STEP;
                assert!(seconds < 800.0, "{kind}: stuck at {}", buggy.position());
            }
        }
        println!("4 km of {kind} every {spacing} m: {:.0} km/h, {blows} blows", 4e3 / seconds * 3.6);
        assert!(blows <= 4, "{kind}");
    }
}

#[test]
fn a_trunk_stops_it_however_many_props_are_nearer() {
    let pebble = |k: u32| {
        let place = DVec2::new(0.2 * f64::from(k % 3) - 0.2, 0.15 * f64::from(k / 3) - 2.0);
        Edit::place_prop(PropKind::Boulder, place, 0.1)
    };
    let alone = from_toml("").edited(&Edit::place_prop(PropKind::Broadleaf, DVec2::ZERO, 14.0)).unwrap();
    let trunk = props_near(&alone, DVec2::ZERO, 1.0).next().unwrap();
    let among_pebbles = alone.with_edits(&(0..150).map(pebble).collect::<Vec<_>>()).unwrap();
    for speed in [6.0, 20.0] {
        let nearest = |terrain: &Terrain| {
            coast_at(terrain, &trunk, 0.0, speed).iter().map(|state| state.position().z).fold(f64::MAX, f64::min)
        };
        assert!(nearest(&alone) > 2.0 && (nearest(&among_pebbles) - nearest(&alone)).abs() < 0.05);
    }
}

#[test]
fn a_mound_under_one_end_lifts_it() {
    for (cell_size, place) in
        [1.0, 0.25].into_iter().flat_map(|cell| [[1.0, -1.0], [0.0, -2.0], [2.0, 0.0]].map(|at| (cell, at)))
    {
        let level = from_toml(&format!("cell_size = {cell_size}"));
        let mut buggy = Buggy::spawn(&level, 0.0, 0.0).unwrap();
        let terrain = level.edited(&Edit::raise(Area::disc(place.into(), 1.0), 2.0).with_blend(0.3)).unwrap();
        (0..600).for_each(|_| buggy.step(&terrain, Controls::default()));
        for hub in buggy.pose().wheels.map(|wheel| buggy.position() + buggy.rotation() * wheel.centre) {
            assert!(hub.y > terrain.height(hub.x, hub.z).unwrap(), "a wheel at {hub} is in the mound at {place:?}");
        }
    }
}
