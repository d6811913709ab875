//! Recipes: the plain data that a world is made from.

mod course;
pub(crate) mod edit;
mod geography;
mod height_map;
mod import_options;
mod item;
pub(crate) mod layers;
mod map_unit;
mod materials;
mod prop_id;
mod prop_kinds;
mod read;
mod region;
mod scenery;
mod seeds;
mod structure_id;
#[cfg(test)]
mod tests;
mod villages;
mod write;

use std::ops::RangeInclusive;

pub use course::Obstacle;
pub use edit::{Area, Edit, KeyValue, Named};
pub use geography::{Biome, Climate, Drainage, Material, Rivers, Roads};
pub(crate) use geography::{BiomeSet, MAX_BIOMES, MAX_CLIMATES};
pub use height_map::HeightMap;
pub use import_options::{ByteOrder, Encoding, ImportOptions, NoData};
pub(crate) use item::{Item, normalise};
pub use layers::*;
pub use map_unit::MapUnit;
pub(crate) use materials::Site;
pub use materials::Surface;
pub(crate) use materials::Texture;
pub use prop_id::PropId;
pub(crate) use prop_id::{Origin, ScatterGrid};
pub use prop_kinds::PropKind;
pub(crate) use prop_kinds::{Bulk, Soil, TALLEST, Tint};
pub(crate) use read::read_document;
pub use region::Region;
pub(crate) use region::RegionKind;
pub(crate) use scenery::Band;
pub use scenery::{ScatterRule, SurfaceRules};
pub(crate) use structure_id::Builder;
pub use structure_id::StructureId;
pub use villages::{Bridges, BuildingStyle, VillageRule};

use crate::error::{Error, check_range, suggest};
use crate::settings::Settings;

/// The `version` that recipes are written in, and the newest that is read.
const VERSION: u64 = 3;
const MAX_LAYERS: usize = 32;
const MAX_SCATTER_RULES: usize = 32;

/// The legal distances between the vertices of endless ground, in metres.
pub(crate) const CELL_SIZES: RangeInclusive<f64> = 0.01..=1000.0;

fn check_lattice(cells: u64) -> Result<u32, Error> {
    let known = [4, 8, 16, 32].into_iter().find(|&known| u64::from(known) == cells);
    known.ok_or_else(|| Error::out_of_range("lattice", cells, "4, 8, 16 or 32 cells, or left out"))
}

/// Everything that decides a world. It reads and prints as TOML.
///
/// ```
/// use everground::{Recipe, Terrain};
///
/// let recipe: Recipe = r#"
///     version = 3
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
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recipe {
    /// Any number. Each gives an unrelated world of the same kind.
    pub seed: u64,
    /// The distance between vertices in metres, from 0.01 to 1,000.
    pub cell_size: f64,
    /// Puts the ground in two tiers, with this many cells between the control points of the coarse one: 4, 8, 16 or 32.
    /// That is another surface, which is several times as quick to ask again.
    pub lattice: Option<u32>,
    /// Up to 32 layers, applied in order.
    pub layers: Vec<Layer>,
    /// What the ground is made of.
    pub surface: SurfaceRules,
    /// Up to 32 rules that place trees and rocks.
    pub scatter: Vec<ScatterRule>,
    /// Changes to places, applied in order after the layers.
    pub edits: Vec<Edit>,
    /// Up to 4 masks for biomes to be drawn from.
    pub climates: Vec<Climate>,
    /// Up to 8 kinds of country, each over those before it.
    pub biomes: Vec<Biome>,
    /// Up to 16 materials of your own. Where two could lie, the later one does.
    pub materials: Vec<Material>,
    /// The sea, the rivers and the lakes. They need a sea level.
    pub rivers: Option<Rivers>,
    /// Ranges and seas that water has carved, with rivers of their own. It needs a sea level.
    pub drainage: Option<Drainage>,
    /// Up to 64 ranges, seas and biomes in places of your choosing. They need drainage.
    pub regions: Vec<Region>,
    /// The roads. They need rivers or drainage.
    pub roads: Option<Roads>,
    /// What carries the roads over the rivers, in place of fords. They need drainage.
    pub bridges: Option<Bridges>,
    /// Up to 16 kinds of village, which stand along the roads. They need drainage.
    pub villages: Vec<VillageRule>,
    /// The ground, if it is read from files. The layers, the cell size, the lattice, the drainage, the regions, the rivers, the roads and what stands along them then play no part.
    pub height_map: Option<HeightMap>,
}

