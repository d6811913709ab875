//! Rivers, followed through the public queries as a boat would follow them.

use everground::glam::{DVec2, Vec3Swizzles};
use everground::{Buggy, Controls, Edit, Surface, Terrain};

use crate::common::{from_toml, preset, scattered};
use crate::continent::{current, height, level, on_many_continents, on_many_mainlands, river_along, road_near};

/// Metres: a few roundings of an `f32` height.
const ROUNDING: f64 = 5e-4;

struct Voyage {
    end: DVec2,
    end_level: f64,
    /// Metres along the water, and along chords of 1 km of it.
    length: f64,
    chords: f64,
    /// In metres, every 250 m.
    widths: Vec<f64>,
}

/// Floats to still water. It checks that the water never rises, and that its banks are above it.
fn float_down(terrain: &Terrain, mut at: DVec2) -> Voyage {
    let (mut lowest, mut chord_start) = (level(terrain, at).unwrap(), at);
    let mut voyage = Voyage { end: at, end_level: lowest, length: 0.0, chords: 0.0, widths: Vec::new() };
    while let Some(flow) = current(terrain, at) {
        let way = flow.normalize();
        assert!(flow.length() < 3.0, "{flow} m/s at {at}");
        if voyage.length >= 250.0 * voyage.widths.len() as f64 {
            voyage.widths.push([1.0, -1.0].map(|side| to_bank(terrain, at, way.perp() * side)).iter().sum());
            if voyage.widths.len().is_multiple_of(4) {
                (voyage.chords, chord_start) = (voyage.chords + at.distance(chord_start), at);
            }
        }
        let step = if lowest - height(terrain, at) > 1.5 { 4.0 } else { 1.5 };
        (at, voyage.length) = (at + way * step, voyage.length + step);
        let level =
            level(terrain, at).unwrap_or_else(|| panic!("the river runs aground at {at}, after {} m", voyage.length));
        assert!(level <= lowest + ROUNDING, "the river rises by {} m at {at}", level - lowest);
        assert!(voyage.length < 1e6, "the river goes round and round at {at}");
        lowest = lowest.min(level);
    }
    Voyage {
        end: at,
        end_level: level(terrain, at).unwrap(),
        chords: voyage.chords + at.distance(chord_start),
        ..voyage
    }
}

/// Metres to dry land, up to 60.
fn to_bank(terrain: &Terrain, from: DVec2, way: DVec2) -> f64 {
    let at = |steps: i32| from + way * 0.5 * f64::from(steps);
    let Some(steps) = (1..120).find(|&steps| level(terrain, at(steps)).is_none()) else { return 60.0 };
    // The water itself slopes a little over that last step.
    let (water, bank) = (level(terrain, at(steps - 1)).unwrap(), height(terrain, at(steps)));
    assert!(bank > water - 0.03, "the water stands {} m above its bank at {}", water - bank, at(steps));
    0.5 * f64::from(steps)
}

#[test]
fn the_continents_rivers_wind_join_and_widen_on_their_way_down_to_the_sea_or_a_lake() {
    check_voyages(&on_many_continents(voyages_around));
}

#[test]
fn the_mainlands_do_too_whatever_its_regions() {
    check_voyages(&on_many_mainlands(voyages_around));
}

fn voyages_around(terrain: &Terrain, place: DVec2) -> Vec<Voyage> {
    let starts = scattered(place, 25e3, 10).into_iter().filter_map(|from| river_along(terrain, from, DVec2::X));
    let voyages: Vec<_> = starts.map(|start| float_down(terrain, start)).collect();
    for lake in voyages.iter().filter(|voyage| voyage.end_level != 0.0) {
        let around = scattered(lake.end, 300.0, 200).into_iter();
        let still: Vec<_> = around.filter(|at| terrain.water_flow(at.x, at.y) == Some(DVec2::ZERO)).collect();
        assert!(still.len() > 10, "a river ends in no lake at {}", lake.end);
        assert!(still.iter().all(|&at| level(terrain, at) == Some(lake.end_level)), "a lake tilts at {}", lake.end);
    }
    voyages
}

