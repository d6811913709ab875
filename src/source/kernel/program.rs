//! A recipe's layers, compiled into steps that run in order.
//!
//! Ground starts flat at 0. Each step works out a change, its gate scales that by a weight from 0 to 1, and the result is
//! added to the height. With rivers, the geography is surveyed first, for the gates, and a finish stands the sum on the
//! valley's floor. The same steps are run in three ways:
//!
//! - [`Program::heights`] runs them on numbers, in the lanes of any layout.
//! - [`Program::interval`] runs them on intervals, which bounds the ground's range and its curvature.
//! - [`Program::envelope`] rewrites them into a smooth ceiling or floor. Gullies and the like bend too sharply for any
//!   useful bound on curvature, so rays skip by an envelope that has them filled in, or dug out.

use std::sync::Arc;

use super::dual::Dual;
use super::gate::Gate;
use super::geography::{Finish, Geography, Place};
use super::layers::{Compiled, Operation, Order};
use super::layout::{Each, Layout};
use super::state::{Intervals, State, capped};
use crate::random::Random;
use crate::recipe::{Layer, Recipe};
use crate::source::Interval;
use crate::source::interval::Side;

#[derive(Clone)]
pub struct Step {
    pub layer: Compiled,
    pub gate: Gate,
    /// Whether a later step reads this one's slopes.
    pub slopes: bool,
}

#[derive(Clone)]
pub struct Program {
    pub steps: Vec<Step>,
    /// If a gate or the finish reads it.
    pub geography: Option<Arc<Geography>>,
    pub finish: Option<Finish>,
}

impl Program {
    /// `recipe` has been checked.
    pub fn compile(recipe: &Recipe) -> Self {
        let steps = Self::steps_of(recipe);
        let is_read = recipe.rivers.is_some() || steps.iter().any(|step| step.gate.reads_geography());
        let geography = is_read.then(|| Geography::new(recipe)).flatten().map(Arc::new);
        let finish = geography.as_ref().and_then(|geography| geography.honeycomb()).map(Finish::new);
        Self::new(steps, geography, finish)
    }

    pub fn steps_of(recipe: &Recipe) -> Vec<Step> {
        let step = |(layer, random): (&Layer, Random)| {
            let gate = layer.gate().map(|gate| Gate::new(gate, recipe)).unwrap_or_default();
            Step { layer: Compiled::compile(layer, random, recipe.cell_size), gate, slopes: false }
        };
        recipe.layers.iter().zip(recipe.layer_streams()).map(step).collect()
    }

    pub fn new(mut steps: Vec<Step>, geography: Option<Arc<Geography>>, finish: Option<Finish>) -> Self {
        let last_reader = steps.iter().rposition(|step| step.layer.reads_slopes()).unwrap_or(0);
        steps.iter_mut().enumerate().for_each(|(index, step)| step.slopes = index < last_reader);
        let is_read = finish.is_some() || steps.iter().any(|step| step.gate.reads_geography());
        Self { steps, geography: geography.filter(|_| is_read), finish }
    }

    /// The height of each vertex of `layout`. The ground starts from `base`, and the gates read `place`, if those are given.
    #[cfg_attr(optimised, inline(always))]
    pub fn heights<L: Layout>(
        &self,
        layout: &L,
        base: Option<&Each<Dual<L::V>>>,
        place: Option<&Place<L::V>>,
    ) -> Each<L::V> {
        let mut state = State::flat(layout);
        if let Some(base) = base {
            for k in layout.vectors() {
                state.height[k] = capped(base[k]);
            }
        }
        let mut change = layout.level(0.0);
        let mut surveyed = None;
        let mut place = place;
        if let Some(geography) = &self.geography {
            let surveyed = surveyed.insert(Place::nowhere(layout));
            geography.place(layout, false, surveyed);
            place = Some(&*surveyed);
        }
        for step in &self.steps {
            if step.gate.is_shut(layout, &state, place) {
                continue;
            }
            if step.slopes {
                step.run::<L, true>(layout, &mut state, place, &mut change)
            } else {
                step.run::<L, false>(layout, &mut state, place, &mut change)
            }
        }
        let mut heights = [layout.constant(0.0); _];
        for k in layout.vectors() {
            if let (Some(finish), Some(place)) = (&self.finish, place) {
                state.height[k].value = finish.height(state.height[k].value, &place.land[k]);
            }
            // CPUs disagree on the sign of a zero that `min` or `max` returns. This makes it positive.
            heights[k] = state.height[k].value + 0.0;
        }
        heights
    }

