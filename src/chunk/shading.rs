//! The maps that light and colour a chunk. They are twice as fine as its mesh, where the ground
//! has that much detail, so that far slopes keep their relief.

use glam::{I64Vec2, Vec3};

use super::{Chunk, ChunkKey, CoverMap, Tints, Waterways, WayTexel};
use crate::grid::{Cells, cells_between};
use crate::recipe::Site;
use crate::scenery::{Cover, Settlement};
use crate::source::Survey;
use crate::terrain::Terrain;

#[derive(Clone)]
pub(crate) struct Shading {
    /// The texels along a side. Edge texels sit on the chunk's edge, so neighbours agree there.
    pub side: usize,
    /// Ten bits each for the normal's x, its z and the hollowness, then two bits that mark a hole.
    pub relief: Vec<u32>,
    pub cover: CoverMap,
    pub waterways: Waterways,
    pub tints: Tints,
}

impl Shading {
    pub const MAX_SIDE: usize = 2 * Chunk::QUADS + 1;

    pub(super) fn blank(key: ChunkKey) -> Self {
        let side = key.texels().size().x as usize;
        Self {
            side,
            relief: vec![0; side * side],
            cover: CoverMap::new(side * side),
            waterways: Waterways::default(),
            tints: Tints::default(),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.relief[..]) + self.cover.bytes() + self.waterways.bytes() + size_of_val(&self.tints.0[..])
    }

    /// The index of the texel at a vertex of the chunk's mesh.
    pub fn texel(&self, column: usize, row: usize) -> usize {
        (row * self.side + column) * (self.side / Chunk::QUADS)
    }

    /// The unit normal at a vertex of the chunk's mesh.
    pub fn normal(&self, column: usize, row: usize) -> Vec3 {
        let texel = self.relief[self.texel(column, row)];
        let [x, z] = [texel, texel >> 10].map(|bits| ((bits & 1023) as f32 - 512.0) / 511.0);
        Vec3::new(x, (1.0 - x * x - z * z).max(0.0).sqrt(), z).normalize()
    }
}

/// Heights under some of a chunk's texels, and one texel further all round.
pub(super) struct Samples {
    heights: Vec<f32>,
    key: ChunkKey,
    texels: Cells,
}

impl Samples {
    pub fn new(terrain: &Terrain, key: ChunkKey, texels: Cells) -> Self {
        let grid = &terrain.grid;
        let step = key.texel_step();
        let size = texels.size() + 2;
        let vertex = |texel: I64Vec2| key.first_vertex() + texel * step;
        let mut heights = vec![0.0; size.element_product() as usize];
        if grid.has_vertex(vertex(texels.first - 1)) && grid.has_vertex(vertex(texels.last + 1)) {
            terrain.fill_spaced(vertex(texels.first - 1), step, size.x as usize, &mut heights);
        } else {
            let on_ground = |texel| vertex(texel).clamp(grid.first_vertex, grid.last_vertex);
            let vertices: Vec<_> = cells_between(texels.first - 1, texels.last + 1).map(on_ground).collect();
            terrain.source.vertices(&vertices, &mut heights);
        }
        Self { heights, key, texels }
    }

    /// One row of texels with its two outer neighbours. Row 0 is the one before the first.
    fn row(&self, row: usize) -> &[f32] {
        let length = self.texels.size().x as usize + 2;
        &self.heights[row * length..][..length]
    }

    /// A texel's height, normal and hollowness. Its neighbours are `run` metres apart along x and z.
    #[inline]
    fn relief(&self, column: usize, row: usize, [run_x, run_z]: [f32; 2]) -> (f32, Vec3, f32) {
        let [north, middle, south] = [0, 1, 2].map(|offset| self.row(row + offset));
        let height = middle[column + 1];
        let [west, east, north, south] = [middle[column], middle[column + 2], north[column + 1], south[column + 1]]
            .map(|neighbour| if (neighbour - height).is_nan() { 0.0 } else { neighbour - height });
        let normal = Vec3::new((west - east) / run_x, 1.0, (north - south) / run_z).normalize();
        (height, normal, ((west + east) / run_x + (north + south) / run_z) * normal.y * 2.0)
    }

    /// Writes the heights of the vertices that are among them.
    pub fn copy_to(&self, heights: &mut [f32]) {
        let stride = self.key.step() / self.key.texel_step();
        for vertex in cells_between((self.texels.first + stride - 1) / stride, self.texels.last / stride) {
            let at = vertex * stride - self.texels.first + 1;
            heights[vertex.y as usize * Chunk::VERTICES + vertex.x as usize] = self.row(at.y as usize)[at.x as usize];
        }
    }

