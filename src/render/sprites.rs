//! Draws small, translucent things: tracks, dust, contact shadows and the lights of a gate.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use super::context::Context;
use super::pipeline::{PipelineSpec, Shaders, Stage, buffer_of};
use super::profile::Pass;

/// `sprites.wgsl` knows them by number.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "viewer"), allow(dead_code))]
pub(crate) enum SpriteKind {
    Shade,
    Track,
    Puff,
    Glow,
    Beam,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sprite {
    /// The two ends of one edge, and then those of the opposite one.
    pub corners: [DVec3; 4],
    /// sRGB, and the opacity.
    pub colour: [u8; 4],
    pub kind: SpriteKind,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct SpriteInstance {
    corners: [[f32; 3]; 4],
    colour: [u8; 4],
    kind: u32,
}

pub(super) struct Sprites {
    pipeline: wgpu::RenderPipeline,
    instances: wgpu::Buffer,
    count: u32,
}

impl Sprite {
    /// Where something keeps the sky from the ground: an ellipse with two half `axes`, laid on a slope.
    pub(super) fn shade(foot: DVec3, normal: Vec3, axes: [Vec3; 2], opacity: f32) -> Self {
        let [a, b] = axes.map(|axis| axis.reject_from_normalized(normal).as_dvec3());
        Self {
            corners: [-a - b, a - b, b - a, a + b].map(|corner| foot + corner),
            colour: [0, 0, 0, (opacity * 255.0) as u8],
            kind: SpriteKind::Shade,
        }
    }
}

impl Sprites {
    pub fn new(context: &Context, shaders: &Shaders) -> Self {
        let attributes = wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32x3, 4 => Unorm8x4, 5 => Uint32];
        let buffers = &[buffer_of::<SpriteInstance>(wgpu::VertexStepMode::Instance, &attributes)];
        let spec = PipelineSpec {
            stage: Stage::Blended,
            vertex: "sprite_vertex",
            fragment: Some("sprite_fragment"),
            buffers,
            cull: None,
        };
        Self {
            pipeline: shaders.pipeline(context, spec),
            instances: context.buffer(4, wgpu::BufferUsages::VERTEX),
            count: 0,
        }
    }

    /// Later ones are drawn over earlier ones.
    pub fn upload<'a>(&mut self, context: &Context, eye: DVec3, sprites: impl Iterator<Item = &'a Sprite>) {
        let instance = |&Sprite { corners, colour, kind }: &Sprite| SpriteInstance {
            corners: corners.map(|corner| (corner - eye).as_vec3().to_array()),
            colour,
            kind: kind as u32,
        };
        let instances: Vec<_> = sprites.map(instance).collect();
        context.refill(&mut self.instances, &instances);
        self.count = instances.len() as u32;
    }

    pub fn draw(&self, pass: &mut Pass) {
        if self.count > 0 {
            pass.set_pipeline(&self.pipeline);
            pass.set_vertex_buffer(0, self.instances.slice(..));
            pass.draw(0..6, 0..self.count);
        }
    }
}
