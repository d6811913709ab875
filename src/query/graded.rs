//! A ray's way among props that follow a power law of sizes.
//!
//! The small ones are far too many to remember. So the ray is halved until each part is clear of the ground or short, and
//! a short part tries the candidates beside it, with the cheapest tests first.

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};

use super::Ray;
use crate::geometry::nearest_share;
use crate::scenery::Prop;
use crate::terrain::Terrain;

/// Metres on the map, beyond the sphere's radius.
const SHORT: f64 = 3.0;

impl Terrain {
    /// Passes `visit` each such solid prop that a sphere may touch before it has gone `limit` metres along a ray, some more
    /// than once. `visit` may lower the limit.
    pub(super) fn visit_graded_along(
        &self,
        (ray, radius): (&Ray, f64),
        limit: &mut f64,
        visit: &mut dyn FnMut(Prop, &mut f64),
    ) {
        let graded = self.scenery.scatter.iter().filter(|scatter| scatter.is_graded() && scatter.widest() > 0.0);
        if let Some(tallest) = graded.map(|scatter| scatter.tallest()).reduce(f64::max) {
            Search { terrain: self, ray, radius, room: radius + tallest, visit }.part([0.0, *limit], limit);
        }
    }
}

struct Search<'a> {
    terrain: &'a Terrain,
    ray: &'a Ray,
    radius: f64,
    /// Metres from the ray within which the foot of any prop that it touches lies, along each axis.
    room: f64,
    visit: &'a mut dyn FnMut(Prop, &mut f64),
}

impl Search<'_> {
    fn part(&mut self, [from, to]: [f64; 2], limit: &mut f64) {
        let Self { terrain, ray, radius, room, .. } = *self;
        let [start, end] = [from, to.min(*limit)].map(|distance| ray.point_at(distance));
        let (min, max) = (start.min(end) - room, start.max(end) + room);
        let Some(cells) = terrain.cells_under(min.xz(), max.xz()).filter(|_| from <= *limit) else { return };
        let [low, high] = terrain.source.range(cells);
        // A trunk has a root.
        if min.y > high || max.y + 1.0 < low {
            return;
        }
        if start.xz().distance(end.xz()) > SHORT + radius {
            let middle = from.midpoint(to);
            self.part([from, middle], limit);
            return self.part([middle, to], limit);
        }
        for (index, scatter) in terrain.scenery.scatter.iter().enumerate() {
            if !scatter.is_graded() || scatter.widest() == 0.0 || min.y + room - radius - scatter.tallest() > high {
                continue;
            }
            let reach = radius + scatter.widest();
            let is_beside =
                |place: DVec2| passes_within(start.with_y(0.0), end.with_y(0.0), place.extend(0.0).xzy(), reach);
            // A height is several times cheaper than all that decides whether a candidate grows.
            let is_level = |place: DVec2| {
                let foot = terrain.height(place.x, place.y).map(|y| place.extend(y).xzy());
                foot.is_some_and(|foot| passes_within(start, end, foot, radius + scatter.furthest()))
            };
            let squares = squares_beside(
                [start, end].map(|point| point.xz() / scatter.grid.spacing),
                reach / scatter.grid.spacing,
            );
            let near =
                squares.map(|square| scatter.grid.candidate(square)).filter(|&(at, _)| is_beside(at) && is_level(at));
            terrain.grow(index, near).for_each(|prop| (self.visit)(prop, limit));
        }
    }
}

fn passes_within(start: DVec3, end: DVec3, point: DVec3, reach: f64) -> bool {
    let (from, along) = (start - point, end - start);
    (from + along * nearest_share(from, along)).length_squared() <= reach * reach
}

/// The unit squares within `reach` of a line, and a few more, row by row.
fn squares_beside([from, to]: [DVec2; 2], reach: f64) -> impl Iterator<Item = I64Vec2> {
    let along = to - from;
    let whole = move |[a, b]: [f64; 2]| (a.min(b) - reach).floor() as i64..=(a.max(b) + reach).floor() as i64;
    whole([from.y, to.y]).flat_map(move |row| {
        let share = |edge: f64| ((row as f64 - from.y + edge) / along.y).clamp(0.0, 1.0);
        let shares = if along.y == 0.0 { [0.0, 1.0] } else { [-reach, 1.0 + reach].map(share) };
        whole(shares.map(|share| from.x + along.x * share)).map(move |column| I64Vec2::new(column, row))
    })
}
