//! GDAL's XML: the `.aux.xml` beside a raster, and the metadata inside a TIFF.

use glam::DVec2;
use roxmltree::{Document, Node};

use super::input::Outcome;
use super::raster::{Facts, Transform};
use super::wkt;
use crate::formats::number;

pub(super) fn read_sidecar(text: &str) -> Outcome<Facts> {
    let document = Document::parse(text.trim())?;
    let root = document.root_element();
    let band = root.children().find(|node| node.has_tag_name("PAMRasterBand") && node.attribute("band") == Some("1"));
    let of_band = |name| child_text(band?, name);
    let transform = child_text(root, "GeoTransform").map(|text| {
        match text.split(',').map(number::parse).collect::<Option<Vec<_>>>().as_deref() {
            Some(&[east, across, shear_east, north, shear_north, down]) => {
                let shear = DVec2::new(shear_east, shear_north);
                Transform::unrotated(DVec2::new(east, north), DVec2::new(across, down), shear).map(Transform::centred)
            }
            _ => Err("its GeoTransform is not six numbers".into()),
        }
    });
    // ArcGIS keeps the system in an element of its own.
    let system = child_text(root, "SRS").or_else(|| root.descendants().find(|node| node.has_tag_name("WKT"))?.text());
    Ok(Facts {
        transform: transform.transpose()?,
        no_data: named_number(of_band("NoDataValue"), "no-data value")?,
        offset: named_number(of_band("Offset"), "offset")?,
        scale: named_number(of_band("Scale"), "scale")?,
        unit: of_band("UnitType").map(String::from),
        ..wkt::facts(system.unwrap_or_default())?
    })
}

pub(super) fn read_metadata(text: &str) -> Outcome<Facts> {
    let document = Document::parse(text.trim()).map_err(|error| format!("its GDAL metadata is damaged: {error}"))?;
    let items = || document.descendants().filter(|node| node.attribute("sample").is_none_or(|band| band == "0"));
    let item = |role| items().find(|node| node.attribute("role") == Some(role))?.text();
    // NetCDF's attribute lives on as plain metadata.
    let units =
        || items().find(|node| node.attribute("name").is_some_and(|name| name.eq_ignore_ascii_case("units")))?.text();
    Ok(Facts {
        offset: named_number(item("offset"), "offset")?,
        scale: named_number(item("scale"), "scale")?,
        unit: item("unittype").or_else(units).map(String::from),
        ..Facts::default()
    })
}

fn child_text<'a>(parent: Node<'a, '_>, name: &str) -> Option<&'a str> {
    parent.children().find(|node| node.has_tag_name(name))?.text()
}

pub(super) fn named_number(text: Option<&str>, name: &str) -> Outcome<Option<f64>> {
    Ok(text
        .map(|text| number::parse(text).ok_or_else(|| format!("its {name} {text:?} is not a number")))
        .transpose()?)
}
