//! Roads, followed through the public queries as a driver would follow them.

use std::collections::HashSet;

use everground::glam::{DVec2, Vec3Swizzles};
use everground::{Surface, Terrain};

use crate::common::{from_toml, preset, scattered};
use crate::continent::{current, height, level, on_many_continents, on_many_mainlands, road_near};

/// In metres.
const STEP: f64 = 8.0;
const HALF_WIDTH: f64 = 3.75;

#[derive(Default)]
struct Journey {
    length: f64,
    steepest: f64,
    tightest: f64,
    /// The greatest change of slope from one metre to the next, and the greatest slope across.
    roughest: f64,
    camber: f64,
    longest_crossing: f64,
    crossings: u32,
    junctions: u32,
    passes: u32,
    /// Kilometres with a river within 500 m to one side.
    beside_rivers: u32,
    biomes: usize,
    /// Turns of over 120° within 100 m, while it climbs or falls.
    hairpins: u32,
    highest: f64,
}

/// The height of the ground, or of the deck over it.
fn paving(terrain: &Terrain, at: DVec2) -> (f64, bool) {
    let floor = terrain.floor_below(at.extend(height(terrain, at) + 9.0).xzy()).unwrap();
    (floor.point.y, floor.structure.is_some())
}

fn drive(terrain: &Terrain, mut at: DVec2, length: f64) -> Journey {
    let mut way = terrain.nearest_road(at.x, at.y, 1.0).unwrap().direction;
    let mut journey = Journey { tightest: f64::MAX, ..Journey::default() };
    let (mut y, mut wading, mut biomes, mut profile) = (paving(terrain, at).0, 0.0, HashSet::new(), Vec::new());
    let mut earlier = (way, y);
    for step in 0..(length / STEP) as u32 {
        let ahead = at + way * STEP;
        let next = terrain.nearest_road(ahead.x, ahead.y, 3.0).unwrap_or_else(|| panic!("the road ends at {at}"));
        let (new_way, run) = (next.direction * next.direction.dot(way).signum(), next.point.xz().distance(at));
        journey.steepest = journey.steepest.max((next.point.y - y).abs() / run);
        // Where two curves of a junction cross, it may step from one to the other.
        let radius = run / way.angle_to(new_way).abs();
        if radius < journey.tightest
            && (radius > 12.0 || terrain.junctions_in(at - 140.0, at + 140.0).unwrap().is_empty())
        {
            journey.tightest = radius;
        }
        if step % 12 == 0 {
            journey.hairpins += u32::from(earlier.0.dot(new_way) < -0.5 && (next.point.y - earlier.1).abs() > 4.0);
            (earlier, journey.highest) = ((new_way, next.point.y), journey.highest.max(y));
        }
        (at, way, y, journey.length) = (next.point.xz(), new_way, next.point.y, journey.length + run);

        let sides = [-1.0, 1.0].map(|side| at + way.perp() * side * (HALF_WIDTH - 0.4));
        let [before, after, left, right] = [at - way, at + way, sides[0], sides[1]].map(|at| paving(terrain, at).0);
        // A deck has a lip of 3 cm.
        let is_on_bridge = [at - way, at + way].into_iter().any(|at| paving(terrain, at).1);
        journey.roughest =
            journey.roughest.max((before + after - 2.0 * y).abs() - if is_on_bridge { 0.01 } else { 0.0 });
        journey.camber = journey.camber.max((left - right).abs() / sides[0].distance(sides[1]));
        let side = sides[step as usize % 2];
        assert!(
            is_on_bridge || matches!(terrain.surface(side.x, side.y), Some(Surface::Asphalt | Surface::Water)),
            "unpaved at {side}"
        );
        let depth = level(terrain, at).map_or(0.0, |level| level - y);
        assert!(depth < 0.25, "{depth} m of water on the road at {at}");
        let is_crossing = depth > 0.0 || is_on_bridge;
        journey.crossings += u32::from(is_crossing && wading == 0.0);
        wading = if is_crossing { wading + run } else { 0.0 };
        journey.longest_crossing = journey.longest_crossing.max(wading);

        if step % 5 == 0 {
            for prop in terrain.props_in(at - 7.0, at + 7.0).unwrap() {
                let road = terrain.nearest_road(prop.position.x, prop.position.z, HALF_WIDTH + 1.0 + prop.radius());
                assert_eq!(road, None, "{prop:?}");
            }
            let has_branch = [-9.0, 9.0]
                .map(|metres| at + way.perp() * metres)
                .iter()
                .any(|at| terrain.surface(at.x, at.y) == Some(Surface::Asphalt));
            journey.junctions += u32::from(has_branch);
        }
        if step % 125 == 0 {
            journey.beside_rivers +=
                u32::from((-170..170).any(|k| current(terrain, at + way.perp() * 3.0 * f64::from(k)).is_some()));
            biomes.extend(terrain.biome(at.x, at.y));
            profile.push(y);
        }
    }
    let passes = profile.windows(5).filter(|y| y[2] > y[1].max(y[3]) && y[2] > y[0].max(y[4]) + 20.0).count();
    Journey { biomes: biomes.len(), passes: passes as u32, ..journey }
}

