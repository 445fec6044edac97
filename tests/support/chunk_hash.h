#pragma once

#include <cstdint>

#include "karst/voxel/chunk.h"

namespace karst::test {

/// Depends on the values alone, and not on how they are packed.
inline std::uint64_t hash_of(const Chunk& chunk) {
    std::uint64_t hash = 0;
    Section::Values values;
    const std::array channels{&chunk.ids, &chunk.nearness, &chunk.liquid, &chunk.fill};
    for (int s = 0; s < (chunk.has_liquid_levels() ? 256 : 128); ++s) {
        const Section& section = channels[s / 64]->section(s % 64);
        hash = hash * 1'000'003 + section.get(0);
        if (section.uniform()) continue;
        section.unpack(values);
        for (const std::uint16_t value : values) hash = hash * 0x100000001B3 + value;
    }
    return hash;
}

}  // namespace karst::test
