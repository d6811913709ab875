//! What covers the ground and what stands on it. Like heights, these are pure functions of position.

mod blend;
mod built;
mod countries;
mod cover;
mod paint;
mod placed;
mod pools;
mod scatter;
mod solids;
mod squares;

use std::sync::Arc;

use glam::{DVec2, I64Vec2};
use rpds::VectorSync;

pub(crate) use self::blend::Blend;
pub(crate) use self::built::{Bridge, Design, Settlement};
use self::built::{Sites, StructureEdits};
pub use self::built::{Structure, StructureKind, Village};
use self::countries::Countries;
pub(crate) use self::countries::Palette;
pub(crate) use self::cover::Cover;
use self::paint::Paint;
pub(crate) use self::paint::{Coating, Painted};
pub(crate) use self::placed::Placed;
use self::placed::PropEdits;
use self::pools::Pools;
pub use self::scatter::Prop;
pub(crate) use self::scatter::{Footing, Scatter};
pub(crate) use self::solids::{Sighting, Solids};
use crate::grid::{CORNERS, Cells, Grid};
use crate::random::Random;
use crate::recipe::{Builder, Layer, NoiseLayer, Origin, PropId, Recipe, Roads, StructureId, SurfaceRules};
use crate::settings::Settings;
use crate::source::edited::{Removal, Zone};
use crate::source::{Budget, Geography, GridSlice, Kernel, Network, Source, Survey};

/// The distance between the samples of a [`Pattern`], in metres.
const PATTERN_SPACING: f64 = 4.0;

#[derive(Clone)]
pub(crate) struct Scenery {
    pub rules: SurfaceRules,
    /// Makes the borders between surfaces ragged.
    pub borders: Pattern,
    pub geography: Option<Arc<Geography>>,
    pub countries: Arc<Countries>,
    pub scatter: Arc<[Scatter]>,
    /// Where trees stand thickly.
    pub stands: Pattern,
    pub random: Random,
    pub paint: Paint,
    pub prop_edits: PropEdits,
    pub pools: Pools,
    pub solids: Solids,
    pub laid_roads: VectorSync<LaidRoad>,
    pub sites: Option<Sites>,
    pub structure_edits: StructureEdits,
}

/// The prop that an edit removes.
pub(crate) struct Removed {
    /// As the edit is to keep it.
    pub id: PropId,
    /// As the rules have it now.
    pub found: Option<PropId>,
    pub place: Option<DVec2>,
}

/// An edit that is a road or a bridge. A bridge is listed once, and counts while it stands.
#[derive(Clone)]
pub(crate) struct LaidRoad {
    pub zone: Zone,
    pub bridge: Option<StructureId>,
}

impl LaidRoad {
    /// Whether a place is on it, or within so many metres of its edge.
    pub fn is_within(&self, metres: f64, place: DVec2) -> bool {
        self.zone.may_meet([place - metres, place + metres]) && self.zone.gap(place, metres) <= metres
    }
}

impl Scenery {
    /// The `network` is the ground's, which the recipe may not have made.
    pub fn new(recipe: &Recipe, ground: &Grid, network: Option<Network>, budget: Budget) -> Self {
        let ([borders, stands], random) = recipe.scenery_streams();
        let sites = Sites::new(recipe, network.as_ref(), budget.solids / 2);
        Self {
            rules: recipe.surface.clone(),
            borders: Pattern::new(borders, 420.0, 0.7),
            geography: Geography::around(network, recipe).map(Arc::new),
            countries: Arc::new(Countries::new(recipe)),
            scatter: Scatter::all(recipe),
            stands: Pattern::new(stands, 1100.0, 0.55),
            random,
            paint: Paint::new(ground).with_memory(budget),
            prop_edits: PropEdits::default(),
            pools: Pools::new(ground).with_memory(budget),
            solids: Solids::new(budget.solids >> u8::from(sites.is_some())),
            laid_roads: VectorSync::default(),
            sites,
            structure_edits: StructureEdits::default(),
        }
    }

    /// The same rules for other ground. It has no edits yet, and needs a [new memory](Self::with_memory).
    pub fn on(&self, ground: &Grid) -> Self {
        Self { paint: Paint::new(ground), ..self.clone() }
    }

    /// It keeps what it remembers of its rules.
    pub fn unedited(&self, ground: &Grid, budget: Budget) -> Self {
        Self {
            paint: Paint::new(ground).with_memory(budget),
            prop_edits: PropEdits::default(),
            pools: Pools::new(ground).with_memory(budget),
            laid_roads: VectorSync::default(),
            structure_edits: StructureEdits::default(),
            ..self.clone()
        }
    }

    pub fn without(&self, removal: &Removal, budget: Budget) -> Self {
        Self { paint: self.paint.without(removal, budget), pools: self.pools.without(removal, budget), ..self.clone() }
    }

    /// A scattered prop goes by where it stood, since its id may be another's by now.
    pub fn prop_to_remove(&self, id: PropId) -> Removed {
        let id = id.located(self.scatter.iter().map(|scatter| &scatter.grid));
        match id.origin {
            Origin::Placed(bits) => Removed { id, found: Some(id), place: Some(bits.map(f64::from_bits).into()) },
            Origin::Scattered(..) => {
                let found = self.candidate_now(id);
                Removed { id, found, place: found.and_then(|found| found.place).or(id.place) }
            }
        }
    }

    /// Drained land shares its memory with its `ground`.
    pub fn with_memory(&self, ground: &dyn Source, budget: Budget) -> Self {
        let shared =
            ground.drained().zip(self.geography.as_ref()).map(|(drained, geography)| Arc::new(geography.on(drained)));
        let geography = shared.or_else(|| self.geography.clone());
        let (paint, pools) = (self.paint.with_memory(budget), self.pools.with_memory(budget));
        let sites = self.sites.as_ref().map(|sites| sites.with_memory(budget.solids / 2));
        let solids = Solids::new(budget.solids >> u8::from(sites.is_some()));
        Self { geography, paint, pools, solids, sites, ..self.clone() }
    }

