//! Layers against their formulas in `f64`.

use everground::glam::I64Vec2;

use crate::common::*;

const HILLS: &str = "seed = 3\n[[layer]]\nkind = 'noise'\namplitude = 100\nwavelength = 25\n";

fn heights(recipe: &str) -> impl Iterator<Item = f64> + use<> {
    vertex_heights(&from_toml(recipe), I64Vec2::splat(-50), 100).into_iter().map(f64::from)
}

fn assert_maps_heights(layer: &str, formula: impl Fn(f64) -> f64) {
    for (before, after) in heights(HILLS).zip(heights(&format!("{HILLS}[[layer]]\n{layer}"))) {
        assert!((after - formula(before)).abs() < 2e-3, "{before} became {after}, not {}:\n{layer}", formula(before));
    }
}

fn smoothstep(from: f64, to: f64, at: f64) -> f64 {
    let t = ((at - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn terrace(height: f64, step: f64, riser: f64) -> f64 {
    let tread = (height / step).floor() * step;
    tread + step * smoothstep(0.5 - riser / 2.0, 0.5 + riser / 2.0, (height - tread) / step)
}

#[test]
fn terraces_are_level_treads_joined_by_smooth_risers() {
    for (step, riser, strength) in [(40.0, 0.3, 1.0), (7.0, 1.0, 0.5), (25.0, 0.05, 0.8), (10.0, 0.5, 0.0)] {
        let layer = format!("kind = 'terraces'\nstep = {step}\nriser = {riser}\nstrength = {strength}");
        assert_maps_heights(&layer, |height| height + strength * (terrace(height, step, riser) - height));
    }
}

#[test]
fn a_curve_is_its_polyline_averaged_over_the_rounding() {
    let polyline = |height: f64| match height {
        ..-10.0 => 0.1 * (height + 10.0),
        ..30.0 => 2.0 * (height + 10.0),
        _ => 80.0 - 0.5 * (height - 30.0),
    };
    for rounding in [0.01, 5.0, 30.0] {
        let layer =
            format!("kind = 'curve'\npoints = [[-60, -5], [-10, 0], [30, 80], [50, 70]]\nrounding = {rounding}");
        let offset = |k: i32| (f64::from(k) + 0.5) / 200.0 * rounding;
        assert_maps_heights(&layer, |height| (-200..200).map(|k| polyline(height + offset(k))).sum::<f64>() / 400.0);
    }
}

#[test]
fn a_height_gate_fades_its_layer_in_either_way_round() {
    for (from, to) in [(-20.0, 45.0), (45.0, -20.0)] {
        let layer = format!("kind = 'terraces'\nstep = 40\nriser = 0.3\nstrength = 1\nheights = [{from}, {to}]");
        let formula = |height| height + smoothstep(from, to, height) * (terrace(height, 40.0, 0.3) - height);
        assert_maps_heights(&layer, formula);
    }
}

#[test]
fn a_mask_gate_keeps_its_layer_to_the_masks_regions() {
    let mask = |lift| format!("seed = 3\n[[layer]]\nkind = 'mask'\nwavelength = 40\nlift = {lift}\n");
    let gated = format!("{}{}mask = [-0.2, 0.4]", mask(0), HILLS.trim_start_matches("seed = 3"));
    for ((mask, hills), found) in heights(&mask(1)).zip(heights(HILLS)).zip(heights(&gated)) {
        assert!((found - hills * smoothstep(-0.2, 0.4, mask)).abs() < 1e-3);
    }
}

#[test]
fn erosion_leaves_flat_ground_alone() {
    assert!(heights("[[layer]]\nkind = 'erosion'").all(|height| height == 0.0));
}

#[test]
fn a_warp_of_zero_ends_an_earlier_warp() {
    let after = |warps: &str| heights(&HILLS.replace("[[layer]]", &format!("{warps}\n[[layer]]")));
    assert!(after("[[layer]]\nkind = 'warp'").ne(heights(HILLS)));
    assert!(after("[[layer]]\nkind = 'warp'\n[[layer]]\nkind = 'warp'\namplitude = 0").eq(heights(HILLS)));
}

#[test]
fn craters_are_round_bowls_with_rims_and_no_deeper_than_asked() {
    let terrain = from_toml("[[layer]]\nkind = 'craters'\ndiameter = 100\noctaves = 1\ndepth = 0.2\ndensity = 0.5");
    let (side, mut diameters) = (2000, Vec::new());
    let heights = vertex_heights(&terrain, I64Vec2::ZERO, side);
    for k in 100 * side..(side - 100) * side {
        let is_lowest = [k - 1, k + 1, k - side, k + side].iter().all(|&other| heights[k] < heights[other]);
        if !is_lowest || !(100..side - 100).contains(&(k % side)) {
            continue;
        }
        let rim =
            |step: isize| (1..60).max_by_key(|&n| (heights[k.wrapping_add_signed(n * step)] * 1e5) as i32).unwrap();
        let [east, west, south, north] = [1, -1, side as isize, -(side as isize)].map(rim);
        assert!((east + west).abs_diff(north + south) <= 2 && heights[k + east as usize] > 0.0);
        let diameter = (east + west) as f32;
        assert!((0.04..0.205).contains(&(-heights[k] / diameter)) && (42.0..106.0).contains(&diameter), "{diameter}");
        diameters.push(diameter);
    }
    // Half of the 94 lattice cells, of 185 m, that the search covers.
    assert!((28..66).contains(&diameters.len()), "{}", diameters.len());
}
