//! What edits cost, and a crater beside rebuilding a peer.

use std::hint::black_box;

use everground::glam::{DVec2, DVec3, I64Vec2};
use everground::{Edit, Recipe, StreamSettings, Streamer, Terrain};
use parry3d::shape::HeightField;
use rand::Rng;

use crate::embree::Embree;
use crate::names::{EMBREE, EVERGROUND, LANDFORMS, PARRY_FIELD};
use crate::race::{Race, median, nanoseconds};
use crate::support::common::{path, preset, random, scattered};
use crate::support::height::HeightPeer;
use crate::support::parry::Parry;
use crate::support::{Peer, Scene};
use crate::table::{NANOSECONDS, Table, in_units, rounded};

const MANY: usize = 100_000;
const PILE: usize = 10_000;
const POINTS: usize = 1 << 18;

/// Craters of 2 to 8 m radius, within `reach` metres of the origin.
fn craters(count: usize, reach: f64, seed: u64) -> Vec<Edit> {
    let mut random = random(seed);
    let mut crater = |_| {
        let centre = DVec2::from([(); 2].map(|()| random.gen_range(-reach..reach)));
        Edit::crater(centre, random.gen_range(2.0..8.0), random.gen_range(0.5..2.0))
    };
    (0..count).map(&mut crater).collect()
}

/// Ever more craters, at 1,000 to the square kilometre.
pub fn growth() -> Table {
    let (plain, mut table) = (preset(LANDFORMS[0], 1), Table::default());
    for (column, count) in [("10,000", 10_000), ("100,000", MANY), ("1,000,000", 1_000_000)] {
        let reach = (count as f64 * 1e3).sqrt() / 2.0;
        let mut recipe = Recipe::preset(LANDFORMS[0], 1).unwrap();
        recipe.edits = craters(count, reach, 2);
        let text = recipe.to_string();
        let (read, parsing) = nanoseconds(|| text.parse::<Recipe>().unwrap());
        let (terrain, applying) = nanoseconds(|| Terrain::from_recipe(&read).unwrap());
        let mut again = None;
        let heap = allocation_counter::measure(|| again = plain.with_edits(&recipe.edits).ok());
        assert_eq!(again.map(|again| again.revision()), Some(terrain.revision()));

        // Each replaces the terrain before it, so dropping that counts too.
        let more = craters(2000, reach, 3);
        let add = |terrain: Terrain, edit| terrain.edited(edit).unwrap();
        let (_, adding) = nanoseconds(|| more.iter().fold(terrain.clone(), add));
        let (_, forgetting) = nanoseconds(|| terrain.without_edits(|index, _| index < 100).unwrap());
        let times = [
            ("One more", adding / more.len() as f64),
            ("Parsing, each", parsing / count as f64),
            ("Applying, each", applying / count as f64),
            ("Forgetting 100, for each that stays", forgetting / count as f64),
        ];
        times.into_iter().for_each(|(row, time)| table.set_as(row, column, time, in_units(time, &NANOSECONDS)));
        table.set("Bytes, each", column, heap.bytes_current as f64 / count as f64);
    }
    table
}

/// `height` on edited ground, over that on the plain terrain at the same points.
pub fn heights() -> Table {
    let (plain, mut table) = (preset(LANDFORMS[0], 1), Table::default());
    let cases = [
        ("Away from 100,000", craters(MANY, 5e3, 2), DVec2::splat(2e4), 5e3),
        ("Among 100,000 on 1,600 km²", craters(MANY, 2e4, 2), DVec2::ZERO, 2e4),
        ("Among 100,000 on 100 km²", craters(MANY, 5e3, 2), DVec2::ZERO, 5e3),
        ("Among 100,000 on 16 km²", craters(MANY, 2e3, 2), DVec2::ZERO, 2e3),
        ("Among 100,000 on 1 km²", craters(MANY, 500.0, 2), DVec2::ZERO, 500.0),
        ("On a pile of 10,000", craters(PILE, 1.0, 2), DVec2::ZERO, 8.0),
    ];
    for (row, edits, centre, reach) in cases {
        let edited = plain.with_edits(&edits).unwrap();
        for (column, points) in [("Scattered", scattered(centre, reach, POINTS)), ("Path", path(centre, reach, POINTS))]
        {
            let mut race = Race::default();
            for terrain in [&plain, &edited] {
                race.enter_queries(EVERGROUND, &points, 1024, |points, out| {
                    points.iter().zip(out).for_each(|(point, out)| *out = terrain.height(point.x, point.y));
                });
            }
            let times = race.run();
            let (time, ratio) = (times[1].1, times[1].1 / times[0].1);
            table.set_as(row, column, ratio, format!("{}× ({} ns)", rounded(ratio), rounded(time)));
        }
    }
    table
}

/// From the wish for a crater to the first height that shows it.
pub fn one_crater() -> Table {
    let (crater, mut table) = (Edit::crater(DVec2::ZERO, 8.0, 3.0), Table::default());
    for (column, side) in [("65²", 65), ("257²", 257), ("2049²", 2049)] {
        let mut scene = Scene::new(LANDFORMS[0], side);
        let (plain, expected) = (scene.terrain.clone(), f64::from(scene.vertex_height(I64Vec2::ZERO)) - 3.0);
        // The peers get the new heights for nothing.
        plain.edited(&crater).unwrap().fill_grid(I64Vec2::splat(-(side as i64 / 2)), side, &mut scene.heights);
        let beside = DVec2::new(0.01, 0.005);
        let entrants: [(_, &dyn Fn() -> Option<f64>); 3] = [
            (EVERGROUND, &|| plain.edited(black_box(&crater)).ok()?.height(beside.x, beside.y)),
            (PARRY_FIELD, &|| Parry::<HeightField>::build(&scene).height(beside)),
            (EMBREE, &|| Embree::<false>::build(&scene).height(beside)),
        ];
        for (row, dig) in entrants {
            assert!((dig().unwrap() - expected).abs() < 0.05, "{row} has no crater");
            let time = median((0..if side > 1000 { 3 } else { 51 }).map(|_| nanoseconds(dig).1).collect());
            table.set_as(row, column, time, in_units(time, &NANOSECONDS));
        }
    }
    table
}

/// From `set_terrain` to the end of the update that has the new chunks.
pub fn chunks() -> Table {
    let (plain, mut table) = (preset(LANDFORMS[0], 1), Table::default());
    let eye = DVec3::Y * (plain.height(0.0, 0.0).unwrap() + 2.0);
    let mut streamer = Streamer::new(plain, StreamSettings::default()).unwrap();
    streamer.finish(eye);
    let (mut times, mut counts) = (Vec::new(), Vec::new());
    for centre in scattered(DVec2::ZERO, 100.0, 50).into_iter().chain([DVec2::ZERO]) {
        let terrain = streamer.terrain().edited(&Edit::crater(centre, 8.0, 3.0)).unwrap();
        let (changes, time) =
            nanoseconds(|| streamer.set_terrain(terrain).map(|()| streamer.update(eye, 0.0)).unwrap());
        let key = streamer.terrain().chunk_key(centre.x, centre.y).unwrap();
        assert_eq!(streamer.chunk(key).unwrap().heights(), streamer.terrain().chunk(key).unwrap().heights());
        times.push(time / 1e6);
        counts.push(changes.dropped.len() as f64);
    }
    for (row, figures) in [("Chunks remade", counts), ("Milliseconds", times)] {
        table.set(row, "Median", median(figures.clone()));
        table.set(row, "Most", figures.into_iter().fold(0.0, f64::max));
    }
    table
}
