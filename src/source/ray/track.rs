//! A ray in the grid's terms.
//!
//! Axes along which the ray runs backwards are mirrored, so that it only meets ever higher grid lines.
//! Mirrored, cell `i` is cell `!i`. Each line is met at a distance that depends on its index alone.

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};

use super::{MARGIN, Span};
use crate::grid::{Cells, Grid};
use crate::inner_loop::{greater, lesser, rounded};
use crate::source::Source;

/// 2⁻⁶⁰⁰ cells to a metre stand for none, which keeps infinity and NaN out of the distances.
const STILL: f64 = f64::from_bits((1023 - 600) << 52);
/// No ray reaches the ground from more cells away than this.
const OUT_OF_REACH: f64 = (1_u64 << 50) as f64;

#[repr(C, align(16))]
pub(crate) struct Track<'a> {
    /// The origin in mirrored cells: its nearest vertex, and the exact way from there.
    pub(super) base: DVec2,
    pub(super) start: DVec2,
    /// Their sum, nudged forwards by more than its rounding.
    pub(super) position: DVec2,
    /// Cells to a metre along the ray, and metres to a cell.
    pub(super) speed: DVec2,
    pub(super) pace: DVec2,
    /// On a mirrored axis both are -1. On another they are 1 and 0.
    pub(super) signs: DVec2,
    pub(super) mirror: I64Vec2,
    /// The part that is over or under the ground's cells.
    pub(super) over_ground: Span,
    pub origin_height: f64,
    /// Metres up for a metre along.
    pub climb: f64,
    pub(super) source: &'a dyn Source,
    pub(super) grid: &'a Grid,
}

impl<'a> Track<'a> {
    /// `grid` is the source's, and `direction` has unit length. `None` if the ray is over none of its cells.
    #[inline(always)]
    pub fn new(source: &'a dyn Source, grid: &'a Grid, origin: DVec3, direction: DVec3, length: f64) -> Option<Self> {
        let mut position = grid.in_cells(origin.xz());
        let along = direction.xz();
        let (first, last) = (grid.first_vertex.as_dvec2(), grid.last_vertex.as_dvec2());
        let mut signs = DVec2::ONE.copysign(along);
        if !(position.cmpge(first) & position.cmplt(last)).all() {
            std::hint::cold_path();
            // Division may round a start on the far border past it. A ray along that border is in the last cells.
            position = DVec2::select(origin.xz().cmple(grid.max), position.min(last), position);
            signs = DVec2::select(along.cmpeq(DVec2::ZERO) & position.cmpeq(last), DVec2::NEG_ONE, signs);
            if position.abs().max_element() > OUT_OF_REACH {
                return None;
            }
        }
        let position = position * signs;
        let first = first * signs;
        let last = last * signs;
        let base = rounded(position).0;
        let mut track = Self {
            base,
            start: position - base,
            position: position + (position.abs() * 1e-15 + 1e-9),
            speed: (along.abs() / grid.cell_size).max(DVec2::splat(STILL)),
            pace: (grid.cell_size / along.abs()).min(DVec2::splat(1.0 / STILL)),
            signs,
            mirror: I64Vec2::new(signs.x.to_bits() as i64, signs.y.to_bits() as i64) >> 63,
            over_ground: Span { from: 0.0, to: length },
            origin_height: origin.y,
            climb: direction.y,
            source,
            grid,
        };
        let (entries, exits) = (track.reaches(first.min(last) - base), track.reaches(first.max(last) - base));
        // Only a branch, since nearly every ray is over the ground from end to end.
        if (entries.cmpgt(DVec2::ZERO) | exits.cmplt(DVec2::splat(length))).any() {
            std::hint::cold_path();
            track.over_ground = track.between(entries, exits);
        }
        (track.over_ground.from <= track.over_ground.to).then_some(track)
    }

    /// The part that is over the ground's cells and between two heights, if any is.
    #[inline(always)]
    pub fn clipped_to(&self, [low, high]: [f64; 2]) -> Option<Span> {
        self.over_ground.where_between(self.origin_height, self.climb, [low - MARGIN, high + MARGIN])
    }

    /// A span that holds [that part](Self::clipped_to). A short ray that starts in it is left whole, to save the divisions.
    #[inline(always)]
    pub fn within(&self, [low, high]: [f64; 2]) -> Option<Span> {
        let span = self.over_ground;
        if (low - MARGIN..=high + MARGIN).contains(&self.height(span.from)) && self.lines_in(span) < 1024.0 {
            return Some(span);
        }
        self.clipped_to([low, high])
    }

    /// The distances at which it meets two mirrored grid lines, which count from the base.
    #[inline(always)]
    pub(super) fn reaches(&self, lines: DVec2) -> DVec2 {
        (lines - self.start) * self.pace
    }

    /// The part that is past both `entries` and before both `exits`. It may run backwards.
    #[inline(always)]
    pub(super) fn between(&self, entries: DVec2, exits: DVec2) -> Span {
        let Span { from, to } = self.over_ground;
        Span { from: greater(greater(entries.x, entries.y), from), to: lesser(lesser(exits.x, exits.y), to) }
    }

    #[inline(always)]
    pub fn height(&self, distance: f64) -> f64 {
        self.origin_height + self.climb * distance
    }

    /// Cells along x and z for a metre along the ray.
    #[inline(always)]
    pub fn velocity(&self) -> DVec2 {
        self.speed * self.signs
    }

    /// A vertex beside the origin, and the cells from there to the ray at a distance.
    #[inline(always)]
    pub(super) fn place_at(&self, distance: f64) -> (I64Vec2, DVec2) {
        (rounded(self.base * self.signs).1, (self.start + self.speed * distance) * self.signs)
    }

    /// The cell under the ray at a distance, or one beside it.
    #[inline(always)]
    pub fn cell_near(&self, distance: f64) -> I64Vec2 {
        rounded((self.position + self.speed * distance) * self.signs - 0.5).1
    }

    /// The grid lines in a span, give or take two.
    #[inline(always)]
    pub fn lines_in(&self, span: Span) -> f64 {
        (span.to - span.from) * self.speed.element_sum()
    }

    /// The metres in which it meets so many grid lines.
    pub fn metres_for(&self, lines: f64) -> f64 {
        lines / self.speed.element_sum()
    }

    /// Cells that hold all of a span.
    pub fn cells_around(&self, span: Span) -> Cells {
        let (base, from) = self.place_at(span.from);
        let (_, to) = self.place_at(span.to);
        let ground = self.grid.cells();
        let cell = |place: DVec2| (base + rounded(place - 0.5).1).clamp(ground.first, ground.last);
        Cells { first: cell(from.min(to) - 0.01), last: cell(from.max(to) + 0.01) }
    }
}
