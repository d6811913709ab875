//! Blocks, bridges and buildings: rays and sweeps against parry, their text, and the buggy among them.

use everground::glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use everground::{
    Area, Autopilot, Buggy, BuggySettings, BuildingStyle, Controls, Edit, PropKind, Ray, Recipe, RouteSettings,
    SolidShape, StreamSettings, Streamer, Surface, Terrain,
};
use parry3d_f64::math::Pose;
use parry3d_f64::query::{self, ShapeCastOptions};
use parry3d_f64::shape::SharedShape;
use rand::Rng;

use crate::common::{assert_mentions, from_formula, from_toml, random};
use crate::oracle::assert_close;

fn random_edit(random: &mut impl Rng, centre: DVec2) -> Edit {
    let mut point = |reach: f64, [low, high]: [f64; 2]| {
        DVec3::new(random.gen_range(-reach..reach), random.gen_range(low..high), random.gen_range(-reach..reach))
    };
    let at = centre.extend(0.0).xzy() + point(90.0, [0.0, 12.0]);
    let (size, leg) = (point(12.0, [1.0, 12.0]).abs() + 1.0, point(25.0, [-1.0, 1.0]) + DVec3::X * 30.0);
    let turn = random.gen_range(-360.0..360.0);
    match random.gen_range(0..6) {
        0 | 1 => Edit::block(at, size).with_turn(turn),
        2 => Edit::building(at.xz(), size).with_turn(turn).with_style(BuildingStyle::ALL[random.gen_range(0..5)]),
        3 => Edit::bridge(&[at, at + leg, at + leg * DVec3::new(2.0, 0.0, 1.5)], size.x),
        _ => Edit::place_prop(
            [PropKind::Boulder, PropKind::Broadleaf, PropKind::Rock][random.gen_range(0..3)],
            at.xz(),
            size.y / 2.0,
        ),
    }
}

#[test]
fn rays_and_sweeps_agree_with_parry() {
    for (seed, centre) in (0..8).zip([DVec2::ZERO, DVec2::new(1e11, -1e11)].into_iter().cycle()) {
        let random = &mut random(seed);
        let edits: Vec<_> = (0..50).map(|_| random_edit(random, centre)).collect();
        let terrain = from_toml("[[layer]]\nkind = 'noise'\namplitude = 3").with_edits(&edits).unwrap();
        let [min, max] = [centre - 300.0, centre + 300.0];
        let structures = terrain.structures_in(min, max).unwrap();
        let built = structures.iter().flat_map(|own| own.solids().iter().map(|&solid| (solid, Some(own.id))));
        let grown = terrain.props_in(min, max).unwrap().filter_map(|prop| Some((prop.solid()?, None)));
        let origin = centre.extend(0.0).xzy();
        let shapes: Vec<_> = (built.chain(grown))
            .map(|(solid, owner)| {
                let shape = match solid.shape() {
                    SolidShape::Ball { radius } => SharedShape::ball(radius),
                    SolidShape::Capsule { radius, length } => SharedShape::capsule_y(length / 2.0, radius),
                    SolidShape::Box { size } => SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0),
                    SolidShape::Rock { scale } => {
                        SharedShape::convex_hull(&SolidShape::ROCK.map(|corner| corner * scale)).unwrap()
                    }
                };
                (Pose::from_parts(solid.centre() - origin, solid.rotation()), shape, owner)
            })
            .collect();
        let mut counts = [0; 3];
        for trial in 0..600 {
            let [from, to] = [(); 2].map(|()| {
                DVec3::new(
                    random.gen_range(-150.0..150.0),
                    random.gen_range(2.0..20.0),
                    random.gen_range(-150.0..150.0),
                )
            });
            let way = [to - from, to - from, to - from, DVec3::NEG_Y, DVec3::X][trial % 5];
            let (ray, radius) = (Ray::new(origin + from, way, 600.0).unwrap(), [0.0, 0.05, 0.0, 1.5][trial % 4]);
            let (found, ground) = match radius {
                0.0 => (terrain.cast_ray_with_props(&ray), terrain.cast_ray(&ray)),
                _ => (
                    terrain.sweep_sphere_with_props(&ray, radius).unwrap(),
                    terrain.sweep_sphere(&ray, radius).unwrap(),
                ),
            };
            let start = ray.origin() - origin;
            let cast = |(pose, shape, _): &(Pose, SharedShape, _)| match radius {
                0.0 => shape.cast_ray(pose, &query::Ray::new(start, ray.direction()), 600.0, true),
                _ => {
                    let (ball, options) = (SharedShape::ball(radius), ShapeCastOptions::with_max_time_of_impact(600.0));
                    let hit = query::cast_shapes(
                        &Pose::from_translation(start),
                        ray.direction(),
                        &*ball,
                        pose,
                        DVec3::ZERO,
                        &**shape,
                        options,
                    );
                    hit.unwrap().map(|hit| hit.time_of_impact)
                }
            };
            let expected = shapes.iter().filter_map(cast).chain(ground.map(|hit| hit.distance)).reduce(f64::min);
            assert_close(found.map(|impact| impact.distance), expected, 5e-3, (ray, radius));
            counts[found.map_or(0, |impact| 1 + usize::from(impact.triangle.is_none()))] += 1;
            if way == DVec3::NEG_Y && radius == 0.0 {
                assert_eq!(terrain.floor_below(ray.origin()), found);
            }
            if let Some(impact) = found.filter(|impact| impact.distance > 0.0 && impact.triangle.is_none()) {
                let outside = impact.point - origin + impact.normal * 0.01;
                let own = shapes.iter().filter(|(.., owner)| *owner == impact.structure);
                assert!(
                    own.map(|(pose, shape, _)| shape.distance_to_point(pose, outside, true))
                        .any(|gap| (gap - 0.01).abs() < 1e-3)
                );
            }
        }
        assert!(counts.iter().all(|&count| count > 30), "misses, ground and solids: {counts:?}");
    }
}

