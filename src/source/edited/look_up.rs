//! Questions to the tree of strokes.

use glam::{DVec2, I64Vec2};

use super::effect::Effect;
use super::pile::Entry;
use super::square::{Square, TILE_SIDE, place_in_tile};
use super::stroke::Stroke;
use super::tree::{Blank, Branch, Node, Tree, cells_touching, rectangle_of};
use super::zone::Rectangle;
use crate::grid::Cells;
use crate::inner_loop::{each, prefetch};
use crate::source::GridSlice;

/// The node that a cell lies in.
#[derive(Clone, Copy)]
pub(super) struct Leaf<'a, S: Stroke> {
    node: &'a Node<S>,
    level: u32,
    /// Whether a branch above it holds strokes.
    has_later: bool,
}

impl<S: Stroke> Leaf<'_, S> {
    /// If it is a list, it starts to fetch that, and says so. The values from before any stroke will then be
    /// needed either way, and working them out first hides the wait.
    #[inline(always)]
    pub fn prefetch_list(&self) -> bool {
        let Node::List(list) = self.node else { return false };
        prefetch(list);
        true
    }
}

impl<S: Stroke> Tree<S> {
    #[inline(always)]
    pub(super) fn leaf(&self, cell: I64Vec2) -> Option<Leaf<'_, S>> {
        if !self.cells.contains(Cells::one(cell)) {
            return None;
        }
        let mut node = &self.root;
        let mut level = self.square.level;
        let mut has_later = false;
        while let Node::Branch(branch) = node {
            level -= 1;
            let child = &branch.children[Square::around(cell, level).place()];
            has_later |= child.has_later;
            node = if child.mask.has(cell, level) { &child.node } else { &Node::Empty };
        }
        Some(Leaf { node, level, has_later })
    }

    /// The values of some vertices of one cell, or `None` if they are plainly as they were. Those from
    /// `before` any stroke are asked for only if they matter.
    #[inline(always)]
    pub fn values<const N: usize>(
        &self,
        cell: I64Vec2,
        vertices: [I64Vec2; N],
        before: impl FnOnce() -> [S::Value; N],
        blank: Blank<'_, S::Value>,
    ) -> Option<[S::Value; N]> {
        self.values_in(self.leaf(cell)?, cell, vertices, before, blank)
    }

    #[inline(always)]
    pub(super) fn values_in<const N: usize>(
        &self,
        Leaf { node, level, has_later }: Leaf<'_, S>,
        cell: I64Vec2,
        vertices: [I64Vec2; N],
        before: impl FnOnce() -> [S::Value; N],
        blank: Blank<'_, S::Value>,
    ) -> Option<[S::Value; N]> {
        let in_tile = each(vertices, |vertex| place_in_tile(cell, vertex));
        let is_touched = match node {
            Node::Baked(tile) if tile.later.is_empty() && !has_later => {
                return Some(each(in_tile, |place| tile.values[place]));
            }
            Node::List(list) => {
                let at = Square::around(cell, level).position_of(cell);
                list.iter().fold(false, |any, listed| any | listed.may_touch(at, at))
            }
            _ => matches!(node, Node::Baked(_)),
        };
        if !(is_touched || has_later) {
            return None;
        }
        // Most of the way down need not be gone again.
        let pile = match has_later {
            true => Pile { tree: self, top: &self.root, level: self.square.level, cell },
            false => Pile { tree: self, top: node, level, cell },
        };
        let (after, mut values) = pile.recall(in_tile, blank).unwrap_or_else(|| match node {
            Node::Baked(tile) => (0, each(in_tile, |place| tile.values[place])),
            _ => (0, before()),
        });
        let places = each(vertices, |vertex| self.grid.position(vertex));
        let within = rectangle_of(&self.grid, Cells::one(cell));
        pile.oldest_first(&mut |entry| entry.apply(after, within, &places, &mut values));
        Some(values)
    }

    /// Anywhere.
    pub fn effect(&self) -> Effect {
        self.root.effect().or(Effect::NONE)
    }

    /// It is none only if no vertex of the cells has changed.
    pub fn effect_over(&self, cells: Cells) -> Effect {
        let Some(inside) = cells.overlap(self.cells) else { return Effect::NONE };
        let effect = self.effect_below(&self.root, self.square, inside);
        if self.cells.contains(cells) { effect } else { effect.or(Effect::NONE) }
    }

    pub fn may_touch(&self, rectangle: Rectangle) -> bool {
        !self.effect_over(cells_touching(&self.grid, rectangle)).is_none()
    }

    fn effect_below(&self, node: &Node<S>, square: Square, cells: Cells) -> Effect {
        let rectangle = rectangle_of(&self.grid, cells.overlap(square.cells()).unwrap_or(cells));
        let followed_by = |effect: Effect, entry: &Entry<S>| effect.then(entry.effect_over(rectangle));
        match node {
            Node::Empty => Effect::NONE,
            Node::Baked(tile) => tile.later.iter().fold(tile.effect, followed_by),
            Node::List(list) => {
                let (first, last) = (square.position_of(cells.first), square.position_of(cells.last));
                let touching = list.iter().filter(|listed| listed.may_touch(first, last));
                touching.map(|listed| &listed.entry).fold(Effect::NONE, followed_by)
            }
            Node::Branch(branch) => {
                let effect = |child: Square| self.effect_below(&branch.children[child.place()].node, child, cells);
                let below = match cells.size().max_element() >= square.side() {
                    true => branch.effects[0],
                    false => square.children_over(cells).map(effect).reduce(Effect::or).unwrap_or(Effect::NONE),
                };
                branch.later.iter().fold(below, followed_by)
            }
        }
    }
}

