//! The maps that our renderer shades a chunk by, for an engine's own shaders.

use glam::Vec3;

use super::{Chunk, Tints, WayTexel};
use crate::inner_loop::each;
use crate::scenery::Cover;

/// One point of a chunk's maps. Above level 0 they are twice as fine as its mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChunkTexel {
    /// The x and z of the unit normal.
    pub normal: [f32; 2],
    /// From -1 on a crest to 1 in a hollow.
    pub hollow: f32,
    /// The share of the ground that is under crowns.
    pub canopy: f32,
    /// How far it is inside sand, rock, snow, dirt, gravel and asphalt, from 0 to 1 with the border at 0.5. They lie over
    /// grass and each other in that order.
    pub depths: [f32; Cover::COUNT],
    /// Metres from the middle of the recipe's nearest road, up to a limit. It is negative on one side.
    pub road_side: f32,
    /// Metres of river or lake over it. It is negative on land, down to -1.
    pub water_depth: f32,
    /// Metres a second along x and z.
    pub water_flow: [f32; 2],
}

impl Chunk {
    /// The samples along a side of its [tints](Self::tints).
    pub const TINTS_SIDE: usize = Tints::SIDE;

    /// A square of texels, row by row. Those at its edge are on the chunk's edge, so neighbours agree there.
    #[inline]
    pub fn texels(&self) -> impl ExactSizeIterator<Item = ChunkTexel> + use<'_> {
        let shading = &self.shading;
        let find = |overlay| shading.cover.palette.iter().find(|(own, _)| *own == overlay);
        let overlays = Cover::OVERLAYS.map(|overlay| find(overlay).map_or(&[][..], |(_, map)| map));
        let share = |level: u8| f32::from(level) * (1.0 / 255.0);
        let ways = shading.waterways.texels(shading.relief.len(), |texel| texel);
        ways.into_iter().map(WayTexel::unpacked).enumerate().map(move |(index, [water_depth, road_side, x, z])| {
            let signed = |shift: u32| ((shading.relief[index] >> shift & 1023) as f32 - 512.0) * (1.0 / 511.0);
            ChunkTexel {
                normal: [signed(0), signed(10)],
                hollow: signed(20),
                canopy: share(shading.cover.canopy[index]),
                depths: each(overlays, |map| share(map.get(index).copied().unwrap_or(0))),
                road_side,
                water_depth,
                water_flow: [x, z],
            }
        })
    }

    /// Nine squares of sRGB colours: of grass, dry grass, water, and each material that a texel has a
    /// [depth](ChunkTexel::depths) in. Their alpha is the strength of strata in rock.
    pub fn tints(&self) -> Vec<[u8; 4]> {
        if !self.shading.tints.0.is_empty() {
            return self.shading.tints.0.clone();
        }
        let palette = &self.dressing.palette;
        let plane = |colour: Vec3| [Tints::texel(colour, palette); Tints::SIDE * Tints::SIDE];
        Tints::colours(palette).map(plane).concat()
    }
}
