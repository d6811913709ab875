//! Ranges, seas and biomes where the user puts them.

use everground::glam::DVec2;
use everground::{Area, Recipe, Region, Terrain};
use rayon::prelude::*;

use crate::common::{assert_mentions, preset, scattered};
use crate::continent::{height, level, random_regions, river_along};

#[test]
fn the_manuals_recipe_has_mountains_north_sea_south_and_desert_east_on_any_seed() {
    let text = include_str!("../../docs/regions.toml");
    assert!(text.lines().count() < 15);
    (0..20).into_par_iter().for_each(|seed| {
        let mut recipe: Recipe = text.parse().unwrap();
        recipe.seed = seed;
        let terrain = Terrain::from_recipe(&recipe).unwrap();
        let north = scattered(DVec2::new(0.0, -30e3), 1.0, 600)
            .into_iter()
            .map(|at| DVec2::new(at.x * 3e4, -30e3 + (at.y + 30e3) * 7e3));
        let summit = north.map(|at| height(&terrain, at)).fold(0.0, f64::max);
        assert!((2000.0..3500.0).contains(&summit), "{summit} m on seed {seed}");
        for at in scattered(DVec2::new(0.0, 40e3), 10e3, 40) {
            assert_eq!(level(&terrain, at), Some(0.0), "at {at} on seed {seed}");
            assert_eq!(terrain.nearest_road(at.x, at.y, 1e3), None);
        }
        for at in scattered(DVec2::new(28e3, 0.0), 8e3, 20) {
            assert!(
                terrain.biome(at.x, at.y) == Some("desert") && height(&terrain, at) > -5.0,
                "at {at} on seed {seed}"
            );
        }
    });
}

#[test]
fn outside_their_reach_the_world_is_unchanged() {
    (0..6).into_par_iter().for_each(|seed| {
        let mut recipe = Recipe::preset("mainland", seed).unwrap();
        let disc = Area::disc(DVec2::ZERO, 8e3);
        let region = if seed % 2 == 0 { Region::sea(disc) } else { Region::range(disc, 1200.0) };
        recipe.regions.push(region.with_blend(12e3));
        let (before, after) = (preset("mainland", seed), Terrain::from_recipe(&recipe).unwrap());
        assert!(height(&before, DVec2::ZERO) != height(&after, DVec2::ZERO) && before.revision() != after.revision());
        for at in (0..150).map(|k| DVec2::from_angle(k.into()) * (20e3 + 50e3)) {
            let [before, after] = [&before, &after]
                .map(|terrain| (height(terrain, at), level(terrain, at), terrain.material(at.x, at.y)));
            assert_eq!(before, after, "at {at} on seed {seed}");
        }
    });
}

#[test]
fn regions_print_and_read_back() {
    let mut recipe = Recipe::preset("mainland", 1).unwrap();
    recipe.regions = random_regions(1, DVec2::splat(1e11), 30);
    recipe.regions.push(Region::sea(Area::rectangle(DVec2::ZERO, DVec2::splat(1e4))).with_turn(30.0));
    assert_eq!(recipe.to_string().parse::<Recipe>().unwrap(), recipe);
}

#[test]
fn a_bad_region_is_refused_by_name() {
    let refusal =
        |keys: &str| format!("version = 3\npreset = 'mainland'\n[[region]]\n{keys}").parse::<Recipe>().unwrap_err();
    let disc = |keys: &str| refusal(&format!("centre = [0, 0]\nradius = 9000\n{keys}"));
    assert_mentions(disc(""), &["line 3", "summits", "sea = true", "biome"]);
    assert_mentions(disc("sea = true\nsummits = 900"), &["just one"]);
    assert_mentions(disc("summit = 900"), &["line 6", "summits"]);
    assert_mentions(disc("summits = 9000"), &["summits", "4000"]);
    assert_mentions(disc("summits = nan"), &["summits"]);
    assert_mentions(disc("biome = 'dessert'"), &["region 1", "desert"]);
    assert_mentions(disc("sea = true\nturn = 5"), &["turn", "size"]);
    assert_mentions(refusal("centre = [0, 0]\nradius = 12\nsea = true"), &["radius", "100"]);
    assert_mentions(refusal("points = [[0, 0], [9000, 0]]\nsea = true"), &["width"]);
    assert_mentions(refusal("points = [[0, 0], [0, 0]]\nwidth = 9000\nsea = true"), &["length"]);

    let mut recipe = Recipe::preset("continent", 1).unwrap();
    recipe.regions = random_regions(1, DVec2::ZERO, 1);
    assert_mentions(Terrain::from_recipe(&recipe).unwrap_err(), &["drainage", "mainland"]);
    recipe.regions = random_regions(1, DVec2::ZERO, 65);
    assert_mentions(Terrain::from_recipe(&recipe).unwrap_err(), &["regions", "64"]);
}

#[test]
fn an_island_on_a_level_sea_bed_has_rivers_and_roads() {
    let mut recipe = Recipe::preset("mainland", 1).unwrap();
    let disc = |radius: f64| Area::disc(DVec2::ZERO, radius);
    recipe.regions = vec![Region::sea(disc(1e5)), Region::range(disc(3e4), 2000.0)];
    let terrain = Terrain::from_recipe(&recipe).unwrap();
    assert!(terrain.nearest_road(0.0, 0.0, 15e3).is_some());
    assert!(river_along(&terrain, DVec2::new(-15e3, 15e3), DVec2::X).is_some());
}
