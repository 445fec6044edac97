// A section as rows of bits, in loops that compilers vectorise.
#pragma once

#include <bit>
#include <cstring>
#include <glm/vec3.hpp>

#include "voxel/packed_fields.h"
#include "voxel/section_masks.h"

namespace karst {

/// Bit x of row y + 16z is a cell.
using Rows = std::array<std::uint16_t, std::size_t{section_side} * section_side>;

inline constexpr Rows no_cells{};
inline constexpr Rows all_cells = [] {
    Rows rows{};
    rows.fill(0xFFFF);
    return rows;
}();

/// The four rows from `first` on, as one word with that row lowest.
inline std::uint64_t four_rows(const Rows& rows, int first) {
    std::uint64_t word = 0;
    std::memcpy(&word, &rows[first], sizeof word);
    return word;
}

inline void to_rows(const VoxelMask& bricks, Rows& rows) {
    static_assert(std::endian::native == std::endian::little);
    // Four bricks along x, with their x and z swapped at the scale of four bits, are four rows each.
    std::array<std::uint64_t, 64> words;
    for (int z = 0; z < 4; ++z) {
        for (int y = 0; y < 4; ++y) {
            const int first = 4 * z + 16 * y;
            std::array<std::uint64_t, 4> w{bricks[first], bricks[first + 1], bricks[first + 2],
                                           bricks[first + 3]};
            swap_bits<4>(w[0], w[1], runs(4, 8));
            swap_bits<4>(w[2], w[3], runs(4, 8));
            swap_bits<8>(w[0], w[2], runs(8, 16));
            swap_bits<8>(w[1], w[3], runs(8, 16));
            for (int i = 0; i < 4; ++i) words[16 * z + 4 * i + y] = w[i];
        }
    }
    std::memcpy(rows.data(), words.data(), sizeof rows);
}

/// Swaps x and z.
template <int Step = section_side / 2>
void transpose(Rows& rows) {
    for (int block = 0; block < section_side; block += 2 * Step) {
        for (int i = block * section_side; i < (block + Step) * section_side; ++i)
            swap_bits<Step>(rows[i], rows[i + Step * section_side],
                            static_cast<std::uint16_t>(runs(Step, 2 * Step)));
    }
    if constexpr (Step > 1) transpose<Step / 2>(rows);
}

/// A section's cells and those that touch them. Each coordinate is from -1 to 16.
struct PaddedRows {
    static constexpr int side = section_side + 2;
    static constexpr int index_of(int y, int z) { return y + 1 + side * (z + 1); }

    std::array<std::uint32_t, std::size_t{side} * side> rows;  ///< Bit x + 1 is a cell.

    /// Bit x is the cell at (x, y, z) + offset.
    [[nodiscard]] std::uint32_t shifted(int y, int z, glm::ivec3 offset) const {
        return rows[index_of(y + offset.y, z + offset.z)] >> (offset.x + 1);
    }
    [[nodiscard]] std::uint32_t at(glm::ivec3 cell) const { return shifted(0, 0, cell) & 1; }

    /// `rows_at(offset)` gives the section at each offset from -1 to 1. Unless `with_edges`, it is not asked
    /// for those that touch only by an edge or a corner, and their cells are unspecified.
    template <class RowsAt>
    void gather(RowsAt rows_at, bool with_edges) {
        const auto part = [&]<int Y, int Z>() {
            const bool sides = with_edges || (Y == 0 && Z == 0);
            const bool middle = with_edges || Y == 0 || Z == 0;
            const Rows& own = rows_at(middle ? glm::ivec3(0, Y, Z) : glm::ivec3(0));
            const Rows& before = sides ? rows_at({-1, Y, Z}) : own;
            const Rows& after = sides ? rows_at({1, Y, Z}) : own;
            constexpr auto first = [](int offset) { return offset < 0 ? -1 : offset * section_side; };
            for (int z = first(Z); z < first(Z) + (Z == 0 ? section_side : 1); ++z) {
                for (int y = first(Y); y < first(Y) + (Y == 0 ? section_side : 1); ++y) {
                    const int i = y - Y * section_side + section_side * (z - Z * section_side);
                    rows[index_of(y, z)] = std::uint32_t{before[i]} >> 15 | std::uint32_t{own[i]} << 1 |
                                           std::uint32_t{after[i]} << 17;
                }
            }
        };
        [&]<int... Part>(std::integer_sequence<int, Part...>) {
            (part.template operator()<Part % 3 - 1, Part / 3 - 1>(), ...);
        }(std::make_integer_sequence<int, 9>());
    }
};

}  // namespace karst
