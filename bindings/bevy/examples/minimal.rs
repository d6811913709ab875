//! Endless ground in five lines.

use bevy::prelude::*;
use bevy_everground::prelude::*;

fn main() {
    App::new().add_plugins((DefaultPlugins, EvergroundPlugin)).add_systems(Startup, spawn).run();
}

fn spawn(mut commands: Commands) {
    commands.spawn(Ground::new(1));
    commands.spawn((Camera3d::default(), GroundViewer::default(), Transform::from_xyz(1671.0, 120.0, 1671.0)));
    commands.spawn((DirectionalLight::default(), Transform::default().looking_to(vec3(1.0, -0.8, -0.4), Vec3::Y)));
}
