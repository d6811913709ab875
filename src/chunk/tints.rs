//! The colours that biomes give a chunk. They change over kilometres, so a few samples are enough.

use glam::{I64Vec2, Vec3, Vec4};

use super::ChunkKey;
use crate::grid::cells_between;
use crate::recipe::Surface;
use crate::scenery::{Cover, Palette};
use crate::terrain::Terrain;

/// A plane of sRGB texels each for grass, dry grass, water and the overlays. Their alpha is the strength of strata.
/// It is empty in a world with no biomes.
#[derive(Clone)]
pub(crate) struct Tints(pub Vec<[u8; 4]>);

impl Tints {
    pub const SIDE: usize = 17;
    pub const PLANES: usize = 3 + Cover::COUNT;
    pub const MAX_BYTES: usize = Self::SIDE.pow(2) * Self::PLANES * 4;

    /// A colour for each plane.
    pub fn colours(palette: &Palette) -> [Vec3; Self::PLANES] {
        let first = [palette.of(Surface::Grass), palette.dry(), palette.of(Surface::Water)];
        std::array::from_fn(|plane| {
            first.get(plane).copied().unwrap_or_else(|| palette.of(Cover::OVERLAYS[plane - first.len()]))
        })
    }

    /// Those of the texels, row by row.
    pub fn palettes(&self) -> Vec<Palette> {
        let plane = |surface: Option<Surface>| match surface {
            None => 1,
            Some(Surface::Water) => 2,
            Some(surface) => Cover::index_of(surface).map_or(0, |overlay| 3 + overlay),
        };
        let colour = |plane: usize, texel: usize| Vec4::from(self.0[plane * Self::SIDE.pow(2) + texel].map(f32::from));
        let palette = |texel| Palette::from_fn(|surface| colour(plane(surface), texel).truncate());
        (0..self.0.len() / Self::PLANES).map(palette).collect()
    }

    pub fn new(terrain: &Terrain, key: ChunkKey) -> Self {
        if !terrain.scenery.regions.has_biomes() {
            return Self(Vec::new());
        }
        let last = Self::SIDE as i64 - 1;
        let vertices =
            cells_between(I64Vec2::ZERO, I64Vec2::splat(last)).map(|at| key.first_vertex() + at * key.cells() / last);
        let mut texels = vec![[0; 4]; Self::SIDE.pow(2) * Self::PLANES];
        for (index, survey) in terrain.survey_vertices(vertices).iter().enumerate() {
            let palette = terrain.scenery.regions.palette(survey);
            let texel =
                |colour: Vec3| (colour.extend(255.0 * palette.strata()) + 0.5).to_array().map(|level| level as u8);
            for (plane, colour) in Self::colours(&palette).into_iter().enumerate() {
                texels[plane * Self::SIDE.pow(2) + index] = texel(colour);
            }
        }
        Self(texels)
    }
}
