// Perlin's gradient noise and Worley's cells, on lattices that repeat with the table.
#include "render/sky/noise_table.h"

#include <algorithm>
#include <numeric>

#include "render/shading/random.h"
#include "render/shading/sampling.h"

namespace karst {
namespace {

constexpr int noise_side = 256;

/// A random pair for each point of a lattice that has `cells` along a side of the table.
class NoiseLattice {
public:
    NoiseLattice(int cells, std::uint32_t seed) : cells_(cells) {
        for (int i = 0; i < (cells + 2) * (cells + 2); ++i) {
            const int point = i / (cells + 2) % cells * cells + i % (cells + 2) % cells;
            pairs_.push_back(shading::random_pair(point, shading::mix_bits(seed)));
            slopes_.push_back(shading::on_circle(pairs_.back().x));
        }
    }

    [[nodiscard]] float gradient_noise(int texel) const {
        const std::pair<int, glm::vec2> place = locate(texel);
        const glm::vec2 within = place.second;
        const auto corner = [&](int x, int y) {
            return glm::dot(slopes_[place.first + y * (cells_ + 2) + x], within - glm::vec2(x, y));
        };
        const glm::vec2 blend = within * within * within * (within * (within * 6.0f - 15.0f) + 10.0f);
        return glm::mix(glm::mix(corner(0, 0), corner(1, 0), blend.x),
                        glm::mix(corner(0, 1), corner(1, 1), blend.x), blend.y);
    }

    /// The distance to the nearest random point, in cells.
    [[nodiscard]] float cell_noise(int texel) const {
        const auto [first, within] = locate(texel);
        float nearest = 1;
        for (int i = 0; i < 9; ++i) {
            const glm::vec2 apart =
                pairs_[first + i / 3 * (cells_ + 2) + i % 3] + glm::vec2(i % 3 - 1, i / 3 - 1) - within;
            nearest = std::min(nearest, glm::dot(apart, apart));
        }
        return std::sqrt(nearest);
    }

private:
    /// The lattice point before a texel, and the texel's place in that cell.
    [[nodiscard]] std::pair<int, glm::vec2> locate(int texel) const {
        const glm::ivec2 scaled = glm::ivec2(texel % noise_side, texel / noise_side) * cells_;
        return {scaled.y / noise_side * (cells_ + 2) + scaled.x / noise_side,
                glm::vec2(scaled % noise_side) / static_cast<float>(noise_side)};
    }

    int cells_;
    std::vector<glm::vec2> pairs_, slopes_;
};

/// The sum of octaves, each with its number of cells and its weight.
std::vector<float> sum_of_octaves(float (NoiseLattice::*noise)(int) const,
                                  std::initializer_list<std::pair<int, float>> octaves, std::uint32_t seed) {
    std::vector<float> sums(std::size_t{noise_side} * noise_side);
    for (const auto& [cells, weight] : octaves) {
        const NoiseLattice lattice(cells, ++seed);
        for (int i = 0; i < std::ssize(sums); ++i) sums[i] += weight * (lattice.*noise)(i);
    }
    return sums;
}

shading::Table make_noise_table() {
    const auto patches =
        sum_of_octaves(&NoiseLattice::gradient_noise, {{4, 0.6f}, {9, 1.0f}, {19, 0.5f}, {41, 0.2f}}, 10);
    const auto billows =
        sum_of_octaves(&NoiseLattice::cell_noise, {{22, 0.7f}, {47, 0.35f}, {97, 0.15f}}, 20);
    const auto waves = sum_of_octaves(&NoiseLattice::gradient_noise, {{19, 5.5f}, {43, 1.6f}}, 30);
    shading::Table table{noise_side, noise_side, std::vector<glm::vec4>(patches.size())};
    std::vector<int> ranked(patches.size());
    std::iota(ranked.begin(), ranked.end(), 0);
    std::ranges::sort(ranked, {}, [&](int i) { return std::pair(patches[i], i); });
    const auto wave = [&](int x, int y) {
        return waves[(y & (noise_side - 1)) * noise_side + (x & (noise_side - 1))];
    };
    for (int rank = 0; rank < std::ssize(ranked); ++rank) {
        const int i = ranked[rank];
        const int x = i % noise_side;
        const int y = i / noise_side;
        table.texels[i] = {static_cast<float>(rank) / static_cast<float>(ranked.size()), billows[i],
                           2 * (wave(x + 1, y) - wave(x - 1, y)), 2 * (wave(x, y + 1) - wave(x, y - 1))};
    }
    return table;
}

}  // namespace

const shading::Table& noise_table() {
    static const shading::Table table = make_noise_table();
    return table;
}

}  // namespace karst
