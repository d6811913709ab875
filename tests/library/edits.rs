//! Edited ground against formulas, and against the same edits made with no index.

use everground::glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use everground::{Area, Buggy, Chunk, ChunkKey, Controls, Edit, Ray, Terrain};
use rand::Rng;

use crate::common::edits::{Site, landmark};
use crate::common::*;
use crate::oracle::assert_close;

fn bits(heights: &[f32]) -> Vec<Option<u32>> {
    heights.iter().map(|height| (!height.is_nan()).then(|| height.to_bits())).collect()
}

fn height(terrain: &Terrain, place: DVec2) -> f64 {
    terrain.height(place.x, place.y).unwrap()
}

/// Every kind of source, and a place on it.
fn grounds() -> Vec<(Terrain, DVec2)> {
    let waves = |x: f64, z: f64| {
        if (x * 7.0 + z).rem_euclid(191.0) < 1.0 { f64::NAN } else { 9.0 * (x / 31.0).sin() + (z / 7.0).cos() }
    };
    let stored = field([301, 201], DVec2::splat(-200.0), DVec2::new(1.3, 2.1), |x, z| waves(x as f64, z as f64) as f32);
    vec![
        (preset("highlands", 3), DVec2::ZERO),
        (preset("canyons", 3).with_cache(1 << 20), DVec2::new(1e12, -1e12)),
        (preset("fbm", 3), DVec2::splat(EDGE as f64 - 200.0)),
        (from_formula(1.0, waves), DVec2::splat(-7e5)),
        (stored.refined(0.7, 1.0, 1).unwrap(), DVec2::ZERO),
        (stored, DVec2::ZERO),
    ]
}

#[test]
fn discs_follow_the_formulas_in_the_manual() {
    for centre in [0, 1_000_000_000_000].map(I64Vec2::splat) {
        let (mut terrain, random) = (preset("highlands", 1), &mut random(1));
        let mut expected: Vec<_> = vertex_heights(&terrain, centre, 100).into_iter().map(f64::from).collect();
        for _ in 0..300 {
            let at = DVec2::from([(); 2].map(|()| f64::from(random.gen_range(-80..880)) / 8.0));
            let (place, radius, amount) =
                (centre.as_dvec2() + at, 60_f64.powf(random.gen_range(0.0..1.0)), random.gen_range(-5.0..5.0));
            let fade = |gap: f64, blend: f64| {
                (1.0 - gap / blend).clamp(0.0, 1.0).powi(2) * (1.0 + 2.0 * (gap / blend).clamp(0.0, 1.0))
            };
            let level = expected[5050].max(-1e3) + amount;
            let (edit, formula): (_, &dyn Fn(f64, f64) -> f64) = match random.gen_range(0..7) {
                0 | 1 => (Edit::raise(Area::disc(place, radius), amount), &|old, distance| {
                    old + amount * fade(distance - radius, radius)
                }),
                2 => (Edit::flatten(place, radius, level), &|old, distance| match fade(
                    distance - radius - 2_f64.sqrt(),
                    radius,
                ) {
                    1.0 => level,
                    weight => old + (level - old) * weight,
                }),
                3 => (Edit::hole(Area::disc(place, radius / 9.0)), &|old, distance| {
                    if distance <= radius / 9.0 { f64::NAN } else { old }
                }),
                _ => (Edit::crater(place, radius, amount), &|old, distance| {
                    let bowl = (1.0 - (distance / radius).powi(2)).max(0.0).powi(2);
                    old + amount * (fade(distance - radius, radius / 2.0) / 6.0 - bowl * 7.0 / 6.0)
                }),
            };
            for (k, old) in expected.iter_mut().enumerate() {
                *old = formula(*old, DVec2::new((k % 100) as f64, (k / 100) as f64).distance(at));
            }
            terrain = terrain.edited(&edit).unwrap();
        }
        for (found, expected) in vertex_heights(&terrain, centre, 100).into_iter().zip(expected) {
            assert!(
                (f64::from(found) - expected).abs() < 5e-3 || (found.is_nan() && expected.is_nan()),
                "{found} for {expected}"
            );
        }
    }
}

