//! The settings for what changes from region to region: climate, biomes, materials, rivers and roads.

use super::item::normalise;
use super::{Layer, Recipe, Region, RegionKind, Surface, SurfaceRules};
use crate::error::{Error, check_range, suggest};
use crate::settings::{Settings, settings};

pub(crate) const MAX_CLIMATES: usize = 4;
pub(crate) const MAX_BIOMES: usize = 8;
const MAX_MATERIALS: usize = 16;

settings! {
    /// A named mask that biomes are drawn from, such as warmth or rain. It mostly lies between -1 and 1.
    pub struct Climate {
        /// What biomes call it. Its noise comes from its name, so no other part reshuffles it.
        name: String = String::new();
        /// The size of its regions, in metres.
        wavelength: f64 = 30000.0, in 1.0..=1e6;
        /// More octaves give the regions more ragged borders, and slow down rays.
        octaves: u32 = 2, in 1..=16;
        /// Each octave's weight over the one before.
        gain: f64 = 0.45, in 0.0..=1.0;
        /// The strength of its noise.
        amplitude: f64 = 1.0, in 0.0..=10.0;
        /// How far it falls for each kilometre of height. It needs drainage, as the next two do.
        lapse: f64 = 0.0, in -10.0..=10.0;
        /// What it gains in the lee of a high range, and loses where the wind meets one.
        lee: f64 = 0.0, in -10.0..=10.0;
        /// What it gains in the highest ranges. Hills get about a third of that.
        uplift: f64 = 0.0, in -10.0..=10.0;
    }
}

settings! {
    /// A kind of country. Each lies over those before it, so one with no ramps is a background.
    pub struct Biome {
        /// What `Terrain::biome`, layers, materials and scatter rules call it.
        name: String = String::new();
        /// Fades it in as each named climate goes from the first value to the second. The effects multiply.
        climate: Vec<(String, [f64; 2])> = Vec::new(), in -10.0..=10.0;
        /// Fades it in from the first height above the sea to the second, in metres: that of the valleys with rivers, and of the land with drainage. It needs one of those.
        elevation: Option<[f64; 2]> = None, in -1e5..=1e5;
        /// Its own `sand_line`.
        sand_line: Option<f64> = None, in -1e5..=1e5;
        /// Its own `snow_line`.
        snow_line: Option<f64> = None, in -1e5..=1e5;
        /// Its own `rock_line`.
        rock_line: Option<f64> = None, in -1e5..=1e5;
        /// Its own `rock_slope`.
        rock_slope: Option<f64> = None, in 0.0..=90.0;
        /// Its own `scree_slope`.
        scree_slope: Option<f64> = None, in 0.0..=90.0;
        /// Its own `grass_colour`.
        grass_colour: Option<[u8; 3]> = None;
        /// Its own `dry_colour`.
        dry_colour: Option<[u8; 3]> = None;
        /// Its own `sand_colour`.
        sand_colour: Option<[u8; 3]> = None;
        /// Its own `rock_colour`.
        rock_colour: Option<[u8; 3]> = None;
        /// Its own `water_colour`.
        water_colour: Option<[u8; 3]> = None;
        /// Its own `strata`.
        strata: Option<f64> = None, in 0.0..=1.0;
    }
}

settings! {
    /// A material of your own, such as ash or ice. It lies where another would, and has that one's texture.
    pub struct Material {
        /// What `Terrain::material` calls it.
        name: String = String::new();
        /// The surface that it takes the place of.
        replaces: Surface = Surface::Grass;
        /// The biomes that it keeps to. Without any, it lies everywhere.
        biomes: Vec<String> = Vec::new();
        /// Its colour, in place of that surface's.
        colour: Option<[u8; 3]> = None;
        /// The share of its grip that a tyre has on it, in place of that surface's.
        grip: Option<f64> = None, in 0.01..=2.0;
    }
}

settings! {
    /// Land and sea, and the rivers and lakes that drain the land. The layers become relief above its valleys.
    pub struct Rivers {
        /// The distance between the places where rivers join, in metres. It is at least 1,000 cells.
        spacing: f64 = 4000.0, in 3000.0..=20000.0;
        /// How far the valleys typically climb from the sea, in metres.
        rise: f64 = 240.0, in 50.0..=240.0;
        /// Roughly the share of the world that is sea. With less, more rivers end in lakes.
        sea: f64 = 0.34, in 0.05..=0.7;
        /// The width of the largest rivers, in metres.
        width: f64 = 34.0, in 8.0..=40.0;
        /// The share of the springs away from roads that are lakes.
        lakes: f64 = 0.25, in 0.0..=1.0;
        /// Metres from a river or a road over which all relief fades in. With 0, the layers' `valley` gates see to it.
        valley: f64 = 1200.0, in 0.0..=1e4;
    }
}

