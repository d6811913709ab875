// Small, translucent things. The kinds are those of `SpriteKind`.

const SHADE = 0u;
const TRACK = 1u;
const PUFF = 2u;
const GLOW = 3u;

// It mirrors `SpriteInstance` in `sprites.rs`.
struct Sprite {
    @location(0) first: vec3f,
    @location(1) second: vec3f,
    @location(2) third: vec3f,
    @location(3) fourth: vec3f,
    @location(4) colour: vec4f,
    @location(5) kind: u32,
}

struct SpritePoint {
    @builtin(position) pixel: vec4f,
    // From -1 to 1.
    @location(0) within: vec2f,
    // As the target stores it.
    @location(1) colour: vec4f,
    @location(2) @interpolate(flat) kind: u32,
}

@vertex
fn sprite_vertex(@builtin(vertex_index) index: u32, sprite: Sprite) -> SpritePoint {
    let corner = vec2u(0x1au >> index, 0x34u >> index) & vec2u(1u);
    let position = mix(mix(sprite.first, sprite.second, f32(corner.x)), mix(sprite.third, sprite.fourth, f32(corner.x)), f32(corner.y));
    let albedo = pow(sprite.colour.rgb, vec3f(2.2));
    var light = albedo * 2.5;
    if sprite.kind <= PUFF {
        let up = vec3f(0.0, 1.0, 0.0);
        let middle = 0.5 * (sprite.first + sprite.fourth);
        light = albedo * (globals.light.rgb * sunlit(middle + up * 0.3, up) * (0.35 + 0.4 * saturate(globals.to_light.y)) + ambient(up) + headlights(middle, -globals.lamp_way.xyz));
    }
    // What lies on the ground slides along the line of sight, which lifts it clear without moving it in the picture.
    let slide = select(0.0, select(0.1, 0.3, sprite.kind == SHADE) / length(position) + 0.012, sprite.kind < PUFF);
    let pixel = globals.view_projection * vec4f(position * (1.0 - min(slide, 0.5)), 1.0);
    return SpritePoint(pixel, vec2f(corner) * 2.0 - 1.0, vec4f(tone_map(light, vec2f(0.0)).rgb, sprite.colour.a), sprite.kind);
}

@fragment
fn sprite_fragment(point: SpritePoint) -> @location(0) vec4f {
    let within = point.within;
    let disc = saturate(1.0 - dot(within, within));
    // Chevrons, which blend to an even grey when they are too small to draw.
    let lugs = within.y * 2.5 + abs(within.x) * 0.7;
    let tread = 0.72 + 0.28 * sin(lugs * 2.0 * PI) * saturate(1.0 - 2.5 * fwidth(lugs));
    let rise = 0.5 + 0.5 * within.y;
    var opacity = disc * disc;
    if point.kind == TRACK {
        opacity = tread * saturate(4.0 - 4.0 * abs(within.x));
    } else if point.kind == GLOW {
        opacity = (1.0 - rise) * (1.0 - rise);
    } else if point.kind > GLOW {
        opacity = (1.0 - rise) * (1.0 - within.x * within.x);
    }
    return vec4f(point.colour.rgb, point.colour.a * opacity);
}
