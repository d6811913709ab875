//! Damaged files are refused quickly, and never with a panic.

use std::time::{Duration, Instant};

use everground::ImportOptions;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::assert_says;
use super::files::{Folder, GRID, exr_bytes, marked};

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
    }
}

/// `EVERGROUND_FUZZ_ROUNDS` sets the number of mutants of each file.
#[test]
fn mutated_files_never_panic_or_hang() {
    let rounds = std::env::var("EVERGROUND_FUZZ_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    let (folder, files, mut random) = (Folder::new(), marked(), SmallRng::seed_from_u64(1));
    for round in 0..rounds {
        for (name, bytes) in &files {
            let mut bytes = bytes.clone();
            for _ in 0..random.gen_range(1..5) {
                mutate(&mut bytes, &mut random);
            }
            let start = Instant::now();
            let fault = folder.read_with(name, &bytes, &ImportOptions::default()).err().unwrap_or_default();
            assert!(!fault.contains("panicked"), "{name}, round {round}: {bytes:?}");
            assert!(start.elapsed() < Duration::from_secs(10), "{name} is slow in round {round}: {bytes:?}");
        }
    }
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