#[test]
fn the_index_and_its_baking_change_no_bit() {
    for (seed, reach, largest, count) in
        [(1, 60.0, 8.0, 500), (2, 60.0, 300.0, 150), (5, 60.0, 3000.0, 200), (3, 3.0, 40.0, 150), (4, 60.0, 8.0, 6)]
    {
        let (plain, site) = (preset("fbm", seed), Site { centre: DVec2::splat(64.0), reach, largest, has_holes: true });
        let bake = |terrain: &Terrain| Terrain::from_field(terrain.bake(DVec2::ZERO, DVec2::splat(128.0)).unwrap());
        let (edits, mut history) = (site.edits(&plain, count, seed), vec![(plain.clone(), bake(&plain))]);
        for edit in &edits {
            let (indexed, baked) = history.last().unwrap();
            history.push((indexed.edited(edit).unwrap(), bake(&baked.edited(edit).unwrap())));
        }
        history.push((plain.with_edits(&edits).unwrap(), history[count].1.clone()));
        // Later edits have left the earlier terrains as they were.
        for (indexed, baked) in history.iter().rev().step_by(5).chain([&history[count]]) {
            let heights = vertex_heights(indexed, I64Vec2::ZERO, 129);
            assert!(bits(&heights) == bits(baked.field().unwrap().samples()), "seed {seed}");
            assert!(heights.iter().all(|&height| height.is_nan() || indexed.height_range().contains(&height.into())));
        }
    }
}

#[test]
fn every_way_to_ask_for_a_height_agrees() {
    for (plain, centre) in grounds() {
        let terrain = Site { centre, reach: 150.0, largest: 70.0, has_holes: true }.edited(&plain, 400, 5);
        let (points, origin) =
            (scattered(centre, 180.0, 3000), if plain.is_endless() { DVec2::ZERO } else { plain.extent()[0] });
        let mut batch = vec![0.0; points.len()];
        terrain.heights(&points, &mut batch);
        for (point, batched) in points.iter().zip(batch) {
            let single = terrain.height(point.x, point.y);
            assert_eq!(single, Some(batched).filter(|height| !height.is_nan()));
            let from_grid =
                surface_height((point - origin) / terrain.cell_size(), |vertex| vertex_height(&terrain, vertex));
            if !from_grid.is_nan() {
                assert_close(single, Some(from_grid), 1e-8, point);
            }
        }
        assert!(
            points.iter().filter(|point| terrain.height(point.x, point.y) != plain.height(point.x, point.y)).count()
                > 500
        );
        let finest = terrain.chunk_key(centre.x, centre.y).unwrap();
        for key in [finest, finest.parent().parent()] {
            let ChunkKey { level, index, .. } = key;
            let last = ((terrain.extent()[1] - origin) / terrain.cell_size()).round().as_i64vec2();
            let vertex = |k: usize| ((index * 64 + I64Vec2::new((k % 65) as i64, (k / 65) as i64)) << level).min(last);
            let expected: Vec<_> = (0..Chunk::VERTICES.pow(2)).map(|k| vertex_height(&terrain, vertex(k))).collect();
            assert!(bits(terrain.chunk(key).unwrap().heights()) == bits(&expected), "{key:?}");
        }
    }
}

/// The bounds let a query skip ground. A baked copy has bounds of its own.
#[test]
fn long_rays_and_searches_skip_no_edited_ground() {
    for ((plain, centre), count) in
        grounds().into_iter().flat_map(|ground| [1, 12, 300].map(|count| (ground.clone(), count)))
    {
        let site = Site { centre, reach: 170.0, largest: 150.0, has_holes: true };
        let (terrain, random) = (site.edited(&plain, count, count as u64 + 1), &mut random(7));
        let baked = Terrain::from_field(terrain.bake(centre - 260.0, centre + 260.0).unwrap());
        let tolerance = 1e-6 + 1e-14 * centre.x.abs();
        for trial in 0..150 {
            let [from, to] = [(); 2].map(|()| {
                let place = site.place(random);
                place
                    .extend(terrain.height(place.x, place.y).unwrap_or(0.0) + random.gen_range(-2.0..4.0_f64).powi(3))
                    .xzy()
            });
            let ray = Ray::between(from, to).unwrap();
            let mut answers = vec![[&terrain, &baked].map(|terrain| terrain.cast_ray(&ray))];
            assert_eq!(terrain.blocks_ray(&ray), answers[0][0].is_some());
            if trial % 5 == 0 {
                answers.push([&terrain, &baked].map(|terrain| terrain.closest_point(from, 40.0).unwrap()));
                answers.push([&terrain, &baked].map(|terrain| terrain.sweep_sphere(&ray, 1.5).unwrap()));
            }
            for [found, expected] in answers {
                assert_close(found.map(|hit| hit.distance), expected.map(|hit| hit.distance), tolerance, (count, ray));
            }
        }
    }
}

