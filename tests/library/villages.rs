//! The mainland's villages, bridges and signposts.

use std::collections::HashSet;

use everground::glam::{DVec2, DVec3, Vec3Swizzles};
use everground::rally::{Stage, StageKey};
use everground::{
    Autopilot, Buggy, BuggySettings, Cruise, Edit, Recipe, Structure, StructureKind, Surface, Terrain, Village,
};
use rayon::prelude::*;

use crate::common::{assert_mentions, preset};
use crate::continent::{current, height, level, on_many_mainlands};
use crate::long_drives::kilometres;

fn around(terrain: &Terrain, village: &Village, kind: StructureKind) -> Vec<Structure> {
    let centre = village.centre.xz();
    terrain.structures_in(centre - 800.0, centre + 800.0).unwrap().into_iter().filter(|own| own.kind == kind).collect()
}

/// The nearest first.
fn villages_near(terrain: &Terrain, place: DVec2, reach: f64) -> Vec<Village> {
    let mut villages = terrain.villages_in(place - reach, place + reach).unwrap();
    villages.sort_by(|a, b| a.centre.xz().distance(place).total_cmp(&b.centre.xz().distance(place)));
    villages
}

/// Places all over its floor.
fn floor_of(house: &Structure) -> impl Iterator<Item = DVec2> {
    let east = DVec2::from_angle(-house.turn);
    let shares = (0..49).map(|k| DVec2::new(f64::from(k % 7), f64::from(k / 7)) / 6.0 - 0.5);
    shares.map(move |share| house.position.xz() + east.rotate(share * house.size.xz()))
}

#[test]
fn no_house_stands_in_water_on_a_road_in_another_or_in_the_air() {
    let counts = on_many_mainlands(|terrain, place| {
        let villages = villages_near(terrain, place, 19e3);
        assert_eq!(HashSet::<&str>::from_iter(villages.iter().map(|village| &*village.name)).len(), villages.len());
        let count = |village: &Village| {
            let road = terrain.nearest_road(village.centre.x, village.centre.z, 0.1).unwrap();
            assert!((road.point.y - village.centre.y).abs() < 0.05, "{village:?}");
            let houses = around(terrain, village, StructureKind::Building);
            assert!((10..=60).contains(&houses.len()), "{} houses in {village:?}", houses.len());
            for (house, at) in houses.iter().flat_map(|house| floor_of(house).map(move |at| (house, at))) {
                let ground = height(terrain, at);
                assert!(
                    level(terrain, at).is_none() && terrain.nearest_road(at.x, at.y, 5.0).is_none(),
                    "{at} in {village:?}"
                );
                assert!(house.bounds()[0].y < ground && (ground - house.position.y).abs() < 2.0, "{at} in {village:?}");
                let inside = at.lerp(house.position.xz(), 0.01).extend(house.position.y + 1.0).xzy();
                assert_eq!(houses.iter().filter(|other| other.solids()[0].distance(inside) < 0.0).count(), 1);
            }
            for house in &houses {
                let [min, max] = house.bounds().map(DVec3::xz);
                let mut props = terrain.props_in(min, max).unwrap();
                assert!(props.all(|prop| house.solids()[0].distance(prop.position) > prop.radius()));
            }
            let lanes = (0..1600)
                .map(|k| village.centre.xz() + (DVec2::new(f64::from(k % 40), f64::from(k / 40)) - 20.0) * 11.0);
            let is_lane = |at: &DVec2| {
                terrain.surface(at.x, at.y) == Some(Surface::Gravel) && height(terrain, *at) > village.centre.y - 1.5
            };
            let has = |kind| usize::from(!around(terrain, village, kind).is_empty());
            [
                1,
                houses.len(),
                has(StructureKind::Bridge),
                has(StructureKind::Field),
                lanes.filter(is_lane).take(1).count(),
            ]
        };
        villages.iter().take(4).map(count).collect::<Vec<_>>()
    });
    let [villages, houses, bridged, farmed, with_lanes] =
        [0, 1, 2, 3, 4].map(|k| counts.iter().flatten().map(|count| count[k]).sum::<usize>());
    println!(
        "{villages} villages with {houses} houses; {bridged} have a bridge, {farmed} fields and {with_lanes} lanes"
    );
    assert!(villages > 120 && bridged > villages / 3 && farmed > villages * 9 / 10 && with_lanes > villages * 9 / 10);
}

#[test]
fn no_road_is_under_water_and_rivers_flow_under_the_decks() {
    let counts = on_many_mainlands(|terrain, place| {
        let mut counts = [0, 0];
        for junction in terrain.junctions_in(place - 14e3, place + 14e3).unwrap().iter().map(|point| point.xz()) {
            let roads = terrain.roads_in(junction - 700.0, junction + 700.0).unwrap();
            for leg in roads.iter().flat_map(|road| road.points.windows(2)) {
                let (middle, across) = (leg[0].midpoint(leg[1]), (leg[1] - leg[0]).cross(DVec3::Y).normalize());
                for point in [leg[0], middle - across * 3.3, middle + across * 3.3] {
                    let floor = terrain.floor_below(point + DVec3::Y * 3.0).unwrap();
                    assert!((floor.point.y - point.y).abs() < 0.3, "{floor:?} is not the road at {point}");
                    assert!(level(terrain, point.xz()).is_none_or(|water| water < floor.point.y - 3.0), "at {point}");
                    counts[0] += 1;
                    counts[1] += usize::from(current(terrain, point.xz()).is_some());
                }
            }
        }
        counts
    });
    let [all, over_rivers] = [0, 1].map(|k| counts.iter().map(|count| count[k]).sum::<usize>());
    println!("{all} points of road, and {over_rivers} over flowing water");
    assert!(over_rivers > 500);
}

