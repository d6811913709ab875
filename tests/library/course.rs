//! Obstacle courses, measured as a robot would meet them.

use std::collections::HashSet;

use everground::glam::{DVec2, I64Vec2, Vec3Swizzles};
use everground::{CourseTile, Edit, Obstacle, Ray, Recipe, Terrain};

use crate::common::*;

const CELL: f64 = 0.05;

fn course(keys: &str) -> Terrain {
    from_toml(&format!("cell_size = {CELL}\n[[layer]]\nkind = 'course'\n{keys}"))
}

/// Twenty tiles near the origin, and twenty far from it.
fn tiles(terrain: &Terrain) -> impl Iterator<Item = CourseTile> {
    let places = [0.0, -4e10].into_iter().flat_map(|out| scattered(DVec2::splat(out), 500.0, 20));
    places.map(|place| terrain.course_tile(place.x, place.y).unwrap())
}

/// Its 161 × 161 vertices.
fn heights_of(terrain: &Terrain, tile: &CourseTile) -> Vec<f32> {
    vertex_heights(terrain, (tile.start.xz() / CELL).round().as_i64vec2() - 80, 161)
}

/// Passes each tile's heights to `check`, with those from its middle out along +x, and its size as a share of the hardest.
fn each_tile(obstacle: Obstacle, check: impl Fn(&[f32], &[f32], f32)) {
    for difficulty in [0.0, 0.5, 1.0] {
        let terrain = course(&format!("obstacles = ['{obstacle}']\ndifficulty = {difficulty}\nspread = 0"));
        for tile in tiles(&terrain) {
            assert_eq!((tile.obstacle, tile.difficulty), (obstacle, difficulty));
            let heights = heights_of(&terrain, &tile);
            check(&heights, &heights[80 * 161 + 80..81 * 161], 0.2 + 0.8 * difficulty as f32);
        }
    }
}

#[track_caller]
fn assert_nearly(found: f32, most: f32) {
    assert!((0.939..1.001).contains(&(found / most)), "{found} is not just under {most}");
}

/// Each height, and how many neighbours in a row have it.
fn runs(heights: &[f32]) -> Vec<(f32, usize)> {
    heights.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect()
}

fn extreme(heights: &[f32]) -> f32 {
    heights.iter().fold(0.0, |most, height| height.abs().max(most))
}

#[test]
fn every_tile_has_a_level_start_and_a_level_border_and_none_repeats() {
    let (terrain, mut seen, mut obstacles) = (preset("course", 3), HashSet::new(), HashSet::new());
    for index in (-9..20).flat_map(|i| [-3, 0, 1, 2, 4_000_000_000].map(|j| I64Vec2::new(i, j))) {
        let middle = index.as_dvec2() * 8.0;
        let tile = terrain.course_tile(middle.x + 3.9, middle.y - 3.9).unwrap();
        assert!(tile.start.xz().distance(middle) < 1e-4 && tile.size == 8.0);
        let least = (0.1 * index.x as f64).clamp(0.0, 1.0);
        assert!((least - 1e-9..=(least + 0.1).min(1.0)).contains(&tile.difficulty), "{tile:?}");

        let heights = heights_of(&terrain, &tile);
        for (k, &height) in heights.iter().enumerate() {
            match (k % 161).abs_diff(80).max((k / 161).abs_diff(80)) {
                ..=20 => assert_eq!(f64::from(height), tile.start.y, "{tile:?}"),
                70.. => assert_eq!(height, 0.0, "{tile:?}"),
                _ => {}
            }
        }
        assert!(seen.insert(heights.iter().map(|height| height.to_bits()).collect::<Vec<_>>()), "{tile:?}");
        obstacles.insert(tile.obstacle);
    }
    assert_eq!(obstacles.len(), Obstacle::ALL.len());
}

#[test]
fn stairs_have_equal_rises_and_treads() {
    for (obstacle, sign) in [(Obstacle::StairsUp, 1.0), (Obstacle::StairsDown, -1.0)] {
        each_tile(obstacle, |_, outwards, size| {
            let steps = runs(outwards);
            steps.array_windows().for_each(|[from, to]| assert_nearly(sign * (to.0 - from.0), 0.23 * size));
            assert!(steps.len() >= 8 && (5..=8).contains(&steps[1].1));
            assert!(steps[1..steps.len() - 1].iter().all(|step| step.1 == steps[1].1), "{steps:?}");
        });
    }
}

#[test]
fn ramps_have_their_slope() {
    for (obstacle, sign) in [(Obstacle::RampUp, 1.0), (Obstacle::RampDown, -1.0)] {
        each_tile(obstacle, |_, outwards, size| {
            outwards[20..=70]
                .array_windows()
                .for_each(|[from, to]| assert_nearly(sign * (to - from) / 0.05, 0.4 * size));
        });
    }
}

