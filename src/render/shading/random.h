// Shuffled, Owen-scrambled Sobol pairs, after Burley, "Practical hash-based Owen scrambling" (2020).
#ifndef KARST_RENDER_SHADING_RANDOM_H
#define KARST_RENDER_SHADING_RANDOM_H

#include "render/shading/prelude.h"

KARST_SHADING_BEGIN

/// The multipliers are MurmurHash3's.
inline uint mix_bits(uint x) {
    x = (x ^ x >> 16) * 0x85EBCA6Bu;
    x = (x ^ x >> 13) * 0xC2B2AE35u;
    return x ^ x >> 16;
}

/// From 0 up to, but never, 1.
inline float unit_float(uint bits) {
    return float(bits >> 8) * (1.0f / 16777216.0f);
}

/// A random permutation in which a bit depends only on those below it: Owen's scramble, on reversed bits.
inline uint scramble_upwards(uint x, uint seed) {
    x += seed;
    x ^= x * 0x9E3779BAu;
    x *= seed >> 15 | 1u;
    x ^= x * 0x6A09E668u;
    return x ^ x * 0xBB67AE86u;
}

/// Sobol's second dimension, reversed. Its matrix is Pascal's triangle modulo 2, which factors in five.
inline uint pascal_transform(uint x) {
    x ^= x >> 1 & 0x55555555u;
    x ^= x >> 2 & 0x33333333u;
    x ^= x >> 4 & 0x0F0F0F0Fu;
    x ^= x >> 8 & 0x00FF00FFu;
    return x ^ x >> 16;
}

/// Point `index` of the sequence that `seed`, a well-mixed number, names. Its first 2^k points have one
/// in each cell of any grid of 2^k equal cells.
inline vec2 sobol_pair(uint index, uint seed) {
    const uint shuffled = reverse_bits(scramble_upwards(reverse_bits(index), seed));
    const uint other_seed = mix_bits(seed);
    const uint x = scramble_upwards(shuffled, other_seed);
    const uint y = scramble_upwards(pascal_transform(shuffled), (other_seed ^ seed >> 7) * 0x2545F491u);
    return vec2(unit_float(reverse_bits(x)), unit_float(reverse_bits(y)));
}

/// Independent points: cheaper, where an even spread no longer shows.
inline vec2 random_pair(uint index, uint seed) {
    const uint x = mix_bits(seed + index * 0x9E3779B9u);
    return vec2(unit_float(x), unit_float(mix_bits(x ^ seed)));
}

KARST_SHADING_END
#endif
