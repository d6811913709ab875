use super::*;
use crate::grid::ENDLESS_CELLS;
use crate::source::kernel::tests::{recipes, simd_levels};
use crate::source::ray::walk;

/// Presets and random recipes on every lattice, each near the origin or near the end of the world.
fn worlds() -> impl Iterator<Item = (Recipe, Tiered, I64Vec2)> {
    recipes().enumerate().map(|(index, recipe)| {
        let source = Tiered::new(&recipe, 4 << (index / 2 % 4));
        let first = [I64Vec2::new(-9, -70), I64Vec2::new(-ENDLESS_CELLS, ENDLESS_CELLS - 9999)][index % 2];
        (recipe, source, first)
    })
}

fn heights(source: &Tiered, first: I64Vec2, step: i64, side: usize) -> Vec<f32> {
    let mut heights = vec![0.0; side * side];
    source.fill(GridSlice::new(first, step, side, &mut heights));
    heights
}

#[test]
fn every_path_on_every_simd_level_has_the_same_bits() {
    const SIDE: i64 = 13;
    for (recipe, mut source, first) in worlds() {
        for (first, step) in [(first, 1), (first, 3), (first >> 5 << 5, 32)] {
            let vertices: Vec<_> = (0..SIDE * SIDE).map(|k| first + I64Vec2::new(k % SIDE, k / SIDE) * step).collect();
            let expected: Vec<_> = vertices.iter().map(|&vertex| source.corners(vertex, None)[0].to_bits()).collect();
            let is_expected = |heights: &[f32]| heights.iter().map(|height| height.to_bits()).eq(expected.clone());
            for level in simd_levels() {
                source.level = level;
                let mut listed = vec![0.0; vertices.len()];
                source.vertices(&vertices, &mut listed);
                let far_corners: Vec<_> =
                    vertices.iter().map(|vertex| source.corners(vertex - 1, Some(0))[3]).collect();
                let filled = heights(&source, first, step, SIDE as usize);
                assert_eq!([listed, far_corners, filled].map(|found| is_expected(&found)), [true; 3], "{recipe}");
            }
        }
    }
}

#[test]
fn the_ground_keeps_within_its_bounds() {
    for (recipe, source, first) in worlds() {
        let rise = source.steepest_rise().x;
        for (place, side) in [2, 5, 9, 20, 70].into_iter().enumerate() {
            let first = first + 333 * place as i64;
            let heights = heights(&source, first, 1, side);
            let cells = Cells { first, last: first + side as i64 - 2 };
            for [low, high] in [source.range(cells), source.shape.envelopes.range(cells)] {
                assert!(heights.iter().all(|&height| (low..=high).contains(&height.into())), "{side}: {recipe}");
            }
            let mut neighbours = heights.chunks(side).flat_map(|row| row.windows(2));
            assert!(neighbours.all(|pair| f64::from(pair[0] - pair[1]).abs() <= rise), "{recipe}");
        }
    }
}

#[test]
fn a_ray_skips_no_ground() {
    for (recipe, source, first) in worlds() {
        let random = &mut Random::new(recipe.seed);
        for _ in 0..6 {
            let [from, to] = [(); 2].map(|()| {
                let cells = first.as_dvec2() + DVec2::new(random.between(9.0, 400.0), random.between(9.0, 400.0));
                let DVec2 { x, y: z } = cells * recipe.cell_size;
                glam::DVec3::new(x, source.height(x, z) + random.between(-2.0, 4.0).powi(3), z)
            });
            let track = Track::new(&source, &source.grid, from, (to - from).normalize(), from.distance(to)).unwrap();
            let span = Span { from: 0.0, to: from.distance(to) };
            let found = [source.cast(&track, span, &mut |_| ()), walk(&track, &source, span, &mut |_| ())];
            let [skipped, walked] = found.map(|crossing| crossing.map(|crossing| crossing.distance));
            assert_eq!(skipped, walked, "{recipe}");
        }
    }
}
