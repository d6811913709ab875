//! Keeps tiles of ground, with the solids on them, under the scene's bodies.

mod bodies;
mod statics;

use std::collections::HashMap;
use std::rc::{Rc, Weak};

use everground::glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use everground::{Ray, Solid, Terrain, Triangle};
use godot::prelude::*;

use self::bodies::{Bodies, Body, Lift};
pub use self::statics::Manner;
use self::statics::{Setting, Static};
use crate::origin::Origin;

/// Cells along a tile's side.
const CELLS: f64 = 16.0;
/// Metres of ground round a body: room for its wheels' rays and its own casts.
const MARGIN: f32 = 2.0;
/// There is ground under the next so many steps of a body.
const STEPS_AHEAD: f32 = 3.0;
/// A tile stays for so many steps after it was last needed.
const LINGER: u64 = 128;
/// Under one body, to each side of its middle. It bounds what a wild size or speed can take.
const MAX_TILES: i64 = 16;

pub struct Physics {
    bodies: Bodies,
    setting: Setting,
    /// What the tiles were made from.
    terrain: Option<Terrain>,
    tiles: HashMap<I64Vec2, Tile>,
    /// A solid may reach over several tiles, and is one body all the same. It goes by the bits of its bounds.
    solids: HashMap<[[u64; 3]; 2], Weak<Static>>,
    /// Each body's middle in the last step, and the most metres that it can have gone since.
    paths: HashMap<InstanceId, (DVec3, f64)>,
    step: u64,
    has_warned: bool,
}

struct Tile {
    parts: Vec<Rc<Static>>,
    /// The least and the greatest (x, z).
    corners: [DVec2; 2],
    /// The step that last needed it.
    needed: u64,
}

impl Physics {
    pub fn new(node: &Gd<Node3D>) -> Option<Self> {
        let world = node.get_world_3d()?;
        let (origin, manner) = (Origin(DVec2::ZERO), Manner::new(1, None));
        Some(Self {
            setting: Setting { space: world.get_space(), owner: node.instance_id(), origin, manner },
            bodies: Bodies::new(node.get_tree(), world)?,
            terrain: None,
            tiles: HashMap::new(),
            solids: HashMap::new(),
            paths: HashMap::new(),
            step: 0,
            has_warned: false,
        })
    }

    /// Readies the ground for one step. Returns the bodies that must rise or wake.
    pub fn step(&mut self, terrain: Terrain, origin: Origin, manner: Manner, seconds: f64) -> Vec<Lift> {
        self.step += 1;
        let old = self.terrain.replace(terrain.clone()).unwrap_or_else(|| terrain.clone());
        let differs = old.differences(&terrain);
        let is_same_kind = std::mem::replace(&mut self.setting.manner, manner) == manner;
        let count = self.tiles.len();
        self.tiles.retain(|_, Tile { corners: [min, max], needed, .. }| {
            is_same_kind && self.step < *needed + LINGER && !differs(*min, *max)
        });
        if self.tiles.len() < count {
            self.solids.retain(|_, solid| solid.strong_count() > 0);
        }
        self.place(origin);

        let bodies = self.bodies.all(self.step, manner.layer);
        let bounds: Vec<_> = bodies.iter().map(|body| corners(body.bounds, origin)).collect();
        bodies.iter().for_each(|body| self.keep_under(body, &terrain, seconds as f32));
        let lifts = terrain.lifts_since(&old, &bounds, |body, raised, triangle| fall(bounds[body], raised, triangle));
        let before = std::mem::take(&mut self.paths);
        let lift = |((body, own), after_edit): ((Body, &[DVec3; 2]), f64)| {
            let [min, max] = *own;
            let (id, middle) = (body.node.instance_id(), min.midpoint(max));
            self.paths.insert(id, (middle, 2.0 * seconds * f64::from(body.velocity.length()) + 0.5));
            // Both engines let a fast body through a mesh. In a world with holes, only its path tells that from a tunnel.
            let rescue = || {
                let out =
                    terrain.lift_out(middle, *own, |raised, triangle| fall(*own, raised, triangle)).unwrap_or(0.0);
                let last = before.get(&id).filter(|(last, stride)| last.distance(middle) <= *stride);
                out.max(
                    last.and_then(|&(last, _)| ground_passed(&terrain, last, middle))
                        .map_or(0.0, |ground| ground - min.y),
                )
            };
            let metres = if body.is_asleep { after_edit } else { after_edit.max(rescue()) } as f32;
            (metres > 0.0 || differs(min.xz(), max.xz())).then_some(Lift { node: body.node, metres })
        };
        let lifts = lifts.unwrap_or_default().into_iter().chain(std::iter::repeat(0.0));
        bodies.into_iter().zip(&bounds).zip(lifts).filter_map(lift).collect()
    }

