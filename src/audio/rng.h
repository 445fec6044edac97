// A small random number generator for synthesis and acoustics.
#pragma once

#include <cmath>
#include <cstdint>

namespace karst::audio {

/// The same numbers with every standard library: the top bits of Knuth's 64-bit linear congruence.
class Rng {
public:
    explicit Rng(std::uint64_t seed) : state_(seed) {
        // Close seeds must not give related sequences.
        for (int round = 0; round < 3; ++round) {
            uniform();
            state_ ^= state_ >> 32;
        }
    }

    /// From 0, included, to 1, excluded.
    double uniform() {
        state_ = state_ * 6364136223846793005U + 1442695040888963407U;
        return static_cast<double>(state_ >> 32) * 0x1p-32;
    }
    double between(double low, double high) { return low + (high - low) * uniform(); }
    /// Evenly spread in its logarithm, as pitches and loudness are heard.
    double around(double middle, double factor) { return middle * std::pow(factor, between(-1, 1)); }

private:
    std::uint64_t state_;
};

}  // namespace karst::audio
