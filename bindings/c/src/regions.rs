//! The ground as triangles and grids, for physics engines.

use std::mem::MaybeUninit;

use everground::{Triangle, TriangleId};

use crate::errors::{eg_status, status};
use crate::pointers::{answer, given, list, zeroed};
use crate::terrain::{eg_terrain, ground};
use crate::vectors::{eg_vec2, eg_vec3};

/// The lasting name of a triangle. Vertex (i, j) of a recipe is at `(i, j) * cell_size`.
///
///       (i, j) +-------+ (i+1, j)      x is to the right, and z is down
///              | 0   / |
///              |   /   |
///              | /   1 |
///     (i, j+1) +-------+ (i+1, j+1)
#[repr(C)]
pub struct eg_triangle_id {
    pub i: i64,
    pub j: i64,
    pub half: i32,
}

#[repr(C)]
pub struct eg_triangle {
    pub id: eg_triangle_id,
    pub vertices: [eg_vec3; 3],
}

/// Where a rectangle of heights lies. Its frame is at its own centre, so that floats hold it anywhere.
#[repr(C)]
pub struct eg_height_patch {
    pub centre: eg_vec3,
    /// From its first vertex to its last.
    pub width: eg_vec2,
    /// The vertices along x.
    pub columns: usize,
    /// The vertices along z.
    pub rows: usize,
}

impl From<TriangleId> for eg_triangle_id {
    fn from(id: TriangleId) -> Self {
        Self { i: id.cell.x, j: id.cell.y, half: id.half as i32 }
    }
}

impl From<Triangle> for eg_triangle {
    fn from(triangle: Triangle) -> Self {
        Self { id: triangle.id.into(), vertices: triangle.vertices.map(Into::into) }
    }
}

/// The triangle at (x, z), which a full-detail chunk has too.
#[unsafe(no_mangle)]
pub extern "C" fn eg_terrain_triangle(
    terrain: Option<&eg_terrain>,
    x: f64,
    z: f64,
    out: Option<&mut MaybeUninit<eg_triangle>>,
) -> eg_status {
    answer(out, || Ok(ground(terrain)?.triangle(x, z).map(Into::into)))
}

/// The triangles whose bounding boxes touch a box, for your own narrow phase. Its heights may be infinite. It may cover
/// up to 16,384 by 16,384 cells of endless ground.
#[unsafe(no_mangle)]
pub extern "C" fn eg_triangles_in(
    terrain: Option<&eg_terrain>,
    min: eg_vec3,
    max: eg_vec3,
    out: *mut eg_triangle,
    capacity: usize,
) -> i64 {
    list(out, capacity, || Ok(ground(terrain)?.triangles_in(min.into(), max.into())?.map(Into::into)))
}

/// The whole cells within `reach` of (x, z) along each axis, for an engine's own height field. It writes `patch`, and
/// lists the heights above that patch's centre, row by row from the least x and z. NaN is a hole. The surface is the
/// terrain's if cells are split as in `eg_triangle_id`. It need not be square, and ends where the ground does.
#[unsafe(no_mangle)]
pub extern "C" fn eg_patch_around(
    terrain: Option<&eg_terrain>,
    x: f64,
    z: f64,
    reach: f64,
    patch: Option<&mut MaybeUninit<eg_height_patch>>,
    out: *mut f32,
    capacity: usize,
) -> i64 {
    list(out, capacity, || {
        let patch = given("patch", patch)?;
        let found = ground(terrain)?.patch_around(x, z, reach)?;
        let (centre, width) = (found.centre.into(), found.width.into());
        patch.write(eg_height_patch { centre, width, columns: found.columns, rows: found.rows });
        Ok(found.heights)
    })
}

/// Writes the heights of `columns * rows` vertices, row by row, from vertex (i, j) on. A hole, or a vertex off the
/// ground, is NaN.
#[unsafe(no_mangle)]
pub extern "C" fn eg_fill_grid(
    terrain: Option<&eg_terrain>,
    i: i64,
    j: i64,
    columns: usize,
    rows: usize,
    out: *mut f32,
) -> eg_status {
    status(|| {
        let ground = ground(terrain)?;
        let count = columns.checked_mul(rows);
        let count = count.ok_or_else(|| format!("{columns} columns by {rows} rows are more than memory can hold"))?;
        ground.fill_grid([i, j].into(), columns, zeroed(out, count)?);
        Ok(true)
    })
}
