//! What the user is doing: driving or flying.

use crate::rally::StageKey;
use crate::vehicle::{RoadWalk, bearing};
use crate::{Buggy, Error, Ray, Scene, Terrain};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::ViewOptions;
use super::chase::Chase;
use super::convoy::{Convoy, buggy_at, buggy_near, drive};
use super::driver::Driver;
use super::flyer::Flyer;
use super::hud::{Row, distance};
use super::input::{Command, Input};
use super::marks;
use super::pedals::Pedals;
use super::rally::Rally;
use super::satnav::Satnav;
use super::trails::Trails;
use super::viewpoint::{Viewpoint, floor, towards};
use super::world::World;

/// A buggy that was left further away than this many metres is brought to the flyer.
const WALKING_DISTANCE: f64 = 150.0;
/// A destination within this many metres has been reached.
const ARRIVED: f64 = 15.0;
/// A destination within this many metres of a road is reached by road.
const BY_ROAD: f64 = 60.0;
const PICKING_DISTANCE: f64 = 50_000.0;

const NO_GROUND: &str = "There is no ground there";

const DRIVING_KEYS: &[(&str, &str)] = &[
    ("W A S D, arrows", "drive, brake and reverse"),
    ("Space  R", "handbrake, back on the wheels"),
    ("V", "cruise, to the destination if there is one"),
    ("T  N", "start the rally stage, or the next one"),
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
    convoy: Option<Convoy>,
    /// The size of the fleet, and the most traffic.
    company: [u32; 2],
    driver: Driver,
    pub rally: Rally,
    trails: Trails,
    /// It is also the destination.
    picked: Option<DVec3>,
    /// The way there, if it is by road.
    pub(super) satnav: Option<Satnav>,
    show_queries: bool,
    /// Smoothed.
    queries_per_second: f64,
}

/// As `--at` takes it.
fn in_whole_metres(at: DVec2) -> String {
    format!("{},{}", at.x.round() + 0.0, at.y.round() + 0.0)
}

pub(super) fn ray_through(scene: &Scene, pixel: DVec2, size: UVec2) -> Option<Ray> {
    Ray::new(scene.camera.position, scene.camera.direction(pixel, size), PICKING_DISTANCE).ok()
}

impl Play {
    pub fn new(world: &World, mode: Mode, view: &ViewOptions, stage: StageKey) -> Result<Self, Error> {
        let start = match mode {
            Mode::Driving => Viewpoint::for_driving(world, view),
            Mode::Flying => Viewpoint::choose(world, view),
        };
        let mut play = Self {
            mode,
            flyer: Flyer::new(start),
            chase: Chase::new(view.camera, start.heading),
            convoy: None,
            company: [view.fleet, view.traffic],
            driver: Driver::default(),
            rally: Rally::new(stage),
            trails: Trails::default(),
            picked: None,
            satnav: None,
            show_queries: view.queries,
            queries_per_second: 0.0,
        };
        if mode == Mode::Driving || view.fleet > 0 {
            let place = if world.place.is_some() { buggy_at } else { buggy_near };
            play.take_buggy(&world.terrain, place(&world.terrain, start.position.xz(), start.heading)?);
        }
        Ok(play)
    }

    /// Puts the buggy under the flyer, unless it is near already.
    fn bring_buggy(&mut self, terrain: &Terrain) -> Result<(), Error> {
        let Viewpoint { position, heading, .. } = self.flyer.view;
        let is_near = |convoy: &Convoy| convoy.buggy.position().xz().distance(position.xz()) < WALKING_DISTANCE;
        if !self.convoy.as_ref().is_some_and(is_near) {
            self.rally.stop();
            self.take_buggy(terrain, buggy_near(terrain, position.xz(), heading)?);
        }
        Ok(())
    }

    fn take_buggy(&mut self, terrain: &Terrain, buggy: Buggy) {
        self.convoy.get_or_insert_with(|| Convoy::new(terrain, buggy, self.company)).buggy = buggy;
        self.chase = Chase::new(self.chase.mount, buggy.heading());
        self.driver.set_cruising(false);
    }

    /// Puts the buggy on the line, and returns what to tell the user.
    pub fn start_stage(&mut self, terrain: &Terrain) -> Result<String, Error> {
        let buggy = self.rally.start(terrain)?;
        self.take_buggy(terrain, buggy);
        self.mode = Mode::Driving;
        self.picked = None;
        let best = self.rally.standing().and_then(|standing| standing.best);
        let best = best.map_or(String::new(), |time| format!(" The time to beat is {time}."));
        Ok(format!("Stage {}: the clock starts with the throttle.{best}", self.rally.key.seed))
    }

