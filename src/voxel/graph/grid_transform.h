#pragma once

#include <array>
#include <optional>

#include "voxel/graph/posing.h"

namespace karst {

/// One of the 48 turns and mirrors of the grid, followed by a shift. It maps points, so a negated axis
/// sends voxel c to voxel -1 - c.
struct GridTransform {
    using Point = glm::vec<3, std::int64_t>;

    std::array<std::uint8_t, 3> source_axis{0, 1, 2};  ///< Output axis i is input axis `source_axis[i]`...
    std::array<bool, 3> negated{};                     ///< ...negated if `negated[i]`...
    Point shift{0};                                    ///< ...plus `shift[i]`.

    /// Nothing if the placement turns, scales or moves voxels off the grid.
    [[nodiscard]] static std::optional<GridTransform> of(const Placement& placement);
    [[nodiscard]] Pose pose() const;

    [[nodiscard]] Point map_point(Point point) const;
    /// The result must lie in the world.
    [[nodiscard]] VoxelPos operator()(VoxelPos voxel) const {
        return VoxelPos::from(map_point(Point(voxel.vec())) - Point(negated[0], negated[1], negated[2]));
    }

    /// Applies `inner` first.
    friend GridTransform operator*(const GridTransform& outer, const GridTransform& inner);
    friend bool operator==(const GridTransform&, const GridTransform&) = default;
};

inline GridTransform::Point GridTransform::map_point(Point point) const {
    Point mapped = shift;
    for (int axis = 0; axis < 3; ++axis)
        mapped[axis] += negated[axis] ? -point[source_axis[axis]] : point[source_axis[axis]];
    return mapped;
}

}  // namespace karst
