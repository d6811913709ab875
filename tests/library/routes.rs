//! Routes against their promises, and against ground whose best route is known.

use everground::glam::{DVec2, DVec3, Vec3Swizzles};
use everground::{Area, Autopilot, Buggy, BuggySettings, Edit, Error, RouteSettings, Surface, Terrain};

use crate::common::*;

fn settings(max_grade: f64) -> RouteSettings {
    let mut settings = RouteSettings::default();
    (settings.max_grade, settings.max_places) = (max_grade, 60_000);
    settings
}

/// Its length, once it is known to keep every promise.
fn checked(terrain: &Terrain, route: &[DVec3], ends: [DVec2; 2], settings: &RouteSettings) -> f64 {
    assert_eq!([route[0].xz(), route[route.len() - 1].xz()], ends);
    assert!(route.iter().all(|point| terrain.height(point.x, point.z) == Some(point.y)));
    let length = |leg: &[DVec3]| {
        let run = leg[0].xz().distance(leg[1].xz());
        assert!(
            run <= settings.spacing + 1e-3 && (leg[1].y - leg[0].y).abs() <= settings.max_grade * run + 1e-9,
            "{leg:?}"
        );
        for point in (0..=50).map(|step| leg[0].lerp(leg[1], f64::from(step) / 50.0)) {
            let ground = terrain.height(point.x, point.z).expect("it crosses no hole");
            assert!(terrain.sea_level().is_none_or(|sea| sea - ground < settings.wading_depth + 0.1), "wet at {point}");
        }
        run
    };
    route.windows(2).map(length).sum()
}

fn length(terrain: &Terrain, ends: [DVec2; 2], settings: &RouteSettings) -> Result<f64, Error> {
    terrain.find_route(ends[0], ends[1], settings).map(|route| checked(terrain, &route, ends, settings))
}

#[test]
fn routes_on_the_landforms_keep_their_promises() {
    for (name, out) in [("highlands", 0.0), ("highlands", 1e12), ("islands", 0.0), ("dunes", -1e9), ("canyons", 0.0)] {
        let terrain = preset(name, 1);
        let starts = scattered(DVec2::splat(out), 2e4, 6)
            .into_iter()
            .filter_map(|near| Buggy::find_start(&terrain, near.x, near.y));
        let found = starts
            .filter(|&start| length(&terrain, [start, start + DVec2::new(300.0, 170.0)], &settings(0.25)).is_ok());
        assert!(found.count() >= 1, "{name}");
    }
}

#[test]
fn a_route_is_nearly_as_short_as_can_be() {
    let ends = [DVec2::new(-200.0, 0.0), DVec2::new(200.0, 3.0)];
    assert!(length(&from_toml(""), ends, &settings(0.1)).unwrap() < 404.0);
    assert_eq!(length(&from_toml(""), [ends[0]; 2], &settings(0.1)).unwrap(), 0.0);
    // Up a slope of 0.3 at a grade of 0.1, it has to be three times as long.
    let zigzag = length(&from_formula(1.0, |x, _| 0.3 * x), ends, &settings(0.1)).unwrap();
    assert!((1200.0..1400.0).contains(&zigzag), "{zigzag}");
    // Two tangents and an arc of 60°.
    let (island, obstacle) = (from_toml("[surface]\nsea_level = -0.01"), Area::disc(DVec2::ZERO, 100.0));
    let best = 2.0 * 30_000_f64.sqrt() + 100.0 * std::f64::consts::FRAC_PI_3;
    for edit in [Edit::hole(obstacle.clone()), Edit::lower(obstacle, 0.5).with_blend(0.0)] {
        let found = length(&island.edited(&edit).unwrap(), ends, &settings(0.2)).unwrap();
        assert!((best - 5.0..best * 1.1).contains(&found), "{found} round {edit}");
    }
}

