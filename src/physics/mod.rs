//! A terrain as one Rapier collider.
//!
//! Parry's own triangle tests do the geometry. Each runs in a frame that is centred on the other
//! shape, so distance from the origin costs no precision beyond that of the shape's position.

mod advancement;
mod casts;
mod character;
mod core_ball;
mod dispatcher;
mod manifolds;
mod normals;
mod parts;
mod plane;
mod proximity;
mod replace;
mod search;
mod shape;
mod solids;
mod subshape;
mod supports;

pub use self::character::move_character;
pub use self::dispatcher::TerrainDispatcher;
pub use self::shape::TerrainShape;
