// One sample of each noise, on a lattice of unit cells. Saved worlds depend on every bit of this.
// Gradient noise follows Perlin, "Improving noise" (2002), and cellular noise Worley (1996). There are no
// tables and no branches, so loops over these functions vectorise.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#define KARST_ALWAYS_INLINE [[gnu::always_inline]] inline

namespace karst::field::noise {

/// The lattice repeats every 2^32 cells, and beyond this many from the origin it breaks up.
inline constexpr double last_cell = 0x1p50;
/// Brings gradient noise to about -1 to 1. The very rare rest is clamped.
inline constexpr float gradient_scale = 1.5f;
/// Bounds on the second derivative of gradient noise along an axis, in two and three dimensions. With the
/// fade s, it is at most 2 s'' + 4 s' and 3 s'' + 4 s', before scaling.
inline constexpr double max_bend_2d = 16 * gradient_scale, max_bend_3d = 21.5 * gradient_scale;

inline constexpr std::uint32_t step_x = 0x9E3779B1, step_y = 0x7FEB352D, step_z = 0x846CA68B;

/// A coordinate's cell, and its place in it.
struct Split {
    std::uint32_t cell;
    float offset;
};

KARST_ALWAYS_INLINE Split split(double coordinate) {
    const double whole = std::floor(coordinate);
    // Adding this leaves a whole number's low bits at the bottom of the double.
    const auto cell = static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(whole + 0x1.8p52));
    return {cell, static_cast<float>(coordinate - whole)};
}

/// An axis's part in the hash of a lattice point.
KARST_ALWAYS_INLINE std::uint32_t key(std::uint32_t cell, std::uint32_t step, std::uint32_t seed) {
    const std::uint32_t spread = cell * step + seed;
    return spread ^ spread >> 15;
}

KARST_ALWAYS_INLINE std::uint32_t hash(std::uint32_t keys) {
    return keys * 0x2C1B3C6D;
}

/// Three numbers from a hash, in units of `bits_unit`. Its lowest byte is too regular to lead one.
KARST_ALWAYS_INLINE float component(std::uint32_t bits, int index) {
    return static_cast<float>(static_cast<std::int32_t>(bits << 8 * index));
}
inline constexpr float bits_unit = 0x1p-31f;

KARST_ALWAYS_INLINE float fade(float t) {
    return t * t * t * (t * (t * 6 - 15) + 10);
}

KARST_ALWAYS_INLINE float blend(float a, float b, float share) {
    return a + (b - a) * share;
}

KARST_ALWAYS_INLINE double finish(float sum) {
    // Clamped as bits, which compilers vectorise better than comparisons of floats.
    constexpr std::int32_t one = 0x3F800000;
    constexpr std::int32_t magnitude = 0x7FFFFFFF;
    const auto bits = std::bit_cast<std::int32_t>(sum * (gradient_scale * bits_unit));
    return std::bit_cast<float>(std::min(bits & magnitude, one) | (bits & ~magnitude));
}

/// Gradient noise is blended along x and z first. What that leaves of a lattice plane, a value and its
/// slope in y, serves a whole column of voxels.
struct Plane {
    float value, slope;
};

KARST_ALWAYS_INLINE Plane plane(Split x, std::uint32_t y_cell, Split z, std::uint32_t seed) {
    const auto corner = [&](std::uint32_t i, std::uint32_t k) __attribute__((always_inline)) {
        const std::uint32_t bits =
            hash(key(x.cell + i, step_x, seed) ^ key(y_cell, step_y, seed) ^ key(z.cell + k, step_z, seed));
        return Plane{component(bits, 0) * (x.offset - static_cast<float>(i)) +
                         component(bits, 1) * (z.offset - static_cast<float>(k)),
                     component(bits, 2)};
    };
    const auto mix = [](Plane a, Plane b, float share) {
        return Plane{blend(a.value, b.value, share), blend(a.slope, b.slope, share)};
    };
    const float along_x = fade(x.offset);
    return mix(mix(corner(0, 0), corner(1, 0), along_x), mix(corner(0, 1), corner(1, 1), along_x),
               fade(z.offset));
}

KARST_ALWAYS_INLINE double between(Plane below, Plane above, float offset) {
    return finish(
        blend(below.value + below.slope * offset, above.value + above.slope * (offset - 1), fade(offset)));
}

KARST_ALWAYS_INLINE double gradient(double x, double z, std::uint32_t seed) {
    return finish(plane(split(x), 0, split(z), seed).value);
}

KARST_ALWAYS_INLINE double gradient(double x, double y, double z, std::uint32_t seed) {
    const Split along_x = split(x);
    const Split along_y = split(y);
    const Split along_z = split(z);
    return between(plane(along_x, along_y.cell, along_z, seed),
                   plane(along_x, along_y.cell + 1, along_z, seed), along_y.offset);
}

/// Capped at 1, so that no point beyond the neighbouring cells matters and its slope is at most 1.
template <bool Solid>
KARST_ALWAYS_INLINE double cellular(double x, double y, double z, std::uint32_t seed) {
    const Split along_x = split(x);
    const Split along_y = split(y);
    const Split along_z = split(z);
    float nearest = 1;
#pragma GCC unroll 27
    for (int n = 0; n < (Solid ? 27 : 9); ++n) {
        const int i = n % 3 - 1;
        const int k = n / 3 % 3 - 1;
        const int j = Solid ? n / 9 - 1 : 0;
        const std::uint32_t bits =
            hash(key(along_x.cell + i, step_x, seed) ^ key(along_y.cell + j, step_y, seed) ^
                 key(along_z.cell + k, step_z, seed));
        const float dx =
            component(bits, 0) * (bits_unit / 2) + (static_cast<float>(i) + 0.5f - along_x.offset);
        const float dz =
            component(bits, 1) * (bits_unit / 2) + (static_cast<float>(k) + 0.5f - along_z.offset);
        const float dy =
            Solid ? component(bits, 2) * (bits_unit / 2) + (static_cast<float>(j) + 0.5f - along_y.offset)
                  : 0;
        const float squared = dx * dx + dz * dz + dy * dy;
        nearest = squared < nearest ? squared : nearest;
    }
    return std::sqrt(nearest);
}

KARST_ALWAYS_INLINE double random(double x, double z, std::uint32_t seed) {
    const std::uint32_t once = hash(key(split(x).cell, step_x, seed) ^ key(split(z).cell, step_z, seed));
    return static_cast<std::int32_t>(hash(once ^ once >> 16) >> 8) * 0x1p-24;
}

/// Makes a seed unlike those of its neighbours.
constexpr std::uint32_t mix_seed(std::uint32_t seed, std::uint32_t salt) {
    const std::uint32_t first = (seed ^ seed >> 16) * step_y + (salt + 1) * step_x;
    const std::uint32_t second = (first ^ first >> 15) * step_z;
    return second ^ second >> 16;
}

}  // namespace karst::field::noise
