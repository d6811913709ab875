//! A terrain with each kind of memory, against the same one with none.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use everground::glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use everground::{Autopilot, Buggy, Edit, Fleet, Ray, Terrain};
use rand::Rng;
use rand::rngs::SmallRng;

use crate::common::edits::Site;
use crate::common::{field, from_formula, in_two_tiers, preset, presets, random, scattered, vertex_heights};

/// From too little for anything, through a few entries of each kind, to room for everything.
const BUDGETS: [usize; 5] = [1, SMALL, 400_000, 32 << 20, usize::MAX];
/// It holds 16 tiles.
const SMALL: usize = 80_000;

const FAR: DVec2 = DVec2::new(1e11, -1e11);

/// A world, and the centre of the square in which it is asked.
struct World {
    name: String,
    default: Terrain,
    /// It remembers nothing.
    terrain: Terrain,
    centre: DVec2,
}

fn holed_hills(x: f64, z: f64) -> f64 {
    let hole = (x * 7.0 + z * 3.0).rem_euclid(53.0) < 1.0 || (x.rem_euclid(128.0) < 40.0 && z.rem_euclid(128.0) < 40.0);
    if hole { f64::NAN } else { 9.0 * (x / 11.0).sin() + 6.0 * (z / 7.0).cos() }
}

/// Every kind of source.
fn worlds() -> Vec<World> {
    let world = |name: &str, default: Terrain, centre| World {
        name: format!("{name} at {centre}"),
        terrain: default.with_cache(0),
        default,
        centre,
    };
    let stored = |size, origin, cell| field(size, origin, cell, |x, z| holed_hills(x as f64, z as f64) as f32);
    let refined = stored([31, 20], DVec2::splat(-70.0), DVec2::splat(5.0)).refined(0.7, 1.0, 1).unwrap();
    let mut worlds = vec![
        world("a field", stored([131, 97], DVec2::splat(-60.0), DVec2::new(0.9, 1.3)), DVec2::ZERO),
        world("a refined field", refined, DVec2::ZERO),
        world("the end of the world", preset("fbm", 2), DVec2::splat(crate::common::EDGE as f64 - 40.0)),
    ];
    for centre in [DVec2::ZERO, FAR] {
        worlds.push(world("a function", from_formula(1.0, holed_hills), centre));
        let site = Site { centre, reach: 60.0, largest: 20.0, has_holes: true };
        let tiered = |name| Terrain::from_recipe(&in_two_tiers(name, 5)).unwrap();
        worlds.push(world("edited highlands", site.edited(&preset("highlands", 5), 60, 1), centre));
        worlds.push(world("edited tiers", site.edited(&tiered("highlands"), 60, 1), centre));
        let pile = Site { largest: 300.0, ..site }.edited(&preset("fbm", 5), 120, 1);
        worlds.extend([world("a pile", pile, centre), world("tiered continent", tiered("continent"), centre)]);
    }
    let recipes = presets(5).filter(|(name, _)| *name != "classic").zip([DVec2::ZERO, FAR].into_iter().cycle());
    worlds.extend(recipes.map(|((name, terrain), centre)| world(name, terrain, centre)));
    worlds
}

impl World {
    /// Up to `rise` metres above or below the ground. Half of them are over a vertex, where ties are.
    fn point(&self, random: &mut SmallRng, reach: f64, rise: f64) -> DVec3 {
        let place = self.centre + DVec2::new(random.gen_range(-reach..reach), random.gen_range(-reach..reach));
        let DVec2 { x, y: z } = if random.gen_bool(0.5) { place.round() } else { place };
        let rise = if random.gen_bool(0.2) { 0.0 } else { random.gen_range(-1.0..1.0_f64).powi(3) * rise };
        DVec3::new(x, self.terrain.height(x, z).unwrap_or(0.0) + rise, z)
    }

    fn ray(&self, random: &mut SmallRng, reach: f64) -> Ray {
        let (from, to) = (self.point(random, reach, 40.0), self.point(random, reach, 10.0));
        let (direction, length) = match random.gen_range(0..6) {
            // Along grid lines and diagonals.
            0 => ((to - from).signum() * DVec3::new(1.0, 0.1, random.gen_range(0..2).into()), 2.0 * reach),
            1 => (to - from + DVec3::NEG_Y, 3.0),
            _ => return Ray::between(from, to).unwrap(),
        };
        Ray::new(from, direction, length).unwrap()
    }

