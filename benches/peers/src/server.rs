//! The ground's share of a server's tick, with buggies and walkers on 100 km² and ten craters a second.

use everground::glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use everground::{Edit, Ray, Terrain};
use parry3d::shape::HeightField;
use rand::Rng;
use rayon::prelude::*;

use crate::embree::EmbreeGrid;
use crate::names::*;
use crate::race::nanoseconds;
use crate::support::Scene;
use crate::support::common::{preset, random, scattered};
use crate::support::height::HeightPeer;
use crate::support::parry::Parry;
use crate::support::rays::RayPeer;
use crate::table::{BYTES, NANOSECONDS, Table, in_units};
use crate::tiles::{self, Tiles};

const BUGGIES: usize = 200;
const WALKERS: usize = 500;
/// Tiles along the world's side, which is a little over 10 km.
const ACROSS: i64 = 157;
const TICKS_PER_SECOND: usize = 30;
const SECONDS: usize = 60;
/// Two who are this many metres apart, or closer, look at each other once in so many ticks.
const SIGHT: f64 = 400.0;
const TICKS_PER_LOOK: usize = 6;
const TICKS_PER_CRATER: usize = 3;

/// What is asked in one tick, and the answers of a terrain that remembers nothing.
struct Tick {
    crater: Option<Edit>,
    /// The tiles that it changes. The peers get their new heights for nothing.
    changed: Vec<(I64Vec2, Scene)>,
    feet: Vec<DVec2>,
    wheels: Vec<Ray>,
    sight_lines: Vec<Ray>,
    expected: Vec<Option<f64>>,
}

trait Ground {
    fn dig(&mut self, tick: &Tick);
    fn snap(&self, place: DVec2) -> Option<f64>;
    fn wheel(&self, ray: &Ray) -> Option<f64>;
    fn is_hidden(&self, line: &Ray) -> bool;

    /// A sight line that is blocked is a hit at 0.
    fn answer(&mut self, tick: &Tick, out: &mut Vec<Option<f64>>) {
        self.dig(tick);
        out.clear();
        out.extend(tick.feet.iter().map(|&place| self.snap(place)));
        out.extend(tick.wheels.iter().map(|ray| self.wheel(ray)));
        out.extend(tick.sight_lines.iter().map(|line| self.is_hidden(line).then_some(0.0)));
    }
}

impl Ground for Terrain {
    fn dig(&mut self, tick: &Tick) {
        tick.crater.iter().for_each(|crater| *self = self.edited(crater).unwrap());
    }

    fn snap(&self, place: DVec2) -> Option<f64> {
        self.height(place.x, place.y)
    }

    fn wheel(&self, ray: &Ray) -> Option<f64> {
        self.cast(ray)
    }

    fn is_hidden(&self, line: &Ray) -> bool {
        self.blocks_ray(line)
    }
}

impl<P: HeightPeer + RayPeer> Ground for Tiles<P> {
    fn dig(&mut self, tick: &Tick) {
        tick.changed.iter().for_each(|(tile, scene)| self.rebuild(*tile, scene));
    }

    fn snap(&self, place: DVec2) -> Option<f64> {
        self.height(place)
    }

    fn wheel(&self, ray: &Ray) -> Option<f64> {
        self.along(ray, P::cast)
    }

    fn is_hidden(&self, line: &Ray) -> bool {
        self.along(line, |shape, line| shape.blocks(line).then_some(())).is_some()
    }
}

