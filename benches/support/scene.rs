//! The piece of ground that every peer is given.

use everground::glam::{DVec2, I64Vec2};
use everground::{Recipe, Terrain};

use super::common;

/// A square of ground with 1 m cells, centred on the origin.
pub struct Scene {
    pub recipe: Recipe,
    /// It remembers nothing.
    pub terrain: Terrain,
    /// The vertices along a side.
    pub side: usize,
    /// Vertex heights, row by row.
    pub heights: Vec<f32>,
}

impl Scene {
    /// The first fits in a core's own cache, and the second does not.
    pub const SIDES: [usize; 2] = [257, 2049];

    pub fn new(preset: &str, side: usize) -> Self {
        Self::from_recipe(Recipe::preset(preset, 1).unwrap(), side)
    }

    pub fn from_recipe(recipe: Recipe, side: usize) -> Self {
        let terrain = Terrain::from_recipe(&recipe).unwrap().with_cache(0);
        assert_eq!(terrain.cell_size(), DVec2::ONE);
        let mut heights = vec![0.0; side * side];
        terrain.par_fill_grid(I64Vec2::splat(-(side as i64 / 2)), side, &mut heights);
        Self { recipe, terrain, side, heights }
    }

    /// Metres from the centre to each edge.
    pub fn reach(&self) -> f64 {
        (self.side / 2) as f64
    }

    pub fn vertex_height(&self, vertex: I64Vec2) -> f32 {
        let at = vertex + self.side as i64 / 2;
        self.heights[at.y as usize * self.side + at.x as usize]
    }

    /// A height just above all the ground, for rays to start from.
    pub fn ceiling(&self) -> f32 {
        self.heights.iter().copied().fold(f32::MIN, f32::max) + 1.0
    }

    pub fn vertices(&self) -> impl ExactSizeIterator<Item = [f32; 3]> {
        let metres = |index: usize| index as f32 - self.reach() as f32;
        self.heights.iter().enumerate().map(move |(k, &height)| [metres(k % self.side), height, metres(k / self.side)])
    }

    /// Indices into [`Self::vertices`], with everground's diagonal and winding.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [u32; 3]> {
        let (side, cells) = (self.side as u32, self.side as u32 - 1);
        (0..2 * cells * cells).map(move |k| {
            let first = k / 2 / cells * side + k / 2 % cells;
            if k % 2 == 0 { [first, first + side, first + 1] } else { [first + side + 1, first + 1, first + side] }
        })
    }

    /// Named sets of points. They are exact in `f32`, so that every peer gets the same question,
    /// and so many that a stored peer cannot keep just their cells in cache.
    pub fn point_sets(&self) -> [(&'static str, Vec<DVec2>); 2] {
        [("scattered", common::scattered as fn(_, _, _) -> Vec<DVec2>), ("path", common::path)].map(|(name, points)| {
            let points = points(DVec2::ZERO, self.reach() - 0.01, 1 << 20);
            (name, points.iter().map(|point| point.as_vec2().as_dvec2()).collect())
        })
    }
}
