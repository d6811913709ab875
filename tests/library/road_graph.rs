//! Routes, junctions and starting places, against a plain search over every road's points.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BinaryHeap, HashMap};

use everground::glam::{DVec2, DVec3, Vec3Swizzles};
use everground::{Area, Edit, Error, Surface, Terrain};
use rayon::prelude::*;

use crate::common::{assert_mentions, from_toml, preset, scattered};
use crate::continent::road_near;

fn length_of(route: &[DVec3]) -> f64 {
    route.windows(2).map(|leg| leg[0].xz().distance(leg[1].xz())).sum()
}

/// Dijkstra's algorithm from the first of some places, over squares of 10 m that a road passes through.
fn lengths_by_squares(terrain: &Terrain, places: &[DVec2], reach: f64) -> Vec<Option<f64>> {
    let square = |place: DVec2| ((place - places[0]) / 10.0).round().as_ivec2().to_array();
    let mut links = HashMap::<_, Vec<_>>::new();
    for road in terrain.roads_in(places[0] - reach, places[0] + reach).unwrap() {
        for leg in road.points.windows(2) {
            let [from, to] = [leg[0], leg[1]].map(|point| square(point.xz()));
            links.entry(from).or_default().push((to, length_of(leg)));
            links.entry(to).or_default().push((from, length_of(leg)));
        }
    }
    let around = |[x, z]: [i32; 2]| (0..9).map(move |k| [x + k % 3 - 1, z + k / 3 - 1]);
    let (mut lengths, mut open) = (HashMap::new(), BinaryHeap::from([Reverse((0, [0, 0]))]));
    while let Some(Reverse((steps, at))) = open.pop() {
        if let Entry::Vacant(length) = lengths.entry(at) {
            length.insert(f64::from(steps) / 10.0);
            let step = |next: [i32; 2]| if next[0] == at[0] || next[1] == at[1] { 100 } else { 141 };
            open.extend(
                around(at).filter(|next| links.contains_key(next)).map(|next| Reverse((steps + step(next), next))),
            );
        }
    }
    places.iter().map(|&place| around(square(place)).find_map(|at| lengths.get(&at).copied())).collect()
}

#[test]
fn a_route_keeps_to_the_roads_and_is_as_short_as_any() {
    let worlds = (0..12)
        .map(|seed| (["continent", "mainland"][seed as usize % 2], seed, if seed % 3 == 2 { 1e11 } else { 0.0 }));
    let counts = worlds.collect::<Vec<_>>().into_par_iter().map(|(name, seed, far)| {
        let terrain = preset(name, seed);
        let start = road_near(&terrain, DVec2::splat(far));
        let goals = scattered(start, 13e3, 6).into_iter().map(|at| road_near(&terrain, at));
        let places: Vec<_> = [start].into_iter().chain(goals).collect();
        let mut count = 0;
        for (&goal, expected) in places.iter().zip(lengths_by_squares(&terrain, &places, 30e3)) {
            let Ok(route) = terrain.road_route(start, goal) else {
                assert_eq!(expected, None, "{name} {seed} to {goal}");
                continue;
            };
            assert!(route[0].xz().distance(start) < 0.6 && route[route.len() - 1].xz().distance(goal) < 0.1);
            assert!(route.windows(2).all(|leg| leg[0].distance(leg[1]) <= 20.0));
            for &point in &route {
                let floor = terrain.floor_below(point + DVec3::Y).unwrap();
                let is_paved = floor.structure.is_some()
                    || matches!(terrain.surface(point.x, point.z), Some(Surface::Asphalt | Surface::Water));
                assert!(is_paved && (floor.distance - 1.0).abs() < 0.06, "{name} {seed}: {floor:?}");
            }
            // Steps between squares are up to 8 % longer than the line, and cut the corners of bends.
            if let Some(expected) = expected.filter(|&expected| expected < 45e3) {
                let length = length_of(&route);
                assert!(
                    (0.9 * expected - 30.0..=1.02 * expected + 30.0).contains(&length),
                    "{name} {seed}: {length} and {expected} m"
                );
                count += 1;
            }
        }
        count
    });
    assert!(counts.sum::<u32>() > 50);
}

#[test]
fn junctions_are_where_three_or_more_roads_leave_a_ring() {
    for terrain in ["continent", "mainland"].map(|name| preset(name, 2)) {
        let [min, max] = [-15e3, 15e3].map(DVec2::splat);
        let (junctions, roads) =
            (terrain.junctions_in(min - 1e3, max + 1e3).unwrap(), terrain.roads_in(min - 2e3, max + 2e3).unwrap());
        let arms = |centre: DVec3| {
            let is_inside = |point: DVec3| point.xz().distance(centre.xz()) < 400.0;
            roads
                .iter()
                .flat_map(|road| road.points.windows(2))
                .filter(|leg| is_inside(leg[0]) != is_inside(leg[1]))
                .count()
        };
        let ends = roads.iter().map(|road| road.points[0]).filter(|end| end.xz().abs().max_element() < 15e3);
        for end in ends {
            let near = junctions.iter().filter(|junction| junction.distance(end) < 400.0).count();
            assert_eq!(near, usize::from(arms(end) > 2), "at {end}");
        }
        assert!(junctions.len() > 2);
    }
}

fn line(points: &[[f64; 3]]) -> Vec<DVec3> {
    points.iter().copied().map(DVec3::from).collect()
}