    /// It may be a village, with a `name`. Returns what to tell the user.
    pub(super) fn set_destination(&mut self, terrain: &Terrain, at: DVec2, name: Option<String>) -> String {
        let Some(ground) = floor(terrain, at) else { return NO_GROUND.into() };
        let name = name.unwrap_or_else(|| in_whole_metres(at));
        let here = self.viewpoint().position.xz();
        let by_road = terrain.nearest_road(at.x, at.y, BY_ROAD).map(|_| Satnav::new(terrain, here, at, name.clone()));
        let message = match &by_road {
            Some(Ok(satnav)) => format!(
                "The destination is {} by road. The cruise will drive there",
                satnav.summary().replacen(&name, &format!("{name},"), 1)
            ),
            Some(Err(_)) => format!("The destination is {name}, but no road leads there from here"),
            None => format!("The destination is {name}"),
        };
        self.satnav = by_road.and_then(Result::ok);
        self.picked = Some(self.satnav.as_ref().map_or(DVec3::new(at.x, ground, at.y), Satnav::end));
        self.driver.start_afresh();
        message
    }

    /// Returns what to tell the user.
    pub(super) fn jump(&mut self, terrain: &Terrain, at: DVec2) -> Result<String, Error> {
        let Some(ground) = floor(terrain, at) else { return Ok(NO_GROUND.into()) };
        // A click cannot be aimed at a road, so one that is near is taken.
        let road = RoadWalk::join(terrain, at, towards(self.viewpoint().heading), 150.0)
            .filter(|_| self.mode == Mode::Driving);
        let at = road.map_or(at, |road| road.point.xz());
        let view = self.viewpoint();
        let heading = road.map_or(view.heading, |road| bearing(road.direction));
        self.flyer.view =
            Viewpoint { position: DVec3::new(at.x, ground + view.altitude(terrain), at.y), heading, ..view };
        if self.mode == Mode::Driving {
            self.rally.stop();
            self.take_buggy(terrain, buggy_near(terrain, at, heading)?);
        }
        Ok(format!("Jumped to {}", in_whole_metres(at)))
    }

    /// Puts everything down on a new terrain, where it was on the `old` one.
    pub(super) fn resettle(&mut self, old: &Terrain, terrain: &Terrain) {
        let at = self.flyer.view.position.xz();
        let eye = &mut self.flyer.view.position;
        eye.y += floor(terrain, at).zip(floor(old, at)).map_or(0.0, |(new, old)| new - old);
        self.picked = None;
        self.trails = Trails::default();
        self.rally.stop();
        let buggy = self
            .convoy
            .take()
            .and_then(|Convoy { buggy, .. }| buggy_at(terrain, buggy.position().xz(), buggy.heading()).ok());
        self.convoy = buggy.map(|buggy| Convoy::new(terrain, buggy, self.company));
    }

    /// Returns what to tell the user, if anything.
    pub(super) fn obey(&mut self, terrain: &Terrain, command: Command, scene: &Scene) -> Result<Option<String>, Error> {
        match (command, self.mode) {
            (Command::Queries, _) => self.show_queries ^= true,
            (Command::SwitchMode, Mode::Driving) => {
                self.flyer = Flyer::new(Viewpoint::of(&scene.camera));
                self.mode = Mode::Flying;
            }
            (Command::SwitchMode, Mode::Flying) => self.mode = self.bring_buggy(terrain).map(|()| Mode::Driving)?,
            (Command::Camera | Command::Recover, Mode::Flying) => return Ok(Some("That is for driving".into())),
            (Command::Camera, _) => self.chase.next_mount(),
            (Command::Recover, _) if self.rally.next_checkpoint().is_some() => self.rally.wants_recovery = true,
            (Command::Recover, _) => self.convoy.iter_mut().for_each(|convoy| convoy.rescue(terrain)),
            (Command::Cruise, Mode::Driving) if self.driver.is_cruising() => self.driver.set_cruising(false),
            (Command::Cruise, _) => return self.start_cruise(terrain).map(Some),
            (Command::Rally | Command::NextStage, _) => {
                self.rally.key.seed = self.rally.key.seed.wrapping_add((command == Command::NextStage).into());
                return self.start_stage(terrain).map(Some);
            }
            _ => {}
        }
        Ok(None)
    }

    /// Returns what to tell the user.
    fn start_cruise(&mut self, terrain: &Terrain) -> Result<String, Error> {
        let stage = if self.rally.next_checkpoint().is_some() { "The stage is off. " } else { "" };
        if self.mode == Mode::Flying {
            self.mode = self.bring_buggy(terrain).map(|()| Mode::Driving)?;
        }
        self.rally.stop();
        self.driver.set_cruising(true);
        let here = self.viewpoint().position.xz();
        // A click beside the buggy was meant for the window, and not as a journey.
        self.picked.take_if(|goal| goal.xz().distance(here) < 3.0 * ARRIVED);
        Ok(match self.destination() {
            Some(goal) => format!("{stage}Cruising to the destination, {} away", distance(goal.distance(here))),
            None => format!("{stage}Cruising until you touch a control"),
        })
    }

    /// Picks the ground under a pixel and sends the fleet there. It returns what to tell the user.
    pub(super) fn pick(&mut self, terrain: &Terrain, scene: &Scene, pixel: DVec2, size: UVec2) -> Option<String> {
        let hit = terrain.cast_ray(&ray_through(scene, pixel, size)?);
        (self.picked, self.satnav) = (hit.map(|hit| hit.point), None);
        hit.map(|hit| format!("Picked triangle {}, {:.1} m away, as the destination", hit.triangle, hit.distance))
    }