    /// Whether both come from one call of `new`, and so differ only by edits.
    pub fn has_same_rules(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.borders.0, &other.borders.0)
    }

    #[inline]
    pub fn network(&self) -> Option<&Network> {
        self.geography.as_ref()?.network.as_ref()
    }

    #[inline]
    pub fn roads(&self) -> Option<&Roads> {
        self.network()?.roads()
    }

    /// The water, roads and biomes at (x, z), before any edit.
    #[inline]
    pub fn natural_survey(&self, at: DVec2) -> Survey {
        self.geography.as_ref().map_or(Survey::NOWHERE, |geography| geography.survey(at))
    }

    /// The height that water stands at around a survey's point, in metres, whether or not the ground rises
    /// above it. All that asks about water asks this.
    #[inline]
    pub fn water_in(&self, survey: &Survey) -> Option<f64> {
        let Some(network) = self.network() else { return self.rules.sea_level };
        Some((network.sea_level() + f64::from(survey.water)).max(self.rules.sea_level.unwrap_or(f64::MIN)))
    }

    /// What villages and then edits have laid or cleared at a place. `near` keeps the last settlement at hand.
    #[inline]
    pub fn painted(&self, place: DVec2, near: &mut Option<Arc<Settlement>>) -> Option<Painted> {
        let by_village = self.sites_near([place; 2]).next().and_then(|node| {
            if near.as_ref().is_none_or(|near| near.node != node) {
                *near = self.settlement(node);
            }
            near.as_ref()?.painted(place)
        });
        [by_village, self.paint.at(place)].into_iter().flatten().reduce(Painted::under)
    }

    /// One of the recipe's may have been demolished or undermined since.
    pub fn structure(&self, id: StructureId) -> Option<Arc<Structure>> {
        match id.0 {
            Builder::Edit(_) => self.structure_edits.get(id),
            Builder::Site(node, _) => self.settlement(node)?.structures.iter().find(|own| own.id == id).cloned(),
        }
    }

    pub fn hash_into(&self, hash: Random) -> Random {
        let hash = self.sites.iter().fold(hash, |hash, sites| sites.hash_into(hash));
        let hash =
            hash.branch(self.random.clone().bits()).branch_text(&self.rules.clone().changes_from(Default::default()));
        let rules: Vec<_> = self.scatter.iter().map(|scatter| scatter.rule.clone()).collect();
        self.countries.hash_into(hash.branch_tables("scatter", &rules))
    }
}

/// Noise that mostly lies between -1 and 1, and is the same whatever the terrain's cell size.
#[derive(Clone)]
pub(crate) struct Pattern(Arc<Kernel>);

impl Pattern {
    fn new(seed: u64, wavelength: f64, gain: f64) -> Self {
        let layer = NoiseLayer { amplitude: 0.8, wavelength, gain, lacunarity: 2.9, ..NoiseLayer::default() };
        let layers = vec![Layer::Noise(layer)];
        Self(Arc::new(Kernel::new(&Recipe { seed, cell_size: PATTERN_SPACING, layers, ..Recipe::default() })))
    }

    /// The cell of samples around a point. The pattern has no edge, unlike a terrain.
    fn locate(point: DVec2) -> (I64Vec2, DVec2) {
        let position = point / PATTERN_SPACING;
        (position.floor().as_i64vec2(), position - position.floor())
    }

    pub fn at(&self, point: DVec2) -> f32 {
        let (cell, fraction) = Self::locate(point);
        bilinear(self.0.corners(cell, None), fraction)
    }

    /// The pattern on a rectangle of the points of a grid, row by row. Points that are far apart take the
    /// nearest sample, which is cheaper and looks the same.
    pub fn sample(&self, first: DVec2, spacing: DVec2, points: Cells) -> Vec<f32> {
        // Each column's and each row's sample, and how far past it the point is.
        let lines = |axis: usize| {
            (points.first[axis]..=points.last[axis]).map(|line| Self::locate(first + spacing * line as f64))
        };
        let (columns, rows): (Vec<_>, Vec<_>) = (lines(0).collect(), lines(1).collect());
        let point =
            |column: &(I64Vec2, DVec2), row: &(I64Vec2, DVec2)| (column.0.with_y(row.0.y), column.1.with_y(row.1.y));
        let points = rows.iter().flat_map(|row| columns.iter().map(move |column| point(column, row)));
        if spacing.max_element() < PATTERN_SPACING {
            let first = point(&columns[0], &rows[0]).0;
            let size = point(&columns[columns.len() - 1], &rows[rows.len() - 1]).0 - first + 2;
            let mut samples = vec![0.0; size.element_product() as usize];
            self.0.fill(GridSlice::new(first, 1, size.x as usize, &mut samples));
            let sample = |at: I64Vec2| samples[(at.y * size.x + at.x) as usize];
            return points
                .map(|(cell, fraction)| bilinear(CORNERS.map(|corner| sample(cell - first + corner)), fraction))
                .collect();
        }
        let nearest: Vec<_> = points.map(|(cell, _)| cell).collect();
        let mut values = vec![0.0; nearest.len()];
        self.0.vertices(&nearest, &mut values);
        values
    }
}

fn bilinear([a, b, c, d]: [f32; 4], fraction: DVec2) -> f32 {
    let (north, south) = (a + (b - a) * fraction.x as f32, c + (d - c) * fraction.x as f32);
    north + (south - north) * fraction.y as f32
}
