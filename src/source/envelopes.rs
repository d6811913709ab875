//! Smooth stand-ins for a recipe's ground, above it and below it, which a few samples bound.

use super::interval::Side;
use super::{ChordErrors, Kernel, range_of};
use crate::grid::{CORNERS, Cells};

pub struct Envelopes {
    /// Nowhere below the ground, and nowhere above it. Ground with no rough layer is its own ceiling, and has no floor.
    ceiling: Sampled,
    floor: Option<Sampled>,
    /// The range of all of the ground.
    heights: [f64; 2],
}

/// A function of position, and how far it can be from what a few samples suggest.
pub struct Sampled {
    pub kernel: Kernel,
    pub chord_errors: ChordErrors,
}

impl Sampled {
    fn range(&self, cells: Cells) -> [f64; 2] {
        // Every point of the rectangle is a blend of its corners.
        let corners = CORNERS.map(|corner| cells.first + corner * cells.size());
        let mut heights = [0.0; 4];
        let error = self.chord_errors.over(cells.size().as_dvec2().length());
        self.kernel.vertices(&corners, &mut heights);
        let [low, high] = range_of(heights);
        [low - error, high + error]
    }
}

impl Envelopes {
    pub fn new(ceiling: Kernel, floor: Option<Kernel>, heights: [f64; 2], cell_size: f64) -> Self {
        let sampled = |kernel: Kernel| Sampled {
            chord_errors: ChordErrors::new(cell_size, |reach| kernel.interval(reach)),
            kernel,
        };
        Self { ceiling: sampled(ceiling), floor: floor.map(sampled), heights }
    }

    /// Whether they are not the ground itself.
    pub fn are_apart(&self) -> bool {
        self.floor.is_some()
    }

    /// What stands in for the ground from one side: cheaper than it, and with smaller chord errors.
    pub fn on(&self, side: Side) -> &Sampled {
        self.floor.as_ref().filter(|_| side == Side::Below).unwrap_or(&self.ceiling)
    }

    /// [`Source::range`](super::Source::range).
    pub fn range(&self, cells: Cells) -> [f64; 2] {
        let [low, high] = self.ceiling.range(cells);
        let low = self.floor.as_ref().map_or(low, |floor| floor.range(cells)[0]);
        [low.max(self.heights[0]), high.min(self.heights[1])]
    }
}
