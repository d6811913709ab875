//! What a GeoTIFF's tags say about its place and the meaning of its values.

use std::ops::RangeInclusive;

use glam::DVec2;
use tiff_reader::Ifd;

use super::crs::{Axes, Crs, Ellipsoid, Mercator, Vertical};
use super::georeference::Statement;
use super::identity::{Identity, Parameters};
use super::input::Outcome;
use super::raster::{Facts, Transform};
use super::{aux_xml, epsg, wkt};
use crate::field::GeoKeys;

// Tags.
const PIXEL_SCALE: u16 = 33550;
const TIE_POINTS: u16 = 33922;
const TRANSFORMATION: u16 = 34264;
const KEY_DIRECTORY: u16 = 34735;
pub const KEY_NUMBERS: u16 = 34736;
pub const KEY_TEXTS: u16 = 34737;
pub const GDAL_METADATA: u16 = 42112;
const GDAL_NO_DATA: u16 = 42113;

// Keys.
pub const MODEL_TYPE: u16 = 1024;
pub const RASTER_TYPE: u16 = 1025;
pub const GEOGRAPHIC_SYSTEM: u16 = 2048;
pub const ANGULAR_UNIT: u16 = 2054;
pub const ANGULAR_UNIT_SIZE: u16 = 2055;
const SEMI_MAJOR_AXIS: u16 = 2057;
const SEMI_MINOR_AXIS: u16 = 2058;
const INVERSE_FLATTENING: u16 = 2059;
pub const PROJECTED_SYSTEM: u16 = 3072;
pub const PROJECTED_CITATION: u16 = 3073;
const PROJECTION: u16 = 3074;
const PROJECTION_METHOD: u16 = 3075;
pub const LINEAR_UNIT: u16 = 3076;
pub const LINEAR_UNIT_SIZE: u16 = 3077;
const PROJECTION_PARAMETERS: RangeInclusive<u16> = 3078..=3096;
const STANDARD_PARALLEL: u16 = 3078;
const FALSE_NORTHING: u16 = 3083;
const SCALE_FACTOR: u16 = 3092;
pub const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;

// Their values.
pub const PROJECTED_MODEL: u16 = 1;
pub const GEOGRAPHIC_MODEL: u16 = 2;
const PIXEL_IS_POINT: u16 = 2;
const MERCATOR_METHOD: u16 = 7;

// Whole entries.
pub const IN_METRES: [u16; 4] = [LINEAR_UNIT, 0, 1, 9001];
pub const IN_DEGREES: [u16; 4] = [ANGULAR_UNIT, 0, 1, 9102];
pub const PIXEL_IS_AREA: [u16; 4] = [RASTER_TYPE, 0, 1, 1];

/// What comes before the well-known text that ArcGIS puts in a citation.
pub const ESRI_PREFIX: &str = "ESRI PE String = ";

struct Tags<'a>(&'a Ifd);

pub(super) fn read(image: &Ifd, reads_third_axis: bool) -> Outcome<Facts> {
    let keys = Tags(image);
    let metadata = keys.text(GDAL_METADATA).map(aux_xml::read_metadata).transpose()?.unwrap_or_default();
    let no_data = aux_xml::named_number(keys.text(GDAL_NO_DATA), "no-data value")?;
    let crs = keys.crs();
    let has_vertical_system = crs.vertical.unit.is_some() || keys.code(VERTICAL_SYSTEM).is_some();
    // Without one, programs put anything in the third axis, and GDAL does not read it either.
    let third_axis = if has_vertical_system && reads_third_axis { keys.third_axis() } else { Facts::default() };
    Ok(Facts { transform: keys.transform()?, crs, statement: keys.statement(), no_data, ..metadata.or(third_axis) })
}

