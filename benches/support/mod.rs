//! Scenes, peers and checks for the benchmarks. Include it as the module `support`.
//!
//! A peer is a type that is built from a [`Scene`], with one trait for each query that it answers.

#![allow(dead_code, reason = "each benchmark uses a part of it")]

pub mod array;
#[path = "../../tests/common/mod.rs"]
pub mod common;
pub mod height;
pub mod noise_crate;
pub mod obvhs;
pub mod parry;
pub mod rays;
mod scene;

use std::time::{Duration, Instant};

use everground::Terrain;

pub use self::scene::Scene;

/// What it took to build a peer.
#[derive(Clone, Copy)]
pub struct Cost {
    pub time: Duration,
    pub bytes: u64,
    pub peak_bytes: u64,
}

/// One way to hold the ground.
pub trait Peer: Sized {
    const NAME: &str;

    fn build(scene: &Scene) -> Self;

    /// The bytes that it keeps outside Rust's allocator, and the most that it had there.
    fn native_bytes(&self) -> [u64; 2] {
        [0, 0]
    }

    fn build_with_cost(scene: &Scene) -> (Self, Cost) {
        let (start, mut peer) = (Instant::now(), None);
        let heap = allocation_counter::measure(|| peer = Some(Self::build(scene)));
        let (time, peer) = (start.elapsed(), peer.unwrap());
        let [kept, peak] = peer.native_bytes();
        let bytes = kept + heap.bytes_current as u64 + size_of::<Self>() as u64;
        (peer, Cost { time, bytes, peak_bytes: peak + heap.bytes_max })
    }

    fn build_and_report(scene: &Scene) -> Self {
        let (peer, Cost { time, bytes, .. }) = Self::build_with_cost(scene);
        println!("\n{} over {}²: {bytes} bytes, built in {time:.1?}", Self::NAME, scene.side);
        peer
    }
}

impl Peer for Terrain {
    const NAME: &str = "everground";

    fn build(scene: &Scene) -> Self {
        Terrain::from_recipe(&scene.recipe).unwrap()
    }
}
