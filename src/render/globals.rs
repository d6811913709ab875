//! The uniforms and shared textures that every shader reads.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, I64Vec2, IVec3, IVec4, UVec2, Vec3, Vec3Swizzles, Vec4};
use wgpu::util::DeviceExt;
use wgpu::{BindingResource, FilterMode, TextureFormat};

use super::atlas::Atlas;
use super::context::{Context, Texture};
use super::models::fixed_point;
use super::pipeline::Shaders;
use super::shadow::Shadows;
use super::sky::{Daylight, TABLE_SIZE};
use super::{Scene, ground};
use crate::chunk::{Streamer, Tints};
use crate::scenery::Cover;
use crate::shapes::DetailTexture;
use crate::source::Survey;

/// Textures repeat within these many metres, so the eye's position can wrap unseen.
const NEAR_PERIOD: f64 = 1024.0;
const FAR_PERIOD: f64 = 65_536.0;
/// Clouds and waves are back where they began after this many seconds.
const TIME_PERIOD: f64 = 2048.0;
/// The headlights, in the chassis frame.
const LAMP_PLACE: DVec3 = DVec3::new(0.0, 0.95, -1.5);
const LAMP_WAY: DVec3 = DVec3::new(0.0, -0.05, -1.0);
const MAX_CASCADES: usize = 5;

/// `globals.wgsl` explains the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Uniforms {
    view_projection: [[f32; 4]; 4],
    to_shadow: [[[f32; 4]; 4]; MAX_CASCADES],
    cascades: [[f32; 4]; MAX_CASCADES],
    view_axes: [Vec4; 3],
    directions: [Vec4; 2],
    lights: [Vec4; 2],
    tints: [Vec4; Tints::PLANES],
    lamp: [Vec4; 2],
    fixed_eye: IVec4,
    near_eye: [f32; 2],
    far_eye: [f32; 2],
    cell_size: [f32; 2],
    eye_from_anchor: [f32; 2],
    last_vertex: [i32; 2],
    atlas_columns: u32,
    debug_views: u32,
    altitude: f32,
    sea: f32,
    view_distance: f32,
    seconds: f32,
    focus_lift: f32,
    clouds: f32,
    open_sea: f32,
    night: f32,
    paving: i32,
    half_road: f32,
    air: f32,
    padding: f32,
}

pub(super) struct Globals {
    uniforms: wgpu::Buffer,
    samplers: [wgpu::Sampler; 2],
    /// The sky's table, soft noise and stone noise.
    textures: [Texture; 3],
    daylight: Option<Daylight>,
    /// As a share of the Earth's.
    pub air: f32,
}

