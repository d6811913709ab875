//! Octaves of gradient noise.

use super::prelude::*;
use crate::recipe::NoiseLayer;
use crate::source::kernel::noise::{MAX_CURVATURE, MAX_SLOPE, Profile, noise_interval};
use crate::source::kernel::octave::sum_interval;

#[derive(Clone)]
pub struct Noise {
    octaves: Octaves,
    damping: f32,
}

impl Noise {
    /// Its octaves, if it is nothing but their sum.
    pub fn plain(&self) -> Option<&Octaves> {
        (self.damping == 0.0).then_some(&self.octaves)
    }
}

impl Operation for Noise {
    type Settings = NoiseLayer;

    fn compile(layer: &NoiseLayer, random: Random, cell_size: f64) -> Self {
        let spectrum = Spectrum::new(layer.amplitude, layer.wavelength, layer.octaves);
        let spectrum = Spectrum { rotate: layer.rotate, ..spectrum.falling(layer.gain, layer.lacunarity) };
        Self { octaves: spectrum.octaves(random, cell_size).into(), damping: layer.damping as f32 }
    }

    #[cfg_attr(optimised, inline(always))]
    fn evaluate<L: Layout, const SLOPES: bool>(
        &self,
        layout: &L,
        state: &mut State<L::V>,
        change: &mut Each<Dual<L::V>>,
    ) {
        if self.damping == 0.0 {
            layout.add_octaves::<SLOPES>(&self.octaves, state.warp(), std::slice::from_mut(change));
        } else {
            // After Quilez, "Value noise derivatives" (2008). The slopes leave out the weight's own.
            let mut undamped = layout.level(0.0);
            layout.noise::<true>(
                &self.octaves,
                state.warp(),
                Profile::Plain,
                #[inline(always)]
                |k, _, noise| {
                    let steepness = undamped[k].dx * undamped[k].dx + undamped[k].dz * undamped[k].dz;
                    let weight = layout.constant(1.0) / (steepness * self.damping + 1.0);
                    change[k].add::<SLOPES>(noise.through(noise.value * weight, weight));
                    undamped[k].add::<true>(noise);
                },
            );
        }
        state.unwarp::<SLOPES>(layout, change);
    }

    fn bounds(&self, &mut Intervals { path, .. }: &mut Intervals) -> Option<Interval> {
        if self.damping == 0.0 {
            return Some(sum_interval(&self.octaves.list, path));
        }
        let mut total = Interval::constant(0.0);
        let mut steepness = Interval::constant(0.0);
        for octave in &self.octaves.list {
            let [amplitude, frequency, damping] = [octave.amplitude, octave.frequency, self.damping].map(f64::from);
            // 1 / (1 + k s²) is steepest at s = 1 / √(3k).
            let lowest = 1.0 / (1.0 + damping * steepness.high * steepness.high);
            let weight = steepness.through([lowest, 1.0], 0.65 * damping.sqrt(), f64::INFINITY);
            total = total.plus(noise_interval(path, frequency).times(weight).scaled(amplitude));
            let slope = path.through([0.0, 2.0 * MAX_SLOPE], MAX_CURVATURE * frequency, f64::INFINITY);
            steepness = steepness.plus(slope.rounded(MAX_SLOPE).scaled(amplitude * frequency));
        }
        Some(total)
    }

    fn tiers(self, narrowest: f32) -> [Option<Self>; 2] {
        self.octaves.split_at(narrowest).map(|part| Some(Self { octaves: part?, ..self }))
    }

    fn order(&self) -> Order {
        Order::KEPT
    }
}
