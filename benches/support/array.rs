//! The peer with the least work to do: every height stored in one array.

use everground::glam::DVec2;

use super::height::HeightPeer;
use super::{Peer, Scene};

pub struct PlainArray {
    heights: Vec<f32>,
    side: usize,
    reach: f64,
}

impl Peer for PlainArray {
    const NAME: &str = "plain_array";

    fn build(scene: &Scene) -> Self {
        Self { heights: scene.heights.clone(), side: scene.side, reach: scene.reach() }
    }
}

impl HeightPeer for PlainArray {
    const TOLERANCE: f64 = 1e-9;

    #[inline]
    fn height(&self, point: DVec2) -> Option<f64> {
        if !(point.x.abs() < self.reach && point.y.abs() < self.reach) {
            return None;
        }
        let position = point + self.reach;
        let cell = position.as_ivec2();
        let fraction = position - cell.as_dvec2();
        // No branch on the half, so that the cache misses of successive queries overlap.
        let half = u8::from(fraction.x + fraction.y > 1.0);
        let (first, flip) = (cell.y as usize * self.side + cell.x as usize, usize::from(half));
        let at = |right: usize, down: usize| f64::from(self.heights[first + down * self.side + right]);
        let (corner, along_x, along_z) = (at(flip, flip), at(1 - flip, flip), at(flip, 1 - flip));
        let from_corner = (fraction - f64::from(half)).abs();
        Some(corner + from_corner.x * (along_x - corner) + from_corner.y * (along_z - corner))
    }
}
