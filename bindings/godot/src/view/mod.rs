//! Draws the land round a camera, through the rendering server.

mod ground;
mod maps;
mod props;
mod server;

use std::rc::Rc;
use std::time::Instant;

use everground::{ChunkKey, DetailTexture, Error, Recipe, StreamSettings, Streamer, Terrain};
use godot::classes::ImageTexture;
use godot::classes::image::Format;
use godot::prelude::*;

use self::ground::Ground;
use self::props::Props;
use self::server::Stage;
use crate::origin::Origin;
use crate::world::World;

/// Texels of the table that `frame.gdshaderinc` reads.
const TABLE: usize = 2 + ChunkKey::MAX_LEVEL as usize + 1;

pub struct View {
    streamer: Streamer,
    settings: StreamSettings,
    recipe: Rc<Recipe>,
    origin: Origin,
    table: Gd<ImageTexture>,
    ground: Ground,
    props: Props,
}

impl View {
    pub fn new(world: &World, settings: StreamSettings, scenario: Rid) -> Result<Self, Error> {
        let table = server::texture([TABLE, 1], Format::RGBAF, &[[0.0_f32; 4]; TABLE]);
        let shared = [("frame", table.to_variant()), ("soft_noise", server::detail(DetailTexture::Soft).to_variant())];
        Ok(Self {
            streamer: Streamer::new(world.terrain.clone(), settings)?,
            settings,
            recipe: world.settings.clone(),
            origin: Origin(Default::default()),
            ground: Ground::new(world, &shared, Stage(scenario)),
            props: Props::new(settings.prop_reach, &shared, Stage(scenario)),
            table,
        })
    }

    /// Whether it can go on. Edits alone never make it start again.
    pub fn suits(&self, world: &World, settings: StreamSettings) -> bool {
        self.settings == settings && Rc::ptr_eq(&self.recipe, &world.settings)
    }

    pub fn is_complete(&self) -> bool {
        self.streamer.missing() == 0 && !self.streamer.patches().is_empty() && self.props.is_complete()
    }

    pub fn update(&mut self, terrain: &Terrain, origin: Origin, eye: Vector3, seconds: f64) {
        let start = Instant::now();
        let [min, max] = terrain.extent();
        if self.streamer.terrain().differences(terrain)(min, max) {
            self.streamer.set_terrain(terrain.clone()).expect("the settings suited this ground");
        }
        if std::mem::replace(&mut self.origin, origin) != origin {
            self.ground.place(origin);
            self.props.place(origin);
        }
        let changes = self.streamer.update(origin.to_terrain(eye), seconds);
        self.ground.update(&self.streamer, &changes, origin);
        self.props.update(&self.streamer, &changes, origin, origin.to_terrain(eye), start);

        let mut table = [[0.0_f32; 4]; TABLE];
        for (texel, point) in table.iter_mut().zip([origin.to_scene(self.streamer.focus()), eye]) {
            *texel = [point.x, point.y, point.z, 0.0];
        }
        for patch in self.streamer.patches() {
            let [start, end] = patch.morph;
            table[2 + usize::from(patch.key.level)] = [start as f32, (end - start).recip() as f32, 0.0, 0.0];
        }
        self.table.update(&server::image([TABLE, 1], Format::RGBAF, &table));
    }
}
