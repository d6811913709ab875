//! Endless ground in two tiers: the wide layers on a coarse lattice, and the narrow ones on a spline through that.
//!
//! ```text
//!   ●───────●───────●───────●    control points, 4 to 32 cells apart: costly, and remembered
//!           ·.·˙·.·˙·            a vertex: the spline, and a few short octaves
//! ```

mod basis;
mod lattice;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4};
use glam::{DVec2, I64Vec2};

pub(super) use self::basis::{Basis, Rows, range as patch_range};
pub(super) use self::lattice::Patch;
use self::lattice::{BLOCK_SHIFT, Lattice, Memory, Window};
use super::cache::{Budget, cached};
use super::envelopes::Envelopes;
use super::interval::Side;
use super::kernel::{Base, Tiers};
use super::layered::revision_of;
use super::ray::{self, Crossing, Observer, Span, Track};
use super::slab::{Slab, union};
use super::{Drained, GridSlice, HeightField, MAX_QUERY_CELLS, Source, Tiling, points};
use crate::grid::lanes::PairedSpot;
use crate::grid::{CORNERS, Cells, Grid, cells_between};
use crate::inner_loop::each;
use crate::random::Random;
use crate::recipe::Recipe;

/// Vertices go to the fine tier this many at a time.
const BATCH: usize = 64;
/// Vertices that follow each other share a window of up to this many spans.
const SHARED_SPANS: f64 = 16.0;
/// A range of up to this many spans comes from their control points.
const FEW_SPANS: f64 = 16.0;

pub struct Tiered {
    grid: Grid,
    /// Control points are 2 to this power cells apart.
    shift: u32,
    level: Level,
    shape: Arc<Shape>,
    memory: Memory,
}

/// What copies with other memories share.
struct Shape {
    tiers: Tiers,
    basis: Basis,
    envelopes: Envelopes,
    /// See [`Tiers::added`].
    added: Option<[f64; 2]>,
    reads_slopes: bool,
    /// It has no edits.
    recipe: Recipe,
}

impl Tiered {
    /// `recipe` has been checked, and has this `lattice`. It remembers nothing yet.
    pub fn new(recipe: &Recipe, lattice: u32) -> Self {
        let spacing = f64::from(lattice) * recipe.cell_size;
        let tiers = Tiers::new(recipe, spacing);
        let whole = tiers.interval(0.0);
        let [ceiling, floor] = [Side::Above, Side::Below].map(|side| tiers.envelope(side));
        let shape = Shape {
            basis: Basis::new(lattice, spacing),
            envelopes: Envelopes::new(ceiling, Some(floor), [whole.low, whole.high], recipe.cell_size),
            added: tiers.added(),
            reads_slopes: tiers.fine.reads_slopes(),
            recipe: recipe.briefest_settings(),
            tiers,
        };
        let grid = Grid::endless(recipe.cell_size);
        Self { grid, shift: lattice.ilog2(), level: Level::new(), shape: Arc::new(shape), memory: Memory::new(0) }
    }

    /// That of its last course.
    pub fn tiling(&self) -> Option<&Tiling> {
        self.shape.tiers.fine.tiling()
    }

