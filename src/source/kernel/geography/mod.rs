//! What the layers stand on and are gated by: the network of rivers and roads, and the biomes.
//!
//! The network is drawn first, and the ground is shaped round it, after Génevaux et al., "Terrain
//! Generation Using Procedural Models Based on Hydrology" (2013). Released recipes keep their heights to
//! the bit, so the constants and the order of operations in these files are fixed.

mod biomes;
mod floor;
mod lattice;
mod nearest;
mod network;
mod pieces;
mod plan;
mod rivers;
mod roads;
mod survey;

use fearless_simd::Level;

use self::biomes::Biomes;
pub use self::floor::Finish;
use self::network::Land;
pub use self::network::Network;
pub use self::survey::Survey;
use super::dual::Dual;
use super::lanes::Real;
use super::layout::{Each, Layout};
use crate::grid::Grid;
use crate::random::Random;
use crate::recipe::{BiomeSet, MAX_BIOMES, Recipe};
use crate::source::Interval;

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
}

/// Bounds on a [`Place`], for one reach.
pub struct PlaceIntervals {
    pub valley: Interval,
    floor: Interval,
    swell: Interval,
    shares: Vec<Interval>,
}

impl Geography {
    /// `recipe` has been checked. `None` if it has neither rivers nor biomes.
    pub fn new(recipe: &Recipe) -> Option<Self> {
        Self::around(Network::new(recipe), recipe)
    }

    /// A recipe's biomes around any network.
    pub fn around(network: Option<Network>, recipe: &Recipe) -> Option<Self> {
        let cell_size = network.as_ref().map_or(recipe.cell_size, |network| network.cell_size);
        (network.is_some() || !recipe.biomes.is_empty()).then(|| Self {
            level: Level::new(),
            grid: Grid::endless(cell_size),
            biomes: Biomes::new(recipe, Random::new(recipe.seed).branch_text("climate"), cell_size),
            network,
        })
    }

    /// Only a survey wants the `flow` of water.
    #[inline(never)]
    pub(super) fn place<L: Layout>(&self, layout: &L, flow: bool, place: &mut Place<L::V>) {
        layout.vectorize(
            #[inline(always)]
            || {
                // The climates come first, since nothing else has to wait for them.
                let climates = self.biomes.climates(layout);
                if let Some(network) = &self.network {
                    network.survey(layout, flow, &mut place.land);
                }
                for k in layout.vectors() {
                    self.biomes.share_out(&climates, k, place.land[k].elevation, &mut place.shares[k]);
                }
            },
        );
    }

    pub(super) fn intervals(&self, straight: Interval) -> PlaceIntervals {
        let [valley, floor, swell, elevation] =
            self.network.as_ref().map_or([Interval::constant(0.0); 4], |network| network.intervals(straight));
        PlaceIntervals { valley, floor, swell, shares: self.biomes.intervals(straight, elevation) }
    }
}

impl<V: Real> Place<V> {
    #[cfg_attr(optimised, inline(always))]
    pub fn nowhere(layout: &impl Layout<V = V>) -> Self {
        let zero = layout.constant(0.0);
        Self { land: [Land::far_from_all(zero); _], shares: [[zero; _]; _] }
    }

    /// The share of vector `k` that some biomes have. Its slopes are too slight to steer anything.
    #[cfg_attr(optimised, inline(always))]
    pub fn share_of(&self, biomes: BiomeSet, k: usize) -> Dual<V> {
        let mut total = self.shares[k][0].constant(0.0);
        for index in biomes.indices() {
            total = total + self.shares[k][index % MAX_BIOMES];
        }
        Dual::level(total)
    }
}

impl PlaceIntervals {
    pub fn share_of(&self, biomes: BiomeSet) -> Interval {
        let total = biomes.indices().fold(Interval::constant(0.0), |total, index| total.plus(self.shares[index]));
        total.through([0.0, 1.0], 1.0, 0.0).rounded(1.0)
    }
}
