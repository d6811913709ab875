//! Which materials lie at a point.

use glam::{DVec3, Vec3Swizzles};

use super::{Painted, Scenery};
use crate::recipe::{Site, Surface, SurfaceRules};
use crate::source::{Network, Survey};

/// Metres of gravel beside a river that has a stony bed.
const SHINGLE: f32 = 2.0;

/// How deep a point is inside each of [`Cover::OVERLAYS`], from 0 to 1. The border is at 0.5. The
/// renderer draws these same numbers.
#[derive(Clone, Copy)]
pub(crate) struct Cover(pub [f32; Cover::COUNT]);

impl Cover {
    pub const COUNT: usize = Self::FOUND.1;
    /// The materials that lie over grass, from the lowest up.
    pub const OVERLAYS: [Surface; Self::COUNT] = *Self::FOUND.0.first_chunk().unwrap();

    const FOUND: ([Surface; Surface::ALL.len()], usize) = {
        let mut overlays = [Surface::Grass; _];
        let mut count = 0;
        let mut index = 0;
        while index < Surface::ALL.len() {
            overlays[count] = Surface::ALL[index];
            count += Surface::ALL[index].traits().inside.is_some() as usize;
            index += 1;
        }
        (overlays, count)
    };

    #[inline(always)]
    fn by_rules(rules: &SurfaceRules, site: Site) -> Self {
        let mut cover = Self([0.0; _]);
        for (depth, overlay) in cover.0.iter_mut().zip(Self::OVERLAYS) {
            *depth = overlay.traits().inside.map_or(0.0, |inside| (0.5 + inside(rules, site)).clamp(0.0, 1.0));
        }
        cover
    }

    pub fn index_of(overlay: Surface) -> Option<usize> {
        Self::OVERLAYS.iter().position(|&other| other == overlay)
    }

    pub fn surface(self) -> Surface {
        self.0.iter().rposition(|&depth| depth > 0.5).map_or(Surface::Grass, |index| Self::OVERLAYS[index])
    }
}

impl Scenery {
    pub fn site(&self, point: DVec3, normal: DVec3, survey: &Survey) -> Site {
        Site::new(point.y as f32, normal.y as f32, self.borders.at(point.xz()), self.water_in(survey))
    }

    /// Before any road or paint.
    #[inline]
    pub fn cover(&self, site: Site, survey: &Survey) -> Cover {
        let mut cover = match self.countries.sole(survey) {
            Some(country) => Cover::by_rules(&country.rules, site),
            None => self.blended_cover(site, survey),
        };
        if survey.shore < 3.0 * SHINGLE && self.network().is_some_and(Network::has_stony_beds) {
            let gravel = &mut cover.0[Cover::index_of(Surface::Gravel).expect("it is an overlay")];
            *gravel = gravel.max((0.5 + (SHINGLE * (1.0 + site.border) - survey.shore) / (2.0 * SHINGLE)).min(1.0));
        }
        cover
    }

    fn blended_cover(&self, site: Site, survey: &Survey) -> Cover {
        let mut means = [0.0; Cover::COUNT];
        let mut squares = [0.0; Cover::COUNT];
        for (country, share) in self.countries.at(survey) {
            for (k, depth) in Cover::by_rules(&country.rules, site).0.into_iter().enumerate() {
                means[k] += share * depth;
                squares[k] += share * depth * depth;
            }
        }
        // Where biomes disagree, the pattern of borders breaks one into patches within the other.
        let ragged = |k: usize| means[k] + 1.8 * site.border * (squares[k] - means[k] * means[k]);
        Cover(std::array::from_fn(|k| ragged(k).clamp(0.0, 1.0)))
    }

    /// The surface at a point of the ground, given the survey of that point.
    pub fn surface_in(&self, point: DVec3, normal: DVec3, survey: &Survey) -> Surface {
        self.surface_under(self.painted(point.xz(), &mut None), point, normal, survey)
    }

    /// The same for one who knows how the point is painted.
    pub fn surface_under(&self, painted: Option<Painted>, point: DVec3, normal: DVec3, survey: &Survey) -> Surface {
        if self.water_in(survey).is_some_and(|level| point.y < level) {
            return Surface::Water;
        }
        self.cover_under(painted, point, normal, survey).surface()
    }

    /// With roads and paint, and whatever water lies over it.
    #[inline]
    pub fn cover_under(&self, painted: Option<Painted>, point: DVec3, normal: DVec3, survey: &Survey) -> Cover {
        let cover = match self.roads().filter(|roads| f64::from(survey.road.max(survey.side)) < roads.width / 2.0) {
            Some(roads) => Cover(Cover::OVERLAYS.map(|overlay| (overlay == roads.surface).into())),
            None => self.cover(self.site(point, normal, survey), survey),
        };
        painted.map_or(cover, |painted| painted.over(cover))
    }
}
