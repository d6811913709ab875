//! Meshes one chunk into plain arrays, and prints them as Wavefront OBJ.
//!
//! `cargo run --example chunk_mesh > chunk.obj`

use std::io::{self, BufWriter, Write};

use everground::Terrain;

fn main() -> io::Result<()> {
    let terrain = Terrain::new(7);
    // Full detail. `key.parent()` would cover twice the width with as many triangles.
    let key = terrain.chunk_key(1000.0, -2000.0).expect("the point is on the ground");
    let mesh = terrain.chunk(key).expect("so is its chunk").mesh();

    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "# Metres from {}", mesh.origin)?;
    for ([x, y, z], [normal_x, normal_y, normal_z]) in mesh.positions.iter().zip(&mesh.normals) {
        writeln!(out, "v {x} {y} {z}\nvn {normal_x} {normal_y} {normal_z}")?;
    }
    for triangle in mesh.indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| index + 1);
        writeln!(out, "f {a}//{a} {b}//{b} {c}//{c}")?;
    }
    out.flush()
}
