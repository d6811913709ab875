//! The time of routes by road, and of laying out a village. Each is asked of a terrain that has answered nothing before.

use std::time::Instant;

use everground::glam::{DVec2, Vec3Swizzles};
use everground::{Recipe, Terrain};

fn report(name: &str, mut milliseconds: Vec<f64>) {
    milliseconds.sort_by(f64::total_cmp);
    if let Some(slowest) = milliseconds.last() {
        println!("| {name} | {} | {:.1} | {slowest:.1} |", milliseconds.len(), milliseconds[milliseconds.len() / 2]);
    }
}

fn timed<T>(recipe: &Recipe, work: impl Fn(&Terrain) -> T) -> (T, f64) {
    let terrain = Terrain::from_recipe(recipe).expect("it is a preset");
    let started = Instant::now();
    (work(&terrain), started.elapsed().as_secs_f64() * 1e3)
}

fn main() {
    println!("| | Count | Median, ms | Slowest, ms |\n|---|--:|--:|--:|");
    for name in ["mainland", "continent"] {
        let [mut routes, mut longer, mut failures, mut villages] = [(); 4].map(|()| Vec::new());
        for seed in 0..400 {
            let recipe = Recipe::preset(name, seed).expect("it is a preset");
            let terrain = Terrain::from_recipe(&recipe).expect("it is a preset");
            let place = DVec2::new(7e5, 3e5);
            let ends = [place, place + DVec2::from_angle(seed as f64) * 38e3];
            let [Some(from), Some(to)] = ends.map(|end| terrain.nearest_road(end.x, end.y, 1e4)) else { continue };
            match timed(&recipe, |terrain| terrain.road_route(from.point.xz(), to.point.xz())) {
                (Ok(route), time) => match route.windows(2).map(|leg| leg[0].distance(leg[1])).sum::<f64>() {
                    40e3..60e3 => routes.push(time),
                    60e3.. => longer.push(time),
                    _ => {}
                },
                (Err(_), time) => failures.push(time),
            }
            let village = terrain.nearest_village(place.x, place.y, 1e4).map(|village| village.centre.xz());
            villages.extend(village.map(|centre| timed(&recipe, |terrain| terrain.structures_in(centre, centre)).1));
        }
        report(&format!("`{name}`: a route of 40 to 60 km"), routes);
        report(&format!("`{name}`: a longer one"), longer);
        report(&format!("`{name}`: no route"), failures);
        report(&format!("`{name}`: laying out a village"), villages);
    }
}
