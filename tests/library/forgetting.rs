//! Terrains that have forgotten edits, against ones that never had them; and what edits cost, against what they take.

use everground::glam::{DVec2, DVec3, Vec3Swizzles};
use everground::{Area, Edit, Ray, StreamSettings, Streamer, Surface, Terrain};
use rand::Rng;

use crate::common::edits::Site;
use crate::common::{assert_mentions, preset, random, scattered};

/// All that can be asked of a place, by its bits.
fn seen(terrain: &Terrain, at: DVec2) -> String {
    let height = terrain.height(at.x, at.y);
    let ray = Ray::new(at.extend(height.unwrap_or(0.0) + 4.0).xzy(), DVec3::new(1.0, -0.2, 0.3), 60.0).unwrap();
    let ground = (height, terrain.surface(at.x, at.y), terrain.water_level(at.x, at.y));
    format!("{ground:?} {:?} {:?}", terrain.cast_ray(&ray), terrain.cast_ray_with_props(&ray))
}

/// Forgets some, twice, with more edits between.
fn check(plain: &Terrain, mut edits: Vec<Edit>, site: Site, may_go: impl Fn(&Edit) -> bool) {
    let (mut random, places) = (random(edits.len() as u64), scattered(site.centre, site.reach + 20.0, 1500));
    let mut terrain = plain.with_edits(&edits).unwrap();
    for share in [0.3, 0.05] {
        let before = Vec::from_iter(places.iter().map(|&at| seen(&terrain, at)));
        let goes = Vec::from_iter(edits.iter().map(|edit| may_go(edit) && random.gen_bool(share)));
        let forgetful = terrain.without_edits(|index, _| goes[index]).unwrap();
        edits = edits.into_iter().zip(goes).filter(|(_, goes)| !goes).map(|(edit, _)| edit).collect();
        let fresh = plain.with_edits(&edits).unwrap();
        assert!(forgetful.edits() == edits && forgetful.revision() == fresh.revision());
        let differs = terrain.differences(&forgetful);
        for (&at, before) in places.iter().zip(before) {
            assert_eq!(seen(&forgetful, at), seen(&fresh, at), "at {at}");
            assert_eq!(seen(&terrain, at), before, "the old terrain stays as it was");
            assert!(differs(at - 0.1, at + DVec2::new(60.0, 20.0)) || seen(&forgetful, at) == before, "at {at}");
            assert!(forgetful.height(at.x, at.y).is_none_or(|height| forgetful.height_range().contains(&height)));
        }
        let more = Vec::from_iter((0..20).map(|_| Edit::crater(site.place(&mut random), 5.0, 1.0)));
        drop(differs);
        terrain = forgetful.with_edits(&more).unwrap();
        edits.extend(more);
    }
}

#[test]
fn forgotten_edits_of_any_kind_leave_no_trace() {
    let is_one_of =
        |edit: &Edit, kinds: &[&str]| kinds.iter().any(|kind| edit.to_string().contains(&format!("kind = \"{kind}\"")));
    for (seed, centre, reach, largest) in [(1, 0.0, 40.0, 10.0), (2, 1e11, 300.0, 200.0), (3, -5e3, 100.0, 60.0)] {
        let (plain, site) =
            (Terrain::new(seed), Site { centre: DVec2::splat(centre), reach, largest, has_holes: true });
        let mut edits = site.edits(&plain, 400 + seed as usize, seed);
        check(&plain, edits.clone(), site, |_| true);
        // These are taken out in place.
        edits.retain(|edit| !is_one_of(edit, &["place_prop"]));
        check(&plain, edits, site, |edit| !is_one_of(edit, &["road", "stamp"]));
    }
}

#[test]
fn pools_and_buildings_follow_the_craters_that_are_forgotten() {
    let plain = preset("continent", 1);
    let is_river = |at: &DVec2| plain.water_level(at.x, at.y).is_some_and(|level| level > 20.0);
    let centre = scattered(DVec2::ZERO, 3e4, 20_000).into_iter().find(is_river).unwrap();
    for (reach, count) in [(40.0, 150), (400.0, 151), (60.0, 12)] {
        let (site, mut random) = (Site { centre, reach, largest: 8.0, has_holes: false }, random(count));
        let edit = |index| match site.place(&mut random) {
            place if index % 50 == 49 => Edit::building(place, DVec3::new(8.0, 6.0, 6.0)),
            place => {
                Edit::crater(place, random.gen_range(3.0..12.0), 3.0).with_material(Surface::Dirt).clearing_props()
            }
        };
        check(&plain, (0..count).map(edit).collect(), site, |edit| edit.structure_id().is_none());
    }
}

