//! What the rendering server takes: textures, materials, meshes and instances.

use bytemuck::Pod;
use everground::glam::DVec3;
use everground::{DetailTexture, PropMesh};
use godot::classes::image::Format;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{ArrayMesh, Image, ImageTexture, Material, RenderingServer, Shader, ShaderMaterial};
use godot::prelude::*;

use crate::origin::Origin;

/// A shader from files of `shaders/`, one after another.
macro_rules! shader {
    ($($name:literal),*) => {
        $crate::view::server::compiled(concat!("shader_type spatial;\n", $(include_str!(concat!("../../shaders/", $name)),)*))
    };
}
pub(super) use shader;

pub fn compiled(code: &str) -> Gd<Shader> {
    let mut shader = Shader::new_gd();
    shader.set_code(code);
    shader
}

/// Values for a shader's uniforms, by their names.
pub type Parameters = [(&'static str, Variant)];

pub fn material(shader: &Gd<Shader>, parameters: &Parameters) -> Gd<ShaderMaterial> {
    let mut material = ShaderMaterial::new_gd();
    material.set_shader(shader);
    parameters.iter().for_each(|(name, value)| material.set_shader_parameter(*name, value));
    material
}

fn image_with([width, height]: [usize; 2], has_mipmaps: bool, format: Format, bytes: &[u8]) -> Gd<Image> {
    Image::create_from_data(width as i32, height as i32, has_mipmaps, format, &bytes.into()).expect("the sizes agree")
}

pub fn image(size: [usize; 2], format: Format, texels: &[impl Pod]) -> Gd<Image> {
    image_with(size, false, format, bytemuck::cast_slice(texels))
}

pub fn texture(size: [usize; 2], format: Format, texels: &[impl Pod]) -> Gd<ImageTexture> {
    ImageTexture::create_from_image(&image(size, format, texels)).expect("the image has texels")
}

pub fn detail(texture: DetailTexture) -> Gd<ImageTexture> {
    let image = image_with([DetailTexture::SIDE; 2], true, Format::RGBA8, &texture.mipmaps());
    ImageTexture::create_from_image(&image).expect("the image has texels")
}

/// `indices` are anticlockwise, as the library has them. Godot's are clockwise.
pub fn mesh(positions: PackedVector3Array, others: &[(ArrayType, Variant)], indices: &[u32]) -> Gd<ArrayMesh> {
    let clockwise = indices.as_chunks().0.iter().flat_map(|&[a, b, c]| [a, c, b]);
    let indices: PackedInt32Array = clockwise.map(u32::cast_signed).collect();
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    let own = [(ArrayType::VERTEX, positions.to_variant()), (ArrayType::INDEX, indices.to_variant())];
    own.iter().chain(others).for_each(|(kind, array)| arrays.set(kind.ord() as usize, array));
    let mut mesh = ArrayMesh::new_gd();
    mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
    mesh
}

pub fn prop_mesh(PropMesh { positions, normals, colours, indices, .. }: &PropMesh) -> Gd<ArrayMesh> {
    let vectors = |all: &[[f32; 3]]| all.iter().copied().map(Vector3::from_array).collect::<PackedVector3Array>();
    let colours: PackedColorArray =
        colours.iter().map(|&[red, green, blue]| Color::from_rgba8(red, green, blue, 255)).collect();
    let others = [(ArrayType::NORMAL, vectors(normals).to_variant()), (ArrayType::COLOR, colours.to_variant())];
    mesh(vectors(positions), &others, indices)
}

/// The scenario of a world, which its instances are drawn in.
#[derive(Clone, Copy)]
pub struct Stage(pub Rid);

/// Something that is drawn at a point of the terrain, until this is dropped.
pub struct Instance {
    pub rid: Rid,
    anchor: DVec3,
    /// The server counts no references.
    _held: (Gd<Resource>, Gd<Material>),
}

impl Stage {
    /// `shape` is a mesh or a multimesh.
    pub fn show(self, shape: Gd<Resource>, material: &Gd<ShaderMaterial>, anchor: DVec3, origin: Origin) -> Instance {
        let mut server = RenderingServer::singleton();
        let rid = server.instance_create2(shape.get_rid(), self.0);
        server.instance_geometry_set_material_override(rid, material.get_rid());
        let instance = Instance { rid, anchor, _held: (shape, material.clone().upcast()) };
        instance.place(origin);
        instance
    }
}

impl Instance {
    pub fn place(&self, origin: Origin) {
        let transform = Transform3D::new(Basis::IDENTITY, origin.to_scene(self.anchor));
        RenderingServer::singleton().instance_set_transform(self.rid, transform);
    }

    pub fn within(self, bounds: Aabb) -> Self {
        RenderingServer::singleton().instance_set_custom_aabb(self.rid, bounds);
        self
    }

    pub fn without_shadow(self) -> Self {
        RenderingServer::singleton().instance_geometry_set_cast_shadows_setting(self.rid, ShadowCastingSetting::OFF);
        self
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.rid);
    }
}
