//! Weighs the ground along a fan of courses.

use glam::Vec3Swizzles;

use super::{Buggy, compass, wrapped};
use crate::terrain::Terrain;

/// The courses that it weighs, in radians from its heading. The first is replaced by the direct one.
const TURNS: [f64; 10] = [0.0, 0.0, -0.3, 0.3, -0.7, 0.7, -1.3, 1.3, -2.2, 2.2];
/// Where it samples each course, as shares of the distance that it looks.
const SAMPLES: [f64; 4] = [0.15, 0.35, 0.62, 1.0];
/// Metres from the ground to the centre of mass.
pub(super) const RIDE_HEIGHT: f64 = 0.57;

/// The best course by the ground within `range` metres, and the [`hazard`] to slow for.
pub(super) fn look(terrain: &Terrain, buggy: &Buggy, [heading, wanted]: [f64; 2], range: f64) -> (f64, f64) {
    let mut courses = TURNS.map(|turn| heading + turn);
    courses[0] = wanted;
    let points = courses.map(compass).map(|way| SAMPLES.map(|share| buggy.place() + way * (share * range)));
    let mut heights = [[0.0; SAMPLES.len()]; TURNS.len()];
    terrain.heights(points.as_flattened(), heights.as_flattened_mut());
    let here = buggy.position().y - RIDE_HEIGHT;
    if terrain.built_solids_around(buggy.place(), range).next().is_some() {
        // A deck or a floor is ground too, unless it is well overhead.
        for (place, height) in points.as_flattened().iter().zip(heights.as_flattened_mut()) {
            let above = place.extend(here + 1.0 + 0.1 * place.distance(buggy.place())).xzy();
            *height = terrain
                .floor_below(above)
                .filter(|floor| floor.structure.is_some())
                .map_or(*height, |floor| floor.point.y);
        }
    }
    let hazards: [f64; TURNS.len()] =
        std::array::from_fn(|k| hazard(here, heights[k], points[k].map(|at| terrain.water_surface(at)), range));

    let cost = |k: usize| {
        // Changing its mind has a price, or it would dither in front of an obstacle.
        hazards[k] + wrapped(courses[k] - wanted).abs() + 0.45 * wrapped(courses[k] - heading).abs()
    };
    let costs: [f64; TURNS.len()] = std::array::from_fn(cost);
    let best = (0..TURNS.len()).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(0);
    // It must be able to take what is straight ahead too, since it cannot turn at once.
    (courses[best], hazards[best].max(0.5 * hazards[1]))
}

/// How bad a course is, in radians of detour that would be worth avoiding it.
fn hazard(here: f64, heights: [f64; SAMPLES.len()], water: [Option<f64>; SAMPLES.len()], range: f64) -> f64 {
    let mut total = 0.0;
    let mut last_share = 0.0;
    let mut last_height = here;
    let mut last_slope = None;
    for ((share, height), water) in SAMPLES.into_iter().zip(heights).zip(water) {
        if height.is_nan() {
            return total + 40.0 * (1.5 - share);
        }
        let slope = (height - last_height) / ((share - last_share) * range);
        let steep = (slope.abs() - 0.3).clamp(0.0, 2.0);
        let rough = last_slope.map_or(0.0, |last: f64| ((slope - last).abs() - 0.08).clamp(0.0, 2.0));
        let depth = water.map_or(0.0, |level| (level - height - 0.3).max(0.0));
        total += 10.0 * steep * steep + 1.5 * rough + 2.0 * depth.min(1.0) + 0.5 * depth;
        last_share = share;
        last_height = height;
        last_slope = Some(slope);
    }
    total
}
