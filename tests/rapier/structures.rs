//! Bodies and scene queries among structures.

use everground::glam::{DVec2, DVec3, Vec3Swizzles};
use everground::rapier3d_f64::parry::query::{DefaultQueryDispatcher, QueryDispatcher, ShapeCastOptions};
use everground::rapier3d_f64::prelude::*;
use everground::{Edit, SolidShape, StructureKind, TerrainDispatcher, TerrainShape};
use rand::Rng;

use crate::common::{from_toml, preset, random};
use crate::support::shapes;

#[test]
fn a_thousand_bodies_that_are_dropped_on_a_village_and_its_bridge_end_outside_every_solid() {
    let terrain = preset("mainland", 1);
    let villages = terrain.villages_in(DVec2::splat(-2e4), DVec2::splat(2e4)).unwrap();
    let around = villages
        .iter()
        .map(|village| terrain.structures_in(village.centre.xz() - 400.0, village.centre.xz() + 400.0).unwrap());
    let structures = around.into_iter().find(|all| all.iter().any(|own| own.kind == StructureKind::Bridge)).unwrap();
    let solids: Vec<_> = structures.iter().flat_map(|own| own.solids()).collect();

    let mut world = PhysicsWorld { narrow_phase: TerrainDispatcher::narrow_phase(), ..Default::default() };
    world.colliders.insert(terrain.collider_with_props(&world.narrow_phase).unwrap());
    let random = &mut random(1);
    let drop = |(solid, shape): (&&everground::Solid, SharedShape)| {
        let offset = DVec3::new(random.gen_range(-4.0..4.0), random.gen_range(1.5..40.0), random.gen_range(-4.0..4.0));
        let over = terrain.floor_below(solid.centre() + offset.with_y(60.0)).unwrap().point + DVec3::Y * offset.y;
        world.insert(RigidBodyBuilder::dynamic().translation(over).angular_damping(0.5), ColliderBuilder::new(shape)).1
    };
    let colliders: Vec<_> = solids.iter().cycle().zip(shapes().into_iter().cycle()).take(1000).map(drop).collect();
    (0..600).for_each(|_| world.step());

    let (mut deepest, mut on_solids) = (0.0_f64, 0);
    for collider in colliders.into_iter().map(|handle| &world.colliders[handle]) {
        let at = collider.translation();
        let floor = terrain.floor_below(at).unwrap_or_else(|| panic!("one is under the ground at {at}"));
        on_solids += usize::from(floor.structure.is_some());
        for solid in solids.iter().filter(|solid| solid.distance(at) < 2.0) {
            let SolidShape::Box { size } = solid.shape() else { continue };
            let pose = Pose::from_parts(solid.centre(), solid.rotation()).inv_mul(collider.position());
            let contact =
                DefaultQueryDispatcher.contact(&pose, &Cuboid::new(size / 2.0), collider.shape(), 0.0).unwrap();
            deepest = deepest.max(contact.map_or(0.0, |contact| -contact.dist));
        }
    }
    println!("{on_solids} lie on solids, and the deepest is {deepest:.4} m into one");
    assert!(deepest < 0.015 && on_solids > 100);
}

#[test]
fn scene_queries_agree_with_a_stock_box_high_above_the_ground() {
    let (centre, size) = (DVec3::new(1e9, 500.0, -1e9), DVec3::new(4.0, 6.0, 9.0));
    let block = Edit::block(centre, size).with_turn(-30.0);
    let ground =
        from_toml("").edited(&block).unwrap().collider_with_props(&TerrainDispatcher::narrow_phase()).unwrap().build();
    assert!(ground.compute_aabb().maxs.y > 503.0);
    let (ground, random) = (ground.shape().as_shape::<TerrainShape>().unwrap(), &mut random(1));
    let placed = Pose::from_rotation(Rotation::from_rotation_y(30_f64.to_radians()));
    let stock = SharedShape::compound(vec![(placed, SharedShape::cuboid(2.0, 3.0, 4.5))]);
    let dispatchers: [(&dyn QueryDispatcher, &dyn Shape, _); 2] =
        [(&TerrainDispatcher, ground, centre), (&DefaultQueryDispatcher, &*stock, DVec3::ZERO)];
    for shape in shapes().iter().cycle().take(120) {
        let point = Vector::new(random.gen_range(4.0..7.0), random.gen_range(-2.5..2.5), random.gen_range(-2.0..2.0));
        let [found, expected] = dispatchers.map(|(dispatcher, solid, origin)| {
            let (pose, ray) = (Pose::from_translation(origin + point), Ray::new(origin + point, Vector::NEG_X));
            let options = ShapeCastOptions::with_max_time_of_impact(19.0);
            let contact = dispatcher.contact(&pose, solid, &**shape, 9.0).unwrap().unwrap();
            let cast = dispatcher.cast_shapes(&pose, ray.dir, solid, &**shape, options).unwrap().unwrap();
            [
                solid.cast_local_ray(&ray, 19.0, true).unwrap(),
                solid.distance_to_local_point(ray.origin, true),
                contact.dist,
                contact.normal1.x,
                f64::from(dispatcher.intersection_test(&pose, solid, &**shape).unwrap().intersecting),
                cast.time_of_impact,
            ]
        });
        assert!(
            found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 2e-3),
            "{found:?}, {expected:?}"
        );
        let ray = Ray::new(centre + point, Vector::NEG_X);
        let hit = ground.cast_local_ray_and_get_normal(&ray, 19.0, true).unwrap();
        assert_eq!(ground.structure(hit.subshape, ray.point_at(hit.time_of_impact)), block.structure_id());
    }
}
