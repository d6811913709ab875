//! What an engine needs beside the bare mesh: cover, quarters, streamed props and their meshes.

use std::collections::{HashMap, HashSet};

use everground::glam::{DVec2, DVec3, I64Vec2, Vec3, Vec3Swizzles};
use everground::{Area, Chunk, ChunkKey, Edit, PropDetail, PropKind, StreamSettings, Streamer, Surface, Terrain};

use crate::common::{preset, presets, scattered, unit_field};

fn chunk_at(terrain: &Terrain, place: DVec2) -> Chunk {
    terrain.chunk(terrain.chunk_key(place.x, place.y).unwrap()).unwrap()
}

/// Each vertex of its mesh, with its index.
fn vertices(chunk: &Chunk) -> impl Iterator<Item = (usize, DVec3)> {
    let mesh = chunk.mesh();
    mesh.positions.into_iter().map(move |position| mesh.origin + Vec3::from(position).as_dvec3()).enumerate()
}

#[test]
fn weights_add_up_and_the_heaviest_is_the_surface_that_queries_give() {
    for (name, terrain) in presets(1) {
        let (mut dry, mut agreeing) = (0, 0);
        for place in scattered(DVec2::splat(1e9), 20_000.0, 6) {
            let chunk = chunk_at(&terrain, place);
            let cover = chunk.cover();
            for (index, point) in vertices(&chunk).step_by(5) {
                assert!((cover.weights.iter().map(|(_, weights)| weights[index]).sum::<f32>() - 1.0).abs() < 1e-5);
                let (heaviest, _) = cover.weights.iter().max_by(|a, b| a.1[index].total_cmp(&b.1[index])).unwrap();
                let surface = terrain.surface(point.x, point.z).unwrap();
                dry += usize::from(surface != Surface::Water);
                agreeing += usize::from(surface == *heaviest);
            }
        }
        // A vertex has a smooth normal, where a query has one triangle's.
        assert!(agreeing * 100 >= dry * 93, "{name}: {agreeing} of {dry}");
    }
}

#[test]
fn water_levels_are_those_of_the_query_on_the_sea_and_on_rivers() {
    let terrain = preset("continent", 1);
    let places = scattered(DVec2::ZERO, 60_000.0, 20_000).into_iter();
    let (rivers, sea): (Vec<_>, Vec<_>) = places
        .filter(|at| terrain.water_level(at.x, at.y).is_some())
        .partition(|at| terrain.water_flow(at.x, at.y) != Some(DVec2::ZERO));
    for &place in rivers[..4].iter().chain(&sea[..2]) {
        let chunk = chunk_at(&terrain, place);
        let cover = chunk.cover();
        for (index, point) in vertices(&chunk) {
            let level = f64::from(cover.water_levels[index]);
            match terrain.water_level(point.x, point.z) {
                Some(expected) => assert!((level - expected).abs() < 0.05, "{level} is not {expected} at {point}"),
                None => assert!(level.is_nan() || level < point.y + 0.05, "{level} is over the dry {point}"),
            }
        }
    }
    assert!(chunk_at(&preset("dunes", 1), DVec2::ZERO).cover().water_levels.is_empty());
}

#[test]
fn paint_shows_in_the_weights_and_the_colours() {
    let snow = Edit::raise(Area::disc(DVec2::splat(32.0), 10.0), 0.1).with_material(Surface::Snow);
    let cover = chunk_at(&unit_field(65, |_, _| 0.0).edited(&snow).unwrap(), DVec2::ONE).cover();
    let (middle, (_, weights)) = (32 * 65 + 32, cover.weights.iter().find(|(own, _)| *own == Surface::Snow).unwrap());
    assert_eq!((weights[middle], weights[0]), (1.0, 0.0));
    assert!(cover.colours[middle].iter().all(|&level| level > 200) && cover.colours[0][2] < 150);
}

#[test]
fn each_quarters_range_holds_its_own_triangles_and_together_they_hold_all() {
    // It ends inside the chunk, and has a hole.
    let field = unit_field(41, |i, j| if (i, j) == (5, 36) { f32::NAN } else { 0.0 });
    for (terrain, counts) in [(preset("fbm", 1), [2048; 4]), (field, [2048, 512, 506, 128])] {
        let mesh = terrain.chunk(ChunkKey::new(0, I64Vec2::ZERO)).unwrap().mesh();
        assert_eq!(mesh.indices.len(), 3 * counts.iter().sum::<usize>());
        for (quarter, count) in [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y, I64Vec2::ONE].into_iter().zip(counts) {
            let triangles = mesh.indices[mesh.quarter(quarter)].as_chunks::<3>().0;
            assert_eq!(triangles.iter().collect::<HashSet<_>>().len(), count);
            for triangle in triangles {
                let middle =
                    triangle.map(|index| Vec3::from(mesh.positions[index as usize])).iter().sum::<Vec3>() / 3.0;
                assert_eq!((middle.xz() / 32.0).as_i64vec2(), quarter);
            }
        }
        assert!(mesh.quarter(I64Vec2::new(2, 0)).is_empty());
    }
}

