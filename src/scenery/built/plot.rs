//! A turned rectangle on the map.

use glam::DVec2;

/// Lengths are in metres.
#[derive(Clone, Copy)]
pub struct Plot {
    pub centre: DVec2,
    /// The unit way that its own x points.
    pub east: DVec2,
    pub half_size: DVec2,
}

impl Plot {
    pub fn along([from, to]: [DVec2; 2], width: f64) -> Self {
        let (east, length) = (to - from).normalize_and_length();
        // It runs on a little, which closes the bends of a lane.
        Self { centre: from.midpoint(to), east, half_size: DVec2::new(length + 0.3 * width, width) / 2.0 }
    }

    /// The place that is so far along its own axes from its centre.
    pub fn place(&self, offset: DVec2) -> DVec2 {
        self.centre + self.east.rotate(offset)
    }

    /// From its border to a place, and negative inside. Off a corner it is less than the distance.
    #[inline]
    pub fn gap(&self, place: DVec2) -> f64 {
        let offset = place - self.centre;
        (DVec2::new(self.east.dot(offset), self.east.perp_dot(offset)).abs() - self.half_size).max_element()
    }

    /// Whether a line along one of their sides has `margin` of room between them.
    pub fn is_clear_of(&self, other: &Self, margin: f64) -> bool {
        let reach =
            |plot: &Self, way: DVec2| plot.half_size.dot(DVec2::new(plot.east.dot(way), plot.east.perp_dot(way)).abs());
        let separates =
            |way: DVec2| (other.centre - self.centre).dot(way).abs() > reach(self, way) + reach(other, way) + margin;
        [self.east, self.east.perp(), other.east, other.east.perp()].into_iter().any(separates)
    }
}
