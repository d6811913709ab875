//! One question at a time. Where there is no answer, it is `undefined`.

use everground::glam::DVec3;
use everground::{Impact, Prop, Ray};
use js_sys::Array;
use wasm_bindgen::prelude::*;

use crate::arguments::{distance, out_of_range, place, rectangle, vec3};
use crate::terrain::Terrain;
use crate::{Outcome, list, object, refused};

/// How far a ray goes unless it is told, in metres.
pub const REACH: f64 = 1000.0;
/// No ray may pass low over more cells, which would take seconds.
pub const MAX_CELLS: u64 = 1 << 23;
/// In one list.
const MAX_PROPS: usize = 1 << 20;

pub fn point(vector: DVec3) -> Array {
    list(vector.to_array())
}

pub fn prop(terrain: &everground::Terrain, prop: &Prop) -> JsValue {
    object! {
        id: prop.id.to_string(),
        kind: prop.kind.name(),
        name: terrain.prop_name(prop),
        position: point(prop.position),
        height: prop.height,
        radius: prop.radius(),
        turn: prop.turn,
        quaternion: list(prop.rotation().to_array()),
        scale: point(prop.scale()),
        variety: prop.variety,
        tint: list(terrain.prop_tint(prop)),
    }
}

pub fn impact(terrain: &everground::Terrain, found: Impact) -> JsValue {
    object! {
        distance: found.distance,
        point: point(found.point),
        normal: point(found.normal),
        prop: found.prop.map(|own| prop(terrain, &own)),
        structure: found.structure.map(|id| id.to_string()),
    }
}

/// `Infinity` is the usual way to say that it has no end.
pub fn ray(origin: DVec3, direction: DVec3, max_distance: Option<f64>) -> Result<Ray, everground::Error> {
    Ray::capped(origin, direction, max_distance.unwrap_or(REACH))
}

#[wasm_bindgen]
impl Terrain {
    /// The height of the ground, in metres.
    pub fn height(
        &self,
        #[wasm_bindgen(unchecked_param_type = "number")] x: Option<f64>,
        #[wasm_bindgen(unchecked_param_type = "number")] z: Option<f64>,
    ) -> Outcome<Option<f64>> {
        let [x, z] = place(x, z)?;
        Ok(self.ground.height(x, z))
    }

    /// The upward unit normal of the triangle there.
    #[wasm_bindgen(unchecked_return_type = "Vec3 | undefined")]
    pub fn normal(
        &self,
        #[wasm_bindgen(unchecked_param_type = "number")] x: Option<f64>,
        #[wasm_bindgen(unchecked_param_type = "number")] z: Option<f64>,
    ) -> Outcome<JsValue> {
        let [x, z] = place(x, z)?;
        Ok(self.ground.normal(x, z).map(point).into())
    }

    /// The triangle there, which a full-detail mesh has too.
    #[wasm_bindgen(unchecked_return_type = "Triangle | undefined")]
    pub fn triangle(
        &self,
        #[wasm_bindgen(unchecked_param_type = "number")] x: Option<f64>,
        #[wasm_bindgen(unchecked_param_type = "number")] z: Option<f64>,
    ) -> Outcome<JsValue> {
        let [x, z] = place(x, z)?;
        Ok(self
            .ground
            .triangle(x, z)
            .map(|own| object! { id: own.id.to_string(), vertices: list(own.vertices.map(point)) })
            .into())
    }

    /// What the ground is made of.
    #[wasm_bindgen(unchecked_return_type = "Surface | undefined")]
    pub fn surface(
        &self,
        #[wasm_bindgen(unchecked_param_type = "number")] x: Option<f64>,
        #[wasm_bindgen(unchecked_param_type = "number")] z: Option<f64>,
    ) -> Outcome<JsValue> {
        let [x, z] = place(x, z)?;
        Ok(self.ground.surface(x, z).map(|surface| surface.name()).into())
    }

    /// The name of the recipe's own material there, or else that of the surface.
    pub fn material(
        &self,
        #[wasm_bindgen(unchecked_param_type = "number")] x: Option<f64>,
        #[wasm_bindgen(unchecked_param_type = "number")] z: Option<f64>,
    ) -> Outcome<Option<String>> {
        let [x, z] = place(x, z)?;
        Ok(self.ground.material(x, z).map(Into::into))
    }

    /// The name of the biome, in a world that has them.
    pub fn biome(
        &self,
        #[wasm_bindgen(unchecked_param_type = "number")] x: Option<f64>,
        #[wasm_bindgen(unchecked_param_type = "number")] z: Option<f64>,
    ) -> Outcome<Option<String>> {
        let [x, z] = place(x, z)?;
        Ok(self.ground.biome(x, z).map(Into::into))
    }

