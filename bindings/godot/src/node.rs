//! The node `EvergroundTerrain`: its properties, and what it does in each frame and each step.

use everground::glam::DVec2;
use everground::{Recipe, StreamSettings, Terrain};
use godot::classes::{Camera3D, DisplayServer, Engine, FileAccess, INode3D, PhysicsMaterial};
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyInfo, PropertyUsageFlags};

use crate::origin::{self, Origin};
use crate::physics::{Manner, Physics};
use crate::view::View;
use crate::world::{self, Source, World};
use crate::{editor, keys};

/// Seconds between looks at the recipe's file.
const WATCH: f64 = 0.5;

/// Endless land that is drawn round the camera, and is solid under every body.
///
/// Places are in the scene's global coordinates, in metres, and the node's own transform plays no part. North is -Z.
/// A query answers at once, anywhere, in the tree or out of it. Use it on the main thread alone.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct EvergroundTerrain {
    base: Base<Node3D>,
    /// The kind of land, unless there is a [member recipe_file].
    #[export]
    #[var(set)]
    #[init(val = "mainland".into())]
    preset: GString,
    /// Each seed gives an unrelated world of the preset's kind.
    #[export]
    #[var(set)]
    #[init(val = 1)]
    world_seed: i64,
    /// A recipe or a height map, in place of the preset and the seed. It is read again whenever it is saved.
    #[export(file)]
    #[var(set)]
    recipe_file: GString,
    /// The scene's edits as lines of text, the oldest first, in the terrain's own coordinates. [method edit] adds one.
    /// Reading this gives a copy, so to change it, assign a whole array.
    #[export]
    #[var(set)]
    edits: PackedStringArray,

    #[export_group(name = "Origin")]
    /// Keeps the scene's origin within a kilometre or so of the [member focus], by moving every node. Without it,
    /// things begin to shake some 10 km out.
    #[export]
    floating_origin: bool,
    /// What the floating origin follows. Without one, it is the camera.
    #[export]
    #[var(get, set)]
    focus: PhantomVar<Option<Gd<Node3D>>>,
    /// The terrain's x at the scene's origin. Setting it moves no node, and so takes them all to another place.
    #[export]
    origin_x: f64,
    /// The terrain's z at the scene's origin.
    #[export]
    origin_z: f64,

    #[export_group(name = "Drawing")]
    /// How far the ground is drawn, in metres. In a game, the camera's far plane is moved out to match.
    #[export(range = (100.0, 100_000.0, or_greater))]
    #[init(val = 24_000.0)]
    view_distance: f64,
    /// How far each level of detail reaches. Triangles and memory grow with its square.
    #[export(range = (2.0, 8.0))]
    #[init(val = 3.0)]
    detail: f64,
    /// How far trees and rocks are drawn, in their own heights. With 0 there are none, and no villages.
    #[export(range = (0.0, 400.0))]
    #[init(val = 150.0)]
    prop_reach: f64,

    #[export_group(name = "Collision")]
    /// The layers that the ground and its solids are on.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_layer: u32,
    /// Their friction and bounce.
    #[export]
    physics_material: Option<Gd<PhysicsMaterial>>,

    /// The focus may be freed at any time.
    focus_id: Option<InstanceId>,
    world: Option<World>,
    /// Whether the properties have changed since the world was opened, and since its edits were applied.
    #[init(val = true)]
    must_open: bool,
    must_edit: bool,
    fault: Option<String>,
    /// A hash of the recipe's file, and the seconds since it was looked at.
    watched: (GString, f64),
    physics: Option<Physics>,
    view: Option<View>,
}

#[godot_api]
impl EvergroundTerrain {
    /// The floating origin has taken [param shift] off every node. Take it off the positions that your scripts keep.
    #[signal]
    fn origin_shifted(shift: Vector3);

    #[func]
    fn set_preset(&mut self, preset: GString) {
        (self.preset, self.must_open) = (preset, true);
    }

    #[func]
    fn set_world_seed(&mut self, seed: i64) {
        (self.world_seed, self.must_open) = (seed, true);
    }

