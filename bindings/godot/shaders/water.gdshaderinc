// The sea, lakes and rivers, on the ground's own grid.

render_mode cull_disabled, depth_draw_always;

// Its level, or NaN where there is none, and its flow along x and z.
uniform highp sampler2D water : filter_nearest, repeat_disable;

uniform sampler2D screen : hint_screen_texture, filter_linear, repeat_disable;
uniform highp sampler2D depths : hint_depth_texture, filter_nearest, repeat_disable;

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

// What the screen shows where a ray of the view's space first passes behind something. Its alpha is 0 if there is nothing.
vec4 mirrored(vec3 from, vec3 way, mat4 projection, mat4 inverse, bool is_compatibility) {
	float near = 0.0;
	float far = 0.0;
	vec2 pixel = vec2(-1.0);
	// The steps grow until one is behind, and then halve the gap.
	for (int step = 0; step < 22; step++) {
		float metres = far > 0.0 ? 0.5 * (near + far) : 1.7 * near + 0.4;
		vec3 point = from + way * metres;
		vec4 clip = projection * vec4(point, 1.0);
		vec2 at = clip.xy / clip.w * 0.5 + 0.5;
		float stored = textureLod(depths, at, 0.0).r;
		vec4 seen = inverse * vec4(0.0, 0.0, is_compatibility ? stored * 2.0 - 1.0 : stored, 1.0);
		if (stored > 0.0 && point.z < seen.z / seen.w && seen.z / seen.w < from.z) {
			far = metres;
			pixel = at;
		} else {
			near = metres;
		}
	}
	vec2 to_border = min(pixel, 1.0 - pixel);
	return vec4(textureLod(screen, pixel, 0.0).rgb, saturate(20.0 * min(to_border.x, to_border.y)));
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
	vec3 calm = normalize(mix(VIEW_MATRIX[1].xyz, NORMAL, 0.3));
	vec4 land = mirrored(VERTEX, reflect(-VIEW, calm), PROJECTION_MATRIX, INV_PROJECTION_MATRIX, OUTPUT_IS_SRGB);
	float fresnel = (0.03 + 0.85 * pow(1.0 - saturate(dot(VIEW, NORMAL)), 4.0)) * land.a;
	vec3 colour = mix(tint(WATER, clamp(local / quad_size, vec2(0.0), vec2(64.0))).rgb * 1.3, vec3(0.7), foam);
	ALBEDO = as_albedo(colour * (1.0 - fresnel), OUTPUT_IS_SRGB);
	EMISSION = as_albedo((OUTPUT_IS_SRGB ? linear(land.rgb) : land.rgb) * fresnel, OUTPUT_IS_SRGB);
	ROUGHNESS = 0.08 + 0.17 * saturate(length(VERTEX) / 900.0) + foam;
	// The sky is mirrored only where the land is not.
	SPECULAR = 0.35 * (1.0 - land.a);
	// Shallows show their bed, unless they are seen from low down.
	float path = max(depth, 0.0) / max(abs(dot(VIEW, NORMAL)), 0.12);
	ALPHA = (1.0 - 0.75 * exp(-0.45 * path)) * smoothstep(0.0, 0.08, depth);
}