#[test]
fn laid_roads_and_bridges_join_where_they_touch_and_a_hole_cuts_them() {
    let overpass =
        Edit::bridge(&line(&[[500.0, 0.0, -100.0], [500.0, 7.0, -20.0], [500.0, 7.0, 20.0], [500.0, 0.0, 100.0]]), 7.0);
    let roads = [
        line(&[[0.0, 0.0, 0.0], [1e3, 0.0, 0.0]]),
        line(&[[500.0, 0.0, -100.0], [500.0, 0.0, -300.0]]),
        line(&[[500.0, 0.0, 100.0], [900.0, 0.0, 100.0], [900.0, 0.0, 0.0]]),
    ];
    let terrain =
        from_toml("").with_edits(&roads.map(|points| Edit::road(&points, 7.0))).unwrap().edited(&overpass).unwrap();
    let [from, to] = [DVec2::ZERO, DVec2::new(500.0, -300.0)];
    // It passes under the bridge, comes round, and goes over it.
    let route = terrain.road_route(from, to).unwrap();
    let heights = route.iter().filter(|point| point.xz().distance(DVec2::X * 500.0) < 2.5).map(|point| point.y.round());
    assert!(
        (length_of(&route) - 1800.0).abs() < 25.0
            && heights.clone().next() == Some(0.0)
            && heights.clone().next_back() == Some(7.0)
    );
    let junctions = terrain.junctions_in(DVec2::splat(-2e3), DVec2::splat(2e3)).unwrap();
    assert!(junctions.len() == 1 && junctions[0].distance(DVec3::X * 900.0) < 8.0, "{junctions:?}");
    assert!((terrain.nearest_road(501.0, 15.0, 5.0).unwrap().point - DVec3::new(500.0, 7.0, 15.0)).length() < 1e-6);

    for cut in [Edit::hole(Area::disc(DVec2::X * 700.0, 9.0)), Edit::demolish(overpass.structure_id().unwrap())] {
        assert!(matches!(terrain.edited(&cut).unwrap().road_route(from, to), Err(Error::NoRoute { .. })));
    }
}

#[test]
fn a_laid_road_joins_the_recipes_and_a_cut_one_is_gone_round() {
    for terrain in ["continent", "mainland"].map(|name| preset(name, 1)) {
        let start = road_near(&terrain, DVec2::ZERO);
        let route = terrain.road_route(start, start + 9e3).unwrap();
        let middle = route[route.len() / 2];
        let end = middle + (route[route.len() / 2 + 1] - middle).cross(DVec3::Y).normalize() * 40.0;
        let spur = terrain.edited(&Edit::road(&[middle, end], 6.0)).unwrap().road_route(start, end.xz()).unwrap();
        assert!(
            spur[spur.len() - 1].distance(end) < 0.1
                && (length_of(&spur) - length_of(&route[..=route.len() / 2]) - 40.0).abs() < 8.0
        );

        let cut = terrain.edited(&Edit::hole(Area::disc(middle.xz(), 12.0))).unwrap().road_route(start, start + 9e3);
        assert!(cut.map_or(true, |other| length_of(&other) > length_of(&route)
            && other.iter().all(|point| point.distance(middle) > 12.0)));
    }
}

#[test]
fn starting_places_are_apart_in_the_right_hand_lane() {
    for terrain in ["continent", "mainland"].map(|name| preset(name, 3)) {
        let starts = terrain.road_starts(0.0, 0.0, 300, 60.0).unwrap();
        assert!(starts.len() == 300 && starts[0].point.xz().distance(road_near(&terrain, DVec2::ZERO)) < 15.0);
        for (index, start) in starts.iter().enumerate() {
            assert!(starts[..index].iter().all(|other| other.point.xz().distance(start.point.xz()) >= 60.0));
            let way = DVec2::new(start.heading.sin(), -start.heading.cos());
            let middle = start.point.xz() - way.perp() * 0.21 * 7.5;
            let road = terrain.nearest_road(middle.x, middle.y, 0.4).unwrap();
            assert!(road.direction.dot(way).abs() > 0.9 && (road.point.y - start.point.y).abs() < 0.2, "{start:?}");
        }
    }
}

#[test]
fn what_cannot_be_answered_is_refused_by_its_cause() {
    let terrain = preset("mainland", 1);
    assert_mentions(Terrain::new(1).road_route(DVec2::ZERO, DVec2::X).unwrap_err(), &["start", "no road"]);
    assert_mentions(terrain.road_route(DVec2::NAN, DVec2::X).unwrap_err(), &["start", "not on the ground"]);
    assert_mentions(terrain.road_route(DVec2::ZERO, DVec2::X * 1e9).unwrap_err(), &["goal", "500000"]);
    assert_mentions(terrain.roads_in(DVec2::ZERO, DVec2::X * 1e9).unwrap_err(), &["side", "200000"]);
    assert_mentions(terrain.junctions_in(DVec2::ONE, DVec2::ZERO).unwrap_err(), &["least corner"]);
    assert_mentions(terrain.structures_in(DVec2::NAN, DVec2::ZERO).unwrap_err(), &["NaN"]);
    assert_mentions(terrain.road_starts(0.0, 0.0, 1, 0.0).unwrap_err(), &["spacing"]);
    for far in [1e15, -1e300].map(DVec2::splat) {
        assert!(terrain.roads_in(far, far).unwrap().is_empty() && terrain.junctions_in(far, far).unwrap().is_empty());
        assert!(
            terrain.villages_in(far, far).unwrap().is_empty() && terrain.structures_in(far, far).unwrap().is_empty()
        );
    }
    assert_eq!([f64::NAN, -1.0].map(|reach| terrain.nearest_village(0.0, 0.0, reach)), [None, None]);
}
