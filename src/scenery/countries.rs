//! The rules, colours and materials of each biome, and of the ground outside them all.

use glam::{Vec3, Vec4};

use crate::random::Random;
use crate::recipe::{Biome, BiomeSet, Climate, Material, Recipe, Region, RegionKind, Surface, SurfaceRules};
use crate::source::Survey;

pub(crate) struct Countries {
    /// The biomes' in order, and then that of the rest.
    list: Vec<Country>,
    /// What they were made from, for the revision.
    climates: Vec<Climate>,
    biomes: Vec<Biome>,
    placed: Vec<Region>,
    pub materials: Vec<Material>,
}

pub(crate) struct Country {
    pub name: Option<String>,
    pub rules: SurfaceRules,
    /// What takes the place of each surface.
    materials: [Option<Material>; Surface::ALL.len()],
    palette: Palette,
}

/// sRGB levels, from 0 to 255.
#[derive(Clone, Copy)]
pub(crate) struct Palette {
    surfaces: [Vec3; Surface::ALL.len()],
    /// The colour of dry grass, and then the strength of strata from 0 to 1.
    dry_and_strata: Vec4,
}

impl Palette {
    pub fn of(&self, surface: Surface) -> Vec3 {
        self.surfaces[surface as usize]
    }

    pub fn dry(&self) -> Vec3 {
        self.dry_and_strata.truncate()
    }

    /// `colour` gives each surface's, and with `None` that of dry grass.
    pub fn from_fn(colour: impl Fn(Option<Surface>) -> Vec3) -> Self {
        Self {
            surfaces: std::array::from_fn(|k| colour(Some(Surface::ALL[k]))),
            dry_and_strata: colour(None).extend(0.0),
        }
    }

    #[inline]
    pub fn lerp(&self, other: &Self, share: f32) -> Self {
        Self {
            surfaces: std::array::from_fn(|k| self.surfaces[k].lerp(other.surfaces[k], share)),
            dry_and_strata: self.dry_and_strata.lerp(other.dry_and_strata, share),
        }
    }

    pub fn strata(&self) -> f32 {
        self.dry_and_strata.w
    }
}

impl Country {
    fn new(recipe: &Recipe, index: usize) -> Self {
        let biome = recipe.biomes.get(index);
        let rules = biome.map_or_else(|| recipe.surface.clone(), |biome| biome.rules(&recipe.surface));
        let lies_here = |material: &&Material| {
            let biomes = recipe.biome_set(&material.biomes);
            biomes.is_everywhere() || biomes.indices().any(|other| other == index)
        };
        let materials: [_; Surface::ALL.len()] = std::array::from_fn(|k| {
            recipe.materials.iter().filter(lies_here).rfind(|material| material.replaces == Surface::ALL[k]).cloned()
        });
        let own_colour = |surface: Surface| materials[surface as usize].as_ref().and_then(|material| material.colour);
        let levels = |colour: [u8; 3]| Vec3::from(colour.map(f32::from));
        let colour =
            |surface: Surface| levels(own_colour(surface).unwrap_or_else(|| (surface.traits().colour)(&rules)));
        let palette = Palette {
            surfaces: std::array::from_fn(|k| colour(Surface::ALL[k])),
            dry_and_strata: levels(own_colour(Surface::Grass).unwrap_or(rules.dry_colour)).extend(rules.strata as f32),
        };
        Self { name: biome.map(|biome| biome.name.clone()), rules, materials, palette }
    }
}

impl Countries {
    pub fn new(recipe: &Recipe) -> Self {
        Self {
            list: (0..=recipe.biomes.len()).map(|index| Country::new(recipe, index)).collect(),
            climates: recipe.climates.clone(),
            biomes: recipe.biomes.clone(),
            placed: recipe
                .regions
                .iter()
                .filter(|region| matches!(region.kind, RegionKind::Biome(_)))
                .cloned()
                .collect(),
            materials: recipe.materials.clone(),
        }
    }

    pub fn has_biomes(&self) -> bool {
        self.list.len() > 1
    }

