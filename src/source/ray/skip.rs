//! Strides along a ray wherever it is proven to be clear of the ground, and walks the rest.

use super::walk::{FEW, RUN, Walker};
use super::{Crossing, MARGIN};
use crate::grid::Cells;
use crate::source::kernel::Side;
use crate::source::{ChordErrors, Layered, Source};

/// Chords in one probe. Their ends fill sixteen SIMD lanes.
const CHORDS: usize = 15;
/// The first probe has no gap to go by. This makes its chords 16 cells long.
const FIRST_STRIDE: usize = 12;
/// A ray that crosses this many grid lines on average fits in one of the walker's runs.
const RUN_CROSSINGS: f64 = (RUN - 2) as f64;
/// Ground that is fewer cells ahead than this is walked to.
const WORTH_PROBING: f64 = 2.0;
/// A stride may use this share of the room between ray and ground. The ray needs the rest to descend.
const BOLDNESS: f64 = 0.6;

/// For stored ground: halves the ray until each piece misses its cells' range of heights.
pub fn by_ranges(walker: &mut Walker, source: &dyn Source, from: f64, to: f64) -> Option<Crossing> {
    let (a, b) = (walker.position(from), walker.position(to));
    let cells = Cells { first: walker.cell_at(a.min(b) - 1e-6), last: walker.cell_at(a.max(b) + 1e-6) };
    let ([low, high], ends) = (source.range(cells), [walker.height(from), walker.height(to)]);
    if ends[0].min(ends[1]) > high + MARGIN || ends[0].max(ends[1]) < low - MARGIN {
        return None;
    }
    if (a - b).abs().element_sum() < RUN as f64 {
        return walker.walk(from, to);
    }
    let middle = (from + to) / 2.0;
    by_ranges(walker, source, from, middle).or_else(|| by_ranges(walker, source, middle, to))
}

/// For a recipe: samples the ground along the ray, and passes each chord between two samples that
/// the ray clears by more than the ground can stray from it. Strides are indices into [`ChordErrors`].
pub fn by_chords(walker: &mut Walker, layered: &Layered, mut from: f64, to: f64) -> Option<Crossing> {
    let metres_per_crossing = walker.cells_per_metre.abs().element_sum().recip();
    let metres_per_cell = walker.cells_per_metre.length_recip();
    let (mut stride, mut crossings) = (Some(FIRST_STRIDE), RUN_CROSSINGS);
    loop {
        // From above, the smooth ceiling is cheaper than the ground and strays less.
        let (surface, side) =
            if walker.gap < 0.0 { (layered.envelope(Side::Below), -1.0) } else { (layered.envelope(Side::Above), 1.0) };
        let mut probed = false;
        while let Some(index) = stride.filter(|_| to - from > 2.0 * RUN_CROSSINGS * metres_per_crossing) {
            let chord = ChordErrors::length(index) * metres_per_cell;
            let heights = surface.kernel.along_line(walker.base, walker.position(from), walker.cells_per_metre * chord);
            let (start, rise) = (walker.height(from), walker.direction.y * chord);
            let gaps = std::array::from_fn(|k| (start + rise * k as f64 - f64::from(heights[k])) * side);
            let chords;
            (chords, stride) = judge(&gaps, &surface.chord_errors, index);
            if chords > 0.0 {
                // Probes stop just short of the ground, so a few cells are likely to be enough.
                (from, crossings) = (from + chords * chord, (FEW - 1) as f64);
            }
            if from >= to {
                return None;
            }
            probed = true;
        }
        let end = (from + metres_per_crossing * crossings).min(to);
        let hit = walker.walk(from, end);
        if hit.is_some() || end >= to {
            return hit;
        }
        from = end;
        // The walk's gap is to the ground itself, so under a ceiling it is too hopeful. Probes that
        // find nothing to skip get rarer.
        stride = stride_for(&surface.chord_errors, walker.gap.abs());
        let growth = if stride.is_some() && probed { 2.0 } else { 1.0 };
        crossings = (crossings * growth).clamp(RUN_CROSSINGS, 16.0 * RUN_CROSSINGS);
    }
}

fn stride_for(strays: &ChordErrors, gap: f64) -> Option<usize> {
    let least = strays.get(0);
    strays.longest_within(least + BOLDNESS * (gap - least))
}

/// How many chords of a probe the ray clears, and the stride to go on with, if not to walk.
fn judge(gaps: &[f64; CHORDS + 1], strays: &ChordErrors, stride: usize) -> (f64, Option<usize>) {
    // Counted with bits, since a branch on each gap is hard to predict.
    let leading_over = |least: f64| {
        gaps.iter().rev().fold(0, |bits, &gap| bits << 1 | u32::from(gap > least)).trailing_ones() as usize
    };
    let needed = strays.get(stride) + MARGIN;
    match leading_over(needed) {
        clear if clear > CHORDS => (CHORDS as f64, stride_for(strays, gaps[CHORDS])),
        0 => (0.0, stride_for(strays, gaps[0]).min(stride.checked_sub(2))),
        clear => {
            // The bound holds along the whole chord, so the ray is clear until the blend of its gaps is too small.
            let until = |last: usize, gap: f64| last as f64 + (gaps[last] - gap) / (gaps[last] - gaps[last + 1]);
            let chords = until(clear - 1, needed);
            let next = match leading_over(0.0) {
                // The ray grazes the ground, so shorter chords may yet clear it.
                above if above > CHORDS => stride.checked_sub(4),
                // It meets the ground, so the next probe spans just the way there.
                above => {
                    let cells = (until(above - 1, 0.0) - chords) * ChordErrors::length(stride);
                    let covering = ChordErrors::shortest_over(cells * 1.1 / CHORDS as f64);
                    Some(covering).min(stride.checked_sub(3)).filter(|_| cells > WORTH_PROBING)
                }
            };
            (chords, next)
        }
    }
}
