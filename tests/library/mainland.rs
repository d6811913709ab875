//! Drained land, measured as a geographer would measure it.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use everground::glam::{DVec2, I64Vec2, Vec3Swizzles};
use everground::{ChunkKey, Edit, Recipe, Terrain};
use rayon::prelude::*;

use crate::common::{assert_mentions, preset, scattered};
use crate::continent::{height, level, river_along};

/// A square of heights 128 m apart, with 41 km to a side.
struct Relief(Vec<f32>);

const SPACING: f32 = 128.0;
const SIDE: usize = 320;

impl Relief {
    fn around(terrain: &Terrain, centre: DVec2) -> Self {
        let first = terrain.chunk_key(centre.x, centre.y).unwrap().index / 128 - 2;
        let mut heights = vec![0.0; SIDE * SIDE];
        for (x, z) in (0..25).map(|k| (k % 5, k / 5)) {
            let chunk = terrain.chunk(ChunkKey::new(7, first + I64Vec2::new(x as i64, z as i64))).unwrap();
            for (row, line) in chunk.heights().chunks(65).take(64).enumerate() {
                heights[(64 * z + row) * SIDE + 64 * x..][..64].copy_from_slice(&line[..64]);
            }
        }
        Self(heights)
    }

    fn inner() -> impl Iterator<Item = usize> {
        (1..SIDE - 1).flat_map(|row| row * SIDE + 1..(row + 1) * SIDE - 1)
    }

    fn slopes_on_land(&self) -> impl Iterator<Item = f32> {
        let slope =
            |k: usize| (self.0[k + 1] - self.0[k - 1]).hypot(self.0[k + SIDE] - self.0[k - SIDE]) / (2.0 * SPACING);
        Self::inner().filter(|&k| self.0[k] > 0.0).map(slope)
    }

    /// Floods it from the sea and the border, after Barnes et al., "Priority-Flood" (2014). Returns how deep water would
    /// stand on each sample, and how many samples drain through each.
    fn flooded(&self) -> (Vec<f32>, Vec<u32>) {
        let mut levels = self.0.clone();
        let mut is_open = vec![false; levels.len()];
        Self::inner().for_each(|k| is_open[k] = levels[k] > 0.0);
        let entry = |level: f32, k: usize| Reverse((level.max(0.0).to_bits(), k));
        let mut front: BinaryHeap<_> =
            (0..levels.len()).filter(|&k| !is_open[k]).map(|k| entry(levels[k], k)).collect();
        let mut links = Vec::new();
        while let Some(Reverse((_, k))) = front.pop() {
            for step in [1, SIDE - 1, SIDE, SIDE + 1] {
                for next in [k + step, k.wrapping_sub(step)] {
                    if is_open.get_mut(next).is_some_and(std::mem::take) {
                        levels[next] = levels[next].max(levels[k]);
                        links.push([next, k]);
                        front.push(entry(levels[next], next));
                    }
                }
            }
        }
        let mut areas = vec![1; levels.len()];
        links.iter().rev().for_each(|&[from, to]| areas[to] += areas[from]);
        (levels.iter().zip(&self.0).map(|(level, ground)| level - ground).collect(), areas)
    }
}

#[test]
fn its_land_drains_and_its_slopes_are_spread_as_in_real_hill_country() {
    let reliefs: Vec<_> =
        (0..24).into_par_iter().map(|seed| Relief::around(&preset("mainland", seed), DVec2::new(7e5, 3e5))).collect();
    let mut slopes: Vec<_> = reliefs.iter().flat_map(Relief::slopes_on_land).collect();
    slopes.sort_by(f32::total_cmp);
    let hollows: usize =
        reliefs.par_iter().map(|relief| relief.flooded().0.iter().filter(|&&depth| depth > 10.0).count()).sum();
    let share = hollows as f64 / slopes.len() as f64;
    let [low, median, high, steepest] = [25, 50, 75, 99].map(|percent| slopes[slopes.len() * percent / 100]);
    println!("{:.3} % in hollows; slopes {low:.3}, {median:.3}, {high:.3}, {steepest:.3}", 100.0 * share);
    // SRTM's tile of the White Mountains has 0.1 %, and 0.065, 0.12, 0.20 and 0.54.
    assert!(
        share < 0.007
            && low > 0.03
            && (0.08..0.16).contains(&median)
            && (0.15..0.3).contains(&high)
            && (0.45..0.85).contains(&steepest)
    );
}

#[test]
fn each_seed_starts_in_a_high_range_whose_valleys_branch_at_five_scales() {
    (0..8).into_par_iter().for_each(|seed| {
        let relief = Relief::around(&preset("mainland", seed), DVec2::ZERO);
        let summit = relief.0.iter().copied().fold(0.0, f32::max);
        assert!((2500.0..4200.0).contains(&summit), "{summit} m on seed {seed}");
        // Each scale drains four times the area of the last. By Horton's laws it has about half the length of channel.
        let (_, areas) = relief.flooded();
        let lengths =
            [4, 16, 64, 256, 1024].map(|least| areas.iter().filter(|&area| (least..4 * least).contains(area)).count());
        let is_branching = |pair: &[usize]| (1.3..4.0).contains(&(pair[0] as f64 / pair[1] as f64));
        assert!(lengths.windows(2).all(is_branching), "{lengths:?} on seed {seed}");
    });
}

