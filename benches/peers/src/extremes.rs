//! Inputs whose cost could grow out of step with their size.

use std::f64::consts::TAU;
use std::hint::black_box;
use std::time::Instant;

use everground::glam::{DVec2, DVec3, I64Vec2};
use everground::{Area, Autopilot, Buggy, Edit, Fleet, Ray, Terrain};

use crate::race::{Race, nanoseconds};
use crate::support::common::{preset, scattered};
use crate::table::{BYTES, NANOSECONDS, Table, in_units, rounded};

/// Makes so many edits.
type Maker = fn(usize) -> Vec<Edit>;

fn raises(count: usize, reach: f64, radius: f64) -> Vec<Edit> {
    scattered(DVec2::ZERO, reach, count).into_iter().map(|at| Edit::raise(Area::disc(at, radius), 0.01)).collect()
}

fn craters(count: usize) -> Vec<Edit> {
    let crater = |(k, at)| Edit::crater(at, 2.0 + f64::from(k % 7), 0.1);
    (0..).zip(scattered(DVec2::ZERO, 100.0, count)).map(crater).collect()
}

fn pits_on_a_river(count: usize) -> Vec<Edit> {
    let terrain = preset("continent", 1);
    let is_river = |at: &DVec2| terrain.water_level(at.x, at.y).is_some_and(|level| level > 20.0);
    let river = scattered(DVec2::ZERO, 1e4, 10_000).into_iter().find(is_river).unwrap();
    scattered(river, 50.0, count).into_iter().map(|at| Edit::lower(Area::disc(at, 100.0), 0.01)).collect()
}

fn crossing_roads(count: usize) -> Vec<Edit> {
    let road = |(k, at): (u32, DVec2)| {
        let half = DVec2::from_angle(k.into()) * 5e3;
        Edit::road(&[at - half, at + half].map(|end| DVec3::new(end.x, 50.0, end.y)), 6.0)
    };
    (0..).zip(scattered(DVec2::ZERO, 2e3, count)).map(road).collect()
}

/// `with_edits` for some edits, and for ten times as many.
pub fn loading() -> Table {
    let mut table = Table::default();
    let cases: [(_, _, usize, Maker); 5] = [
        ("1,000 raises of 100 m radius on 100 km²", "highlands", 1000, |count| raises(count, 5e3, 100.0)),
        ("1,000 raises of 200 m radius in a pile", "highlands", 1000, |count| raises(count, 10.0, 200.0)),
        ("1,000 craters on 4 ha of `course`", "course", 1000, craters),
        ("200 pits of 100 m radius in a pile, on a river of `continent`", "continent", 200, pits_on_a_river),
        ("99 roads of 10 km that cross", "highlands", 99, crossing_roads),
    ];
    for (row, world, count, edits) in cases {
        for (column, count) in [("As given", count), ("Ten times as many", 10 * count)] {
            let (plain, edits, mut loaded) = (preset(world, 1), edits(count), None);
            let heap = allocation_counter::measure(|| loaded = Some(nanoseconds(|| plain.with_edits(&edits).unwrap())));
            let (time, bytes) = (loaded.unwrap().1, heap.bytes_current as f64);
            table.set_as(row, column, time, format!("{}, {}", in_units(time, &NANOSECONDS), in_units(bytes, &BYTES)));
        }
    }
    table
}

