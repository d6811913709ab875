//! The mesh, the materials and the water of one square of ground.

use std::mem::MaybeUninit;

use everground::glam::I64Vec2;
use everground::{Chunk, ChunkCover, ChunkMesh};

use crate::errors::{eg_status, free};
use crate::kinds;
use crate::pointers::{answer, given, list};
use crate::vectors::eg_vec3;

/// The mesh of a square of up to 64 by 64 quads, with its materials and its water.
pub struct eg_chunk {
    mesh: ChunkMesh,
    cover: ChunkCover,
}

/// A run of a chunk's indices.
#[repr(C)]
pub struct eg_range {
    pub start: usize,
    pub count: usize,
}

#[repr(C)]
pub struct eg_layout {
    /// Positions count from it. Its y is 0.
    pub origin: eg_vec3,
    /// The vertices in a row.
    pub columns: usize,
    /// What each `eg_chunk_patch` draws. A quarter that is off the ground has no indices.
    pub quarters: [eg_range; 4],
}

#[repr(C)]
pub struct eg_chunk_vertex {
    /// Its y is the terrain's height to the bit, or 0 in a hole.
    pub position: [f32; 3],
    pub normal: [f32; 3],
    /// Its height on the next coarser level, to morph to.
    pub coarse_height: f32,
    /// sRGB.
    pub colour: [u8; 3],
}

#[repr(C)]
pub struct eg_water_vertex {
    /// It goes on under the shore, so that a mesh can end there. It is NaN where the ground is over a metre above it.
    pub level: f32,
    /// Metres a second, along x and z.
    pub flow: [f32; 2],
    /// sRGB, of deep water.
    pub colour: [u8; 3],
}

impl eg_chunk {
    pub fn new(chunk: &Chunk) -> Self {
        Self { mesh: chunk.mesh(), cover: chunk.cover() }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn eg_chunk_free(chunk: Option<Box<eg_chunk>>) {
    free(chunk);
}

/// Where it lies, and how its vertices and indices are arranged.
#[unsafe(no_mangle)]
pub extern "C" fn eg_chunk_layout(chunk: Option<&eg_chunk>, out: Option<&mut MaybeUninit<eg_layout>>) -> eg_status {
    answer(out, || {
        let mesh = &given("chunk", chunk)?.mesh;
        let ranges = [0, 1, 2, 3].map(|index| mesh.quarter(I64Vec2::new(index % 2, index / 2)));
        let quarters = ranges.map(|range| eg_range { start: range.start, count: range.len() });
        Ok(Some(eg_layout { origin: mesh.origin.into(), columns: mesh.columns, quarters }))
    })
}

/// Row by row.
#[unsafe(no_mangle)]
pub extern "C" fn eg_chunk_vertices(chunk: Option<&eg_chunk>, out: *mut eg_chunk_vertex, capacity: usize) -> i64 {
    list(out, capacity, || {
        let eg_chunk { mesh, cover } = given("chunk", chunk)?;
        Ok((0..mesh.positions.len()).map(|k| eg_chunk_vertex {
            position: mesh.positions[k],
            normal: mesh.normals[k],
            coarse_height: mesh.coarse_heights[k],
            colour: cover.colours[k],
        }))
    })
}

/// Three to a triangle. Triangles at holes are left out.
#[unsafe(no_mangle)]
pub extern "C" fn eg_chunk_indices(chunk: Option<&eg_chunk>, out: *mut u32, capacity: usize) -> i64 {
    list(out, capacity, || Ok(given("chunk", chunk)?.mesh.indices.iter().copied()))
}

/// Each vertex's share of an `eg_surface_kind`, or none if that does not show on the chunk. A vertex's shares add up to
/// 1. Under water they are those of the bed.
#[unsafe(no_mangle)]
pub extern "C" fn eg_chunk_weights(chunk: Option<&eg_chunk>, surface: i32, out: *mut f32, capacity: usize) -> i64 {
    list(out, capacity, || {
        let surface = kinds::surface(surface)?;
        let found = given("chunk", chunk)?.cover.weights.iter().find(|(own, _)| *own == surface);
        Ok(found.map_or(&[][..], |(_, shares)| shares).iter().copied())
    })
}

/// The water at each vertex, or none on a dry chunk.
#[unsafe(no_mangle)]
pub extern "C" fn eg_chunk_water(chunk: Option<&eg_chunk>, out: *mut eg_water_vertex, capacity: usize) -> i64 {
    list(out, capacity, || {
        let ChunkCover { water_levels, water_flows, water_colours, .. } = &given("chunk", chunk)?.cover;
        let vertex = |k| eg_water_vertex { level: water_levels[k], flow: water_flows[k], colour: water_colours[k] };
        Ok((0..water_levels.len()).map(vertex))
    })
}
