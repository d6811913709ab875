//! Props as plain arrays, for any engine.

use glam::Vec3;

use super::plants::grow;
use crate::recipe::PropKind;

/// How many triangles a prop's mesh may spend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PropDetail {
    /// Up to a few thousand.
    Near,
    /// Up to a few hundred.
    Middle,
    /// A few dozen at most.
    Far,
}

/// A prop that is 1 high, with its foot at the origin. Scale it by [`Prop::height`](crate::Prop::height).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PropMesh {
    /// It reaches a little below its foot, to meet sloping ground.
    pub positions: Vec<[f32; 3]>,
    /// Unit normals. Those of foliage follow the crown, and hold for both sides of a leaf.
    pub normals: Vec<[f32; 3]>,
    /// sRGB, with the shade of the crown in it. Multiply it by [`Terrain::prop_tint`](crate::Terrain::prop_tint).
    pub colours: Vec<[u8; 3]>,
    /// Three to a triangle. Draw both sides.
    pub indices: Vec<u32>,
}

impl PropKind {
    /// Its mesh, which needs no texture. Each `variant` is another of the kind.
    pub fn mesh(self, detail: PropDetail, variant: u64) -> PropMesh {
        let shape = grow(self, detail, variant, false);
        let colour = |paint: super::Paint| {
            let shade = 0.7 + 0.3 * f32::from(paint.openness) / 255.0;
            (Vec3::from(paint.colour.map(f32::from)) * shade).to_array().map(|level| level as u8)
        };
        PropMesh {
            positions: shape.vertices.iter().map(|vertex| vertex.position).collect(),
            normals: shape.vertices.iter().map(|vertex| vertex.normal).collect(),
            colours: shape.vertices.iter().map(|vertex| colour(vertex.paint)).collect(),
            indices: shape.indices,
        }
    }
}