/// Each beside the same work without what makes it hard.
pub fn queries() -> Table {
    let mut table = Table::default();
    let mut record = |row: &str, race: Race| {
        let times = race.run();
        times.iter().for_each(|&(column, time)| table.set_as(row, column, time, in_units(time, &NANOSECONDS)));
        table.set_as(row, "Ratio", 0.0, format!("{}×", rounded(times[0].1 / times[1].1)));
    };
    let plain = preset("highlands", 1);
    let piled = plain.with_edits(&raises(10_000, 10.0, 200.0)).unwrap();
    let points = scattered(DVec2::ZERO, 20.0, 1 << 12);
    let height = |terrain: &Terrain, at: &DVec2| terrain.height(at.x, at.y);
    record("`height` on 40 × 40 m of 10,000 piled raises", pair([&piled, &plain], &points, height));

    // As tangled as a path may be: 4,480 m in a square of its width and blend.
    let coil: Vec<_> = (0..560).map(|k| DVec2::from_angle(f64::from(k)) * 3.0 + 50.0).collect();
    let coil: Vec<_> = coil.iter().map(|at| DVec3::new(at.x, 50.0, at.y)).collect();
    let tangled = plain.edited(&Edit::road(&coil, 6.0).with_blend(100.0)).unwrap();
    let fill = |terrain: &Terrain, first: &I64Vec2| terrain.fill_grid(*first, 129, black_box(&mut [0.0; 129 * 129]));
    record("A 129² grid under the most tangled road", pair([&tangled, &plain], &[I64Vec2::ZERO], fill));

    let continent = preset("continent", 1);
    let line = |(k, at): (u32, DVec2)| {
        let (way, climb) = (DVec2::from_angle(f64::from(k) * TAU / 1.618), f64::from(k % 8) * 0.0175 - 0.0175);
        let eye = DVec3::new(at.x, continent.height(at.x, at.y).unwrap() + 2.0, at.y);
        Ray::new(eye, DVec3::new(way.x, climb, way.y), 700.0).unwrap()
    };
    let lines: Vec<_> = (0..).zip(scattered(DVec2::ZERO, 512.0, 1 << 14)).map(line).collect();
    for (row, terrain) in [("", continent.clone()), (", with a cache", continent.with_cache(crate::names::CACHE_BYTES))]
    {
        let blocks = |has_props: bool, ray: &Ray| match has_props {
            true => terrain.cast_ray_with_props(ray).is_some(),
            false => terrain.cast_ray(ray).is_some(),
        };
        record(&format!("A sight line with props on `continent`{row}"), pair([true, false], &lines, blocks));
    }

    let one_core = &rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let mut race = Race::default();
    for (column, is_dug) in [("With", true), ("Without", false)] {
        let (mut terrain, mut fleet, mut places) = (continent.clone(), fleet(&continent, 200), 0..);
        race.enter(column, move || {
            let far = DVec2::new(1e6 + f64::from(places.next().unwrap()), 1e6);
            terrain = if is_dug { terrain.edited(&Edit::crater(far, 4.0, 1.0)).unwrap() } else { terrain.clone() };
            one_core.install(|| fleet.step(&terrain));
            fleet.len()
        });
    }
    record("A step of one of 200 buggies, with a new crater 1,400 km away", race);
    table
}

/// A race between two subjects, after each has had the queries three times.
fn pair<'a, S: Copy + 'a, Q, A>(subjects: [S; 2], queries: &'a [Q], ask: impl Fn(S, &Q) -> A + Copy + 'a) -> Race<'a> {
    let mut race = Race::default();
    for (column, subject) in ["With", "Without"].into_iter().zip(subjects) {
        let pass = move || queries.iter().inspect(|query| _ = black_box(ask(subject, query))).count();
        (0..3).for_each(|_| _ = pass());
        race.enter(column, pass);
    }
    race
}

fn fleet(terrain: &Terrain, count: usize) -> Fleet {
    let mut fleet = Fleet::new();
    for near in scattered(DVec2::ZERO, 5e3, count) {
        let start = Buggy::find_start(terrain, near.x, near.y).unwrap_or(near);
        fleet.push(Buggy::spawn(terrain, start.x, start.y).unwrap(), Autopilot::new(DVec2::splat(1e5)));
    }
    fleet
}

/// The slowest call of `Autopilot::controls` in ten drives of five minutes on each world.
pub fn slowest_controls() -> Table {
    let mut table = Table::default();
    for world in ["alpine", "canyons", "islands", "continent"] {
        let slowest_from = |near: DVec2| {
            let terrain = preset(world, 1);
            let start = Buggy::find_start(&terrain, near.x, near.y).unwrap_or(near);
            let first = (Buggy::spawn(&terrain, start.x, start.y).unwrap(), Autopilot::new(DVec2::splat(1e5)));
            // Each step counts with the better of two runs, which leaves out interruptions.
            let mut times = vec![f64::MAX; (300.0 / Buggy::STEP) as usize];
            for (terrain, (mut buggy, mut autopilot)) in [(terrain, first), (preset(world, 1), first)] {
                for time in &mut times {
                    let began = Instant::now();
                    let controls = autopilot.controls(&terrain, &buggy);
                    *time = time.min(began.elapsed().as_nanos() as f64);
                    buggy.step(&terrain, controls);
                }
            }
            times.into_iter().fold(0.0, f64::max)
        };
        let slowest = scattered(DVec2::ZERO, 5e3, 10).into_iter().map(slowest_from).fold(0.0, f64::max);
        table.set_as("Slowest call", &format!("`{world}`"), slowest, in_units(slowest, &NANOSECONDS));
    }
    table
}
