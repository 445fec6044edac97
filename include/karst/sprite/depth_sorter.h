// A plain value. The built-in sorters may run on many threads at once.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

namespace karst {

struct DepthKey {
    float depth;
    std::uint32_t model, voxel;  ///< Places in their lists.
};

/// Decides what covers what. A voxel has one depth, and of two equally deep the later is on top.
struct DepthSorter {
    /// Rearranges voxels, which come in the order of their models and lists, into the order to draw them in.
    /// It may be empty.
    std::function<void(std::span<DepthKey>)> sort;
    /// Tests each pixel's depth. `sort` then gets only the voxels that can be seen through or past, which go
    /// last.
    bool tests_depth = false;

    /// For what is flat, or in order already.
    [[nodiscard]] static DepthSorter none() { return {}; }
    /// From far to near, in time that is linear in their number.
    [[nodiscard]] static DepthSorter linear();
    [[nodiscard]] static DepthSorter buffer();
};

}  // namespace karst
