// Instanced meshes: buggies, trees and rocks.

// It mirrors `Vertex` in `shapes/mod.rs`.
struct ModelVertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // sRGB, and the share of the sky that it sees.
    @location(2) colour: vec4f,
    // How far it takes the instance's tint, its gloss, its glow, and how leafy it is.
    @location(3) finish: vec4f,
}

// It mirrors `Instance` in `models.rs`.
struct Model {
    // In units of `FIXED_POINT`, wrapped. Only its difference from the eye means anything.
    @location(4) position: vec3i,
    @location(5) rotation: vec4f,
    @location(6) scale: vec3f,
    // sRGB. With an alpha of 0 it is grass, and takes the colour of the ground.
    @location(7) tint: vec4f,
    // It shows from the first of these distances to the second.
    @location(8) shown: vec2f,
}

struct ModelPoint {
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) colour: vec4f,
    @location(3) finish: vec4f,
    // Metres from the model's origin, before it is turned.
    @location(4) local: vec3f,
}

const FIXED_POINT = 1.0 / 8192.0;

fn rotated(by: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(by.xyz, cross(by.xyz, vector) + by.w * vector);
}

fn place_model(vertex: ModelVertex, model: Model) -> ModelPoint {
    let origin = vec3f(model.position - globals.fixed_eye.xyz) * FIXED_POINT;
    let distance = length(origin);
    // It grows out of the ground over the last part of its range, and so never pops in.
    let growth = saturate((1.0 - distance / model.shown.y) * 5.0) * step(model.shown.x, distance);
    let local = vertex.position * model.scale;
    let position = origin + rotated(model.rotation, local * growth);
    var colour = pow(vertex.colour.rgb * mix(vec3f(1.0), model.tint.rgb, vertex.finish.x), vec3f(2.2));
    if QUALITY > 0 && model.tint.a == 0.0 {
        colour *= blade_albedo(origin) * (1.45 + 0.6 * fract(model.shown.y * 7.0));
    }
    let normal = rotated(model.rotation, normalize(vertex.normal / model.scale));
    return ModelPoint(vec4f(position, 1.0), position, normal, vec4f(colour, vertex.colour.a), vertex.finish, local);
}

@vertex
fn model_vertex(vertex: ModelVertex, model: Model) -> ModelPoint {
    var point = place_model(vertex, model);
    point.pixel = globals.view_projection * point.pixel;
    return point;
}

@vertex
fn model_side_vertex(vertex: ModelVertex, model: Model) -> ModelPoint {
    var point = place_model(vertex, model);
    point.pixel = side_view * point.pixel;
    return point;
}

@fragment
fn mirrored_model_fragment(point: ModelPoint) -> @location(0) vec4f {
    if point.position.y < globals.sea {
        discard;
    }
    return mirrored(point.colour.rgb * point.colour.a, normalize(point.normal), point.position);
}

@fragment
fn model_fragment(point: ModelPoint) -> @location(0) vec4f {
    let to_eye = -normalize(point.position);
    let gloss = point.finish.y;
    let leafy = point.finish.w;
    // Whatever is not glossy is mottled: dust, bark, lichen and leaves.
    let across = dpdx(point.local);
    let down = dpdy(point.local);
    let facet = abs(cross(across, down));
    var skin = Footprint(point.local.xz, across.xz, down.xz);
    if facet.x > max(facet.y, facet.z) {
        skin = Footprint(point.local.zy, across.zy, down.zy);
    } else if facet.z > facet.y {
        skin = Footprint(point.local.xy, across.xy, down.xy);
    }
    let grain = tile(soft_noise, skin, 8.0) * (1.0 - gloss);
    let albedo = point.colour.rgb * max(1.0 + grain.a * (0.9 + 1.1 * leafy) + grain.r * 0.4, 0.2);
    let normal = normalize(normalize(point.normal) + vec3f(grain.g, grain.a, grain.b) * (0.35 + 0.9 * leafy));

    // Light wraps round a crown, and shines through it from behind.
    let facing = saturate((dot(normal, globals.to_light.xyz) + 0.45 * leafy) / (1.0 + 0.45 * leafy));
    let through = leafy * 0.25 * pow(saturate(dot(-to_eye, globals.to_light.xyz)), 3.0);
    let direct = globals.light.rgb * sunlit(point.position + globals.to_light.xyz * leafy * 0.8, normal);
    var colour = albedo * (direct * (facing * mix(1.0, point.colour.a, leafy) + through) + ambient(normal) * point.colour.a + point.finish.z * 3.0);

    let mirrored = reflect(-to_eye, normal);
    let surroundings = mix(ambient(vec3f(0.0, -1.0, 0.0)), clear_sky(mirrored), smoothstep(-0.1, 0.1, mirrored.y));
    let fresnel = 0.04 + 0.4 * pow(1.0 - saturate(dot(normal, to_eye)), 5.0);
    colour += gloss * point.colour.a * (surroundings * fresnel + direct * facing * highlight(normal, to_eye, 12.0 + 150.0 * gloss));
    // Boughs melt away in front of a camera that drives through them. Low quality keeps its early depth test.
    if QUALITY > 0 && leafy > 0.5 && length(point.position) < 3.5 + 1.5 * dither(point.pixel.xy) {
        discard;
    }
    // Only near the eye is the level of a river known.
    let level = select(globals.open_sea, globals.sea, length(point.position.xz) < 25.0);
    return tone_map(through_water_and_fog(colour, point.position, Water(level, vec2f(0.0), globals.tints[WATER].rgb)), point.pixel.xy);
}
