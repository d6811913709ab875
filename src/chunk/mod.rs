//! The ground in square pieces for drawing, at every level of detail. There is no GPU code here.

mod cover;
mod cover_map;
mod detail;
mod mesh;
mod props;
mod scheduler;
mod shading;
mod stream;
mod texels;
mod tiles;
mod tints;
mod waterways;

use glam::{DVec2, I64Vec2};

pub use self::cover::ChunkCover;
use self::cover::Dressing;
pub(crate) use self::cover_map::CoverMap;
pub use self::detail::{ChunkPatch, StreamSettings};
pub use self::mesh::ChunkMesh;
pub use self::props::PropTileKey;
#[cfg(feature = "render")]
pub use self::scheduler::Pace;
#[cfg(feature = "viewer")]
pub(crate) use self::scheduler::Scheduler;
pub(crate) use self::shading::Shading;
pub use self::stream::{StreamChanges, Streamer};
pub use self::texels::ChunkTexel;
#[cfg(feature = "render")]
pub(crate) use self::tiles::{TileKey, Tiles};
pub(crate) use self::tints::Tints;
pub(crate) use self::waterways::{Waterways, WayTexel};
use crate::grid::neighbours::along_coarser_edge;
use crate::grid::{Cells, Grid};
use crate::source::edited::Zone;
use crate::terrain::Terrain;

/// The name of a chunk. Each level has vertices twice as far apart as the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ChunkKey {
    /// 0 is full detail: the very triangles that queries answer with.
    pub level: u8,
    /// Which chunk of that level, along x and z. Chunk (0, 0) starts at vertex (0, 0).
    pub index: I64Vec2,
}

impl ChunkKey {
    /// The coarsest level.
    pub const MAX_LEVEL: u8 = 24;

    /// Names a chunk, which a given terrain may or may not have.
    pub const fn new(level: u8, index: I64Vec2) -> Self {
        Self { level, index }
    }

    /// The chunk of the next coarser level that covers this one.
    pub fn parent(self) -> Self {
        Self::new(self.level.saturating_add(1), self.index >> 1)
    }

    /// The finer chunk that covers one quarter of this one. `quarter` is 0 or 1 along each axis.
    fn child(self, quarter: I64Vec2) -> Self {
        Self::new(self.level - 1, self.index * 2 + quarter)
    }

    /// The cells between neighbouring vertices.
    pub(crate) fn step(self) -> i64 {
        1 << self.level
    }

    /// The cells along a side.
    pub(crate) fn cells(self) -> i64 {
        Chunk::QUADS as i64 * self.step()
    }

    pub(crate) fn first_vertex(self) -> I64Vec2 {
        self.index.saturating_mul(I64Vec2::splat(self.cells()))
    }

    /// The cells between the texels that shade it.
    fn texel_step(self) -> i64 {
        (self.step() / 2).max(1)
    }

    fn texels(self) -> Cells {
        Cells { first: I64Vec2::ZERO, last: I64Vec2::splat(self.cells() / self.texel_step()) }
    }

    /// The texels that a change within a zone can reach, if it can reach any. Each is shaded by its neighbours.
    fn texels_near(self, grid: &Grid, zone: &Zone) -> Option<Cells> {
        let step = self.texel_step();
        let corner = self.first_vertex();
        let last = corner + self.cells() + step;
        zone.gaps([grid.position(corner - step), grid.position(last)])?;
        if !grid.has_vertex(last) {
            // Those past the ground's edge repeat it.
            return Some(self.texels());
        }
        // A small change can lie between the texels of a coarse chunk.
        let texel = |place, slack: i64| (grid.nearest_cell(place) + slack - corner).div_euclid(I64Vec2::splat(step));
        let before = texel(zone.bounds[0], -2);
        let last = texel(zone.bounds[1], 1);
        before.cmplt(last).all().then(|| Cells { first: before, last: last + 1 }.overlap(self.texels()))?
    }

