//! Takes strokes out of a tree. The result shares every node that they were not in.

use std::ops::Range;
use std::sync::Arc;

use super::effect::Effect;
use super::pile::Entry;
use super::square::{Mask, Square};
use super::stroke::Stroke;
use super::tree::{Blank, Insertion, Listed, Node, Tree, cells_touching, rectangle_of};
use super::zone::Rectangle;
use crate::grid::Cells;

/// The strokes of some edits, in order.
#[derive(Default)]
pub(crate) struct Removal {
    serials: Vec<Range<u64>>,
    /// Round each edit's strokes.
    bounds: Vec<Rectangle>,
}

impl Removal {
    pub fn push(&mut self, serials: Range<u64>, bounds: Rectangle) {
        self.serials.push(serials);
        self.bounds.push(bounds);
    }

    /// Whether any lies within so many metres of a rectangle.
    pub fn is_near(&self, [min, max]: Rectangle, metres: f64) -> bool {
        self.bounds.iter().any(|[low, high]| (low.cmple(max + metres) & high.cmpge(min - metres)).all())
    }

    fn takes(&self, serial: u64) -> bool {
        let next = self.serials.partition_point(|serials| serials.end <= serial);
        self.serials.get(next).is_some_and(|serials| serials.contains(&serial))
    }

    fn leaves<S: Stroke>(&self, entry: &Entry<S>) -> Option<Entry<S>> {
        entry.without(&|serial| self.takes(serial))
    }
}

impl<S: Stroke> Tree<S> {
    /// It needs a [new memory](Self::with_memory) afterwards.
    pub fn remove(&mut self, removal: &Removal, blank: Blank<'_, S::Value>) {
        let cells = Vec::from_iter(removal.bounds.iter().map(|&bounds| cells_touching(&self.grid, bounds)));
        Insertion { grid: &self.grid, blank }.remove(&mut self.root, self.square, removal, &cells);
    }
}

impl<S: Stroke> Insertion<'_, S> {
    /// The strokes that go lie within some `cells`.
    fn remove(&self, node: &mut Node<S>, square: Square, removal: &Removal, cells: &[Cells]) {
        let cells = Vec::from_iter(cells.iter().filter_map(|cells| cells.overlap(square.cells())));
        match node {
            _ if cells.is_empty() => {}
            Node::Empty => {}
            Node::List(list) => {
                let left = list.iter().filter_map(|listed| removal.leaves(&listed.entry));
                let left: Arc<[_]> = left.map(|entry| Listed::new(&entry, self.grid, square)).collect();
                *node = if left.is_empty() { Node::Empty } else { Node::List(left) };
            }
            Node::Baked(tile) => {
                let (tile, mut left) = (tile.clone(), Vec::new());
                tile.baked.iter().chain(&tile.later).for_each(|entry| entry.list_strokes(&mut left));
                left.retain(|stroke| stroke.zone().may_meet(rectangle_of(self.grid, square.cells())));
                if left.iter().any(|stroke| removal.takes(stroke.serial)) {
                    *node = Node::Empty;
                    left.retain(|stroke| !removal.takes(stroke.serial));
                    left.into_iter().for_each(|stroke| self.insert(node, square, stroke));
                }
            }
            Node::Branch(branch) => {
                let branch = Arc::make_mut(branch);
                branch.later = branch.later.iter().filter_map(|entry| removal.leaves(entry)).collect();
                branch.effects =
                    [Effect::NONE, branch.later.iter().map(Entry::effect).fold(Effect::NONE, Effect::then)];
                for below in square.children_over(square.cells()) {
                    let child = &mut branch.children[below.place()];
                    self.remove(&mut child.node, below, removal, &cells);
                    child.has_later = !branch.later.is_empty();
                    match child.node {
                        Node::Empty => child.mask = Mask::default(),
                        _ => branch.effects[0] = branch.effects[0].or(child.node.effect()),
                    }
                }
                if branch.later.is_empty() && branch.children.iter().all(|child| matches!(child.node, Node::Empty)) {
                    *node = Node::Empty;
                }
            }
        }
    }
}
