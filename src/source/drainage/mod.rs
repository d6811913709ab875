//! Land that water has carved. Its channels are grown first, and the mountains are what is left between them.
//!
//! | Scale | File | What it decides |
//! |---|---|---|
//! | 150 km | `control` | Ranges, plains and seas |
//! | 9 km | `plan`, `valley`, `profile` | The main valleys, and which have rivers, roads and passes |
//! | 4 km to 128 m | `channels` | Six grids of side valleys |
//! | 16 m | `hillslopes`, `district` | Control points: the slopes between channels, the valleys' floors, and the layers |
//! | A cell | `detail`, `lines`, `cuts` | Noise and crags on the spline through those, and rivers and roads cut in |
//!
//! Each step needs only what lies near, and counts in whole metres from its own node or cell. So any place can be made
//! alone, with the same bits. Saved worlds depend on the constants and the order of operations in these files.

mod chance;
mod channels;
mod control;
mod crossroads;
mod cuts;
mod detail;
mod district;
mod draft;
mod ground;
mod hillslopes;
mod lines;
mod memory;
mod plan;
mod profile;
mod reader;
mod survey;
mod valley;

use std::sync::Arc;

use fearless_simd::Level;
use glam::I64Vec2;

use self::control::Ranges;
pub use self::crossroads::{Crossroads, ValleyRoad};
use self::detail::Detail;
use self::memory::Memory;
pub use self::plan::SPACING;
use super::Kernel;
use super::kernel::Biomes;
use super::layered::revision_of;
use super::tiered::Basis;
use crate::grid::Grid;
use crate::random::Random;
use crate::recipe::{Drainage, Recipe, Roads};

/// Control points are 2 to this power metres apart.
const SPAN_SHIFT: u32 = 4;
/// Vertices and control points are made this many at a time.
const BATCH: usize = 64;
/// No line is known of further than this many metres past a valley's floor, even from the next control point.
const NEAR_FLOOR: f32 = 90.0;

#[derive(Clone)]
pub struct Drained {
    grid: Grid,
    /// Control points are 2 to this power cells apart, and a cell is this share of that.
    shift: u32,
    per_span: f32,
    shape: Arc<Shape>,
    memory: Arc<Memory>,
}

/// What copies with other memories share.
struct Shape {
    level: Level,
    settings: Drainage,
    roads: Option<Roads>,
    has_bridges: bool,
    sea_level: f32,
    /// A vertex's index is a place in metres times 2 to this power, over 4.
    cell_shift: u32,
    /// For the plan, for links and for springs.
    keys: [u64; 3],
    ranges: Ranges,
    /// See [`Ranges::ceiling`].
    ceiling: f32,
    /// Half the width of the narrowest river, which must be wider than a cell.
    brook: f32,
    /// See [`cuts::verge`].
    verge: [f32; 2],
    /// Metres along x and z.
    warps: [Kernel; 2],
    biomes: Biomes,
    /// The recipe's layers but for the detail, and the least and the most that they add.
    layers: Kernel,
    layered: [f32; 2],
    basis: Basis,
    detail: Detail,
    revision: u64,
}

impl Shape {
    /// Metres by which the floor and the roads are higher round a junction.
    fn terrace(&self) -> f32 {
        if self.has_bridges { valley::TERRACE } else { 0.0 }
    }

    #[inline(always)]
    fn vertex_at(&self, place: I64Vec2) -> I64Vec2 {
        place << self.cell_shift >> 2
    }

    /// The whole metres at or before a vertex.
    #[inline(always)]
    fn place_of(&self, vertex: I64Vec2) -> I64Vec2 {
        vertex << 2 >> self.cell_shift
    }
}

impl Drained {
    /// `recipe` has been checked, and has these `settings`. It remembers nothing yet.
    pub fn new(recipe: &Recipe, settings: &Drainage) -> Self {
        let spacing = f64::from(1 << SPAN_SHIFT);
        let cells = (spacing / recipe.cell_size) as u32;
        let random = Random::new(recipe.seed).branch_text("drainage");
        let ranges = Ranges::new(recipe, settings, &random.branch_text("ranges"));
        let ceiling = ranges.ceiling();
        let sea_level = recipe.surface.sea_level.unwrap_or_default();
        let (layers, noise, layered) =
            Kernel::on_drainage(recipe, spacing, [sea_level - 200.0, sea_level + f64::from(ceiling) + 400.0]);
        let revision = Random::new(revision_of(&recipe.briefest_settings()))
            .branch_tables("drainage", std::slice::from_ref(settings))
            .branch(recipe.bridges.is_some().into());
        let shape = Shape {
            level: Level::new(),
            settings: settings.clone(),
            roads: recipe.roads.clone(),
            has_bridges: recipe.roads.is_some() && recipe.bridges.is_some(),
            sea_level: sea_level as f32,
            cell_shift: cells.ilog2() - 2,
            keys: [0, 1, 2].map(|key| random.branch(key).bits()),
            ranges,
            ceiling,
            brook: 1.7 * (recipe.cell_size as f32).max(1.0),
            verge: cuts::verge(recipe.roads.as_ref().map_or(0.0, |roads| roads.width), recipe.cell_size),
            warps: [3, 4].map(|key| Kernel::noise(random.branch(key), 1.0, [30.0, 260.0, 0.35], 2)),
            biomes: Biomes::new(recipe, recipe.cell_size),
            layers,
            layered: layered.map(|metres| metres as f32),
            basis: Basis::new(cells, spacing),
            detail: Detail::new(noise, settings.crags),
            revision: recipe
                .regions
                .iter()
                .fold(revision, |hash, region| region.hash_into(hash))
                .branch(sea_level.to_bits())
                .bits(),
        };
        Self {
            grid: Grid::endless(recipe.cell_size),
            shift: cells.ilog2(),
            per_span: 1.0 / cells as f32,
            shape: Arc::new(shape),
            memory: Arc::new(Memory::new(0)),
        }
    }

    /// The cells between its control points. Those cost a sixteenth of what other vertices that are far apart do.
    pub fn lattice(&self) -> i64 {
        1 << self.shift
    }

    pub fn sea_level(&self) -> f64 {
        self.shape.sea_level.into()
    }

    pub fn roads(&self) -> Option<&Roads> {
        self.shape.roads.as_ref()
    }
}
