//! Regions: a range, a sea or a biome, put where the user wants it.

use std::fmt::{self, Display, Formatter};
use std::ops::RangeInclusive;

use super::Area;
use super::edit::{Datum, Keys, Outline};
use super::item::Item;
use crate::error::{Error, check_range};
use crate::random::Random;

const MAX_POINTS: usize = 256;
// In metres.
const SIDES: RangeInclusive<f64> = 100.0..=1e6;
const PLACES: RangeInclusive<f64> = -1e16..=1e16;

/// A range, a sea or a biome on an area of a recipe with [`Drainage`](crate::Drainage). It is there before the rivers and
/// roads are laid, so they respond to it. Each lies over those before it, and all lengths are metres.
///
/// ```
/// use everground::{Area, Recipe, Region, Terrain, glam::DVec2};
///
/// let mut recipe = Recipe::preset("mainland", 7)?;
/// recipe.regions.push(Region::sea(Area::disc(DVec2::ZERO, 15_000.0)));
/// assert_eq!(Terrain::from_recipe(&recipe)?.water_level(0.0, 0.0), Some(0.0));
/// # Ok::<(), everground::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    pub(crate) area: Area,
    pub(crate) kind: RegionKind,
    blend: Option<f64>,
    turn: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum RegionKind {
    /// With the height of its summits.
    Range(f64),
    Sea,
    Biome(String),
}

impl Region {
    /// The most that a recipe may have.
    pub const MAX_COUNT: usize = 64;

    /// Land whose `summits` are roughly so high above the sea, up to 4,000 m. With 0 it is a plain.
    pub fn range(area: Area, summits: f64) -> Region {
        Self { area, kind: RegionKind::Range(summits), blend: None, turn: None }
    }

    /// Open water. Its coast lies within a few kilometres of the area's border.
    pub fn sea(area: Area) -> Region {
        Self { area, kind: RegionKind::Sea, blend: None, turn: None }
    }

    /// One of the recipe's [biomes](crate::Biome), whatever the climate.
    pub fn biome(area: Area, name: &str) -> Region {
        Self { area, kind: RegionKind::Biome(name.into()), blend: None, turn: None }
    }

    /// It fades out over so many metres past its area: by default 15,000 for a range, 12,000 for a sea and 6,000 for a biome.
    #[must_use]
    pub fn with_blend(self, metres: f64) -> Region {
        Self { blend: Some(metres), ..self }
    }

    /// Turns a rectangle clockwise, by degrees.
    #[must_use]
    pub fn with_turn(self, degrees: f64) -> Region {
        Self { turn: Some(degrees), ..self }
    }

    pub(crate) fn blend(&self) -> f64 {
        self.blend.unwrap_or(match self.kind {
            RegionKind::Range(_) => 15e3,
            RegionKind::Sea => 12e3,
            RegionKind::Biome(_) => 6e3,
        })
    }

    /// What it is, in a word or two.
    #[cfg(feature = "viewer")]
    pub(crate) fn title(&self) -> String {
        match &self.kind {
            RegionKind::Range(summits) => format!("{summits} m high"),
            RegionKind::Sea => "sea".into(),
            RegionKind::Biome(name) => name.clone(),
        }
    }

    pub(crate) fn turn(&self) -> f64 {
        self.turn.unwrap_or_default()
    }

    pub(super) fn read(table: &Item) -> Result<Self, Error> {
        let mut keys = Keys::of(table)?;
        let area = keys.area()?;
        let kinds = [
            keys.optional("summits", Item::number)?.map(RegionKind::Range),
            keys.optional("sea", Item::flag)?.filter(|&is_sea| is_sea).map(|_| RegionKind::Sea),
            keys.optional("biome", Item::words)?.map(|name| RegionKind::Biome(name.into())),
        ];
        let (blend, turn) = (keys.optional("blend", Item::number)?, keys.optional("turn", Item::number)?);
        keys.finish(table, "region", |_| true)?;
        let Ok([kind]) = <[_; 1]>::try_from(Vec::from_iter(kinds.into_iter().flatten())) else {
            return Err(table.error("a region needs just one of `summits = 2600`, `sea = true` and `biome = \"desert\"`; for two, write it twice"));
        };
        let region = Self { area, kind, blend, turn };
        region.check("the region's ").map(|()| region).map_err(|error| table.error(error))
    }

    fn keys(&self) -> Vec<(&'static str, Datum<'_>)> {
        let kind = match &self.kind {
            RegionKind::Range(summits) => ("summits", Datum::Number(*summits)),
            RegionKind::Sea => ("sea", Datum::True),
            RegionKind::Biome(name) => ("biome", Datum::Name(name)),
        };
        let optional =
            [("turn", self.turn), ("blend", self.blend)].map(|(name, number)| Some((name, Datum::Number(number?))));
        self.area.keys().into_iter().chain([kind]).chain(optional.into_iter().flatten()).collect()
    }

    /// `owner` starts the name of a value in the message.
    pub(super) fn check(&self, owner: &str) -> Result<(), Error> {
        if let Outline::Path { points, .. } = &self.area.0 {
            check_range(format_args!("{owner}number of points"), points.len(), 2..=MAX_POINTS)?;
            let length: f64 = points.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
            check_range(format_args!("{owner}length"), length, SIDES)?;
        }
        if let Some(turn) = self.turn.filter(|_| !matches!(self.area.0, Outline::Rectangle { .. })) {
            return Err(Error::out_of_range(format_args!("{owner}turn"), turn, "left out, unless it has a `size`"));
        }
        self.keys().iter().try_for_each(|(key, datum)| {
            let range = match *key {
                "centre" | "points" => PLACES,
                "summits" => 0.0..=4000.0,
                "turn" => -360.0..=360.0,
                "blend" => 1.0..=1e5,
                _ => SIDES,
            };
            datum
                .numbers()
                .iter()
                .try_for_each(|&number| check_range(format_args!("{owner}{key}"), number, range.clone()))
        })
    }

    /// A key at its default counts as one that is left out.
    pub(crate) fn hash_into(&self, hash: Random) -> Random {
        hash.branch_text(&Self { blend: Some(self.blend()), turn: Some(self.turn()), ..self.clone() }.to_string())
    }
}

/// The lines of its table in a recipe.
impl Display for Region {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.keys().iter().try_for_each(|(name, value)| writeln!(f, "{name} = {value}"))
    }
}