settings! {
    /// Ranges, plains and seas that water has carved, with their rivers. The layers add to that ground.
    pub struct Drainage {
        /// Roughly the height of the highest ranges, in metres.
        summits: f64 = 3000.0, in 0.0..=4000.0;
        /// Roughly the height of the highest hills between them, in metres.
        hills: f64 = 700.0, in 0.0..=2000.0;
        /// From the crest of a range to the coast, in metres. With more, more rivers end in lakes.
        coast: f64 = 50000.0, in 15000.0..=80000.0;
        /// The width of the largest rivers, in metres.
        river_width: f64 = 36.0, in 8.0..=40.0;
        /// Where the wind comes from, in degrees clockwise from the north.
        wind: f64 = 270.0, in 0.0..=360.0;
        /// The strength of the ledges and cracks on steep ground.
        crags: f64 = 1.0, in 0.0..=2.0;
    }
}

settings! {
    /// A network of roads along the rivers' valleys and over the passes between them.
    pub struct Roads {
        /// In metres.
        width: f64 = 7.5, in 3.0..=16.0;
        /// What they are paved with.
        surface: Surface = Surface::Asphalt, but ["grass", "water"];
    }
}

impl Biome {
    /// The world's rules, with its own in their place.
    pub(crate) fn rules(&self, world: &SurfaceRules) -> SurfaceRules {
        SurfaceRules {
            sand_line: self.sand_line.or(world.sand_line),
            snow_line: self.snow_line.or(world.snow_line),
            rock_line: self.rock_line.or(world.rock_line),
            rock_slope: self.rock_slope.unwrap_or(world.rock_slope),
            scree_slope: self.scree_slope.or(world.scree_slope),
            grass_colour: self.grass_colour.unwrap_or(world.grass_colour),
            dry_colour: self.dry_colour.unwrap_or(world.dry_colour),
            sand_colour: self.sand_colour.unwrap_or(world.sand_colour),
            rock_colour: self.rock_colour.unwrap_or(world.rock_colour),
            water_colour: self.water_colour.unwrap_or(world.water_colour),
            strata: self.strata.unwrap_or(world.strata),
            ..world.clone()
        }
    }
}

/// Some of a recipe's biomes: bit `k` is the one at index `k`. With no bit set, it is the whole world.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct BiomeSet(pub u8);

impl BiomeSet {
    pub fn is_everywhere(self) -> bool {
        self.0 == 0
    }

    pub fn indices(self) -> impl Iterator<Item = usize> {
        crate::inner_loop::set_bits(self.0.into())
    }
}

fn position<'a>(mut names: impl Iterator<Item = &'a String>, name: &str) -> Option<usize> {
    names.position(|known| normalise(known) == normalise(name))
}

impl Recipe {
    pub(crate) fn climate_index(&self, name: &str) -> Option<usize> {
        position(self.climates.iter().map(|climate| &climate.name), name)
    }

    /// The recipe has been checked.
    pub(crate) fn biome_set(&self, names: &[String]) -> BiomeSet {
        let indices = names.iter().filter_map(|name| position(self.biomes.iter().map(|biome| &biome.name), name));
        BiomeSet(indices.fold(0, |bits, index| bits | 1 << index))
    }

    /// Refuses bad values in these parts, and names of them that lead nowhere.
    pub(super) fn check_geography(&self) -> Result<(), Error> {
        let climates = check_named("climate", &self.climates, MAX_CLIMATES, |climate| &climate.name)?;
        let biomes = check_named("biome", &self.biomes, MAX_BIOMES, |biome| &biome.name)?;
        check_named("material", &self.materials, MAX_MATERIALS, |material| &material.name)?;
        let needs_rivers = |owner: String, ends: Option<[f64; 2]>| match (ends, self.has_rivers()) {
            (Some(ends), false) => {
                Err(Error::out_of_range(owner, ends, "left out, unless there is a [rivers] or [drainage] table"))
            }
            _ => Ok(()),
        };
        for (number, biome) in (1..).zip(&self.biomes) {
            check_range(format_args!("biome {number}: the number of climates"), biome.climate.len(), 0..=8)?;
            let names = biome.climate.iter().map(|(name, _)| name);
            check_known(&format!("biome {number}: climate"), names, "climate", &climates)?;
            needs_rivers(format!("biome {number}: elevation"), biome.elevation)?;
        }
        for (number, gate) in (1..).zip(&self.layers).filter_map(|(number, layer)| Some((number, layer.gate()?))) {
            check_known(&format!("layer {number}: biomes"), &gate.biomes, "biome", &biomes)?;
            needs_rivers(format!("layer {number}: valley"), gate.valley)?;
        }
        for (number, rule) in (1..).zip(&self.scatter) {
            check_known(&format!("scatter {number}: biomes"), &rule.biomes, "biome", &biomes)?;
        }
        for (number, material) in (1..).zip(&self.materials) {
            check_known(&format!("material {number}: biomes"), &material.biomes, "biome", &biomes)?;
        }
        check_range("the number of regions", self.regions.len(), 0..=Region::MAX_COUNT)?;
        for (number, region) in (1..).zip(&self.regions) {
            region.check(&format!("region {number}: "))?;
            if let RegionKind::Biome(name) = &region.kind {
                check_known(&format!("region {number}: biome"), [name], "biome", &biomes)?;
            }
        }
        for (number, rule) in (1..).zip(&self.villages) {
            check_known(&format!("village {number}: biomes"), &rule.biomes, "biome", &biomes)?;
        }
        self.check_villages()?;
        self.check_drainage()?;
        self.check_network()
    }

