// The occlusion and light at the corners of a face, from the nine cells in front of it.
#pragma once

#include "karst/mesh/block_quad.h"
#include "mesh/blocks/bit_rows.h"
#include "mesh/blocks/face_axes.h"
#include "mesh/light/light_bricks.h"

namespace karst {

/// Which of those cells occlude: bit 4 + u + 3v, for u and v from -1 to 1.
template <int Axis>
unsigned occluders_around(const PaddedRows& occluders, glm::ivec3 front) {
    unsigned nine = 0;
    for (int v = -1; v <= 1; ++v) {
        if constexpr (Axis == 0) {
            for (int u = -1; u <= 1; ++u)
                nine |= occluders.at(front + glm::ivec3(0, v, u)) << (4 + u + 3 * v);
        } else {
            const glm::ivec3 first = front + (Axis == 1 ? glm::ivec3(-1, 0, v) : glm::ivec3(-1, v, 0));
            nine |= (occluders.shifted(0, 0, first) & 7) << (3 + 3 * v);
        }
    }
    return nine;
}

/// The three cells beside the front one that touch a corner, and whether each is shut off from it. Light
/// does not pass between two blocks that touch along an edge, so those hide the third.
struct CornerCells {
    int u, v;
    bool u_shut, v_shut, diagonal_shut;

    constexpr CornerCells(unsigned nine, int corner)
        : u(2 * (corner & 1) - 1),
          v((corner & 2) - 1),
          u_shut((nine >> (4 + u) & 1) != 0),
          v_shut((nine >> (4 + 3 * v) & 1) != 0),
          diagonal_shut((u_shut && v_shut) || (nine >> (4 + u + 3 * v) & 1) != 0) {}

    [[nodiscard]] constexpr int occlusion() const { return int{u_shut} + int{v_shut} + int{diagonal_shut}; }
};

struct Occlusion {
    std::uint8_t corners;
    /// How much more corners 0 and 3 have than 1 and 2. A quad is split between its lighter pair, which keeps
    /// a dark corner to one triangle.
    std::int8_t lean;
};

/// The ambient occlusion of a face's corners, for each of the 512 results of `occluders_around`.
inline constexpr auto occlusions = [] {
    std::array<Occlusion, 512> table{};
    for (unsigned nine = 0; nine < table.size(); ++nine) {
        int corners = 0;
        int lean = 0;
        for (int corner = 0; corner < 4; ++corner) {
            const int occlusion = CornerCells(nine, corner).occlusion();
            corners |= occlusion << 2 * corner;
            lean += corner % 3 == 0 ? occlusion : -occlusion;
        }
        table[nine] = {static_cast<std::uint8_t>(corners), static_cast<std::int8_t>(lean)};
    }
    return table;
}();

/// For each corner, the mean over the cells that are not shut off.
template <int Axis>
std::array<std::uint32_t, 4> corner_lights(const SectionLight& light, glm::ivec3 front, unsigned nine) {
    constexpr int u_stride = SectionLight::strides[u_axis_of(Axis)];
    constexpr int v_stride = SectionLight::strides[v_axis_of(Axis)];
    // 17 * 64 over the number of cells, by the occlusion.
    constexpr std::array<std::uint64_t, 4> weights{272, 363, 544, 1088};
    const int middle = SectionLight::index_of(front);
    // Each channel in 16 bits, so that all four are summed and scaled at once.
    const auto lanes = [&](int offset, bool shut) {
        const std::uint64_t bits = light.cells[middle + offset] & (shut ? 0u : 0xFFFFu);
        const std::uint64_t halves = bits | bits << 24;
        return (halves & runs(4, 32)) | (halves & runs(4, 32) << 4) << 12;
    };
    std::array<std::uint32_t, 4> corners{};
    for (int corner = 0; corner < 4; ++corner) {
        const CornerCells cells(nine, corner);
        const std::uint64_t sum = lanes(0, false) + lanes(cells.u * u_stride, cells.u_shut) +
                                  lanes(cells.v * v_stride, cells.v_shut) +
                                  lanes(cells.u * u_stride + cells.v * v_stride, cells.diagonal_shut);
        std::uint64_t mean = (sum * weights[cells.occlusion()] + 32 * runs(1, 16)) >> 6 & runs(8, 16);
        mean = (mean | mean >> 8) & runs(16, 32);
        corners[corner] = static_cast<std::uint32_t>(mean | mean >> 16);
    }
    return corners;
}

/// Chooses the diagonal by the occlusion, and where that is even by the light.
inline void choose_diagonal(BlockQuad& quad, int lean) {
    const auto brightness = [&](int corner) {
        const std::uint32_t pairs =
            (quad.light[corner] & 0x00FF00FF) + (quad.light[corner] >> 8 & 0x00FF00FF);
        return static_cast<int>((pairs & 0xFFFF) + (pairs >> 16));
    };
    quad.flipped = 4096 * lean + brightness(1) + brightness(2) - brightness(0) - brightness(3) > 0 ? 1 : 0;
}

}  // namespace karst
