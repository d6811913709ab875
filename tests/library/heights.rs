//! Queries at one point.

use std::hint::black_box;
use std::sync::{Arc, Mutex};

use everground::glam::{DVec2, DVec3, I64Vec2};
use everground::noise::{Constant, Perlin};
use everground::{Half, Terrain, TriangleId};

use crate::common::*;

#[test]
fn height_lies_on_the_triangle_of_the_grid_vertices() {
    for (name, terrain) in presets(1) {
        for point in DISTANCES.into_iter().flat_map(|far| scattered(DVec2::new(far, -far), 5000.0, 500)) {
            let expected = surface_height(point / terrain.cell_size(), |vertex| vertex_height(&terrain, vertex));
            assert!((terrain.height(point.x, point.y).unwrap() - expected).abs() < 1e-9, "{name} at {point}");
        }
    }
}

#[test]
fn triangle_quad_normal_and_id_describe_one_surface() {
    for (name, terrain) in presets_on_many_cells(2) {
        for DVec2 { x, y: z } in scattered(DVec2::ZERO, 5000.0, 500) {
            let (triangle, normal) = (terrain.triangle(x, z).unwrap(), terrain.normal(x, z).unwrap());
            assert_eq!(terrain.triangle_by_id(triangle.id), Some(triangle), "{name}");
            assert_eq!(terrain.quad(x, z).unwrap().triangle(triangle.id.half), Some(triangle), "{name}");
            assert!(normal.y > 0.0 && normal.abs_diff_eq(triangle.normal(), 1e-9), "{name}");
            let point = DVec3::new(x, terrain.height(x, z).unwrap(), z);
            assert!(triangle.vertices.iter().all(|&vertex| (vertex - point).dot(normal).abs() < 1e-9), "{name}");
        }
    }
}

#[test]
fn the_cell_is_the_floor_and_the_height_is_continuous_through_zero() {
    let terrain = from_formula(1.0, |x, z| 5.0 + x * x * x + x + 10.0 * z);
    for (at, cell, rise) in [(-0.5, -1, -1.0), (-1.0, -1, -2.0), (-0.0, 0, 0.0), (-1e-20, -1, 0.0), (-1.5, -2, -6.0)] {
        assert_eq!(terrain.quad(at, at).unwrap().cell, I64Vec2::splat(cell), "at {at}");
        assert_eq!(terrain.height(at, 0.0), Some(5.0 + rise), "at {at}");
        assert_eq!(terrain.height(0.0, at), Some(5.0 + 10.0 * at), "at {at}");
    }
}

#[test]
fn a_point_on_a_cell_border_never_gets_the_far_edges_height() {
    let zigzag = |metres: f64| (metres * 10.0).round().rem_euclid(3.0);
    let terrain = from_formula(0.1, move |x, z| zigzag(x) + 3.0 * zigzag(z));
    for border in (-5000..5000).map(|k| f64::from(k) * 0.1) {
        for at in [border.next_down(), border, border.next_up()] {
            assert!((terrain.height(at, at).unwrap() - 4.0 * zigzag(border)).abs() < 1e-9, "at {at}");
        }
    }
}

#[test]
fn bilinear_height_reproduces_a_saddle() {
    let terrain = from_formula(2.0, |x, z| x * z);
    for point in scattered(DVec2::ZERO, 50.0, 200) {
        assert!((terrain.bilinear_height(point.x, point.y).unwrap() - point.x * point.y).abs() < 1e-9);
    }
}

#[test]
fn wild_coordinates_have_no_ground() {
    let graph = ("Perlin", Terrain::from_noise(Perlin::new(1), 0.3, -1.0..=1.0).unwrap());
    for (name, terrain) in presets(3).chain([graph]) {
        for wild in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e300, -1e300, 1e19] {
            for (x, z) in [(wild, 0.0), (0.0, wild), (wild, wild)] {
                let answers = (terrain.height(x, z), terrain.bilinear_height(x, z), terrain.normal(x, z));
                assert_eq!(answers, (None, None, None), "{name} at {x}, {z}");
                assert_eq!((terrain.quad(x, z), terrain.triangle(x, z), terrain.chunk_key(x, z)), (None, None, None));
            }
        }
        for cell in [I64Vec2::MAX, I64Vec2::MIN, I64Vec2::new(EDGE, 0), I64Vec2::new(0, -EDGE - 1)] {
            assert_eq!(terrain.triangle_by_id(TriangleId::new(cell, Half::SouthEast)), None, "{name}");
        }
    }
}

