//! How far a recipe's ground can be from what a few of its vertices suggest.

use super::Interval;

/// Three lengths to each doubling, from 1 cell to about 100,000.
const LENGTHS: usize = 51;
/// The radius in cells of the circle through a triangle's vertices, rounded up.
const TRIANGLE: f64 = 0.71;

/// For each of some lengths in cells: the most that the ground differs from a blend of samples whose
/// positions blend to the same place, if they lie in a disc that wide.
pub struct ChordErrors([f64; LENGTHS]);

impl ChordErrors {
    pub fn new(cell_size: f64, interval: impl Fn(f64) -> Interval) -> Self {
        let error = |cells: f64| interval(cells * cell_size).chord_error;
        let triangle = error(TRIANGLE);
        // By way of the smooth function, or in one step. Either is proven, and the first wins on long chords.
        let in_one_step = |radius: f64| if radius < 4.0 { error(radius + TRIANGLE) } else { f64::INFINITY };
        let tighter = |radius: f64| (error(radius) + triangle).min(in_one_step(radius));
        Self(std::array::from_fn(|index| tighter(Self::length(index) / 2.0)))
    }

    pub fn length(index: usize) -> f64 {
        [1.0, 1.26, 1.587][index % 3] * f64::from(1 << (index / 3))
    }

    pub fn get(&self, index: usize) -> f64 {
        self.0[index]
    }

    /// The index of the longest length whose error is less than `limit`.
    pub fn longest_within(&self, limit: f64) -> Option<usize> {
        self.0.partition_point(|&error| error < limit).checked_sub(1)
    }

    /// The index of the shortest length that is at least `length`. It may be past the last.
    pub fn shortest_over(length: f64) -> usize {
        let octave = 3 * (length as u64).clamp(1, 1 << 20).ilog2() as usize;
        octave + (octave..octave + 3).filter(|&index| Self::length(index) < length).count()
    }

    pub fn over(&self, length: f64) -> f64 {
        self.0.get(Self::shortest_over(length)).copied().unwrap_or(f64::INFINITY)
    }
}
