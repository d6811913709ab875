//! The ids of triangles, props and structures, wrapped to fit parry's sub-shape and feature ids.

use glam::I64Vec2;

use crate::grid::{Half, TriangleId};
use crate::random::Random;
use crate::recipe::{Builder, Origin, PropId, StructureId};

/// Bits for each axis of the cell. Parry's feature ids have 30 in all.
const BITS: u32 = 14;
/// Wrapped ids repeat after this many cells.
const PERIOD: i64 = 1 << BITS;
/// The one bit that triangles leave free.
const PROP: u32 = 1 << (2 * BITS + 1);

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

/// A hash, which tells neighbours apart.
pub(super) fn of_prop(id: PropId) -> u32 {
    let (rule, [x, z]) = match id.origin {
        Origin::Scattered(rule, square) => (rule, square.as_u64vec2().to_array()),
        Origin::Placed(bits) => (u8::MAX, bits),
    };
    PROP | (Random::new(rule.into()).branch(x).branch(z).bits() as u32 % PROP)
}

/// The solids of one structure have this many ids in a row.
const PARTS: u32 = 1 << 12;

pub(super) fn of_structure(id: StructureId, solid: usize) -> u32 {
    let hash = match id.0 {
        Builder::Edit(hash) => hash,
        Builder::Site(node, number) => Random::new(number.into()).branch(node.x as u64).branch(node.y as u64).bits(),
    };
    PROP | ((hash as u32).wrapping_add(solid as u32 % PARTS) % PROP)
}

pub(super) fn is_of_structure(subshape: u32, id: StructureId) -> bool {
    subshape >= PROP && subshape.wrapping_sub(of_structure(id, 0)) % PROP < PARTS
}
