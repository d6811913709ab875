//! The node's questions about the land.

use everground::glam::{DVec2, DVec3};
use everground::{Error, Hit, Impact, Prop, Ray, Terrain};
use godot::prelude::*;

use crate::node::EvergroundTerrain;
use crate::origin::{Origin, from_library, to_library};

/// No ray may pass low over more cells, which would take over a second.
const MAX_CELLS: u64 = 1 << 23;
/// In one list.
const MAX_PROPS: usize = 1 << 20;

impl EvergroundTerrain {
    fn at<'a, T>(&'a mut self, x: f64, z: f64, query: impl FnOnce(&'a Terrain, f64, f64) -> Option<T>) -> Option<T> {
        let place = self.origin().0 + DVec2::new(x, z);
        query(self.terrain()?, place.x, place.y)
    }

    /// A refusal is an error, and an empty answer.
    fn ask<T: Default>(&mut self, query: impl FnOnce(&Terrain, Origin) -> Result<T, Error>) -> T {
        let origin = self.origin();
        let answer = self.terrain().map(|terrain| query(terrain, origin));
        answer
            .and_then(|answer| answer.inspect_err(|error| godot_error!("everground: {error}")).ok())
            .unwrap_or_default()
    }
}

fn hit(found: Option<Hit>, origin: Origin) -> VarDictionary {
    found.map_or_else(VarDictionary::new, |hit| met(hit.distance, hit.point, hit.normal, origin))
}

fn met(distance: f64, point: DVec3, normal: DVec3, origin: Origin) -> VarDictionary {
    vdict! { "distance" => distance, "point" => origin.to_scene(point), "normal" => from_library(normal) }
}

fn impact(found: Option<Impact>, terrain: &Terrain, origin: Origin) -> VarDictionary {
    let Some(impact) = found else { return VarDictionary::new() };
    let mut answer = met(impact.distance, impact.point, impact.normal, origin);
    answer.set("surface", terrain.surface_hit(&impact).map_or("", |surface| surface.name()));
    answer.set("prop", impact.prop.map(|prop| prop.id.to_string()).unwrap_or_default());
    answer.set("structure", impact.structure.map(|id| id.to_string()).unwrap_or_default());
    answer
}

fn prop(prop: &Prop, terrain: &Terrain, origin: Origin) -> VarDictionary {
    vdict! {
        "id" => prop.id.to_string(),
        "kind" => prop.kind.name(),
        "name" => terrain.prop_name(prop),
        "position" => origin.to_scene(prop.position),
        "height" => prop.height,
        "radius" => prop.radius(),
    }
}

#[godot_api(secondary)]
impl EvergroundTerrain {
    /// The height of the ground, exactly as it is drawn and as bodies meet it. It is NAN where there is no ground.
    #[func]
    fn height(&mut self, x: f64, z: f64) -> f64 {
        self.at(x, z, Terrain::height).unwrap_or(f64::NAN)
    }

    /// [method height] for each (x, z), which is quicker than one by one.
    #[func]
    fn heights(&mut self, places: PackedVector2Array) -> PackedFloat64Array {
        let mut heights = vec![f64::NAN; places.len()];
        self.ask(|terrain, origin| {
            let places: Vec<_> = places.as_slice().iter().map(|&place| origin.place(place)).collect();
            terrain.heights(&places, &mut heights);
            Ok(())
        });
        heights.into()
    }

    /// The ground's upward unit normal. It is zero where there is no ground.
    #[func]
    fn normal(&mut self, x: f64, z: f64) -> Vector3 {
        self.at(x, z, Terrain::normal).map_or(Vector3::ZERO, from_library)
    }

    /// What the ground is made of: grass, sand, rock, snow, water, dirt, gravel or asphalt. It is empty where there is no ground.
    #[func]
    fn surface(&mut self, x: f64, z: f64) -> GString {
        self.at(x, z, Terrain::surface).map_or("", |surface| surface.name()).into()
    }

    /// The name of the recipe's own material there, or else that of the [method surface].
    #[func]
    fn material(&mut self, x: f64, z: f64) -> GString {
        self.at(x, z, Terrain::material).unwrap_or_default().into()
    }

    /// The name of the main biome there. It is empty outside them all.
    #[func]
    fn biome(&mut self, x: f64, z: f64) -> GString {
        self.at(x, z, Terrain::biome).unwrap_or_default().into()
    }

    /// The height of the sea, lake or river. It is NAN on dry ground.
    #[func]
    fn water_level(&mut self, x: f64, z: f64) -> f64 {
        self.at(x, z, Terrain::water_level).unwrap_or(f64::NAN)
    }

    /// The water's metres a second along x and z. It is zero in still water, and on dry ground.
    #[func]
    fn water_flow(&mut self, x: f64, z: f64) -> Vector2 {
        self.at(x, z, Terrain::water_flow).map_or(Vector2::ZERO, |flow| Vector2::from_array(flow.as_vec2().to_array()))
    }

