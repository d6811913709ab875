//! The viewer as an editor: tools, undo, and changes that are not yet saved.

use std::sync::Arc;

use glam::{DVec2, UVec2, Vec3Swizzles};

use super::history::History;
use super::input::Command;
use super::play::ray_through;
use super::tools::Tool;
use super::{Panel, Request, Viewer, marks};
use crate::{Edit, Error, HeightField, Impact, Recipe};

const OUTLINE_COLOUR: [u8; 4] = [255, 225, 90, 255];
const WAY_COLOUR: [u8; 4] = [255, 110, 40, 255];

impl Viewer {
    /// Whether the world differs from its file, or from how it was opened.
    pub fn has_unsaved_changes(&self) -> bool {
        self.world.recipe != self.saved
    }

    /// The host has saved the world's recipe.
    pub fn note_saved(&mut self) {
        self.saved = self.world.recipe.clone();
        // A fault in a file that has been left alone no longer matters.
        self.editor.error.take_if(|_| self.editor.draft.has_settings_of(&self.saved));
        self.note_change();
        self.requests.extend(self.is_asking_to_quit.then_some(Request::Quit));
    }

    pub fn is_asking_to_quit(&self) -> bool {
        self.is_asking_to_quit
    }

    /// Quits, or asks first if that would lose something.
    pub fn ask_to_quit(&mut self) {
        self.is_asking_to_quit = self.has_unsaved_changes();
        self.requests.push(match self.is_asking_to_quit {
            true => Request::Log("There are unsaved changes. Enter saves them and quits, and Esc goes back.".into()),
            false => Request::Quit,
        });
    }

    /// Shows the recipe that its file now has, and on top of it the changes that were not saved. Returns
    /// what to tell the user about those, unless the recipe is bad.
    pub fn reload(&mut self, recipe: Result<Recipe, String>) -> Option<String> {
        let own = &self.world.recipe.edits;
        let saved = &self.saved.edits;
        let common = own.iter().zip(saved).take_while(|(own, saved)| own == saved).count();
        let unsaved = own[common..].to_vec();
        let were_undone = common < saved.len();
        let mut replaced = Vec::new();

        let mut history = History::default();
        let mut from_file = None;
        let world = recipe.and_then(|mut recipe| {
            from_file = Some(recipe.clone());
            replaced = recipe.merge_settings(&self.saved, &self.world.recipe);
            let mut world = self.world.with_recipe(recipe).map_err(|error| error.to_string())?;
            if !unsaved.is_empty() {
                history.begin(&mut world, &unsaved).map_err(|error| format!("among the unsaved edits, {error}"))?;
            }
            Ok(world)
        });
        self.saved = self.show_world(world).then_some(from_file)??;
        self.history = history;
        self.editor.earlier.clear();
        self.note_change();
        let notes = [
            (!unsaved.is_empty()).then(|| format!("; unsaved edits kept: {}", unsaved.len())),
            were_undone.then(|| "; its edits that you had undone are back".into()),
            (!replaced.is_empty())
                .then(|| format!("; its own replace the panel's changes to: {}", replaced.join(", "))),
        ];
        Some(notes.into_iter().flatten().collect())
    }

    /// The edits that each undo would take back, the oldest first.
    pub fn strokes(&self) -> Vec<&[Edit]> {
        self.history.strokes(&self.world.recipe.edits)
    }

    /// Says how many of the world's edits each stroke made, for undoing them.
    pub fn set_strokes(&mut self, lengths: &[usize]) {
        self.history = History::of_strokes(lengths);
    }

    /// Shows the world as a host has stored it, with edits that were made in strokes of these lengths.
    pub fn follow(&mut self, recipe: Recipe, stroke_lengths: &[usize]) -> Result<(), Error> {
        if recipe.has_settings_of(&self.world.recipe) {
            // The buggy drives on, and only what the other edits touch is drawn again.
            self.world.set_edits(&recipe.edits)?;
            self.renderer.set_terrain(self.world.terrain.clone())?;
        } else {
            self.show_world(Ok(self.world.with_recipe(recipe)?));
            self.editor.earlier.clear();
        }
        self.set_strokes(stroke_lengths);
        self.note_saved();
        Ok(())
    }

    /// Whether a height map that the user brings is meant as a stamp.
    pub fn wants_stamp(&self) -> bool {
        self.open_panel == Some(Panel::Build) && self.tools.tool == Tool::Stamp
    }

