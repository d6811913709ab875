//! How long a buggy has stayed near one place.

use glam::DVec2;

use super::bytes::Codec;
use crate::error::Error;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Confinement {
    centre: DVec2,
    /// Those that it has spent near the centre.
    pub steps: u32,
}

impl Confinement {
    pub fn code(&mut self, codec: &mut Codec<'_>) -> Result<(), Error> {
        codec.any(&mut self.centre)?;
        codec.any(&mut self.steps)
    }

    /// Counts a step at `place`. From over `radius` metres out, it starts again there.
    pub fn note(&mut self, place: DVec2, radius: f64) {
        if self.steps == 0 || place.distance_squared(self.centre) > radius * radius {
            *self = Self { centre: place, steps: 0 };
        }
        self.steps = self.steps.saturating_add(1);
    }
}
