//! Bodies on ground that is edited under them.

use everground::glam::DVec2;
use everground::rapier3d_f64::prelude::*;
use everground::{Area, Edit};

use crate::common::from_toml;

#[test]
fn a_sleeping_crate_falls_into_a_crater_and_rises_with_a_mound() {
    for centre in [DVec2::ZERO, DVec2::splat(1e9)] {
        let mut terrain = from_toml("");
        let (mut world, ground) = terrain.physics_world();
        let body = RigidBodyBuilder::dynamic().translation(Vector::new(centre.x, 0.6, centre.y));
        let (body, shape) = world.insert(body, ColliderBuilder::cuboid(0.5, 0.5, 0.5));
        let edits = [
            Edit::crater(centre, 12.0, 3.0),
            Edit::raise(Area::disc(centre, 20.0), 8.0),
            Edit::hole(Area::disc(centre, 3.0)),
        ];
        for (edit, floor) in edits.iter().zip([0.0, -3.0, 5.0]) {
            (0..600).for_each(|_| world.step());
            let crate_ = &world.bodies[body];
            assert!(
                crate_.is_sleeping() && (crate_.translation().y - 0.5 - floor).abs() < 0.06,
                "{}",
                crate_.translation()
            );
            terrain = terrain.edited(edit).unwrap();
            terrain.replace_collider(ground, &mut world.colliders, &mut world.bodies).unwrap();
        }
        (0..120).for_each(|_| world.step());
        assert!(world.bodies[body].translation().y < -10.0);
        assert!(terrain.replace_collider(shape, &mut world.colliders, &mut world.bodies).is_err());
    }
}
