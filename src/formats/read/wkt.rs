//! A coordinate system as text: well-known text in any dialect, or ArcInfo's lines of keys.

use super::crs::{Axes, Crs, Ellipsoid, Mercator, Vertical};
use super::georeference::Statement;
use super::identity::{Identity, Parameters};
use super::input::Outcome;
use super::raster::Facts;
use crate::formats::{MapUnit, number};

/// Real systems nest less than half as deep.
const MAX_DEPTH: usize = 24;

/// `KEYWORD[value, value, CHILD[…]]`.
#[derive(Default)]
struct Node<'a> {
    keyword: &'a str,
    values: Vec<&'a str>,
    children: Vec<Node<'a>>,
}

/// The system, and the text that states it.
pub(super) fn facts(text: &str) -> Outcome<Facts> {
    Ok(Facts { crs: read(text)?, statement: Statement::of_text(text), ..Facts::default() })
}

/// What it does not understand stays unknown.
pub(super) fn read(text: &str) -> Outcome<Crs> {
    let text = text.to_uppercase();
    if !text.contains(['[', '(']) || text.trim_start().starts_with("PROJECTION ") {
        return Ok(arc_info(&text));
    }
    let root = parse(&text).ok_or("its coordinate system has brackets that do not match")?;
    let system = root.find(&["PROJCS", "PROJCRS", "LOCAL_CS", "ENGCRS", "GEOGCS", "GEOGCRS", "GEODCRS"]);
    let vertical = root.find(&["VERT_CS", "VERTCS", "VERTCRS"]).map(vertical).unwrap_or_default();
    Ok(Crs { vertical, ..system.map(horizontal).unwrap_or_default() })
}

fn horizontal(system: &Node) -> Crs {
    let axes = if system.keyword.starts_with("GEO") {
        let degrees = system.unit().map_or(1.0, f64::to_degrees);
        // Radians to a degree are written with few digits.
        let degrees = if (degrees - 1.0).abs() < 1e-6 { 1.0 } else { degrees };
        Some(Axes::Geographic(degrees, system.ellipsoid().unwrap_or(Ellipsoid::WGS_84)))
    } else {
        system.unit().map(Axes::Projected)
    };
    let identity = Identity {
        code: system.epsg_code(),
        parameters: Some(Parameters::new(system.parameters().map(|(_, value)| value))),
        radius: system.ellipsoid().map(|ellipsoid| ellipsoid.equatorial_radius),
    };
    let parameter = |part: &str| system.parameters().find(|(name, _)| name.contains(part)).map(|(_, value)| value);
    let method = system.find(&["PROJECTION", "METHOD"]).and_then(|method| method.values.first());
    let mercator = method
        .is_some_and(|name| is_mercator(name))
        .then(|| Mercator::new(parameter("STANDARD PARALLEL"), parameter("SCALE FACTOR"), parameter("FALSE NORTHING")));
    Crs { axes, identity, mercator, ..Crs::default() }
}

fn vertical(system: &Node) -> Vertical {
    let points_down = |node: &Node| {
        node.values.contains(&"DOWN") || (node.values.contains(&"\"DIRECTION\"") && node.number(1) == Some(-1.0))
    };
    Vertical { unit: system.unit(), is_depth: system.children.iter().any(points_down), code: system.epsg_code() }
}

/// For a projection's name in capitals.
fn is_mercator(name: &str) -> bool {
    name.contains("MERCATOR") && !name.contains("TRANSVERSE") && !name.contains("OBLIQUE")
}

fn parse(text: &str) -> Option<Node<'_>> {
    let mut open = Vec::new();
    let mut node = Node::default();
    let mut start = 0;
    let mut quoted = false;
    for (index, mark) in text.match_indices(['"', '[', '(', ',', ']', ')']) {
        quoted ^= mark == "\"";
        if quoted || mark == "\"" {
            continue;
        }
        let word = text[std::mem::replace(&mut start, index + 1)..index].trim();
        if matches!(mark, "[" | "(") {
            (open.len() < MAX_DEPTH).then_some(())?;
            open.push(std::mem::replace(&mut node, Node { keyword: word, ..Node::default() }));
            continue;
        }
        node.values.extend(Some(word).filter(|word| !word.is_empty()));
        if mark != "," {
            let child = std::mem::replace(&mut node, open.pop()?);
            node.children.push(child);
        }
    }
    open.is_empty().then_some(node)
}

