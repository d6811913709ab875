//! Meshes that are built in code.

mod buildings;
mod fields;
pub mod plants;
pub mod signs;
mod textures;

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Quat, Vec2, Vec3};

pub use self::buildings::Building;
pub use self::fields::{FIELD_SAMPLES, Field};
pub use self::plants::{PropDetail, PropMesh};
pub use self::textures::DetailTexture;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Vertex {
    position: [f32; 3],
    normal: [f32; 3],
    paint: Paint,
}

/// What a surface looks like. Shares go from 0 to 255.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Paint {
    /// sRGB.
    pub colour: [u8; 3],
    /// The share of the sky that it sees.
    pub openness: u8,
    /// How far the instance's tint multiplies the colour.
    pub tinted: u8,
    pub gloss: u8,
    pub glow: u8,
    pub leafy: u8,
    /// The place on a card that leaves are cut out of, which [`CutOut`] that is, and how far the wind moves it.
    pub card: [u8; 2],
    pub cut_out: u8,
    pub sway: u8,
}

/// `models.wgsl` knows them by number.
#[derive(Clone, Copy)]
pub enum CutOut {
    Needles = 85,
    Leaves = 170,
    Leaflets = 255,
}

impl Paint {
    pub const fn new(colour: [u8; 3], gloss: u8) -> Self {
        Self { colour, openness: 255, tinted: 0, gloss, glow: 0, leafy: 0, card: [0; 2], cut_out: 0, sway: 0 }
    }

    /// Stones, tiles or boards in level courses. `centimetres` are the height and the length of one.
    pub const fn laid(colour: [u8; 3], centimetres: [u8; 2]) -> Self {
        Self { card: centimetres, ..Self::new(colour, 0) }
    }
}

/// A list of triangles in the making. Both sides of each are drawn.
#[derive(Default)]
pub struct Shape {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
}

impl Shape {
    fn vertex(&mut self, position: Vec3, normal: Vec3, paint: Paint) -> u32 {
        self.vertices.push(Vertex { position: position.into(), normal: normal.normalize_or(Vec3::Y).into(), paint });
        self.vertices.len() as u32 - 1
    }

    /// A convex polygon, with a normal and a paint at each corner.
    pub fn polygon(&mut self, corners: impl IntoIterator<Item = (Vec3, Vec3, Paint)>) {
        let corners: Vec<_> =
            corners.into_iter().map(|(position, normal, paint)| self.vertex(position, normal, paint)).collect();
        self.indices.extend(corners[1..].windows(2).flat_map(|pair| [corners[0], pair[0], pair[1]]));
    }

    /// A flat convex polygon that faces away from `inside`.
    pub fn face(&mut self, corners: &[Vec3], inside: Vec3, paint: Paint) {
        let normal = (corners[2] - corners[0]).cross(corners[corners.len() - 1] - corners[1]);
        let normal = normal * normal.dot(corners[0] - inside).signum();
        self.polygon(corners.iter().map(|&corner| (corner, normal, paint)));
    }

    /// A closed solid through a row of outlines with equally many corners.
    pub fn loft<const N: usize>(&mut self, outlines: &[[Vec3; N]], paint: Paint) {
        let middle =
            |outlines: &[[Vec3; N]]| outlines.as_flattened().iter().sum::<Vec3>() / (N * outlines.len()) as f32;
        for (pair, k) in outlines.windows(2).flat_map(|pair| (0..N).map(move |k| (pair, k))) {
            self.face(&[pair[0][k], pair[0][(k + 1) % N], pair[1][(k + 1) % N], pair[1][k]], middle(pair), paint);
        }
        for end in [outlines[0], outlines[outlines.len() - 1]] {
            self.face(&end, middle(outlines), paint);
        }
    }

    /// A box with sides of `size`, moved by `place`.
    pub fn block(&mut self, place: Affine3A, size: Vec3, paint: Paint) {
        let corner = |x, y, z| place.transform_point3(Vec3::new(x, y, z) * size / 2.0);
        self.loft(
            &[-1.0, 1.0]
                .map(|z| [corner(-1.0, -1.0, z), corner(1.0, -1.0, z), corner(1.0, 1.0, z), corner(-1.0, 1.0, z)]),
            paint,
        );
    }

    /// Adds another, turned and then moved.
    pub fn append(&mut self, other: Self, rotation: Quat, offset: Vec3) {
        let first = self.vertices.len() as u32;
        self.indices.extend(other.indices.iter().map(|index| first + index));
        for Vertex { position, normal, paint } in other.vertices {
            self.vertex(offset + rotation * Vec3::from(position), rotation * Vec3::from(normal), paint);
        }
    }

    /// A quad that leaves are cut out of. It runs from its first two corners to the other two.
    pub fn card(&mut self, corners: [(Vec3, Vec3, Paint); 4], cut_out: CutOut) {
        let places = [[0, 0], [255, 0], [255, 255], [0, 255]];
        let corner = |((position, normal, paint), card): ((Vec3, Vec3, Paint), _)| {
            (position, normal, Paint { card, cut_out: cut_out as u8, ..paint })
        };
        self.polygon(corners.into_iter().zip(places).map(corner));
    }

    /// Turns a profile of (radius, distance along `axis`) about the line through `base`. The outside
    /// is to the right of the profile's direction.
    pub fn lathe(&mut self, base: Vec3, axis: Vec3, profile: &[[f32; 2]], sides: u32, paint: Paint) {
        let turn = Quat::from_rotation_arc(Vec3::Y, axis.normalize());
        let first = self.vertices.len() as u32;
        for (ring, &[radius, along]) in profile.iter().enumerate() {
            let tangent =
                Vec2::from(profile[(ring + 1).min(profile.len() - 1)]) - Vec2::from(profile[ring.saturating_sub(1)]);
            for side in 0..sides {
                let out = Quat::from_rotation_y(side as f32 * TAU / sides as f32) * Vec3::X;
                self.vertex(
                    base + turn * (out * radius + Vec3::Y * along),
                    turn * (out * tangent.y - Vec3::Y * tangent.x),
                    paint,
                );
            }
        }
        for (ring, side) in (1..profile.len() as u32).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
            let [a, b] = [side, (side + 1) % sides].map(|side| first + (ring - 1) * sides + side);
            self.indices.extend([a, b, a + sides, b, b + sides, a + sides]);
        }
    }

    /// A round bar through `points`.
    pub fn tube(&mut self, points: &[Vec3], radius: f32, sides: u32, paint: Paint) {
        for pair in points.windows(2) {
            // The ends stick out a little, which closes the bends.
            let length = pair[0].distance(pair[1]);
            let cap = radius * 0.6;
            self.lathe(
                pair[0],
                pair[1] - pair[0],
                &[[0.0, -cap], [radius, 0.0], [radius, length], [0.0, length + cap]],
                sides,
                paint,
            );
        }
    }
}
