//! Rows of bare samples with a `.hdr` beside them: ESRI's `.bil` and `.flt`, and ENVI's rasters.

use std::collections::HashMap;
use std::io::{Read, Seek, SeekFrom};

use glam::DVec2;

use super::crs::{Axes, Crs};
use super::identity::{Identity, Parameters};
use super::input::{Input, Outcome};
use super::raster::{Facts, Raster, SampleType, Transform};
use super::{ByteOrder, aux_xml, wkt};
use crate::formats::{MapUnit, number};
use crate::note::note;

/// How the samples are laid out.
struct Layout {
    columns: u64,
    rows: u64,
    sample: SampleType,
    order: Option<ByteOrder>,
    /// Bytes before the first row, and from each row to the next unless they are packed.
    start: u64,
    stride: Option<u64>,
    facts: Facts,
}

pub(super) fn read(input: &mut Input) -> Outcome<Raster> {
    let is_float = input.path.extension().is_some_and(|own| own.eq_ignore_ascii_case("flt"));
    let length = input.length;
    let layout = input.sidecar("hdr", |text| match text.trim_start().strip_prefix("ENVI") {
        Some(text) => envi(&Header::envi(text)),
        None => esri(&Header::esri(text), is_float, length),
    })?;
    let Layout { columns, rows, sample, order, start, stride, facts } =
        layout.ok_or("it has no .hdr file beside it")?;
    let row_bytes = columns.saturating_mul(sample.bytes as u64);
    let stride = stride.unwrap_or(0).max(row_bytes);
    let claim_fits = |_| stride.saturating_mul(rows - 1).saturating_add(start).saturating_add(row_bytes) <= length;
    let mut raster = Raster::reserve(columns, rows, sample.values, claim_fits)?;
    let order = input.options.byte_order.or(order).unwrap_or_else(|| {
        input.notes.push(note!("assuming little-endian bytes, the usual order; ", byte_order, " sets the order"));
        ByteOrder::Little
    });
    let is_reversed = (order == ByteOrder::Big) != cfg!(target_endian = "big");
    input.file.seek(SeekFrom::Start(start))?;
    for _ in 0..rows {
        for _ in 0..columns {
            let bytes = &mut [0; 8][..sample.bytes];
            input.file.read_exact(bytes)?;
            if is_reversed {
                bytes.reverse();
            }
            raster.samples.push((sample.read)(bytes));
        }
        input.file.seek_relative((stride - row_bytes) as i64)?;
    }
    Ok(Raster { facts, ..raster })
}

/// Keys in lower case, and their values.
struct Header<'a>(HashMap<String, &'a str>);

impl<'a> Header<'a> {
    fn esri(text: &'a str) -> Self {
        let pairs = text.split(['\r', '\n']).filter_map(|line| line.trim().split_once([' ', '\t', '=']));
        Self(pairs.map(|(key, value)| (key.to_lowercase(), value.trim().trim_start_matches(['=', ' ']))).collect())
    }

    /// A value in braces may run over several lines.
    fn envi(mut text: &'a str) -> Self {
        let mut values = HashMap::new();
        while let Some((before, rest)) = text.split_once('=') {
            let key = before.rsplit(['\r', '\n']).next().unwrap_or(before);
            let rest = rest.trim_start_matches([' ', '\t']);
            let ends: &[char] = if rest.starts_with('{') { &['}'] } else { &['\r', '\n'] };
            let value;
            (value, text) = rest.split_once(ends).unwrap_or((rest, ""));
            values.insert(key.trim().to_lowercase(), value.trim_start_matches('{').trim());
        }
        Self(values)
    }

    fn word(&self, key: &str) -> Option<String> {
        self.0.get(key).map(|value| value.to_lowercase())
    }

    /// The value of the first of these keys that it has.
    fn number(&self, keys: &[&str]) -> Outcome<Option<f64>> {
        let Some((key, value)) = keys.iter().find_map(|key| self.0.get_key_value(*key)) else { return Ok(None) };
        aux_xml::named_number(Some(value), &format!("`{key}`"))
    }

    fn count(&self, key: &str) -> Outcome<Option<u64>> {
        match self.number(&[key])? {
            Some(count) if count < 0.0 || count.fract() != 0.0 => {
                Err(format!("its `{key}` must be a whole number").into())
            }
            count => Ok(count.map(|count| count as u64)),
        }
    }

    /// The columns and rows of its one band.
    fn size(&self, [columns, rows, bands]: [&str; 3]) -> Outcome<[u64; 2]> {
        if let Some(bands) = self.count(bands)?.filter(|&bands| bands != 1) {
            return Err(format!("it has {bands} bands, but must have one; `gdal_translate -b 1` extracts one").into());
        }
        let require = |key: &str| Outcome::Ok(self.count(key)?.ok_or_else(|| format!("it has no `{key}`"))?);
        Ok([require(columns)?, require(rows)?])
    }
}

