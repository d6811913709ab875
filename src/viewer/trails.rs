//! What tyres leave behind: tracks on the ground, and dust, spray and splashes in the air.

use std::collections::VecDeque;

use glam::{DVec3, Vec3, Vec3Swizzles};

use super::convoy::Convoy;
use crate::random::Random;
use crate::render::{Scene, Sprite, SpriteKind};
use crate::{Buggy, Surface, Terrain, TyreContact};

/// So many buggies leave trails, the user's first.
const BUGGIES: usize = 12;
const MAX_TRACKS: usize = 4000;
const MAX_PUFFS: usize = 700;
/// In metres.
const TRACK_LENGTH: f64 = 0.8;
const TRACK_WIDTH: f64 = 0.34;

pub struct Trails {
    tracks: VecDeque<Sprite>,
    /// For each tyre: the two ends of its track's last edge.
    edges: [[Option<[DVec3; 2]>; 4]; BUGGIES],
    puffs: Vec<Puff>,
    random: Random,
}

struct Puff {
    position: DVec3,
    velocity: DVec3,
    /// In seconds.
    age: f64,
    throw: Throw,
}

/// What a tyre throws up from one material.
#[derive(Clone, Copy)]
struct Throw {
    colour: [u8; 4],
    /// Puffs for each metre that it rolls, and for each that it slides.
    rates: [f64; 2],
    /// In seconds, and the radius in metres at its start and its end.
    life: f64,
    radii: [f64; 2],
    /// Drops and clods fall. Dust hangs.
    falls: bool,
}

impl Default for Trails {
    fn default() -> Self {
        Self { tracks: VecDeque::new(), edges: [[None; _]; _], puffs: Vec::new(), random: Random::new(1) }
    }
}

/// The opacity of a track from 0 to 1, for a tyre that slides at `slip` metres a second.
fn track_depth(surface: Surface, slip: f64) -> f64 {
    let skid = ((slip - 2.0) / 6.0).clamp(0.0, 1.0);
    match surface {
        Surface::Water => 0.0,
        Surface::Asphalt | Surface::Rock => 0.6 * skid,
        Surface::Sand | Surface::Snow => 0.36 + 0.1 * skid,
        _ => 0.3 + 0.3 * skid,
    }
}

/// `ground` is the surface's own sRGB colour.
fn throws(surface: Surface, ground: Vec3) -> [Option<Throw>; 2] {
    let tinted = |colour: Vec3, opacity| colour.extend(opacity).to_array().map(|level: f32| level as u8);
    let dust = |colour, opacity, rates| Throw {
        colour: tinted(colour, opacity),
        rates,
        life: 1.9,
        radii: [0.3, 1.9],
        falls: false,
    };
    let bits = |colour, radius, rates| Throw {
        colour: tinted(colour, 235.0),
        rates,
        life: 0.7,
        radii: [radius; 2],
        falls: true,
    };
    let pale = ground.lerp(Vec3::splat(235.0), 0.35);
    let white = Vec3::new(235.0, 242.0, 248.0);
    match surface {
        Surface::Water => [
            Some(Throw {
                life: 0.9,
                radii: [0.2, 0.9],
                ..Throw { colour: tinted(white, 170.0), ..bits(white, 0.0, [1.6, 1.0]) }
            }),
            Some(bits(white, 0.035, [5.0, 2.0])),
        ],
        Surface::Sand | Surface::Dirt => {
            [Some(dust(pale, 150.0, [0.8, 1.2])), Some(bits(ground * 0.8, 0.025, [0.6, 4.0]))]
        }
        Surface::Gravel => [Some(dust(pale, 110.0, [0.6, 1.2])), Some(bits(ground * 0.7, 0.03, [0.8, 4.0]))],
        Surface::Snow => {
            [Some(Throw { life: 1.0, ..dust(white, 150.0, [0.6, 1.2]) }), Some(bits(white, 0.03, [1.0, 4.0]))]
        }
        Surface::Grass => [None, Some(bits(ground * Vec3::new(1.1, 0.85, 0.8), 0.035, [0.3, 5.0]))],
        _ => [Some(dust(Vec3::splat(200.0), 80.0, [0.0, 1.2])), None],
    }
}

impl Trails {
    pub fn advance(&mut self, terrain: &Terrain, convoy: &Convoy, seconds: f64) {
        self.puffs.retain_mut(|puff| {
            let (drag, gravity) = if puff.throw.falls { (0.6, -9.81) } else { (2.2, 0.7) };
            puff.velocity = (puff.velocity + DVec3::Y * gravity * seconds) / (1.0 + drag * seconds);
            puff.position += puff.velocity * seconds;
            puff.age += seconds;
            puff.age < puff.throw.life
        });
        for (index, buggy) in convoy.buggies().take(BUGGIES).enumerate() {
            for (tyre, contact) in buggy.tyre_contacts().into_iter().enumerate() {
                let edge = self.edges[index][tyre];
                self.edges[index][tyre] = contact.map(|contact| self.lay_track(buggy, &contact, edge));
                contact.inspect(|contact| self.throw_up(terrain, buggy, contact, seconds));
            }
        }
    }

