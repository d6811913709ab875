//! The one type that users hold.

mod building;
mod cost;
mod editing;
mod forgetting;
mod surveys;

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::DVec2;
use noise::NoiseFn;

pub use self::cost::EditCost;
use crate::error::{Error, check_range};
use crate::field::{Georeference, HeightField, MAX_HEIGHT};
use crate::grid::Grid;
use crate::random::Random;
use crate::recipe::{CELL_SIZES, HeightMap, Recipe};
use crate::scenery::Scenery;
use crate::source::edited::Edited;
use crate::source::{Budget, Drained, Function, Layered, Network, Refined, Source, Stored, Tiered, Tiling};

/// Ground that answers queries by regenerating what lies under them.
///
/// It is immutable, `Send + Sync` and cheap to clone, and has a small [memory](Self::with_cache) that changes no answer.
/// Coordinates are metres, right-handed, with
/// +Y up; on maps +X is east and +Z is south. Endless ground reaches 2⁴⁰ cells from the origin.
#[derive(Clone)]
pub struct Terrain {
    /// The source's, kept at hand.
    pub(crate) grid: Grid,
    pub(crate) source: Arc<dyn Source>,
    budget: Budget,
    /// The source again, if it has edits.
    edited: Option<Arc<Edited>>,
    pub(crate) scenery: Arc<Scenery>,
    /// That of its recipe's last course.
    pub(crate) tiling: Option<Arc<Tiling>>,
    /// The recipe whose layers make its ground, whatever its scenery.
    pub(crate) layered_by: Option<Arc<Recipe>>,
    /// The lowest and highest that the ground can be.
    pub(crate) heights: [f64; 2],
    /// The recipe that gives it, less its edits.
    made_from: Option<Arc<Recipe>>,
}

impl Terrain {
    /// The default preset, the first of [`Recipe::PRESETS`].
    pub fn new(seed: u64) -> Terrain {
        Self::preset(Recipe::PRESETS[0], seed).expect("presets are valid")
    }

    /// One of [`Recipe::PRESETS`], such as `"mainland"`. To change it first, take [`Recipe::preset`].
    pub fn preset(name: &str, seed: u64) -> Result<Terrain, Error> {
        Self::from_recipe(&Recipe::preset(name, seed)?)
    }

    /// The world that a recipe describes. A setting outside its range is an error, and so is a stamp
    /// that [lacks its map](crate::Edit::missing_map), or a [height map](crate::HeightMap) that has not been read.
    pub fn from_recipe(recipe: &Recipe) -> Result<Terrain, Error> {
        if let Some(map) = &recipe.height_map {
            return Self::from_shared_field(map.samples()?.clone()).dressed_as(recipe)?.with_edits(&recipe.edits);
        }
        recipe.check()?;
        let (tiling, source): (_, Arc<dyn Source>) = match (&recipe.drainage, recipe.lattice) {
            (Some(drainage), _) => (None, Arc::new(Drained::new(recipe, drainage))),
            (None, Some(cells)) => {
                let source = Tiered::new(recipe, cells);
                (source.tiling().cloned().map(Arc::new), Arc::new(source))
            }
            (None, None) => {
                let source = Layered::new(recipe);
                (source.tiling().cloned().map(Arc::new), Arc::new(source))
            }
        };
        let made_from = Some(Arc::new(recipe.without_edits()));
        let terrain = Self { tiling, layered_by: made_from.clone(), made_from, ..Self::assemble(source, recipe) };
        let extreme = terrain.heights[0].abs().max(terrain.heights[1].abs());
        check_range("the greatest height or depth that the layers allow", extreme, 0.0..=MAX_HEIGHT.into())?;
        terrain.with_edits(&recipe.edits)
    }

    /// Finite ground from samples. It answers every query that endless ground does.
    pub fn from_field(field: HeightField) -> Terrain {
        Self::from_shared_field(Arc::new(field))
    }

    pub(crate) fn from_shared_field(field: Arc<HeightField>) -> Terrain {
        let map = HeightMap { samples: Some(field.clone()), ..HeightMap::new(Vec::new(), Default::default()) };
        let recipe = Recipe { height_map: Some(map), ..Recipe::default() };
        Self::assemble(Arc::new(Stored::new(field)), &recipe).made_from(Some(recipe))
    }

    /// A height map's ground, with the refinement and the scenery of the recipe that stands on it.
    pub(crate) fn dressed_as(&self, recipe: &Recipe) -> Result<Terrain, Error> {
        let ground = match &recipe.height_map {
            Some(HeightMap { refine: Some(cell_size), roughness, seed, .. }) => {
                self.refined(*cell_size, *roughness, seed.unwrap_or(recipe.seed))?
            }
            _ => self.clone(),
        };
        Ok(ground.with_scenery(recipe)?.made_from(Some(recipe.without_edits())))
    }