impl Tags<'_> {
    fn text(&self, tag: u16) -> Option<&str> {
        Some(self.0.tag(tag)?.value.as_str()?.trim_end_matches('\0')).filter(|text| !text.trim().is_empty())
    }

    fn numbers(&self, tag: u16) -> Vec<f64> {
        self.0.tag(tag).and_then(|tag| tag.value.as_f64_vec()).unwrap_or_default()
    }

    /// After a header, each key is its number, the tag that holds it (0 for none), a count, and its value or place.
    fn entry(&self, key: u16, tag: u16) -> Option<u16> {
        let entries = self.0.tag(KEY_DIRECTORY)?.value.as_u16_slice()?.as_chunks::<4>().0;
        entries.iter().skip(1).find(|entry| entry[..2] == [key, tag]).map(|entry| entry[3])
    }

    /// Its keys, less those whose values are not there.
    fn statement(&self) -> Option<Statement> {
        let numbers = self.numbers(KEY_NUMBERS);
        // TIFF's text is ASCII. A stand-in for each other byte keeps the places.
        let plain = |byte: u8| if matches!(byte, 1..128) { char::from(byte) } else { '?' };
        let texts: String = self.text(KEY_TEXTS).unwrap_or_default().bytes().map(plain).collect();
        let is_whole = |&[_, tag, count, place]: &[u16; 4]| match tag {
            KEY_NUMBERS => usize::from(place) + usize::from(count) <= numbers.len(),
            KEY_TEXTS => usize::from(place) + usize::from(count) <= texts.len() + 1,
            _ => tag == 0,
        };
        let all = self.0.tag(KEY_DIRECTORY)?.value.as_u16_slice()?.as_chunks::<4>().0.iter().copied();
        let entries =
            all.skip(1).filter(is_whole).filter(|entry| ![0, RASTER_TYPE].contains(&entry[0])).take(256).collect();
        Some(Statement::Keys(GeoKeys { entries, numbers, texts }))
    }

    fn code(&self, key: u16) -> Option<u16> {
        self.entry(key, 0).filter(|&code| code != 0)
    }

    fn number(&self, key: u16) -> Option<f64> {
        self.numbers(KEY_NUMBERS).get(usize::from(self.entry(key, KEY_NUMBERS)?)).copied()
    }

    fn crs(&self) -> Crs {
        let citations = self.text(KEY_TEXTS).unwrap_or_default();
        let cited = citations.split('|').find_map(|citation| wkt::read(citation.split_once(ESRI_PREFIX)?.1).ok());
        let cited = cited.unwrap_or_default();
        let system = self.code(PROJECTED_SYSTEM);
        let projected = || {
            let unit = self.code(LINEAR_UNIT).and_then(epsg::metres_in_unit).or(self.number(LINEAR_UNIT_SIZE));
            unit.or(system.and_then(epsg::metres_in_system)).map(Axes::Projected)
        };
        let axes = match self.code(MODEL_TYPE) {
            Some(GEOGRAPHIC_MODEL) => Some(self.geographic()),
            Some(PROJECTED_MODEL) => projected().or(cited.axes),
            _ => cited
                .axes
                .or_else(projected)
                .or_else(|| (system.is_none() && self.code(GEOGRAPHIC_SYSTEM).is_some()).then(|| self.geographic())),
        };
        let height_unit = self.code(VERTICAL_UNIT).and_then(epsg::metres_in_unit);
        let vertical = Vertical {
            unit: height_unit.or(self.code(VERTICAL_SYSTEM).and_then(epsg::metres_in_system)).or(cited.vertical.unit),
            is_depth: cited.vertical.is_depth || self.code(VERTICAL_SYSTEM).is_some_and(epsg::is_depth),
            code: self.epsg_code(VERTICAL_SYSTEM),
        };
        let is_mercator = self.code(PROJECTION_METHOD) == Some(MERCATOR_METHOD)
            || ["Pseudo-Mercator", "Web_Mercator"].iter().any(|name| citations.contains(name));
        let described = is_mercator.then(|| {
            Mercator::new(self.number(STANDARD_PARALLEL), self.number(SCALE_FACTOR), self.number(FALSE_NORTHING))
        });
        let mercator = system.and_then(epsg::mercator).or(cited.mercator).or(described);
        let radius = self.number(SEMI_MAJOR_AXIS).or(cited.identity.radius);
        let identity = match axes {
            Some(Axes::Geographic(..)) => {
                Identity { code: self.epsg_code(GEOGRAPHIC_SYSTEM), parameters: Some(Parameters::new([])), radius }
            }
            _ => {
                let parameters = cited.identity.parameters.or(self.parameters()).or(Parameters::of_utm_name(citations));
                Identity { code: self.epsg_code(PROJECTED_SYSTEM), parameters, radius }
            }
        };
        Crs { axes, identity, mercator, vertical }
    }

    fn epsg_code(&self, key: u16) -> Option<u32> {
        self.code(key).filter(|&code| code != epsg::USER_DEFINED).map(u32::from)
    }

    /// Those of a projection that the keys spell out, or that has a code of its own.
    fn parameters(&self) -> Option<Parameters> {
        if self.code(PROJECTION_METHOD).is_some() {
            return Some(Parameters::new(PROJECTION_PARAMETERS.filter_map(|key| self.number(key))));
        }
        Some(match self.epsg_code(PROJECTION)? {
            code @ (16001..=16060 | 16101..=16160) => Parameters::of_utm((code % 100).into(), code > 16100),
            code => Parameters::new([code.into()]),
        })
    }

    /// The scale and the offset of heights, which are the third number of the pixel scale and the tie point.
    fn third_axis(&self) -> Facts {
        match (&self.numbers(PIXEL_SCALE)[..], &self.numbers(TIE_POINTS)[..]) {
            (&[_, _, scale, ..], &[_, _, value, _, _, height, ..]) if scale != 0.0 => {
                Facts { scale: Some(scale), offset: Some(height - value * scale), ..Facts::default() }
            }
            _ => Facts::default(),
        }
    }

    fn geographic(&self) -> Axes {
        let degrees = self.code(ANGULAR_UNIT).and_then(epsg::degrees_in_unit);
        let degrees = degrees.or(self.number(ANGULAR_UNIT_SIZE).map(f64::to_degrees));
        let degrees = degrees.or(self.code(GEOGRAPHIC_SYSTEM).map(epsg::degrees_in_system));
        // The ellipsoids that codes name are all within 0.02 % of WGS 84.
        let ellipsoid =
            self.number(SEMI_MAJOR_AXIS).map_or(Ellipsoid::WGS_84, |radius| match self.number(SEMI_MINOR_AXIS) {
                Some(polar) => Ellipsoid { equatorial_radius: radius, flattening: 1.0 - polar / radius },
                None => Ellipsoid::new(radius, self.number(INVERSE_FLATTENING).unwrap_or(0.0)),
            });
        Axes::Geographic(degrees.unwrap_or(1.0), ellipsoid)
    }

    fn transform(&self) -> Outcome<Option<Transform>> {
        let transform =
            match (&self.numbers(PIXEL_SCALE)[..], &self.numbers(TIE_POINTS)[..], &self.numbers(TRANSFORMATION)[..]) {
                (&[across, down, ..], &[column, row, _, east, north, ..], _) => {
                    let step = DVec2::new(across, -down);
                    Transform { first: DVec2::new(east, north) - DVec2::new(column, row) * step, step }
                }
                (_, _, &[across, shear_east, _, east, shear_north, down, _, north, ..]) => Transform::unrotated(
                    DVec2::new(east, north),
                    DVec2::new(across, down),
                    DVec2::new(shear_east, shear_north),
                )?,
                (&[across, down, ..], ..) => Transform { first: DVec2::ZERO, step: DVec2::new(across, -down) },
                _ => return Ok(None),
            };
        Ok(Some(if self.code(RASTER_TYPE) == Some(PIXEL_IS_POINT) { transform } else { transform.centred() }))
    }
}
