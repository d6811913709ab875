//! The layer that is built from the `noise` crate's generators.

use glam::DVec2;
use noise::{BasicMulti, Billow, Fbm, HybridMulti, MultiFractal, NoiseFn, Perlin, RidgedMulti, Seedable};

use crate::random::Random;
use crate::recipe::{NoiseCrateLayer, NoiseGenerator};

/// The generator's output is clamped to ± this.
pub const MAX_OUTPUT: f64 = 2.0;
/// `Perlin` repeats after this many wavelengths.
const PERIOD: f64 = 256.0;

pub struct CrateNoise {
    pub layer: NoiseCrateLayer,
    generator: Box<dyn NoiseFn<f64, 2> + Send + Sync>,
    wavelengths_per_cell: f64,
    /// Moves the origin off the lattice, where every octave would be 0 for every seed.
    start: DVec2,
}

impl CrateNoise {
    pub fn new(layer: &NoiseCrateLayer, mut random: Random, cell_size: f64) -> Self {
        fn boxed<G>(generator: G, layer: &NoiseCrateLayer) -> Box<dyn NoiseFn<f64, 2> + Send + Sync>
        where
            G: MultiFractal + NoiseFn<f64, 2> + Send + Sync + 'static,
        {
            let generator = generator.set_octaves(layer.octaves as usize).set_frequency(1.0);
            Box::new(generator.set_persistence(layer.gain).set_lacunarity(layer.lacunarity))
        }
        // The generators add the octave's number to the seed, which must not overflow.
        let seed = (random.bits() >> 33) as u32;
        Self {
            generator: match layer.generator {
                NoiseGenerator::Fbm => boxed(Fbm::<Wrapped>::new(seed), layer),
                NoiseGenerator::Billow => boxed(Billow::<Wrapped>::new(seed), layer),
                NoiseGenerator::RidgedMulti => boxed(RidgedMulti::<Wrapped>::new(seed), layer),
                NoiseGenerator::HybridMulti => boxed(HybridMulti::<Wrapped>::new(seed), layer),
                NoiseGenerator::BasicMulti => boxed(BasicMulti::<Wrapped>::new(seed), layer),
            },
            layer: layer.clone(),
            wavelengths_per_cell: cell_size / layer.wavelength,
            start: DVec2::new(random.between(0.0, PERIOD), random.between(0.0, PERIOD)),
        }
    }

    /// `position` is in cells.
    pub fn height(&self, position: DVec2) -> f32 {
        let output = self.generator.get((position * self.wavelengths_per_cell + self.start).to_array());
        // `HybridMulti` can diverge, so NaN must be clamped too.
        let output = if output > -MAX_OUTPUT { output.min(MAX_OUTPUT) } else { -MAX_OUTPUT };
        (output * self.layer.amplitude) as f32
    }
}

/// `Perlin`, asked only within its first period: it panics past the range of `isize`.
#[derive(Clone, Copy, Default)]
struct Wrapped(Perlin);

impl NoiseFn<f64, 2> for Wrapped {
    fn get(&self, point: [f64; 2]) -> f64 {
        self.0.get(point.map(|position| position - libm::floor(position / PERIOD) * PERIOD))
    }
}

impl Seedable for Wrapped {
    fn set_seed(self, seed: u32) -> Self {
        Self(self.0.set_seed(seed))
    }

    fn seed(&self) -> u32 {
        self.0.seed()
    }
}
