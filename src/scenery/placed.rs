//! Single props that edits have placed or removed.

use glam::DVec2;
use rpds::HashTrieSetSync;

use super::squares::Squares;
use crate::error::{Error, check_range};
use crate::recipe::{Origin, PropId, PropKind};
use crate::source::edited::{Rectangle, Zone};

const MAX_IN_SQUARE: usize = 1024;

#[derive(Clone, Copy)]
pub(crate) struct Placed {
    pub kind: PropKind,
    /// The index of the scatter rule whose name it has.
    pub rule: Option<u8>,
    pub place: DVec2,
    pub height: f64,
    /// In radians.
    pub turn: f64,
}

#[derive(Clone, Default)]
pub(crate) struct PropEdits {
    placed: Squares<Placed, 32>,
    removed: HashTrieSetSync<Origin>,
    /// How many edits have removed a prop from where no rule has a candidate.
    pub unmatched: usize,
    /// The number of the first of those, from 1.
    pub first_unmatched: Option<usize>,
    /// The greatest height of each kind that has ever been placed, in metres.
    pub tallest: [f64; PropKind::ALL.len()],
}

impl PropEdits {
    pub fn place(&mut self, new: Placed) -> Result<(), Error> {
        let square = self.placed.square_of(new.place);
        self.placed.change(square, |old| old.place != new.place, Some(new));
        check_range(
            "the number of props placed in one square of 32 m",
            self.placed.get(square).len(),
            0..=MAX_IN_SQUARE,
        )?;
        self.tallest[new.kind as usize] = self.tallest[new.kind as usize].max(new.height);
        Ok(())
    }

    pub fn remove(&mut self, id: PropId) {
        match id.origin {
            Origin::Scattered(..) => self.removed.insert_mut(id.origin),
            Origin::Placed(bits) => {
                let square = self.placed.square_of(bits.map(f64::from_bits).into());
                self.placed.change(square, |prop| PropId::placed(prop.place) != id, None);
            }
        }
    }

    /// Removes the placed props within a zone's reach, and says whether there were any.
    pub fn clear(&mut self, zone: &Zone) -> bool {
        let stays = |prop: &Placed| zone.gap(prop.place, zone.reach()) > zone.reach();
        let mut has_cleared = false;
        for square in self.placed.in_use(zone.bounds) {
            has_cleared |= !self.placed.get(square).iter().all(stays);
            self.placed.change(square, stays, None);
        }
        has_cleared
    }

    #[inline]
    pub fn is_removed(&self, id: PropId) -> bool {
        !self.removed.is_empty() && self.removed.contains(&id.origin)
    }

    /// The placed props in a rectangle, its far sides included.
    pub fn within(&self, [min, max]: Rectangle) -> impl Iterator<Item = Placed> + use<'_> {
        let props = self.placed.in_use([min, max]).flat_map(|square| self.placed.get(square).iter().copied());
        props.filter(move |prop| (prop.place.cmpge(min) & prop.place.cmple(max)).all())
    }

    /// No placed prop's solid radius is greater, in metres.
    pub fn widest(&self) -> f64 {
        PropKind::ALL.iter().zip(self.tallest).map(|(kind, height)| kind.girth() * height).fold(0.0, f64::max)
    }
}
