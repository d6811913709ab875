//! The terrain that a node's properties describe.

use std::rc::Rc;

use everground::{Edit, HeightField, Opened, Recipe, Terrain};
use godot::classes::FileAccess;
use godot::prelude::*;

/// What the land is made from, before any edit of the scene's.
pub enum Source {
    Preset(String, u64),
    File(GString),
}

pub struct World {
    pub terrain: Terrain,
    /// The recipe that it was made from, without its edits.
    pub settings: Rc<Recipe>,
    /// Where the maps of stamps are.
    folder: GString,
    /// How many edits the recipe has of its own.
    own_edits: usize,
    /// The scene's lines so far, and what is wrong with each that was left out.
    lines: Vec<(GString, Result<bool, String>)>,
}

impl World {
    pub fn open(source: &Source) -> Result<Self, String> {
        let (recipe, folder) = match source {
            Source::Preset(name, seed) => (Recipe::preset(name, *seed).map_err(said)?, "res://".into()),
            Source::File(path) => {
                let path = resolved(path);
                let bytes = read(&path).ok_or_else(|| format!("{path} is missing, or cannot be read"))?;
                let name = path.get_file().to_string();
                let recipe = match Recipe::is_file_name(&name) {
                    true => Recipe::from_bytes(bytes.as_slice()).map_err(|error| format!("{path}: {error}"))?,
                    false => opened(HeightField::file_names(&name), &path.get_base_dir(), |files| {
                        Opened::height_map_with_bytes(&[name], files, &Default::default())
                    })?,
                };
                (recipe, path.get_base_dir())
            }
        };
        let recipe = with_maps(recipe, &folder)?;
        let terrain = Terrain::from_recipe(&recipe).map_err(said)?;
        Ok(Self {
            terrain,
            settings: recipe.without_edits().into(),
            folder,
            own_edits: recipe.edits.len(),
            lines: Vec::new(),
        })
    }

    /// Makes the scene's edits these. Those that it has already stay as they are.
    pub fn set_lines(&mut self, lines: &[GString]) {
        let same = self.lines.iter().zip(lines).take_while(|((own, _), line)| own == *line).count();
        if same < self.lines.len() {
            self.lines.truncate(same);
            let kept = self.own_edits + self.lines.iter().filter(|(_, outcome)| *outcome == Ok(true)).count();
            self.terrain = self.terrain.without_edits(|index, _| index >= kept).expect("the first edits have applied");
        }
        for line in &lines[same..] {
            // The inspector adds an empty line before the user has typed anything.
            let outcome = match line.to_string().trim() {
                "" => Ok(false),
                text => text.parse().map_err(said).and_then(|edit| self.edited(edit)).map(|(terrain, _)| {
                    self.terrain = terrain;
                    true
                }),
            };
            if let Err(message) = &outcome {
                godot_error!("everground: edit {} is left out: {message}", self.lines.len());
            }
            self.lines.push((line.clone(), outcome));
        }
    }

    /// The terrain with one more edit, and the line that says all of that edit.
    pub fn edited(&self, edit: Edit) -> Result<(Terrain, GString), String> {
        let mut recipe = Recipe::default();
        recipe.edits.push(edit);
        let edit = with_maps(recipe, &self.folder)?.edits.remove(0);
        Ok((self.terrain.edited(&edit).map_err(said)?, GString::from(&edit.to_string())))
    }

    pub fn faults(&self) -> impl Iterator<Item = String> {
        let fault = |(index, (_, outcome)): (usize, &(_, Result<_, String>))| {
            Some(format!("Edit {index} is left out: {}", outcome.as_ref().err()?))
        };
        self.lines.iter().enumerate().filter_map(fault)
    }
}

/// The inspector may give a file by its id.
pub fn resolved(path: &GString) -> GString {
    godot::classes::ResourceUid::ensure_path(path)
}

fn said(error: everground::Error) -> String {
    error.to_string()
}

/// Through Godot, which also reads an exported game's pack.
fn read(path: &GString) -> Option<PackedByteArray> {
    FileAccess::file_exists(path).then(|| FileAccess::get_file_as_bytes(path))
}

fn with_maps(recipe: Recipe, folder: &GString) -> Result<Recipe, String> {
    opened(recipe.map_files(), folder, |files| Opened::recipe_with_bytes(recipe, files))
}

/// `open` is given those of the files that exist.
fn opened(
    names: Vec<String>,
    folder: &GString,
    open: impl FnOnce(&[(&str, &[u8])]) -> Result<Opened, everground::Error>,
) -> Result<Recipe, String> {
    let files: Vec<_> = names.into_iter().filter_map(|name| Some((read(&folder.path_join(&name))?, name))).collect();
    let files: Vec<_> = files.iter().map(|(bytes, name)| (name.as_str(), bytes.as_slice())).collect();
    let opened = open(&files).map_err(said)?;
    opened.notes.iter().for_each(|note| godot_warn!("everground: {note}"));
    Ok(opened.recipe)
}
