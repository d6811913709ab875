//! Surfaces, trees and boulders.

use everground::glam::{DVec2, Vec3Swizzles};
use everground::{Layer, Prop, PropKind, Recipe, Surface, Terrain};

use crate::common::{from_toml, preset, presets, scattered, unit_field};

const LANDFORMS: [&str; 5] = ["highlands", "alpine", "dunes", "canyons", "islands"];

fn props(terrain: &Terrain, min: DVec2, max: DVec2) -> Vec<Prop> {
    sorted(terrain.props_in(min, max).unwrap().collect())
}

fn sorted(mut props: Vec<Prop>) -> Vec<Prop> {
    props.sort_by(|a, b| a.variety.total_cmp(&b.variety));
    props
}

#[test]
fn props_stand_exactly_on_dry_ground_whatever_box_is_asked_for() {
    for (name, out) in LANDFORMS.into_iter().flat_map(|name| [(name, 0.0), (name, -1e11)]) {
        let (terrain, mut count) = (preset(name, 1), 0);
        for min in scattered(DVec2::splat(out), 9000.0, 40) {
            let (cut, max) = (min + DVec2::new(61.3, 110.0), min + 170.0);
            let whole = props(&terrain, min, max);
            let parts = [
                (min, cut),
                (cut, max),
                (min.with_x(cut.x), max.with_y(cut.y)),
                (min.with_y(cut.y), max.with_x(cut.x)),
            ];
            assert_eq!(sorted(parts.iter().flat_map(|&(min, max)| props(&terrain, min, max)).collect()), whole);
            for Prop { position, .. } in &whole {
                assert_eq!(terrain.height(position.x, position.z), Some(position.y));
                assert_ne!(terrain.surface(position.x, position.z), Some(Surface::Water));
            }
            count += whole.len();
        }
        assert!(count > 20, "{name} has only {count} props");
    }
}

#[test]
fn props_keep_to_their_rule() {
    let hills = "[[layer]]\nkind = 'noise'\namplitude = 150\n[[scatter]]\nspacing = 8\nsize = 10\ncover = 1";
    let terrain = from_toml(&format!("{hills}\nmin_height = -20\nmax_height = 90\nmax_slope = 20"));
    let found = props(&terrain, DVec2::ZERO, DVec2::splat(1500.0));
    assert!(found.len() > 1000);
    for prop in found {
        let slope = terrain.normal(prop.position.x, prop.position.z).unwrap().y.acos().to_degrees();
        assert!(
            (-20.0..90.0).contains(&prop.position.y) && slope < 20.2 && (5.0..15.0).contains(&prop.height),
            "{prop:?}"
        );
        assert_eq!(prop.kind, PropKind::Conifer);
    }
}

#[test]
fn cover_is_roughly_the_share_of_the_land_with_stands() {
    for cover in [0.0, 0.2, 0.5, 0.8, 1.0] {
        let terrain = from_toml(&format!("[[scatter]]\nspacing = 200\nstrays = 0\ncover = {cover}"));
        let share = props(&terrain, DVec2::ZERO, DVec2::splat(20_000.0)).len() as f64 / 1e4;
        assert!((share - cover).abs() < if cover % 1.0 == 0.0 { 1e-9 } else { 0.07 }, "{share} for {cover}");
    }
}

#[test]
fn a_wild_rectangle_is_refused_or_empty() {
    let terrain = Terrain::new(1);
    assert!(
        terrain.props_in(DVec2::NEG_INFINITY, DVec2::INFINITY).is_err()
            && terrain.props_in(DVec2::NAN, DVec2::ONE).is_err()
    );
    assert!(
        props(&terrain, DVec2::splat(900.0), DVec2::ZERO).is_empty()
            && props(&terrain, DVec2::splat(1e300), DVec2::MAX).is_empty()
    );
}

#[test]
fn surfaces_follow_height_and_slope() {
    let rules = "[surface]\nsea_level = -300\nsand_line = -280\nsnow_line = 300\nrock_slope = 30";
    let terrain = from_toml(&format!("[[layer]]\nkind = 'noise'\namplitude = 400\nwavelength = 4000\n{rules}"));
    let mut seen = std::collections::HashSet::new();
    for DVec2 { x, y: z } in scattered(DVec2::ZERO, 30_000.0, 20_000) {
        let (height, slope) = (terrain.height(x, z).unwrap(), terrain.normal(x, z).unwrap().y.acos().to_degrees());
        // Borders are ragged, so only points well inside a surface are certain.
        let expected = match (height, slope) {
            (..-300.0, _) => Surface::Water,
            (-300.0..-285.0, ..22.0) => Surface::Sand,
            (-275.0..150.0, ..22.0) => Surface::Grass,
            (-300.0..150.0, 38.0..) => Surface::Rock,
            (450.0.., ..30.0) => Surface::Snow,
            _ => continue,
        };
        assert_eq!(terrain.surface(x, z), Some(expected), "at {height} m and {slope}°");
        seen.insert(expected);
    }
    assert_eq!((seen.len(), terrain.sea_level()), (5, Some(-300.0)));
}

