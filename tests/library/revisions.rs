//! A revision follows a world's content, and nothing else.

use std::collections::HashSet;

use crate::common::*;

#[test]
fn equal_worlds_have_one_revision_however_they_are_written() {
    let brief = from_toml("[[layer]]\nkind = 'noise'");
    assert_eq!(brief.revision(), from_toml("seed = 0\n[[layer]]\ngain = 0.50\nkind = 'Noise'\n[surface]").revision());
    let holed = |hole: f32| unit_field(3, |x, _| if x == 1 { hole } else { 2.0 }).revision();
    assert_eq!(holed(f32::NAN), holed(-f32::NAN));
    assert_eq!(from_formula(1.0, |x, z| x - z).revision(), from_formula(1.0, |x, z| -(z - x)).revision());
}

#[test]
fn any_difference_changes_the_revision() {
    let ramp = |bump: f32| unit_field(9, |x, z| x as f32 + if (x, z) == (8, 8) { bump } else { 0.0 });
    let recipes = ["", "seed = 1", "cell_size = 2", "[[layer]]\nkind = 'noise'", "[[layer]]\nkind = 'ridges'"]
        .into_iter()
        .chain([
            "[[layer]]\nkind = 'noise'\ngain = 0.51",
            "[[layer]]\nkind = 'noise'\nheights = [0, 1]",
            "[surface]\nsea_level = 0",
            "[[scatter]]",
            "[[scatter]]\nkind = 'palm'",
        ]);
    let refined = [(0.5, 1.0, 1), (0.25, 1.0, 1), (0.5, 2.0, 1), (0.5, 1.0, 2)];
    let worlds: Vec<_> = recipes
        .map(from_toml)
        .chain([ramp(0.0), ramp(1e-3), from_formula(1.0, |x, _| x), from_formula(1.0, |_, z| z)])
        .chain(refined.map(|(cell, roughness, seed)| ramp(0.0).refined(cell, roughness, seed).unwrap()))
        .collect();
    assert_eq!(worlds.iter().map(|world| world.revision()).collect::<HashSet<_>>().len(), worlds.len());
}
