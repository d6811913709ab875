//! Which materials lie at a point.

use glam::{DVec3, Vec3Swizzles};

use super::Scenery;
use crate::recipe::{Site, Surface};

/// How deep a point is inside each of [`Cover::OVERLAYS`], from 0 to 1. The border is at 0.5. The
/// renderer draws these same numbers.
#[derive(Clone, Copy)]
pub(crate) struct Cover(pub [f32; Cover::COUNT]);

impl Cover {
    pub const COUNT: usize = Self::FOUND.1;
    /// The materials that lie over grass, from the lowest up.
    pub const OVERLAYS: [Surface; Self::COUNT] = *Self::FOUND.0.first_chunk().unwrap();

    const FOUND: ([Surface; Surface::ALL.len()], usize) = {
        let (mut overlays, mut count, mut index) = ([Surface::Grass; _], 0, 0);
        while index < Surface::ALL.len() {
            overlays[count] = Surface::ALL[index];
            count += Surface::ALL[index].material().inside.is_some() as usize;
            index += 1;
        }
        (overlays, count)
    };

    pub fn surface(self) -> Surface {
        self.0.iter().rposition(|&depth| depth > 0.5).map_or(Surface::Grass, |index| Self::OVERLAYS[index])
    }
}

impl Scenery {
    pub fn site(&self, point: DVec3, normal: DVec3) -> Site {
        Site::new(point.y as f32, normal.y as f32, self.borders.at(point.xz()), self.water_surface(point.xz()))
    }

    /// Before any paint.
    #[inline]
    pub fn cover(&self, site: Site) -> Cover {
        let mut cover = Cover([0.0; _]);
        for (depth, overlay) in cover.0.iter_mut().zip(Cover::OVERLAYS) {
            *depth = overlay.material().inside.map_or(0.0, |inside| (0.5 + inside(&self.rules, site)).clamp(0.0, 1.0));
        }
        cover
    }

    /// The surface at a point of the ground.
    pub fn surface(&self, point: DVec3, normal: DVec3) -> Surface {
        if self.water_over(point).is_some() {
            return Surface::Water;
        }
        let cover = self.cover(self.site(point, normal));
        self.paint.at(point.xz()).map_or(cover, |painted| painted.over(cover)).surface()
    }
}
