//! When an entry is worth making.
//!
//! It costs as much as several queries do, so its place must have been asked about before, and the work must have
//! been earned. A query that misses earns a twentieth of its own work, and one that hits most of the work that it saved.
//! So a memory that is of no use costs about a twentieth, and one that is of use fills ever faster.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::I64Vec2;
use once_cell::race::OnceBox;

use super::table::hash;

/// An entry is made at this visit, or later.
const VISITS: u32 = 3;
/// Credit for each unit of work that is done on a miss, saved by a hit, and spent on an entry.
const DONE: u32 = 1;
const SAVED: u32 = 16;
const SPENT: u32 = 20;
/// It starts with credit for this many entries, and holds no more.
const ADVANCE: u32 = 128;

/// Threads may lose each other's visits and credit, which only moves an entry's turn.
pub struct Admission {
    /// Three bytes of a key's hash, above its count. Keys overwrite each other's, so old visits fade.
    visits: OnceBox<Box<[AtomicU32]>>,
    counters: usize,
    /// The credit that an entry takes.
    price: u32,
    credit: Credit,
}

/// On a cache line of its own. It is written only while it is short.
#[repr(align(64))]
struct Credit(AtomicU32);

impl Admission {
    /// The bytes that it takes out of a budget.
    pub fn share_of(bytes: usize) -> usize {
        (bytes / 16).min((128 << 10) + bytes / 256)
    }

    /// An entry takes `work`, in the caller's own unit.
    pub fn new(bytes: usize, work: u32) -> Self {
        let counters = (bytes / size_of::<u32>()).saturating_sub(4).max(1);
        let price = work * SPENT;
        Self { visits: OnceBox::new(), counters, price, credit: Credit(AtomicU32::new(ADVANCE * price)) }
    }

    /// Counts a visit, and returns the counter with the count so far.
    #[inline(always)]
    fn visit(&self, key: I64Vec2) -> (&AtomicU32, u32) {
        let visits = self.visits.get_or_init(|| Box::new(bytemuck::zeroed_slice_box(self.counters)));
        let hash = hash(key);
        let counter = &visits[(((hash >> 32) * visits.len() as u64) >> 32) as usize];
        let tag = hash as u32 >> 8;
        let old = counter.load(Relaxed);
        let count = 1 + if old >> 8 == tag { old & 0xFF } else { 0 };
        if count <= VISITS {
            counter.store(tag << 8 | count, Relaxed);
        }
        (counter, count)
    }

    /// Counts a visit, and says whether there was one before.
    #[inline(always)]
    pub fn is_return(&self, key: I64Vec2) -> bool {
        self.visit(key).1 > 1
    }

    #[inline(always)]
    fn earn(&self, amount: impl FnOnce() -> u32) {
        let (credit, most) = (self.credit.0.load(Relaxed), ADVANCE * self.price);
        if credit < most {
            self.credit.0.store((credit + amount()).min(most), Relaxed);
        }
    }

    /// Notes a hit.
    #[inline(always)]
    pub fn save(&self, work: impl FnOnce() -> u32) {
        self.earn(|| SAVED * work());
    }

    /// Notes a miss that takes `work`, and says whether to make the entry. One that `is_free` needs no credit.
    #[inline]
    pub fn admits(&self, key: I64Vec2, work: u32, is_free: bool) -> bool {
        self.earn(|| DONE * work);
        let (counter, count) = self.visit(key);
        let is_admitted = count >= VISITS && (is_free || self.pay());
        if is_admitted {
            counter.store(0, Relaxed);
        }
        is_admitted
    }

    fn pay(&self) -> bool {
        self.credit.0.load(Relaxed).checked_sub(self.price).map(|left| self.credit.0.store(left, Relaxed)).is_some()
    }
}
