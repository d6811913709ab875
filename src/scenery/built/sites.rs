//! Which junctions have villages, and a memory of what has been laid out round them.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use arc_swap::ArcSwapOption;
use glam::{DVec3, I64Vec2, Vec3Swizzles};

use super::Settlement;
use super::names::name_of;
use crate::random::Random;
use crate::recipe::{BiomeSet, Bridges, Recipe, VillageRule};
use crate::scenery::Scenery;
use crate::source::edited::Rectangle;
use crate::source::{Crossroads, Drained, Line, Network};

/// About the bytes of a village with its bridges.
const SETTLEMENT_BYTES: usize = 50_000;
const MAX_SLOTS: usize = 512;
/// In metres: how far from its node a village looks for a bridge, and about how far from that its centre is.
const BRIDGE_SEARCH: f32 = 480.0;
const BRIDGEHEAD: f64 = 35.0;

/// A village of a recipe's [rules](crate::VillageRule).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Village {
    /// No other within 40 km has it.
    pub name: String,
    /// On the surface of its road.
    pub centre: DVec3,
}

#[derive(Clone)]
pub(crate) struct Sites {
    pub bridges: Bridges,
    pub rules: Arc<[(VillageRule, BiomeSet)]>,
    random: Random,
    memory: Arc<Memory>,
}

/// Any slot can hold any settlement, and the oldest gives way.
struct Memory {
    /// A hash of each slot's node, which spares opening the others.
    keys: Vec<AtomicU64>,
    slots: Vec<ArcSwapOption<Settlement>>,
    oldest: AtomicUsize,
}

impl Sites {
    /// `None` where nothing is built.
    pub fn new(recipe: &Recipe, network: Option<&Network>, bytes: usize) -> Option<Self> {
        let Some(Network::Drained(drained)) = network.filter(|network| network.roads().is_some()) else { return None };
        (drained.has_bridges() || !recipe.villages.is_empty()).then(|| Self {
            bridges: recipe.bridges.clone().unwrap_or_default(),
            rules: recipe.villages.iter().map(|rule| (rule.clone(), recipe.biome_set(&rule.biomes))).collect(),
            random: Random::new(recipe.seed).branch_text("villages"),
            memory: Memory::new(bytes),
        })
    }

    pub fn with_memory(&self, bytes: usize) -> Self {
        Self { memory: Memory::new(bytes), ..self.clone() }
    }

    /// Whether the terrain's memory is large enough to lay a settlement out with.
    pub fn has_memory(&self) -> bool {
        self.memory.slots.len() > 8
    }

    pub fn random_at(&self, node: I64Vec2) -> Random {
        self.random.branch(node.x as u64).branch(node.y as u64)
    }

    pub fn hash_into(&self, hash: Random) -> Random {
        let rules: Vec<_> = self.rules.iter().map(|(rule, _)| rule.clone()).collect();
        hash.branch_tables("bridges", std::slice::from_ref(&self.bridges)).branch_tables("village", &rules)
    }
}

impl Memory {
    fn new(bytes: usize) -> Arc<Self> {
        let count = bytes.div_ceil(SETTLEMENT_BYTES).min(MAX_SLOTS);
        let keys = (0..count).map(|_| AtomicU64::default()).collect();
        Arc::new(Self { keys, slots: (0..count).map(|_| ArcSwapOption::empty()).collect(), oldest: 0.into() })
    }

    fn recall(&self, node: I64Vec2, make: impl FnOnce() -> Settlement) -> Arc<Settlement> {
        let key = (node.x as u64) << 32 ^ node.y as u64 ^ 1 << 31;
        let slots = self.keys.iter().zip(&self.slots).filter(|(own, _)| own.load(Relaxed) == key);
        slots.filter_map(|(_, slot)| slot.load_full()).find(|kept| kept.node == node).unwrap_or_else(|| {
            let made = Arc::new(make());
            if let Some(index) = self.oldest.fetch_add(1, Relaxed).checked_rem(self.slots.len()) {
                self.slots[index].store(Some(made.clone()));
                self.keys[index].store(key, Relaxed);
            }
            made
        })
    }
}

