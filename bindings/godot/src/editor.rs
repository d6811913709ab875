//! The editor's side: a brush in the 3D view, undo, and its camera.

use everground::Terrain;
use godot::classes::editor_plugin::{AfterGuiInput, CustomControlContainer};
use godot::classes::{
    Camera3D, EditorInterface, EditorPlugin, HBoxContainer, IEditorPlugin, InputEvent, InputEventMouseButton,
    OptionButton, SpinBox,
};
use godot::global::MouseButton;
use godot::prelude::*;

use crate::node::EvergroundTerrain;
use crate::origin::Origin;

const BRUSHES: [&str; 8] = ["No brush", "Raise", "Lower", "Flatten", "Crater", "Hole", "Clear props", "Plant a tree"];
/// Metres above the ground that the camera is put at, and from which a click still counts.
const VANTAGE: f32 = 60.0;
const FURTHEST: f64 = 30e3;

pub fn camera() -> Option<Gd<Camera3D>> {
    EditorInterface::singleton().get_editor_viewport_3d()?.get_camera_3d()
}

/// The editor starts at the origin, which on most land is deep underground.
pub fn bring_above_ground(camera: &mut Gd<Camera3D>, terrain: &Terrain, origin: Origin) {
    let eye = origin.to_terrain(camera.get_global_position());
    if let Some(ground) = terrain.height(eye.x, eye.z).filter(|&ground| ground > eye.y) {
        camera.set_global_position(origin.to_scene(eye.with_y(ground)) + Vector3::UP * VANTAGE);
    }
}

/// Puts a line that is about to be added into the scene's history.
pub fn note_edit(terrain: &Gd<EvergroundTerrain>, before: &PackedStringArray, line: &GString) {
    let Some(mut history) = EditorInterface::singleton().get_editor_undo_redo() else { return };
    let mut after = before.clone();
    after.push(line);
    history.create_action("Edit the terrain");
    history.add_do_property(terrain, "edits", &after.to_variant());
    history.add_undo_property(terrain, "edits", &before.to_variant());
    history.commit_action_ex().execute(false).done();
}

#[derive(GodotClass)]
#[class(tool, init, base = EditorPlugin)]
struct EvergroundBrush {
    base: Base<EditorPlugin>,
    terrain: Option<Gd<EvergroundTerrain>>,
    toolbar: Option<Toolbar>,
}

struct Toolbar {
    row: Gd<HBoxContainer>,
    brush: Gd<OptionButton>,
    radius: Gd<SpinBox>,
}

impl Toolbar {
    fn new() -> Self {
        let (mut row, mut brush, mut radius) =
            (HBoxContainer::new_alloc(), OptionButton::new_alloc(), SpinBox::new_alloc());
        BRUSHES.into_iter().for_each(|name| brush.add_item(name));
        brush.set_name("EvergroundBrushes");
        radius.set_min(1.0);
        radius.set_max(1000.0);
        radius.set_value(10.0);
        radius.set_suffix("m");
        radius.set_tooltip_text("The brush's radius, or a tree's height");
        row.add_child(&brush);
        row.add_child(&radius);
        row.hide();
        Self { row, brush, radius }
    }

    /// The edit that a click at a point of the ground makes.
    fn edit_at(&self, point: Vector3) -> Option<VarDictionary> {
        let size = self.radius.get_value();
        let mut keys = match *BRUSHES.get(self.brush.get_selected() as usize)? {
            "Raise" => vdict! { "kind" => "raise", "radius" => size / 2.0, "blend" => size, "height" => size / 5.0 },
            "Lower" => vdict! { "kind" => "lower", "radius" => size / 2.0, "blend" => size, "depth" => size / 5.0 },
            "Flatten" => vdict! { "kind" => "flatten", "radius" => size, "height" => point.y },
            "Crater" => vdict! { "kind" => "crater", "radius" => size, "depth" => size / 3.0 },
            "Hole" => vdict! { "kind" => "hole", "radius" => size },
            "Clear props" => vdict! { "kind" => "clear", "radius" => size },
            "Plant a tree" => vdict! { "kind" => "place_prop", "prop" => "broadleaf", "height" => size },
            _ => return None,
        };
        keys.set("centre", Vector2::new(point.x, point.z));
        Some(keys)
    }
}

impl EvergroundBrush {
    fn paint(&self, camera: Gd<Camera3D>, event: Gd<InputEvent>) -> Option<()> {
        let click = event.try_cast::<InputEventMouseButton>().ok()?;
        (click.is_pressed() && click.get_button_index() == MouseButton::LEFT && !click.is_alt_pressed())
            .then_some(())?;
        let mut terrain = self.terrain.clone().filter(Gd::is_instance_valid)?;
        let pixel = click.get_position();
        let hit =
            terrain.bind_mut().cast_ray(camera.project_ray_origin(pixel), camera.project_ray_normal(pixel), FURTHEST);
        let keys = self.toolbar.as_ref()?.edit_at(hit.get("point")?.to())?;
        terrain.bind_mut().edit(keys.to_variant());
        Some(())
    }
}

#[godot_api]
impl IEditorPlugin for EvergroundBrush {
    fn enter_tree(&mut self) {
        let toolbar = Toolbar::new();
        self.base_mut().add_control_to_container(CustomControlContainer::SPATIAL_EDITOR_MENU, &toolbar.row);
        self.toolbar = Some(toolbar);
    }

    fn exit_tree(&mut self) {
        if let Some(Toolbar { row, .. }) = self.toolbar.take() {
            self.base_mut().remove_control_from_container(CustomControlContainer::SPATIAL_EDITOR_MENU, &row);
            row.free();
        }
    }

    fn handles(&self, object: Gd<Object>) -> bool {
        object.try_cast::<EvergroundTerrain>().is_ok()
    }

    fn edit(&mut self, object: Option<Gd<Object>>) {
        self.terrain = object.and_then(|object| object.try_cast().ok());
    }

    fn make_visible(&mut self, is_visible: bool) {
        self.toolbar.iter_mut().for_each(|toolbar| toolbar.row.set_visible(is_visible));
    }

    fn forward_3d_gui_input(&mut self, camera: Option<Gd<Camera3D>>, event: Option<Gd<InputEvent>>) -> i32 {
        let painted = camera.zip(event).and_then(|(camera, event)| self.paint(camera, event));
        if painted.is_some() { AfterGuiInput::STOP } else { AfterGuiInput::PASS }.ord()
    }
}