#[test]
fn streamed_props_are_those_of_the_query_through_a_move_and_a_felling() {
    let mut settings = StreamSettings::default();
    (settings.detail, settings.view_distance, settings.prop_reach) = (2.0, 500.0, 40.0);
    let (terrain, mut tiles) = (Terrain::new(1), HashMap::new());
    let mut streamer = Streamer::new(terrain.clone(), settings).unwrap();
    let mut check = |streamer: &mut Streamer, place: DVec2| {
        let changes = streamer.finish(DVec3::new(place.x, terrain.height(place.x, place.y).unwrap(), place.y));
        changes.dropped_props.iter().for_each(|key| assert!(tiles.remove(key).is_some()));
        for key in changes.loaded_props {
            assert!(tiles.insert(key, streamer.props(key).unwrap().to_vec()).is_none());
        }
        let is_near = |at: DVec3| at.xz().distance(place) < 20.0;
        let streamed: Vec<_> = tiles.values().flatten().filter(|prop| is_near(prop.position)).copied().collect();
        let all = streamer.terrain().props_in(place - 20.0, place + 20.0).unwrap();
        let expected: Vec<_> = all.filter(|prop| is_near(prop.position)).collect();
        assert!(streamed.len() == expected.len() && expected.iter().all(|prop| streamed.contains(prop)));
        streamed
    };
    let trees = terrain.props_in(DVec2::ZERO, DVec2::splat(2000.0)).unwrap().filter(|prop| prop.height > 8.0);
    let trees: Vec<_> = trees.step_by(500).take(3).collect();
    trees.iter().for_each(|tree| assert!(check(&mut streamer, tree.position.xz()).contains(tree)));
    streamer.set_terrain(terrain.edited(&Edit::remove_prop(trees[2].id)).unwrap()).unwrap();
    assert!(!check(&mut streamer, trees[2].position.xz()).contains(&trees[2]));
}

#[test]
fn prop_meshes_are_about_one_high_and_coarser_from_afar() {
    for &kind in PropKind::ALL {
        let meshes = [PropDetail::Near, PropDetail::Middle, PropDetail::Far].map(|detail| kind.mesh(detail, 1));
        assert!(meshes.is_sorted_by(|a, b| a.indices.len() >= b.indices.len()), "{kind}");
        for mesh in meshes {
            let (count, top) = (mesh.positions.len(), mesh.positions.iter().map(|point| point[1]).fold(0.0, f32::max));
            assert!((0.6..1.35).contains(&top), "{kind} is {top} high");
            assert!(mesh.normals.len() == count && mesh.colours.len() == count);
            assert!(mesh.indices.len() % 3 == 0 && mesh.indices.iter().all(|&index| (index as usize) < count));
            assert!(mesh.normals.iter().all(|&normal| Vec3::from(normal).is_normalized()), "{kind}");
        }
    }
}

#[test]
fn a_structures_mesh_winds_outwards() {
    let mainland = preset("mainland", 1);
    let village = mainland.nearest_village(0.0, 0.0, 5e4).unwrap().centre;
    let block = Edit::block(village + DVec3::Y * 50.0, DVec3::new(2.0, 3.0, 4.0)).with_turn(30.0);
    let terrain = mainland.edited(&block).unwrap();
    for structure in terrain.structures_in(village.xz() - 150.0, village.xz() + 150.0).unwrap() {
        let (mesh, mut volume) = (terrain.structure_mesh(&structure), 0.0);
        for triangle in mesh.indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| Vec3::from(mesh.positions[index as usize]));
            let normal: Vec3 = triangle.iter().map(|&index| Vec3::from(mesh.normals[index as usize])).sum();
            assert!((b - a).cross(c - a).dot(normal) > -1e-4, "{}", structure.name());
            volume += a.dot(b.cross(c)) / 6.0;
        }
        // By the divergence theorem, which needs every face to wind outwards.
        assert!(Some(structure.id) != block.structure_id() || (volume - 24.0).abs() < 1e-3, "{volume}");
    }
}

#[test]
fn differences_are_near_edits_or_everywhere() {
    let terrain = Terrain::new(1);
    let dug = terrain.edited(&Edit::crater(DVec2::ZERO, 5.0, 2.0)).unwrap();
    let [near, far] = [1.0, 100.0].map(|metres| [DVec2::splat(metres), DVec2::splat(metres + 8.0)]);
    for (other, expected) in [(terrain.clone(), [false; 2]), (dug, [true, false]), (Terrain::new(2), [true; 2])] {
        assert_eq!([near, far].map(|[min, max]| terrain.differences(&other)(min, max)), expected);
        assert_eq!([near, far].map(|[min, max]| other.differences(&terrain)(min, max)), expected);
    }
}