#[test]
fn a_block_is_where_its_edit_says_and_a_deck_is_under_its_points() {
    let block = Edit::block(DVec3::new(5.0, 900.0, -7.0), DVec3::new(20.0, 2.0, 4.0))
        .with_turn(30.0)
        .with_material(Surface::Sand);
    let points = [[0.0, 20.0, 100.0], [60.0, 26.0, 100.0], [100.0, 24.0, 130.0]].map(DVec3::from);
    let terrain = from_toml("").with_edits(&[block.clone(), Edit::bridge(&points, 6.0)]).unwrap();
    // Clockwise from above, its long side swings from the east to the south.
    let inside = DVec3::new(5.0, 905.0, -7.0) + DQuat::from_rotation_y(-30_f64.to_radians()) * DVec3::X * 9.9;
    let floor = terrain.floor_below(inside).unwrap();
    assert!((floor.point.y - 901.0).abs() < 1e-9 && floor.normal.y > 0.999 && floor.structure == block.structure_id());
    assert_eq!(terrain.structure(floor.structure.unwrap()).unwrap().solids()[0].surface(), Surface::Sand);
    assert_eq!((terrain.height(inside.x, inside.z), terrain.surface(5.0, -7.0)), (Some(0.0), Some(Surface::Grass)));
    assert!(terrain.blocks_ray_with_props(&Ray::new(DVec3::new(-9e6, 900.0, -7.0), DVec3::X, 1e7).unwrap()));
    for point in [points[0].lerp(points[1], 0.01), points[0].midpoint(points[1]), points[1].midpoint(points[2])] {
        assert!((terrain.floor_below(point + DVec3::Y * 5.0).unwrap().distance - 5.0).abs() < 1e-6);
    }
}

