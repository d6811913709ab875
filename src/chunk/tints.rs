//! The colours that biomes and a recipe's own materials give a chunk. A few samples are enough: biomes change over
//! kilometres, and a material's edge is that of its surface.

use glam::{I64Vec2, Vec3, Vec4};

use super::{Chunk, ChunkKey};
use crate::grid::cells_between;
use crate::recipe::Surface;
use crate::scenery::{Cover, Palette};
use crate::source::Survey;
use crate::terrain::Terrain;

/// A plane of sRGB texels each for grass, dry grass, water and the overlays. Their alpha is the strength of strata.
/// It is empty in a world that has one set of colours.
#[derive(Clone, Default)]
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

    pub fn texel(colour: Vec3, palette: &Palette) -> [u8; 4] {
        (colour.extend(255.0 * palette.strata()) + 0.5).to_array().map(|level| level as u8)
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
        if !terrain.scenery.countries.has_tints() {
            return Self(Vec::new());
        }
        let last = Self::SIDE as i64 - 1;
        let places = cells_between(I64Vec2::ZERO, I64Vec2::splat(last));
        let surveys = terrain.survey_vertices(places.clone().map(|at| key.first_vertex() + at * key.cells() / last));
        let corners =
            [key.first_vertex(), key.first_vertex() + key.cells()].map(|corner| terrain.grid.position(corner));
        let is_painted = !terrain.scenery.countries.materials.is_empty() && terrain.scenery.paint.may_touch(corners);
        let mut texels = vec![[0; 4]; Self::SIDE.pow(2) * Self::PLANES];
        for (index, at) in places.enumerate() {
            let material = is_painted.then(|| material_around(terrain, key, at)).flatten();
            let survey = Survey { material, ..*surveys.get(index).unwrap_or(&Survey::NOWHERE) };
            let palette = terrain.scenery.countries.palette(&survey);
            for (plane, colour) in Self::colours(&palette).into_iter().enumerate() {
                texels[plane * Self::SIDE.pow(2) + index] = Self::texel(colour, &palette);
            }
        }
        Self(texels)
    }
}

/// The own material that is laid nearest to a texel, out to the texels around it. So its colour is whole up to its edge.
fn material_around(terrain: &Terrain, key: ChunkKey, texel: I64Vec2) -> Option<u8> {
    const QUADS: i64 = (Chunk::QUADS / (Tints::SIDE - 1)) as i64;
    let ring = |radius: i64| cells_between(-I64Vec2::ONE, I64Vec2::ONE).map(move |way| way * radius);
    let offsets = [I64Vec2::ZERO].into_iter().chain(ring(QUADS / 2)).chain(ring(QUADS));
    let mut vertices =
        offsets.map(|offset| (texel * QUADS + offset).clamp(I64Vec2::ZERO, I64Vec2::splat(Chunk::QUADS as i64)));
    vertices.find_map(|vertex| terrain.laid_material(terrain.grid.position(key.first_vertex() + vertex * key.step())))
}
