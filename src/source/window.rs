//! A few heights that a query or a body keeps at hand.

use glam::I64Vec2;

use super::{GridSlice, Source, range_of};
use crate::grid::{CORNERS, Cells};
use crate::inner_loop::each;

/// The heights of the vertices of a rectangle of cells. Holes and what is off the ground are NaN.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct HeightWindow<S> {
    first: I64Vec2,
    /// In vertices.
    size: I64Vec2,
    storage: S,
}

/// An array, which limits a window's size, or a vector, which grows.
pub(crate) trait Storage: AsRef<[f32]> {
    fn room(&mut self, count: usize) -> &mut [f32];
}

impl<const N: usize> Storage for [f32; N] {
    fn room(&mut self, count: usize) -> &mut [f32] {
        &mut self[..count]
    }
}

impl Storage for Vec<f32> {
    fn room(&mut self, count: usize) -> &mut [f32] {
        self.resize(count, 0.0);
        self
    }
}

impl<S: Storage> HeightWindow<S> {
    pub fn fill(&mut self, source: &dyn Source, cells: Cells) {
        self.first = cells.first;
        self.size = cells.size() + 1;
        match self.storage.room(self.size.element_product() as usize) {
            out @ [_, _, _, _] if source.grid().has_cell(cells.first) => {
                out.copy_from_slice(&source.corners(cells.first, None));
            }
            out => source.fill_anywhere(GridSlice::new(cells.first, 1, self.size.x as usize, out)),
        }
    }

    #[inline]
    pub fn holds(&self, cells: Cells) -> bool {
        (cells.first.cmpge(self.first) & (cells.last + 1).cmplt(self.first + self.size)).all()
    }

    pub fn first(&self) -> I64Vec2 {
        self.first
    }

    pub fn columns(&self) -> usize {
        self.size.x as usize
    }

    /// Row by row.
    pub fn heights(&self) -> &[f32] {
        &self.storage.as_ref()[..self.size.element_product() as usize]
    }

    pub fn storage(&self) -> &S {
        &self.storage
    }

    #[inline]
    pub fn height(&self, vertex: I64Vec2) -> f32 {
        let at = vertex - self.first;
        self.storage.as_ref()[(at.y * self.size.x + at.x) as usize]
    }

    #[inline]
    pub fn corners(&self, cell: I64Vec2) -> [f32; 4] {
        each(CORNERS, |corner| self.height(cell + corner))
    }

    /// The lowest and highest vertex.
    pub fn range(&self) -> [f64; 2] {
        range_of(self.heights().iter().copied())
    }
}

impl<const N: usize> HeightWindow<[f32; N]> {
    pub const EMPTY: Self = Self { first: I64Vec2::ZERO, size: I64Vec2::ZERO, storage: [0.0; N] };

    pub fn over(source: &dyn Source, cells: Cells) -> Self {
        let mut window = Self::EMPTY;
        window.fill(source, cells);
        window
    }

    /// Like [`fill`](Self::fill), but it regenerates only the vertices that it does not hold, in one batch.
    pub fn slide(&mut self, source: &dyn Source, cells: Cells) {
        if (self.first, self.size) == (cells.first, cells.size() + 1) {
            return;
        }
        let old = *self;
        let grid = source.grid();
        self.first = cells.first;
        self.size = cells.size() + 1;
        let mut missing = [I64Vec2::ZERO; N];
        let mut places = [0; N];
        let mut heights = [0.0; N];
        let mut count = 0;
        for row in 0..self.size.y {
            for column in 0..self.size.x {
                let vertex = self.first + I64Vec2::new(column, row);
                let place = (row * self.size.x + column) as usize;
                if (vertex.cmpge(old.first) & vertex.cmplt(old.first + old.size)).all() {
                    self.storage[place] = old.height(vertex);
                } else if grid.has_vertex(vertex) {
                    missing[count] = vertex;
                    places[count] = place;
                    count += 1;
                } else {
                    self.storage[place] = f32::NAN;
                }
            }
        }
        source.vertices(&missing[..count], &mut heights[..count]);
        places[..count].iter().zip(heights).for_each(|(&place, height)| self.storage[place] = height);
    }
}
