//! Lays out a stage: a line of checkpoints, on and off the road, that a seed decides. Where there are
//! villages, the even seeds run from one to the next.

use std::f64::consts::PI;

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::error::{Error, check_point, check_range};
use crate::random::Random;
use crate::terrain::Terrain;
use crate::vehicle::{Buggy, BuggySettings, RoadWalk, bearing, compass};

/// Metres: the length of a leg on endless ground, and how far from its place a seed can put the start.
const LEG: f64 = 380.0;
const START_REACH: f64 = 30_000.0;
/// Metres from a village within which another may end a stage.
const NEIGHBOURHOOD: f64 = 16_000.0;
/// Directions that are weighed for a leg across country.
const TRIES: u32 = 24;

/// With the world, it decides a stage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StageKey {
    pub seed: u64,
    pub checkpoints: u32,
    /// Where it starts. Without it, the seed chooses.
    pub near: Option<DVec2>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    pub key: StageKey,
    /// On the line, at rest.
    pub buggy: Buggy,
    pub checkpoints: Vec<DVec3>,
}

impl StageKey {
    pub const MAX_CHECKPOINTS: u32 = 100;
}

impl Stage {
    /// Metres from a checkpoint within which it is passed.
    pub const GATE_RADIUS: f64 = 12.0;

    pub fn new(terrain: &Terrain, key: StageKey) -> Result<Self, Error> {
        check_range("the number of checkpoints", key.checkpoints, 1..=StageKey::MAX_CHECKPOINTS)?;
        check_point("the stage's place", key.near.unwrap_or_default().extend(0.0))?;
        let mut random = Random::new(key.seed).branch_text("stage");
        let [min, max] = terrain.extent();
        let reach = (0.3 * (max - min)).min(DVec2::splat(START_REACH));
        let chosen = (min + max) / 2.0 + reach * DVec2::from([(); 2].map(|()| random.between(-1.0, 1.0)));
        let place = key.near.unwrap_or(chosen);
        if let Some(stage) = key.seed.is_multiple_of(2).then(|| Self::between_villages(terrain, key, place)).flatten() {
            return Ok(stage);
        }
        let mut way = compass(random.between(-PI, PI));
        let mut road = RoadWalk::join(terrain, place, way, f64::INFINITY);
        let place = road.map_or(place, |road| road.point.xz());
        let no_room = || Error::NoRoute { message: "the ground has no room for a stage".into() };
        let start = Buggy::find_start(terrain, place.x, place.y).ok_or_else(no_room)?;

        let leg = LEG.min((max - min).min_element() / 5.0);
        let mut last = start;
        let mut checkpoints = Vec::new();
        let mut first_way = road.map(|road| road.direction);
        for number in 0..key.checkpoints {
            let length = leg * random.between(0.8, 1.2);
            // Two legs along the road, one away from it, and one back.
            road = road.filter(|_| number % 4 < 2).and_then(|road| along_road(terrain, road, length));
            let next = match road {
                Some(road) => road.point,
                None => {
                    let (next, rejoined) = across_country(terrain, last, way, length, number % 4 != 2, &mut random);
                    road = rejoined;
                    next.ok_or_else(no_room)?
                }
            };
            way = road.map_or((next.xz() - last).normalize_or(way), |road| road.direction);
            first_way.get_or_insert(way);
            last = next.xz();
            checkpoints.push(next);
        }
        let heading = bearing(first_way.unwrap_or(way));
        Ok(Self {
            key,
            buggy: Buggy::spawn_with(terrain, start.x, start.y, heading, BuggySettings::default())?,
            checkpoints,
        })
    }

    /// From the village that is nearest to a place, by road to the nearest of its neighbours.
    fn between_villages(terrain: &Terrain, key: StageKey, place: DVec2) -> Option<Self> {
        let start = terrain.nearest_village(place.x, place.y, START_REACH)?.centre.xz();
        let others = terrain.villages_in(start - NEIGHBOURHOOD, start + NEIGHBOURHOOD).ok()?;
        let routes = others.iter().filter_map(|other| terrain.road_route(start, other.centre.xz()).ok());
        let route = routes.filter(|route| route.len() > key.checkpoints as usize).min_by_key(Vec::len)?;
        let checkpoint = |number: u32| route[(route.len() - 1) * number as usize / key.checkpoints as usize];
        let heading = bearing((route[2.min(route.len() - 1)] - route[0]).xz());
        let buggy = Buggy::spawn_with(terrain, start.x, start.y, heading, BuggySettings::default()).ok()?;
        Some(Self { key, buggy, checkpoints: (1..=key.checkpoints).map(checkpoint).collect() })
    }
}

fn along_road(terrain: &Terrain, mut road: RoadWalk, mut length: f64) -> Option<RoadWalk> {
    while length > 0.0 {
        let next = road.next(terrain)?;
        (road, length) = (next, length - next.point.distance(road.point).max(1.0));
    }
    Some(road)
}

/// The end of the easiest of some legs, and the road there if it `wants_road` and found one.
fn across_country(
    terrain: &Terrain,
    from: DVec2,
    way: DVec2,
    length: f64,
    wants_road: bool,
    random: &mut Random,
) -> (Option<DVec3>, Option<RoadWalk>) {
    let try_leg = |_| {
        let turn = random.between(-2.4, 2.4);
        let heading = compass(bearing(way) + turn);
        let aim = from + heading * length;
        let road = RoadWalk::join(terrain, aim, heading, 0.4 * length);
        let detour = if road.is_some() == wants_road { 0.0 } else { 4.0 };
        let road = road.filter(|_| wants_road);
        let end = road.map(|road| road.point.xz()).or_else(|| Some(aim).filter(|_| is_open(terrain, aim)))?;
        let point = DVec3::new(end.x, terrain.height(end.x, end.y)?, end.y);
        Some((difficulty(terrain, from, end)? + detour + turn * turn, point, road))
    };
    let best = (0..TRIES).filter_map(try_leg).min_by(|a, b| a.0.total_cmp(&b.0));
    (best.map(|(_, point, _)| point), best.and_then(|(.., road)| road))
}

fn is_open(terrain: &Terrain, place: DVec2) -> bool {
    terrain.water_level(place.x, place.y).is_none() && terrain.solids_around(place, 3.0).next().is_none()
}

/// How hard a straight leg is: for its slopes, its water and its trees. `None` if it leaves the ground.
fn difficulty(terrain: &Terrain, from: DVec2, to: DVec2) -> Option<f64> {
    const SAMPLES: u32 = 40;
    let trouble = |sample: u32| {
        let place = from.lerp(to, f64::from(sample) / f64::from(SAMPLES));
        let (point, normal) = terrain.point_and_normal(place)?;
        let depth = terrain.water_over(point).map_or(0.0, |level| (level - point.y - 0.3).max(0.0));
        let trees = terrain.solids_around(place, 6.0).count() as f64;
        Some(40.0 * (0.955 - normal.y).max(0.0) + 6.0 * depth + 0.15 * trees)
    };
    (1..=SAMPLES).map(trouble).sum()
}
