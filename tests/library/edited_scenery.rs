//! Painting, clearing and single props, against plain geometry.

use std::collections::HashSet;

use everground::glam::{DVec2, Vec3Swizzles};
use everground::{Area, Edit, Prop, PropId, PropKind, Recipe, Surface, Terrain};
use rand::Rng;

use crate::common::edits::Site;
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

#[test]
fn no_edit_but_a_stamp_makes_a_prop_grow() {
    let plain = preset("continent", 1);
    let ids = |terrain: &Terrain, centre| HashSet::<_>::from_iter(props(terrain, centre).iter().map(|prop| prop.id));
    let centre = DVec2::new(-3305.0, 2446.0);
    assert!(ids(&plain.edited(&Edit::crater(centre, 3.0, 1.0)).unwrap(), centre).is_subset(&ids(&plain, centre)));
    for (seed, centre) in (0..).zip(scattered(centre, 3000.0, 8)) {
        let mut edits = Site { centre, reach: 90.0, largest: 40.0, has_holes: true }.edits(&plain, 100, seed);
        edits.retain(|edit| !["stamp", "place_prop"].iter().any(|kind| edit.to_string().contains(kind)));
        assert!(ids(&plain.with_edits(&edits).unwrap(), centre).is_subset(&ids(&plain, centre)), "at {centre}");
    }

    let sea = from_toml(&format!("[surface]\nsea_level = 5\n{WOODS}"));
    let map = everground::HeightField::new(vec![9.0; 4], 2, 2, DVec2::ZERO, DVec2::splat(400.0)).unwrap();
    let island = sea.edited(&Edit::stamp("island", map, DVec2::ZERO, 0.0)).unwrap();
    let mound = sea.edited(&Edit::raise(Area::disc(DVec2::ZERO, 200.0), 9.0)).unwrap();
    assert!(props(&island, DVec2::ZERO).len() > 1000 && props(&mound, DVec2::ZERO).is_empty());
    // Nor is it tinted as woods are.
    let colour = |terrain: &Terrain| terrain.chunk(terrain.chunk_key(0.0, 0.0).unwrap()).unwrap().cover().colours[0];
    assert!(colour(&mound) == colour(&from_toml("")) && colour(&island) != colour(&mound));
}

const OWN: &str = "version = 3\n[[material]]\nname = 'Salt'\nreplaces = 'sand'\ncolour = '#f0f0ff'\ngrip = 0.2\n\
    [[material]]\nname = 'mud'\nreplaces = 'sand'\ncolour = '#403020'\n\
    [[scatter]]\nkind = 'palm'\nname = 'cactus'\nmin_height = 99\n";

#[test]
fn edits_take_a_recipes_own_materials_and_props() {
    let typed = "[[edit]]\nkind = 'paint'\ncentre = [30, 30]\nradius = 20\nmaterial = 'salt'\n\
        [[edit]]\nkind = 'place_prop'\nprop = 'Cactus'\ncentre = [5, 6]\nheight = 3";
    let recipe: Recipe = format!("{OWN}{typed}").parse().unwrap();
    let place = DVec2::new(5.0, 6.0);
    let in_code = [Edit::paint(Area::disc(DVec2::splat(30.0), 20.0), "SALT"), Edit::place_prop("cactus", place, 3.0)];
    assert_eq!(recipe.to_string().parse::<Recipe>().unwrap().edits, in_code);

    let mud = DVec2::new(50.0, 30.0);
    let terrain = Terrain::from_recipe(&recipe).unwrap().edited(&Edit::paint(Area::disc(mud, 8.0), "mud")).unwrap();
    for at in scattered(DVec2::splat(30.0), 30.0, 3000) {
        let gaps = [at.distance(DVec2::splat(30.0)) - 20.0, at.distance(mud) - 8.0];
        let expected = if gaps[1] < 0.0 {
            "mud"
        } else if gaps[0] < 0.0 {
            "Salt"
        } else {
            "grass"
        };
        assert!(
            gaps.iter().any(|gap| gap.abs() < 0.3)
                || gaps.iter().all(|gap| gap.abs() < 2.0)
                || terrain.material(at.x, at.y) == Some(expected),
            "at {at}"
        );
    }
    let colours = terrain.chunk(terrain.chunk_key(0.0, 0.0).unwrap()).unwrap().cover().colours;
    assert_eq!(
        [12, 30, 52].map(|x| colours[30 * 65 + x]),
        [[0xf0, 0xf0, 0xff], [0xf0, 0xf0, 0xff], [0x40, 0x30, 0x20]]
    );
    let cactus = props(&terrain, place)[0];
    assert_eq!((terrain.prop_name(&cactus), cactus.kind), ("cactus", PropKind::Palm));
}

#[test]
fn an_unknown_material_or_prop_is_refused_with_those_that_would_do() {
    let terrain = Terrain::from_recipe(&OWN.parse().unwrap()).unwrap();
    let paint = |name| Edit::paint(Area::disc(DVec2::ZERO, 3.0), name);
    assert_mentions(terrain.edited(&paint("sallt")).unwrap_err(), &["sallt", "did you mean `Salt`"]);
    assert_mentions(
        terrain.edited(&Edit::place_prop("xyz", DVec2::ZERO, 1.0)).unwrap_err(),
        &["boulder, rock, cactus"],
    );
    for typed in [format!("edit = [{}]\n{OWN}", paint("xyz")), format!("roads.surface = 'xyz'\n{OWN}")] {
        let message = typed.parse::<Recipe>().unwrap_err().to_string();
        assert!(message.contains("line 1") && message.contains("gravel") && !message.contains("water"), "{message}");
    }
}
