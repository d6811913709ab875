//! The drivers that go far: the cruise along roads, and the autopilot round what holds it up.

use everground::glam::{DVec2, Vec3Swizzles};
use everground::{Autopilot, Buggy, Cruise, PropKind, Surface, Terrain};
use rayon::prelude::*;

use crate::common::{from_formula, from_toml, preset, scattered};
use crate::continent::road_near;
use crate::long_drives::kilometres;

/// Steps it for some seconds or until it `has_arrived`, and says whether it has.
fn drive(terrain: &Terrain, buggy: &mut Buggy, target: DVec2, seconds: f64, mut watch: impl FnMut(&Buggy)) -> bool {
    let mut autopilot = Autopilot::new(target);
    (0..(seconds / Buggy::STEP) as u32).any(|_| {
        let controls = autopilot.controls(terrain, buggy);
        buggy.step(terrain, controls);
        if buggy.is_stranded() {
            buggy.recover(terrain);
        }
        watch(buggy);
        buggy.position().xz().distance(target) < 10.0
    })
}

#[test]
fn the_cruise_keeps_to_the_road_with_no_crash() {
    (1..=5).into_par_iter().for_each(|seed| _ = cruise_on("continent", seed, 5e3 * kilometres()));
}

#[test]
fn the_cruise_drives_200_km_of_the_mainland_over_a_pass() {
    let heights = cruise_on("mainland", 1, 2e5);
    let lowest = |heights: &[f64]| heights.iter().copied().fold(f64::MAX, f64::min);
    // 4 km before and after it, the road is far lower.
    let passes = heights
        .windows(81)
        .filter(|y| y[40] > y[39].max(y[41]) && y[40] > lowest(&y[..40]).max(lowest(&y[40..])) + 200.0);
    assert!(passes.count() > 0);
}

/// Returns its height every 100 m.
fn cruise_on(name: &str, seed: u64, metres: f64) -> Vec<f64> {
    let terrain = preset(name, seed);
    let mut heights = Vec::new();
    let start = road_near(&terrain, DVec2::splat(if seed == 5 { 1e11 } else { 0.0 }));
    let (mut buggy, mut cruise) = (Buggy::spawn(&terrain, start.x, start.y).unwrap(), Cruise::new());
    let (mut steps, [mut hardest, mut furthest, mut widest]) = (0_u32, [0.0_f64; 3]);
    while buggy.distance() < metres {
        heights.extend((buggy.distance() >= 100.0 * heights.len() as f64).then(|| buggy.position().y));
        let (controls, before) = (cruise.controls(&terrain, &buggy), buggy.velocity());
        buggy.step(&terrain, controls);
        steps += 1;
        // It may start across the road, and has to turn.
        if buggy.distance() > 150.0 {
            let at = buggy.position();
            hardest = hardest.max(buggy.velocity().distance(before) / Buggy::STEP);
            assert!(buggy.velocity().length() > 2.0 && hardest < 25.0, "it crashed at {at} on seed {seed}");
            if steps.is_multiple_of(30) {
                let surface = terrain.surface(at.x, at.z).unwrap();
                assert!(
                    matches!(surface, Surface::Asphalt | Surface::Water)
                        || terrain.floor_below(at).unwrap().structure.is_some(),
                    "it left the road at {at} on seed {seed}"
                );
                widest = widest.max(road_near(&terrain, at.xz()).distance(at.xz()));
                furthest = furthest.max(at.xz().distance(start));
            }
        }
        assert!(f64::from(steps) * Buggy::STEP < 60.0 + buggy.distance() / 10.0, "it dawdles on seed {seed}");
    }
    let speed = 3.6 * buggy.distance() / (f64::from(steps) * Buggy::STEP);
    println!(
        "seed {seed}: {:.0} km at {speed:.0} km/h, {:.0} km out, at most {hardest:.1} m/s² and {widest:.1} m from the middle",
        buggy.distance() / 1e3,
        furthest / 1e3
    );
    assert!(furthest > 4e3);
    heights
}

#[test]
fn the_cruise_finds_a_road_and_with_none_holds_its_heading() {
    let after = |terrain: &Terrain, start: DVec2| {
        let (mut buggy, mut cruise) = (Buggy::spawn(terrain, start.x, start.y).unwrap(), Cruise::new());
        for _ in 0..(120.0 / Buggy::STEP) as u32 {
            let controls = cruise.controls(terrain, &buggy);
            buggy.step(terrain, controls);
        }
        buggy.position().xz()
    };
    let terrain = from_toml("[surface]\nsea_level = 0\n[rivers]\n[roads]");
    let start = road_near(&terrain, DVec2::ZERO) + 100.0;
    let end = after(&terrain, start);
    assert!(terrain.nearest_road(end.x, end.y, 3.0).is_some() && end.distance(start) > 1e3);
    let end = after(&from_toml(""), DVec2::ZERO);
    assert!(end.y < -2e3 && end.x.abs() < 5.0, "{end}");
}

