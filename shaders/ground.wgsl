// Patches of ground. Heights are uploaded, never recomputed, so they are the queries' own.

const PATCH_QUADS = 32;
const CHUNK_VERTICES = 65;
const MAP_SIDE = 129;

// It mirrors `PatchInstance` in `ground.rs`.
struct Patch {
    // The chunk's first vertex, in cells from the anchor.
    @location(0) first: vec2i,
    // The level, the atlas slots of the chunk and its parent, and the quarters that the patch is
    // of the chunk (bits 0 and 1) and the chunk of its parent (bits 2 and 3).
    @location(1) place: vec4u,
    // The distance where morphing starts, and its rate per metre.
    @location(2) morph: vec2f,
}

struct GroundPoint {
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    // Quads from the chunk's first vertex.
    @location(1) quads: vec2f,
    @location(2) morph: f32,
    @location(3) @interpolate(flat) place: vec4u,
}

fn atlas_cell(slot: u32) -> vec2i {
    return vec2i(vec2u(slot % globals.atlas_columns, slot / globals.atlas_columns));
}

fn vertex_height(piece: Patch, vertex: vec2i) -> f32 {
    return textureLoad(heights, atlas_cell(piece.place.y) * CHUNK_VERTICES + vertex, 0).r;
}

// Integers, so that every patch that shares a vertex puts it in the very same place.
fn vertex_cells(piece: Patch, vertex: vec2i) -> vec2i {
    return min(piece.first + (vertex << vec2u(piece.place.x)), globals.last_vertex);
}

fn from_eye(cells: vec2i) -> vec2f {
    return vec2f(cells) * globals.cell_size - globals.eye_from_anchor;
}

fn place_vertex(index: u32, piece: Patch) -> GroundPoint {
    let in_patch = vec2i(i32(index) % (PATCH_QUADS + 1), i32(index) / (PATCH_QUADS + 1));
    var vertex = in_patch + vec2i(vec2u(piece.place.w, piece.place.w >> 1u) & vec2u(1u)) * PATCH_QUADS;
    let distance = length(vec3f(from_eye(vertex_cells(piece, vertex)), globals.focus_lift));
    let morph = saturate((distance - piece.morph.x) * piece.morph.y);
    // A coarser neighbour has no vertex here, and a T-junction would let stray pixels through.
    if morph == 1.0 && any(in_patch % PATCH_QUADS == vec2i(0)) {
        vertex &= vec2i(-2);
    }
    let along = along_coarser_edge(vertex);
    let own = vertex_height(piece, vertex);
    let coarse = 0.5 * (vertex_height(piece, vertex + along) + vertex_height(piece, vertex - along));

    let cells = vertex_cells(piece, vertex);
    let across = from_eye(cells);
    let position = vec3f(across.x, own + (coarse - own) * morph - globals.altitude, across.y);
    return GroundPoint(vec4f(position, 1.0), position, vec2f(cells - piece.first) / f32(1u << piece.place.x), morph, piece.place);
}

@vertex
fn ground_vertex(@builtin(vertex_index) index: u32, piece: Patch) -> GroundPoint {
    var point = place_vertex(index, piece);
    point.pixel = globals.view_projection * point.pixel;
    return point;
}

@vertex
fn ground_side_vertex(@builtin(vertex_index) index: u32, piece: Patch) -> GroundPoint {
    var point = place_vertex(index, piece);
    point.pixel = side_view * point.pixel;
    return point;
}

// Texels from the chunk's first. Level 0 has no finer ground to show, so it has one to a quad.
fn own_texels(point: GroundPoint) -> vec2f {
    return clamp(point.quads, vec2f(0.0), vec2f(64.0)) * select(2.0, 1.0, point.place.x == 0u);
}

// A filter has 256 steps to a texel. Well inside one, rounding cannot make the value depend on the chunk's slot.
fn read_slot(atlas: texture_2d<f32>, corner: vec2i, texels: vec2f) -> vec4f {
    let snapped = (round(texels * 256.0) + 0.25) / 256.0;
    return textureSampleLevel(atlas, clamped, (vec2f(corner) + snapped + 0.5) / vec2f(textureDimensions(atlas)), 0.0);
}

// A map's value, blending into the parent's as the mesh does. A slot has `side` texels, and `texels` is the place in its own.
fn read_blended(atlas: texture_2d<f32>, side: i32, texels: vec2f, point: GroundPoint, plane: i32) -> vec4f {
    let first = vec2i(plane * i32(globals.atlas_columns), 0);
    let own = read_slot(atlas, (first + atlas_cell(point.place.y)) * side, texels);
    if point.morph <= 0.0 {
        return own;
    }
    let quarter = vec2f(vec2u(point.place.w >> 2u, point.place.w >> 3u) & vec2u(1u));
    let in_parent = (saturate(point.quads / 64.0) + quarter) * f32(side / 2);
    return mix(own, read_slot(atlas, (first + atlas_cell(point.place.z)) * side, in_parent), min(point.morph, 1.0));
}

fn read_map(atlas: texture_2d<f32>, point: GroundPoint, plane: i32) -> vec4f {
    return read_blended(atlas, MAP_SIDE, own_texels(point), point, plane);
}

// One of `globals.tints`, as the biomes at a point have it.
fn tint(point: GroundPoint, plane: i32) -> vec4f {
    if !HAS_BIOMES {
        return globals.tints[plane];
    }
    let levels = read_blended(tint_atlas, TINT_SIDE, saturate(point.quads / 64.0) * f32(TINT_SIDE - 1), point, plane);
    return vec4f(pow(levels.rgb, vec3f(2.2)), levels.a);
}

