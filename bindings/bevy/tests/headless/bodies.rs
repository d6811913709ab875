use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_everground::GroundCollider;
use bevy_everground::everground::glam::DVec2;
use bevy_everground::everground::{Area, HeightField, PropKind, Terrain};
use bevy_everground::prelude::*;

use crate::support::*;

const RADIUS: f32 = 0.5;

fn hills() -> Terrain {
    let recipe = "version = 1\n[[layer]]\nkind = 'noise'\namplitude = 5\nwavelength = 90\noctaves = 2";
    Terrain::from_recipe(&recipe.parse().unwrap()).unwrap()
}

fn with_physics(mut app: App, terrain: Terrain) -> App {
    app.add_plugins(PhysicsPlugins::default()).insert_resource(FAR);
    app.world_mut().spawn((Ground(terrain), Friction::new(2.0)));
    finished(app)
}

/// It does not roll, so friction stops it.
fn drop_ball(app: &mut App, x: f32, z: f32) -> Entity {
    let height = ask(app, move |ground| ground.height(vec3(x, 0.0, z))).unwrap();
    let body = (RigidBody::Dynamic, Collider::sphere(RADIUS), LockedAxes::ROTATION_LOCKED);
    app.world_mut().spawn((body, Transform::from_xyz(x, height + 1.0, z))).id()
}

fn steps(app: &mut App, count: usize) {
    (0..count).for_each(|_| app.update());
}

fn position(app: &App, body: Entity) -> Vec3 {
    app.world().get::<Transform>(body).unwrap().translation
}

#[track_caller]
fn assert_rests(app: &mut App, body: Entity) {
    let centre = position(app, body);
    let (height, normal) = ask(app, move |ground| ground.height(centre).zip(ground.normal(centre))).unwrap();
    let gap = (centre.y - height) * normal.y - RADIUS;
    assert!(gap.abs() < 0.03, "a ball at {centre} is {gap} m off the ground");
    assert!(app.world().get::<LinearVelocity>(body).unwrap().length() < 0.2);
}

#[test]
fn scattered_bodies_rest_at_height_after_driving_across_tiles_and_a_shift_of_the_origin() {
    let mut app = with_physics(server(), hills());
    let place = |k: u8| Vec2::from_angle(2.4 * f32::from(k)) * 70.0 * f32::from(k).sqrt() + Vec2::X * 990.0;
    let bodies: Vec<_> = (0..200).map(|k| drop_ball(&mut app, place(k).x, place(k).y)).collect();
    app.world_mut().entity_mut(bodies[0]).insert((FloatingOrigin, TransformInterpolation));
    for _ in 0..300 {
        for &body in &bodies {
            let mut velocity = app.world_mut().get_mut::<LinearVelocity>(body).unwrap();
            velocity.0 = vec3(14.0, velocity.y.min(0.0), -9.0);
        }
        app.update();
    }
    steps(&mut app, 330);
    assert_eq!(app.world().resource::<Origin>().x, FAR.x + 1024.0);
    for (k, body) in (0..).zip(bodies) {
        assert_rests(&mut app, body);
        let driven = position(&app, body).xz() + Vec2::X * 1024.0 - place(k);
        assert!((64.0..120.0).contains(&driven.length()), "{driven}");
    }
    // The tiles that they left behind are gone.
    assert!((200..400).contains(&all::<GroundCollider>(app.world_mut()).len()));
}

