//! The limits of an edit.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::write::Datum;
use super::{Action, Curve, Edit};
use crate::error::{Error, check_range};
use crate::recipe::{Surface, TALLEST};
use crate::settings::check_name;

/// In metres.
const PLACES: RangeInclusive<f64> = -1e16..=1e16;
const LENGTHS: RangeInclusive<f64> = 1e-3..=1e5;
const HEIGHTS: RangeInclusive<f64> = -1e5..=1e5;
const MAX_POINTS: usize = 1 << 14;
/// A vertex beside a path weighs every piece of it that is in reach, and a leg has at least as many as 8 m do.
/// So a square that is as wide as the path and its blend holds at most this many metres, and 8 times its side.
const MAX_TANGLE: f64 = 4096.0;
const SHORTEST_LEG: f64 = 8.0;
const MAX_NAME_BYTES: usize = 4096;
/// For a side of a block, a side of a building, a bridge's width, and its length.
const BLOCK_SIDES: RangeInclusive<f64> = 0.01..=1000.0;
const BUILDING_SIDES: RangeInclusive<f64> = 1.0..=100.0;
const BRIDGE_WIDTHS: RangeInclusive<f64> = 0.5..=50.0;
const BRIDGE_LENGTHS: RangeInclusive<f64> = 0.1..=2000.0;

impl Edit {
    /// The most metres of roads and paths that a terrain's edits may have together. Each takes about 40 bytes.
    /// Those with a loose curve, as in files of format version 2, do not count.
    pub const MAX_PATH_LENGTH: f64 = 1e7;

    /// The places and the width of a path that the limits on paths apply to.
    fn limited_path(&self) -> Option<(Vec<DVec2>, f64)> {
        self.path().filter(|_| self.curve == Curve::Tight)
    }

    /// Its share of [`Edit::MAX_PATH_LENGTH`]. It is 0 for a path that is refused by itself.
    pub(crate) fn limited_path_length(&self) -> f64 {
        let Some((places, _)) = self.limited_path() else { return 0.0 };
        let length = places.windows(2).map(|leg| leg[0].distance(leg[1]).max(SHORTEST_LEG)).sum();
        if length <= LENGTHS.end() + SHORTEST_LEG * MAX_POINTS as f64 { length } else { 0.0 }
    }

    fn check_tangles(&self) -> Result<(), Error> {
        let Some((places, width)) = self.limited_path() else { return Ok(()) };
        let side = (width + self.blend()).max(SHORTEST_LEG);
        let mut squares = HashMap::new();
        let pieces = places.windows(2).flat_map(|leg| {
            let count = (leg[0].distance(leg[1]) / SHORTEST_LEG).round().max(1.0);
            (0..count as u32).map(move |piece| leg[0].lerp(leg[1], (f64::from(piece) + 0.5) / count))
        });
        for middle in pieces {
            let metres = squares.entry((middle / side).floor().as_i64vec2()).or_insert(0.0);
            *metres += SHORTEST_LEG;
            if *metres > MAX_TANGLE + 8.0 * side {
                return Err(Error::out_of_range(
                    format_args!("the {}'s path", self.kind()),
                    format_args!("crowded into {side} m round {:?}", middle.round().to_array()),
                    "looser there: give it fewer points or a smaller blend",
                ));
            }
        }
        Ok(())
    }

