//! Streams the ground, its water and its props round a viewer.

mod material;
mod meshes;
mod patches;
mod props;
mod structures;

use bevy::prelude::*;
use everground::glam::DVec3;
use everground::{StreamChanges, StreamSettings, Streamer};

pub use self::material::{GroundMaterial, GroundMaterialPlugin, WaterMaterial};
pub use self::patches::GroundPatch;
pub use self::props::PropScenes;
pub use self::structures::GroundStructure;
use crate::{Ground, GroundSystems, Origin};

/// Marks the camera that the ground is drawn round. A world has one. Its far plane is moved out to the view's end.
#[derive(Component, Clone, Copy, Debug)]
#[require(Transform)]
pub struct GroundViewer {
    /// How much is drawn. A change makes everything anew. By default props reach 100 times their height.
    pub settings: StreamSettings,
}

impl Default for GroundViewer {
    fn default() -> Self {
        let mut settings = StreamSettings::default();
        settings.prop_reach = 100.0;
        Self { settings }
    }
}

#[derive(Resource, Default)]
struct Stream {
    streamer: Option<Streamer>,
    /// Those that it was last made with, or refused.
    settings: Option<StreamSettings>,
    /// Of this frame. If it `is_new`, all that was there before is gone.
    changes: StreamChanges,
    is_new: bool,
    eye: DVec3,
}

pub(crate) fn plugin(app: &mut App) {
    if !app.world().contains_resource::<Assets<StandardMaterial>>() {
        let advice = "a `GroundViewer` draws nothing unless `EvergroundPlugin` is added after `DefaultPlugins`";
        app.add_observer(move |_: On<Add, GroundViewer>| warn_once!("{advice}"));
        return;
    }
    app.init_resource::<Stream>().add_plugins((material::plugin, patches::plugin, props::plugin, structures::plugin));
    app.add_systems(PostUpdate, advance.in_set(GroundSystems::Stream));
    let sets = GroundSystems::Stream.before(bevy::asset::AssetEventSystems).before(bevy::camera::CameraUpdateSystems);
    app.configure_sets(PostUpdate, sets);
}

fn advance(
    grounds: Query<Ref<Ground>>,
    mut viewers: Query<(Entity, &GroundViewer, Option<&mut Projection>)>,
    transforms: TransformHelper,
    (origin, time): (Res<Origin>, Res<Time<Real>>),
    mut stream: ResMut<Stream>,
) {
    if viewers.count() > 1 {
        error_once!("there are {} entities with a `GroundViewer`, and only one may have it", viewers.count());
    }
    let (Ok(ground), Ok((viewer, &GroundViewer { settings }, projection))) = (grounds.single(), viewers.single_mut())
    else {
        *stream = Stream { is_new: stream.streamer.is_some(), ..default() };
        return;
    };
    let takes_terrain = |streamer: &mut Streamer| streamer.set_terrain(ground.0.clone()).is_ok();
    stream.is_new = ground.is_changed() && !stream.streamer.as_mut().is_some_and(takes_terrain);
    stream.changes = default();
    if stream.is_new || stream.settings != Some(settings) {
        let streamer = Streamer::new(ground.0.clone(), settings);
        let streamer = streamer.inspect_err(|error| error_once!("the `GroundViewer` is refused: {error}")).ok();
        *stream = Stream { streamer, settings: Some(settings), is_new: true, ..default() };
    }

    let Stream { streamer: Some(streamer), changes, eye, .. } = &mut *stream else { return };
    let Ok(transform) = transforms.compute_global_transform(viewer) else { return };
    *eye = origin.to_terrain(transform.translation());
    *changes = streamer.update(*eye, time.delta_secs_f64());
    let far = 1.5 * streamer.view_distance() as f32;
    if let Some(mut projection) = projection.filter(|projection| projection.far() < far)
        && let Projection::Perspective(perspective) = &mut *projection
    {
        perspective.far = far;
    }
}

/// An sRGB colour as a vertex has it.
fn linear([red, green, blue]: [u8; 3]) -> [f32; 4] {
    static LEVELS: std::sync::LazyLock<[f32; 256]> =
        std::sync::LazyLock::new(|| std::array::from_fn(|level| Srgba::gamma_function(level as f32 / 255.0)));
    let levels = &*LEVELS;
    [levels[usize::from(red)], levels[usize::from(green)], levels[usize::from(blue)], 1.0]
}
