// Looks for a liquid around a solid cell, as far as the smooth mesh carries a lake under its shore.
#include "trace/smooth/shores.h"

#include "trace/smooth/smooth_tree.h"

namespace karst::shell {

Shores::Shores(const smooth::Field& field, const smooth::Masks& solid) : field_(field), solid_(solid) {
    if ((smooth::states_near(field) & smooth::bit_of(MatterState::liquid)) != 0)
        liquid_ = smooth::cells_in_state(field, MatterState::liquid);
}

MaterialId Shores::liquid_around(const smooth::Masks& liquid, glm::ivec3 cell, int reach) const {
    for (int z = cell.z - reach; z <= cell.z + reach; ++z) {
        for (int x = cell.x - reach; x <= cell.x + reach; ++x) {
            if (liquid.has(x, cell.y, z)) return field_.id({{x, cell.y, z}});
        }
    }
    return air;
}

bool Shores::has_air_around(const smooth::Masks& liquid, glm::ivec3 cell) const {
    for (int z = cell.z - 1; z <= cell.z + 1; ++z) {
        for (int x = cell.x - 1; x <= cell.x + 1; ++x) {
            if (!liquid.has(x, cell.y, z) && !solid_.has(x, cell.y, z)) return true;
        }
    }
    return false;
}

MaterialId Shores::open_in(glm::ivec3 cell) const {
    if (!liquid_) return air;
    const smooth::Masks& liquid = *liquid_;
    std::uint64_t near = 0;
    for_each_voxel(Box::cube(VoxelPos::from((cell >> 2) - 1), 3),
                   [&](VoxelPos brick) { near |= liquid[smooth::Masks::index_of(brick.vec())]; });
    if (near == 0) return air;

    constexpr glm::ivec3 up(0, 1, 0);
    // A cell has one open material for all its sides. So a dam or the roof of a cave is dry even if it
    // touches a liquid, which would otherwise show on its far side.
    if (has_air_around(liquid, cell) || has_air_around(liquid, cell - up)) return air;
    for (const glm::ivec3 layer : {cell, cell + up}) {
        if (const MaterialId found = liquid_around(liquid, layer, 1); found != air) return found;
    }
    // What is left is a roof under water, or else a beach.
    return has_air_around(liquid, cell + up) ? liquid_around(liquid, cell, smooth_tree_margin)
                                             : liquid_around(liquid, cell - up, 1);
}

}  // namespace karst::shell
