// Light is summed at the corners of a coarse grid, with the same bilinear weights that later interpolate the
// corners' factors, so a corner's factor adds exactly what it was meant to. Each corner makes up the loss
// that is too small to see, or too steady to be chance. The rest, such as one firefly's light, would show as
// a blotch. That is left to a grid twice as coarse, and so on up to the whole picture.
#include "render/denoise/light_balance.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/exponential.hpp>

#include "render/denoise/filter_settings.h"

namespace karst {
namespace {

constexpr int balance_cell = 16;

struct LightTally {
    glm::dvec3 wanted{0}, held{0};
    glm::dvec3 noise{0};  // The sum of the pixels' squared losses.

    void add(const LightTally& other, double weight) {
        wanted += other.wanted * weight;
        held += other.held * weight;
        noise += other.noise * weight;
    }

    /// The factor that adds `light` to what is held.
    [[nodiscard]] glm::vec3 factor_for(glm::dvec3 light) const {
        return glm::clamp(1.0 + light / glm::max(held, 1e-100), 0.0, 1e6);
    }

    [[nodiscard]] glm::vec3 cautious_factor() const {
        const glm::dvec3 loss = wanted - held;
        const glm::dvec3 most = glm::max(held * double{unseen_gain},
                                         glm::abs(loss) - glm::sqrt(noise) * double{chance_deviations});
        return factor_for(glm::clamp(loss, -most, most));
    }
};

/// The grid's `cell` is given again, since dividing by a constant is quicker.
template <int cell>
glm::vec3 interpolate(const CornerGrid<glm::vec3>& grid, int x, int y) {
    const int left = x / cell;
    const int top = y / cell;
    const float across = static_cast<float>(x % cell) / cell;
    const float down = static_cast<float>(y % cell) / cell;
    return glm::mix(glm::mix(grid.at(left, top), grid.at(left + 1, top), across),
                    glm::mix(grid.at(left, top + 1), grid.at(left + 1, top + 1), across), down);
}

template <class TallyAt>
void tally_row(CornerGrid<LightTally>& grid, int width, int y, const TallyAt& tally_at) {
    const int top = y / grid.cell;
    const double each = 1.0 / grid.cell;
    const double down = y % grid.cell * each;
    for (int left = 0; left * grid.cell < width; ++left) {
        LightTally to_left;
        LightTally to_right;
        for (int i = 0; i < std::min(grid.cell, width - left * grid.cell); ++i) {
            const LightTally tally = tally_at(left * grid.cell + i, y);
            to_left.add(tally, 1 - i * each);
            to_right.add(tally, i * each);
        }
        grid.at(left, top).add(to_left, 1 - down);
        grid.at(left + 1, top).add(to_right, 1 - down);
        grid.at(left, top + 1).add(to_left, down);
        grid.at(left + 1, top + 1).add(to_right, down);
    }
}

template <class TallyAt>
CornerGrid<LightTally> tally_corners(ImageSize size, int cell, const TallyAt& tally_at, JobSystem* jobs) {
    CornerGrid<LightTally> grid(size, cell);
    // Rows of cells share corners with the next, so the even ones go first and then the odd.
    for (const int parity : {0, 1}) {
        parallel_for(jobs, (grid.size.height - parity) / 2, [&](std::size_t i) {
            const int first = (2 * static_cast<int>(i) + parity) * cell;
            for (int y = first; y < std::min(first + cell, size.height); ++y)
                tally_row(grid, size.width, y, tally_at);
        });
    }
    return grid;
}

/// `fine` is the size of what was tallied.
CornerGrid<glm::vec3> balancing_factors(CornerGrid<LightTally> tallies, ImageSize fine) {
    CornerGrid<glm::vec3> factors(fine, tallies.cell);
    // Halving a grid of three corners gives three again.
    if (std::max(tallies.size.width, tallies.size.height) <= 3) {
        LightTally all;
        for (const LightTally& tally : tallies.corners) all.add(tally, 1);
        std::ranges::fill(factors.corners, all.factor_for(all.wanted - all.held));
        return factors;
    }
    for (std::size_t i = 0; i < factors.corners.size(); ++i) {
        factors.corners[i] = tallies.corners[i].cautious_factor();
        tallies.corners[i].held *= factors.corners[i];
    }
    const auto tally_at = [&](int x, int y) { return tallies.at(x, y); };
    const CornerGrid<glm::vec3> coarser =
        balancing_factors(tally_corners(tallies.size, 2, tally_at, nullptr), tallies.size);
    for (int y = 0; y < factors.size.height; ++y) {
        for (int x = 0; x < factors.size.width; ++x) factors.at(x, y) *= interpolate<2>(coarser, x, y);
    }
    return factors;
}

CornerGrid<LightTally> tally_pixels(ImageSize size, const std::function<LightBalance::Pixel(int, int)>& pixel,
                                    JobSystem* jobs) {
    const auto tally_at = [&](int x, int y) {
        const auto [unbiased, filtered] = pixel(x, y);
        const glm::dvec3 loss = unbiased - filtered;
        return LightTally{unbiased, filtered, loss * loss};
    };
    return tally_corners(size, balance_cell, tally_at, jobs);
}

}  // namespace

LightBalance::LightBalance(ImageSize size, const std::function<Pixel(int, int)>& pixel, JobSystem* jobs)
    : factors_(balancing_factors(tally_pixels(size, pixel, jobs), size)) {}

glm::vec3 LightBalance::factor(int x, int y) const {
    return interpolate<balance_cell>(factors_, x, y);
}

}  // namespace karst
