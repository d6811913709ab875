//! Damaged files are refused quickly, and never with a panic.

use everground::{HeightField, ImportOptions};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::assert_says;
use super::files::{Folder, GRID, MARKED, exr_bytes, marked, tiff_bytes};
use crate::common::fuzzing_rounds;

#[test]
fn a_truncated_file_is_refused() {
    let folder = Folder::new();
    for (name, bytes) in marked() {
        for length in [0, 1, bytes.len() / 2, bytes.len() - 5] {
            assert_says(&folder.refusal(name, &bytes[..length]), name);
        }
    }
}

#[test]
fn a_header_may_not_claim_more_than_the_limit_or_its_bytes() {
    let folder = Folder::new();
    for (side, message) in [(40_000_u32, "at most"), (30_000, "too short")] {
        assert_says(&folder.refusal("a.asc", GRID.replace("s 3", &format!("s {side}"))), message);

        let mut png = Vec::new();
        png::Encoder::new(&mut png, side, side).write_header().unwrap().write_chunk(png::chunk::IDAT, &[0; 9]).unwrap();
        assert_says(&folder.refusal("a.png", png), message);

        let mut exr = exr_bytes(exr::prelude::Encoding::SMALL_LOSSLESS);
        let name = b"dataWindow\0box2i\0";
        // The attribute's length and the window's first corner come before its last corner.
        let corner = exr.windows(name.len()).position(|bytes| bytes == name).unwrap() + name.len() + 12;
        exr[corner..][..8].copy_from_slice(&[side.to_le_bytes(); 2].concat());
        // Renamed, since the decoder would otherwise stop at a count that disagrees.
        let count = exr.windows(10).position(|bytes| bytes == b"chunkCount").unwrap();
        exr[count] = b'x';
        assert_says(&folder.refusal("a.exr", exr), message);

        // Width, height, bits, black is zero, and one strip of 8 bytes.
        let tags = [(256_u16, side), (257, side), (258, 8), (262, 1), (273, 8), (279, 8)];
        let mut tiff = b"II*\0\x08\0\0\0\x06\0".to_vec();
        for (tag, value) in tags {
            tiff.extend([&tag.to_le_bytes()[..], &[4, 0, 1, 0, 0, 0], &value.to_le_bytes()].concat());
        }
        tiff.extend([0; 4]);
        assert_says(&folder.refusal("a.tif", tiff), message);

        folder.write("a.hdr", format!("ncols {side}\nnrows {side}\nnbits 16"));
        assert_says(&folder.refusal("a.bil", [0; 18]), message);

        let pair = |bytes: &[u8]| bytes.repeat(2);
        let mut pictures = marked().into_iter().filter(|file| file.0.starts_with("grey."));
        let frame = |jpeg: &[u8]| jpeg.windows(2).position(|bytes| bytes == [0xff, 0xc0]).unwrap() + 5;
        for size in [pair(&side.to_le_bytes()), pair(&side.to_be_bytes()[2..]), pair(&side.to_le_bytes()[..2])] {
            let (name, mut bytes) = pictures.next().unwrap();
            let start = if name == "grey.jpg" { frame(&bytes) } else { 3 * size.len() / 2 + 6 };
            bytes[start..][..size.len()].copy_from_slice(&size);
            assert_says(&folder.refusal(name, bytes), message);
        }
    }
}

/// Reads a map with its sidecars, of which the last is mutated.
fn fuzz(files: &[(&str, &[u8])]) {
    let (random, (&(name, clean), others)) = (&mut SmallRng::seed_from_u64(1), files.split_last().unwrap());
    HeightField::read_bytes(files, &ImportOptions::default()).unwrap();
    for _ in 0..fuzzing_rounds(300) {
        let mut bytes = clean.to_vec();
        (0..random.gen_range(1..5)).for_each(|_| mutate(&mut bytes, random));
        let fault = HeightField::read_bytes(&[others, &[(name, &bytes)]].concat(), &ImportOptions::default()).err();
        assert!(fault.is_none_or(|fault| !fault.to_string().contains("panicked")), "{name}: {bytes:?}");
    }
}

#[test]
fn mutated_files_never_panic() {
    marked().iter().for_each(|(name, bytes)| fuzz(&[(name, bytes)]));
}

#[test]
fn mutated_sidecars_never_panic() {
    let (floats, tiff) = (MARKED.map(f32::to_le_bytes).concat(), tiff_bytes(&MARKED, &[], &[], None));
    let system =
        r#"GEOGCS["a",DATUM["b",SPHEROID["c",6378137,298.25]],UNIT["degree",0.01745]],VERTCS["d",UNIT["foot",0.3048]]"#;
    let envi = format!(
        "ENVI\nsamples = 3\nlines = 3\ndata type = 4\nheader offset = 0\nmap info = {{UTM, 1, 1, 5, 6,\n 0.1, 0.1, units=Feet}}\n\
         coordinate system string = {{{system}}}"
    );
    let band = "<PAMRasterBand band=\"1\"><NoDataValue>1</NoDataValue><Scale>2</Scale></PAMRasterBand>";
    let aux =
        format!("<PAMDataset><SRS>{system}</SRS><GeoTransform>1,0.1,0,2,0,-0.1</GeoTransform>{band}</PAMDataset>");
    let esri = "NCOLS 3\nNROWS 3\nNBITS 32\nPIXELTYPE FLOAT\nBYTEORDER I\nSKIPBYTES 0\nTOTALROWBYTES 12\nXDIM 2\nYDIM 2\nULYMAP 9";
    for header in [esri, &envi] {
        fuzz(&[("a.bil", &floats), ("a.hdr", header.as_bytes())]);
    }
    for prj in [system, "Projection UTM\nUnits 3.28\nZunits FEET"] {
        fuzz(&[
            ("a.asc", GRID.replace("000", "").replace("size 10", "size 0.1").as_bytes()),
            ("a.prj", prj.as_bytes()),
        ]);
    }
    fuzz(&[("a.tif", &tiff), ("a.tif.aux.xml", aux.as_bytes())]);
    fuzz(&[("a.tif", &tiff), ("a.tfw", b"5\n0\n0\n-5\n100.5\n200.5\n")]);
}

#[test]
fn a_mutated_download_of_the_site_never_panics() {
    let (folder, random) = (Folder::new(), &mut SmallRng::seed_from_u64(1));
    let mut refused = 0;
    for _ in 0..fuzzing_rounds(100) {
        let mut bytes = include_bytes!("../../app/downloaded.zip").to_vec();
        (0..random.gen_range(1..3)).for_each(|_| mutate(&mut bytes, random));
        refused += usize::from(everground::Terrain::open(folder.write("world.zip", bytes)).is_err());
    }
    assert!(refused > 0);
}

fn mutate(bytes: &mut Vec<u8>, random: &mut SmallRng) {
    const EDGES: [&[u8]; 9] =
        [&[0; 4], &[255; 4], &[255, 255, 255, 127], &[0, 128], &[1], b"\n", b"-", b"e308", b"nan"];
    let (at, edge) = (random.gen_range(0..bytes.len()), EDGES[random.gen_range(0..EDGES.len())]);
    match random.gen_range(0..8) {
        0 if bytes.len() > 1 => drop(bytes.remove(at)),
        1 => drop(bytes.splice(at..at, edge.iter().copied())),
        2 | 3 => bytes[at..].iter_mut().zip(edge).for_each(|(byte, &new)| *byte = new),
        4 | 5 => bytes[at] ^= 1 << random.gen_range(0..8),
        _ => bytes[at] = random.gen_range(0..=255),
    }
}
