//! How a terrain's memory is shared out.

/// Set aside for the tables' own fields.
const FIXED_BYTES: usize = 4096;
/// No more of a budget is used.
const MAX_BYTES: usize = u32::MAX as usize;

/// The most bytes for each kind of fact.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    /// Tiles of vertices.
    pub heights: usize,
    /// The planes that rays skip by.
    pub slabs: usize,
    /// The control points of ground in two tiers. Other ground has that much more for slabs.
    pub controls: usize,
    /// Where trunks and boulders stand, and what stands round junctions.
    pub solids: usize,
    /// What piles of edits come to.
    pub piled_heights: usize,
    pub piled_paint: usize,
    pub piled_pools: usize,
}

impl Budget {
    pub const DEFAULT: Self = Self::coarse(16_000_000 - FIXED_BYTES);

    const fn coarse(bytes: usize) -> Self {
        let part = bytes / 64;
        Self {
            heights: 0,
            slabs: 20 * part,
            controls: 16 * part,
            solids: 16 * part,
            piled_heights: 7 * part,
            piled_paint: 4 * part,
            piled_pools: part,
        }
    }

    pub fn with_heights(bytes: usize) -> Self {
        let bytes = bytes.min(MAX_BYTES).saturating_sub(FIXED_BYTES);
        // A slab saves more than its tile does, in a sixtieth of the room. So a small budget is half coarse.
        let coarse = (bytes / 2).min(5_000_000 + bytes / 6);
        Self { heights: bytes - coarse, ..Self::coarse(coarse) }
    }
}
