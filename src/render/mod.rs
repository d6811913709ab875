//! Draws a terrain with wgpu into any texture view. It knows no window.

mod atlas;
mod buggies;
mod camera;
mod capture;
mod context;
mod globals;
mod gpu;
mod ground;
mod marks;
mod mirror;
mod models;
mod overlays;
mod pipeline;
mod profile;
mod props;
mod quality;
mod scene;
mod shadow;
mod shapes;
mod sky;
mod sprites;
mod structures;
mod targets;
mod undergrowth;

use std::borrow::Cow;

use glam::{DVec3, UVec2};

use self::atlas::Atlas;
use self::buggies::BuggyParts;
pub use self::camera::Camera;
pub use self::capture::Picture;
use self::context::Context;
#[cfg(feature = "viewer")]
pub(crate) use self::context::Texture;
use self::globals::Globals;
pub use self::gpu::Gpu;
use self::ground::GroundPass;
use self::marks::Marks;
use self::models::{Meshes, Models};
use self::pipeline::{Features, PipelineSpec, Shaders, Stage, begin_pass};
use self::profile::{Pass, PassCost, Profile};
use self::props::{PropMeshes, Props};
pub use self::quality::Quality;
pub use self::scene::{Mark, PaintedBuggy, Scene};
use self::shadow::Shadows;
pub(crate) use self::sprites::Sprite;
#[cfg(feature = "viewer")]
pub(crate) use self::sprites::SpriteKind;
use self::sprites::Sprites;
use self::structures::Structures;
use self::targets::{Targets, View};
use crate::chunk::{Chunk, Pace, StreamSettings, Streamer};
use crate::error::Error;
use crate::terrain::Terrain;

/// Detail is lowered until so many are enough.
const MAX_CHUNKS: usize = 1700;

/// Streams a terrain to the GPU and draws it.
///
/// Each frame, call [`update`](Self::update) and then [`draw`](Self::draw).
///
/// ```no_run
/// use everground::glam::{DVec3, UVec2, Vec3Swizzles};
/// use everground::{Camera, Gpu, Quality, Renderer, Scene, Terrain, wgpu};
///
/// let gpu = Gpu::headless()?;
/// let format = wgpu::TextureFormat::Rgba8Unorm;
/// let mut renderer = Renderer::new(&gpu.device, &gpu.queue, format, Quality::High, Terrain::new(1))?;
/// let scene = Scene::new(Camera::new(DVec3::new(0.0, 1500.0, 0.0), 0.0, -0.2));
/// renderer.finish(scene.camera.position);
/// let picture = renderer.capture(&scene, UVec2::new(1280, 720))?;
/// # Ok::<(), everground::Error>(())
/// ```
pub struct Renderer {
    context: Context,
    shaders: Shaders,
    globals: Globals,
    world: World,
    ground: GroundPass,
    shadows: Shadows,
    marks: Marks,
    sprites: Sprites,
    profile: Profile,
    models: Models,
    buggy_parts: BuggyParts,
    prop_meshes: PropMeshes,
    sky: wgpu::RenderPipeline,
    targets: Option<Targets>,
}

/// What is replaced with the terrain.
struct World {
    streamer: Streamer,
    atlas: Atlas,
    props: Props,
    structures: Structures,
    globals: wgpu::BindGroup,
}

impl World {
    fn new(context: &Context, shaders: &Shaders, globals: &Globals, terrain: Terrain) -> Result<Self, Error> {
        let defaults = StreamSettings::default();
        let mut settings = StreamSettings {
            detail: context.quality.detail(),
            // Coarse ground is cheap to see far across, and has little to show nearby.
            view_distance: (2000.0 * terrain.cell_size().min_element()).clamp(defaults.view_distance, 200_000.0),
            memory_budget: MAX_CHUNKS.min(Atlas::most_chunks(context)) * Chunk::max_bytes(&terrain),
            // The renderer keeps props in a form of its own.
            prop_reach: 0.0,
        };
        let props = Props::new(&terrain, context.quality);
        let structures = Structures::new(&terrain, context.quality);
        // The streamer lowers the detail to suit the budget. Where even the least is too much, the view is shorter.
        let streamer = loop {
            match Streamer::new(terrain.clone(), settings) {
                Err(_) if settings.view_distance > 100.0 => settings.view_distance /= 2.0,
                outcome => break outcome?,
            }
        };
        let atlas = Atlas::new(context, &streamer);
        Ok(Self { globals: globals.bind(context, shaders, &atlas), streamer, atlas, props, structures })
    }
}

