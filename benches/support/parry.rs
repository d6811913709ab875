//! parry's two shapes for terrain, in `f32`, its default and faster precision.

use everground::glam::DVec2;
use parry3d::math::Vector;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::{HeightField, TriMesh};
use parry3d::utils::Array2;

use super::height::HeightPeer;
use super::{Peer, Scene};

/// Metres. A finite ray lets parry stop early.
const RAY_LENGTH: f32 = 2000.0;

pub struct Parry<Shape> {
    pub shape: Shape,
    ceiling: f32,
}

impl Peer for Parry<TriMesh> {
    const NAME: &str = "parry_trimesh";

    fn build(scene: &Scene) -> Self {
        let shape = TriMesh::new(scene.vertices().map(Vector::from).collect(), scene.triangles().collect()).unwrap();
        Self { shape, ceiling: scene.ceiling() }
    }
}

impl Peer for Parry<HeightField> {
    const NAME: &str = "parry_heightfield";

    fn build(scene: &Scene) -> Self {
        let heights = Array2::from_fn(scene.side, scene.side, |row, column| scene.heights[row * scene.side + column]);
        let width = 2.0 * scene.reach() as f32;
        Self { shape: HeightField::new(heights, Vector::new(width, 1.0, width)), ceiling: scene.ceiling() }
    }
}

impl<Shape: RayCast> HeightPeer for Parry<Shape>
where
    Self: Peer,
{
    #[inline]
    fn height(&self, point: DVec2) -> Option<f64> {
        let ray = Ray::new(Vector::new(point.x as f32, self.ceiling, point.y as f32), Vector::NEG_Y);
        Some((self.ceiling - self.shape.cast_local_ray(&ray, RAY_LENGTH, true)?).into())
    }
}

/// The height field without a ray: parry finds the cell's triangles, and the caller interpolates.
pub struct ParryCell(HeightField);

impl Peer for ParryCell {
    const NAME: &str = "parry_cell_lookup";

    fn build(scene: &Scene) -> Self {
        Self(Parry::<HeightField>::build(scene).shape)
    }
}

impl HeightPeer for ParryCell {
    #[inline]
    fn height(&self, point: DVec2) -> Option<f64> {
        let point = Vector::new(point.x as f32, 0.0, point.y as f32);
        let (row, column) = self.0.cell_at_point(point)?;
        let (Some(first), Some(second)) = self.0.triangles_at(row, column) else { return None };
        let across = point - first.a;
        let triangle = if across.x + across.z <= first.c.x - first.a.x { first } else { second };
        let (normal, offset) = (triangle.scaled_normal(), point - triangle.a);
        Some((triangle.a.y - (normal.x * offset.x + normal.z * offset.z) / normal.y).into())
    }
}