    fn made_from(self, recipe: Option<Recipe>) -> Self {
        Self { made_from: recipe.map(Arc::new), ..self }
    }

    /// The recipe that gives this very terrain, with its edits. That of a [field](Self::from_field) has a
    /// [height map](Recipe::height_map) with no file's name.
    ///
    /// No recipe gives a [graph's](Self::from_noise) ground, or one recipe's layers with [another's scenery](Self::with_scenery).
    pub fn recipe(&self) -> Option<Recipe> {
        Some(Recipe { edits: self.edits(), ..self.made_from.as_ref()?.without_edits() })
    }

    /// Any graph from the [`noise`] crate as endless ground.
    ///
    /// `source` takes x and z in metres and gives the height in metres, which is clamped to
    /// `heights`. NaN is a hole. It is asked only at vertices, `cell_size` metres apart (0.01 to
    /// 1,000). Nothing is known about its slopes, so rays walk every cell within `heights`: keep
    /// the range tight.
    pub fn from_noise(
        source: impl NoiseFn<f64, 2> + Send + Sync + 'static,
        cell_size: f64,
        heights: RangeInclusive<f32>,
    ) -> Result<Terrain, Error> {
        check_range("cell_size", cell_size, CELL_SIZES)?;
        check_range("the lowest height", *heights.start(), -MAX_HEIGHT..=MAX_HEIGHT)?;
        check_range("the highest height", *heights.end(), *heights.start()..=MAX_HEIGHT)?;
        let source = Function { graph: Box::new(source), grid: Grid::endless(cell_size), heights };
        Ok(Self::assemble(Arc::new(source), &Recipe::default()))
    }

    /// A [sampled field](Self::from_field) on a finer grid, regenerated on demand like endless ground.
    ///
    /// Each cell is split evenly into cells of about `cell_size` metres, up to 4,096 each way. Smooth
    /// splines run through the samples, and noise from `seed` is added: none at `roughness` 0, and at
    /// 1 bumps about a hundredth of a coarse cell high. A coarse cell that touches a hole is all hole.
    pub fn refined(&self, cell_size: f64, roughness: f64, seed: u64) -> Result<Terrain, Error> {
        let field = self.field().ok_or_else(|| {
            Error::out_of_range("the terrain to refine", self, "made from a field, and not yet edited")
        })?;
        let coarse = field.cell_size().max_element();
        check_range("the refined cell size", cell_size, coarse / 4096.0..=coarse)?;
        check_range("roughness", roughness, 0.0..=10.0)?;
        let factor = (field.cell_size() / cell_size).round().max(DVec2::ONE).as_i64vec2();
        let grid = Grid::finite(field.origin(), field.width(), self.grid.last_vertex * factor);
        let source = Refined::new(self.source.clone(), grid, factor, roughness, seed);
        let mut recipe = self.recipe();
        if let Some(map) = recipe.as_mut().and_then(|recipe| recipe.height_map.as_mut()) {
            map.refine = Some(cell_size);
            map.roughness = roughness;
            map.seed = Some(seed);
        }
        let scenery = Arc::new(self.scenery.on(&grid));
        Ok(Self { scenery, ..Self::assemble(Arc::new(source), &Recipe::default()) }
            .made_from(recipe)
            .with_budget(self.budget))
    }

    /// The same ground with a recipe's surfaces, sea, biomes, trees and rocks. Its layers, height map, rivers,
    /// roads and edits play no part, and this terrain keeps its own. Its biome regions, and its climates' `lapse`, `lee`
    /// and `uplift`, count only on ground that has [drainage](crate::Drainage).
    pub fn with_scenery(&self, recipe: &Recipe) -> Result<Terrain, Error> {
        recipe.check()?;
        let scenery = Arc::new(Scenery::new(recipe, &self.grid, self.scenery.network().cloned(), self.budget));
        let on_own_map = self.made_from.as_ref().and_then(|own| {
            let map = own.height_map.clone()?;
            let seed = map.refine.map(|_| map.seed.unwrap_or(own.seed));
            Some(Recipe { height_map: Some(HeightMap { seed, ..map }), ..recipe.without_edits() })
        });
        // Edits name props and materials, which the new rules have a say in.
        Self { scenery, ..self.unedited_ground() }.made_from(on_own_map).with_edits(&self.edits())
    }

