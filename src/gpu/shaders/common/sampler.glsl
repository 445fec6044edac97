// The random numbers of one invocation. Seed it once; each draw then takes the next pair of dimensions.
// `draw_evenly` gives Sobol points, which converge faster over frames, and `draw` gives cheaper independent
// ones.
#include "render/shading/random.h"

uint sampler_index, sampler_seed;

/// `use` tells passes apart. Successive frames are spread evenly.
void seed_sampler(ivec2 pixel, uint use) {
    sampler_index = uint(frame.sample_index);
    sampler_seed = mix_bits(mix_bits(frame.seed + use) ^ uint(pixel.y << 16 | pixel.x));
}

/// For light that is blurred afterwards: each block of 4x4 pixels is spread evenly too.
void seed_sampler_in_blocks(ivec2 pixel, uint use) {
    seed_sampler(pixel >> 2, use);
    sampler_index = sampler_index << 4 |
                    uint((pixel.x & 1) | (pixel.y & 1) << 1 | (pixel.x & 2) << 1 | (pixel.y & 2) << 2);
}

uint next_seed() {
    sampler_seed += 0x9E3779B9u;
    return mix_bits(sampler_seed);
}

vec2 draw_evenly() {
    return sobol_pair(sampler_index, next_seed());
}

vec2 draw() {
    return random_pair(sampler_index, next_seed());
}
