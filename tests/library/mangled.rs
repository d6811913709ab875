//! Whatever is done to a recipe or an edit's line, it is refused, or gives sound ground.

use everground::glam::{DVec2, DVec3, Vec3Swizzles};
use everground::{Edit, Ray, Recipe, Terrain};
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

use crate::common::{fuzzing_rounds, random, scattered};

/// It has every table and kind of edit that format version 3 brought.
const WORLD: &str = include_str!("../released/saved/mainland.toml");

/// Changes one number, or drops, repeats or cuts one line. Random bytes would seldom get past TOML.
fn mangle(text: &str, random: &mut SmallRng) -> String {
    const EDGES: [&str; 16] = [
        "0", "-1", "1", "0.001", "0.01", "60", "120", "360", "1000", "4000", "1e5", "1e12", "1e308", "nan", "[]", "''",
    ];
    let is_end = |letter| " ,[]\n".contains(letter);
    if random.gen_bool(0.8) {
        let mut words: Vec<String> = text.split_inclusive(is_end).map(String::from).collect();
        let number_in = |word: &str| word.trim_end_matches(is_end).parse::<f64>().ok();
        let numbers = words.iter_mut().filter_map(|word| Some((number_in(word)?, word)));
        if let Some((number, word)) = Vec::from_iter(numbers).choose_mut(random) {
            let scaled = (*number * [-1.0, 0.1, 0.5, 2.0, 10.0].choose(random).unwrap()).to_string();
            let new = if random.gen_bool(0.5) { &scaled } else { *EDGES.choose(random).unwrap() };
            word.replace_range(..word.trim_end_matches(is_end).len(), new);
        }
        return words.concat();
    }
    let mut lines: Vec<_> = text.lines().collect();
    let (index, other) = (random.gen_range(0..lines.len()), random.gen_range(0..lines.len()));
    match random.gen_range(0..3) {
        0 if lines.len() > 1 => drop(lines.remove(index)),
        1 => lines.insert(other, lines[index]),
        _ => lines[index] = &lines[index][..lines[index].floor_char_boundary(random.gen_range(1..60))],
    }
    lines.join("\n")
}

#[track_caller]
fn assert_sound(terrain: &Terrain, place: DVec2, text: &str) {
    for DVec2 { x, y: z } in scattered(place, 40.0, 6) {
        let Some(height) = terrain.height(x, z) else { continue };
        assert!(terrain.height_range().contains(&height), "{height}:\n{text}");
        let ray = Ray::new(DVec3::new(x, height + 30.0, z), DVec3::NEG_Y, 60.0).unwrap();
        assert!(terrain.cast_ray(&ray).is_some_and(|hit| (hit.point.y - height).abs() < 1e-3), "{text}");
        assert!(terrain.floor_below(ray.origin()).is_some_and(|floor| floor.point.y > height - 1e-3), "{text}");
    }
    for structure in terrain.structures_in(place - 60.0, place + 60.0).unwrap_or_default() {
        assert!(structure.solids().iter().flat_map(|solid| solid.bounds()).all(DVec3::is_finite), "{text}");
        let mesh = terrain.structure_mesh(&structure);
        assert!(mesh.positions.as_flattened().iter().all(|metres| metres.is_finite()), "{text}");
    }
}

fn village_of(terrain: &Terrain) -> DVec2 {
    terrain.nearest_village(0.0, 0.0, 2e4).map_or(DVec2::ZERO, |village| village.centre.xz())
}

#[test]
fn a_mangled_recipe_is_refused_or_sound() {
    let (rounds, mut accepted) = (fuzzing_rounds(30), 0);
    for seed in 0..rounds {
        let random = &mut random(seed as u64);
        let text = (0..random.gen_range(1..5)).fold(WORLD.to_string(), |text, _| mangle(&text, random));
        let Ok(recipe) = text.parse::<Recipe>() else { continue };
        assert_eq!(recipe.to_string().parse::<Recipe>().unwrap(), recipe, "{text}");
        let Ok(terrain) = Terrain::from_recipe(&recipe) else { continue };
        accepted += 1;
        let village = village_of(&terrain);
        assert_sound(&terrain, village, &text);
        let route = terrain.road_route(village + 3000.0, village).unwrap_or_default();
        assert!(route.windows(2).all(|leg| leg[0].xz().distance(leg[1].xz()) <= 20.0), "{text}");
    }
    assert!((rounds / 10..rounds * 9 / 10).contains(&accepted), "{accepted} of {rounds}");
}

#[test]
fn a_mangled_edit_is_refused_or_sound() {
    let recipe: Recipe = WORLD.parse().unwrap();
    let plain = Terrain::from_recipe(&recipe.without_edits()).unwrap();
    let (rounds, village, mut accepted) = (fuzzing_rounds(400), village_of(&plain), 0);
    for seed in 0..rounds {
        let random = &mut random(seed as u64);
        let clean = recipe.edits.choose(random).unwrap().to_string();
        let line = (0..random.gen_range(1..3)).fold(clean, |line, _| mangle(&line, random));
        let Ok(edit) = line.parse::<Edit>() else { continue };
        assert_eq!(edit.to_string().parse::<Edit>().unwrap(), edit, "{line}");
        let (Ok(cost), Ok(terrain)) = (plain.edit_cost(&edit), plain.edited(&edit)) else { continue };
        accepted += 1;
        assert_sound(&terrain, cost.bounds.map_or(village, |[min, max]| min.midpoint(max)), &line);
    }
    assert!((rounds / 10..rounds * 9 / 10).contains(&accepted), "{accepted} of {rounds}");
}