    /// The same terrain with a new memory of up to `bytes`, in which it keeps heights too. With 0 it remembers
    /// nothing at all, and its heights, single rays and buggies never allocate. By a village, though, each query for solids or
    /// surfaces then lays that out afresh, which allocates and takes milliseconds.
    ///
    /// Without this call, a terrain remembers up to 16 MB of coarse facts, such as the planes that rays skip by. Either
    /// way every answer is the same, bit for bit. The memory fills as queries return to a place, and forgets what they have
    /// left. Clones, edited copies and threads share it, and no thread waits for another.
    ///
    /// On 1 m cells, a cache of 10 MB holds the heights of a square kilometre, and one of 32 MB four and a half. Memory is taken as it is needed, up to 4 GB at most.
    ///
    /// ```
    /// let plain = everground::Terrain::new(1);
    /// let cached = plain.with_cache(32 << 20);
    /// assert_eq!(cached.height(10.0, 20.0), plain.height(10.0, 20.0));
    /// ```
    #[must_use]
    pub fn with_cache(&self, bytes: usize) -> Terrain {
        self.with_budget(Budget::with_heights(bytes))
    }

    fn with_budget(&self, budget: Budget) -> Terrain {
        let scenery = |ground: &dyn Source| Arc::new(self.scenery.with_memory(ground, budget));
        let terrain = match &self.edited {
            Some(edited) => {
                let edited = edited.remembering(budget);
                let scenery = scenery(&edited);
                self.with_source(edited, scenery)
            }
            None => {
                let source = self.source.clone().with_memory(budget);
                Self { scenery: scenery(&*source), source, ..self.clone() }
            }
        };
        Self { budget, ..terrain }
    }

    /// [`Source::range`] as it is with nothing remembered, for work whose result may depend on it.
    #[cfg(feature = "rapier")]
    pub(crate) fn repeatable_range(&self, cells: crate::grid::Cells) -> [f64; 2] {
        match (self.source.drained(), &self.edited) {
            // Its own ranges are the same in any state of its memory, and costly without that.
            (Some(drained), None) => drained.range(cells),
            (Some(drained), Some(edited))
                if !edited.may_touch([cells.first, cells.last + 1].map(|at| self.grid.position(at))) =>
            {
                drained.range(cells)
            }
            _ => self.source.clone().with_memory(Budget::with_heights(0)).range(cells),
        }
    }

    fn heights_of(source: &dyn Source) -> [f64; 2] {
        Some(source.range(source.grid().cells())).filter(|[low, high]| low <= high).unwrap_or_default()
    }

    fn assemble(source: Arc<dyn Source>, look: &Recipe) -> Self {
        let grid = *source.grid();
        let heights = Self::heights_of(&*source);
        let source = source.with_memory(Budget::DEFAULT);
        Self {
            grid,
            budget: Budget::DEFAULT,
            edited: None,
            tiling: None,
            layered_by: None,
            scenery: Arc::new(Scenery::new(look, &grid, Network::of(&*source, look), Budget::DEFAULT)),
            source,
            heights,
            made_from: None,
        }
    }

    /// The distance between vertices along x and z, in metres.
    pub fn cell_size(&self) -> DVec2 {
        self.grid.cell_size
    }

    /// Whether the ground goes on for 2⁴⁰ cells each way, as all but a sampled field does.
    pub fn is_endless(&self) -> bool {
        self.grid.first_vertex.x < 0
    }

    /// The least and the greatest (x, z) of the ground, in metres.
    pub fn extent(&self) -> [DVec2; 2] {
        [self.grid.min, self.grid.max]
    }

    /// Heights that no ground is outside of. For a recipe they are bounds, and so wider than
    /// what you will meet.
    pub fn height_range(&self) -> RangeInclusive<f64> {
        self.heights[0]..=self.heights[1]
    }

    /// A slope (rise over run) that no triangle exceeds. It is a bound, and often far from tight.
    pub fn max_slope(&self) -> f64 {
        (self.source.steepest_rise() / self.cell_size()).length()
    }

    /// The samples of a terrain that was made [from a field](Self::from_field), unless it has edits.
    pub fn field(&self) -> Option<&HeightField> {
        self.source.field()
    }

    /// Where it lies on the map that it was read from, if that says. Edits, refinement and scenery keep it.
    pub fn georeference(&self) -> Option<&Georeference> {
        self.made_from.as_ref()?.height_map.as_ref()?.samples.as_ref()?.georeference()
    }

    /// A hash of the world's content: its ground, its surfaces, its props and its edits in order. Equal
    /// worlds have the same one on every machine, so peers can check that they agree.
    ///
    /// A [function](Self::from_noise) cannot be read, so its heights at 256 vertices stand for it.
    pub fn revision(&self) -> u64 {
        self.scenery.hash_into(Random::new(self.source.revision())).bits()
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Terrain");
        fields.field("cell_size", &self.cell_size()).field("height_range", &self.height_range()).finish_non_exhaustive()
    }
}