fn check_voyages(groups: &[Vec<Voyage>]) {
    let voyages: Vec<_> = groups.iter().flatten().collect();
    let share =
        |test: &dyn Fn(&Voyage) -> bool| voyages.iter().filter(|v| test(v)).count() as f64 / voyages.len() as f64;
    let to_sea = share(&|voyage| voyage.end_level == 0.0);
    let joined = share(&|voyage| voyages.iter().filter(|other| other.end.distance(voyage.end) < 50.0).count() > 1);
    let [length, chords] = voyages.iter().fold([0.0; 2], |[length, chords], v| [length + v.length, chords + v.chords]);
    println!(
        "{} rivers, {:.0} km: {to_sea:.3} reach the sea, {joined:.2} join, sinuosity {:.2}",
        voyages.len(),
        length / 1e3,
        length / chords
    );
    assert!(voyages.len() > 300 && (0.8..1.0).contains(&to_sea) && joined > 0.2 && length > 1.08 * chords);

    let median = |widths: &[f64]| {
        let mut widths = widths.to_vec();
        widths.sort_by(f64::total_cmp);
        widths[widths.len() / 2]
    };
    for Voyage { widths, end, .. } in voyages.iter().filter(|voyage| voyage.length > 12e3) {
        let medians: Vec<_> = widths.chunks_exact(16).map(median).collect();
        assert!(medians.windows(2).all(|pair| pair[1] >= pair[0] - 1.5), "it narrows on its way to {end}: {medians:?}");
    }
    assert!(
        share(&|v| v.widths.len() > 48 && median(&v.widths[v.widths.len() - 16..]) > 1.5 * median(&v.widths[..16]))
            > 0.3
    );
}

#[test]
fn any_layers_leave_rivers_their_banks() {
    let wild = "[[layer]]\nkind = 'noise'\namplitude = 900\n[[layer]]\nkind = 'erosion'\n[surface]\nsea_level = -70";
    for rivers in ["", "valley = 0\nwidth = 40\nspacing = 3000", "spacing = 20000\nwidth = 8\nrise = 50\nlakes = 1"] {
        let terrain = from_toml(&format!("{wild}\n[rivers]\n{rivers}"));
        let starts =
            scattered(DVec2::ZERO, 1e6, 16).into_iter().filter_map(|from| river_along(&terrain, from, DVec2::Y));
        assert!(starts.map(|start| float_down(&terrain, start)).any(|voyage| voyage.end_level == -70.0));
    }
}

#[test]
fn the_water_queries_agree_with_each_other() {
    let terrain = preset("continent", 3);
    let river = river_along(&terrain, road_near(&terrain, DVec2::ZERO), DVec2::X).unwrap();
    for at in scattered(river, 60.0, 2000).into_iter().chain(scattered(river, 2e5, 2000)) {
        let is_wet = terrain.surface(at.x, at.y) == Some(Surface::Water);
        assert_eq!([level(&terrain, at).is_some(), terrain.water_flow(at.x, at.y).is_some()], [is_wet; 2], "{at}");
        assert!(level(&terrain, at).is_none_or(|level| level > height(&terrain, at) && level >= 0.0));
    }
    let dammed = terrain.edited(&Edit::flatten(river, 30.0, level(&terrain, river).unwrap() + 2.0)).unwrap();
    assert_eq!(dammed.water_flow(river.x, river.y), None);
    assert_eq!([terrain.water_flow(f64::NAN, 0.0), terrain.water_flow(1e300, 0.0)], [None; 2]);

    let lakes = Terrain::new(1);
    let lake = scattered(DVec2::ZERO, 1e4, 99).into_iter().find(|&at| level(&lakes, at).is_some()).unwrap();
    assert_eq!(lakes.water_flow(lake.x, lake.y), Some(DVec2::ZERO));
}

#[test]
fn a_river_carries_a_buggy_downstream() {
    let terrain = preset("continent", 3);
    let rivers = scattered(road_near(&terrain, DVec2::ZERO), 2e4, 30)
        .into_iter()
        .filter_map(|at| river_along(&terrain, at, DVec2::X));
    let deep = rivers.into_iter().find(|&at| level(&terrain, at).unwrap() - height(&terrain, at) > 1.6).unwrap();
    let flow = current(&terrain, deep).unwrap();
    let mut buggy = Buggy::spawn_with(&terrain, deep.x, deep.y, flow.x.atan2(-flow.y), Default::default()).unwrap();
    let start = buggy.position().xz();
    (0..(5.0 / Buggy::STEP) as u32).for_each(|_| buggy.step(&terrain, Controls::default()));
    let carried = (buggy.position().xz() - start).dot(flow.normalize());
    assert!((2.0..5.0 * 1.5 * flow.length()).contains(&carried), "{carried} m in a current of {flow}");
}
