//! Rays against brute force, parry and the height query.

use everground::glam::{DQuat, DVec2, DVec3};
use everground::{Ray, Terrain};
use parry3d_f64::query::RayCast;
use rand::Rng;

use crate::common::{field, from_formula, preset, presets, presets_on_many_cells, random, unit_field, vertex_height};
use crate::oracle::{assert_close, pieces};

fn ray(origin: DVec3, direction: DVec3, length: f64) -> Ray {
    Ray::new(origin, direction, length).unwrap()
}

fn distance(terrain: &Terrain, ray: &Ray) -> Option<f64> {
    let distance = terrain.cast_ray(ray).map(|hit| hit.distance);
    assert_eq!(terrain.blocks_ray(ray), distance.is_some(), "{ray:?}");
    distance
}

#[test]
fn oblique_rays_agree_with_brute_force_and_with_parry() {
    for piece in pieces() {
        let (random, mut hits) = (&mut random(1), 0);
        for _ in 0..1500 {
            let (from, to) = (piece.point(random, 4.0, 1.0), piece.point(random, 2.0, 1.0));
            let ray = Ray::between(piece.origin + from, piece.origin + to).unwrap();
            let (direction, length, found) = (ray.direction(), ray.max_distance(), distance(&piece.terrain, &ray));
            assert_close(found, piece.first_crossing(from, direction, length), 1e-7, (&piece.name, ray));
            let second_opinion =
                piece.mesh.cast_local_ray(&parry3d_f64::query::Ray::new(from, direction), length, false);
            assert_close(found, second_opinion, 1e-7, (&piece.name, ray));
            let Some(hit) = piece.terrain.cast_ray(&ray) else { continue };
            let triangle = piece.terrain.triangle_by_id(hit.triangle).unwrap();
            assert!(
                crate::oracle::distance_to(&triangle.vertices.map(|v| v - hit.point), DVec3::ZERO) < piece.tolerance
            );
            assert!(hit.normal.distance(triangle.normal()) < 1e-9);
            hits += 1;
        }
        assert!(hits > 300, "{}: only {hits} hits", piece.name);
    }
}

/// Striding must find what walking every cell finds. `from_noise` has no bounds, so it walks.
#[test]
fn long_rays_never_step_over_ground() {
    for ((name, terrain), out) in presets_on_many_cells(4).flat_map(|world| [0.0, 1e11].map(|out| (world.clone(), out)))
    {
        let (random, same) = (&mut random(2), terrain.clone());
        let cell = terrain.cell_size().x;
        let vertex = move |x: f64, z: f64| (DVec2::new(x, z) / cell).round().as_i64vec2();
        let walked = from_formula(cell, move |x, z| vertex_height(&same, vertex(x, z)).into());
        for _ in 0..if name == "classic" { 12 } else { 70 } {
            let mut point = |reach: f64, rises: std::ops::Range<f64>| {
                let [x, z] = [out, 0.0].map(|middle| cell * (middle + random.gen_range(-reach..reach)));
                DVec3::new(x, terrain.height(x, z).unwrap() + cell * random.gen_range(rises).powi(3), z)
            };
            let ray = Ray::between(point(1500.0, -4.0..8.0), point(1500.0, -1.0..4.0)).unwrap();
            assert_close(distance(&terrain, &ray), distance(&walked, &ray), 1e-6, (name, ray));
        }
    }
}

#[test]
fn a_fields_slabs_never_skip_ground() {
    let (random, hills) = (&mut random(3), preset("fbm", 2));
    let height = move |x: f64, z: f64| {
        if (x * 7.0 + z * 3.0) % 41.0 < 2.0 { f64::NAN } else { hills.height(x * 9.0, z * 9.0).unwrap() }
    };
    let stored = field([301, 203], DVec2::ZERO, DVec2::ONE, |x, z| height(x as f64, z as f64) as f32);
    let (walked, heights) = (from_formula(1.0, height), stored.height_range());
    for _ in 0..3000 {
        let mut point = || {
            DVec3::new(random.gen_range(0.0..300.0), random.gen_range(heights.clone()), random.gen_range(0.0..202.0))
        };
        let ray = Ray::between(point(), point()).unwrap();
        assert_close(distance(&stored, &ray), distance(&walked, &ray), 1e-7, ray);
    }
}

