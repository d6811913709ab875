//! The names of props.

use std::fmt;
use std::str::FromStr;

use glam::{DVec2, I64Vec2};

use super::MAX_SCATTER_RULES;
use crate::error::Error;

/// The lasting name of a [`Prop`](crate::Prop). Edits and later releases keep it, but reordering a
/// recipe's scatter rules does not.
///
/// It prints and parses as `rule:i:j`, or as `at:x:z` for a prop that an edit placed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PropId(pub(crate) Origin);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    /// A scatter rule's index, and a square of its grid.
    Scattered(u8, I64Vec2),
    /// The bits of its x and z.
    Placed([u64; 2]),
}

impl PropId {
    pub(crate) fn placed(place: DVec2) -> Self {
        Self(Origin::Placed((place + 0.0).to_array().map(f64::to_bits)))
    }
}

impl fmt::Display for PropId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Origin::Scattered(rule, square) => write!(f, "{}:{}:{}", rule + 1, square.x, square.y),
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
            let rule =
                origin.parse::<u8>().ok()?.checked_sub(1).filter(|&rule| usize::from(rule) < MAX_SCATTER_RULES)?;
            Some(Self(Origin::Scattered(rule, I64Vec2::new(x.parse().ok()?, z.parse().ok()?))))
        };
        let allowed = "`rule:i:j` with a rule from 1 to 32, or `at:x:z`";
        parse().ok_or_else(|| Error::out_of_range("the prop's id", format_args!("`{text:.60}`"), allowed))
    }
}
