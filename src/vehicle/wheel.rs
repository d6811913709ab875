//! One wheel: its spring, its damper and its tyre.

use glam::{DMat3, DVec2, DVec3};

use super::body::Body;
use super::bytes::Codec;
use super::ground::GroundSampler;
use super::nearby::InReach;
use super::obstacles;
use super::solver::{Contact, TyreFriction};
use super::tread::{Tread, TyreTravel};
use super::{BuggySettings, Controls, GRAVITY, STEP, wrapped};
use crate::error::Error;
use crate::grid::TriangleId;
use crate::recipe::Surface;

/// The hubs in the chassis frame, in metres: x, the z of each axle, and y at rest and bottomed out.
const HALF_TRACK: f64 = 0.98;
const FRONT: f64 = -1.35;
const REAR: f64 = 1.25;
pub(super) const REST: f64 = -0.12;
const TOP: f64 = 0.14;
pub(super) const WHEELBASE: f64 = REAR - FRONT;

/// A spring's extra force when bottomed out, in static loads. It grows with the square of the travel.
const PROGRESSION: f64 = 4.0;
/// The most that a damper pushes, in static loads, so that a sharp bump does not kick.
const BLOW_OFF: f64 = 8.0;
/// Metres per second at which an unloaded wheel drops. It affects only the picture.
const DROOP_SPEED: f64 = 4.0;
/// Metres above the ground at which grip acts on the chassis, as suspension links make it do.
const ROLL_CENTRE: f64 = 0.3;
/// Sideways force per load and radian of slip. A stiffer rear keeps the buggy straight.
const CORNERING: [f64; 2] = [11.0, 16.0];

/// Where a tyre is on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TyreContact {
    /// The point of the ground or of a solid, in metres.
    pub point: DVec3,
    /// The unit direction in which the ground pushes. On a face it is the triangle's normal.
    pub normal: DVec3,
    /// The triangle that bears the tyre, or that lies under the point on a solid.
    pub triangle: TriangleId,
    /// What the ground is made of. It is looked up 15 times a second.
    pub surface: Surface,
    /// How fast the tread slides over the ground, in metres per second.
    pub slip: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Wheel {
    /// The hub in the chassis frame.
    pub centre: DVec3,
    /// Radians rolled, and the tread's speed in metres per second. They affect only the picture.
    pub spin: f32,
    tread_speed: f32,
    pub surface: Surface,
    /// The index of the recipe's own material that lies there, if that has its own grip.
    pub material: Option<u8>,
    /// Whether it bore on anything in the last step. Bytes keep this, and not the contact.
    pub is_down: bool,
    pub on_solid: Option<Surface>,
    pub contact: Option<TyreContact>,
    /// The last step's friction, from which the solver starts.
    impulse: DVec2,
}

/// A tyre that has ground within its reach.
#[derive(Clone, Copy)]
pub(super) struct Footing {
    tread: Tread,
    /// The hub's y in the chassis frame if the tyre is to touch. It may be beyond the travel.
    height: f64,
    /// From the centre of mass to the ground under the middle of the tread.
    pub arm: DVec3,
    /// The cosine between the suspension and the ground's normal.
    facing: f64,
    /// The share of its grip that the tyre has there.
    grip: f64,
    up: DVec3,
    axle: DVec3,
}

impl Footing {
    pub fn normal(&self) -> DVec3 {
        self.tread.normal
    }

    /// The end of the travel, if this step could reach it.
    pub fn bump_stop(&self, body: &Body) -> Option<Contact> {
        let gap = (TOP - self.height) * self.facing;
        let near = gap < 0.05 - body.velocity_at(self.arm).dot(self.normal()) * STEP;
        near.then_some(Contact { arm: self.arm, normal: self.normal(), gap, friction: 0.0 })
    }
}