/// Each goes round a circle of its own: buggies at 15 m/s, and walkers at 1.5 m/s.
fn script(plain: &Terrain) -> Vec<Tick> {
    let (half, mut random) = ((ACROSS * tiles::SIDE / 2) as f64, random(5));
    let homes = scattered(DVec2::splat(half), half - 350.0, BUGGIES + WALKERS);
    let mut terrain = plain.clone();
    let tick = |number: usize| {
        let heading = |who: usize| {
            let speed = if who < BUGGIES { 15.0 } else { 1.5 };
            DVec2::from_angle(who as f64 + speed * number as f64 / TICKS_PER_SECOND as f64 / 300.0)
        };
        let places: Vec<_> = (0..homes.len()).map(|who| homes[who] - heading(who).perp() * 300.0).collect();
        let (centre, radius) = (places[random.gen_range(0..places.len())] + 5.0, random.gen_range(2.0..8.0));
        let crater = number.is_multiple_of(TICKS_PER_CRATER).then(|| Edit::crater(centre, radius, 1.0));
        let before = terrain.clone();
        crater.iter().for_each(|crater| terrain = before.edited(crater).unwrap());
        let around = (0..9).map(|k| tiles::tile_at(centre) + I64Vec2::new(k % 3, k / 3) - 1);
        let changed = around
            .filter(|tile| crater.is_some() && tile.min_element() >= 0 && tile.max_element() < ACROSS)
            .map(|tile| (tile, tiles::scene_of(&terrain, tile)))
            .filter(|(tile, scene)| scene.heights != tiles::scene_of(&before, *tile).heights)
            .collect();

        let above = |at: DVec2, metres: f64| DVec3::new(at.x, terrain.height(at.x, at.y).unwrap() + metres, at.y);
        let wheel = |k: usize| {
            let (who, corner) = (k / 4, DVec2::new([1.3, -1.3][k % 2], [0.9, -0.9][k / 2 % 2]));
            let down = DVec3::NEG_Y + (heading(who) * 0.1).extend(0.0).xzy();
            Ray::new(above(places[who] + heading(who).rotate(corner), 0.7), down, 1.5).unwrap()
        };
        let pairs = (0..places.len()).flat_map(|first| (0..first).map(move |second| [first, second]));
        let pairs = pairs.filter(|[first, second]| (first + second + number).is_multiple_of(TICKS_PER_LOOK));
        let ends = pairs.map(|pair| pair.map(|who| places[who])).filter(|[from, to]| from.distance(*to) <= SIGHT);
        let mut tick = Tick {
            crater: None,
            changed,
            feet: places[BUGGIES..].to_vec(),
            wheels: (0..4 * BUGGIES).map(wheel).collect(),
            sight_lines: ends.map(|[from, to]| Ray::between(above(from, 1.7), above(to, 1.7)).unwrap()).collect(),
            expected: Vec::new(),
        };
        let mut expected = Vec::new();
        terrain.clone().answer(&tick, &mut expected);
        (tick.crater, tick.expected) = (crater, expected);
        tick
    };
    (0..SECONDS * TICKS_PER_SECOND).map(tick).collect()
}

/// `set_up` gives the ground, and the bytes that it keeps outside Rust's allocator.
fn enter<G: Ground>(table: &mut Table, row: &str, script: &[Tick], set_up: impl FnOnce() -> (G, u64)) {
    let (mut times, mut answers) = (Vec::with_capacity(script.len()), Vec::with_capacity(1 << 12));
    let (mut kept, mut wrong) = (None, 0);
    let heap = allocation_counter::measure(|| {
        let ((ground, _), _) = kept.insert(nanoseconds(set_up));
        for tick in script {
            times.push(nanoseconds(|| ground.answer(tick, &mut answers)).1);
            let differs = |(found, expected): &(&Option<f64>, &Option<f64>)| match found.zip(**expected) {
                Some((found, expected)) => (found - expected).abs() > 0.01,
                None => found != expected,
            };
            wrong += answers.iter().zip(&tick.expected).filter(differs).count();
        }
    });
    let asked: usize = script.iter().map(|tick| tick.expected.len()).sum();
    assert!(wrong <= if row.starts_with(EVERGROUND) { 0 } else { asked / 1000 }, "{row} is not set up right");
    let ((_, native), setting_up) = kept.unwrap();
    let mean = |times: &[f64]| times.iter().sum::<f64>() / times.len() as f64;
    let [first, last] = [&times[..TICKS_PER_SECOND], &times[times.len() / 2..]].map(mean);
    times.sort_by(f64::total_cmp);
    let rare = times[times.len() * 99 / 100];
    for (column, time) in
        [("Set-up", setting_up), ("Tick, first second", first), ("Tick, last 30 s", last), ("99th percentile", rare)]
    {
        table.set_as(row, column, time, in_units(time, &NANOSECONDS));
    }
    let bytes = heap.bytes_current as f64 + native as f64;
    table.set_as(row, "Memory", bytes, in_units(bytes, &BYTES));
    table.set_count(row, "Other answers", wrong);
}

fn stored<P: HeightPeer + RayPeer>(scenes: &[Scene]) -> (Tiles<P>, u64) {
    let shapes: Vec<_> = scenes.iter().map(P::build).collect();
    let native = shapes.iter().map(|shape| shape.native_bytes()[0]).sum();
    (Tiles { across: ACROSS, shapes }, native)
}

pub fn measure() -> Table {
    let (plain, mut table) = (preset(OPENING, 1), Table::default());
    let script = script(&plain);
    let lines = script.iter().map(|tick| tick.sight_lines.len()).sum::<usize>() / script.len();
    println!("{lines} sight lines a tick");
    enter(&mut table, EVERGROUND, &script, || (preset(OPENING, 1), 0));
    enter(&mut table, CACHED, &script, || (preset(OPENING, 1).with_cache(CACHE_BYTES), 0));
    let tile = |k| tiles::scene_of(&plain, I64Vec2::new(k % ACROSS, k / ACROSS));
    let scenes: Vec<_> = (0..ACROSS * ACROSS).into_par_iter().map(tile).collect();
    enter(&mut table, PARRY_FIELD, &script, || stored::<Parry<HeightField>>(&scenes));
    enter(&mut table, EMBREE_GRID, &script, || stored::<EmbreeGrid>(&scenes));
    table
}
