//! What covers a chunk: a palette of materials, and a weight for each at every texel.

use crate::recipe::Surface;
use crate::scenery::{Cover, Scenery};

#[derive(Clone)]
pub(crate) struct CoverMap {
    /// The overlays that show anywhere on the chunk, from the lowest up, and their [depths](Cover).
    pub palette: Vec<(Surface, Vec<u8>)>,
    /// The share of the ground that is under crowns.
    pub canopy: Vec<u8>,
}

impl CoverMap {
    /// With every overlay that a terrain's rules can lay: sand, rock, snow, and perhaps scree.
    pub fn max_texel_bytes(scenery: &Scenery) -> usize {
        4 + usize::from(scenery.countries.has_scree())
    }

    pub fn new(texels: usize) -> Self {
        Self { palette: Vec::new(), canopy: vec![0; texels] }
    }

    /// Call it before the first `set`.
    pub fn add_unused(&mut self) {
        let mut used = std::mem::take(&mut self.palette).into_iter().peekable();
        let entry =
            |overlay| used.next_if(|used| used.0 == overlay).unwrap_or_else(|| (overlay, vec![0; self.canopy.len()]));
        self.palette = Cover::OVERLAYS.map(entry).into();
    }

    #[inline]
    pub fn set(&mut self, texel: usize, cover: Cover, canopy: f32) {
        let level = |share: f32| (share * 255.0 + 0.5) as u8;
        self.palette.iter_mut().zip(cover.0).for_each(|((_, weights), depth)| weights[texel] = level(depth));
        self.canopy[texel] = level(canopy);
    }

    /// Call it after the last `set`.
    pub fn drop_unused(&mut self) {
        self.palette.retain(|(_, weights)| weights.iter().any(|&weight| weight > 0));
    }

    pub fn bytes(&self) -> usize {
        (self.palette.len() + 1) * self.canopy.len()
    }
}
