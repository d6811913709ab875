//! Scene queries, against a stock height field of the same ground.

use everground::rapier3d_f64::parry::query::{NonlinearRigidMotion, QueryDispatcher, ShapeCastOptions};
use everground::rapier3d_f64::prelude::*;
use everground::{TerrainDispatcher, TerrainShape};
use rand::Rng;

use crate::common::{from_formula, preset, random, unit_field};
use crate::support::{above, clearance, shapes, stock_tile};

#[test]
fn scene_queries_match_a_stock_height_field_and_name_their_triangles() {
    let (terrain, mut random) = (preset("highlands", 3), random(2));
    for distance in [0.0, -1e9] {
        let (mut ours, mut theirs) = (terrain.physics_world().0, PhysicsWorld::new());
        theirs.colliders.insert(stock_tile(&terrain, Vector::splat(distance), 60.0));
        ours.step();
        theirs.step();
        let worlds = [ours.query_pipeline(), theirs.query_pipeline()];
        let holds = |subshape, point: Vector| {
            let id = TerrainShape::new(terrain.clone()).triangle_id(subshape, point + 5000.0 * terrain.cell_size().x);
            let [a, b, c] = terrain.triangle_by_id(id).unwrap().vertices.map(|vertex| vertex - point);
            Triangle::new(a, b, c).distance_to_local_point(Vector::ZERO, true) < 1e-3
        };
        for shape in shapes().iter().cycle().take(60) {
            let mut within = |limit: f64| random.gen_range(-limit..limit);
            let start = above(&terrain, distance + within(20.0), distance + within(20.0), 5.0);
            let velocity = Vector::new(within(1.0), -3.0, within(1.0));
            let pose = Pose::new(start, Vector::new(within(2.0), within(2.0), within(2.0)));

            let ray = Ray::new(start, velocity);
            let [hit, stock] = worlds.map(|world| world.cast_ray_and_get_normal(&ray, f64::MAX, true).unwrap().1);
            assert!(
                (hit.time_of_impact - stock.time_of_impact).abs() < 1e-5 && hit.normal.distance(stock.normal) < 1e-5
            );
            assert!(holds(hit.subshape, ray.point_at(hit.time_of_impact)));

            let [near, stock] = worlds.map(|world| world.project_point(start, 50.0, true).unwrap().1);
            assert!(near.point.distance(stock.point) < 1e-5 && holds(near.subshape, near.point));

            let options = ShapeCastOptions::default();
            let [hit, stock] = worlds.map(|world| world.cast_shape(&pose, velocity, &**shape, options).unwrap().1);
            assert!((hit.time_of_impact - stock.time_of_impact).abs() < 1e-3, "{hit:?} against {stock:?}");
            assert!(holds(hit.subshape1, hit.witness1));

            let motion = NonlinearRigidMotion::new(pose, Vector::ZERO, velocity, Vector::ZERO);
            let curved = worlds[0].cast_shape_nonlinear(&motion, &**shape, 0.0, 10.0, true).unwrap().1;
            assert!((curved.time_of_impact - stock.time_of_impact).abs() < 1e-3, "{curved:?} against {stock:?}");

            for (delay, count) in [(-0.02, 0), (0.02, 1)] {
                let pose = motion.position_at_time(stock.time_of_impact + delay);
                assert_eq!(worlds[0].intersect_shape(pose, &**shape).count(), count);
            }
        }
    }
}

#[test]
fn pair_queries_work_in_either_order() {
    let ground = TerrainShape::new(from_formula(1.0, |_, _| 2.0));
    let pose = Pose::new(Vector::new(1e9, 12.0, 3.3), Vector::Y);
    for shape in shapes() {
        let (shape, gap) = (&*shape, 10.0 + shape.compute_local_aabb().mins.y);
        let (dispatcher, back, options) = (TerrainDispatcher, pose.inverse(), ShapeCastOptions::default());
        let measured = [
            dispatcher.distance(&pose, &ground, shape).unwrap().distance,
            dispatcher.distance(&back, shape, &ground).unwrap().distance,
            10.0 + dispatcher.contact(&back, shape, &ground, 20.0).unwrap().unwrap().point1.y,
            dispatcher.cast_shapes(&pose, Vector::NEG_Y, &ground, shape, options).unwrap().unwrap().time_of_impact,
            dispatcher.cast_shapes(&back, Vector::Y, shape, &ground, options).unwrap().unwrap().time_of_impact,
        ];
        assert!(measured.iter().all(|measured| (measured - gap).abs() < 1e-3), "{measured:?} against {gap}");
        assert!(dispatcher.contact(&pose, &ground, shape, 1.0).unwrap().is_none());
    }
}

#[test]
fn queries_without_an_answer_find_nothing() {
    let (terrain, ball) = (preset("fbm", 1), Ball::new(1.0));
    let (ground, start) = (TerrainShape::new(terrain.clone()), above(&terrain, 0.0, 0.0, 5.0));
    for (start, velocity) in [(start, Vector::Y), (start, Vector::ZERO), (start, Vector::NAN), (Vector::NAN, Vector::X)]
    {
        assert!(ground.cast_local_ray(&Ray::new(start, velocity), f64::MAX, true).is_none());
        let cast =
            TerrainDispatcher.cast_shapes(&Pose::from_translation(start), velocity, &ground, &ball, Default::default());
        assert!(cast.unwrap().is_none());
    }
    assert!(clearance(&terrain, ground.project_local_point(start, true).point).abs() < 1e-9);
    let void = TerrainShape::new(unit_field(4, |_, _| f32::NAN));
    assert!(void.project_local_point_with_max_dist(Vector::ONE, true, f64::MAX).is_none());
}

#[test]
fn a_patch_has_the_very_heights_of_the_ground() {
    let terrain = preset("alpine", 1);
    let patch = terrain.patch_around(1e9, -3.5, 10.0).unwrap();
    for (k, &height) in patch.heights.iter().enumerate() {
        let x = patch.centre.x - patch.width.x / 2.0 + (k % patch.columns) as f64 * terrain.cell_size().x;
        let z = patch.centre.z - patch.width.y / 2.0 + (k / patch.columns) as f64 * terrain.cell_size().y;
        assert_eq!(Some(patch.centre.y + f64::from(height)), terrain.height(x, z));
    }
    for (x, reach) in [(f64::NAN, 1.0), (0.0, -1.0), (0.0, 1e9), (1e15, 1.0)] {
        assert!(terrain.patch_around(x, 0.0, reach).is_err());
    }
}
