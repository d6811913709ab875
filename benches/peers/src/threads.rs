//! The calls that run on rayon, on a pool of one thread and of two.

use std::hint::black_box;

use everground::Terrain;
use everground::glam::I64Vec2;
use rayon::ThreadPoolBuilder;

use crate::names::LANDFORMS;
use crate::race::Race;
use crate::support::{Peer, Scene, rays};
use crate::table::Table;

const POOLS: [&str; 2] = ["One thread", "Two threads"];

pub fn measure() -> Table {
    let scene = Scene::new(LANDFORMS[0], 2049);
    let (terrain, [(_, points), _], [_, slanted, _, lidar]) =
        (&scene.terrain, scene.point_sets(), rays::ray_sets(&scene).map(|set| set.rays));
    let warm = Terrain::build(&scene);
    let first = I64Vec2::splat(-(scene.side as i64 / 2));
    let pools = [1, 2].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap());

    let (mut expected, mut found) = (vec![0.0; points.len()], vec![0.0; points.len()]);
    let (mut grid, mut hits) = (vec![0.0; scene.heights.len()], vec![None; slanted.len()]);
    terrain.heights(&points, &mut expected);
    pools[1].install(|| {
        terrain.par_heights(&points, &mut found);
        terrain.par_fill_grid(first, scene.side, &mut grid);
        (0..5).for_each(|_| warm.par_cast_rays(&slanted, &mut hits));
    });
    assert!(found == expected && grid == scene.heights);
    assert!(slanted.iter().zip(&hits).all(|(ray, hit)| terrain.cast_ray(ray) == *hit));

    let mut races = [
        "`par_heights`",
        "`par_fill_grid`",
        "`par_cast_rays`, slanted, cold",
        "`par_cast_rays`, slanted, warm",
        "`par_cast_rays`, lidar",
    ]
    .map(|row| (row, Race::default()));
    for (name, pool) in POOLS.into_iter().zip(&pools) {
        races[0]
            .1
            .enter_queries(name, &points, 1 << 18, |points, out| pool.install(|| terrain.par_heights(points, out)));
        let (mut grid, side) = (grid.clone(), scene.side);
        races[1].1.enter(name, move || {
            pool.install(|| terrain.par_fill_grid(first, side, black_box(&mut grid)));
            grid.len()
        });
        let casts = [(terrain, &slanted, 1 << 10), (&warm, &slanted, 1 << 13), (terrain, &lidar, rays::LIDAR_RAYS)];
        for ((_, race), (terrain, rays, batch)) in races[2..].iter_mut().zip(casts) {
            race.enter_queries(name, rays, batch, |rays, out| pool.install(|| terrain.par_cast_rays(rays, out)));
        }
    }
    let mut table = Table::default();
    for (row, race) in races {
        let times = race.run();
        times.iter().for_each(|&(column, time)| table.set(row, column, time));
        table.set(row, "Times as fast", times[0].1 / times[1].1);
    }
    table
}