/// The spread of heights and the mean slope, over 200 km.
fn character(terrain: &Terrain, out: f64) -> [f64; 2] {
    let points = scattered(DVec2::splat(out), 100_000.0, 4000);
    let mean =
        |value: &dyn Fn(f64, f64) -> f64| points.iter().map(|at| value(at.x, at.y)).sum::<f64>() / points.len() as f64;
    let middle = mean(&|x, z| terrain.height(x, z).unwrap());
    [mean(&|x, z| (terrain.height(x, z).unwrap() - middle).abs()), mean(&|x, z| terrain.normal(x, z).unwrap().y.acos())]
}

#[test]
fn every_preset_is_the_same_in_kind_far_out() {
    // A course is harder far out.
    for (name, terrain) in presets(2).filter(|(name, _)| *name != "course") {
        let (near, far) = (character(&terrain, 0.0), character(&terrain, 1e11));
        assert!(
            near.iter().zip(far).all(|(near, far)| (0.75..1.33).contains(&(near / far))),
            "{name}: {near:?} and {far:?}"
        );
    }
}

/// The mean of cos 4θ over the slopes' directions: 1 along the axes and -1 along the diagonals.
fn axis_bias(terrain: &Terrain) -> f64 {
    let normals = scattered(DVec2::ZERO, 300_000.0, 8000).into_iter().map(|at| terrain.normal(at.x, at.y).unwrap());
    normals.map(|normal| (4.0 * normal.z.atan2(normal.x)).cos()).sum::<f64>() / 8000.0
}

#[test]
fn slopes_favour_no_axis_of_the_grid() {
    for name in LANDFORMS {
        // Dunes do favour their wind. Turning it by 45° reverses that bias, and leaves the grid's.
        let mut turned = Recipe::preset(name, 3).unwrap();
        for layer in &mut turned.layers {
            if let Layer::Dunes(dunes) = layer {
                dunes.heading = (dunes.heading + 45.0) % 360.0;
            }
        }
        let bias = (axis_bias(&preset(name, 3)) + axis_bias(&Terrain::from_recipe(&turned).unwrap())) / 2.0;
        assert!(bias.abs() < 0.08, "{name}: {bias}");
    }
}

#[test]
fn gullies_run_downhill() {
    let slope = "[[layer]]\nkind = 'noise'\namplitude = 9000\nwavelength = 20000\noctaves = 1";
    let (plain, eroded) = (from_toml(slope), from_toml(&format!("{slope}\n[[layer]]\nkind = 'erosion'\noctaves = 1")));
    let (mut along, mut across) = (0.0, 0.0);
    for at in scattered(DVec2::ZERO, 30_000.0, 3000) {
        let normal = plain.normal(at.x, at.y).unwrap();
        let downhill = normal.xz().normalize() * 20.0;
        let cut = |at: DVec2| eroded.height(at.x, at.y).unwrap() - plain.height(at.x, at.y).unwrap();
        along += (cut(at + downhill) - cut(at)).abs();
        across += (cut(at + downhill.perp()) - cut(at)).abs();
    }
    assert!(across > 2.5 * along, "{across} across and {along} along");
}

#[test]
fn scenery_dresses_other_ground_as_it_does_its_own() {
    let recipe = everground::Recipe::preset("canyons", 3).unwrap();
    let (endless, corner) = (preset("canyons", 3), DVec2::splat(600.0));
    let bare = everground::Terrain::from_field(endless.bake(-corner, corner).unwrap());
    let dressed = bare.with_scenery(&recipe).unwrap();
    let props = |terrain: &everground::Terrain| {
        terrain.props_in(-corner, corner).unwrap().map(|prop| (prop.kind, prop.height)).collect::<Vec<_>>()
    };
    assert!(props(&bare).is_empty() && props(&dressed).len() > 100);
    assert_eq!(props(&dressed), props(&endless));
    for DVec2 { x, y: z } in scattered(DVec2::ZERO, 600.0, 2000) {
        assert_eq!((dressed.height(x, z), dressed.surface(x, z)), (bare.height(x, z), endless.surface(x, z)));
    }
}

#[test]
fn water_stands_only_over_ground_below_the_sea() {
    let sea = "version = 1\n[surface]\nsea_level = 2.5".parse().unwrap();
    let ramp = unit_field(9, |x, _| x as f32).with_scenery(&sea).unwrap();
    assert_eq!([-1.0, 2.4, 2.6, f64::NAN].map(|x| ramp.water_level(x, 1.0)), [None, Some(2.5), None, None]);
}
