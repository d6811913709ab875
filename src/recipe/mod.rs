//! Recipes: the plain data that a world is made from.

mod layers;
mod read;
mod scenery;
mod write;

use std::ops::RangeInclusive;

pub use layers::{
    CurveLayer, DuneLayer, ErosionLayer, Gate, Generator, Layer, MaskLayer, NoiseCrateLayer, NoiseLayer, RidgeLayer,
    TerraceLayer, WarpLayer,
};
pub use scenery::{PropKind, Scatter, SurfaceRules};

use crate::error::{Error, check_range, suggest};
use crate::settings::Settings;

/// The `version` that this release reads and writes.
const VERSION: u64 = 1;
const MAX_LAYERS: usize = 32;
const MAX_SCATTER_RULES: usize = 8;

/// The legal distances between the vertices of endless ground, in metres.
pub(crate) const CELL_SIZES: RangeInclusive<f64> = 0.01..=1000.0;

/// Everything that decides a world. It reads and prints as TOML.
///
/// ```
/// use everground::{Recipe, Terrain};
///
/// let recipe: Recipe = r#"
///     version = 1
///     seed = 7
///
///     [[layer]]
///     kind = "noise"
///     amplitude = 40
/// "#.parse()?;
/// assert_eq!(recipe.to_string().parse::<Recipe>()?, recipe);
/// let terrain = Terrain::from_recipe(&recipe)?;
/// # Ok::<(), everground::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recipe {
    /// Any number. Each gives an unrelated world of the same kind.
    pub seed: u64,
    /// The distance between vertices in metres, from 0.01 to 1,000.
    pub cell_size: f64,
    /// Up to 32 layers, applied in order.
    pub layers: Vec<Layer>,
    /// What the ground is made of.
    pub surface: SurfaceRules,
    /// Up to 8 rules that place trees and rocks.
    pub scatter: Vec<Scatter>,
}

/// Flat grass at height 0, with 1 m cells.
impl Default for Recipe {
    fn default() -> Self {
        Self { seed: 0, cell_size: 1.0, layers: Vec::new(), surface: SurfaceRules::default(), scatter: Vec::new() }
    }
}

macro_rules! presets {
    ($($name:literal),*) => {
        impl Recipe {
            /// The names that [`Recipe::preset`] takes. The first is the default.
            pub const PRESETS: &[&str] = &[$($name),*];
        }

        const PRESET_TEXTS: &[&str] = &[$(include_str!(concat!("presets/", $name, ".toml"))),*];
    };
}
presets!("highlands", "alpine", "dunes", "canyons", "islands", "fbm", "classic");

impl Recipe {
    /// One of [`Recipe::PRESETS`], in any letter case.
    pub fn preset(name: &str, seed: u64) -> Result<Recipe, Error> {
        let Some(index) = Self::PRESETS.iter().position(|preset| preset.eq_ignore_ascii_case(name)) else {
            return Err(Error::UnknownPreset { name: name.into(), hint: suggest(name, Self::PRESETS) });
        };
        Ok(Recipe { seed, ..PRESET_TEXTS[index].parse()? })
    }

    /// Refuses the first value that is outside its legal range.
    pub(crate) fn check(&self) -> Result<(), Error> {
        check_range("cell_size", self.cell_size, CELL_SIZES)?;
        check_range("the number of layers", self.layers.len(), 0..=MAX_LAYERS)?;
        check_range("the number of scatter rules", self.scatter.len(), 0..=MAX_SCATTER_RULES)?;
        for (number, layer) in (1..).zip(&self.layers) {
            let owner = format!("layer {number} ({}): ", layer.kind());
            layer.clone().check(&owner)?;
            let mut earlier = self.layers[..number - 1].iter();
            if let Some(ends) = layer.gate().and_then(|gate| gate.mask)
                && !earlier.any(|layer| matches!(layer, Layer::Mask(_)))
            {
                return Err(Error::out_of_range(
                    format!("{owner}mask"),
                    ends,
                    "left out, unless a mask layer comes first",
                ));
            }
            if let Layer::Curve(curve) = layer {
                curve.check_shape(&owner)?;
            }
        }
        for (number, rule) in (1..).zip(&self.scatter) {
            rule.clone().check(&format!("scatter {number}: "))?;
            if let Some((lowest, highest)) = rule.min_height.zip(rule.max_height) {
                check_range(format_args!("scatter {number}: max_height"), highest, lowest..=1e5)?;
            }
        }
        self.surface.clone().check("surface: ")
    }
}
