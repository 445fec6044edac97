// How far emptiness reaches from each cell of a grid, for each of the eight directions of travel.
// After the anisotropic chessboard distance of Es and Isler, "Accelerated regular grid traversals using
// extended anisotropic chessboard distance fields on a parallel stream processor" (2007).
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

#include "trace/tree_words.h"

namespace karst {

/// Mark the occupied cells, call `measure`, then ask for the empty cells' words. All beyond the grid
/// counts as empty.
template <int Side>
class ReachGrid {
public:
    /// `row` has a bit for each x.
    void occupy_row(std::uint32_t row, int y, int z) { occupied_[y][z] |= static_cast<Row>(row); }

    /// Grows the occupied cells one step against each octant at a time, a row of cells to an operation.
    /// A cell's reach is the number of steps that it survives.
    void measure() {
        for (int octant = 0; octant < 8; ++octant) {
            Rows blocked = occupied_;
            Rows* const count = &planes_[octant * reach_bits];
            for (int step = 1; step <= std::min(max_reach, Side - 1); ++step) {
                grow(blocked, octant);
                // Survivors had a count of step - 1, so the same bits flip for them all.
                for (int bit = 0; bit < reach_bits; ++bit) {
                    if (((step ^ (step - 1)) >> bit & 1) != 0) flip_survivors(count[bit], blocked);
                }
            }
        }
    }

    /// The words of the four cells from (x, y, z) on.
    [[nodiscard]] std::array<std::int32_t, 4> empty_words(int x, int y, int z) const {
        // Multiplying puts each of a nibble's bits in a field of its own.
        constexpr std::uint64_t spread = 0x0000200040008001;
        constexpr std::uint64_t fields = 0x0001000100010001;
        constexpr int half = 4 * reach_bits;
        std::array<std::uint64_t, 2> gathered{};
        for (int plane = 0; plane < 2 * half; ++plane) {
            gathered[plane / half] |= ((planes_[plane][y][z] >> x & 15) * spread & fields) << plane % half;
        }
        std::array<std::int32_t, 4> words{};
        for (int i = 0; i < 4; ++i) {
            words[i] = static_cast<std::int32_t>((gathered[0] >> 16 * i & 0xFFFF) |
                                                 (gathered[1] >> 16 * i & 0xFFFF) << half);
        }
        return words;
    }

private:
    using Row = std::conditional_t<(Side > 16), std::uint32_t, std::uint16_t>;
    using Rows = std::array<std::array<Row, Side>, Side>;  // By y, then z.

    static void grow(Rows& rows, int octant) {
        const int ahead_z = (octant & 4) != 0 ? 0 : 2;
        std::array<std::array<Row, Side + 2>, Side> padded{};
        for (int y = 0; y < Side; ++y) {
            for (int z = 0; z < Side; ++z) {
                const Row row = rows[y][z];
                padded[y][z + 1] = static_cast<Row>(row | ((octant & 1) != 0 ? row << 1 : row >> 1));
            }
        }
        std::array<std::array<Row, Side>, Side + 2> layers{};
        for (int y = 0; y < Side; ++y) {
            for (int z = 0; z < Side; ++z) layers[y + 1][z] = padded[y][z + 1] | padded[y][z + ahead_z];
        }
        const int ahead_y = (octant & 2) != 0 ? 0 : 2;
        for (int y = 0; y < Side; ++y) {
            for (int z = 0; z < Side; ++z) rows[y][z] = layers[y + 1][z] | layers[y + ahead_y][z];
        }
    }

    static void flip_survivors(Rows& plane, const Rows& blocked) {
        for (int y = 0; y < Side; ++y) {
            for (int z = 0; z < Side; ++z) plane[y][z] ^= static_cast<Row>(~blocked[y][z]);
        }
    }

    Rows occupied_{};
    std::array<Rows, std::size_t{8} * reach_bits> planes_{};  // One for each bit of a word.
};

}  // namespace karst
