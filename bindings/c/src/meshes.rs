//! The meshes of props and structures.

use std::ffi::c_char;

use everground::PropMesh;

use crate::errors::{free, object};
use crate::kinds::{prop_detail, prop_kind};
use crate::pointers::{given, list};
use crate::scenery::structure;
use crate::terrain::{eg_terrain, ground};

/// The triangles of a prop or a structure. They need no texture. Draw both sides.
pub struct eg_mesh(PropMesh);

#[repr(C)]
pub struct eg_mesh_vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    /// sRGB.
    pub colour: [u8; 3],
}

/// The mesh of an `eg_prop_kind` at an `eg_prop_detail`: 1 high, with its foot at the origin. Each `variant` is another
/// of the kind.
#[unsafe(no_mangle)]
pub extern "C" fn eg_prop_mesh(kind: i32, detail: i32, variant: u64) -> Option<Box<eg_mesh>> {
    object(|| Ok(eg_mesh(prop_kind(kind)?.mesh(prop_detail(detail)?, variant))))
}

/// The mesh of the structure with this id. It counts from the structure's position, and is turned already.
#[unsafe(no_mangle)]
pub extern "C" fn eg_structure_mesh(terrain: Option<&eg_terrain>, id: *const c_char) -> Option<Box<eg_mesh>> {
    object(|| {
        let ground = ground(terrain)?;
        let found = structure(ground, id)?.ok_or("no structure on this terrain has that id")?;
        Ok(eg_mesh(ground.structure_mesh(&found)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn eg_mesh_free(mesh: Option<Box<eg_mesh>>) {
    free(mesh);
}

#[unsafe(no_mangle)]
pub extern "C" fn eg_mesh_vertices(mesh: Option<&eg_mesh>, out: *mut eg_mesh_vertex, capacity: usize) -> i64 {
    list(out, capacity, || {
        let PropMesh { positions, normals, colours, .. } = &given("mesh", mesh)?.0;
        let vertex = |k| eg_mesh_vertex { position: positions[k], normal: normals[k], colour: colours[k] };
        Ok((0..positions.len()).map(vertex))
    })
}

/// Three to a triangle.
#[unsafe(no_mangle)]
pub extern "C" fn eg_mesh_indices(mesh: Option<&eg_mesh>, out: *mut u32, capacity: usize) -> i64 {
    list(out, capacity, || Ok(given("mesh", mesh)?.0.indices.iter().copied()))
}