    /// The answer to one random query, as text, in which NaN equals itself.
    fn ask(&self, terrain: &Terrain, random: &mut SmallRng) -> String {
        let (point, ray) = (self.point(random, 70.0, 6.0), self.ray(random, 70.0));
        let DVec2 { x, y: z } = point.xz();
        match random.gen_range(0..14) {
            0 => format!("{:?}", (terrain.height(x, z), terrain.normal(x, z), terrain.triangle(x, z))),
            1 => format!("{:?}", (terrain.quad(x, z), terrain.bilinear_height(x, z), terrain.surface(x, z))),
            2 => {
                let reach = [0.8, 60.0][random.gen_range(0..2)];
                let points: Vec<_> =
                    (0..70).map(|_| point.xz() + self.point(random, reach, 0.0).xz() - self.centre).collect();
                let mut heights = [0.0; 70];
                terrain.heights(&points, &mut heights);
                format!("{heights:?}")
            }
            3 => {
                let first = ((point.xz() - terrain.extent()[0].max(self.centre - 70.0)) + self.centre).as_i64vec2();
                format!("{:?}", vertex_heights(terrain, first - I64Vec2::splat(9), random.gen_range(1..20)))
            }
            4 => format!("{:?}", terrain.closest_point(point, 12.0).unwrap()),
            5 => format!("{:?}", terrain.capsule_contacts(point, point + ray.direction(), 1.5)),
            6 => format!(
                "{:?}",
                terrain.sweep_sphere(&Ray::new(point + DVec3::Y * 3.0, ray.direction(), 25.0).unwrap(), 0.7)
            ),
            7 => format!("{:?}", terrain.triangles_in(point - 1.5, point + 1.5).unwrap().collect::<Vec<_>>()),
            8 => format!("{:?}", (terrain.cast_ray_with_props(&ray), terrain.blocks_ray_with_props(&ray))),
            9 => format!("{:?}", terrain.sweep_sphere_with_props(&Ray::new(point, ray.direction(), 9.0).unwrap(), 0.4)),
            _ => format!("{:?}", (ray, terrain.cast_ray(&ray), terrain.blocks_ray(&ray))),
        }
    }

    fn answers(&self, terrain: &Terrain, seed: u64, count: usize) -> Vec<String> {
        let random = &mut random(seed);
        (0..count).map(|_| self.ask(terrain, random)).collect()
    }
}

#[track_caller]
fn assert_same<T: PartialEq + std::fmt::Debug>(found: &[T], expected: &[T], context: impl std::fmt::Debug) {
    found.iter().zip(expected).for_each(|(found, expected)| assert_eq!(found, expected, "{context:?}"));
}

#[test]
fn every_query_gives_the_plain_answer_whatever_the_budget() {
    for world in worlds() {
        let expected = world.answers(&world.terrain, 1, 700);
        let memories = BUDGETS.map(|budget| (Some(budget), world.terrain.with_cache(budget)));
        for (budget, cached) in memories.into_iter().chain([(None, world.default.clone())]) {
            assert_same(&world.answers(&cached, 1, 700), &expected, (&world.name, budget));
            let facts = |terrain: &Terrain| {
                let edited = terrain.edited(&Edit::crater(world.centre, 3.0, 1.0)).unwrap();
                [terrain, &edited].map(|terrain| (terrain.revision(), terrain.height_range(), terrain.max_slope()))
            };
            assert_eq!(facts(&cached), facts(&world.terrain), "{}", world.name);
        }
    }
}

#[test]
fn long_rays_give_the_plain_answer_while_the_larger_slabs_fill() {
    for world in worlds().iter().filter(|world| world.centre == DVec2::ZERO) {
        let random = &mut random(2);
        let rays: Vec<_> = (0..3000).map(|_| world.ray(random, 300.0)).collect();
        let expected: Vec<_> = rays.iter().map(|ray| world.terrain.cast_ray(ray)).collect();
        let [small, large] = [SMALL, 32 << 20].map(|budget| world.terrain.with_cache(budget));
        for (cached, passes) in [(&small, 1), (&large, 2), (&world.default, 3)] {
            for _ in 0..passes {
                assert_same(&rays.iter().map(|ray| cached.cast_ray(ray)).collect::<Vec<_>>(), &expected, &world.name);
            }
        }
    }
}

