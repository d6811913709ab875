//! Wavefront OBJ, in world coordinates with y up.

use std::io::{self, Write};

use super::bands::Sampler;
use super::mesh::{self, Vertex};
use super::region::Region;

pub(super) fn write(out: &mut impl Write, sampler: &mut Sampler, region: &Region) -> io::Result<()> {
    writeln!(out, "# Metres: x is east, y is up and z is south.\no terrain")?;
    mesh::write_vertices(out, sampler, region, |Vertex { column, row, height, normal }, text| {
        let position = region.position(column, row);
        writeln!(text, "v {} {height} {}", position.x, position.y)?;
        writeln!(text, "vn {:.4} {:.4} {:.4}", normal.x, normal.y, normal.z)
    })?;
    mesh::write_triangles(out, sampler, region, |indices, text| {
        let [a, b, c] = indices.map(|index| index + 1);
        writeln!(text, "f {a}//{a} {b}//{b} {c}//{c}")
    })?;
    Ok(())
}
