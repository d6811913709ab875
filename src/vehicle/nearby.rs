//! The trunks and boulders near a place, kept without allocating.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::STEP;
use super::body::Body;
use crate::recipe;
use crate::scenery::Prop;
use crate::terrain::Terrain;

/// Metres from the centre of mass within which every part of a buggy lies, with the largest wheels.
pub(super) const BUGGY_RADIUS: f64 = 2.5;
/// Metres around a buggy in which it gathers props. At 70 km/h they last a third of a second.
pub(super) const GATHER_RADIUS: f64 = 10.0;

/// The part of a prop that stops a buggy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Solid {
    pub foot: DVec3,
    /// Metres. A boulder has no trunk.
    radius: f32,
    trunk_height: f32,
}

impl Solid {
    const NONE: Self = Self { foot: DVec3::ZERO, radius: 0.0, trunk_height: 0.0 };

    fn of(prop: Prop) -> Self {
        let trunk_height = if prop.kind.traits().solid == recipe::SolidShape::Ball { 0.0 } else { prop.height as f32 };
        Self { foot: prop.position, radius: prop.radius() as f32, trunk_height }
    }

    pub fn radius(&self) -> f64 {
        self.radius.into()
    }

    pub fn trunk_height(&self) -> f64 {
        self.trunk_height.into()
    }

    pub fn is_boulder(&self) -> bool {
        self.trunk_height == 0.0
    }

    /// Metres from an (x, z) to its outline, seen from above.
    pub fn distance(&self, place: DVec2) -> f64 {
        self.foot.xz().distance(place) - self.radius()
    }
}

/// The solids whose outlines come within `radius` metres of `centre`.
pub(super) fn solids_around(terrain: &Terrain, centre: DVec2, radius: f64) -> impl Iterator<Item = Solid> {
    terrain.solid_props_around(centre, radius).map(Solid::of).filter(move |solid| solid.distance(centre) < radius)
}

/// The `N` solids nearest to a place, nearest first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Nearest<const N: usize> {
    place: DVec2,
    /// Metres from the place within which none is missing.
    complete: f64,
    count: usize,
    solids: [Solid; N],
}

/// What a buggy remembers. Where props crowd it, it gathers them more often.
pub(super) type Nearby = Nearest<8>;

impl<const N: usize> Nearest<N> {
    pub const EMPTY: Self = Self { place: DVec2::ZERO, complete: 0.0, count: 0, solids: [Solid::NONE; N] };

    pub fn among(solids: impl Iterator<Item = Solid>, place: DVec2, complete: f64) -> Self {
        let mut nearest = Self { place, complete, ..Self::EMPTY };
        solids.for_each(|solid| nearest.insert(solid));
        nearest
    }

    fn insert(&mut self, mut solid: Solid) {
        for kept in &mut self.solids[..self.count] {
            if solid.distance(self.place) < kept.distance(self.place) {
                std::mem::swap(kept, &mut solid);
            }
        }
        if self.count < N {
            self.solids[self.count] = solid;
            self.count += 1;
        } else {
            self.complete = self.complete.min(solid.distance(self.place));
        }
    }

    pub fn solids(&self) -> &[Solid] {
        &self.solids[..self.count]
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
    pub fn for_each_boulder(self, mut visit: impl FnMut(&Solid)) {
        self.for_each(|solid| {
            if solid.is_boulder() {
                visit(solid);
            }
        });
    }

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
        let near = |solid: &Solid| {
            let touching = reach + solid.radius();
            solid.foot.xz().distance_squared(place) < touching * touching
        };
        InReach::Held(&self.solids[..self.solids().iter().rposition(near).map_or(0, |last| last + 1)])
    }
}
