//! Single, batch, grid and rayon paths agree to the bit.

use everground::Terrain;
use everground::glam::{DVec2, I64Vec2};

use crate::common::*;

fn terrains() -> impl Iterator<Item = (&'static str, Terrain)> {
    let holed = from_formula(0.5, |x, z| if (x * 3.0 + z).rem_euclid(11.0) == 0.0 { f64::NAN } else { (x * z).sin() });
    presets(6).chain([("holes", holed)])
}

/// Bits that tell the two zeros apart, but not one NaN from another.
fn bits(height: f64) -> Option<u64> {
    (!height.is_nan()).then(|| height.to_bits())
}

fn assert_batches_match(name: &str, terrain: &Terrain, points: &[DVec2]) {
    for batch in [Terrain::heights, Terrain::par_heights] {
        let mut out = vec![12345.0; points.len()];
        batch(terrain, points, &mut out);
        for (point, height) in points.iter().zip(out) {
            assert_eq!(bits(height), terrain.height(point.x, point.y).map(f64::to_bits), "{name} at {point}");
        }
    }
}

fn assert_grids_match(name: &str, terrain: &Terrain, first: I64Vec2, columns: usize, rows: usize) {
    let single = |k: usize| {
        let at = (first.as_dvec2() + DVec2::new((k % columns) as f64, (k / columns) as f64)) * terrain.cell_size();
        terrain.height(at.x, at.y).map(f64::to_bits)
    };
    let expected: Vec<_> = (0..columns * rows).map(single).collect();
    for fill in [Terrain::fill_grid, Terrain::par_fill_grid] {
        let mut out = vec![12345.0; columns * rows];
        fill(terrain, first, columns, &mut out);
        let wrong = out.iter().zip(&expected).position(|(&height, &expected)| bits(height.into()) != expected);
        assert_eq!(wrong, None, "{name}: {columns} × {rows} from {first}");
    }
}

#[test]
fn scattered_batches_of_any_length_match_single_queries() {
    for (name, terrain) in terrains() {
        for (count, far) in [0, 1, 15, 16, 17, 257, 4500].into_iter().zip(DISTANCES.into_iter().cycle()) {
            assert_batches_match(name, &terrain, &scattered(DVec2::splat(-far), 3000.0, count));
        }
    }
}

#[test]
fn clustered_scans_match_single_queries() {
    for (name, terrain) in terrains() {
        let edge = EDGE as f64 * terrain.cell_size().x;
        for centre in [0.0, 1e11, edge, -edge, edge + 100.0].map(DVec2::splat) {
            let scan = (0..1024).map(|k| centre + DVec2::new(f64::from(k % 32 - 16), f64::from(k / 32 - 16)) / 4.0);
            assert_batches_match(name, &terrain, &scan.collect::<Vec<_>>());
            assert_batches_match(name, &terrain, &scattered(centre, 4.0, 600));
            assert_batches_match(name, &terrain, &path(centre, 30.0, 600));
        }
    }
}

#[test]
fn wild_points_in_a_batch_are_nan_and_spoil_no_others() {
    for (name, terrain) in terrains() {
        for wild in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e300] {
            for (reach, every) in [(3.0, 1), (3.0, 7), (3.0, 255), (900.0, 5)] {
                let mut points = scattered(DVec2::splat(40.0), reach, 300);
                points.iter_mut().step_by(every).enumerate().for_each(|(k, point)| point[k % 2] = wild);
                assert_batches_match(name, &terrain, &points);
            }
        }
    }
}

#[test]
fn grids_of_any_shape_match_single_queries() {
    for (name, terrain) in presets(6) {
        let shapes = [(0, 0), (5, 0), (1, 1), (1, 150), (150, 1), (16, 64), (33, 200)];
        for ((columns, rows), far) in shapes.into_iter().zip(DISTANCES.into_iter().cycle()) {
            assert_grids_match(name, &terrain, I64Vec2::new(far as i64 - 9, -far as i64 - 70), columns, rows);
        }
    }
}

#[test]
fn grids_that_hang_off_the_edge_are_nan_there() {
    let starts = [EDGE - 20, EDGE, EDGE + 1, -EDGE - 20, -EDGE - 37, 3, i64::MAX, i64::MIN];
    for (name, terrain) in presets(6) {
        for first in starts.into_iter().flat_map(|x| starts.map(|z| I64Vec2::new(x, z))) {
            assert_grids_match(name, &terrain, first, 37, 40);
        }
        assert_grids_match(name, &terrain, I64Vec2::splat(EDGE - 90), 100, 150);
    }
}

#[test]
#[should_panic(expected = "differ in length")]
fn mismatched_slices_panic() {
    Terrain::new(1).heights(&[DVec2::ZERO; 2], &mut [0.0; 3]);
}

#[test]
#[should_panic(expected = "not whole rows")]
fn a_ragged_grid_panics() {
    Terrain::new(1).fill_grid(I64Vec2::ZERO, 2, &mut [0.0; 3]);
}