impl Globals {
    pub fn new(context: &Context) -> Self {
        let noise = |texture: DetailTexture| {
            let size = UVec2::splat(DetailTexture::SIDE as u32);
            let mut descriptor =
                Context::describe(size, TextureFormat::Rgba8Unorm, wgpu::TextureUsages::TEXTURE_BINDING);
            descriptor.mip_level_count = size.x.ilog2() + 1;
            let bytes = texture.mipmaps();
            context.device.create_texture_with_data(&context.queue, &descriptor, Default::default(), &bytes).into()
        };
        let clamped = wgpu::SamplerDescriptor {
            mag_filter: FilterMode::Linear,
            min_filter: FilterMode::Linear,
            ..Default::default()
        };
        let tiled = wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            anisotropy_clamp: context.anisotropy(),
            ..clamped.clone()
        };
        let sky = context.table(TABLE_SIZE, TextureFormat::Rgba16Float);
        Self {
            uniforms: context.buffer(size_of::<Uniforms>(), wgpu::BufferUsages::UNIFORM),
            samplers: [clamped, tiled].map(|descriptor| context.device.create_sampler(&descriptor)),
            textures: [sky, noise(DetailTexture::Soft), noise(DetailTexture::Stone)],
            daylight: None,
            air: 1.0,
        }
    }

    pub fn bind(&self, context: &Context, shaders: &Shaders, atlas: &Atlas) -> wgpu::BindGroup {
        let mut resources = vec![self.uniforms.as_entire_binding()];
        resources.extend(self.samplers.iter().map(BindingResource::Sampler));
        resources.extend(self.textures.iter().chain(&atlas.textures).map(|view| BindingResource::TextureView(view)));
        context.bind(&shaders.globals, 0, resources)
    }

    /// The light at `hour`. The sky is worked out again only when that or the air changes.
    pub fn daylight(&mut self, context: &Context, hour: f64) -> &Daylight {
        self.daylight.take_if(|daylight| (daylight.hour, daylight.air) != (hour, self.air));
        self.daylight.get_or_insert_with(|| {
            let daylight = Daylight::at(hour, self.air);
            let texel = |colour: &Vec3| colour.extend(1.0).to_array().map(|part| half::f16::from_f32(part).to_bits());
            let texels: Vec<_> = daylight.table.iter().map(texel).collect();
            context.write(&self.textures[0], UVec2::ZERO, TABLE_SIZE.x, &texels);
            daylight
        })
    }

    /// Their brightness, from 0 to 1.
    pub fn headlights(&mut self, context: &Context, scene: &Scene) -> f64 {
        let sun = self.daylight(context, scene.hour).to_sun.y;
        if scene.buggies.is_empty() { 0.0 } else { (0.6 - 9.0 * sun).clamp(0.0, 1.0) }
    }

    pub fn write(
        &mut self,
        context: &Context,
        scene: &Scene,
        size: UVec2,
        streamer: &Streamer,
        atlas: &Atlas,
        shadows: &Shadows,
    ) {
        let eye = scene.camera.position;
        let grid = &streamer.terrain().grid;
        let scenery = &streamer.terrain().scenery;
        let survey = streamer.terrain().survey(eye.xz());
        let palette = scenery.countries.palette(&survey);
        let from_eye = |level: Option<f64>| level.map_or(-1e9, |level| level - eye.y) as f32;
        let across = eye.xz();
        let anchor = ground::anchor(grid, eye);
        let pair = |pair: DVec2| pair.as_vec2().to_array();
        let [forward, right, up] = scene.camera.axes(size).map(DVec3::as_vec3);
        let cascade = |index: usize| &shadows.cascades[index.min(shadows.cascades.len() - 1)];
        let air = self.air;
        let brightness = self.headlights(context, scene);
        let daylight = self.daylight(context, scene.hour);
        let uniforms = Uniforms {
            view_projection: scene.camera.projection(size).matrix(),
            to_shadow: std::array::from_fn(|index| cascade(index).projection(eye).matrix()),
            cascades: std::array::from_fn(|index| {
                [cascade(index).served_distance() as f32, cascade(index).texel as f32, 0.0, 0.0]
            }),
            view_axes: [forward.extend(2.0 * up.length() / size.y as f32), right.extend(0.0), up.extend(0.0)],
            directions: [daylight.to_light, daylight.to_sun].map(|direction| direction.as_vec3().extend(0.0)),
            lights: [daylight.light, daylight.sky_light].map(|light| light.extend(0.0)),
            tints: Tints::colours(&palette).map(|colour| (colour / 255.0).powf(2.2).extend(palette.strata())),
            lamp: scene.buggies.first().map_or([Vec4::ZERO; 2], |buggy| {
                let place = buggy.pose.rotation * LAMP_PLACE;
                let way = buggy.pose.rotation * LAMP_WAY.normalize();
                [(buggy.pose.position + place - eye).extend(brightness).as_vec4(), way.as_vec3().extend(0.0)]
            }),
            fixed_eye: IVec3::from(fixed_point(eye)).extend(0),
            near_eye: pair(across.rem_euclid(DVec2::splat(NEAR_PERIOD))),
            far_eye: pair(across.rem_euclid(DVec2::splat(FAR_PERIOD))),
            cell_size: pair(grid.cell_size),
            eye_from_anchor: pair(across - grid.position(anchor)),
            last_vertex: grid
                .last_vertex
                .saturating_sub(anchor)
                .min(I64Vec2::splat(i32::MAX.into()))
                .as_ivec2()
                .to_array(),
            atlas_columns: atlas.columns,
            debug_views: u32::from(scene.wireframe) | u32::from(scene.level_colours) << 1,
            altitude: eye.y as f32,
            sea: from_eye(scenery.water_in(&survey)),
            view_distance: streamer.view_distance() as f32,
            seconds: scene.seconds.rem_euclid(TIME_PERIOD) as f32,
            focus_lift: streamer.focus().y as f32,
            clouds: scenery.rules.clouds as f32,
            open_sea: from_eye(scenery.water_in(&Survey::NOWHERE)),
            night: (-8.0 * daylight.to_sun.y - 0.6).clamp(0.0, 1.0) as f32,
            paving: scenery.roads().and_then(|roads| Cover::index_of(roads.surface)).map_or(-1, |index| index as i32),
            half_road: scenery.roads().map_or(0.0, |roads| roads.width / 2.0) as f32,
            air,
            padding: 0.0,
        };
        context.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&uniforms));
    }
}
