//! Edits that lie on each other by the hundred, and the limits on paths.

use everground::glam::{DVec2, DVec3, I64Vec2};
use everground::{Area, Edit, Recipe, Surface, Terrain};
use rand::Rng;

use crate::common::edits::Site;
use crate::common::*;

#[test]
fn a_deep_pile_is_the_sum_of_its_raises_at_every_visit() {
    let centres = scattered(DVec2::ZERO, 150.0, 700);
    let raise = |&centre: &DVec2| Edit::raise(Area::disc(centre, 100.0), 0.25).with_blend(0.0);
    let edits: Vec<_> = centres.iter().map(raise).collect();
    let mut terrain = from_toml("");
    // Each version is asked until it remembers, and shares that memory with the next.
    for (done, edits) in (100..).step_by(100).zip(edits.chunks(100)) {
        terrain = terrain.with_edits(edits).unwrap();
        for place in scattered(DVec2::ZERO, 20.0, 400).iter().map(|place| place.round()) {
            let under = centres[..done].iter().filter(|centre| centre.distance(place) <= 100.0).count();
            assert_eq!(terrain.height(place.x, place.y), Some(0.25 * under as f64), "{done} at {place}");
        }
    }
}

#[test]
fn branches_of_a_pile_share_a_memory_and_keep_their_own_ground() {
    let (plain, site) = (preset("fbm", 1), Site { centre: DVec2::ZERO, reach: 20.0, largest: 400.0, has_holes: true });
    let trunk = site.edited(&plain, 300, 1);
    let branches = [trunk.clone(), site.edited(&trunk, 70, 2), site.edited(&trunk, 70, 3)];
    let look = |terrain: &Terrain| {
        let places = scattered(DVec2::ZERO, 20.0, 60);
        let singly: Vec<_> =
            places.iter().map(|at| (terrain.height(at.x, at.y), terrain.surface(at.x, at.y))).collect();
        format!("{singly:?} {:?}", vertex_heights(terrain, I64Vec2::splat(-20), 40))
    };
    let expected = branches.each_ref().map(|branch| look(&branch.with_cache(0)));
    assert!(expected[0] != expected[1] && expected[1] != expected[2]);
    (0..5).for_each(|_| assert!(branches.each_ref().map(look) == expected));
}

#[test]
fn ten_times_the_wide_edits_take_about_ten_times_the_memory() {
    let bytes = |count| {
        let raise = |centre| Edit::raise(Area::disc(centre, 100.0), 0.1);
        let edits: Vec<_> = scattered(DVec2::ZERO, 2e3, count).into_iter().map(raise).collect();
        allocation_counter::measure(|| _ = from_toml("").with_edits(&edits).unwrap()).bytes_max
    };
    assert!(bytes(4000) < 20 * bytes(400));
}

#[test]
fn paths_past_their_limits_are_refused_before_memory_is_taken() {
    let coil: Vec<_> =
        (0..16_384).map(|k| DVec2::from_angle(k.into()) * 3.0).map(|at| DVec3::new(at.x, 0.0, at.y)).collect();
    let tangled = vec![Edit::road(&coil, 4.0).with_blend(100.0)];
    let spoke = |k: u32| DVec2::from_angle(f64::from(k / 2) + 3.1 * f64::from(k % 2)) * 15.0;
    let star = vec![Edit::trench(&(0..3000).map(spoke).collect::<Vec<_>>(), 2.0, 1.0)];
    let straight = |k: u32| Edit::road(&[DVec3::Z * f64::from(k), DVec3::new(1e4, 0.0, 1e4 - f64::from(k))], 6.0);
    let plain = from_toml("");
    let many = (0..8000).map(straight).collect();
    for (edits, cause) in [(tangled, "fewer points or a smaller blend"), (star, "crowded"), (many, "paths")] {
        let heap = allocation_counter::measure(|| assert_mentions(plain.with_edits(&edits).unwrap_err(), &[cause]));
        assert!(heap.bytes_max < 1 << 20, "{heap:?}");
        let mut recipe = Recipe::default();
        recipe.edits = edits;
        assert_mentions(Terrain::from_recipe(&recipe).unwrap_err(), &[cause]);
    }
}

#[test]
fn a_remembered_pile_keeps_the_small_edits_that_are_baked_under_it() {
    let small = vec![Edit::crater(DVec2::splat(2.0), 1.0, 1.0); 16];
    let wide = vec![Edit::raise(Area::disc(DVec2::ZERO, 200.0), 1.0); 8];
    let edits = [vec![Edit::crater(DVec2::splat(100.0), 1.0, 1.0)], small, wide].concat();
    let terrain = from_toml("").with_edits(&edits).unwrap();
    // The tile is remembered by way of a cell that the craters miss.
    (0..9).for_each(|_| assert_eq!(terrain.height(13.5, 13.5), Some(8.0)));
    assert_eq!(terrain.height(2.0, 2.0), Some(-8.0));
}

#[test]
fn layers_of_small_and_wide_edits_give_the_same_ground_with_any_memory() {
    for seed in 0..40 {
        let (mut terrain, random) = (from_toml(""), &mut random(seed));
        for _ in 0..6 {
            let (centre, size) = (DVec2::new(random.gen_range(0.0..90.0), 9.0), 1.5_f64.powi(random.gen_range(0..15)));
            let edit = |&at: &DVec2| match random.gen_range(0..3) {
                0 => Edit::paint(Area::disc(at, size), [Surface::Sand, Surface::Snow][random.gen_range(0..2)]),
                _ => Edit::crater(at, size, 1.0),
            };
            let edits: Vec<_> =
                scattered(centre, 2.0, [2, 20, 50][(seed + size as u64) as usize % 3]).iter().map(edit).collect();
            terrain = terrain.with_edits(&edits).unwrap();
            let look = |terrain: &Terrain, at: DVec2| (terrain.height(at.x, at.y), terrain.surface(at.x, at.y));
            let plain = terrain.with_cache(0);
            for at in scattered(DVec2::ONE, 1.0, 150).into_iter().map(|share| share * DVec2::new(45.0, 8.0)) {
                assert_eq!(look(&terrain, at), look(&plain, at), "seed {seed}");
            }
        }
    }
}