/// `length` is the samples' file's, in bytes.
fn esri(header: &Header, is_float: bool, length: u64) -> Outcome<Layout> {
    let [columns, rows] = header.size(["ncols", "nrows", "nbands"])?;
    let no_data = header.number(&["nodata", "nodata_value"])?;
    let bytes = header
        .count("nbits")?
        .map_or(if is_float { 4 } else { length / columns.saturating_mul(rows).max(1) }, |bits| bits / 8);
    let format = match header.word("pixeltype").as_deref().map(|name| &name.as_bytes()[..name.len().min(1)]) {
        Some(b"f") => SampleType::FLOAT,
        Some(b"s") => SampleType::SIGNED,
        Some(_) => SampleType::UNSIGNED,
        None if is_float => SampleType::FLOAT,
        // Surveys' headers leave it out, though their samples are signed.
        None if bytes > 1 && no_data.is_none_or(|hole| hole <= f64::from(i16::MAX)) => SampleType::SIGNED,
        None => SampleType::UNSIGNED,
    };
    let order =
        header.word("byteorder").map(|name| if name.starts_with('m') { ByteOrder::Big } else { ByteOrder::Little });
    let step = header.number(&["xdim", "cellsize", "dx"])?.zip(header.number(&["ydim", "cellsize", "dy"])?);
    let transform = step.map(|(across, down)| {
        let east =
            header.number(&["ulxmap", "xllcenter"])?.or(header.number(&["xllcorner"])?.map(|east| east + across / 2.0));
        let south = header.number(&["yllcenter"])?.or(header.number(&["yllcorner"])?.map(|north| north + down / 2.0));
        let north = header.number(&["ulymap"])?.unwrap_or(south.unwrap_or(0.0) + down * (rows as f64 - 1.0));
        Outcome::Ok(Transform { first: DVec2::new(east.unwrap_or(0.0), north), step: DVec2::new(across, -down) })
    });
    Ok(Layout {
        columns,
        rows,
        sample: SampleType::new(format, bytes as usize)?,
        order,
        start: header.count("skipbytes")?.unwrap_or(0),
        stride: header.count("totalrowbytes")?,
        facts: Facts { transform: transform.transpose()?, no_data, ..Facts::default() },
    })
}

fn envi(header: &Header) -> Outcome<Layout> {
    let [columns, rows] = header.size(["samples", "lines", "bands"])?;
    let (format, bytes) = match header.count("data type")?.unwrap_or(0) {
        1 => (SampleType::UNSIGNED, 1),
        code @ (2 | 3) => (SampleType::SIGNED, 2 * (code - 1)),
        code @ (4 | 5) => (SampleType::FLOAT, 4 * (code - 3)),
        code @ (12 | 13) => (SampleType::UNSIGNED, 2 * (code - 11)),
        code => return Err(format!("its `data type` {code} is not supported").into()),
    };
    let (transform, named_system) = header.word("map info").as_deref().map(map_info).transpose()?.unzip();
    let Facts { crs, statement, .. } = wkt::facts(header.0.get("coordinate system string").unwrap_or(&""))?;
    let facts = Facts {
        transform,
        crs: crs.or(named_system.unwrap_or_default()),
        statement,
        no_data: header.number(&["data ignore value"])?,
        offset: header.number(&["data offset values"])?,
        scale: header.number(&["data gain values"])?,
        unit: header.word("data units"),
    };
    let order = header.count("byte order")?.map(|code| if code == 1 { ByteOrder::Big } else { ByteOrder::Little });
    let sample = SampleType::new(format, bytes as usize)?;
    let start = header.count("header offset")?.unwrap_or(0);
    Ok(Layout { columns, rows, sample, order, start, stride: None, facts })
}

/// The projection's name, a pixel's corner counted from 1, its easting and northing, the steps, a UTM zone and
/// its hemisphere, and named items.
fn map_info(text: &str) -> Outcome<(Transform, Crs)> {
    let items: Vec<_> = text.split(',').map(str::trim).collect();
    let named = |name: &str| items.iter().find_map(|item| item.strip_prefix(name)?.trim_start().strip_prefix('='));
    let numbers = items.iter().skip(1).take(6).map(|item| number::parse(item)).collect::<Option<Vec<_>>>();
    let Some(&[column, row, east, north, across, down]) = numbers.as_deref() else {
        return Err("its `map info` lacks a number".into());
    };
    let step = DVec2::new(across, -down);
    let turn = named("rotation").and_then(number::parse).unwrap_or(0.0);
    let first = DVec2::new(east, north) - (DVec2::new(column, row) - 1.0) * step;
    let axes = named("units").and_then(MapUnit::named).map(Axes::in_unit);
    let zone = items.get(7).filter(|_| items[0] == "utm").and_then(|zone| number::parse(zone));
    let parameters = zone.map(|zone| Parameters::of_utm(zone, items.get(8) == Some(&"south")));
    let crs = Crs {
        axes: axes.or(items[0].starts_with("geographic").then_some(Axes::DEGREES)).or(zone.map(|_| Axes::METRES)),
        identity: Identity { parameters, ..Identity::default() },
        ..Crs::default()
    };
    Ok((Transform::unrotated(first, step, step * turn)?.centred(), crs))
}
