//! The noise that later layers' gates read.

use super::prelude::*;
use crate::recipe::MaskLayer;
use crate::source::kernel::octave::sum_interval;
use crate::source::kernel::state::capped;

#[derive(Clone)]
pub struct Mask {
    octaves: Octaves,
    lift: f32,
}

impl Mask {
    pub fn without_lift(&self) -> Self {
        Self { lift: 0.0, ..self.clone() }
    }
}

impl Operation for Mask {
    type Settings = MaskLayer;

    fn compile(layer: &MaskLayer, random: Random, cell_size: f64) -> Self {
        let spectrum = Spectrum::new(1.0, layer.wavelength, layer.octaves).falling(layer.gain, 2.0);
        Self { octaves: spectrum.octaves(random, cell_size).into(), lift: layer.lift as f32 }
    }

    #[cfg_attr(optimised, inline(always))]
    fn evaluate<L: Layout, const SLOPES: bool>(
        &self,
        layout: &L,
        state: &mut State<L::V>,
        change: &mut Each<Dual<L::V>>,
    ) {
        layout.add_octaves::<SLOPES>(&self.octaves, state.warp(), std::slice::from_mut(change));
        state.unwarp::<SLOPES>(layout, change);
        for k in layout.vectors() {
            let mask = change[k];
            state.mask[k].set::<SLOPES>(capped(mask));
            change[k].set::<SLOPES>(mask.scaled(self.lift));
        }
    }

    fn bounds(&self, so_far: &mut Intervals) -> Option<Interval> {
        so_far.mask = sum_interval(&self.octaves.list, so_far.path);
        Some(so_far.mask.scaled(self.lift.into()))
    }

    fn order(&self) -> Order {
        Order::KEPT
    }
}