    fn is_on(self, grid: &Grid) -> bool {
        let first = || self.first_vertex();
        self.level <= Self::MAX_LEVEL
            && first().cmplt(grid.last_vertex).all()
            && (first() + self.cells()).cmpgt(grid.first_vertex).all()
    }
}

/// A square of ground, [`Chunk::QUADS`] quads wide, with what a renderer needs to draw it.
#[derive(Clone)]
pub struct Chunk {
    key: ChunkKey,
    grid: Grid,
    heights: Vec<f32>,
    pub(crate) shading: Shading,
    dressing: Dressing,
}

impl Chunk {
    /// The quads along a side.
    pub const QUADS: usize = 64;
    /// The vertices along a side. Neighbours share their edge vertices.
    pub const VERTICES: usize = Self::QUADS + 1;

    /// The most memory that one chunk of a terrain holds, but for what edits paint.
    pub(crate) fn max_bytes(terrain: &Terrain) -> usize {
        let waterways = terrain.scenery.network().map_or(0, |_| Waterways::MAX_TEXEL_BYTES);
        let tints = if terrain.scenery.countries.has_tints() { Tints::MAX_BYTES } else { 0 };
        let texel = 4 + CoverMap::max_texel_bytes(&terrain.scenery) + waterways;
        size_of::<Self>() + Self::VERTICES.pow(2) * 4 + Shading::MAX_SIDE.pow(2) * texel + tints
    }

    /// `key` is on the ground.
    fn new(terrain: &Terrain, key: ChunkKey) -> Self {
        let mut chunk = Self {
            key,
            grid: terrain.grid,
            heights: vec![0.0; Self::VERTICES.pow(2)],
            shading: Shading::blank(key),
            dressing: Dressing::new(&terrain.scenery),
        };
        chunk.sample(terrain, key.texels());
        chunk
    }

    /// Takes a rectangle of its texels, and the vertices among them, from a terrain.
    fn sample(&mut self, terrain: &Terrain, texels: Cells) {
        let samples = shading::Samples::new(terrain, self.key, texels);
        samples.copy_to(&mut self.heights);
        samples.shade(terrain, &mut self.shading);
        self.shading.tints = Tints::new(terrain, self.key);
    }

    /// Its name.
    pub fn key(&self) -> ChunkKey {
        self.key
    }

    /// The x and z of its first vertex, in metres.
    pub fn origin(&self) -> DVec2 {
        self.grid.position(self.key.first_vertex())
    }

    /// Vertex heights row by row, [`Chunk::VERTICES`] to a row. NaN is a hole. Vertices past the
    /// edge of finite ground repeat the edge.
    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    fn height(&self, vertex: I64Vec2) -> f32 {
        self.heights[vertex.y as usize * Self::VERTICES + vertex.x as usize]
    }

    /// A vertex's height on the next coarser level's surface. Beside a hole it keeps its own.
    fn coarse_height(&self, vertex: I64Vec2) -> f32 {
        let along = along_coarser_edge(vertex);
        let height = (self.height(vertex + along) + self.height(vertex - along)) / 2.0;
        if height.is_nan() { self.height(vertex) } else { height }
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.heights[..]) + self.shading.bytes()
    }
}

impl std::fmt::Debug for Chunk {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Chunk").field("key", &self.key).finish_non_exhaustive()
    }
}

impl Terrain {
    /// The full-detail chunk under (x, z).
    pub fn chunk_key(&self, x: f64, z: f64) -> Option<ChunkKey> {
        let cell = self.grid.locate(DVec2::new(x, z))?.id.cell;
        Some(ChunkKey::new(0, cell.div_euclid(I64Vec2::splat(Chunk::QUADS as i64))))
    }

    /// Generates a chunk on the calling thread. `None` if it is off the ground.
    pub fn chunk(&self, key: ChunkKey) -> Option<Chunk> {
        key.is_on(&self.grid).then(|| Chunk::new(self, key))
    }
}
