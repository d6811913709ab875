// Sunlight, shadows and the light of the sky.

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

// One wide, low beam, which is brightest far ahead so that it lights the ground evenly.
fn headlights(position: vec3f, normal: vec3f) -> vec3f {
    if !HAS_HEADLIGHTS || globals.lamp.w <= 0.0 {
        return vec3f(0.0);
    }
    let offset = position - globals.lamp.xyz;
    let squared = dot(offset, offset);
    let way = offset * inverseSqrt(squared);
    let off_axis = (way - globals.lamp_way.xyz) * vec3f(1.0, 1.5, 1.0);
    let spread = dot(off_axis, off_axis);
    let beam = exp(-spread * 22.0) + 0.2 * (1.0 - smoothstep(0.25, 0.7, spread));
    // Rough ground throws light back, however low it falls.
    let direct = beam * saturate(0.45 - 0.55 * dot(normal, way)) * 6500.0 / (squared + 420.0);
    // Some of that comes back to the buggy.
    return vec3f(1.0, 0.9, 0.72) * globals.lamp.w * (direct + 9.0 / (squared + 14.0));
}

// Light from the sky, and from the sunlit ground around.
fn ambient(normal: vec3f) -> vec3f {
    let ground = mix(globals.tints[DRY].rgb, globals.tints[ROCK].rgb, 0.5) * (globals.light.rgb * globals.to_light.y * 0.7 + globals.sky_light.rgb);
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
