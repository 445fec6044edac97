// A hashed grid. The ball around a point touches two cells on each axis.
#include "gpu/overlay/point_index.h"

#include <algorithm>
#include <glm/common.hpp>

namespace karst::gpu {
namespace {

constexpr std::size_t most_sight_lines = 4;

}  // namespace

std::uint64_t cell_key(glm::ivec3 cell) {
    std::uint64_t key = 0;
    for (int axis = 0; axis < 3; ++axis)
        key = (key ^ key >> 29 ^ static_cast<std::uint32_t>(cell[axis])) * 0x9E3779B97F4A7C15u;
    return key;
}

glm::ivec3 cell_of(glm::dvec3 point, int shift) {
    return glm::ivec3(glm::floor(glm::clamp(point, -1.0 * world_limit, 1.0 * world_limit))) >> shift;
}

PointIndex::PointIndex(std::vector<Spot> spots, int reach_shift)
    : spots_(std::move(spots)), reach_shift_(reach_shift) {
    cells_.reserve(spots_.size());
    for (const Spot& spot : spots_)
        cells_.emplace_back(cell_key(cell_of(spot.position, reach_shift + 1)),
                            static_cast<int>(cells_.size()));
    std::ranges::sort(cells_);
}

std::optional<int> PointIndex::nearest_in_sight(glm::dvec3 point, const Snapshot& voxels) const {
    const double reach = 1 << reach_shift_;
    const glm::ivec3 first = cell_of(point - reach, reach_shift_ + 1);
    std::vector<std::pair<double, int>> within;
    for (int i = 0; i < 8; ++i) {
        const std::uint64_t key = cell_key(first + glm::ivec3(i & 1, i >> 1 & 1, i >> 2));
        for (auto entry = std::ranges::lower_bound(cells_, std::pair(key, 0));
             entry != cells_.end() && entry->first == key; ++entry) {
            const double distance = glm::distance(point, spots_[entry->second].position);
            if (distance <= reach) within.emplace_back(distance, entry->second);
        }
    }
    const std::span nearest = std::span(within).first(std::min(within.size(), most_sight_lines));
    std::ranges::partial_sort(within, within.begin() + std::ssize(nearest));
    for (const auto& [distance, number] : nearest) {
        if (!voxels.occluded(spots_[number].ray_to({point}))) return number;
    }
    return std::nullopt;
}

}  // namespace karst::gpu
