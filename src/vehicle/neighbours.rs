//! Which of many places lie near each other.

use glam::DVec2;

/// Places, sorted into the squares of a grid.
pub(super) struct Neighbours {
    /// A square's, in metres.
    side: f64,
    /// The row, the column and the index of each place, in order.
    sorted: Vec<(i64, i64, usize)>,
}

impl Neighbours {
    /// `reach` is in metres.
    pub fn new(places: impl Iterator<Item = DVec2>, reach: f64) -> Self {
        let squares = places.map(|place| (place / reach).floor().as_i64vec2());
        let mut sorted = Vec::from_iter(squares.enumerate().map(|(index, square)| (square.y, square.x, index)));
        sorted.sort_unstable();
        Self { side: reach, sorted }
    }

    /// The indices of all within reach of a place, and of some that are further. It searches only as they are asked for.
    pub fn around(&self, place: DVec2) -> impl Iterator<Item = usize> + Clone {
        let square = (place / self.side).floor().as_i64vec2();
        (square.y - 1..=square.y + 1).flat_map(move |row| {
            let first = self.sorted.partition_point(|&entry| entry < (row, square.x - 1, 0));
            self.sorted[first..].iter().take_while(move |&&entry| entry < (row, square.x + 2, 0)).map(|entry| entry.2)
        })
    }
}
