//! How much of a place a recipe's [`Region`] has.

use glam::DVec2;

use super::edited::Zone;
use super::spline::smoothstep;
use crate::recipe::edit::Outline;
use crate::recipe::{Area, Edit, Region};

/// Zones count in so many metres, since a path's is cut into pieces of a few units.
const UNIT: f64 = 64.0;

#[derive(Clone)]
pub struct Spread(Zone);

impl Spread {
    /// `region` has been checked.
    pub fn new(region: &Region) -> Self {
        let area = match &region.area.0 {
            Outline::Disc { centre, radius } => Area::disc(centre / UNIT, radius / UNIT),
            Outline::Rectangle { centre, size } => Area::rectangle(centre / UNIT, size / UNIT),
            Outline::Path { points, width } => {
                Area::path(&Vec::from_iter(points.iter().map(|point| point / UNIT)), width / UNIT)
            }
        };
        let zone = Zone::of(&Edit::clear(area).with_turn(region.turn())).ok().flatten().expect("it has an area");
        Self(zone.reaching(region.blend() / UNIT))
    }

    /// Metres from the border of its area, inwards.
    pub fn depth(&self, place: DVec2) -> f32 {
        let Self(zone) = self;
        if zone.may_meet([place / UNIT; 2]) { (-zone.gap(place / UNIT, 0.0) * UNIT).max(0.0) as f32 } else { 0.0 }
    }

    /// 1 in its area, and 0 past its blend.
    #[inline]
    pub fn weight(&self, place: DVec2) -> f32 {
        let Self(zone) = self;
        if !zone.may_meet([place / UNIT; 2]) {
            return 0.0;
        }
        smoothstep((1.0 - zone.gap(place / UNIT, zone.reach()) / zone.reach()).clamp(0.0, 1.0)) as f32
    }
}
