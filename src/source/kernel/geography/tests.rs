//! Searches for the worst cases of the bounds that rays rely on.

use glam::{DVec2, Vec2};

use super::honeycomb::{DISTANCE_CURVATURE, DISTANCE_SLOPE, FLOOR_SLOPE, Honeycomb};
use super::lattice::{CURVATURE, LatticePoints, ROW, STRETCH, to_lengths, to_nodes};
use super::plan::{CORNER_NODES, Plan};
use crate::random::Random;
use crate::recipe::Recipe;
use crate::source::kernel::dual::Dual;
use crate::source::kernel::scalar::{Scalar, Word};

/// In edges.
const NUDGE: f64 = 2e-3;

/// The greatest of each of some measures, at random cells, places and unit (x, y) directions.
fn worst<const N: usize>(measure: impl Fn(&Honeycomb, [u32; 2], DVec2, DVec2) -> [f64; N]) -> [f64; N] {
    let random = &mut Random::new(1);
    let mut worst = [0.0_f64; N];
    for seed in 0..60 {
        let mut recipe = Recipe::preset("continent", seed).unwrap();
        recipe.rivers.as_mut().unwrap().lakes = (seed % 2) as f64;
        let network = Honeycomb::new(&recipe).unwrap();
        for _ in 0..5000 {
            let cell = [(); 2].map(|()| random.bits() as u32 >> 1);
            let way = DVec2::from_angle(random.between(0.0, 7.0));
            let found = measure(&network, cell, DVec2::from([(); 2].map(|()| random.between(0.01, 0.99))), way);
            worst = std::array::from_fn(|k| worst[k].max(found[k]));
        }
    }
    worst
}

fn slopes(dual: Dual<Scalar>) -> DVec2 {
    Vec2::new(dual.dx.0, dual.dz.0).as_dvec2()
}

#[track_caller]
fn assert_bounds(found: &[f64], declared: &[f64]) {
    let is_fair = |(found, declared): (&f64, &f64)| (0.5 * declared..0.95 * declared).contains(found);
    assert!(found.iter().zip(declared).all(is_fair), "found {found:?}, declared {declared:?}");
}

#[test]
fn the_warp_keeps_its_bounds_and_is_undone_exactly() {
    let [stretch, curvature, error] = worst(|network, cell, within, way| {
        let rate = |within: DVec2| {
            let spot = network.lattice.warp(cell.map(Word), within.as_vec2().to_array().map(Scalar));
            to_lengths(spot.within.map(|part| slopes(part).dot(network.lattice.in_metres(to_nodes(way)))).into())
        };
        let (moved, there) = network.lattice.warped_point(cell, within);
        let back = network.lattice.unwarped(moved, there, way)[0] + super::lattice::to_corner((cell, within), moved);
        [rate(within).length(), rate(within).distance(rate(within + to_nodes(way) * NUDGE)) / NUDGE, back.length()]
    });
    assert_bounds(&[stretch, curvature], &[STRETCH, CURVATURE]);
    assert!(error < 2e-6, "{error}");
}

#[test]
fn valleys_and_floors_keep_their_bounds() {
    let [slope, curvature, floor, error] = worst(|network, cell, within, way| {
        let mut plan = Plan::BLANK;
        network.planner.plan(cell, &mut plan);
        let land = |at: DVec2| {
            // With slopes along x and y.
            let part = |value: f64, dx, dz| Dual { value: Scalar(value as f32), dx: Scalar(dx), dz: Scalar(dz) };
            let within = [part(at.x, 1.0, -0.5 / ROW), part(at.y, 0.0, 1.0 / ROW)];
            network.land(&plan, LatticePoints { cell: cell.map(Word), within }, false)
        };
        let here = land(within);
        let there = land(within + to_nodes(way) * NUDGE);
        let [before, after] = [here, there].map(|land| slopes(land.valley) / network.rivers.spacing);
        let rise = f64::from(there.valley.value.0 - here.valley.value.0) / network.rivers.spacing / NUDGE;
        let step = [[0, 1], [0, 2], [1, 2], [1, 3], [2, 3]].map(|ends| ends.map(|end| plan.heights[CORNER_NODES[end]]));
        let step = step.into_iter().map(|[from, to]| (to - from).abs()).fold(1.0, f32::max);
        let floor = f64::from((there.floor.0 - here.floor.0).abs() / step) / NUDGE;
        [before.length(), before.distance(after) / NUDGE, floor, (rise - before.midpoint(after).dot(way)).abs()]
    });
    assert_bounds(&[slope, curvature, floor], &[DISTANCE_SLOPE, DISTANCE_CURVATURE, FLOOR_SLOPE]);
    assert!(error < 0.02, "the slopes are out by {error}");
}
