// How far emptiness reaches from each cell of a grid, for each of the eight directions of travel.
// After the anisotropic chessboard distance of Es and Isler, "Accelerated regular grid traversals using
// extended anisotropic chessboard distance fields on a parallel stream processor" (2007).
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

#include "trace/tree/tree_words.h"
#include "voxel/packed_fields.h"

namespace karst {

/// Mark the occupied cells, call `measure`, then ask for the empty cells' words. All beyond the grid
/// counts as empty.
template <int Side>
class ReachGrid {
public:
    /// `row` has a bit for each x.
    void occupy_row(std::uint32_t row, int y, int z) {
        occupied_[Side + Side * y + z] |= static_cast<Row>(row);
    }

    /// Grows the occupied cells one step against each octant at a time, a row of cells to an operation.
    /// A cell's reach is the number of steps that it survives.
    void measure() {
        for (int octant = 0; octant < 8; ++octant) {
            Stages blocked;
            for (int step = 0; step < steps; ++step)
                grow(step == 0 ? occupied_ : blocked[step - 1], blocked[step], octant);
            count_survived(blocked, octant);
        }
        transpose_planes<1>();
        transpose_planes<2>();
        transpose_planes<4>();
    }

    [[nodiscard]] std::int32_t empty_word(int x, int y, int z) const {
        const auto byte = [&](int i) {
            return static_cast<std::int32_t>(planes_[(8 * i + x % 8) * rows + Side * y + z] >> (x & -8) & 255)
                   << 8 * i;
        };
        return byte(0) | byte(1) | byte(2);
    }

private:
    // Rows go by y, then z, in flat arrays, since compilers vectorise single loops best.
    static constexpr int rows = Side * Side;
    static constexpr int plane_count = 8 * reach_bits;
    using Row = std::conditional_t<(Side > 16), std::uint32_t, std::uint16_t>;
    using Padded = std::array<Row, rows + 2 * Side>;  // With an empty layer below and above.
    static constexpr int steps = std::min(max_reach, Side - 1);
    using Stages = std::array<Padded, steps>;  // What is blocked after each step.

    /// All ones for the rows that have another after them along z. Its first entry is before the first row.
    static constexpr auto has_next = [] {
        std::array<Row, rows + 1> masks{};
        for (int i = 0; i <= rows; ++i) masks[i] = i % Side == 0 ? 0 : static_cast<Row>(~0u);
        return masks;
    }();

    static void grow(const Padded& blocked, Padded& grown, int octant) {
        const auto back_x = static_cast<Row>(-(octant & 1));
        const int ahead_y = (octant & 2) != 0 ? -Side : Side;
        const int ahead_z = (octant & 4) != 0 ? -1 : 1;
        const Row* const in_layer = &has_next[ahead_z > 0 ? 1 : 0];
        Padded wider;
        std::fill_n(wider.begin(), Side, 0);
        std::fill_n(wider.end() - Side, Side, 0);
        for (int i = 0; i < rows; ++i) {
            const auto row =
                static_cast<Row>(blocked[Side + i] | (blocked[Side + i + ahead_z] & in_layer[i]));
            wider[Side + i] = static_cast<Row>(row | (row << 1 & back_x) | (row >> 1 & ~back_x));
        }
        for (int i = Side; i < Side + rows; ++i) grown[i] = wider[i] | wider[i + ahead_y];
        grown[Side - 1] = grown[Side + rows] = 0;  // Read by the next step, and masked.
    }

    /// A cell that survives a step has survived those before it, so bit b of its count is the parity of every
    /// 2^b-th step that it survives.
    void count_survived(const Stages& blocked, int octant) {
        static_assert(reach_bits == 3);
        Row* const first = &planes_[octant * reach_bits * rows];
        for (int i = 0; i < rows; ++i) {
            const auto survives = [&](int step) {
                return step <= steps ? static_cast<Row>(~blocked[step - 1][Side + i]) : Row{0};
            };
            const Row fours = survives(4);
            const Row twos = survives(2) ^ fours ^ survives(6);
            first[i] = twos ^ survives(1) ^ survives(3) ^ survives(5) ^ survives(7);
            first[rows + i] = twos;
            first[2 * rows + i] = fours;
        }
    }

    /// The three rounds turn each 8x8 bits of eight planes, so that a cell's bits from them are one byte.
    template <int Step>
    void transpose_planes() {
        for (int plane = 0; plane < plane_count; plane += 2 * Step) {
            Row* const first = &planes_[plane * rows];
            for (int i = 0; i < Step * rows; ++i)
                swap_bits<Step>(first[i], first[i + Step * rows], static_cast<Row>(runs(Step, 2 * Step)));
        }
    }

    Padded occupied_{};
    // One for each bit of a word, until they are transposed.
    std::array<Row, std::size_t{plane_count} * rows> planes_;
};

}  // namespace karst