#[test]
fn their_lines_read_back_and_their_ids_outlast_other_edits() {
    let random = &mut random(1);
    let mut recipe = Recipe::preset("alpine", 1).unwrap();
    let own = Edit::block(DVec3::ZERO, DVec3::ONE).with_name("crate 7").clearing_props();
    recipe.edits = (0..40).map(|_| random_edit(random, DVec2::ZERO)).chain([own.clone(), own.clone()]).collect();
    recipe.edits.iter().for_each(|edit| assert_eq!(&edit.to_string().parse::<Edit>().unwrap(), edit));
    assert_eq!(recipe.to_string().parse::<Recipe>().unwrap(), recipe);
    let id = own.structure_id().unwrap();
    let count = |terrain: &Terrain| terrain.structures_in(DVec2::splat(-1e3), DVec2::splat(1e3)).unwrap().len();
    let terrain = Terrain::from_recipe(&recipe).unwrap();
    assert_eq!(count(&terrain), recipe.edits.iter().filter_map(Edit::structure_id).count() - 1);
    assert_eq!(terrain.structure(id).unwrap().name(), "crate 7");
    recipe.edits.reverse();
    let demolished =
        Terrain::from_recipe(&recipe).unwrap().with_edits(&[Edit::demolish(id), Edit::demolish(id)]).unwrap();
    assert_eq!((count(&demolished), demolished.structure(id)), (count(&terrain) - 1, None));

    let refusal = |keys: &str| format!("{{ {keys} }}").parse::<Edit>().unwrap_err();
    assert_mentions(refusal("kind = 'block', centre = [0, 0], size = [1, 1, 1]"), &["centre", "[x, height, z]"]);
    assert_mentions(refusal("kind = 'block', centre = [0, 0, 0], size = [1, 1e9, 1]"), &["size", "1000"]);
    assert_mentions(
        refusal("kind = 'building', centre = [0, 0], size = [5, 5, 5], name = '=1,2'"),
        &["name", "letters"],
    );
    assert_mentions(refusal("kind = 'bridge', points = [[0, 0, 0], [0, 5, 0]], width = 4"), &["length"]);
    assert_mentions(
        refusal("kind = 'bridge', points = [[0, 0, 0], [9, 0, 0], [0, 0, 1]], width = 4"),
        &["point 2", "90°"],
    );
    assert_mentions(refusal("kind = 'demolish', id = '1:2:3'"), &["edit:", "site:"]);
}

#[test]
fn a_bridge_that_is_built_again_is_one_bridge_with_all_its_piers() {
    let bridge = Edit::bridge(&[DVec3::Y * 6.0, DVec3::new(90.0, 6.0, 0.0)], 3.0);
    let once = from_toml("").edited(&bridge).unwrap();
    let id = bridge.structure_id().unwrap();
    let again = once.with_edits(&[bridge.clone(), Edit::demolish(id), bridge]).unwrap();
    let [min, max] = [-200.0, 200.0].map(DVec2::splat);
    assert!(again.structure(id) == once.structure(id) && once.structure(id).unwrap().bounds()[0].y < 0.0);
    assert_eq!((again.roads_in(min, max).unwrap().len(), again.junctions_in(min, max).unwrap().len()), (1, 0));
    // It has no room for two lanes.
    let route = again.road_route(min, max).unwrap();
    assert_eq!(everground::Cruise::lane_along(&again, &route), route);
}

#[test]
fn the_streamer_brings_and_takes_them() {
    let (plain, block) = (from_toml(""), Edit::block(DVec3::X * 40.0, DVec3::splat(3.0)));
    let mut settings = StreamSettings::default();
    (settings.view_distance, settings.prop_reach) = (500.0, 20.0);
    let mut streamer = Streamer::new(plain.clone(), settings).unwrap();
    streamer.finish(DVec3::Y);
    for (terrain, count) in [(plain.edited(&block).unwrap(), 1), (plain, 0)] {
        streamer.set_terrain(terrain).unwrap();
        let changes = streamer.finish(DVec3::Y);
        assert!(changes.dropped.is_empty() && !changes.loaded_props.is_empty());
        assert_eq!(changes.loaded_props.iter().flat_map(|&key| streamer.structures(key).unwrap()).count(), count);
    }
}

/// Flat out to the east for some seconds, from a speed.
fn charge(terrain: &Terrain, from: DVec2, speed: f64, seconds: f64, mut watch: impl FnMut(&Buggy)) -> Buggy {
    let mut buggy = Buggy::spawn_with(terrain, from.x, from.y, 90_f64.to_radians(), BuggySettings::default()).unwrap();
    buggy.set_velocity(DVec3::X * speed);
    for _ in 0..(seconds / Buggy::STEP) as u32 {
        buggy.step(terrain, Controls { throttle: 1.0, ..Controls::default() });
        watch(&buggy);
    }
    buggy
}

