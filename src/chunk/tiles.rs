//! Keeps square tiles of props around a moving eye.

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};

use super::scheduler::{Pace, Scheduler};
use crate::grid::cells_between;

/// A layer reaches this many of its tiles from the eye.
const TILES: f64 = 6.0;
/// Tiles are made this share of the reach before they are needed. So a layer that lacks none needs no look for that far.
const LOOK_AHEAD: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TileKey {
    pub layer: usize,
    pub index: I64Vec2,
}

/// Layers of tiles, each kept out to a reach of its own.
pub(crate) struct Tiles<T> {
    /// In metres. A layer with 0 has no tiles.
    reaches: Vec<f64>,
    /// Where the eye was when each layer last lacked nothing.
    complete_at: Vec<Option<DVec2>>,
    pub scheduler: Scheduler<TileKey, T>,
}

impl TileKey {
    /// The least and the greatest (x, z), in metres.
    fn corners(self, reaches: &[f64]) -> [DVec2; 2] {
        [self.index, self.index + 1].map(|index| index.as_dvec2() * (reaches[self.layer] / TILES))
    }

    /// How far it is from the eye, as a share of its layer's reach.
    fn remoteness(self, reaches: &[f64], eye: DVec2) -> f64 {
        let [min, max] = self.corners(reaches);
        eye.clamp(min, max).distance(eye) / reaches[self.layer]
    }
}

impl<T: Send + 'static> Tiles<T> {
    /// `make` takes a layer's index and a tile's corners.
    pub fn new(reaches: Vec<f64>, make: impl Fn(usize, [DVec2; 2]) -> T + Send + Sync + 'static) -> Self {
        let copy = reaches.clone();
        let scheduler = Scheduler::new(move |key: TileKey| make(key.layer, key.corners(&copy)));
        Self { complete_at: vec![None; reaches.len()], reaches, scheduler }
    }

    /// Makes tiles another way, and replaces those whose layer and corners are `stale`. Only a reach of 0 may change.
    pub fn remake(
        &mut self,
        reaches: Vec<f64>,
        make: impl Fn(usize, [DVec2; 2]) -> T + Send + Sync + 'static,
        stale: impl Fn(usize, [DVec2; 2]) -> bool,
    ) {
        self.reaches.clone_from(&reaches);
        self.complete_at.fill(None);
        let make = move |key: TileKey| make(key.layer, key.corners(&reaches));
        self.scheduler.remake(make, |key| stale(key.layer, key.corners(&self.reaches)));
    }

    /// Moves the eye, which is `clearance` metres above the ground.
    /// Returns the keys that were dropped, and those that were loaded.
    pub fn update(&mut self, eye: DVec3, clearance: f64, pace: Pace) -> [Vec<TileKey>; 2] {
        let remoteness = |key: TileKey| key.remoteness(&self.reaches, eye.xz());
        let make = self.scheduler.maker();
        let [dropped, mut loaded] =
            self.scheduler.exchange(usize::MAX, |key| remoteness(key) < 1.2, |key, tile| *tile = make(key));
        let mut missing = Vec::new();
        for (layer, (&reach, complete_at)) in self.reaches.iter().zip(&mut self.complete_at).enumerate() {
            complete_at.take_if(|place| pace.is_complete() || place.distance(eye.xz()) > 0.5 * LOOK_AHEAD * reach);
            // No slope beside the eye can bring small things into reach from far below.
            if complete_at.is_some() || clearance.max(0.0) >= 2.0 * reach {
                continue;
            }
            let middle = (eye.xz() * TILES / reach).floor().clamp(DVec2::splat(-1e18), DVec2::splat(1e18)).as_i64vec2();
            let around = TILES as i64 + 1;
            let near = cells_between(middle - around, middle + around).map(|index| TileKey { layer, index });
            let count = missing.len();
            missing.extend(
                near.filter(|key| remoteness(*key) < 1.0 + LOOK_AHEAD && !self.scheduler.loaded.contains_key(key)),
            );
            *complete_at = (missing.len() == count).then_some(eye.xz());
        }
        if pace.is_complete() {
            self.scheduler.make_now(&missing);
            loaded.append(&mut missing);
        }
        missing.sort_by(|&a, &b| remoteness(b).total_cmp(&remoteness(a)));
        self.scheduler.queue(missing.into_iter(), pace);
        [dropped, loaded]
    }
}
