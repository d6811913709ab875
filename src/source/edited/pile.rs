//! Strokes that lie on each other, in bundles, and a memory of what they come to.
//!
//! Baking a pile of large strokes as it grows would take its depth times its area. So it is only bundled, and a tile
//! of it is baked when that is asked for again. A bundle's serial number stands for all the strokes up to its newest.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;
use glam::{DVec2, I64Vec2};

use super::effect::Effect;
use super::square::TILE_SIDE;
use super::stroke::Stroke;
use super::zone::{Rectangle, Zone, rectangle_around};
use crate::source::Store;

/// This many entries of about one size become a bundle. A smaller bundle is not worth remembering.
const BUNDLED: usize = 8;
/// The effect of a larger bundle is not worked out stroke by stroke.
const FEW_STROKES: usize = 64;
/// Baking a tile takes as long as this many queries of it do.
const MISSES: u32 = 64;

static SERIALS: AtomicU64 = AtomicU64::new(1);

/// Every later stroke's serial number is at least this, and every earlier one's is less. No two calls give the same.
pub(crate) fn next_serial() -> u64 {
    SERIALS.fetch_add(1, Relaxed)
}

/// One stroke, or many that the squares under them share.
#[derive(Clone)]
pub(super) struct Entry<S> {
    /// No other stroke has it, and a later one has a greater.
    pub serial: u64,
    strokes: Strokes<S>,
}

#[derive(Clone)]
enum Strokes<S> {
    One(S),
    Many(Arc<Bundle<S>>),
}

struct Bundle<S> {
    /// The oldest comes first.
    entries: Vec<Entry<S>>,
    count: usize,
    zone: Zone,
    effect: Effect,
}

impl<S: Stroke> Entry<S> {
    pub fn new(stroke: S) -> Self {
        Self { serial: next_serial(), strokes: Strokes::One(stroke) }
    }

    /// There is at least one, and the oldest comes first.
    pub fn bundle(entries: Vec<Self>) -> Self {
        let bounds = entries.iter().map(|entry| entry.zone().bounds).fold([DVec2::MAX, DVec2::MIN], rectangle_around);
        let effect = entries.iter().map(Self::effect).fold(Effect::NONE, Effect::then);
        let (serial, count) = (entries[entries.len() - 1].serial, entries.iter().map(Self::count).sum());
        Self {
            serial,
            strokes: Strokes::Many(Arc::new(Bundle { entries, count, zone: Zone::rectangle(bounds), effect })),
        }
    }

    /// Adds it to a pile, whose length then grows as the logarithm of its strokes.
    pub fn onto(self, pile: &mut Vec<Self>) {
        let rank = |entry: &Self| entry.count().ilog(BUNDLED);
        let no_larger = pile.iter().rev().take_while(|entry| rank(entry) <= rank(&self)).count();
        pile.push(self);
        if no_larger + 1 >= BUNDLED {
            Self::bundle(pile.split_off(pile.len() - no_larger - 1)).onto(pile);
        }
    }

