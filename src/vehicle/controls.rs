//! What a driver asks for.

/// A driver's input for one step. Values outside their range are clamped, and NaN counts as zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    /// From -1 to 1. Negative slows the buggy and then reverses it.
    pub throttle: f64,
    /// From -1 (left) to 1 (right). The wheels follow at a limited rate, so keys can set it directly.
    pub steer: f64,
    /// From 0 to 1, on all four wheels.
    pub brake: f64,
    /// From 0 to 1. It drags the rear wheels, which starts a slide.
    pub handbrake: f64,
}

impl Controls {
    pub(super) const PARKED: Self = Self { throttle: 0.0, steer: 0.0, brake: 1.0, handbrake: 0.0 };

    pub(crate) fn clamped(self) -> Self {
        let tame = |value: f64, least: f64| if value.is_nan() { 0.0 } else { value.clamp(least, 1.0) };
        Self {
            throttle: tame(self.throttle, -1.0),
            steer: tame(self.steer, -1.0),
            brake: tame(self.brake, 0.0),
            handbrake: tame(self.handbrake, 0.0),
        }
    }
}