impl Node<'_> {
    /// The first node under it with one of these keywords. An outer one comes before those inside it.
    fn find(&self, keywords: &[&str]) -> Option<&Self> {
        self.children
            .iter()
            .find_map(|child| if keywords.contains(&child.keyword) { Some(child) } else { child.find(keywords) })
    }

    fn epsg_code(&self) -> Option<u32> {
        let id = self.children.iter().find(|child| matches!(child.keyword, "AUTHORITY" | "ID"))?;
        let ["\"EPSG\"", code, ..] = id.values[..] else { return None };
        code.trim_matches('"').parse().ok()
    }

    fn ellipsoid(&self) -> Option<Ellipsoid> {
        let shape = self.find(&["SPHEROID", "ELLIPSOID"])?;
        Some(Ellipsoid::new(shape.number(1)? * shape.unit().unwrap_or(1.0), shape.number(2)?))
    }

    /// The names and values of its projection's parameters.
    fn parameters(&self) -> impl Iterator<Item = (String, f64)> {
        let nodes = self.find(&["CONVERSION"]).unwrap_or(self).children.iter();
        let parameters = nodes.filter(|node| node.keyword == "PARAMETER");
        parameters.filter_map(|node| Some((node.values.first()?.replace('_', " "), node.number(1)?)))
    }

    fn number(&self, index: usize) -> Option<f64> {
        number::parse(self.values.get(index)?)
    }

    /// Metres or radians in its own unit, or else in its first axis's.
    fn unit(&self) -> Option<f64> {
        let own = self.children.iter().find(|child| child.keyword.ends_with("UNIT"));
        let of_axis = || self.children.iter().find(|child| child.keyword == "AXIS")?.unit();
        own.map_or_else(of_axis, |unit| unit.number(1))
    }
}

fn arc_info(text: &str) -> Crs {
    let value = |key: &str| {
        text.split(['\r', '\n'])
            .find_map(|line| line.trim().strip_prefix(key)?.strip_prefix([' ', '\t']))
            .map(str::trim)
    };
    // Its feet are survey feet, and a number is units to a metre.
    let metres = |unit: &str| match MapUnit::named(unit) {
        Some(MapUnit::Feet) => MapUnit::SurveyFeet.metres(),
        named => named.map_or_else(|| number::parse(unit).map(f64::recip), MapUnit::metres),
    };
    let axes = match (value("PROJECTION"), value("UNITS")) {
        (Some("GEOGRAPHIC"), Some("DS")) => Some(Axes::Geographic(1.0 / 3600.0, Ellipsoid::WGS_84)),
        (Some("GEOGRAPHIC"), _) => Some(Axes::DEGREES),
        (_, unit) => unit.and_then(metres).map(Axes::Projected),
    };
    // After this key, each line starts with a parameter. An angle's minutes and seconds follow its degrees.
    let lines = text.split_once("PARAMETERS").map_or("", |(_, rest)| rest).split(['\r', '\n']);
    let listed: Vec<_> = lines.filter_map(|line| number::parse(line.split_whitespace().next()?)).collect();
    let zone = value("ZONE").or(value("FIPSZONE")).and_then(number::parse);
    let parameters = match (value("PROJECTION"), zone) {
        (Some("UTM"), Some(zone)) => {
            let is_south = zone < 0.0 || value("YSHIFT").and_then(number::parse) == Some(1e7);
            Some(Parameters::of_utm(zone.abs(), is_south))
        }
        (None | Some("UTM"), _) => None,
        _ => Some(Parameters::new(listed.iter().copied().chain(zone))),
    };
    let mercator = value("PROJECTION")
        .is_some_and(is_mercator)
        .then(|| Mercator::new(listed.get(1).copied(), None, listed.get(3).copied()));
    let vertical = Vertical { unit: value("ZUNITS").and_then(metres), ..Vertical::default() };
    Crs { axes, identity: Identity { parameters, ..Identity::default() }, mercator, vertical }
}
