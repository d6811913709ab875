//! Another source, with a memory for the ground that it is asked about again and again.
//!
//! Queries regenerate only what they need, and count their visits to each tile. When `admission` allows, the tile
//! is filled and its slab is kept. Its heights are kept too if the budget has room for any.

mod admission;
mod budget;
mod rays;
mod slabs;
mod store;
mod table;
mod tile;

use std::sync::Arc;

use fearless_simd::Level;
use glam::{DVec2, I64Vec2};

use self::admission::Admission;
pub(crate) use self::budget::Budget;
use self::slabs::Slabs;
pub(crate) use self::store::Store;
use self::table::Table;
use self::tile::SharedTile;
use super::ray::{Crossing, Observer, Span, Track};
use super::slab::Slab;
use super::slab_tree::{SlabTree, TILE_SHIFT, TILE_SIDE, TileHeights};
use super::{Drained, GridSlice, HeightField, Source};
use crate::grid::{Cells, Grid, Spot, cells_between};

/// Work, in vertices that are regenerated in a batch: to fill a tile, to walk across it, and for any other query of it.
const FILL: u32 = 240;
const WALK: u32 = 32;
const TOUCH: u32 = 6;
/// Queries that the cache cannot answer go on to the source this many at a time.
const BATCH: usize = 64;

pub struct Cached {
    inner: Arc<dyn Source>,
    /// The inner source's, kept at hand.
    grid: Grid,
    slabs: Slabs,
    tiles: Option<Table<SharedTile>>,
    admission: Admission,
    level: Level,
}

/// `inner` with a memory, or as it is if the budget is too small for one.
pub fn cached(inner: Arc<dyn Source>, budget: Budget) -> Arc<dyn Source> {
    let bytes = budget.slabs + budget.controls;
    let counting = Admission::share_of(bytes + budget.heights).min(bytes / 4);
    let Some(nodes) = Table::new(bytes - counting) else { return inner };
    Arc::new(Cached {
        grid: *inner.grid(),
        inner,
        slabs: Slabs(nodes),
        tiles: Table::new(budget.heights),
        admission: Admission::new(counting, FILL),
        level: Level::new(),
    })
}

impl Cached {
    /// What `read` makes of a tile, if the cache holds it.
    #[inline(always)]
    fn read<R>(&self, tile: I64Vec2, read: impl FnOnce(&SharedTile) -> R) -> Option<R> {
        let result = self.tiles.as_ref()?.find(tile)?.read(read)?;
        self.admission.save(|| TOUCH);
        Some(result)
    }

    /// Counts a visit to a tile that the cache lacks, and fills the tile if that was enough.
    #[inline]
    fn visit(&self, tile: I64Vec2, work: u32, is_free: bool) {
        if self.admission.admits(tile, work, is_free) {
            self.keep(tile);
        }
    }

    #[inline(never)]
    fn keep(&self, tile: I64Vec2) {
        let heights = self.inner.tile(tile);
        self.tiles.as_ref().and_then(|tiles| tiles.find_or_insert(tile, |shared| shared.set(&heights)));
        self.slabs.keep(tile, Slab::around(&heights), self.grid.cells());
    }

    /// A grid that is one tile, as a fan's are, gives its slab for next to nothing.
    fn learn_from(&self, grid: &GridSlice<'_>) {
        let tile = grid.first >> TILE_SHIFT;
        if (grid.first, grid.step, grid.columns, grid.stride) == (tile << TILE_SHIFT, 1, TILE_SIDE, TILE_SIDE)
            && let Ok(heights) = bytemuck::try_from_bytes::<TileHeights>(bytemuck::cast_slice(grid.out))
            && self.known_slab(grid.first).is_none()
            && self.admission.admits(tile, FILL, true)
        {
            self.slabs.keep(tile, Slab::around(heights), self.grid.cells());
        }
    }

    /// Whoever gives it room for heights wants that filled, so until then a tile need not be earned.
    fn has_room(&self) -> bool {
        self.tiles.as_ref().is_some_and(|tiles| !tiles.is_full())
    }

    fn touch(&self, tile: I64Vec2) {
        self.visit(tile, TOUCH, self.has_room());
    }

    /// A vertex on the far border belongs to the last tile.
    #[inline(always)]
    fn tile_of(&self, vertex: I64Vec2) -> I64Vec2 {
        vertex.min(self.grid.last_cell()) >> TILE_SHIFT
    }

    #[inline(always)]
    fn known_height(&self, Spot { id, fraction }: Spot) -> Option<f64> {
        let heights = self.read(id.cell >> TILE_SHIFT, |tile| tile.triangle(id))?;
        Some(id.half.interpolate(heights, fraction))
    }

    #[inline(never)]
    fn height_from_tiles(&self, x: f64, z: f64) -> f64 {
        let Some(spot) = self.grid.locate(DVec2::new(x, z)) else { return f64::NAN };
        self.known_height(spot).unwrap_or_else(|| self.regenerate_height(x, z))
    }

    #[cold]
    #[inline(never)]
    fn regenerate_height(&self, x: f64, z: f64) -> f64 {
        self.touch(self.grid.nearest_cell(DVec2::new(x, z)) >> TILE_SHIFT);
        self.inner.height(x, z)
    }
}

