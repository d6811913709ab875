//! Rapier's character controller and vehicle, over 1,000 cell borders.

use everground::rapier3d_f64::control::{DynamicRayCastVehicleController, KinematicCharacterController, WheelTuning};
use everground::rapier3d_f64::prelude::*;
use everground::{Terrain, move_character};

use crate::common::from_formula;
use crate::support::{above, clearance};

const SECONDS: f64 = 1.0 / 60.0;

/// Cells of 1 m, with slopes up to about 17°.
fn hills() -> Terrain {
    from_formula(1.0, |x, z| 3.0 * (x * 0.05).sin() + 2.0 * (z * 0.07).cos() + 0.1 * (x * 0.6 + z * 0.4).sin())
}

/// Walks 1,000 m east, and gives the share of steps that were grounded.
fn walk(distance: f64, shape: &SharedShape, unchanged: bool) -> f64 {
    let (terrain, controller) = (hills(), KinematicCharacterController::default());
    let (mut world, _) = terrain.physics_world();
    world.step();
    let (queries, feet) = (world.query_pipeline(), -shape.compute_local_aabb().mins.y);
    let mut at = above(&terrain, distance, -distance, feet + 0.08);
    let (desired, mut steps, mut grounded) = (Vector::new(6.0, -3.0, 1.0) * SECONDS, 0, 0);
    while at.x < distance + 1001.0 {
        let pose = Pose::from_translation(at);
        let movement = match unchanged {
            true => controller.move_shape(SECONDS, &queries, &**shape, &pose, desired, |_| ()),
            false => move_character(&controller, SECONDS, &queries, &**shape, &pose, desired, |_| ()),
        };
        at += movement.translation;
        (steps, grounded) = (steps + 1, grounded + i32::from(movement.grounded));
        assert!((0.0..0.1).contains(&(clearance(&terrain, at) - feet)), "off the ground at {at}");
        assert!(steps < 12_000, "held up at {at}");
    }
    f64::from(grounded) / f64::from(steps)
}

#[test]
fn the_character_controller_walks_unchanged() {
    for distance in [0.0, 1e9] {
        walk(distance, &SharedShape::capsule_y(0.6, 0.3), true);
        assert_eq!(walk(distance, &SharedShape::ball(0.5), true), 1.0);
    }
}

#[test]
fn a_capsule_stays_grounded_with_move_character() {
    for distance in [0.0, 1e9] {
        assert_eq!(walk(distance, &SharedShape::capsule_y(0.6, 0.3), false), 1.0);
    }
}

#[test]
fn move_character_snaps_to_a_slope_but_not_from_the_air() {
    let (terrain, shape) = (from_formula(1.0, |x, _| -0.5 * x), SharedShape::capsule_y(0.6, 0.3));
    let (mut world, _) = terrain.physics_world();
    world.step();
    let step = |lift| {
        let (controller, pose) = (Default::default(), Pose::from_translation(above(&terrain, 0.0, 0.0, lift)));
        move_character(&controller, SECONDS, &world.query_pipeline(), &*shape, &pose, Vector::X * 0.4, |_| ())
    };
    assert!(step(0.96).grounded && (step(0.96).translation.y + 0.2).abs() < 0.01);
    assert!(!step(1.2).grounded && step(1.2).translation.y == 0.0);
}

#[test]
fn the_vehicle_drives_unchanged() {
    for distance in [0.0, 1e9] {
        let terrain = hills();
        let (mut world, _) = terrain.physics_world();
        let body = RigidBodyBuilder::dynamic().translation(above(&terrain, distance, distance, 1.0)).can_sleep(false);
        let (chassis, _) = world.insert(body, ColliderBuilder::cuboid(1.5, 0.2, 0.9).mass(800.0));
        let mut vehicle = DynamicRayCastVehicleController::new(chassis);
        let tuning = WheelTuning {
            suspension_stiffness: 40.0,
            suspension_compression: 3.0,
            suspension_damping: 4.0,
            ..WheelTuning::default()
        };
        for [x, z] in [[1.2, 0.9], [1.2, -0.9], [-1.2, 0.9], [-1.2, -0.9]] {
            vehicle.add_wheel(Vector::new(x, 0.0, z), Vector::NEG_Y, Vector::Z, 0.45, 0.35, &tuning);
        }
        let (mut steps, mut touches) = (0, 0);
        while world.bodies[chassis].translation().x < distance + 1001.0 {
            let force = if world.bodies[chassis].linvel().length() < 8.0 { 1000.0 } else { 0.0 };
            vehicle.wheels_mut().iter_mut().for_each(|wheel| wheel.engine_force = force);
            let (dispatcher, filter) = (world.narrow_phase.query_dispatcher(), QueryFilter::exclude_dynamic());
            let queries =
                world.broad_phase.as_query_pipeline_mut(dispatcher, &mut world.bodies, &mut world.colliders, filter);
            vehicle.update_vehicle(SECONDS, queries);
            world.step();
            steps += 1;
            for contact in vehicle.wheels().iter().map(|wheel| wheel.raycast_info()).filter(|ray| ray.is_in_contact) {
                assert!(clearance(&terrain, contact.contact_point_ws).abs() < 1e-5);
                touches += 1;
            }
            let at = world.bodies[chassis].translation();
            assert!((0.3..1.5).contains(&clearance(&terrain, at)) && steps < 20_000, "at {at} after {steps} steps");
        }
        assert!(f64::from(touches) > 0.9 * 4.0 * f64::from(steps), "{touches} touches in {steps} steps");
    }
}