#[test]
fn gaps_have_their_width_and_depth() {
    each_tile(Obstacle::Gaps, |_, outwards, size| {
        let pits: Vec<_> = runs(outwards).into_iter().filter(|run| run.0 != 0.0).collect();
        assert!(!pits.is_empty());
        for (height, vertices) in pits {
            assert_nearly(-height, 1.5);
            assert!((vertices as f32 * 0.05 - 0.8 * size * 0.97).abs() < 0.05, "{vertices} vertices at size {size}");
        }
    });
}

#[test]
fn stepping_stones_shrink_and_part_with_difficulty() {
    each_tile(Obstacle::SteppingStones, |heights, _, size| {
        // A row through stones, clear of the platform.
        let rows = heights.chunks(161).skip(12).take(40).map(|row| runs(&row[11..150]));
        let row = rows.max_by_key(Vec::len).unwrap();
        for &(height, vertices) in &row[1..row.len() - 1] {
            let (cells, expected) = match height < -1.0 {
                true => (vertices, 0.3 * size * 0.97),
                false => (vertices - 1, 1.0 - 0.6 * (size - 0.2) / 0.8),
            };
            assert!((cells as f32 * 0.05 - expected).abs() < 0.04 && !(-1.4..-0.04).contains(&height), "{row:?}");
        }
        assert!(row.len() > 8);
    });
}

#[test]
fn boxes_rubble_and_waves_reach_their_heights() {
    for (obstacle, hardest) in [(Obstacle::Boxes, 0.2), (Obstacle::Rubble, 0.2), (Obstacle::Waves, 0.3)] {
        each_tile(obstacle, |heights, _, size| {
            assert!((0.75..1.001).contains(&(extreme(heights) / (hardest * size))), "{obstacle}: {}", extreme(heights));
            let steps: Vec<_> = heights.array_windows().map(|[a, b]| a - b).collect();
            let level = steps.iter().filter(|step| **step == 0.0).count() as f64 / steps.len() as f64;
            assert_eq!(
                (extreme(&steps) < 0.25 * hardest * size, level > 0.85),
                (obstacle == Obstacle::Waves, obstacle == Obstacle::Boxes)
            );
        });
    }
}

#[test]
fn obstacles_are_as_common_as_they_are_named() {
    let terrain = course("obstacles = ['Stairs-Up', 'gaps', 'gaps', 'gaps']");
    let places = scattered(DVec2::ZERO, 1e6, 4000);
    let gaps = places.iter().filter(|at| terrain.course_tile(at.x, at.y).unwrap().obstacle == Obstacle::Gaps).count();
    assert!((2880..3120).contains(&gaps), "{gaps}");
}

#[test]
fn a_tile_is_found_through_edits_and_a_cache_and_on_other_cells() {
    let plain = preset("course", 1);
    let raised = plain.with_cache(1 << 20).edited(&Edit::flatten(DVec2::ZERO, 1.0, 7.0)).unwrap();
    assert_eq!(raised.course_tile(1.0, 1.0).unwrap().start.y, 7.0);
    assert!(plain.course_tile(f64::NAN, 0.0).is_none() && Terrain::new(1).course_tile(0.0, 0.0).is_none());

    let mut recipe = Recipe::preset("course", 1).unwrap();
    recipe.cell_size = 0.1;
    let coarse = Terrain::from_recipe(&recipe).unwrap();
    for tile in tiles(&plain) {
        let other = coarse.course_tile(tile.start.x, tile.start.z).unwrap();
        assert_eq!((other.obstacle, other.difficulty), (tile.obstacle, tile.difficulty));
    }
}

#[test]
fn a_senseless_course_is_refused() {
    let error = |keys: &str| format!("version = 2\n[[layer]]\nkind = 'course'\n{keys}").parse::<Recipe>().unwrap_err();
    assert_mentions(error("obstacles = ['stairs']"), &["stairs_up", "waves"]);
    assert_mentions(error("platform = 7.5"), &["platform", "border", "8.5"]);
}

#[test]
fn scans_and_rays_agree_with_the_same_ground_as_a_stored_field() {
    for centre in [DVec2::new(60.0, 3.0), DVec2::new(4e10, -1e7)] {
        let terrain = preset("course", 2);
        let stored = Terrain::from_field(terrain.bake(centre - 16.0, centre + 16.0).unwrap());
        let (places, tolerance) = (path(centre, 15.0, 3000), 1e-9 + centre.x * 1e-13);
        let mut heights = vec![0.0; places.len()];
        terrain.heights(&places, &mut heights);
        for (k, (place, height)) in places.iter().zip(heights).enumerate() {
            assert!((stored.height(place.x, place.y).unwrap() - height).abs() < tolerance);
            let ray =
                Ray::between(place.extend(height + 0.6).xzy(), places[(k + 20) % 3000].extend(-0.5).xzy()).unwrap();
            let [found, expected] =
                [&terrain, &stored].map(|ground| ground.cast_ray(&ray).map_or(-1.0, |hit| hit.distance));
            assert!((found - expected).abs() < 10.0 * tolerance, "{found}, not {expected}: {ray:?}");
        }
    }
}
