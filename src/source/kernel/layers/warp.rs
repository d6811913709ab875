//! Domain warping: it moves the place at which later layers are sampled.

use super::prelude::*;
use crate::recipe::WarpLayer;
use crate::source::kernel::octave::sum_interval;
use crate::source::kernel::state::capped;
use crate::source::kernel::trigonometry::hypotenuse;

#[derive(Clone)]
pub struct Warp {
    /// They alternate between the shift along x and the shift along z.
    octaves: Octaves,
}

impl Warp {
    /// The octaves of the shift along x, and those along z.
    pub fn shifts(&self) -> [Octaves; 2] {
        [0, 1].map(|axis| self.octaves.list[axis..].iter().step_by(2).copied().collect::<Vec<_>>().into())
    }
}

impl Operation for Warp {
    type Settings = WarpLayer;

    fn compile(layer: &WarpLayer, random: Random, cell_size: f64) -> Self {
        let spectrum = Spectrum::new(layer.amplitude, layer.wavelength, layer.octaves).falling(0.35, 2.0);
        let [x, z] = [0, 1].map(|axis| spectrum.octaves(random.branch(axis), cell_size));
        Self { octaves: x.into_iter().zip(z).flat_map(<[_; 2]>::from).collect::<Vec<_>>().into() }
    }

    #[cfg_attr(optimised, inline(always))]
    fn evaluate<L: Layout, const SLOPES: bool>(&self, layout: &L, state: &mut State<L::V>, _: &mut Each<Dual<L::V>>) {
        for k in layout.vectors() {
            state.shift[0][k].set::<SLOPES>(Dual::level(layout.constant(0.0)));
            state.shift[1][k].set::<SLOPES>(Dual::level(layout.constant(0.0)));
        }
        layout.add_octaves::<SLOPES>(&self.octaves, None, &mut state.shift);
        for k in layout.vectors() {
            let (x, z) = (capped(state.shift[0][k]), capped(state.shift[1][k]));
            state.shift[0][k].set::<SLOPES>(x);
            state.shift[1][k].set::<SLOPES>(z);
        }
        state.warped = self.octaves.list[0].amplitude != 0.0;
    }

    fn bounds(&self, so_far: &mut Intervals) -> Option<Interval> {
        let straight = so_far.straight;
        let [x, z] = [0, 1].map(|axis| sum_interval(self.octaves.list[axis..].iter().step_by(2), straight));
        let change = straight.change + hypotenuse(x.change, z.change);
        so_far.path = Interval { change, chord_error: hypotenuse(x.chord_error, z.chord_error), ..straight };
        None
    }

    fn order(&self) -> Order {
        Order::KEPT
    }
}
