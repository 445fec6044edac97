#include "navigation/tiles/space_tile.h"

#include <algorithm>
#include <cassert>

namespace karst::navigation {
namespace {

/// The cost of having one voxel within the agent's box.
Cost cost_of_voxel(const VoxelWindow& window, VoxelPos p) {
    // A voxel whose centre is nearer to the smooth surface than its faces are is partly solid.
    constexpr float least_distance = 0.49f;
    const Rules& rules = window.rules();
    const Voxel voxel = window.voxel(p);
    if (voxel.matter != Matter::open || (rules.smooth && window.distance(p) < least_distance))
        return forbidden_cost;
    const bool wet = voxel.level > 0;
    if (rules.agent.locomotion == Locomotion::swim) return wet ? voxel.cost_inside() : forbidden_cost;
    if (!wet) return voxel.cost_inside();
    return rules.agent.swims ? std::max(voxel.cost_inside(), rules.swim_cost) : forbidden_cost;
}

/// Gives each point of an array the dearest of the `length` that begin there along an axis, and drops the
/// points at its end that have fewer. X is fastest, then Y.
void spread_dearest(std::vector<Cost>& costs, glm::ivec3& size, int axis, int length) {
    if (length == 1) return;
    const glm::ivec3 strides(1, size.x, size.x * size.y);
    size[axis] -= length - 1;
    std::vector<Cost> result(static_cast<std::size_t>(size.x) * size.y * size.z);
    for (int row = 0; row < size.y * size.z; ++row) {
        Cost* const out = &result[static_cast<std::size_t>(row) * size.x];
        for (int i = 0; i < length; ++i) {
            const Cost* const in =
                &costs[row / size.y * strides.z + row % size.y * strides.y + i * strides[axis]];
            for (int x = 0; x < size.x; ++x) out[x] = std::max(out[x], in[x]);
        }
    }
    costs = std::move(result);
}

}  // namespace

SpaceTile::SpaceTile(const VoxelWindow& window, const Box& /*cells*/) {
    const Rules& rules = window.rules();
    for (const Box& unloaded : window.unloaded()) near_unloaded.push_back(rules.cells_around(unloaded));
    if (window.uniform()) {
        only_cost_ = cost_of_voxel(window, window.box().min);
        open_bricks_ = only_cost_ == forbidden_cost ? 0 : ~std::uint64_t{0};
        return;
    }

    glm::ivec3 size = window.box().max - window.box().min;
    costs_.reserve(static_cast<std::size_t>(size.x) * size.y * size.z);
    for_each_voxel(window.box(), [&](VoxelPos p) { costs_.push_back(cost_of_voxel(window, p)); });
    for (int axis = 0; axis < 3; ++axis) spread_dearest(costs_, size, axis, size[axis] - ringed_side + 1);
    assert(size == glm::ivec3(ringed_side));

    for (int brick = 0; brick < 64; ++brick) {
        const VoxelPos corner = VoxelPos::from(child_offset(brick) * brick_side);
        const Cost first = cost(corner.vec());
        bool open = first != forbidden_cost;
        if (open)
            for_each_voxel(Box::cube(corner, brick_side + 1),
                           [&](VoxelPos p) { open = open && cost(p.vec()) == first; });
        open_bricks_ |= static_cast<std::uint64_t>(open) << brick;
    }
    if (std::ranges::count(costs_, costs_[0]) < std::ssize(costs_)) return;
    only_cost_ = costs_[0];
    costs_ = std::vector<Cost>();
}

}  // namespace karst::navigation
