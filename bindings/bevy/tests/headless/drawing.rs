use std::collections::HashSet;

use bevy::prelude::*;
use bevy_everground::everground::{PropKind, StreamSettings, Streamer};
use bevy_everground::prelude::*;
use bevy_everground::{GroundMaterial, GroundPatch, GroundStructure, PropScenes, WaterMaterial};

use crate::support::*;

/// An app that has drawn all of a small view.
fn viewing(ground: Ground) -> (App, Entity) {
    let mut settings = StreamSettings::default();
    (settings.detail, settings.view_distance, settings.prop_reach) = (2.0, 700.0, 20.0);
    let eye = vec3(5.0, ground.height(FAR.x + 5.0, FAR.z).unwrap() as f32 + 2.0, 0.0);
    let mut streamer = Streamer::new(ground.0.clone(), settings).unwrap();
    streamer.finish(FAR.to_terrain(eye));
    let expected: HashSet<_> = streamer.patches().iter().map(|patch| (patch.key, patch.quarter)).collect();

    let mut app = finished(client());
    let world = app.insert_resource(FAR).world_mut();
    world.spawn((GroundViewer { settings }, Transform::from_translation(eye)));
    let ground = world.spawn(ground).id();
    let shown = |world: &mut World| all::<GroundPatch>(world).into_iter().map(|(_, patch)| (patch.key, patch.quarter));
    update_until(&mut app, |world| shown(world).collect::<HashSet<_>>() == expected);
    (app, ground)
}

/// In Bevy's space.
fn vertices(world: &World, entity: Entity) -> Vec<Vec3> {
    let mesh = world.resource::<Assets<Mesh>>().get(world.get::<Mesh3d>(entity).unwrap()).unwrap();
    let (positions, placing) =
        (mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap(), world.get::<GlobalTransform>(entity));
    let point = |index: usize| placing.unwrap().transform_point(positions.as_float3().unwrap()[index].into());
    mesh.indices().unwrap().iter().map(point).collect()
}

fn assert_meshes_are_the_ground(app: &mut App) {
    let patches = all::<GroundPatch>(app.world_mut());
    let points: Vec<_> = patches.iter().flat_map(|&(entity, _)| vertices(app.world(), entity)).step_by(7).collect();
    assert!(points.len() > 50_000);
    assert!(ask(app, move |ground| points.iter().all(|&point| ground.height(point) == Some(point.y))));
}

#[test]
fn a_crater_changes_the_meshes_that_it_touches_and_no_others() {
    let (mut app, _) = viewing(Ground::new(1));
    assert_meshes_are_the_ground(&mut app);
    let before = all::<GroundPatch>(app.world_mut());
    app.world_mut().write_message(EditGround(Edit::crater(FAR.place(vec3(20.0, 0.0, 30.0)), 6.0, 2.0)));
    app.update();

    assert_meshes_are_the_ground(&mut app);
    let after = all::<GroundPatch>(app.world_mut());
    let remade = after.iter().filter(|patch| !before.contains(patch)).count();
    assert!(before.len() == after.len() && (4..before.len() / 8).contains(&remade), "{remade} of {}", before.len());
}

#[test]
fn water_lies_at_the_sea_level_over_sunken_ground() {
    let ground = Ground::new(1);
    let sea = ground.sea_level().unwrap();
    let (mut app, _) = viewing(Ground(ground.edited(&Edit::flatten(FAR.place(Vec3::ZERO), 40.0, sea - 3.0)).unwrap()));
    let material = app.world().resource::<WaterMaterial>().0.clone();
    let water =
        all::<MeshMaterial3d<StandardMaterial>>(app.world_mut()).into_iter().filter(|(_, own)| own.0 == material);
    let points: Vec<_> = water.flat_map(|(entity, _)| vertices(app.world(), entity)).collect();
    assert!(points.iter().all(|point| point.y == sea as f32));
    assert!(points.contains(&vec3(20.0, sea as f32, -20.0)));
}

#[test]
fn a_material_and_scenes_can_be_swapped_in_and_all_goes_with_the_ground() {
    let place = FAR.place(vec3(9.0, 0.0, 3.0));
    let terrain = Ground::new(1).edited(&Edit::place_prop(PropKind::Palm, place, 8.0)).unwrap();
    let foot = vec3(9.0, terrain.height(place.x, place.y).unwrap() as f32, 3.0);
    let (mut app, ground) = viewing(Ground(terrain));
    let is_palm = move |(transform, shown): (&Transform, &Visibility)| {
        (transform.translation, transform.scale.y, *shown) == (foot, 8.0, Visibility::Inherited)
    };
    update_until(&mut app, |world| {
        world.query_filtered::<(&Transform, &Visibility), With<Mesh3d>>().iter(world).any(is_palm)
    });

    let world = app.world_mut();
    let patches = all::<GroundPatch>(world);
    let scene = world.add_asset(WorldAsset::new(World::new()));
    world.resource_mut::<PropScenes>().by_name.insert("palm".into(), scene);
    world.entity_mut(ground).insert(GroundMaterial(StandardMaterial::default()));
    update_until(&mut app, |world| {
        world.query_filtered::<(&Transform, &Visibility), With<WorldAssetRoot>>().iter(world).any(is_palm)
    });
    let repainted = all::<GroundPatch>(app.world_mut());
    assert!(repainted.len() == patches.len() && repainted.iter().all(|patch| !patches.contains(patch)));

    app.world_mut().despawn(ground);
    app.update();
    assert!(all::<Mesh3d>(app.world_mut()).is_empty() && all::<WorldAssetRoot>(app.world_mut()).is_empty());
}

#[test]
fn a_building_is_drawn_until_it_is_demolished() {
    let house = Edit::building(FAR.place(Vec3::X * 30.0), [10.0, 8.0, 7.0].into());
    let (mut app, _) = viewing(Ground(Ground::new(1).edited(&house).unwrap()));
    update_until(&mut app, |world| !all::<GroundStructure>(world).is_empty());
    app.update();
    let [(entity, GroundStructure(id))] = all::<GroundStructure>(app.world_mut())[..] else { panic!("there is one") };
    let top = vertices(app.world(), entity).into_iter().map(|point| point.y).fold(f32::MIN, f32::max);
    let ridge = ask(&mut app, |ground| ground.floor_below(vec3(30.0, 9e3, 0.0))).unwrap();
    assert!((0.0..1.0).contains(&(top - ridge.point.y)) && ridge.structure == Some(id));
    app.world_mut().write_message(EditGround(Edit::demolish(id)));
    app.update();
    assert_eq!(all::<GroundStructure>(app.world_mut()), []);
}
