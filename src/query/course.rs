//! The tiles of an obstacle course.

use glam::{DVec2, DVec3};

use crate::recipe::Obstacle;
use crate::terrain::Terrain;

/// One square of a [course](crate::Layer::Course).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CourseTile {
    /// What it holds.
    pub obstacle: Obstacle,
    /// From 0 to 1.
    pub difficulty: f64,
    /// Its middle, on the ground. It is level there, unless another layer or an edit has changed that.
    pub start: DVec3,
    /// Its side in metres.
    pub size: f64,
}

impl Terrain {
    /// The tile of the recipe's last course that (x, z) is in. `None` if there is no course, or no ground at its start.
    ///
    /// ```
    /// use everground::Terrain;
    ///
    /// let terrain = Terrain::preset("course", 1)?;
    /// let tile = terrain.course_tile(41.0, -2.5).unwrap();
    /// assert_eq!((tile.start.x, tile.start.z), (40.0, 0.0));
    /// assert!((0.5..=0.6).contains(&tile.difficulty));
    /// # Ok::<(), everground::Error>(())
    /// ```
    pub fn course_tile(&self, x: f64, z: f64) -> Option<CourseTile> {
        let tiling = self.tiling.as_ref()?;
        let tile = tiling.tile(tiling.index_of(self.grid.locate(DVec2::new(x, z))?.id.cell));
        let DVec2 { x, y: z } = self.grid.position(tile.middle);
        Some(CourseTile {
            obstacle: tile.obstacle,
            difficulty: tile.difficulty,
            start: DVec3::new(x, self.height(x, z)?, z),
            size: tiling.side() as f64 * self.grid.cell_size.x,
        })
    }
}