impl Wheel {
    pub fn all() -> [Self; 4] {
        [(-HALF_TRACK, FRONT), (HALF_TRACK, FRONT), (-HALF_TRACK, REAR), (HALF_TRACK, REAR)].map(|(x, z)| Self {
            centre: DVec3::new(x, REST, z),
            spin: 0.0,
            tread_speed: 0.0,
            surface: Surface::Grass,
            material: None,
            is_down: false,
            on_solid: None,
            contact: None,
            impulse: DVec2::ZERO,
        })
    }

    pub fn code(&mut self, codec: &mut Codec<'_>) -> Result<(), Error> {
        codec.within("a hub's height", &mut self.centre.y, -1.0..=TOP)?;
        codec.within("a wheel's turn", &mut self.spin, -4.0..=4.0)?;
        codec.within("a tread's speed", &mut self.tread_speed, -1e6..=1e6)?;
        codec.up_to("a tyre's impulse", &mut self.impulse, 1e3)?;
        let mut surface = self.surface as u8;
        codec.within("a tyre's surface", &mut surface, 0..=Surface::ALL.len() as u8 - 1)?;
        self.surface = Surface::ALL[usize::from(surface)];
        codec.option(&mut self.material, || 0)?.map(|material| codec.any(material)).transpose()?;
        codec.flag(&mut self.is_down)
    }

    pub fn is_front(&self) -> bool {
        self.centre.z < 0.0
    }

    fn bearing_surface(&self) -> Surface {
        self.on_solid.unwrap_or(self.surface)
    }

    /// Finds the ground and moves the hub to it. `steer` is the sine and cosine of the wheel's angle.
    pub fn reach_for(
        &mut self,
        ground: &mut GroundSampler<'_>,
        solids: InReach<'_>,
        body: &Body,
        axes: &DMat3,
        (sine, cosine): (f64, f64),
        settings: &BuggySettings,
    ) -> Option<Footing> {
        let bottom = REST - settings.sag;
        let up = axes.y_axis;
        let axle = axes.x_axis * cosine + axes.z_axis * sine;
        let ahead = axes.x_axis * sine - axes.z_axis * cosine;
        let middle = (TOP + bottom) / 2.0;
        let hub = *axes * self.centre.with_y(middle);
        let axes = DMat3::from_cols(axle, up, ahead);
        let sweep = TyreTravel { hub: body.position + hub, axes, radius: settings.wheel_radius, reach: TOP - middle };
        let on_ground = sweep.lower(ground);
        let tread = obstacles::highest_tread(solids, &sweep, ground, on_ground);
        self.on_solid = tread.and_then(|tread| tread.on_solid);
        let Some(tread) = tread else {
            self.centre.y = (self.centre.y - DROOP_SPEED * STEP).max(bottom);
            self.contact = None;
            return None;
        };
        let height = middle + tread.lift;
        self.centre.y = height.min(TOP);
        let Tread { normal, triangle, offset, .. } = tread;
        self.contact = Some(TyreContact {
            point: sweep.hub + offset,
            normal,
            triangle,
            surface: self.bearing_surface(),
            slip: 0.0,
        });
        let arm = hub + if self.on_solid.is_some() { offset } else { offset.reject_from_normalized(axle) };
        let material = self.material.filter(|_| self.on_solid.is_none());
        let grip = ground.terrain.scenery.countries.grip(self.bearing_surface(), material);
        Some(Footing { tread, height, arm, facing: normal.dot(up), grip, up, axle })
    }

