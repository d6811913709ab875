//! Ground in two tiers, against the manual's formula.

use everground::glam::I64Vec2;
use everground::{Recipe, Terrain};

use crate::common::*;

/// From `points[1]` at 0 to `points[2]` at 1, in Hermite's form.
fn catmull_rom([before, from, to, after]: [f64; 4], t: f64) -> f64 {
    let [start, end] = [(to - before) / 2.0, (after - from) / 2.0];
    from + (to - from) * t * t * (3.0 - 2.0 * t) + start * t * (1.0 - t).powi(2) - end * t * t * (1.0 - t)
}

#[test]
fn it_is_a_spline_through_the_long_waves_plus_the_short_ones() {
    let long = "[[layer]]\nkind = 'ridges'\n[[layer]]\nkind = 'erosion'\n";
    let short = "[[layer]]\nkind = 'noise'\nwavelength = 12\namplitude = 2\noctaves = 3\n";
    let (coarse, whole) = (from_toml(long), from_toml(&format!("{long}{short}")));
    for cells in [4, 8, 16, 32] {
        let tiered = from_toml(&format!("lattice = {cells}\n{long}{short}"));
        for far in DISTANCES {
            for vertex in scattered([far, -far].into(), 5e3, 100).iter().map(|place| place.as_i64vec2()) {
                let (span, within) = (vertex.div_euclid([cells; 2].into()), vertex.rem_euclid([cells; 2].into()));
                let share = within.as_dvec2() / cells as f64;
                let point = |x, z| f64::from(vertex_height(&coarse, (span + I64Vec2::new(x, z)) * cells));
                let rows = [-1, 0, 1, 2].map(|z| catmull_rom([-1, 0, 1, 2].map(|x| point(x, z)), share.x));
                let detail = f64::from(vertex_height(&whole, vertex) - vertex_height(&coarse, vertex));
                let (found, expected) = (vertex_height(&tiered, vertex), catmull_rom(rows, share.y) + detail);
                assert!((f64::from(found) - expected).abs() < 1e-3, "{found} for {expected} at {vertex}");
            }
        }
    }
}

#[test]
fn every_preset_keeps_its_shape_in_two_tiers() {
    // Drained land always has two.
    for &name in Recipe::PRESETS.iter().filter(|&&name| name != "mainland") {
        let [plain, tiered] = [preset(name, 3), Terrain::from_recipe(&in_two_tiers(name, 3)).unwrap()];
        let places = scattered([0.0; 2].into(), 2e4 * plain.cell_size().x, 2000);
        let [before, after] = [&plain, &tiered]
            .map(|terrain| places.iter().map(|at| terrain.height(at.x, at.y).unwrap()).collect::<Vec<_>>());
        assert!(correlation(&before, &after) > 0.999, "{name}");
        assert_ne!(plain.revision(), tiered.revision());
    }
}

#[test]
fn the_key_is_written_only_where_it_is_set_and_takes_four_values() {
    let recipe = in_two_tiers("dunes", 1);
    assert_eq!(recipe.to_string().parse::<Recipe>().unwrap(), recipe);
    assert_eq!(Terrain::from_recipe(&recipe).unwrap().recipe().unwrap().lattice, Some(8));
    assert!(Recipe::PRESETS.iter().all(|name| Recipe::preset(name, 1).unwrap().lattice.is_none()));
    for value in ["0", "12", "64", "4294967304"] {
        let error = format!("version = 3\nlattice = {value}").parse::<Recipe>().unwrap_err();
        assert_mentions(error, &["line 2", "lattice", value, "4, 8, 16 or 32"]);
    }
    let mut in_code = recipe;
    in_code.lattice = Some(7);
    assert_mentions(Terrain::from_recipe(&in_code).unwrap_err(), &["lattice", "7"]);
}
