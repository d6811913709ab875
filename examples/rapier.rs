//! Drops 1,000 bodies, scattered over 10,000 km, on one Rapier collider.

use std::process::ExitCode;

use everground::Terrain;
use everground::rapier3d_f64::prelude::*;
use rand::{Rng, SeedableRng, rngs::SmallRng};

const BODIES: usize = 1000;
/// Metres from the origin, along x and z.
const REACH: f64 = 5e6;
/// Ten seconds, at Rapier's 60 steps a second.
const FREE_STEPS: usize = 600;
const MAX_STEPS: usize = 3600;

fn main() -> ExitCode {
    let terrain = Terrain::new(1);
    let (mut world, _ground) = terrain.physics_world();

    let corners = [[0.7, -0.3, 0.0], [-0.4, -0.3, 0.6], [-0.4, -0.3, -0.6], [0.0, 0.7, 0.0]].map(Vector::from);
    let bars = [SharedShape::cuboid(0.8, 0.2, 0.2), SharedShape::capsule_z(0.6, 0.25)];
    let shapes = [
        SharedShape::ball(0.5),
        SharedShape::cuboid(0.6, 0.3, 0.4),
        SharedShape::capsule_x(0.5, 0.3),
        SharedShape::cylinder(0.3, 0.5),
        SharedShape::convex_hull(&corners).expect("the corners span a volume"),
        SharedShape::compound(bars.map(|bar| (Pose::IDENTITY, bar)).into()),
    ];
    let mut random = SmallRng::seed_from_u64(1);
    for shape in shapes.iter().cycle().take(BODIES) {
        let [x, z] = [(); 2].map(|()| random.gen_range(-REACH..REACH));
        let y = terrain.height(x, z).expect("the ground is endless") + random.gen_range(3.0..50.0);
        let turn = Vector::from([(); 3].map(|()| random.gen_range(-2.0..2.0)));
        let body = RigidBodyBuilder::dynamic().translation(Vector::new(x, y, z)).rotation(turn);
        world.insert(body, ColliderBuilder::new(shape.clone()).friction(2.0));
    }

    let awake = |world: &PhysicsWorld| world.rigid_bodies().filter(|(_, body)| !body.is_sleeping()).count();
    (0..FREE_STEPS).for_each(|_| world.step());
    // Without a brake, what is round rolls for ever.
    for (_, body) in world.rigid_bodies_mut() {
        body.set_linear_damping(2.0);
        body.set_angvel(Vector::ZERO, true);
        body.lock_rotations(true, true);
    }
    let mut steps = FREE_STEPS;
    while steps < MAX_STEPS && awake(&world) > 0 {
        world.step();
        steps += 1;
    }

    let is_above = |at: Vector| terrain.height(at.x, at.z).is_some_and(|ground| at.y > ground);
    let fallen = world.rigid_bodies().filter(|(_, body)| !is_above(body.translation())).count();
    let moving = awake(&world);
    println!("After {} s, {} of {BODIES} bodies are asleep and {moving} still move.", steps / 60, BODIES - moving);
    println!("{fallen} fell through.");
    if fallen == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
