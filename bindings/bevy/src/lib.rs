#![doc = include_str!("../README.md")]

/// Compiles the examples in the last release's manual, as they stood.
#[cfg(doctest)]
#[doc = include_str!("../../../tests/released/manual/bevy.md")]
struct ReleasedManual;

#[cfg(feature = "avian")]
mod bodies;
#[cfg(feature = "avian")]
mod colliders;
mod ground;
mod origin;
#[cfg(feature = "picking")]
mod picking;
mod query;
mod recipe;
#[cfg(feature = "render")]
mod render;

use bevy::prelude::*;
use bevy::transform::TransformSystems;
pub use everground;

#[cfg(feature = "avian")]
pub use crate::colliders::GroundCollider;
pub use crate::ground::{EditGround, Ground};
pub use crate::origin::{FloatingOrigin, Origin, OriginShifted};
pub use crate::query::{GroundContact, GroundHit, GroundQuery};
pub use crate::recipe::{GroundRecipe, RecipeAsset};
#[cfg(feature = "render")]
pub use crate::render::{
    GroundMaterial, GroundMaterialPlugin, GroundPatch, GroundStructure, GroundViewer, PropScenes, WaterMaterial,
};

/// What most programs need.
pub mod prelude {
    pub use everground::Edit;

    #[cfg(feature = "render")]
    pub use crate::GroundViewer;
    pub use crate::{EditGround, EvergroundPlugin, FloatingOrigin, Ground, GroundQuery, GroundRecipe, Origin};
}

/// Add it after `DefaultPlugins`, or after `MinimalPlugins` on a server.
#[derive(Clone, Copy, Debug, Default)]
pub struct EvergroundPlugin;

/// The plug-in's systems in `PostUpdate`, in order. They run before transforms are propagated, so move the viewer before them.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GroundSystems {
    /// Applies recipes and edits.
    Edit,
    /// Moves the floating origin.
    Shift,
    /// Spawns and despawns what is drawn.
    Stream,
}

impl Plugin for EvergroundPlugin {
    fn build(&self, app: &mut App) {
        let sets = (GroundSystems::Edit, GroundSystems::Shift, GroundSystems::Stream);
        app.configure_sets(PostUpdate, sets.chain().before(TransformSystems::Propagate));
        app.add_plugins((ground::plugin, origin::plugin, recipe::plugin));
        #[cfg(feature = "avian")]
        app.add_plugins((bodies::plugin, colliders::plugin));
        #[cfg(feature = "picking")]
        app.add_plugins(picking::plugin);
        #[cfg(feature = "render")]
        app.add_plugins(render::plugin);
    }
}
