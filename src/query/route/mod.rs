//! A way from one place to another within a grade limit.
//!
//! It is A* on a lattice with 32 directions, since on a steep slope only those near the contour are gentle
//! enough (Galin et al., "Procedural Generation of Roads", 2010). Detours are then pulled straight.

mod legs;
mod road;
mod search;

use glam::{DVec2, DVec3, Vec3Swizzles};

pub(crate) use self::legs::Legs;
use crate::error::{Error, check_range};
use crate::terrain::Terrain;

/// The most turning points that one straight leg replaces.
const LONGEST_SHORTCUT: usize = 12;

/// What a [route](Terrain::find_route) may do, and how hard it is looked for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RouteSettings {
    /// The steepest rise or fall over run from one point to the next, from 0.001 to 100. Default: 0.2.
    pub max_grade: f64,
    /// The most metres between points, from 0.01 to 1,000. Smaller bumps go unseen, and halving it makes
    /// four times the work. Default: 8.
    pub spacing: f64,
    /// The deepest water that it may cross, in metres. Default: 0.
    pub wading_depth: f64,
    /// How many places it tries before it gives up, at most 2²⁴. Each takes about 100 bytes. Default: 200,000.
    pub max_places: usize,
}

impl Default for RouteSettings {
    fn default() -> Self {
        Self { max_grade: 0.2, spacing: 8.0, wading_depth: 0.0, max_places: 200_000 }
    }
}

impl RouteSettings {
    fn check(&self) -> Result<(), Error> {
        check_range("max_grade", self.max_grade, 1e-3..=100.0)?;
        check_range("spacing", self.spacing, 0.01..=1e3)?;
        check_range("wading_depth", self.wading_depth, 0.0..=f64::INFINITY)?;
        check_range("max_places", self.max_places, 1..=1 << 24)
    }
}

impl Terrain {
    /// Points on the ground that lead from one (x, z) to another within a grade limit, round water, holes and structures, and
    /// over bridges. To keep to the roads, ask [`road_route`](Self::road_route), which is far quicker.
    ///
    /// It prefers short, gentle and straight ways, and is the same on every machine. Trunks and boulders do not count.
    pub fn find_route(&self, from: DVec2, to: DVec2, settings: &RouteSettings) -> Result<Vec<DVec3>, Error> {
        settings.check()?;
        self.search_route(from, to, Legs::new(self, settings, 0.0))
    }

    fn search_route(&self, from: DVec2, to: DVec2, mut legs: Legs<'_>) -> Result<Vec<DVec3>, Error> {
        let [start, goal] = [("start", from), ("goal", to)].map(|(name, place)| {
            let point = legs.ground([place].into_iter()).find(|point| !point.y.is_nan());
            let refusal = |cause| Error::NoRoute { message: format!("its {name} is {cause}") };
            let point = point.ok_or_else(|| refusal("not on the ground"))?;
            if legs.is_in_structure(point) {
                return Err(refusal("in a structure, or within 1.1 m of one"));
            }
            if legs.is_dry(point) { Ok(point) } else { Err(refusal("under water")) }
        });
        // A summit is more often out of reach than a valley, and a search from it soon runs out.
        let start = start?;
        let goal = goal?;
        let (ends, name) = if goal.y > start.y { ([goal, start], "goal") } else { ([start, goal], "start") };
        let corners = search::corners(&mut legs, ends, name)?;
        let mut route = vec![corners[0].point];
        let mut reached = 0;
        while reached + 1 < corners.len() {
            let here = corners[reached];
            let mut further = (reached + 2..corners.len().min(reached + LONGEST_SHORTCUT)).rev();
            let is_shortcut = |&next: &usize| {
                legs.cost(here.point, corners[next].point).is_some_and(|cost| cost <= corners[next].cost - here.cost)
            };
            reached = further.find(is_shortcut).unwrap_or(reached + 1);
            if corners[reached].point.xz() != here.point.xz() {
                route.extend(legs.points(here.point, corners[reached].point));
            }
        }
        if goal.y > start.y {
            route.reverse();
        }
        Ok(route)
    }
}