// `side` is the signed distance, which stays true between texels that are far apart, but also passes through 0
// between two roads. The plain distance rules that out.
fn road_at(point: GroundPoint, cover: Cover, side: f32, blur: f32) -> Road {
    let spacing = globals.cell_size.x * max(exp2(f32(point.place.x) + min(point.morph, 1.0) - 1.0), 1.0);
    let distance = max(abs(side), from_road(cover) - 0.13 - 0.6 * max(spacing - 2.5, 0.0)) + max(spacing - 16.0, 0.0) * 4.0;
    return Road(distance, select(9.0, abs(side), from_road(cover) < 0.7 * spacing + 0.3), blur);
}

// The normal, and how hollow the ground is.
fn read_relief(point: GroundPoint) -> vec4f {
    let shape = (read_map(relief, point, 0).rgb * 1023.0 - 512.0) / 511.0;
    return vec4f(shape.x, sqrt(max(1.0 - dot(shape.xy, shape.xy), 0.002)), shape.yz);
}

// Whether the triangle of texels under the pixel touches a hole. It is exact on levels 0 and 1.
fn in_hole(point: GroundPoint) -> bool {
    let texels = min(own_texels(point), vec2f(select(127.999, 63.999, point.place.x == 0u)));
    let cell = atlas_cell(point.place.y) * MAP_SIDE + vec2i(texels);
    let corners = triangle_corners(fract(texels));
    return textureLoad(relief, cell + corners[0], 0).a + textureLoad(relief, cell + corners[1], 0).a + textureLoad(relief, cell + corners[2], 0).a > 0.0;
}

fn with_debug_views(colour: vec3f, point: GroundPoint, line_width: vec3f) -> vec3f {
    var shown = colour;
    if (globals.debug_views & 2u) != 0u {
        let hue = (f32(point.place.x) + smoothstep(0.0, 1.0, point.morph)) * 1.1;
        shown = (0.55 + 0.45 * cos(hue + vec3f(0.0, 2.1, 4.2))) * (0.1 + luminance(colour));
    }
    if (globals.debug_views & 1u) != 0u {
        let to_line = abs(fract(edge_coordinates(point.quads) + 0.5) - 0.5) / line_width;
        let line = saturate(1.0 - to_line) * saturate(1.3 - 2.5 * line_width);
        shown *= 1.0 - 0.85 * max(line.x, max(line.y, line.z));
    }
    return shown;
}

fn shade_ground(point: GroundPoint) -> vec4f {
    let pixel = Pixel(point.position, dpdx(point.position), dpdy(point.position));
    let line_width = fwidth(edge_coordinates(point.quads)) + 1e-6;
    let shape = read_relief(point);
    let normal = shape.xyz;
    var cover = read_cover(point);
    var water = Water(globals.open_sea, vec2f(0.0), vec3f(0.0));
    var road = Road(1e3, 1e3, 1.0);
    if HAS_RIVERS {
        let ways = read_map(waterways, point, 0);
        // Metres across the road to a pixel. Where the sign jumps, the pixel's own size limits it.
        let blur = min(fwidth(ways.g), length(pixel.across) + length(pixel.down)) + 1e-3;
        water = Water(max(water.level, select(-1e9, point.position.y + ways.r, ways.r > -0.99)), ways.ba, water.colour);
        if globals.paving >= 0 && from_road(cover) < 30.0 {
            road = road_at(point, cover, ways.g, blur);
            cover = with_road(cover, saturate(0.5 + (globals.half_road - road.distance) / max(4.0, 5.0 * blur)));
        }
    }
    if water.level > point.position.y {
        water.colour = tint(point, WATER).rgb;
    }
    let material = ground_material(point, pixel, shape, cover, road, water.level);

    // Bumps may turn towards the sun, but not far past the slope's own shadow line.
    let facing = saturate(dot(material.normal, globals.to_light.xyz)) * saturate(dot(normal, globals.to_light.xyz) * 8.0 + 0.5);
    var direct = vec3f(0.0);
    if facing > 0.0 {
        // The shadow maps are too coarse for what a hollow's own sides hide.
        direct = globals.light.rgb * facing * sunlit(point.position, normal) * (1.0 - 0.3 * saturate(shape.w));
    }
    let shine = material.gloss * min(highlight(material.normal, -normalize(point.position), 24.0), 0.6);
    let colour = (material.albedo + shine) * direct + material.albedo * (ambient(material.normal) * material.openness + headlights(point.position, material.normal));
    return tone_map(through_water_and_fog(with_debug_views(colour, point, line_width), point.position, water), point.pixel.xy);
}

@fragment
fn ground_fragment(point: GroundPoint) -> @location(0) vec4f {
    return shade_ground(point);
}

@fragment
fn mirrored_ground_fragment(point: GroundPoint) -> @location(0) vec4f {
    if point.position.y < globals.sea {
        discard;
    }
    return mirrored(plain_albedo(point, read_cover(point)), read_relief(point).xyz, point.position);
}

// Apart from the above, because `discard` costs early depth tests.
@fragment
fn holed_ground_fragment(point: GroundPoint) -> @location(0) vec4f {
    let colour = shade_ground(point);
    if in_hole(point) {
        discard;
    }
    return colour;
}

@fragment
fn holed_ground_shadow_fragment(point: GroundPoint) {
    if in_hole(point) {
        discard;
    }
}
