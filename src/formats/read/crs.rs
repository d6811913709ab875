//! What a coordinate reference system says about sizes.

use glam::DVec2;

use crate::formats::MapUnit;

#[derive(Clone, Copy, Default)]
pub(super) struct Crs {
    pub axes: Option<Axes>,
    /// Metres in the unit of heights.
    pub height_unit: Option<f64>,
    /// Its values count downwards.
    pub is_depth: bool,
    /// Its lengths are stretched by 1 / cos(latitude).
    pub is_mercator: bool,
}

impl Crs {
    pub const METRES: Self =
        Self { axes: Some(Axes::Projected(1.0)), height_unit: Some(1.0), is_depth: false, is_mercator: false };

    pub fn of(axes: Axes) -> Self {
        Self { axes: Some(axes), ..Self::default() }
    }

    /// This one, and where it is silent, the other.
    pub fn or(self, other: Self) -> Self {
        let Self { height_unit, is_depth, .. } = if self.height_unit.is_some() { self } else { other };
        Self { height_unit, is_depth, ..if self.axes.is_some() { self } else { other } }
    }
}

/// The unit of a map's coordinates.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Axes {
    /// An angle of this many degrees.
    Geographic(f64, Ellipsoid),
    /// A length of this many metres.
    Projected(f64),
}

impl Axes {
    pub const DEGREES: Self = Self::Geographic(1.0, Ellipsoid::WGS_84);

    pub fn in_unit(unit: MapUnit) -> Self {
        unit.metres().map_or(Self::DEGREES, Self::Projected)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Ellipsoid {
    /// In metres.
    pub equatorial_radius: f64,
    pub flattening: f64,
}

impl Ellipsoid {
    pub const WGS_84: Self = Self { equatorial_radius: 6_378_137.0, flattening: 1.0 / 298.257_223_563 };

    /// A sphere's `inverse_flattening` is written as 0.
    pub fn new(equatorial_radius: f64, inverse_flattening: f64) -> Self {
        Self { equatorial_radius, flattening: if inverse_flattening == 0.0 { 0.0 } else { 1.0 / inverse_flattening } }
    }

    /// Along the parallel and along the meridian.
    pub fn metres_per_degree(self, latitude: f64) -> DVec2 {
        let (sine, cosine) = libm::sincos(latitude.to_radians());
        let eccentricity_squared = self.flattening * (2.0 - self.flattening);
        let squash = 1.0 - eccentricity_squared * sine * sine;
        let radii = DVec2::new(cosine, (1.0 - eccentricity_squared) / squash) * self.equatorial_radius / squash.sqrt();
        radii * 1f64.to_radians()
    }
}
