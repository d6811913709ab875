//! Another source, with edits on top. Away from them, every question goes straight to that source.

mod curve;
mod effect;
mod log;
mod look_up;
mod pile;
mod removal;
mod ribbon;
mod sculpt;
mod square;
mod stamp;
mod stroke;
mod tree;
mod zone;

use std::sync::Arc;

use glam::{DVec2, I64Vec2};

pub(crate) use self::log::{Change, Entry, Log, Role};
pub(crate) use self::pile::next_serial;
pub(crate) use self::removal::Removal;
pub(crate) use self::ribbon::all_pieces;
use self::sculpt::Sculpt;
use self::square::{Square, TILE_SIDE};
pub(crate) use self::stroke::Stroke;
pub(crate) use self::tree::Tree;
pub(crate) use self::zone::{Rectangle, Zone, rectangle_around};
use super::cache::Budget;
use super::ray::{self, Crossing, Observer, Span, Track};
use super::slab::Slab;
use super::{Drained, GridSlice, HeightField, Source, points};
use crate::error::Error;
use crate::grid::{CORNERS, Cells, Grid, Spot};
use crate::inner_loop::each;
use crate::random::Random;
use crate::recipe::Edit;
use crate::recipe::edit::Action;

#[derive(Clone)]
pub(crate) struct Edited {
    pub inner: Arc<dyn Source>,
    tree: Tree<Sculpt>,
    /// Around all that has changed, so that a height far from it costs four comparisons.
    bounds: Rectangle,
    inner_heights: [f64; 2],
    has_holes: bool,
    /// The inner source with the stamps alone, if there are any.
    pub stamped: Option<Arc<Edited>>,
    /// With the edits that move no ground.
    pub log: Log,
}

fn blank(inner: &dyn Source) -> impl Fn(I64Vec2, &mut [f32]) {
    |first, out| inner.fill_anywhere(GridSlice::new(first, 1, TILE_SIDE, out))
}

impl Edited {
    pub fn new(inner: Arc<dyn Source>, budget: Budget) -> Self {
        let grid = *inner.grid();
        let has_holes = inner.may_have_holes();
        let inner_heights = inner.range(grid.cells());
        let bounds = [DVec2::MAX, DVec2::MIN];
        let tree = Tree::new(grid).with_memory(budget.piled_heights);
        Self { inner, tree, bounds, inner_heights, has_holes, stamped: None, log: Log::default() }
    }

    /// Moves the ground for an edit with this area. Returns how many metres outside the area that reaches.
    pub fn sculpt(&mut self, edit: &Edit, area: &Zone) -> Result<f64, Error> {
        let Some(sculpt) = Sculpt::of(edit, area, &self.tree.grid)? else { return Ok(0.0) };
        if matches!(edit.action, Action::Stamp(_)) {
            let stamped = self.stamped.get_or_insert_with(|| {
                let mut stamped = Self::new(self.inner.clone(), Budget::with_heights(0));
                stamped.tree.memory = self.tree.memory.clone();
                Arc::new(stamped)
            });
            Arc::make_mut(stamped).insert(&sculpt);
        }
        self.insert(&sculpt);
        Ok(sculpt.zone().reach())
    }

    fn insert(&mut self, sculpt: &Sculpt) {
        self.tree.insert(sculpt.clone(), &blank(&*self.inner));
        self.bounds = tree::rectangle_of(&self.tree.grid, self.tree.cells);
        self.has_holes |= sculpt.makes_holes();
    }

    /// It has an empty log.
    pub fn without(&self, removal: &Removal, budget: Budget) -> Self {
        let mut tree = self.tree.with_memory(budget.piled_heights);
        tree.remove(removal, &blank(&*self.inner));
        Self { tree, log: Log::default(), ..self.clone() }
    }

    /// It is false only if no edit has moved the ground there.
    #[inline]
    pub fn may_touch(&self, rectangle: Rectangle) -> bool {
        (self.bounds[0].cmple(rectangle[1]) & self.bounds[1].cmpge(rectangle[0])).all()
            && self.tree.may_touch(rectangle)
    }

    /// How many metres the edits have lowered the ground at a point. It is negative where they have raised it, and NaN
    /// in a hole.
    #[inline]
    pub fn depth_dug(&self, point: DVec2) -> f64 {
        let edited = self.is_near_edits(point).then(|| self.edited_height(point)).flatten();
        edited.map_or(0.0, |height| self.inner.height(point.x, point.y) - height)
    }

    /// The same at some vertices.
    pub fn depths_dug(&self, vertices: &[I64Vec2]) -> Vec<f32> {
        let mut depths = vec![0.0; vertices.len()];
        self.inner.vertices(vertices, &mut depths);
        for (&vertex, depth) in vertices.iter().zip(&mut depths) {
            *depth -= self.edit_vertex(vertex, *depth);
        }
        depths
    }

    /// The height of a vertex, given that from `before` any edit.
    #[inline]
    pub fn edit_vertex(&self, vertex: I64Vec2, before: f32) -> f32 {
        self.tree.values(vertex, [vertex], || [before], &blank(&*self.inner)).map_or(before, |[height]| height)
    }

    /// The range of all of the ground.
    pub fn heights(&self) -> [f64; 2] {
        self.tree.effect().on(|| self.inner_heights)
    }