    #[func]
    fn set_recipe_file(&mut self, path: GString) {
        (self.recipe_file, self.must_open) = (path, true);
        self.base_mut().notify_property_list_changed();
    }

    #[func]
    fn set_edits(&mut self, edits: PackedStringArray) {
        (self.edits, self.must_edit) = (edits, true);
    }

    #[func]
    fn get_focus(&self) -> Option<Gd<Node3D>> {
        Gd::try_from_instance_id(self.focus_id?).ok()
    }

    #[func]
    fn set_focus(&mut self, focus: Option<Gd<Node3D>>) {
        self.focus_id = focus.map(|node| node.instance_id());
    }

    /// Changes the land, and adds a line to [member edits]. In the editor it can be undone. Returns false, with an
    /// error that says why, if the edit is refused.
    ///
    /// It takes the kinds and keys of a recipe's edits. Its places are the scene's:
    /// `ground.edit({kind = "crater", centre = Vector2(x, z), radius = 6, depth = 2})`. It also takes a line of
    /// text, whose places are the terrain's own.
    #[func]
    pub fn edit(&mut self, edit: Variant) -> bool {
        let origin = self.origin();
        let Some(world) = self.world() else { return false };
        let line = match keys::edit_of(&edit, origin).and_then(|edit| world.edited(edit)) {
            Ok((_, line)) => line,
            Err(message) => {
                godot_error!("everground: {message}");
                return false;
            }
        };
        if Engine::singleton().is_editor_hint() && self.base().is_part_of_edited_scene() {
            editor::note_edit(&self.to_gd(), &self.edits, &line);
        }
        self.edits.push(&line);
        self.must_edit = true;
        true
    }

    /// Whether all that is in view has been drawn at full detail. It is true where nothing is drawn, as on a server.
    #[func]
    fn is_drawn(&self) -> bool {
        self.view.as_ref().map_or(is_headless(), View::is_complete)
    }
}

fn is_headless() -> bool {
    DisplayServer::singleton().get_name() == "headless"
}

impl EvergroundTerrain {
    pub fn origin(&self) -> Origin {
        Origin(DVec2::new(self.origin_x, self.origin_z))
    }

    /// A recipe with a fault leaves the last good world in place.
    fn world(&mut self) -> Option<&World> {
        if std::mem::take(&mut self.must_open) {
            let source = match self.recipe_file.is_empty() {
                // Godot's integers are signed.
                true => Source::Preset(self.preset.to_string(), self.world_seed.cast_unsigned()),
                false => Source::File(self.recipe_file.clone()),
            };
            self.watched = (self.recipe_hash(), 0.0);
            self.fault = World::open(&source).map(|world| self.world = Some(world)).err();
            self.fault.iter().for_each(|message| godot_error!("everground: {message}"));
            self.must_edit = true;
        }
        if std::mem::take(&mut self.must_edit) {
            self.world.iter_mut().for_each(|world| world.set_lines(self.edits.as_slice()));
            self.base_mut().call_deferred("update_configuration_warnings", &[]);
        }
        self.world.as_ref()
    }

    pub fn terrain(&mut self) -> Option<&Terrain> {
        self.world().map(|world| &world.terrain)
    }

    /// Times have whole seconds, and so could miss a second save.
    fn recipe_hash(&self) -> GString {
        if self.recipe_file.is_empty() {
            GString::new()
        } else {
            FileAccess::get_md5(&world::resolved(&self.recipe_file))
        }
    }

    fn watch(&mut self, seconds: f64) {
        self.watched.1 += seconds;
        // An exported game's files do not change.
        if self.watched.1 > WATCH && godot::classes::Os::singleton().has_feature("editor") {
            self.watched.1 = 0.0;
            self.must_open |= self.recipe_hash() != self.watched.0;
        }
    }

    fn camera(&self) -> Option<Gd<Camera3D>> {
        if Engine::singleton().is_editor_hint() {
            editor::camera()
        } else {
            self.base().get_viewport()?.get_camera_3d()
        }
    }

