//! Wavefront OBJ, in world coordinates.

use std::io::{self, Write};

use super::bands::Sampler;
use super::mesh::{self, Vertex};
use super::region::{Region, easting_northing};

pub(super) fn write(out: &mut impl Write, sampler: &mut Sampler, region: &Region) -> io::Result<()> {
    let axes = if region.z_up { "y is north and z is up" } else { "y is up and z is south" };
    writeln!(out, "# Metres: x is east, {axes}.\no terrain")?;
    mesh::write_vertices(out, sampler, region, |Vertex { column, row, height, normal }, text| {
        let position = region.position(column, row);
        match region.z_up {
            true => writeln!(text, "v {} {} {height}", position.x, easting_northing(position).y),
            false => writeln!(text, "v {} {height} {}", position.x, position.y),
        }?;
        let [x, y, z] = region.turned(normal.to_array());
        writeln!(text, "vn {x:.4} {y:.4} {z:.4}")
    })?;
    mesh::write_triangles(out, sampler, region, |indices, text| {
        let [a, b, c] = indices.map(|index| index + 1);
        writeln!(text, "f {a}//{a} {b}//{b} {c}//{c}")
    })?;
    Ok(())
}
