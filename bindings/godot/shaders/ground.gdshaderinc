// The ground: turf, and the materials that are laid over it. It follows the library's `shaders/materials.wgsl`.

render_mode diffuse_lambert;

uniform sampler2D stone_noise : filter_linear_mipmap_anisotropic;
// 1 for what roads are made of: dirt, gravel or asphalt.
uniform vec3 paving;
uniform float air;

// What woods multiply the grass's colour by.
const vec3 WOODS = vec3(0.36, 0.42, 0.5);

varying vec3 local;
varying float morph;

// The materials so far.
struct Paint {
	vec3 albedo;
	vec3 bump;
};

// Noise at four scales.
struct Noise {
	vec4 broad;
	vec4 middle;
	vec4 fine;
	vec4 grain;
};

void vertex() {
	morph = morph_at(MODEL_MATRIX[3].xz + metres_to(VERTEX.xz));
	ivec2 vertex = vertex_drawn(ivec2(VERTEX.xz), morph);
	vec2 across = metres_to(vec2(vertex));
	VERTEX = vec3(across.x, morphed_height(vertex, morph), across.y);
	NORMAL = normal_of(read(relief, vec2(vertex) / 64.0));
	local = VERTEX;
}

// 0 outside a surface and 1 inside it. The border is where the query's is, give or take `ragged`.
float inside(float depth, float ragged, float softness) {
	return smoothstep(0.5 - softness, 0.5 + softness, depth + ragged * 4.0 * depth * (1.0 - depth));
}

// The slope that three scales of noise add up to, with these weights.
vec3 bumps(Noise noise, vec3 weights) {
	vec2 slope = noise.middle.gb * weights.x + noise.fine.gb * TURN * 0.447 * weights.y + noise.grain.gb * weights.z;
	return vec3(slope.x, 0.0, slope.y);
}

Paint laid(Paint under, vec3 albedo, vec3 bump, float share) {
	return Paint(mix(under.albedo, albedo, share), mix(under.bump, bump, share));
}

// Stone projected along all three axes, so that cliffs are not stretched: its slope, and its shade with the cracks in it.
vec4 stone(vec3 at, vec3 across, vec3 down, vec3 shares, float period) {
	vec3 scale = vec3(1.0, 1.6, 1.0) / period;
	at *= scale;
	across *= scale;
	down *= scale;
	vec4 x = shares.x > 0.0 ? tile(stone_noise, at.zy, across.zy, down.zy) * shares.x : vec4(0.0);
	vec4 y = shares.y > 0.0 ? tile(stone_noise, at.xz, across.xz, down.xz) * shares.y : vec4(0.0);
	vec4 z = shares.z > 0.0 ? tile(stone_noise, at.xy, across.xy, down.xy) * shares.z : vec4(0.0);
	vec4 sum = x + y + z;
	return vec4(y.g + z.g, x.b + z.b, x.g + y.b, sum.r + 0.3 * (sum.a - 1.0));
}

Paint lay_packed(Paint under, Noise noise, vec3 colour, float depth) {
	float share = inside(depth, noise.middle.a * 0.12 + noise.fine.r * 0.14 + noise.fine.a * 0.12 + noise.grain.a * 0.1, 0.07);
	// Loose stones gather along the edges, and leave them darker.
	float edge = 1.0 - smoothstep(0.5, 0.85, depth);
	float shade = 1.0 - 0.16 * edge + noise.middle.r * 0.17 + noise.middle.a * 0.3 + noise.fine.r * 0.2 + noise.fine.a * 0.3;
	return laid(under, colour * (shade + noise.grain.a * (0.5 + 0.5 * edge)), bumps(noise, vec3(0.04, 0.12, 0.2 + 0.25 * edge)), share);
}

// The share of a pixel that a line of this `width` covers.
float stripe(float from_line, float width, float blur) {
	return saturate((0.5 * (width + blur) - abs(from_line)) / blur) * min(width / blur, 1.0);
}

