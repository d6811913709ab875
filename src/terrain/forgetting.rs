//! A terrain with fewer edits.

use std::sync::Arc;

use super::Terrain;
use super::editing::Draft;
use crate::error::Error;
use crate::recipe::Edit;
use crate::source::edited::{Change, Edited, Entry, Removal, Role};

/// Metres past what it changes within which an edit may have read the ground, besides two cells.
const READING_MARGIN: f64 = 8.0;

impl Terrain {
    /// This terrain as if the edits that `forget` picks had never been made. It is given each edit and its index, the oldest
    /// first. The result has the heights and the [`revision`](Self::revision) of one that is made from the other edits.
    /// Its bounds, such as [`height_range`](Self::height_range), hold too, but may differ from that one's.
    ///
    /// Only the ground under the forgotten edits is worked out again, and only that counts among the
    /// [`differences`](Self::differences) or is drawn again. It applies all the others afresh if it forgets a road, a stamp, an
    /// edit of props or structures, or an edit beside which water has since been let in or a structure built; or if any is
    /// [unmatched](Self::unmatched_edits). Structures and edits by water are then drawn again too.
    /// It is an error if an edit that stays is left with no ground to stand on.
    ///
    /// ```
    /// use everground::{Edit, Terrain, glam::DVec2};
    ///
    /// let craters = [0.0, 5.0, 300.0].map(|x| Edit::crater(DVec2::new(x, 0.0), 6.0, 2.0));
    /// let plain = Terrain::new(1);
    /// let healed = plain.with_edits(&craters)?.without_edits(|index, _| index == 0)?;
    /// assert_eq!(healed.revision(), plain.with_edits(&craters[1..])?.revision());
    /// # Ok::<(), everground::Error>(())
    /// ```
    pub fn without_edits(&self, mut forget: impl FnMut(usize, &Edit) -> bool) -> Result<Terrain, Error> {
        let Some(edited) = &self.edited else { return Ok(self.clone()) };
        let entries = edited.log.entries().into_iter().enumerate();
        let entries = Vec::from_iter(entries.map(|(index, entry)| (entry, forget(index, &entry.edit))));
        let kept = Vec::from_iter(entries.iter().filter(|(_, goes)| !goes).map(|(entry, _)| *entry));
        if kept.len() == entries.len() {
            return Ok(self.clone());
        }
        let plain = || Arc::new(self.scenery.unedited(&self.grid, self.budget));
        if kept.is_empty() {
            let source = self.unedited_source().clone();
            return Ok(Self { heights: Self::heights_of(&*source), scenery: plain(), ..self.unedited_ground() });
        }
        let draft = match self.removal(&entries) {
            Some(removal) => {
                let scenery = Arc::new(self.scenery.without(&removal, self.budget));
                let mut draft = Draft { ground: edited.without(&removal, self.budget), scenery };
                kept.into_iter().for_each(|entry| draft.log(entry.edit.clone(), entry.change.clone()));
                draft
            }
            None => {
                let mut draft = Draft { ground: Edited::new(edited.inner.clone(), self.budget), scenery: plain() };
                for entry in kept {
                    let (edit, mut change) = draft.carry_out(&entry.edit)?;
                    if let Some((new, old)) = change.as_mut().zip(entry.change.as_ref()) {
                        new.take_place_of(old);
                    }
                    draft.log(edit, change);
                }
                draft
            }
        };
        Ok(self.with_source(draft.ground, draft.scenery))
    }

    /// The strokes of the entries that go, if they are all that those have done, and no later edit depends on them.
    fn removal(&self, entries: &[(&Entry, bool)]) -> Option<Removal> {
        let margin = READING_MARGIN + 2.0 * self.cell_size().max_element();
        let mut removal = Removal::default();
        for (entry, goes) in entries {
            match (&entry.change, goes) {
                (Some(Change { zone, serials, role: Role { is_only_strokes: true, .. }, .. }), true) => {
                    removal.push(serials.clone(), zone.bounds);
                }
                (_, true) => return None,
                (Some(change), false) if change.role.reads_ground && removal.is_near(change.zone.bounds, margin) => {
                    return None;
                }
                _ => {}
            }
        }
        // Its note counts edits, and so would be out of date.
        (self.unmatched_edits() == 0).then_some(removal)
    }
}
