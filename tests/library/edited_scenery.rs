//! Painting, clearing and single props, against plain geometry.

use std::collections::HashSet;

use everground::glam::{DVec2, Vec3Swizzles};
use everground::{Area, Edit, Prop, PropId, PropKind, Recipe, Surface, Terrain};
use rand::Rng;

use crate::common::*;

const WOODS: &str = "[[scatter]]\nspacing = 4\ncover = 1\n[[scatter]]\nkind = 'boulder'\nsize = 1\nstrays = 0.5";

fn props(terrain: &Terrain, centre: DVec2) -> Vec<Prop> {
    terrain.props_in(centre - 100.0, centre + 100.0).unwrap().collect()
}

#[test]
fn the_last_paint_over_a_point_is_its_surface() {
    let coarse = field([9, 9], DVec2::splat(-120.0), DVec2::splat(30.0), |_, _| 0.0);
    let sandy = from_toml("[surface]\nsand_line = 50");
    for (mut terrain, centre, natural) in
        [(sandy, DVec2::splat(1e12), Surface::Sand), (coarse, DVec2::ZERO, Surface::Grass)]
    {
        let (random, mut discs) = (&mut random(1), Vec::new());
        let materials: Vec<_> = Surface::ALL.iter().filter(|&&material| material != Surface::Water).collect();
        for place in scattered(centre, 70.0, 150) {
            let (radius, material) = (random.gen_range(3.0..14.0), *materials[random.gen_range(0..materials.len())]);
            terrain = terrain.edited(&Edit::paint(Area::disc(place, radius), material)).unwrap();
            discs.push((place, radius, material));
        }
        let mut checked = 0;
        for point in path(centre, 90.0, 20_000) {
            // Where borders meet, they are blurred over a cell.
            if discs.iter().filter(|(place, radius, _)| (place.distance(point) - radius).abs() < 1.5).count() > 1
                || discs.iter().any(|(place, radius, _)| (place.distance(point) - radius).abs() < 0.1)
            {
                continue;
            }
            let last = discs.iter().rfind(|(place, radius, _)| place.distance(point) < *radius);
            assert_eq!(terrain.surface(point.x, point.y), Some(last.map_or(natural, |disc| disc.2)), "at {point}");
            checked += 1;
        }
        assert!(checked > 8000);
    }
}

#[test]
fn clearing_removes_the_props_in_its_area_and_no_others() {
    let (plain, centre) = (from_toml(WOODS), DVec2::new(-1e12, 77.0));
    let planted: Vec<_> =
        scattered(centre, 60.0, 200).into_iter().map(|place| Edit::place_prop(PropKind::Palm, place, 9.0)).collect();
    let planted = plain.with_edits(&planted).unwrap();
    let pad = Edit::flatten(centre, 30.0, 0.0).clearing_props();
    for (edit, radius) in [(Edit::clear(Area::disc(centre, 30.0)), 30.0), (pad, 34.0)] {
        let cleared = planted.edited(&edit).unwrap();
        let left: HashSet<_> = props(&cleared, centre).iter().map(|prop| prop.id).collect();
        for prop in props(&planted, centre) {
            let gap = prop.position.xz().distance(centre) - radius;
            assert!(gap.abs() < 0.05 || left.contains(&prop.id) == (gap > 0.0), "{prop:?}");
        }
        let replanted = cleared.edited(&Edit::place_prop(PropKind::Shrub, centre, 1.0)).unwrap();
        assert_eq!(props(&replanted, centre).len(), left.len() + 1);
    }
}

#[test]
fn a_prop_keeps_its_id_and_stands_on_edited_ground() {
    let (plain, centre) = (from_toml(WOODS), DVec2::splat(3e11));
    let plain = plain.edited(&Edit::place_prop(PropKind::Boulder, centre + 0.25, 2.0)).unwrap();
    let (before, raised) = (props(&plain, centre), plain.edited(&Edit::raise(Area::disc(centre, 500.0), 7.0)).unwrap());
    assert_eq!(before.iter().map(|prop| prop.id).collect::<HashSet<_>>().len(), before.len());
    for prop in &before {
        assert_eq!(prop.id.to_string().parse::<PropId>().unwrap(), prop.id);
        assert_eq!(plain.prop(prop.id), Some(*prop));
        assert_eq!(raised.prop(prop.id).unwrap().position, prop.position.with_y(7.0));
    }
    for gone in [before[0], before[before.len() - 1]] {
        let felled = plain.with_edits(&[Edit::remove_prop(gone.id), Edit::remove_prop(gone.id)]).unwrap();
        assert_eq!(felled.prop(gone.id), None);
        assert_eq!(props(&felled, centre), Vec::from_iter(before.iter().copied().filter(|prop| *prop != gone)));
    }
}

#[test]
fn placed_props_are_found_once_in_rectangles_of_any_size() {
    let places = scattered(DVec2::ZERO, 4000.0, 300).into_iter().map(|place| (place / 500.0).round() * 500.0);
    let edits: Vec<_> = places.clone().map(|place| Edit::place_prop(PropKind::Conifer, place, 5.0)).collect();
    let terrain = from_toml("").with_edits(&edits).unwrap().with_scenery(&Recipe::default()).unwrap();
    let distinct = places.map(|place| place.as_i64vec2()).collect::<HashSet<_>>().len();
    assert_eq!(terrain.props_in(DVec2::NEG_INFINITY, DVec2::INFINITY).unwrap().count(), distinct);
    let tiles = (0..40 * 40).map(|k| DVec2::new(f64::from(k % 40), f64::from(k / 40)) * 250.0 - 5000.0);
    assert_eq!(tiles.map(|min| terrain.props_in(min, min + 250.0).unwrap().count()).sum::<usize>(), distinct);
}
