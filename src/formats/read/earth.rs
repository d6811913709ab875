//! From a map's coordinates to the world's metres.

use glam::DVec2;

use super::input::{Outcome, Place};

/// WGS 84, in metres.
const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;

/// The unit of a map's coordinates.
#[derive(Clone, Copy)]
pub(super) enum Unit {
    Degree,
    /// A length of this many metres.
    Length(f64),
}

impl Unit {
    /// `north_west` is the easting and northing of the first sample, and `step` is positive.
    pub fn place(self, north_west: DVec2, step: DVec2, rows: usize) -> Outcome<Place> {
        match self {
            Self::Length(metres) => {
                // Subtracted from 0 so that a northing of 0 does not print as -0.
                Ok(Place { origin: DVec2::new(north_west.x, 0.0 - north_west.y) * metres, cell_size: step * metres })
            }
            Self::Degree => {
                let latitude = north_west.y - step.y * (rows - 1) as f64 / 2.0;
                if !(-90.0..=90.0).contains(&latitude) {
                    return Err(format!("it is in degrees, but its middle latitude is {latitude}").into());
                }
                Ok(Place { origin: DVec2::ZERO, cell_size: step * metres_per_degree(latitude) })
            }
        }
    }
}

/// Along the parallel and along the meridian.
fn metres_per_degree(latitude: f64) -> DVec2 {
    let (sine, cosine) = libm::sincos(latitude.to_radians());
    let eccentricity_squared = FLATTENING * (2.0 - FLATTENING);
    let squash = 1.0 - eccentricity_squared * sine * sine;
    let radii = DVec2::new(cosine, (1.0 - eccentricity_squared) / squash) * EQUATORIAL_RADIUS / squash.sqrt();
    radii * 1f64.to_radians()
}
