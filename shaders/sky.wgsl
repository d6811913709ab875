// The sky, its clouds, and the air between the eye and the ground.

// The light that the air scatters to the eye from a direction. `sky.rs` fills the table.
fn clear_sky(direction: vec3f) -> vec3f {
    let towards_sun = dot(direction.xz, globals.to_sun.xz) * inverseSqrt(dot(direction.xz, direction.xz) * dot(globals.to_sun.xz, globals.to_sun.xz) + 1e-12);
    // Below the horizon it evens out, or the directions would meet in a point underfoot.
    let evened = towards_sun * (1.0 + min(direction.y, 0.0));
    let place = sqrt(saturate(vec2f(0.5 - 0.5 * evened, direction.y)));
    let size = vec2f(textureDimensions(sky_table));
    return textureSampleLevel(sky_table, clamped, (place * (size - 1.0) + 0.5) / size, 0.0).rgb;
}

// Metres from the eye up to the clouds. They give way to a high flyer.
fn cloud_height() -> f32 {
    return max(3600.0 - globals.altitude, 1200.0);
}

// Positive inside a cloud. `place` is metres from the eye.
fn cloud_shape(place: vec2f, blur: f32) -> f32 {
    let drifted = place + globals.far_eye + vec2f(16.0, 0.0) * globals.seconds;
    let shape = textureSampleLevel(soft_noise, tiled, drifted / 32768.0, blur);
    return shape.r * 1.5 + shape.a * 0.5 - 1.0 + (globals.clouds - 0.5) * 1.3 - 0.06;
}

fn cloud_shadow(position: vec3f) -> f32 {
    let climb = (cloud_height() - position.y) / max(globals.to_light.y, 0.25);
    return 1.0 - 0.72 * smoothstep(0.02, 0.3, cloud_shape(position.xz + globals.to_light.xz * climb, 0.5));
}

// The sky with its clouds, seen from `origin`.
fn cloudy_sky(origin: vec3f, direction: vec3f, behind: vec3f) -> vec3f {
    if direction.y <= 0.0 || globals.clouds == 0.0 {
        return behind;
    }
    // The layer curves down to the horizon.
    let distance = (cloud_height() - origin.y) * 2.0 / (direction.y + sqrt(direction.y * direction.y + 0.008));
    let place = origin.xz + direction.xz * distance;
    let blur = max(log2(distance / 16000.0), 0.0);
    let wisps = textureSampleLevel(soft_noise, tiled, (place + globals.far_eye + vec2f(16.0, 8.0) * globals.seconds) / 8192.0, blur * 2.0).a - 0.5;
    let shape = cloud_shape(place, blur) + wisps * 0.3;
    if shape <= 0.0 {
        return behind;
    }
    // What lies towards the sun shades this spot, and what lies towards the eye hides its lit top.
    let beyond = cloud_shape(place + globals.to_light.xz * 420.0 - direction.xz * 330.0, blur + 1.5) + wisps * 0.12;
    let lit = exp(-3.2 * max(beyond * 0.8 + shape * 0.35 - 0.04, 0.0));
    let silver = pow(saturate(dot(direction, globals.to_light.xyz)), 12.0) * exp(-7.0 * shape);
    let cloud = globals.light.rgb * (0.06 + 0.56 * lit + 1.2 * silver) + globals.sky_light.rgb * 0.75;
    let through_air = exp(-distance / 52000.0) * smoothstep(0.0, 0.07, direction.y);
    return mix(behind, cloud, smoothstep(0.0, 0.2, shape) * through_air);
}

// The sun, the moon and the stars.
fn sky_bodies(direction: vec3f) -> vec3f {
    let off_centre = length(direction - globals.to_light.xyz);
    let glow = 40.0 * (1.0 - smoothstep(0.008, 0.011, off_centre)) + 0.5 * globals.air * exp(-off_centre * 34.0);
    let cell = floor(direction * 260.0);
    let chance = fract(sin(dot(cell, vec3f(12.9898, 78.233, 37.719))) * 43758.5453);
    let star = saturate(chance * 120.0 - 119.0) * (1.0 - smoothstep(0.1, 0.45, length(fract(direction * 260.0) - 0.5)));
    return (globals.light.rgb * glow + star * max(globals.night, 0.6 - globals.air) * saturate(direction.y * 5.0)) * smoothstep(-0.004, 0.004, direction.y);
}

// `colour` as it arrives from `position`. At the view distance it has become the sky.
fn fog(colour: vec3f, position: vec3f) -> vec3f {
    let distance = length(position);
    let direction = position / distance;
    // Haze thins with height. This is its mean along the line of sight.
    let ends = max(vec2f(globals.altitude, globals.altitude + position.y), vec2f(0.0)) / 1500.0;
    let climb = abs(ends.y - ends.x) + 1e-3;
    let haze = exp(-min(ends.x, ends.y)) * (1.0 - exp(-climb)) / climb;
    let depth = distance * globals.air * (24000.0 / max(globals.view_distance, 24000.0)) * (vec3f(0.8e-5, 1.25e-5, 1.8e-5) + haze * 4.2e-5);
    // Nearby air has the colour of the higher sky; only a long path whitens to the horizon's.
    let far = saturate(length(position.xz) / globals.view_distance);
    let air = clear_sky(vec3f(direction.x, max(direction.y, 0.11 * (1.0 - far) - pow(far, 12.0)), direction.z));
    return mix(air, colour, exp(-depth) * (1.0 - smoothstep(0.62, 0.99, far)));
}

struct SkyPoint {
    @builtin(position) pixel: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> SkyPoint {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return SkyPoint(vec4f(corner, 0.0, 1.0), (globals.forward + globals.right * corner.x + globals.up * corner.y).xyz);
}

@fragment
fn sky_fragment(point: SkyPoint) -> @location(0) vec4f {
    let direction = normalize(point.direction);
    var colour = cloudy_sky(vec3f(0.0), direction, clear_sky(direction) + sky_bodies(direction));
    if globals.sea > 0.0 {
        colour = through_water(colour, globals.tints[WATER].rgb, select(1e4, globals.sea / direction.y, direction.y > 1e-4), 0.0);
    }
    return tone_map(colour, point.pixel.xy);
}