#[test]
fn a_turned_and_sloped_pad_is_a_plane_up_to_its_border() {
    let (centre, slope) = (DVec2::new(1e9, 40.5), DVec2::new(0.1, -0.05));
    let pad =
        Edit::flatten_area(Area::rectangle(centre, DVec2::new(60.0, 10.0)), 200.0).with_slope(slope).with_turn(30.0);
    let plain = preset("alpine", 1);
    let terrain = plain.edited(&pad.with_blend(5.0)).unwrap();
    for offset in scattered(DVec2::ZERO, 45.0, 5000) {
        // Clockwise on a map, its long side points east and somewhat south.
        let outside =
            (DVec2::from_angle(-30_f64.to_radians()).rotate(offset).abs() - DVec2::new(30.0, 5.0)).max_element();
        match outside {
            ..0.0 => assert!((height(&terrain, centre + offset) - 200.0 - slope.dot(offset)).abs() < 1e-4),
            8.0.. => assert_eq!(height(&terrain, centre + offset), height(&plain, centre + offset)),
            _ => {}
        }
    }
}

#[test]
fn a_road_is_level_across_and_no_steeper_than_its_points() {
    let on_circle = |angle: f64, radius: f64| DVec2::from_angle(angle) * radius;
    let points = [0.0, 2.0, 4.0, 3.0, 1.0, 3.0, 5.0, 5.0, 5.0].into_iter().zip(0..);
    let points: Vec<_> = points.map(|(height, k)| on_circle(f64::from(k) * 0.2, 100.0).extend(height).xzy()).collect();
    let terrain = preset("alpine", 1).edited(&Edit::road(&points, 8.0)).unwrap();
    for angle in (40..280).map(|step| f64::from(step) * 0.005) {
        let [inner, middle, outer] = [96.3, 100.0, 103.7].map(|radius| height(&terrain, on_circle(angle, radius)));
        assert!((inner - middle).abs().max((outer - middle).abs()) < 0.03, "{inner}, {middle}, {outer}");
        assert!((height(&terrain, on_circle(angle + 0.02, 100.0)) - middle).abs() < 2.0 * 0.104);
    }
    // Corners of the profile are rounded.
    assert!(points.iter().all(|point| (height(&terrain, point.xz()) - point.y).abs() < 0.52));
}

#[test]
fn the_bank_between_a_hairpins_legs_has_no_step() {
    let points = [[0.0, 0.0, 0.0], [100.0, 5.0, 0.0], [110.0, 6.0, 15.0], [100.0, 7.0, 30.0], [0.0, 12.0, 30.0]];
    let terrain = from_toml("").edited(&Edit::road(&points.map(DVec3::from), 4.0).with_blend(60.0)).unwrap();
    let steps = (0..30).map(|z| {
        height(&terrain, DVec2::new(20.0, f64::from(z + 1))) - height(&terrain, DVec2::new(20.0, f64::from(z)))
    });
    assert!(steps.fold(0.0, f64::max) < 2.5);
}

#[test]
fn a_trench_is_as_deep_as_asked_along_its_line() {
    let plain = preset("dunes", 1);
    let terrain = plain.edited(&Edit::trench(&[DVec2::ZERO, DVec2::new(500.0, 0.0)], 4.0, 2.0)).unwrap();
    for (z, depth) in [(0.0, 2.0), (2.0, 2.0), (3.0, 1.0), (4.0, 0.0)] {
        let place = DVec2::new(321.0, z);
        assert!((height(&plain, place) - height(&terrain, place) - depth).abs() < 1e-4);
    }
}

