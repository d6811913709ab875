//! The fine tier away from rivers and roads: short noise, and on steep ground the ledges and cracks of crags.

use crate::source::Kernel;
use crate::source::kernel::dual::{Dual, smoothstep};
use crate::source::kernel::lanes::Real;

/// A control point keeps how craggy it is in these bits of its height, which are worth under a centimetre.
pub const CRAGGINESS: u32 = 31;
// Lengths are in metres.
/// From one ledge to the next.
const BED: f32 = 17.0;
/// The most that ledges and cracks move the ground.
const LEDGE: f32 = 0.2 * BED;
const CRACK: f32 = 1.3;
/// Crags multiply the noise by this much more.
const RUGGEDNESS: f32 = 4.0;

/// `cragginess` is from 0 to 1.
#[inline(always)]
pub fn with_cragginess(height: f32, cragginess: f32) -> f32 {
    f32::from_bits((height + 0.0).to_bits() & !CRAGGINESS | (cragginess * CRAGGINESS as f32 + 0.5) as u32)
}

pub struct Detail {
    pub noise: Kernel,
    /// The most that the noise adds or takes.
    amplitude: f32,
    /// Of crags, for each step of cragginess.
    strength: f32,
}

impl Detail {
    pub fn new(noise: Kernel, crags: f64) -> Self {
        Self { amplitude: noise.interval(0.0).max_abs() as f32, noise, strength: crags as f32 / CRAGGINESS as f32 }
    }

    /// The most that it moves ground with so many steps of cragginess.
    pub fn most_at(&self, cragginess: f32) -> f32 {
        self.amplitude + cragginess * self.strength * (RUGGEDNESS * self.amplitude + LEDGE + CRACK) + 0.01
    }

    pub fn most(&self) -> f32 {
        self.most_at(CRAGGINESS as f32)
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn added_to<V: Real>(&self, spline: V, cragginess: V, noise: V) -> V {
        // The noise bends the beds, and where it passes through 0 it splits them. Some are thick and stand out.
        let even = (spline + noise * 15.0) * (1.0 / BED);
        let thickness = Dual::level(even * 0.283).wave().value;
        let beds = even + thickness * 0.36;
        let part = beds - beds.floor();
        let ledge = (smoothstep((part - 0.5) * 1.8 + 0.5) - part) * (thickness * 0.35 + 0.65) * (LEDGE / 0.25);
        let crack = (noise.abs() * 11.0).rsub(1.0).at_least(0.0);
        spline + noise + (noise * RUGGEDNESS + ledge - crack * crack * CRACK) * (cragginess * self.strength) + 0.0
    }
}