#[test]
fn rays_in_packets_give_the_answers_of_single_rays() {
    for world in worlds() {
        let random = &mut random(3);
        let mut rays = Vec::new();
        // Fans of several sizes, some from under the ground, with lone rays between them.
        for count in [700, 3, 130, 1500] {
            let eye = world.point(random, 50.0, 12.0);
            rays.extend((0..count).map(|_| {
                let ray = world.ray(random, 70.0);
                let beside = DVec3::X * f64::from(random.gen_range(0..4)) * world.terrain.cell_size().x;
                Ray::new(eye + beside, ray.direction(), ray.max_distance()).unwrap()
            }));
            rays.push(Ray::new(eye + DVec3::X * 40.0, DVec3::NEG_Y, 99.0).unwrap());
        }
        let expected: Vec<_> = rays.iter().map(|ray| world.terrain.cast_ray(ray)).collect();
        let (mut hits, mut blocked) = (vec![None; rays.len()], vec![false; rays.len()]);
        for terrain in [&world.terrain, &world.default, &world.default.with_cache(1 << 20)] {
            for cast in [Terrain::cast_rays, Terrain::par_cast_rays] {
                hits.fill(None);
                cast(terrain, &rays, &mut hits);
                assert_same(&hits, &expected, &world.name);
            }
        }
        world.default.par_blocks_rays(&rays, &mut blocked);
        assert!(blocked.iter().copied().eq(expected.iter().map(Option::is_some)), "{}", world.name);

        let rays = &rays[500..900];
        let expected: Vec<_> = rays.iter().map(|ray| world.terrain.cast_ray_with_props(ray)).collect();
        for cast in [Terrain::cast_rays_with_props, Terrain::par_cast_rays_with_props] {
            let mut impacts = vec![None; rays.len()];
            cast(&world.default, rays, &mut impacts);
            assert_same(&impacts, &expected, &world.name);
        }
        world.default.par_blocks_rays_with_props(rays, &mut blocked[..400]);
        assert!(blocked[..400].iter().copied().eq(expected.iter().map(Option::is_some)), "{}", world.name);
    }
}

#[test]
fn eight_threads_that_evict_each_others_tiles_get_the_plain_answers() {
    for world in worlds().iter().filter(|world| world.centre == FAR || world.name.contains("field")).take(7) {
        let (expected, cached) = (world.answers(&world.terrain, 1, 500), world.terrain.with_cache(SMALL));
        let check = |seed: u64| {
            // Out of step with each other.
            world.answers(&cached, 2 + seed, 20 * seed as usize);
            for terrain in [&cached, &world.default] {
                assert_same(&world.answers(terrain, 1, 500), &expected, &world.name);
            }
        };
        std::thread::scope(|scope| (0..8).for_each(|seed| _ = scope.spawn(move || check(seed))));
    }
}

/// Each thread dwells on a tile until it is filled, in a cache that holds half of them.
#[test]
fn a_tile_that_is_overwritten_while_it_is_read_gives_no_wrong_height() {
    let cached = from_formula(1.0, |x, z| x + 100.0 * z).with_cache(SMALL);
    let dwell = |seed| {
        let random = &mut random(seed);
        for _ in 0..6000 {
            let first = I64Vec2::new(random.gen_range(0..8), random.gen_range(0..6)) * 16;
            for _ in 0..8 {
                let expected = (0..17 * 17).map(|k| (first.x + k % 17 + 100 * (first.y + k / 17)) as f32);
                assert!(vertex_heights(&cached, first, 17).into_iter().eq(expected));
            }
        }
    };
    std::thread::scope(|scope| (0..8).for_each(|seed| _ = scope.spawn(move || dwell(seed))));
}

/// Hills, and how many of their vertices have been asked for since the last look.
fn counted() -> (Terrain, impl Fn() -> usize) {
    let count = Arc::new(AtomicUsize::new(0));
    let counter = count.clone();
    let hills = from_formula(1.0, move |x, z| {
        counter.fetch_add(1, Relaxed);
        (x / 11.0).sin() + (z / 7.0).cos()
    });
    (hills.with_cache(0), move || count.swap(0, Relaxed))
}

#[test]
fn a_first_visit_regenerates_no_more_than_it_needs_and_later_ones_nothing() {
    let (plain, regenerated) = counted();
    let (point, ray) =
        (DVec3::new(40.3, 0.0, 24.6), Ray::new(DVec3::Y * 30.0, DVec3::new(1.0, -0.1, 0.4), 900.0).unwrap());
    let queries: [&dyn Fn(&Terrain); 4] = [
        &|terrain| _ = terrain.height(point.x, point.z),
        &|terrain| _ = terrain.cast_ray(&ray),
        &|terrain| _ = terrain.sphere_contacts(point.with_y(-1.0), 0.5),
        &|terrain| _ = vertex_heights(terrain, I64Vec2::splat(-20), 50),
    ];
    for (index, query) in queries.iter().enumerate() {
        let cached = plain.with_cache(1 << 20);
        let costs = [&plain, &cached, &cached, &cached, &cached, &cached.clone()].map(|terrain| {
            query(terrain);
            regenerated()
        });
        assert!(costs[1] <= costs[0] * 5 / 4 && costs[5] == 0, "query {index}: {costs:?}");
        query(&cached.with_cache(0));
        assert_eq!(regenerated(), costs[0]);
    }
}

