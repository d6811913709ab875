//! Questions to the tree of strokes.

use glam::I64Vec2;

use super::effect::Effect;
use super::square::{Square, place_in_tile};
use super::tree::{Node, Stroke, Tree, cells_touching, rectangle_of};
use super::zone::Rectangle;
use crate::grid::{Cells, cells_between};
use crate::inner_loop::each;
use crate::source::GridSlice;

impl<S: Stroke> Tree<S> {
    /// The values of some vertices of one cell, or `None` if they are plainly as they were. Those from
    /// `before` any stroke are asked for only if they matter.
    #[inline(always)]
    pub fn values<const N: usize>(
        &self,
        cell: I64Vec2,
        vertices: [I64Vec2; N],
        before: impl FnOnce() -> [S::Value; N],
    ) -> Option<[S::Value; N]> {
        if !self.cells.contains(Cells::one(cell)) {
            return None;
        }
        let (mut node, mut level, mut has_later) = (&self.root, self.square.level, false);
        while let Node::Branch(branch) = node {
            level -= 1;
            has_later |= !branch.later.is_empty();
            node = &branch.children[Square::around(cell, level).place()];
        }
        let (mut values, strokes) = match node {
            Node::Tile(tile) => (each(vertices, |vertex| tile.values[place_in_tile(cell, vertex)]), &[][..]),
            _ => {
                let strokes = if let Node::List(strokes) = node { &strokes[..] } else { &[] };
                let rectangle = rectangle_of(&self.grid, Cells::one(cell));
                let meets = strokes.iter().fold(has_later, |meets, stroke| meets | stroke.zone().may_meet(rectangle));
                (meets.then(before)?, strokes)
            }
        };
        self.apply(strokes, &vertices, &mut values);
        if has_later {
            self.apply_later(&self.root, self.square.level, cell, &vertices, &mut values);
        }
        Some(values)
    }

    #[inline(always)]
    fn apply(&self, strokes: &[S], vertices: &[I64Vec2], values: &mut [S::Value]) {
        for stroke in strokes {
            for (&vertex, value) in vertices.iter().zip(&mut *values) {
                *value = stroke.at(self.grid.position(vertex), *value);
            }
        }
    }

    fn apply_later(&self, node: &Node<S>, level: u32, cell: I64Vec2, vertices: &[I64Vec2], values: &mut [S::Value]) {
        if let Node::Branch(branch) = node {
            let child = &branch.children[Square::around(cell, level - 1).place()];
            self.apply_later(child, level - 1, cell, vertices, values);
            self.apply(&branch.later, vertices, values);
        }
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
        let (below, strokes) = match node {
            Node::Empty => return Effect::NONE,
            Node::Tile(tile) => return tile.effect,
            Node::List(strokes) => (Effect::NONE, &strokes[..]),
            Node::Branch(branch) if cells.size().max_element() >= square.side() => {
                (branch.effects[0], &branch.later[..])
            }
            Node::Branch(branch) => {
                let effect = |child: Square| self.effect_below(&branch.children[child.place()], child, cells);
                (square.children_over(cells).map(effect).reduce(Effect::or).unwrap_or(Effect::NONE), &branch.later[..])
            }
        };
        let rectangle = rectangle_of(&self.grid, cells.overlap(square.cells()).unwrap_or(cells));
        strokes.iter().map(|stroke| stroke.effect_over(rectangle)).fold(below, Effect::then)
    }
}

impl<S: Stroke<Value = f32>> Tree<S> {
    /// Edits a grid that holds the heights from before any stroke.
    pub fn fill(&self, grid: &mut GridSlice<'_>) {
        self.fill_below(&self.root, self.square, grid);
    }

    fn fill_below(&self, node: &Node<S>, square: Square, grid: &mut GridSlice<'_>) {
        // Each vertex belongs to the cell of the same index.
        let Some(own) = samples_in(grid, square.cells()) else { return };
        let strokes = match node {
            Node::Empty => return,
            Node::Tile(tile) => return update(grid, own, |vertex, _| tile.values[place_in_tile(vertex, vertex)]),
            Node::List(strokes) => &strokes[..],
            Node::Branch(branch) => {
                let vertices =
                    Cells { first: grid.first + own.first * grid.step, last: grid.first + own.last * grid.step };
                for child in square.children_over(vertices) {
                    self.fill_below(&branch.children[child.place()], child, grid);
                }
                &branch.later[..]
            }
        };
        for stroke in strokes {
            let touched = samples_in(grid, cells_touching(&self.grid, stroke.zone().bounds));
            if let Some(samples) = touched.and_then(|touched| touched.overlap(own)) {
                update(grid, samples, |vertex, height| stroke.at(self.grid.position(vertex), height));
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

#[inline]
fn update(grid: &mut GridSlice<'_>, samples: Cells, new: impl Fn(I64Vec2, f32) -> f32) {
    for at in cells_between(samples.first, samples.last) {
        let height = &mut grid.out[at.y as usize * grid.stride + at.x as usize];
        *height = new(grid.first + at * grid.step, *height);
    }
}
