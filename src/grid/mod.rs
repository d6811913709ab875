//! Cells, triangle ids, the diagonal and the half-space test. No other module knows these rules.
//!
//! ```text
//!   (i, j) 0───────1 (i+1, j)      → +x, east
//!          │ NW  ╱ │
//!          │   ╱   │               ↓ +z, south
//!          │ ╱  SE │
//! (i, j+1) 2───────3 (i+1, j+1)
//! ```

pub(crate) mod lanes;
pub(crate) mod neighbours;

use std::fmt;

use glam::{DVec2, DVec3, I64Vec2};

use crate::inner_loop::{each, greater, rounded};
use crate::random::Random;

/// Endless ground reaches this many cells from the origin along each axis.
pub(crate) const ENDLESS_CELLS: i64 = 1 << 40;

/// A cell's corners, as offsets from its own index.
pub(crate) const CORNERS: [I64Vec2; 4] = [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y, I64Vec2::ONE];

/// One of the two triangles of a cell. The diagonal joins vertices (i+1, j) and (i, j+1).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Half {
    /// Half 0, which touches vertex (i, j).
    NorthWest = 0,
    /// Half 1, which touches vertex (i+1, j+1).
    SouthEast = 1,
}

impl Half {
    /// Both halves, in index order.
    pub const BOTH: [Half; 2] = [Half::NorthWest, Half::SouthEast];

    /// The half-space test, on a position within a cell. The diagonal itself is in half 0.
    #[inline]
    pub(crate) fn at(fraction: DVec2) -> Self {
        if fraction.x + fraction.y > 1.0 { Self::SouthEast } else { Self::NorthWest }
    }

    /// Indices into [`CORNERS`]: the right angle first, then counter-clockwise seen from above.
    #[inline]
    pub(crate) fn corners(self) -> [usize; 3] {
        let half = self as usize;
        [3 * half, 2 - half, 1 + half]
    }

    /// This half's three of a cell's corners. It indexes and does not branch: for scattered points
    /// the half is a coin toss.
    #[inline]
    pub(crate) fn pick(self, corners: &[f32; 4]) -> [f32; 3] {
        let [corner, along_z, along_x] = self.corners();
        [corners[corner], corners[along_z], corners[along_x]]
    }

    /// The same as places in a table whose rows are `stride` apart, from that of the cell's first vertex.
    #[inline]
    pub(crate) fn places(self, first: usize, stride: usize) -> [usize; 3] {
        let half = self as usize;
        [first + half * (stride + 1), first + stride + half - half * stride, first + 1 + half * stride - half]
    }

    /// The one index into [`CORNERS`] that this half does not touch.
    #[inline]
    pub(crate) fn unused_corner(self) -> usize {
        3 - 3 * self as usize
    }

    /// The height of this half's plane, given the heights of its [`corners`](Self::corners).
    #[inline]
    pub(crate) fn interpolate(self, heights: [f32; 3], fraction: DVec2) -> f64 {
        let [corner, along_z, along_x] = [f64::from(heights[0]), heights[1].into(), heights[2].into()];
        // Arithmetic, not a branch: for scattered points the half is a coin toss.
        let from_corner = (fraction - f64::from(self as u8)).abs();
        corner + (from_corner.x * (along_x - corner) + from_corner.y * (along_z - corner))
    }

    /// The rise per cell of this half's plane, along x and z.
    #[inline]
    pub(crate) fn rise(self, heights: [f32; 3]) -> DVec2 {
        let [corner, along_z, along_x] = [f64::from(heights[0]), heights[1].into(), heights[2].into()];
        DVec2::new(along_x - corner, along_z - corner) * (1.0 - 2.0 * f64::from(self as u8))
    }

    /// When a point that moves from `fraction` meets the diagonal's line. It may be infinite or NaN.
    #[inline(always)]
    pub(crate) fn time_to_diagonal(fraction: DVec2, velocity: DVec2) -> f64 {
        (1.0 - fraction.element_sum()) / velocity.element_sum()
    }

    fn contains(self, fraction: DVec2) -> bool {
        let in_cell = fraction.min_element() >= 0.0 && fraction.max_element() <= 1.0;
        in_cell && (Self::at(fraction) == self || fraction.x + fraction.y == 1.0)
    }
}

/// Both triangles of a cell as one function: half 0's plane, folded along the diagonal.
pub(crate) struct Facets {
    first: f64,
    rise: DVec2,
    fold: f64,
}

