//! The ground, its water and its grass. Each patch is one flat grid, which its chunk's textures lift and colour.

use std::collections::VecDeque;

use everground::glam::{DVec2, DVec3, I64Vec2, Vec2};
use everground::{Chunk, ChunkKey, DetailTexture, StreamChanges, Streamer, Surface};
use foldhash::HashMap;
use godot::classes::mesh::ArrayType;
use godot::classes::rendering_server::VisibilityRangeFadeMode;
use godot::classes::{ArrayMesh, RenderingServer, Shader, ShaderMaterial};
use godot::global::rand_from_seed;
use godot::prelude::*;

use super::maps::{Look, Maps, QUARTER, built_over};
use super::server::{self, Instance, Parameters, Stage, shader};
use crate::origin::Origin;
use crate::world::World;

/// The textures of materials repeat within this many metres.
const PERIOD: f64 = 4096.0;
/// Chunks that may wait. Many more would be needed all in one frame.
const BACKLOG: usize = 6;
/// Blades of grass for each square metre, and the metres to which `grass.gdshader` draws them.
const BLADES: f64 = 22.0;
const GRASS_REACH: f32 = 30.0;
/// Metres: on wider cells, a patch would have too many blades.
const WIDEST_GRASS_CELL: f64 = 1.5;

pub struct Ground {
    stage: Stage,
    /// Of the ground, the water and the grass.
    shaders: [Gd<Shader>; 3],
    /// The parameters that all chunks have.
    shared: Vec<(&'static str, Variant)>,
    /// For each quarter, row by row.
    grids: [Gd<ArrayMesh>; 4],
    swards: Option<[Gd<ArrayMesh>; 4]>,
    /// Chunks arrive a little before they are needed, which is time enough to upload one in each frame.
    waiting: VecDeque<ChunkKey>,
    uploaded: HashMap<ChunkKey, Uploaded>,
    /// Each patch's instances, and the last frame that wanted it.
    shown: HashMap<(ChunkKey, I64Vec2), (Vec<Instance>, u64)>,
    frame: u64,
}

struct Uploaded {
    look: Look,
    quarters: [([f32; 2], bool); 4],
    anchor: DVec3,
    ground: Gd<ShaderMaterial>,
    water: Option<Gd<ShaderMaterial>>,
    grass: Option<Gd<ShaderMaterial>>,
}

impl Ground {
    pub fn new(world: &World, shared: &Parameters, stage: Stage) -> Self {
        let roads = world.settings.roads.as_ref().filter(|_| world.settings.height_map.is_none());
        let paving = [Surface::Dirt, Surface::Gravel, Surface::Asphalt]
            .map(|own| roads.is_some_and(|roads| roads.surface == own));
        let cell = world.terrain.cell_size();
        let corners = [[0, 0], [QUARTER, 0], [0, QUARTER], [QUARTER; 2]];
        Self {
            stage,
            shaders: [
                shader!("frame.gdshaderinc", "chunk.gdshaderinc", "ground.gdshaderinc"),
                shader!("frame.gdshaderinc", "chunk.gdshaderinc", "water.gdshaderinc"),
                shader!("frame.gdshaderinc", "chunk.gdshaderinc", "grass.gdshaderinc"),
            ],
            shared: [
                shared,
                &[
                    ("stone_noise", server::detail(DetailTexture::Stone).to_variant()),
                    ("half_road", roads.map_or(-1e3, |roads| roads.width / 2.0).to_variant()),
                    ("paving", Vector3::from_array(paving.map(f32::from)).to_variant()),
                    ("air", world.terrain.surface_rules().air.unwrap_or(1.0).to_variant()),
                ],
            ]
            .concat(),
            grids: corners.map(grid),
            swards: (cell.max_element() <= WIDEST_GRASS_CELL).then(|| corners.map(|first| sward(first, cell))),
            waiting: VecDeque::new(),
            uploaded: HashMap::default(),
            shown: HashMap::default(),
            frame: 0,
        }
    }

    pub fn place(&self, origin: Origin) {
        self.shown.values().flat_map(|(instances, _)| instances).for_each(|instance| instance.place(origin));
    }

    pub fn update(&mut self, streamer: &Streamer, changes: &StreamChanges, origin: Origin) {
        if !changes.dropped.is_empty() {
            self.shown.retain(|(key, _), _| !changes.dropped.contains(key));
            changes.dropped.iter().for_each(|key| drop(self.uploaded.remove(key)));
        }
        self.waiting.extend(&changes.loaded);
        self.frame += 1;
        let before = self.uploaded.len();
        for patch in streamer.patches() {
            if let Some((_, wanted)) = self.shown.get_mut(&(patch.key, patch.quarter)) {
                *wanted = self.frame;
                continue;
            }
            self.upload(streamer, patch.key);
            let instances = self.show(patch.key, patch.quarter, streamer.terrain().cell_size(), origin);
            self.shown.insert((patch.key, patch.quarter), (instances, self.frame));
        }
        self.shown.retain(|_, (_, wanted)| *wanted == self.frame);
        self.waiting.retain(|key| !self.uploaded.contains_key(key));
        while (self.uploaded.len() == before || self.waiting.len() > BACKLOG)
            && let Some(key) = self.waiting.pop_front()
        {
            self.upload(streamer, key);
        }
    }

