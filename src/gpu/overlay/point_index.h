// Finds, among points at which the light is known, one that can stand for another place.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "karst/trace/snapshot.h"

namespace karst::gpu {

/// A place in the open, or in glass or water.
struct Spot {
    glm::dvec3 position;
    MaterialId medium = air;

    /// It hits something unless the light of `other` can stand for this spot's.
    [[nodiscard]] Ray ray_to(const Spot& other) const {
        return {position, other.position - position,
                static_cast<float>(glm::distance(position, other.position)), medium};
    }
};

class PointIndex {
public:
    PointIndex() = default;
    /// It finds those within 2^`reach_shift` voxels.
    PointIndex(std::vector<Spot> spots, int reach_shift);

    /// The number of the nearest spot, of the few nearest, that no voxel hides from a point.
    [[nodiscard]] std::optional<int> nearest_in_sight(glm::dvec3 point, const Snapshot& voxels) const;

private:
    std::vector<Spot> spots_;
    std::vector<std::pair<std::uint64_t, int>> cells_;  // Sorted. Each is twice the reach wide.
    int reach_shift_ = 0;
};

}  // namespace karst::gpu
