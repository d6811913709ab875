#![doc = include_str!("../README.md")]

mod chunk;
mod error;
mod grid;
mod query;
mod random;
mod recipe;
mod scenery;
mod settings;
mod source;
mod terrain;

pub use {glam, noise};

pub use crate::chunk::{Chunk, ChunkKey, Mesh, Patch, StreamChanges, StreamSettings, Streamer};
pub use crate::error::Error;
pub use crate::grid::{Half, Quad, Triangle, TriangleId};
pub use crate::recipe::{
    CurveLayer, DuneLayer, ErosionLayer, Gate, Generator, Layer, MaskLayer, NoiseCrateLayer, NoiseLayer, PropKind,
    Recipe, RidgeLayer, Scatter, SurfaceRules, TerraceLayer, WarpLayer,
};
pub use crate::scenery::Surface;
pub use crate::terrain::Terrain;
