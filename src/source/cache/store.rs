//! A table that takes in the keys that are asked for again.

use bytemuck::Zeroable;
use glam::I64Vec2;

use super::admission::Admission;
use super::table::Table;

/// `T` is made of atomics.
pub(crate) struct Store<T> {
    table: Table<T>,
    admission: Admission,
}

impl<T: Zeroable> Store<T> {
    /// Making an entry takes as long as `misses` queries that lack it. `None` if `bytes` are too few to be of use.
    pub fn new(bytes: usize, misses: u32) -> Option<Self> {
        let counting = Admission::share_of(bytes);
        Some(Self { table: Table::new(bytes - counting)?, admission: Admission::new(counting, misses) })
    }

    /// What `read` makes of a key's value, if it has one. `read` must cope with any numbers.
    #[inline(always)]
    pub fn read<R>(&self, key: I64Vec2, read: impl FnOnce(&T) -> R) -> Option<R> {
        let result = self.peek(key, read)?;
        self.note_hit();
        Some(result)
    }

    /// The same for a query that reads several times, and notes one hit.
    #[inline(always)]
    pub fn peek<R>(&self, key: I64Vec2, read: impl FnOnce(&T) -> R) -> Option<R> {
        self.table.find(key)?.read(read)
    }

    #[inline(always)]
    pub fn note_hit(&self) {
        self.admission.save(|| 1);
    }

    pub fn has(&self, key: I64Vec2) -> bool {
        self.table.find(key).is_some()
    }

    /// Notes a miss, and says whether the key's value is now worth making.
    pub fn wants(&self, key: I64Vec2) -> bool {
        self.admission.admits(key, 1, false)
    }

    /// `write` overwrites all of an old value.
    pub fn keep(&self, key: I64Vec2, write: impl FnOnce(&T)) {
        self.table.find_or_insert(key, write);
    }
}
