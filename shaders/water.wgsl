// Water, which lies between a surface and the eye.

struct Water {
    // Metres above the eye, and metres a second.
    level: f32,
    flow: vec2f,
    colour: vec3f,
}

// Ripples that move with the `flow`. Two copies take turns to start again, so that they never smear.
fn carried(footprint: Footprint, flow: vec2f) -> vec4f {
    let phase = fract(globals.seconds / 2.0);
    let first = tile(soft_noise, moved(footprint, -flow * 2.0 * (phase - 0.5)), 16.0);
    let second = tile(soft_noise, moved(footprint, 5.0 - flow * 2.0 * (fract(phase + 0.5) - 0.5)), 16.0);
    let share = abs(2.0 * phase - 1.0);
    return mix(first, second, share) * inverseSqrt(1.0 - 2.0 * share * (1.0 - share));
}

// `colour` after `path` metres of water. It was lit from `depth` metres above.
fn through_water(colour: vec3f, water: vec3f, path: f32, depth: f32) -> vec3f {
    let glow = water * (globals.light.rgb * globals.to_light.y * 0.6 + globals.sky_light.rgb);
    let absorbed = exp(-(path + depth) * vec3f(0.21, 0.055, 0.045));
    return mix(glow, colour * absorbed, exp(-path * 0.05));
}

// The water's surface at `position`, over a bottom that is `depth` metres down.
fn water_surface(position: vec3f, bottom: vec3f, depth: f32, water: Water) -> vec3f {
    let distance = length(position);
    // A river upstream can be higher than the eye.
    let to_eye = vec3f(-position.x, abs(position.y), -position.z) / distance;
    // A pixel's footprint on the water, stretched along the line of sight.
    let along = normalize(position.xz + 1e-6);
    let pixel = distance * globals.forward.w;
    let footprint = Footprint(position.xz, vec2f(-along.y, along.x) * pixel, along * pixel / max(to_eye.y, 0.12));
    let near = moved(footprint, globals.near_eye);
    let swell = tile(soft_noise, moved(near, vec2f(0.5, 0.25) * globals.seconds), 128.0);
    let ripples = tile(soft_noise, moved(turned(near), vec2f(-0.5, 0.75) * globals.seconds), 32.0);
    let breeze = saturate(0.55 + 1.2 * tile(soft_noise, moved(footprint, globals.far_eye), 4096.0).a);
    var slope = (swell.gb * 0.16 + unturned(ripples.gb) * 0.14) * (0.3 + breeze);
    let speed = saturate(length(water.flow) / 1.5);
    var froth = 0.0;
    if HAS_RIVERS && speed > 0.0 {
        let eddies = carried(near, water.flow);
        slope = mix(slope, eddies.gb * 0.2, saturate(speed * 2.0));
        froth = smoothstep(0.3, 0.75, eddies.a + 0.4 * eddies.r) * speed * (0.12 + 0.3 * saturate(1.0 - depth));
    }
    let normal = normalize(vec3f(-slope.x, 1.0, -slope.y));

    // Far waves are too small to draw, but they still tilt what is mirrored up into the sky.
    let roughness = saturate(distance / 900.0) * (0.35 + 0.65 * breeze);
    var bounced = reflect(-to_eye, normal);
    bounced = normalize(vec3f(bounced.x, abs(bounced.y) + 0.02 + 0.12 * roughness, bounced.z));
    var sky = clear_sky(bounced);
    if QUALITY > 0 {
        let calm = normalize(mix(reflect(-to_eye, vec3f(0.0, 1.0, 0.0)), bounced, 0.25));
        sky = mix(cloudy_sky(position, calm, sky), sky, 0.4 + 0.4 * roughness);
        let clip = globals.view_projection * vec4f(position, 1.0);
        let wobble = vec2f(slope.x * 0.5, slope.x + slope.y) * 0.5 * saturate(to_eye.y * 2.5 + 0.02);
        let land = textureSampleLevel(mirror, clamped, clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5 + wobble, 0.0) * (1.0 - 0.4 * roughness * breeze)
            // The mirror is true only at the level of the water by the eye.
            * saturate(1.5 - abs(water.level - globals.sea) / (1.0 + 0.03 * distance));
        sky = sky * (1.0 - land.a) + land.rgb;
    }
    let fresnel = 0.03 + 0.85 * pow(1.0 - saturate(dot(normal, to_eye) + 0.05 * roughness), 4.0);
    var lit = 1.0;
    if QUALITY > 0 {
        lit = sunlit(position, vec3f(0.0, 1.0, 0.0));
    }
    // Rivers and lakes carry silt.
    let murk = select(1.0, 1.0 + 5.0 * max(saturate(water.level - globals.open_sea - 0.5), saturate(speed * 2.0)), HAS_RIVERS);
    let below = through_water(bottom, water.colour, murk * depth / max(to_eye.y, 0.45), depth) * (0.7 + 0.3 * lit);
    let glitter = globals.light.rgb * lit * min(highlight(normal, to_eye, mix(900.0, 120.0, roughness)), 6.0);

    let lapping = 0.5 + 0.5 * sin(depth * 11.0 + globals.seconds * PI / 2.0 + swell.r * 9.0);
    let foam = smoothstep(0.5, 1.0, (1.0 - saturate(depth / 0.5)) * (0.55 + 0.4 * lapping) + ripples.a * 0.5) * 0.55 / murk + froth;
    let white = 0.8 * (globals.light.rgb * lit * globals.to_light.y + globals.sky_light.rgb);
    return mix(bottom, mix(mix(below, sky, fresnel) + glitter, white, foam), smoothstep(0.0, 0.06, depth));
}

// What the eye receives from a surface at `position` that gives off `colour`. Water has no mesh:
// it is put in front of whatever lies below its level.
fn through_water_and_fog(colour: vec3f, position: vec3f, water: Water) -> vec3f {
    let depth = water.level - position.y;
    if globals.sea > 0.0 {
        return through_water(colour, globals.tints[WATER].rgb, length(position) * min(globals.sea / max(position.y, 1e-6), 1.0), max(depth, 0.0));
    }
    if depth <= 0.0 {
        return fog(colour, position);
    }
    // Where the line of sight meets the level, unless that is not well below the eye.
    let meeting = position * (min(water.level, -1e-3) / min(position.y, -1e-3));
    let surface = select(meeting, mix(position + vec3f(0.0, depth, 0.0), meeting, saturate(water.level / min(0.5 * globals.sea, -1e-3))), HAS_RIVERS);
    let seen = fog(water_surface(surface, colour, depth, water), surface);
    // The bottom ends before the water over it does, so fade by the bottom's distance too.
    return mix(seen, clear_sky(normalize(position)), smoothstep(0.8, 0.99, length(position.xz) / globals.view_distance));
}