impl Facets {
    /// Over a hole its heights mean nothing.
    #[inline(always)]
    pub fn new(mut corners: [f32; 4]) -> Self {
        if ((corners[0] + corners[1]) + (corners[2] + corners[3])).is_nan() {
            // A corner has no weight on the triangles that it is not in, so another can stand in for it.
            std::hint::cold_path();
            let stand_in = corners.into_iter().fold(-1e9, f32::max);
            corners = corners.map(|corner| if corner.is_nan() { stand_in } else { corner });
        }
        let [first, along_x, along_z, last] = each(corners, f64::from);
        Self { first, rise: DVec2::new(along_x, along_z) - first, fold: (first - along_x) + (last - along_z) }
    }

    /// How far a height is above them.
    #[inline(always)]
    pub fn gap(&self, height: f64, fraction: DVec2) -> f64 {
        (height - self.first) - (self.rise.dot(fraction) + self.fold * greater(fraction.element_sum() - 1.0, 0.0))
    }

    /// They rise by no more than this for a cell along x or z.
    #[inline(always)]
    pub fn steepness(&self) -> f64 {
        self.rise.abs().element_sum() + self.fold.abs()
    }
}

/// The lasting name of one triangle of a terrain. It prints as `i:j:half`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TriangleId {
    /// The cell (i, j), which reaches from vertex (i, j) to vertex (i+1, j+1).
    pub cell: I64Vec2,
    /// Which of the cell's triangles.
    pub half: Half,
}

impl TriangleId {
    /// Names a triangle, which a given terrain may or may not have.
    #[inline]
    pub const fn new(cell: I64Vec2, half: Half) -> Self {
        Self { cell, half }
    }

    /// The grid indices of the vertices, in the order of [`Triangle::vertices`].
    #[inline]
    pub fn vertices(self) -> [I64Vec2; 3] {
        each(self.half.corners(), |corner| self.cell.wrapping_add(CORNERS[corner]))
    }
}

impl fmt::Display for TriangleId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.cell.x, self.cell.y, self.half as u8)
    }
}

/// One triangle of the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Triangle {
    /// Its name.
    pub id: TriangleId,
    /// Its corners in metres, counter-clockwise seen from above.
    pub vertices: [DVec3; 3],
}

impl Triangle {
    /// The upward unit normal.
    pub fn normal(&self) -> DVec3 {
        let [a, b, c] = self.vertices;
        (b - a).cross(c - a).normalize()
    }
}

/// One cell of the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quad {
    /// The cell (i, j).
    pub cell: I64Vec2,
    /// Vertices (i, j), (i+1, j), (i, j+1) and (i+1, j+1) in metres. The `y` of a hole is NaN.
    pub vertices: [DVec3; 4],
}

impl Quad {
    /// One of the two triangles, unless it touches a hole.
    pub fn triangle(&self, half: Half) -> Option<Triangle> {
        let vertices = each(half.corners(), |corner| self.vertices[corner]);
        let id = TriangleId::new(self.cell, half);
        vertices.iter().all(|vertex| !vertex.y.is_nan()).then_some(Triangle { id, vertices })
    }
}

/// A position on the grid: its triangle, and how far across the cell it is (0 to 1).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    pub id: TriangleId,
    pub fraction: DVec2,
}

impl Spot {
    /// The same position in each triangle that has it on its border or inside.
    pub fn sharers(self) -> impl Iterator<Item = Spot> {
        cells_between(I64Vec2::NEG_ONE, I64Vec2::ONE).flat_map(move |offset| {
            let fraction = self.fraction - offset.as_dvec2();
            let halves = Half::BOTH.into_iter().filter(move |half| half.contains(fraction));
            halves.map(move |half| Spot { id: TriangleId::new(self.id.cell + offset, half), fraction })
        })
    }
}

/// Every index from `first` to `last`, both included, row by row.
#[inline]
pub(crate) fn cells_between(first: I64Vec2, last: I64Vec2) -> impl Iterator<Item = I64Vec2> + Clone {
    // Nested ranges are several times slower.
    let mut next = if first.x <= last.x { first } else { last + 1 };
    std::iter::from_fn(move || {
        let index = next;
        next = if index.x < last.x { index + I64Vec2::X } else { I64Vec2::new(first.x, index.y + 1) };
        (index.y <= last.y).then_some(index)
    })
}

/// A rectangle of cells, both corners included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cells {
    pub first: I64Vec2,
    pub last: I64Vec2,
}

impl Cells {
    #[inline]
    pub fn one(cell: I64Vec2) -> Self {
        Self { first: cell, last: cell }
    }

    pub fn size(self) -> I64Vec2 {
        self.last - self.first + 1
    }

    /// It can be too large for an integer.
    pub fn count(self) -> f64 {
        self.size().as_dvec2().element_product()
    }

