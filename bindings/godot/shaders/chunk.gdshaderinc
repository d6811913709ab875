// A chunk's textures, as `maps.rs` packs them. Places on it count in quads from its first vertex.

uniform highp sampler2D heights : filter_nearest, repeat_disable;
uniform sampler2D tints : filter_linear, repeat_disable;
// The normal's x and z, the hollowness and the canopy.
uniform sampler2D relief : filter_linear, repeat_disable;
uniform sampler2D parent_relief : filter_linear, repeat_disable;
// How far inside sand, rock, snow and gravel it is.
uniform sampler2D cover : filter_linear, repeat_disable;
uniform sampler2D parent_cover : filter_linear, repeat_disable;
// Metres from the middle of a road, with a sign and without, and how far inside dirt and asphalt it is.
uniform sampler2D ways : filter_linear, repeat_disable;
uniform sampler2D parent_ways : filter_linear, repeat_disable;

uniform int level;
uniform vec2 in_parent;
// In metres: a quad, the way to the far edge of the ground, and the first vertex within the textures' period.
uniform vec2 quad_size;
uniform vec2 to_edge;
uniform vec2 corner;
uniform float half_road;

const int GRASS = 0;
const int DRY = 1;
const int WATER = 2;
const int SAND = 3;
const int ROCK = 4;
const int SNOW = 5;
const int DIRT = 6;
const int GRAVEL = 7;
const int ASPHALT = 8;
// It turns by 27° and shrinks by √5, which hides a texture's tiling and keeps its period.
const mat2 TURN = mat2(vec2(2.0, 1.0), vec2(-1.0, 2.0));

float vertex_height(ivec2 vertex) {
	return texelFetch(heights, vertex, 0).r;
}

// How far a place of the scene has turned into the next coarser level.
float morph_at(vec2 place) {
	vec2 range = texelFetch(frame, ivec2(2 + level, 0), 0).xy;
	return saturate((distance(vec3(place.x, 0.0, place.y), texelFetch(frame, ivec2(0), 0).xyz) - range.x) * range.y);
}

vec2 metres_to(vec2 quads) {
	return min(quads * quad_size, to_edge);
}

// A coarser neighbour has no odd vertex on its edge, and a T-junction would let stray pixels through.
ivec2 vertex_drawn(ivec2 vertex, float morph) {
	bool is_on_edge = vertex.x % 32 == 0 || vertex.y % 32 == 0;
	return morph == 1.0 && is_on_edge ? vertex / 2 * 2 : vertex;
}

// A hole is NaN, and so its triangles are not drawn.
float morphed_height(ivec2 vertex, float morph) {
	ivec2 along = ivec2(vertex.x % 2, -(vertex.y % 2));
	float own = vertex_height(vertex);
	float coarse = 0.5 * (vertex_height(vertex + along) + vertex_height(vertex - along));
	return isnan(coarse) ? own : own + (coarse - own) * morph;
}

// `share` goes from 0 to 1 between the middles of the first and the last texel.
vec4 read(sampler2D map, vec2 share) {
	vec2 side = vec2(textureSize(map, 0));
	return textureLod(map, (share * (side - 1.0) + 0.5) / side, 0.0);
}

vec4 read_blended(sampler2D own, sampler2D parent, vec2 quads, float morph) {
	vec4 value = read(own, quads / 64.0);
	return morph > 0.0 ? mix(value, read(parent, (quads / 64.0 + in_parent) / 2.0), morph) : value;
}

// Its alpha is the strength of strata.
vec4 tint(int plane, vec2 quads) {
	vec4 levels = textureLod(tints, (quads / 4.0 + vec2(0.5, 0.5 + 17.0 * float(plane))) / vec2(17.0, 153.0), 0.0);
	return vec4(linear(levels.rgb), levels.a);
}

vec3 normal_of(vec4 shape) {
	vec2 level_part = shape.xy * 2.0 - 1.0;
	return vec3(level_part.x, sqrt(max(1.0 - dot(level_part, level_part), 0.002)), level_part.y);
}

// Noise from -1 to 1. `at` is in periods, and so are its changes to the next pixel across and down.
vec4 tile(sampler2D noise, vec2 at, vec2 across, vec2 down) {
	return textureGrad(noise, at, across, down) * 2.0 - 1.0;
}

// Grass dries on knolls and stays lush in hollows. The arguments are noise at three scales.
vec3 grass_albedo(vec2 quads, vec4 broad, vec4 middle, vec4 fine, float parched) {
	float dryness = smoothstep(-0.45, 0.75, broad.r * 0.8 + middle.r * 0.45 + fine.r * 0.3 + parched - 0.06);
	return mix(tint(GRASS, quads).rgb, tint(DRY, quads).rgb, dryness) * (1.0 + broad.a * 0.22 + middle.a * 0.25 + fine.a * 0.4);
}
