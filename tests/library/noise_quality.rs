//! The noise has no flat spots, repeats or symmetries, and keeps within its bounds.

use std::collections::HashSet;

use everground::glam::{DVec2, I64Vec2};
use everground::{Recipe, Terrain};

use crate::common::*;

/// One octave has no others to hide its faults behind.
fn one_octave(wavelength: f64, rotate: bool) -> Recipe {
    let layer = format!("kind = 'noise'\namplitude = 1\noctaves = 1\nwavelength = {wavelength}\nrotate = {rotate}");
    format!("version = 1\n[[layer]]\n{layer}").parse().unwrap()
}

fn seeded(recipe: &Recipe, seed: u64) -> Terrain {
    let mut recipe = recipe.clone();
    recipe.seed = seed;
    Terrain::from_recipe(&recipe).unwrap()
}

/// Heights at `side` × `side` vertices, `step` cells apart, each moved by `place`.
fn patch(terrain: &Terrain, side: i64, step: i64, place: impl Fn(I64Vec2) -> I64Vec2) -> Vec<f64> {
    let height = |k| vertex_height(terrain, place(I64Vec2::new(1 + k % side, 1 + k / side) * step)).into();
    (0..side * side).map(height).collect()
}

#[test]
fn a_wavelength_equal_to_the_cell_size_is_not_flat() {
    for (seed, rotate) in (0..50).flat_map(|seed| [(seed, false), (seed, true)]) {
        let heights = patch(&seeded(&one_octave(1.0, rotate), seed), 16, 1, |at| at);
        let swing = (heights.iter().map(|height| height * height).sum::<f64>() / 256.0).sqrt();
        assert!(swing > 0.1, "seed {seed} swings by {swing}");
    }
}

#[test]
fn the_origin_has_another_height_for_each_seed() {
    // A course starts on a platform, which is often at 0.
    for name in Recipe::PRESETS.iter().filter(|name| **name != "course") {
        let heights: HashSet<_> = (0..100).map(|seed| preset(name, seed).height(0.0, 0.0).unwrap().to_bits()).collect();
        assert!(heights.len() > 90, "{name} has only {} heights", heights.len());
    }
}

#[test]
fn distant_and_mirrored_patches_are_uncorrelated() {
    for (seed, wavelength) in (0..8).zip([1.0, 4.0].into_iter().cycle()) {
        let terrain = seeded(&one_octave(wavelength, seed >= 4), seed);
        let step = 2 * wavelength as i64;
        let original = patch(&terrain, 64, step, |at| at);
        let check = |what: &str, place: &dyn Fn(I64Vec2) -> I64Vec2| {
            // Chance alone gives about ±0.02.
            let found = correlation(&original, &patch(&terrain, 64, step, place));
            assert!(found.abs() < 0.1, "seed {seed}, {what}: {found}");
        };
        for shift in [8, 16, 32].into_iter().flat_map(|power| I64Vec2::AXES.map(|axis| axis << power)) {
            check(&format!("moved by {shift}"), &|at| at + shift);
            check(&format!("moved by {shift} wavelengths"), &|at| at + shift * wavelength as i64);
        }
        check("mirrored in x", &|at| I64Vec2::new(-at.x, at.y));
        check("mirrored in z", &|at| I64Vec2::new(at.x, -at.y));
        check("mirrored in both", &|at| -at);
        check("mirrored in x = z", &|at| I64Vec2::new(at.y, at.x));
    }
}

#[test]
fn ten_thousand_seeds_give_unrelated_worlds() {
    let recipe = one_octave(1.5, false);
    let world = |seed| vertex_heights(&seeded(&recipe, seed), I64Vec2::ZERO, 16).into_iter().map(f64::from).collect();
    let [low, high] = [0, 1 << 63].map(|top| (0..5000).map(|seed| world(seed | top)).collect::<Vec<Vec<_>>>());
    let distinct: HashSet<_> = low.iter().chain(&high).map(|world| [0, 99, 255].map(|k| world[k].to_bits())).collect();
    assert_eq!(distinct.len(), 10_000);
    for others in [&low[1..], &high[..]] {
        let found: Vec<_> = low.iter().zip(others).map(|(a, b)| correlation(a, b)).collect();
        assert!(found.iter().all(|found| found.abs() < 0.5), "two worlds are alike");
        assert!((found.iter().sum::<f64>() / 5000.0).abs() < 0.01, "the worlds have something in common");
    }
}

/// The best score that hill climbing from many starts can find.
fn search(score: impl Fn(DVec2) -> f64) -> f64 {
    let best = |points: Vec<DVec2>| points.into_iter().map(|at| (score(at), at)).max_by(|a, b| a.0.total_cmp(&b.0));
    let climb = |mut top: (f64, DVec2)| {
        for reach in (0..12).map(|halvings| 2000.0 / f64::from(1 << halvings)) {
            top = best([scattered(top.1, reach, 30), vec![top.1]].concat()).unwrap();
        }
        top.0
    };
    scattered(DVec2::ZERO, 1e6, 8000)
        .chunks(400)
        .map(|start| climb(best(start.into()).unwrap()))
        .fold(f64::MIN, f64::max)
}

#[test]
fn the_highest_lowest_and_steepest_points_are_within_the_declared_bounds() {
    for (name, terrain) in presets(7).chain([("one octave", seeded(&one_octave(30.0, true), 7))]) {
        let height = |at: DVec2| terrain.height(at.x, at.y).unwrap();
        for extreme in [search(height), -search(|at| -height(at))] {
            assert!(terrain.height_range().contains(&extreme), "{name} reaches {extreme} m");
        }
        let steepest = search(|at| terrain.normal(at.x, at.y).unwrap().y.acos().tan());
        assert!(steepest <= terrain.max_slope(), "{name} slopes by {steepest}");
    }
}