    /// The cells that are in both, if any are.
    #[inline]
    pub fn overlap(self, other: Self) -> Option<Self> {
        let (first, last) = (self.first.max(other.first), self.last.min(other.last));
        first.cmple(last).all().then_some(Self { first, last })
    }

    /// The smallest rectangle that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    #[inline]
    pub fn contains(self, other: Self) -> bool {
        (self.first.cmple(other.first) & self.last.cmpge(other.last)).all()
    }

    /// The squares of 2^`shift` cells that it has a part of.
    #[inline]
    pub fn coarsened(self, shift: u32) -> Self {
        Self { first: self.first >> shift, last: self.last >> shift }
    }

    /// Its part of one of those.
    #[inline]
    pub fn part_in(self, square: I64Vec2, shift: u32) -> Self {
        Self { first: self.first.max(square << shift), last: self.last.min(((square + 1) << shift) - 1) }
    }

    /// Its part of each.
    #[inline]
    pub fn parts(self, shift: u32) -> impl Iterator<Item = Self> {
        self.coarsened(shift).iter().map(move |square| self.part_in(square, shift))
    }

    pub fn iter(self) -> impl Iterator<Item = I64Vec2> {
        cells_between(self.first, self.last)
    }
}

/// Where the vertices are, and which of them exist.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grid {
    /// The position of vertex (0, 0) in metres.
    pub origin: DVec2,
    pub cell_size: DVec2,
    /// Cells in a metre, if they are a power of two. A product then gives the quotient's bits, sooner.
    per_metre: Option<DVec2>,
    pub first_vertex: I64Vec2,
    pub last_vertex: I64Vec2,
    /// The corners of the ground in metres. The border belongs to it.
    pub min: DVec2,
    pub max: DVec2,
}

impl Grid {
    pub fn endless(cell_size: f64) -> Self {
        let max = DVec2::splat(ENDLESS_CELLS as f64 * cell_size);
        Self {
            origin: DVec2::ZERO,
            cell_size: DVec2::splat(cell_size),
            per_metre: exact_reciprocal(DVec2::splat(cell_size)),
            first_vertex: I64Vec2::splat(-ENDLESS_CELLS),
            last_vertex: I64Vec2::splat(ENDLESS_CELLS),
            min: -max,
            max,
        }
    }

    pub fn finite(origin: DVec2, width: DVec2, cells: I64Vec2) -> Self {
        let cell_size = width / cells.as_dvec2();
        Self {
            origin,
            cell_size,
            per_metre: exact_reciprocal(cell_size),
            first_vertex: I64Vec2::ZERO,
            last_vertex: cells,
            min: origin,
            // The two ways to name the far edge can differ by rounding, and both must be ground.
            max: (origin + width).max(origin + cells.as_dvec2() * cell_size),
        }
    }

    /// The same ground with each cell split evenly, into cells of at most `largest` metres.
    pub fn split_to(&self, largest: f64) -> Self {
        let factor = (self.cell_size / largest).ceil();
        let cell_size = self.cell_size / factor;
        let factor = factor.as_i64vec2();
        let (first_vertex, last_vertex) = (self.first_vertex * factor, self.last_vertex * factor);
        Self { cell_size, per_metre: exact_reciprocal(cell_size), first_vertex, last_vertex, ..*self }
    }

    pub fn hash_into(&self, hash: Random) -> Random {
        let numbers = [self.origin, self.cell_size, self.last_vertex.as_dvec2()];
        numbers.iter().flat_map(DVec2::to_array).fold(hash, |hash, number| hash.branch((number + 0.0).to_bits()))
    }

    pub fn last_cell(&self) -> I64Vec2 {
        self.last_vertex - 1
    }

    pub fn cells(&self) -> Cells {
        Cells { first: self.first_vertex, last: self.last_cell() }
    }

    pub fn triangle_index(&self, id: TriangleId) -> usize {
        2 * (id.cell.y * self.last_vertex.x + id.cell.x) as usize + id.half as usize
    }

    pub fn triangle_id(&self, index: usize) -> TriangleId {
        let cell = (index / 2) as i64;
        let columns = self.last_vertex.x;
        TriangleId::new(I64Vec2::new(cell % columns, cell / columns), Half::BOTH[index % 2])
    }

    pub fn has_vertex(&self, vertex: I64Vec2) -> bool {
        vertex.cmpge(self.first_vertex).all() && vertex.cmple(self.last_vertex).all()
    }

    #[inline]
    pub fn has_cell(&self, cell: I64Vec2) -> bool {
        cell.cmpge(self.first_vertex).all() && cell.cmplt(self.last_vertex).all()
    }

