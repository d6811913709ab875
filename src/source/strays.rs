//! How far a recipe's ground can be from what a few of its vertices suggest.

use super::Spread;

/// Three lengths to each doubling, from 2 cells to about 100,000.
const LENGTHS: usize = 48;
/// Cells of reach for the vertices that straddle a chord's ends (1) and for the ground being flat
/// triangles between its own vertices (√½).
const STRADDLE: f64 = 1.71;

/// For each of some lengths in cells: the most that the ground differs from a blend of vertices
/// whose positions blend to the same place, if they lie within a cell of a chord of that length.
pub struct Strays([f64; LENGTHS]);

impl Strays {
    pub fn new(cell_size: f64, spread: impl Fn(f64) -> Spread) -> Self {
        Self(std::array::from_fn(|index| spread((Self::length(index) / 2.0 + STRADDLE) * cell_size).stray))
    }

    pub fn length(index: usize) -> f64 {
        [2.0, 2.52, 3.175][index % 3] * f64::from(1 << (index / 3))
    }

    pub fn get(&self, index: usize) -> f64 {
        self.0[index]
    }

    /// The index of the longest length that strays less than `limit`.
    pub fn longest_within(&self, limit: f64) -> Option<usize> {
        self.0.partition_point(|&stray| stray < limit).checked_sub(1)
    }

    pub fn over(&self, length: f64) -> f64 {
        let finest = 3 * (length as u64 / 2).max(1).ilog2() as usize;
        (finest..LENGTHS).find(|&index| Self::length(index) >= length).map_or(f64::INFINITY, |index| self.0[index])
    }
}
