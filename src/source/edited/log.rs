//! The edits of a terrain in order. Copies share what they have in common.

use rpds::ListSync;

use super::zone::{Rectangle, Zone};
use crate::random::Random;
use crate::recipe::Edit;

/// Looking through more than this many takes longer than regenerating a patch of ground.
const FEW_EDITS: usize = 64;

/// The newest is first.
#[derive(Clone, Default)]
pub(crate) struct Log(ListSync<Entry>);

struct Entry {
    edit: Edit,
    /// Of this edit and all before it.
    hash: u64,
    /// The same for [`Edit::limited_path_length`].
    path_length: f64,
    change: Option<Change>,
}

/// Where one edit makes a difference.
pub(crate) struct Change {
    pub zone: Zone,
    /// Whether only what stands on the ground has changed.
    pub spares_ground: bool,
}

impl Log {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// 0 with no edits.
    pub fn hash(&self) -> u64 {
        self.0.first().map_or(0, |entry| entry.hash)
    }

    /// `hash_into` adds what the edit has done to the hash so far.
    pub fn push(&mut self, edit: Edit, hash_into: impl FnOnce(&Edit, Random) -> Random, change: Option<Change>) {
        let hash = hash_into(&edit, Random::new(self.hash())).bits();
        let path_length = self.path_length() + edit.limited_path_length();
        self.0.push_front_mut(Entry { edit, hash, path_length, change });
    }

    pub fn path_length(&self) -> f64 {
        self.0.first().map_or(0.0, |entry| entry.path_length)
    }

    /// Whether it had this hash a few edits ago, and none of those reaches a rectangle.
    pub fn is_unchanged_since(&self, hash: u64, rectangle: Rectangle) -> bool {
        for entry in self.0.iter().take(FEW_EDITS) {
            if entry.hash == hash || entry.change.as_ref().is_some_and(|change| change.zone.may_meet(rectangle)) {
                return entry.hash == hash;
            }
        }
        hash == 0 && self.len() <= FEW_EDITS
    }

    /// Where each edit has made a difference, the newest first.
    #[cfg(feature = "viewer")]
    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.0.iter().filter_map(|entry| entry.change.as_ref())
    }

    /// The oldest first.
    pub fn edits(&self) -> Vec<Edit> {
        let mut edits: Vec<_> = self.0.iter().map(|entry| entry.edit.clone()).collect();
        edits.reverse();
        edits
    }

    /// The changes of the edits that either log has past their common start.
    pub fn differences<'a>(first: Option<&'a Self>, second: Option<&'a Self>) -> Vec<&'a Change> {
        let entries = |log: Option<&'a Self>| log.into_iter().flat_map(|log| log.0.iter());
        let length = |log: Option<&Self>| log.map_or(0, Self::len);
        let shorter = length(first).min(length(second));
        let aligned = |log| entries(log).skip(length(log) - shorter).map(|entry| entry.hash);
        let common =
            shorter - aligned(first).zip(aligned(second)).take_while(|(first, second)| first != second).count();
        let newer = |log| entries(log).take(length(log) - common).filter_map(|entry| entry.change.as_ref());
        newer(first).chain(newer(second)).collect()
    }
}