impl Scenery {
    #[inline]
    fn built_land(&self) -> Option<(&Sites, &Drained)> {
        let sites = self.sites.as_ref()?;
        if let Network::Drained(drained) = self.network()? { Some((sites, drained)) } else { None }
    }

    /// The nodes whose settlements may reach into a rectangle.
    #[inline]
    pub fn sites_near(&self, [min, max]: Rectangle) -> impl Iterator<Item = I64Vec2> + use<> {
        let around = [min - Settlement::REACH, max + Settlement::REACH];
        self.built_land().map(|(_, drained)| drained.nodes_in(around)).into_iter().flatten().map(|(node, _)| node)
    }

    pub fn settlement(&self, node: I64Vec2) -> Option<Arc<Settlement>> {
        let (sites, drained) = self.built_land()?;
        Some(sites.memory.recall(node, || Settlement::new(self, sites, drained, node)))
    }

    pub fn crossroads(&self, node: I64Vec2) -> Option<Crossroads> {
        self.built_land()?.1.crossroads(node)
    }

    /// The village at a node, without its houses.
    pub fn village(&self, node: I64Vec2) -> Option<Village> {
        let land @ (_, drained) = self.built_land().filter(|(sites, _)| !sites.rules.is_empty())?;
        Some(self.village_at(land, node, &drained.crossroads(node)?)?.0)
    }

    pub(super) fn village_at<'a>(
        &self,
        (sites, drained): (&'a Sites, &Drained),
        node: I64Vec2,
        crossroads: &Crossroads,
    ) -> Option<(Village, &'a VillageRule)> {
        let mut random = sites.random_at(node);
        let is_meeting_place = crossroads.mouths.len() > 2 || crossroads.is_confluence;
        let luck = random.between(0.0, if is_meeting_place { 1.0 } else { 2.0 });
        (luck < 1.0).then_some(())?;
        let survey = self.natural_survey(crossroads.node.as_dvec2());
        let (rule, _) = sites.rules.iter().find(|(_, biomes)| biomes.share(&survey) >= 0.5)?;
        let name = name_of(rule.style, node, sites.random.clone().bits(), &mut random);
        (luck < rule.share).then(|| (Village { name, centre: centre_at(drained, crossroads) }, rule))
    }
}

/// By the bridge over the widest river, on the junction's side of it. With none, it is where an arm leaves the junction.
fn centre_at(drained: &Drained, crossroads: &Crossroads) -> DVec3 {
    let origin = crossroads.node.as_dvec2().extend(0.0).xzy();
    let rivers = drained.rivers_around(crossroads.node, BRIDGE_SEARCH);
    let width_under = |point: DVec3| {
        let is_under = |river: &&Line| {
            let (start, along) = (river.ends[0] - point.xz(), river.ends[1] - river.ends[0]);
            (start + along * (-start.dot(along) / along.length_squared()).clamp(0.0, 1.0)).length()
                < river.width / 2.0 + 5.0
        };
        rivers.iter().find(is_under).map(|river| river.width)
    };
    let roads = drained.roads_around(crossroads.node, BRIDGE_SEARCH);
    let crossings =
        roads.iter().flat_map(|line| line.iter().filter_map(move |&point| Some((width_under(point)?, point, line))));
    let Some((width, crossing, line)) = crossings.max_by(|a, b| a.0.total_cmp(&b.0)) else {
        return crossroads.mouths[0].0;
    };
    let near = line.iter().filter(|point| point.distance(crossing) < width + BRIDGEHEAD);
    origin + *near.min_by(|a, b| a.xz().length_squared().total_cmp(&b.xz().length_squared())).unwrap_or(&crossing)
}