#[test]
fn the_continents_roads_are_gentle_smooth_clear_and_endless() {
    // An hour's drive each.
    let [crossings, junctions, passes, biomes] =
        check_journeys(&on_many_continents(|terrain, place| drive(terrain, place, 80e3)));
    assert!(crossings > 0.05 && junctions > 0.05 && passes > 0.01 && biomes > 2.9);
}

#[test]
fn the_mainlands_are_too_and_climb_to_passes_by_hairpins() {
    let journeys = on_many_mainlands(|terrain, place| drive(terrain, place, 80e3));
    let [crossings, junctions, passes, biomes] = check_journeys(&journeys);
    let hairpins: u32 = journeys.iter().map(|journey| journey.hairpins).sum();
    let highest = journeys.iter().map(|journey| journey.highest).fold(0.0, f64::max);
    println!("{hairpins} hairpins, up to {highest:.0} m");
    assert!(
        crossings > 0.03 && junctions > 0.02 && passes > 0.01 && biomes > 2.5 && hairpins > 100 && highest > 1400.0
    );
}

/// Returns the crossings, junctions and passes in a kilometre, and the biomes in a journey.
fn check_journeys(journeys: &[Journey]) -> [f64; 4] {
    let worst = |part: fn(&Journey) -> f64| journeys.iter().map(part).fold(f64::MIN, f64::max);
    let total = |part: fn(&Journey) -> f64| journeys.iter().map(part).sum::<f64>();
    let (kilometres, steepest, tightest) = (total(|j| j.length) / 1e3, worst(|j| j.steepest), -worst(|j| -j.tightest));
    let (roughest, camber, longest_crossing) =
        (worst(|j| j.roughest), worst(|j| j.camber), worst(|j| j.longest_crossing));
    let [crossings, junctions, passes, beside] = [
        |j: &Journey| j.crossings.into(),
        |j: &Journey| j.junctions.into(),
        |j: &Journey| j.passes.into(),
        |j: &Journey| j.beside_rivers.into(),
    ]
    .map(|part| total(part) / kilometres);
    let biomes = total(|j| j.biomes as f64) / journeys.len() as f64;
    println!(
        "{kilometres:.0} km: grade {steepest:.3}, radius {tightest:.0} m, roughness {roughest:.4}, camber {camber:.3}, crossing {longest_crossing:.0} m"
    );
    println!(
        "per km: {crossings:.3} crossings, {junctions:.3} at junctions, {passes:.3} passes, {beside:.2} by rivers; {biomes:.1} biomes"
    );
    assert!(kilometres > 3000.0 && steepest <= 0.12 && tightest > 8.0 && roughest < 0.04 && camber < 0.13);
    assert!(longest_crossing < 400.0 && beside > 0.3);
    [crossings, junctions, passes, biomes]
}

