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
mod props;
mod quality;
mod scene;
mod shadow;
mod shapes;
mod sky;
mod textures;

use std::borrow::Cow;

use glam::{DVec3, UVec2, Vec3Swizzles};
use wgpu::{BindingResource, TextureUsages};

use self::atlas::Atlas;
use self::buggies::BuggyParts;
pub use self::camera::Camera;
pub use self::capture::Picture;
use self::context::{Context, DEPTH_FORMAT, view};
use self::globals::Globals;
pub use self::gpu::Gpu;
use self::ground::GroundPass;
use self::marks::Marks;
use self::mirror::Mirror;
use self::models::{Meshes, Models};
use self::pipeline::{PipelineSpec, Shaders, Stage, attachment, begin_pass};
use self::props::{PropMeshes, Props};
pub use self::quality::Quality;
pub use self::scene::{Mark, PaintedBuggy, Scene};
use self::shadow::Shadows;
use crate::chunk::{Chunk, StreamSettings, Streamer};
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
    globals: wgpu::BindGroup,
}

impl World {
    fn new(context: &Context, shaders: &Shaders, globals: &Globals, terrain: Terrain) -> Result<Self, Error> {
        let defaults = StreamSettings::default();
        let settings = StreamSettings {
            detail: context.quality.detail(),
            // Coarse ground is cheap to see far across, and has little to show nearby.
            view_distance: (2000.0 * terrain.cell_size().min_element()).clamp(defaults.view_distance, 200_000.0),
            memory_budget: MAX_CHUNKS.min(Atlas::most_chunks(context)) * Chunk::max_bytes(&terrain),
        };
        let props = Props::new(&terrain, context.quality);
        let streamer = Streamer::new(terrain, settings)?;
        let atlas = Atlas::new(context, &streamer);
        Ok(Self { globals: globals.bind(context, shaders, &atlas), streamer, atlas, props })
    }
}

/// The attachments for one size of picture.
struct Targets {
    size: UVec2,
    depth: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    mirror: Mirror,
    /// The shadow maps and the mirror, for the picture to read.
    surroundings: wgpu::BindGroup,
}

