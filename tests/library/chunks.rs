//! Chunk meshes are the surface that queries answer with.

use everground::glam::{DVec2, DVec3, I64Vec2, Vec3};
use everground::{Chunk, ChunkKey, ChunkMesh, Terrain};

use crate::common::*;

fn mesh(terrain: &Terrain, level: u8, x: i64, z: i64) -> ChunkMesh {
    terrain.chunk(ChunkKey::new(level, I64Vec2::new(x, z))).unwrap().mesh()
}

fn triangles(mesh: &ChunkMesh) -> impl Iterator<Item = [DVec3; 3]> {
    let vertex = |index: u32| mesh.origin + Vec3::from(mesh.positions[index as usize]).as_dvec3();
    mesh.indices.as_chunks::<3>().0.iter().map(move |triangle| triangle.map(vertex))
}

#[test]
fn queries_equal_the_full_detail_mesh_to_the_bit() {
    for (name, terrain) in presets(8) {
        for far in DISTANCES {
            let mesh = terrain.chunk(terrain.chunk_key(far - 1.0, -far).unwrap()).unwrap().mesh();
            assert_eq!(triangles(&mesh).count(), 2 * Chunk::QUADS * Chunk::QUADS);
            for vertices @ [a, b, c] in triangles(&mesh) {
                let middle = (a + b + c) / 3.0;
                assert_eq!(terrain.triangle(middle.x, middle.z).unwrap().vertices, vertices, "{name}");
                assert_eq!(terrain.height(a.x, a.z).map(f64::to_bits), Some(a.y.to_bits()), "{name} at {a}");
                assert!((b - a).cross(c - a).y > 0.0, "{name} winds clockwise at {a}");
            }
        }
    }
}

#[test]
fn queries_and_the_index_buffer_take_the_same_diagonal() {
    let terrain = from_formula(1.0, |x, z| 1.0 - 2.0 * (x + z).rem_euclid(2.0));
    for [a, b, c] in triangles(&mesh(&terrain, 0, -1, 0)) {
        let (from, to) = [(a, b), (b, c), (c, a)].into_iter().find(|(p, q)| p.x != q.x && p.z != q.z).unwrap();
        assert_eq!((to.x - from.x) * (to.z - from.z), -1.0, "the diagonal joins (i+1, j) and (i, j+1)");
        let centre = from.midpoint(to);
        assert_eq!((terrain.height(centre.x, centre.z), centre.y.abs()), (Some(centre.y), 1.0));
    }
}

#[test]
fn coarse_chunks_keep_true_vertex_heights() {
    for (name, terrain) in presets(8) {
        for level in [1, 5, ChunkKey::MAX_LEVEL] {
            for [vertex, ..] in triangles(&mesh(&terrain, level, -3, 2)).step_by(7) {
                assert_eq!(terrain.height(vertex.x, vertex.z), Some(vertex.y), "{name}, level {level}");
            }
        }
    }
}

#[test]
fn coarse_heights_lie_on_the_parents_surface() {
    let terrain = preset("fbm", 8);
    for level in [0, 3] {
        let first = I64Vec2::new(-1, 2) * Chunk::QUADS as i64;
        for (k, &found) in (0..).zip(&mesh(&terrain, level, -1, 2).coarse_heights) {
            let at = first + I64Vec2::new(k % Chunk::VERTICES as i64, k / Chunk::VERTICES as i64);
            let expected = surface_height(at.as_dvec2() / 2.0, |vertex| vertex_height(&terrain, vertex << (level + 1)));
            assert!((f64::from(found) - expected).abs() < 1e-4, "level {level} at {at}");
        }
    }
}

#[test]
fn neighbours_share_their_edge_heights_and_normals() {
    let edge = |mesh: &ChunkMesh, first: usize, stride: usize| {
        let vertex = |k: usize| (mesh.positions[k][1], mesh.coarse_heights[k], mesh.normals[k]);
        (first..).step_by(stride).take(Chunk::VERTICES).map(vertex).collect::<Vec<_>>()
    };
    for (name, terrain) in presets(8) {
        for level in [0, 4] {
            let [own, east, south] = [(-1, -1), (0, -1), (-1, 0)].map(|(x, z)| mesh(&terrain, level, x, z));
            assert_eq!(edge(&own, Chunk::QUADS, own.columns), edge(&east, 0, own.columns), "{name}");
            assert_eq!(edge(&own, Chunk::QUADS * own.columns, 1), edge(&south, 0, 1), "{name}");
        }
    }
}

#[test]
fn the_normals_of_a_plane_are_the_planes() {
    let terrain = from_formula(0.5, |x, z| 0.25 * x - 0.75 * z);
    let expected = Vec3::new(-0.25, 1.0, 0.75).normalize();
    for level in [0, 1, 4] {
        assert!(mesh(&terrain, level, 1, -2).normals.iter().all(|&normal| expected.abs_diff_eq(normal.into(), 0.002)));
    }
}

#[test]
fn a_hole_takes_six_triangles_from_the_mesh_and_leaves_no_nan() {
    let mesh = mesh(&from_formula(1.0, |x, z| if (x, z) == (4.0, 6.0) { f64::NAN } else { x }), 0, 0, 0);
    assert_eq!(triangles(&mesh).count(), 2 * Chunk::QUADS * Chunk::QUADS - 6);
    let numbers = [mesh.positions.as_flattened(), mesh.normals.as_flattened(), &mesh.coarse_heights].concat();
    assert!(numbers.iter().all(|number| number.is_finite()));
}

#[test]
fn chunks_end_where_the_ground_ends() {
    let (terrain, last) = (preset("fbm", 8), EDGE / Chunk::QUADS as i64 - 1);
    for [vertex, ..] in triangles(&mesh(&terrain, 0, last, -last - 1)) {
        assert_eq!(terrain.height(vertex.x, vertex.z), Some(vertex.y));
    }
    let corner = DVec2::splat(EDGE as f64);
    assert_eq!(terrain.chunk_key(corner.x, corner.y), Some(ChunkKey::new(0, I64Vec2::splat(last))));
    for (level, x) in [(0, last + 1), (0, -last - 2), (0, i64::MAX), (9, i64::MIN), (25, 0), (u8::MAX, 0)] {
        assert!(terrain.chunk(ChunkKey::new(level, I64Vec2::new(x, 0))).is_none(), "level {level}, chunk {x}");
    }
}