#[test]
fn an_edit_remakes_only_its_colliders_and_moves_the_bodies_on_it() {
    let mut app = with_physics(server(), hills());
    let [dug, raised, holed, far] = [16.0, 144.0, 272.0, 912.0].map(|x| drop_ball(&mut app, x, 16.0));
    update_until(&mut app, |world| world.get::<Sleeping>(dug).is_some() && world.get::<Sleeping>(holed).is_some());
    let (before, colliders) =
        ([dug, raised, holed].map(|body| position(&app, body)), all::<GroundCollider>(app.world_mut()));
    let [first, second, third] = before.map(|point| FAR.place(point));
    let edits =
        [Edit::crater(first, 6.0, 2.0), Edit::raise(Area::disc(second, 4.0), 5.0), Edit::hole(Area::disc(third, 3.0))];
    app.world_mut().write_message_batch(edits.map(EditGround));
    steps(&mut app, 200);

    [dug, raised, far].into_iter().for_each(|body| assert_rests(&mut app, body));
    assert!((position(&app, dug).y - before[0].y + 2.0).abs() < 0.2);
    assert!((position(&app, raised).y - before[1].y - 5.0).abs() < 0.2);
    assert!(position(&app, holed).y < before[2].y - 20.0);
    let kept: Vec<_> = colliders.iter().filter(|(entity, _)| app.world().get_entity(*entity).is_ok()).collect();
    assert_eq!((colliders.len(), kept.len()), (4, 1));
}

#[test]
fn a_trunk_stops_a_body_until_it_is_felled() {
    let flat = Terrain::from_recipe(&default()).unwrap();
    let tree = Edit::place_prop(PropKind::Broadleaf, DVec2::new(FAR.x + 40.0, FAR.z), 20.0);
    let mut app = with_physics(server(), flat.edited(&tree).unwrap());
    let body = drop_ball(&mut app, 30.0, 0.0);
    let push = |app: &mut App| {
        for _ in 0..200 {
            app.world_mut().get_mut::<LinearVelocity>(body).unwrap().0 = vec3(6.0, -1.0, 0.0);
            app.update();
        }
        position(app, body).x
    };
    let stopped = push(&mut app);
    let prop = all::<GroundCollider>(app.world_mut()).into_iter().find_map(|(_, collider)| collider.prop).unwrap();
    assert!((stopped - (40.0 - prop.radius() as f32 - RADIUS)).abs() < 0.1, "{stopped}");
    app.world_mut().write_message(EditGround(Edit::remove_prop(prop.id)));
    assert!(push(&mut app) > 50.0);
}

/// A sampled field has room underneath, so nothing brings a body back from there.
fn field(height: impl Fn(f32, f32) -> f32) -> Terrain {
    let samples = (0..201 * 201).map(|k| height((k % 201 - 100) as f32, (k / 201 - 100) as f32)).collect();
    Terrain::from_field(
        HeightField::new(samples, 201, 201, FAR.place(Vec3::splat(-100.0)), DVec2::splat(200.0)).unwrap(),
    )
}

#[test]
fn an_edit_lifts_a_plank_by_one_end_a_kinematic_character_and_a_stack() {
    let mut app = with_physics(server(), field(|_, _| 0.0));
    let mut put = |kind: RigidBody, collider: Collider, x, y| {
        app.world_mut().spawn((kind, collider, Transform::from_xyz(x, y, 0.0))).id()
    };
    let plank = put(RigidBody::Dynamic, Collider::cuboid(6.0, 0.2, 0.6), 0.0, 0.1);
    let character = put(RigidBody::Kinematic, Collider::capsule(0.3, 1.2), 30.0, 0.9);
    let stack = [0.5, 1.5, 2.5].map(|y| put(RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), 60.0, y));
    steps(&mut app, 100);
    let raise = |x, radius| EditGround(Edit::raise(Area::disc(FAR.place(Vec3::X * x), radius), 2.0));
    app.world_mut().write_message_batch([raise(2.5, 1.0), raise(30.0, 5.0), raise(60.0, 5.0)]);
    steps(&mut app, 2);
    for (body, height) in [plank, character].into_iter().chain(stack).zip([2.1, 2.9, 2.5, 3.5, 4.5]) {
        assert!((position(&app, body).y - height).abs() < 0.05, "{} is not at {height}", position(&app, body));
    }
    steps(&mut app, 300);
    let plank = *app.world().get::<Transform>(plank).unwrap();
    let points = (-30..=30).map(move |along| plank * (Vec3::X * along as f32 / 10.0));
    assert!(ask(&mut app, move |ground| points.clone().all(|point| ground.height(point).unwrap() < point.y)));
}

