//! Keeps unsaved changes when the window ends without a chance to ask.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use everground::{Recipe, Terrain};

use crate::output::{Destination, warn};

/// The terrain holds the edits, since it is cheap to copy after each one.
pub struct Unsaved {
    pub settings: Recipe,
    pub terrain: Terrain,
    /// That of the recipe, where its stamps are.
    pub folder: PathBuf,
}

static UNSAVED: Mutex<Option<Unsaved>> = Mutex::new(None);

pub fn set(unsaved: Option<Unsaved>) {
    *UNSAVED.lock().unwrap_or_else(PoisonError::into_inner) = unsaved;
}

/// Writes them to a new file, if there are any.
pub fn write() {
    // It stays locked, so that no other thread ends the program halfway.
    let mut unsaved = UNSAVED.lock().unwrap_or_else(PoisonError::into_inner);
    let Some(Unsaved { settings: mut recipe, terrain, folder }) = unsaved.take() else { return };
    recipe.edits = terrain.edits();
    match Destination::write_new(&folder, "unsaved", &recipe) {
        Ok(path) => warn(format_args!("The unsaved changes are in {}", path.display())),
        Err(error) => warn(format_args!("error: the unsaved changes are lost: {error:#}")),
    }
}
