// Looks for a liquid around a solid cell, as far as the smooth mesh carries a lake under its shore.
#include "trace/smooth/shores.h"

#include "trace/smooth/smooth_tree.h"
#include "trace/tree/flagged_section.h"

namespace karst::shell {

Shores::Shores(const smooth::Field& field, const smooth::Masks& solid) : field_(field), solid_(solid) {
    if ((smooth::states_near(field) & smooth::bit_of(MatterState::liquid)) != 0)
        liquid_ = smooth::cells_in_state(field, MatterState::liquid);
    bool is_shared = false;
    for (const smooth::Field::Source& source : field.sources()) {
        has_levels_ = has_levels_ || source.chunk->has_liquid_levels();
        is_shared = is_shared || !source.chunk->liquid.is(air);
    }
    if (is_shared) static_cast<void>(smooth::add_levels(field, liquid_ ? *liquid_ : liquid_.emplace()));
}

LiquidLevel Shores::level_in(glm::ivec3 cell) const {
    const MaterialId id = field_.id({cell});
    if (!has_levels_) return {id, full_height};
    const smooth::Field::Source& source = field_.source_at(cell);
    const LocalPos p = source.holder(cell);
    const LiquidLevel level = liquid_level_of(id, source.chunk->liquid.get(p), source.chunk->fill.get(p));
    return level && is_liquid(level.liquid) ? level : LiquidLevel{id, full_height};
}

LiquidLevel Shores::liquid_around(const smooth::Masks& liquid, glm::ivec3 cell, int reach) const {
    LiquidLevel lowest;
    for (int z = cell.z - reach; z <= cell.z + reach; ++z) {
        for (int x = cell.x - reach; x <= cell.x + reach; ++x) {
            if (!liquid.has(x, cell.y, z)) continue;
            const LiquidLevel level = level_in({x, cell.y, z});
            if (!has_levels_) return level;
            if (!lowest || level.height < lowest.height) lowest = level;
        }
    }
    return lowest;
}

bool Shores::has_air_around(const smooth::Masks& liquid, glm::ivec3 cell) const {
    for (int z = cell.z - 1; z <= cell.z + 1; ++z) {
        for (int x = cell.x - 1; x <= cell.x + 1; ++x) {
            if (!liquid.has(x, cell.y, z) && !solid_.has(x, cell.y, z)) return true;
        }
    }
    return false;
}

bool Shores::is_open_slope(glm::ivec3 cell) const {
    for (int z = cell.z - 1; z <= cell.z + 1; ++z) {
        for (int x = cell.x - 1; x <= cell.x + 1; ++x) {
            for (int y = cell.y - 1; y <= cell.y; ++y) {
                if (!solid_.has(x, y, z) && solid_.has(x, y + 1, z)) return false;
            }
        }
    }
    return true;
}

LiquidLevel Shores::open_in(glm::ivec3 cell) const {
    if (!liquid_) return {};
    const smooth::Masks& liquid = *liquid_;
    std::uint64_t near = 0;
    for_each_voxel(Box::cube(VoxelPos::from((cell >> 2) - 1), 3),
                   [&](VoxelPos brick) { near |= liquid[smooth::Masks::index_of(brick.vec())]; });
    if (near == 0) return {};

    constexpr glm::ivec3 up(0, 1, 0);
    // A stream lies on its bed, even where air is beside that.
    const LiquidLevel on_top = liquid_around(liquid, cell + up, 0);
    if (on_top.is_partial() && is_open_slope(cell)) return {on_top.liquid, full_height};
    // A cell has one open material for all its sides. So a dam or the roof of a cave is dry even if it
    // touches a liquid, which would otherwise show on its far side.
    if (has_air_around(liquid, cell) || has_air_around(liquid, cell - up)) return {};
    if (has_levels_ && liquid_around(liquid, cell - up, 1).is_partial()) return {};
    if (const LiquidLevel beside = liquid_around(liquid, cell, 1))
        return {beside.liquid, on_top ? full_height : beside.height};
    if (const LiquidLevel above = liquid_around(liquid, cell + up, 1)) {
        const bool is_bank = above.is_partial() && !on_top && !solid_.has(cell.x, cell.y + 1, cell.z);
        return is_bank ? LiquidLevel() : LiquidLevel{above.liquid, full_height};
    }
    // What is left is a roof under water, or else a beach.
    return has_air_around(liquid, cell + up) ? liquid_around(liquid, cell, smooth_tree_margin)
                                             : liquid_around(liquid, cell - up, 1);
}

}  // namespace karst::shell
