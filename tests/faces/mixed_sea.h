#pragma once

#include "karst/voxel/material.h"
#include "support/wet_volumes.h"

namespace karst::test {

/// Adds three waters that are like `water`, a plant and a slab, in that order. Returns the first.
inline MaterialId add_sea_materials(MaterialTable& materials, Material water = {}) {
    const auto first = static_cast<MaterialId>(materials.size());
    water.opacity = Opacity::translucent;
    water.state = MatterState::liquid;
    for (const char* const name : {"cold", "mild", "warm"}) {
        water.name = name;
        must(materials.add(water));
    }
    must(materials.add({.name = "kelp", .state = MatterState::passable, .shape = BlockShape::cross}));
    must(materials.add({.name = "slab", .shape = BlockShape::boxes, .boxes = {{{0, 0, 0}, {1, 0.5f, 1}}}}));
    return first;
}

/// Fills a box with a mixture of so many of those waters. Whatever their number, the plants and the levels
/// are the same. The sea is either calm, with its surface a little below the top of the box, or has random
/// levels.
inline void pour_sea(Volume& volume, const Box& box, MaterialId first, int waters, bool is_calm) {
    Random random(7);
    write_cells(volume, box, [&](VoxelPos p) {
        const auto water = static_cast<MaterialId>(first + random.integer(0, 6) % waters);
        const std::uint16_t calm_fill = p.y == box.max.y - 1 ? 228 : 0;
        const std::uint16_t level = is_calm ? calm_fill : random_fill(random);
        const int kind = random.integer(0, 30);
        return kind < 2 ? LiquidCell{static_cast<MaterialId>(first + 3 + kind), water, level}
                        : LiquidCell{water, air, level};
    });
}

}  // namespace karst::test