/// Returns the metres that it has driven, and the least room between its sides and anything built.
fn drive(terrain: &Terrain, buggy: &mut Buggy, route: &[DVec3]) -> [f64; 2] {
    let (lane, mut autopilot) = (Cruise::lane_along(terrain, route), Autopilot::new(DVec2::NAN));
    let (start, mut room) = (buggy.distance(), f64::MAX);
    let mut walls = Vec::new();
    for step in 0..20_000 + route.len() * 200 {
        let controls = autopilot.controls_along(terrain, buggy, &lane);
        buggy.step(terrain, controls);
        let position = buggy.position();
        if step % 16 == 0 {
            let near = terrain.structures_in(position.xz() - 8.0, position.xz() + 8.0).unwrap();
            let is_wall =
                |solid: &everground::Solid| solid.bounds()[1].y > position.y && solid.distance(position) < 8.0;
            walls = near.iter().flat_map(|own| own.solids()).copied().filter(is_wall).collect();
        }
        for corner in [-1.8, 0.0, 1.7].into_iter().flat_map(|z| [-1.16, 1.16].map(|x| DVec3::new(x, 0.1, z))) {
            room = walls.iter().map(|wall| wall.distance(position + buggy.rotation() * corner)).fold(room, f64::min);
        }
        assert!(room > 0.02, "it has touched a wall at {position}");
        if position.distance(route[route.len() - 1]) < 9.0 && buggy.velocity().length() < 0.5 {
            return [buggy.distance() - start, room];
        }
    }
    panic!("it is still at {} on the way to {}", buggy.position(), route[route.len() - 1]);
}

/// There are ten for each of [`kilometres`], so `EVERGROUND_DRIVE_KM=10` gives a hundred.
#[test]
fn the_cruise_arrives_at_villages_without_touching_a_wall() {
    let tour = |seed: u64| {
        let terrain = preset("mainland", seed);
        let far = if seed % 4 == 3 { 1e11 } else { 0.0 };
        let mut here = terrain.nearest_village(far, far, f64::INFINITY).unwrap();
        let lane = terrain.road_starts(here.centre.x, here.centre.z, 1, 10.0).unwrap()[0];
        let mut buggy =
            Buggy::spawn_with(&terrain, lane.point.x, lane.point.z, lane.heading, BuggySettings::default()).unwrap();
        let mut seen = vec![here.clone()];
        let leg = |_| {
            let others =
                villages_near(&terrain, here.centre.xz(), 4e4).into_iter().filter(|other| !seen.contains(other));
            let routes = others
                .filter_map(|other| Some((terrain.road_route(buggy.position().xz(), other.centre.xz()).ok()?, other)));
            let (route, next) = routes.take(4).min_by_key(|(route, _)| route.len()).expect("a village is in reach");
            here = next;
            seen.push(here.clone());
            drive(&terrain, &mut buggy, &route)
        };
        (0..5).map(leg).collect::<Vec<_>>()
    };
    let seeds = (2.0 * kilometres()) as u64;
    let legs: Vec<_> = (0..seeds).into_par_iter().flat_map_iter(tour).collect();
    let room = legs.iter().map(|leg| leg[1]).fold(f64::MAX, f64::min);
    println!(
        "{} villages in {:.0} km, with {room:.2} m to spare",
        legs.len(),
        legs.iter().map(|leg| leg[0]).sum::<f64>() / 1e3
    );
    assert_eq!(legs.len() as u64, 5 * seeds);
}

#[test]
fn signposts_give_the_distances_and_the_turns_of_the_routes() {
    let mut count = 0;
    for terrain in [1, 2].map(|seed| preset("mainland", seed)) {
        let structures = terrain.structures_in(DVec2::splat(-17e3), DVec2::splat(17e3)).unwrap();
        for sign in structures.iter().filter(|own| own.kind == StructureKind::Signpost) {
            let ahead = DVec2::from_angle(-sign.turn).rotate(DVec2::NEG_Y);
            let road = terrain.nearest_road(sign.position.x, sign.position.z, 8.0).unwrap().point;
            assert!(ahead.perp_dot((sign.position - road).xz()) > 4.0, "{sign:?} is not on the right");
            for direction in terrain.directions(sign) {
                let route = terrain.road_route(road.xz(), direction.village.centre.xz()).unwrap();
                let length: f64 = route.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
                // Another of the junction's roads may be a shorter way there.
                assert!(length < 1.03 * direction.distance + 300.0, "{length} m and {direction:?}");
                if length > 0.97 * direction.distance {
                    let turn = ahead.angle_to((route[110] - route[40]).xz());
                    assert!((turn - direction.turn).abs() < 0.6, "{turn} and {direction:?}");
                    count += 1;
                }
            }
        }
    }
    assert!(count > 30, "{count}");
}

