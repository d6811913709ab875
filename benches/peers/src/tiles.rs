//! A stored peer for a large world that changes: one shape for each tile, rebuilt when an edit touches it.

use everground::glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use everground::{Ray, Terrain};

use crate::support::Scene;
use crate::support::height::HeightPeer;
use crate::support::rays::RayPeer;

/// Cells along a tile's side.
pub const SIDE: i64 = 64;

/// A tile's heights, around its own centre.
pub fn scene_of(terrain: &Terrain, tile: I64Vec2) -> Scene {
    let side = SIDE as usize + 1;
    let mut heights = vec![0.0; side * side];
    terrain.fill_grid(tile * SIDE, side, &mut heights);
    Scene { recipe: Default::default(), terrain: terrain.clone(), side, heights }
}

pub fn tile_at(place: DVec2) -> I64Vec2 {
    (place / SIDE as f64).floor().as_i64vec2()
}

fn centre(tile: I64Vec2) -> DVec2 {
    (tile.as_dvec2() + 0.5) * SIDE as f64
}

/// A square of tiles from the origin, row by row.
pub struct Tiles<P> {
    pub across: i64,
    pub shapes: Vec<P>,
}

impl<P: HeightPeer + RayPeer> Tiles<P> {
    fn index(&self, tile: I64Vec2) -> usize {
        (tile.y * self.across + tile.x) as usize
    }

    pub fn rebuild(&mut self, tile: I64Vec2, scene: &Scene) {
        let index = self.index(tile);
        self.shapes[index] = P::build(scene);
    }

    pub fn height(&self, place: DVec2) -> Option<f64> {
        let tile = tile_at(place);
        self.shapes[self.index(tile)].height(place - centre(tile))
    }

    /// The first that `find` makes of the tiles under a ray, which it gets in each one's own frame.
    pub fn along<T>(&self, ray: &Ray, find: impl Fn(&P, &Ray) -> Option<T>) -> Option<T> {
        let (origin, way) = (ray.origin().xz(), ray.direction().xz());
        let mut tile = tile_at(origin);
        loop {
            let offset = DVec3::new(centre(tile).x, 0.0, centre(tile).y);
            let own = Ray::new(ray.origin() - offset, ray.direction(), ray.max_distance()).ok()?;
            if let found @ Some(_) = find(&self.shapes[self.index(tile)], &own) {
                return found;
            }
            let exits = ((centre(tile) + way.signum() * (SIDE / 2) as f64 - origin) / way).abs();
            if exits.min_element() >= ray.max_distance() {
                return None;
            }
            tile[exits.min_position()] += way[exits.min_position()].signum() as i64;
        }
    }
}
