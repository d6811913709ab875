//! A persistent spatial index of strokes. Adding one copies only the nodes above it.
//!
//! ```text
//! Branch ── later: large strokes, newer than all that is below
//!   ├─ Empty
//!   ├─ List: a few strokes, in order
//!   ├─ Branch …
//!   └─ Tile: the values of 17 × 17 vertices, with a pile of strokes baked in
//! ```
//!
//! A stroke maps one vertex's value to a new one, so baking changes no bit.

use std::sync::Arc;

use glam::{DVec2, I64Vec2};

use super::effect::Effect;
use super::square::{Square, TILE_SIDE, place_in_tile};
use super::zone::{Rectangle, Zone};
use crate::grid::{Cells, Grid, cells_between};

/// The most strokes in a list.
const LISTED: usize = 4;
/// How many large strokes a branch of level 1 and of level 2 holds before they go down to be baked.
/// Higher branches cover too much ground to bake.
const PATIENCE: [usize; 2] = [8, 32];

/// One edit's change to one kind of value.
pub(crate) trait Stroke: Clone {
    type Value: Copy + Default;

    fn zone(&self) -> &Zone;

    /// The new value of the vertex at `place`, which is within the zone's bounds.
    fn apply(&self, place: DVec2, before: Self::Value) -> Self::Value;

    /// Anywhere.
    fn effect(&self) -> Effect;

    fn effect_over(&self, rectangle: Rectangle) -> Effect;

    fn effect_of_baked(values: &[Self::Value]) -> Effect;

    /// [`apply`](Self::apply) at any place.
    #[inline]
    fn at(&self, place: DVec2, before: Self::Value) -> Self::Value {
        if self.zone().may_meet([place; 2]) { self.apply(place, before) } else { before }
    }
}

#[derive(Clone)]
pub(crate) struct Tree<S: Stroke> {
    pub grid: Grid,
    /// Around all strokes.
    pub(super) cells: Cells,
    pub(super) square: Square,
    pub(super) root: Node<S>,
}

#[derive(Clone)]
pub(super) enum Node<S: Stroke> {
    Empty,
    List(Arc<[S]>),
    Branch(Arc<Branch<S>>),
    Tile(Arc<Tile<S::Value>>),
}

#[derive(Clone)]
pub(super) struct Branch<S: Stroke> {
    pub later: Vec<S>,
    pub children: [Node<S>; 16],
    /// That of the children, and that of the later strokes.
    pub effects: [Effect; 2],
    /// Its patience has run out.
    is_crowded: bool,
}

#[derive(Clone)]
pub(super) struct Tile<V> {
    pub values: [V; TILE_SIDE * TILE_SIDE],
    pub effect: Effect,
}

/// Writes a tile's values before any stroke, from its first vertex.
pub(crate) type Blank<'a, V> = &'a dyn Fn(I64Vec2, &mut [V]);

impl<S: Stroke> Node<S> {
    pub fn effect(&self) -> Effect {
        match self {
            Self::Empty => Effect::NONE,
            Self::List(strokes) => strokes.iter().map(S::effect).fold(Effect::NONE, Effect::then),
            Self::Branch(branch) => branch.effects[0].then(branch.effects[1]),
            Self::Tile(tile) => tile.effect,
        }
    }
}

/// The cells that have a vertex in a rectangle, and a few more.
pub(super) fn cells_touching(grid: &Grid, [min, max]: Rectangle) -> Cells {
    // Far out, positions are rounded by more than a small cell.
    let room = 1e-15 * min.abs().max(max.abs());
    Cells { first: grid.nearest_cell(min - room) - 1, last: grid.nearest_cell(max + room) + 1 }
}

pub(super) fn rectangle_of(grid: &Grid, cells: Cells) -> Rectangle {
    [grid.position(cells.first), grid.position(cells.last + 1)]
}

