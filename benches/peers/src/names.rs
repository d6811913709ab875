//! What the rows and columns are called.

pub const EVERGROUND: &str = "everground";
pub const CACHED: &str = "everground, cache";
pub const COLD: &str = "everground, cold";
pub const FIELD: &str = "everground, `from_field`";
pub const ARRAY: &str = "Plain array";
pub const PARRY_CELL: &str = "parry `HeightField`, cell look-up";
pub const PARRY_FIELD: &str = "parry `HeightField`";
pub const PARRY_MESH: &str = "parry `TriMesh`";
pub const OBVHS: &str = "obvhs";
pub const EMBREE: &str = "Embree";
pub const EMBREE_PACKETS: &str = "Embree, packets of 16";
pub const EMBREE_GRID: &str = "Embree, grid geometry";

pub const SCATTERED: &str = "Height, scattered";
pub const PATH: &str = "Height, path";
pub const LIDAR: &str = "Lidar";
pub const LIDAR_BATCHED: &str = "Lidar, batched";
pub const SPHERE: &str = "Sphere";

/// The budget of the rows with a cache.
pub const CACHE_BYTES: usize = 32_000_000;
/// The world that the program opens on.
pub const OPENING: &str = "mainland";
/// The presets that people drive on. The first is the library's default.
pub const LANDFORMS: [&str; 5] = ["highlands", "alpine", "dunes", "canyons", "islands"];

/// The presets that can be raced: a scene has cells of 1 m.
pub fn raced_presets() -> Vec<&'static str> {
    let has_metre_cells = |name: &&str| everground::Recipe::preset(name, 1).is_ok_and(|recipe| recipe.cell_size == 1.0);
    everground::Recipe::PRESETS.iter().copied().filter(has_metre_cells).collect()
}
