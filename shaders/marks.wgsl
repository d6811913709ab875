// Highlighted triangles: a tinted face and a bright outline.

struct MarkPoint {
    @builtin(position) pixel: vec4f,
    @location(0) colour: vec4f,
    @location(1) from_edges: vec3f,
}

@vertex
fn mark_vertex(@builtin(vertex_index) index: u32, @location(0) position: vec3f, @location(1) colour: vec4f) -> MarkPoint {
    // Sliding along the line of sight lifts it off the ground without moving it in the picture.
    let pixel = globals.view_projection * vec4f(position * 0.994, 1.0);
    return MarkPoint(pixel, colour, vec3f(vec3u(index % 3u) == vec3u(0u, 1u, 2u)));
}

@fragment
fn mark_fragment(point: MarkPoint) -> @location(0) vec4f {
    let pixels = point.from_edges / (fwidth(point.from_edges) + 1e-6);
    let outline = saturate(2.2 - min(pixels.x, min(pixels.y, pixels.z)));
    let colour = select(point.colour.rgb, pow(point.colour.rgb, vec3f(2.2)), TARGET_IS_SRGB);
    return vec4f(colour, max(point.colour.a, outline));
}
