//! Trunks and boulders in the terrain's collider, against stock capsules.

use everground::glam::DVec2;
use everground::rapier3d_f64::parry::query::{DefaultQueryDispatcher, QueryDispatcher, ShapeCastOptions};
use everground::rapier3d_f64::prelude::*;
use everground::{Edit, PropKind, Terrain, TerrainDispatcher, TerrainShape};
use rand::Rng;

use crate::common::{from_toml, random};
use crate::support::shapes;

/// A trunk of 0.64 m radius, or a boulder of 3 m.
fn with_one(kind: PropKind, place: DVec2) -> Terrain {
    from_toml("").edited(&Edit::place_prop(kind, place, if kind == PropKind::Boulder { 3.0 } else { 20.0 })).unwrap()
}

#[test]
fn bodies_at_any_speed_are_stopped_by_props_unless_the_collider_has_none() {
    let small = [SharedShape::ball(0.03), SharedShape::cuboid(0.05, 0.05, 0.05)];
    for (kind, out) in [(PropKind::Broadleaf, 0.0), (PropKind::Boulder, 1e9)] {
        let terrain = with_one(kind, DVec2::splat(out));
        for (shape, speed) in shapes()
            .into_iter()
            .chain(small.clone())
            .flat_map(|shape| [4.0, 40.0, 300.0].map(|speed| (shape.clone(), speed)))
        {
            let flight = |ground: ColliderBuilder| {
                let mut world = PhysicsWorld {
                    narrow_phase: TerrainDispatcher::narrow_phase(),
                    gravity: Vector::ZERO,
                    ..Default::default()
                };
                world.colliders.insert(ground);
                let body =
                    RigidBodyBuilder::dynamic().translation(Vector::new(out - 9.3, 0.9, out)).linvel(Vector::X * speed);
                let (body, _) = world.insert(body.ccd_enabled(true), ColliderBuilder::new(shape.clone()));
                (0..200).for_each(|_| world.step());
                world.bodies[body].linvel()
            };
            assert!(flight(terrain.collider(&TerrainDispatcher::narrow_phase()).unwrap()).x > 0.99 * speed);
            let after = flight(terrain.collider_with_props(&TerrainDispatcher::narrow_phase()).unwrap());
            assert!(
                after.x < 0.6 * speed && after.length() < speed,
                "{:?} at {speed} m/s on a {kind}: {after}",
                shape.shape_type()
            );
        }
    }
}

#[test]
fn a_ball_rests_on_a_boulder_until_that_is_removed() {
    let terrain = with_one(PropKind::Boulder, DVec2::ZERO);
    let mut world = PhysicsWorld { narrow_phase: TerrainDispatcher::narrow_phase(), ..Default::default() };
    let ground = world.colliders.insert(terrain.collider_with_props(&world.narrow_phase).unwrap());
    let (body, _) = world.insert(RigidBodyBuilder::dynamic().translation(Vector::Y * 5.0), ColliderBuilder::ball(0.5));
    let boulder = terrain.props_in(DVec2::NEG_ONE, DVec2::ONE).unwrap().next().unwrap();
    for height in [3.5, 0.5] {
        (0..400).for_each(|_| world.step());
        assert!((world.bodies[body].translation().y - height).abs() < 0.02, "{}", world.bodies[body].translation());
        let without = terrain.edited(&Edit::remove_prop(boulder.id)).unwrap();
        without.replace_collider(ground, &mut world.colliders, &mut world.bodies).unwrap();
    }
}

#[test]
fn scene_queries_agree_with_a_stock_capsule() {
    let ground = with_one(PropKind::Broadleaf, DVec2::ZERO)
        .collider_with_props(&TerrainDispatcher::narrow_phase())
        .unwrap()
        .build();
    let (ground, random) = (ground.shape().as_shape::<TerrainShape>().unwrap(), &mut random(1));
    let stock = Capsule::new(Vector::NEG_Y, Vector::Y * 19.36, 0.64);
    let dispatchers: [(&dyn QueryDispatcher, &dyn Shape); 2] =
        [(&TerrainDispatcher, ground), (&DefaultQueryDispatcher, &stock)];
    for shape in shapes().iter().cycle().take(120) {
        let point = Vector::new(random.gen_range(0.8..4.0), random.gen_range(9.0..19.0), random.gen_range(-0.5..0.5));
        let (pose, ray) = (Pose::from_translation(point), Ray::new(point, Vector::NEG_X));
        let [found, expected] = dispatchers.map(|(dispatcher, solid)| {
            let cast =
                dispatcher.cast_shapes(&pose, ray.dir, solid, &**shape, ShapeCastOptions::with_max_time_of_impact(9.0));
            [
                solid.cast_local_ray(&ray, 9.0, true).unwrap(),
                solid.distance_to_local_point(point, true),
                dispatcher.contact(&pose, solid, &**shape, 5.0).unwrap().unwrap().dist,
                f64::from(dispatcher.intersection_test(&pose, solid, &**shape).unwrap().intersecting),
                cast.unwrap().unwrap().time_of_impact,
            ]
        });
        assert!(
            found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-3),
            "{found:?}, {expected:?}"
        );
        let hit = ground.cast_local_ray_and_get_normal(&ray, 9.0, true).unwrap();
        assert_eq!(ground.prop(hit.subshape, ray.point_at(hit.time_of_impact)).unwrap().kind, PropKind::Broadleaf);
    }
}

#[test]
fn a_rock_in_the_collider_is_the_one_that_rays_hit() {
    let terrain = with_one(PropKind::Rock, DVec2::ZERO);
    let collider = terrain.collider_with_props(&TerrainDispatcher::narrow_phase()).unwrap().build();
    let random = &mut random(1);
    for _ in 0..100 {
        let from = Vector::new(random.gen_range(-30.0..30.0), 25.0, random.gen_range(-30.0..30.0));
        let way = (Vector::Y * 2.0 - from).normalize();
        let expected =
            terrain.sweep_sphere_with_props(&everground::Ray::new(from, way, 99.0).unwrap(), 0.5).unwrap().unwrap();
        let (ball, options) = (Ball::new(0.5), ShapeCastOptions::with_max_time_of_impact(99.0));
        let hit = TerrainDispatcher.cast_shapes(&Pose::from_translation(from), way, collider.shape(), &ball, options);
        assert!(expected.prop.is_some() && (hit.unwrap().unwrap().time_of_impact - expected.distance).abs() < 5e-3);
    }
}