#[test]
fn the_ground_ends_exactly_at_its_last_vertex() {
    for (name, terrain) in presets(4) {
        for corner in [EDGE, -EDGE] {
            let at = corner as f64 * terrain.cell_size().x;
            assert_eq!(terrain.height(at, at), Some(vertex_height(&terrain, I64Vec2::splat(corner)).into()), "{name}");
            assert_eq!(terrain.height(at.abs().next_up().copysign(at), 0.0), None, "{name}");
        }
    }
}

#[test]
fn a_point_query_asks_for_just_its_triangles_three_vertices() {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let log = asked.clone();
    let terrain = from_formula(2.0, move |x, z| {
        log.lock().unwrap().push([x as i64, z as i64]);
        0.0
    });
    let queries: [fn(&Terrain, f64, f64) -> bool; 3] = [
        |terrain, x, z| terrain.height(x, z).is_some(),
        |terrain, x, z| terrain.normal(x, z).is_some(),
        |terrain, x, z| terrain.triangle(x, z).is_some(),
    ];
    for query in queries {
        for (x, z, expected) in [(4.5, -1.5, [[4, -2], [4, 0], [6, -2]]), (5.5, -0.5, [[4, 0], [6, -2], [6, 0]])] {
            assert!(query(&terrain, x, z));
            let mut vertices = std::mem::take(&mut *asked.lock().unwrap());
            vertices.sort_unstable();
            assert_eq!(vertices, expected);
        }
    }
}

#[test]
fn a_nan_vertex_removes_exactly_its_six_triangles() {
    let terrain = from_formula(1.0, |x, z| if (x, z) == (0.0, 0.0) { f64::NAN } else { 2.0 });
    for (x, z) in (-16..=16).flat_map(|x| (-16..=16).map(move |z| (f64::from(x) / 8.0, f64::from(z) / 8.0))) {
        let in_hexagon = x.abs() < 1.0 && z.abs() < 1.0 && (x + z).abs() < 1.0;
        let expected = (!in_hexagon).then_some(2.0);
        assert_eq!((terrain.height(x, z), terrain.bilinear_height(x, z)), (expected, expected), "at {x}, {z}");
    }
}

#[test]
fn a_noise_graph_is_clamped_to_its_range() {
    for (output, expected) in [(9.0, 3.0), (f64::NEG_INFINITY, -2.0), (1e300, 3.0)] {
        let terrain = Terrain::from_noise(Constant::new(output), 1.0, -2.0..=3.0).unwrap();
        assert_eq!(terrain.height(0.3, 0.4), Some(expected));
    }
    for (cell_size, low, high) in [(0.0, 0.0, 1.0), (f64::NAN, 0.0, 1.0), (1.0, 1.0, 0.0), (1.0, f32::NAN, 1.0)] {
        assert!(Terrain::from_noise(Constant::new(0.0), cell_size, low..=high).is_err());
    }
}

#[test]
fn queries_allocate_nothing() {
    let points = [scattered(DVec2::ZERO, 1e4, 300), scattered(DVec2::ZERO, 3.0, 300)].concat();
    let (mut heights, mut grid) = (vec![0.0; points.len()], [0.0; 400]);
    for (name, terrain) in presets_on_many_cells(5) {
        let terrain = terrain.with_cache(0);
        let heap = allocation_counter::measure(|| {
            for &DVec2 { x, y: z } in &points {
                black_box((terrain.height(x, z), terrain.normal(x, z), terrain.bilinear_height(x, z)));
                black_box((terrain.quad(x, z), terrain.triangle(x, z), terrain.clone()));
            }
            terrain.heights(&points, &mut heights);
            terrain.fill_grid(I64Vec2::ZERO, 20, &mut grid);
        });
        assert_eq!(heap.count_total, 0, "{name}");
    }
}
