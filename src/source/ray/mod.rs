//! How a ray finds its first triangle.
//!
//! 1. A [`Track`] restates the ray in cells, and clips it to the ground's extent.
//! 2. The source skips the parts that its bounds put clear of the ground: by chords through a recipe's ground
//!    (`probe`), by stored planes over a field or a cache, or by ranges of heights over edits. The rays of a `fan` skip
//!    by its own tiles, in packets.
//! 3. What is left is walked (`walk`): `squares` lists the cells under the ray in order, and their corners are regenerated.
//! 4. In each cell, `crossing` looks for a change of sign in the ray's height over the two triangles. The first is the hit.
//!
//! Step 4 reads only the ray, that cell and, at a hole's rim, its neighbours. So how much step 2 skips changes
//! the time, and no bit of the answer.

mod crossing;
mod fan;
mod packet;
mod probe;
mod squares;
mod track;
mod walk;

use glam::DVec3;

pub(crate) use self::fan::Fan;
pub(super) use self::probe::by_chords;
pub(super) use self::squares::Passage;
pub(crate) use self::track::Track;
pub(super) use self::walk::{by_ranges, walk, walk_or_halve, walk_stored};
use crate::grid::TriangleId;
use crate::inner_loop::{greater, lesser};

/// Metres of room around height bounds, so that rounding cannot put a crossing outside them.
pub(super) const MARGIN: f64 = 1e-3;

/// A part of a ray, in metres from its origin.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub from: f64,
    pub to: f64,
}

impl Span {
    /// The part in which `start + rate × distance` is between two values, if any is. If that part rounds
    /// to a point, the span stays whole, since a walk visits no cell of a span with no length.
    #[inline(always)]
    pub fn where_between(self, start: f64, rate: f64, [low, high]: [f64; 2]) -> Option<Span> {
        let (first, last) = (start + rate * self.from, start + rate * self.to);
        if (lesser(first, last) > high) | (greater(first, last) < low) {
            return None;
        }
        // With no rate they are infinite or NaN, and the span stays whole.
        let (at_low, at_high) = ((low - start) / rate, (high - start) / rate);
        let part =
            Span { from: greater(lesser(at_low, at_high), self.from), to: lesser(greater(at_low, at_high), self.to) };
        if part.from < part.to {
            return Some(part);
        }
        std::hint::cold_path();
        Some(self)
    }
}

/// Is told, in order, each span for which a cast has regenerated the ground.
pub(crate) type Observer<'a> = &'a mut dyn FnMut(Span);

/// Where a ray meets a triangle.
#[derive(Clone, Copy)]
pub(crate) struct Crossing {
    /// Metres along the ray.
    pub distance: f64,
    pub triangle: TriangleId,
    pub normal: DVec3,
}