    /// Bounds on the function that the steps sample, for one `reach` in metres.
    pub fn interval(&self, reach: f64) -> Interval {
        self.interval_on(Interval::constant(0.0), reach)
    }

    /// The same for ground that starts from `base`.
    pub fn interval_on(&self, base: Interval, reach: f64) -> Interval {
        let mut so_far = Intervals { height: base, ..Intervals::flat(reach, self.geography.as_deref()) };
        self.steps.iter().for_each(|step| _ = step.bound(&mut so_far));
        self.finish.zip(so_far.place).map_or(so_far.height, |(finish, place)| finish.interval(so_far.height, &place))
    }

    /// Steps whose ground is nowhere past this one's on one `side`, and has no rough layer. `None` if
    /// this one has none either.
    ///
    /// Rough layers become the most that they can add. From there on the height is only a bound, and
    /// stays one through each step that keeps the order of heights. Any other step is replaced too.
    pub fn envelope(&self, side: Side) -> Option<Self> {
        let finish = self.finish.map(|finish| finish.on_side(side));
        if finish.is_some() && side == Side::Below {
            // A road or a channel can cut through all of the relief.
            return Some(Self { steps: Vec::new(), geography: self.geography.clone(), finish });
        }
        let first_rough = self.steps.iter().position(|step| step.layer.order() == Order::Rough);
        let first_rough = first_rough.or(finish.map(|_| self.steps.len()))?;
        let extreme = |interval: Interval| if side == Side::Above { interval.high } else { interval.low };
        let mut so_far = Intervals::flat(0.0, self.geography.as_deref());
        let mut steps = self.steps.clone();
        for (index, step) in steps.iter_mut().enumerate() {
            step.slopes = false;
            let mut change = step.bound(&mut so_far);
            if let (Order::Rough, Some(rough)) = (step.layer.order(), change) {
                step.layer = Compiled::lift(extreme(rough));
                change = Some(Interval::constant(extreme(rough)));
            }
            // `h + gate(h) × change(h)` must not fall as `h` rises, or a bound on `h` would not bound the result.
            let fall = change.map_or(0.0, |change| step.gate.steepest_fall(change));
            if index > first_rough && !matches!(step.layer.order(), Order::Rises(rate) if rate.min(1.0) >= fall) {
                step.gate.heights = None;
                step.layer = match change {
                    // The gate could have been shut.
                    Some(change) => {
                        Compiled::lift(extreme(Interval::within(change.low.min(0.0), change.high.max(0.0))))
                    }
                    None => Compiled::level(extreme(so_far.height)),
                };
            }
        }
        Some(Self { steps, geography: self.geography.clone(), finish })
    }
}

impl Step {
    #[cfg_attr(optimised, inline(always))]
    fn run<L: Layout, const SLOPES: bool>(
        &self,
        layout: &L,
        state: &mut State<L::V>,
        place: Option<&Place<L::V>>,
        change: &mut Each<Dual<L::V>>,
    ) {
        for k in layout.vectors() {
            change[k].set::<SLOPES>(Dual::level(layout.constant(0.0)));
        }
        self.layer.evaluate::<L, SLOPES>(layout, state, change);
        for k in layout.vectors() {
            let height = state.height[k].plus(self.gate.apply(change[k], state, place, k));
            state.height[k].set::<SLOPES>(capped(height));
        }
    }

    /// Takes `so_far` past this step, and returns its change before the gate.
    fn bound(&self, so_far: &mut Intervals) -> Option<Interval> {
        let change = self.layer.bounds(so_far)?;
        let height = so_far.height;
        let gated = self.gate.interval(change, so_far);
        so_far.height = height.plus(gated).rounded(height.max_abs() + gated.max_abs());
        Some(change)
    }
}
