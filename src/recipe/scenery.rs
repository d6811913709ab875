//! The settings for what covers the ground and what stands on it.

use super::PropKind;
use crate::error::{Error, check_range};
use crate::settings::{Settings, settings};

settings! {
    /// What the ground is made of, by height and slope. What no rule claims is grass.
    pub struct SurfaceRules {
        /// The height of the sea, in metres. Without it there is no water.
        sea_level: Option<f64> = None, in -1e5..=1e5;
        /// Sand lies below about this height, in metres.
        sand_line: Option<f64> = None, in -1e5..=1e5;
        /// Snow lies above about this height, in metres.
        snow_line: Option<f64> = None, in -1e5..=1e5;
        /// Bare rock takes over from grass above about this height, in metres.
        rock_line: Option<f64> = None, in -1e5..=1e5;
        /// Ground steeper than about this is bare rock, in degrees.
        rock_slope: f64 = 38.0, in 0.0..=90.0;
        /// Ground from about this steep up to bare rock is scree, in degrees.
        scree_slope: Option<f64> = None, in 0.0..=90.0;
        /// The colour of lush grass.
        grass_colour: [u8; 3] = [0x48, 0x63, 0x2d];
        /// The colour of dry patches in the grass.
        dry_colour: [u8; 3] = [0x7a, 0x7a, 0x44];
        /// The colour of sand.
        sand_colour: [u8; 3] = [0xc2, 0xb0, 0x88];
        /// The colour of rock.
        rock_colour: [u8; 3] = [0x70, 0x6c, 0x64];
        /// The colour of deep water.
        water_colour: [u8; 3] = [0x10, 0x38, 0x48];
        /// How strongly rock shows level bands of colour.
        strata: f64 = 0.15, in 0.0..=1.0;
        /// The share of the sky that is cloud.
        clouds: f64 = 0.4, in 0.0..=1.0;
        /// Thins the air in pictures, to this share of the Earth's. At 0 the sky is black.
        air: Option<f64> = None, in 0.0..=1.0;
    }
}

settings! {
    /// A rule that places one kind of tree or rock. Nothing is placed under water.
    pub struct ScatterRule {
        /// What is placed.
        kind: PropKind = PropKind::Conifer;
        /// The distance between neighbours where they stand thickest, in metres.
        spacing: f64 = 10.0, in 2.0..=1e3;
        /// The typical height, in metres.
        size: f64 = 12.0, in 0.1..=50.0;
        /// With it, heights follow a power law from this up to `size`, and `spacing` is that of those over half of `size`.
        smallest: Option<f64> = None, in 0.005..=50.0;
        /// In that law, the number that exceed a height falls as this power of it. Without one it is 2.5.
        exponent: Option<f64> = None, in 1.0..=4.0;
        /// Roughly the share of the land that has thick stands. All trees use the same stands; other kinds use the gaps.
        cover: f64 = 0.4, in 0.0..=1.0;
        /// How thickly strays stand outside the stands, as a share of the thickest.
        strays: f64 = 0.02, in 0.0..=1.0;
        /// The lowest ground for it, in metres.
        min_height: Option<f64> = None, in -1e5..=1e5;
        /// The highest ground for it, in metres. It thins out over the last 160 m.
        max_height: Option<f64> = None, in -1e5..=1e5;
        /// The steepest ground for it, in degrees.
        max_slope: f64 = 33.0, in 0.0..=90.0;
        /// The gentlest ground for it, in degrees.
        min_slope: Option<f64> = None, in 0.0..=90.0;
        /// The furthest that it stands from the edge of a river or a lake, in metres.
        max_shore: Option<f64> = None, in 0.0..=16.0;
        /// The biomes that it keeps to. It thins out with them.
        biomes: Vec<String> = Vec::new();
        /// A kind of your own, for your engine to draw. `kind` then gives its solid shape, and stands in for it here.
        name: String = String::new();
        /// The first part of its props' ids. Without one, it takes the first that is free.
        id: Option<u32> = None, in 1..=32;
        /// A seed of its own, mixed with the world's. It wins over `seed_index`.
        seed: Option<u64> = None;
        /// Which of the world's seeds for rules it takes. Without one it goes by its `id`, or else takes the first that is free.
        seed_index: Option<u32> = None, in 1..=32;
    }
}

/// Metres between the candidates of the most crowded band.
const LEAST_SPACING: f64 = 0.05;

/// The props of a power law whose heights are within a factor of two. Each band has a grid of its own.
#[derive(Clone, Copy)]
pub(crate) struct Band {
    /// From 0, for the tallest.
    pub index: u8,
    /// In metres.
    pub tallest: f64,
    pub spacing: f64,
    /// How many times as many exceed its least height as its greatest, less one.
    excess: f64,
    exponent: f64,
}

impl Band {
    /// No rule has more.
    pub const MOST: i64 = 16;

    /// For an even chance from 0 to 1.
    pub fn height(&self, chance: f64) -> f64 {
        self.tallest * libm::pow(1.0 + chance * self.excess, -1.0 / self.exponent)
    }
}

impl ScatterRule {
    /// Those of its power law, if it has one.
    pub(crate) fn bands(&self) -> impl Iterator<Item = Band> {
        let exponent = self.exponent.unwrap_or(2.5);
        let power = move |ratio: f64| libm::pow(ratio, exponent);
        (0..Band::MOST as u8).map_while(move |index| {
            let tallest = self.size / f64::from(1_u32 << index);
            let excess = power((tallest / self.smallest.filter(|&smallest| smallest < tallest)?).min(2.0)) - 1.0;
            let crowding = power(self.size / tallest) * excess / (power(2.0) - 1.0);
            Some(Band { index, tallest, spacing: self.spacing / crowding.sqrt(), excess, exponent })
        })
    }

    /// Metres to draw its props out to: so many of their `heights`, unless there would be too many.
    pub(crate) fn reach(&self, heights: f64) -> f64 {
        // Pebbles are what a rover's camera sees most of.
        heights * (self.size * if self.smallest.is_some() { 4.0 } else { 1.0 }).min(1.4 * self.spacing)
    }

    /// Refuses a value outside its range, and heights that leave no room.
    pub(crate) fn check_whole(&self, owner: &str) -> Result<(), Error> {
        self.clone().check(owner)?;
        let refused =
            |key, value: f64, allowed: &str| Err(Error::out_of_range(format!("{owner}{key}"), value, allowed));
        match (self.smallest, self.exponent) {
            (None, Some(exponent)) => return refused("exponent", exponent, "left out, unless `smallest` is set"),
            (Some(smallest), _) if smallest >= self.size => return refused("smallest", smallest, "less than `size`"),
            (Some(smallest), _) if self.bands().any(|band| band.spacing < LEAST_SPACING) => {
                let allowed = "greater, or `spacing` wider, so that the smallest are at least 5 cm apart";
                return refused("smallest", smallest, allowed);
            }
            _ => {}
        }
        let heights = self.min_height.zip(self.max_height);
        heights
            .map_or(Ok(()), |(lowest, highest)| check_range(format_args!("{owner}max_height"), highest, lowest..=1e5))
    }
}
