//! What the layers stand on and are gated by: the network of rivers and roads, and the biomes.
//!
//! The network is drawn first, and the ground is shaped round it, after Génevaux et al., "Terrain
//! Generation Using Procedural Models Based on Hydrology" (2013). Released recipes keep their heights to
//! the bit, so the constants and the order of operations in these files are fixed.

mod biomes;
mod floor;
mod honeycomb;
mod land;
mod lattice;
mod nearest;
mod pieces;
mod plan;
mod rivers;
mod roads;
mod survey;
#[cfg(test)]
mod tests;

use fearless_simd::Level;

pub use self::biomes::Biomes;
pub use self::floor::Finish;
pub use self::honeycomb::Honeycomb;
use self::land::Land;
pub use self::pieces::HoneycombRoad;
pub use self::survey::Survey;
use super::dual::Dual;
use super::lanes::Real;
use super::layout::{Each, Layout};
use crate::grid::Grid;
use crate::recipe::{BiomeSet, MAX_BIOMES, Recipe};
use crate::source::{Drained, Interval, Network};

pub struct Geography {
    pub(super) level: Level,
    /// The vertices that it is sampled at.
    pub grid: Grid,
    pub network: Option<Network>,
    biomes: Biomes,
}

/// The geography at some vertices.
pub struct Place<V> {
    pub land: Each<Land<V>>,
    /// How much of the ground is each biome's, from 0 to 1.
    shares: Each<[V; MAX_BIOMES]>,
    /// The biomes that have a share of any of them.
    present: u8,
}

/// Bounds on a [`Place`], for one reach.
pub struct PlaceIntervals {
    pub valley: Interval,
    floor: Interval,
    swell: Interval,
    elevation: Interval,
    weights: Vec<Interval>,
}

impl Geography {
    /// `recipe` has been checked. `None` if it has neither rivers nor biomes.
    pub fn new(recipe: &Recipe) -> Option<Self> {
        Self::around(Network::honeycomb(recipe), recipe)
    }

    /// A recipe's biomes around any network.
    pub fn around(network: Option<Network>, recipe: &Recipe) -> Option<Self> {
        let cell_size = network.as_ref().map_or(recipe.cell_size, Network::cell_size);
        (network.is_some() || !recipe.biomes.is_empty()).then(|| Self {
            level: Level::new(),
            grid: Grid::endless(cell_size),
            biomes: Biomes::new(recipe, cell_size),
            network,
        })
    }

    /// The same for a copy of its drained land that has another memory.
    pub fn on(&self, drained: &Drained) -> Self {
        Self { network: Some(Network::Drained(drained.clone())), biomes: self.biomes.clone(), ..*self }
    }

    /// The kernel surveys that kind of network itself.
    #[inline(always)]
    pub(super) fn honeycomb(&self) -> Option<&Honeycomb> {
        if let Some(Network::Honeycomb(honeycomb)) = &self.network { Some(honeycomb) } else { None }
    }

    /// Only a survey wants the `flow` of water. One cell's is inlined, which keeps it in registers.
    #[cfg_attr(optimised, inline(always))]
    pub(super) fn place<L: Layout>(&self, layout: &L, flow: bool, place: &mut Place<L::V>) {
        if L::IS_ONE_CELL { self.place_inline(layout, flow, place) } else { self.place_apart(layout, flow, place) }
    }

    #[inline(never)]
    fn place_apart<L: Layout>(&self, layout: &L, flow: bool, place: &mut Place<L::V>) {
        layout.vectorize(
            #[inline(always)]
            || self.place_inline(layout, flow, place),
        );
    }

    #[cfg_attr(optimised, inline(always))]
    fn place_inline<L: Layout>(&self, layout: &L, flow: bool, place: &mut Place<L::V>) {
        // The climates come first, since nothing else has to wait for them.
        let climates = self.biomes.climates(layout);
        if let Some(honeycomb) = self.honeycomb() {
            honeycomb.survey(layout, flow, &mut place.land);
        }
        place.present = 0;
        for k in layout.vectors() {
            place.present |= self.biomes.share_out(&climates, k, place.land[k].elevation, &mut place.shares[k]);
        }
    }

    pub(super) fn intervals(&self, straight: Interval) -> PlaceIntervals {
        let [valley, floor, swell, elevation] =
            self.honeycomb().map_or([Interval::constant(0.0); 4], |honeycomb| honeycomb.intervals(straight));
        PlaceIntervals { valley, floor, swell, elevation, weights: self.biomes.intervals(straight, elevation) }
    }
}

impl<V: Real> Place<V> {
    #[cfg_attr(optimised, inline(always))]
    pub fn nowhere(layout: &impl Layout<V = V>) -> Self {
        let zero = layout.constant(0.0);
        Self { land: [Land::far_from_all(zero); _], shares: [[zero; _]; _], present: 0 }
    }

    #[inline(always)]
    pub fn has_any_of(&self, biomes: BiomeSet) -> bool {
        biomes.is_everywhere() || biomes.0 & self.present != 0
    }

    /// The share of vector `k` that some biomes have. Its slopes are too slight to steer anything.
    #[cfg_attr(optimised, inline(always))]
    pub fn share_of(&self, biomes: BiomeSet, k: usize) -> Dual<V> {
        let mut total = self.shares[k][0].constant(0.0);
        for index in BiomeSet(biomes.0 & self.present).indices() {
            total = total + self.shares[k][index % MAX_BIOMES];
        }
        Dual::level(total)
    }
}

impl PlaceIntervals {
    pub fn share_of(&self, biomes: BiomeSet) -> Interval {
        // Each biome blends the share so far towards 1 or 0. A border within the set then counts for nothing.
        let rest = |share: Interval| share.scaled(-1.0).raised(1.0);
        let blend = |share: Interval, (index, &weight): (usize, &Interval)| match biomes.0 >> index & 1 {
            1 => rest(rest(share).times(rest(weight))),
            _ => share.times(rest(weight)),
        };
        self.weights.iter().enumerate().fold(Interval::constant(0.0), blend).rounded(1.0)
    }
}
