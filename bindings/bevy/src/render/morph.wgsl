// Blends a patch's vertices into the next coarser level's, for every pass.

#import bevy_pbr::{mesh_functions, view_transformations::position_world_to_clip}
#ifdef PREPASS_PIPELINE
#import bevy_pbr::prepass_io::VertexOutput
#else
#import bevy_pbr::forward_io::VertexOutput
#endif

// The streamer's focus, and then for each level the distance where morphing starts and its rate per metre.
@group(#{MATERIAL_BIND_GROUP}) @binding(200) var levels: texture_2d<f32>;

// It mirrors `meshes.rs`.
struct Vertex {
    @builtin(instance_index) instance: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) colour: vec4f,
    // Where it is when the morph is complete, and its height on the coarser surface.
    @location(4) coarse: vec4f,
    @location(5) coarse_normal: vec4f,
    // sRGB, and the level over 255.
    @location(6) coarse_colour: vec4f,
}

@vertex
fn vertex(in: Vertex) -> VertexOutput {
    let placing = mesh_functions::get_world_from_local(in.instance);
    let focus = textureLoad(levels, vec2i(0), 0).xyz;
    let range = textureLoad(levels, vec2i(1 + i32(round(in.coarse_colour.a * 255.0)), 0), 0).xy;
    let level_point = (in.position + placing[3].xyz) * vec3f(1.0, 0.0, 1.0);
    let morph = saturate((distance(level_point, focus) - range.x) * range.y);
    let blended = vec3f(in.position.x, mix(in.position.y, in.coarse.w, morph), in.position.z);
    let local = vec4f(select(blended, in.coarse.xyz, morph == 1.0), 1.0);
    let normal = normalize(mix(in.normal, in.coarse_normal.xyz, morph));
    let srgb = in.coarse_colour.rgb;
    let coarse_colour = select(pow((srgb + 0.055) / 1.055, vec3f(2.4)), srgb / 12.92, srgb < vec3f(0.04045));

    var out: VertexOutput;
    out.world_position = placing * local;
    out.position = position_world_to_clip(out.world_position.xyz);
    out.uv = in.uv + (local.xz - in.position.xz);
    out.color = vec4f(mix(in.colour.rgb, coarse_colour, morph), 1.0);
#ifdef PREPASS_PIPELINE
#ifdef NORMAL_PREPASS_OR_DEFERRED_PREPASS
    out.world_normal = normal;
#endif
#ifdef MOTION_VECTOR_PREPASS
    out.previous_world_position = mesh_functions::get_previous_world_from_local(in.instance) * local;
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.unclipped_depth = out.position.z;
    out.position.z = min(out.position.z, 1.0);
#endif
#else
    out.world_normal = normal;
#endif
#ifdef VERTEX_OUTPUT_INSTANCE_INDEX
    out.instance_index = in.instance;
#endif
    return out;
}