void fragment() {
	vec2 quads = clamp(local.xz / quad_size, vec2(0.0), vec2(64.0));
	vec3 at = local + vec3(corner.x, 0.0, corner.y);
	vec3 across = dFdx(local);
	vec3 down = dFdy(local);
	float far = length(VERTEX);
	vec4 shape = read_blended(relief, parent_relief, quads, morph);
	vec4 depths = read_blended(cover, parent_cover, quads, morph);
	vec4 way = read_blended(ways, parent_ways, quads, morph);
	vec3 normal = normal_of(shape);
	float hollow = shape.z * 2.0 - 1.0;
	float canopy = shape.w;

	// The signed distance stays true between texels that are far apart, but also passes through 0 between two roads.
	float pixel = length(across) + length(down);
	float blur = min(fwidth(way.x), pixel) + 1e-3;
	float spacing = max(quad_size.x * exp2(morph - 1.0), quad_size.x / exp2(float(level)));
	float from_road = max(abs(way.x), way.y - 0.13 - 0.6 * max(spacing - 2.5, 0.0)) + max(spacing - 16.0, 0.0) * 4.0;
	float on_road = way.y < 30.0 ? saturate(0.5 + (half_road - from_road) / max(4.0, 5.0 * blur)) : 0.0;
	vec3 packed = max(vec3(way.z, depths.w, way.w), paving * on_road);

	mat2 pixels = mat2(across.xz, down.xz);
	mat2 turned = TURN * pixels;
	Noise noise = Noise(
		tile(soft_noise, TURN * at.xz / 4096.0, turned[0] / 4096.0, turned[1] / 4096.0),
		tile(soft_noise, at.xz / 128.0, pixels[0] / 128.0, pixels[1] / 128.0),
		vec4(0.0),
		vec4(0.0)
	);
	if (far < 300.0) {
		noise.fine = tile(soft_noise, TURN * at.xz / 32.0, turned[0] / 32.0, turned[1] / 32.0) * (1.0 - smoothstep(120.0, 300.0, far));
		noise.grain = tile(soft_noise, at.xz / 2.0, pixels[0] / 2.0, pixels[1] / 2.0) * (1.0 - smoothstep(15.0, 50.0, far));
	}

	// Grass wears thin towards rock, sand and roads.
	vec3 turf = grass_albedo(quads, noise.broad, noise.middle, noise.fine, depths.y * 0.7 - hollow * 1.2) * (1.0 + noise.grain.a * 0.8);
	vec3 soil = tint(DRY, quads).rgb * vec3(0.72, 0.52, 0.45) * (1.0 + noise.grain.a * 0.7);
	float wear = max(max(depths.x, depths.y), 1.6 * max(packed.x, packed.y));
	turf = mix(turf, soil, 0.75 * smoothstep(0.5, 0.85, noise.middle.a * 0.5 + noise.fine.r * 0.45 + noise.grain.r * 0.25 + wear * 0.95));
	// Needles and leaves lie under the crowns, and from afar the ground stands in for the trees themselves.
	float litter = smoothstep(0.15, 0.6, canopy + noise.middle.a * 0.5 + noise.fine.r * 0.5) * saturate(canopy * 5.0) * saturate(1.0 - far / 160.0);
	turf = mix(turf, vec3(0.105, 0.06, 0.028) * (1.0 + noise.fine.a * 0.7 + noise.grain.a * 1.5), 0.85 * litter);
	turf = mix(turf, tint(GRASS, quads).rgb * WOODS * (1.0 + noise.middle.a * 1.3), canopy * (0.4 * (1.0 - litter) + 0.55 * saturate(far / 500.0)));
	Paint paint = Paint(turf, bumps(noise, vec3(0.12, 0.22, 0.45)) * normal.y);

	if (depths.x > 0.0) {
		float phase = dot(at.xz, vec2(1900.0, -700.0) / 1024.0) + noise.middle.r * 14.0 + noise.fine.r * 1.6;
		float ripples = air * sin(fract(phase) * TAU) * saturate(1.0 - 5.0 * pixel) * saturate(0.6 + noise.middle.a * 1.5);
		float shade = 1.0 - clamp(hollow * 2.5, -0.12, 0.2) + noise.broad.r * 0.1 + noise.middle.a * 0.16 + noise.fine.a * 0.14 + noise.grain.a * 0.3;
		float share = inside(depths.x, noise.middle.a * 0.08 + noise.fine.a * 0.06 + noise.grain.a * 0.1, 0.1);
		vec3 bump = bumps(noise, vec3(0.04, 0.05, 0.08)) + vec3(0.15, 0.0, -0.055) * ripples;
		paint = laid(paint, tint(SAND, quads).rgb * (shade + ripples * 0.045), bump, share);
	}
	// Where stone would catch snow.
	float ledges = 0.0;
	if (depths.y > 0.12) {
		vec3 shares = max(abs(normal) - 0.42, vec3(0.0));
		shares *= shares / dot(shares, shares);
		vec4 rock = stone(at, across, down, shares, 512.0);
		float blocks = rock.w;
		float close = 1.0 - smoothstep(900.0, 2200.0, far);
		if (close > 0.0) {
			rock = rock * (1.0 - 0.4 * close) + stone(at, across, down, shares, 64.0) * 0.75 * close;
		}
		float closest = 1.0 - smoothstep(50.0, 160.0, far);
		if (closest > 0.0) {
			rock = rock * (1.0 - 0.3 * closest) + stone(at, across, down, shares, 8.0) * 0.65 * closest;
		}
		vec4 colour = tint(ROCK, quads);
		vec4 beds = tile(soft_noise, vec2(at.y + noise.broad.r * 14.0 + blocks * 11.0, 37.0) / 512.0, vec2(across.y / 512.0, 0.0), vec2(down.y / 512.0, 0.0));
		vec3 banding = 1.0 + colour.a * (0.85 + 0.9 * blocks) * (beds.r * vec3(0.8, 1.35, 1.6) + beds.a * 1.1);
		vec3 weathering = 1.0 + (noise.broad.a * vec3(0.3, 0.2, 0.1) - hollow * 0.3) * saturate(1.6 * normal.y) + rock.w * 0.5;
		float bare = inside(depths.y, rock.w * 0.2 + noise.middle.a * 0.08 + noise.fine.a * 0.06, 0.035 + 0.07 * saturate(far / 5000.0));
		vec3 bump = rock.xyz * 0.85 + vec3(0.0, colour.a * beds.g * 0.8, 0.0);
		paint = laid(paint, colour.rgb * max(banding, vec3(0.3)) * weathering, bump, bare * saturate((depths.y - 0.12) * 10.0));
		ledges = rock.y * 0.12 - rock.w * 0.1;
	}
	if (depths.z > 0.0) {
		float share = inside(depths.z, ledges + noise.middle.a * 0.08 + noise.fine.a * 0.05 + hollow * 0.2, 0.03 + 0.05 * saturate(far / 5000.0));
		paint = laid(paint, tint(SNOW, quads).rgb, bumps(noise, vec3(0.09, 0.07, 0.06)), share);
	}
	if (packed.x > 0.0) {
		paint = lay_packed(paint, noise, tint(DIRT, quads).rgb, packed.x);
	}
	if (packed.y > 0.0) {
		paint = lay_packed(paint, noise, tint(GRAVEL, quads).rgb, packed.y);
	}
	if (packed.z > 0.0) {
		// A shoulder of grit, and then an edge that is all but straight.
		vec3 colour = tint(ASPHALT, quads).rgb;
		paint = lay_packed(paint, noise, mix(colour * 2.6, paint.albedo, 0.35), min(packed.z * 1.55, 0.8));
		colour *= 1.0 + noise.middle.r * 0.16 + noise.middle.a * 0.2 + noise.fine.a * 0.14 + noise.grain.a * 0.4;
		float fresh = (0.85 + noise.fine.a * 0.3 + noise.grain.a * 0.3) * paving.z;
		colour = mix(colour, vec3(0.55), stripe(from_road - half_road + 0.45, 0.13, blur) * fresh);
		colour = mix(colour, vec3(0.56, 0.38, 0.06), way.y < 0.7 * spacing + 0.3 ? stripe(way.x, 0.14, blur) * fresh : 0.0);
		float share = inside(packed.z, noise.fine.a * 0.03 + noise.grain.a * 0.03, 0.012 + 0.1 * saturate(blur));
		paint = laid(paint, colour, bumps(noise, vec3(0.0, 0.0, 0.06)), share);
	}

	ALBEDO = as_albedo(paint.albedo, OUTPUT_IS_SRGB);
	NORMAL = mat3(VIEW_MATRIX) * normalize(normal - (paint.bump - normal * dot(paint.bump, normal)));
	AO = saturate(1.0 - 0.55 * hollow * saturate(2.0 * normal.y)) * (1.0 - 0.35 * canopy);
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}