#[test]
fn a_lidars_rays_share_their_ground() {
    let (plain, regenerated) = counted();
    let ray = |k: u32| {
        let heading = DVec2::from_angle(f64::from(k));
        Ray::new(DVec3::Y * 4.0, DVec3::new(heading.x, 0.05 - f64::from(k % 25) / 100.0, heading.y), 100.0).unwrap()
    };
    let (rays, mut hits): (Vec<_>, _) = ((0..10_000).map(ray).collect(), vec![None; 10_000]);
    plain.cast_rays(&rays, &mut hits);
    let shared = regenerated();
    assert!(rays.iter().zip(hits).all(|(ray, hit)| plain.cast_ray(ray) == hit));
    assert!(shared * 10 < regenerated());
}

#[test]
fn a_thousand_kilometres_of_rays_stay_within_the_budget() {
    const BUDGET: usize = 1 << 20;
    let plain = preset("fbm", 3).with_cache(0);
    let memory = allocation_counter::measure(|| {
        let cached = plain.with_cache(BUDGET);
        for step in 0..250_000 {
            let (x, z) = (f64::from(step) * 3.2, f64::from(step) * 2.4);
            let eye = DVec3::new(x, cached.height(x, z).unwrap() + 1.5, z);
            let ray = Ray::new(eye, DVec3::new(1.0, -0.1, f64::from(step % 7 - 3)), 100.0).unwrap();
            assert_eq!(cached.cast_ray(&ray), plain.cast_ray(&ray));
        }
    });
    assert!((BUDGET / 2..=BUDGET).contains(&(memory.bytes_max as usize)) && memory.count_total < 200, "{memory:?}");
    for budget in BUDGETS[..4].iter().copied().chain((3000..90_000).step_by(7919)) {
        let fill = || {
            let cached = plain.with_cache(budget);
            (0..40_000).for_each(|k| _ = cached.height(f64::from(k / 12 * 50), 0.0));
        };
        // A copy of the terrain itself comes on top.
        assert!(allocation_counter::measure(fill).bytes_max <= budget as u64 + 4096, "{budget}");
    }
}

#[test]
fn the_default_memory_grows_as_it_is_needed_and_stops_at_16_megabytes() {
    let terrain = Terrain::from_recipe(&in_two_tiers("islands", 1)).unwrap();
    let bytes_after = |places: &[DVec2]| {
        let dwell = |at: &DVec2| {
            let eye = DVec3::new(at.x, terrain.height(at.x, at.y).unwrap() + 1.0, at.y);
            let ray = Ray::new(eye, DVec3::new(1.0, 0.1, 0.3), 12.0).unwrap();
            (0..12).for_each(|_| _ = terrain.cast_ray_with_props(&ray));
        };
        allocation_counter::measure(|| places.iter().for_each(dwell)).bytes_current
    };
    let first = bytes_after(&[DVec2::ZERO]);
    let all = first + bytes_after(&scattered(DVec2::ZERO, 1e7, 20_000));
    assert!(first < 1_500_000 && (5_000_000..=16_000_000).contains(&all), "{first} and {all} bytes");
}

#[test]
fn two_thousand_buggies_far_apart_stay_within_the_budget() {
    let (terrain, mut fleet) = (Terrain::from_recipe(&in_two_tiers("highlands", 1)).unwrap(), Fleet::new());
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for at in scattered(DVec2::ZERO, 5e6, 2000) {
        fleet.push(Buggy::spawn(&terrain.with_cache(0), at.x, at.y).unwrap(), Autopilot::new(DVec2::ZERO));
    }
    let heap = one_thread.install(|| allocation_counter::measure(|| (0..60).for_each(|_| fleet.step(&terrain))));
    assert!((100_000..=16_000_000).contains(&heap.bytes_max), "{heap:?}");
}

#[test]
fn a_buggy_drives_the_same_route() {
    let default = Terrain::from_recipe(&in_two_tiers("highlands", 1)).unwrap();
    let plain = default.with_cache(0);
    let start = Buggy::find_start(&plain, 0.0, 0.0).unwrap();
    let [expected, found @ ..] = [&plain, &default, &plain.with_cache(200_000)].map(|terrain| {
        let (mut buggy, mut autopilot) =
            (Buggy::spawn(terrain, start.x, start.y).unwrap(), Autopilot::new(DVec2::splat(1e4)));
        (0..5000).for_each(|_| buggy.step(terrain, autopilot.controls(terrain, &buggy)));
        (buggy.position(), buggy.velocity())
    });
    assert_eq!(found, [expected; 2]);
}