#[test]
fn it_has_six_kinds_of_country_and_a_sea_and_deserts_lie_in_the_lee() {
    let census = |wind: f64| {
        let mut recipe = Recipe::preset("mainland", 1).unwrap();
        recipe.drainage.as_mut().unwrap().wind = wind;
        let terrain = Terrain::from_recipe(&recipe).unwrap();
        // For each kind: its count, its slopes, and how far the land 15 km west is above that 15 km east.
        let mut kinds = HashMap::<String, [f64; 3]>::new();
        for at in scattered(DVec2::ZERO, 2e6, 1500) {
            let name = if level(&terrain, at) == Some(0.0) { "sea" } else { terrain.biome(at.x, at.y).unwrap() };
            let slope = (height(&terrain, at + DVec2::X * 60.0) - height(&terrain, at)).abs() / 60.0;
            let [west, east] =
                [-15e3, 15e3].map(|x| if name == "desert" { height(&terrain, at + DVec2::X * x) } else { 0.0 });
            let totals = kinds.entry(name.into()).or_default();
            *totals = [totals[0] + 1.0, totals[1] + slope, totals[2] + west - east];
        }
        kinds
    };
    let (westerly, easterly) = rayon::join(|| census(270.0), || census(90.0));
    println!("{westerly:?}");
    assert!(westerly.len() == 7 && westerly.values().all(|totals| totals[0] > 15.0));
    let slope = |name: &str| westerly[name][1] / westerly[name][0];
    assert!(slope("alps") > 2.0 * slope("woods") && slope("woods") > 2.0 * slope("plains"));
    assert!(westerly["desert"][2] > 0.0 && easterly["desert"][2] < 0.0);
}

#[test]
fn the_ground_has_no_step_at_any_border_between_tiles() {
    (0..6).into_par_iter().for_each(|seed| {
        let terrain = preset("mainland", seed);
        // Every tile of every grid has a border on the axes.
        let mut strip = vec![0.0; 49 * 40_000];
        terrain.fill_grid(I64Vec2::new(-24, -20_000), 49, &mut strip);
        let bend = |column: usize| {
            let bends =
                strip.chunks(49).map(|row| f64::from(row[column - 8] + row[column + 8] - 2.0 * row[column]).abs());
            bends.sum::<f64>()
        };
        assert!(bend(24) < 1.15 * bend(8).max(bend(40)), "on seed {seed}: {:?}", [8, 24, 40].map(bend));
    });
}

#[test]
fn it_is_the_same_land_on_other_cells() {
    let own = preset("mainland", 4);
    let river = river_along(&own, DVec2::ZERO, DVec2::X).unwrap();
    for cell_size in [0.5, 2.0, 4.0] {
        let mut recipe = Recipe::preset("mainland", 4).unwrap();
        recipe.cell_size = cell_size;
        let other = Terrain::from_recipe(&recipe).unwrap();
        for at in scattered(river, 500.0, 300) {
            // Crags follow the finest noise, which coarse cells lack.
            assert!((height(&own, at) - height(&other, at)).abs() < 1.0 + 2.0 * cell_size, "at {at} on {cell_size} m");
            let [first, second] = [&own, &other].map(|terrain| terrain.nearest_road(at.x, at.y, 1e4).unwrap().point);
            // A road keeps clear of its brook's meanders, and coarse cells widen those.
            assert!(
                (first.xz().distance(at) - second.xz().distance(at)).abs() < 0.1 + 12.0 * (cell_size - 1.0).max(0.0)
            );
        }
        // Coarse cells widen a brook, which changes its meanders.
        assert!(cell_size > 1.0 || (level(&own, river).unwrap() - level(&other, river).unwrap()).abs() < 0.05);
    }
}

#[test]
fn a_pit_fills_from_the_river_that_it_cuts_and_is_dry_elsewhere() {
    let terrain = preset("mainland", 2);
    let river = river_along(&terrain, DVec2::ZERO, DVec2::X).unwrap();
    let across = terrain.water_flow(river.x, river.y).unwrap().normalize().perp();
    let [near, far] = [45.0, 400.0].map(|metres| river + across * metres);
    let dug = terrain.with_edits(&[near, far].map(|centre| Edit::crater(centre, 70.0, 20.0))).unwrap();
    let pool = level(&dug, near).expect("it floods");
    assert!((pool - level(&terrain, river).unwrap()).abs() < 8.0 && level(&dug, near + across * 10.0) == Some(pool));
    assert_eq!(level(&dug, far), None);
}

#[test]
fn settings_that_drainage_cannot_take_are_refused_by_name() {
    let refusal = |text: &str| format!("version = 3\n{text}").parse::<Recipe>().unwrap_err();
    assert_mentions(refusal("preset = 'mainland'\ncell_size = 3"), &["cell_size", "0.5, 1, 2 or 4"]);
    assert_mentions(refusal("preset = 'mainland'\nlattice = 8"), &["lattice", "16 m"]);
    assert_mentions(refusal("preset = 'mainland'\n[rivers]\n[drainage]"), &["rivers", "[drainage]"]);
    assert_mentions(refusal("preset = 'islands'\n[drainage]"), &["curve", "[drainage]"]);
    assert_mentions(refusal("[drainage]"), &["sea_level"]);
    assert_mentions(refusal("[[climate]]\nname = 'rain'\nlee = -1"), &["drainage", "`rain`"]);
    assert_mentions(refusal("preset = 'mainlnd'"), &["line 2", "mainland"]);
}
