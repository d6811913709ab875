//! The names of props, and the grids that scattered ones are named by.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use glam::{DVec2, I64Vec2};

use super::{Band, MAX_SCATTER_RULES};
use crate::error::Error;
use crate::random::Random;

/// Candidates keep this share of the spacing from their square's sides, and so from each other.
const INSET: f64 = 0.1;

/// The lasting name of a [`Prop`](crate::Prop). Edits and later releases keep it.
///
/// It prints and parses as `rule:i:j`, with the `id` of its scatter rule, or as `at:x:z` for a prop that an edit placed.
#[derive(Clone, Copy, Debug)]
pub struct PropId {
    pub(crate) origin: Origin,
    /// Where a scattered prop stood, if that is known. It is no part of the name, but lets an edit that fells the
    /// prop outlast a change of the rules.
    pub(crate) place: Option<DVec2>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    /// A scatter rule's id, and a square of its grid.
    Scattered(u8, I64Vec2),
    /// The bits of its x and z.
    Placed([u64; 2]),
}

impl PropId {
    pub(crate) fn placed(place: DVec2) -> Self {
        Self { origin: Origin::Placed((place + 0.0).to_array().map(f64::to_bits)), place: None }
    }

    /// With the place that it has among some rules' grids, unless it has one already.
    pub(crate) fn located<'a>(self, grids: impl IntoIterator<Item = &'a ScatterGrid>) -> Self {
        let on_grid = || grids.into_iter().find_map(|grid| Some(grid.candidate(grid.square_of(self)?).0));
        Self { place: self.place.or_else(on_grid), ..self }
    }
}

impl PartialEq for PropId {
    fn eq(&self, other: &Self) -> bool {
        self.origin == other.origin
    }
}

impl Eq for PropId {}

impl Hash for PropId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.origin.hash(state);
    }
}

impl fmt::Display for PropId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.origin {
            Origin::Scattered(rule_id, square) => write!(f, "{rule_id}:{}:{}", square.x, square.y),
            Origin::Placed([x, z]) => write!(f, "at:{:?}:{:?}", f64::from_bits(x), f64::from_bits(z)),
        }
    }
}

impl FromStr for PropId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let (origin, place) = text.trim().split_once(':')?;
            let (x, z) = place.split_once(':')?;
            if origin == "at" {
                return Some(DVec2::new(x.parse().ok()?, z.parse().ok()?))
                    .filter(|at| at.is_finite())
                    .map(Self::placed);
            }
            let rule_id = origin.parse().ok().filter(|id| (1..=MAX_SCATTER_RULES as u8).contains(id))?;
            let square = I64Vec2::new(x.parse().ok()?, z.parse().ok()?);
            Some(Self { origin: Origin::Scattered(rule_id, square), place: None })
        };
        let allowed = "`rule:i:j` with a rule from 1 to 32, or `at:x:z`";
        parse().ok_or_else(|| Error::out_of_range("the prop's id", format_args!("`{text:.60}`"), allowed))
    }
}

/// Where the props of a scatter rule may stand: one candidate in each square.
#[derive(Clone)]
pub(crate) struct ScatterGrid {
    pub rule_id: u8,
    /// The side of a square, in metres.
    pub spacing: f64,
    /// The bands of a power law take turns in the first number of an id.
    pub band: Option<Band>,
    pub random: Random,
}

impl ScatterGrid {
    /// The place of a square's candidate, and the rest of its randomness.
    #[inline]
    pub fn candidate(&self, square: I64Vec2) -> (DVec2, Random) {
        let mut random = self.random.branch(square.x as u64).branch(square.y as u64);
        let within = DVec2::from([(); 2].map(|()| random.between(INSET, 1.0 - INSET)));
        ((square.as_dvec2() + within) * self.spacing, random)
    }

    pub fn square_at(&self, place: DVec2) -> I64Vec2 {
        (place / self.spacing).floor().as_i64vec2()
    }

    /// The id of the candidate at `place`.
    pub fn id_at(&self, place: DVec2) -> PropId {
        let square = self.square_at(place);
        let named = self.band.map_or(square, |band| square.with_x(square.x * Band::MOST + i64::from(band.index)));
        PropId { origin: Origin::Scattered(self.rule_id, named), place: Some(place) }
    }

    /// The square that an id names, if it is one of this grid's.
    pub fn square_of(&self, id: PropId) -> Option<I64Vec2> {
        match (id.origin, self.band) {
            (Origin::Scattered(rule_id, square), None) if rule_id == self.rule_id => Some(square),
            (Origin::Scattered(rule_id, named), Some(band)) if rule_id == self.rule_id => {
                let is_own = named.x.rem_euclid(Band::MOST) == i64::from(band.index);
                is_own.then(|| named.with_x(named.x.div_euclid(Band::MOST)))
            }
            _ => None,
        }
    }
}
