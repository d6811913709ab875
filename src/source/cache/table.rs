//! A hash table of limited size, in which no thread ever waits for another.
//!
//! Each slot is a sequence lock (Boehm, "Can Seqlocks Get Along with Programming Language Memory
//! Models?", 2012): a reader checks afterwards that nothing was overwritten meanwhile. A writer that finds a slot
//! claimed passes it by, so a fork loses at most the slots that other threads were writing.
//! When it is full it evicts by the clock algorithm, which spares what was read since its last round.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32, AtomicUsize, fence};

use bytemuck::{Zeroable, zeroed_box, zeroed_slice_box};
use glam::I64Vec2;
use once_cell::race::OnceBox;

/// A key's link is among this many, from the one that its hash picks.
const WINDOW: usize = 8;
/// A link has 24 bits for its slot.
const MAX_SLOTS: usize = 1 << 24;
/// Slots are allocated this many at a time, as they are needed.
const SEGMENT: usize = 16;
/// The least number of links for a slot. There are up to twice as many.
const LINKS_PER_SLOT: usize = 3;

/// The low bits of a slot's version: a writer has it, and is giving it another key.
const CLAIMED: u32 = 1;
const OVERWRITING: u32 = 2;
/// What a new key adds to it.
const GENERATION: u32 = 4;

/// Its high bits spread any square of keys evenly: the factors are those of Roberts's R2 sequence.
#[inline(always)]
pub fn hash(key: I64Vec2) -> u64 {
    (key.x as u64).wrapping_mul(0xC13F_A9A9_02A6_328F).wrapping_add((key.y as u64).wrapping_mul(0x91E1_0DA5_C79E_7B1D))
}

#[derive(Zeroable)]
#[repr(C)]
struct Slot<T> {
    key: [AtomicI64; 2],
    version: AtomicU32,
    read: AtomicBool,
    value: T,
}

impl<T> Slot<T> {
    #[inline(always)]
    fn key(&self) -> I64Vec2 {
        I64Vec2::new(self.key[0].load(Relaxed), self.key[1].load(Relaxed))
    }

    /// What it will be when no writer has the slot, unless that one is overwriting it.
    #[inline(always)]
    fn settled_version(&self) -> u32 {
        self.version.load(Acquire) & !(CLAIMED | OVERWRITING)
    }

    fn claim(&self, version: u32, marks: u32) -> bool {
        self.version.compare_exchange(version, version | marks, Acquire, Relaxed).is_ok()
    }
}

/// `T` is made of atomics. It takes no memory until it has an entry.
pub struct Table<T> {
    storage: OnceBox<Storage<T>>,
    /// Takes a hash down to a link's index.
    shift: u32,
    slots: usize,
    /// How many slots have been considered for new keys.
    hand: AtomicUsize,
}

struct Storage<T> {
    /// A slot's number, above a byte of its key's hash that is never 0. An unused link is 0.
    links: Box<[AtomicU32]>,
    segments: Box<[OnceBox<[Slot<T>; SEGMENT]>]>,
}

/// A value that may be overwritten at any time.
pub struct Entry<'a, T> {
    slot: &'a Slot<T>,
    version: u32,
}

impl<T> Entry<'_, T> {
    /// What `read` makes of the value, unless it was overwritten. `read` must cope with any numbers.
    #[inline(always)]
    pub fn read<R>(self, read: impl FnOnce(&T) -> R) -> Option<R> {
        let result = read(&self.slot.value);
        fence(Acquire);
        (self.slot.version.load(Relaxed) & !CLAIMED == self.version).then_some(result)
    }

    /// Adds to the value while readers go on, unless it was overwritten or another writer has it.
    pub fn extend<R>(self, write: impl FnOnce(&T) -> R) -> Option<R> {
        self.slot.claim(self.version, CLAIMED).then(|| {
            let result = write(&self.slot.value);
            self.slot.version.store(self.version, Release);
            result
        })
    }
}

impl<T> Clone for Entry<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Entry<'_, T> {}

impl<T: Zeroable> Table<T> {
    /// `None` if `bytes` are too few to be of use.
    pub fn new(bytes: usize) -> Option<Self> {
        let slot_bytes = size_of::<Slot<T>>() + 2 * LINKS_PER_SLOT * size_of::<u32>() + 1;
        let bytes = bytes.checked_sub(WINDOW * size_of::<u32>() + size_of::<Storage<T>>())?;
        let slots = (bytes / slot_bytes).min(MAX_SLOTS) / SEGMENT * SEGMENT;
        let shift = u64::BITS - (LINKS_PER_SLOT * slots).next_power_of_two().ilog2();
        (slots > 0).then(|| Self { storage: OnceBox::new(), shift, slots, hand: AtomicUsize::new(0) })
    }

