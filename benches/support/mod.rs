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

use criterion::Criterion;
use everground::Terrain;

pub use self::scene::Scene;

/// One way to hold the ground.
pub trait Peer: Sized {
    const NAME: &str;

    fn build(scene: &Scene) -> Self;

    /// Builds it, and prints the time that took and the memory that it keeps.
    fn build_and_report(scene: &Scene) -> Self {
        let (start, mut peer) = (Instant::now(), None);
        let heap = allocation_counter::measure(|| peer = Some(Self::build(scene)));
        let (bytes, time) = (heap.bytes_current + size_of::<Self>() as i64, start.elapsed());
        println!("\n{} over {}²: {bytes} bytes, built in {time:.1?}", Self::NAME, scene.side);
        peer.unwrap()
    }
}

impl Peer for Terrain {
    const NAME: &str = "everground";

    fn build(_: &Scene) -> Self {
        Scene::terrain()
    }
}

/// Short runs, unless the command line asks for longer ones.
pub fn criterion() -> Criterion {
    Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .sample_size(20)
        .nresamples(2000)
        .configure_from_args()
}
