//! Skips along a ray over a recipe's ground.
//!
//! A probe samples an envelope of the ground at sixteen points under the ray. The envelope strays
//! from the chord between two samples by no more than a known error, so the ray is clear wherever
//! it is further than that from the chord. A stride is an index into [`ChordErrors`].
//!
//! ```text
//!   ray  ●───────●───────●───────●──
//!        │gap    │       │     ..○..   ← the error reaches the ray: probe again, more finely
//!        ○───────○───────○─────
//! ```

use std::ops::ControlFlow::{Break, Continue};

use super::walk::{FEW, LONG_RUN, SHORT_RUN, walk_run};
use super::{Crossing, MARGIN, Observer, Span, Track};
use crate::source::envelopes::{Envelopes, Sampled};
use crate::source::interval::Side;
use crate::source::{ChordErrors, Source};

/// Chords in one probe. Their ends fill sixteen SIMD lanes.
const CHORDS: usize = 15;
/// The first probe has no gap to go by. This makes its chords 16 cells long.
const FIRST_STRIDE: usize = 12;
/// A span with fewer grid lines than this is walked.
const WORTH_PROBING: f64 = 10.0;
/// Ground that is fewer cells ahead than this is walked to.
const WORTH_CLOSING_IN: f64 = 2.0;
/// A stride may use this share of the room between ray and ground. The ray needs the rest to descend.
const BOLDNESS: f64 = 0.6;

pub fn by_chords(
    track: &Track<'_>,
    source: &dyn Source,
    envelopes: &Envelopes,
    mut span: Span,
    observer: Observer<'_>,
) -> Option<Crossing> {
    let mut side = Side::Above;
    let mut stride = Some(FIRST_STRIDE);
    let mut run = SHORT_RUN;
    // Up to here the ray is known to be inside the envelope, where probes find nothing.
    let mut inside_until = span.from;
    loop {
        while let Some(index) = stride.filter(|_| span.from >= inside_until && track.lines_in(span) > WORTH_PROBING) {
            let probe = Probe::new(track, envelopes.on(side), side, span.from, index);
            let clear = probe.clear_chords();
            if clear > 0.0 {
                // Probes stop just short of the envelope. If that is the ground, a few cells are enough.
                run = if envelopes.are_apart() { LONG_RUN } else { FEW };
            } else {
                inside_until = span.from + probe.chords_inside() * probe.chord;
            }
            span.from += clear * probe.chord;
            stride = probe.next_stride();
            if span.from >= span.to {
                return None;
            }
        }
        match walk_run(track, source, span, run, observer) {
            Break(crossing) => return crossing,
            Continue(progress) => {
                span.from = progress.reached;
                run = progress.next_run;
                side = if progress.gap < 0.0 { Side::Below } else { Side::Above };
                stride = stride_for(&envelopes.on(side).chord_errors, progress.gap.abs());
            }
        }
    }
}

/// The stride for a ray that is `gap` metres from the ground, unless even the shortest is too long.
fn stride_for(errors: &ChordErrors, gap: f64) -> Option<usize> {
    let least = errors.get(0);
    errors.longest_within(least + BOLDNESS * (gap - least))
}

struct Probe<'a> {
    /// Metres that the ray is outside the envelope at each sample.
    gaps: [f64; CHORDS + 1],
    errors: &'a ChordErrors,
    stride: usize,
    /// Metres along the ray between samples.
    chord: f64,
    /// The gap that proves the ray clear, and how many samples from the first have it.
    needed: f64,
    clear_samples: usize,
}

impl<'a> Probe<'a> {
    #[inline]
    fn new(track: &Track<'_>, envelope: &'a Sampled, side: Side, from: f64, stride: usize) -> Self {
        let (base, start) = track.place_at(from);
        let velocity = track.velocity();
        let errors = &envelope.chord_errors;
        let chord = ChordErrors::length(stride) * velocity.length_recip();
        let heights = envelope.kernel.along_line(base, start, velocity * chord);
        let start = track.height(from);
        let rise = track.climb * chord;
        let outwards = if side == Side::Above { 1.0 } else { -1.0 };
        let gaps = std::array::from_fn(|k| (start + rise * k as f64 - f64::from(heights[k])) * outwards);
        let needed = errors.get(stride) + MARGIN;
        Self { gaps, errors, stride, chord, needed, clear_samples: leading(&gaps, |gap| gap > needed) }
    }

    /// How many chords the ray is proven clear for.
    fn clear_chords(&self) -> f64 {
        match self.clear_samples {
            0 => 0.0,
            samples if samples > CHORDS => CHORDS as f64,
            // The bound holds along the whole chord, so part of one counts too.
            samples => self.falls_to(self.needed, samples - 1),
        }
    }

    /// For how many chords not even the shortest stride would prove anything.
    fn chords_inside(&self) -> f64 {
        leading(&self.gaps, |gap| gap < self.errors.get(0)).saturating_sub(1) as f64
    }

    /// The stride to go on with after the clear chords, or `None` to walk.
    fn next_stride(&self) -> Option<usize> {
        let shorter_by = |steps| self.stride.checked_sub(steps);
        if self.clear_samples > CHORDS {
            return stride_for(self.errors, self.gaps[CHORDS]);
        }
        if self.clear_samples == 0 {
            return stride_for(self.errors, self.gaps[0]).min(shorter_by(2));
        }
        let outside = leading(&self.gaps, |gap| gap > 0.0);
        if outside > CHORDS {
            // The ray grazes the envelope, so shorter chords may yet clear it.
            return shorter_by(4);
        }
        // It meets the envelope, so the next probe spans just the way there.
        let cells = (self.falls_to(0.0, outside - 1) - self.clear_chords()) * ChordErrors::length(self.stride);
        let covering = ChordErrors::shortest_over(cells * 1.1 / CHORDS as f64);
        Some(covering).min(shorter_by(3)).filter(|_| cells > WORTH_CLOSING_IN)
    }

    /// After how many chords the gap is down to `gap`, which happens along the given one.
    fn falls_to(&self, gap: f64, chord: usize) -> f64 {
        chord as f64 + (self.gaps[chord] - gap) / (self.gaps[chord] - self.gaps[chord + 1])
    }
}

/// How many gaps from the first pass a test. It counts with bits, since a branch on each is hard to predict.
#[inline]
fn leading(gaps: &[f64; CHORDS + 1], test: impl Fn(f64) -> bool) -> usize {
    gaps.iter().rev().fold(0, |bits, &gap| bits << 1 | u32::from(test(gap))).trailing_ones() as usize
}
