//! Roads, villages and structures.

use everground::glam::{DVec2, DVec3};
use everground::{Solid, SolidShape, Structure, Village};
use js_sys::{Array, Float64Array};
use wasm_bindgen::prelude::*;

use crate::arguments::{distance, place, rectangle, text, vec2, vec3, whole};
use crate::queries::{impact, point};
use crate::terrain::Terrain;
use crate::{Outcome, list, meshes, object, refused};

fn flat(points: &[DVec3]) -> Float64Array {
    Float64Array::from(&Vec::from_iter(points.iter().flat_map(DVec3::to_array))[..])
}

fn village(village: Village) -> JsValue {
    object! { name: village.name, centre: point(village.centre) }
}

pub fn structure(own: &Structure) -> JsValue {
    let solid = |solid: &Solid| {
        let (size, radius) = match solid.shape() {
            SolidShape::Ball { radius } => (DVec3::ZERO, radius),
            SolidShape::Capsule { radius, length } => (DVec3::Y * length, radius),
            SolidShape::Box { size } => (size, 0.0),
            SolidShape::Rock { .. } => unreachable!("only props are rocks"),
        };
        object! {
            centre: point(solid.centre()),
            quaternion: list(solid.rotation().to_array()),
            size: point(size),
            radius: radius,
            surface: solid.surface().name(),
        }
    };
    object! {
        id: own.id.to_string(),
        kind: own.kind.name(),
        name: own.name(),
        position: point(own.position),
        size: point(own.size),
        turn: own.turn,
        solids: list(own.solids().iter().map(solid)),
    }
}

#[wasm_bindgen]
impl Terrain {
    /// The first surface at or straight below a point, of the ground or of a solid: what a foot or a wheel would come down on.
    #[wasm_bindgen(js_name = floorBelow, unchecked_return_type = "Hit | undefined")]
    pub fn floor_below(&self, #[wasm_bindgen(unchecked_param_type = "Vec3Like")] point: JsValue) -> Outcome<JsValue> {
        Ok(self.ground.floor_below(vec3("point", &point)?).map(|floor| impact(&self.ground, floor)).into())
    }

    /// The shortest way by road between the roads that are nearest to two places: x, y and z for each point, at most 20 m apart.
    /// It throws a `RangeError` if there is none.
    #[wasm_bindgen(js_name = roadRoute, unchecked_return_type = "Float64Array<ArrayBuffer>")]
    pub fn road_route(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Vec2")] from: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Vec2")] to: JsValue,
    ) -> Outcome<Float64Array> {
        Ok(flat(&self.ground.road_route(vec2("from", &from)?, vec2("to", &to)?).map_err(refused)?))
    }

    /// The parts of the roads that lie between two corners of the map.
    #[wasm_bindgen(js_name = roadsIn, unchecked_return_type = "Road[]")]
    pub fn roads_in(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Vec2")] min: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Vec2")] max: JsValue,
    ) -> Outcome<Array> {
        let [min, max] = rectangle(&min, &max)?;
        let roads = self.ground.roads_in(min, max).map_err(refused)?;
        Ok(list(roads.iter().map(|road| object! { points: flat(&road.points), width: road.width })))
    }

    /// A point of road at each place between two corners where three or more roads meet.
    #[wasm_bindgen(js_name = junctionsIn, unchecked_return_type = "Vec3[]")]
    pub fn junctions_in(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Vec2")] min: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Vec2")] max: JsValue,
    ) -> Outcome<Array> {
        let [min, max] = rectangle(&min, &max)?;
        Ok(list(self.ground.junctions_in(min, max).map_err(refused)?.into_iter().map(point)))
    }

    /// Up to `count` places in the right-hand lanes near a place, at least `spacing` metres apart. A heading is radians clockwise
    /// from north.
    #[wasm_bindgen(js_name = roadStarts, unchecked_return_type = "{ point: Vec3; heading: number }[]")]
    pub fn road_starts(&self, x: f64, z: f64, count: f64, spacing: f64) -> Outcome<Array> {
        let count = whole("count", count, [0, 4096])? as usize;
        let starts = self.ground.road_starts(x, z, count, spacing).map_err(refused)?;
        Ok(list(starts.iter().map(|start| object! { point: point(start.point), heading: start.heading })))
    }

    /// The nearest village, if one is within `maxDistance` metres.
    #[wasm_bindgen(js_name = nearestVillage, unchecked_return_type = "Village | undefined")]
    pub fn nearest_village(
        &self,
        #[wasm_bindgen(unchecked_param_type = "number")] x: Option<f64>,
        #[wasm_bindgen(unchecked_param_type = "number")] z: Option<f64>,
        #[wasm_bindgen(js_name = maxDistance)] max_distance: Option<f64>,
    ) -> Outcome<JsValue> {
        let at = DVec2::from(place(x, z)?);
        Ok(self.ground.nearest_village(at.x, at.y, distance(max_distance)?).map(village).into())
    }

    /// The villages between two corners of the map.
    #[wasm_bindgen(js_name = villagesIn, unchecked_return_type = "Village[]")]
    pub fn villages_in(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Vec2")] min: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Vec2")] max: JsValue,
    ) -> Outcome<Array> {
        let [min, max] = rectangle(&min, &max)?;
        Ok(list(self.ground.villages_in(min, max).map_err(refused)?.into_iter().map(village)))
    }

    /// The blocks, bridges, buildings, fields and signposts that reach in between two corners of the map.
    #[wasm_bindgen(js_name = structuresIn, unchecked_return_type = "Structure[]")]
    pub fn structures_in(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Vec2")] min: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Vec2")] max: JsValue,
    ) -> Outcome<Array> {
        let [min, max] = rectangle(&min, &max)?;
        Ok(list(self.ground.structures_in(min, max).map_err(refused)?.iter().map(structure)))
    }

    /// The mesh of the structure with this id. It counts from the structure's position, and is turned already.
    #[wasm_bindgen(js_name = structureMesh, unchecked_return_type = "Mesh | undefined")]
    pub fn structure_mesh(&self, #[wasm_bindgen(unchecked_param_type = "string")] id: JsValue) -> Outcome<JsValue> {
        let found = self.ground.structure(text("the id", &id)?.parse().map_err(refused)?);
        Ok(found.map(|own| meshes::mesh(&self.ground.structure_mesh(&own))).into())
    }
}
