//! Rock that stands out of the ground where noise passes a threshold, which falls as the slope grows.
//!
//! It hides its slopes, which turn within a metre and would make spikes of whatever they steered.

use super::prelude::*;
use crate::recipe::OutcropLayer;
use crate::source::kernel::noise::Profile;

/// Noise past the threshold by this much is a block's full height.
const EDGE: f32 = 0.16;
/// How far the finer octaves move a block's outline and its top, in units of the noise and of its height.
const RAGGEDNESS: f32 = 0.3;

#[derive(Clone)]
pub struct Outcrops {
    octaves: Octaves,
    amplitude: f32,
    /// On level ground.
    threshold: f32,
    onset: f32,
}

impl Operation for Outcrops {
    type Settings = OutcropLayer;

    fn compile(layer: &OutcropLayer, random: Random, cell_size: f64) -> Self {
        let spectrum = Spectrum::new(1.0, layer.wavelength, layer.octaves).falling(RAGGEDNESS.into(), 2.6);
        // Roughly the noise's quantile.
        let threshold = 2.1 * (0.84 - layer.cover.sqrt().sqrt());
        Self {
            octaves: spectrum.octaves(random, cell_size).into(),
            amplitude: layer.amplitude as f32,
            threshold: threshold as f32,
            onset: layer.onset as f32,
        }
    }

    #[cfg_attr(optimised, inline(always))]
    fn evaluate<L: Layout, const SLOPES: bool>(
        &self,
        layout: &L,
        state: &mut State<L::V>,
        change: &mut Each<Dual<L::V>>,
    ) {
        let mut fine = layout.level(0.0);
        layout.noise::<false>(
            &self.octaves,
            state.warp(),
            Profile::Plain,
            #[inline(always)]
            |k, octave, noise| {
                change[k].add::<false>(noise);
                fine[k].add::<false>(noise.scaled(if octave.amplitude < 1.0 { 1.0 } else { 0.0 }));
            },
        );
        for k in layout.vectors() {
            let crowding = smoothstep(state.height[k].steepness() * (1.0 / self.onset));
            let past = Dual { value: change[k].value - crowding.rsub(1.0) * self.threshold, ..change[k] };
            let top = past.combined(fine[k], [0.5, 0.8]).raised(0.45).smoothstep().scaled(0.7).raised(0.3);
            change[k].set::<false>(past.scaled(1.0 / EDGE).smoothstep().times(top).scaled(self.amplitude));
        }
    }

    fn bounds(&self, _: &mut Intervals) -> Option<Interval> {
        Some(Interval::within(-0.001, 1.001).scaled(self.amplitude.into()))
    }

    /// Its sides are steep, however wide it is.
    fn tiers(self, _: f32) -> [Option<Self>; 2] {
        [None, Some(self)]
    }

    fn order(&self) -> Order {
        Order::Rough
    }

    fn reads_slopes(&self) -> bool {
        true
    }
}