#[test]
fn a_million_rays_aimed_at_vertices_edges_and_diagonals_lose_none() {
    let (random, endless) = (&mut random(4), preset("fbm", 6));
    let baked = Terrain::from_field(endless.bake(DVec2::splat(-130.0), DVec2::splat(130.0)).unwrap());
    for (terrain, out) in [(&endless, 0.0), (&endless, 1e11), (&baked, 0.0), (&endless.with_cache(1 << 20), 0.0)] {
        let aim = |k: usize| {
            let (along, vertex) =
                (random.gen_range(0..64) as f64 / 64.0, [0; 2].map(|_| random.gen_range(-120..120) as f64));
            let DVec2 { x, y: z } = DVec2::from(vertex)
                + out
                + [DVec2::ZERO, DVec2::X * along, DVec2::Y * along, DVec2::new(along, 1.0 - along)][k % 4];
            let target = DVec3::new(x, terrain.height(x, z).unwrap(), z);
            // Whole steps send many rays exactly along edges and diagonals. All are steeper than the ground.
            let back =
                DVec3::new(random.gen_range(-3..=3) as f64, [20.0, -20.0][k / 4 % 2], random.gen_range(-3..=3) as f64);
            (ray(target + back, -back, 30.0), back.length())
        };
        let (rays, distances): (Vec<_>, Vec<_>) = (0..250_000).map(aim).unzip();
        let mut hits = vec![None; rays.len()];
        terrain.par_cast_rays(&rays, &mut hits);
        for ((hit, expected), ray) in hits.iter().zip(distances).zip(&rays) {
            assert_close(hit.map(|hit| hit.distance), Some(expected), 1e-7, ray);
        }
    }
}

#[test]
fn straight_down_through_vertices_edges_and_diagonals_hits_at_height() {
    let mut random = random(5);
    let rough = field([21, 21], DVec2::splat(-1.0), DVec2::new(0.1, 0.3), |_, _| random.gen_range(-5.0..5.0));
    for terrain in [rough, preset("highlands", 1)] {
        let nudged = |value: f64| [value.next_down(), value, value.next_up()];
        for (i, j) in (1..40).flat_map(|i| (1..40).map(move |j| (i, j))) {
            let at = terrain.cell_size() * DVec2::new(i as f64, j as f64) / 2.0 - 1.0;
            for (x, z) in nudged(at.x).into_iter().flat_map(|x| nudged(at.y).map(|z| (x, z))) {
                let hit = terrain.cast_ray(&ray(DVec3::new(x, 9000.0, z), DVec3::NEG_Y, 2e4)).unwrap();
                assert_eq!(Some(hit.point.y), terrain.height(x, z));
            }
        }
    }
}

#[test]
fn negative_zeros_in_the_direction_change_nothing() {
    let (terrain, origin) = (preset("fbm", 1), DVec3::new(3.0, 900.0, 4.0));
    let cast = |direction| terrain.cast_ray(&ray(origin, direction, 1e4)).unwrap();
    assert_eq!(cast(DVec3::new(-0.0, -1.0, -0.0)), cast(DVec3::NEG_Y));
    assert_eq!(cast(DVec3::new(0.2, -1.0, -0.0)), cast(DVec3::new(0.2, -1.0, 0.0)));
    assert!((cast(DVec3::new(1e-300, -1.0, -1e-320)).distance - cast(DVec3::NEG_Y).distance).abs() < 1e-9);
}

#[test]
fn rays_from_a_thousand_kilometres_up_hit_summits_and_trenches() {
    for (ground, drift) in [(8848.0, 0.0), (8848.0, 0.3), (-11_000.0, 0.0), (-11_000.0, 0.3)] {
        let ray = Ray::between(DVec3::new(1.0, 999_999.0, 1.0), DVec3::new(1.0 + drift, -999_999.0, 1.0)).unwrap();
        assert_close(distance(&unit_field(3, |_, _| ground), &ray), Some(999_999.0 - f64::from(ground)), 1e-6, ray);
    }
}

#[test]
fn a_ray_just_above_level_hits_a_spike_of_one_vertex() {
    let spike = |x: f64, z: f64| if (x, z) == (900.0, 500.0) { 10.0 } else { 0.0 };
    let ray = ray(DVec3::new(0.0, 1.0, 500.0), DVec3::new(1.0, 0.1_f64.to_radians().tan(), 0.0), 5000.0);
    for terrain in [unit_field(1025, |x, z| spike(x as f64, z as f64) as f32), from_formula(1.0, spike)] {
        let point = terrain.cast_ray(&ray).unwrap().point;
        assert!((point.x - (899.0 + point.y / 10.0)).abs() < 1e-9 && point.y > 2.5, "{point}");
    }
}

