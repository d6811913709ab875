//! The calls that run on rayon, on a pool of one thread and of two.

use std::hint::black_box;

use everground::glam::I64Vec2;
use rayon::ThreadPoolBuilder;

use crate::race::Race;
use crate::support::{Scene, rays};
use crate::table::Table;

pub const POOLS: [&str; 2] = ["One thread", "Two threads"];

pub fn measure() -> Table {
    let scene = Scene::new("fbm", 2049);
    let (terrain, [(_, points), _], [_, (_, slanted), _]) =
        (&scene.terrain, scene.point_sets(), rays::ray_sets(&scene));
    let first = I64Vec2::splat(-(scene.side as i64 / 2));
    let pools = [1, 2].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap());

    let (mut expected, mut found) = (vec![0.0; points.len()], vec![0.0; points.len()]);
    let (mut grid, mut hits) = (vec![0.0; scene.heights.len()], vec![None; slanted.len()]);
    terrain.heights(&points, &mut expected);
    pools[1].install(|| {
        terrain.par_heights(&points, &mut found);
        terrain.par_fill_grid(first, scene.side, &mut grid);
        terrain.par_cast_rays(&slanted, &mut hits);
    });
    assert!(found == expected && grid == scene.heights);
    assert!(slanted.iter().zip(&hits).all(|(ray, hit)| terrain.cast_ray(ray) == *hit));

    let mut races = ["`par_heights`", "`par_fill_grid`", "`par_cast_rays`, slanted"].map(|row| (row, Race::default()));
    for (name, pool) in POOLS.into_iter().zip(&pools) {
        races[0]
            .1
            .enter_queries(name, &points, 1 << 18, |points, out| pool.install(|| terrain.par_heights(points, out)));
        let (mut grid, side) = (grid.clone(), scene.side);
        races[1].1.enter(name, move || {
            pool.install(|| terrain.par_fill_grid(first, side, black_box(&mut grid)));
            grid.len()
        });
        races[2]
            .1
            .enter_queries(name, &slanted, 1 << 12, |rays, out| pool.install(|| terrain.par_cast_rays(rays, out)));
    }
    let mut table = Table::default();
    for (row, race) in races {
        race.run().into_iter().for_each(|(column, time)| table.set(row, column, time));
    }
    table
}
