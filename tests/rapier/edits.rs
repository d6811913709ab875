//! Bodies on ground that is edited under them.

use everground::glam::DVec2;
use everground::rapier3d_f64::prelude::*;
use everground::{Area, Edit};

use crate::common::{from_toml, preset};
use crate::support::{above, clearance};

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

#[test]
fn a_cache_changes_no_step_of_bodies_on_an_edited_continent() {
    let plain = preset("continent", 1);
    let road = plain.nearest_road(1e6, -1e6, f64::INFINITY).unwrap().point;
    let centre = DVec2::new(road.x, road.z);
    let settle = |mut terrain: everground::Terrain| {
        let (mut world, ground) = terrain.physics_world();
        let crates = [-2.0, 0.0, 2.0].map(|x| {
            let body = RigidBodyBuilder::dynamic().translation(above(&terrain, road.x + x, road.z, 1.0));
            world.insert(body, ColliderBuilder::cuboid(0.4, 0.4, 0.4)).0
        });
        for edit in [Edit::crater(centre, 9.0, 2.0), Edit::flatten(centre, 6.0, road.y + 3.0)] {
            terrain = terrain.edited(&edit).unwrap();
            terrain.replace_collider(ground, &mut world.colliders, &mut world.bodies).unwrap();
            (0..400).for_each(|_| world.step());
            let gaps = crates.map(|body| clearance(&terrain, world.bodies[body].translation()));
            assert!(gaps.iter().all(|gap| (0.35..0.55).contains(gap)), "{gaps:?}");
        }
        crates.map(|body| world.bodies[body].translation())
    };
    let places = settle(plain.with_cache(1 << 20));
    assert!(places.iter().all(|place| (place.y - road.y - 3.4).abs() < 0.02), "{places:?}");
    assert_eq!(places, settle(plain));
}