#[test]
fn small_fast_bodies_do_not_tunnel() {
    let mut app = with_physics(server(), field(|x, z| 2.0 * (0.3 * x).sin() + 1.5 * (0.4 * z).cos()));
    let throw = |k: u8| {
        let (way, size) = (Vec2::from_angle(2.4 * f32::from(k)), 0.02 + 0.02 * f32::from(k % 5));
        let collider =
            if k.is_multiple_of(2) { Collider::sphere(size) } else { Collider::cuboid(size, size, 3.0 * size) };
        let start =
            Transform::from_translation((way * 4.0 * f32::from(k).sqrt()).extend(5.0 + 0.1 * f32::from(k)).xzy());
        let velocity = LinearVelocity((way.perp() * 20.0).extend(-20.0 - f32::from(k)).xzy());
        app.world_mut().spawn((RigidBody::Dynamic, collider, start, velocity)).id()
    };
    let bodies: Vec<_> = (0..80).map(throw).collect();
    steps(&mut app, 60);
    let places: Vec<_> = bodies.into_iter().map(|body| position(&app, body)).collect();
    let sunk = ask(&mut app, move |ground| {
        places.iter().filter(|place| ground.height(**place).is_some_and(|height| height > place.y)).count()
    });
    assert_eq!(sunk, 0);
}

#[test]
fn a_body_that_starts_in_solid_ground_or_before_it_ends_on_top() {
    let mut app = server();
    app.add_plugins(PhysicsPlugins::default()).insert_resource(FAR);
    let mut app = finished(app);
    let ball = (RigidBody::Dynamic, Collider::sphere(RADIUS), LockedAxes::ROTATION_LOCKED);
    let early = app.world_mut().spawn((ball.clone(), Transform::from_xyz(0.0, 6.0, 0.0))).id();
    steps(&mut app, 150);
    app.world_mut().spawn((Ground(hills()), Friction::new(2.0)));
    let buried = app.world_mut().spawn((ball, Transform::from_xyz(20.0, -300.0, 0.0))).id();
    steps(&mut app, 100);
    [early, buried].into_iter().for_each(|body| assert_rests(&mut app, body));
}

#[test]
fn avian_may_run_in_another_schedule() {
    let mut app = server();
    app.add_plugins(PhysicsPlugins::new(PostUpdate)).world_mut().spawn((Ground(hills()), Friction::new(2.0)));
    let mut app = finished(app);
    app.insert_resource(Time::<Fixed>::from_seconds(1e3));
    let body = drop_ball(&mut app, 3.0, 4.0);
    steps(&mut app, 150);
    assert_rests(&mut app, body);
}

#[test]
fn a_ball_rests_on_the_far_end_of_a_turned_block_until_that_is_demolished() {
    let block = Edit::block(FAR.to_terrain(Vec3::Y * 20.0), [200.0, 2.0, 4.0].into()).with_turn(90.0);
    let mut app = with_physics(server(), hills().edited(&block).unwrap());
    let body = (RigidBody::Dynamic, Collider::sphere(RADIUS), LockedAxes::ROTATION_LOCKED);
    let ball = app.world_mut().spawn((body, Transform::from_xyz(0.0, 23.0, 95.0))).id();
    steps(&mut app, 200);
    let centre = position(&app, ball);
    let floor = ask(&mut app, move |ground| ground.floor_below(centre)).unwrap();
    assert!((floor.distance - RADIUS).abs() < 0.03 && floor.structure == block.structure_id(), "{floor:?}");
    app.world_mut().write_message(EditGround(Edit::demolish(floor.structure.unwrap())));
    steps(&mut app, 400);
    assert_rests(&mut app, ball);
}
