//! Climate masks, and the share of the ground that each biome takes by them.

use fearless_simd::Level;
use fearless_simd::prelude::*;
use glam::I64Vec2;

use super::Place;
use crate::random::Random;
use crate::recipe::{Biome, Climate, MAX_BIOMES, MAX_CLIMATES, Recipe, RegionKind, normalise};
use crate::source::Interval;
use crate::source::kernel::Exposure;
use crate::source::kernel::batch::Batch;
use crate::source::kernel::dual::Dual;
use crate::source::kernel::gate::Ramp;
use crate::source::kernel::lanes::Real;
use crate::source::kernel::layout::{Each, Layout};
use crate::source::kernel::noise::Profile;
use crate::source::kernel::octave::{Octaves, Spectrum, sum_interval};
use crate::source::regions::Spread;

#[derive(Clone)]
pub struct Biomes {
    pub(in crate::source::kernel) level: Level,
    cell_size: f64,
    /// What each climate gains for each unit of an [`Exposure`].
    responses: Vec<Exposure>,
    /// Each with the index of its biome.
    regions: Vec<(Spread, usize)>,
    /// Those of all the climates, so that they share vectors, and the climate that each belongs to.
    octaves: Octaves,
    owners: Vec<usize>,
    /// For each biome: its ramps, each on a climate or else on the elevation.
    ramps: Vec<Vec<(Option<usize>, Ramp)>>,
}

impl Biomes {
    pub fn new(recipe: &Recipe, cell_size: f64) -> Self {
        let random = Random::new(recipe.seed).branch_text("climate");
        let octaves = |climate: &Climate| {
            let spectrum =
                Spectrum::new(climate.amplitude, climate.wavelength, climate.octaves).falling(climate.gain, 2.7);
            spectrum.octaves(random.branch_text(&normalise(&climate.name)), cell_size)
        };
        let ramps = |biome: &Biome| {
            let climates = biome.climate.iter().map(|(name, ends)| (recipe.climate_index(name), Ramp::new(*ends)));
            climates.chain(biome.elevation.map(|ends| (None, Ramp::new(ends)))).collect()
        };
        let owned = |(index, climate)| octaves(climate).into_iter().map(move |octave| (index, octave));
        let (owners, octaves): (_, Vec<_>) = recipe.climates.iter().enumerate().flat_map(owned).unzip();
        let response = |climate: &Climate| Exposure {
            elevation: (-climate.lapse / 1000.0) as f32,
            uplift: climate.uplift as f32,
            lee: climate.lee as f32,
        };
        let regions = recipe.regions.iter().filter_map(|region| {
            let RegionKind::Biome(name) = &region.kind else { return None };
            Some((Spread::new(region), recipe.biome_set(std::slice::from_ref(name)).indices().next()?))
        });
        Self {
            level: Level::new(),
            cell_size,
            responses: recipe.climates.iter().map(response).collect(),
            regions: regions.collect(),
            octaves: octaves.into(),
            owners,
            ramps: recipe.biomes.iter().map(ramps).collect(),
        }
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn climates<L: Layout>(&self, layout: &L) -> [Each<L::V>; MAX_CLIMATES] {
        let (mut climates, mut counts): ([Each<_>; _], Each<_>) = ([[layout.constant(0.0); _]; _], [0; _]);
        layout.noise::<false>(
            &self.octaves,
            None,
            Profile::Plain,
            #[inline(always)]
            |k, _, noise| {
                let total = &mut climates[self.owners[counts[k]] % MAX_CLIMATES][k];
                *total = *total + noise.value;
                counts[k] += 1;
            },
        );
        climates
    }

    /// The last biome takes its share first, and leaves the rest to those before it. Returns a bit for each that has any.
    #[cfg_attr(optimised, inline(always))]
    pub fn share_out<V: Real>(
        &self,
        climates: &[Each<V>; MAX_CLIMATES],
        k: usize,
        elevation: V,
        shares: &mut [V; MAX_BIOMES],
    ) -> u8 {
        let mut rest = elevation.constant(1.0);
        let mut present = 0;
        for (ramps, share) in self.ramps.iter().zip(shares).rev() {
            let mut taken = rest;
            for &(climate, ramp) in ramps {
                let field = match climate {
                    Some(index) => climates[index % MAX_CLIMATES][k],
                    None => elevation,
                };
                taken = taken * ramp.fade_in(Dual::level(field)).value;
            }
            *share = taken;
            rest = rest - taken;
            present = present << 1 | u8::from(taken.is_anywhere_positive());
        }
        present
    }

    /// Writes the shares of a batch of `vertices` on drained land, given the exposure of each.
    #[inline(never)]
    pub(in crate::source::kernel) fn share_out_exposed<S: Simd>(
        &self,
        simd: S,
        batch: &Batch<S>,
        vertices: &[I64Vec2],
        exposure: &dyn Fn(usize) -> Exposure,
        place: &mut Place<S::f32s>,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let mut climates = self.climates(batch);
                place.present = 0;
                for (k, vertices) in vertices.chunks(S::f32s::LEN).enumerate() {
                    let [mut elevation, mut uplift, mut lee] = [batch.constant(0.0); 3];
                    for lane in 0..vertices.len() {
                        let own = exposure(k * S::f32s::LEN + lane);
                        (elevation[lane], uplift[lane], lee[lane]) = (own.elevation, own.uplift, own.lee);
                    }
                    for (climate, response) in climates.iter_mut().zip(&self.responses) {
                        climate[k] += elevation * response.elevation + uplift * response.uplift + lee * response.lee;
                    }
                    place.present |= self.share_out(&climates, k, elevation, &mut place.shares[k]);
                    for (spread, biome) in &self.regions {
                        let mut weight = batch.constant(0.0);
                        for (lane, vertex) in vertices.iter().enumerate() {
                            weight[lane] = spread.weight(vertex.as_dvec2() * self.cell_size);
                        }
                        // Its border follows the lie of the land.
                        let lie = Dual::level(elevation * (1.0 / 420.0) + uplift * 3.0).wave().value;
                        let weight = weight + weight * weight.rsub(1.0) * lie;
                        place.present |= u8::from(weight.is_anywhere_positive()) << biome;
                        for (index, share) in place.shares[k].iter_mut().enumerate() {
                            *share = *share * weight.rsub(1.0) + weight * f32::from(u8::from(index == *biome));
                        }
                    }
                }
            },
        );
    }

    /// Bounds on how much each biome takes of what is left to it.
    pub fn intervals(&self, straight: Interval, elevation: Interval) -> Vec<Interval> {
        let climate = |index: usize| {
            let own = self.octaves.list.iter().zip(&self.owners).filter(|(_, owner)| **owner == index);
            sum_interval(own.map(|(octave, _)| octave), straight)
        };
        let weight = |ramps: &Vec<(Option<usize>, Ramp)>| {
            let factors = ramps.iter().map(|(index, ramp)| ramp.interval(index.map_or(elevation, climate)));
            factors.fold(Interval::constant(1.0), Interval::times)
        };
        self.ramps.iter().map(weight).collect()
    }
}
