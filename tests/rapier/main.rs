//! The feature `rapier`, against stock height fields and plain geometry.

mod bodies;
#[path = "../common/mod.rs"]
mod common;
mod controllers;
mod drops;
mod edits;
mod large;
mod props;
mod queries;
mod set_up;
mod structures;
mod support;
