//! Puts each buggy together from its parts.

use glam::{DVec3, Quat, Vec3, vec3};

use super::Quality;
use super::models::{Instance, Look, MeshId, Meshes, Placed};
use super::scene::PaintedBuggy;
use super::shapes::buggy;
use super::sprites::Sprite;
use crate::query::Impact;
use crate::terrain::Terrain;

/// No part is further from the centre of mass, in metres.
const RADIUS: f64 = 2.4;
/// Beyond this many metres a buggy is under a pixel.
const SHOWN_TO: f32 = 4000.0;
/// At any quality, one that passes within this many metres has its detail.
const PASSING: f64 = 45.0;
const SHADED_TO: f64 = 80.0;

pub(super) struct BuggyParts {
    body: MeshId,
    wheel: MeshId,
    arm: MeshId,
    spring: MeshId,
    far: MeshId,
    /// Nearer buggies than this, in metres, have moving parts.
    detailed_to: f64,
}

/// The dark patch under a near buggy. It fades as the buggy leaves the ground.
pub(super) fn shade(
    terrain: &Terrain,
    PaintedBuggy { pose, is_ghost, .. }: &PaintedBuggy,
    eye: DVec3,
) -> Option<Sprite> {
    let distance = Some(pose.position.distance(eye)).filter(|&distance| distance < SHADED_TO && !is_ghost)?;
    let Impact { point: foot, normal, .. } = terrain.floor_below(pose.position)?;
    let chassis = pose.rotation.as_quat();
    let opacity = (1.3 - 0.5 * (pose.position.y - foot.y)).min(4.0 * (1.0 - distance / SHADED_TO)).clamp(0.0, 1.0);
    Some(Sprite::shade(
        foot,
        normal.as_vec3(),
        [chassis * Vec3::X * 1.7, chassis * Vec3::Z * 2.6],
        0.62 * opacity as f32,
    ))
}

impl BuggyParts {
    pub fn new(meshes: &mut Meshes, quality: Quality) -> Self {
        let shapes = [buggy::body(), buggy::wheel(), buggy::arm(), buggy::spring(), buggy::far_buggy()];
        let [body, wheel, arm, spring, far] = shapes.map(|shape| meshes.add(shape));
        Self { body, wheel, arm, spring, far, detailed_to: quality.model_detail().max(PASSING) }
    }

    pub fn place(&self, PaintedBuggy { pose, colour, is_ghost }: &PaintedBuggy, eye: DVec3, placed: &mut Vec<Placed>) {
        let centre = pose.position - eye;
        let chassis = pose.rotation.as_quat();
        let mut put = |mesh, at: Vec3, turn: Quat, scale: Vec3| {
            let mut instance = Instance::new(pose.position + (chassis * at).as_dvec3(), chassis * turn, scale, *colour);
            instance.shown[1] = SHOWN_TO;
            instance.set_look(if *is_ghost { Look::Ghost } else { Look::Plain });
            placed.push(Placed { mesh, instance, centre, radius: RADIUS });
        };
        if centre.length() > self.detailed_to {
            if centre.length() < SHOWN_TO.into() {
                put(self.far, Vec3::ZERO, Quat::IDENTITY, Vec3::ONE);
            }
            return;
        }
        put(self.body, Vec3::ZERO, Quat::IDENTITY, Vec3::ONE);
        for wheel in &pose.wheels {
            let hub = wheel.centre.as_vec3();
            let radius = pose.wheel_radius as f32;
            let turn = Quat::from_rotation_y(-wheel.steer as f32)
                * Quat::from_rotation_x(-(wheel.spin % std::f64::consts::TAU) as f32);
            put(self.wheel, hub, turn, Vec3::splat(radius));

            let mut stretch = |mesh, from: Vec3, to: Vec3| {
                put(
                    mesh,
                    from,
                    Quat::from_rotation_arc(Vec3::Y, (to - from).normalize_or(Vec3::Y)),
                    vec3(1.0, from.distance(to), 1.0),
                );
            };
            let side = hub.x.signum();
            let joint = hub - Vec3::X * hub.x.signum() * radius * 0.25;
            // Two wishbones, one over the other, and a spring up to the cage.
            for (rise, spread) in [(-0.07, -0.26), (-0.07, 0.26), (0.1, -0.18), (0.1, 0.18)] {
                stretch(self.arm, vec3(0.3 * side, rise - 0.03, hub.z + spread), joint + Vec3::Y * rise);
            }
            let top = if hub.z < 0.0 { vec3(0.46 * side, 0.5, -1.2) } else { vec3(0.5 * side, 0.6, 1.12) };
            stretch(self.spring, joint - vec3(0.14 * side, 0.06, 0.0), top);
        }
    }
}
