//! The settings for what is built along the roads of drained land.

use super::Recipe;
use crate::error::{Error, check_range};
use crate::settings::{Settings, choices, settings};

const MAX_VILLAGE_RULES: usize = 16;

choices! {
    /// How a building looks. It also decides the pitch of its roof.
    pub enum BuildingStyle {
        /// Plaster under steep tiles.
        Gabled = "gabled",
        /// Timber on a white ground floor, under wide eaves.
        Chalet = "chalet",
        /// Stone under slates.
        Cottage = "cottage",
        /// Mud brick with a flat roof: one plain box.
        Adobe = "adobe",
        /// A belfry with a spire.
        Tower = "tower",
    }
}

settings! {
    /// Bridges that carry the roads over the rivers. Without them, roads have fords.
    pub struct Bridges {
        /// About how far apart the piers are, in metres.
        span: f64 = 12.0, in 6.0..=60.0;
        /// The colour of the stone.
        colour: [u8; 3] = [0x96, 0x8e, 0x7e];
    }
}

settings! {
    /// A kind of village. A junction takes the first rule that has its biome.
    pub struct VillageRule {
        /// The biomes that it keeps to. Without any, it stands anywhere.
        biomes: Vec<String> = Vec::new();
        /// The share of the forks and confluences that have one. Other bends of the valleys get half as many.
        share: f64 = 0.75, in 0.0..=1.0;
        /// The fewest buildings.
        min_houses: u32 = 10, in 1..=60;
        /// The most buildings.
        max_houses: u32 = 60, in 1..=120;
        /// The most fields round it.
        fields: u32 = 36, in 0..=100;
        /// How its houses look, and how its name sounds.
        style: BuildingStyle = BuildingStyle::Gabled, but ["tower"];
        /// The colour of all its walls, in place of the style's own mixture.
        wall_colour: Option<[u8; 3]> = None;
        /// The same for its roofs.
        roof_colour: Option<[u8; 3]> = None;
        /// A kind of building of your own, for your engine to draw.
        name: String = String::new();
    }
}

impl Recipe {
    pub(super) fn check_villages(&self) -> Result<(), Error> {
        check_range("the number of village rules", self.villages.len(), 0..=MAX_VILLAGE_RULES)?;
        for (number, rule) in (1..).zip(&self.villages) {
            let owner = format!("village {number}: ");
            rule.clone().check(&owner)?;
            check_range(format_args!("{owner}max_houses"), rule.max_houses, rule.min_houses..=120)?;
        }
        if self.drainage.is_none() && (self.bridges.is_some() || !self.villages.is_empty()) {
            let allowed = "there for [bridges] and [[village]] to stand on, as in the preset `mainland`";
            return Err(Error::out_of_range("drainage", format_args!("missing"), allowed));
        }
        self.bridges.clone().map_or(Ok(()), |mut bridges| bridges.check("bridges: "))
    }
}
