//! A driver that follows the roads for ever.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::autopilot::{BASIN_RADIUS, BASIN_STEPS};
use super::bytes::{Codec, FARTHEST, Saved};
use super::confinement::Confinement;
use super::traffic::Traffic;
use super::{Autopilot, Buggy, Controls, bearing, compass};
use crate::error::{Error, check_range};
use crate::query::{LANE_OFFSET, RoadPoint};
use crate::random::Random;
use crate::terrain::Terrain;

/// The road that it knows ahead: so many points, this many metres apart.
const POINTS: usize = 18;
const SPACING: f64 = 9.0;
/// Metres from a road's middle within which it joins it, and from its lane beyond which it has lost it.
const JOINING: f64 = 9.0;
const LOST: f64 = 30.0;
/// Metres that it leans to one side as it looks ahead, which chooses that arm of a fork.
const LEAN: f64 = 1.2;
/// The cosine of the most that a road turns from one point to the next.
const SMOOTH: f64 = 0.6;
/// It may change sides after this many points.
const LEAN_POINTS: u32 = 150;
/// Steps in a basin after which it tries another way out: 100 s.
const TRY_STEPS: u32 = BASIN_STEPS / 3;
/// Radians between one way and the next: the golden angle, so that none comes twice.
const TRY_TURN: f64 = 2.399_963;
/// Metres to a target that only gives a direction.
const AFAR: f64 = 1e6;

/// Drives a [`Buggy`] along a recipe's [roads](crate::Roads) for ever, on the right, and takes any arm of a
/// junction. From elsewhere it first makes for the nearest road. Where there is none, it holds its heading,
/// and takes another when the land lets it go no further. It says when it [is trapped](Self::is_trapped).
///
/// Like the [`Autopilot`] that it steers by, it is plain data, and deterministic.
///
/// ```
/// use everground::{Buggy, Cruise, Terrain};
///
/// let terrain = Terrain::preset("continent", 1)?;
/// let road = terrain.nearest_road(0.0, 0.0, f64::INFINITY).unwrap().point;
/// let (mut buggy, mut cruise) = (Buggy::spawn(&terrain, road.x, road.z)?, Cruise::new());
/// while buggy.distance() < 500.0 {
///     let controls = cruise.controls(&terrain, &buggy);
///     buggy.step(&terrain, controls);
/// }
/// # Ok::<(), everground::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cruise {
    autopilot: Autopilot,
    /// The middle of its lane, from just behind it.
    lane: [DVec3; POINTS],
    /// Where the road goes on from that, while it is on one.
    ahead: Option<RoadWalk>,
    basin: Confinement,
}

/// Steps along a road's centre line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct RoadWalk {
    pub point: DVec3,
    pub direction: DVec2,
    steps: u32,
}

impl RoadWalk {
    /// From the road within `reach` metres of a place, by the way that is nearer to `direction`.
    pub fn join(terrain: &Terrain, place: DVec2, direction: DVec2, reach: f64) -> Option<Self> {
        let road = through_road(terrain, place, reach)?;
        Some(Self {
            point: road.point,
            direction: road.direction * 1_f64.copysign(road.direction.dot(direction)),
            steps: 0,
        })
    }

    /// About [`SPACING`] metres on. `None` if an edit has made a hole there, or drowned the road.
    pub fn next(self, terrain: &Terrain) -> Option<Self> {
        let lean = LEAN.copysign(Random::new((self.steps / LEAN_POINTS).into()).between(-1.0, 1.0));
        let ahead = |(metres, lean): (f64, f64)| {
            Self::join(
                terrain,
                self.point.xz() + self.direction * metres + self.direction.perp() * lean,
                self.direction,
                SPACING,
            )
        };
        // Where two curves of a junction cross, it keeps to its own.
        let mut tries =
            [(SPACING, lean), (SPACING, 0.0), (0.6 * SPACING, 0.0), (1.4 * SPACING, 0.0)].into_iter().map(ahead);
        let first = tries.next()??;
        let is_smooth = |next: &Self| next.direction.dot(self.direction) > SMOOTH;
        let next = [first].into_iter().chain(tries.flatten()).find(is_smooth).unwrap_or(first);
        Some(Self { steps: self.steps.wrapping_add(1), ..next })
    }

    /// The middle of the right-hand lane.
    pub fn lane(self, terrain: &Terrain) -> DVec3 {
        let right = self.direction.perp() * terrain.scenery.roads().map_or(0.0, |roads| LANE_OFFSET * roads.width);
        self.point + DVec3::new(right.x, 0.0, right.y)
    }
}

/// The nearest point of the recipe's roads, unless an edit has cut the road there. Laid roads end, and so do not count.
fn through_road(terrain: &Terrain, place: DVec2, reach: f64) -> Option<RoadPoint> {
    terrain.nearest_through_road(place, reach, |_| true).filter(|road| terrain.has_road_at(road.point.xz()))
}

impl Default for Cruise {
    fn default() -> Self {
        Self::new()
    }
}

impl Cruise {
    /// It starts from wherever the buggy is at its first step.
    pub fn new() -> Self {
        Self {
            autopilot: Autopilot::new(DVec2::NAN),
            lane: [DVec3::ZERO; _],
            ahead: None,
            basin: Confinement::default(),
        }
    }

