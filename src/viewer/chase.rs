//! Cameras that follow the buggy.

use std::f64::consts::{PI, TAU};

use crate::{BuggyPose, Camera, Ray, Terrain};
use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};

use super::viewpoint::{above_ground, floor, towards};
use crate::settings::choices;

/// Seconds for the chase camera to swing most of the way round behind the buggy.
const SWING: f64 = 0.35;
/// What the cameras look at: this far above the centre of mass, in metres.
const AIM: f64 = 0.7;

choices! {
    /// Where the camera is while driving.
    pub enum Mount {
        /// Behind the buggy.
        Chase = "chase",
        /// On its bonnet.
        Bonnet = "bonnet",
        /// Circling it.
        Orbit = "orbit",
    }
}

pub struct Chase {
    pub mount: Mount,
    /// Radians. `heading` and `slope` lag the buggy's own; `offset` is what the user has added.
    heading: f64,
    slope: f64,
    offset: DVec2,
    zoom: f64,
    /// Smoothed, in metres a second.
    speed: f64,
}

impl Chase {
    pub fn new(mount: Mount, heading: f64) -> Self {
        Self { mount, heading, slope: 0.0, offset: DVec2::ZERO, zoom: 1.0, speed: 0.0 }
    }

    pub fn next_mount(&mut self) {
        let mounts = Mount::ALL;
        self.mount = mounts[(self.mount as usize + 1) % mounts.len()];
        self.offset = DVec2::ZERO;
    }

    /// `look` is radians to the right and down, and `wheel` is notches.
    pub fn adjust(&mut self, look: DVec2, wheel: f64) {
        self.offset = (self.offset + look).clamp(DVec2::new(f64::MIN, -0.6), DVec2::new(f64::MAX, 1.25));
        self.zoom = (self.zoom * 0.87_f64.powf(wheel)).clamp(0.45, 40.0);
    }

    pub fn follow(&mut self, pose: &BuggyPose, velocity: DVec3, seconds: f64) {
        let share = 1.0 - (-seconds / SWING).exp();
        let nose = pose.rotation * DVec3::NEG_Z;
        let shortest = |angle: f64| (angle + PI).rem_euclid(TAU) - PI;
        self.speed += (velocity.length() - self.speed) * share;
        if self.mount != Mount::Orbit {
            // Leaning towards the way it moves shows slides, and keeps the view calm in a tumble.
            let ahead = nose + velocity * 0.06 * velocity.dot(nose).clamp(0.0, 1.0);
            self.heading += shortest(ahead.x.atan2(-ahead.z) - self.heading) * share;
            self.slope += (0.6 * nose.y - self.slope) * share * 0.4;
            self.offset -= DVec2::new(shortest(self.offset.x), self.offset.y) * share * (self.speed / 60.0).min(0.3);
        }
    }

    pub fn camera(&self, terrain: &Terrain, pose: &BuggyPose) -> Camera {
        let rush = (self.speed / 40.0).min(1.0);
        let mut camera = match self.mount {
            Mount::Chase => self.circling(terrain, pose, DVec2::new(0.0, 0.2 - self.slope), 6.2 + 1.2 * rush, 0.1),
            Mount::Orbit => self.circling(terrain, pose, DVec2::new(-2.2, 0.16), 5.4, -0.03),
            Mount::Bonnet => {
                let eye = above_ground(terrain, pose.position + pose.rotation * DVec3::new(0.0, 0.84, -0.5));
                let mut camera = Camera::new(eye, self.offset.x, -0.08 - self.offset.y);
                camera.rotation = DQuat::normalize(pose.rotation * camera.rotation);
                camera
            }
        };
        if self.mount != Mount::Orbit {
            camera.field_of_view += 0.2 * rush;
        }
        camera
    }

    /// A camera `distance` metres off, turned by `angles`, that looks `lift` radians over the buggy.
    fn circling(&self, terrain: &Terrain, pose: &BuggyPose, angles: DVec2, distance: f64, lift: f64) -> Camera {
        let aim = pose.position + DVec3::Y * AIM;
        let angles = angles + self.offset;
        let back = -towards(self.heading + angles.x) * angles.y.cos();
        let mut eye = above_ground(terrain, aim + DVec3::new(back.x, angles.y.sin(), back.y) * distance * self.zoom);
        eye.y = eye.y.max(floor(terrain, eye.xz()).map_or(eye.y, |floor| floor + 0.4).min(aim.y + 3.0));
        // A crest between them would hide the buggy, so come in front of it.
        if let Some(hit) = Ray::between(aim, eye).ok().and_then(|ray| terrain.cast_ray(&ray)) {
            eye = above_ground(terrain, hit.point.lerp(eye, (2.5 - hit.distance).max(0.0) / distance));
        }
        // So would a wall or a roof.
        let wall = Ray::between(aim, eye).ok().and_then(|ray| terrain.sweep_sphere_with_props(&ray, 0.3).ok()?);
        if let Some(wall) = wall.filter(|wall| wall.structure.is_some()) {
            eye = aim + (eye - aim).clamp_length_max(wall.distance.max(1.5));
        }
        let mut camera = Camera::looking_at(eye, aim);
        camera.rotation *= DQuat::from_rotation_x(lift);
        camera
    }
}
