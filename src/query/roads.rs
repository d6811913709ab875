//! Where a recipe's roads run.

use glam::{DVec2, DVec3};

use crate::terrain::Terrain;

/// A point on the centre line of a road.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RoadPoint {
    /// Its `y` is exactly [`Terrain::height`] there.
    pub point: DVec3,
    /// The unit (x, z) direction of the road. Roads run both ways, so its sign means nothing.
    pub direction: DVec2,
}

impl Terrain {
    /// The nearest point of the recipe's [roads](crate::Roads) to (x, z), if there is one within `max_distance`
    /// metres as a map measures. It knows nothing of roads that edits have laid, and gives `None`
    /// if that point is in a hole or past the ground's edge.
    ///
    /// It looks at most 64 times the rivers' spacing out, and is quickest beside a road.
    ///
    /// ```
    /// use everground::{Recipe, Surface, Terrain};
    ///
    /// let terrain = Terrain::from_recipe(&Recipe::preset("continent", 1)?)?;
    /// let road = terrain.nearest_road(0.0, 0.0, f64::INFINITY).unwrap().point;
    /// assert_eq!(terrain.surface(road.x, road.z), Some(Surface::Asphalt));
    /// # Ok::<(), everground::Error>(())
    /// ```
    pub fn nearest_road(&self, x: f64, z: f64, max_distance: f64) -> Option<RoadPoint> {
        let (at, network) = (DVec2::new(x, z), self.scenery.network()?);
        let spot = self.grid.locate(at)?;
        let found = network.nearest_road(spot.id.cell, spot.fraction * self.grid.cell_size, max_distance)?;
        let DVec2 { x, y: z } = at + found.offset;
        let y = self.height(x, z)?;
        Some(RoadPoint { point: DVec3::new(x, y, z), direction: found.direction })
    }
}
