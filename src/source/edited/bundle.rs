//! Many strokes as one, so that the squares under them can share a single list.

use std::sync::Arc;

use glam::DVec2;

use super::effect::Effect;
use super::tree::Stroke;
use super::zone::{Rectangle, Zone};

#[derive(Clone)]
pub(crate) enum Bundled<S> {
    One(S),
    Many(Arc<Bundle<S>>),
}

pub(crate) struct Bundle<S> {
    strokes: Vec<Bundled<S>>,
    zone: Zone,
    effect: Effect,
}

impl<S: Stroke> Bundled<S> {
    /// The oldest comes first.
    pub fn many(strokes: Vec<Self>) -> Self {
        let hull =
            |[min, max]: Rectangle, stroke: &Self| [min.min(stroke.zone().bounds[0]), max.max(stroke.zone().bounds[1])];
        let zone = Zone::rectangle(strokes.iter().fold([DVec2::MAX, DVec2::MIN], hull));
        let effect = strokes.iter().map(Self::effect).fold(Effect::NONE, Effect::then);
        Self::Many(Arc::new(Bundle { strokes, zone, effect }))
    }
}

impl<S: Stroke> Bundle<S> {
    #[inline(never)]
    fn apply(&self, place: DVec2, before: S::Value) -> S::Value {
        self.strokes.iter().fold(before, |value, stroke| stroke.at(place, value))
    }
}

impl<S: Stroke> Stroke for Bundled<S> {
    type Value = S::Value;

    #[inline]
    fn zone(&self) -> &Zone {
        match self {
            Self::One(stroke) => stroke.zone(),
            Self::Many(bundle) => &bundle.zone,
        }
    }

    #[inline]
    fn apply(&self, place: DVec2, before: S::Value) -> S::Value {
        match self {
            Self::One(stroke) => stroke.apply(place, before),
            Self::Many(bundle) => bundle.apply(place, before),
        }
    }

    fn effect(&self) -> Effect {
        match self {
            Self::One(stroke) => stroke.effect(),
            Self::Many(bundle) => bundle.effect,
        }
    }

    fn effect_over(&self, rectangle: Rectangle) -> Effect {
        match self {
            Self::One(stroke) => stroke.effect_over(rectangle),
            Self::Many(bundle) => {
                bundle.strokes.iter().map(|stroke| stroke.effect_over(rectangle)).fold(Effect::NONE, Effect::then)
            }
        }
    }

    fn effect_of_baked(values: &[S::Value]) -> Effect {
        S::effect_of_baked(values)
    }
}
