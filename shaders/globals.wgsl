// What every shader can read. Positions are metres from the eye, so `f32` is enough anywhere.
// `QUALITY` (0 to 2), `CASCADES`, `ANISOTROPIC`, `TARGET_IS_SRGB` and each `HAS_` are put in front by `pipeline.rs`,
// and so are `grid/diagonal.wgsl` and the functions of `overlays.rs`.

// It mirrors `Globals` in `globals.rs`.
struct Globals {
    view_projection: mat4x4f,
    to_shadow: array<mat4x4f, 5>,
    // For each cascade: the distance it serves, and its texel size, in metres.
    cascades: array<vec4f, 5>,
    // The view direction at the picture's centre, and its change to the right and top edges.
    // `forward.w` is the angle of one pixel.
    forward: vec4f,
    right: vec4f,
    up: vec4f,
    // The sun by day and the moon by night.
    to_light: vec4f,
    to_sun: vec4f,
    light: vec4f,
    sky_light: vec4f,
    // The colours at the eye: grass, dry grass, water and the overlays. Alpha is the strength of strata.
    tints: array<vec4f, TINTS>,
    // The headlights: their place and their brightness from 0 to 1, and the way that they point.
    lamp: vec4f,
    lamp_way: vec4f,
    // The eye, in the wrapping units of a model's position.
    fixed_eye: vec4i,
    // The eye's x and z, wrapped to the periods of near and of far textures.
    near_eye: vec2f,
    far_eye: vec2f,
    cell_size: vec2f,
    // The eye, from the vertex that patches count from.
    eye_from_anchor: vec2f,
    last_vertex: vec2i,
    atlas_columns: u32,
    debug_views: u32,
    altitude: f32,
    // The water's level at the eye, in metres above it; far below everything in a world without water.
    sea: f32,
    view_distance: f32,
    seconds: f32,
    focus_lift: f32,
    clouds: f32,
    // The same as `sea`, but never a river's or a lake's.
    open_sea: f32,
    night: f32,
    // The overlay that roads are made of, or -1, and half of their width.
    paving: i32,
    half_road: f32,
    // As a share of the Earth's.
    air: f32,
    padding: f32,
}

@group(0) @binding(0) var<uniform> globals: Globals;
@group(0) @binding(1) var clamped: sampler;
@group(0) @binding(2) var tiled: sampler;
@group(0) @binding(3) var sky_table: texture_2d<f32>;
// Soft noise, its slope along x and y, and a second noise.
@group(0) @binding(4) var soft_noise: texture_2d<f32>;
// Broken stone: its shade, its slope along x and y, and its cracks.
@group(0) @binding(5) var stone_noise: texture_2d<f32>;
@group(0) @binding(6) var heights: texture_2d<f32>;
@group(0) @binding(7) var relief: texture_2d<f32>;
@group(0) @binding(8) var cover_atlas: texture_2d<f32>;
// The depth of rivers and lakes, the signed distance from a road, and the flow.
@group(0) @binding(9) var waterways: texture_2d<f32>;
@group(0) @binding(10) var tint_atlas: texture_2d<f32>;

@group(1) @binding(0) var shadow_maps: texture_depth_2d_array;
@group(1) @binding(1) var shadow_sampler: sampler_comparison;
// The land upside down, times its opacity.
@group(1) @binding(2) var mirror: texture_2d<f32>;
// Shadow and mirror passes bind this in place of the three above.
@group(1) @binding(3) var<uniform> side_view: mat4x4f;

// Indices of `tints`.
const GRASS = 0;
const DRY = 1;
const WATER = 2;
const ROCK = 4;

const PI = 3.14159265;
const NOISE_TEXELS = 512.0;

// A position, and how it changes to the next pixel across and down. With those, a texture can be
// read inside a branch.
struct Footprint {
    at: vec2f,
    across: vec2f,
    down: vec2f,
}

// A texture that repeats every `period` metres, from -1 to 1. Periods are powers of two, so that
// the eye's wrapping cannot be seen.
fn tile(image: texture_2d<f32>, footprint: Footprint, period: f32) -> vec4f {
    let scale = 1.0 / period;
    if ANISOTROPIC {
        return textureSampleGrad(image, tiled, footprint.at * scale, footprint.across * scale, footprint.down * scale) * 2.0 - 1.0;
    }
    // A level between the footprint's two sides. The longer one alone would blur the ground ahead.
    let area = dot(footprint.across, footprint.across) * dot(footprint.down, footprint.down);
    return textureSampleLevel(image, tiled, footprint.at * scale, 0.25 * log2(area + 1e-30) + log2(NOISE_TEXELS * scale)) * 2.0 - 1.0;
}

// Turns by 27° and shrinks by √5, which keeps the period. A turned copy hides the tiling.
fn turned(footprint: Footprint) -> Footprint {
    let turn = mat2x2f(2.0, 1.0, -1.0, 2.0);
    return Footprint(turn * footprint.at, turn * footprint.across, turn * footprint.down);
}

// A slope that was read from a turned texture, along x and z again.
fn unturned(slope: vec2f) -> vec2f {
    return slope * mat2x2f(0.894, 0.447, -0.447, 0.894);
}

fn moved(footprint: Footprint, by: vec2f) -> Footprint {
    return Footprint(footprint.at + by, footprint.across, footprint.down);
}

fn luminance(colour: vec3f) -> f32 {
    return dot(colour, vec3f(0.2126, 0.7152, 0.0722));
}

// A number from 0 to 1 for each pixel, after Jimenez's interleaved gradient noise (2014).
fn dither(pixel: vec2f) -> f32 {
    return fract(52.9829189 * fract(dot(pixel, vec2f(0.06711056, 0.00583715))));
}

// Light as the target stores it. The curve is Narkowicz's fit to ACES (2016), with its toe lifted
// so that shade keeps its detail.
fn tone_map(light: vec3f, pixel: vec2f) -> vec4f {
    let x = max(mix(light, vec3f(luminance(light)), 0.06), vec3f(0.0)) * 0.6;
    let toned = saturate(x * (2.46 * x + 0.15) / (x * (2.43 * x + 0.59) + 0.14));
    let encoded = max(pow(toned, vec3f(1.0 / 2.2)) + (dither(pixel) - 0.5) / 255.0, vec3f(0.0));
    return vec4f(select(encoded, pow(encoded, vec3f(2.2)), TARGET_IS_SRGB), 1.0);
}