#[test]
fn the_autopilot_finds_its_way_out_of_a_bay_and_round_a_range() {
    // A horseshoe 1.6 km across, which is open away from the target.
    let in_horseshoe = |x: f64, z: f64| {
        (1.0 - (x.hypot(z.min(0.0)) - 800.0).abs() / 120.0).max(0.0) * (6.0 - z / 100.0).clamp(0.0, 1.0)
    };
    [150.0, -30.0].into_par_iter().flat_map(|height| [-400.0, 0.0, 130.0, 300.0].map(|x| (height, x))).for_each(
        |(height, x)| {
            let sea = "version = 1\n[surface]\nsea_level = -1".parse().unwrap();
            let terrain = from_formula(2.0, move |x, z| height * in_horseshoe(x, z)).with_scenery(&sea).unwrap();
            let mut buggy = Buggy::spawn(&terrain, x, 0.0).unwrap();
            let mut seconds = 0.0;
            let has_arrived = drive(&terrain, &mut buggy, DVec2::new(0.0, -1500.0), 900.0, |_| seconds += Buggy::STEP);
            println!("{seconds:.0} s from x = {x}, round ground {height} m high");
            assert!(has_arrived, "held at {}", buggy.position());
        },
    );
}

/// How many times in a minute's drive a tyre or the hull comes onto a boulder that it cannot clear.
fn boulders_met(terrain: &Terrain, near: DVec2, heading: f64) -> usize {
    let start = Buggy::find_start(terrain, near.x, near.y).unwrap();
    let mut buggy = Buggy::spawn_with(terrain, start.x, start.y, heading, Default::default()).unwrap();
    let mut met = std::collections::HashSet::new();
    drive(terrain, &mut buggy, start + DVec2::new(heading.sin(), -heading.cos()) * 1e6, 60.0, |buggy| {
        let at = buggy.position().xz();
        let boulders = terrain.props_in(at - 4.0, at + 4.0).unwrap().filter(|prop| prop.kind == PropKind::Boulder);
        met.extend(
            boulders
                .filter(|prop| prop.radius() > 0.5 && prop.position.xz().distance(at) < prop.radius() + 0.8)
                .map(|prop| prop.id),
        );
    });
    met.len()
}

#[test]
fn the_autopilot_goes_round_boulders() {
    let terrain = preset("alpine", 4711);
    assert_eq!(boulders_met(&terrain, DVec2::new(8357.0, -11700.0), 150_f64.to_radians()), 0);
    let met: usize =
        scattered(DVec2::ZERO, 3e4, 40).into_par_iter().map(|near| boulders_met(&terrain, near, near.x)).sum();
    println!("{met} boulders in 40 minutes");
    // Most are met in a slide down a mountain's side.
    assert!(met <= 12);
}

/// Cruises until it is 1 km from its start or says that it is trapped. Gives the minutes, and whether it got out.
fn cruise_out(terrain: &Terrain, start: DVec2) -> (f64, bool) {
    let (mut buggy, mut cruise) = (Buggy::spawn(terrain, start.x, start.y).unwrap(), Cruise::new());
    let steps = (0..(20.0 * 60.0 / Buggy::STEP) as u32).find(|_| {
        let controls = cruise.controls(terrain, &buggy);
        buggy.step(terrain, controls);
        if buggy.is_stranded() {
            buggy.recover(terrain);
        }
        cruise.is_trapped() || buggy.position().xz().distance(start) > 1e3
    });
    (f64::from(steps.expect("it neither got out nor gave up")) * Buggy::STEP / 60.0, !cruise.is_trapped())
}

#[test]
fn the_cruise_gets_out_of_a_canyon_or_says_that_it_is_trapped() {
    [3, 6].into_par_iter().for_each(|seed| {
        let terrain = preset("canyons", seed);
        let (minutes, is_out) = cruise_out(&terrain, Buggy::find_start(&terrain, 0.0, 0.0).unwrap());
        println!("seed {seed}: out is {is_out} after {minutes:.1} minutes");
        assert!(minutes < 11.0);
    });
}

#[test]
fn walled_in_both_drivers_say_so_and_in_a_dead_end_the_cruise_turns_back() {
    let wall = |metres_out: f64| (3.0 * metres_out).clamp(0.0, 60.0);
    let basin = from_formula(2.0, move |x, z| wall(x.hypot(z) - 120.0));
    let (minutes, is_out) = cruise_out(&basin, DVec2::ZERO);
    assert!(!is_out && (minutes - 5.0).abs() < 0.01, "{minutes}");

    let (mut buggy, mut autopilot) = (Buggy::spawn(&basin, 0.0, 0.0).unwrap(), Autopilot::new(DVec2::X * 2e3));
    assert!((0..(301.0 / Buggy::STEP) as u32).any(|_| {
        let controls = autopilot.controls(&basin, &buggy);
        buggy.step(&basin, controls);
        autopilot.is_trapped()
    }));

    // It is endless, and open only to the south.
    let dead_end = from_formula(2.0, move |x, z| wall(x.hypot(z.min(0.0)) - 60.0));
    assert!(cruise_out(&dead_end, DVec2::ZERO).1);
}
