//! Follows a ray from cell to cell.

use std::hint::select_unpredictable;
use std::ops::ControlFlow::{self, Break, Continue};

use glam::I64Vec2;

use super::{Crossing, MARGIN, Observer, Passage, Span, Track};
use crate::grid::CORNERS;
use crate::inner_loop::each;
use crate::source::Source;

/// Up to this many cells are cheaper one by one, since a hit may spare the rest.
pub(super) const FEW: usize = 3;
/// Runs whose corners fill 16 and 64 SIMD lanes: four for the first cell, and two for each of the rest.
pub(super) const SHORT_RUN: usize = 7;
pub(super) const LONG_RUN: usize = 31;

/// Where a walk has got to.
pub(super) struct Progress {
    /// Metres along the ray, and about how high it is above the ground there.
    pub reached: f64,
    pub gap: f64,
    /// Cells for the next run: enough to meet the ground, if the gap goes on closing as it did.
    pub next_run: usize,
}

impl Track<'_> {
    /// The first crossing in a span. No bound is worth reading for one that is over so few cells.
    #[inline(always)]
    pub fn first_crossing(&self, span: Span) -> Option<Crossing> {
        if is_over_few_cells(self, span) {
            return self.source.walk(self, span);
        }
        self.source.cast(self, span, &mut |_| ())
    }
}

#[inline(always)]
fn is_over_few_cells(track: &Track<'_>, span: Span) -> bool {
    track.lines_in(span) < (FEW - 1) as f64
}

/// For ground whose corners are at hand.
#[inline(always)]
pub fn walk_stored(track: &Track<'_>, span: Span, mut corners: impl FnMut(I64Vec2) -> [f32; 4]) -> Option<Crossing> {
    for passage in track.squares(0, span) {
        let corners = corners(passage.square);
        if !track.misses(passage.span, &corners)
            && let Some(crossing) = track.crossing(&passage, corners)
        {
            return Some(crossing);
        }
    }
    None
}

/// For ground of which nothing is known: regenerates every cell under a span.
#[inline]
pub fn walk(track: &Track<'_>, source: &dyn Source, mut span: Span, observer: Observer<'_>) -> Option<Crossing> {
    if is_over_few_cells(track, span) {
        return walk_stored(track, span, |cell| source.corners(cell, None));
    }
    let mut cells = SHORT_RUN;
    loop {
        match walk_run(track, source, span, cells, observer) {
            Break(crossing) => return crossing,
            Continue(progress) => (span.from, cells) = (progress.reached, progress.next_run),
        }
    }
}

/// For ground with tight ranges: halves the span until each piece misses its cells' range of heights.
pub fn by_ranges(track: &Track<'_>, source: &dyn Source, span: Span, observer: Observer<'_>) -> Option<Crossing> {
    let heights = source.range(track.cells_around(span));
    walk_or_halve(track, source, span, heights, observer, |half, observer| by_ranges(track, source, half, observer))
}

