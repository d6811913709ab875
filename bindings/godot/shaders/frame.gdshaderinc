// What every shader of the land shares.

// The streamer's focus, the eye, and then for each level the distance where morphing starts and its rate per metre.
uniform highp sampler2D frame : filter_nearest;
uniform sampler2D soft_noise : filter_linear_mipmap_anisotropic;

// A shadow's pass has another camera.
vec3 eye() {
	return texelFetch(frame, ivec2(1, 0), 0).xyz;
}

float saturate(float share) {
	return clamp(share, 0.0, 1.0);
}

vec3 linear(vec3 srgb) {
	return pow(srgb, vec3(2.2));
}

// The Compatibility renderer takes colours as sRGB.
vec3 as_albedo(vec3 colour, bool is_srgb) {
	return is_srgb ? pow(max(colour, vec3(0.0)), vec3(1.0 / 2.2)) : max(colour, vec3(0.0));
}
