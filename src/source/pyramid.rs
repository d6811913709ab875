//! The lowest and highest sample in ever larger squares of a field, for skipping empty space.

use glam::I64Vec2;

use super::HeightField;
use crate::grid::{Cells, cells_between};

/// The finest squares are 2 to this power cells wide, so the pyramid adds a sixth to the samples.
const FIRST_SHIFT: u32 = 2;
/// The range of a square that is all hole.
const EMPTY: [f32; 2] = [f32::INFINITY, f32::NEG_INFINITY];

pub struct Pyramid {
    levels: Vec<Level>,
}

struct Level {
    last: I64Vec2,
    ranges: Vec<[f32; 2]>,
}

/// `min` and `max` pass over NaN.
fn union(ranges: impl Iterator<Item = [f32; 2]>) -> [f32; 2] {
    ranges.fold(EMPTY, |all, range| [all[0].min(range[0]), all[1].max(range[1])])
}

impl Level {
    fn new(last: I64Vec2, range: impl Fn(I64Vec2) -> [f32; 2]) -> Self {
        Self { last, ranges: cells_between(I64Vec2::ZERO, last).map(range).collect() }
    }

    fn range(&self, first: I64Vec2, last: I64Vec2) -> [f32; 2] {
        union(
            cells_between(first, last.min(self.last)).map(|at| self.ranges[(at.y * (self.last.x + 1) + at.x) as usize]),
        )
    }
}

impl Pyramid {
    pub fn new(field: &HeightField) -> Self {
        let finest = Level::new(field.grid.last_cell() >> FIRST_SHIFT, |square| {
            let last = ((square + 1) << FIRST_SHIFT).min(field.grid.last_vertex);
            union(cells_between(square << FIRST_SHIFT, last).map(|vertex| [field.height(vertex); 2]))
        });
        let coarser = |finer: &Level| {
            (finer.ranges.len() > 1)
                .then(|| Level::new(finer.last >> 1, |square| finer.range(square * 2, square * 2 + 1)))
        };
        Self { levels: std::iter::successors(Some(finest), coarser).collect() }
    }

    /// Heights that the ground of some cells is within. Low is above high where there is none.
    pub fn range(&self, cells: Cells) -> [f32; 2] {
        // Squares over half as wide as the cells, so that at most 3 × 3 are read.
        let shift = cells.size().max_element().ilog2().clamp(FIRST_SHIFT, FIRST_SHIFT + self.levels.len() as u32 - 1);
        self.levels[(shift - FIRST_SHIFT) as usize].range(cells.first >> shift, cells.last >> shift)
    }

    /// The middle height of the smallest square around a cell that has any ground.
    pub fn height_near(&self, cell: I64Vec2) -> f32 {
        let mut ranges =
            (FIRST_SHIFT..).zip(&self.levels).map(|(shift, level)| level.range(cell >> shift, cell >> shift));
        ranges.find(|range| *range != EMPTY).map_or(0.0, |[low, high]| (low + high) / 2.0)
    }
}