    /// The middle of the right-hand lane along a [route](Terrain::road_route), for [`Autopilot::controls_along`].
    pub fn lane_along(terrain: &Terrain, route: &[DVec3]) -> Vec<DVec3> {
        let lane = |(index, &point): (usize, &DVec3)| {
            let way =
                (route[(index + 1).min(route.len() - 1)] - route[index.saturating_sub(1)]).xz().normalize_or_zero();
            let laid = terrain.scenery.laid_roads.iter().filter(|road| road.is_within(0.0, point.xz()));
            let width = laid.filter_map(|road| Some(road.zone.path()?.1)).reduce(f64::min);
            let width = width.or(terrain.scenery.roads().map(|roads| roads.width)).unwrap_or_default();
            // A narrow road has room only in its middle.
            let offset = (LANE_OFFSET * width).min(width / 2.0 - 2.0).max(0.0);
            point + (way.perp() * offset).extend(0.0).xzy()
        };
        route.iter().enumerate().map(lane).collect()
    }

    /// Whether it has been within 400 m of one place for 5 minutes or more, as in a box canyon. It goes on trying,
    /// and is free again once it is further off. To help it, [relocate](Buggy::relocate) the buggy.
    pub fn is_trapped(&self) -> bool {
        self.basin.steps >= BASIN_STEPS
    }

    /// The controls for the buggy's next step. Call it once for each step.
    pub fn controls(&mut self, terrain: &Terrain, buggy: &Buggy) -> Controls {
        self.controls_among(terrain, buggy, &[])
    }

    /// [`controls`](Self::controls) that keep their distance from `others`, as an [autopilot's](Autopilot::controls_among) do.
    pub fn controls_among<'a>(
        &mut self,
        terrain: &Terrain,
        buggy: &Buggy,
        others: impl IntoIterator<Item = &'a Buggy> + Clone,
    ) -> Controls {
        self.find_way(terrain, buggy);
        let lane = if self.ahead.is_some() { &self.lane[..] } else { &[] };
        self.autopilot.drive(terrain, buggy, lane, &|| Traffic::around(buggy, others.clone()))
    }

    /// All of its state, in under 700 bytes, or under 4,500 with a way round something.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.write()
    }

    /// The cruise that gave these [bytes](Self::to_bytes). Bytes that are damaged, or of something else, are an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Cruise, Error> {
        Self::new().read(bytes)
    }

    fn find_way(&mut self, terrain: &Terrain, buggy: &Buggy) {
        let place = buggy.place();
        if self.ahead.is_some() && self.lane[1].xz().distance(place) > LOST {
            *self = Self { basin: self.basin, ..Self::new() };
        }
        self.basin.note(place, BASIN_RADIUS);
        if self.basin.steps.is_multiple_of(TRY_STEPS) && terrain.scenery.roads().is_none() {
            let held_up = bearing(self.autopilot.target() - place);
            self.autopilot.set_target(place + compass(held_up + TRY_TURN) * AFAR);
        }
        while self.ahead.is_some() && (place - self.lane[2].xz()).dot((self.lane[3] - self.lane[2]).xz()) > 0.0 {
            self.extend_lane(terrain);
        }
        if self.ahead.is_none() {
            self.look_for_road(terrain, buggy);
        }
    }

    fn extend_lane(&mut self, terrain: &Terrain) {
        self.ahead = self.ahead.and_then(|walk| walk.next(terrain));
        if let Some(walk) = self.ahead {
            self.lane.rotate_left(1);
            self.lane[POINTS - 1] = walk.lane(terrain);
        }
    }

    fn look_for_road(&mut self, terrain: &Terrain, buggy: &Buggy) {
        let place = buggy.place();
        let way = compass(buggy.heading());
        let is_near_target = !self.autopilot.target().is_finite() || self.autopilot.target().distance(place) < JOINING;
        if !is_near_target {
            return;
        }
        self.ahead = RoadWalk::join(terrain, place, way, JOINING);
        self.lane = [self.ahead.map_or(DVec3::ZERO, |walk| walk.lane(terrain)); _];
        (1..POINTS).for_each(|_| self.extend_lane(terrain));
        if self.ahead.is_none() {
            // A road that is cut there is left behind.
            let road = through_road(terrain, place, f64::INFINITY).map(|road| road.point.xz());
            let afar = place + way * if terrain.scenery.roads().is_some() { 300.0 } else { AFAR };
            self.autopilot.set_target(road.filter(|road| road.distance(place) > JOINING).unwrap_or(afar));
        }
    }
}

impl Saved for Cruise {
    const NAME: &str = "a cruise";
    const LETTER: u8 = b'C';

    fn code(&mut self, codec: &mut Codec<'_>) -> Result<(), Error> {
        self.autopilot.code(codec)?;
        self.basin.code(codec)?;
        codec.up_to("a point of the lane", &mut self.lane, FARTHEST)?;
        let Some(walk) = codec.option(&mut self.ahead, RoadWalk::default)? else { return Ok(()) };
        codec.up_to("a point of the road", &mut walk.point, FARTHEST)?;
        codec.up_to("the road's direction", &mut walk.direction, 1.5)?;
        codec.any(&mut walk.steps)?;
        // It would walk all the way from there.
        let length = walk.point.xz().distance(self.lane[1].xz());
        codec.check(|| check_range("the lane's length", length, 0.0..=4.0 * SPACING * POINTS as f64))
    }
}