#[test]
fn most_land_is_within_five_kilometres_of_a_road() {
    let counts = on_many_continents(|terrain, place| {
        let land: Vec<_> = scattered(place, 1e5, 40).into_iter().filter(|&at| level(terrain, at).is_none()).collect();
        [land.iter().filter(|at| terrain.nearest_road(at.x, at.y, 5e3).is_some()).count(), land.len()]
    });
    let [near, all] = [0, 1].map(|k| counts.iter().map(|count| count[k]).sum::<usize>() as f64);
    println!("{:.3} of the land", near / all);
    assert!(near > 0.9 * all && all > 500.0);
}

#[test]
fn the_nearest_road_is_the_nearest_asphalt() {
    let check = |terrain: &Terrain, place: DVec2| {
        for at in scattered(place, 45.0, 2) {
            let is_paved = |point: &DVec2| terrain.surface(point.x, point.y) == Some(Surface::Asphalt);
            let ring = |radius: f64| (0..200).map(move |k| at + DVec2::from_angle(f64::from(k) * 0.031_416) * radius);
            let Some(paved) = (0..140).map(|k| f64::from(k) / 2.0).find(|&radius| ring(radius).any(|at| is_paved(&at)))
            else {
                continue;
            };
            let road = terrain.nearest_road(at.x, at.y, 100.0).unwrap();
            let (distance, foot) = (road.point.xz().distance(at), road.point.xz());
            let is_forded = paving(terrain, foot).1 || ring(distance).any(|at| level(terrain, at).is_some());
            assert!(
                is_forded || ((distance - HALF_WIDTH).max(0.0) - paved).abs() < 0.8,
                "{distance} and {paved} m at {at}"
            );
            assert!((foot - at).dot(road.direction).abs() < 0.05 && (road.direction.length() - 1.0).abs() < 1e-9);
            assert!((road.point.y - paving(terrain, foot).0).abs() < 1e-9);
            assert_eq!(terrain.nearest_road(at.x, at.y, distance - 0.01), None);
        }
        // From afar, no road that a search from elsewhere finds is nearer.
        let far = place + 2500.0;
        let distance = road_near(terrain, far).distance(far);
        for other in scattered(far, distance, 25) {
            assert!(road_near(terrain, other).distance(far) > distance - 0.05, "from {far}");
        }
    };
    on_many_continents(check);
    on_many_mainlands(check);
}

#[test]
fn a_search_for_a_road_takes_any_numbers() {
    for terrain in ["continent", "mainland"].map(|name| preset(name, 1)) {
        let road = road_near(&terrain, DVec2::ZERO);
        for (x, reach) in [(f64::NAN, 1e4), (1e300, 1e4), (road.x, f64::NAN), (road.x, -1.0)] {
            assert_eq!(terrain.nearest_road(x, road.y, reach), None);
        }
        let [min, max] = terrain.extent();
        for corner in [min, max] {
            let road = terrain.nearest_road(corner.x, corner.y, f64::INFINITY);
            assert!(road.is_none_or(|road| terrain.height(road.point.x, road.point.z) == Some(road.point.y)));
        }
    }
    assert_eq!(Terrain::new(1).nearest_road(0.0, 0.0, f64::INFINITY), None);
}

#[test]
fn roads_keep_their_grade_through_any_layers() {
    let wild = "[[layer]]\nkind = 'ridges'\namplitude = 3000\n[surface]\nsea_level = 500\n[roads]";
    for rivers in ["spacing = 3000\nwidth = 40\nvalley = 0", "spacing = 20000\nsea = 0.05"] {
        let terrain = from_toml(&format!("{wild}\n[rivers]\n{rivers}"));
        let journey = drive(&terrain, road_near(&terrain, DVec2::ZERO), 1e5);
        assert!(
            journey.steepest <= 0.12 && journey.roughest < 0.02,
            "{} and {} with {rivers}",
            journey.steepest,
            journey.roughest
        );
    }
}