#[test]
fn a_stamp_runs_through_its_samples_turned_and_scaled() {
    let (plain, map, centre) = (preset("highlands", 1), landmark(false), DVec2::new(-5e11, 8.0));
    let stamp = Edit::stamp("cone", map.clone(), centre, 300.0).with_turn(90.0).with_scale(2.0, 3.0).with_blend(10.0);
    let terrain = plain.edited(&stamp).unwrap();
    for (k, &sample) in map.samples().iter().enumerate() {
        let (column, row) = ((k % 21) as f64, (k / 21) as f64);
        // The map's east has become south, and its south west.
        let place = centre + DVec2::new(-(row - 7.5), column - 10.0) * 4.0;
        match column.min(20.0 - column).min(row).min(15.0 - row) {
            0.0 => assert!((height(&terrain, place) - height(&plain, place)).abs() < 1e-4),
            3.0.. => assert!((height(&terrain, place) - 300.0 - 3.0 * f64::from(sample)).abs() < 1e-4),
            _ => {}
        }
    }
}

#[test]
fn a_parked_buggy_falls_into_a_crater_and_rises_with_a_mound() {
    let plain = from_toml("");
    let mut parked = Buggy::spawn(&plain, 0.0, 0.0).unwrap();
    let brake = Controls { brake: 1.0, ..Controls::default() };
    (0..125).for_each(|_| parked.step(&plain, brake));
    for (edit, rise) in
        [(Edit::crater(DVec2::ZERO, 20.0, 4.0), -4.0), (Edit::raise(Area::disc(DVec2::ZERO, 6.0), 9.0), 9.0)]
    {
        let (terrain, mut buggy) = (plain.edited(&edit).unwrap(), parked);
        (0..12).for_each(|_| buggy.step(&terrain, brake));
        assert!((buggy.position().y - parked.position().y) * rise > 0.1, "it has not noticed {edit}");
        (0..600).for_each(|_| buggy.step(&terrain, brake));
        assert!((buggy.position().y - parked.position().y - rise).abs() < 0.15, "{} after {edit}", buggy.position());
    }
}

#[test]
fn queries_on_edited_ground_allocate_nothing() {
    let site = Site { centre: DVec2::ZERO, reach: 60.0, largest: 8.0, has_holes: false };
    let terrain = site.edited(&preset("highlands", 1), 300, 1).with_cache(0);
    let mut buggy = Buggy::spawn(&terrain, 0.0, 0.0).unwrap();
    let heap = allocation_counter::measure(|| {
        for point in [DVec2::new(3.0, 40.0), DVec2::new(-50.0, 9.0)] {
            let from = point.extend(height(&terrain, point) + 2.0).xzy();
            std::hint::black_box(terrain.cast_ray_with_props(&Ray::between(from, buggy.position()).unwrap()));
        }
        (0..240).for_each(|_| buggy.step(&terrain, Controls { throttle: 1.0, ..Controls::default() }));
    });
    assert_eq!(heap.count_total, 0);
}

#[test]
fn a_long_history_is_dropped_without_overflowing_the_stack() {
    let crater = |k: u32| Edit::crater(DVec2::new(f64::from(k) * 50.0, 0.0), 2.0, 1.0);
    let terrain = from_toml("").with_edits(&Vec::from_iter((0..200_000).map(crater))).unwrap();
    assert_eq!(terrain.height(199_999.0 * 50.0, 0.0), Some(-1.0));
}

#[test]
fn a_small_edit_on_wide_ones_does_not_bake_them() {
    let wide = Edit::raise(Area::disc(DVec2::ZERO, 2000.0), 0.5);
    let road = Edit::road(&[DVec3::new(-9e3, 100.0, 50.0), DVec3::new(9e3, 100.0, 80.0)], 7.0);
    let heap = allocation_counter::measure(|| {
        let piled = from_toml("").with_edits(&[vec![wide; 200], vec![road; 40]].concat()).unwrap();
        assert_eq!(piled.edited(&Edit::crater(DVec2::ZERO, 3.0, 1.0)).unwrap().height(0.0, 0.0), Some(99.0));
    });
    assert!(heap.bytes_max < 40 << 20, "{} bytes", heap.bytes_max);
}
