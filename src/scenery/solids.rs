//! A memory of which candidates have become trunks and boulders, square by square.
//!
//! Finding that out takes the ground, its water and its biome. All else about a prop comes from a hash.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use glam::{DVec2, I64Vec2, Vec3Swizzles};

use super::{Prop, Scatter, Scenery};
use crate::inner_loop::set_bits;
use crate::source::Store;

/// A square with more solids than this is searched afresh each time.
const CAPACITY: usize = 24;
/// Filling a square takes as long as this many rays through it do without it.
const MISSES: u32 = 16;
/// An outline counts in this many metres, from a square's side before its first corner.
const UNIT: f64 = 3.0 * Solids::SIDE / 65_536.0;
/// Metres of room for that rounding.
const MARGIN: f64 = 0.01;

#[derive(Clone)]
pub(crate) struct Solids(Arc<Option<Store<SharedSquare>>>);

#[derive(bytemuck::Zeroable)]
struct SharedSquare {
    count: AtomicU32,
    /// The bits of the lowest and the highest that any reaches.
    heights: [AtomicU32; 2],
    /// For each: its x, z and radius, and its rule's index.
    outlines: [AtomicU64; CAPACITY],
    /// The bits of the ground's height under each.
    feet: [AtomicU64; CAPACITY],
}

/// A ray's way over a square.
#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    /// Metres from the square's first corner to the ray's origin.
    pub origin: DVec2,
    /// The level part of its direction.
    pub along: DVec2,
    /// Where it comes in, and where it leaves.
    pub heights: [f64; 2],
}

impl Solids {
    /// Of a square, in metres.
    pub const SIDE: f64 = 32.0;

    pub fn new(bytes: usize) -> Self {
        Self(Arc::new(Store::new(bytes, MISSES)))
    }

    pub fn has_room(&self) -> bool {
        self.0.is_some()
    }

    /// Notes a miss, and says whether to [remember](Scenery::remember_solids) the square.
    pub fn wants(&self, square: I64Vec2) -> bool {
        (*self.0).as_ref().is_some_and(|store| !store.has(square) && store.wants(square))
    }

    pub fn reaches_into(square: I64Vec2, prop: &Prop) -> bool {
        let from_centre = prop.position.xz() - (square.as_dvec2() + 0.5) * Self::SIDE;
        from_centre.abs().max_element() < Self::SIDE / 2.0 + prop.radius() + MARGIN
    }
}

/// The place that an outline stands for, in metres from its square's first corner, and its radius.
#[inline(always)]
fn unpacked([x, z, radius, _]: [u16; 4]) -> (DVec2, f64) {
    (DVec2::new(x.into(), z.into()) * UNIT - Solids::SIDE, f64::from(radius) * UNIT + MARGIN)
}

impl Scenery {
    /// No prop's solid radius is greater, in metres.
    pub fn widest_solid(&self) -> f64 {
        let scattered = self.scatter.iter().map(Scatter::widest);
        scattered.fold(self.prop_edits.widest(), f64::max)
    }

    /// `props` are all the scattered solids that reach into the square, but for those of power laws.
    pub fn remember_solids(&self, square: I64Vec2, props: impl Iterator<Item = Prop>) {
        let Some(store) = &*self.solids.0 else { return };
        let corner = square.as_dvec2() * Solids::SIDE;
        let outline = |prop: &Prop| {
            let (index, own_square) = self.square_of(prop.id)?;
            let place = (prop.position.xz() - corner + Solids::SIDE) / UNIT;
            let outline = [place.x as u16, place.y as u16, (prop.radius() / UNIT) as u16, index as u16];
            let is_found_again = self.scatter[index].grid.square_at(corner + unpacked(outline).0) == own_square;
            (is_found_again && prop.radius() < Solids::SIDE / 2.0).then_some(outline)
        };
        store.keep(square, |shared| {
            let (mut count, mut low, mut high) = (0, f64::INFINITY, f64::NEG_INFINITY);
            for prop in props {
                let Some(outline) = outline(&prop).filter(|_| count < CAPACITY) else {
                    return shared.count.store(u32::MAX, Relaxed);
                };
                shared.outlines[count].store(bytemuck::cast(outline), Relaxed);
                shared.feet[count].store(prop.position.y.to_bits(), Relaxed);
                let [bottom, top] = prop.solid().map_or([0.0; 2], |solid| solid.bounds().map(|corner| corner.y));
                low = low.min(bottom - MARGIN);
                high = high.max(top + MARGIN);
                count += 1;
            }
            shared.count.store(count as u32, Relaxed);
            shared.heights[0].store((low as f32).next_down().to_bits(), Relaxed);
            shared.heights[1].store((high as f32).next_up().to_bits(), Relaxed);
        });
    }

    /// Passes `visit` each standing solid of a square that a ray may touch there, and says whether it knows them.
    #[inline]
    pub fn recall_solids(&self, square: I64Vec2, sighting: Sighting, visit: &mut dyn FnMut(Prop)) -> bool {
        let Some(store) = &*self.solids.0 else { return false };
        let Some(Some(near)) = store.read(square, |shared| shared.near(sighting)) else { return false };
        set_bits(near).all(|index| {
            // It may have been forgotten and made again meanwhile, but then in the same order.
            let solid =
                store.read(square, |shared| [&shared.outlines, &shared.feet].map(|all| all[index].load(Relaxed)));
            let Some([outline, foot]) = solid else { return false };
            let outline: [u16; 4] = bytemuck::cast(outline);
            let scatter = &self.scatter[usize::from(outline[3])];
            let place = square.as_dvec2() * Solids::SIDE + unpacked(outline).0;
            let prop = scatter.prop_in(scatter.grid.square_at(place), f64::from_bits(foot));
            if !self.prop_edits.is_removed(prop.id) {
                visit(prop);
            }
            true
        })
    }
}

impl SharedSquare {
    /// A bit for each solid whose outline the ray's line crosses. `None` if the square is too crowded.
    #[inline(always)]
    fn near(&self, Sighting { origin, along, heights: [first, last] }: Sighting) -> Option<u64> {
        let outlines = self.outlines.get(..self.count.load(Relaxed) as usize)?;
        let [low, high] = [0, 1].map(|end| f64::from(f32::from_bits(self.heights[end].load(Relaxed))));
        if first.min(last) > high || first.max(last) < low {
            return Some(0);
        }
        let length = along.length();
        Some(outlines.iter().rev().fold(0, |bits, outline| {
            let (place, radius) = unpacked(bytemuck::cast(outline.load(Relaxed)));
            bits << 1 | u64::from(along.perp_dot(place - origin).abs() <= radius * length)
        }))
    }
}
