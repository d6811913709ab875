// A clear sky with fair-weather clouds. It is still, so that Godot need not light the scene from it again.
shader_type sky;

uniform vec3 zenith : source_color = vec3(0.3, 0.5, 0.76);
uniform vec3 horizon : source_color = vec3(0.68, 0.77, 0.86);
uniform vec3 land : source_color = vec3(0.36, 0.36, 0.27);
uniform float clouds : hint_range(0.0, 1.0) = 0.42;

float chance(vec2 cell) {
	return fract(sin(dot(cell, vec2(12.9898, 78.233))) * 43758.5453);
}

float billows(vec2 at) {
	float sum = 0.0;
	for (float weight = 0.5; weight > 0.01; weight *= 0.5) {
		vec2 cell = floor(at);
		vec2 share = smoothstep(0.0, 1.0, at - cell);
		float north = mix(chance(cell), chance(cell + vec2(1.0, 0.0)), share.x);
		float south = mix(chance(cell + vec2(0.0, 1.0)), chance(cell + vec2(1.0, 1.0)), share.x);
		sum += mix(north, south, share.y) * weight;
		at = mat2(vec2(1.9, 0.9), vec2(-0.9, 1.9)) * at + 7.0;
	}
	return sum;
}

void sky() {
	float to_sun = max(dot(EYEDIR, LIGHT0_DIRECTION), 0.0);
	vec3 colour = mix(zenith, horizon, exp(-4.5 * max(EYEDIR.y, 0.0))) + LIGHT0_COLOR * 0.15 * pow(to_sun, 16.0);
	if (!AT_CUBEMAP_PASS && EYEDIR.y > 0.0) {
		vec2 at = 1.6 * EYEDIR.xz / (EYEDIR.y + 0.12);
		float thickness = billows(at) + clouds - 1.0;
		float shade = clamp(3.5 * (billows(at + 0.12 * LIGHT0_DIRECTION.xz) + clouds - 1.0), 0.0, 1.0);
		colour += LIGHT0_COLOR * 8.0 * smoothstep(0.99992, 0.99996, to_sun);
		colour = mix(colour, mix(vec3(1.15), horizon * 0.85, shade), smoothstep(0.0, 0.12, thickness) * smoothstep(0.0, 0.12, EYEDIR.y));
	}
	// What lights things from below is the sunlit land.
	COLOR = AT_CUBEMAP_PASS ? mix(colour, land, smoothstep(0.0, 0.25, -EYEDIR.y)) : colour;
}
