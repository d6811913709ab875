//! The solids near a place, kept without allocating.

use std::cmp::Ordering;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::STEP;
use super::body::Body;
use crate::solid::Solid;
use crate::terrain::Terrain;

/// Metres from the centre of mass within which every part of a buggy lies, with the largest wheels.
pub(super) const BUGGY_RADIUS: f64 = 2.5;
/// Metres around a buggy in which it gathers solids. At 70 km/h they last a third of a second.
pub(super) const GATHER_RADIUS: f64 = 10.0;

/// What has an outline on the map.
pub(super) trait Outlined: Copy {
    /// It fills the unused room of a list.
    const NONE: Self;

    /// Metres from an (x, z) to the outline.
    fn gap(&self, place: DVec2) -> f64;
}

impl Outlined for Solid {
    const NONE: Self = Self::upright(DVec3::ZERO, [0.0; 2], 0.0);

    #[inline]
    fn gap(&self, place: DVec2) -> f64 {
        if self.is_box() { self.distance_on_map(place) } else { self.origin.xz().distance(place) - self.radius }
    }
}

/// The solids whose outlines come within `radius` metres of `centre`.
pub(super) fn solids_around(terrain: &Terrain, centre: DVec2, radius: f64) -> impl Iterator<Item = Solid> {
    // Saved runs depend on this rounding.
    let rounded = |solid: Solid| Solid { radius: (solid.radius as f32).into(), ..solid };
    terrain.solids_around(centre, radius).map(rounded).filter(move |solid| solid.gap(centre) < radius)
}

/// The `N` that are nearest to a place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Nearest<T, const N: usize> {
    place: DVec2,
    /// Metres from the place within which none is missing.
    complete: f64,
    count: usize,
    items: [T; N],
}

/// What a buggy remembers. Where solids crowd it, it gathers them more often.
pub(super) type Nearby = Nearest<Solid, 8>;

impl<T: Outlined, const N: usize> Nearest<T, N> {
    pub const EMPTY: Self = Self { place: DVec2::ZERO, complete: 0.0, count: 0, items: [T::NONE; N] };

    pub fn among(items: impl Iterator<Item = T>, place: DVec2, complete: f64) -> Self {
        let mut nearest = Self { place, complete, ..Self::EMPTY };
        items.for_each(|item| nearest.insert(item));
        nearest
    }

    fn insert(&mut self, mut item: T) {
        for kept in &mut self.items[..self.count] {
            if item.gap(self.place) < kept.gap(self.place) {
                std::mem::swap(kept, &mut item);
            }
        }
        if self.count < N {
            self.items[self.count] = item;
            self.count += 1;
        } else {
            self.complete = self.complete.min(item.gap(self.place));
        }
    }

    pub fn items(&self) -> &[T] {
        &self.items[..self.count]
    }
}

/// The solids that a buggy could touch in one step, which are nearly always none.
#[derive(Clone, Copy)]
pub(super) enum InReach<'a> {
    Held(&'a [Solid]),
    /// More than it can hold, within `reach` metres of a place. They are regenerated for each use.
    Crowd {
        terrain: &'a Terrain,
        place: DVec2,
        reach: f64,
    },
}

impl InReach<'_> {
    #[inline]
    pub fn for_each(self, mut visit: impl FnMut(&Solid)) {
        match self {
            Self::Held(solids) => solids.iter().for_each(visit),
            Self::Crowd { terrain, place, reach } => visit_crowd(terrain, place, reach, &mut visit),
        }
    }
}

#[cold]
fn visit_crowd(terrain: &Terrain, place: DVec2, reach: f64, visit: &mut dyn FnMut(&Solid)) {
    solids_around(terrain, place, reach).for_each(|solid| visit(&solid));
}

impl Nearby {
    /// Gathers afresh if the body could touch a solid that is not held.
    pub fn follow<'a>(&'a mut self, terrain: &'a Terrain, body: &Body) -> InReach<'a> {
        let place = body.position.xz();
        let reach = BUGGY_RADIUS + 0.1 + body.velocity.length() * STEP;
        if place.distance(self.place) + reach > self.complete {
            *self = Self::among(solids_around(terrain, place, GATHER_RADIUS), place, GATHER_RADIUS);
            if reach > self.complete {
                return InReach::Crowd { terrain, place, reach };
            }
        }
        // The order changes the last bits, so it must not depend on where they were gathered.
        let mut count = 0;
        for index in 0..self.count {
            if self.items[index].gap(place) < reach {
                self.items.swap(count, index);
                count += 1;
            }
        }
        let rank = |solid: &Solid| {
            let [low, high] = solid.bounds().map(|corner| corner.to_array().map(f64::to_bits));
            (solid.gap(place), low, high)
        };
        self.items[..count].sort_unstable_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(Ordering::Equal));
        InReach::Held(&self.items[..count])
    }
}
