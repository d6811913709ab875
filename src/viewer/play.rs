//! What the user is doing: driving or flying.

use crate::{Error, Ray, Scene, Terrain};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use winit::keyboard::KeyCode;

use super::ViewOptions;
use super::chase::Chase;
use super::flyer::Flyer;
use super::hud::Row;
use super::input::Input;
use super::marks;
use super::pedals::Pedals;
use super::rally::{Rally, buggy_near};
use super::viewpoint::{Viewpoint, floor};
use super::world::World;

/// A buggy that was left further away than this many metres is brought to the flyer.
const WALKING_DISTANCE: f64 = 150.0;
const PICKING_DISTANCE: f64 = 50_000.0;

const DRIVING_KEYS: &[(&str, &str)] = &[
    ("W A S D, arrows", "drive, brake and reverse"),
    ("Space  R", "handbrake, back on the wheels"),
    ("C, drag, wheel", "camera, look, zoom"),
    ("F", "fly"),
];
const FLYING_KEYS: &[(&str, &str)] =
    &[("W A S D, Q E", "fly, sink and rise"), ("Drag, arrows", "look"), ("Wheel, Shift", "speed"), ("F", "drive")];

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Driving,
    Flying,
}

pub struct Play {
    mode: Mode,
    flyer: Flyer,
    chase: Chase,
    /// `None` until there is something to drive.
    rally: Option<Rally>,
    fleet_size: u32,
    picked: Option<DVec3>,
    show_queries: bool,
    /// Smoothed.
    queries_per_second: f64,
}

pub(super) fn ray_through(scene: &Scene, pixel: DVec2, size: UVec2) -> Option<Ray> {
    Ray::new(scene.camera.position, scene.camera.direction(pixel, size), PICKING_DISTANCE).ok()
}

impl Play {
    pub fn new(world: &World, mode: Mode, view: &ViewOptions) -> Result<Self, Error> {
        let start = match mode {
            Mode::Driving => Viewpoint::for_driving(world, view),
            Mode::Flying => Viewpoint::choose(world, view),
        };
        let mut play = Self {
            mode,
            flyer: Flyer::new(start),
            chase: Chase::new(view.camera, start.heading),
            rally: None,
            fleet_size: view.fleet,
            picked: None,
            show_queries: view.queries,
            queries_per_second: 0.0,
        };
        if mode == Mode::Driving || view.fleet > 0 {
            play.bring_buggy(&world.terrain)?;
        }
        Ok(play)
    }

    /// Puts the buggy under the flyer, unless it is near already.
    fn bring_buggy(&mut self, terrain: &Terrain) -> Result<(), Error> {
        let Viewpoint { position, heading, .. } = self.flyer.view;
        let is_near = |rally: &Rally| rally.buggy.position().xz().distance(position.xz()) < WALKING_DISTANCE;
        if !self.rally.as_ref().is_some_and(is_near) {
            let buggy = buggy_near(terrain, position.xz(), heading)?;
            self.rally.get_or_insert_with(|| Rally::new(terrain, buggy, self.fleet_size)).buggy = buggy;
            self.chase = Chase::new(self.chase.mount, heading);
        }
        Ok(())
    }

    /// Puts everything down on a new terrain, where it was on the `old` one.
    pub(super) fn resettle(&mut self, old: &Terrain, terrain: &Terrain) {
        let (at, eye) = (self.flyer.view.position.xz(), &mut self.flyer.view.position);
        eye.y += floor(terrain, at).zip(floor(old, at)).map_or(0.0, |(new, old)| new - old);
        self.picked = None;
        let buggy = self
            .rally
            .take()
            .and_then(|Rally { buggy, .. }| buggy_near(terrain, buggy.position().xz(), buggy.heading()).ok());
        self.rally = buggy.map(|buggy| Rally::new(terrain, buggy, self.fleet_size));
    }

    pub(super) fn press(&mut self, terrain: &Terrain, key: KeyCode, scene: &Scene) -> Result<(), Error> {
        match (key, self.mode) {
            (KeyCode::Digit3, _) => self.show_queries ^= true,
            (KeyCode::KeyF, Mode::Driving) => {
                (self.flyer, self.mode) = (Flyer::new(Viewpoint::of(&scene.camera)), Mode::Flying)
            }
            (KeyCode::KeyF, Mode::Flying) => self.mode = self.bring_buggy(terrain).map(|()| Mode::Driving)?,
            (KeyCode::KeyC, Mode::Driving) => self.chase.next_mount(),
            (KeyCode::KeyR, Mode::Driving) => self.rally.iter_mut().for_each(|rally| rally.rescue(terrain)),
            _ => {}
        }
        Ok(())
    }

