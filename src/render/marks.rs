//! Draws highlighted triangles.

use bytemuck::{Pod, Zeroable};

use super::Scene;
use super::context::Context;
use super::pipeline::{PipelineSpec, Shaders, Stage, buffer_of};
use super::profile::Pass;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct MarkVertex {
    position: [f32; 3],
    colour: [u8; 4],
}

pub(super) struct Marks {
    pipeline: wgpu::RenderPipeline,
    vertices: wgpu::Buffer,
    count: u32,
}

impl Marks {
    pub fn new(context: &Context, shaders: &Shaders) -> Self {
        let attributes = wgpu::vertex_attr_array![0 => Float32x3, 1 => Unorm8x4];
        let buffers = &[buffer_of::<MarkVertex>(wgpu::VertexStepMode::Vertex, &attributes)];
        let spec = PipelineSpec {
            stage: Stage::Blended,
            vertex: "mark_vertex",
            fragment: Some("mark_fragment"),
            buffers,
            cull: None,
        };
        Self {
            pipeline: shaders.pipeline(context, spec),
            vertices: context.buffer(4, wgpu::BufferUsages::VERTEX),
            count: 0,
        }
    }

    pub fn upload(&mut self, context: &Context, scene: &Scene) {
        let vertex = |point: glam::DVec3, colour| MarkVertex {
            position: (point - scene.camera.position).as_vec3().to_array(),
            colour,
        };
        let vertices: Vec<_> = scene
            .marks
            .iter()
            .flat_map(|mark| mark.triangle.vertices.map(|point| vertex(point, mark.colour)))
            .collect();
        context.refill(&mut self.vertices, &vertices);
        self.count = vertices.len() as u32;
    }

    pub fn draw(&self, pass: &mut Pass) {
        if self.count > 0 {
            pass.set_pipeline(&self.pipeline);
            pass.set_vertex_buffer(0, self.vertices.slice(..));
            pass.draw(0..self.count, 0..1);
        }
    }
}