    /// Adds each of its strokes, the oldest first.
    pub fn list_strokes<'a>(&'a self, list: &mut Vec<&'a Self>) {
        match &self.strokes {
            Strokes::One(_) => list.push(self),
            Strokes::Many(bundle) => bundle.entries.iter().for_each(|entry| entry.list_strokes(list)),
        }
    }

    /// What is left without the strokes whose serial numbers are `gone`.
    pub fn without(&self, gone: &impl Fn(u64) -> bool) -> Option<Self> {
        let Strokes::Many(bundle) = &self.strokes else { return (!gone(self.serial)).then(|| self.clone()) };
        let left = Vec::from_iter(bundle.entries.iter().filter_map(|entry| entry.without(gone)));
        match left.iter().map(Self::count).sum() {
            0 => None,
            count => Some(if count == bundle.count { self.clone() } else { Self::bundle(left) }),
        }
    }

    pub fn count(&self) -> usize {
        if let Strokes::Many(bundle) = &self.strokes { bundle.count } else { 1 }
    }

    #[inline(always)]
    pub fn is_deep(&self) -> bool {
        matches!(&self.strokes, Strokes::Many(bundle) if bundle.count >= BUNDLED)
    }

    #[inline(always)]
    pub fn zone(&self) -> &Zone {
        match &self.strokes {
            Strokes::One(stroke) => stroke.zone(),
            Strokes::Many(bundle) => &bundle.zone,
        }
    }

    /// Anywhere.
    pub fn effect(&self) -> Effect {
        match &self.strokes {
            Strokes::One(stroke) => stroke.effect(),
            Strokes::Many(bundle) => bundle.effect,
        }
    }

    pub fn effect_over(&self, rectangle: Rectangle) -> Effect {
        match &self.strokes {
            Strokes::One(stroke) => stroke.effect_over(rectangle),
            Strokes::Many(bundle) if !bundle.zone.may_meet(rectangle) => Effect::NONE,
            Strokes::Many(bundle) if bundle.count > FEW_STROKES => bundle.effect,
            Strokes::Many(bundle) => {
                bundle.entries.iter().map(|entry| entry.effect_over(rectangle)).fold(Effect::NONE, Effect::then)
            }
        }
    }

    /// Applies its strokes that are newer than a serial number to the values at some places `within` a rectangle.
    #[inline]
    pub fn apply(&self, after: u64, within: Rectangle, places: &[DVec2], values: &mut [S::Value]) {
        if self.serial <= after || !self.zone().may_meet(within) {
            return;
        }
        match &self.strokes {
            Strokes::One(stroke) => {
                values.iter_mut().zip(places).for_each(|(value, &place)| *value = stroke.at(place, *value))
            }
            Strokes::Many(bundle) => bundle.apply(after, within, places, values),
        }
    }

    /// The first that `find` makes of the serial number of a deep bundle in it, the newest first.
    pub fn find_deep<R>(&self, find: &mut impl FnMut(u64) -> Option<R>) -> Option<R> {
        let Strokes::Many(bundle) = &self.strokes else { return None };
        let inside = |find: &mut _| bundle.entries.iter().rev().find_map(|entry| entry.find_deep(find));
        self.is_deep().then(|| find(self.serial).or_else(|| inside(find)))?
    }
}

impl<S: Stroke> Bundle<S> {
    #[inline(never)]
    fn apply(&self, after: u64, within: Rectangle, places: &[DVec2], values: &mut [S::Value]) {
        self.entries.iter().for_each(|entry| entry.apply(after, within, places, values));
    }
}

/// A tile's values after all the strokes up to one.
#[derive(Zeroable)]
struct SharedTile<T> {
    serial: AtomicU64,
    values: [T; TILE_SIDE * TILE_SIDE],
}

/// Every version of a tree shares it.
pub(super) struct Memory<S: Stroke>(Option<Arc<Store<SharedTile<S::Shared>>>>);

impl<S: Stroke> Clone for Memory<S> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// Two pairs can have one key, so the serial number is kept too.
fn key(tile: I64Vec2, serial: u64) -> I64Vec2 {
    tile.with_x(tile.x.wrapping_add(serial.wrapping_mul(0x9E37_79B9_7F4A_7C15) as i64))
}

impl<S: Stroke> Memory<S> {
    pub fn new(bytes: usize) -> Self {
        Self(Store::new(bytes, MISSES).map(Arc::new))
    }

    pub fn has_room(&self) -> bool {
        self.0.is_some()
    }

    /// The values at some places of a tile.
    #[inline]
    pub fn read<const N: usize>(&self, tile: I64Vec2, serial: u64, places: [usize; N]) -> Option<[S::Value; N]> {
        self.0.as_ref()?.read(key(tile, serial), |shared| {
            let mut values = [S::Value::zeroed(); N];
            for (value, place) in values.iter_mut().zip(places) {
                let words = bytemuck::cast_slice_mut::<_, u32>(std::slice::from_mut(value));
                words.iter_mut().zip(shared.values[place].as_ref()).for_each(|(word, bits)| *word = bits.load(Relaxed));
            }
            (shared.serial.load(Relaxed) == serial).then_some(values)
        })?
    }

    /// Notes a miss, and keeps what `bake` makes if that is now worth it.
    pub fn offer(&self, tile: I64Vec2, serial: u64, bake: impl FnOnce() -> [S::Value; TILE_SIDE * TILE_SIDE]) {
        let Some(store) = self.0.as_ref().filter(|store| store.wants(key(tile, serial))) else { return };
        let values = bake();
        store.keep(key(tile, serial), |shared| {
            shared.serial.store(serial, Relaxed);
            let bits = shared.values.iter().flat_map(AsRef::as_ref);
            bits.zip(bytemuck::cast_slice::<_, u32>(&values)).for_each(|(bits, &word)| bits.store(word, Relaxed));
        });
    }
}