    /// Moves everything on, and puts it in the scene. It returns what to tell the user, if anything.
    pub(super) fn advance(
        &mut self,
        terrain: &Terrain,
        input: &Input,
        seconds: f64,
        scene: &mut Scene,
    ) -> Option<String> {
        let mut notice = None;
        scene.buggies.clear();
        scene.marks.clear();
        scene.sprites.clear();
        self.satnav.take_if(|_| self.picked.is_none());
        let place = self.viewpoint().position.xz();
        let is_driving = self.mode == Mode::Driving;
        if let Some(convoy) = &mut self.convoy {
            match self.satnav.as_mut().filter(|_| is_driving).map(|satnav| satnav.follow(terrain, place)) {
                Some(Ok(true)) => self.driver.start_afresh(),
                Some(Err(_)) => {
                    self.satnav = None;
                    self.driver.set_cruising(false);
                    notice = Some("No road leads to the destination from here".into());
                }
                _ => {}
            }
            self.picked = self.satnav.as_ref().map(Satnav::end).or(self.picked);
            let way = self.satnav.as_ref().map(|satnav| satnav.way_from(place));
            let (goal, lane) = way.map_or((self.picked.map(DVec3::xz), &[][..]), |(goal, lane)| (Some(goal), lane));
            let pedals = if self.mode == Mode::Driving { input.pedals() } else { Pedals::default() };
            let queries = convoy.queries();
            convoy.destination = self.picked;
            convoy.is_in_rally = self.rally.next_checkpoint().is_some();
            convoy.advance(terrain, seconds, |buggy, others| {
                let controls = self.driver.controls(terrain, buggy, pedals, goal, lane, others);
                if !self.rally.step(terrain, buggy, controls) {
                    drive(terrain, buggy, controls);
                }
                if self.driver.is_trapped() {
                    self.driver.set_cruising(false);
                    notice = Some("The autopilot is trapped, and has stopped. Drive out, or jump with the map".into());
                }
            });
            if self.driver.is_cruising()
                && self.picked.take_if(|goal| goal.xz().distance(convoy.buggy.position().xz()) < ARRIVED).is_some()
            {
                notice = Some("The cruise has come to the destination, and has stopped".into());
                self.driver.set_cruising(false);
            }
            self.trails.advance(terrain, convoy, seconds);
            let share = 1.0 - (-2.0 * seconds).exp();
            self.queries_per_second +=
                (convoy.queries().saturating_sub(queries) as f64 / seconds.max(1e-6) - self.queries_per_second) * share;
            scene.buggies.extend(convoy.painted());
            if self.show_queries {
                scene.marks.extend(marks::under_tyres(terrain, &convoy.buggy));
            }
        }
        match &self.convoy {
            Some(convoy) if self.mode == Mode::Driving => {
                self.chase.adjust(input.look, input.wheel);
                self.chase.follow(&scene.buggies[0].pose, convoy.buggy.velocity(), seconds);
                scene.camera = self.chase.camera(terrain, &scene.buggies[0].pose);
            }
            _ => {
                self.flyer.advance(terrain, input, seconds);
                scene.camera = self.flyer.view.camera();
                scene.marks.extend(marks::under_point(terrain, scene.camera.position).filter(|_| self.show_queries));
            }
        }
        self.trails.show(scene);
        self.rally.show(terrain, scene, self.convoy.as_ref().map_or(0.0, Convoy::lag));
        scene
            .marks
            .extend(self.picked.into_iter().flat_map(|point| marks::picked(terrain, point, scene.camera.position)));
        notice
    }

    fn driven(&self) -> Option<&Convoy> {
        self.convoy.as_ref().filter(|_| self.mode == Mode::Driving)
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// Where the user is.
    pub fn viewpoint(&self) -> Viewpoint {
        let driven = self.driven().map(|convoy| &convoy.buggy);
        driven.map_or(self.flyer.view, |buggy| Viewpoint {
            position: buggy.position(),
            heading: buggy.heading(),
            pitch: 0.0,
        })
    }

    /// The buggy's speed in km/h, while it is driven.
    pub(super) fn speed(&self) -> Option<f64> {
        self.driven().map(|convoy| convoy.buggy.velocity().length() * 3.6)
    }

    pub(super) fn is_cruising(&self) -> bool {
        self.driver.is_cruising()
    }

    pub(super) fn destination(&self) -> Option<DVec2> {
        self.picked.map(DVec3::xz)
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
                Some(convoy) => ("Distance", format!("{:.2} km", convoy.buggy.distance() / 1e3)),
                None => ("Speed", format!("{:.0} m/s", self.flyer.speed)),
            },
        ];
        if self.convoy.is_some() {
            rows.push(("Queries", format!("{:.0} a second", self.queries_per_second)));
            rows.extend((self.company[0] > 0).then(|| ("Fleet", format!("{} buggies", self.company[0]))));
        }
        rows.extend(
            terrain.triangle(x, z).filter(|_| self.show_queries).map(|triangle| ("Triangle", triangle.id.to_string())),
        );
        rows
    }
}
