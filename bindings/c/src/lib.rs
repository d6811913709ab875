//! The C interface. Its doc comments become include/everground.h, whose opening is in cbindgen.toml.

#![allow(non_camel_case_types, reason = "types have the names that they have in C")]

#[cfg(panic = "abort")]
compile_error!("a panic must unwind, so that it can be returned as an error");

// The header has the functions in this order, which the blank lines keep from being sorted.
mod errors;
mod kinds;
mod pointers;
mod terrain;
mod vectors;

mod points;
mod rays;
mod regions;
mod roads;
mod scenery;

mod meshes;
mod streamer;

mod chunks;
