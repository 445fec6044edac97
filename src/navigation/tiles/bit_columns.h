#pragma once

#include <bit>

#include "navigation/tiles/voxel_window.h"

namespace karst::navigation {

/// A bit for each voxel of a window, in upright columns, so that floors and ceilings are found by counting
/// zeros. Positions count from the window's lowest corner.
class BitColumns {
public:
    enum class Of : std::uint8_t {
        solid,      ///< Cubes, and missing voxels.
        barred,     ///< Forbidden liquids and plants, and missing voxels.
        obstacles,  ///< Both of those.
        boxes,
        liquid,
    };

    /// With no columns.
    BitColumns() = default;
    BitColumns(const VoxelWindow& window, Of what);

    /// The lowest voxel from `y` up whose bit is `set`, or else the height of the window.
    [[nodiscard]] int next(int x, int z, int y, bool set) const {
        const std::uint64_t* const column = &words_[first_word(x, z)];
        const std::uint64_t flip = set ? 0 : ~std::uint64_t{0};
        for (int bit = y + lift_; bit < height_ + lift_; bit = (bit | 63) + 1) {
            const std::uint64_t left = (column[bit >> 6] ^ flip) >> (bit & 63);
            if (left != 0) return std::min(bit + std::countr_zero(left) - lift_, height_);
        }
        return height_;
    }
    [[nodiscard]] int height() const { return height_; }

private:
    [[nodiscard]] std::size_t first_word(int x, int z) const {
        return static_cast<std::size_t>(z * side_ + x) * words_in_column_;
    }

    int side_ = 0, height_ = 0;
    int lift_ = 0;  // The bit of the lowest voxel. Words begin where sections do.
    std::size_t words_in_column_ = 0;
    std::vector<std::uint64_t> words_;
};

}  // namespace karst::navigation
