//! Shapes and stock height fields, for the tests and the benchmark.

use everground::Terrain;
use everground::rapier3d_f64::parry::shape::HeightFieldFlags;
use everground::rapier3d_f64::parry::utils::Array2;
use everground::rapier3d_f64::prelude::*;

/// One of each kind, about a metre across, with its origin inside it.
pub fn shapes() -> [SharedShape; 6] {
    let corners = [[0.7, -0.3, 0.0], [-0.4, -0.3, 0.6], [-0.4, -0.3, -0.6], [0.0, 0.7, 0.0]].map(Vector::from);
    let bar = (Pose::IDENTITY, SharedShape::cuboid(0.8, 0.25, 0.2));
    let handle = (Pose::from_translation(Vector::X * 0.5), SharedShape::capsule_z(0.6, 0.25));
    [
        SharedShape::ball(0.5),
        SharedShape::cuboid(0.6, 0.3, 0.4),
        SharedShape::capsule_x(0.5, 0.3),
        SharedShape::cylinder(0.3, 0.5),
        SharedShape::convex_hull(&corners).unwrap(),
        SharedShape::compound(vec![bar, handle]),
    ]
}

/// Rapier's own height field, of the ground within `reach` metres of a point.
pub fn stock_tile(terrain: &Terrain, around: Vector, reach: f64) -> ColliderBuilder {
    let patch = terrain.patch_around(around.x, around.z, reach).unwrap();
    let height = |row: usize, column: usize| f64::from(patch.heights[row * patch.columns + column]);
    let (heights, scale) = (Array2::from_fn(patch.rows, patch.columns, height), patch.width);
    let flags = HeightFieldFlags::FIX_INTERNAL_EDGES;
    ColliderBuilder::heightfield_with_flags(heights, Vector::new(scale.x, 1.0, scale.y), flags)
        .translation(patch.centre)
}

/// The point `lift` metres over the ground at (x, z).
pub fn above(terrain: &Terrain, x: f64, z: f64, lift: f64) -> Vector {
    Vector::new(x, terrain.height(x, z).unwrap() + lift, z)
}

/// Metres from the ground up to a point.
pub fn clearance(terrain: &Terrain, point: Vector) -> f64 {
    point.y - terrain.height(point.x, point.z).unwrap()
}