/// A graphics card skips a branch for next to nothing, so only low quality waits until an edit or the dusk to add one.
fn features(terrain: &Terrain, quality: Quality) -> Features {
    let scenery = &terrain.scenery;
    let is_ample = quality != Quality::Low;
    let rivers = scenery.network().is_some();
    let paving = is_ample || rivers || scenery.countries.has_scree() || !scenery.paint.is_empty();
    Features { biomes: scenery.countries.has_tints(), rivers, paving, headlights: is_ample }
}

impl Renderer {
    /// A renderer for targets of one `format`.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        format: wgpu::TextureFormat,
        quality: Quality,
        terrain: Terrain,
    ) -> Result<Self, Error> {
        let context = Context { device: device.clone(), queue: queue.clone(), format, quality };
        let shaders = Shaders::new(&context, features(&terrain, quality));
        let globals = Globals::new(&context);
        let sky = PipelineSpec {
            stage: Stage::Opaque,
            vertex: "sky_vertex",
            fragment: Some("sky_fragment"),
            buffers: &[],
            cull: None,
        };
        let mut meshes = Meshes::default();
        Ok(Self {
            buggy_parts: BuggyParts::new(&mut meshes, quality),
            prop_meshes: PropMeshes::new(&mut meshes, quality),
            models: Models::new(&context, &shaders, meshes),
            world: World::new(&context, &shaders, &globals, terrain)?,
            ground: GroundPass::new(&context, &shaders),
            shadows: Shadows::new(&context, &shaders),
            marks: Marks::new(&context, &shaders),
            sprites: Sprites::new(&context, &shaders),
            profile: Profile::default(),
            sky: shaders.pipeline(&context, sky),
            targets: None,
            context,
            shaders,
            globals,
        })
    }

    /// Draws another terrain from the next update on. If only [edits](Terrain::edited) tell the two apart,
    /// only what they touch is made again.
    pub fn set_terrain(&mut self, terrain: Terrain) -> Result<(), Error> {
        if Atlas::suits_both([&terrain, self.streamer().terrain()]) {
            self.world.props.set_terrain(&terrain, self.context.quality);
            self.world.structures.set_terrain(&terrain, self.context.quality);
            self.world.streamer.set_terrain(terrain)?;
        } else {
            self.world = World::new(&self.context, &self.shaders, &self.globals, terrain)?;
        }
        self.shadows.forget();
        Ok(())
    }

    /// The streamer behind the picture.
    pub fn streamer(&self) -> &Streamer {
        &self.world.streamer
    }

    /// [Streams](Streamer::update) the ground around `eye`, `seconds` after the last update.
    pub fn update(&mut self, eye: DVec3, seconds: f64) {
        self.advance(eye, seconds, Pace::Background);
    }

    /// Waits for full detail around `eye`. The next picture then depends on nothing but its scene
    /// and the adapter.
    pub fn finish(&mut self, eye: DVec3) {
        self.advance(eye, 0.0, Pace::Complete);
        self.shadows.forget();
    }

    pub(crate) fn advance(&mut self, eye: DVec3, seconds: f64, pace: Pace) {
        let changes = self.world.streamer.advance(eye, seconds, pace);
        self.world.atlas.apply(&self.context, &self.world.streamer, &changes);
        self.world.props.update(&self.context, eye, pace);
        self.world.structures.update(&self.context, eye, pace);
    }

    /// Draws a frame over the whole of `target`, and submits it to the queue.
    pub fn draw(&mut self, scene: &Scene, target: &wgpu::TextureView) {
        let scene = &*self.above_drawn_ground(scene);
        self.globals.air = self.streamer().terrain().surface_rules().air.unwrap_or(1.0) as f32;
        self.suit_shaders(scene);
        let Self { context, world, ground, models, shadows, .. } = self;
        let eye = scene.camera.position;
        let size = UVec2::new(target.texture().width(), target.texture().height());
        let due = shadows.advance(context, eye, self.globals.daylight(context, scene.hour).to_light);
        self.globals.write(context, scene, size, &world.streamer, &world.atlas, shadows);
        self.marks.upload(context, scene);

        ground.place(&world.streamer, &world.atlas, eye);
        let mut shades = Vec::new();
        models.place(|placed| {
            scene.buggies.iter().for_each(|buggy| self.buggy_parts.place(buggy, eye, placed));
            world.props.place(&self.prop_meshes, eye, placed, &mut shades);
        });
        shades.extend(scene.buggies.iter().filter_map(|buggy| buggies::shade(world.streamer.terrain(), buggy, eye)));
        self.sprites.upload(context, eye, shades.iter().chain(&scene.sprites));
        self.targets.take_if(|targets| targets.size != size);
        let targets = self.targets.get_or_insert_with(|| Targets::new(context, &self.shaders, shadows, size));

        let views = targets.views(context, world.streamer.terrain(), shadows, &due, scene.camera, target);
        let profile = &mut self.profile;
        let mut encoder = context.device.create_command_encoder(&Default::default());
        profile.costs.clear();
        let mut cull = |view: &View| {
            let started = profile.now();
            let mut batches = models.cull(&view.projection, view.resolution);
            batches.extend(world.props.cull(&self.prop_meshes, eye, &view.projection, view.resolution));
            let patches =
                ground.cull(&view.projection, if view.stage == Stage::Shadow { view.resolution } else { 0.0 });
            profile.costs.push(PassCost { name: view.name, processor: profile.now() - started, ..PassCost::default() });
            (patches, batches, world.structures.cull(eye, &view.projection))
        };
        let draws: Vec<_> = views.iter().map(&mut cull).collect();
        ground.upload(context);
        models.upload(context);

        for (index, (view, (patches, batches, structures))) in views.iter().zip(&draws).enumerate() {
            let started = profile.now();
            let groups = [&world.globals, view.group];
            let inner = begin_pass(&mut encoder, view.attachments, groups, profile.writes(index));
            let mut pass = Pass { inner, cost: &mut profile.costs[index] };
            models.draw(&mut pass, view.stage, batches, structures);
            ground.draw(&mut pass, view.stage, patches);
            if view.stage == Stage::Opaque {
                pass.set_pipeline(&self.sky);
                pass.draw(0..3, 0..1);
                self.sprites.draw(&mut pass);
                self.marks.draw(&mut pass);
            }
            drop(pass);
            let recording = profile.now() - started;
            profile.costs[index].processor += recording;
        }
        context.queue.submit([encoder.finish()]);
    }

    /// Times each pass from now on, by a `clock` that only goes forwards. It is not public API.
    #[doc(hidden)]
    pub fn start_profiling(&mut self, clock: fn() -> std::time::Duration) {
        self.profile.start(&self.context, clock);
    }

    /// Waits for the last frame, and says what its passes took. It is not public API.
    #[doc(hidden)]
    pub fn pass_costs(&self) -> Vec<PassCost> {
        self.profile.finished(&self.context)
    }

    fn suit_shaders(&mut self, scene: &Scene) {
        let Self { context, shaders, .. } = self;
        let mut wanted = features(self.world.streamer.terrain(), context.quality);
        wanted.headlights |= shaders.features.headlights || self.globals.headlights(context, scene) > 0.0;
        if wanted != shaders.features {
            shaders.set_features(context, wanted);
            self.ground = GroundPass::new(context, shaders);
            self.sprites = Sprites::new(context, shaders);
            self.models.use_shaders(context, shaders);
        }
    }

    /// Coarse ground that stands in for late chunks can bury an eye that is over the true ground.
    fn above_drawn_ground<'a>(&self, scene: &'a Scene) -> Cow<'a, Scene> {
        let streamer = self.streamer();
        let eye = scene.camera.position;
        let mut scene = Cow::Borrowed(scene);
        if let Some((drawn, ground)) = streamer.drawn_height(eye.x, eye.z).zip(streamer.terrain().height(eye.x, eye.z))
        {
            let lowest = drawn + (eye.y - ground).min(3.0);
            if eye.y > ground && lowest > eye.y + 0.01 {
                scene.to_mut().camera.position.y = lowest;
            }
        }
        scene
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer").field("quality", &self.context.quality).finish_non_exhaustive()
    }
}