#[test]
fn a_level_ray_that_meets_nothing_ends() {
    for (name, terrain) in presets(1) {
        // Just inside the proven range, so that it cannot be clipped away.
        let origin = DVec3::Y * (terrain.height_range().end() - if name == "course" { 0.0 } else { 1.0 });
        let length = if name == "classic" || name == "course" { 1e5 } else { Ray::MAX_DISTANCE };
        assert_eq!(distance(&terrain, &ray(origin, DVec3::new(1.0, 0.0, 0.3), length)), None);
    }
}

#[test]
fn rays_along_a_fields_borders_and_a_holes_rim_hit() {
    let terrain =
        field([8, 8], DVec2::splat(0.1), DVec2::splat(0.3), |x, z| if (x, z) == (0, 3) { f32::NAN } else { 2.0 });
    let [min, max] = terrain.extent();
    for z in [min.y, max.y] {
        let ray = Ray::between(DVec3::new(-1.0, 4.0, z), DVec3::new(3.0, 0.0, z)).unwrap();
        assert_close(distance(&terrain, &ray), Some(8.0_f64.sqrt()), 1e-9, ray);
    }
    let holed = unit_field(5, |x, z| if (x, z) == (2, 2) { f32::NAN } else { 0.0 });
    let along = |z: f64| distance(&holed, &Ray::between(DVec3::new(1.5, 1.0, z), DVec3::new(3.5, -1.0, z)).unwrap());
    assert_close(along(1.0), Some(2.0_f64.sqrt()), 1e-9, "the rim");
    assert_eq!(along(1.01), None);
}

#[test]
fn wild_rays_are_refused_or_miss() {
    for (origin, direction, length, cause) in [
        (DVec3::NAN, DVec3::X, 1.0, "origin"),
        (DVec3::ZERO, DVec3::ZERO, 1.0, "direction"),
        (DVec3::ZERO, DVec3::INFINITY, 1.0, "direction"),
        (DVec3::ZERO, DVec3::X, 1.1e7, "from 0.0 to 10000000.0"),
        (DVec3::ZERO, DVec3::X, f64::NAN, "max_distance"),
    ] {
        assert!(Ray::new(origin, direction, length).unwrap_err().to_string().contains(cause));
    }
    let (terrain, edge) = (preset("fbm", 1), crate::common::EDGE as f64);
    for x in [1e30, -1e90, edge + 1.0] {
        assert_eq!(distance(&terrain, &ray(DVec3::new(x, 0.0, 0.0), DVec3::new(1.0, -0.1, 0.2), 1e7)), None);
    }
    assert!(distance(&terrain, &ray(DVec3::new(edge + 50.0, 900.0, 0.0), DVec3::new(-1.0, -1.0, 0.2), 1e7)).is_some());
}

#[test]
fn a_capped_ray_is_cut_to_the_longest_and_refuses_what_is_no_length() {
    let length = |asked| Ray::capped(DVec3::ZERO, DVec3::X, asked).ok().map(|ray| ray.max_distance());
    assert_eq!([0.0, 5.0, 1.1e7, f64::INFINITY].map(length), [0.0, 5.0, 1e7, 1e7].map(Some));
    assert_eq!([-1.0, f64::NEG_INFINITY, f64::NAN].map(length), [None; 3]);
}

#[test]
fn the_checked_cast_refuses_a_ray_over_too_many_cells() {
    let terrain = preset("canyons", 1);
    let level = |length| ray(DVec3::Y * 200.0, DVec3::new(3.0, 0.0, 4.0), length);
    assert_eq!(terrain.try_cast_ray(&level(500.0), 705).unwrap(), terrain.cast_ray(&level(500.0)));
    assert!(terrain.try_cast_ray(&level(500.0), 695).is_err());
    let message = terrain.try_cast_ray(&level(1e7), 100_000).unwrap_err().to_string();
    assert!(message.contains("cells under the ray") && message.contains("at most 100000"), "{message}");
    // It is long, but soon below all the ground.
    assert!(terrain.try_cast_ray(&ray(DVec3::Y * 9000.0, DVec3::NEG_ONE, 1e7), 100_000).unwrap().is_some());
    // It starts within the range of heights, and is over 10 cells before it has climbed out.
    let ramp = unit_field(200, |column, _| column as f32 / 19.9);
    let climbing = ray(DVec3::new(0.5, 0.5, 0.5), DVec3::new(1.0, 1.0, 0.0), 250.0);
    assert_eq!(ramp.try_cast_ray(&climbing, 12).unwrap(), None);
    assert!(ramp.try_cast_ray(&climbing, 8).is_err());
}

