//! The meshes that only this renderer draws.

pub mod buggy;
pub mod undergrowth;

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

pub(super) use crate::shapes::{CutOut, Paint, Shape, Vertex, plants};

impl Shape {
    fn ball(&mut self, centre: Vec3, radius: f32, paint: Paint) {
        let profile: [_; 9] =
            std::array::from_fn(|ring| (Vec2::from_angle((ring as f32 - 4.0) * TAU / 16.0) * radius).into());
        self.lathe(centre, Vec3::Y, &profile, 12, paint);
    }
}
