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
    /// Calls `visit(int bottom, int top)` for each run of voxels in a column whose bits are `set`, upwards.
    template <class Visit>
    void for_each_run(int x, int z, bool set, Visit visit) const {
        if (words_in_column_ == 1) {
            const std::uint64_t word = words_[first_word(x, z)];
            std::uint64_t left = (set ? word : ~word) >> lift_ & ~std::uint64_t{0} >> (64 - height_);
            while (left != 0) {
                // Adding the lowest bit of a run carries to the bit above it.
                const std::uint64_t carried = left + (left & (~left + 1));
                visit(std::countr_zero(left), std::countr_zero(carried));
                left &= carried;
            }
            return;
        }
        for (int bottom = next(x, z, 0, set); bottom < height_;) {
            const int top = next(x, z, bottom, !set);
            visit(bottom, top);
            bottom = next(x, z, top, set);
        }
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
