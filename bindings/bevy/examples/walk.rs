//! A character walks on endless ground, throws crates and digs craters.

use std::path::PathBuf;

use avian3d::prelude::*;
use bevy::camera::Exposure;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::input::mouse::AccumulatedMouseMotion;
use bevy::light::atmosphere::ScatteringMedium;
use bevy::light::{Atmosphere, CascadeShadowConfigBuilder, light_consts::lux};
use bevy::pbr::AtmosphereSettings;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk};
use bevy_everground::GroundPatch;
use bevy_everground::everground::{Buggy, Surface};
use bevy_everground::prelude::*;

const HELP: &str = "walk [--world PRESET] [--at X,Z] [--heading DEGREES] [--screenshot FILE]
W, A, S and D walk, Shift runs and Space jumps. The arrows, or the mouse with its right button, look around.
E throws a crate, and Q digs a crater.";
/// From the character's middle to its feet, in metres.
const HALF_HEIGHT: f32 = 0.9;

#[derive(Resource)]
struct Options {
    ground: Ground,
    /// Radians, anticlockwise from north, and up.
    yaw: f32,
    pitch: f32,
    screenshot: Option<PathBuf>,
}

#[derive(Component)]
struct Player;

#[derive(Resource)]
struct Crate(Mesh3d, MeshMaterial3d<StandardMaterial>);

fn main() -> Result<AppExit> {
    let mut world = "mainland".into();
    let mut at = [156_140.0, 208_885.0];
    let mut heading = 246.0_f32;
    let mut screenshot = None;
    let mut arguments = std::env::args().skip(1);
    println!("{HELP}");
    while let Some(flag) = arguments.next() {
        match (flag.as_str(), arguments.next()) {
            ("--help", _) => return Ok(AppExit::Success),
            ("--world", Some(name)) => world = name,
            ("--at", Some(text)) => {
                at = text
                    .split_once(',')
                    .and_then(|(x, z)| Some([x.parse().ok()?, z.parse().ok()?]))
                    .ok_or("--at is X,Z")?
            }
            ("--heading", Some(text)) => heading = text.parse()?,
            ("--screenshot", Some(file)) => screenshot = Some(file.into()),
            _ => return Err(format!("{flag} is not a flag, or lacks its value").into()),
        }
    }
    let ground = Ground::preset(&world, 1)?;
    // Dry, level and clear of trees.
    let start = Buggy::find_start(&ground, at[0], at[1]).ok_or("there is nowhere to stand near --at")?;
    let render = RenderPlugin { synchronous_pipeline_compilation: screenshot.is_some(), ..default() };
    Ok(App::new()
        .add_plugins((DefaultPlugins.set(render), PhysicsPlugins::default(), EvergroundPlugin))
        .insert_resource(Origin { x: start.x, z: start.y })
        .insert_resource(Options { ground, yaw: -heading.to_radians(), pitch: 0.03, screenshot })
        .insert_resource(GlobalAmbientLight { color: Color::srgb(0.7, 0.8, 1.0), brightness: 12_000.0, ..default() })
        .add_systems(Startup, (spawn, spawn_daylight))
        .add_systems(Update, (look, walk, act, follow, photograph).chain())
        .run())
}

fn spawn(
    mut commands: Commands,
    (options, origin): (Res<Options>, Res<Origin>),
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
) {
    commands.spawn((options.ground.clone(), Friction::new(0.8)));
    let body = Capsule3d::new(0.35, 1.1);
    let height = options.ground.height(origin.x, origin.z).unwrap_or(0.0) as f32;
    commands.spawn((
        (Player, FloatingOrigin, Transform::from_xyz(0.0, height + 1.2, 0.0), TransformInterpolation),
        (RigidBody::Dynamic, Collider::from(body), LockedAxes::ROTATION_LOCKED),
        (Mesh3d(meshes.add(body)), MeshMaterial3d(materials.add(Color::srgb(0.9, 0.3, 0.1)))),
    ));
    let wood = materials.add(Color::srgb(0.62, 0.44, 0.24));
    commands.insert_resource(Crate(Mesh3d(meshes.add(Cuboid::from_length(0.7))), MeshMaterial3d(wood)));
}

fn spawn_daylight(mut commands: Commands, mut media: ResMut<Assets<ScatteringMedium>>) {
    commands.spawn(Atmosphere::earth(media.add(ScatteringMedium::earth(256, 256))));
    commands.spawn((
        DirectionalLight { shadow_maps_enabled: true, illuminance: lux::RAW_SUNLIGHT, ..default() },
        CascadeShadowConfigBuilder { first_cascade_far_bound: 25.0, maximum_distance: 1500.0, ..default() }.build(),
        Transform::default().looking_to(vec3(-0.7, -0.5, -0.5), Vec3::Y),
    ));
    commands.spawn((
        Camera3d::default(),
        GroundViewer::default(),
        AtmosphereSettings::default(),
        Tonemapping::AcesFitted,
        Exposure { ev100: 13.3 },
    ));
}

fn axis(keys: &ButtonInput<KeyCode>, [less, more]: [KeyCode; 2]) -> f32 {
    f32::from(keys.pressed(more)) - f32::from(keys.pressed(less))
}

