//! What the ground is made of, its biome, and the water over it.

use glam::{DVec2, DVec3};

use crate::recipe::{Surface, SurfaceRules};
use crate::terrain::Terrain;

impl Terrain {
    /// The height of the sea in metres, if the world has water. [Rivers](crate::Rivers) and their lakes lie above it.
    pub fn sea_level(&self) -> Option<f64> {
        self.scenery.rules.sea_level
    }

    /// The height of the sea, lake or river over the ground at (x, z), in metres. `None` on dry ground, and where there is none.
    pub fn water_level(&self, x: f64, z: f64) -> Option<f64> {
        self.water_over(DVec3::new(x, self.height(x, z)?, z))
    }

    /// How the water at (x, z) flows along x and z, in metres a second: downstream in a river, and zero in
    /// a lake or the sea. `None` where [`water_level`](Self::water_level) is.
    pub fn water_flow(&self, x: f64, z: f64) -> Option<DVec2> {
        let ground = self.height(x, z)?;
        let survey = self.survey(DVec2::new(x, z));
        (ground < self.scenery.water_in(&survey)?).then(|| survey.flow.as_dvec2() + 0.0)
    }

    /// The name of the biome that has the most of (x, z). `None` outside them all, and where there is no ground.
    pub fn biome(&self, x: f64, z: f64) -> Option<&str> {
        self.height(x, z)?;
        self.scenery.countries.main(&self.scenery.natural_survey(DVec2::new(x, z))).name.as_deref()
    }

    /// The name of the recipe's own [`Material`](crate::Material) at (x, z), or else that of its [surface](Self::surface).
    pub fn material(&self, x: f64, z: f64) -> Option<&str> {
        let (point, normal) = self.point_and_normal(DVec2::new(x, z))?;
        let survey = self.survey(DVec2::new(x, z));
        Some(self.scenery.countries.material_name(&survey, self.scenery.surface_in(point, normal, &survey)))
    }

    /// The rules and colours that dress the ground, but for what biomes change.
    pub fn surface_rules(&self) -> &SurfaceRules {
        &self.scenery.rules
    }

    /// What the ground at (x, z) is made of.
    pub fn surface(&self, x: f64, z: f64) -> Option<Surface> {
        let (point, normal) = self.point_and_normal(DVec2::new(x, z))?;
        Some(self.scenery.surface_in(point, normal, &self.survey(DVec2::new(x, z))))
    }

    pub(crate) fn point_and_normal(&self, at: DVec2) -> Option<(DVec3, DVec3)> {
        self.plumb(DVec3::new(at.x, 0.0, at.y)).map(|hit| (hit.point, hit.normal))
    }
}
