// The occlusion and light at the corners of a face, from the nine cells in front of it.
#pragma once

#include "karst/mesh/block_quad.h"
#include "mesh/bit_rows.h"
#include "mesh/blocks/face_axes.h"
#include "mesh/light/section_light.h"

namespace karst {

/// Picks those cells out of rows of bits: bit 4 + u + 3v, for u and v from -1 to 1. `row_at` takes a
/// `PaddedRows::index_of`. Each half of its result may hold a row, and the two are worked on together.
template <int Axis, class RowAt>
std::uint64_t nine_cells(glm::ivec3 front, RowAt row_at) {
    const int middle = PaddedRows::index_of(front.y, front.z);
    const int shift = Axis == 0 ? front.x + 1 : front.x;
    const std::uint64_t wanted = runs(Axis == 0 ? 1 : 3, 32) << shift;
    std::uint64_t nine = 0;
    for (int v = 1; v >= -1; --v) {
        if constexpr (Axis == 0) {
            for (int u = 1; u >= -1; --u)
                nine = 2 * nine + (row_at(middle + v + u * PaddedRows::side) & wanted);
        } else {
            nine = 8 * nine + (row_at(middle + v * (Axis == 1 ? PaddedRows::side : 1)) & wanted);
        }
    }
    return nine >> shift;
}

/// Which of the nine cells occlude.
template <int Axis>
unsigned occluders_around(const PaddedRows& occluders, glm::ivec3 front) {
    return static_cast<unsigned>(nine_cells<Axis>(front, [&](int row) { return occluders.rows[row]; }));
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

/// How the nine cells enter the light of the corners, for one result of `occluders_around`.
struct CornerShares {
    std::uint32_t counted;     ///< The cells that are not shut off.
    std::uint32_t occlusions;  ///< A byte for each corner, with its occlusion in the top two bits.
};

inline constexpr auto corner_shares = [] {
    std::array<CornerShares, 512> table{};
    for (unsigned nine = 0; nine < table.size(); ++nine) {
        table[nine].counted = (~nine & 511) | 1u << 4;
        for (int corner = 0; corner < 4; ++corner) {
            const CornerCells cells(nine, corner);
            if (cells.diagonal_shut) table[nine].counted &= ~(1u << (4 + cells.u + 3 * cells.v));
            table[nine].occlusions |= static_cast<std::uint32_t>(cells.occlusion()) << (8 * corner + 6);
        }
    }
    return table;
}();

/// For each set of the nine cells, a byte for each corner that says how many of them touch it.
inline constexpr auto corner_counts = [] {
    std::array<std::uint32_t, 512> table{};
    for (unsigned cells = 0; cells < table.size(); ++cells) {
        for (int corner = 0; corner < 4; ++corner) {
            const unsigned touching = 0b11011u << (corner % 2 + corner / 2 * 3);
            table[cells] |= static_cast<std::uint32_t>(count_bits(cells & touching)) << 8 * corner;
        }
    }
    return table;
}();

/// 17 times the mean level at a corner, at 64 times its occlusion plus the sum of its cells' levels.
inline constexpr auto corner_means = [] {
    // 17 * 64 over the number of cells.
    constexpr std::array<unsigned, 4> weights{272, 363, 544, 1088};
    std::array<std::uint8_t, 256> table{};
    for (unsigned i = 0; i < table.size(); ++i)
        table[i] = static_cast<std::uint8_t>((i % 64 * weights[i / 64] + 32) / 64);
    return table;
}();

/// Sets one channel in the light of four corners: for each, the mean over the cells that are not shut off.
/// `nine` is from `occluders_around`.
template <int Axis>
void set_corner_light(const UnevenChannel& levels, glm::ivec3 front, unsigned nine,
                      std::array<std::uint32_t, 4>& corners) {
    const CornerShares shares = corner_shares[nine];
    // A sum of levels is a weighted sum of counts of bits. Each corner has its own byte.
    std::uint32_t sums = shares.occlusions;
    for (int bit = 0; bit < level_bits; bit += 2) {
        const std::uint64_t two = nine_cells<Axis>(front, [&](int row) { return levels.rows[row][bit / 2]; });
        sums += (corner_counts[two & shares.counted] + 2 * corner_counts[two >> 32 & shares.counted]) << bit;
    }
    auto* const bytes = reinterpret_cast<unsigned char*>(corners.data()) + levels.channel;
    for (std::size_t corner = 0; corner < 4; ++corner)
        bytes[4 * corner] = corner_means[sums >> 8 * corner & 255];
}

/// Chooses the diagonal by the occlusion, and where that is even by the light.
inline void choose_diagonal(BlockQuad& quad, int lean) {
    const auto brightness = [&](int first, int second) {
        std::uint64_t sums = quad.light[first] | std::uint64_t{quad.light[second]} << 32;
        sums = (sums & runs(8, 16)) + (sums >> 8 & runs(8, 16));
        return static_cast<int>(sums * runs(1, 16) >> 48);
    };
    quad.flipped = 4096 * lean + brightness(1, 2) - brightness(0, 3) > 0 ? 1 : 0;
}

}  // namespace karst