    /// Picks the ground under a pixel and sends the fleet there. It returns what to tell the user.
    pub(super) fn pick(&mut self, terrain: &Terrain, scene: &Scene, pixel: DVec2, size: UVec2) -> Option<String> {
        let hit = terrain.cast_ray(&ray_through(scene, pixel, size)?);
        self.picked = hit.map(|hit| hit.point);
        hit.map(|hit| format!("Picked triangle {}, {:.1} m away", hit.triangle, hit.distance))
    }

    /// Moves everything on, and puts it in the scene.
    pub(super) fn advance(&mut self, terrain: &Terrain, input: &Input, seconds: f64, scene: &mut Scene) {
        scene.buggies.clear();
        scene.marks.clear();
        if let Some(rally) = &mut self.rally {
            let pedals = if self.mode == Mode::Driving { Pedals::read(input) } else { Pedals::default() };
            let queries = rally.queries();
            rally.destination = self.picked;
            rally.advance(terrain, seconds, |buggy| pedals.controls(buggy));
            let share = 1.0 - (-2.0 * seconds).exp();
            self.queries_per_second +=
                (rally.queries().saturating_sub(queries) as f64 / seconds.max(1e-6) - self.queries_per_second) * share;
            scene.buggies.extend(rally.painted());
            if self.show_queries {
                scene.marks.extend(marks::under_tyres(terrain, &rally.buggy));
            }
        }
        match &self.rally {
            Some(rally) if self.mode == Mode::Driving => {
                self.chase.adjust(input.look, input.wheel);
                self.chase.follow(&scene.buggies[0].pose, rally.buggy.velocity(), seconds);
                scene.camera = self.chase.camera(terrain, &scene.buggies[0].pose);
            }
            _ => {
                self.flyer.advance(terrain, input, seconds);
                scene.camera = self.flyer.view.camera();
                scene.marks.extend(marks::under_point(terrain, scene.camera.position).filter(|_| self.show_queries));
            }
        }
        scene
            .marks
            .extend(self.picked.into_iter().flat_map(|point| marks::picked(terrain, point, scene.camera.position)));
    }

    fn driven(&self) -> Option<&Rally> {
        self.rally.as_ref().filter(|_| self.mode == Mode::Driving)
    }

    /// Where the user is.
    pub fn viewpoint(&self) -> Viewpoint {
        let driven = self.driven().map(|rally| &rally.buggy);
        driven.map_or(self.flyer.view, |buggy| Viewpoint {
            position: buggy.position(),
            heading: buggy.heading(),
            pitch: 0.0,
        })
    }

    /// The buggy's speed in km/h, while it is driven.
    pub(super) fn speed(&self) -> Option<f64> {
        self.driven().map(|rally| rally.buggy.velocity().length() * 3.6)
    }

    pub(super) fn keys(&self) -> &'static [(&'static str, &'static str)] {
        if self.mode == Mode::Driving { DRIVING_KEYS } else { FLYING_KEYS }
    }

    pub(super) fn figures(&self, terrain: &Terrain) -> Vec<Row> {
        let DVec3 { x, y, z } = self.viewpoint().position;
        let ground = terrain.height(x, z).zip(terrain.surface(x, z));
        let mut rows = vec![
            ("Position", format!("{x:.1}, {y:.1}, {z:.1} m")),
            (
                "Ground",
                ground.map_or("none".into(), |(height, surface)| format!("{surface}, {:.1} m below", y - height)),
            ),
            match self.driven() {
                Some(rally) => ("Distance", format!("{:.2} km", rally.buggy.distance() / 1e3)),
                None => ("Speed", format!("{:.0} m/s", self.flyer.speed)),
            },
        ];
        if let Some(rally) = &self.rally {
            rows.push(("Queries", format!("{:.0} a second", self.queries_per_second)));
            rows.extend((!rally.fleet.is_empty()).then(|| ("Fleet", format!("{} buggies", rally.fleet.len()))));
        }
        rows.extend(
            terrain.triangle(x, z).filter(|_| self.show_queries).map(|triangle| ("Triangle", triangle.id.to_string())),
        );
        rows
    }
}