    fn draw(&mut self, seconds: f64) -> Option<()> {
        let mut camera = self.camera().filter(|_| self.base().is_visible_in_tree() && !is_headless())?;
        let scenario = self.base().get_world_3d()?.get_scenario();
        let origin = self.origin();
        let mut settings = StreamSettings::default();
        // A script may set any number, which the inspector's ranges do not stop.
        settings.view_distance = self.view_distance.clamp(1.0, 1e6);
        settings.detail = self.detail.clamp(2.0, 16.0);
        settings.prop_reach = self.prop_reach.clamp(0.0, 400.0);
        let world = self.world.as_ref()?;
        if !self.view.as_ref().is_some_and(|view| view.suits(world, settings)) {
            self.view =
                View::new(world, settings, scenario).inspect_err(|error| godot_error!("everground: {error}")).ok();
            if Engine::singleton().is_editor_hint() {
                editor::bring_above_ground(&mut camera, &world.terrain, origin);
            }
        }
        if !Engine::singleton().is_editor_hint() && f64::from(camera.get_far()) < settings.view_distance {
            camera.set_far(settings.view_distance as f32);
        }
        self.view.as_mut()?.update(&world.terrain, origin, camera.get_global_position(), seconds);
        Some(())
    }

    fn float_origin(&mut self) -> Option<()> {
        let focus = self.get_focus().filter(|node| node.is_inside_tree()).or_else(|| Some(self.camera()?.upcast()))?;
        let shift = origin::shift_towards(focus.get_global_position())?;
        let viewport = self.base().get_viewport()?;
        // This node is among the terrains, and the scripts of others may ask it something.
        let _guard = self.base_mut();
        let mut terrains = origin::shift_scene(&viewport, shift);
        terrains.iter_mut().for_each(|terrain| terrain.bind_mut().move_origin(shift));
        terrains.iter().for_each(|terrain| terrain.signals().origin_shifted().emit(shift));
        Some(())
    }

    fn move_origin(&mut self, shift: Vector3) {
        self.origin_x += f64::from(shift.x);
        self.origin_z += f64::from(shift.z);
        let origin = self.origin();
        self.physics.iter_mut().for_each(|physics| physics.place(origin));
    }
}

#[godot_api]
impl INode3D for EvergroundTerrain {
    fn enter_tree(&mut self) {
        // Ground comes before any character moves, and is drawn after the camera has.
        self.base_mut().set_physics_process_priority(-1000);
        self.base_mut().set_process_priority(1000);
        self.physics = (!Engine::singleton().is_editor_hint()).then(|| Physics::new(&self.base())).flatten();
    }

    fn exit_tree(&mut self) {
        (self.physics, self.view) = (None, None);
    }

    fn process(&mut self, seconds: f64) {
        self.watch(seconds);
        self.world();
        if self.draw(seconds).is_none() {
            self.view = None;
        }
    }

    fn physics_process(&mut self, seconds: f64) {
        if self.floating_origin && self.physics.is_some() {
            self.float_origin();
        }
        let manner = Manner::new(self.collision_layer, self.physics_material.as_ref());
        let origin = self.origin();
        let Some((terrain, physics)) = self.terrain().cloned().zip(self.physics.as_mut()) else { return };
        let lifts = physics.step(terrain, origin, manner, seconds);
        let _guard = self.base_mut();
        lifts.into_iter().for_each(|lift| lift.apply());
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let name = property.property_name.to_string();
        if name == "preset" {
            property.hint_info.hint = PropertyHint::ENUM;
            property.hint_info.hint_string = GString::from(&Recipe::PRESETS.join(","));
        }
        if !self.recipe_file.is_empty() && ["preset", "world_seed"].contains(&name.as_str()) {
            property.usage |= PropertyUsageFlags::READ_ONLY;
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let is_moved = self.base().is_inside_tree() && self.base().get_global_transform() != Transform3D::IDENTITY;
        let moved = is_moved.then(|| "The land ignores this node's transform. Set its origin to move it.".to_owned());
        let of_edits = self.world.iter().flat_map(World::faults);
        self.fault.clone().into_iter().chain(of_edits).chain(moved).map(|text| GString::from(&text)).collect()
    }
}
