//! What a GeoTIFF's tags say about its place and the meaning of its values.

use std::io::{Read, Seek};

use glam::DVec2;
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use super::earth::Unit;
use super::input::{Input, Outcome, Raster};

const GDAL_METADATA: u16 = 42112;

const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const GEOGRAPHIC_SYSTEM: u16 = 2048;
const ANGULAR_UNIT: u16 = 2054;
const PROJECTED_SYSTEM: u16 = 3072;
const LINEAR_UNIT: u16 = 3076;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;

const GEOGRAPHIC_MODEL: u16 = 2;
const PIXEL_IS_POINT: u16 = 2;
const WEB_MERCATOR: u16 = 3857;
const DEGREES: [u16; 2] = [9102, 9122];

/// In metres.
const FOOT: f64 = 0.3048;
const US_SURVEY_FOOT: f64 = 1200.0 / 3937.0;

pub(super) struct GeoKeys {
    directory: Vec<u16>,
    /// The map coordinates of raster position (0, 0), and their change with each column and row.
    transform: Option<[DVec2; 2]>,
    /// GDAL's XML.
    metadata: String,
    pub no_data: Option<f64>,
}

impl GeoKeys {
    pub fn read(decoder: &mut Decoder<impl Read + Seek>) -> Outcome<Self> {
        let mut text = |tag| decoder.find_tag(tag)?.map(|value| value.into_string()).transpose();
        let metadata = text(Tag::from_u16_exhaustive(GDAL_METADATA))?.unwrap_or_default();
        let no_data = text(Tag::GdalNodata)?.map(|text| number(&text, "no-data value")).transpose()?;
        let directory = decoder.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?.unwrap_or_default();
        Ok(Self { directory, transform: transform(decoder)?, metadata, no_data })
    }

    /// After a header, each key is its number, a place (0 for right here), a count and a value.
    fn key(&self, number: u16) -> Option<u16> {
        self.directory.as_chunks::<4>().0.iter().skip(1).find(|key| key[..2] == [number, 0]).map(|key| key[3])
    }

    fn band_item(&self, role: &str) -> Option<&str> {
        let (_, item) = self.metadata.split_once(&format!("role=\"{role}\""))?;
        Some(item.split_once('>')?.1.split_once('<')?.0.trim())
    }

    pub fn is_placed(&self) -> bool {
        self.transform.is_some()
    }

    /// The height of a stored 0 and the height of each further 1, in metres.
    pub fn offset_and_scale(&self, notes: &mut Vec<String>) -> Outcome<[f64; 2]> {
        let item = |role, default| self.band_item(role).map_or(Ok(default), |text| number(text, role));
        let stated = match self.band_item("unittype").map(str::to_ascii_lowercase).as_deref() {
            Some("m" | "metre" | "meter" | "metres" | "meters") => Some(1.0),
            Some("ft" | "foot" | "feet") => Some(FOOT),
            Some("us survey foot" | "us-ft" | "ftus") => Some(US_SURVEY_FOOT),
            // These systems imply their unit: NAVD88 and NGVD29 in feet, then NAVD88, EGM96 and EGM2008.
            _ => self.length_unit(VERTICAL_UNIT)?.or(match self.key(VERTICAL_SYSTEM) {
                Some(6360 | 5702) => Some(US_SURVEY_FOOT),
                Some(8228) => Some(FOOT),
                Some(5703 | 5773 | 3855) => Some(1.0),
                _ => None,
            }),
        };
        let unit = match (stated, self.length_unit(LINEAR_UNIT)?) {
            (None, Some(unit)) if unit != 1.0 => {
                notes.push("assuming heights in feet, like the map; `gdal_edit -units m` marks them as metres".into());
                unit
            }
            _ => stated.unwrap_or(1.0),
        };
        Ok([item("offset", 0.0)? * unit, item("scale", 1.0)? * unit])
    }