    /// Where a ray first meets the ground: its `distance`, `point` and `normal`. A miss is empty.
    /// Godot's own rays find the land only near bodies, and this one does anywhere.
    #[func]
    pub fn cast_ray(&mut self, from: Vector3, direction: Vector3, max_distance: f64) -> VarDictionary {
        self.ask(|terrain, origin| {
            let ray = Ray::capped(origin.to_terrain(from), to_library(direction), max_distance)?;
            Ok(hit(terrain.try_cast_ray(&ray, MAX_CELLS)?, origin))
        })
    }

    /// [method cast_ray], which trunks, rocks and structures stop too. It also has the `surface`, and the id of any `prop` or `structure`.
    #[func]
    pub fn cast_ray_with_props(&mut self, from: Vector3, direction: Vector3, max_distance: f64) -> VarDictionary {
        self.ask(|terrain, origin| {
            let ray = Ray::capped(origin.to_terrain(from), to_library(direction), max_distance)?;
            Ok(impact(terrain.try_cast_ray_with_props(&ray, MAX_CELLS)?, terrain, origin))
        })
    }

    /// The first ground or solid at or straight below a point, as [method cast_ray_with_props] has it.
    #[func]
    fn floor_below(&mut self, point: Vector3) -> VarDictionary {
        self.ask(|terrain, origin| Ok(impact(terrain.floor_below(origin.to_terrain(point)), terrain, origin)))
    }

    /// The nearest ground within [param max_distance], as [method cast_ray] has it.
    #[func]
    fn closest_point(&mut self, point: Vector3, max_distance: f64) -> VarDictionary {
        self.ask(|terrain, origin| Ok(hit(terrain.closest_point(origin.to_terrain(point), max_distance)?, origin)))
    }

    /// The trees, bushes and rocks in a rectangle of (x, z). Each has its `id`, `kind`, `name`, `position`, `height` and `radius`.
    #[func]
    fn props_in(&mut self, rectangle: Rect2) -> Array<VarDictionary> {
        self.ask(|terrain, origin| {
            let [min, max] = [rectangle.abs().position, rectangle.abs().end()].map(|corner| origin.place(corner));
            let props: Vec<_> = terrain.props_in(min, max)?.take(MAX_PROPS + 1).collect();
            if props.len() > MAX_PROPS {
                godot_error!("everground: the rectangle has over {MAX_PROPS} props; take a smaller one");
                return Ok(Array::new());
            }
            Ok(props.iter().map(|own| prop(own, terrain, origin)).collect())
        })
    }

    /// The `name` and the `centre` of the nearest village within [param max_distance]. It is empty if there is none.
    #[func]
    fn nearest_village(&mut self, x: f64, z: f64, max_distance: f64) -> VarDictionary {
        let origin = self.origin();
        let village = self.at(x, z, |terrain, x, z| terrain.nearest_village(x, z, max_distance));
        village.map_or_else(
            VarDictionary::new,
            |own| vdict! { "name" => own.name, "centre" => origin.to_scene(own.centre) },
        )
    }

    /// The way by road between the roads that are nearest to two (x, z), as points at most 20 m apart. It is empty, with an error, if there is none.
    #[func]
    fn road_route(&mut self, from: Vector2, to: Vector2) -> PackedVector3Array {
        self.ask(|terrain, origin| {
            let route = terrain.road_route(origin.place(from), origin.place(to))?;
            Ok(route.into_iter().map(|point| origin.to_scene(point)).collect())
        })
    }

    /// Up to [param count] places for vehicles near (x, z), at least [param spacing] metres apart. Each is on a right-hand lane, with -Z along it.
    #[func]
    fn road_starts(&mut self, x: f64, z: f64, count: i64, spacing: f64) -> Array<Transform3D> {
        self.ask(|terrain, origin| {
            let starts = terrain.road_starts(origin.0.x + x, origin.0.y + z, count.max(0) as usize, spacing)?;
            let facing = |heading: f64| Basis::from_axis_angle(Vector3::UP, -heading as f32);
            Ok(starts
                .iter()
                .map(|start| Transform3D::new(facing(start.heading), origin.to_scene(start.point)))
                .collect())
        })
    }

    /// A hash of the world with its edits, as 16 hexadecimal digits. It is the same on every machine and in every language.
    #[func]
    fn revision(&mut self) -> GString {
        self.ask(|terrain, _| Ok(GString::from(&format!("{:016x}", terrain.revision()))))
    }

    /// The world with its edits as the text of a recipe, which the program `everground` opens too.
    #[func]
    fn recipe(&mut self) -> GString {
        self.ask(|terrain, _| Ok(GString::from(&terrain.recipe().map(|recipe| recipe.to_string()).unwrap_or_default())))
    }
}
