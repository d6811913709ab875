//! A world's rivers and roads, whichever way they were laid. All that asks about them asks this.

use std::collections::HashSet;

use glam::{DVec2, DVec3, I64Vec2};

use super::drainage::{self, Drained, ValleyRoad};
use super::kernel::{Honeycomb, HoneycombRoad};
use super::{Source, Survey};
use crate::recipe::{Recipe, Roads};

/// Metres along a road within which a point is abreast of a place.
const ABREAST: f64 = 0.005;
/// Metres from the ground down to the water in it, away from the rivers of drained land.
const WATER_TABLE: f32 = 1.1;

#[derive(Clone)]
pub enum Network {
    /// That of [`Rivers`](crate::Rivers).
    Honeycomb(Box<Honeycomb>),
    /// That of [`Drainage`](crate::Drainage).
    Drained(Drained),
}

/// A point of a line, in metres from the place that was asked about, and the line's unit direction there.
#[derive(Clone, Copy)]
pub struct Found {
    pub offset: DVec2,
    pub direction: DVec2,
}

impl Found {
    /// How many metres along the line it is past the place.
    fn past(self) -> f64 {
        self.offset.dot(self.direction)
    }

    /// Rounding must not let a point that is only nearly abreast win over one that is.
    pub fn distance(self) -> f64 {
        self.offset.length() + if self.past().abs() > ABREAST { ABREAST } else { 0.0 }
    }
}

/// The share of a span at which the road is nearest to the place, by false position, and the point there.
pub fn close_in(point: impl Fn(f64) -> Found, ends: [f64; 2]) -> (f64, Found) {
    let nearer = |old: (f64, Found), new: (f64, Found)| if new.1.distance() <= old.1.distance() { new } else { old };
    let mut ends = ends.map(|share| (share, point(share)));
    let mut nearest = nearer(ends[0], ends[1]);
    for _ in 0..12 {
        let [(from, before), (to, after)] = ends.map(|(share, found)| (share, found.past()));
        if before >= -ABREAST || after <= ABREAST {
            break;
        }
        let share = from + (to - from) * before / (before - after);
        let tried = (share, point(share));
        nearest = nearer(nearest, tried);
        ends[usize::from(tried.1.past() > 0.0)] = tried;
    }
    nearest
}

/// A short, straight part of a river or a road. Lengths are in metres.
pub struct Line {
    pub ends: [DVec2; 2],
    pub width: f64,
    pub is_river: bool,
}

/// A stretch of road that others join only at its ends.
#[derive(Clone)]
pub enum Course {
    Honeycomb(HoneycombRoad),
    Drained(Box<ValleyRoad>),
}

impl Course {
    /// Each fork has one such.
    pub fn marks_fork(&self) -> bool {
        match self {
            Self::Honeycomb(road) => road.marks_fork,
            Self::Drained(road) => road.marks_fork(),
        }
    }
}

impl Network {
    /// That of some `ground`, which was made from `recipe` if from any.
    pub fn of(ground: &dyn Source, recipe: &Recipe) -> Option<Self> {
        ground.drained().cloned().map(Self::Drained).or_else(|| Self::honeycomb(recipe))
    }

    pub fn honeycomb(recipe: &Recipe) -> Option<Self> {
        Honeycomb::new(recipe).map(Box::new).map(Self::Honeycomb)
    }

    pub fn cell_size(&self) -> f64 {
        match self {
            Self::Honeycomb(honeycomb) => honeycomb.cell_size,
            Self::Drained(drained) => drained.grid().cell_size.x,
        }
    }

    #[inline]
    pub fn sea_level(&self) -> f64 {
        match self {
            Self::Honeycomb(honeycomb) => honeycomb.sea_level,
            Self::Drained(drained) => drained.sea_level(),
        }
    }

    #[inline]
    pub fn roads(&self) -> Option<&Roads> {
        match self {
            Self::Honeycomb(honeycomb) => honeycomb.roads.as_ref(),
            Self::Drained(drained) => drained.roads(),
        }
    }

    /// About how many metres apart its rivers join.
    pub fn spacing(&self) -> f64 {
        match self {
            Self::Honeycomb(honeycomb) => honeycomb.rivers.spacing,
            Self::Drained(_) => drainage::SPACING as f64,
        }
    }

    #[inline]
    pub fn has_stony_beds(&self) -> bool {
        matches!(self, Self::Drained(_))
    }

    /// Gives a survey the height that water could stand at in a pit. Drained land knows that only by its rivers, and
    /// elsewhere it follows the `ground`, as that was before any edit.
    #[inline]
    pub fn find_water_table(&self, survey: &mut Survey, ground: impl FnOnce() -> f32) {
        if matches!(self, Self::Drained(_)) && survey.shore > 0.0 {
            survey.water = survey.water.max(ground() - self.sea_level() as f32 - WATER_TABLE);
        }
    }

    /// For the place that is `offset` metres from a vertex, and within `reach` metres of it. `exists` says whether
    /// the road is still there, at so many metres from that place.
    pub fn nearest_road(
        &self,
        vertex: I64Vec2,
        offset: DVec2,
        reach: f64,
        exists: &dyn Fn(DVec2) -> bool,
    ) -> Option<Found> {
        match self {
            Self::Honeycomb(honeycomb) => honeycomb.nearest_road(vertex, offset, reach, exists),
            Self::Drained(drained) => drained.nearest_road(vertex, offset, reach, exists),
        }
    }

    /// Every road that comes within `reach` metres of a place along each axis, and more. `seen` keeps it from giving one twice.
    pub fn each_course(&self, centre: DVec2, reach: f64, seen: &mut HashSet<I64Vec2>, mut visit: impl FnMut(Course)) {
        match self {
            Self::Honeycomb(honeycomb) => {
                honeycomb.each_road(centre, 1.42 * reach, seen, |road| visit(Course::Honeycomb(road)))
            }
            Self::Drained(drained) => {
                drained.each_road(centre, reach, seen, |road| visit(Course::Drained(road.into())))
            }
        }
    }

    /// The middle line of one of its own courses, before any edit. A height is NaN where it is just the ground's.
    pub fn points_of(&self, course: &Course, is_fine: bool) -> Vec<DVec3> {
        match (self, course) {
            (Self::Honeycomb(honeycomb), Course::Honeycomb(road)) => honeycomb.points_of(road, is_fine),
            (Self::Drained(drained), Course::Drained(road)) => drained.points_of(road, is_fine),
            _ => unreachable!("a course is of the network that gave it"),
        }
    }

    /// Every river and road within `reach` metres of a vertex, in lines of up to about `length` that count from it.
    pub fn trace(&self, vertex: I64Vec2, reach: f64, length: f64, draw: impl FnMut(Line)) {
        match self {
            Self::Honeycomb(honeycomb) => honeycomb.trace(vertex, reach, length, draw),
            Self::Drained(drained) => drained.trace(vertex, reach, length, draw),
        }
    }
}
