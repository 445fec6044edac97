#include "voxel/occupancy.h"

#include <algorithm>
#include <bit>

#include "karst/voxel/material_id.h"
#include "voxel/brick_bits.h"

namespace karst {
namespace {

/// A bit for each of a brick's four layers across one axis, set if the layer has a voxel.
unsigned occupied_layers(std::uint64_t mask, int axis) {
    unsigned layers = 0;
    for (int i = 0; i < 4; ++i) layers |= ((mask & layer_mask(axis, i)) != 0 ? 1u : 0u) << i;
    return layers;
}

}  // namespace

std::array<std::uint64_t, 64> stored_brick_masks(const PackedSection& section) {
    std::array<std::uint64_t, 64> masks;
    masks.fill(all_bits);
    const std::size_t air_index = std::ranges::find(section.palette, air) - section.palette.begin();
    if (air_index == section.palette.size()) return masks;
    with_width(section.width_log2, [&]<unsigned Width>() {
        for (std::size_t brick = 0; brick < section.bricks.size() / Width; ++brick)
            masks[brick] = voxels_unlike<Width>(&section.bricks[brick * Width], air_index);
    });
    return masks;
}

std::array<std::uint64_t, 64> Section::nonzero_masks() const {
    std::array<std::uint64_t, 64> masks;
    masks.fill(is(0) ? 0 : all_bits);
    if (uniform()) return masks;
    if (scattered()) return scattered_masks();
    const PackedSection source = packed_of(*this);
    const auto stored = stored_brick_masks(source);
    for (int b = 0; b < 64; ++b) {
        const unsigned slot = source.slots[b];
        if (slot < uniform_slot) {
            masks[b] = stored[slot];
        } else if (source.palette[slot - uniform_slot] == 0) {
            masks[b] = 0;
        }
    }
    return masks;
}

int Section::nonzero_count() const {
    if (uniform()) return is(0) ? 0 : voxel_count;
    int count = 0;
    for (const std::uint64_t mask : nonzero_masks()) count += count_bits(mask);
    return count;
}

Box solid_bounds(const Section& section, VoxelPos corner) {
    if (section.uniform()) return section.is(air) ? Box{} : Box::cube(corner, section_side);
    const std::array<std::uint64_t, 64> masks = section.nonzero_masks();
    glm::uvec3 layers(0);
    for (int b = 0; b < 64; ++b) {
        const std::uint64_t mask = masks[b];
        if (mask == 0) continue;
        const glm::uvec3 in_brick(occupied_layers(mask, 0), occupied_layers(mask, 1),
                                  occupied_layers(mask, 2));
        layers |= in_brick << glm::uvec3(child_offset(b) * brick_side);
    }
    return {
        corner +
            glm::ivec3(std::countr_zero(layers.x), std::countr_zero(layers.y), std::countr_zero(layers.z)),
        corner + glm::ivec3(std::bit_width(layers.x), std::bit_width(layers.y), std::bit_width(layers.z))};
}

}  // namespace karst