#[test]
fn a_ray_that_touches_the_ground_in_one_point_or_lies_in_it_hits() {
    let level = unit_field(40, |_, _| 2.0);
    for (origin, direction, length, expected) in [
        (DVec3::new(3.5, 2.0, 4.0), DVec3::ONE, 0.0, Some(0.0)),
        (DVec3::new(3.5, 2.1, 4.0), DVec3::NEG_ONE, 0.0, None),
        (DVec3::new(39.0, 2.0, 4.0), DVec3::ONE, 9.0, Some(0.0)),
        (DVec3::new(-3.0, 2.0, 4.5), DVec3::X, 3.0, Some(3.0)),
        (DVec3::new(-3.0, 2.0, 4.5), DVec3::X, 99.0, Some(3.0)),
        (DVec3::new(20.2, 2.0, 4.5), DVec3::new(-1.0, 0.0, 0.3), 99.0, Some(0.0)),
    ] {
        assert_eq!(distance(&level, &ray(origin, direction, length)), expected, "from {origin}");
    }
}

/// Cliffs of 10 km on centimetre cells, met from 1,000 km away, leave rounding the most room.
#[test]
fn no_ray_slips_through_the_edges_of_wild_ground() {
    let random = &mut random(6);
    let wild = field([40, 40], DVec2::splat(0.3), DVec2::new(0.01, 0.013), |_, _| random.gen_range(-1e4..1e4));
    for _ in 0..100_000 {
        let place = DVec2::from([0; 2].map(|_| f64::from(random.gen_range(20..60)) / 2.0)) * wild.cell_size() + 0.3;
        let target = DVec3::new(place.x, wild.height(place.x, place.y).unwrap(), place.y);
        let back = DVec3::new(random.gen_range(-2..=2).into(), 1e6, random.gen_range(-2..=2).into());
        assert!(wild.blocks_ray(&ray(target + back, -back, 2e6)), "{target}");
    }
}

#[test]
fn a_ray_allocates_nothing_if_nothing_is_remembered() {
    let (terrain, ray) = (Terrain::new(1).with_cache(0), ray(DVec3::Y * 2000.0, DVec3::new(1.0, -0.2, 0.4), 5e4));
    assert_eq!(
        allocation_counter::measure(|| assert!(terrain.blocks_ray(&ray) && terrain.cast_ray(&ray).is_some()))
            .count_total,
        0
    );
}

#[test]
fn a_posed_terrain_answers_in_world_space() {
    // Level ground 1 m up, stood on edge as a wall at x = 9 that faces west.
    let wall =
        unit_field(11, |_, _| 1.0).posed(DQuat::from_rotation_z(std::f64::consts::FRAC_PI_2), DVec3::X * 10.0).unwrap();
    let (from, on_wall) = (DVec3::new(0.0, 4.3, 5.2), DVec3::new(9.0, 4.3, 5.2));
    let east = ray(from, DVec3::X, 50.0);
    let (swept, contacts) =
        (wall.sweep_sphere(&east, 2.0).unwrap(), wall.sphere_contacts(on_wall - DVec3::X * 0.5, 2.0).unwrap());
    for (hit, distance) in [(wall.cast_ray(&east), 9.0), (wall.closest_point(from, 50.0).unwrap(), 9.0), (swept, 7.0)] {
        let hit = hit.unwrap();
        assert!(
            (hit.distance - distance).abs() + hit.point.distance(on_wall) + hit.normal.distance(DVec3::NEG_X) < 1e-9,
            "{hit:?}"
        );
    }
    assert!(contacts.len() == 1 && (contacts[0].depth - 1.5).abs() + contacts[0].normal.distance(DVec3::NEG_X) < 1e-9);
    assert!(wall.blocks_ray(&east) && wall.terrain().posed(DQuat::NAN, DVec3::ZERO).is_err());
}

#[test]
fn a_batch_of_sight_lines_is_blocked_by_a_wall_up_to_its_top() {
    let wall = from_formula(1.0, |x, _| if x == 50.0 { 10.0 } else { 0.0 });
    let heights: Vec<_> = (0..500).map(|k| 0.52 + f64::from(k * 37 % 500) * 0.04).collect();
    let across = |&y: &f64| Ray::between(DVec3::new(0.0, y, y), DVec3::new(90.0, y, -7.0)).unwrap();
    let mut blocked = vec![false; heights.len()];
    wall.par_blocks_rays(&heights.iter().map(across).collect::<Vec<_>>(), &mut blocked);
    assert!(heights.iter().zip(blocked).all(|(&y, blocked)| (y - 10.0).abs() < 1e-9 || blocked == (y < 10.0)));
}