    /// Does nothing for a chunk that is there already, or is gone.
    fn upload(&mut self, streamer: &Streamer, key: ChunkKey) {
        let Some(chunk) = streamer.chunk(key).filter(|_| !self.uploaded.contains_key(&key)) else { return };
        self.upload(streamer, key.parent());
        let terrain = streamer.terrain();
        let Maps { look, heights, tints, water, quarters } = Maps::new(chunk, terrain.sea_level());
        let parent = self.uploaded.get(&key.parent()).map_or(&look, |parent| &parent.look);
        let vector = |own: DVec2| Vector2::from_array(own.as_vec2().to_array()).to_variant();
        let has_grass = key.level == 0 && self.swards.is_some();
        let own = [
            ("heights", heights.to_variant()),
            ("built_over", has_grass.then(|| built_over(chunk, terrain)).flatten().to_variant()),
            ("tints", tints.to_variant()),
            ("water", water.to_variant()),
            ("relief", look.relief.to_variant()),
            ("cover", look.cover.to_variant()),
            ("ways", look.ways.to_variant()),
            ("parent_relief", parent.relief.to_variant()),
            ("parent_cover", parent.cover.to_variant()),
            ("parent_ways", parent.ways.to_variant()),
            ("in_parent", vector((key.index & 1).as_dvec2())),
            ("level", i32::from(key.level).to_variant()),
            ("quad_size", vector(terrain.cell_size() * f64::from(1 << key.level))),
            ("to_edge", vector(terrain.extent()[1] - chunk.origin())),
            ("corner", vector(chunk.origin().rem_euclid(DVec2::splat(PERIOD)))),
        ];
        let parameters = [&self.shared[..], &own].concat();
        let material = |index: usize| server::material(&self.shaders[index], &parameters);
        let uploaded = Uploaded {
            anchor: DVec3::new(chunk.origin().x, 0.0, chunk.origin().y),
            ground: material(0),
            water: water.map(|_| material(1)),
            grass: has_grass.then(|| material(2)),
            look,
            quarters,
        };
        self.uploaded.insert(key, uploaded);
    }

    fn show(&self, key: ChunkKey, quarter: I64Vec2, cell: DVec2, origin: Origin) -> Vec<Instance> {
        let chunk = &self.uploaded[&key];
        let index = (2 * quarter.y + quarter.x) as usize;
        let ([low, high], is_wet) = chunk.quarters[index];
        if low > high {
            return Vec::new();
        }
        let size = (cell * f64::from(1 << key.level) * QUARTER as f64).as_vec2();
        let Vec2 { x, y: z } = quarter.as_vec2() * size;
        let bounds = Aabb::new(Vector3::new(x, low, z), Vector3::new(size.x, high - low + 1.0, size.y));
        let show = |meshes: &[Gd<ArrayMesh>; 4], material| {
            self.stage.show(meshes[index].clone().upcast(), material, chunk.anchor, origin).within(bounds)
        };
        let water = chunk.water.as_ref().filter(|_| is_wet).map(|water| show(&self.grids, water).without_shadow());
        let grass = self.swards.as_ref().zip(chunk.grass.as_ref()).map(|(swards, grass)| {
            let instance = show(swards, grass).without_shadow();
            let (reach, abrupt) = (GRASS_REACH + bounds.size.length() / 2.0, VisibilityRangeFadeMode::DISABLED);
            RenderingServer::singleton().instance_geometry_set_visibility_range(
                instance.rid,
                0.0,
                reach,
                0.0,
                0.0,
                abrupt,
            );
            instance
        });
        [show(&self.grids, &chunk.ground)].into_iter().chain(water).chain(grass).collect()
    }
}

/// A quarter's vertices, whose x and z count quads from the chunk's first.
fn grid([left, top]: [usize; 2]) -> Gd<ArrayMesh> {
    let side = QUARTER as u32 + 1;
    let vertex =
        |index: u32| Vector3::new((left as u32 + index % side) as f32, 0.0, (top as u32 + index / side) as f32);
    let corners = (0..side * (side - 1)).filter(|index| index % side < side - 1);
    let indices: Vec<_> =
        corners.flat_map(|own| [own, own + side, own + 1, own + 1, own + side, own + side + 1]).collect();
    server::mesh((0..side * side).map(vertex).collect(), &[], &indices)
}

/// A quarter's blades. All three corners of one have its root in quads, with a number of its own as y. UV says which corner.
fn sward([left, top]: [usize; 2], cell: DVec2) -> Gd<ArrayMesh> {
    let count = (BLADES * cell.element_product() * QUARTER.pow(2) as f64) as usize;
    let root = |index: usize| {
        let bits = rand_from_seed(index as i64)[0];
        let [x, own, z] = [0, 11, 21].map(|shift| (bits >> shift & 2047) as f32 / 2048.0);
        Vector3::new(left as f32 + x * QUARTER as f32, own, top as f32 + z * QUARTER as f32)
    };
    let corners = [Vector2::LEFT, Vector2::RIGHT, Vector2::DOWN];
    let corners: PackedVector2Array = corners.into_iter().cycle().take(3 * count).collect();
    let indices: Vec<_> = (0..3 * count as u32).collect();
    server::mesh(
        (0..count).flat_map(|index| [root(index); 3]).collect(),
        &[(ArrayType::TEX_UV, corners.to_variant())],
        &indices,
    )
}

const _: () = assert!(Chunk::QUADS == 64, "the shaders count on it");
