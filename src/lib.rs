#![doc = include_str!("../README.md")]

/// Compiles the manual's examples.
#[cfg(doctest)]
#[doc = concat!(include_str!("../docs/queries.md"), include_str!("../docs/recipes.md"), include_str!("../docs/vehicle.md"))]
#[doc = concat!(include_str!("../docs/editing.md"), include_str!("../docs/continents.md"), include_str!("../docs/courses.md"))]
#[doc = concat!(include_str!("../docs/tour.md"), include_str!("../docs/mainland.md"), include_str!("../docs/villages.md"))]
#[doc = concat!(include_str!("../docs/multiplayer.md"), include_str!("../docs/names.md"))]
#[cfg_attr(feature = "rapier", doc = include_str!("../docs/integration.md"))]
struct Manual;

/// Runs the examples of the last release's manual.
#[cfg(doctest)]
#[doc = include_str!("../tests/released/manual/rust.md")]
#[cfg_attr(feature = "rapier", doc = include_str!("../tests/released/manual/rapier.md"))]
struct ReleasedManual;

mod chunk;
mod error;
mod field;
#[cfg(feature = "formats")]
mod formats;
mod geometry;
mod grid;
mod inner_loop;
mod note;
#[cfg(feature = "rapier")]
mod physics;
mod query;
#[doc(hidden)]
pub mod rally;
mod random;
mod recipe;
#[cfg(feature = "render")]
mod render;
mod rock;
mod scenery;
mod settings;
mod shapes;
mod solid;
mod source;
mod terrain;
mod vehicle;
#[cfg(feature = "viewer")]
#[doc(hidden)]
pub mod viewer;

/// What the program shares with the library's readers and writers. It is not public API.
#[cfg(feature = "app")]
#[doc(hidden)]
pub mod program {
    pub use crate::formats::{number, staging};
}

#[cfg(feature = "rapier")]
pub use rapier3d_f64;
#[cfg(feature = "render")]
pub use wgpu;
pub use {glam, noise};

pub use crate::chunk::{
    Chunk, ChunkCover, ChunkKey, ChunkMesh, ChunkPatch, ChunkTexel, PropTileKey, StreamChanges, StreamSettings,
    Streamer,
};
pub use crate::error::Error;
pub use crate::field::{GeoKeys, Georeference, HeightField};
#[cfg(feature = "formats")]
pub use crate::formats::{Export, ExportOptions, Format, Import, Opened};
pub use crate::grid::{Half, Quad, Triangle, TriangleId};
pub use crate::note::Note;
#[cfg(feature = "rapier")]
pub use crate::physics::{TerrainDispatcher, TerrainShape, move_character};
pub use crate::query::{
    Contact, CourseTile, Crater, Direction, HeightPatch, Hit, Impact, PosedTerrain, Ray, Road, RoadPoint, RoadStart,
    RouteSettings,
};
pub use crate::recipe::layers::*;
pub use crate::recipe::{
    Area, Biome, Bridges, BuildingStyle, ByteOrder, Climate, Drainage, Edit, Encoding, HeightMap, ImportOptions,
    KeyValue, MapUnit, Material, Named, NoData, Obstacle, PropId, PropKind, Recipe, Region, Rivers, Roads, ScatterRule,
    StructureId, Surface, SurfaceRules, VillageRule,
};
#[cfg(feature = "render")]
pub use crate::render::{Camera, Gpu, Mark, PaintedBuggy, Picture, Quality, Renderer, Scene};
pub use crate::scenery::{Prop, Structure, StructureKind, Village};
pub use crate::shapes::{DetailTexture, PropDetail, PropMesh};
pub use crate::solid::{Solid, SolidShape};
pub use crate::terrain::{EditCost, Terrain};
pub use crate::vehicle::{Autopilot, Buggy, BuggyPose, BuggySettings, Controls, Cruise, Fleet, TyreContact, WheelPose};
