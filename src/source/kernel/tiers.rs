//! A recipe's steps, shared out between a coarse tier and a fine one.
//!
//! The fine tier gets what the lattice is too wide for: short octaves of noise, small craters, outcrops, courses,
//! and the finish with its channels and roads. It runs after all of the coarse tier, on the spline through that.

use super::Kernel;
use super::layers::{Compiled, Operation};
use super::program::{Program, Step};
use crate::recipe::Recipe;
use crate::source::Interval;
use crate::source::interval::Side;
use crate::source::spline::OVERSHOOT;

/// What is narrower than this many spacings of the lattice is fine.
pub const NARROWEST: f64 = 4.0;
/// Relative to the heights: the error of one step's `f32` arithmetic, with room to spare.
const ROUNDING: f64 = 1e-5;

pub struct Tiers {
    pub coarse: Kernel,
    pub fine: Kernel,
    /// Metres between control points.
    spacing: f64,
}

impl Tiers {
    /// `recipe` has been checked.
    pub fn new(recipe: &Recipe, spacing: f64) -> Self {
        let Program { steps, geography, finish } = Program::compile(recipe);
        let (mut coarse, mut fine) = (Vec::new(), Vec::new());
        // Backwards, so that the fine tier repeats only the masks and warps that it reads.
        let (mut reads_mask, mut reads_warp) = (false, false);
        for step in steps.into_iter().rev() {
            let [wide, narrow] = step.layer.clone().tiers((NARROWEST * spacing) as f32);
            let narrow = match &step.layer {
                Compiled::Mask(mask) => std::mem::take(&mut reads_mask).then(|| Compiled::Mask(mask.without_lift())),
                Compiled::Warp(_) => std::mem::take(&mut reads_warp).then(|| step.layer.clone()),
                _ => narrow,
            };
            if let Some(layer) = &narrow {
                reads_mask |= step.gate.mask.is_some();
                // Bent or not, short noise looks the same.
                reads_warp |= matches!(layer, Compiled::Mask(_) | Compiled::Craters(_) | Compiled::Outcrops(_));
            }
            coarse.splice(..0, wide.map(|layer| Step { layer, ..step }));
            fine.splice(..0, narrow.map(|layer| Step { layer, ..step }));
        }
        Self {
            coarse: Kernel::running(Program::new(coarse, geography.clone(), None)),
            fine: Kernel::running(Program::new(fine, geography, finish)),
            spacing,
        }
    }

    /// Bounds on the ground, for a `reach` of up to the lattice's spacing. They have none on its chords.
    pub fn interval(&self, reach: f64) -> Interval {
        let Interval { low, high, change, .. } = self.coarse.interval(self.spacing);
        let past = OVERSHOOT * (high - low);
        // Along an axis the spline is up to twice as steep as its points, and the other axis adds a quarter.
        let change = 2.5 * change * reach / self.spacing;
        let spline = Interval { change, ..Interval::within(low - past, high + past) };
        self.fine.program.interval_on(spline.rounded(spline.max_abs()), reach)
    }

    /// The least and the most that the fine tier adds to the spline, before any finish.
    fn detail(&self) -> [f64; 2] {
        let Program { steps, geography, .. } = &self.fine.program;
        let Interval { low, high, .. } = Program::new(steps.clone(), geography.clone(), None).interval(0.0);
        let magnitude = 2.0 * self.coarse.interval(0.0).max_abs() + low.abs().max(high.abs());
        let rounding = ROUNDING * magnitude * (steps.len() + 1) as f64;
        [low - rounding, high + rounding]
    }

    /// The same, if that is all that it does.
    pub fn added(&self) -> Option<[f64; 2]> {
        self.fine.program.finish.is_none().then(|| self.detail())
    }

    /// As [`Program::envelope`]: that of the coarse tier, moved out by all that the spline and the detail can add.
    pub fn envelope(&self, side: Side) -> Kernel {
        let smooth = self.coarse.envelope(side).unwrap_or_else(|| self.coarse.clone());
        // The spline is the bilinear blend of four points, plus up to `OVERSHOOT` of the difference between
        // two means of all sixteen, which have the same centre.
        let radius = self.spacing * std::f64::consts::FRAC_1_SQRT_2;
        let stray = smooth.interval(radius).chord_error + OVERSHOOT * self.coarse.interval(6.0 * radius).chord_error;
        let [low, high] = self.detail();
        let lift = Compiled::lift(if side == Side::Above { high + stray } else { low - stray });
        let mut steps = smooth.program.steps;
        steps.push(Step { layer: lift, gate: Default::default(), slopes: false });
        let geography = smooth.program.geography.or(self.fine.program.geography.clone());
        let program = Program::new(steps, geography, self.fine.program.finish);
        Kernel::running(program.envelope(side).unwrap_or(program))
    }
}
