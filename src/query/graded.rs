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
const BATCH: usize = 32;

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
        let clearance = start.y.min(end.y) - radius - high;
        let bands = terrain.scenery.scatter.iter().enumerate();
        let bands = bands.filter(|(_, band)| band.is_graded() && band.widest() > 0.0 && band.tallest() >= clearance);
        let mut beside = bands.flat_map(|(index, band)| {
            let (grid, reach) = (&band.grid, radius + band.widest());
            let squares = squares_beside([start, end].map(|point| point.xz() / grid.spacing), reach / grid.spacing);
            let places = squares.map(move |square| (index, square, grid.candidate(square).0));
            places.filter(move |&(.., place)| {
                passes_within(start.with_y(0.0), end.with_y(0.0), place.extend(0.0).xzy(), reach)
            })
        });
        // A batch of heights is many times cheaper than all that decides whether each candidate grows.
        loop {
            let (mut names, mut places, mut heights) =
                ([(0, I64Vec2::ZERO); BATCH], [DVec2::ZERO; BATCH], [0.0; BATCH]);
            let mut count = 0;
            for (index, square, place) in beside.by_ref().take(BATCH) {
                (names[count], places[count]) = ((index, square), place);
                count += 1;
            }
            terrain.heights(&places[..count], &mut heights[..count]);
            for (((index, square), place), height) in names.into_iter().zip(places).zip(heights).take(count) {
                let band = &terrain.scenery.scatter[index];
                if passes_within(start, end, place.extend(height).xzy(), radius + band.furthest()) {
                    terrain
                        .grow(index, std::iter::once(band.grid.candidate(square)))
                        .for_each(|prop| (self.visit)(prop, limit));
                }
            }
            if count < BATCH {
                return;
            }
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