    /// Whether it has rivers of either kind.
    pub fn has_rivers(&self) -> bool {
        self.rivers.is_some() || self.drainage.is_some()
    }

    fn check_drainage(&self) -> Result<(), Error> {
        let Some(drainage) = &self.drainage else {
            let follows_land = |climate: &&Climate| [climate.lapse, climate.lee, climate.uplift] != [0.0; 3];
            let allowed = match self.climates.iter().find(follows_land) {
                _ if !self.regions.is_empty() => "there for a [[region]] to shape, as in the preset `mainland`".into(),
                Some(climate) => format!("there for the `lapse`, `lee` and `uplift` of the climate `{}`", climate.name),
                None => return Ok(()),
            };
            return Err(Error::out_of_range("drainage", format_args!("missing"), allowed));
        };
        drainage.clone().check("drainage: ")?;
        if self.rivers.is_some() {
            return Err(Error::out_of_range(
                "rivers",
                format_args!("there"),
                "left out with [drainage], which has rivers of its own",
            ));
        }
        if let Some(index) = self.layers.iter().position(|layer| matches!(layer, Layer::Curve(_))) {
            let allowed = "another kind with [drainage]: a curve would move the hills and leave their rivers behind";
            return Err(Error::out_of_range(format_args!("layer {}: kind", index + 1), "curve", allowed));
        }
        // Its control points are 16 m apart.
        if ![0.5, 1.0, 2.0, 4.0].contains(&self.cell_size) {
            return Err(Error::out_of_range("with [drainage], cell_size", self.cell_size, "0.5, 1, 2 or 4"));
        }
        match self.lattice.filter(|&cells| f64::from(cells) * self.cell_size != 16.0) {
            Some(cells) => {
                Err(Error::out_of_range("with [drainage], lattice", cells, "left out, since it is always 16 m"))
            }
            None => Ok(()),
        }
    }

    fn check_network(&self) -> Result<(), Error> {
        if let Some(rivers) = &self.rivers {
            rivers.clone().check("rivers: ")?;
            // The lattice counts its cells in 32 bits.
            check_range("with these rivers, cell_size", self.cell_size, 0.01..=rivers.spacing / 1000.0)?;
        }
        if self.has_rivers() && self.surface.sea_level.is_none() {
            return Err(Error::out_of_range(
                "surface: sea_level",
                format_args!("missing"),
                "set for [rivers] or [drainage] to run to, such as `sea_level = 0` under [surface]",
            ));
        }
        match &self.roads {
            Some(_) if !self.has_rivers() => Err(Error::out_of_range(
                "rivers",
                format_args!("missing"),
                "there for [roads] to follow; an empty [rivers] or [drainage] table will do",
            )),
            roads => roads.clone().map_or(Ok(()), |mut roads| roads.check("roads: ")),
        }
    }
}

/// Refuses too many items, a bad setting, and a name that is missing or taken. Returns the names.
fn check_named<'a, T: Settings + Clone>(
    kind: &str,
    items: &'a [T],
    most: usize,
    name: impl Fn(&T) -> &String,
) -> Result<Vec<&'a String>, Error> {
    check_range(format_args!("the number of {kind}s"), items.len(), 0..=most)?;
    let names: Vec<_> = items.iter().map(name).collect();
    for (index, (item, name)) in items.iter().zip(&names).enumerate() {
        let owner = format!("{kind} {}: ", index + 1);
        item.clone().check(&owner)?;
        let allowed =
            if name.trim().is_empty() { "given".into() } else { format!("new, and an earlier {kind} has it") };
        if name.trim().is_empty() || position(names.iter().copied(), name) != Some(index) {
            return Err(Error::out_of_range(owner + "name", name, allowed));
        }
    }
    Ok(names)
}

fn check_known<'a>(
    owner: &str,
    names: impl IntoIterator<Item = &'a String>,
    kind: &str,
    known: &[&String],
) -> Result<(), Error> {
    let Some(name) = names.into_iter().find(|name| position(known.iter().copied(), name).is_none()) else {
        return Ok(());
    };
    let known: Vec<_> = known.iter().map(|name| name.as_str()).collect();
    let hint = if known.is_empty() { "there is none".into() } else { suggest(name, &known) };
    Err(Error::out_of_range(owner, format!("{name:.40}"), format_args!("the name of a [[{kind}]] ({hint})")))
}