    pub fn shade(&self, terrain: &Terrain, shading: &mut Shading) {
        let grid = &terrain.grid;
        let scenery = &terrain.scenery;
        let texels = self.texels;
        let first_vertex = self.key.first_vertex();
        let step = self.key.texel_step();
        let origin = grid.position(first_vertex);
        let spacing = grid.cell_size * step as f64;
        let place = |texel: I64Vec2| origin + spacing * texel.as_dvec2();
        let borders = scenery.borders.sample(origin, spacing, texels);
        let stands = scenery
            .scatter
            .iter()
            .any(|scatter| scatter.rule.kind.traits().is_tree)
            .then(|| scenery.stands.sample(origin, spacing, texels));
        // Metres between each texel's two neighbours, which are closer at the edge of the ground.
        let [run_x, run_z] = [0, 1].map(|axis| {
            let (first, last) = (grid.first_vertex[axis], grid.last_vertex[axis]);
            let vertex = |texel: i64| (first_vertex[axis] + texel * step).clamp(first, last);
            let run = |texel| (vertex(texel + 1) - vertex(texel - 1)).max(1) as f64 * grid.cell_size[axis];
            (texels.first[axis]..=texels.last[axis]).map(|texel| run(texel) as f32).collect::<Vec<_>>()
        });

        let mut ways = scenery.network().map(|_| shading.waterways.texels(shading.relief.len(), |texel| texel));
        let paving = scenery.roads().and_then(|roads| Cover::index_of(roads.surface));
        let corners = [place(texels.first), place(texels.last)];
        let has_villages = spacing.x <= Settlement::GRAIN && scenery.sites_near(corners).next().is_some();
        let is_painted = scenery.paint.may_touch(corners);
        let mut settlement = None;
        let natural =
            stands.as_ref().and_then(|_| terrain.natural_land([place(texels.first - 1), place(texels.last + 1)]));
        let natural = natural.map(|natural| Self::new(&natural, self.key, texels));
        shading.cover.add_unused();
        for (row, run_z) in run_z.iter().enumerate() {
            let line = texels.first.y + row as i64;
            let surveys = terrain
                .survey_vertices((texels.first.x..=texels.last.x).map(|x| first_vertex + I64Vec2::new(x, line) * step));
            let trees = scenery.trees_in(&surveys);
            for column in 0..run_x.len() {
                let texel = texels.first + I64Vec2::new(column as i64, row as i64);
                let sample = row * run_x.len() + column;
                let index = texel.y as usize * shading.side + texel.x as usize;
                let place = place(texel);
                let run = [run_x[column], *run_z];
                let (height, normal, hollow) = self.relief(column, row, run);
                let ten_bits = |signed: f32| (signed.clamp(-1.0, 1.0) * 511.0 + 512.5) as u32;
                let hole = if height.is_nan() { 3 << 30 } else { 0 };
                shading.relief[index] = ten_bits(normal.x) | ten_bits(normal.z) << 10 | ten_bits(hollow) << 20 | hole;

                let survey = surveys.get(column).unwrap_or(&Survey::NOWHERE);
                let site = Site::new(height, normal.y, borders[sample], scenery.water_in(survey));
                let mut cover = scenery.cover(site, survey);
                let mut uncleared = 1.0;
                let mut road = 1.0;
                let painted = match has_villages {
                    true => scenery.painted(place, &mut settlement),
                    false => is_painted.then(|| scenery.paint.at(place)).flatten(),
                };
                if let Some(painted) = painted {
                    cover = painted.over(cover);
                    uncleared = 1.0 - painted.cleared;
                    road = paving.map_or(1.0, |overlay| painted.over(Cover([1.0; _])).0[overlay]);
                }
                let canopy_on = |site, cover| {
                    stands.as_ref().map_or(0.0, |stands| scenery.canopy(&trees, site, cover, stands[sample], survey))
                };
                let mut canopy = canopy_on(site, cover);
                if let Some(natural) = natural.as_ref().filter(|_| canopy > 0.0) {
                    // No edit makes woods grow.
                    let (height, normal, _) = natural.relief(column, row, run);
                    let site = Site::new(height, normal.y, site.border, site.water);
                    canopy = canopy.min(canopy_on(site, scenery.cover(site, survey)));
                }
                shading.cover.set(index, cover, canopy * uncleared);
                if let Some(ways) = &mut ways {
                    ways[index] = WayTexel::new(survey, -site.above(site.water), spacing.x as f32, road);
                }
            }
        }
        shading.cover.drop_unused();
        shading.waterways = ways.map_or_else(Waterways::default, |ways| Waterways::of(&ways));
    }
}