    fn length_unit(&self, key: u16) -> Outcome<Option<f64>> {
        match self.key(key) {
            None | Some(0) => Ok(None),
            Some(9001) => Ok(Some(1.0)),
            Some(9002) => Ok(Some(FOOT)),
            Some(9003) => Ok(Some(US_SURVEY_FOOT)),
            Some(code) => Err(format!("its unit {code} is neither metres nor feet; reproject it with gdalwarp").into()),
        }
    }

    fn map_unit(&self, input: &mut Input) -> Outcome<Unit> {
        let is_implied = self.key(GEOGRAPHIC_SYSTEM).is_some() && self.key(PROJECTED_SYSTEM).is_none();
        if self.key(MODEL_TYPE).map_or(is_implied, |model| model == GEOGRAPHIC_MODEL) {
            return match self.key(ANGULAR_UNIT) {
                Some(code) if !DEGREES.contains(&code) => {
                    Err(format!("its unit {code} is not degrees; reproject it with gdalwarp").into())
                }
                _ => Ok(Unit::Degree),
            };
        }
        if self.key(PROJECTED_SYSTEM) == Some(WEB_MERCATOR) {
            input.note_cell_size("keeping Web Mercator's metres, which are stretched by 1 / cos(latitude)");
        }
        Ok(Unit::Length(self.length_unit(LINEAR_UNIT)?.unwrap_or_else(|| {
            input.note_cell_size("assuming that the map is in metres, since it names no unit");
            1.0
        })))
    }

    /// Turns the raster so that it starts in the north-west, and gives it its place.
    pub fn place(&self, raster: &mut Raster, input: &mut Input) -> Outcome<()> {
        let Some([start, step]) = self.transform else { return Ok(()) };
        let first = start + step * if self.key(RASTER_TYPE) == Some(PIXEL_IS_POINT) { 0.0 } else { 0.5 };
        let last = first + step * (DVec2::new(raster.columns as f64, raster.rows as f64) - 1.0);
        let (is_south_first, is_east_first) = (step.y > 0.0, step.x < 0.0);
        // Reversing all the samples mirrors both axes.
        if is_south_first {
            raster.samples.reverse();
        }
        if is_south_first != is_east_first {
            raster.samples.chunks_mut(raster.columns).for_each(<[f32]>::reverse);
        }
        let north_west = DVec2::new(first.x.min(last.x), first.y.max(last.y));
        raster.place = Some(self.map_unit(input)?.place(north_west, step.abs(), raster.rows)?);
        Ok(())
    }
}

fn number(text: &str, name: &str) -> Outcome<f64> {
    Ok(text.trim().replace(',', ".").parse().map_err(|_| format!("its {name} {text:?} is not a number"))?)
}

fn transform(decoder: &mut Decoder<impl Read + Seek>) -> Outcome<Option<[DVec2; 2]>> {
    let mut numbers = |tag| decoder.find_tag(tag)?.map_or(Ok(Vec::new()), |value| value.into_f64_vec());
    let (scale, tie) = (numbers(Tag::ModelPixelScaleTag)?, numbers(Tag::ModelTiepointTag)?);
    match (&scale[..], &tie[..], &numbers(Tag::ModelTransformationTag)?[..]) {
        (&[across, down, ..], &[column, row, _, east, north, ..], _) => {
            let step = DVec2::new(across, -down);
            Ok(Some([DVec2::new(east, north) - DVec2::new(column, row) * step, step]))
        }
        (_, _, &[across, shear_east, _, east, shear_north, down, _, north, ..]) => {
            if shear_east.abs() > 1e-9 * across.abs() || shear_north.abs() > 1e-9 * down.abs() {
                return Err("its grid is rotated; turn it north up with gdalwarp".into());
            }
            Ok(Some([DVec2::new(east, north), DVec2::new(across, down)]))
        }
        (&[across, down, ..], ..) => Ok(Some([DVec2::ZERO, DVec2::new(across, -down)])),
        _ => Ok(None),
    }
}