    /// The impulse with which the ground presses on the tyre. `other` is the y of the hub across
    /// the axle, to which the anti-roll bar is tied.
    pub fn load(&self, footing: &Footing, other: f64, body: &Body, settings: &BuggySettings) -> f64 {
        let share = if self.is_front() { REAR } else { -FRONT } / (2.0 * WHEELBASE);
        let raised = self.centre.y - REST;
        let squeeze = raised.max(0.0) / (TOP - REST);
        let stretch = raised + settings.anti_roll * (self.centre.y - other);
        let spring = 1.0 + stretch / settings.sag + PROGRESSION * squeeze * squeeze;
        // The hub moves further than the ground does when the two are not square to each other.
        let leverage = 1.0 / footing.facing.max(0.6);
        let closing = -body.velocity_at(footing.arm).dot(footing.normal()) * leverage;
        let critical = 2.0 / (GRAVITY * settings.sag).sqrt();
        // Firmer on the rebound, so that a landing does not bounce.
        let damper = settings.damping * critical * closing * if closing < 0.0 { 1.4 } else { 1.0 };
        (spring + damper.min(BLOW_OFF)).max(0.0) * leverage * share * GRAVITY * STEP
    }

    /// `load` is this tyre's impulse from the ground, and `share` its part of all four's. The
    /// engine's impulse `drive` and the brakes are split by load, as locked differentials split them.
    pub fn friction(
        &self,
        footing: &Footing,
        [load, share, drive]: [f64; 3],
        body: &Body,
        controls: Controls,
        settings: &BuggySettings,
    ) -> TyreFriction {
        let along = footing.normal().cross(footing.axle).normalize();
        let arm = footing.arm + footing.up * ROLL_CENTRE;
        let speed = body.velocity_at(arm).dot(along).abs();
        let material = self.bearing_surface().traits();
        let handbrake = if self.is_front() { 0.0 } else { controls.handbrake };
        // A dragged tyre lets go at speed, but holds a parked buggy.
        let limit = settings.grip * footing.grip * load * (1.0 - 0.4 * handbrake * (speed / 5.0).min(1.0));
        // Left alone at a crawl, it stops and stays on a slope of up to 15°.
        let idle = controls.throttle == 0.0 && speed < 1.0;
        let engine_braking = if idle { 0.27 } else { 0.06 * (1.0 - controls.throttle.abs()) };
        let brakes = controls.brake * settings.braking * share * STEP + handbrake * limit;
        TyreFriction {
            arm,
            along,
            across: along.cross(footing.normal()),
            drive: drive * share * (1.0 - handbrake),
            drag: brakes + (material.rolling_drag + engine_braking) * load,
            limit,
            softness: (speed - 0.5).max(0.0) / (CORNERING[usize::from(!self.is_front())] * load),
            impulse: self.impulse.clamp_length_max(limit),
        }
    }

    /// Turns the wheel by what the solver found.
    pub fn roll(&mut self, tyre: Option<&TyreFriction>, body: &Body, controls: Controls, settings: &BuggySettings) {
        let locked = if self.is_front() { 0.0 } else { controls.handbrake };
        self.impulse = tyre.map_or(DVec2::ZERO, |tyre| tyre.impulse);
        let mut slip = 0.0;
        let tread_speed;
        if let Some(tyre) = tyre {
            let velocity = body.velocity_at(tyre.arm);
            let rolling = velocity.dot(tyre.along);
            // Drive that the ground refuses spins the wheel, by up to 10 m/s.
            let refused = (tyre.drive.abs() - tyre.drag - tyre.impulse.x.abs()).max(0.0);
            let wheelspin = 10.0 * refused / (tyre.drive.abs() + 1e-9);
            tread_speed = (rolling + wheelspin.copysign(tyre.drive)) * (1.0 - locked);
            slip = DVec2::new(tread_speed - rolling, velocity.dot(tyre.across)).length();
        } else {
            let revved = f64::from(self.tread_speed) + 20.0 * controls.throttle * STEP;
            let slowing = 0.2 + 20.0 * controls.brake.max(locked);
            tread_speed = revved.clamp(-settings.reverse_speed, settings.top_speed) * (1.0 - slowing * STEP);
        }
        if let Some(contact) = &mut self.contact {
            contact.slip = slip;
        }
        self.is_down = self.contact.is_some();
        self.tread_speed = tread_speed as f32;
        self.spin = wrapped(f64::from(self.spin) + tread_speed / settings.wheel_radius * STEP) as f32;
    }
}