    pub fn place(&mut self, origin: Origin) {
        if std::mem::replace(&mut self.setting.origin, origin) != origin {
            self.tiles.values().flat_map(|tile| &tile.parts).for_each(|part| part.place(origin));
        }
    }

    fn keep_under(&mut self, body: &Body, terrain: &Terrain, seconds: f32) {
        let ahead = Aabb::new(body.bounds.position + body.velocity * seconds * STEPS_AHEAD, body.bounds.size);
        let [min, max] = corners(body.bounds.merge(ahead).grow(MARGIN), self.setting.origin);
        let start = if terrain.is_endless() { DVec2::ZERO } else { terrain.extent()[0] };
        let size = terrain.cell_size() * CELLS;
        let index = |point: DVec3| ((point.xz() - start) / size).floor().clamp(DVec2::splat(-1e15), DVec2::splat(1e15));
        let middle = self.setting.origin.to_terrain(body.bounds.center());
        let [min, middle, max] = [min, middle, max].map(|point| index(point).as_i64vec2());
        let (first, last) = (min.max(middle - MAX_TILES), max.min(middle + MAX_TILES));
        if [first, last] != [min, max] && !std::mem::replace(&mut self.has_warned, true) {
            let cells = 2.0 * MAX_TILES as f64 * CELLS;
            let advice = "make it smaller or slower, or the cells larger";
            godot_error!(
                "everground: {} spans over {cells} cells, and has ground only under its middle: {advice}",
                body.node
            );
        }
        for index in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| I64Vec2::new(x, z))) {
            if !self.tiles.contains_key(&index) {
                let tile = self.tile(terrain, [index, index + 1].map(|corner| start + corner.as_dvec2() * size));
                self.tiles.insert(index, tile);
            }
            self.tiles.entry(index).and_modify(|tile| tile.needed = self.step);
        }
    }

    fn tile(&mut self, terrain: &Terrain, corners: [DVec2; 2]) -> Tile {
        let shared = |solid: Solid| {
            let known =
                self.solids.entry(solid.bounds().map(|corner| corner.to_array().map(f64::to_bits))).or_default();
            known.upgrade().unwrap_or_else(|| {
                let body = Rc::new(Static::solid(&solid, &self.setting));
                *known = Rc::downgrade(&body);
                body
            })
        };
        let solids = terrain.solids_in(corners[0], corners[1]).inspect_err(|error| godot_error!("everground: {error}"));
        let mut parts: Vec<_> = solids.into_iter().flatten().map(shared).collect();
        parts.extend(Static::ground(terrain, corners, &self.setting).map(Rc::new));
        Tile { parts, corners, needed: self.step }
    }
}

/// The height of the ground over `to`, if the way there from above goes through it.
fn ground_passed(terrain: &Terrain, from: DVec3, to: DVec3) -> Option<f64> {
    let ground = terrain.height(to.x, to.z).filter(|&ground| ground > to.y)?;
    let ray = Ray::between(from, to).ok()?;
    terrain.cast_ray(&ray).filter(|hit| hit.normal.dot(ray.direction()) < 0.0).map(|_| ground)
}

fn corners(bounds: Aabb, origin: Origin) -> [DVec3; 2] {
    [bounds.position, bounds.end()].map(|corner| origin.to_terrain(corner))
}

/// How far a body falls onto a triangle from `raised` metres up, or less. Its box stands in for it.
fn fall([min, max]: [DVec3; 2], raised: f64, triangle: &Triangle) -> Option<f64> {
    let [a, b, c] = triangle.vertices;
    let normal = (b - a).cross(c - a);
    let uphill = DVec2::select(normal.xz().cmplt(DVec2::ZERO), max.xz(), min.xz());
    let on_plane = a.y - normal.xz().dot(uphill - a.xz()) / normal.y;
    Some(min.y + raised - on_plane.min(a.y.max(b.y).max(c.y)))
}
