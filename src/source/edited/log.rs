//! The edits of a terrain in order. Copies share what they have in common.

use std::collections::HashSet;
use std::ops::Range;

use rpds::ListSync;

use super::zone::{Rectangle, Zone};
use crate::random::Random;
use crate::recipe::Edit;

/// Looking through more than this many takes longer than regenerating a patch of ground.
const FEW_EDITS: usize = 64;

/// The newest is first.
#[derive(Clone, Default)]
pub(crate) struct Log(ListSync<Entry>);

pub(crate) struct Entry {
    pub edit: Edit,
    /// Of this edit and all before it.
    hash: u64,
    /// The same for [`Edit::limited_path_length`].
    path_length: f64,
    pub change: Option<Change>,
}

/// Where one edit makes a difference.
#[derive(Clone)]
pub(crate) struct Change {
    pub zone: Zone,
    /// Whether only what stands on the ground has changed.
    pub spares_ground: bool,
    pub role: Role,
    /// Those of its strokes.
    pub serials: Range<u64>,
    /// It is the same in two logs only where the change is.
    id: u64,
}

/// How an edit is bound up with the others.
#[derive(Clone, Copy, Default)]
pub(crate) struct Role {
    /// Whether removing its strokes undoes all of it.
    pub is_only_strokes: bool,
    /// Whether it has gone by the ground as it then was, to build or to let water in.
    pub reads_ground: bool,
}

impl Change {
    /// Its strokes are those since a serial number of its own, the `first`.
    pub fn new(zone: Zone, spares_ground: bool, role: Role, first: u64) -> Self {
        Self { zone, spares_ground, role, serials: first..super::next_serial(), id: first }
    }

    /// For the same edit, made again after others. It counts as no difference, unless those can have had a say.
    pub fn take_place_of(&mut self, old: &Self) {
        if !self.role.reads_ground && !old.role.reads_ground {
            self.id = old.id;
        }
    }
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
    pub fn entries(&self) -> Vec<&Entry> {
        let mut entries = Vec::from_iter(self.0.iter());
        entries.reverse();
        entries
    }

    /// The changes of the edits that either log has past their common start, and the other lacks.
    pub fn differences<'a>(first: Option<&'a Self>, second: Option<&'a Self>) -> Vec<&'a Change> {
        let entries = |log: Option<&'a Self>| log.into_iter().flat_map(|log| log.0.iter());
        let length = |log: Option<&Self>| log.map_or(0, Self::len);
        let shorter = length(first).min(length(second));
        let aligned = |log| entries(log).skip(length(log) - shorter).map(|entry| entry.hash);
        let common =
            shorter - aligned(first).zip(aligned(second)).take_while(|(first, second)| first != second).count();
        let newer = |log| entries(log).take(length(log) - common).filter_map(|entry| entry.change.as_ref());
        let [longer, shorter] = if length(first) > length(second) { [first, second] } else { [second, first] };
        let mut unpaired: HashSet<_> = newer(shorter).map(|change| change.id).collect();
        let mut changes = Vec::from_iter(newer(longer).filter(|change| !unpaired.remove(&change.id)));
        changes.extend(newer(shorter).filter(|change| unpaired.contains(&change.id)));
        changes
    }
}
