//! The height of a valley's floor along its length.
//!
//! ```text
//!                     saddle
//!                    ╱‾‾‾‾╲   headwalls, which roads climb by hairpins
//!            ____──‾╯      ╲
//!   pad ───‾‾               ‾‾──___ pad     all is level round a node, so rivers and roads agree there
//! ```

use crate::source::kernel::dual::Dual;
use crate::source::kernel::lanes::Real;
use crate::source::kernel::scalar::Scalar;

// Lengths are in metres.
/// The floor is level this far from each end.
pub const PAD: f32 = 450.0;
/// The same at a lake.
const LAKE_PAD: f32 = 2200.0;
/// A change of slope is spread over this much to each side.
const ROUNDING: f32 = 120.0;
/// The steepest floor that a road goes straight up, that below a headwall, and that of the wall.
const STRAIGHT: f32 = 0.08;
const APPROACH: f32 = 0.055;
const HEADWALL: f32 = 0.245;
/// From the top of a headwall to the saddle.
const BROW: f32 = 450.0;
/// Hairpins fade in over this much.
const FADE: f32 = 260.0;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Profile {
    start: f32,
    /// They add up. The last two are the headwalls, and one that is not used has no slope.
    ramps: [Ramp; 4],
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Ramp {
    from: f32,
    to: f32,
    slope: f32,
}

impl Ramp {
    const NONE: Self = Self { from: 0.0, to: 0.0, slope: 0.0 };

    #[cfg_attr(optimised, inline(always))]
    fn rise<V: Real>(self, along: V) -> V {
        let along = along.at_most(self.to + ROUNDING);
        (rounded_past(along - self.from) - rounded_past(along - self.to)) * self.slope
    }
}

/// `max(0, metres)`, with its corner rounded.
#[cfg_attr(optimised, inline(always))]
fn rounded_past<V: Real>(metres: V) -> V {
    let within = (metres + ROUNDING).within(0.0, 2.0 * ROUNDING);
    within * within * (0.25 / ROUNDING) + (metres - ROUNDING).at_least(0.0)
}

/// The part of a valley that can slope.
#[cfg_attr(optimised, inline(always))]
fn sloping<V: Real>(length: V) -> V {
    length - 2.0 * (PAD + ROUNDING)
}

/// The most that a road can climb on one side of a pass.
#[cfg_attr(optimised, inline(always))]
fn capacity<V: Real>(run: V) -> V {
    let by_hairpins = run * APPROACH + (run * 0.4).min(run - 2.0 * BROW) * (HEADWALL - APPROACH);
    -(-by_hairpins).min(run * -STRAIGHT)
}

/// The most that the ends of a valley can differ in height, if it is to have a road.
#[cfg_attr(optimised, inline(always))]
pub fn most_beside_river<V: Real>(length: V) -> V {
    sloping(length) * STRAIGHT
}

/// The same for a valley that has no river.
#[cfg_attr(optimised, inline(always))]
pub fn most_across_divide<V: Real>(length: V) -> V {
    capacity(sloping(length) * 0.7)
}

impl Profile {
    pub fn level(start: f32) -> Self {
        Self { start, ramps: [Ramp::NONE; 4] }
    }

    pub fn of_river([start, end]: [f32; 2], length: f32, ends_in_lake: bool) -> Self {
        let (from, to) = (PAD + ROUNDING, length - ROUNDING - if ends_in_lake { LAKE_PAD } else { PAD });
        Self {
            start,
            ramps: [Ramp { from, to, slope: (end - start) / (to - from) }, Ramp::NONE, Ramp::NONE, Ramp::NONE],
        }
    }

    /// Its saddle is `climb` above the higher end, if a road can get there.
    pub fn of_pass([start, end]: [f32; 2], length: f32, climb: f32) -> Self {
        let wanted = start.max(end) + climb;
        let before = ((wanted - start) / (2.0 * wanted - start - end)).clamp(0.3, 0.7) * sloping(Scalar(length)).0;
        let after = sloping(Scalar(length)).0 - before;
        let top = wanted.min(start + capacity(Scalar(before)).0).min(end + capacity(Scalar(after)).0);
        let saddle = PAD + ROUNDING + before;
        // `way` is from the saddle to the side's foot.
        let side = |rise: f32, run: f32, way: f32| {
            let ramp = |[near, far]: [f32; 2], slope: f32| {
                let [near, far] = [saddle + way * near, saddle + way * far];
                Ramp { from: near.min(far), to: near.max(far), slope: -way * slope }
            };
            if rise <= 1.001 * STRAIGHT * run {
                return [ramp([0.0, run], rise / run), Ramp::NONE];
            }
            let wall = (rise - APPROACH * run) / (HEADWALL - APPROACH);
            [ramp([0.0, run], APPROACH), ramp([BROW, BROW + wall], HEADWALL - APPROACH)]
        };
        let ([up, first_wall], [down, second_wall]) = (side(top - start, before, -1.0), side(top - end, after, 1.0));
        Self { start, ramps: [up, down, first_wall, second_wall] }
    }

    pub fn has_headwall(&self) -> bool {
        self.ramps[2].slope != 0.0 || self.ramps[3].slope != 0.0
    }

    /// That of a river.
    pub fn fall(&self) -> f32 {
        self.ramps[0].slope.abs()
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn height<V: Real>(&self, along: V) -> V {
        let mut height = along.constant(self.start);
        for ramp in &self.ramps {
            if ramp.slope != 0.0 {
                height = height + ramp.rise(along);
            }
        }
        height
    }

    /// Heights that it is within between two places.
    pub fn range(&self, ends: [f32; 2]) -> [f32; 2] {
        self.ramps.iter().fold([self.start; 2], |[low, high], ramp| {
            let [first, last] = ends.map(|along| ramp.rise(Scalar(along)).0);
            [low + first.min(last), high + first.max(last)]
        })
    }

    /// 1 all over a headwall, and 0 away from both.
    #[cfg_attr(optimised, inline(always))]
    pub fn hairpins<V: Real>(&self, along: Dual<V>) -> Dual<V> {
        let mut share = along.scaled(0.0);
        for wall in &self.ramps[2..] {
            if wall.slope != 0.0 {
                let begun = along.raised(ROUNDING + FADE - wall.from).scaled(1.0 / FADE).smoothstep();
                let ended = along.raised(-ROUNDING - wall.to).scaled(1.0 / FADE).smoothstep();
                share = share.plus(begun).plus(ended.scaled(-1.0));
            }
        }
        share
    }
}
