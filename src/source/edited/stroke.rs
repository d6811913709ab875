//! What the tree of edits holds.

use std::sync::atomic::AtomicU32;

use glam::DVec2;

use super::effect::Effect;
use super::zone::{Rectangle, Zone};

/// One edit's change to one kind of value.
pub(crate) trait Stroke: Clone {
    type Value: bytemuck::Pod + Default;
    /// A value's bits, for threads to share.
    type Shared: bytemuck::Zeroable + AsRef<[AtomicU32]>;

    fn zone(&self) -> &Zone;

    /// The new value of the vertex at `place`, which is within the zone's bounds.
    fn apply(&self, place: DVec2, before: Self::Value) -> Self::Value;

    /// Anywhere. These defaults are for a stroke that moves no ground, but counts as a change.
    fn effect(&self) -> Effect {
        Effect::adding([0.0; 2])
    }

    fn effect_over(&self, rectangle: Rectangle) -> Effect {
        self.zone().gaps(rectangle).map_or(Effect::NONE, |_| self.effect())
    }

    fn effect_of_baked(_: &[Self::Value]) -> Effect {
        Effect::adding([0.0; 2])
    }

    /// [`apply`](Self::apply) at any place.
    #[inline]
    fn at(&self, place: DVec2, before: Self::Value) -> Self::Value {
        if self.zone().may_meet([place; 2]) { self.apply(place, before) } else { before }
    }
}
