//! A persistent spatial index of strokes. Adding one copies only the nodes above it.
//!
//! ```text
//! Branch ── later: large strokes, newer than all that is below
//!   ├─ Empty
//!   ├─ List: a few strokes, in order
//!   ├─ Branch …
//!   └─ Baked: the values of 17 × 17 vertices, with small strokes baked in, and later ones
//! ```
//!
//! A stroke maps one vertex's value to a new one, so baking changes no bit.

use std::sync::Arc;

use glam::{I64Vec2, U16Vec2};

use super::effect::Effect;
use super::pile::{Entry, Memory};
use super::square::{Mask, Square, TILE_SIDE};
use super::stroke::Stroke;
use super::zone::Rectangle;
use crate::grid::{Cells, Grid};

/// The most entries in a list of level 0 that could be baked, and in one of any other. Each node on the way down is a
/// miss of the processor's cache.
const LISTED: [usize; 2] = [2, 12];
/// Only a stroke of up to this many cells across has its tiles baked, and only under a pile of up to this many.
/// That bounds what one edit can cost.
const SMALL: f64 = 64.0;
const SHALLOW: usize = 32;

#[derive(Clone)]
pub(crate) struct Tree<S: Stroke> {
    pub grid: Grid,
    /// Around all strokes.
    pub(super) cells: Cells,
    pub(super) square: Square,
    pub(super) root: Node<S>,
    pub(super) memory: Memory<S>,
}

#[derive(Clone)]
pub(super) enum Node<S: Stroke> {
    Empty,
    List(Arc<[Listed<S>]>),
    Branch(Arc<Branch<S>>),
    Baked(Arc<Baked<S>>),
}

/// An entry, with the first and last cell that it touches at hand, as positions in its square.
#[derive(Clone)]
pub(super) struct Listed<S> {
    corners: [U16Vec2; 2],
    pub entry: Entry<S>,
}

impl<S: Stroke> Listed<S> {
    pub fn new(entry: &Entry<S>, grid: &Grid, square: Square) -> Self {
        let cells = cells_touching(grid, entry.zone().bounds);
        Self { corners: [cells.first, cells.last].map(|cell| square.position_of(cell)), entry: entry.clone() }
    }

    #[inline(always)]
    pub fn may_touch(&self, first: U16Vec2, last: U16Vec2) -> bool {
        (self.corners[0].cmple(last) & self.corners[1].cmpge(first)).all()
    }
}

#[derive(Clone)]
pub(super) struct Branch<S: Stroke> {
    pub later: Vec<Entry<S>>,
    pub children: [Child<S>; 16],
    /// That of the children, and that of the later strokes.
    pub effects: [Effect; 2],
}

/// All that a look-up needs of a branch, in one line of the cache. Most stop here, on the mask.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct Child<S: Stroke> {
    pub node: Node<S>,
    pub mask: Mask,
    /// Whether the branch has later strokes.
    pub has_later: bool,
}

#[derive(Clone)]
pub(super) struct Baked<S: Stroke> {
    /// The strokes that the values have in them, for when some are removed.
    pub baked: Vec<Entry<S>>,
    pub later: Vec<Entry<S>>,
    pub values: [S::Value; TILE_SIDE * TILE_SIDE],
    /// That of the values.
    pub effect: Effect,
}

/// Writes a tile's values before any stroke, from its first vertex. They start as their default.
pub(crate) type Blank<'a, V> = &'a dyn Fn(I64Vec2, &mut [V]);

impl<S: Stroke> Node<S> {
    pub fn effect(&self) -> Effect {
        match self {
            Self::Empty => Effect::NONE,
            Self::List(list) => list.iter().map(|listed| listed.entry.effect()).fold(Effect::NONE, Effect::then),
            Self::Branch(branch) => branch.effects[0].then(branch.effects[1]),
            Self::Baked(tile) => tile.later.iter().map(Entry::effect).fold(tile.effect, Effect::then),
        }
    }
}

/// The cells that have a vertex in a rectangle, and a few more. The last is past the last such vertex.
pub(super) fn cells_touching(grid: &Grid, [min, max]: Rectangle) -> Cells {
    // Far out, positions are rounded by more than a small cell.
    let room = 1e-15 * min.abs().max(max.abs());
    Cells { first: grid.nearest_cell(min - room) - 1, last: grid.nearest_cell(max + room) + 1 }
}

pub(super) fn rectangle_of(grid: &Grid, cells: Cells) -> Rectangle {
    [grid.position(cells.first), grid.position(cells.last + 1)]
}

impl<S: Stroke> Tree<S> {
    /// It remembers nothing yet.
    pub fn new(grid: Grid) -> Self {
        let cells = Cells { first: I64Vec2::MAX, last: I64Vec2::MIN };
        Self { grid, cells, square: Square::around(I64Vec2::ZERO, 0), root: Node::Empty, memory: Memory::new(0) }
    }

