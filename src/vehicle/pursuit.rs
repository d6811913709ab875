//! Follows a route by aiming at a point some way along it: pure pursuit (Coulter, 1992).

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::bytes::Codec;
use crate::error::Error;

/// Metres per second squared that it plans with, sideways and braking.
const CORNERING: f64 = 3.0;
const BRAKING: f64 = 3.0;
/// Metres over which it takes a corner, and how far ahead it looks for one.
const CORNER_LENGTH: f64 = 8.0;
const FORESIGHT: f64 = 120.0;
/// Metres per second, in the tightest bend.
const CRAWL: f64 = 3.5;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Pursuit {
    /// The index of the point that starts the leg that it is on. `None` before the first look.
    leg: Option<usize>,
}

impl Pursuit {
    pub fn code(&mut self, codec: &mut Codec<'_>) -> Result<(), Error> {
        if let Some(leg) = codec.option(&mut self.leg, || 0)? {
            let mut index = *leg as u32;
            codec.any(&mut index)?;
            *leg = index as usize;
        }
        Ok(())
    }

    /// The route from the leg that it is on.
    pub fn ahead<'a>(&self, route: &'a [DVec3]) -> &'a [DVec3] {
        route.get(self.leg.unwrap_or_default()..).unwrap_or_default()
    }

    /// The (x, z) to head for, and the speed that the bends ahead allow. `None` if there is no route.
    pub fn aim(&mut self, route: &[DVec3], place: DVec2, speed: f64) -> Option<(DVec2, f64)> {
        let legs = route.len().checked_sub(1)?;
        let nearest_on = |leg: usize| {
            let start = route[leg].xz();
            let along = (route[leg + 1] - route[leg]).xz();
            start + along * ((place - start).dot(along) / along.length_squared().max(1e-12)).clamp(0.0, 1.0)
        };
        // Only a few legs on, or it would jump to the far side of a hairpin.
        let choices = self.leg.filter(|&leg| leg < legs).map_or(0..legs, |leg| leg..legs.min(leg + 3));
        let gap = |leg: &usize| nearest_on(*leg).distance_squared(place);
        let leg = *self.leg.insert(choices.rev().min_by(|a, b| gap(a).total_cmp(&gap(b)))?);

        let look_ahead = 4.0 + 0.45 * speed.abs();
        let mut last = nearest_on(leg);
        let mut heading = (route[leg + 1] - route[leg]).xz().normalize_or_zero();
        let mut aim = last;
        let mut pace = f64::INFINITY;
        let mut travelled = 0.0;
        for point in route[leg + 1..].iter().map(|point| point.xz()) {
            let (direction, length) = (point - last).normalize_and_length();
            if length > 0.0 {
                if travelled < look_ahead {
                    aim = last + direction * length.min(look_ahead - travelled);
                }
                let curvature = heading.distance(direction) / length.clamp(1.0, CORNER_LENGTH);
                let in_bend = (CORNERING / curvature).max(CRAWL * CRAWL);
                pace = pace.min((in_bend + 2.0 * BRAKING * (travelled - look_ahead).max(0.0)).sqrt());
                last = point;
                heading = direction;
                travelled += length;
            }
            if travelled > FORESIGHT {
                break;
            }
        }
        Some((aim, pace))
    }
}
