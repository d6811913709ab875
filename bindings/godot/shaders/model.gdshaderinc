// Props and structures, in their meshes' own colours.

render_mode cull_disabled, diffuse_lambert;

// It shows between so many of its heights from the eye.
uniform vec2 band;

// Small props count as this many metres high. `props.rs` has it too.
const float LEAST_HEIGHT = 3.0;

varying vec2 grain;

void vertex() {
	// Height shears the pattern, so that it does not run down walls in streaks.
	grain = (VERTEX.xz + VERTEX.y * vec2(0.9, -0.7)) * length(MODEL_MATRIX[0].xyz) / 24.0;
	// A rock keeps its size along its first axis.
	float heights = distance(MODEL_MATRIX[3].xyz, eye()) / max(length(MODEL_MATRIX[0].xyz), LEAST_HEIGHT);
	VERTEX *= heights >= band.x && heights < band.y ? 1.0 : 0.0;
}

void fragment() {
	ALBEDO = as_albedo(linear(COLOR.rgb) * (0.7 + 0.6 * texture(soft_noise, grain).a), OUTPUT_IS_SRGB);
	// Both sides of a leaf have the crown's normal.
	NORMAL = FRONT_FACING ? NORMAL : -NORMAL;
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}
