// Blades of grass near the eye. Each finds out for itself whether it stands on turf.

render_mode cull_disabled, diffuse_lambert;

// Where a structure stands on the ground, or just over it.
uniform sampler2D built_over : hint_default_black, filter_linear, repeat_disable;

// Metres. `ground.rs` has it too.
const float REACH = 30.0;

varying vec3 colour;
varying vec3 up;

vec4 noise_at(vec2 at) {
	return textureLod(soft_noise, at, 0.0) * 2.0 - 1.0;
}

void vertex() {
	vec2 quads = VERTEX.xz;
	float own = VERTEX.y;
	ivec2 cell = ivec2(quads);
	vec2 part = quads - vec2(cell);
	float east = vertex_height(cell + ivec2(1, 0));
	float south = vertex_height(cell + ivec2(0, 1));
	bool is_first = part.x + part.y <= 1.0;
	float third = vertex_height(cell + ivec2(is_first ? 0 : 1));
	vec2 weights = is_first ? part : 1.0 - part.yx;
	vec3 root = vec3(quads.x * quad_size.x, third + (east - third) * weights.x + (south - third) * weights.y, quads.y * quad_size.y);

	vec4 shape = read(relief, quads / 64.0);
	vec4 way = read(ways, quads / 64.0);
	vec4 depths = max(read(cover, quads / 64.0), vec4(way.zw, 0.0, 0.0));
	vec2 at = root.xz + corner;
	vec4 middle = noise_at(at / 128.0);
	float turf = saturate(3.0 - 7.0 * max(max(depths.x, depths.y), max(depths.z, depths.w))) * saturate((way.y - half_road - 0.7) / 3.0);
	bool stands = fract(own * 37.0) > 0.85 * shape.w && read(built_over, quads / 64.0).r < 0.05 && all(lessThan(root.xz, to_edge));
	float growth = stands ? turf * saturate(3.0 - 3.0 * distance(MODEL_MATRIX[3].xyz + root, eye()) / REACH) : 0.0;

	vec2 facing = vec2(cos(own * 400.0), sin(own * 400.0));
	vec2 lean = facing.yx * vec2(0.35, -0.35) + vec2(0.12, 0.05) * sin(TIME * 1.7 + at.x * 0.6 + at.y * 0.4);
	float tall = (0.1 + 0.16 * own) * (1.0 + 0.9 * saturate(0.3 + 2.0 * middle.r));
	vec2 aside = facing * UV.x * 0.02 + lean * UV.y * tall;
	VERTEX = root + vec3(aside.x, UV.y * tall, aside.y) * growth;
	up = normal_of(shape);
	NORMAL = up;
	colour = grass_albedo(quads, noise_at(TURN * at / 4096.0), middle, noise_at(TURN * at / 32.0), 0.1) * (0.65 + 0.7 * UV.y);
}

void fragment() {
	ALBEDO = as_albedo(colour, OUTPUT_IS_SRGB);
	NORMAL = mat3(VIEW_MATRIX) * up;
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}
