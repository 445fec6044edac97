// The random numbers of one invocation.
#include "render/shading/random.h"

uint chance_index, chance_seed;

/// `use` tells passes apart. Successive frames are spread evenly.
void seed_chance(ivec2 pixel, uint use) {
    chance_index = uint(frame.sample_index);
    chance_seed = mix_bits(mix_bits(frame.seed + use) ^ uint(pixel.y << 16 | pixel.x));
}

/// For light that is blurred afterwards: each block of 4x4 pixels is spread evenly too.
void seed_chance_in_blocks(ivec2 pixel, uint use) {
    seed_chance(pixel >> 2, use);
    chance_index = chance_index << 4 |
                   uint((pixel.x & 1) | (pixel.y & 1) << 1 | (pixel.x & 2) << 1 | (pixel.y & 2) << 2);
}

uint next_seed() {
    chance_seed += 0x9E3779B9u;
    return mix_bits(chance_seed);
}

vec2 draw_evenly() {
    return sobol_pair(chance_index, next_seed());
}

vec2 draw() {
    return random_pair(chance_index, next_seed());
}