#[test]
fn the_buggy_drives_on_a_deck_as_on_a_road_and_under_it_too() {
    let points = |height: f64| Vec::from_iter((0..=30).map(|k| DVec3::new(10.0 * f64::from(k), height, 0.0)));
    let road = from_toml("").edited(&Edit::road(&points(0.0), 12.0).with_material(Surface::Asphalt)).unwrap();
    let bridge = from_toml("").edited(&Edit::bridge(&points(9.0), 12.0)).unwrap();
    let [on_road, on_deck] = [road, bridge].map(|terrain| charge(&terrain, DVec2::X * 8.0, 0.0, 9.0, |_| ()));
    assert!(
        (on_deck.position() - on_road.position() - DVec3::Y * 9.0).length() < 1.0,
        "{} and {}",
        on_deck.position(),
        on_road.position()
    );
    assert!(on_deck.tyre_contacts().iter().all(|contact| contact.unwrap().surface == Surface::Asphalt));

    let across =
        from_toml("").edited(&Edit::bridge(&[DVec3::new(50.0, 5.0, -18.0), DVec3::new(50.0, 5.0, 18.0)], 8.0)).unwrap();
    let [under, free] = [across, from_toml("")].map(|terrain| charge(&terrain, DVec2::ZERO, 10.0, 6.0, |_| ()));
    assert!(under.position() == free.position() && under.position().x > 70.0);
}

#[test]
fn no_speed_takes_the_buggy_through_a_wall_or_a_post_or_adds_to_its_speed() {
    for (size, turn) in
        [([0.2, 4.0, 60.0], 0.0), ([0.2, 4.0, 90.0], 25.0), ([0.3, 4.0, 0.3], 0.0), ([6.0, 6.0, 6.0], 45.0)]
    {
        let terrain =
            from_toml("").edited(&Edit::block(DVec3::new(30.0, 1.9, 0.0), size.into()).with_turn(turn)).unwrap();
        let wall = terrain.structures_in(DVec2::ZERO, DVec2::X * 50.0).unwrap()[0].solids()[0];
        for speed in [5.0, 30.0, 80.0] {
            let mut nearest = f64::MAX;
            charge(&terrain, DVec2::X * 15.0, speed, 2.5, |buggy| {
                nearest = nearest.min(wall.distance(buggy.position()));
                assert!(buggy.velocity().length() < speed + 12.0);
            });
            assert!((0.4..2.2).contains(&nearest), "{nearest} m from {size:?} at {speed} m/s");
        }
    }
}

#[test]
fn the_autopilot_and_routes_go_round_a_house_and_over_a_bridge() {
    let terrain = from_toml("").edited(&Edit::building(DVec2::X * 60.0, DVec3::new(10.0, 8.0, 14.0))).unwrap();
    let walls = terrain.structures_in(DVec2::ZERO, DVec2::X * 99.0).unwrap()[0].solids()[0];
    let goal = DVec2::X * 130.0;
    let mut buggy = Buggy::spawn_with(&terrain, 0.0, 0.0, 1.57, BuggySettings::default()).unwrap();
    let mut autopilot = Autopilot::new(goal);
    for _ in 0..3000 {
        let controls = autopilot.controls(&terrain, &buggy);
        buggy.step(&terrain, controls);
        assert!(walls.distance(buggy.position()) > 1.2, "at {}", buggy.position());
    }
    assert!(buggy.position().xz().distance(goal) < 8.0);
    let route = terrain.find_route(DVec2::ZERO, goal, &RouteSettings::default()).unwrap();
    let mut along = route.windows(2).flat_map(|leg| (0..20).map(|k| leg[0].lerp(leg[1], f64::from(k) / 20.0)));
    assert!(along.all(|point| walls.distance(point + DVec3::Y) > 1.0));

    assert_mentions(
        terrain.find_route(DVec2::ZERO, DVec2::X * 60.0, &RouteSettings::default()).unwrap_err(),
        &["goal", "in a structure"],
    );
    assert!(walls.distance(Buggy::spawn(&terrain, 60.0, 1.0).unwrap().position()) > 0.0);

    let gorge = from_formula(1.0, |_, _| 0.0)
        .edited(&Edit::hole(Area::rectangle(DVec2::X * 60.0, DVec2::new(30.0, 4e4))))
        .unwrap();
    let bridged =
        gorge.edited(&Edit::bridge(&[DVec3::new(35.0, 0.0, 30.0), DVec3::new(85.0, 0.0, 30.0)], 14.0)).unwrap();
    let route = bridged.find_route(DVec2::ZERO, goal, &RouteSettings::default()).unwrap();
    assert!(
        route.iter().all(|&point| bridged.floor_below(point + DVec3::Y).is_some_and(|floor| floor.distance < 1.01))
    );
}
