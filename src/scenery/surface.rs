//! What the ground is made of.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Scenery;
use crate::recipe::SurfaceRules;
use crate::settings::choices;
use crate::terrain::Terrain;

choices! {
    /// What the ground is made of at a point.
    pub enum Surface {
        /// Grass and soil.
        Grass = "grass",
        /// Beach or desert.
        Sand = "sand",
        /// Bare rock.
        Rock = "rock",
        /// Snow.
        Snow = "snow",
        /// Ground that lies below the sea level.
        Water = "water",
    }
}

/// What decides the surface at a point.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub height: f32,
    /// The normal's y: the cosine of the slope.
    pub level: f32,
    /// The pattern that makes borders ragged.
    pub border: f32,
}

/// How deep a point is inside each surface, from 0 to 1. The border is at 0.5. Snow lies over
/// rock, rock over sand, and sand over grass. The renderer draws these same numbers.
#[derive(Clone, Copy)]
pub(crate) struct Cover {
    pub sand: f32,
    pub rock: f32,
    pub snow: f32,
}

impl Site {
    /// In degrees. √(2 - 2 cos θ) is within 3 % of θ up to 45°, and needs no arc cosine.
    pub fn slope(self) -> f32 {
        (2.0 - 2.0 * self.level).max(0.0).sqrt().to_degrees()
    }
}

impl Scenery {
    pub fn site(&self, point: DVec3, normal: DVec3) -> Site {
        Site { height: point.y as f32, level: normal.y as f32, border: self.borders.at(point.xz()) }
    }
}

impl SurfaceRules {
    pub(crate) fn cover(&self, site: Site) -> Cover {
        let (Site { height, border, .. }, slope) = (site, site.slope());
        let above = |line: Option<f64>| line.map_or(f32::NEG_INFINITY, |line| height - line as f32);
        let steep = (slope - self.rock_slope as f32 + 3.0 * border) / 20.0;
        let alpine = (above(self.rock_line) + 90.0 * border) / 500.0 + (slope - 24.0) / 50.0;
        let cold = (above(self.snow_line) + 70.0 * border) / 300.0;
        // Snow slides off cliffs, though less readily the colder it is.
        let holds = (37.0 + 7.0 * cold.clamp(0.0, 2.2) - slope) / 24.0;
        let shore = self.sand_line.map_or(f32::NEG_INFINITY, |line| (line as f32 - height + 0.9 * border) / 5.0);
        let depth = |inside: f32| (0.5 + inside).clamp(0.0, 1.0);
        Cover { sand: depth(shore), rock: depth(steep.max(alpine)), snow: depth(cold.min(holds)) }
    }
}

impl Cover {
    pub fn surface(self) -> Surface {
        let layers = [(self.snow, Surface::Snow), (self.rock, Surface::Rock), (self.sand, Surface::Sand)];
        layers.into_iter().find(|(depth, _)| *depth > 0.5).map_or(Surface::Grass, |(_, surface)| surface)
    }
}

impl Terrain {
    /// The height of the sea and lakes in metres, if the world has water.
    pub fn sea_level(&self) -> Option<f64> {
        self.scenery.rules.sea_level
    }

    /// The rules and colours that dress the ground.
    pub fn surface_rules(&self) -> &SurfaceRules {
        &self.scenery.rules
    }

    /// What the ground at (x, z) is made of.
    pub fn surface(&self, x: f64, z: f64) -> Option<Surface> {
        self.point_and_normal(DVec2::new(x, z)).map(|(point, normal)| self.surface_at(point, normal))
    }

    pub(crate) fn point_and_normal(&self, at: DVec2) -> Option<(DVec3, DVec3)> {
        self.plumb(DVec3::new(at.x, 0.0, at.y)).map(|hit| (hit.point, hit.normal))
    }

    /// The surface at a point of the ground that is already known.
    pub(crate) fn surface_at(&self, point: DVec3, normal: DVec3) -> Surface {
        if self.sea_level().is_some_and(|sea| point.y < sea) {
            return Surface::Water;
        }
        self.scenery.rules.cover(self.scenery.site(point, normal)).surface()
    }
}
