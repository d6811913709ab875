//! Climate masks, and the share of the ground that each biome takes by them.

use crate::random::Random;
use crate::recipe::{Biome, Climate, MAX_BIOMES, MAX_CLIMATES, Recipe, normalise};
use crate::source::Interval;
use crate::source::kernel::dual::Dual;
use crate::source::kernel::gate::Ramp;
use crate::source::kernel::lanes::Real;
use crate::source::kernel::layout::{Each, Layout};
use crate::source::kernel::octave::{Octaves, Spectrum, sum_interval};

pub struct Biomes {
    climates: Vec<Octaves>,
    /// For each biome: its ramps, each on a climate or else on the elevation.
    ramps: Vec<Vec<(Option<usize>, Ramp)>>,
}

impl Biomes {
    pub fn new(recipe: &Recipe, random: Random, cell_size: f64) -> Self {
        let octaves = |climate: &Climate| {
            let spectrum = Spectrum::new(1.0, climate.wavelength, climate.octaves).falling(climate.gain, 2.3);
            spectrum.octaves(random.branch_text(&normalise(&climate.name)), cell_size).into()
        };
        let ramps = |biome: &Biome| {
            let climates = biome.climate.iter().map(|(name, ends)| (recipe.climate_index(name), Ramp::new(*ends)));
            climates.chain(biome.elevation.map(|ends| (None, Ramp::new(ends)))).collect()
        };
        Self {
            climates: recipe.climates.iter().map(octaves).collect(),
            ramps: recipe.biomes.iter().map(ramps).collect(),
        }
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn climates<L: Layout>(&self, layout: &L) -> [Each<L::V>; MAX_CLIMATES] {
        let mut climates = [[layout.constant(0.0); _]; _];
        for (octaves, climate) in self.climates.iter().zip(&mut climates) {
            let mut total = layout.level(0.0);
            layout.add_octaves::<false>(octaves, None, std::slice::from_mut(&mut total));
            for k in layout.vectors() {
                climate[k] = total[k].value;
            }
        }
        climates
    }

    /// The last biome takes its share first, and leaves the rest to those before it.
    #[cfg_attr(optimised, inline(always))]
    pub fn share_out<V: Real>(
        &self,
        climates: &[Each<V>; MAX_CLIMATES],
        k: usize,
        elevation: V,
        shares: &mut [V; MAX_BIOMES],
    ) {
        let mut rest = elevation.constant(1.0);
        for (ramps, share) in self.ramps.iter().zip(shares).rev() {
            let mut taken = rest;
            for &(climate, ramp) in ramps {
                let field = match climate {
                    Some(index) => climates[index % MAX_CLIMATES][k],
                    None => elevation,
                };
                taken = taken * ramp.fade_in(Dual::level(field)).value;
            }
            (*share, rest) = (taken, rest - taken);
        }
    }

    pub fn intervals(&self, straight: Interval, elevation: Interval) -> Vec<Interval> {
        let climates: Vec<_> = self.climates.iter().map(|octaves| sum_interval(&octaves.list, straight)).collect();
        let mut rest = Interval::constant(1.0);
        let share = |ramps: &Vec<(Option<usize>, Ramp)>| {
            let factors = ramps.iter().map(|(climate, ramp)| ramp.interval(climate.map_or(elevation, |k| climates[k])));
            let weight = factors.fold(Interval::constant(1.0), Interval::times);
            let share = rest.times(weight);
            rest = rest.times(weight.scaled(-1.0).raised(1.0));
            share
        };
        let mut shares: Vec<_> = self.ramps.iter().rev().map(share).collect();
        shares.reverse();
        shares
    }
}
