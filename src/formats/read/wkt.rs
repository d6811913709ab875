//! A coordinate system as text: well-known text in any dialect, or ArcInfo's lines of keys.

use super::crs::{Axes, Crs, Ellipsoid};
use super::input::Outcome;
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

/// What it does not understand stays unknown.
pub(super) fn read(text: &str) -> Outcome<Crs> {
    let text = text.to_uppercase();
    if !text.contains(['[', '(']) || text.trim_start().starts_with("PROJECTION ") {
        return Ok(arc_info(&text));
    }
    let root = parse(&text).ok_or("its coordinate system has brackets that do not match")?;
    let horizontal = root.find(&["PROJCS", "PROJCRS", "LOCAL_CS", "ENGCRS", "GEOGCS", "GEOGCRS", "GEODCRS"]);
    let axes = horizontal.and_then(|system| match system.keyword.starts_with("GEO") {
        true => {
            let degrees = system.unit().map_or(1.0, f64::to_degrees);
            // Radians to a degree are written with few digits.
            let degrees = if (degrees - 1.0).abs() < 1e-6 { 1.0 } else { degrees };
            let shape = system.find(&["SPHEROID", "ELLIPSOID"]);
            let shape = shape.and_then(|shape| {
                Some(Ellipsoid::new(shape.number(1)? * shape.unit().unwrap_or(1.0), shape.number(2)?))
            });
            Some(Axes::Geographic(degrees, shape.unwrap_or(Ellipsoid::WGS_84)))
        }
        false => system.unit().map(Axes::Projected),
    });
    let method = horizontal.and_then(|system| system.find(&["PROJECTION", "METHOD"])?.values.first());
    let vertical = root.find(&["VERT_CS", "VERTCS", "VERTCRS"]);
    let points_down = |node: &Node| {
        node.values.contains(&"DOWN") || (node.values.contains(&"\"DIRECTION\"") && node.number(1) == Some(-1.0))
    };
    let (height_unit, is_depth) =
        (vertical.and_then(Node::unit), vertical.is_some_and(|system| system.children.iter().any(points_down)));
    Ok(Crs { axes, height_unit, is_depth, is_mercator: method.is_some_and(|name| is_mercator(name)) })
}

/// For a projection's name in capitals.
pub(super) fn is_mercator(name: &str) -> bool {
    name.contains("MERCATOR") && !name.contains("TRANSVERSE") && !name.contains("OBLIQUE")
}

fn parse(text: &str) -> Option<Node<'_>> {
    let (mut open, mut node, mut start, mut quoted) = (Vec::new(), Node::default(), 0, false);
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
    Crs {
        axes,
        height_unit: value("ZUNITS").and_then(metres),
        is_depth: false,
        is_mercator: value("PROJECTION").is_some_and(is_mercator),
    }
}
