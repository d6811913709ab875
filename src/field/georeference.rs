//! Where a field lies on the map that it was read from.

use glam::DVec2;

/// The way between a terrain's (x, z) and its map's own coordinates: eastings and northings in the map's unit, or
/// longitudes and latitudes. Both count samples evenly, so it is exact everywhere. It reprojects nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Georeference {
    /// The map's coordinates of (0, 0).
    pub offset: DVec2,
    /// The map's units for a metre along x and along z. The second is negative, since z runs south.
    pub scale: DVec2,
    /// For a map in angles, the whole turn of longitudes that has the map in its middle.
    pub longitudes: Option<[f64; 2]>,
    /// The coordinate system, as PROJ and GDAL take it: a code such as `EPSG:4326`, or well-known text. `None` if the
    /// map has neither, as when a GeoTIFF spells its projection out in keys.
    pub crs: Option<String>,
    /// The same system, as an exported GeoTIFF states it.
    pub keys: GeoKeys,
}

/// The contents of GeoTIFF's three tags for a coordinate system.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GeoKeys {
    /// Each key's number, the tag that holds its value (0 for none), a count, and the value or its place.
    pub entries: Vec<[u16; 4]>,
    /// The values that are real numbers.
    pub numbers: Vec<f64>,
    /// The values that are text, each ending in `|`.
    pub texts: String,
}

impl Georeference {
    /// The map's coordinates of an (x, z).
    pub fn to_map(&self, place: DVec2) -> DVec2 {
        self.offset + place * self.scale
    }

    /// The (x, z) of the map's coordinates. Longitudes that differ by whole turns give the same place.
    pub fn from_map(&self, mut coordinates: DVec2) -> DVec2 {
        if let Some([west, east]) = self.longitudes {
            coordinates.x -= ((coordinates.x - west) / (east - west)).floor() * (east - west);
        }
        // Adding 0 removes -0.
        (coordinates - self.offset) / self.scale + 0.0
    }
}