    #[inline(always)]
    fn lattice(&self) -> Lattice<'_> {
        Lattice { kernel: &self.shape.tiers.coarse, shift: self.shift, memory: &self.memory }
    }

    #[inline(always)]
    fn within(&self, vertex: I64Vec2) -> I64Vec2 {
        vertex & ((1 << self.shift) - 1)
    }

    #[cfg_attr(optimised, inline(always))]
    fn corners_in<S: Simd>(&self, simd: S, cell: I64Vec2, unused: Option<usize>) -> f32x4<S> {
        self.corners_on(simd, self.lattice().rows(simd, cell >> self.shift), cell, unused)
    }

    /// `rows` are those of the cell's span.
    #[cfg_attr(optimised, inline(always))]
    fn corners_on<S: Simd>(&self, simd: S, rows: Rows<S>, cell: I64Vec2, unused: Option<usize>) -> f32x4<S> {
        let Shape { basis, tiers, reads_slopes, .. } = &*self.shape;
        let within = self.within(cell);
        let heights = basis.corners(rows, within);
        if let Some(detail) = tiers.fine.plain_corners(simd, cell) {
            return f32x4::load_array(simd, heights) + detail;
        }
        let mut bases = each(heights, |height| Base { height, slopes: [0.0; 2] });
        for (base, corner) in bases.iter_mut().zip(CORNERS).filter(|_| *reads_slopes) {
            base.slopes = basis.slopes(rows, within + corner);
        }
        tiers.fine.corners_on(simd, &bases, cell, unused)
    }

    /// The spline at up to a batch of vertices.
    #[cfg_attr(optimised, inline(always))]
    fn spline_at<S: Simd>(&self, simd: S, vertices: &[I64Vec2], out: &mut [Base]) {
        let Shape { basis, reads_slopes, .. } = &*self.shape;
        let mut window = None;
        let mut loaded = (I64Vec2::MIN, Rows::new(simd, Default::default()));
        for (index, (&vertex, out)) in vertices.iter().zip(out).enumerate() {
            let span = vertex >> self.shift;
            if span != loaded.0 {
                let rows = match self.lattice().known_rows(simd, span) {
                    Some(rows) => rows,
                    None => Rows::new(simd, self.share(&vertices[index..], &mut window)),
                };
                loaded = (span, rows);
            }
            out.height = basis.height(loaded.1, self.within(vertex));
            if *reads_slopes {
                out.slopes = basis.slopes(loaded.1, self.within(vertex));
            }
        }
        if window.is_none() {
            self.lattice().note_hit();
        }
    }

    /// The first vertex's patch, from a window that is regenerated for the vertices that follow too.
    #[inline(never)]
    fn share(&self, vertices: &[I64Vec2], window: &mut Option<(Cells, Window)>) -> Patch {
        let first = Cells::one(vertices[0] >> self.shift);
        let (_, points) = match window {
            Some(known) if known.0.contains(first) => known,
            _ => {
                let block = first.first >> BLOCK_SHIFT;
                let near =
                    vertices.iter().map(|vertex| vertex >> self.shift).filter(|span| span >> BLOCK_SHIFT == block);
                let grown =
                    |spans: Cells, span| Some(spans.hull(Cells::one(span))).filter(|all| all.count() <= SHARED_SPANS);
                let spans = near.fold(first, |spans, span| grown(spans, span).unwrap_or(spans));
                let fresh = window.insert((spans, Window::BLANK));
                self.lattice().regenerate(spans, &mut fresh.1);
                fresh
            }
        };
        points.patch(first.first)
    }

    /// Adds the spline to a grid of neighbouring vertices.
    #[cfg_attr(optimised, inline(always))]
    fn add_spline<S: Simd>(&self, simd: S, grid: &mut GridSlice<'_>) {
        let basis = &self.shape.basis;
        let all = Cells { first: grid.first, last: grid.vertex(grid.columns - 1, grid.rows() - 1) };
        let mut window = Window::BLANK;
        for spans in all.coarsened(self.shift).parts(BLOCK_SHIFT) {
            self.lattice().load(spans, &mut window);
            for span in spans.iter() {
                let rows = Rows::new(simd, window.patch(span));
                let Cells { first, last } = all.part_in(span, self.shift);
                for z in first.y..=last.y {
                    let line = basis.line(rows, self.within(first.with_y(z)).y);
                    let start = (z - all.first.y) as usize * grid.stride + (first.x - all.first.x) as usize;
                    let (fours, rest) = grid.out[start..=start + (last.x - first.x) as usize].as_chunks_mut::<4>();
                    let mut column = self.within(first).x;
                    for out in fours {
                        let heights = basis.four(line, column);
                        *out = each([0, 1, 2, 3], |k| out[k] + heights[k]);
                        column += 4;
                    }
                    if !rest.is_empty() {
                        rest.iter_mut().zip(basis.four(line, column)).for_each(|(out, height)| *out += height);
                    }
                }
            }
        }
    }
}

impl Source for Tiered {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn corners(&self, cell: I64Vec2, unused: Option<usize>) -> [f32; 4] {
        dispatch!(self.level, simd => *self.corners_in(simd, cell, unused))
    }

