//! The chunks and props around a moving eye.

use std::collections::HashMap;

use everground::{PropTileKey, StreamChanges, StreamSettings};
use js_sys::Array;
use wasm_bindgen::prelude::*;

use crate::arguments::{number, options, vec3, whole};
use crate::built::structure;
use crate::queries::{point, prop};
use crate::terrain::Terrain;
use crate::{Outcome, list, meshes, object, refused};

/// Keeps the ground around a moving eye ready, and says what to draw. While a chunk is late its parent is drawn.
#[wasm_bindgen]
pub struct Streamer {
    inner: everground::Streamer,
    /// The tiles that have been handed out. Empty ones never are.
    tiles: HashMap<PropTileKey, u64>,
    tiles_so_far: u64,
}

#[wasm_bindgen]
impl Streamer {
    /// It generates nothing until the first update.
    #[wasm_bindgen(constructor)]
    pub fn new(
        terrain: &Terrain,
        #[wasm_bindgen(unchecked_optional_param_type = "StreamSettings")] settings: JsValue,
    ) -> Outcome<Self> {
        let [detail, view_distance, budget, reach] =
            options(&settings, ["detail", "viewDistance", "memoryBudget", "propReach"])?;
        let mut own = StreamSettings::default();
        own.detail = number("detail", &detail)?.unwrap_or(own.detail);
        own.view_distance = number("viewDistance", &view_distance)?.unwrap_or(own.view_distance);
        own.prop_reach = number("propReach", &reach)?.unwrap_or(own.prop_reach);
        own.memory_budget =
            whole("memoryBudget", number("memoryBudget", &budget)?.unwrap_or(own.memory_budget as f64), [0, 1 << 31])?
                as usize;
        let inner = everground::Streamer::new(terrain.ground.clone(), own).map_err(refused)?;
        Ok(Self { inner, tiles: HashMap::new(), tiles_so_far: 0 })
    }

    /// Moves the eye, `seconds` after the last update. Call it once a frame. It makes up to three chunks and three
    /// tiles of props, besides the coarsest chunks at the start and those that an edit has changed.
    #[wasm_bindgen(unchecked_return_type = "StreamChanges")]
    pub fn update(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Vec3Like")] eye: JsValue,
        seconds: f64,
    ) -> Outcome<JsValue> {
        let changes = self.inner.update(vec3("eye", &eye)?, seconds);
        Ok(self.hand_out(changes))
    }

    /// Moves the eye and makes the whole view at full detail, which takes seconds.
    #[wasm_bindgen(unchecked_return_type = "StreamChanges")]
    pub fn finish(&mut self, #[wasm_bindgen(unchecked_param_type = "Vec3Like")] eye: JsValue) -> Outcome<JsValue> {
        let changes = self.inner.finish(vec3("eye", &eye)?);
        Ok(self.hand_out(changes))
    }

    /// Streams another terrain from the next update on. After edits, made or undone, only what they touch is replaced.
    #[wasm_bindgen(js_name = setTerrain)]
    pub fn set_terrain(&mut self, terrain: &Terrain) -> Outcome<()> {
        self.inner.set_terrain(terrain.ground.clone()).map_err(refused)
    }

    /// What to draw. Together they cover the view once.
    #[wasm_bindgen(unchecked_return_type = "ChunkPatch[]")]
    pub fn patches(&self) -> Array {
        list(self.inner.patches().iter().map(|patch| {
            object! { key: meshes::key(patch.key), quarter: (2 * patch.quarter.y + patch.quarter.x) as u8, morph: list(patch.morph) }
        }))
    }

    /// The point that morph distances are measured from.
    #[wasm_bindgen(getter, unchecked_return_type = "Vec3")]
    pub fn focus(&self) -> Array {
        point(self.inner.focus())
    }

    /// How many chunks the view still lacks.
    #[wasm_bindgen(getter)]
    pub fn missing(&self) -> usize {
        self.inner.missing()
    }

    /// The height of the patches as they are drawn. While chunks are loading it can be above the ground, so keep the camera over it.
    #[wasm_bindgen(js_name = drawnHeight)]
    pub fn drawn_height(&self, x: f64, z: f64) -> Option<f64> {
        self.inner.drawn_height(x, z)
    }
}

impl Streamer {
    fn hand_out(&mut self, changes: StreamChanges) -> JsValue {
        let dropped_props =
            list(changes.dropped_props.iter().filter_map(|key| self.tiles.remove(key)).map(|name| name.to_string()));
        let tiles = changes.loaded_props.iter().filter_map(|&key| {
            let (props, structures) = self.inner.props(key).zip(self.inner.structures(key))?;
            (props.len() + structures.len() > 0).then_some(())?;
            self.tiles_so_far += 1;
            self.tiles.insert(key, self.tiles_so_far);
            Some(object! {
                key: self.tiles_so_far.to_string(),
                props: list(props.iter().map(|own| prop(self.inner.terrain(), own))),
                structures: list(structures.iter().map(structure)),
            })
        });
        object! {
            dropped: list(changes.dropped.into_iter().map(meshes::key)),
            loaded: list(changes.loaded.into_iter().filter_map(|key| self.inner.chunk(key)).map(meshes::chunk)),
            droppedProps: dropped_props,
            loadedProps: list(tiles),
        }
    }
}
