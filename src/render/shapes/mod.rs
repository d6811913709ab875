//! The meshes that only this renderer draws, and the solids that they are built from.

pub mod buggy;
pub mod undergrowth;

use std::f32::consts::TAU;

use glam::{Affine3A, Vec2, Vec3};

pub(super) use crate::shapes::{CutOut, Paint, Shape, Vertex, plants};

impl Shape {
    /// A flat convex polygon that faces away from `inside`.
    fn face(&mut self, corners: &[Vec3], inside: Vec3, paint: Paint) {
        let normal = (corners[2] - corners[0]).cross(corners[corners.len() - 1] - corners[1]);
        let normal = normal * normal.dot(corners[0] - inside).signum();
        self.polygon(corners.iter().map(|&corner| (corner, normal, paint)));
    }

    /// A closed solid through a row of outlines with equally many corners.
    fn loft<const N: usize>(&mut self, outlines: &[[Vec3; N]], paint: Paint) {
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
    fn block(&mut self, place: Affine3A, size: Vec3, paint: Paint) {
        let corner = |x, y, z| place.transform_point3(Vec3::new(x, y, z) * size / 2.0);
        self.loft(
            &[-1.0, 1.0]
                .map(|z| [corner(-1.0, -1.0, z), corner(1.0, -1.0, z), corner(1.0, 1.0, z), corner(-1.0, 1.0, z)]),
            paint,
        );
    }

    fn ball(&mut self, centre: Vec3, radius: f32, paint: Paint) {
        let profile: [_; 9] =
            std::array::from_fn(|ring| (Vec2::from_angle((ring as f32 - 4.0) * TAU / 16.0) * radius).into());
        self.lathe(centre, Vec3::Y, &profile, 12, paint);
    }
}