    /// The height of the sea, lake or river there.
    #[wasm_bindgen(js_name = waterLevel)]
    pub fn water_level(
        &self,
        #[wasm_bindgen(unchecked_param_type = "number")] x: Option<f64>,
        #[wasm_bindgen(unchecked_param_type = "number")] z: Option<f64>,
    ) -> Outcome<Option<f64>> {
        let [x, z] = place(x, z)?;
        Ok(self.ground.water_level(x, z))
    }

    /// Metres a second, downstream.
    #[wasm_bindgen(js_name = waterFlow, unchecked_return_type = "Vec2 | undefined")]
    pub fn water_flow(
        &self,
        #[wasm_bindgen(unchecked_param_type = "number")] x: Option<f64>,
        #[wasm_bindgen(unchecked_param_type = "number")] z: Option<f64>,
    ) -> Outcome<JsValue> {
        let [x, z] = place(x, z)?;
        Ok(self.ground.water_flow(x, z).map(|flow| list(flow.to_array())).into())
    }

    /// The nearest point of a road's centre line, and its unit direction on the map.
    #[wasm_bindgen(js_name = nearestRoad, unchecked_return_type = "{ point: Vec3; direction: Vec2 } | undefined")]
    pub fn nearest_road(
        &self,
        #[wasm_bindgen(unchecked_param_type = "number")] x: Option<f64>,
        #[wasm_bindgen(unchecked_param_type = "number")] z: Option<f64>,
        #[wasm_bindgen(js_name = maxDistance)] max_distance: Option<f64>,
    ) -> Outcome<JsValue> {
        let [x, z] = place(x, z)?;
        let road = self.ground.nearest_road(x, z, distance(max_distance)?);
        Ok(road.map(|road| object! { point: point(road.point), direction: list(road.direction.to_array()) }).into())
    }

    /// Where a ray first meets the ground, within 1,000 m by default.
    #[wasm_bindgen(js_name = castRay, unchecked_return_type = "Hit | undefined")]
    pub fn cast_ray(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Vec3Like")] origin: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Vec3Like")] direction: JsValue,
        #[wasm_bindgen(js_name = maxDistance)] max_distance: Option<f64>,
    ) -> Outcome<JsValue> {
        let ray = ray(vec3("origin", &origin)?, vec3("direction", &direction)?, max_distance).map_err(refused)?;
        let hit = self.ground.try_cast_ray(&ray, MAX_CELLS).map_err(refused)?;
        Ok(hit.map(|hit| object! { distance: hit.distance, point: point(hit.point), normal: point(hit.normal) }).into())
    }

    /// The same, but trunks, boulders and structures stop it too.
    #[wasm_bindgen(js_name = castRayWithProps, unchecked_return_type = "Hit | undefined")]
    pub fn cast_ray_with_props(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Vec3Like")] origin: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Vec3Like")] direction: JsValue,
        #[wasm_bindgen(js_name = maxDistance)] max_distance: Option<f64>,
    ) -> Outcome<JsValue> {
        let ray = ray(vec3("origin", &origin)?, vec3("direction", &direction)?, max_distance).map_err(refused)?;
        if self.may_be_too_long(ray.max_distance()) {
            self.ground.try_cast_ray(&ray, MAX_CELLS).map_err(refused)?;
        }
        Ok(self.ground.cast_ray_with_props(&ray).map(|found| impact(&self.ground, found)).into())
    }

    /// The trees, bushes and boulders between two corners of the map.
    #[wasm_bindgen(js_name = propsIn, unchecked_return_type = "Prop[]")]
    pub fn props_in(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Vec2")] min: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Vec2")] max: JsValue,
    ) -> Outcome<Array> {
        let [min, max] = rectangle(&min, &max)?;
        let props = self.ground.props_in(min, max).map_err(refused)?;
        let props: Vec<_> = props.take(MAX_PROPS + 1).collect();
        if props.len() > MAX_PROPS {
            return Err(out_of_range(format!("the rectangle has over {MAX_PROPS} props; take a smaller one")));
        }
        Ok(list(props.iter().map(|own| prop(&self.ground, own))))
    }
}

impl Terrain {
    pub(crate) fn may_be_too_long(&self, metres: f64) -> bool {
        2.0 * metres / self.ground.cell_size().min_element() > MAX_CELLS as f64
    }
}
