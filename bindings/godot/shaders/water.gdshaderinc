// The sea, lakes and rivers, on the ground's own grid.

render_mode cull_disabled, depth_draw_always;

// Its level, or NaN where there is none, and its flow along x and z.
uniform highp sampler2D water : filter_nearest, repeat_disable;

varying vec2 local;
varying vec2 flow;
varying float depth;

void vertex() {
	float morph = morph_at(MODEL_MATRIX[3].xz + metres_to(VERTEX.xz));
	ivec2 vertex = vertex_drawn(ivec2(VERTEX.xz), morph);
	vec3 own = texelFetch(water, vertex, 0).xyz;
	local = metres_to(vec2(vertex));
	flow = own.yz;
	depth = own.x - morphed_height(vertex, morph);
	VERTEX = vec3(local.x, own.x, local.y);
	NORMAL = vec3(0.0, 1.0, 0.0);
	if (OUTPUT_IS_SRGB) {
		// The Compatibility renderer's depths are too coarse far away to keep it over its bed.
		vec3 to_eye = CAMERA_POSITION_WORLD - MODEL_MATRIX[3].xyz - VERTEX;
		VERTEX += to_eye * min(length(to_eye) * 2e-6, 0.03);
	}
}

vec4 waves(vec2 at, float period) {
	return texture(soft_noise, at / period) * 2.0 - 1.0;
}

void fragment() {
	vec2 at = local + corner;
	vec4 swell = waves(at + vec2(0.5, 0.25) * TIME, 128.0);
	vec4 ripples = waves(TURN * at + vec2(-0.5, 0.75) * TIME, 32.0);
	// Two copies take turns to start again, so that what the current carries never smears.
	float phase = fract(TIME / 2.0);
	vec4 eddies = mix(waves(at - flow * 2.0 * (phase - 0.5), 16.0), waves(at + 5.0 - flow * 2.0 * (fract(phase + 0.5) - 0.5), 16.0), abs(2.0 * phase - 1.0));
	float speed = saturate(length(flow) / 1.5);
	vec2 slope = mix(swell.gb * 0.16 + ripples.gb * 0.14, eddies.gb * 0.25, saturate(speed * 2.0));
	float lapping = (1.0 - saturate(depth / 0.5)) * (0.55 + 0.2 * sin(depth * 11.0 + TIME * 1.5 + swell.r * 9.0));
	float foam = smoothstep(0.5, 1.0, lapping + ripples.a * 0.5) * 0.4 + smoothstep(0.3, 0.75, eddies.a + 0.4 * eddies.r) * speed * 0.2;

	NORMAL = mat3(VIEW_MATRIX) * normalize(vec3(-slope.x, 1.0, -slope.y));
	ALBEDO = as_albedo(mix(tint(WATER, clamp(local / quad_size, vec2(0.0), vec2(64.0))).rgb * 1.3, vec3(0.7), foam), OUTPUT_IS_SRGB);
	ROUGHNESS = 0.08 + 0.17 * saturate(length(VERTEX) / 900.0) + foam;
	SPECULAR = 0.35;
	// Shallows show their bed, unless they are seen from low down.
	float path = max(depth, 0.0) / max(abs(dot(VIEW, NORMAL)), 0.12);
	ALPHA = (1.0 - 0.75 * exp(-0.45 * path)) * smoothstep(0.0, 0.08, depth);
}
