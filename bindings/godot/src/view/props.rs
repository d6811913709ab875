//! Trees, rocks and structures.
//!
//! A tile's props are one multimesh of the coarsest mesh. The near ones hide themselves there, and are gathered into
//! multimeshes of finer meshes as the eye moves.

use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use everground::glam::{DMat3, DVec3};
use everground::{Prop, PropDetail, PropKind, PropMesh, PropTileKey, StreamChanges, Streamer, Structure, Terrain};
use foldhash::HashMap;
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{ArrayMesh, MultiMesh, ShaderMaterial};
use godot::prelude::*;

use super::server::{self, Instance, Parameters, Stage, shader};
use crate::origin::{Origin, from_library};

const DETAILS: [PropDetail; 3] = [PropDetail::Near, PropDetail::Middle, PropDetail::Far];
/// Out to so many of its heights a prop has the near mesh, and then the middle one.
const BANDS: [f32; 2] = [4.5, 20.0];
/// Small props count as this many metres high for that. `model.gdshaderinc` has it too.
const LEAST_HEIGHT: f32 = 3.0;
/// Metres that the eye moves before the near props are gathered again.
const SLACK: f32 = 8.0;
/// Tiles that have been made are shown until the frame has taken this long.
const BUDGET: Duration = Duration::from_micros(700);

pub struct Props {
    stage: Stage,
    /// For each detail, and then for structures.
    materials: [Gd<ShaderMaterial>; 4],
    meshes: HashMap<(PropKind, PropDetail), Gd<ArrayMesh>>,
    making: Vec<(PropTileKey, Receiver<Made>)>,
    tiles: HashMap<PropTileKey, Tile>,
    near: Vec<Instance>,
    /// Where the eye was when those were gathered, unless a tile near it has changed since.
    gathered_at: Option<DVec3>,
}

/// A prop as a multimesh has it: three rows of a transform, and a colour.
type Record = [[f32; 4]; 4];

/// A tile's props, which count from `anchor`, and the meshes of its structures.
struct Made {
    anchor: DVec3,
    props: Vec<(PropKind, f32, Record)>,
    structures: Vec<(DVec3, PropMesh)>,
}

struct Tile {
    /// Its structures are taken out as they are shown.
    made: Made,
    /// Round the feet, and the greatest height.
    feet: Aabb,
    tallest: f32,
    instances: Vec<Instance>,
}

fn foot(record: &Record) -> Vector3 {
    Vector3::new(record[0][3], record[1][3], record[2][3])
}

impl Made {
    /// It runs on another thread.
    fn new(terrain: &Terrain, props: &[Prop], structures: &[Structure]) -> Self {
        let anchor = props.first().map_or(DVec3::ZERO, |prop| prop.position);
        let record = |prop: &Prop| {
            let basis = DMat3::from_quat(prop.rotation()) * DMat3::from_diagonal(prop.scale());
            let [x, y, z] =
                [0, 1, 2].map(|row| basis.row(row).extend((prop.position - anchor)[row]).as_vec4().to_array());
            let [red, green, blue] = terrain.prop_tint(prop).map(|level| f32::from(level) / 255.0);
            (prop.kind, prop.height as f32, [x, y, z, [red, green, blue, 1.0]])
        };
        let structures = structures.iter().map(|own| (own.position, terrain.structure_mesh(own)));
        let structures = structures.filter(|(_, mesh)| !mesh.indices.is_empty()).collect();
        Self { anchor, props: props.iter().map(record).collect(), structures }
    }
}

impl Tile {
    fn is_near(&self, eye: DVec3) -> bool {
        let eye = from_library(eye - self.made.anchor);
        let gap = eye.clamp(self.feet.position, self.feet.end()).distance_to(eye);
        !self.made.props.is_empty() && gap < BANDS[1] * self.tallest + 2.0 * SLACK
    }
}

impl Props {
    pub fn new(reach: f64, shared: &Parameters, stage: Stage) -> Self {
        let shader = shader!("frame.gdshaderinc", "model.gdshaderinc");
        let bands = [[0.0, BANDS[0]], BANDS, [BANDS[1], reach as f32], [0.0, f32::MAX]];
        let material = |band| [shared, &[("band", Vector2::from_array(band).to_variant())]].concat();
        Self {
            stage,
            materials: bands.map(|band| server::material(&shader, &material(band))),
            meshes: HashMap::default(),
            making: Vec::new(),
            tiles: HashMap::default(),
            near: Vec::new(),
            gathered_at: None,
        }
    }

    pub fn is_complete(&self) -> bool {
        self.making.is_empty() && self.tiles.values().all(|tile| tile.made.structures.is_empty())
    }

    pub fn place(&self, origin: Origin) {
        self.tiles.values().flat_map(|tile| &tile.instances).chain(&self.near).for_each(|own| own.place(origin));
    }

