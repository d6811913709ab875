//! The maps that light and colour a chunk. They are twice as fine as its mesh, where the ground
//! has that much detail, so that far slopes keep their relief.

use glam::{DVec2, I64Vec2, Vec3};

use super::{Chunk, ChunkKey, CoverMap};
use crate::grid::cells_between;
use crate::recipe::Site;
use crate::terrain::Terrain;

#[derive(Clone)]
pub(crate) struct Shading {
    /// The texels along a side. Edge texels sit on the chunk's edge, so neighbours agree there.
    pub side: usize,
    /// Ten bits each for the normal's x, its z and the hollowness, then two bits that mark a hole.
    pub relief: Vec<u32>,
    pub cover: CoverMap,
}

impl Shading {
    pub const MAX_SIDE: usize = 2 * Chunk::QUADS + 1;
    pub const MAX_BYTES: usize = Self::MAX_SIDE.pow(2) * (4 + CoverMap::MAX_TEXEL_BYTES);

    pub fn bytes(&self) -> usize {
        size_of_val(&self.relief[..]) + self.cover.bytes()
    }

    /// The unit normal at a vertex of the chunk's mesh.
    pub fn normal(&self, column: usize, row: usize) -> Vec3 {
        let texel = self.relief[(row * self.side + column) * (self.side / Chunk::QUADS)];
        let [x, z] = [texel, texel >> 10].map(|bits| ((bits & 1023) as f32 - 512.0) / 511.0);
        Vec3::new(x, (1.0 - x * x - z * z).max(0.0).sqrt(), z).normalize()
    }
}

/// Heights under a chunk's texels, and one texel further all round.
pub(super) struct Samples {
    heights: Vec<f32>,
    /// The first texel's vertex, and the cells between texels.
    first: I64Vec2,
    step: i64,
    side: usize,
}

impl Samples {
    pub fn new(terrain: &Terrain, key: ChunkKey) -> Self {
        let (grid, first, step) = (&terrain.grid, key.first_vertex(), key.texel_step());
        let side = (key.cells() / step) as usize + 1;
        let mut heights = vec![0.0; (side + 2).pow(2)];
        if grid.has_vertex(first - step) && grid.has_vertex(first + key.cells() + step) {
            terrain.fill_spaced(first - step, step, side + 2, &mut heights);
        } else {
            let on_ground = |texel: I64Vec2| (first + texel * step).clamp(grid.first_vertex, grid.last_vertex);
            let vertices: Vec<_> =
                cells_between(I64Vec2::NEG_ONE, I64Vec2::splat(side as i64)).map(on_ground).collect();
            terrain.source.vertices(&vertices, &mut heights);
        }
        Self { heights, first, step, side }
    }

    /// One row of texels with its two outer neighbours. Row 0 is the one before the chunk.
    fn row(&self, row: usize) -> &[f32] {
        &self.heights[row * (self.side + 2)..][..self.side + 2]
    }

    pub fn vertex_heights(&self) -> Vec<f32> {
        let stride = self.side / Chunk::QUADS;
        let mut heights = Vec::with_capacity(Chunk::VERTICES.pow(2));
        for row in (1..=self.side).step_by(stride) {
            heights.extend(self.row(row)[1..=self.side].iter().step_by(stride));
        }
        heights
    }

    pub fn shade(&self, terrain: &Terrain) -> Shading {
        let (grid, scenery, side) = (&terrain.grid, &terrain.scenery, self.side);
        let (origin, spacing) = (grid.position(self.first), grid.cell_size * self.step as f64);
        let borders = scenery.borders.sample(origin, spacing, side);
        let stands = scenery.has_trees().then(|| scenery.stands.sample(origin, spacing, side));
        // Metres between each texel's two neighbours, which are closer at the edge of the ground.
        let [run_x, run_z] = [0, 1].map(|axis| {
            let (first, last) = (grid.first_vertex[axis], grid.last_vertex[axis]);
            let vertex = |texel: i64| (self.first[axis] + texel * self.step).clamp(first, last);
            let run = |texel| (vertex(texel + 1) - vertex(texel - 1)).max(1) as f64 * grid.cell_size[axis];
            (0..side as i64).map(|texel| run(texel) as f32).collect::<Vec<_>>()
        });

        let is_painted = scenery.paint.may_touch([origin, origin + spacing * side as f64]);
        let mut shading = Shading { side, relief: Vec::with_capacity(side * side), cover: CoverMap::new(side * side) };
        for row in 0..side {
            let [north, middle, south] = [0, 1, 2].map(|offset| self.row(row + offset));
            for column in 0..side {
                let height = middle[column + 1];
                let [west, east, north, south] =
                    [middle[column], middle[column + 2], north[column + 1], south[column + 1]]
                        .map(|neighbour| if (neighbour - height).is_nan() { 0.0 } else { neighbour - height });
                let normal = Vec3::new((west - east) / run_x[column], 1.0, (north - south) / run_z[row]).normalize();
                let hollow = ((west + east) / run_x[column] + (north + south) / run_z[row]) * normal.y * 2.0;
                let ten_bits = |signed: f32| (signed.clamp(-1.0, 1.0) * 511.0 + 512.5) as u32;
                let hole = if height.is_nan() { 3 << 30 } else { 0 };
                shading.relief.push(ten_bits(normal.x) | ten_bits(normal.z) << 10 | ten_bits(hollow) << 20 | hole);

                let place = origin + spacing * DVec2::new(column as f64, row as f64);
                let site = Site::new(height, normal.y, borders[row * side + column], scenery.water_surface(place));
                let (mut cover, mut uncleared) = (scenery.cover(site), 1.0);
                if is_painted && let Some(painted) = scenery.paint.at(place) {
                    (cover, uncleared) = (painted.over(cover), 1.0 - painted.cleared);
                }
                let canopy =
                    stands.as_ref().map_or(0.0, |stands| scenery.canopy(site, cover, stands[row * side + column]));
                shading.cover.set(row * side + column, cover, canopy * uncleared);
            }
        }
        shading.cover.drop_unused();
        shading
    }
}
