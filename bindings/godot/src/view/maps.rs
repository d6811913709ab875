//! A chunk as the textures that `chunk.gdshaderinc` reads.

use everground::glam::{DVec2, Vec3Swizzles};
use everground::{Chunk, Terrain};
use godot::classes::ImageTexture;
use godot::classes::image::Format;
use godot::prelude::*;
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::server::texture;

/// Ground that is this many metres above the water is simply dry.
const DRY: f32 = 1.0;
/// Adding it leaves the nearest whole number in the lowest bits, which is quicker than a cast.
const ROUNDER: f32 = (1 << 23) as f32;
/// In metres.
const TALLEST_GRASS: f64 = 0.6;
const SIDE: usize = Chunk::VERTICES;
pub const QUARTER: usize = Chunk::QUADS / 2;

/// What shades a chunk. A child blends into its parent's.
#[derive(Clone)]
pub struct Look {
    pub relief: Gd<ImageTexture>,
    pub cover: Gd<ImageTexture>,
    pub ways: Gd<ImageTexture>,
}

pub struct Maps {
    pub look: Look,
    pub heights: Gd<ImageTexture>,
    pub tints: Gd<ImageTexture>,
    /// Its level and flow at each vertex, unless there is none.
    pub water: Option<Gd<ImageTexture>>,
    /// For each quarter, row by row: the lowest and highest of its ground and water, and whether it has any water.
    pub quarters: [([f32; 2], bool); 4],
}

impl Maps {
    pub fn new(chunk: &Chunk, sea_level: Option<f64>) -> Self {
        let count = chunk.texels().len();
        let (side, heights) = (count.isqrt(), chunk.heights());
        let stride = side / Chunk::QUADS;
        let (mut relief, mut cover) = (Vec::with_capacity(count), Vec::with_capacity(count));
        // Most chunks have no road, and then one texel stands for all.
        let mut ways = Vec::new();
        let mut water = Vec::with_capacity(heights.len());
        let level = |share: f32| (share * 255.0 + ROUNDER).to_bits() as u8;
        let signed = |value: f32| level(value * 0.5 + 0.5);
        let mut texels = chunk.texels();
        for row in 0..side {
            for (column, texel) in texels.by_ref().take(side).enumerate() {
                let [sand, rock, snow, dirt, gravel, asphalt] = texel.depths;
                relief.push([
                    signed(texel.normal[0]),
                    signed(texel.normal[1]),
                    signed(texel.hollow),
                    level(texel.canopy),
                ]);
                cover.push([level(sand), level(rock), level(snow), level(gravel)]);
                let way = [texel.road_side, texel.road_side.abs(), dirt, asphalt];
                if ways[..] != [way] {
                    ways.resize(relief.len() - 1, ways.first().copied().unwrap_or(way));
                    ways.push(way);
                }
                if (row | column) & (stride - 1) == 0 {
                    let height = heights[water.len()];
                    let sea =
                        sea_level.map(|level| level as f32).filter(|level| height < level + DRY).unwrap_or(f32::NAN);
                    let surface = if texel.water_depth > -DRY { sea.max(height + texel.water_depth) } else { sea };
                    water.push([surface, texel.water_flow[0], texel.water_flow[1], 0.0]);
                }
            }
        }
        let mut halves = vec![f16::ZERO; 4 * ways.len()];
        halves.convert_from_f32_slice(ways.as_flattened());

        let quarters = [0, QUARTER, QUARTER * SIDE, QUARTER * SIDE + QUARTER].map(|first| {
            let vertices = (0..=QUARTER).flat_map(|row| first + row * SIDE..=first + row * SIDE + QUARTER);
            vertices.fold(([f32::MAX, f32::MIN], false), |([low, high], is_wet), index| {
                let (height, surface) = (heights[index], water[index][0]);
                ([low.min(height), high.max(height).max(surface)], is_wet || surface > height)
            })
        });
        let tints = chunk.tints();
        Self {
            look: Look {
                relief: texture([side; 2], Format::RGBA8, &relief),
                cover: texture([side; 2], Format::RGBA8, &cover),
                ways: texture([ways.len().isqrt(); 2], Format::RGBAH, halves.reinterpret_cast()),
            },
            heights: texture([SIDE; 2], Format::RF, heights),
            tints: texture([Chunk::TINTS_SIDE, tints.len() / Chunk::TINTS_SIDE], Format::RGBA8, &tints),
            water: quarters
                .iter()
                .any(|&(_, is_wet)| is_wet)
                .then(|| texture([SIDE; 2], Format::RGBAF, &into_shores(&water))),
            quarters,
        }
    }
}

/// Under a steep shore, water goes on level for one more vertex.
fn into_shores(water: &[[f32; 4]]) -> Vec<[f32; 4]> {
    let around = |at: usize| at.saturating_sub(1)..=(at + 1).min(SIDE - 1);
    let vertex = |(index, &own): (usize, &[f32; 4])| {
        let near =
            around(index / SIDE).flat_map(|row| around(index % SIDE).map(move |column| water[row * SIDE + column][0]));
        if own[0].is_nan() { [near.fold(f32::NAN, f32::min), 0.0, 0.0, 0.0] } else { own }
    };
    water.iter().enumerate().map(vertex).collect()
}

/// For each vertex of a chunk of level 0, whether grass there would grow through a structure. `None` if none is near.
pub fn built_over(chunk: &Chunk, terrain: &Terrain) -> Option<Gd<ImageTexture>> {
    let (first, cell) = (chunk.origin(), terrain.cell_size());
    let structures =
        terrain.structures_in(first, first + cell * Chunk::QUADS as f64).ok().filter(|all| !all.is_empty())?;
    let mut covered = vec![0_u8; SIDE * SIDE];
    for solid in structures.iter().flat_map(|structure| structure.solids()) {
        let [min, max] = solid.bounds().map(|corner| (corner.xz() - first) / cell);
        let [columns, rows] = [0, 1].map(|axis| min[axis].max(0.0) as usize..((max[axis] + 2.0) as usize).min(SIDE));
        for (column, row) in rows.flat_map(|row| columns.clone().map(move |column| (column, row))) {
            let place = first + cell * DVec2::new(column as f64, row as f64);
            let foot = place.extend(chunk.heights()[row * SIDE + column].into()).xzy();
            covered[row * SIDE + column] |= if solid.distance(foot) < TALLEST_GRASS { 255 } else { 0 };
        }
    }
    Some(texture([SIDE; 2], Format::R8, &covered))
}
