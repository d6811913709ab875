//! Colours, splat maps and lists of props, decoded here and compared with queries.

use std::path::Path;

use everground::glam::DVec2;
use everground::{Area, Edit, ExportOptions, PropKind, Surface, Terrain};

use crate::common::{assert_mentions, unit_field};

fn pixels(path: &Path) -> Vec<u8> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    pixels
}

#[test]
fn splat_maps_and_props_agree_with_the_queries() {
    let (folder, min, max) = (tempfile::tempdir().unwrap(), DVec2::splat(1500.0), DVec2::splat(1799.0));
    let yard = Edit::raise(Area::disc(min + 50.0, 30.0), 0.1).with_material(Surface::Gravel);
    let (terrain, mut options) = (Terrain::new(1).edited(&yard).unwrap(), ExportOptions::new(min, max));
    (options.splat_maps, options.props) = (true, true);
    terrain.export(folder.path().join("land.r16"), &options, |_| ()).unwrap();

    use Surface::*;
    let [first, second] = ["land.splat0.png", "land.splat1.png"].map(|name| pixels(&folder.path().join(name)));
    let (mut dry, mut found) = (0, Vec::new());
    for (k, (first, second)) in first.chunks(4).zip(second.chunks(3)).enumerate() {
        let shares = first.iter().chain(second).zip([Grass, Sand, Rock, Snow, Dirt, Gravel, Asphalt]);
        assert_eq!(shares.clone().map(|(&share, _)| u32::from(share)).sum::<u32>(), 255);
        let expected = terrain.surface(min.x + (k % 300) as f64, min.y + (k / 300) as f64);
        dry += usize::from(expected != Some(Water));
        found.extend(shares.max_by_key(|(share, _)| **share).map(|(_, own)| own).filter(|&own| Some(own) == expected));
    }
    assert!(found.len() * 100 > dry * 99 && found.contains(&Gravel), "{} of {dry}", found.len());

    let table = std::fs::read_to_string(folder.path().join("land.props.csv")).unwrap();
    assert_eq!(table.lines().count(), 1 + terrain.props_in(min, max).unwrap().count());
    for row in table.lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>()) {
        let prop = terrain.prop(row[0].parse().unwrap()).unwrap();
        let [x, y, z] = prop.position.into();
        assert_eq!(row[1], terrain.prop_name(&prop));
        assert!((3..).zip([x, y, z, prop.height]).all(|(k, own)| (row[k].parse::<f64>().unwrap() - own).abs() < 1e-3));
    }
}

#[test]
fn only_a_glb_takes_colours_and_they_are_those_of_the_chunks() {
    let snow = Edit::raise(Area::disc(DVec2::splat(32.0), 10.0), 0.1).with_material(Surface::Snow);
    let terrain = unit_field(65, |_, _| 0.0).edited(&snow).unwrap();
    let (folder, mut options) = (tempfile::tempdir().unwrap(), ExportOptions::new(DVec2::ZERO, DVec2::splat(64.0)));
    options.colours = true;
    assert_mentions(terrain.export(folder.path().join("land.png"), &options, |_| ()).unwrap_err(), &["splat_maps"]);
    terrain.export(folder.path().join("land.glb"), &options, |_| ()).unwrap();

    let bytes = std::fs::read(folder.path().join("land.glb")).unwrap();
    let text_end = 20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    assert!(str::from_utf8(&bytes[20..text_end]).unwrap().contains("COLOR_0"));
    let floats: Vec<_> = bytes[text_end + 8..].as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    let colours = terrain.chunk(terrain.chunk_key(1.0, 1.0).unwrap()).unwrap().cover().colours;
    for vertex in [0, 32 * 65 + 32] {
        for (linear, level) in floats[9 * vertex + 6..].iter().zip(colours[vertex]) {
            assert!((255.0 * (1.055 * linear.powf(1.0 / 2.4) - 0.055) - f32::from(level)).abs() < 3.0);
        }
    }
}

#[test]
fn each_prop_is_listed_in_one_tile() {
    let (min, max) = (DVec2::splat(1500.0), DVec2::splat(1799.0));
    let on_a_shared_edge = Edit::place_prop(PropKind::Boulder, min + 99.0, 1.0);
    let terrain = Terrain::new(1).edited(&on_a_shared_edge).unwrap();
    let mut expected: Vec<_> = terrain.props_in(min, max).unwrap().map(|prop| prop.id.to_string()).collect();
    expected.sort();
    for (tile, no_overlap) in [(100, false), (20, true)] {
        let mut options = ExportOptions::new(min, max);
        (options.tile, options.no_overlap, options.props) = (Some(tile), no_overlap, true);
        let export = terrain.export_bytes("t.tif", &options).unwrap();
        let rows =
            export.contents.iter().skip(1).step_by(2).flat_map(|table| str::from_utf8(table).unwrap().lines().skip(1));
        let mut listed: Vec<_> = rows.map(|row| row.split(',').next().unwrap()).collect();
        listed.sort();
        assert!(listed == expected && listed.len() > 50, "{} for {}", listed.len(), expected.len());
    }
}

#[test]
fn the_solids_of_structures_are_listed_beside_the_props() {
    use everground::glam::DVec3;
    let block = everground::Edit::block(DVec3::new(10.0, 3.0, 20.0), DVec3::new(8.0, 2.0, 4.0))
        .with_turn(90.0)
        .with_name("crate");
    let folder = tempfile::tempdir().unwrap();
    let mut options = ExportOptions::new(DVec2::ZERO, DVec2::splat(32.0));
    (options.props, options.z_up) = (true, true);
    let terrain = crate::common::from_toml("").edited(&block).unwrap();
    terrain.export(folder.path().join("land.obj"), &options, |_| ()).unwrap();
    let table = std::fs::read_to_string(folder.path().join("land.solids.csv")).unwrap();
    let row: Vec<_> = table.lines().nth(1).unwrap().split(',').collect();
    assert_eq!(row[..4], [&*block.structure_id().unwrap().to_string(), "crate", "block", "rock"]);
    let numbers = row[4..].iter().map(|number| number.parse::<f64>().unwrap());
    assert!(numbers.eq([10.0, -20.0, 3.0, 0.0, -4.0, 0.0, 0.0, 0.0, 1.0, -2.0, 0.0, 0.0, 0.0]), "{row:?}");
}