/// Answers what is `known`, and passes the rest to `regenerate` in batches.
#[inline(always)]
fn known_first<Q: Copy + Default, A: Copy + Default>(
    queries: &[Q],
    out: &mut [A],
    mut known: impl FnMut(Q) -> Option<A>,
    regenerate: impl Fn(&[Q], &mut [A]),
) {
    let mut missing = [Q::default(); BATCH];
    let mut places = [0; BATCH];
    let mut count = 0;
    for (place, &query) in queries.iter().enumerate() {
        match known(query) {
            Some(answer) => out[place] = answer,
            None => (missing[count], places[count], count) = (query, place, count + 1),
        }
        if count == BATCH || (count > 0 && place + 1 == queries.len()) {
            let mut answers = [A::default(); BATCH];
            regenerate(&missing[..count], &mut answers[..count]);
            places[..count].iter().zip(answers).for_each(|(&place, answer)| out[place] = answer);
            count = 0;
        }
    }
}

impl Source for Cached {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn corners(&self, cell: I64Vec2, unused: Option<usize>) -> [f32; 4] {
        if self.tiles.is_none() {
            return self.inner.corners(cell, unused);
        }
        self.read(cell >> TILE_SHIFT, |tile| tile.corners(cell)).unwrap_or_else(|| {
            self.touch(cell >> TILE_SHIFT);
            self.inner.corners(cell, unused)
        })
    }

    fn vertices(&self, vertices: &[I64Vec2], out: &mut [f32]) {
        if self.tiles.is_none() {
            return self.inner.vertices(vertices, out);
        }
        let mut last_touched = None;
        let known = |vertex| {
            let tile = self.tile_of(vertex);
            let height = self.read(tile, |heights| heights.row_from(vertex - (tile << TILE_SHIFT)).next()).flatten();
            if height.is_none() && last_touched.replace(tile) != Some(tile) {
                self.touch(tile);
            }
            height
        };
        known_first(vertices, out, known, |vertices, out| self.inner.vertices(vertices, out));
    }

    fn fill(&self, grid: GridSlice<'_>) {
        if grid.step != 1 || self.tiles.is_none() {
            self.inner.fill(GridSlice { out: &mut *grid.out, ..grid });
            return self.learn_from(&grid);
        }
        let last = grid.vertex(grid.columns - 1, grid.rows() - 1);
        let mut whole = true;
        // Tiles overlap by a vertex, so the last column and row need none of their own.
        for tile in cells_between(self.tile_of(grid.first), self.tile_of((last - 1).max(grid.first))) {
            let corner = tile << TILE_SHIFT;
            let (from, to) = (grid.first.max(corner), last.min(corner + (1 << TILE_SHIFT)));
            let copied = self.read(tile, |heights| {
                for z in (from.y..=to.y).filter(|_| whole) {
                    let row = &mut grid.out[(z - grid.first.y) as usize * grid.stride..];
                    let out = &mut row[(from.x - grid.first.x) as usize..=(to.x - grid.first.x) as usize];
                    out.iter_mut()
                        .zip(heights.row_from(from.with_y(z) - corner))
                        .for_each(|(out, height)| *out = height);
                }
            });
            if copied.is_none() {
                whole = false;
                // A scan gains too little from a tile to be given one.
                let work = ((to - from + 1).element_product() as u32).min(FILL);
                self.visit(tile, work, work == FILL && self.has_room());
            }
        }
        if !whole {
            self.inner.fill(grid);
        }
    }

    fn height(&self, x: f64, z: f64) -> f64 {
        if self.tiles.is_some() { self.height_from_tiles(x, z) } else { self.inner.height(x, z) }
    }

    fn heights(&self, points: &[DVec2], out: &mut [f64]) {
        if self.tiles.is_none() {
            return self.inner.heights(points, out);
        }
        let known = |point| {
            let Some(spot) = self.grid.locate(point) else { return Some(f64::NAN) };
            self.known_height(spot).or_else(|| {
                self.touch(spot.id.cell >> TILE_SHIFT);
                None
            })
        };
        known_first(points, out, known, |points, out| self.inner.heights(points, out));
    }

    fn range(&self, cells: Cells) -> [f64; 2] {
        // Users see the range of all the ground, so it must not tighten as the slabs fill.
        let is_part = !cells.contains(self.grid.cells());
        is_part.then(|| self.slabs.slab_range(cells)).flatten().unwrap_or_else(|| self.inner.range(cells))
    }

    fn steepest_rise(&self) -> DVec2 {
        self.inner.steepest_rise()
    }

    fn cast(&self, track: &Track<'_>, span: Span, _: Observer<'_>) -> Option<Crossing> {
        rays::cast(self, track, span)
    }

    fn walk(&self, track: &Track<'_>, span: Span) -> Option<Crossing> {
        if self.tiles.is_some() { rays::walk(self, track, span) } else { self.inner.walk(track, span) }
    }

    fn may_have_holes(&self) -> bool {
        self.inner.may_have_holes()
    }

    fn height_near(&self, cell: I64Vec2) -> f32 {
        self.inner.height_near(cell)
    }

    fn max_query_cells(&self) -> u64 {
        self.inner.max_query_cells()
    }

    fn field(&self) -> Option<&HeightField> {
        self.inner.field()
    }

    fn drained(&self) -> Option<&Drained> {
        self.inner.drained()
    }

    fn revision(&self) -> u64 {
        self.inner.revision()
    }

    fn known_slab(&self, cell: I64Vec2) -> Option<Slab> {
        self.slabs.slab_of(0, cell >> TILE_SHIFT)
    }

    fn with_memory(self: Arc<Self>, budget: Budget) -> Arc<dyn Source> {
        self.inner.clone().with_memory(budget)
    }
}