    /// The host has read the height map for stamps.
    pub fn set_stamp(&mut self, name: String, map: HeightField) {
        let DVec2 { x, y: z } = map.width();
        self.notify(format!("Opened {}: {x:.0} × {z:.0} m", name.rsplit('/').next().unwrap_or_default()));
        self.tools.map = Some((name, Arc::new(map)));
    }

    pub fn note_change(&mut self) {
        let unsaved = if self.has_unsaved_changes() { ", not saved" } else { "" };
        self.status = format!("Edits: {}{unsaved}", self.world.recipe.edits.len());
        self.requests.push(Request::Changed);
    }

    /// Builds the road or trench, or undoes or redoes a stroke.
    pub(super) fn change_strokes(&mut self, command: Command) {
        let outcome = match command {
            Command::Undo => self.history.undo(&mut self.world),
            Command::Redo => self.history.redo(&mut self.world),
            _ => {
                let edit = self.tools.finish_way(&self.world.terrain);
                self.begin_stroke(edit).inspect(|_| self.tools.way.clear())
            }
        };
        self.tools.release();
        self.show_edits(outcome);
    }

    /// It says whether there was an edit.
    fn begin_stroke(&mut self, edit: Option<Edit>) -> Result<bool, Error> {
        edit.map_or(Ok(false), |edit| self.history.begin(&mut self.world, &[edit]).map(|()| true))
    }

    fn show_edits(&mut self, changed: Result<bool, Error>) {
        let shown = changed.and_then(|has_changed| {
            if !has_changed {
                return Ok(());
            }
            self.note_change();
            self.renderer.set_terrain(self.world.terrain.clone())
        });
        if let Err(error) = shown {
            self.tools.release();
            self.notify(error.to_string());
        }
    }

    /// Lets the tool act under the cursor, and draws its outline.
    pub(super) fn use_tool(&mut self, size: UVec2) {
        self.input.has_tool = self.open_panel == Some(Panel::Build);
        let press = self.input.tool_press.take();
        if !self.input.has_tool {
            return self.tools.way.clear();
        }
        if let Some(aim) = press.and_then(|pixel| self.aim(pixel, size)) {
            let changed = self.tools.press(&self.world.terrain, &aim).and_then(|edit| self.begin_stroke(edit));
            self.show_edits(changed);
        }
        let aim = self.aim(self.input.cursor, size).filter(|_| !self.input.is_looking());
        // A still brush must not creep along the ground that it has just moved.
        let has_moved = std::mem::replace(&mut self.last_cursor, self.input.cursor) != self.input.cursor;
        match aim {
            _ if !self.input.is_tool_down => self.tools.release(),
            Some(aim) if has_moved && press.is_none() => {
                let edits = self.tools.drag(aim.point);
                let changed = self.world.add_edits(&edits).map(|()| !edits.is_empty());
                self.show_edits(changed);
            }
            _ => {}
        }

        let terrain = &self.world.terrain;
        let eye = self.scene.camera.position;
        let outline = aim.map(|aim| self.tools.outline(aim.prop.map_or(aim.point, |prop| prop.position).xz()));
        self.scene.marks.extend(marks::draped(terrain, &outline.unwrap_or_default(), eye, OUTLINE_COLOUR));
        let along = |leg: &[glam::DVec3]| [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| leg[0].lerp(leg[1], share).xz());
        let way: Vec<_> = self.tools.way.windows(2).flat_map(along).collect();
        self.scene.marks.extend(marks::draped(terrain, &way, eye, WAY_COLOUR));
        self.scene
            .marks
            .extend(self.tools.way.first().into_iter().flat_map(|&start| marks::picked(terrain, start, eye)));
    }

    fn aim(&self, pixel: DVec2, size: UVec2) -> Option<Impact> {
        let terrain = &self.world.terrain;
        let ray = ray_through(&self.scene, pixel, size)?;
        match self.tools.tool {
            // A trunk is thin, so near enough counts.
            Tool::Fell => terrain.sweep_sphere_with_props(&ray, 0.5).ok()?,
            Tool::Block | Tool::Bridge => terrain
                .cast_ray_with_props(&ray)
                .filter(|hit| hit.prop.is_none())
                .or_else(|| terrain.cast_ray(&ray).map(Impact::on_ground)),
            _ => terrain.cast_ray(&ray).map(Impact::on_ground),
        }
    }
}