    fn vertices(&self, vertices: &[I64Vec2], out: &mut [f32]) {
        let mut bases = [Base::default(); BATCH];
        for (vertices, out) in vertices.chunks(BATCH).zip(out.chunks_mut(BATCH)) {
            dispatch!(self.level, simd => self.spline_at(simd, vertices, &mut bases));
            self.shape.tiers.fine.vertices_on(&bases, vertices, out);
        }
    }

    fn fill(&self, mut grid: GridSlice<'_>) {
        let Tiers { coarse, fine, .. } = &self.shape.tiers;
        if grid.step == 1 && fine.is_plain() {
            fine.fill(GridSlice { out: &mut *grid.out, ..grid });
            dispatch!(self.level, simd => self.add_spline(simd, &mut grid));
        } else if self.within(grid.first | grid.step) == I64Vec2::ZERO && !self.shape.reads_slopes {
            // The spline runs through its control points, so a distant chunk needs one for each vertex.
            grid.fill_past([0, 0], &mut |vertices, out| {
                coarse.vertices(vertices, out);
                let bases: [_; BATCH] = std::array::from_fn(|k| Base { height: out[k % out.len()], slopes: [0.0; 2] });
                fine.vertices_on(&bases, vertices, out);
            });
        } else {
            grid.fill_in_squares(&mut |vertices, out| self.vertices(vertices, out));
        }
    }

    fn height(&self, x: f64, z: f64) -> f64 {
        dispatch!(self.level, simd => {
            let Some(spot) = PairedSpot::locate(simd, &self.grid, DVec2::new(x, z)) else { return f64::NAN };
            spot.interpolate(self.corners_in(simd, spot.cell, Some(spot.half.unused_corner())))
        })
    }

    fn heights(&self, points: &[DVec2], out: &mut [f64]) {
        points::in_batches_if_close(self, self.shift, points, out);
    }

    fn range(&self, cells: Cells) -> [f64; 2] {
        let spans = cells.coarsened(self.shift);
        let Some(added) = self.shape.added.filter(|_| spans.count() <= FEW_SPANS) else {
            return self.shape.envelopes.range(cells);
        };
        let mut window = Window::BLANK;
        let [low, high] = union(spans.parts(BLOCK_SHIFT).map(|spans| {
            self.lattice().load(spans, &mut window);
            union(cells_between(spans.first, spans.last).map(|span| patch_range(window.patch(span))))
        }));
        [low + added[0], high + added[1]]
    }

    fn steepest_rise(&self) -> DVec2 {
        DVec2::splat(self.shape.tiers.interval(self.grid.cell_size.x).change)
    }

    fn cast(&self, track: &Track<'_>, span: Span, observer: Observer<'_>) -> Option<Crossing> {
        ray::by_chords(track, self, &self.shape.envelopes, span, observer)
    }

    fn walk(&self, track: &Track<'_>, span: Span) -> Option<Crossing> {
        if !self.shape.tiers.fine.is_plain() {
            return ray::walk(track, self, span, &mut |_| ());
        }
        // A cell is so cheap that gathering a run of them costs more than it saves.
        dispatch!(self.level, simd => {
            let mut loaded = (I64Vec2::MIN, Rows::new(simd, Default::default()));
            ray::walk_stored(track, span, #[inline(always)] |cell| {
                if cell >> self.shift != loaded.0 {
                    loaded = (cell >> self.shift, self.lattice().rows(simd, cell >> self.shift));
                }
                *self.corners_on(simd, loaded.1, cell, None)
            })
        })
    }

    fn may_have_holes(&self) -> bool {
        false
    }

    fn height_near(&self, cell: I64Vec2) -> f32 {
        self.corners(cell, None)[0]
    }

    fn max_query_cells(&self) -> u64 {
        MAX_QUERY_CELLS
    }

    fn field(&self) -> Option<&HeightField> {
        None
    }

    fn drained(&self) -> Option<&Drained> {
        None
    }

    fn revision(&self) -> u64 {
        Random::new(revision_of(&self.shape.recipe)).branch_text("lattice").branch(self.shift.into()).bits()
    }

    fn known_slab(&self, _: I64Vec2) -> Option<Slab> {
        None
    }

    fn with_memory(self: Arc<Self>, budget: Budget) -> Arc<dyn Source> {
        let own = Self { shape: self.shape.clone(), memory: Memory::new(budget.controls), ..*self };
        cached(Arc::new(own), Budget { controls: 0, ..budget })
    }
}