/// The entries that may touch a cell, from a node of this level down. It is the same for all of the cell's tile.
#[derive(Clone, Copy)]
struct Pile<'a, S: Stroke> {
    tree: &'a Tree<S>,
    top: &'a Node<S>,
    level: u32,
    cell: I64Vec2,
}

impl<'a, S: Stroke> Pile<'a, S> {
    #[inline(always)]
    fn below(&self, branch: &'a Branch<S>) -> Self {
        let level = self.level - 1;
        Self { top: &branch.children[Square::around(self.cell, level).place()].node, level, ..*self }
    }

    /// The tile's node. Unlike a [`Leaf`], it does not stop at a mask that misses the cell.
    fn bottom(&self) -> &'a Node<S> {
        if let Node::Branch(branch) = self.top { self.below(branch).bottom() } else { self.top }
    }

    fn oldest_first(&self, visit: &mut impl FnMut(&Entry<S>)) {
        match self.top {
            Node::Empty => {}
            Node::List(list) => list.iter().for_each(|listed| visit(&listed.entry)),
            Node::Baked(tile) => tile.later.iter().for_each(visit),
            Node::Branch(branch) => {
                self.below(branch).oldest_first(visit);
                branch.later.iter().for_each(visit);
            }
        }
    }

    /// The first that `find` makes of the serial number of a deep bundle, the newest first.
    fn find_deep<R>(&self, find: &mut impl FnMut(u64) -> Option<R>) -> Option<R> {
        match self.top {
            Node::Empty => None,
            Node::List(list) => list.iter().rev().find_map(|listed| listed.entry.find_deep(find)),
            Node::Baked(tile) => tile.later.iter().rev().find_map(|entry| entry.find_deep(find)),
            Node::Branch(branch) => {
                let own = branch.later.iter().rev().find_map(|entry| entry.find_deep(find));
                own.or_else(|| self.below(branch).find_deep(find))
            }
        }
    }

    /// The newest values that are remembered at some places of the tile, with their serial number.
    #[inline]
    fn recall<const N: usize>(&self, places: [usize; N], blank: Blank<'_, S::Value>) -> Option<(u64, [S::Value; N])> {
        let memory = &self.tree.memory;
        let newest = memory.has_room().then(|| self.find_deep(&mut Some))??;
        let tile = Square::around(self.cell, 0).cells().first;
        memory.read(tile, newest, places).map(|values| (newest, values)).or_else(|| {
            memory.offer(tile, newest, || self.bake(newest, blank));
            self.find_deep(&mut |serial| Some((serial, memory.read(tile, serial, places)?)))
        })
    }

    /// The tile's values after the strokes up to a serial number.
    #[cold]
    fn bake(&self, serial: u64, blank: Blank<'_, S::Value>) -> [S::Value; TILE_SIDE * TILE_SIDE] {
        let Tree { grid, memory, .. } = self.tree;
        let square = Square::around(self.cell, 0);
        let tile = square.cells().first;
        let older =
            self.find_deep(&mut |older| Some((older, memory.read(tile, older, std::array::from_fn(|place| place))?)));
        let (after, mut values) = older.unwrap_or_else(|| {
            let mut values = [S::Value::default(); _];
            match self.bottom() {
                Node::Baked(tile) => values = tile.values,
                _ => blank(tile, &mut values),
            }
            (0, values)
        });
        let places: [DVec2; _] = square.places(grid);
        self.oldest_first(&mut |entry| {
            if entry.serial <= serial {
                entry.apply(after, rectangle_of(grid, square.cells()), &places, &mut values);
            }
        });
        values
    }
}

impl<S: Stroke<Value = f32>> Tree<S> {
    /// Edits a grid that holds the heights from before any stroke.
    pub fn fill(&self, grid: &mut GridSlice<'_>, blank: Blank<'_, f32>) {
        self.fill_below(&self.root, self.square, grid, blank);
    }

    fn fill_below(&self, node: &Node<S>, square: Square, grid: &mut GridSlice<'_>, blank: Blank<'_, f32>) {
        // Each vertex belongs to the cell of the same index.
        let Some(own) = square.cells().overlap(self.cells).and_then(|cells| samples_in(grid, cells)) else { return };
        match node {
            Node::Empty => {}
            Node::Branch(branch) if branch.later.is_empty() => {
                let vertices =
                    Cells { first: grid.first + own.first * grid.step, last: grid.first + own.last * grid.step };
                for child in square.children_over(vertices) {
                    self.fill_below(&branch.children[child.place()].node, child, grid, blank);
                }
            }
            _ => {
                for at in own.iter() {
                    let vertex = grid.first + at * grid.step;
                    let height = &mut grid.out[at.y as usize * grid.stride + at.x as usize];
                    [*height] = self.values(vertex, [vertex], || [*height], blank).unwrap_or([*height]);
                }
            }
        }
    }
}

/// The columns and rows of a grid that lie in a rectangle of vertices.
fn samples_in(grid: &GridSlice<'_>, vertices: Cells) -> Option<Cells> {
    let all = Cells { first: I64Vec2::ZERO, last: I64Vec2::new(grid.columns as i64, grid.rows() as i64) - 1 };
    let before = |vertex: I64Vec2| (vertex - grid.first).div_euclid(I64Vec2::splat(grid.step));
    Cells { first: before(vertices.first - 1) + 1, last: before(vertices.last) }.overlap(all)
}
