//! Each biome of `continent` beside `highlands`, at dry places all over the world.

use std::hint::black_box;

use everground::glam::{DVec2, DVec3};
use everground::{Ray, Recipe, Terrain};

use crate::names::SCATTERED;
use crate::race::Race;
use crate::support::common;
use crate::table::Table;

const POINTS: usize = 1 << 14;
const RAYS: usize = 1 << 11;

/// Nanoseconds, with nothing remembered.
pub fn measure() -> Table {
    let [highlands, continent] = ["highlands", "continent"].map(|name| common::preset(name, 1).with_cache(0));
    let dry = |terrain: &Terrain, biome: Option<&str>| -> Vec<DVec2> {
        let is_wanted = |at: &DVec2| biome.is_none_or(|name| terrain.biome(at.x, at.y) == Some(name));
        let places = common::scattered(DVec2::ZERO, 1e6, 64 * POINTS).into_iter();
        places.filter(|at| terrain.water_level(at.x, at.y).is_none()).filter(is_wanted).take(POINTS).collect()
    };
    let mut entrants = vec![("`highlands`".to_string(), &highlands, dry(&highlands, None))];
    entrants.push(("`continent`".into(), &continent, dry(&continent, None)));
    for biome in Recipe::preset("continent", 1).unwrap().biomes {
        entrants.push((format!("`continent`, {}", biome.name), &continent, dry(&continent, Some(&biome.name))));
    }

    let (mut table, mut heights, mut rays) = (Table::default(), Race::default(), Race::default());
    for (name, terrain, places) in &entrants {
        heights.enter(name, || places.iter().inspect(|at| _ = black_box(terrain.height(at.x, at.y))).count());
        // From 30 m up and 8.5° down, as on the other worlds.
        let slanted = |(turn, at): (u32, &DVec2)| {
            let (way, y) = (DVec2::from_angle(turn.into()), terrain.height(at.x, at.y).unwrap() + 30.0);
            Ray::new(DVec3::new(at.x, y, at.y), DVec3::new(way.x, -0.15, way.y), 5000.0).unwrap()
        };
        let slanted: Vec<_> = (0..).zip(&places[..RAYS]).map(slanted).collect();
        rays.enter(name, move || slanted.iter().inspect(|ray| _ = black_box(terrain.cast_ray(ray))).count());
    }
    for (work, race) in [(SCATTERED, heights), ("Slanted ray", rays)] {
        race.run().into_iter().for_each(|(name, time)| table.set(name, work, time));
    }
    table
}