    /// The same strokes, with a new memory for their piles.
    pub fn with_memory(&self, bytes: usize) -> Self {
        Self { memory: Memory::new(bytes), ..self.clone() }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.root, Node::Empty)
    }

    pub fn insert(&mut self, stroke: S, blank: Blank<'_, S::Value>) {
        let cells = cells_touching(&self.grid, stroke.zone().bounds);
        self.cells = self.cells.hull(cells);
        if self.is_empty() {
            self.square = Square::around(cells.first, 0);
        }
        while !self.square.cells().contains(cells) {
            let old = std::mem::replace(&mut self.root, Node::Empty);
            let parent = self.square.parent();
            self.root = match old {
                Node::Empty => Node::Empty,
                Node::List(list) => {
                    Node::List(list.iter().map(|old| Listed::new(&old.entry, &self.grid, parent)).collect())
                }
                _ => {
                    let mut branch = Branch::new();
                    branch.effects[0] = old.effect().or(Effect::NONE);
                    branch.children[self.square.place()] = Child { node: old, mask: Mask::FULL, has_later: false };
                    Node::Branch(Arc::new(branch))
                }
            };
            self.square = parent;
        }
        Insertion { grid: &self.grid, blank }.insert(&mut self.root, self.square, &Entry::new(stroke));
    }
}

impl<S: Stroke> Branch<S> {
    fn new() -> Self {
        let children = std::array::from_fn(|_| Child { node: Node::Empty, mask: Mask::default(), has_later: false });
        Self { later: Vec::new(), children, effects: [Effect::NONE; 2] }
    }
}

pub(super) struct Insertion<'a, S: Stroke> {
    pub grid: &'a Grid,
    pub blank: Blank<'a, S::Value>,
}

impl<S: Stroke> Insertion<'_, S> {
    pub fn insert(&self, node: &mut Node<S>, square: Square, entry: &Entry<S>) {
        let listed = |entry: &Entry<S>| Listed::new(entry, self.grid, square);
        match node {
            Node::Empty => *node = Node::List([listed(entry)].into()),
            Node::List(list) if list.len() < LISTED[square.level.min(1) as usize] => {
                *list = list.iter().cloned().chain([listed(entry)]).collect();
            }
            Node::List(list) => {
                let mut pile: Vec<_> = list.iter().map(|listed| listed.entry.clone()).collect();
                if square.level > 0 {
                    *node = Node::Branch(Arc::new(Branch::new()));
                    pile.iter().chain([entry]).for_each(|entry| self.insert(node, square, entry));
                } else if self.may_bake(&pile, entry) {
                    let mut tile = Baked {
                        baked: Vec::new(),
                        later: pile,
                        values: [S::Value::default(); _],
                        effect: Effect::NONE,
                    };
                    (self.blank)(square.cells().first, &mut tile.values);
                    self.bake(&mut tile, square, entry);
                    *node = Node::Baked(Arc::new(tile));
                } else {
                    entry.clone().onto(&mut pile);
                    *list = pile.iter().map(listed).collect();
                }
            }
            Node::Baked(tile) if self.may_bake(&tile.later, entry) => self.bake(Arc::make_mut(tile), square, entry),
            Node::Baked(tile) => entry.clone().onto(&mut Arc::make_mut(tile).later),
            Node::Branch(branch) => self.insert_below(Arc::make_mut(branch), square, entry),
        }
    }

    fn may_bake(&self, pile: &[Entry<S>], entry: &Entry<S>) -> bool {
        let [min, max] = entry.zone().bounds;
        let is_small = ((max - min) / self.grid.cell_size).max_element() <= SMALL;
        is_small && pile.iter().chain([entry]).map(Entry::count).sum::<usize>() <= SHALLOW
    }

    fn bake(&self, tile: &mut Baked<S>, square: Square, entry: &Entry<S>) {
        let places = square.places(self.grid);
        for entry in std::mem::take(&mut tile.later).iter().chain([entry]) {
            entry.apply(0, rectangle_of(self.grid, square.cells()), &places, &mut tile.values);
            entry.clone().onto(&mut tile.baked);
        }
        tile.effect = S::effect_of_baked(&tile.values);
    }

    fn insert_below(&self, branch: &mut Branch<S>, square: Square, entry: &Entry<S>) {
        let is_large = 2.0 * entry.zone().grain() >= square.side() as f64 * self.grid.cell_size.min_element();
        branch.children.iter_mut().for_each(|child| child.has_later = is_large);
        if is_large {
            branch.effects[1] = branch.effects[1].then(entry.effect());
            return entry.clone().onto(&mut branch.later);
        }
        // Those that it holds are older, so they go down first.
        branch.effects[1] = Effect::NONE;
        let mut older = std::mem::take(&mut branch.later);
        if older.len() > LISTED[0] {
            older = vec![Entry::bundle(older)];
        }
        for entry in older.iter().chain([entry]) {
            let cells = cells_touching(self.grid, entry.zone().bounds);
            let is_untouched = |cells| entry.zone().gaps(rectangle_of(self.grid, cells)).is_none();
            for child in square.children_over(cells).filter(|child| !is_untouched(child.cells())) {
                let Child { node, mask, .. } = &mut branch.children[child.place()];
                self.insert(node, child, entry);
                branch.effects[0] = branch.effects[0].or(node.effect());
                match node {
                    // A tile answers sooner than the source would.
                    Node::Baked(_) => *mask = Mask::FULL,
                    _ => mask.mark(child, cells, is_untouched),
                }
            }
        }
    }
}