#[test]
fn a_thin_moat_is_waded_or_else_reported() {
    let ring =
        Vec::from_iter((0..=12).map(|step| DVec2::from_angle(f64::from(step) * std::f64::consts::FRAC_PI_6) * 50.0));
    let (plain, ends) = (from_toml("[surface]\nsea_level = -0.1"), [DVec2::ZERO, DVec2::new(200.0, 0.0)]);
    let moat = plain.edited(&Edit::trench(&ring, 2.5, 0.5).with_blend(0.0)).unwrap();
    let slit = plain.edited(&Edit::hole(Area::path(&ring, 1.5))).unwrap();
    let refusal = |terrain, ends| length(terrain, ends, &settings(1.0)).unwrap_err().to_string();
    assert!(refusal(&moat, ends).contains("close in the start") && refusal(&slit, ends).contains("close in the start"));
    assert!(refusal(&moat, [ends[1], ends[0]]).contains("max_places"));
    assert!(refusal(&moat, [ends[0], ring[0]]).contains("goal is under water"));
    assert!(refusal(&moat, [DVec2::NAN, ends[1]]).contains("not on the ground"));
    assert!(refusal(&moat, [ends[1], DVec2::splat(1e11)]).contains("m apart"));
    let mut wading = settings(1.0);
    wading.wading_depth = 0.5;
    assert!(length(&moat, ends, &wading).unwrap() < 201.0);
}

#[test]
fn the_autopilot_keeps_to_a_routed_road_up_a_wooded_hill() {
    let hill = Edit::raise(Area::disc(DVec2::ZERO, 20.0), 60.0).with_blend(200.0);
    let plain = from_toml("[[layer]]\nkind = 'noise'\namplitude = 2\n[[scatter]]\ncover = 1").edited(&hill).unwrap();
    let route = plain.plan_road(DVec2::new(0.0, 260.0), DVec2::ZERO, &settings(0.15)).unwrap();
    let terrain = plain.edited(&Edit::road(&route, 7.0).with_material(Surface::Gravel).clearing_props()).unwrap();
    let (start, ahead) = (route[0].xz(), (route[1] - route[0]).xz());
    let mut buggy =
        Buggy::spawn_with(&terrain, start.x, start.y, ahead.x.atan2(-ahead.y), BuggySettings::default()).unwrap();
    let mut autopilot = Autopilot::new(start);
    for _ in 0..(90.0 / Buggy::STEP) as u32 {
        let controls = autopilot.controls_along(&terrain, &buggy, &route);
        buggy.step(&terrain, controls);
        assert_eq!(
            terrain.surface(buggy.position().x, buggy.position().z),
            Some(Surface::Gravel),
            "at {}",
            buggy.position()
        );
    }
    assert!(buggy.position().xz().length() < 7.0, "it has come to {}", buggy.position());
}

#[test]
fn a_planned_road_has_round_bends_and_keeps_its_grade_and_its_ends() {
    let (terrain, settings, mut planned) = (preset("highlands", 1), settings(0.15), 0);
    for from in scattered(DVec2::splat(1e9), 2e4, 16) {
        let ends = [from, from + DVec2::new(-200.0, 300.0)];
        let Ok(road) = terrain.plan_road(ends[0], ends[1], &settings) else { continue };
        assert_eq!(
            [road[0], road[road.len() - 1]],
            ends.map(|end| end.extend(terrain.height(end.x, end.y).unwrap()).xzy())
        );
        for trio in road.windows(3) {
            let (before, after) = (trio[1] - trio[0], trio[2] - trio[1]);
            assert!([before, after].iter().all(|leg| leg.y.abs() <= 0.15 * leg.xz().length() + 1e-6));
            // The circle through three points.
            let radius = (before + after).xz().length() / (2.0 * before.xz().angle_to(after.xz()).sin().abs());
            assert!(radius > 0.95 * settings.spacing, "{radius}");
        }
        assert!(road.iter().all(|point| (terrain.height(point.x, point.z).unwrap() - point.y).abs() <= 12.0));
        planned += 1;
    }
    assert!(planned >= 5);
    assert!(from_toml("").plan_road(DVec2::ONE, DVec2::ONE, &settings).is_err());
    let far = from_toml("").plan_road(DVec2::ZERO, DVec2::X * 4e4, &RouteSettings::default()).unwrap();
    assert!(from_toml("").edited(&Edit::road(&far, 6.0)).is_ok());
}
