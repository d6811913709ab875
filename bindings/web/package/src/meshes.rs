//! Chunks and props as typed arrays.

use everground::glam::I64Vec2;
use everground::{Chunk, ChunkKey, PropDetail, PropKind, PropMesh};
use js_sys::{Float32Array, Object, Reflect, Uint8Array, Uint32Array};
use wasm_bindgen::prelude::*;

use crate::arguments::{out_of_range, text};
use crate::queries::point;
use crate::{Outcome, list, object};

/// A string, so that it can be the key of a `Map`.
pub fn key(key: ChunkKey) -> String {
    format!("{}/{}/{}", key.level, key.index.x, key.index.y)
}

pub fn chunk(chunk: &Chunk) -> JsValue {
    let mesh = chunk.mesh();
    let cover = chunk.cover();
    let weights = Object::new();
    for (surface, shares) in &cover.weights {
        _ = Reflect::set(&weights, &surface.name().into(), &Float32Array::from(&shares[..]));
    }
    let quarters = (0..4).map(|index| mesh.quarter(I64Vec2::new(index % 2, index / 2)));
    object! {
        key: key(chunk.key()),
        level: chunk.key().level,
        origin: point(mesh.origin),
        columns: mesh.columns,
        positions: Float32Array::from(mesh.positions.as_flattened()),
        normals: Float32Array::from(mesh.normals.as_flattened()),
        colours: Uint8Array::from(cover.colours.as_flattened()),
        indices: Uint32Array::from(&mesh.indices[..]),
        coarseHeights: Float32Array::from(&mesh.coarse_heights[..]),
        quarters: list(quarters.map(|range| object! { start: range.start, count: range.len() })),
        weights: weights,
        waterLevels: Float32Array::from(&cover.water_levels[..]),
        waterFlows: Float32Array::from(cover.water_flows.as_flattened()),
        waterColours: Uint8Array::from(cover.water_colours.as_flattened()),
    }
}

/// The mesh of a kind of prop, 1 high and with its foot at the origin. Draw both sides. Each `variant` is another of the kind.
#[wasm_bindgen(js_name = propMesh, unchecked_return_type = "Mesh")]
pub fn prop_mesh(
    #[wasm_bindgen(unchecked_param_type = "string")] kind: JsValue,
    #[wasm_bindgen(unchecked_param_type = "'near' | 'middle' | 'far'")] detail: JsValue,
    variant: Option<u32>,
) -> Outcome<JsValue> {
    let name = text("the kind", &kind)?;
    let all = Vec::from_iter(PropKind::ALL.iter().map(|kind| kind.name())).join(", ");
    let kind = PropKind::ALL.iter().find(|kind| kind.name() == name);
    let kind = kind.ok_or_else(|| out_of_range(format!("the kind is `{name}`, but must be one of {all}")))?;
    let detail = match &*text("the detail", &detail)? {
        "near" => PropDetail::Near,
        "middle" => PropDetail::Middle,
        "far" => PropDetail::Far,
        other => return Err(out_of_range(format!("the detail is `{other}`, but must be near, middle or far"))),
    };
    Ok(mesh(&kind.mesh(detail, variant.unwrap_or(0).into())))
}

pub fn mesh(mesh: &PropMesh) -> JsValue {
    object! {
        positions: Float32Array::from(mesh.positions.as_flattened()),
        normals: Float32Array::from(mesh.normals.as_flattened()),
        colours: Uint8Array::from(mesh.colours.as_flattened()),
        indices: Uint32Array::from(&mesh.indices[..]),
    }
}