#[test]
fn forgetting_shares_and_keeps_drawn_what_it_does_not_touch() {
    let crater = |place: DVec2| Edit::crater(place, 5.0, 1.0).with_material(Surface::Dirt);
    let old = scattered(DVec2::splat(-600.0), 20.0, 30).into_iter().map(crater);
    let edits = Vec::from_iter(old.chain(scattered(DVec2::splat(300.0), 150.0, 3000).into_iter().map(crater)));
    let (plain, mut made) = (Terrain::new(1), Vec::with_capacity(2));
    let whole = allocation_counter::measure(|| made.push(plain.with_edits(&edits).unwrap())).bytes_current;
    let part =
        allocation_counter::measure(|| made.push(made[0].without_edits(|index, _| index < 30).unwrap())).bytes_current;
    assert!(part < whole / 4, "{part} of {whole} bytes are new");

    // With a road among them, the rest are applied afresh. No more is drawn again for that.
    let road = Edit::road(&[DVec3::new(-600.0, 90.0, -600.0), DVec3::new(-580.0, 90.0, -600.0)], 5.0);
    for terrain in [made[0].clone(), plain.edited(&road).unwrap().with_edits(&edits[1..]).unwrap()] {
        let healed = terrain.without_edits(|index, _| index < 30).unwrap();
        assert!(terrain.differences(&healed)(DVec2::splat(-601.0), DVec2::splat(-599.0)));
        assert!(!terrain.differences(&healed)(DVec2::splat(-500.0), DVec2::splat(1e3)));
        let (mut streamer, eye) =
            (Streamer::new(terrain, StreamSettings::default()).unwrap(), DVec3::new(300.0, 200.0, 300.0));
        let all = streamer.finish(eye).loaded.len();
        streamer.set_terrain(healed).unwrap();
        assert!((1..all / 10).contains(&streamer.finish(eye).loaded.len()));
    }
    let bare = made[0].without_edits(|_, _| true).unwrap();
    assert!(
        bare.revision() == plain.revision() && seen(&bare, DVec2::splat(300.0)) == seen(&plain, DVec2::splat(300.0))
    );
}

#[test]
fn an_edit_keeps_within_its_cost() {
    for (seed, reach, largest) in [(1, 50.0, 10.0), (2, 3000.0, 10.0), (3, 300.0, 200.0), (4, 1e6, 3000.0)] {
        let (mut terrain, site) = (Terrain::new(seed), Site { centre: DVec2::ZERO, reach, largest, has_holes: true });
        let (mut foreseen, mut taken) = (0, 0);
        for edit in site.edits(&terrain, 600, seed) {
            let (cost, before) = (terrain.edit_cost(&edit).unwrap(), terrain.clone());
            let edited = before.edited(&edit).unwrap();
            let [min, max] = cost.bounds.unwrap();
            let outside = scattered(min.midpoint(max), (max - min).max_element(), 200)
                .into_iter()
                .filter(|at| at.clamp(min, max) != *at);
            let ground = |terrain: &Terrain, at: DVec2| (terrain.height(at.x, at.y), terrain.surface(at.x, at.y));
            assert!(outside.into_iter().take(40).all(|at| ground(&before, at) == ground(&edited, at)), "{edit}");
            let inside = scattered(DVec2::ZERO, 0.5, 50).into_iter().map(|share| min + (share + 0.5) * (max - min));
            let changed = inside.filter(|&at| ground(&before, at) != ground(&edited, at)).count();
            assert!(changed.saturating_sub(8) as f64 / 50.0 * (max - min).element_product() <= cost.area, "{edit}");
            for at in scattered(min.midpoint(max), (max - min).min_element() / 2.0, 20) {
                let Some((old, new)) = before.height(at.x, at.y).zip(edited.height(at.x, at.y)) else { continue };
                // Between vertices, the ground is pulled towards the levels at each of them.
                let corners = before.triangle(at.x, at.y).unwrap().vertices.map(|vertex| vertex.y);
                let heights = corners.into_iter().chain(cost.levels.into_iter().flatten());
                let [low, high] = heights.fold([old; 2], |[low, high], y| [low.min(y), high.max(y)]);
                assert!((low - cost.shift - 0.01..high + cost.shift + 0.01).contains(&new), "{edit}");
            }
            drop((before, edited));
            foreseen += cost.bytes as i64;
            taken += allocation_counter::measure(|| terrain = terrain.edited(&edit).unwrap()).bytes_current;
        }
        println!("{foreseen} bytes were foreseen, and {taken} taken");
        assert!((taken..8 * taken).contains(&foreseen), "{foreseen} and {taken} bytes");
    }
    let terrain = Terrain::new(1);
    assert_mentions(terrain.edit_cost(&Edit::raise(Area::disc(DVec2::ZERO, 1e9), 1.0)).unwrap_err(), &["radius"]);
    let road = Edit::road(&[DVec3::ZERO, DVec3::X * 9e4], 8.0);
    let heap = allocation_counter::measure(|| assert!(terrain.edit_cost(&road).unwrap().bytes > 3_000_000));
    assert!(heap.bytes_max < 500_000, "{heap:?}");
}
