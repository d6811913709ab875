//! Draws meshes by instancing.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Quat, Vec3};
use wgpu::{BufferUsages, VertexStepMode};

use super::camera::Projection;
use super::context::Context;
use super::pipeline::{PipelineSpec, Shaders, Stage, buffer_of};
use super::profile::Pass;
use super::shapes::{Shape, Vertex};

/// Positions are whole numbers of these, in metres. They wrap every 524 km, which is out of sight,
/// so an instance need not change when the eye moves.
const FIXED_POINT: f64 = 1.0 / 8192.0;

pub(super) fn fixed_point(position: DVec3) -> [i32; 3] {
    (position / FIXED_POINT).round().to_array().map(|units| units as i128 as i32)
}

/// `models.wgsl` explains the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Instance {
    position: [i32; 3],
    rotation: [f32; 4],
    pub scale: [f32; 3],
    tint: [u8; 4],
    pub shown: [f32; 2],
}

/// How an instance is coloured. `models.wgsl` knows them by number.
#[derive(Clone, Copy)]
pub(super) enum Look {
    /// What is not tinted takes the colour of the ground under it.
    Grass = 0,
    Ghost = 128,
    /// Its lamps are lit only from dusk to dawn.
    Built = 204,
    Plain = 255,
}

impl Instance {
    pub fn new(position: DVec3, rotation: Quat, scale: Vec3, [red, green, blue]: [u8; 3]) -> Self {
        let position = fixed_point(position);
        let tint = [red, green, blue, 255];
        Self { position, rotation: rotation.into(), scale: scale.into(), tint, shown: [0.0, 1e9] }
    }

    pub fn set_look(&mut self, look: Look) {
        self.tint[3] = look as u8;
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct MeshId(usize);

/// Collects shapes into one pair of buffers.
#[derive(Default)]
pub(super) struct Meshes {
    all: Shape,
    ranges: Vec<Range<u32>>,
}

impl Meshes {
    pub fn add(&mut self, shape: Shape) -> MeshId {
        let first_vertex = self.all.vertices.len() as u32;
        let first_index = self.all.indices.len() as u32;
        self.all.indices.extend(shape.indices.iter().map(|index| index + first_vertex));
        self.all.vertices.extend(shape.vertices);
        self.ranges.push(first_index..self.all.indices.len() as u32);
        MeshId(self.ranges.len() - 1)
    }
}

/// An instance of this frame, and a ball around it in metres from the eye.
pub(super) struct Placed {
    pub mesh: MeshId,
    pub instance: Instance,
    pub centre: DVec3,
    pub radius: f64,
}

/// A mesh, and instances to draw it with.
pub(super) struct Batch {
    pub mesh: MeshId,
    pub instances: Range<u32>,
    /// Where the instances are, unless they are this frame's own.
    pub buffer: Option<wgpu::Buffer>,
}

/// A mesh that is drawn once, from buffers of its own.
#[derive(Clone)]
pub(super) struct OwnMesh {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    instance: wgpu::Buffer,
    count: u32,
}

impl OwnMesh {
    pub fn new(context: &Context, shape: &Shape, instance: Instance) -> Self {
        Self {
            vertices: context.filled_buffer(&shape.vertices, BufferUsages::VERTEX),
            indices: context.filled_buffer(&shape.indices, BufferUsages::INDEX),
            instance: context.filled_buffer(&[instance], BufferUsages::VERTEX),
            count: shape.indices.len() as u32,
        }
    }
}

pub(super) struct Models {
    /// One for each stage but the blended one.
    pipelines: [wgpu::RenderPipeline; 3],
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    ranges: Vec<Range<u32>>,
    placed: Vec<Placed>,
    instances: Vec<Instance>,
    instance_buffer: wgpu::Buffer,
}

impl Models {
    fn pipelines(context: &Context, shaders: &Shaders) -> [wgpu::RenderPipeline; 3] {
        let vertex =
            wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Unorm8x4, 3 => Unorm8x4, 9 => Unorm8x4];
        let instance =
            wgpu::vertex_attr_array![4 => Sint32x3, 5 => Float32x4, 6 => Float32x3, 7 => Unorm8x4, 8 => Float32x2];
        let buffers = &[
            buffer_of::<Vertex>(VertexStepMode::Vertex, &vertex),
            buffer_of::<Instance>(VertexStepMode::Instance, &instance),
        ];
        let specs = [
            (Stage::Shadow, "model_side_vertex", None),
            (Stage::Mirror, "model_side_vertex", Some("mirrored_model_fragment")),
            (Stage::Opaque, "model_vertex", Some("model_fragment")),
        ];
        specs.map(|(stage, vertex, fragment)| {
            shaders.pipeline(context, PipelineSpec { stage, vertex, fragment, buffers, cull: None })
        })
    }

    pub fn use_shaders(&mut self, context: &Context, shaders: &Shaders) {
        self.pipelines = Self::pipelines(context, shaders);
    }

    pub fn new(context: &Context, shaders: &Shaders, meshes: Meshes) -> Self {
        Self {
            pipelines: Self::pipelines(context, shaders),
            vertices: context.filled_buffer(&meshes.all.vertices, BufferUsages::VERTEX),
            indices: context.filled_buffer(&meshes.all.indices, BufferUsages::INDEX),
            ranges: meshes.ranges,
            placed: Vec::new(),
            instances: Vec::new(),
            instance_buffer: context.buffer(4, BufferUsages::VERTEX),
        }
    }

    /// Starts a frame with whatever `add` puts in it.
    pub fn place(&mut self, add: impl FnOnce(&mut Vec<Placed>)) {
        self.placed.clear();
        self.instances.clear();
        add(&mut self.placed);
        self.placed.sort_by_key(|placed| placed.mesh);
    }

    /// What is in one view and at least `resolution` metres in radius.
    pub fn cull(&mut self, projection: &Projection, resolution: f64) -> Vec<Batch> {
        let seen = |placed: &&Placed| {
            placed.radius >= resolution && projection.may_see(placed.centre, DVec3::splat(placed.radius))
        };
        let batch = |alike: &[Placed]| {
            let start = self.instances.len() as u32;
            self.instances.extend(alike.iter().filter(seen).map(|placed| placed.instance));
            Batch { mesh: alike[0].mesh, instances: start..self.instances.len() as u32, buffer: None }
        };
        self.placed.chunk_by(|a, b| a.mesh == b.mesh).map(batch).collect()
    }

    /// Call it after the frame's last `cull`.
    pub fn upload(&mut self, context: &Context) {
        context.refill(&mut self.instance_buffer, &self.instances);
    }

    pub fn draw(&self, pass: &mut Pass, stage: Stage, batches: &[Batch], own_meshes: &[OwnMesh]) {
        pass.set_pipeline(&self.pipelines[stage as usize]);
        for mesh in own_meshes {
            pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.set_vertex_buffer(0, mesh.vertices.slice(..));
            pass.set_vertex_buffer(1, mesh.instance.slice(..));
            pass.draw_indexed(0..mesh.count, 0..1);
        }
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        for batch in batches.iter().filter(|batch| !batch.instances.is_empty()) {
            pass.set_vertex_buffer(1, batch.buffer.as_ref().unwrap_or(&self.instance_buffer).slice(..));
            pass.draw_indexed(self.ranges[batch.mesh.0].clone(), batch.instances.clone());
        }
    }
}
