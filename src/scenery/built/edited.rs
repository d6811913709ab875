//! The structures that edits have built or demolished.

use std::sync::Arc;

use glam::{DVec3, I64Vec2};
use rpds::{HashTrieMapSync, HashTrieSetSync};

use super::Structure;
use crate::error::{Error, check_range};
use crate::recipe::{Builder, StructureId};
use crate::scenery::squares::Squares;
use crate::source::edited::Rectangle;

/// A structure is filed in each square of 64 m that its bounds meet. These are the limits for one square, and for all together.
const MAX_IN_SQUARE: usize = 4096;
const MAX_FILINGS: usize = 1 << 22;

#[derive(Clone, Default)]
pub(crate) struct StructureEdits {
    filed: Squares<Arc<Structure>, 64>,
    filings: usize,
    by_id: HashTrieMapSync<StructureId, Arc<Structure>>,
    /// Those that have been removed, at least once.
    demolished: HashTrieSetSync<StructureId>,
    /// The nodes that those stood round.
    damaged: HashTrieSetSync<I64Vec2>,
    /// A box round all that have ever been built.
    pub bounds: Option<[DVec3; 2]>,
}

impl StructureEdits {
    pub fn build(&mut self, new: Structure) -> Result<(), Error> {
        self.demolish(new.id);
        let squares = self.filed.squares_under(new.rectangle());
        self.filings += squares.count() as usize;
        check_range(
            "the squares of 64 m that all built structures cover, each by itself",
            self.filings,
            0..=MAX_FILINGS,
        )?;
        let fullest = squares.iter().map(|square| self.filed.get(square).len()).max().unwrap_or_default();
        check_range("the number of structures in one square of 64 m", fullest + 1, 0..=MAX_IN_SQUARE)?;
        let [min, max] = self.bounds.unwrap_or(new.bounds);
        self.bounds = Some([min.min(new.bounds[0]), max.max(new.bounds[1])]);
        let new = Arc::new(new);
        squares.iter().for_each(|square| self.filed.change(square, |_| true, Some(new.clone())));
        self.by_id.insert_mut(new.id, new);
        Ok(())
    }

    pub fn demolish(&mut self, id: StructureId) {
        if let Builder::Site(node, _) = id.0 {
            self.damaged.insert_mut(node);
            self.demolished.insert_mut(id);
        } else if let Some(old) = self.get(id) {
            self.demolished.insert_mut(id);
            let squares = self.filed.squares_under(old.rectangle());
            squares.iter().for_each(|square| self.filed.change(square, |other| other.id != id, None));
            self.filings -= squares.count() as usize;
            self.by_id.remove_mut(&id);
        }
    }

    pub fn has_ever_built(&self, id: StructureId) -> bool {
        self.by_id.contains_key(&id) || self.demolished.contains(&id)
    }

    pub fn get(&self, id: StructureId) -> Option<Arc<Structure>> {
        self.by_id.get(&id).cloned()
    }

    #[inline]
    pub fn is_demolished(&self, id: StructureId) -> bool {
        !self.demolished.is_empty() && self.demolished.contains(&id)
    }

    pub fn has_demolished_at(&self, node: I64Vec2) -> bool {
        self.damaged.contains(&node)
    }

    /// Those whose bounds meet a rectangle, each once.
    pub fn meeting(&self, rectangle: Rectangle) -> impl Iterator<Item = &Arc<Structure>> {
        self.filed.in_use(rectangle).flat_map(move |square| {
            let is_first_square =
                move |own: &Structure| self.filed.square_of(own.rectangle()[0].max(rectangle[0])) == square;
            self.filed.get(square).iter().filter(move |own| own.meets(rectangle) && is_first_square(own))
        })
    }
}
