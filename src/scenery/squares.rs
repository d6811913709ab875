//! What edits have put on the ground, filed by squares in a persistent map.

use std::sync::Arc;

use glam::{DVec2, I64Vec2};
use rpds::HashTrieMapSync;

use crate::grid::Cells;
use crate::source::edited::Rectangle;

/// So many squares are always looked up one by one, which allocates nothing.
const FEW_SQUARES: usize = 256;

/// A square has `SIDE` metres.
#[derive(Clone)]
pub(super) struct Squares<T, const SIDE: u32>(HashTrieMapSync<I64Vec2, Arc<[T]>>);

impl<T, const SIDE: u32> Default for Squares<T, SIDE> {
    fn default() -> Self {
        Self(HashTrieMapSync::default())
    }
}

impl<T: Clone, const SIDE: u32> Squares<T, SIDE> {
    pub fn square_of(&self, place: DVec2) -> I64Vec2 {
        (place / f64::from(SIDE)).floor().clamp(DVec2::splat(-1e15), DVec2::splat(1e15)).as_i64vec2()
    }

    pub fn squares_under(&self, [min, max]: Rectangle) -> Cells {
        Cells { first: self.square_of(min), last: self.square_of(max).max(self.square_of(min)) }
    }

    pub fn get(&self, square: I64Vec2) -> &[T] {
        self.0.get(&square).map_or(&[], |items| items)
    }

    /// Keeps some of a square's items, and adds one.
    pub fn change(&mut self, square: I64Vec2, stays: impl Fn(&T) -> bool, new: Option<T>) {
        match self.get(square).iter().filter(|item| stays(item)).cloned().chain(new).collect::<Arc<[_]>>() {
            items if items.is_empty() => drop(self.0.remove_mut(&square)),
            items => self.0.insert_mut(square, items),
        }
    }

    /// Those under a rectangle that may have items, row by row.
    pub fn in_use(&self, rectangle: Rectangle) -> impl Iterator<Item = I64Vec2> + use<T, SIDE> {
        let mut probed = None;
        let mut listed = Vec::new();
        if !self.0.is_empty() {
            let squares = self.squares_under(rectangle);
            if squares.count() <= self.0.size().max(FEW_SQUARES) as f64 {
                probed = Some(squares.iter());
            } else {
                listed.extend(self.0.keys().filter(|&&square| squares.contains(Cells::one(square))));
                listed.sort_by_key(|square: &I64Vec2| (square.y, square.x));
            }
        }
        probed.into_iter().flatten().chain(listed)
    }
}
