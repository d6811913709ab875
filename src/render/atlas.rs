//! The streamer's chunks on the GPU: one slot each in three large textures.

use std::collections::HashMap;

use glam::{I64Vec2, UVec2};
use wgpu::TextureFormat;

use super::context::Context;
use super::overlays::{self, PLANES};
use crate::chunk::{Chunk, ChunkKey, Shading, StreamChanges, Streamer};
use crate::grid::{CORNERS, cells_between};
use crate::source::range_of;
use crate::terrain::Terrain;

pub(super) struct Atlas {
    /// Heights, relief and cover.
    pub textures: [wgpu::Texture; 3],
    pub columns: u32,
    pub slots: HashMap<ChunkKey, Slot>,
    free: Vec<u32>,
}

pub(super) struct Slot {
    pub index: u32,
    /// The lowest and highest vertex of each quarter, in the order of [`CORNERS`].
    pub heights: [[f32; 2]; 4],
}

impl Atlas {
    /// The bytes of chunks that fit the device's largest textures.
    pub fn memory_limit(context: &Context) -> usize {
        (context.device.limits().max_texture_dimension_2d as usize / (Shading::MAX_SIDE * PLANES)).pow(2)
            * Chunk::MAX_BYTES
    }

    pub fn new(context: &Context, capacity: usize) -> Self {
        let columns = (capacity as f64).sqrt().ceil() as u32;
        let texture = |side: usize, format| context.table(UVec2::splat(columns * side as u32), format);
        let textures = [
            texture(Chunk::VERTICES, TextureFormat::R32Float),
            texture(Shading::MAX_SIDE, TextureFormat::Rgb10a2Unorm),
            context.table(UVec2::new(PLANES as u32, 1) * columns * Shading::MAX_SIDE as u32, TextureFormat::Rgba8Unorm),
        ];
        Self { textures, columns, slots: HashMap::new(), free: (0..columns * columns).rev().collect() }
    }

    pub fn apply(&mut self, context: &Context, streamer: &Streamer, changes: &StreamChanges) {
        self.free.extend(changes.dropped.iter().filter_map(|key| self.slots.remove(key)).map(|slot| slot.index));
        for chunk in changes.loaded.iter().filter_map(|&key| streamer.chunk(key)) {
            let index = self.free.pop().expect("the streamer keeps to its capacity");
            let corner = |side: usize| UVec2::new(index % self.columns, index / self.columns) * side as u32;
            let (heights, shading) = (heights_without_holes(streamer.terrain(), chunk), &chunk.shading);
            context.write(&self.textures[0], corner(Chunk::VERTICES), Chunk::VERTICES as u32, &heights);
            context.write(&self.textures[1], corner(Shading::MAX_SIDE), shading.side as u32, &shading.relief);
            for plane in 0..PLANES {
                let corner = corner(Shading::MAX_SIDE) + UVec2::X * self.columns * (plane * Shading::MAX_SIDE) as u32;
                context.write(&self.textures[2], corner, shading.side as u32, &overlays::texels(&shading.cover, plane));
            }
            self.slots
                .insert(chunk.key(), Slot { index, heights: CORNERS.map(|quarter| height_range(&heights, quarter)) });
        }
    }
}

/// Holes are cut by pixel, which is finer than a coarse mesh, so the mesh has to span them.
fn heights_without_holes(terrain: &Terrain, chunk: &Chunk) -> Vec<f32> {
    let vertices = cells_between(I64Vec2::ZERO, I64Vec2::splat(Chunk::QUADS as i64));
    let fill = |(&height, at): (&f32, I64Vec2)| match height.is_nan() {
        true => terrain
            .source
            .height_near((chunk.key().first_vertex() + at * chunk.key().step()).min(terrain.grid.last_cell())),
        false => height,
    };
    chunk.heights().iter().zip(vertices).map(fill).collect()
}

fn height_range(heights: &[f32], quarter: I64Vec2) -> [f32; 2] {
    const HALF: usize = Chunk::QUADS / 2;
    let rows = heights.chunks(Chunk::VERTICES).skip(quarter.y as usize * HALF).take(HALF + 1);
    range_of(rows.flat_map(|row| &row[quarter.x as usize * HALF..][..=HALF]).copied()).map(|height| height as f32)
}
