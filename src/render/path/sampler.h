// The random numbers of paths. They do not depend on what a ray hits, so they are drawn for many paths at
// once.
#pragma once

#include <cstdint>

#include "render/columns.h"
#include "render/shading/random.h"

namespace karst {

/// What a pair of random numbers is for. Each use at each vertex has a sequence of its own.
enum class Use : std::uint8_t {
    pixel,
    lens,
    lobe,
    direction,
    sun,
    sky,
    emitter,
    emitter_point,
    travel,
    roulette,
    count
};

[[nodiscard]] inline std::uint32_t sequence_for(std::uint32_t seed, std::uint32_t vertex, Use use) {
    return shading::mix_bits(seed +
                             (vertex * static_cast<int>(Use::count) + static_cast<int>(use)) * 0x9E3779B9u);
}

/// Draws the numbers of a batch of paths. They are the same on every SIMD target.
struct BatchSampler {
    BatchColumn<std::uint32_t> seed{}, sample{}, vertex{};
    BatchColumn<std::uint32_t> evenly{};  ///< 1 for Sobol's points, and 0 for independent ones.

    /// Fills in a pair for each of the first `count` paths.
    void draw(Use use, int count, Vec2Column& pairs) const;
};

}  // namespace karst