impl<S: Stroke> Tree<S> {
    pub fn new(grid: Grid) -> Self {
        let cells = Cells { first: I64Vec2::MAX, last: I64Vec2::MIN };
        Self { grid, cells, square: Square::around(I64Vec2::ZERO, 0), root: Node::Empty }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.root, Node::Empty)
    }

    pub fn insert(&mut self, stroke: &S, blank: Blank<'_, S::Value>) {
        let cells = cells_touching(&self.grid, stroke.zone().bounds);
        self.cells = Cells { first: self.cells.first.min(cells.first), last: self.cells.last.max(cells.last) };
        if self.is_empty() {
            self.square = Square::around(cells.first, 0);
        }
        while !self.square.cells().contains(cells) {
            // A list does not depend on its square, so it grows with it.
            if let Node::Branch(_) | Node::Tile(_) = self.root {
                let mut parent = Branch::new();
                parent.effects[0] = self.root.effect().or(Effect::NONE);
                parent.children[self.square.place()] = std::mem::replace(&mut self.root, Node::Empty);
                self.root = Node::Branch(Arc::new(parent));
            }
            self.square = self.square.parent();
        }
        Insertion { grid: &self.grid, blank }.insert(&mut self.root, self.square, stroke);
    }
}

impl<S: Stroke> Branch<S> {
    fn new() -> Self {
        let children = std::array::from_fn(|_| Node::Empty);
        Self { later: Vec::new(), children, effects: [Effect::NONE; 2], is_crowded: false }
    }
}

struct Insertion<'a, V> {
    grid: &'a Grid,
    blank: Blank<'a, V>,
}

impl<V: Copy + Default> Insertion<'_, V> {
    fn insert<S: Stroke<Value = V>>(&self, node: &mut Node<S>, square: Square, stroke: &S) {
        match node {
            Node::Empty => *node = Node::List([stroke.clone()].into()),
            Node::List(strokes) if strokes.len() < LISTED => {
                *strokes = strokes.iter().chain([stroke]).cloned().collect()
            }
            Node::List(strokes) => {
                let strokes = strokes.clone();
                *node = if square.level == 0 { self.blank_tile(square) } else { Node::Branch(Arc::new(Branch::new())) };
                strokes.iter().chain([stroke]).for_each(|stroke| self.insert(node, square, stroke));
            }
            Node::Tile(tile) => self.bake(Arc::make_mut(tile), square, stroke),
            Node::Branch(branch) => self.insert_below(Arc::make_mut(branch), square, stroke),
        }
    }

    fn blank_tile<S: Stroke<Value = V>>(&self, square: Square) -> Node<S> {
        let mut tile = Tile { values: [V::default(); _], effect: Effect::NONE };
        (self.blank)(square.cells().first, &mut tile.values);
        Node::Tile(Arc::new(tile))
    }

    fn bake<S: Stroke<Value = V>>(&self, tile: &mut Tile<V>, square: Square, stroke: &S) {
        let (own, touched) = (square.cells(), cells_touching(self.grid, stroke.zone().bounds));
        for vertex in cells_between(own.first.max(touched.first), (own.last + 1).min(touched.last)) {
            let value = &mut tile.values[place_in_tile(own.first, vertex)];
            *value = stroke.at(self.grid.position(vertex), *value);
        }
        tile.effect = S::effect_of_baked(&tile.values);
    }

    fn insert_below<S: Stroke<Value = V>>(&self, branch: &mut Branch<S>, square: Square, stroke: &S) {
        let is_large = 2.0 * stroke.zone().grain() >= square.side() as f64 * self.grid.cell_size.min_element();
        branch.is_crowded |= PATIENCE.get(square.level as usize - 1).is_some_and(|&most| branch.later.len() >= most);
        if is_large && !branch.is_crowded {
            branch.later.push(stroke.clone());
            branch.effects[1] = branch.effects[1].then(stroke.effect());
            return;
        }
        // Those that it holds are older, so they go down first.
        branch.effects[1] = Effect::NONE;
        for stroke in std::mem::take(&mut branch.later).iter().chain([stroke]) {
            for child in square.children_over(cells_touching(self.grid, stroke.zone().bounds)) {
                if stroke.zone().gaps(rectangle_of(self.grid, child.cells())).is_some() {
                    let node = &mut branch.children[child.place()];
                    self.insert(node, child, stroke);
                    branch.effects[0] = branch.effects[0].or(node.effect());
                }
            }
        }
    }
}
