//! The terrain as a component, and edits to it.

use bevy::prelude::*;
use everground::{Edit, Error, Terrain};

use crate::GroundSystems;

/// The terrain. A world has one. Its entity's `Transform` means nothing: the ground lies where its recipe says.
///
/// Replace the terrain at any time. If the two differ only by edits, made or undone, only what those touch is remade.
#[derive(Component, Clone, Debug, Deref)]
pub struct Ground(pub Terrain);

impl Ground {
    /// The default preset.
    pub fn new(seed: u64) -> Self {
        Self(Terrain::new(seed))
    }

    /// One of [`Recipe::PRESETS`](everground::Recipe::PRESETS).
    pub fn preset(name: &str, seed: u64) -> Result<Self, Error> {
        Terrain::preset(name, seed).map(Self)
    }
}

/// A message that edits the ground at the end of the frame, or once there is one. An edit that is refused is logged.
#[derive(Message, Clone, Debug)]
pub struct EditGround(pub Edit);

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<EditGround>().add_systems(PostUpdate, apply_edits.in_set(GroundSystems::Edit));
}

pub(crate) fn apply_edits(
    mut messages: MessageReader<EditGround>,
    mut waiting: Local<Vec<Edit>>,
    mut grounds: Query<&mut Ground>,
) {
    waiting.extend(messages.read().map(|EditGround(edit)| edit.clone()));
    if grounds.count() > 1 {
        error_once!("there are {} entities with a `Ground`, and none works until only one is left", grounds.count());
    }
    let Ok(mut ground) = grounds.single_mut() else { return };
    for edit in waiting.drain(..) {
        match ground.edited(&edit) {
            Ok(terrain) => ground.0 = terrain,
            Err(error) => error!("the ground was not edited: {error}"),
        }
    }
}