impl Targets {
    fn new(context: &Context, shaders: &Shaders, shadows: &Shadows, size: UVec2) -> Self {
        let sample_count = context.quality.samples();
        let readable = if sample_count == 1 { TextureUsages::COPY_SRC } else { TextureUsages::empty() };
        let attachment = |format| {
            let descriptor = Context::describe(size, format, TextureUsages::RENDER_ATTACHMENT | readable);
            view(&context.device.create_texture(&wgpu::TextureDescriptor { sample_count, ..descriptor }))
        };
        let mirror = Mirror::new(context, shaders, size);
        let [maps, picture] = [&shadows.maps, &mirror.picture].map(BindingResource::TextureView);
        Self {
            surroundings: context.bind(
                &shaders.surroundings,
                0,
                vec![maps, BindingResource::Sampler(&shadows.sampler), picture],
            ),
            mirror,
            size,
            depth: attachment(DEPTH_FORMAT),
            multisampled: (sample_count > 1).then(|| attachment(context.format)),
        }
    }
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
        let (shaders, globals) = (Shaders::new(&context), Globals::new(&context));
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
            prop_meshes: PropMeshes::new(&mut meshes),
            models: Models::new(&context, &shaders, meshes),
            world: World::new(&context, &shaders, &globals, terrain)?,
            ground: GroundPass::new(&context, &shaders),
            shadows: Shadows::new(&context, &shaders),
            marks: Marks::new(&context, &shaders),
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
        let changes = self.world.streamer.update(eye, seconds);
        self.world.atlas.apply(&self.context, &self.world.streamer, &changes);
        self.world.props.update(&self.context, eye, false);
    }

    /// Waits for full detail around `eye`. The next picture then depends on nothing but its scene
    /// and the adapter.
    pub fn finish(&mut self, eye: DVec3) {
        let changes = self.world.streamer.finish(eye);
        self.world.atlas.apply(&self.context, &self.world.streamer, &changes);
        self.world.props.update(&self.context, eye, true);
        self.shadows.forget();
    }

    /// Draws a frame over the whole of `target`, and submits it to the queue.
    pub fn draw(&mut self, scene: &Scene, target: &wgpu::TextureView) {
        let scene = &*self.above_drawn_ground(scene);
        let Self { context, world, ground, models, shadows, .. } = self;
        let (eye, size) = (scene.camera.position, UVec2::new(target.texture().width(), target.texture().height()));
        let due = shadows.advance(context, eye, self.globals.daylight(context, scene.hour).to_light);
        self.globals.write(context, scene, size, &world.streamer, &world.atlas, shadows);
        self.marks.upload(context, scene);

        ground.place(&world.streamer, &world.atlas, eye);
        models.place(|placed| {
            scene.buggies.iter().for_each(|buggy| self.buggy_parts.place(buggy, eye, placed));
            world.props.place(&self.prop_meshes, eye, placed);
        });
        self.targets.take_if(|targets| targets.size != size);
        let targets = self.targets.get_or_insert_with(|| Targets::new(context, &self.shaders, shadows, size));

        // Details under `resolution` metres are left out of a view.
        let mut cull = |projection, ground_resolution, resolution| {
            let mut batches = models.cull(&projection, resolution);
            batches.extend(world.props.cull(&self.prop_meshes, eye, &projection, resolution));
            (ground.cull(&projection, ground_resolution), batches)
        };
        let cascades = due.iter().map(|&index| &shadows.cascades[index]);
        let casters: Vec<_> =
            cascades.map(|cascade| (cascade, cull(cascade.projection(eye), cascade.texel, cascade.texel))).collect();
        let (camera, sea) = (scene.camera.projection(size), world.streamer.terrain().scenery.water_surface(eye.xz()));
        let sea = sea.filter(|&sea| sea < eye.y && context.quality != Quality::Low);
        let mirrored = sea.map(|sea| cull(targets.mirror.aim(context, camera, sea - eye.y), 0.0, 1.0));
        let seen = cull(camera, 0.0, 0.0);
        ground.upload(context);
        models.upload(context);
        let draw = |pass: &mut wgpu::RenderPass, stage, (patches, batches): &(_, Vec<_>)| {
            models.draw(pass, stage, batches);
            ground.draw(pass, stage, patches);
        };

        let mut encoder = context.device.create_command_encoder(&Default::default());
        for (cascade, draws) in &casters {
            let mut pass = begin_pass(&mut encoder, &[], &cascade.view, [&world.globals, &cascade.group]);
            draw(&mut pass, Stage::Shadow, draws);
        }

        if let Some(mirrored) = &mirrored {
            let Mirror { picture, depth, group, .. } = &targets.mirror;
            let mut pass = begin_pass(&mut encoder, &[attachment(picture, None)], depth, [&world.globals, group]);
            draw(&mut pass, Stage::Mirror, mirrored);
        }

        let colour =
            targets.multisampled.as_ref().map_or(attachment(target, None), |samples| attachment(samples, Some(target)));
        let mut pass = begin_pass(&mut encoder, &[colour], &targets.depth, [&world.globals, &targets.surroundings]);
        draw(&mut pass, Stage::Opaque, &seen);
        pass.set_pipeline(&self.sky);
        pass.draw(0..3, 0..1);
        self.marks.draw(&mut pass);
        drop(pass);
        context.queue.submit([encoder.finish()]);
    }

    /// Coarse ground that stands in for late chunks can bury an eye that is over the true ground.
    fn above_drawn_ground<'a>(&self, scene: &'a Scene) -> Cow<'a, Scene> {
        let (streamer, eye, mut scene) = (self.streamer(), scene.camera.position, Cow::Borrowed(scene));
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
