#include "voxel/occupancy.h"

#include <algorithm>
#include <bit>

#include "karst/voxel/material_id.h"

namespace karst {
namespace {

constexpr std::uint64_t all_bits = ~std::uint64_t{0};

/// `run` ones at the bottom of every `period` bits.
constexpr std::uint64_t runs(unsigned run, unsigned period) {
    const std::uint64_t ones = (std::uint64_t{1} << run) - 1;
    return period == 64 ? ones : all_bits / ((std::uint64_t{1} << period) - 1) * ones;
}

/// One bit for each field of `word`, set if the field is not zero.
template <unsigned Width>
std::uint64_t nonzero_fields(std::uint64_t word) {
    if constexpr (Width > 1) {
        for (unsigned shift = Width / 2; shift > 0; shift /= 2) word |= word >> shift;
        word &= runs(1, Width);
        // Each round closes the gap between pairs of neighbouring runs.
        for (unsigned run = 1; run * Width < 64; run *= 2) {
            word = (word | word >> run * (Width - 1)) & runs(2 * run, 2 * run * Width);
        }
    }
    return word;
}

template <unsigned Width>
void find_masks(std::span<const std::uint64_t> words, std::uint64_t air_index,
                std::array<std::uint64_t, 64>& masks) {
    const std::uint64_t all_air = runs(1, Width) * air_index;
    for (std::size_t brick = 0; brick < words.size() / Width; ++brick) {
        std::uint64_t mask = 0;
        for (unsigned i = 0; i < Width; ++i) {
            mask |= nonzero_fields<Width>(words[brick * Width + i] ^ all_air) << i * (64 / Width);
        }
        masks[brick] = mask;
    }
}

/// A bit for each of a brick's four layers across one axis, set if the layer has a voxel.
unsigned occupied_layers(std::uint64_t mask, std::uint64_t first_layer, int stride) {
    unsigned layers = 0;
    for (int i = 0; i < 4; ++i) layers |= ((mask >> i * stride & first_layer) != 0 ? 1u : 0u) << i;
    return layers;
}

}  // namespace

std::array<std::uint64_t, 64> stored_brick_masks(const Section::Packed& section) {
    std::array<std::uint64_t, 64> masks;
    masks.fill(all_bits);
    const std::size_t air_index = std::ranges::find(section.palette, air) - section.palette.begin();
    if (air_index == section.palette.size()) return masks;
    switch (section.width_log2) {
        case 0: find_masks<1>(section.bricks, air_index, masks); break;
        case 1: find_masks<2>(section.bricks, air_index, masks); break;
        case 2: find_masks<4>(section.bricks, air_index, masks); break;
        case 3: find_masks<8>(section.bricks, air_index, masks); break;
        default: find_masks<16>(section.bricks, air_index, masks); break;
    }
    return masks;
}

Box solid_bounds(const Section& section, VoxelPos corner) {
    if (section.uniform()) return section.is(air) ? Box{} : Box::cube(corner, section_side);
    const Section::Packed packed = section.packed();
    const auto masks = stored_brick_masks(packed);
    glm::uvec3 layers(0);
    for (int b = 0; b < 64; ++b) {
        const unsigned slot = packed.slots[b];
        const bool stored = slot < Section::Packed::uniform_slot;
        if (!stored && packed.palette[slot - Section::Packed::uniform_slot] == air) continue;
        const std::uint64_t mask = stored ? masks[slot] : all_bits;
        const glm::uvec3 in_brick(occupied_layers(mask, runs(1, 4), 1),
                                  occupied_layers(mask, runs(16, 64), 16),
                                  occupied_layers(mask, runs(4, 16), 4));
        layers |= in_brick << glm::uvec3(child_offset(b) * brick_side);
    }
    return {
        corner +
            glm::ivec3(std::countr_zero(layers.x), std::countr_zero(layers.y), std::countr_zero(layers.z)),
        corner + glm::ivec3(std::bit_width(layers.x), std::bit_width(layers.y), std::bit_width(layers.z))};
}

}  // namespace karst
