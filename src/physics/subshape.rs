//! Triangle ids, wrapped to fit parry's sub-shape and feature ids.

use glam::I64Vec2;

use crate::grid::{Half, TriangleId};

/// Bits for each axis of the cell. Parry's feature ids have 30 in all.
const BITS: u32 = 14;
/// Wrapped ids repeat after this many cells.
const PERIOD: i64 = 1 << BITS;

pub(super) fn wrap(id: TriangleId) -> u32 {
    let cell = (id.cell & (PERIOD - 1)).as_uvec2();
    (cell.y << BITS | cell.x) << 1 | id.half as u32
}

/// Of the triangles with this wrapped id, the one nearest to a cell.
pub(super) fn unwrap(subshape: u32, near: I64Vec2) -> TriangleId {
    let wrapped = I64Vec2::new((subshape >> 1).into(), (subshape >> (BITS + 1)).into());
    let offset = ((wrapped - near + PERIOD / 2) & (PERIOD - 1)) - PERIOD / 2;
    TriangleId::new(near + offset, Half::BOTH[subshape as usize & 1])
}
