// The light on its way through the blur. Where there are lamps, both kinds of it share one texel of words, so
// that a tap is still one load.

/// In each, alpha is the standard error.
struct Filtered {
    vec4 bounced;
    vec4 direct;  ///< From lamps and a panorama.
};

/// The most that a half float holds, which no true error reaches, marks a pixel that has no light yet.
const float unknown_error = 65504.0;
const Filtered no_light_yet = Filtered(vec4(0, 0, 0, unknown_error), vec4(0));

bool has_light(Filtered filtered) {
    return filtered.bounced.a < unknown_error;
}

// A number takes 16 bits: a float's lowest six of exponent and highest ten of fraction, once it has been
// divided by this. That is as exact as a half float, which lavapipe is slow to unpack.
const float packed_scale = exp2(96.0);

uvec4 packed_bits(vec4 value) {
    return floatBitsToUint(abs(value) / packed_scale) + (1u << 12) >> 13;
}

Filtered load_filtered(ivec2 pixel) {
    if (!with_lamp_light) return Filtered(imageLoad(filter_in, pixel), vec4(0));
    const uvec4 words = imageLoad(wide_filter_in, pixel);
    return Filtered(packed_scale * uintBitsToFloat(words >> 16 << 13),
                    packed_scale * uintBitsToFloat(words << 16 >> 3));
}

void store_filtered(ivec2 pixel, Filtered filtered) {
    if (with_lamp_light) {
        imageStore(wide_filter_out, pixel,
                   packed_bits(filtered.bounced) << 16 | packed_bits(filtered.direct));
    } else {
        imageStore(filter_out, pixel, filtered.bounced);
    }
}
