//! Finding a place for a buggy, and standing it there.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::body::Body;
use super::nearby::{BUGGY_RADIUS, Outlined, solids_around};
use super::wheel::REST;
use super::{Buggy, BuggySettings, Controls, compass};
use crate::error::{Error, check_range};
use crate::scenery::Design;
use crate::settings::Settings;
use crate::solid::{Solid, SolidShape};
use crate::terrain::Terrain;

/// Steps in which a new buggy settles on its springs.
const SETTLING_STEPS: usize = 180;
/// Metres that the search for a start reaches.
const SEARCH_RADIUS: f64 = 50_000.0;
/// Metres that a recovery moves to get out of a prop.
const SIDESTEP: f64 = 12.0;

/// What a start must be like.
struct Standard {
    /// The steepest slope, and the metres around the start that must be as good.
    slope: f64,
    room: f64,
    /// Metres to the nearest trunk.
    clearing: f64,
    /// Metres that it is worth searching for such a place.
    reach: f64,
}

/// Tried in turn.
const STANDARDS: [Standard; 4] = [
    Standard { slope: 0.15, room: 12.0, clearing: 20.0, reach: 1_000.0 },
    Standard { slope: 0.15, room: 12.0, clearing: 4.0, reach: SEARCH_RADIUS },
    Standard { slope: 0.3, room: 4.0, clearing: BUGGY_RADIUS, reach: SEARCH_RADIUS },
    Standard { slope: 0.55, room: 2.0, clearing: BUGGY_RADIUS, reach: SEARCH_RADIUS },
];

impl Buggy {
    /// A buggy with default settings, standing on its wheels at (x, z) and facing north.
    /// Where there is a structure, it stands on top. It is an error if there is nothing to stand on.
    pub fn spawn(terrain: &Terrain, x: f64, z: f64) -> Result<Buggy, Error> {
        Self::spawn_with(terrain, x, z, 0.0, BuggySettings::default())
    }

    /// Like [`spawn`](Self::spawn), with a `heading` in radians clockwise from north. A setting
    /// outside its range is an error.
    pub fn spawn_with(
        terrain: &Terrain,
        x: f64,
        z: f64,
        heading: f64,
        mut settings: BuggySettings,
    ) -> Result<Buggy, Error> {
        settings.check("the buggy's ")?;
        check_range("the buggy's heading", heading, -1e9..=1e9)?;
        Self::stand(Level::top(terrain), DVec2::new(x, z), heading, settings.rounded())
            .ok_or_else(|| Error::out_of_range("the buggy's (x, z)", [x, z], "on the ground, and not over a hole"))
    }

    /// The (x, z) of a gentle, dry place near a point, which may be the point itself, as it is on a road.
    ///
    /// It is clear of solids, and out of the woods if there is open ground within 1 km.
    /// It searches outwards for 50 km, and takes a rougher place if there is no gentle one.
    /// From outside a finite field it starts at the nearest edge.
    pub fn find_start(terrain: &Terrain, x: f64, z: f64) -> Option<DVec2> {
        let [min, max] = terrain.extent();
        let centre = Some(DVec2::new(x, z)).filter(|centre| !centre.is_nan())?.clamp(min, max);
        let level = Level::top(terrain);
        if is_on_road(level, centre) {
            return Some(centre);
        }
        STANDARDS.into_iter().find_map(|Standard { slope, room, clearing, reach }| {
            outwards(centre, reach.min((max - min).length()))
                .find(|&place| is_gentle(level, place, slope, room) && is_clear(level, place, clearing))
        })
    }

    /// A place itself, or the nearest within 40 m, where a parked buggy stays and is not under water.
    #[cfg(feature = "viewer")]
    pub(crate) fn find_footing(terrain: &Terrain, place: DVec2) -> Option<DVec2> {
        /// Rise over run, and metres of water.
        const STEEPEST: f64 = 0.6;
        const WADING: f64 = 0.8;
        let level = Level::top(terrain);
        outwards(place, 40.0).find(|&place| {
            let is_shallow =
                |ground: f64| terrain.water_level(place.x, place.y).is_none_or(|water| water < ground + WADING);
            slope_around(level, place, 1.7).is_some_and(|slope| slope < STEEPEST)
                && level.height(place).is_some_and(is_shallow)
                && is_clear(level, place, BUGGY_RADIUS)
        })
    }

