// The rules of "liquid/automaton.h" for water, applied to every cell of an array in every step. The tests
// hold the sparse automaton to it, and the benchmark races it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "karst/core/box.h"

namespace karst::test {

class DenseFlow {
public:
    static constexpr std::int16_t rock = -1, full = 256;

    /// A cube of air with rock all around. Its side is even.
    explicit DenseFlow(int side)
        : side_(side),
          layer_(std::ptrdiff_t{side} * side),
          cells_(static_cast<std::size_t>(layer_ * (side + 1)), rock),
          fallen_(cells_.size()) {
        std::fill(cells_.begin() + layer_, cells_.end(), 0);
    }

    /// An amount, or `rock`.
    [[nodiscard]] std::int16_t& operator[](VoxelPos p) { return cells_[index_of(p.x, p.y, p.z)]; }

    void step() {
        for (std::ptrdiff_t i = layer_; i < std::ssize(cells_); ++i) {
            const bool falls = cells_[i] > 0 && is_over_drop(i);
            fallen_[i] = falls ? 1 : 0;
            if (falls) move(i, i - layer_, std::min<int>(cells_[i], full - cells_[i - layer_]));
        }
        for (int y = side_ - 1; y >= 0; --y) {
            for (int odd = 0; odd < 2; ++odd) {
                for (int z = 0; z < side_; ++z) {
                    for (int x = odd; x + 1 < side_; x += 2)
                        even_out(index_of(x, y, z), index_of(x + 1, y, z));
                }
                for (int z = odd; z + 1 < side_; z += 2) {
                    for (int x = 0; x < side_; ++x) even_out(index_of(x, y, z), index_of(x, y, z + 1));
                }
            }
        }
    }

private:
    [[nodiscard]] std::ptrdiff_t index_of(int x, int y, int z) const {
        return x + std::ptrdiff_t{z} * side_ + (y + 1) * layer_;
    }
    [[nodiscard]] bool is_over_drop(std::ptrdiff_t i) const {
        return cells_[i - layer_] != rock && cells_[i - layer_] < full;
    }
    void move(std::ptrdiff_t from, std::ptrdiff_t to, int amount) {
        cells_[from] = static_cast<std::int16_t>(cells_[from] - amount);
        cells_[to] = static_cast<std::int16_t>(cells_[to] + amount);
    }
    void even_out(std::ptrdiff_t high, std::ptrdiff_t low) {
        if (cells_[high] == cells_[low]) return;
        if (cells_[high] < cells_[low]) std::swap(high, low);
        if (cells_[low] == rock || fallen_[high] != 0 || is_over_drop(high)) return;
        const int excess = cells_[high] - cells_[low];
        if (excess > 16 || (cells_[low] == 0 && is_over_drop(low))) move(high, low, std::max(excess / 2, 1));
    }

    int side_;
    std::ptrdiff_t layer_;
    std::vector<std::int16_t> cells_;  // With a layer of rock first.
    std::vector<std::uint8_t> fallen_;
};

}  // namespace karst::test
