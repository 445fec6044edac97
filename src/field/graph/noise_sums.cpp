// Fractal noise, as a weighted sum of octaves in the expression graph. At a coarse level of detail, an octave
// that is smaller than four cells would alias, so its mean value takes its place.
#include "field/graph/node.h"

namespace karst::field {
namespace {

/// What stands in for an octave that is too fine for its level, so that levels agree on average.
double mean_of(const Noise& noise, bool solid) {
    if (!noise.cellular) return noise.ridged ? 0.63 : 0;
    if (noise.ridged) return solid ? 0.26 : 0.36;
    return solid ? 0.52 : 0.43;
}

Field octave_of(const Noise& noise, bool solid, double size, std::uint32_t seed) {
    // Each octave has a lattice offset of its own, or all would be zero at the origin.
    const auto along = [&](const Field& axis, std::uint32_t salt) {
        return axis * (1 / size) + static_cast<double>(noise::mix_seed(seed, salt) >> 24) / 256;
    };
    const Field raw =
        solid ? make(noise.cellular ? Op::cellular3 : Op::gradient3,
                     {along(x(), 0), along(y(), 1), along(z(), 2)}, seed)
              : make(noise.cellular ? Op::cellular2 : Op::gradient2, {along(x(), 0), along(z(), 2)}, seed);
    return if_negative(size - 4 * blur(), mean_of(noise, solid), noise.ridged ? square(1 - abs(raw)) : raw);
}

Field sum_octaves(const Noise& noise, bool solid) {
    Checks checks(solid ? "noise3" : "noise2");
    checks.within("size", noise.size, 1e-3, largest_size).within("octaves", noise.octaves, 1, 16);
    if (checks.within("gain", noise.gain, 0, 4).within("lacunarity", noise.lacunarity, 1, 16).failed())
        return checks.error();
    double total = 0;
    double weight = 1;
    for (int i = 0; i < noise.octaves; ++i, weight *= noise.gain) total += weight;
    Field sum = 0;
    double size = noise.size;
    weight = 1 / total;
    for (int i = 0; i < noise.octaves; ++i, weight *= noise.gain, size /= noise.lacunarity) {
        sum = sum + octave_of(noise, solid, size, noise::mix_seed(noise.seed, i)) * weight;
    }
    return sum;
}

}  // namespace

Field noise2(const Noise& noise) {
    return sum_octaves(noise, false);
}

Field noise3(const Noise& noise) {
    return sum_octaves(noise, true);
}

}  // namespace karst::field
