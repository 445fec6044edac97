// Plain values, for any thread.
#pragma once

#include <algorithm>

#include "karst/core/coords.h"

namespace karst {

/// The voxels from `min`, included, to `max`, excluded.
struct Box {
    VoxelPos min, max;

    /// Every voxel that can exist.
    static constexpr Box world() {
        return {{-world_limit, -world_limit, -world_limit}, {world_limit, world_limit, world_limit}};
    }
    static constexpr Box cube(VoxelPos corner, int side) { return {corner, corner + glm::ivec3(side)}; }

    [[nodiscard]] constexpr bool empty() const { return min.x >= max.x || min.y >= max.y || min.z >= max.z; }

    /// Zero for an empty box. It is 64 bits wide because the world is 2^31 across.
    [[nodiscard]] constexpr glm::vec<3, std::int64_t> size() const {
        if (empty()) return {0, 0, 0};
        return {std::int64_t{max.x} - min.x, std::int64_t{max.y} - min.y, std::int64_t{max.z} - min.z};
    }

    [[nodiscard]] constexpr bool contains(VoxelPos p) const {
        return p.x >= min.x && p.x < max.x && p.y >= min.y && p.y < max.y && p.z >= min.z && p.z < max.z;
    }

    friend constexpr bool operator==(const Box&, const Box&) = default;
};

/// Empty if they do not meet.
constexpr Box intersection(const Box& a, const Box& b) {
    return {{std::max(a.min.x, b.min.x), std::max(a.min.y, b.min.y), std::max(a.min.z, b.min.z)},
            {std::min(a.max.x, b.max.x), std::min(a.max.y, b.max.y), std::min(a.max.z, b.max.z)}};
}

/// The smallest box that holds both.
constexpr Box enclosing(const Box& a, const Box& b) {
    if (a.empty()) return b;
    if (b.empty()) return a;
    return {{std::min(a.min.x, b.min.x), std::min(a.min.y, b.min.y), std::min(a.min.z, b.min.z)},
            {std::max(a.max.x, b.max.x), std::max(a.max.y, b.max.y), std::max(a.max.z, b.max.z)}};
}

/// Calls `visit(VoxelPos)` for each voxel of the box: x fastest, then y, then z.
template <class Visit>
constexpr void for_each_voxel(const Box& box, Visit visit) {
    for (int z = box.min.z; z < box.max.z; ++z) {
        for (int y = box.min.y; y < box.max.y; ++y) {
            for (int x = box.min.x; x < box.max.x; ++x) visit(VoxelPos{x, y, z});
        }
    }
}

}  // namespace karst