    /// The links where a key's may be, and its byte in them.
    #[inline(always)]
    fn window<'a>(&self, storage: &'a Storage<T>, key: I64Vec2) -> (&'a [AtomicU32], u8) {
        let hash = hash(key);
        (&storage.links[(hash >> self.shift) as usize..][..WINDOW], (hash >> 28) as u8 | 1)
    }

    #[inline(always)]
    pub fn find(&self, key: I64Vec2) -> Option<Entry<'_, T>> {
        let storage = self.storage.get()?;
        let (window, byte) = self.window(storage, key);
        // It is nearly always the first.
        storage.follow(&window[0], byte, key).or_else(|| storage.search(&window[1..], byte, key))
    }

    /// Whether a new key evicts an old one.
    pub fn is_full(&self) -> bool {
        self.hand.load(Relaxed) >= self.slots
    }

    /// A key's entry. If it has none, `write` overwrites all of an old one, unless other writers are in the way.
    /// Two threads may each add the same key, and one of their entries then goes unread.
    pub fn find_or_insert(&self, key: I64Vec2, write: impl FnOnce(&T)) -> Option<Entry<'_, T>> {
        if let entry @ Some(_) = self.find(key) {
            return entry;
        }
        let storage = self.storage.get_or_init(|| {
            let links = zeroed_slice_box((1 << (u64::BITS - self.shift)) + WINDOW);
            Box::new(Storage { links, segments: (0..self.slots / SEGMENT).map(|_| OnceBox::new()).collect() })
        });
        let (number, Entry { slot, version }) = self.evict(storage)?;
        fence(Release);
        slot.key.iter().zip(key.to_array()).for_each(|(place, index)| place.store(index, Relaxed));
        write(&slot.value);
        slot.read.store(true, Relaxed);
        let version = version.wrapping_add(GENERATION);
        slot.version.store(version, Release);
        // In a full window another key is forgotten, and the clock reclaims its slot.
        let (window, byte) = self.window(storage, key);
        let link = window.iter().find(|link| link.load(Relaxed) == 0).unwrap_or(&window[number % WINDOW]);
        link.store((number as u32) << 8 | u32::from(byte), Release);
        Some(Entry { slot, version })
    }

    /// Claims a slot and unlinks it, and returns it with its number.
    fn evict<'a>(&self, storage: &'a Storage<T>) -> Option<(usize, Entry<'a, T>)> {
        // One round clears the marks, but readers could keep a small table's set for ever.
        (0..2 * self.slots).find_map(|_| {
            let number = self.hand.fetch_add(1, Relaxed) % self.slots;
            let slot = &storage.segments[number / SEGMENT].get_or_init(zeroed_box)[number % SEGMENT];
            let version = slot.settled_version();
            (!slot.read.swap(false, Relaxed) && slot.claim(version, CLAIMED | OVERWRITING)).then(|| {
                let links = self.window(storage, slot.key()).0.iter();
                links.filter(|link| link.load(Relaxed) as usize >> 8 == number).for_each(|link| link.store(0, Relaxed));
                (number, Entry { slot, version })
            })
        })
    }
}

impl<T> Storage<T> {
    #[inline(never)]
    fn search(&self, links: &[AtomicU32], byte: u8, key: I64Vec2) -> Option<Entry<'_, T>> {
        links.iter().find_map(|link| self.follow(link, byte, key))
    }

    #[inline(always)]
    fn follow(&self, link: &AtomicU32, byte: u8, key: I64Vec2) -> Option<Entry<'_, T>> {
        let link = Some(link.load(Acquire)).filter(|&link| link as u8 == byte)?;
        let number = link as usize >> 8;
        let slot = &self.segments.get(number / SEGMENT)?.get()?[number % SEGMENT];
        // A slot that is being overwritten fails the reader's check.
        let version = slot.settled_version();
        if slot.key() != key {
            return None;
        }
        // Only a change is stored, so that threads can share the cache line.
        if !slot.read.load(Relaxed) {
            std::hint::cold_path();
            slot.read.store(true, Relaxed);
        }
        Some(Entry { slot, version })
    }
}

#[cfg(test)]
#[test]
fn a_writer_that_never_finishes_holds_up_no_other() {
    let table = Table::<AtomicU32>::new(1000).unwrap();
    // All that the child of a fork sees of the threads that were writing.
    table.find_or_insert(I64Vec2::ZERO, |_| {
        for number in 1..100 {
            let key = I64Vec2::splat(number.into());
            table.find_or_insert(key, |value| value.store(number, Relaxed));
            assert_eq!(table.find(key).and_then(|entry| entry.read(|value| value.load(Relaxed))), Some(number));
        }
        assert!(table.is_full() && table.find(I64Vec2::ZERO).is_none());
    });
}