    /// Stands it on its wheels where it is, or beside the solid that is there.
    /// If it has no ground there, or is on a cliff, it goes
    /// back to a place where it stood a few seconds ago. It keeps its heading and its counters.
    pub fn recover(&mut self, terrain: &Terrain) {
        let here = self.place();
        let [older, newer] = self.safe_places;
        // It stays under a bridge or a roof.
        let level = Level { terrain, ceiling: self.position().y + 1.0, takes_roofs: false };
        let holds = |place: &DVec2| {
            slope_around(level, *place, 1.7).is_some_and(|slope| slope < 1.0) && is_clear(level, *place, BUGGY_RADIUS)
        };
        let nearest = Some(here).filter(|_| !self.is_lost(terrain));
        let sidestep = if is_clear(level, here, BUGGY_RADIUS) { 0.0 } else { SIDESTEP };
        let place = nearest.into_iter().flat_map(|here| outwards(here, sidestep)).chain([older, newer]).find(holds);
        let level = if place.is_some() { level } else { Level::top(terrain) };
        let place = place.or_else(|| Self::find_start(terrain, here.x, here.y));
        let safe_places = self.safe_places;
        let moved = place.into_iter().chain([here, older]).find(|&place| self.move_to(level, place));
        if moved == Some(here) {
            self.safe_places = safe_places;
        }
    }

    /// Stands it at another (x, z), keeping its heading and its counters. If there is no ground
    /// there it changes nothing, and returns `false`.
    pub fn relocate(&mut self, terrain: &Terrain, place: DVec2) -> bool {
        self.move_to(Level::top(terrain), place)
    }

    fn move_to(&mut self, level: Level<'_>, place: DVec2) -> bool {
        let Some(mut standing) = Self::stand(level, place, self.heading(), self.settings) else { return false };
        standing.distance = self.distance;
        standing.queries = self.queries;
        *self = standing;
        true
    }

    /// Lowers a buggy onto its springs, holding its place and heading.
    fn stand(level: Level<'_>, place: DVec2, heading: f64, settings: BuggySettings) -> Option<Buggy> {
        let level = Level { takes_roofs: true, ..level };
        let (terrain, centre) = (level.terrain, level.height(place)?);
        // The plane through the ground 1.3 m each way, raised until it clears all five points.
        let height = |offset: DVec2| level.height(place + offset).unwrap_or(centre);
        let [east, west, south, north] = [DVec2::X, DVec2::NEG_X, DVec2::Y, DVec2::NEG_Y].map(|way| height(way * 1.3));
        let up = DVec3::new(west - east, 2.6, north - south).normalize();
        let ground = centre.max((east + west) / 2.0).max((south + north) / 2.0);
        let position = DVec3::new(place.x, ground + (settings.wheel_radius - REST) / up.y, place.y);

        let mut buggy = Self::new(Body::at_rest(position, up, heading), settings);
        buggy.measure_clearance(terrain);
        for _ in 0..SETTLING_STEPS {
            let before = buggy;
            buggy.step(terrain, Controls::PARKED);
            let moved = buggy.body;
            let tilted = buggy.body.axes().y_axis;
            // Where it cannot stand, it is left upright to slide or fall by itself.
            if tilted.dot(up) < 0.9 || tilted.y < 0.05 || moved.position.y < centre + 0.2 {
                buggy = before;
                break;
            }
            let held = Body::at_rest(position.with_y(moved.position.y), tilted, heading);
            buggy.body = Body { velocity: moved.velocity * 0.95, spin: moved.spin * 0.95, ..held };
            buggy.measure_clearance(terrain);
        }
        buggy.body.velocity = DVec3::ZERO;
        buggy.body.spin = DVec3::ZERO;
        buggy.distance = 0.0;
        buggy.queries = 0;
        buggy.overturned_steps = 0;
        Some(buggy)
    }
}

