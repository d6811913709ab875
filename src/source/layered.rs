//! Endless ground from a recipe's layers.

use std::sync::Arc;

use glam::{DVec2, I64Vec2};

use super::cache::{Budget, cached};
use super::envelopes::Envelopes;
use super::interval::Side;
use super::ray::{self, Crossing, Observer, Span, Track};
use super::slab::Slab;
use super::{Drained, GridSlice, HeightField, Kernel, MAX_QUERY_CELLS, Source, Tiling, points};
use crate::grid::{Cells, Grid};
use crate::random::Random;
use crate::recipe::{Layer, Recipe};
use crate::settings::Settings;

pub struct Layered {
    grid: Grid,
    kernel: Kernel,
    pub(super) envelopes: Envelopes,
    /// It has no edits.
    recipe: Recipe,
}

impl Layered {
    /// `recipe` has been checked.
    pub fn new(recipe: &Recipe) -> Self {
        let kernel = Kernel::new(recipe);
        let whole = kernel.interval(0.0);
        let ceiling = kernel.envelope(Side::Above).unwrap_or_else(|| kernel.clone());
        Self {
            grid: Grid::endless(recipe.cell_size),
            envelopes: Envelopes::new(ceiling, kernel.envelope(Side::Below), [whole.low, whole.high], recipe.cell_size),
            kernel,
            recipe: recipe.briefest_settings(),
        }
    }

    /// That of its last course.
    pub fn tiling(&self) -> Option<&Tiling> {
        self.kernel.tiling()
    }
}

/// `recipe` has its briefest settings.
pub(super) fn revision_of(recipe: &Recipe) -> u64 {
    let start = Random::new(recipe.seed).branch_text("layers").branch(recipe.cell_size.to_bits());
    let add = |hash: Random, layer: &Layer| {
        let default = Layer::of_kind(layer.kind()).expect("it is of that kind");
        hash.branch_text(layer.kind()).branch_text(&layer.clone().changes_from(default))
    };
    let hash = recipe.layers.iter().fold(start, add).branch_tables("rivers", recipe.rivers.as_slice());
    let hash =
        recipe.rivers.as_ref().and(recipe.surface.sea_level).map_or(hash.clone(), |level| hash.branch(level.to_bits()));
    let hash = hash.branch_tables("roads", recipe.roads.as_slice()).branch_tables("climate", &recipe.climates);
    hash.branch_tables("biome", &recipe.biomes).bits()
}

impl Source for Layered {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn corners(&self, cell: I64Vec2, unused: Option<usize>) -> [f32; 4] {
        self.kernel.corners(cell, unused)
    }

    fn vertices(&self, vertices: &[I64Vec2], out: &mut [f32]) {
        self.kernel.vertices(vertices, out);
    }

    fn fill(&self, grid: GridSlice<'_>) {
        self.kernel.fill(grid);
    }

    fn height(&self, x: f64, z: f64) -> f64 {
        self.kernel.height(&self.grid, x, z)
    }

    fn heights(&self, points: &[DVec2], out: &mut [f64]) {
        if !self.kernel.try_heights(&self.grid, points, out) {
            points::in_batches(self, points, out);
        }
    }

    fn range(&self, cells: Cells) -> [f64; 2] {
        self.envelopes.range(cells)
    }

    fn steepest_rise(&self) -> DVec2 {
        DVec2::splat(self.kernel.interval(self.grid.cell_size.x).change)
    }

    fn cast(&self, track: &Track<'_>, span: Span, observer: Observer<'_>) -> Option<Crossing> {
        ray::by_chords(track, self, &self.envelopes, span, observer)
    }

    fn walk(&self, track: &Track<'_>, span: Span) -> Option<Crossing> {
        ray::walk(track, self, span, &mut |_| ())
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
        revision_of(&self.recipe)
    }

    fn known_slab(&self, _: I64Vec2) -> Option<Slab> {
        None
    }

    fn with_memory(self: Arc<Self>, budget: Budget) -> Arc<dyn Source> {
        cached(self, budget)
    }
}