    /// Whether colours can differ from place to place: by biome, or where an edit lays a material that lies nowhere else.
    pub fn has_tints(&self) -> bool {
        self.has_biomes() || self.materials.len() > self.list[0].materials.iter().flatten().count()
    }

    /// The recipe's own material that takes the place of a surface at a survey's point.
    fn own_material(&self, survey: &Survey, surface: Surface) -> Option<&Material> {
        let laid = survey.material.map(|index| &self.materials[usize::from(index)]);
        laid.filter(|laid| laid.replaces == surface).or(self.main(survey).materials[surface as usize].as_ref())
    }

    pub fn material_name(&self, survey: &Survey, surface: Surface) -> &str {
        self.own_material(survey, surface).map_or(surface.name(), |material| &material.name)
    }

    /// The index of that material, if it has a grip of its own.
    pub fn gripping_material(&self, survey: &Survey, surface: Surface) -> Option<u8> {
        let material = self.own_material(survey, surface).filter(|material| material.grip.is_some())?;
        self.materials.iter().position(|listed| listed.name == material.name).map(|index| index as u8)
    }

    pub fn grip(&self, surface: Surface, material: Option<u8>) -> f64 {
        material.and_then(|index| self.materials.get(usize::from(index))?.grip).unwrap_or(surface.traits().grip)
    }

    pub fn has_scree(&self) -> bool {
        self.list.iter().any(|country| country.rules.scree_slope.is_some())
    }

    /// Those that have a share of a point, with that share.
    #[inline]
    pub fn at(&self, survey: &Survey) -> impl Iterator<Item = (&Country, f32)> + use<'_> {
        let shares = survey.shares;
        let count = self.list.len() - 1;
        let rest = 1.0 - shares[..count].iter().sum::<f32>();
        self.list.iter().zip(shares.into_iter().take(count).chain([rest])).filter(|(_, share)| *share > 1e-4)
    }

    /// The one that has all of a point, as it has of most.
    #[inline]
    pub fn sole(&self, survey: &Survey) -> Option<&Country> {
        if !self.has_biomes() {
            return self.list.first();
        }
        survey.shares.iter().position(|&share| share == 1.0).map(|index| &self.list[index])
    }

    /// The one with the largest share.
    pub fn main(&self, survey: &Survey) -> &Country {
        self.at(survey).max_by(|a, b| a.1.total_cmp(&b.1)).map_or(&self.list[0], |(country, _)| country)
    }

    pub fn palette(&self, survey: &Survey) -> Palette {
        let mut blend = Palette { surfaces: [Vec3::ZERO; _], dry_and_strata: Vec4::ZERO };
        for (Country { palette, .. }, share) in self.at(survey) {
            blend.surfaces.iter_mut().zip(palette.surfaces).for_each(|(sum, colour)| *sum += colour * share);
            blend.dry_and_strata += palette.dry_and_strata * share;
        }
        if let Some(laid) = survey.material.map(|index| &self.materials[usize::from(index)]) {
            let colour = laid.colour.unwrap_or_else(|| (laid.replaces.traits().colour)(&self.main(survey).rules));
            blend.surfaces[laid.replaces as usize] = Vec3::from(colour.map(f32::from));
            if laid.replaces == Surface::Grass && laid.colour.is_some() {
                blend.dry_and_strata = blend.of(Surface::Grass).extend(blend.strata());
            }
        }
        blend
    }

    pub fn hash_into(&self, hash: Random) -> Random {
        let Self { climates, biomes, materials, placed, .. } = self;
        let hash = placed.iter().fold(hash, |hash, region| region.hash_into(hash));
        hash.branch_tables("climate", climates).branch_tables("biome", biomes).branch_tables("material", materials)
    }
}

impl BiomeSet {
    /// The share of a point that is theirs.
    #[inline]
    pub fn share(self, survey: &Survey) -> f32 {
        if self.is_everywhere() { 1.0 } else { self.indices().map(|index| survey.shares[index]).sum() }
    }
}
