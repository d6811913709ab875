//! What the rows are called.

pub const HEIGHT: &str = "everground `height`";
pub const HEIGHTS: &str = "everground `heights`";
pub const EVERGROUND: &str = "everground";
pub const ARRAY: &str = "Plain array";
pub const PARRY_CELL: &str = "parry `HeightField`, cell look-up";
pub const PARRY_FIELD: &str = "parry `HeightField`";
pub const PARRY_MESH: &str = "parry `TriMesh`";
pub const OBVHS: &str = "obvhs";
pub const EMBREE: &str = "Embree";
pub const EMBREE_PACKETS: &str = "Embree, packets of 16";
pub const EMBREE_GRID: &str = "Embree, grid geometry";
pub const FAST_NOISE: &str = "FastNoise2";
pub const NOISE_CRATE: &str = "`noise` crate";