#[test]
fn they_are_the_same_with_any_memory_and_edits_remove_only_what_they_touch() {
    let terrain = preset("mainland", 1);
    let villages = villages_near(&terrain, DVec2::ZERO, 3e4);
    assert_eq!(terrain.nearest_village(0.0, 0.0, 3e4).as_ref(), villages.first());
    assert_eq!(terrain.nearest_village(0.0, 0.0, villages[0].centre.xz().length() - 1.0), None);
    let village = villages.iter().find(|village| !around(&terrain, village, StructureKind::Bridge).is_empty()).unwrap();
    let houses = around(&terrain, village, StructureKind::Building);
    assert_eq!(houses, around(&terrain.with_cache(0), village, StructureKind::Building));

    let demolition = Edit::demolish(houses[3].id.to_string().parse().unwrap()).to_string().parse().unwrap();
    let edited = terrain.with_edits(&[demolition, Edit::crater(houses[5].position.xz(), 3.0, 2.0)]).unwrap();
    let kept = houses.iter().enumerate().filter(|(index, _)| ![3, 5].contains(index)).map(|(_, house)| house.clone());
    assert_eq!(around(&edited, village, StructureKind::Building), kept.collect::<Vec<_>>());
    assert_eq!([3, 4, 5].map(|index| edited.structure(houses[index].id).is_some()), [false, true, false]);

    // Under other rules, that edit removes no other house.
    let mut recipe = Recipe::preset("mainland", 1).unwrap();
    recipe.villages.iter_mut().for_each(|rule| (rule.min_houses, rule.max_houses) = (2, 2));
    let other = Terrain::from_recipe(&recipe).unwrap().edited(&Edit::demolish(houses[9].id)).unwrap();
    assert_eq!((around(&other, village, StructureKind::Building).len(), other.unmatched_edits()), (2, 1));

    // With its bridge gone, the road is cut.
    let bridge = &around(&terrain, village, StructureKind::Bridge)[0];
    let deck = bridge.solids()[0].centre().xz();
    let on_deck = |terrain: &Terrain| terrain.nearest_road(deck.x, deck.y, 1.0).is_some();
    assert!(on_deck(&terrain) && !on_deck(&terrain.edited(&Edit::demolish(bridge.id)).unwrap()));
}

#[test]
fn a_recipe_can_change_them_or_leave_them_out() {
    let read = |text: &str| format!("version = 3\npreset = 'mainland'\nseed = 1\n{text}").parse::<Recipe>();
    let world = |text: &str| Terrain::from_recipe(&read(text).unwrap()).unwrap();
    let kinds = |terrain: &Terrain| {
        let structures = terrain.structures_in(DVec2::splat(-21e3), DVec2::splat(21e3)).unwrap();
        HashSet::<String>::from_iter(structures.iter().map(|own| own.name().into()))
    };
    assert_eq!(kinds(&world("village = []")), ["bridge".into()].into());
    assert_eq!(kinds(&world("village = []\nbridges = false")), [].into());
    let own = "[[village]]\nname = 'hut'\nfields = 0\nmin_houses = 5\nmax_houses = 5";
    assert_eq!(kinds(&world(own)), ["bridge", "hut", "signpost"].map(String::from).into());
    assert_eq!(
        around(&world(own), &world(own).nearest_village(0.0, 0.0, 1e5).unwrap(), StructureKind::Building).len(),
        5
    );
    assert_eq!(read(own).unwrap().to_string().parse::<Recipe>().unwrap(), read(own).unwrap());
    let revisions =
        ["", own, "village = []", "bridges = false", "[bridges]\nspan = 20"].map(|text| world(text).revision());
    assert_eq!(HashSet::from(revisions).len(), revisions.len());

    assert_mentions(
        read("[[village]]\nmin_houses = 30\nmax_houses = 20").unwrap_err(),
        &["village 1", "max_houses", "30"],
    );
    assert_mentions(read("[[village]]\nbiomes = ['alp']").unwrap_err(), &["village 1", "alps"]);
    assert_mentions(
        "version = 3\npreset = 'continent'\n[bridges]".parse::<Recipe>().unwrap_err(),
        &["drainage", "[bridges]"],
    );
}

#[test]
fn an_even_stage_of_a_rally_runs_from_village_to_village() {
    let terrain = preset("mainland", 1);
    let stage = Stage::new(&terrain, StageKey { seed: 2, checkpoints: 8, near: None }).unwrap();
    let [first, last] =
        [stage.buggy.position(), stage.checkpoints[7]].map(|end| terrain.nearest_village(end.x, end.z, 1.0).unwrap());
    assert!(
        first != last && stage.checkpoints.iter().all(|point| terrain.nearest_road(point.x, point.z, 1.0).is_some())
    );
}