    pub fn remembering(&self, budget: Budget) -> Self {
        let inner = self.inner.clone().with_memory(budget);
        let tree = self.tree.with_memory(budget.piled_heights);
        let stamped = self.stamped.as_deref().map(|stamped| {
            let tree = Tree { memory: tree.memory.clone(), ..stamped.tree.clone() };
            Arc::new(Self { inner: inner.clone(), tree, ..stamped.clone() })
        });
        Self { inner, tree, stamped, ..self.clone() }
    }

    #[inline(always)]
    fn is_near_edits(&self, point: DVec2) -> bool {
        (point.cmpge(self.bounds[0]) & point.cmple(self.bounds[1])).all()
    }

    /// `None` where the height is the inner source's.
    #[inline(always)]
    fn edited_height(&self, point: DVec2) -> Option<f64> {
        let Spot { id, fraction } = self.tree.grid.locate(point)?;
        let before = || id.half.pick(&self.inner.corners(id.cell, Some(id.half.unused_corner())));
        Some(id.half.interpolate(self.tree.values(id.cell, id.vertices(), before, &blank(&*self.inner))?, fraction))
    }
}

impl Source for Edited {
    fn grid(&self) -> &Grid {
        &self.tree.grid
    }

    fn corners(&self, cell: I64Vec2, unused: Option<usize>) -> [f32; 4] {
        let Some(leaf) = self.tree.leaf(cell) else { return self.inner.corners(cell, unused) };
        let early = leaf.prefetch_list().then(|| self.inner.corners(cell, unused));
        let before = || early.unwrap_or_else(|| self.inner.corners(cell, unused));
        self.tree
            .values_in(leaf, cell, each(CORNERS, |corner| cell + corner), before, &blank(&*self.inner))
            .unwrap_or_else(before)
    }

    fn vertices(&self, vertices: &[I64Vec2], out: &mut [f32]) {
        self.inner.vertices(vertices, out);
        for (&vertex, out) in vertices.iter().zip(out) {
            *out = self.edit_vertex(vertex, *out);
        }
    }

    fn fill(&self, mut grid: GridSlice<'_>) {
        self.inner.fill(GridSlice { out: &mut *grid.out, ..grid });
        self.tree.fill(&mut grid, &blank(&*self.inner));
    }

    fn height(&self, x: f64, z: f64) -> f64 {
        if self.is_near_edits(DVec2::new(x, z)) { points::height(self, x, z) } else { self.inner.height(x, z) }
    }

    fn heights(&self, points: &[DVec2], out: &mut [f64]) {
        self.inner.heights(points, out);
        for (&point, out) in points.iter().zip(out).filter(|&(&point, _)| self.is_near_edits(point)) {
            *out = self.edited_height(point).unwrap_or(*out);
        }
    }

    fn range(&self, cells: Cells) -> [f64; 2] {
        self.tree.effect_over(cells).on(|| self.inner.range(cells))
    }

    fn steepest_rise(&self) -> DVec2 {
        if self.tree.is_empty() { self.inner.steepest_rise() } else { <dyn Source>::whole_rise(self) }
    }

    /// Halves the span until each piece is away from the edits, misses their range of heights, or is short.
    fn cast(&self, track: &Track<'_>, span: Span, observer: Observer<'_>) -> Option<Crossing> {
        let cells = track.cells_around(span);
        let effect = self.tree.effect_over(cells);
        if effect.is_none() {
            return self.inner.cast(track, span, observer);
        }
        let heights = effect.on(|| self.inner.range(cells));
        ray::walk_or_halve(track, self, span, heights, observer, |half, observer| self.cast(track, half, observer))
    }

    fn walk(&self, track: &Track<'_>, span: Span) -> Option<Crossing> {
        ray::walk(track, self, span, &mut |_| ())
    }

    fn may_have_holes(&self) -> bool {
        self.has_holes
    }

    /// The edits may have moved the ground round the hole, so it looks for some.
    fn height_near(&self, cell: I64Vec2) -> f32 {
        let ways = [I64Vec2::X, I64Vec2::Y, I64Vec2::NEG_X, I64Vec2::NEG_Y];
        let around = (0..8).flat_map(|power| ways.map(|way| cell + (way << power)));
        let mut heights = around.filter(|&cell| self.grid().has_cell(cell)).map(|cell| self.corners(cell, None)[0]);
        let is_edited = !self.tree.effect_over(Cells::one(cell)).is_none();
        let found = is_edited.then(|| heights.find(|height| !height.is_nan()));
        found.flatten().unwrap_or_else(|| self.inner.height_near(cell))
    }

    fn max_query_cells(&self) -> u64 {
        self.inner.max_query_cells()
    }

    fn field(&self) -> Option<&HeightField> {
        None
    }

    fn drained(&self) -> Option<&Drained> {
        self.inner.drained()
    }

    fn revision(&self) -> u64 {
        Random::new(self.inner.revision()).branch_text("edited").branch(self.log.hash()).bits()
    }

    fn known_slab(&self, cell: I64Vec2) -> Option<Slab> {
        self.inner.known_slab(cell).filter(|_| self.tree.effect_over(Square::around(cell, 0).cells()).is_none())
    }

    fn with_memory(self: Arc<Self>, budget: Budget) -> Arc<dyn Source> {
        Arc::new(self.remembering(budget))
    }
}