/// [Pinning the seeds](Recipe::pin_seeds) makes no difference.
impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        self.edits == other.edits && self.has_settings_of(other)
    }
}

/// Declares what goes through every part of a recipe but its edits.
macro_rules! by_parts {
    ($($part:ident),*) => {
        impl Recipe {
            /// Whether the two are equal but for their edits.
            pub fn has_settings_of(&self, other: &Recipe) -> bool {
                let Self { $($part,)* edits: _ } = self.pinned_settings();
                let other = other.pinned_settings();
                $($part == other.$part)&&*
            }

            /// A three-way merge: it takes each part in which `changed` differs from `base`, unless it differs there
            /// itself. Returns the names of the parts that it has not taken.
            #[doc(hidden)]
            pub fn merge_settings(&mut self, base: &Recipe, changed: &Recipe) -> Vec<&'static str> {
                self.pin_seeds();
                let [base, changed] = [base, changed].map(Self::pinned_settings);
                let mut refused = Vec::new();
                $(
                    if changed.$part != base.$part && changed.$part != self.$part {
                        match self.$part == base.$part {
                            true => self.$part = changed.$part,
                            false => refused.push(stringify!($part)),
                        }
                    }
                )*
                refused
            }
        }
    };
}
by_parts!(
    seed, cell_size, lattice, layers, surface, scatter, climates, biomes, materials, rivers, drainage, regions, roads,
    bridges, villages, height_map
);

/// Flat grass at height 0, with 1 m cells.
impl Default for Recipe {
    fn default() -> Self {
        Self {
            seed: 0,
            cell_size: 1.0,
            lattice: None,
            layers: Vec::new(),
            surface: SurfaceRules::default(),
            scatter: Vec::new(),
            edits: Vec::new(),
            climates: Vec::new(),
            biomes: Vec::new(),
            materials: Vec::new(),
            rivers: None,
            drainage: None,
            regions: Vec::new(),
            roads: None,
            bridges: None,
            villages: Vec::new(),
            height_map: None,
        }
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
presets!(
    "highlands",
    "alpine",
    "dunes",
    "canyons",
    "islands",
    "fbm",
    "classic",
    "continent",
    "course",
    "lunar",
    "mainland"
);

impl Recipe {
    /// One of [`Recipe::PRESETS`], in any letter case.
    pub fn preset(name: &str, seed: u64) -> Result<Recipe, Error> {
        let Some(index) = Self::PRESETS.iter().position(|preset| preset.eq_ignore_ascii_case(name)) else {
            return Err(Error::UnknownPreset { name: name.into(), hint: suggest(name, Self::PRESETS) });
        };
        Ok(Recipe { seed, ..PRESET_TEXTS[index].parse()? })
    }

    /// Refuses the first value that is outside its legal range. Edits are checked as they are read or applied.
    pub(crate) fn check(&self) -> Result<(), Error> {
        check_range("cell_size", self.cell_size, CELL_SIZES)?;
        self.lattice.map(|cells| check_lattice(cells.into())).transpose()?;
        check_range("the number of layers", self.layers.len(), 0..=MAX_LAYERS)?;
        check_range("the number of scatter rules", self.scatter.len(), 0..=MAX_SCATTER_RULES)?;
        for (index, layer) in self.layers.iter().enumerate() {
            layer.check_after(&self.layers[..index], &format!("layer {} ({}): ", index + 1, layer.kind()))?;
        }
        for (number, rule) in (1..).zip(&self.scatter) {
            rule.check_whole(&format!("scatter {number}: "))?;
        }
        self.check_rule_ids()?;
        self.surface.clone().check("surface: ")?;
        self.check_geography()
    }

    /// A copy of all but the edits, of which there may be millions.
    pub fn without_edits(&self) -> Self {
        Self {
            layers: self.layers.clone(),
            surface: self.surface.clone(),
            scatter: self.scatter.clone(),
            edits: Vec::new(),
            climates: self.climates.clone(),
            biomes: self.biomes.clone(),
            materials: self.materials.clone(),
            rivers: self.rivers.clone(),
            drainage: self.drainage.clone(),
            regions: self.regions.clone(),
            roads: self.roads.clone(),
            bridges: self.bridges.clone(),
            villages: self.villages.clone(),
            height_map: self.height_map.clone(),
            ..*self
        }
    }
}
