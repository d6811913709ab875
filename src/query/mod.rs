//! Questions about the ground, as methods of [`Terrain`](crate::Terrain).

mod batch;
mod height;
