//! The cells, or larger squares, that a ray passes over.
//!
//! After Amanatides and Woo, "A Fast Voxel Traversal Algorithm for Ray Tracing" (1987).

use glam::{DVec2, I64Vec2};

use super::{Span, Track};
use crate::inner_loop::{lesser, rounded};

/// A ray's way over one square.
#[derive(Clone, Copy)]
pub(crate) struct Passage {
    pub square: I64Vec2,
    /// It has no length where the ray only touches a corner.
    pub span: Span,
    /// The square's two far sides, as mirrored grid lines from the track's base.
    pub(super) far_sides: DVec2,
}

impl Passage {
    #[inline(always)]
    pub fn has_length(&self) -> bool {
        self.span.from < self.span.to
    }
}

/// Passages in the ray's order. Each square shares a side with the last.
#[derive(Clone)]
pub(crate) struct Squares<'a> {
    track: &'a Track<'a>,
    /// In cells, and its reciprocal.
    side: f64,
    per_side: f64,
    /// What is left, and the next square's far sides.
    span: Span,
    far_sides: DVec2,
}

impl Track<'_> {
    /// The squares of 2^`shift` cells under a span, which has some length and is over the ground.
    ///
    /// They are exact: those under a larger square's passage all lie in that square.
    #[inline(always)]
    pub fn squares(&self, shift: u32, span: Span) -> Squares<'_> {
        let [side, per_side] = [1023 + u64::from(shift), 1023 - u64::from(shift)];
        let side = f64::from_bits(side << 52);
        let per_side = f64::from_bits(per_side << 52);
        let index = rounded((self.position * per_side - 0.5) + self.speed * per_side * span.from).0;
        let mut far_sides = index * side + (side - self.base);
        // Rounding can put the guess in a neighbour.
        loop {
            let early = self.reaches(far_sides).cmple(DVec2::splat(span.from));
            let late = self.reaches(far_sides - side).cmpgt(DVec2::splat(span.from));
            if !(early | late).any() {
                return Squares { track: self, side, per_side, span, far_sides };
            }
            std::hint::cold_path();
            far_sides += (DVec2::from(early) - DVec2::from(late)) * side;
        }
    }

    /// Cells from the centre of a passage's square, which is `side` cells wide, to the origin.
    #[inline(always)]
    pub fn origin_in(&self, passage: &Passage, side: f64) -> DVec2 {
        ((self.start + side / 2.0) - passage.far_sides) * self.signs
    }
}

impl Squares<'_> {
    /// In cells.
    #[inline(always)]
    pub fn side(&self) -> f64 {
        self.side
    }
}

impl Iterator for Squares<'_> {
    type Item = Passage;

    #[inline(always)]
    fn next(&mut self) -> Option<Passage> {
        let Self { track, side, per_side, span, far_sides } = *self;
        if span.from >= span.to {
            return None;
        }
        let exits = track.reaches(far_sides);
        let exit = lesser(exits.x, exits.y);
        // The axis is a coin toss. Without AVX-512 this becomes a branch if anything else reads the comparison.
        let step_z = if exits.y < exits.x { side } else { 0.0 };
        self.span.from = exit;
        self.far_sides += DVec2::new(side - step_z, step_z);
        Some(Passage {
            square: (rounded((far_sides + track.base) * per_side).1 - 1) ^ track.mirror,
            span: Span { to: lesser(exit, span.to), ..span },
            far_sides,
        })
    }
}