    /// `start` is when the frame began.
    pub fn update(&mut self, streamer: &Streamer, changes: &StreamChanges, origin: Origin, eye: DVec3, start: Instant) {
        // However slow the machine is, something is done.
        let end = (start + BUDGET).max(Instant::now() + BUDGET / 20);
        self.making.retain(|(key, _)| !changes.dropped_props.contains(key));
        let mut jobs = Vec::new();
        for &key in changes.dropped_props.iter().chain(&changes.loaded_props) {
            let props = streamer.props(key).unwrap_or_default().to_vec();
            let structures = streamer.structures(key).unwrap_or_default().to_vec();
            if props.is_empty() && structures.is_empty() {
                self.replace(key, None, eye);
            } else if self.making.iter().all(|(own, _)| *own != key) {
                // A tile that an edit has changed stays until the new one is made, so that nothing blinks.
                let (sender, receiver) = channel();
                jobs.push((sender, props, structures));
                self.making.push((key, receiver));
            }
        }
        let mut making = std::mem::take(&mut self.making);
        making.retain(|(key, receiver)| {
            let Some(made) = (Instant::now() < end).then(|| receiver.try_recv().ok()).flatten() else {
                return true;
            };
            let tile = self.tile(made, origin);
            self.replace(*key, Some(tile), eye);
            false
        });
        self.making = making;
        for (key, tile) in &mut self.tiles {
            while (Instant::now() < end || changes.dropped_props.contains(key))
                && let Some((position, mesh)) = tile.made.structures.pop()
            {
                tile.instances.push(self.stage.show(
                    server::prop_mesh(&mesh).upcast(),
                    &self.materials[3],
                    position,
                    origin,
                ));
            }
        }
        if self.gathered_at.is_none_or(|place| place.distance(eye) > SLACK.into()) {
            self.gather(eye, origin);
        }
        if !jobs.is_empty() {
            let terrain = streamer.terrain().clone();
            rayon::spawn(move || {
                // The system often wakes a worker on the caller's own core. This hands the core back.
                std::thread::sleep(BUDGET);
                for (sender, props, structures) in jobs {
                    _ = sender.send(Made::new(&terrain, &props, &structures));
                }
            });
        }
    }

    fn replace(&mut self, key: PropTileKey, tile: Option<Tile>, eye: DVec3) {
        let old = self.tiles.remove(&key);
        self.gathered_at = self.gathered_at.filter(|_| !old.iter().chain(&tile).any(|tile| tile.is_near(eye)));
        self.tiles.extend(tile.map(|tile| (key, tile)));
    }

    fn tile(&mut self, made: Made, origin: Origin) -> Tile {
        let feet = made.props.iter().fold(Aabb::default(), |feet, (.., record)| feet.expand(foot(record)));
        let tallest = made.props.iter().fold(LEAST_HEIGHT, |tallest, &(_, height, _)| tallest.max(height));
        let mut instances = Vec::new();
        for &kind in PropKind::ALL {
            let records: Vec<_> = made.props.iter().filter(|prop| prop.0 == kind).map(|prop| prop.2).collect();
            instances.extend(self.show((kind, 2), &records, feet.grow(1.2 * tallest), made.anchor, origin));
        }
        Tile { made, feet, tallest, instances }
    }

    fn gather(&mut self, eye: DVec3, origin: Origin) {
        let mut lists: HashMap<(PropKind, usize), Vec<Record>> = HashMap::default();
        let mut reach = 0.0_f32;
        for tile in self.tiles.values().filter(|tile| tile.is_near(eye)) {
            let shift = from_library(tile.made.anchor - eye);
            reach = reach.max((BANDS[1] + 1.2) * tile.tallest + SLACK);
            for &(kind, height, mut record) in &tile.made.props {
                let place = foot(&record) + shift;
                let (distance, [near, middle]) =
                    (place.length(), BANDS.map(|heights| heights * height.max(LEAST_HEIGHT)));
                (record[0][3], record[1][3], record[2][3]) = (place.x, place.y, place.z);
                for (detail, [from, to]) in [[0.0, near], [near, middle]].into_iter().enumerate() {
                    if (from - SLACK..to + SLACK).contains(&distance) {
                        lists.entry((kind, detail)).or_default().push(record);
                    }
                }
            }
        }
        let bounds = Aabb::default().grow(reach);
        self.near =
            lists.into_iter().filter_map(|(mesh, records)| self.show(mesh, &records, bounds, eye, origin)).collect();
        self.gathered_at = Some(eye);
    }

    fn show(
        &mut self,
        (kind, detail): (PropKind, usize),
        records: &[Record],
        bounds: Aabb,
        anchor: DVec3,
        origin: Origin,
    ) -> Option<Instance> {
        records.first()?;
        let made = || server::prop_mesh(&kind.mesh(DETAILS[detail], 0));
        let mut many = MultiMesh::new_gd();
        many.set_transform_format(TransformFormat::TRANSFORM_3D);
        many.set_use_colors(true);
        // It spares the server finding them.
        many.set_custom_aabb(bounds);
        many.set_mesh(&*self.meshes.entry((kind, DETAILS[detail])).or_insert_with(made));
        many.set_instance_count(records.len() as i32);
        many.set_buffer(&records.as_flattened().as_flattened().into());
        Some(self.stage.show(many.upcast(), &self.materials[detail], anchor, origin))
    }
}
