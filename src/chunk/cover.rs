//! What covers a chunk, as plain arrays for any engine. It comes from the maps that the chunk already has.

use glam::I64Vec2;

use super::waterways::DRY;
use super::{Chunk, Tints, WayTexel};
use crate::grid::cells_between;
use crate::recipe::Surface;
use crate::scenery::{Blend, Cover, Palette, Scenery};
use crate::source::Survey;

/// The materials, colours and water of a chunk. Each array has an item for each vertex of its [mesh](Chunk::mesh).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChunkCover {
    /// The materials that show on it, with their shares, which add up to 1. Under water they are those of the bed.
    pub weights: Vec<(Surface, Vec<f32>)>,
    /// sRGB: the materials in their biomes' colours, and darker under woods.
    pub colours: Vec<[u8; 3]>,
    /// The height of the sea, lake or river. It goes on under the shore, so that a mesh of water can end there. It is
    /// NaN where the ground is over a metre above it, and in holes. The array is empty if there is no water at all.
    pub water_levels: Vec<f32>,
    /// Metres a second along x and z. It is empty if `water_levels` is.
    pub water_flows: Vec<[f32; 2]>,
    /// The sRGB colour of deep water. It is empty if `water_levels` is.
    pub water_colours: Vec<[u8; 3]>,
}

/// What a chunk needs of its terrain's rules for that.
#[derive(Clone, Copy)]
pub(super) struct Dressing {
    /// It holds in a world with no biomes.
    pub palette: Palette,
    sea_level: Option<f32>,
    /// The overlay that roads are made of, and half of their width in metres.
    paving: Option<(usize, f32)>,
}

impl Dressing {
    pub fn new(scenery: &Scenery) -> Self {
        Self {
            palette: scenery.countries.palette(&Survey::NOWHERE),
            sea_level: scenery.water_in(&Survey::NOWHERE).map(|level| level as f32),
            paving: scenery.roads().and_then(|roads| Some((Cover::index_of(roads.surface)?, roads.width as f32 / 2.0))),
        }
    }
}

impl Chunk {
    /// Its materials, colours and water. It regenerates nothing.
    pub fn cover(&self) -> ChunkCover {
        let shading = &self.shading;
        let last = self.last_vertex();
        let Dressing { sea_level, paving, .. } = self.dressing;
        let count = (last + 1).element_product() as usize;
        let spacing = self.grid.cell_size.x as f32 * self.key.step() as f32;
        let ways = shading.waterways.texels(shading.relief.len(), WayTexel::unpacked);
        let palettes = shading.tints.palettes();
        let overlays = Cover::OVERLAYS.map(|overlay| shading.cover.palette.iter().find(|(own, _)| *own == overlay));
        let mut cover = ChunkCover {
            weights: Surface::ALL.iter().map(|&surface| (surface, vec![0.0; count])).collect(),
            colours: Vec::with_capacity(count),
            water_levels: Vec::with_capacity(count),
            water_flows: Vec::with_capacity(count),
            water_colours: Vec::with_capacity(count),
        };
        for (index, at) in cells_between(I64Vec2::ZERO, last).enumerate() {
            let texel = shading.texel(at.x as usize, at.y as usize);
            let height = self.height(at);
            let [depth, side, flow @ ..] = ways[texel];
            let mut depths = Cover(overlays.map(|found| found.map_or(0.0, |(_, map)| f32::from(map[texel]) / 255.0)));
            if let Some((overlay, half_width)) = paving.filter(|_| side.abs() < Survey::NOWHERE.side) {
                // The share of the vertex's own width that is road, so that a far road fades and does not break up.
                let inside = 0.5 + (half_width - side.abs()) / spacing.max(1.0);
                if inside > 0.0 {
                    depths.0[overlay] = depths.0[overlay].max(Blend::depth_for(inside.min(2.0 * half_width / spacing)));
                    depths.0[overlay + 1..].iter_mut().for_each(|depth| *depth *= (1.0 - inside).max(0.0));
                }
            }
            let palette = if palettes.is_empty() { self.dressing.palette } else { palette_at(&palettes, at) };
            cover.weights.iter_mut().zip(Blend::of(depths).0).for_each(|((_, weights), share)| weights[index] = share);
            cover.colours.push(Blend::colour(depths, &palette, f32::from(shading.cover.canopy[texel]) / 255.0));

            let sea = sea_level.filter(|level| height < level + DRY).unwrap_or(f32::NAN);
            cover.water_levels.push(if depth > -DRY { sea.max(height + depth) } else { sea });
            cover.water_flows.push(flow);
            cover.water_colours.push(palette.of(Surface::Water).to_array().map(|level| (level + 0.5) as u8));
        }
        cover.weights.retain(|(_, weights)| weights.iter().any(|&weight| weight > 0.0));
        if cover.water_levels.iter().all(|level| level.is_nan()) {
            (cover.water_levels, cover.water_flows, cover.water_colours) = Default::default();
        }
        cover
    }
}

fn palette_at(palettes: &[Palette], vertex: I64Vec2) -> Palette {
    let step = (Chunk::QUADS / (Tints::SIDE - 1)) as i64;
    let texel = (vertex / step).min(I64Vec2::splat(Tints::SIDE as i64 - 2));
    let share = (vertex - texel * step).as_vec2() / step as f32;
    let first = texel.y as usize * Tints::SIDE + texel.x as usize;
    let [north, south] = [first, first + Tints::SIDE].map(|west| palettes[west].lerp(&palettes[west + 1], share.x));
    north.lerp(&south, share.y)
}
