//! The Godot extension: one node, `EvergroundTerrain`, and its tools in the editor.

mod editor;
mod keys;
mod node;
mod origin;
mod physics;
mod queries;
mod view;
mod world;

#[allow(unsafe_code, reason = "Godot calls this entry point, and trusts it as it does any extension")]
mod entry {
    use godot::prelude::*;

    struct Everground;

    #[gdextension]
    unsafe impl ExtensionLibrary for Everground {}
}
