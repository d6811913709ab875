//! The library's tests that need no GPU. They are one program, so that they link once.

#[path = "../common/mod.rs"]
mod common;

mod batches;
mod biomes;
mod cache;
mod changed_recipes;
mod chunks;
mod collisions;
mod contacts;
mod continent;
mod course;
mod cruise;
mod edit_text;
mod edited_scenery;
mod edited_water;
mod edits;
mod engines;
#[cfg(feature = "formats")]
mod exported_scenery;
#[cfg(feature = "formats")]
mod exports;
mod fields;
mod forgetting;
mod heights;
mod impacts;
#[cfg(feature = "formats")]
mod imports;
mod layers;
mod long_drives;
mod mainland;
mod mangled;
mod modules;
mod noise_quality;
mod obstacles;
#[cfg(feature = "formats")]
mod opening;
mod oracle;
mod paths;
mod piles;
mod proximity;
mod rally;
mod rays;
mod recipes;
mod regions;
mod released;
mod revisions;
mod rivers;
mod road_graph;
mod roads;
mod rocks;
mod routes;
mod saved_buggies;
mod scenery;
mod streaming;
mod structures;
mod tiers;
mod together;
mod vehicle;
mod villages;
