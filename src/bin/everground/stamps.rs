//! Finds the height maps of a recipe's stamps.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use everground::{HeightField, Import, ImportOptions, Recipe};

use crate::output::warn;

/// The library's messages name options, which a stamp does not have.
const HINT: &str = "`everground export` can make a copy that needs no options";

/// Reads the map that a recipe in `folder` would mean by `name`.
pub fn read_map(folder: &Path, name: &str) -> Result<Import> {
    // A recipe from Windows has backslashes.
    let path = folder.join(name.replace('\\', "/"));
    ensure!(!name.is_empty() && path.exists(), "the stamp's height map {} is missing", path.display());
    let explained =
        |message: String| if message.contains("option `") { format!("{message} ({HINT})") } else { message };
    let import =
        HeightField::read(&path, &ImportOptions::default()).map_err(|error| anyhow!(explained(error.to_string())))?;
    import.notes.iter().for_each(|note| warn(format_args!("note: {name}: {}", explained(note.clone()))));
    Ok(import)
}

/// Gives each stamp its map. Returns the files that were read.
pub fn add_maps(recipe: &mut Recipe, folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut maps, mut files) = (HashMap::new(), Vec::new());
    for (number, edit) in (1..).zip(&mut recipe.edits) {
        let Some(name) = edit.missing_map() else { continue };
        if !maps.contains_key(name) {
            let import = read_map(folder, name).with_context(|| format!("edit {number}"))?;
            maps.insert(name.to_string(), Arc::new(import.field));
            files.extend(import.files);
        }
        *edit = edit.with_map(maps[name].clone()).with_context(|| format!("edit {number}"))?;
    }
    Ok(files)
}
