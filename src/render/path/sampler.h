// The random numbers of paths. They do not depend on what a ray hits, so they are drawn for many paths at
// once.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "render/path/path_scene.h"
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
    count
};

[[nodiscard]] inline std::uint32_t sequence_for(std::uint32_t seed, std::uint32_t vertex, Use use) {
    return shading::mix_bits(seed +
                             (vertex * static_cast<int>(Use::count) + static_cast<int>(use)) * 0x9E3779B9u);
}

/// The random numbers that nearly every vertex needs, for up to 128 paths, with one array for each kind.
struct BatchSampler {
    static constexpr int capacity = 128;
    template <class T>
    struct alignas(64) Column : std::array<T, capacity> {};

    // These are set before `generate`.
    Column<std::uint32_t> seed, sample, vertex;
    Column<std::uint32_t> evenly;  ///< 1 for Sobol's points, and 0 for independent ones.

    std::array<Column<float>, 2> lobe, direction;
    std::array<Column<float>, 3> cosine;  ///< `cosine_direction` of `direction`.
    std::array<Column<float>, 3> sun;     ///< Towards a point of its disc, if it shines.

    /// Fills the results of the first `count` paths. They are the same on every SIMD target.
    void generate(int count, const SunDisc& disc);
};

/// One path's numbers in a `BatchSampler`.
struct PathSampler {
    const BatchSampler& batch;
    int lane;

    [[nodiscard]] glm::vec2 lobe() const { return {batch.lobe[0][lane], batch.lobe[1][lane]}; }
    [[nodiscard]] glm::vec2 direction() const { return {batch.direction[0][lane], batch.direction[1][lane]}; }
    [[nodiscard]] glm::vec3 cosine() const {
        return {batch.cosine[0][lane], batch.cosine[1][lane], batch.cosine[2][lane]};
    }
    [[nodiscard]] glm::vec3 sun() const {
        return {batch.sun[0][lane], batch.sun[1][lane], batch.sun[2][lane]};
    }
};

/// `sobol_pair` for the points from `first` on.
void draw_sobol_pairs(std::uint32_t sequence, std::uint32_t first, std::span<glm::vec2> pairs);

}  // namespace karst