/// Keeps the part of a span between two heights. It walks a short part, and has `cast` try each half of a long one.
#[inline]
pub fn walk_or_halve(
    track: &Track<'_>,
    source: &dyn Source,
    span: Span,
    [low, high]: [f64; 2],
    observer: Observer<'_>,
    cast: impl Fn(Span, Observer<'_>) -> Option<Crossing>,
) -> Option<Crossing> {
    let span = span.where_between(track.origin_height, track.climb, [low - MARGIN, high + MARGIN])?;
    if track.lines_in(span) < LONG_RUN as f64 {
        return walk(track, source, span, observer);
    }
    let middle = span.from.midpoint(span.to);
    cast(Span { to: middle, ..span }, observer).or_else(|| cast(Span { from: middle, ..span }, observer))
}

/// Regenerates up to `most` cells from the start of a span. It breaks at a crossing, or at the span's end.
#[inline]
pub(super) fn walk_run(
    track: &Track<'_>,
    source: &dyn Source,
    span: Span,
    most: usize,
    observer: Observer<'_>,
) -> ControlFlow<Option<Crossing>, Progress> {
    let outcome = match most <= FEW || is_over_few_cells(track, span) {
        true => one_by_one(track, source, span),
        false => together(track, source, span, most),
    };
    let to = match &outcome {
        Break(crossing) => crossing.map_or(span.to, |crossing| crossing.distance.max(span.from).min(span.to)),
        Continue(progress) => progress.reached,
    };
    observer(Span { to, ..span });
    outcome
}

fn one_by_one(track: &Track<'_>, source: &dyn Source, span: Span) -> ControlFlow<Option<Crossing>, Progress> {
    for (count, passage) in (1..).zip(track.squares(0, span)) {
        let corners = source.corners(passage.square, None);
        if !track.misses(passage.span, &corners) {
            stop_at(track.crossing(&passage, corners))?;
        }
        if count == FEW && passage.span.to < span.to {
            let gap = track.gap_after(&passage, corners);
            return Continue(Progress { reached: passage.span.to, gap, next_run: SHORT_RUN });
        }
    }
    Break(None)
}

/// The corners of a run of cells: a pair for the side that the ray enters by, and then the pair that each cell adds.
type Pairs<T> = [[T; 2]; LONG_RUN + 1];

/// Regenerates the corners of up to `most` cells in one call, which fills the SIMD lanes, and then tests each cell.
///
/// A ray's next cell always shares a side with its last, so each cell brings only two new corners. To say which,
/// corners are named in the ray's own direction, as if it ran right and down:
///
/// ```text
///   near ───── past x ───── side        After a step along x, `past x` and `far` are the new cell's
///     │    ↘     │            │         `near` and `past z`. The new corners are `side` and `new far`.
///   past z ──── far ─────── new far     A step along z is the same, mirrored in the diagonal.
/// ```
///
/// Those four are corners 0 to 3 of [`CORNERS`] for a ray that runs towards +x and +z. For any other, `^ flip` mirrors the index.
fn together(
    track: &Track<'_>,
    source: &dyn Source,
    span: Span,
    most: usize,
) -> ControlFlow<Option<Crossing>, Progress> {
    // 1 or -1 on each axis.
    let step = track.mirror | 1;
    let flip = (track.mirror.x & 1 | track.mirror.y & 2) as usize;
    let passages = track.squares(0, span).take(most);
    let Some(first) = passages.clone().next() else { return Break(None) };

    // List the corners. The first cell is entered as if along x.
    let mut vertices: Pairs<_> = [[I64Vec2::ZERO; 2]; _];
    vertices[0] = [first.square + CORNERS[flip], first.square + CORNERS[2 ^ flip]];
    let mut count = 0;
    let mut last = Passage { square: first.square - step.with_y(0), ..first };
    for passage in passages.clone() {
        let far = passage.square + CORNERS[3 ^ flip];
        // From the near corner, along the axis of the step just taken.
        let side = far - step + (passage.square - last.square);
        count += 1;
        vertices[count] = [side, far];
        last = passage;
    }
    let mut heights: Pairs<_> = [[0.0; 2]; _];
    source.vertices(vertices[..=count].as_flattened(), heights[..=count].as_flattened_mut());

    // Test the cells in order, unless the ray is above or below all of the run.
    let reached = last.span.to;
    if !track.misses(Span { to: reached, ..span }, heights[..=count].as_flattened()) {
        let mut corners = [0.0, heights[0][0], 0.0, heights[0][1]];
        let mut row = first.square.y;
        for (passage, &[side, new_far]) in passages.zip(&heights[1..]) {
            let [_, past_x, past_z, far] = corners;
            let along_x = passage.square.y == row;
            corners = select_unpredictable(along_x, [past_x, side, far, new_far], [past_z, far, side, new_far]);
            row = passage.square.y;
            if !track.misses(passage.span, &corners) {
                stop_at(track.crossing(&passage, each([0, 1, 2, 3], |corner| corners[corner ^ flip])))?;
            }
        }
    }
    if reached >= span.to {
        return Break(None);
    }
    let gap_over = |distance, [side, far]: [f32; 2]| track.height(distance) - f64::from(side + far) / 2.0;
    let gap = gap_over(reached, heights[count]);
    Continue(Progress { reached, gap, next_run: next_run(count, gap_over(span.from, heights[0]), gap) })
}

/// The cells to regenerate next, after `count` in which the ray's height over the ground went from `first_gap` to `gap`.
#[inline(always)]
fn next_run(count: usize, first_gap: f64, gap: f64) -> usize {
    let cells_to_ground = count as f64 * gap / (first_gap - gap);
    // In whole vectors, with a fifth to spare. A ray that is not closing in gets the longest run.
    if cells_to_ground > 0.0 { ((cells_to_ground * 1.2 + 2.0) as usize | SHORT_RUN).min(LONG_RUN) } else { LONG_RUN }
}

#[inline]
fn stop_at(crossing: Option<Crossing>) -> ControlFlow<Option<Crossing>> {
    if crossing.is_some() { Break(crossing) } else { Continue(()) }
}