    /// Refuses a key that means nothing for its kind, and a value outside its range.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let kind = self.kind();
        if let Some((key, datum)) = self.optional_keys().find(|(key, _)| !self.takes(key)) {
            let name = format_args!("the {kind}'s {key}");
            return Err(Error::out_of_range(name, format_args!("{datum}"), "left out, since it does not apply here"));
        }
        if self.material == Some(Surface::Water.into()) {
            let name = format_args!("the {kind}'s material");
            return Err(Error::out_of_range(name, "water", "dry; to make a pond, dig below the sea level"));
        }
        for (key, datum) in self.keys() {
            let name = format_args!("the {kind}'s {key}");
            let range = match (key, &datum) {
                (_, Datum::Places(places)) => check_path(kind, places.iter().copied()).map(|()| PLACES)?,
                (_, Datum::Points(points)) if matches!(self.action, Action::Bridge { .. }) => {
                    check_bridge(points).map(|()| PLACES)?
                }
                (_, Datum::Points(points)) => {
                    check_path(kind, points.iter().map(|point| point.xz()))?;
                    if let Some(step) =
                        points.windows(2).find(|pair| pair[0].xz() == pair[1].xz() && pair[0].y != pair[1].y)
                    {
                        return Err(Error::out_of_range(
                            "a road's point",
                            format_args!("at {:?} and {:?} high", step[1].xz().to_array(), step[1].y),
                            "apart from the one before, or as high",
                        ));
                    }
                    let name = format_args!("the height of a road's point");
                    points.iter().try_for_each(|point| check_range(name, point.y, HEIGHTS)).map(|()| PLACES)?
                }
                (_, Datum::Name(text)) => {
                    (key == "name").then(|| check_name(name, text)).transpose()?;
                    check_range(format_args!("the length of {name} in bytes"), text.len(), 1..=MAX_NAME_BYTES)?;
                    continue;
                }
                ("centre", Datum::Triple(centre)) => {
                    check_range("the height of the block's centre", centre.y, HEIGHTS).map(|()| PLACES)?
                }
                ("centre", _) => PLACES,
                ("size", _) if matches!(self.action, Action::Block { .. }) => BLOCK_SIDES,
                ("size", _) if matches!(self.action, Action::Building { .. }) => BUILDING_SIDES,
                ("width", _) if matches!(self.action, Action::Bridge { .. }) => BRIDGE_WIDTHS,
                ("radius" | "size" | "width", _) => LENGTHS,
                ("blend", _) => 0.0..=*LENGTHS.end(),
                ("height", _) if matches!(self.action, Action::PlaceProp { .. }) => 0.1..=50.0 * TALLEST,
                ("slope", _) => -10.0..=10.0,
                ("turn", _) => -360.0..=360.0,
                ("scale", _) => 1e-4..=1e4,
                _ => HEIGHTS,
            };
            datum.numbers().iter().try_for_each(|&number| check_range(name, number, range.clone()))?;
        }
        self.check_tangles()
    }
}

fn check_path(kind: &str, places: impl ExactSizeIterator<Item = DVec2> + Clone) -> Result<(), Error> {
    check_range(format_args!("the {kind}'s number of points"), places.len(), 2..=MAX_POINTS)?;
    let length: f64 = places.clone().zip(places.skip(1)).map(|(from, to)| from.distance(to)).sum();
    check_range(format_args!("the length of the {kind}'s path"), length, LENGTHS)
}

fn check_bridge(points: &[DVec3]) -> Result<(), Error> {
    check_range("the bridge's number of points", points.len(), 2..=1024)?;
    points.iter().try_for_each(|point| check_range("the height of a bridge's point", point.y, HEIGHTS))?;
    let legs: Vec<_> = points.windows(2).map(|pair| pair[1] - pair[0]).collect();
    check_range("the bridge's length", legs.iter().map(|leg| leg.xz().length()).sum(), BRIDGE_LENGTHS)?;
    for (number, leg) in (1..).zip(&legs) {
        check_range(format_args!("the length of the bridge's leg {number}"), leg.xz().length(), BRIDGE_LENGTHS)?;
        check_range(format_args!("the grade of the bridge's leg {number}"), leg.y / leg.xz().length(), -1.0..=1.0)?;
    }
    match legs.windows(2).position(|pair| pair[0].xz().normalize().dot(pair[1].xz().normalize()) < -0.02) {
        Some(index) => Err(Error::out_of_range(
            format_args!("the bridge's turn at point {}", index + 2),
            format_args!("over 90°"),
            "gentler: spread it over more points",
        )),
        None => Ok(()),
    }
}
