//! The tiles of an obstacle course. Each is a function of its two indices, and level at height 0 along its edges.

mod fill;
mod points;
mod shapes;

use glam::{DVec2, I64Vec2};

use self::shapes::Shape;
use super::layout::{Each, Layout};
use super::scalar::Scalar;
use crate::grid::cells_between;
use crate::random::Random;
use crate::recipe::{CourseLayer, Obstacle};

/// Vertices that lie in more tiles than this are worked out one by one.
const MOST_SHARED: i64 = 4;

#[derive(Clone)]
pub struct Tiling {
    layer: CourseLayer,
    obstacles: Vec<Obstacle>,
    random: Random,
    cell_size: f64,
    /// Cells from a tile's middle to its edge, to its border, and to the edge of its platform.
    half: i64,
    border: f32,
    platform: f32,
}

#[derive(Clone, Copy)]
pub struct ObstacleTile {
    /// The vertex in its middle.
    pub middle: I64Vec2,
    pub obstacle: Obstacle,
    pub difficulty: f64,
    shape: Shape,
}

impl Tiling {
    pub fn new(layer: &CourseLayer, random: Random, cell_size: f64) -> Self {
        let half = (layer.tile_size / 2.0 / cell_size).round().max(1.0);
        let border = half - (layer.border / cell_size).round().max(1.0).min(half);
        Self {
            layer: layer.clone(),
            obstacles: layer.chosen_obstacles(),
            random,
            cell_size,
            half: half as i64,
            border: border as f32,
            platform: (layer.platform / 2.0 / cell_size).round().min(border) as f32,
        }
    }

    /// In cells.
    pub fn side(&self) -> i64 {
        2 * self.half
    }

    /// The tile that has a cell.
    #[inline]
    pub fn index_of(&self, cell: I64Vec2) -> I64Vec2 {
        (cell + self.half).div_euclid(I64Vec2::splat(self.side()))
    }

    #[inline]
    pub fn tile(&self, index: I64Vec2) -> ObstacleTile {
        let layer = &self.layer;
        let random = &mut self.random.branch(index.x as u64).branch(index.y as u64);
        let obstacle = self.obstacles[(((random.bits() >> 32) * self.obstacles.len() as u64) >> 32) as usize];
        let grown = layer.difficulty + layer.growth_x * index.x as f64 + layer.growth_z * index.y as f64;
        let difficulty = (grown.max(0.0) + random.between(0.0, layer.spread)).min(1.0);
        ObstacleTile {
            middle: index * self.side(),
            obstacle,
            difficulty,
            shape: self.shape(obstacle, difficulty, random),
        }
    }

    /// Out of line, so that it does not swell the code of every other recipe.
    #[inline(never)]
    pub fn vertex_heights<L: Layout>(&self, layout: &L) -> Each<L::V> {
        layout.vectorize(
            #[inline(always)]
            || match self.of_neighbours(layout) {
                Some(heights) => heights,
                None => layout.each_position(|position| self.height_at(position)),
            },
        )
    }

    #[cfg_attr(optimised, inline(always))]
    fn of_neighbours<L: Layout>(&self, layout: &L) -> Option<Each<L::V>> {
        let neighbours = layout.neighbours()?;
        let [first, last] = neighbours.ends.map(|end| self.index_of(neighbours.base + end));
        if (last - first + 1).element_product() > MOST_SHARED {
            return None;
        }
        let mut heights = [layout.constant(0.0); _];
        for index in cells_between(first, last) {
            let tile = self.tile(index);
            let start = (neighbours.base - tile.middle).as_vec2();
            for k in layout.vectors() {
                let [x, z] = neighbours.offsets[k];
                // A tile is 0 past its border, so they add up.
                heights[k] = heights[k] + self.height(&tile.shape, [x + start.x, z + start.y]);
            }
        }
        Some(heights)
    }

    /// `position` is in cells.
    fn height_at(&self, position: DVec2) -> f32 {
        let tile = self.tile(self.index_of(position.floor().as_i64vec2()));
        self.height(&tile.shape, (position - tile.middle.as_dvec2()).as_vec2().to_array().map(Scalar)).0
    }
}