/// A place, and then rings around it out to `reach` metres.
fn outwards(centre: DVec2, reach: f64) -> impl Iterator<Item = DVec2> {
    let radii = std::iter::successors(Some(2.0), |radius| Some(radius * 1.06 + 2.0));
    let rings = radii
        .take_while(move |&radius| radius < reach)
        .flat_map(move |radius| (0..48).map(move |k| centre + compass(f64::from(k) * TAU / 48.0 + radius) * radius));
    std::iter::once(centre).chain(rings)
}

/// What a buggy is stood on: the ground, or the highest deck or block under a `ceiling`, in metres.
#[derive(Clone, Copy)]
struct Level<'a> {
    terrain: &'a Terrain,
    ceiling: f64,
    /// No search chooses a roof, but a buggy that is put there must not be inside the house.
    takes_roofs: bool,
}

impl<'a> Level<'a> {
    fn top(terrain: &'a Terrain) -> Self {
        Self { terrain, ceiling: terrain.structure_heights()[1] + 1.0, takes_roofs: false }
    }

    fn height(self, place: DVec2) -> Option<f64> {
        let Self { terrain, ceiling, takes_roofs } = self;
        let floor = terrain.has_structures().then(|| terrain.floor_below(place.extend(ceiling).xzy())).flatten();
        let is_for_wheels = |id| {
            takes_roofs || terrain.scenery.structure(id).is_some_and(|own| matches!(own.design, Design::Boxes { .. }))
        };
        let built = floor.filter(|floor| floor.distance > 0.0 && floor.structure.is_some_and(is_for_wheels));
        let ground = terrain.height(place.x, place.y);
        built.map(|floor| floor.point.y).into_iter().chain(ground).reduce(f64::max)
    }
}

/// Whether a buggy there touches no boulder and no wall, and has no trunk within `clearing` metres.
fn is_clear(level: Level<'_>, place: DVec2, clearing: f64) -> bool {
    let is_harmless = |solid: Solid| match solid.shape() {
        SolidShape::Ball { .. } => solid.gap(place) > BUGGY_RADIUS,
        SolidShape::Capsule { .. } => false,
        SolidShape::Box { .. } | SolidShape::Rock { .. } => {
            let ([low, high], floor) = (solid.bounds().map(|corner| corner.y), level.height(place).unwrap_or(f64::NAN));
            solid.is_deck || solid.gap(place) > 0.8 * BUGGY_RADIUS || high < floor + 0.3 || low > floor + 2.0
        }
    };
    solids_around(level.terrain, place, clearing).all(is_harmless)
}

/// The steepest slope from a place to what lies `radius` metres around it, if all of that exists.
fn slope_around(level: Level<'_>, place: DVec2, radius: f64) -> Option<f64> {
    let centre = level.height(place)?;
    (0..8).try_fold(0.0, |steepest: f64, k| {
        let point = place + compass(f64::from(k) * TAU / 8.0) * radius;
        Some(steepest.max((level.height(point)? - centre).abs() / radius))
    })
}

/// A road is a good start, however near the water and the woods are.
fn is_on_road(level: Level<'_>, place: DVec2) -> bool {
    level.terrain.scenery.roads().is_some_and(|roads| f64::from(level.terrain.survey(place).road) < roads.width / 2.0)
        && is_gentle(level, place, 0.15, 1.7)
        && is_clear(level, place, BUGGY_RADIUS)
}

fn is_gentle(level: Level<'_>, place: DVec2, slope: f64, room: f64) -> bool {
    let dry = |height: f64| level.terrain.water_surface(place).is_none_or(|water| height > water + slope * room);
    level.height(place).is_some_and(dry)
        && [room, 1.7].into_iter().all(|radius| slope_around(level, place, radius).is_some_and(|found| found <= slope))
}