fn look(
    (keys, buttons): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    (mouse, time): (Res<AccumulatedMouseMotion>, Res<Time>),
    mut options: ResMut<Options>,
) {
    let arrows = [[KeyCode::ArrowLeft, KeyCode::ArrowRight], [KeyCode::ArrowUp, KeyCode::ArrowDown]];
    let turn = Vec2::from(arrows.map(|pair| axis(&keys, pair))) * 1.5 * time.delta_secs()
        + mouse.delta * 0.004 * f32::from(buttons.pressed(MouseButton::Right));
    options.yaw -= turn.x;
    options.pitch = (options.pitch - turn.y).clamp(-1.3, 0.6);
}

fn walk(
    (keys, options): (Res<ButtonInput<KeyCode>>, Res<Options>),
    ground: GroundQuery,
    player: Single<(&Transform, &mut LinearVelocity), With<Player>>,
) {
    let (transform, mut velocity) = player.into_inner();
    let way = vec3(axis(&keys, [KeyCode::KeyA, KeyCode::KeyD]), 0.0, axis(&keys, [KeyCode::KeyW, KeyCode::KeyS]));
    let speed = if keys.pressed(KeyCode::ShiftLeft) { 14.0 } else { 5.0 };
    let stands = ground.floor_below(transform.translation).is_some_and(|floor| floor.distance < HALF_HEIGHT + 0.25);
    let jumps = stands && keys.just_pressed(KeyCode::Space);
    let run = Quat::from_rotation_y(options.yaw) * way.normalize_or_zero() * speed;
    velocity.0 = run.with_y(if jumps { 6.0 } else { velocity.y });
}

fn throw(commands: &mut Commands, Crate(mesh, material): &Crate, from: Vec3, velocity: Vec3) {
    let body =
        (RigidBody::Dynamic, Collider::cuboid(0.7, 0.7, 0.7), LinearVelocity(velocity), AngularVelocity(Vec3::ONE));
    commands.spawn((body, TransformInterpolation, mesh.clone(), material.clone(), Transform::from_translation(from)));
}

fn dig(ground: &GroundQuery, point: Vec3) -> EditGround {
    EditGround(Edit::crater(ground.place(point), 3.0, 1.4).with_material(Surface::Dirt).clearing_props())
}

fn act(
    mut commands: Commands,
    (keys, options, wood): (Res<ButtonInput<KeyCode>>, Res<Options>, Res<Crate>),
    (ground, player): (GroundQuery, Single<&Transform, With<Player>>),
    mut edits: MessageWriter<EditGround>,
) {
    let ahead = Quat::from_rotation_y(options.yaw) * Vec3::NEG_Z;
    if keys.just_pressed(KeyCode::KeyE) {
        throw(&mut commands, &wood, player.translation + ahead + Vec3::Y, ahead * 7.0 + Vec3::Y * 4.0);
    }
    if keys.just_pressed(KeyCode::KeyQ) {
        edits.write(dig(&ground, player.translation + ahead * 6.0));
    }
}

fn follow(
    options: Res<Options>,
    ground: GroundQuery,
    player: Single<&Transform, With<Player>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Player>)>,
) -> Result {
    camera.rotation = Quat::from_euler(EulerRot::YXZ, options.yaw, options.pitch, 0.0);
    let boom = Ray3d::new(player.translation + Vec3::Y * 1.6, camera.back());
    camera.translation = boom.get_point(ground.sweep_sphere(boom, 8.0, 0.3)?.map_or(8.0, |hit| hit.distance));
    Ok(())
}

/// Sets a scene, waits until the ground has stopped arriving, saves a picture and ends.
fn photograph(
    mut commands: Commands,
    (mut options, wood, time): (ResMut<Options>, Res<Crate>, Res<Time>),
    (ground, player): (GroundQuery, Single<&Transform, With<Player>>),
    (arrived, mut edits): (Query<(), Added<GroundPatch>>, MessageWriter<EditGround>),
    mut camera: Single<&mut Camera>,
    mut quiet_frames: Local<Option<u32>>,
) {
    if options.screenshot.is_none() {
        return;
    }
    if quiet_frames.is_none() {
        let at = |offset: Vec3| player.translation + Quat::from_rotation_y(options.yaw) * offset;
        edits.write_batch([vec3(4.5, 0.0, -5.0), vec3(-6.0, 0.0, -12.0)].map(|offset| dig(&ground, at(offset))));
        (1..6).for_each(|k| {
            throw(&mut commands, &wood, at(vec3(2.0 * k as f32 - 6.5, 2.0, -2.0 - k as f32)), Vec3::ZERO)
        });
    }
    *quiet_frames = Some(if arrived.is_empty() { quiet_frames.unwrap_or(0) + 1 } else { 0 });
    if time.elapsed_secs() < 4.0 {
        *quiet_frames = Some(0);
    }
    // A software driver would spend minutes on the frames in between.
    camera.is_active = *quiet_frames > Some(60);
    if let Some(file) = options.screenshot.take_if(|_| *quiet_frames > Some(64)) {
        let end = |_: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>| _ = exit.write(AppExit::Success);
        commands.spawn(Screenshot::primary_window()).observe(save_to_disk(file)).observe(end);
    }
}
