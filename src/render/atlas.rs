//! The streamer's chunks on the GPU: one slot each in a few large textures.

use std::collections::HashMap;

use glam::{I64Vec2, UVec2};
use wgpu::TextureFormat;

use super::context::{Context, Texture};
use super::overlays::{self, PLANES};
use crate::chunk::{Chunk, ChunkKey, Shading, StreamChanges, Streamer, Tints, WayTexel};
use crate::grid::{CORNERS, cells_between};
use crate::source::range_of;
use crate::terrain::Terrain;

pub(super) struct Atlas {
    /// Heights, relief, cover, waterways and tints. The last two are one texel in a world that has none.
    pub textures: [Texture; 5],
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
    /// How many chunks fit the device's largest textures.
    pub fn most_chunks(context: &Context) -> usize {
        Self::most_slots(context).element_product() as usize
    }

    /// Columns and rows. The cover's planes lie side by side.
    fn most_slots(context: &Context) -> UVec2 {
        let rows = context.device.limits().max_texture_dimension_2d / Shading::MAX_SIDE as u32;
        UVec2::new(rows / PLANES as u32, rows)
    }

    /// Whether one atlas serves both.
    pub fn suits_both(terrains: [&Terrain; 2]) -> bool {
        let [first, second] = terrains.map(|terrain| (terrain.grid, Chunk::max_bytes(terrain)));
        first == second
    }

    pub fn new(context: &Context, streamer: &Streamer) -> Self {
        let scenery = &streamer.terrain().scenery;
        let columns = (streamer.capacity() as f64).sqrt().ceil() as u32;
        let columns = columns.min(Self::most_slots(context).x);
        let rows = (streamer.capacity() as u32).div_ceil(columns);
        let texture = |side: usize, planes: usize, format| {
            context.table(
                (UVec2::new(planes as u32, planes.min(1) as u32) * UVec2::new(columns, rows) * side as u32)
                    .max(UVec2::ONE),
                format,
            )
        };
        let textures = [
            texture(Chunk::VERTICES, 1, TextureFormat::R32Float),
            texture(Shading::MAX_SIDE, 1, TextureFormat::Rgb10a2Unorm),
            texture(Shading::MAX_SIDE, PLANES, TextureFormat::Rgba8Unorm),
            texture(Shading::MAX_SIDE, scenery.network().is_some().into(), TextureFormat::Rgba16Float),
            texture(Tints::SIDE, Tints::PLANES * usize::from(scenery.countries.has_tints()), TextureFormat::Rgba8Unorm),
        ];
        Self { textures, columns, slots: HashMap::new(), free: (0..columns * rows).rev().collect() }
    }

    pub fn apply(&mut self, context: &Context, streamer: &Streamer, changes: &StreamChanges) {
        self.free.extend(changes.dropped.iter().filter_map(|key| self.slots.remove(key)).map(|slot| slot.index));
        for chunk in changes.loaded.iter().filter_map(|&key| streamer.chunk(key)) {
            let index = self.free.pop().expect("the streamer keeps to its capacity");
            let corner = |side: usize, plane: usize| {
                UVec2::new(index % self.columns + self.columns * plane as u32, index / self.columns) * side as u32
            };
            let heights = heights_without_holes(streamer.terrain(), chunk);
            let shading = &chunk.shading;
            context.write(&self.textures[0], corner(Chunk::VERTICES, 0), Chunk::VERTICES as u32, &heights);
            context.write(&self.textures[1], corner(Shading::MAX_SIDE, 0), shading.side as u32, &shading.relief);
            for plane in 0..PLANES {
                let texels = overlays::texels(shading, plane);
                context.write(&self.textures[2], corner(Shading::MAX_SIDE, plane), shading.side as u32, &texels);
            }
            if streamer.terrain().scenery.network().is_some() {
                let halves = |texel: WayTexel| texel.unpacked().map(|part| half::f16::from_f32(part).to_bits());
                let texels = shading.waterways.texels(shading.relief.len(), halves);
                context.write(&self.textures[3], corner(Shading::MAX_SIDE, 0), shading.side as u32, &texels);
            }
            for (plane, texels) in shading.tints.0.chunks(Tints::SIDE.pow(2)).enumerate() {
                context.write(&self.textures[4], corner(Tints::SIDE, plane), Tints::SIDE as u32, texels);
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
