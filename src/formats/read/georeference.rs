//! What a field keeps of its map's place and coordinate system.

use glam::DVec2;

use super::crs::Axes;
use super::epsg;
use super::geo_keys::{self as key, ESRI_PREFIX};
use super::place::Place;
use crate::field::{GeoKeys, Georeference};

/// A coordinate system in its file's own words.
#[derive(Clone)]
pub(super) enum Statement {
    Keys(GeoKeys),
    Text(String),
}

impl Statement {
    /// `None` unless it is well-known text.
    pub fn of_text(text: &str) -> Option<Self> {
        (text.contains('[') && text.trim_end().ends_with(']')).then(|| Self::Text(text.trim().into()))
    }
}

/// For a field of so many `columns`, with this `origin` and `cell_size` in metres.
pub(super) fn of(
    place: Place,
    statement: Option<Statement>,
    columns: usize,
    [origin, cell_size]: [DVec2; 2],
) -> Georeference {
    let scale = place.step / cell_size * DVec2::new(1.0, -1.0);
    let middle = place.north_west.x + place.step.x * (columns - 1) as f64 / 2.0;
    let longitudes = match place.axes {
        Axes::Geographic(degrees, _) => Some([middle - 180.0 / degrees, middle + 180.0 / degrees]),
        Axes::Projected(_) => None,
    };
    // An option that overrules the map's unit overrules its system.
    let is_stated = place.crs.axes == Some(place.axes);
    let statement = statement.filter(|_| is_stated);
    // A file may put a unit of its own on a system that has a code.
    let has_unit = |code: u16| match place.axes {
        Axes::Projected(metres) => epsg::metres_in_system(code).is_none_or(|own| (own / metres - 1.0).abs() < 1e-9),
        Axes::Geographic(..) => true,
    };
    let code = place.crs.identity.code.filter(|_| is_stated);
    let short_code =
        code.and_then(|code| code.try_into().ok()).filter(|&code| code < epsg::USER_DEFINED && has_unit(code));
    let text = match &statement {
        Some(Statement::Text(text)) => Some(text.clone()),
        Some(Statement::Keys(keys)) => {
            keys.texts.split('|').find_map(|text| Some(text.split_once(ESRI_PREFIX)?.1.into()))
        }
        None => None,
    };
    let keys = match (statement, short_code, &text) {
        (Some(Statement::Keys(keys)), ..) => without_other_heights(keys, place),
        (_, Some(code), _) => keys_of_code(code, place.axes),
        (_, None, Some(text)) if text.len() < 60_000 => keys_of_text(text),
        _ => keys_of_unit(place.axes),
    };
    let crs = short_code.map(|code| format!("EPSG:{code}")).or(text);
    Georeference { offset: place.north_west - origin * scale, scale, longitudes, crs, keys }
}

/// A field's heights are metres upwards, so a vertical system that says otherwise no longer holds.
fn without_other_heights(mut keys: GeoKeys, place: Place) -> GeoKeys {
    let holds = place.crs.vertical.unit.is_none_or(|metres| metres == 1.0) && !place.crs.vertical.is_depth;
    keys.entries.retain(|entry| holds || entry[0] < key::VERTICAL_SYSTEM);
    keys
}

fn keys_of_code(code: u16, axes: Axes) -> GeoKeys {
    let (model, system) = match axes {
        Axes::Geographic(..) => (key::GEOGRAPHIC_MODEL, key::GEOGRAPHIC_SYSTEM),
        Axes::Projected(_) => (key::PROJECTED_MODEL, key::PROJECTED_SYSTEM),
    };
    GeoKeys { entries: vec![[key::MODEL_TYPE, 0, 1, model], [system, 0, 1, code]], ..GeoKeys::default() }
}

/// GeoTIFF has no key for well-known text, but GDAL and ArcGIS both read it from a citation.
fn keys_of_text(text: &str) -> GeoKeys {
    let texts = format!("{ESRI_PREFIX}{}|", text.replace(|letter: char| !matches!(letter, ' '..='{'), ""));
    let citation = [key::PROJECTED_CITATION, key::KEY_TEXTS, texts.len() as u16, 0];
    GeoKeys { entries: vec![[key::MODEL_TYPE, 0, 1, epsg::USER_DEFINED], citation], texts, ..GeoKeys::default() }
}

fn keys_of_unit(axes: Axes) -> GeoKeys {
    let sized = |unit, size| [[unit, 0, 1, epsg::USER_DEFINED], [size, key::KEY_NUMBERS, 1, 0]];
    let geographic = [key::MODEL_TYPE, 0, 1, key::GEOGRAPHIC_MODEL];
    let (entries, numbers) = match axes {
        Axes::METRES => (vec![key::IN_METRES], vec![]),
        Axes::Projected(metres) => (sized(key::LINEAR_UNIT, key::LINEAR_UNIT_SIZE).into(), vec![metres]),
        Axes::Geographic(1.0, _) => (vec![geographic, key::IN_DEGREES], vec![]),
        Axes::Geographic(degrees, _) => (
            [&[geographic], &sized(key::ANGULAR_UNIT, key::ANGULAR_UNIT_SIZE)[..]].concat(),
            vec![degrees.to_radians()],
        ),
    };
    GeoKeys { entries, numbers, texts: String::new() }
}
