//! What the ground is made of, and the water over it.

use glam::{DVec2, DVec3};

use crate::recipe::{Surface, SurfaceRules};
use crate::terrain::Terrain;

impl Terrain {
    /// The height of the sea and lakes in metres, if the world has water.
    pub fn sea_level(&self) -> Option<f64> {
        self.scenery.rules.sea_level
    }

    /// The height of the water over the ground at (x, z), in metres. `None` on dry ground, and where there is none.
    pub fn water_level(&self, x: f64, z: f64) -> Option<f64> {
        self.scenery.water_over(DVec3::new(x, self.height(x, z)?, z))
    }

    /// The rules and colours that dress the ground.
    pub fn surface_rules(&self) -> &SurfaceRules {
        &self.scenery.rules
    }

    /// What the ground at (x, z) is made of.
    pub fn surface(&self, x: f64, z: f64) -> Option<Surface> {
        self.point_and_normal(DVec2::new(x, z)).map(|(point, normal)| self.scenery.surface(point, normal))
    }

    pub(crate) fn point_and_normal(&self, at: DVec2) -> Option<(DVec3, DVec3)> {
        self.plumb(DVec3::new(at.x, 0.0, at.y)).map(|hit| (hit.point, hit.normal))
    }
}