    /// Metres to cells.
    #[inline]
    pub fn in_cells(&self, point: DVec2) -> DVec2 {
        match self.per_metre {
            Some(per_metre) => (point - self.origin) * per_metre,
            None => (point - self.origin) / self.cell_size,
        }
    }

    /// The cell under `point`, or the nearest one if it is off the ground.
    #[inline]
    pub fn nearest_cell(&self, point: DVec2) -> I64Vec2 {
        self.split(self.in_cells(point)).0
    }

    /// `None` off the ground, and for NaN.
    #[inline(always)]
    pub fn locate(&self, point: DVec2) -> Option<Spot> {
        if !(point.cmpge(self.min) & point.cmple(self.max)).all() {
            return None;
        }
        let position = self.in_cells(point);
        let (nearest, vertex) = rounded(position);
        let rounded_up = nearest.cmpgt(position);
        let mut fraction = position - nearest + DVec2::select(rounded_up, DVec2::ONE, DVec2::ZERO);
        let mut cell = vertex - I64Vec2::from(rounded_up);
        if !self.has_cell(cell) {
            // The far border belongs to the last cell.
            std::hint::cold_path();
            (cell, fraction) = self.split(position);
        }
        Some(Spot { id: TriangleId::new(cell, Half::at(fraction)), fraction })
    }

    /// A position in cells as an existing cell and a fraction, from one computation.
    #[inline]
    pub fn split(&self, position: DVec2) -> (I64Vec2, DVec2) {
        let axis = |position: f64, first: i64, last: i64| {
            // `floor` is a library call on baseline x86-64.
            let whole = (position as i64).max(first + 1).min(last - 1);
            let cell = (whole - i64::from(whole as f64 > position)).max(first);
            let fraction = position - cell as f64;
            (cell, if fraction > 1.0 { 1.0 } else { fraction })
        };
        let (i, x) = axis(position.x, self.first_vertex.x, self.last_vertex.x);
        let (j, z) = axis(position.y, self.first_vertex.y, self.last_vertex.y);
        (I64Vec2::new(i, j), DVec2::new(x, z))
    }

    /// The x and z of a vertex in metres.
    #[inline]
    pub fn position(&self, vertex: I64Vec2) -> DVec2 {
        self.origin + vertex.as_dvec2() * self.cell_size
    }

    #[inline]
    pub fn point(&self, vertex: I64Vec2, height: f32) -> DVec3 {
        let position = self.position(vertex);
        DVec3::new(position.x, height.into(), position.y)
    }

    pub fn triangle(&self, id: TriangleId, heights: [f32; 3]) -> Triangle {
        let vertices = id.vertices();
        Triangle { id, vertices: each([0, 1, 2], |k| self.point(vertices[k], heights[k])) }
    }

    pub fn quad(&self, cell: I64Vec2, heights: [f32; 4]) -> Quad {
        Quad { cell, vertices: each([0, 1, 2, 3], |k| self.point(cell + CORNERS[k], heights[k])) }
    }

    /// The upward unit normal of a triangle. It is as exact far from the origin as near it.
    #[inline]
    pub fn normal(&self, half: Half, heights: [f32; 3]) -> DVec3 {
        let slope = half.rise(heights) / self.cell_size;
        DVec3::new(-slope.x, 1.0, -slope.y).normalize()
    }
}

fn exact_reciprocal(size: DVec2) -> Option<DVec2> {
    // A power of two has no bits in its mantissa.
    size.to_array().iter().all(|side| side.to_bits() << 12 == 0).then(|| size.recip())
}

/// `floor` itself is a library call on baseline x86-64.
#[inline]
pub(crate) fn floor(position: f64) -> i64 {
    let whole = position as i64;
    whole - i64::from(whole as f64 > position)
}

/// The triangles of a mesh with `columns` × `rows` vertices, in the order of their indices.
#[cfg(any(feature = "formats", feature = "render"))]
pub(crate) fn mesh_triangles(columns: u32, rows: u32) -> impl Iterator<Item = [u32; 3]> {
    let last = I64Vec2::new(columns.into(), rows.into()) - 2;
    cells_between(I64Vec2::ZERO, last).flat_map(move |cell| cell_triangles(cell, columns))
}

/// Those of one of its cells.
pub(crate) fn cell_triangles(cell: I64Vec2, columns: u32) -> [[u32; 3]; 2] {
    let index = |vertex: I64Vec2| vertex.y as u32 * columns + vertex.x as u32;
    Half::BOTH.map(|half| TriangleId::new(cell, half).vertices().map(index))
}