    /// Returns the track's new last edge.
    fn lay_track(&mut self, buggy: &Buggy, contact: &TyreContact, last: Option<[DVec3; 2]>) -> [DVec3; 2] {
        let moved = last.map_or(buggy.rotation() * DVec3::NEG_Z, |[left, right]| contact.point - left.midpoint(right));
        let aside = moved.cross(contact.normal).normalize_or_zero() * (TRACK_WIDTH / 2.0);
        let edge = [contact.point - aside, contact.point + aside];
        let Some(last) = last.filter(|_| moved.length() < 20.0 * TRACK_LENGTH) else { return edge };
        if moved.length() < TRACK_LENGTH {
            return last;
        }
        let opacity = (255.0 * track_depth(contact.surface, contact.slip)) as u8;
        if opacity > 0 {
            let colour = if contact.surface == Surface::Snow { [40, 60, 95, opacity] } else { [22, 16, 10, opacity] };
            self.tracks.truncate(MAX_TRACKS - 1);
            self.tracks.push_front(Sprite {
                corners: [last[0], last[1], edge[0], edge[1]],
                colour,
                kind: SpriteKind::Track,
            });
        }
        edge
    }

    fn throw_up(&mut self, terrain: &Terrain, buggy: &Buggy, contact: &TyreContact, seconds: f64) {
        let velocity = buggy.velocity();
        let survey = terrain.survey(contact.point.xz());
        // A tyre learns its surface only now and then, which is too late for a splash.
        let level = terrain.scenery.water_in(&survey).filter(|&level| level > contact.point.y);
        if level.is_some_and(|level| level > contact.point.y + 1.3) {
            return;
        }
        let surface = level.map_or(contact.surface, |_| Surface::Water);
        let origin = contact.point.with_y(level.unwrap_or(contact.point.y) + 0.12);
        let outwards =
            (contact.point - buggy.position()).with_y(0.0).reject_from(buggy.rotation() * DVec3::Z).normalize_or_zero();
        let vigour = (velocity.length() + contact.slip).min(22.0) * if level.is_some() { 0.24 } else { 0.14 };
        for throw in throws(surface, terrain.scenery.countries.palette(&survey).of(surface)).into_iter().flatten() {
            let metres = [velocity.length() - 3.0, contact.slip - 2.0].map(|speed| speed.max(0.0) * seconds);
            let count = metres[0] * throw.rates[0] + metres[1] * throw.rates[1] + self.random.between(0.0, 1.0);
            for _ in 0..(count as usize).min(MAX_PUFFS.saturating_sub(self.puffs.len())) {
                let [x, y, z, past] = [(); 4].map(|()| self.random.between(0.0, 1.0));
                let spread = (DVec3::new(x - 0.5, 0.3 + y, z - 0.5) + outwards * 0.5) * vigour;
                let position = origin - velocity * past * seconds;
                let age = past * seconds;
                self.puffs.push(Puff { position, velocity: velocity * 0.4 + spread, age, throw });
            }
        }
    }

    pub fn show(&self, scene: &mut Scene) {
        let fading = |(age, track): (usize, &Sprite)| {
            let left = (4.0 * (1.0 - age as f64 / MAX_TRACKS as f64)).min(1.0);
            let [red, green, blue, opacity] = track.colour;
            Sprite { colour: [red, green, blue, (f64::from(opacity) * left) as u8], ..*track }
        };
        scene.sprites.extend(self.tracks.iter().enumerate().map(fading));
        let camera = scene.camera;
        scene.sprites.extend(self.puffs.iter().map(|Puff { position, age, throw, .. }| {
            let share = age / throw.life;
            let [red, green, blue, opacity] = throw.colour;
            let radius = throw.radii[0] + (throw.radii[1] - throw.radii[0]) * share.sqrt();
            // Near the eye a puff would fill the picture.
            let clear = ((position.distance(camera.position) - 1.5) / (2.5 * radius)).clamp(0.0, 1.0);
            let left = if radius > 0.1 { (1.0 - share).powi(2) * clear } else { clear };
            let [right, up] = [DVec3::X, DVec3::Y].map(|axis| camera.rotation * axis * radius);
            let corners = [-right - up, right - up, up - right, right + up].map(|corner| position + corner);
            Sprite { corners, colour: [red, green, blue, (f64::from(opacity) * left) as u8], kind: SpriteKind::Puff }
        }));
    }
}
