// Sunlight, shadows and water: the way from a surface to the eye.

fn cascade_shadow(cascade: i32, position: vec3f, normal: vec3f) -> f32 {
    let texel = globals.cascades[cascade].y;
    let lifted = position + (normal * 1.2 + globals.to_light.xyz) * texel;
    let place = (globals.to_shadow[cascade] * vec4f(lifted, 1.0)).xyz;
    let centre = place.xy * vec2f(0.5, -0.5) + 0.5;
    if QUALITY == 0 {
        return textureSampleCompareLevel(shadow_maps, shadow_sampler, centre, cascade, place.z);
    }
    let spread = vec2f(0.9, 0.35) / f32(textureDimensions(shadow_maps).x);
    return 0.25 * (textureSampleCompareLevel(shadow_maps, shadow_sampler, centre + spread, cascade, place.z)
        + textureSampleCompareLevel(shadow_maps, shadow_sampler, centre - spread, cascade, place.z)
        + textureSampleCompareLevel(shadow_maps, shadow_sampler, centre + vec2f(spread.y, -spread.x), cascade, place.z)
        + textureSampleCompareLevel(shadow_maps, shadow_sampler, centre - vec2f(spread.y, -spread.x), cascade, place.z));
}

// The share of the sun that reaches a point.
fn sunlit(position: vec3f, normal: vec3f) -> f32 {
    let distance = length(position);
    var cascade = 0;
    for (var index = 0; index < CASCADES; index++) {
        cascade += i32(distance > globals.cascades[index].x);
    }
    var lit = 1.0;
    if cascade < CASCADES {
        lit = cascade_shadow(cascade, position, normal);
        let handover = saturate(distance / globals.cascades[cascade].x * 5.0 - 4.0);
        if cascade + 1 == CASCADES {
            lit = mix(lit, 1.0, handover);
        } else if QUALITY > 0 && handover > 0.0 {
            lit = mix(lit, cascade_shadow(cascade + 1, position, normal), handover);
        }
    }
    return lit * cloud_shadow(position);
}

// Light from the sky, and from the sunlit ground around.
fn ambient(normal: vec3f) -> vec3f {
    let ground = mix(globals.dry.rgb, globals.rock.rgb, 0.5) * (globals.light.rgb * globals.to_light.y * 0.7 + globals.sky_light.rgb);
    return mix(ground, globals.sky_light.rgb, 0.5 + 0.5 * normal.y);
}

fn highlight(normal: vec3f, to_eye: vec3f, sharpness: f32) -> f32 {
    let halfway = normalize(to_eye + globals.to_light.xyz);
    let fresnel = 0.03 + 0.97 * pow(1.0 - saturate(dot(halfway, to_eye)), 5.0);
    return pow(saturate(dot(normal, halfway)), sharpness) * (sharpness + 8.0) / 8.0 * fresnel;
}

// A surface as the mirror keeps it. Ripples would hide its shadows and its detail.
fn mirrored(albedo: vec3f, normal: vec3f, position: vec3f) -> vec4f {
    let direct = globals.light.rgb * saturate(dot(normal, globals.to_light.xyz)) * cloud_shadow(position);
    let remaining = 1.0 - smoothstep(0.7, 0.99, length(position.xz) / globals.view_distance);
    return vec4f(fog(albedo * (direct * 0.85 + ambient(normal)), position), 1.0) * remaining;
}

// `colour` after `path` metres of water. It was lit from `depth` metres above.
fn through_water(colour: vec3f, path: f32, depth: f32) -> vec3f {
    let glow = globals.water.rgb * (globals.light.rgb * globals.to_light.y * 0.6 + globals.sky_light.rgb);
    let absorbed = exp(-(path + depth) * vec3f(0.21, 0.055, 0.045));
    return mix(glow, colour * absorbed, exp(-path * 0.05));
}

// The water's surface at `position`, over a bottom that is `depth` metres down.
fn water_surface(position: vec3f, bottom: vec3f, depth: f32) -> vec3f {
    let distance = length(position);
    let to_eye = -position / distance;
    // A pixel's footprint on the water, stretched along the line of sight.
    let along = normalize(position.xz + 1e-6);
    let pixel = distance * globals.forward.w;
    let footprint = Footprint(position.xz, vec2f(-along.y, along.x) * pixel, along * pixel / max(to_eye.y, 0.12));
    let near = moved(footprint, globals.near_eye);
    let swell = tile(soft_noise, moved(near, vec2f(0.5, 0.25) * globals.seconds), 128.0);
    let ripples = tile(soft_noise, moved(turned(near), vec2f(-0.5, 0.75) * globals.seconds), 32.0);
    let breeze = saturate(0.55 + 1.2 * tile(soft_noise, moved(footprint, globals.far_eye), 4096.0).a);
    let slope = (swell.gb * 0.16 + unturned(ripples.gb) * 0.14) * (0.3 + breeze);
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
        let land = textureSampleLevel(mirror, clamped, clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5 + wobble, 0.0) * (1.0 - 0.4 * roughness * breeze);
        sky = sky * (1.0 - land.a) + land.rgb;
    }
    let fresnel = 0.03 + 0.85 * pow(1.0 - saturate(dot(normal, to_eye) + 0.05 * roughness), 4.0);
    var lit = 1.0;
    if QUALITY > 0 {
        lit = sunlit(position, vec3f(0.0, 1.0, 0.0));
    }
    let below = through_water(bottom, depth / max(to_eye.y, 0.45), depth) * (0.7 + 0.3 * lit);
    let glitter = globals.light.rgb * lit * min(highlight(normal, to_eye, mix(900.0, 120.0, roughness)), 6.0);

    let lapping = 0.5 + 0.5 * sin(depth * 11.0 + globals.seconds * PI / 2.0 + swell.r * 9.0);
    let foam = smoothstep(0.5, 1.0, (1.0 - saturate(depth / 0.5)) * (0.55 + 0.4 * lapping) + ripples.a * 0.5) * 0.55;
    let white = 0.8 * (globals.light.rgb * lit * globals.to_light.y + globals.sky_light.rgb);
    return mix(bottom, mix(mix(below, sky, fresnel) + glitter, white, foam), smoothstep(0.0, 0.06, depth));
}

// What the eye receives from a surface at `position` that gives off `colour`. Water has no mesh:
// it is put in front of whatever lies below the sea level.
fn through_water_and_fog(colour: vec3f, position: vec3f) -> vec3f {
    let depth = globals.sea - position.y;
    if globals.sea > 0.0 {
        return through_water(colour, length(position) * min(globals.sea / max(position.y, 1e-6), 1.0), max(depth, 0.0));
    }
    if depth <= 0.0 {
        return fog(colour, position);
    }
    let surface = position * (min(globals.sea, -1e-3) / position.y);
    let seen = fog(water_surface(surface, colour, depth), surface);
    // The bottom ends before the water over it does, so fade by the bottom's distance too.
    return mix(seen, clear_sky(normalize(position)), smoothstep(0.8, 0.99, length(position.xz) / globals.view_distance));
}
