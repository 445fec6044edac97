// A hashed grid. The ball around a point touches two cells on each axis.
#include "gpu/overlay/point_index.h"

#include <algorithm>
#include <array>

#include "gpu/overlay/cell_table.h"

namespace karst::gpu {
namespace {

constexpr std::size_t most_sight_lines = 4;

}  // namespace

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
    // The squares of their distances and their numbers, nearest first.
    std::array<std::pair<double, int>, most_sight_lines> nearest;
    nearest.fill({reach * reach, -1});
    for (int i = 0; i < 8; ++i) {
        const std::uint64_t key = cell_key(first + glm::ivec3(i & 1, i >> 1 & 1, i >> 2));
        for (auto entry = std::ranges::lower_bound(cells_, std::pair(key, 0));
             entry != cells_.end() && entry->first == key; ++entry) {
            const glm::dvec3 apart = point - spots_[entry->second].position;
            std::pair found(glm::dot(apart, apart), entry->second);
            if (found >= nearest.back()) continue;
            for (auto& kept : nearest) {
                if (found < kept) std::swap(found, kept);
            }
        }
    }
    for (const auto& [square, number] : nearest) {
        if (number >= 0 && !voxels.occluded(spots_[number].ray_to({point}))) return number;
    }
    return std::nullopt;
}

}  // namespace karst::gpu
